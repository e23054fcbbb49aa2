"""`rulewright forecast`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import polars as pl

from rulewright.api.forecasting import forecast
from rulewright.api.knowledge_base import load
from rulewright.cli import options as o
from rulewright.cli.console import note
from rulewright.cli.frames import emit, refuse_to_overwrite
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading


@click.command("forecast")
@o.kb
@click.argument("table")
@click.option("--goal", metavar="GOAL", help="The goal to forecast, if there are several.")
@click.option("--value", metavar="VALUE", help="Rank by the chance of this value.")
@click.option("--output", "-o", type=Path, metavar="FILE", help="Where to write the table. By default it is printed.")
@click.option("--yes", is_flag=True, help="Overwrite a file that already exists.")
@o.as_json
@o.reading_cases
def command(
    kb: str,
    table: str,
    goal: str | None,
    value: str | None,
    output: Path | None,
    yes: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Rank the rows of a table by their forecasts, and flag those that rest on few examples.

    Example: rulewright forecast rain.kb test.csv
    """
    refuse_to_overwrite(output, yes)
    source = as_table(table, Reading(**o.stated(flags)))
    ranked = forecast(load(kb), source, goal, value)
    note(*source.notes, *_success(ranked))
    if output or not as_json:
        emit(ranked, output)
    if as_json:
        click.echo(ranked.write_json())


def _success(ranked: pl.DataFrame) -> Iterator[str]:
    if "right" not in ranked.columns:
        return
    for which, part in (("all forecasts", ranked), ("those not flagged", ranked.filter(pl.col("few_rows").not_()))):
        if count := part["right"].count():
            right = int(part["right"].sum())
            yield f"Right in {right:,} of {count:,}, {right / count:.1%}, among {which}."
