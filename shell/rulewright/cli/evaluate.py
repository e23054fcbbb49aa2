"""`rulewright evaluate`"""

from dataclasses import asdict
from typing import Any

import click

from rulewright.api.knowledge_base import load
from rulewright.cli import options as o
from rulewright.cli.console import note, print_json, say
from rulewright.errors import counted


@click.command("evaluate")
@o.kb
@click.argument("table")
@click.option("--target", metavar="GOAL", help="The goal to score, if the table has answers for several.")
@o.as_json
@o.reading_cases
def command(kb: str, table: str, target: str | None, as_json: bool, **flags: Any) -> None:
    """Score the rules on a table that has the right answers in a column named after a goal.

    Example: rulewright evaluate rules.kb held_out.csv
    """
    knowledge = load(kb)
    score = knowledge.evaluate(table, target, **o.stated(flags))
    note(*score.notes)
    if knowledge.is_stale:
        note("The learned rules have been edited, so the scores recorded in the file are stale.")
    if as_json:
        print_json(asdict(score))
        return
    say(f"{score.goal}: {score.right:,} of {counted(score.rows, 'row')} right, {score.accuracy:.1%}")
    say(f"  always giving the commonest answer: {score.baseline:.1%}")
    if score.unknown:
        say(f"  unknown, and counted as wrong: {counted(score.unknown, 'row')}")
    say(f"  {counted(score.rules, 'rule')}, {counted(score.conditions, 'condition')}")
    if score.classes:
        width = max(len(each.value) for each in score.classes)
        say(f"\n{'':{width}}  {'rows':>7}  {'recall':>7}  {'precision':>9}")
        for each in score.classes:
            precision = f"{each.right / each.predicted:.1%}" if each.predicted else "-"
            say(f"{each.value:{width}}  {each.rows:>7,}  {each.right / each.rows:>7.1%}  {precision:>9}")
