"""Works out which fields name parts, and which of those name the same parts."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations
from operator import eq
from typing import Any, Literal

from rulewright.critic.examples import is_named_as_identifier
from rulewright.language.spelling import fold

_NEARLY_ALL = 0.9
_REFERRING = ("from", "to", "source", "target", "parent", "child")


@dataclass(eq=False)
class Candidate:
    relation: str
    name: str
    nature: Literal["symbol", "word", "whole"]
    """A symbol was declared so. The others are categories, or whole numbers, unless they are seen to be names."""
    values: Sequence[Any]
    owners: Sequence[int] | None
    """The example of each value, unless they are shared by all."""

    @cached_property
    def distinct(self) -> set[str]:
        return {str(value) for value in set(self.values) - {None}}

    @cached_property
    def parts(self) -> set[tuple[int, str]]:
        pairs = zip(self.owners or [0] * len(self.values), self.values, strict=True)
        return {(owner, str(value)) for owner, value in pairs if value is not None}

    @cached_property
    def is_unique(self) -> bool:
        return len(self.parts) == len(self.values)

    @cached_property
    def is_numbered(self) -> bool:
        return all(value.isdigit() for value in self.distinct)

    @cached_property
    def looks_like_names(self) -> bool:
        if is_named_as_identifier(self.name) or fold(self.relation) in (fold(self.name), fold(self.name) + "s"):
            return True
        if self.is_numbered or self.nature == "whole":
            return False
        is_coded = len(self.distinct) > 2 and all(re.search(r"\d$", value) for value in self.distinct)
        return is_coded or len(self.distinct) > _NEARLY_ALL * len(self.values) >= 4

    def share_in(self, other: Candidate) -> float:
        """How much of what this names the other names too."""
        if self.owners is None or other.owners is None:
            return len(self.distinct & other.distinct) / max(len(self.distinct), 1)
        return len(self.parts & other.parts) / max(len(self.parts), 1)

    def is_called_like(self, other: Candidate) -> bool:
        own, theirs = fold(self.name), fold(other.name)
        return (theirs in own and theirs != "id") or fold(other.relation).removesuffix("s") in own


def spelt_otherwise(names: Iterable[str], others: Collection[str]) -> tuple[str, str] | None:
    """One that the others have only as a spreadsheet might rewrite it, such as 7.0 or 007 for 7, and their form."""

    def plain(name: str) -> str:
        whole = re.fullmatch(r"0*(\d+?)(\.0+)?", name)
        return whole[1] if whole else name

    forms = {plain(other): other for other in sorted(others)}
    return next(((name, forms[plain(name)]) for name in names if name not in others and plain(name) in forms), None)


def kinds_of_part(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """The fields that name parts, grouped by the parts that they name."""
    candidates = [each for each in candidates if each.distinct]
    ties = [(each, key) for each in candidates if (key := _referred_to(each, candidates))]
    symbols = [each for each in candidates if each.nature == "symbol" and not each.is_numbered]
    ties += (pair for pair in combinations(symbols, 2) if pair[0].share_in(pair[1]))
    tied = {each.relation for pair in ties for each in pair}
    ties += (pair for pair in permutations(candidates, 2) if pair[0].relation not in tied and _are_ends(*pair))
    groups = [[each] for each in candidates if any(each in pair for pair in ties) or _stands_alone(each)]
    for pair in ties:
        first, second = (next(group for group in groups if each in group) for each in pair)
        if first is not second:
            first += second
            groups.remove(second)
    return groups


def _stands_alone(field: Candidate) -> bool:
    if field.nature == "symbol":
        return field.is_numbered or field.looks_like_names or 2 * len(field.distinct) > len(field.values)
    return field.is_unique and field.looks_like_names


def _referred_to(field: Candidate, candidates: Sequence[Candidate]) -> Candidate | None:
    """The field that lists the parts which this one names."""

    def is_plausible(key: Candidate) -> bool:
        is_apart = key.relation != field.relation
        if not field.is_numbered:
            return key.looks_like_names or is_apart
        # Small numbers are found among any others, so it takes more to show that they are names.
        is_listed = key.looks_like_names or key.nature == "symbol"
        if field.is_called_like(key) or fold(field.name) == fold(key.name):
            return is_listed
        if field.is_unique and field.looks_like_names:
            return False
        if field.nature == "symbol" or is_named_as_identifier(field.name) or fold(field.name) in _REFERRING:
            return is_listed
        others = (each for each in candidates if each.relation == field.relation and each is not field)
        return is_apart and _spans(field, key) and any(_spans(each, key) for each in others)

    keys = [key for key in candidates if key is not field and key.is_unique and field.share_in(key) >= _NEARLY_ALL]
    return max(
        filter(is_plausible, keys),
        key=lambda key: (field.is_called_like(key), field.share_in(key), len(key.values)),
        default=None,
    )


def _spans(field: Candidate, key: Candidate) -> bool:
    return field.share_in(key) >= _NEARLY_ALL and 2 * len(field.distinct) >= len(key.distinct)


def _are_ends(first: Candidate, second: Candidate) -> bool:
    """Two fields of a table of links whose parts are listed nowhere."""
    if first.relation != second.relation or first.nature != second.nature:
        return False
    if first.nature == "whole" and not {fold(first.name), fold(second.name)} <= {*_REFERRING}:
        return False
    loops = sum(map(eq, first.values, second.values))
    return loops <= 0.02 * len(first.values) and first.share_in(second) >= 0.2
