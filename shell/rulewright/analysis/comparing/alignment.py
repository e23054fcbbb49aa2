"""Lines up two long sequences, for which difflib alone would take time that grows with the square of their length."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import groupby, pairwise

_MOST_PAIRS = 1 << 18
"""The product of two lengths that difflib is still quick for."""


class Alignment(SequenceMatcher[Hashable]):
    """Cohen's patience diff: what stands once on each side is matched first, and difflib fills the gaps."""

    def __init__(self, old: Sequence[Hashable], new: Sequence[Hashable]) -> None:
        super().__init__(None, old, new, autojunk=False)
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks = []
        for _, run in groupby(enumerate(self.pairs()), lambda item: (item[1][0] - item[0], item[1][1] - item[0])):
            pairs = [pair for _, pair in run]
            blocks.append(Match(*pairs[0], len(pairs)))
        return [*blocks, Match(len(self._old), len(self._new), 0)]

    def pairs(self) -> list[tuple[int, int]]:
        """The old and the new place of each item that stays, in order."""
        found: list[tuple[int, int]] = []
        gaps = [(0, len(self._old), 0, len(self._new))]
        while gaps:
            start, end, to, until = gaps.pop()
            for at, other in (matched := list(_anchors(self._old[start:end], self._new[to:until]))):
                found.append((start + at, to + other))
            if matched and (end - start) * (until - to) > _MOST_PAIRS:
                marks = [(start - 1, to - 1), *found[-len(matched) :], (end, until)]
                gaps += ((a + 1, c, b + 1, d) for (a, b), (c, d) in pairwise(marks) if c > a + 1 and d > b + 1)
        return sorted(found)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """Places that match, in order. Where the sequences are long, more may be found between them."""
    if len(old) * len(new) <= _MOST_PAIRS:
        for at, to, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            yield from zip(range(at, at + size), range(to, to + size), strict=True)
        return
    before, after = Counter(old), Counter(new)
    places = {item: at for at, item in enumerate(new)}
    if unique := [(at, places[item]) for at, item in enumerate(old) if before[item] == after[item] == 1]:
        yield from _longest_rising(unique)
        return
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    yield from ((at, at) for at in range(head))
    yield from ((len(old) - left, len(new) - left) for left in range(tail, 0, -1))


def _longest_rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """By patience sorting on the second of each pair."""
    tops: list[int] = []
    below: list[int | None] = []
    for at, (_, value) in enumerate(pairs):
        pile = bisect_left(tops, value, key=lambda top: pairs[top][1])
        below.append(tops[pile - 1] if pile else None)
        tops[pile : pile + 1] = [at]
    chain = []
    link: int | None = tops[-1]
    while link is not None:
        chain.append(pairs[link])
        link = below[link]
    return chain[::-1]


def shared_start(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
