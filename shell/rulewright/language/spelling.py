"""How names and values are spelt: what counts as the same word, and what needs quotes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Generic, TypeVar

from rulewright.errors import SlipError, harmless, suggest

_T = TypeVar("_T")

_JOINT = re.compile(r"(?<=[^\s_-])(?:\s+|-)(?=[^\s_-])")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "`": "`"}
_CONSTANTS = ("true", "false", "unknown")
# Keywords that can stand where a name can. The lexer tells the others from names by their place.
_RESERVED = re.compile(r"(_|not|if|when|override|priority|true|false|unknown)\b", re.IGNORECASE)


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """The form in which words are compared: no letter case, and `_` for a space or hyphen between words."""
    if word.isascii() and word.isidentifier():
        return word.lower()
    return _JOINT.sub("_", unicodedata.normalize("NFKC", word).strip().casefold())


@cache
def _terminal(name: str) -> re.Pattern[str]:
    from rulewright.language.parser import lark

    return re.compile(lark().get_terminal(name).pattern.to_regexp())


def is_bare(word: str) -> bool:
    """Whether the word can be written anywhere without quotes."""
    return bool(_terminal("NAME").fullmatch(word)) and not _RESERVED.match(word)


def is_label(word: str) -> bool:
    """Whether the word can be written in a selector without quotes."""
    plain = word == " ".join(word.split()) and word.lower() not in _CONSTANTS
    return plain and bool(_terminal("LABEL").fullmatch(word))


def quote(text: str, mark: str = '"') -> str:
    def escape(letter: str) -> str:
        if letter in (mark, "\\"):
            return "\\" + letter
        if letter in "\n\t\r":
            return ascii(letter)[1:-1]
        return letter if harmless(letter) == letter else f"\\u{ord(letter):04x}"

    return mark + "".join(map(escape, text)) + mark


def unquote(quoted: str) -> str:
    def unescape(found: re.Match[str]) -> str:
        code = found[1]
        if len(code) > 1 and not 0xD800 <= int(code[1:], 16) <= 0xDFFF:
            return chr(int(code[1:], 16))
        if code not in _ESCAPES:
            raise SlipError(f"\\{code} means nothing inside quotes", "write \\\\ for a backslash")
        return _ESCAPES[code]

    return _ESCAPE.sub(unescape, quoted[1:-1])


class Lexicon(Generic[_T]):
    """Things found by name, in any letter case, unless two of them differ only in that."""

    def __init__(self, entries: Iterable[tuple[str, _T]] = ()) -> None:
        self.exact: dict[str, _T] = {}
        self._spellings: dict[str, list[str]] = {}
        self._bare: set[str] = set()
        for word, thing in entries:
            self.add(word, thing)

    def add(self, word: str, thing: _T, quoted: bool = True) -> None:
        """Declare a word. Words that fold alike can stand together only if all are quoted."""
        folded = fold(word)
        alike = self._spellings.setdefault(folded, [])
        if word in self.exact or (alike and (not quoted or folded in self._bare)):
            hint = "" if word in self.exact else f"it reads the same as {alike[0]}; quote both to keep them apart"
            raise SlipError(f"{word} is declared twice", hint)
        alike.append(word)
        self.exact[word] = thing
        if not quoted:
            self._bare.add(folded)

    def get(self, word: str) -> _T | None:
        if word in self.exact:
            return self.exact[word]
        alike = self._spellings.get(fold(word))
        if not alike:
            return None
        if len(alike) > 1:
            raise SlipError(f"{quote(word)} could be {' or '.join(map(quote, alike))}", "spell it as declared")
        return self.exact[alike[0]]

    def find(self, word: str, complaint: str) -> _T:
        """As `get`, but a miss is a mistake, worded as the complaint followed by the word."""
        found = self.get(word)
        if found is None:
            raise SlipError(f"{complaint} {quote(word[:200])}", suggest(word, self.exact))
        return found
