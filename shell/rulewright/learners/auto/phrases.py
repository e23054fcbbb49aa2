"""Tests on axes, as conditions of the rule language."""

from __future__ import annotations

from collections.abc import Iterable

from rulewright.critic.examples import Examples
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.learners.auto.axes import Axis, Category, Condition, Count, Member, Pair, Scale
from rulewright.learners.writing import Writer, both, number

_OPERATORS = {(0,): "<", (1,): "=", (2,): ">", (0, 1): "<=", (1, 2): ">=", (0, 2): "<>"}


class Phrases:
    def __init__(self, examples: Examples, axes: list[Axis]) -> None:
        self.writer, self._axes = Writer(examples), axes
        self.lets: dict[Count, s.Let] = {}

    def conjunction(self, conditions: Iterable[Condition]) -> s.Node:
        parts = [self._phrase(*condition) for condition in conditions]
        selectors = [part for part in parts if isinstance(part, s.Selector)]
        comparisons = [part for part in parts if not isinstance(part, s.Selector)]
        return both(*comparisons, both(*selectors)) if selectors else both(*comparisons)

    def _phrase(self, axis: Axis, slots: frozenset[int]) -> s.Node:
        writer, known = self.writer, sorted(slots - {axis.size})
        if isinstance(axis, Pair):
            operator = _OPERATORS[tuple(known)] if axis.size == 3 else "=" if known == [1] else "<>"
            return s.Comparison(writer.name(axis.left), operator, writer.name(axis.right))
        if isinstance(axis, Member):
            word = writer.value(axis.choices, axis.value, in_selector=True)
            return writer.selector(axis.choices, "=" if known == [1] else "<>", word)
        if isinstance(axis, Count):
            return s.Selector(self._let(axis), *_between(number(known[0]), number(known[-1]), known, axis.size))
        assert isinstance(axis, Scale | Category)
        if not known or (len(known) == axis.size and not t.is_tree(axis.feature.column.type)):
            return writer.selector(axis.feature, "<>" if known else "=", s.Unknown())
        blank = [s.Unknown()] * (axis.size in slots)
        operator, items = self._range(axis, known, blank) if isinstance(axis, Scale) else self._set(axis, known, blank)
        return writer.selector(axis.feature, operator, *items, *blank)

    def _range(self, axis: Scale, slots: list[int], blank: list[s.Unknown]) -> tuple[str, _Items]:
        def word(held: float) -> s.Literal:
            return self.writer.value(axis.feature, held, in_selector=True)

        cuts, type_ = axis.cuts.tolist(), axis.feature.column.type
        if isinstance(type_, t.Choice) and not blank:
            ends = [0, *cuts, len(type_.values)]
            codes = [ends[slots[0]], ends[slots[-1] + 1] - 1]
            return _between(word(codes[0]), word(codes[1]), codes, len(type_.values))
        low = word(cuts[slots[0] - 1]) if slots[0] else None
        high = word(cuts[slots[-1]]) if slots[-1] < len(cuts) else None
        if low and not high and not blank:
            return ">=", (low,)
        if high and not low and not blank:
            return "<", (high,)
        return "=", (s.Range(low, high, open_top=bool(high)),)

    def _set(self, axis: Category, slots: list[int], blank: list[s.Unknown]) -> tuple[str, _Items]:
        """The shorter of the values that pass and those that do not. In a tree, the highest nodes that pass."""
        operator, type_ = "=", axis.feature.column.type
        values = {value for slot in slots for value in axis.groups[slot]}
        others = set(range(sum(axis.lengths))) - values
        if isinstance(type_, t.Choice) and type_.parents:
            values = {value for value in values if type_.parents[value] not in values}
        elif len(others) < len(values) and not blank:
            operator, values = "<>", others
        return operator, tuple(self.writer.value(axis.feature, value, in_selector=True) for value in sorted(values))

    def _let(self, axis: Count) -> s.Name:
        if axis not in self.lets:
            parts = tuple(self._phrase(self._axes[test.axis], test.slots) for test in axis.tests)
            self.lets[axis] = s.Let(self.writer.new_name("signs"), s.Arithmetic(parts, ("+",) * (len(parts) - 1)))
        return self.lets[axis].name


_Items = tuple[s.Literal | s.Range, ...]


def _between(low: s.Literal, high: s.Literal, ranks: list[int], size: int) -> tuple[str, _Items]:
    """From one to another of `size` steps, both included."""
    if ranks[0] == ranks[-1]:
        return "=", (low,)
    if ranks[0] == 0:
        return "<=", (high,)
    return (">=", (low,)) if ranks[-1] == size - 1 else ("=", (s.Range(low, high),))
