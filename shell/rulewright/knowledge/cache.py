"""Keeps the checked and compiled forms of a large knowledge base in the user's own cache folder."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeVar

from rulewright.errors import FileError, Source
from rulewright.files import bundled, cache_file, write_atomically

_T = TypeVar("_T")


@cache
def _implementation() -> str:
    """Changes whenever the code that made an entry does, even without a new version number."""
    files = [*Path(__file__).parents[1].rglob("*.py"), *bundled("grammars").glob("*.lark")]
    return repr(sorted((str(file), file.stat().st_mtime_ns, file.stat().st_size) for file in files))


class Shelf(NamedTuple):
    """One file's entries. An edit replaces them, so the cache does not grow with the number of versions."""

    path: str
    digest: bytes

    @classmethod
    def of(cls, source: Source, path: Path) -> Shelf:
        content = "\0".join((_implementation(), source.name, source.text))
        return cls(str(path.resolve()), sha256(content.encode(errors="surrogatepass")).digest())

    def get(self, kind: str, make: Callable[[], _T], keep: Callable[[_T], bool] = bool) -> _T:
        """The entry, made and stored if it is absent, out of date or damaged."""
        file = cache_file(kind, self.path)
        with suppress(OSError):
            data = memoryview(file.read_bytes() if file else b"")
            if data[:32] == self.digest and data[32:64] == sha256(data[64:]).digest():
                found: _T = pickle.loads(data[64:])
                return found
        made = make()
        if file and keep(made):
            with suppress(FileError, RecursionError):
                payload = pickle.dumps(made, pickle.HIGHEST_PROTOCOL)
                write_atomically(file, self.digest + sha256(payload).digest() + payload)
        return made
