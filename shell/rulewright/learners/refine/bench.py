"""The performer's run over labelled rows, kept whole, so that only what a change reaches has to be run again."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulewright.critic.scores import agreement
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Clause, Kind, Program, Rule
from rulewright.performer import numbers
from rulewright.performer.columnar import ColumnPrimitives
from rulewright.performer.forward import Forward
from rulewright.performer.primitives import Term
from rulewright.performer.strategies import Firing
from rulewright.performer.terms import Truth, Value, given
from rulewright.tables.columns import Array, Column

_CELLS_AT_ONCE = 1 << 24


@dataclass(frozen=True)
class Sample:
    """Rows with their right answers. A row's weight is what it costs to miss it and all the rows that it stands for."""

    inputs: Mapping[int, Column]
    answers: Column
    weights: Array

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: Array) -> Sample:
        inputs = {index: column.take(rows) for index, column in self.inputs.items()}
        return Sample(inputs, self.answers.take(rows), self.weights[rows])

    def thinned(self, wrong: Array, most: int) -> Sample:
        """At most so many rows, of which those that are answered wrongly may take half."""
        if len(self) <= most:
            return self
        misses, hits = np.flatnonzero(wrong), np.flatnonzero(~wrong)
        size = min(len(misses), max(most // 2, most - len(hits)))
        random, scale = np.random.default_rng(0), np.zeros(len(self))
        for rows, wanted in ((misses, size), (hits, most - size)):
            scale[random.permutation(rows)[:wanted]] = len(rows) / max(1, wanted)
        return replace(self, weights=self.weights * scale).take(np.flatnonzero(scale))


def spread(term: Term, rows: int) -> Array:
    return term if isinstance(term, np.ndarray) else np.full(rows, term, object if isinstance(term, str) else None)


def _mapped(item: Any, change: Callable[..., Term], *more: Any) -> Any:
    """Values or truths, with `change` applied to their terms side by side."""

    def each(name: str) -> Term:
        return change(getattr(item, name), *(getattr(other, name) for other in more))

    if isinstance(item, Truth):
        true = each("true")
        return Truth(true, true if item.decided and not more else each("possible"), each("degree"))
    members = zip(item.members, *(other.members for other in more), strict=True)
    own = tuple(_mapped(first, change, *rest) for first, *rest in members)
    return Value(None if own else each("held"), each("known"), each("certainty"), None if more else each("noise"), own)


class _Run(Forward):
    sample: Sample
    goal: Attribute
    rows: int

    def column(self, value: Value, type_: t.Type) -> Column:
        if value.members:
            held = np.stack([spread(member.true, self.rows) for member in value.members], axis=1)
        else:
            held = spread(numbers.tidied(self.ops, value), self.rows)
        return Column(type_, held, spread(value.known, self.rows))

    def of(self, attribute: Attribute) -> Column:
        return self.column(self.values[attribute.index], attribute.type)


class Bench(_Run):
    def __init__(self, program: Program, goal: Attribute, sample: Sample) -> None:
        ops = ColumnPrimitives(program.searches)
        super().__init__(program, ops)
        self.goal, self.sample, self.rows = goal, sample, len(sample)
        self.upstream = program.upstream([goal.index])
        barred = program.downstream([goal.index, *(~relation.index for relation in program.relations)])
        self.features = [attribute for attribute in program.order if self._is_feature(attribute, barred)]
        """What a new condition may test."""
        needed = program.upstream([goal.index, *(each.index for each in self.features)])
        self.order = [attribute for attribute in program.order if attribute.index in needed]
        self.remembered = self._remember() if any(at < 0 or at in program.acted_on for at in needed) else {}
        self.truths: dict[e.Expression, Truth] = {}
        self._reads: dict[e.Expression, frozenset[int]] = {}
        self._firings: dict[frozenset[int], dict[object, Firing]] = {}
        self._is_first_run = self.guard = True
        with np.errstate(all="ignore"):
            for attribute in self.order:
                self.values[attribute.index] = self.remembered.get(attribute) or self.evaluate(attribute, self.read)
        self._is_first_run = False
        self.is_refused = ops.first_refused is not None
        """Whether the value of some row leaves its declared range."""
        self.wrong = ~agreement(self.of(goal), sample.answers)
        self.losses: Array = self.wrong * sample.weights
        self._error_rate = float(self.losses.sum() / sample.weights.sum())

    def _is_feature(self, attribute: Attribute, barred: set[int]) -> bool:
        if attribute is self.goal or isinstance(attribute.type, t.Text):
            return False
        if attribute.kind is Kind.INPUT or attribute.index in self.upstream:
            return attribute.kind is not Kind.INPUT or attribute.index in self.sample.inputs
        return attribute.kind is not Kind.GOAL and attribute.index not in barred

    def _remember(self) -> dict[Any, Value]:
        """What working memory gives is found row by row, and is taken to stay the same whatever is changed."""
        from rulewright.performer.relational.runs import Situation, run_situation

        program, inputs = self.program, self.sample.inputs
        cases = ({at: Graded(*column.cell(row)) for at, column in inputs.items()} for row in range(self.rows))
        traces = [run_situation(program, Situation(case)) for case in cases]
        asked = e.lookups(*(part for attribute in self.order for part in attribute.expressions))
        found: dict[Any, list[Value]] = {node: [trace.value(node) for trace in traces] for node in asked}
        found |= {a: [trace.values[a.index] for trace in traces] for a in self.order if a.index in program.acted_on}

        def stacked(*terms: Term) -> Array:
            return np.array(terms, object if isinstance(terms[0], str) else None)

        return {key: _mapped(own[0], stacked, *(own[1:] or own)) if own[1:] else own[0] for key, own in found.items()}

    def read(self, attribute: Attribute) -> Value:
        column = self.sample.inputs.get(attribute.index)
        if column is None:
            return given(self.ops, attribute.type, attribute.type.placeholder, False)
        certainty = 1.0 if column.certainty is None else column.certainty
        return given(self.ops, attribute.type, column.held, bool(column.known.all()) or column.known, certainty)

    def lookup(self, node: e.Lookup) -> Value:
        return self.remembered[node]

    def truth(self, node: e.Expression) -> Truth:
        found = self.truths.get(node) or super().truth(node)
        if self._is_first_run:
            self.truths[node] = found
        return found

    def reads(self, node: e.Expression) -> frozenset[int]:
        if node not in self._reads:
            self._reads[node] = frozenset(e.references(node))
        return self._reads[node]

    def excess(self, rows: Array) -> float:
        """How many more errors these rows hold than their share, in standard deviations."""
        errors = float(self.losses @ rows)
        expected = float(self.sample.weights @ rows) * self._error_rate
        return (errors - expected) / math.sqrt(expected + 1) if errors else -math.inf

    def standing_out(self, rule: Rule, matters: Array) -> float:
        """The greatest `excess` of these rows, where the rule holds or where just one of its conditions fails."""
        parts = rule.condition.parts if isinstance(rule.condition, e.Conjunction) else (rule.condition,)
        fails = [~spread(self.truth(part).true, self.rows) for part in parts]
        failures = np.sum(fails, axis=0)
        return max(self.excess(matters & rows) for rows in (failures == 0, *((failures == 1) & own for own in fails)))

    def firings_apart_from(self, stale: frozenset[int]) -> dict[object, Firing]:
        """Those of these attributes' rules that read none of them, and so need not be run again."""
        if stale not in self._firings:
            outcomes = (self.outcomes[at] for at in stale if at in self.outcomes)
            self._firings[stale] = {
                firing.clause: firing
                for outcome in outcomes
                for firing in outcome.ranked + outcome.pooled
                if all(stale.isdisjoint(self.reads(part)) for part in _parts(firing.clause))
            }
        return self._firings[stale]

    def downstream(self, attributes: Iterable[Attribute]) -> set[int]:
        """These, and whatever lies between them and the goal."""
        reached = {attribute.index for attribute in attributes}
        for attribute in self.order:
            if attribute.index in self.upstream and not reached.isdisjoint(self.program.reads[attribute.index]):
                reached.add(attribute.index)
        return reached

    def answers_with(self, revised: Sequence[Attribute]) -> Column:
        return _Rerun(self, revised, 1, {}).answers()

    def losses_with(self, revised: Sequence[Attribute]) -> Array:
        losses: Array = ~agreement(self.answers_with(revised), self.sample.answers) * self.sample.weights
        return losses

    def wrong_if(self, targets: Sequence[Attribute], rules: Sequence[Rule], holds: Sequence[Array]) -> Array:
        """For each of the targets' rules, the rows that would be wrong if it alone held just where it is told to.

        The rows are laid out once for each rule, so that one run answers for many rules.
        """
        size = sum(len(self.program.attributes[at].clauses) + 1 for at in self.downstream(targets))
        step, found = max(1, _CELLS_AT_ONCE // (self.rows * size)), []
        for start in range(0, len(rules), step):
            batch = rules[start : start + step]
            forced = {rule.condition: (at, holds[start + at]) for at, rule in enumerate(batch)}
            actual = self.sample.answers.take(np.tile(np.arange(self.rows), len(batch)))
            right = agreement(_Rerun(self, targets, len(batch), forced).answers(), actual)
            found.append(~right.reshape(len(batch), self.rows))
        return np.concatenate(found)


def _parts(clause: Clause) -> list[e.Expression]:
    return [part for part in (clause.rule.condition, clause.value, clause.weight) if part is not None]


class _Copies(dict[int, Any]):
    def __init__(self, copy: Callable[[int], Any]) -> None:
        self._copy = copy

    def __missing__(self, index: int) -> Any:
        self[index] = self._copy(index)
        return self[index]


class _Rerun(_Run):
    def __init__(
        self, bench: Bench, revised: Sequence[Attribute], copies: int, forced: Mapping[e.Expression, tuple[int, Array]]
    ) -> None:
        super().__init__(bench.program, bench.ops if copies == 1 else ColumnPrimitives(bench.program.searches))
        self._bench, self._copies, self._forced, self.rows = bench, copies, forced, bench.rows * copies
        self._revised, self._stale = {each.index: each for each in revised}, bench.downstream(revised)
        if not forced:
            self.kept = bench.firings_apart_from(frozenset(self._stale))
        self.values = _Copies(lambda index: self._copied(bench.values[index]))
        self.supports = {at: {held: self._tiled(x) for held, x in own.items()} for at, own in bench.supports.items()}

    def _tiled(self, term: Term) -> Term:
        return np.tile(term, self._copies) if self._copies > 1 and isinstance(term, np.ndarray) else term

    def _copied(self, item: Any) -> Any:
        return _mapped(item, self._tiled) if self._copies > 1 else item

    def answers(self) -> Column:
        bench = self._bench
        with np.errstate(all="ignore"):
            for attribute in bench.order:
                if attribute.index in self._stale and attribute not in bench.remembered:
                    now = self._revised.get(attribute.index, attribute)
                    self.values[now.index] = self.evaluate(now, lambda own: self._copied(bench.read(own)))
            return self.of(bench.goal)

    def lookup(self, node: e.Lookup) -> Value:
        value: Value = self._copied(self._bench.lookup(node))
        return value

    def truth(self, node: e.Expression) -> Truth:
        bench = self._bench
        known = bench.truths.get(node)
        is_kept = known is not None and self._stale.isdisjoint(bench.reads(node))
        found: Truth = self._copied(known) if is_kept else super().truth(node)
        if node not in self._forced:
            return found
        place, holds = self._forced[node]

        def forced(term: Term) -> Array:
            column = spread(term, self.rows).copy()
            column[place * bench.rows : (place + 1) * bench.rows] = holds
            return column

        true = forced(found.true)
        degree = np.where(found.degree > 0, found.degree, 1.0) if isinstance(found.degree, np.ndarray) else found.degree
        return Truth(true, true if found.decided else forced(found.possible), degree)
