"""The `rulewright` command. Exit status: 0 done, 1 a test failed, 2 bad input."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from rulewright.cli import workbench
from rulewright.errors import RulewrightError, harmless, suggest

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
        try:
            rulewright(arguments, prog_name="rulewright")
        finally:
            sys.stdout.flush()
    except RulewrightError as error:
        _fail(str(error))
    except MemoryError:
        _fail("there is not enough memory for this")
    except OSError as error:
        # Files have messages of their own, so this is mostly a full disk behind standard output.
        _discard_output()
        _fail(harmless(f"{error.filename or 'the output cannot be written'}: {error.strerror or error}"))


def _fail(message: str) -> NoReturn:
    click.echo(message, err=True)
    sys.exit(2)


def _discard_output() -> None:
    """Python flushes standard output as it exits, and would fail again."""
    with suppress(OSError):
        sys.stdout.close()
