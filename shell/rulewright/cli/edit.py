"""`rulewright edit`"""

from typing import Any

import click

from rulewright.cli import options as o
from rulewright.cli import workbench
from rulewright.errors import Problem, RulewrightError


@click.command("edit")
@o.kb
@click.option("--cases", metavar="TABLE", help="A table, to show the rows that each rule covers and gets wrong.")
@o.reading_cases
def command(kb: str, cases: str | None, **flags: Any) -> None:
    """Write rules, with errors, test results and completion as you type. A new .kb file is made when you save.

    Example: rulewright edit my_rules.kb --cases past_decisions.csv
    """
    from rulewright.tui.app import Workbench
    from rulewright.tui.workspace import Workspace

    workspace = Workspace(kb, create=True)
    if not workbench.has_terminal():
        raise RulewrightError(Problem("edit needs a terminal", hint="for errors and tests alone, use check and test"))
    if cases:
        from rulewright.tables.frames import as_table
        from rulewright.tables.reading import Reading

        workspace.table = as_table(cases, Reading(**o.stated(flags)))
    workbench.show(Workbench(workspace, start="author"))
