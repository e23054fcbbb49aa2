"""Writes a whole table as CSV, to a file or to standard output."""

import sys
from pathlib import Path

import polars as pl

from rulewright.cli.console import note
from rulewright.cli.overwriting import ask_to_overwrite
from rulewright.cli.streams import NOT_RESULTS
from rulewright.errors import FileError, Place, Problem, counted
from rulewright.files import write_atomically
from rulewright.tables.writing import Delimited, format_for


def refuse_to_overwrite(path: Path | None, yes: bool) -> None:
    if path and (path.suffix.lower() in NOT_RESULTS or not isinstance(format_for(path), Delimited)):
        raise FileError(Problem("tables are written as CSV", Place(str(path)), "end the name in .csv or .tsv"))
    if path and path.is_file() and not yes:
        ask_to_overwrite(path)


def emit(frame: pl.DataFrame, path: Path | None, delimiter: str = ",") -> None:
    format_ = Delimited("\t" if path and path.suffix.lower() == ".tsv" else delimiter)
    data = format_.encode(format_.given(frame), [], is_first=True)
    if path is None:
        sys.stdout.buffer.write(data)
    else:
        write_atomically(path, data)
        note(f"Wrote {counted(frame.height, 'row')} to {path}.")
