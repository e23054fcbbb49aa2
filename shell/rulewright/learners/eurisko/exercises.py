"""Problems to practise on: sound rules with mistakes planted in them, and rows with the sound rules' answers."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulewright.errors import RulewrightError, SlipError
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program, Rule
from rulewright.language import syntax as s
from rulewright.language.printer import render_statement
from rulewright.learners import operators as o
from rulewright.learners.refine import changes as c
from rulewright.learners.refine.bench import Bench, Sample
from rulewright.learners.refine.families import FAMILIES, Family

_FEWEST_WRONG = 6
_ATTEMPTS = 40

Rewrite = tuple[s.Statement, s.Statement | None]
"""A statement, and what a careless author wrote in its place."""


class Exercise(NamedTuple):
    program: Program
    goal: str
    sample: Sample

    def bench(self) -> Bench:
        return Bench(self.program, self.program.attribute(self.goal), self.sample)


def with_mistake(exercise: Exercise, load: Callable[[str], Program], chance: random.Random) -> Exercise | None:
    """One more, of a kind drawn evenly, that makes several more rows wrong. None if no such is found."""
    bench, text = exercise.bench(), exercise.program.source.text
    rules = [rule for each in bench.order if each.index in bench.upstream for rule in c.rules_of(each)]
    rules = [rule for rule in rules if rule.source is exercise.program.source]
    for attempt in range(_ATTEMPTS if rules else 0):
        if attempt % 4 == 0:
            remedy = chance.choice(list(Family))
        with suppress(RulewrightError, SlipError):
            if slips := list(_slips(remedy, chance.choice(rules), rules, bench, chance)):
                spoilt = text
                for old, new in sorted(chance.choice(slips), key=lambda pair: -pair[0].span[0]):
                    spoilt = spoilt[: old.span[0]] + (render_statement(new) if new else "") + spoilt[old.span[1] :]
                faulty = exercise._replace(program=load(spoilt))
                after = faulty.bench()
                if not after.is_refused and after.wrong.sum() >= bench.wrong.sum() + _FEWEST_WRONG:
                    return faulty
    return None


def _slips(
    remedy: Family, rule: Rule, rules: list[Rule], bench: Bench, chance: random.Random
) -> Iterator[Sequence[Rewrite]]:
    """Mistakes in one rule that this kind of operator would mend."""
    program, written, goal = bench.program, rule.syntax, bench.goal
    answer = bench.sample.answers.cell(chance.randrange(bench.rows))[0]
    if remedy is Family.ADD_RULE:
        yield [(written, None)]
    elif remedy is Family.REORDER:
        if (other := chance.choice(rules).syntax) is not written:
            yield [(written, other), (other, written)]
    elif remedy is Family.CHANGE_DEFAULT:
        if goal.source is program.source:
            yield [(c.statement_of(goal), c.defaulted(program, goal, answer).new)]
    elif remedy is Family.CHANGE_CONCLUSION:
        clauses = (clause for clause in goal.clauses if clause.rule is rule)
        yield from ([(written, c.reconcluded(program, goal, clause, answer).new)] for clause in clauses)
    else:
        for variant in _variants(remedy, rule, bench, chance):
            yield [(written, replace(written, condition=variant.of(written.condition)))]


def _variants(remedy: Family, rule: Rule, bench: Bench, chance: random.Random) -> Iterator[o.Variant]:
    program, condition, row = bench.program, rule.syntax.condition, chance.randrange(bench.rows)
    tests = list(o.tests_in(program, rule.condition))
    if remedy is Family.DROP and bench.features:
        feature = chance.choice(bench.features)
        if (held := bench.of(feature).cell(row)[0]) is not None and not feature.is_many:
            sign = chance.choice(["<=", ">="] if t.is_ordered(feature.type) else ["=", "<>"])
            yield o.with_condition(condition, o.selector(program, feature, sign, held))
    elif remedy is Family.MOVE_THRESHOLD:
        for test in tests:
            column = bench.column(bench.value(test.operand), test.operand.type)
            if column.known[row] and np.ndim(column.held) == 1:
                yield from (test.moved(bound, column.held.item(row)) for bound in test.bounds())
    else:
        undone_by = {o.Operator.DROP_CONDITION} if remedy is Family.ADD_CONDITION else FAMILIES[remedy]
        every = (*o.logical_variants(condition), *(variant for test in tests for variant in test.variants()))
        yield from (variant for variant in every if variant.operator in undone_by)
