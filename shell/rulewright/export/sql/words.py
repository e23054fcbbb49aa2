"""Which spellings of declared values a query recognises.

The performer compares words by Unicode's rules, which SQL does not have. So a cell is brought to a key by simpler
means, and the performer's own reader says what each key stands for. A cell that only Unicode's rules could make
sense of is refused, and never read as something else.
"""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from itertools import groupby

from rulewright.errors import SlipError
from rulewright.knowledge import types as t
from rulewright.language.spelling import fold

_REGULAR = re.compile(r"[^\s_-]+(_[^\s_-]+)*")
_ALPHABETS = (range(0xA1, 0x2B0), range(0x370, 0x530))
_WITHOUT_CASE = "\u3041-\u3096\u30a1-\u30fa\u4e00-\u9fff\uac00-\ud7a3"


class Vocabulary:
    def __init__(self, choice: t.Choice) -> None:
        self._choice = choice
        words = list(choice.words.exact)
        self._alphabet = set("".join(map(fold, [*words, "true false"])))
        letters = {form for letter in "".join(words) for form in (letter, letter.upper(), letter.lower())}
        self.letters = {
            c: fold(c) for c in sorted(letters) if len(c) == 1 and not c.isascii() and fold(c) not in (c, "")
        }
        """Replacements that do for other scripts what LOWER does for ASCII."""
        self.keys: dict[str, int] = {}
        self.exact: dict[str, int] = {}
        """Spellings that must be met letter for letter."""
        self.doubtful: set[str] = set()
        """The keys of those. A cell that has one could be any of several things."""
        for word in [*words, "true", "false"]:
            for form in (word, f"{word}.", *[f"{word}.0"] * word.removeprefix("-").isdecimal()):
                self._add(form.strip())
        self.exact = {form: code for form, code in self.exact.items() if self.key(form) not in self.keys}

    def key(self, cell: str) -> str:
        """What the query makes of a cell."""
        for letter, folded in self.letters.items():
            cell = cell.replace(letter, folded)
        return re.sub(" +|-", "_", re.sub("[A-Z]", lambda found: found[0].lower(), cell))

    def find(self, cell: str) -> int | None:
        with suppress(SlipError):
            return self._choice.find(cell)
        return None

    def _add(self, form: str) -> None:
        key, code = self.key(form), self.find(form)
        if code is None:
            return
        if _REGULAR.fullmatch(key) and key == fold(form) and self.find(key) == code and self._is_alone(key):
            self.keys[key] = code
            return
        self.doubtful.add(key)
        # A spreadsheet keeps what looks like a formula as text with an apostrophe.
        for spelling in (form, form.lower(), form.upper(), *[f"'{form}"] * form.startswith(tuple("=+-@"))):
            found = self.find(spelling)
            if (found := self.find(spelling.removeprefix("'")) if found is None else found) is not None:
                self.exact[spelling] = found

    def _is_alone(self, key: str) -> bool:
        """Whether every spelling with this key means the same."""
        try:
            self._choice.find(key.upper() + " ")
            self._choice.find(key.removesuffix(".") + " ")
        except SlipError:
            return False
        return True

    @property
    def understood(self) -> str:
        """Ranges of the characters that cannot hide a declared value from the query."""
        codes = [code for alphabet in _ALPHABETS for code in alphabet if self._is_understood(chr(code))]
        runs = ([code for _, code in run] for _, run in groupby(enumerate(codes), lambda pair: pair[1] - pair[0]))
        return " -~" + "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs) + _WITHOUT_CASE

    def _is_understood(self, letter: str) -> bool:
        folded = fold(letter)
        is_foreign = not self._alphabet.issuperset(folded) and not any(map(unicodedata.combining, folded))
        return letter in self.letters or is_foreign or (folded == letter and not unicodedata.combining(letter))
