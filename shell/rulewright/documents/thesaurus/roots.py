"""STAR: splits a word into its roots, and replaces each by its meaning (Forsyth and Rada, 14.3)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rulewright.documents.thesaurus.model import ThesaurusError
from rulewright.documents.thesaurus.wording import singular
from rulewright.errors import Place, Problem
from rulewright.files import StrPath, decode, read_bytes
from rulewright.text.words import words

MEDICAL = "medical"

_FORM = re.compile(r"-?[^\W_]+-?")
_LINKING_VOWELS = ("", "o", "i")
_SHORTEST_KNOWN, _SHORTEST_UNKNOWN = 4, 5
"""Of a word that is known only in part. Less would find "ren" in "render"."""
_LONGEST_WORD = 45


class _Split(NamedTuple):
    unknown: int
    pieces: int
    meaning: tuple[str, ...]


@dataclass(frozen=True)
class Roots:
    meanings: dict[str, tuple[str, ...]]
    """By form. A hyphen marks where it is joined: `hyper-` starts a word, `-itis` ends one, `-nephr-` is anywhere."""

    def meaning(self, word: str) -> tuple[str, ...]:
        """A word that cannot be split stands for itself."""
        if len(word) > _LONGEST_WORD:
            return (word,)
        for form in (word, singular(word)):
            if form in self.meanings:
                return self.meanings[form] or (word,)
        splits = [split for form in (word, word.removesuffix("s"), singular(word)) for split in self._splits(form)]
        return min(splits).meaning if splits else (word,)

    def _splits(self, word: str) -> Iterator[_Split]:
        """Known pieces are taken from both ends. What is left in the middle is kept as a word."""
        heads = {0: _Split(0, 0, ())}
        for start in range(len(word)):
            for end, meaning in self._pieces(word, start) if start in heads else ():
                split = _Split(0, heads[start].pieces + 1, heads[start].meaning + meaning)
                heads[end] = min(split, heads.get(end, split))
        if len(word) in heads:
            yield from [heads[len(word)]] if heads[len(word)].meaning else []
            return
        tails = {len(word): _Split(0, 0, ())}
        for start in reversed(range(_SHORTEST_UNKNOWN, len(word) - _SHORTEST_KNOWN + 1)):
            if found := [meaning for end, meaning in self._pieces(word, start) if end == len(word) and meaning]:
                tails[start] = _Split(0, 1, found[0])
        for start, head in heads.items():
            for end, tail in tails.items():
                is_clear = not start or (start >= _SHORTEST_KNOWN and head.meaning)
                if is_clear and end - start >= _SHORTEST_UNKNOWN and head.pieces + tail.pieces:
                    meaning = (*head.meaning, word[start:end], *tail.meaning)
                    yield _Split(end - start, head.pieces + tail.pieces, meaning)

    def _pieces(self, word: str, start: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        for end in range(start + 1, len(word) + 1):
            piece, is_last = word[start:end], end == len(word)
            forms = [f"-{piece}-", *[f"{piece}-"] * (not start and not is_last)]
            forms += [f"-{piece}"] * (is_last and start > 0) + [piece] * is_last
            for form in forms:
                if form in self.meanings:
                    meaning = self.meanings[form] or (piece,) * (form == piece)
                    vowels = _LINKING_VOWELS if form == f"-{piece}-" else [""]
                    yield from ((end + len(vowel), meaning) for vowel in vowels if word.startswith(vowel, end))


def read_roots(path: StrPath) -> Roots:
    """From a file of lines like `-nephr-, ren- = kidney`, or the bundled list called `medical`."""
    file = Path(__file__).with_name("medical_roots.txt") if str(path) == MEDICAL and not Path(path).is_file() else path
    meanings: dict[str, tuple[str, ...]] = {}
    for number, line in enumerate(decode(read_bytes(file, 8 << 20), str(path)).split("\n"), 1):
        forms, _, meaning = line.partition("#")[0].lower().partition("=")
        for form in map(str.strip, forms.split(",")) if forms.strip() or meaning else ():
            if not _FORM.fullmatch(form) or "=" in meaning:
                hint = "write it like -nephr-, ren- = kidney"
                raise ThesaurusError(Problem("this is not a root and its meaning", Place(str(path), number), hint))
            if meanings.setdefault(form, tuple(words(meaning))) != tuple(words(meaning)):
                raise ThesaurusError(Problem(f"{form} already has another meaning", Place(str(path), number)))
    return Roots(meanings)
