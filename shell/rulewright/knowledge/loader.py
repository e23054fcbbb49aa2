"""Finds a knowledge base and the files that it includes, and hands them to the checker."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from rulewright.collector import uncollected
from rulewright.errors import FileError, KnowledgeError, Place, Problem, Source, suggest
from rulewright.files import StrPath, bundled, decode, read_bytes
from rulewright.knowledge.checker import check
from rulewright.knowledge.hosts import Functions
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.decision_tables import without_tables
from rulewright.language.parser import parse

LARGEST_FILE = 32 << 20
DEEPEST_INCLUDE = 50
SMALLEST_CACHED = 50_000
"""In characters. Anything smaller is checked about as quickly as it would be read back."""

Reader = Callable[[Path], Source]
Inclusions = tuple[Source | None, ...]
"""What each `include` brought in, in the order met. None is a file that was in already."""


def bundled_names() -> list[str]:
    return sorted(path.stem for path in bundled("knowledge_bases").glob("*.kb"))


def locate(name: StrPath) -> Path:
    """The file of that name, or else the bundled knowledge base that goes by it."""
    path = Path(name)
    if path.suffix or len(path.parts) != 1 or os.path.isfile(path):  # noqa: PTH113  (Path raises for a long name.)
        return path
    if path.name in bundled_names():
        return bundled("knowledge_bases") / f"{path.name}.kb"
    known = [*bundled_names(), *sorted(other.name for other in Path().glob("*.kb"))]
    raise FileError(
        Problem("there is no such file or bundled knowledge base", Place(path.name), suggest(path.name, known))
    )


def read_source(path: Path) -> tuple[Source, bytes]:
    data = read_bytes(path, LARGEST_FILE)
    name = path.name if path.parent == bundled("knowledge_bases") else str(path)
    return Source(name, decode(data, name)), data


def load_program(
    source: Source, path: Path | None = None, functions: Functions | None = None, read: Reader | None = None
) -> Program:
    """Parse and check a text. Only one that came from a file can include others, which an editor may `read` itself."""
    if len(source.text) > LARGEST_FILE:
        raise KnowledgeError(Problem(f"is larger than the limit of {LARGEST_FILE >> 20} MB", Place(source.name)))
    files = {_real(path)} if path else set()
    paths = {id(source): path}

    def follow(within: Source, statement: s.Include, depth: int) -> Source | None:
        included = included_path(within, statement, paths[id(within)], depth)
        if _real(included) in files:
            return None
        files.add(_real(included))
        try:
            other = read(included) if read else read_source(included)[0]
        except FileError as error:
            problem = error.problems[0]
            message = f"{statement.path}: {problem.message}"
            raise KnowledgeError(Problem(message, within.place(statement.span), problem.hint)) from None
        paths[id(other)] = included
        return other

    def checked() -> Program:
        return _checked(source, follow, functions)

    with uncollected():
        if path is None or functions or read or len(source.text) < SMALLEST_CACHED:
            return checked()
        from rulewright.knowledge.cache import Shelf

        # An included file could change unnoticed, so a knowledge base that has one is not kept.
        shelf = Shelf.of(source, path)
        program = shelf.get("program", checked, lambda _: len(files) == 1)
        if len(files) == 1:
            program.compiled["shelf"] = shelf
        return program


def inclusions(program: Program) -> Inclusions:
    found: Inclusions = program.compiled.get("inclusions", ())
    return found


def reload_program(source: Source, included: Inclusions, functions: Functions | None) -> Program:
    """Check again a text that was loaded elsewhere, without reading any file."""
    remaining = iter(included)
    with uncollected():
        return _checked(source, lambda *_: next(remaining), functions)


def _checked(
    main: Source, follow: Callable[[Source, s.Include, int], Source | None], functions: Functions | None
) -> Program:
    included: list[Source | None] = []

    def statements(source: Source, depth: int) -> Iterator[tuple[Source, s.Statement]]:
        for statement in without_tables(parse(source)):
            if not isinstance(statement, s.Include):
                yield source, statement
                continue
            included.append(other := follow(source, statement, depth))
            if other is not None:
                yield from statements(other, depth + 1)

    program = check(main, list(statements(main, 0)), functions or {})
    program.compiled["inclusions"] = tuple(included)
    return program


def _real(path: Path) -> Path:
    """As `resolve`, which raises for a loop of links. Reading the file will report that."""
    return Path(os.path.realpath(path))


def included_path(source: Source, statement: s.Include, path: Path | None, depth: int = 0) -> Path:
    if path is None:
        message, hint = "text that is not in a file cannot include one", "save it, and use load"
    elif depth >= DEEPEST_INCLUDE:
        message, hint = f"includes are nested more than {DEEPEST_INCLUDE} deep", ""
    elif (
        statement.path.lower().endswith(".kb")
        and "\0" not in statement.path
        and _real(path.parent / statement.path).is_relative_to(_real(path.parent))
    ):
        return path.parent / statement.path
    else:
        # Messages quote the lines that they complain of, so any other file could be made to leak.
        message, hint = "only a .kb file in this folder, or under it, can be included", ""
    raise KnowledgeError(Problem(message, source.place(statement.span), hint))
