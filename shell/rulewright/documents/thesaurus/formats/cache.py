"""Keeps a large thesaurus in the user's cache, as JSON, since a search reads its thesaurus for every query."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from rulewright.documents.thesaurus.model import Concept, Link, Thesaurus
from rulewright.errors import FileError
from rulewright.files import StrPath, cache_file, write_atomically

_SMALLEST = 200_000


def code_stamp() -> bytes:
    """Changes with the code that reads and applies thesauri, so that nothing stale is taken from the cache."""
    return b"".join(sha256(file.read_bytes()).digest() for file in sorted(Path(__file__).parents[1].rglob("*.py")))


def cached(path: StrPath, data: bytes, language: str | None, read: Callable[[], Thesaurus]) -> Thesaurus:
    """There is one entry for each path, and it is used only if the file holds the same bytes."""
    file = cache_file("thesaurus", str(Path(path).resolve())) if len(data) >= _SMALLEST else None
    if file is None:
        return read()
    stamp = sha256(code_stamp() + repr(language).encode() + data).hexdigest()
    with suppress(OSError, ValueError, TypeError, LookupError):
        kept, rows, links, title, notes = json.loads(file.read_bytes())
        if kept == stamp:
            concepts = {row[0]: Concept(row[0], tuple(row[1]), tuple(row[2]), *row[3:]) for row in rows}
            return Thesaurus(concepts, tuple(map(Link._make, links)), title, tuple(notes))
    made = read()
    with suppress(FileError):
        write_atomically(
            file, json.dumps([stamp, [*made.concepts.values()], made.links, made.title, made.notes]).encode()
        )
    return made
