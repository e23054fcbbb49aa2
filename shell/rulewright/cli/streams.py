"""The files of `run --cases`: the tables that are named, and where the results may go."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rulewright.cli.overwriting import ask_to_overwrite
from rulewright.errors import FileError, Place, Problem
from rulewright.files import reading

NOT_RESULTS = (".xlsx", ".xlsm", ".xls", ".ods", ".json", ".kb")


def tables_named(names: Sequence[str], output: Path | None) -> list[str]:
    """A pattern stands for the files that match it, with part-2 before part-10, but never for the results."""
    paths: list[str] = []
    for name in names:
        if Path(name).is_dir():
            raise FileError(Problem("is a folder", Place(name), f"name its files, like '{Path(name, '*.parquet')}'"))
        if Path(name).exists() or not re.search(r"[*?\[]", name):
            paths.append(name)
            continue
        from glob import glob

        found = [path for path in glob(name, recursive=True) if Path(path).is_file() and not _is_same(path, output)]  # noqa: PTH207
        if not found:
            raise FileError(Problem("no file matches this pattern", Place(name)))
        paths += sorted(found, key=lambda path: (re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path), path))
    seen: set[Path] = set()
    for path in paths:
        if (file := Path(path).resolve()) in seen:
            raise FileError(Problem("is named twice, so its rows would be decided twice", Place(path), "name it once"))
        seen.add(file)
    return paths


def _is_same(path: str, output: Path | None) -> bool:
    return output is not None and output.is_file() and Path(path).is_file() and output.samefile(path)


def check_output(output: Path, cases: Sequence[str], mark: str, yes: bool) -> None:
    """Earlier results may be replaced without asking. Anything else may be somebody's work."""
    if output.suffix.lower() in NOT_RESULTS or output.is_dir():
        what = "is a folder" if output.is_dir() else "results cannot be written in this format"
        raise FileError(Problem(what, Place(str(output)), "name a file that ends in .csv, .tsv, .parquet or .jsonl"))
    if yes or not output.is_file():
        return
    is_input, headings = any(_is_same(path, output) for path in cases), _headings(output)
    if is_input or (headings and mark.encode() not in headings):
        what = "is the table of cases itself" if is_input else "already exists, and does not hold earlier results"
        ask_to_overwrite(output, what)


def _headings(path: Path) -> bytes:
    with reading(path) as stream:
        first = stream.readline(1 << 20)
    if first.startswith(b"PAR1"):
        import polars as pl

        with suppress(pl.exceptions.PolarsError):
            return ",".join(pl.scan_parquet(path.absolute(), glob=False).collect_schema()).encode()
    return first
