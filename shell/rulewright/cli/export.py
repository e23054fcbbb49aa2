"""`rulewright export`"""

import csv
import sys
from pathlib import Path

import click

from rulewright.api.knowledge_base import load
from rulewright.cli import options as o
from rulewright.cli.overwriting import write_file
from rulewright.errors import harmless
from rulewright.export.targets import COMMENT_MARKS, export, is_untouched


@click.command("export")
@o.kb
@click.option("--to", required=True, type=click.Choice(list(COMMENT_MARKS), case_sensitive=False), help="The language.")
@click.option("--dialect", metavar="NAME", help="For SQL: duckdb (the default), sqlite, postgres or spark.")
@click.option("--table", metavar="NAME", help="For SQL: the table or view of cases. Default: cases.")
@click.option("--columns", metavar="A,B,...", help="For SQL: the table's columns, to match them as run --cases does.")
@click.option("--output", "-o", type=Path, metavar="FILE", help="Where to write it. By default it is printed.")
@click.option("--yes", is_flag=True, help="Overwrite a file that is not an untouched export.")
def command(
    kb: str, to: str, dialect: str | None, table: str | None, columns: str | None, output: Path | None, yes: bool
) -> None:
    """Write the rules as Python, SQL, Fortran or Pascal that gives the same answers.

    \b
    Examples:
      rulewright export loan --to python -o loan.py
      rulewright export loan --to sql --dialect postgres --table applicants
    """
    rows = csv.reader((columns or "").splitlines(), skipinitialspace=True)
    headings = None if columns is None else [name for row in rows for name in row]
    # Pascal finds a unit by the name of its file.
    name = output.stem if output else None
    source = export(load(kb).program, to, dialect=dialect, table=table, columns=headings, name=name)
    if output is None:
        sys.stdout.buffer.write((harmless(source) if sys.stdout.isatty() else source).encode())
        return
    write_file(output, source.encode(), yes, "already exists, and is not an untouched export", is_untouched)
