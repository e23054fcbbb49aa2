"""The star of a seed: the best complexes that cover it and exclude the other classes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rulewright.learners.coding import Premise
from rulewright.learners.hunches import Hunch
from rulewright.learners.row_sets import RowSets

Criterion = Literal["coverage", "brevity", "purity"]

MOST_VALUES_LISTED = 50
_COST_OF_ERROR = 2
"""In coverage, one row wrongly covered cancels this many rightly covered."""


class Complex(NamedTuple):
    """A conjunction, and the rows that it covers. It may narrow a rule that a person wrote."""

    premises: tuple[Premise, ...]
    rows: int
    hunch: Hunch | None = None


class Bias(NamedTuple):
    width: int
    noise: float
    prefer: Criterion
    blanks: bool


class _Scored(NamedTuple):
    complex: Complex
    right: float
    wrong: float


def star(sets: RowSets, start: Complex, seed: int, wanted: int, against: int, bias: Bias) -> Complex | None:
    """Specialise against one covered negative at a time, keeping a bounded beam. Gives the preferred complex."""
    weigh = sets.weigh
    beam = [_Scored(start, weigh(start.rows & wanted), weigh(start.rows & against))]
    prior = beam[0].right / (beam[0].right + beam[0].wrong)
    best: _Scored | None = None
    while beam:
        finished = [each for each in beam if each.wrong <= bias.noise * (each.right + each.wrong)]
        best = max([best, *finished] if best else finished, key=lambda each: _preference(each, bias), default=None)
        # Specialising never covers more, so a complex that is already behind the best cannot overtake it.
        to_beat = _coverage(best) if best and bias.prefer == "coverage" else -math.inf
        narrower, seen = [], set()
        for parent, right, wrong in beam:
            if wrong and right > to_beat:
                for premise in _extension_against(sets, seed, (parent.rows & against).bit_length() - 1, bias.blanks):
                    rows = parent.rows & sets.passing(premise)
                    if rows not in seen and (kept := weigh(rows & wanted)) > to_beat:
                        seen.add(rows)
                        child = Complex((*parent.premises, premise), rows, start.hunch)
                        narrower.append(_Scored(child, kept, weigh(rows & against)))
        narrower.sort(key=lambda each: -each.right * math.log(each.right / (each.right + each.wrong) / prior))
        beam = narrower[: bias.width]
    return best.complex if best else None


def _coverage(scored: _Scored) -> float:
    return scored.right - _COST_OF_ERROR * scored.wrong


def _preference(scored: _Scored, bias: Bias) -> tuple[float, ...]:
    """Lexicographic: a later criterion only breaks ties."""
    criteria = {
        "coverage": _coverage(scored),
        "brevity": -len({premise.feature for premise in scored.complex.premises}),
        "purity": (scored.right + 1) / (scored.right + scored.wrong + 2),
    }
    return criteria[bias.prefer], *criteria.values()


def _extension_against(sets: RowSets, seed: int, negative: int, blanks: bool) -> Iterator[Premise]:
    """Selectors that the seed passes and the negative fails: the most general, and a tighter one."""
    coded = sets.coded
    pairs = zip(coded.codes[:, seed].tolist(), coded.codes[:, negative].tolist(), strict=True)
    for feature, (own, other) in enumerate(pairs):
        if own == other:
            continue
        levels = coded.levels[feature]
        blank = len(levels)
        if own == blank:
            if blanks and not coded.depths[feature]:
                yield Premise(feature, frozenset([blank]))
        elif not coded.is_ordered[feature]:
            yield Premise(feature, frozenset([own]))
            if other != blank and 2 < blank <= MOST_VALUES_LISTED:
                yield Premise(feature, frozenset(range(blank)) - {other})
        elif other == blank:
            yield Premise(feature, low=levels.item(own))
            yield Premise(feature, low=levels.item(0))
        elif own < other:
            for code in dict.fromkeys((other, (own + other) // 2 + 1, own + 1)):
                yield Premise(feature, high=levels.item(code))
        else:
            for code in dict.fromkeys((other + 1, (own + other + 1) // 2, own)):
                yield Premise(feature, low=levels.item(code))
