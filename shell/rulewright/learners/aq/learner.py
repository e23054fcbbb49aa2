"""The top of AQ11: its options, and the covering loop."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Examples
from rulewright.errors import LearnerError, Problem, counted
from rulewright.language import syntax as s
from rulewright.learners.aq.esel import far_apart
from rulewright.learners.aq.matching import flexible_matching
from rulewright.learners.aq.star import Bias, Complex, Criterion, star
from rulewright.learners.aq.trimming import trimmed
from rulewright.learners.auto.narrowing import narrowed, narrowing_notes
from rulewright.learners.blanks import guarded
from rulewright.learners.coding import Coded, fewest_rows, require_classes, selectors, that_count
from rulewright.learners.hunches import Hunch, Hunches, background_hunches, stated_hunch
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.row_sets import RowSets, bits
from rulewright.learners.writing import Writer, both

_PATIENCE = 20
"""With noise, a class is finished once this many seeds in a row have led to nothing."""
_SEARCHED_ROWS = 20_000
_FEWEST_IN_SAMPLE = 8


class AQOptions(Options):
    width: int = Field(5, ge=1, le=1000, description="How many complexes a star keeps as it grows.")
    noise: float = Field(0.2, ge=0, lt=0.5, description="The share of its rows that a rule may get wrong.")
    min_cover: int | None = Field(None, ge=1, description="Fewest new rows for a rule. By default 1 without noise.")
    prefer: Criterion = Field("coverage", description="What counts first in choosing the best complex of a star.")
    trim: bool = Field(True, description="Keep in a selector only the values that its examples have.")
    flexible: bool = Field(False, description="Give a case that no rule covers to the class that it matches best.")
    sample: Literal["all", "esel"] = Field("all", description="esel learns from rows that lie far apart.")
    sample_size: int | None = Field(None, ge=1, description="How many rows esel picks. By default half, up to 2,000.")
    hunch: Hunches = Field((), description="A condition of your own to start from, for the class that it suggests.")
    blanks: bool = Field(True, description="Let rules test that a value is missing.")


class AQ:
    summary: ClassVar[str] = "Covers each class with VL1 rules that can be read one by one, starting from your own."
    task: ClassVar[Task] = Task.LABELLED_TABLE
    options_model: ClassVar[type[Options]] = AQOptions

    def __init__(self, options: AQOptions) -> None:
        self.options = options
        self._bias = Bias(options.width, options.noise, options.prefer, options.blanks)

    def learn(self, examples: Examples, seed: int) -> Theory:
        require_classes(examples, "aq")
        examples, notes = self._sampled(that_count(examples))
        # Seeds and negatives are taken in the order of the rows, which in a sorted table would mislead.
        examples = examples.take(np.random.default_rng(seed).permutation(len(examples)))
        # To cover every row rightly may take any column.
        sets = RowSets(Coded(narrowed(examples) if self.options.noise else examples))
        notes += narrowing_notes(examples) if self.options.noise else ()
        hunches, unusable = background_hunches(examples)
        hunches += (_with_class(sets, stated_hunch(examples, text)) for text in self.options.hunch)
        fewest = self.options.min_cover or fewest_rows(examples, self.options.noise > 0)
        covers = list(self._covers(sets, hunches, fewest))
        notes += unusable + [note for hunch in hunches if (note := _review(sets, hunch, covers))]
        theory = self._written(sets, covers, Writer(examples), fewest)
        return guarded(replace(theory, notes=tuple(notes)), examples)

    def _covers(self, sets: RowSets, hunches: list[Hunch], fewest: float) -> Iterator[list[Complex]]:
        """One for each class. With noise, a long table is searched on its first rows, which are in random order."""
        searched, rows = sets, len(sets.coded.answers)
        if self.options.noise and rows > _SEARCHED_ROWS:
            searched = RowSets(sets.coded.head(_SEARCHED_ROWS))
            fewest = max(fewest * _SEARCHED_ROWS / rows, _FEWEST_IN_SAMPLE)
        for answer, value in enumerate(sets.coded.classes.tolist()):
            cover = self._cover(searched, answer, [hunch for hunch in hunches if hunch.value == value], fewest)
            yield [each._replace(rows=_start(sets, each.hunch).rows & sets.meeting(each.premises)) for each in cover]

    def _cover(self, sets: RowSets, answer: int, hunches: list[Hunch], fewest: float) -> Iterator[Complex]:
        """Yield complexes until every example of the class is covered, first within each of a person's rules."""
        uncovered = sets.of_class[answer]
        for start in (_start(sets, hunch) for hunch in (*hunches, None)):
            seeds, failures = uncovered & start.rows, 0
            while seeds and (failures < _PATIENCE or not self.options.noise):
                seed = seeds.bit_length() - 1
                seeds ^= 1 << seed
                failures += 1
                if found := star(sets, start, seed, uncovered, sets.outside_class[answer], self._bias):
                    best = trimmed(sets, found, start, answer, self.options.trim)
                    # With enough selectors, any few rows can be fenced off by chance.
                    length = max(1, len(best.premises) / 2) if self.options.noise else 1
                    if sets.weigh(best.rows & uncovered) >= fewest * length:
                        yield best
                        uncovered, failures = uncovered & ~best.rows, 0
                    seeds &= ~best.rows

    def _sampled(self, examples: Examples) -> tuple[Examples, list[str]]:
        if self.options.sample == "all":
            if self.options.sample_size:
                raise LearnerError(Problem("a sample size has no effect on all the rows", hint="add --sample esel"))
            return examples, []
        rows = far_apart(Coded(examples), self.options.sample_size or min(2000, (len(examples) + 1) // 2))
        return examples.take(rows), [f"ESEL chose {len(rows):,} of the {counted(len(examples), 'row')}."]

    def _written(self, sets: RowSets, covers: list[list[Complex]], writer: Writer, fewest: float) -> Theory:
        """The most reliable rule comes first, and so settles a case that two classes claim."""

        def reliability(answer: int, each: Complex) -> float:
            return (sets.weigh(each.rows & sets.of_class[answer]) + 1) / (sets.weigh(each.rows) + 2)

        ranked = [(answer, each) for answer, cover in enumerate(covers) for each in _needed(sets, answer, cover)]
        ranked.sort(key=lambda pair: -reliability(*pair))
        rules = [_rule(sets, writer, *pair) for pair in ranked]
        left = sets.every & ~reduce(or_, (each.rows for _, each in ranked), 0)
        default = sets.default(writer, left if sets.weigh(left) > 2 * fewest else sets.every)
        if not self.options.flexible:
            return Theory(tuple(rules), default)
        commonest_first = sorted(range(len(covers)), key=lambda answer: -sets.weigh(sets.of_class[answer]))
        by_class = {
            sets.coded.classes.item(answer): [r for r, (own, _) in zip(rules, ranked, strict=True) if own == answer]
            for answer in commonest_first
        }
        lets, nearest = flexible_matching(writer, by_class)
        return Theory((*rules, *nearest), default, lets=lets)


def _start(sets: RowSets, hunch: Hunch | None) -> Complex:
    return Complex((), sets.every & bits(hunch.truths == 1) if hunch else sets.every, hunch)


def _with_class(sets: RowSets, hunch: Hunch) -> Hunch:
    return hunch._replace(value=sets.coded.classes.item(sets.commonest(bits(hunch.truths == 1))[0]))


def _needed(sets: RowSets, answer: int, cover: list[Complex]) -> list[Complex]:
    """Without the complexes whose examples the others all cover, unless they come from a person's rule."""
    kept = list(cover)
    for each in sorted(cover, key=lambda each: each.rows.bit_count()):
        others = [other for other in kept if other is not each]
        if not (each.hunch or each.rows & sets.of_class[answer] & ~reduce(or_, (o.rows for o in others), 0)):
            kept = others
    return kept


def _rule(sets: RowSets, writer: Writer, answer: int, found: Complex) -> s.Rule:
    added = selectors(sets.coded, found.premises, writer)
    if found.hunch is None:
        return sets.rule(writer, added, answer, found.rows)
    given = found.hunch.condition
    parts = (*(given.parts if isinstance(given, s.Complex | s.And) else (given,)), *added)
    condition = both(*parts) if added else given
    because = f"{'narrowed' if added else 'taken'} from {found.hunch.name}"
    return replace(sets.rule(writer, [], answer, found.rows), condition=condition, because=because)


def _review(sets: RowSets, hunch: Hunch, covers: list[list[Complex]]) -> str | None:
    if hunch.value is None:
        return None
    covered = sets.coded.classes[sets.coded.answers[hunch.truths == 1]]
    own = [each for cover in covers for each in cover if each.hunch is hunch]
    fate = "narrowed" if any(each.premises for each in own) else "kept" if own else "not used"
    right, rows = int((covered == hunch.value).sum()), counted(len(covered), "row")
    return f"Tried {hunch.name}: right on {right:,} of {rows}, and {fate}."
