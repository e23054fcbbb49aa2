"""Identifiers made from users' names: as close to them as a language allows, and never the same twice."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_LONGEST = 50
"""Fortran and PostgreSQL keep 63 characters, and a number may have to follow."""


class Names:
    def __init__(self, reserved: Iterable[str] = (), any_script: bool = False) -> None:
        """With `any_script`, as in Python, letter case tells names apart too."""
        self._any_script = any_script
        self._taken = set(map(self._key, reserved))
        self._numbers: Counter[str] = Counter()

    def _key(self, name: str) -> str:
        return name if self._any_script else name.lower()

    def stem(self, wanted: str) -> str:
        if self._any_script:
            letters = (c if f"x{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", wanted))
        else:
            plain = (c for c in unicodedata.normalize("NFKD", wanted) if not unicodedata.combining(c))
            letters = (c if c.isascii() and c.isalnum() else "_" for c in plain)
        stem = re.sub("_+", "_", "".join(letters)).strip("_")
        if len(stem) > _LONGEST:
            stem = f"{stem[: _LONGEST - 15]}_{stem[-14:]}"  # The end tells a value from its certainty.
        return stem if stem.isidentifier() else f"x{stem}"

    def take(self, wanted: str) -> str:
        stem = self.stem(wanted)
        for name in (stem, f"{stem}_"):
            if self._claim(name):
                return name
        return self.numbered(stem)

    def numbered(self, wanted: str) -> str:
        stem = self.stem(wanted)
        while True:
            self._numbers[stem] += 1
            if self._claim(name := f"{stem}_{self._numbers[stem]}"):
                return name

    def _claim(self, name: str) -> bool:
        is_free = self._key(name) not in self._taken
        self._taken.add(self._key(name))
        return is_free
