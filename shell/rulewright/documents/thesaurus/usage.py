"""Counts the words of a collection, and the phrases that they form."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rulewright.documents.index.arrays import Array
from rulewright.documents.thesaurus.assigning import batches, marks, matrix
from rulewright.documents.thesaurus.wording import Scanner, singular

_BOUND_SHARE = 0.9
_SYNONYM_SHARE = 0.1
"""Of a term's uses, for another form of it to be worth recording."""


def cohesion(joint: Array, one: Array, other: Array) -> Array:
    """1 for two things that never occur apart."""
    found: Array = joint / np.sqrt(np.multiply(one, other, dtype=float))
    return found


@dataclass
class Usage:
    """The terms are the stems of the words, and then the phrases."""

    names: list[str]
    synonyms: list[list[str]]
    keywords: list[int]
    """The term that is a phrase's last word, or -1."""
    is_term: Array
    occurs: Any
    """A sparse matrix with a row for each document, and 1 under each of its terms."""
    totals: Array

    @cached_property
    def frequencies(self) -> Array:
        found: Array = self.occurs.sum(axis=0)
        return found


def count_usage(texts: Iterable[str], language: str, least_cohesion: float, least_uses: int) -> Usage:
    scanner = Scanner(language, by_stem=True)
    columns, documents = list[tuple[Array, ...]](), 0
    for batch in batches(texts):
        stream = scanner.scan(batch)
        kept = ~stream.is_stop
        is_joined = (np.diff(stream.groups, append=-1) == 0) & np.roll(kept, -1)
        columns.append((stream.codes[kept], stream.forms[kept], stream.texts[kept] + documents, is_joined[kept]))
        documents += len(batch)
    codes, forms, rows, is_joined = map(np.concatenate, zip(*columns, strict=True))
    width = len(scanner.codes)
    spellings = _spellings(codes, forms, width)
    words = [[scanner.forms[form] for form in own] for own in spellings]
    is_word = np.array([bool(own) and _is_wordlike(own[0]) for own in words], bool)
    totals = np.bincount(codes, minlength=width)

    starts = np.flatnonzero(is_joined & is_word[codes] & is_word[np.roll(codes, -1)])
    pairs, of_pair, uses = np.unique(_paired(codes, starts), return_inverse=True, return_counts=True)
    firsts, lasts = pairs >> 32, pairs & 0xFFFFFFFF
    is_phrase = (
        (uses >= least_uses) & (firsts != lasts) & (cohesion(uses, totals[firsts], totals[lasts]) >= least_cohesion)
    )
    starts, phrases = starts[is_phrase[of_pair]], (np.cumsum(is_phrase) - 1)[of_pair[is_phrase[of_pair]]]
    for own in _spellings(phrases, _paired(forms, starts), int(is_phrase.sum())):
        words.append([f"{scanner.forms[pair >> 32]} {scanner.forms[pair & 0xFFFFFFFF]}" for pair in own])
    # A word that hardly occurs outside one phrase, as "Mach" outside "Mach number", is no term of its own.
    for ends in (firsts, lasts):
        is_word[ends[is_phrase & (uses >= _BOUND_SHARE * totals[ends])]] = False

    terms = np.concatenate([codes, phrases + width])
    counts = matrix(np.concatenate([rows, rows[starts]]), terms, documents, len(words))
    return Usage(
        [own[0] if own else "" for own in words],
        [_other_forms(own) for own in words],
        [-1] * width + lasts[is_phrase].tolist(),
        np.concatenate([is_word, np.ones(len(words) - width, bool)]),
        marks(counts).astype(np.int32),
        np.bincount(terms, minlength=len(words)),
    )


def _is_wordlike(word: str) -> bool:
    return not word[0].isdigit() and (len(word) > 2 or word.isupper() or not word.isascii())


def _paired(values: Array, starts: Array) -> Array:
    pairs: Array = values[starts].astype(np.int64) << 32 | values[starts + 1]
    return pairs


def _spellings(terms: Array, forms: Array, width: int) -> list[list[int]]:
    """The forms in which each term is often written, commonest first. A form belongs to one term."""
    different, at, uses = np.unique(forms, return_index=True, return_counts=True)
    totals, spellings = np.bincount(terms, minlength=width), [list[int]() for _ in range(width)]
    for place in np.argsort(-uses, kind="stable").tolist():
        term = terms[at[place]]
        if not spellings[term] or uses[place] >= _SYNONYM_SHARE * totals[term]:
            spellings[term].append(int(different[place]))
    return spellings


def _other_forms(forms: list[str]) -> list[str]:
    """But for plurals, which INDEXER knows without being told."""
    different: dict[str, str] = {}
    for form in forms:
        different.setdefault(" ".join(map(singular, form.lower().split())), form)
    return list(different.values())[1:]
