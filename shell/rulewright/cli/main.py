"""The `rulewright` command. Exit status: 0 done, 1 a test failed, 2 bad input."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module

import click

from rulewright.cli import workbench
from rulewright.errors import RulewrightError, suggest

COMMANDS = (
    "consult",
    "run",
    "explain",
    "query",
    "edit",
    "test",
    "check",
    "fmt",
    "diff",
    "doc",
    "sheet",
    "learn",
    "evaluate",
    "compare",
    "prepare",
    "forecast",
    "learners",
    "play",
    "refine",
    "export",
    "serve",
    "lsp",
    "index",
    "search",
    "measure",
    "feedback",
    "clusters",
    "thesaurus",
    "browse",
)


class _LazyGroup(click.Group):
    """Only the command that is asked for is imported."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[workbench.ARGUMENTS] = list(args)
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(f"there is no command {cmd_name}; {suggest(cmd_name, COMMANDS)}")
        command: click.Command = import_module(f"rulewright.cli.{cmd_name}").command
        return command


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="rulewright", message="%(prog)s %(version)s")
@workbench.web
@click.pass_context
def rulewright(context: click.Context, web: bool, port: int | None) -> None:
    """Learn readable rules from tables, edit them, consult them, and see why.

    With no command, open the workbench: consult, author and learn in one place.

    Example: rulewright consult loan
    """
    workbench.refuse_lone_port(web, port)
    if context.invoked_subcommand is not None:
        if web:
            context.fail("--web takes no command after it; write rulewright --web, or rulewright consult KB --web")
    elif web or workbench.has_terminal():
        workbench.run(None, None, web, port)
    else:
        click.echo(context.get_help())


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        rulewright(arguments, prog_name="rulewright")
    except RulewrightError as error:
        click.echo(str(error), err=True)
        sys.exit(2)
