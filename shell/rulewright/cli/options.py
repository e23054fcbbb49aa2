"""Arguments and flags that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

_F = TypeVar("_F", bound=Callable[..., Any])

kb = click.argument("kb")
settings = click.option(
    "--set", "settings", multiple=True, metavar="NAME=VALUE", help='An input. Add " cf 0.7" to a doubtful value.'
)
case = click.option("--case", metavar="FILE", help="A JSON object of inputs, or - for standard input.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _together(*options: Callable[[Any], Any]) -> Callable[[_F], _F]:
    def decorate(command: _F) -> _F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


reading_layout = _together(
    click.option("--encoding", metavar="NAME", help="The table's encoding, if not UTF-8, UTF-16 or Windows-1252."),
    click.option("--delimiter", metavar="MARK", help="What separates the cells: one character, or tab."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number. By default the first."),
    click.option("--header-row", type=click.IntRange(0), metavar="N", help="The line of the headings; 0 for none."),
    click.option("--skip-footer", type=click.IntRange(0), metavar="N", help="Rows to leave out at the end."),
)
_reading_cells = _together(
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark."),
    click.option(
        "--dates",
        type=click.Choice(["dmy", "mdy", "serial"]),
        help="Day first, month first, or days as Excel counts them.",
    ),
    click.option("--missing", multiple=True, metavar="WORD", help="Another word that means a missing value."),
)
reading = _together(reading_layout, _reading_cells)
reading_examples = _together(
    reading,
    click.option("--letter-case", type=click.Choice(["merge", "keep"]), help="Whether AA and Aa are one value."),
    click.option("--text", multiple=True, metavar="COLUMN", help="A column to read as categories."),
)
reading_fields = _together(
    _reading_cells,
    click.option("--unknown", multiple=True, metavar="INPUT", help="An input that the table does not have."),
    click.option(
        "--unseen",
        type=click.Choice(["error", "unknown"]),
        help="What an undeclared value is. By default an error, but unknown for learned rules.",
    ),
)
reading_cases = _together(reading_layout, reading_fields)
facts = _together(
    click.option("--facts", multiple=True, metavar="RELATION=TABLE", help="A table file with facts of a relation."),
    click.option("--empty", multiple=True, metavar="RELATION", help="A relation that really has no facts."),
    click.option("--distinct", is_flag=True, help="Count rows that are repeated in --facts once."),
    click.option("--limit", type=click.IntRange(1), metavar="N", help="The most firings in a run. Default: 1,000,000."),
)
FACT_FLAGS = ("facts", "empty", "distinct", "limit")


def stated(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given."""
    return {name: value for name, value in flags.items() if value not in (None, ())}
