"""The operators that generalise and specialise a condition, on its syntax tree.

They know types but no data. A learner chooses among their variants, and supplies thresholds and new conditions.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from rulewright.analysis.examples import literal
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.conditions import MIRRORED
from rulewright.knowledge.literals import constant
from rulewright.knowledge.program import Attribute, Program
from rulewright.language import syntax as s
from rulewright.learners.writing import both as both
from rulewright.learners.writing import either as either

_N = TypeVar("_N", bound=s.Node)
Item = s.Literal | s.Range
Junction = s.And | s.Or | s.Complex

_OTHER_SIDE = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_REVERSED = {"=": ("<>",), "<>": ("=",), "<": (">", ">="), "<=": (">=", ">"), ">": ("<", "<="), ">=": ("<=", "<")}


class Operator(StrEnum):
    DROP_CONDITION = "drop a condition"
    ADD_CONDITION = "add a condition"
    ADD_ALTERNATIVE = "add an alternative"
    ADD_EXCEPTION = "add an exception"
    AND_TO_OR = "change and to or"
    OR_TO_AND = "change or to and"
    REVERSE = "reverse a condition"
    ADD_VALUE = "add a value"
    REMOVE_VALUE = "remove a value"
    REPLACE_VALUE = "replace a value"
    CLIMB = "climb a value tree"
    DESCEND = "descend a value tree"
    MOVE_THRESHOLD = "move a threshold"
    MOVE_BOUNDARY = "take in or leave out a boundary"
    WIDEN = "widen an interval"
    NARROW = "narrow an interval"
    CHANGE_NUMBER = "change a number"
    CHANGE_CONCLUSION = "change a conclusion"
    CHANGE_DEFAULT = "change a default"
    MOVE_RULE = "move a rule"
    SWAP_RULES = "swap two rules"
    ADD_RULE = "add a rule"
    REMOVE_RULE = "remove a rule"


class Variant(NamedTuple):
    """One node of a tree, and what takes its place. None takes it out."""

    operator: Operator
    old: s.Node
    new: s.Node | None

    def of(self, root: _N) -> _N:
        return substituted(root, self.old, self.new)


def substituted(root: _N, old: s.Node, new: s.Node | None) -> _N:
    """The tree with that very node replaced. Every branch that does not lead to it is shared, not copied."""

    def visit(item: Any) -> Any:
        if item is old:
            return new
        if isinstance(item, tuple):
            parts = [visit(part) for part in item]
            is_same = all(after is before for after, before in zip(parts, item, strict=True))
            return item if is_same else tuple(part for part in parts if part is not None)
        if not isinstance(item, s.Node):
            return item
        names: tuple[str, ...] = item.__match_args__
        changed = {name: after for name in names if (after := visit(own := getattr(item, name))) is not own}
        if changed and isinstance(item, Junction):
            return either(*changed["parts"]) if isinstance(item, s.Or) else both(*changed["parts"])
        return replace(item, **changed) if changed else item

    result: _N = visit(root)
    return result


def negated(node: s.Node) -> s.Node:
    return node.operand if isinstance(node, s.Not) else s.Not(node)


# ---- The logic of a condition


def with_condition(condition: s.Node, *more: s.Node) -> Variant:
    return Variant(Operator.ADD_CONDITION, condition, _extended(condition, *more))


def with_exception(condition: s.Node, *exception: s.Node) -> Variant:
    return Variant(Operator.ADD_EXCEPTION, condition, _extended(condition, negated(both(*exception))))


def with_alternative(condition: s.Node, *alternative: s.Node) -> Variant:
    parts = condition.parts if isinstance(condition, s.Or) else (condition,)
    return Variant(Operator.ADD_ALTERNATIVE, condition, either(*parts, both(*alternative)))


def _extended(condition: s.Node, *more: s.Node) -> s.Node:
    if isinstance(condition, s.And):
        return s.And((*condition.parts, both(*more)))
    if isinstance(condition, s.Complex) and all(isinstance(part, s.Selector) for part in more):
        return both(*condition.parts, *more)
    return both(*more) if condition == s.Truth(True) else both(condition, *more)


def logical_variants(condition: s.Node) -> Iterator[Variant]:
    """Drop a part, exchange `and` and `or`, or deny a part that has no operator to reverse."""
    if isinstance(condition, Junction):
        if isinstance(condition, s.Or):
            yield Variant(Operator.OR_TO_AND, condition, s.And(condition.parts))
        else:
            yield Variant(Operator.AND_TO_OR, condition, s.Or(condition.parts))
        for part in condition.parts:
            yield Variant(Operator.DROP_CONDITION, part, None)
            yield from logical_variants(part)
    elif not isinstance(condition, s.Selector | s.Comparison | s.Truth):
        yield Variant(Operator.REVERSE, condition, negated(condition))
        if isinstance(condition, s.Not) and isinstance(condition.operand, Junction):
            yield from logical_variants(condition.operand)


def comparison_variants(checked: e.Expression) -> Iterator[Variant]:
    """Other operators, for each comparison of two things that both vary."""
    for part in e.walk(checked):
        if isinstance(part, e.Comparison) and isinstance(node := part.syntax, s.Comparison):
            for operator, sign in _other_signs(node.operator):
                yield Variant(operator, node, replace(node, operator=sign))


def _other_signs(sign: str) -> Iterator[tuple[Operator, str]]:
    if sign in _OTHER_SIDE:
        yield Operator.MOVE_BOUNDARY, _OTHER_SIDE[sign]
    yield from ((Operator.REVERSE, other) for other in _REVERSED[sign])


# ---- Values, as they are held


def common_kind(tree: t.Choice, codes: Collection[int]) -> int | None:
    """The lowest node of a value tree that covers all these values."""
    first = min(codes)
    return next((node for node in (first, *tree.ancestors(first)) if tree.under([node]) >= set(codes)), None)


def climbs(tree: t.Choice, code: int) -> Iterator[tuple[int, frozenset[int]]]:
    """Each node that a value can climb to, with the values that this node takes the place of."""
    return ((above, tree.under([above])) for above in tree.ancestors(code))


# ---- Values, as they are written


def written(program: Program, type_: t.Type, held: Any) -> s.Literal:
    """A value that can stand anywhere, even if an attribute has the same name."""
    node = literal(type_, type_.show(held))
    is_taken = isinstance(node, s.Name) and node.text.casefold() in map(str.casefold, program.names.exact)
    return s.Text(node.text) if is_taken and isinstance(node, s.Name) else node


def selector(program: Program, attribute: Attribute, sign: str, *held: Any) -> s.Node:
    """A new condition on one attribute."""
    name, type_ = s.Name(attribute.name), t.choice_of(attribute.type) or attribute.type
    if isinstance(type_, t.Boolean):
        return name if held[0] == (sign == "=") else s.Not(name)
    return s.Selector(name, sign, tuple(literal(type_, type_.show(each)) for each in held))


# ---- Tests against constants


class Bound(NamedTuple):
    """A threshold, or one end of an interval."""

    node: s.Literal
    is_lower: bool
    is_included: bool
    opened: s.Node
    """The test as it would be with this bound moved outwards without limit."""
    shut: s.Node
    """And with it moved inwards without limit."""


@dataclass(frozen=True)
class Test:
    """A selector, or a comparison with a constant, seen as a subject, a sign and items."""

    __test__ = False  # Keeps pytest from collecting this class where tests import it.

    program: Program
    node: s.Selector | s.Comparison
    operand: e.Expression
    sign: str
    items: tuple[Any, ...]

    @property
    def type(self) -> t.Type:
        return t.choice_of(self.operand.type) or self.operand.type

    def rebuilt(self, sign: str, *items: Any) -> s.Node | None:
        """In the author's own form, if that can say it. Only a name can be tested for several values."""
        node, subject = self.node, self.operand.syntax
        if isinstance(node, s.Selector):
            return replace(node, operator=sign, items=items)
        if len(items) == 1 and not isinstance(items[0], s.Range):
            is_mirrored = node.right is subject
            return (
                s.Comparison(items[0], MIRRORED[sign], subject) if is_mirrored else s.Comparison(subject, sign, *items)
            )
        return s.Selector(subject, sign, items) if isinstance(subject, s.Name) else None

    def variants(self, among: Collection[Any] | None = None) -> Iterator[Variant]:
        """All that needs no new threshold. `among` limits the values that are brought in."""
        if among is None:
            among = range(len(self.type.values)) if isinstance(self.type, t.Choice) else ()
        changes = [(operator, sign, self.items) for operator, sign in _other_signs(self.sign)]
        changes += ((operator, self.sign, items) for operator, items in self._other_items(among))
        for operator, sign, items in changes:
            if (new := self.rebuilt(sign, *items)) is not None:
                yield Variant(operator, self.node, new)

    def _other_items(self, among: Collection[Any]) -> Iterator[tuple[Operator, tuple[Any, ...]]]:
        if self.sign in _OTHER_SIDE or isinstance(self.type, t.Boolean):
            return
        items, type_ = self.items, self.type
        listed = {at: constant(item, type_, "") for at, item in enumerate(items) if isinstance(item, s.Word)}
        covered = type_.under(listed.values()) if isinstance(type_, t.Choice) else set(listed.values())
        fresh = [self._word(held) for held in among if held not in covered and not isinstance(type_, t.Number)]
        yield from ((Operator.ADD_VALUE, (*items, word)) for word in fresh)
        for at, item in enumerate(items):
            before, after = items[:at], items[at + 1 :]
            if before or after:
                yield Operator.REMOVE_VALUE, (*before, *after)
            if isinstance(item, s.Range) and item.high is not None:
                yield Operator.MOVE_BOUNDARY, (*before, replace(item, open_top=not item.open_top), *after)
            if at in listed:
                yield from ((Operator.REPLACE_VALUE, (*before, word, *after)) for word in fresh)
        if isinstance(type_, t.Choice) and type_.parents:
            yield from self._along_tree(type_, listed)

    def _along_tree(self, tree: t.Choice, listed: dict[int, int]) -> Iterator[tuple[Operator, tuple[Any, ...]]]:
        def instead(at: int, codes: list[int], absorbed: Collection[int] = ()) -> tuple[Any, ...]:
            kept = ([item] * (listed.get(place) not in absorbed) for place, item in enumerate(self.items))
            return tuple(x for place, own in enumerate(kept) for x in (map(self._word, codes) if place == at else own))

        for at, code in listed.items():
            yield from ((Operator.CLIMB, instead(at, [above], absorbed)) for above, absorbed in climbs(tree, code))
            children = [child for child, parent in enumerate(tree.parents) if parent == code]
            yield from ((Operator.DESCEND, instead(at, [child])) for child in children)
            for below in (
                sorted(tree.under([code]) - {code}) if children[2:] or tree.under([code]) - {code, *children} else ()
            ):
                # All that the node covers, but for one value under it.
                path = {below, *tree.ancestors(below)} & tree.under([code])
                rest = [own for own, parent in enumerate(tree.parents) if parent in path - {below} and own not in path]
                if rest:
                    yield Operator.DESCEND, instead(at, rest)

    def _word(self, held: Any) -> s.Literal:
        if isinstance(self.node, s.Selector):
            return literal(self.type, self.type.show(held))
        return written(self.program, self.type, held)

    def bounds(self) -> Iterator[Bound]:
        if self.sign in _OTHER_SIDE:
            yield Bound(self.items[0], ">" in self.sign, "=" in self.sign, s.Truth(True), s.Truth(False))
            return
        for at, item in enumerate(self.items):
            if not isinstance(item, s.Range):
                continue
            others = self.items[:at] + self.items[at + 1 :]
            shut = (self.rebuilt(self.sign, *others) if others else None) or s.Truth(self.sign == "<>")
            for end, rest in (
                (item.low, s.Range(None, item.high, item.open_top)),
                (item.high, s.Range(item.low, None)),
            ):
                if end is not None:
                    opened = self.rebuilt(self.sign, *others, rest) if rest.low or rest.high else None
                    is_lower = end is item.low
                    yield Bound(end, is_lower, is_lower or not item.open_top, opened or s.Truth(self.sign == "="), shut)

    def place(self, bound: Bound) -> Any:
        return constant(bound.node, t.NUMBER if isinstance(self.type, t.Numeric) else self.type, "")

    def moved(self, bound: Bound, held: Any) -> Variant:
        is_outwards = (held < self.place(bound)) == bound.is_lower
        in_interval = Operator.WIDEN if is_outwards else Operator.NARROW
        operator = Operator.MOVE_THRESHOLD if self.sign in _OTHER_SIDE else in_interval
        return Variant(operator, self.node, substituted(self.node, bound.node, self._word(held)))


def tests_in(program: Program, checked: e.Expression) -> Iterator[Test]:
    """Wherever they stand, as in `fever + [pulse > 100] >= 2`, which has two."""
    asked = {id(part.test) for part in e.walk(checked) if isinstance(part, e.Certainty)}
    for part in e.walk(checked):
        if not isinstance(part, e.Test) or id(part) in asked:
            continue
        node, operand = part.syntax, part.operand
        if isinstance(node, s.Selector):
            yield Test(program, node, operand, node.operator, node.items)
        elif isinstance(node, s.Comparison) and operand.syntax is node.left:
            yield Test(program, node, operand, node.operator, (node.right,))
        elif isinstance(node, s.Comparison) and operand.syntax is node.right:
            yield Test(program, node, operand, MIRRORED[node.operator], (node.left,))
