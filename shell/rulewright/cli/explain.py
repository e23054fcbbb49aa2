"""`rulewright explain`"""

from typing import Any

import click

from rulewright.api.explanations import explain, explained
from rulewright.api.knowledge_base import load
from rulewright.cli import options as o
from rulewright.cli.console import print_json, print_steps, say
from rulewright.cli.given import read_given, refuse_goalless, run_case


@click.command("explain")
@o.kb
@o.settings
@o.case
@click.option("--how", multiple=True, metavar="NAME", help="The attribute or fact to explain. By default, every goal.")
@click.option("--why-not", multiple=True, metavar="NAME=VALUE", help="A value or a fact that was not reached.")
@click.option("--what-if", multiple=True, metavar="NAME=VALUE", help="An input to suppose different.")
@o.facts
@o.as_json
@o.reading
def command(
    kb: str, how: tuple[str, ...], why_not: tuple[str, ...], what_if: tuple[str, ...], as_json: bool, **flags: Any
) -> None:
    """Show how each goal got its value, why it did not get another, or what would change it.

    \b
    Examples:
      rulewright explain loan --set job=none --set history=poor
      rulewright explain loan --set job=none --set history=poor --why-not 'decision = approve'
    """
    knowledge = load(kb)
    if not (how or why_not or what_if):
        refuse_goalless(knowledge, kb, "explain")
    result = run_case(knowledge, flags)
    changes = {", ".join(what_if): read_given(knowledge.program, what_if)} if what_if else {}
    steps = explain(result, how, why_not, changes)
    if as_json:
        print_json(explained(result, steps))
        return
    for at, step in enumerate(step for own in steps.values() for step in own.values()):
        if at:
            say()
        print_steps(step)
