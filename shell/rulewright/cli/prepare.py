"""`rulewright prepare`"""

from pathlib import Path
from typing import Any

import click

from rulewright.api.forecasting import shifted, split
from rulewright.cli import options as o
from rulewright.cli.console import note
from rulewright.cli.frames import emit, refuse_to_overwrite
from rulewright.errors import Problem, TableError
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading


@click.command("prepare")
@click.argument("table")
@click.option("--lag", multiple=True, metavar="COLUMN", help="Add last_COLUMN, from the row before.")
@click.option("--lead", multiple=True, metavar="COLUMN", help="Add next_COLUMN, from the row after.")
@click.option("--steps", type=click.IntRange(1), default=1, metavar="N", help="How many rows to look along.")
@click.option("--output", "-o", type=Path, metavar="FILE", help="Where to write the table. By default it is printed.")
@click.option("--test", type=Path, metavar="FILE", help="Hold some rows out, and write them here.")
@click.option("--share", type=float, default=0.3, metavar="N", help="The share to hold out. Default: 0.3.")
@click.option("--last", is_flag=True, help="Hold out the last rows, not random ones.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Fixes the random choice. Default: 0.")
@click.option("--yes", is_flag=True, help="Overwrite files that already exist.")
@o.reading_examples
def command(
    table: str,
    lag: tuple[str, ...],
    lead: tuple[str, ...],
    steps: int,
    output: Path | None,
    test: Path | None,
    share: float,
    last: bool,
    seed: int,
    yes: bool,
    **flags: Any,
) -> None:
    """Add earlier and later values to a table in time order, and split it for learning and testing.

    Example: rulewright prepare weather.csv --lag rain --lead rain -o train.csv --test test.csv --last
    """
    if output and test and output.resolve() == test.resolve():
        raise TableError(Problem("--output and --test name the same file", hint="give each its own"))
    for path in (output, test):
        refuse_to_overwrite(path, yes)
    source = as_table(table, Reading(**o.stated(flags)))
    note(*source.notes)
    frame = shifted(source, lag, lead, steps)
    # Cells are copied as they stand, and semicolons are a sign that a point in them may mark thousands.
    delimiter = ";" if source.delimiter == ";" else ","
    if test:
        frame, held_out = split(frame, share, None if last else seed)
        emit(held_out, test, delimiter)
    emit(frame, output, delimiter)
