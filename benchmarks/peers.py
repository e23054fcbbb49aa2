"""Driving CLIPS and SWI-Prolog."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import clips

Facts = Mapping[str, Sequence[tuple[Any, ...]]]


@contextmanager
def scratch_file(text: str, name: str = "work") -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / name).write_text(text, encoding="utf-8")
        yield Path(folder) / name


def clips_environment(text: str) -> clips.Environment:
    environment = clips.Environment()
    with scratch_file(text) as path:
        environment.load(str(path))
    return environment


@contextmanager
def clips_facts(facts: Facts, fields: Mapping[str, Sequence[str]] | None = None) -> Iterator[Path]:
    """A file for `load-facts`, the quickest way into CLIPS. Slots are f0, f1 and so on, unless they are named."""
    lines: list[str] = []
    for relation, rows in facts.items():
        slots = fields[relation] if fields else [f"f{at}" for at in range(len(rows[0]))]
        form = f"({relation} {' '.join(f'({slot} {{}})' for slot in slots)})"
        lines += (form.format(*row) for row in rows)
    with scratch_file("\n".join(lines)) as path:
        yield path


def prolog(program: str) -> list[str] | None:
    """The lines that the program's `main` prints, or None if SWI-Prolog is not installed."""
    if shutil.which("swipl") is None:
        print("SWI-Prolog is not installed, so it is left out.")
        return None
    with scratch_file(program, "work.pl") as path:
        command = ["swipl", "-O", "--stack-limit=8g", "--table-space=8g", "-g", "main", "-t", "halt", str(path)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def prolog_time(rules: str, facts: Facts) -> tuple[float, int] | None:
    """The best time of `work(N)`, and N. Prolog's facts are loaded, and indexed, before its clock starts."""
    clauses = (f"{relation}({', '.join(map(str, row))})." for relation, rows in facts.items() for row in rows)
    main = """timed(T, N) :- get_time(A), work(N), get_time(B), T is B - A.
        main :- timed(A, _), timed(B, _), timed(C, N), T is min(A, min(B, C)), writeln(T), writeln(N)."""
    lines = prolog("\n".join([rules, *clauses, main]))
    return (float(lines[0]), int(lines[1])) if lines else None
