"""Results go to standard output; notes, prompts and progress go to standard error."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from rulewright.errors import harmless

if TYPE_CHECKING:
    from rich.console import Console

    from rulewright.api.results import Result
    from rulewright.explain.steps import Step

_NOTE_COLUMN = 59


@cache
def console(stderr: bool = False) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(text: str = "") -> None:
    click.echo(harmless(text))


def note(*texts: str) -> None:
    for text in texts:
        click.echo(harmless(text), err=True)


def print_json(data: Any) -> None:
    # Only ASCII, so that no control character of any script reaches the terminal.
    click.echo(json.dumps(data, default=str))


def print_steps(root: Step, indent: str = "") -> None:
    from rich.segment import Segment, Segments

    from rulewright.display.text import claim, literal

    segments: list[Segment] = []
    for step, _, branch, remark in root.lines():
        line = literal(indent).append(branch, "dim").append_text(claim(step))
        if remark:
            line.append(" " * max(3, _NOTE_COLUMN - line.cell_len)).append_text(literal(remark, "dim"))
        segments += line.render(console(), end="\n")
    console().print(Segments(segments))  # Printing each line by itself would take over three times as long.


def print_conclusions(result: Result, names: Iterable[str] = ()) -> None:
    from rulewright.display.text import conclusion_line, conclusion_remarks, literal

    for name in names or result:
        console().print(conclusion_line(result[name]))
        for remark in conclusion_remarks(result[name]):
            console().print(literal(f"  {remark}", "dim"))


def print_columns(rows: Sequence[Sequence[str]], words: int = 1, write: Callable[[str], None] = say) -> None:
    """The first `words` columns are set to the left, and the figures after them to the right."""
    from rich.cells import cell_len

    cells = [[" ".join(harmless(cell).split()) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (
            cell + gap if at < words else gap + cell for at, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        write("  ".join(padded).rstrip())


def confirm(question: str) -> bool:
    """False if there is nobody to ask."""
    return sys.stdin.isatty() and click.confirm(harmless(question), err=True)
