"""`rulewright consult`"""

import sys
from typing import Any

import click

from rulewright.api.consultation import Consultation
from rulewright.api.knowledge_base import load
from rulewright.cli import options as o
from rulewright.cli.console import print_conclusions


@click.command("consult")
@o.kb
@o.settings
@click.option("--goal", "goals", multiple=True, metavar="NAME", help="Seek only this goal.")
@click.option("--plain", is_flag=True, help="Ask line by line, without the full screen.")
@o.facts
@o.reading
def command(kb: str, goals: tuple[str, ...], plain: bool, **flags: Any) -> None:
    """Answer only the questions that are needed, and see the conclusions explained.

    Example: rulewright consult loan
    """
    knowledge = load(kb)
    if not goals:
        o.refuse_goalless(knowledge, kb, "consult about")
    program = knowledge.program
    facts = o.read_situation(program, flags).facts if flags["facts"] or flags["empty"] else {}
    consultation = Consultation(program, o.read_given(program, flags["settings"]), goals, facts)
    if plain or not (sys.stdin.isatty() and sys.stdout.isatty()):
        from rulewright.cli.interview import Interview

        Interview(knowledge.title, consultation).run()
    else:
        from rulewright.tui.app import Workbench
        from rulewright.tui.workspace import Workspace

        Workbench(Workspace(kb), consultation=consultation).run()
        print_conclusions(consultation.result, consultation.goals)
