"""The one way in: a program and the name of a language, to source text."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256

from rulewright.collector import uncollected
from rulewright.errors import ExportError, Problem, suggest
from rulewright.export.fortran import export_fortran
from rulewright.export.pascal import export_pascal
from rulewright.export.python import export_python
from rulewright.extras import require
from rulewright.knowledge.program import Program

COMMENT_MARKS = {"python": "#", "sql": "--", "fortran": "!", "pascal": "//"}
_SEAL = "Rulewright's checksum of the lines below: "


def export(
    program: Program,
    to: str,
    *,
    dialect: str | None = None,
    table: str | None = None,
    columns: Sequence[str] | None = None,
    name: str | None = None,
) -> str:
    """The rules in python, sql, fortran or pascal. What the language cannot express raises ExportError.

    SQL is for a `dialect`, by default duckdb, and reads a `table`, by default cases, whose `columns` may be listed.
    `name` is that of a Fortran module or a Pascal unit, and by default that of the knowledge base's file.
    """
    language = to.lower()
    if language not in COMMENT_MARKS:
        raise ExportError(Problem(f"there is no export to {to}", hint=suggest(to, COMMENT_MARKS)))
    for option, value in {"dialect": dialect, "table": table, "columns": columns}.items():
        if value is not None and language != "sql":
            raise ExportError(Problem(f"the option {option} goes only with sql", hint="leave it out"))
    if isinstance(columns, str):
        raise ExportError(Problem("columns must be a list of names", hint='write it like ["age", "income"]'))
    with uncollected():
        if language == "sql":
            require("sql", "Export to SQL")
            from rulewright.export.sql.query import export_sql

            source = export_sql(program, dialect or "duckdb", "cases" if table is None else table, columns)
        elif language == "python":
            source = export_python(program)
        else:
            source = (export_fortran if language == "fortran" else export_pascal)(program, name)
    return f"{COMMENT_MARKS[language]} {_seal(source.encode())}\n{source}"


def _seal(source: bytes) -> str:
    return _SEAL + sha256(source).hexdigest()[:16]


def is_untouched(source: bytes) -> bool:
    """Whether this is an export that nobody has edited since."""
    first, _, rest = source.replace(b"\r\n", b"\n").partition(b"\n")
    return first.partition(b" ")[2] == _seal(rest).encode()
