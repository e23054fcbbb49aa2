"""Patterns as conditions of the rule language, and a list of them as a theory."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, count
from typing import Any, NamedTuple

import numpy as np

from rulewright.critic.examples import Feature
from rulewright.critic.structures import FactTable
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.spelling import fold
from rulewright.learners.operators import both, either
from rulewright.learners.protocol import Theory
from rulewright.learners.structured.graph import Descriptor, Graph
from rulewright.learners.structured.matcher import Matcher
from rulewright.learners.structured.patterns import WHOLE, Node, Pattern, Selector
from rulewright.learners.writing import Writer, certainty, name_of, number, round_between

_MOST_BY_POSITION = 3


class Finding(NamedTuple):
    pattern: Pattern
    answer: Any


def theory(matcher: Matcher, findings: Sequence[Finding], default: Any = None) -> Theory:
    """A list in which the first rule that holds decides. The default is otherwise the commonest answer left."""
    examples = matcher.graph.examples
    writer, answers = Writer(examples), examples.target.column.held
    left, rules = np.ones(len(examples), dtype=bool), []
    for pattern, answer in findings:
        covered = matcher.cover(pattern, matcher.examples) & left
        if right := int((answers[covered] == answer).sum()):
            rule = writer.rule([], answer, right, int(covered.sum()))
            rules.append(replace(rule, condition=condition(matcher.graph, pattern)))
            left &= ~covered
    rest = answers[left if left.any() else slice(None)].tolist()
    default = Counter(sorted(rest)).most_common(1)[0][0] if default is None or default not in rest else default
    return Theory(
        tuple(rules), s.Default(writer.value(writer.target, default), certainty(rest.count(default), len(rest)))
    )


def condition(graph: Graph, pattern: Pattern) -> s.Node:
    return _Scribe(graph).condition(pattern, ())


def links(graph: Graph, pattern: Pattern) -> Iterator[tuple[s.Node, Pattern]]:
    """Each link, selector and exception by itself, with what the pattern would be without it."""
    scribe = _Scribe(graph)
    scribe.name_parts(pattern)
    parts = tuple(node for node in pattern.nodes if not node.ends)
    for node in pattern.nodes:
        if node.ends:
            yield scribe.condition(Pattern((node,)), parts), pattern.without(nodes=[node.name])
    for selector in pattern.selectors:
        yield scribe.condition(Pattern((), (selector,)), pattern.nodes), pattern.without([selector])
    for exception in pattern.exceptions:
        others = tuple(each for each in pattern.exceptions if each != exception)
        yield s.Not(scribe.condition(exception, pattern.nodes)), pattern._replace(exceptions=others)


class _Call(NamedTuple):
    table: FactTable
    arguments: dict[str, s.Node]
    tests: list[s.Node]


class _Scribe:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._writer = graph, Writer(graph.examples)
        self._variables: dict[int, s.Variable] = {}
        self._words: set[str] = set()
        background = graph.examples.background
        self._attributes = set(map(fold, background.names.exact if background else ()))

    def name_parts(self, pattern: Pattern) -> list[Node]:
        parts = [node for node in _in_reading_order(pattern) if self._graph.kinds[node.kind].is_part]
        for node in parts:
            self._variables[node.name] = self._variable(self._graph.kinds[node.kind].name)
        return parts

    def condition(self, pattern: Pattern, outer: tuple[Node, ...]) -> s.Node:
        parts = self.name_parts(pattern)
        calls, tests = self._calls(pattern, outer)
        anchors = list(self._anchors(parts, calls))
        tests += self._differences(pattern, outer, parts)
        tests += (s.Not(self.condition(exception, (*outer, *pattern.nodes))) for exception in pattern.exceptions)
        uses = Counter(
            node
            for own in (*anchors, *tests, *(v for call in calls for v in call.arguments.values()))
            for node in s.walk(own)
        )
        idle = {self._variables[node.name] for node in parts if uses[self._variables[node.name]] < 2}
        return both(*anchors, *(part for call in calls for part in (self._call(call, idle), *call.tests)), *tests)

    def _calls(self, pattern: Pattern, outer: tuple[Node, ...]) -> tuple[list[_Call], list[s.Node]]:
        """One call for each link, and one for each relation that describes a part. All else is a test."""
        calls: dict[tuple[int, str], _Call] = {}
        tests: list[s.Node] = []
        subjects: defaultdict[tuple[int, int], list[Selector]] = defaultdict(list)
        for selector in pattern.selectors:
            subjects[selector[:2]].append(selector)
        for node in (Node(WHOLE, WHOLE), *outer, *_in_reading_order(pattern)):
            kind = self._graph.kinds[node.kind]
            if kind.table and (node in pattern.nodes or any(node.name == n for n, _ in subjects)):
                ends = {field: self._variables[end] for field, end in zip(kind.fields, node.ends, strict=True)}
                place = (node.ends[0] if kind.is_field else node.name, kind.table.name)
                if place in calls and kind.fields[-1] in calls[place].arguments:
                    place = (node.name, kind.table.name)
                calls.setdefault(place, _Call(kind.table, {}, [])).arguments.update(ends)
            for at in (at for name, at in subjects if name == node.name):
                descriptor, own = self._graph.descriptors[at], subjects[node.name, at]
                key: dict[str, s.Node] = {descriptor.key: self._variables[node.name]} if descriptor.key else {}
                if descriptor.is_name:
                    names = (descriptor.levels[code] for code in own[0].codes)
                    items = tuple(s.Text(name) if isinstance(name, str) else number(name) for name in names)
                    tests.append(s.Selector(self._variables[node.name], "=", items))
                elif descriptor.table is None:
                    tests.append(self._input_test(descriptor, own))
                elif descriptor.feature is None and not self._is_presence(descriptor, own):
                    tests += self._count_tests(descriptor, own, self._call(_Call(descriptor.table, key, []), set()))
                else:
                    call = calls.setdefault((node.name, descriptor.table.name), _Call(descriptor.table, key, []))
                    self._fill(call, descriptor, own)
        return list(calls.values()), tests

    def _anchors(self, parts: list[Node], calls: list[_Call]) -> Iterator[s.Node]:
        """A part that nothing ties to this example is sought among those that the example lists."""
        loose = {self._variables[node.name]: self._graph.kinds[node.kind] for node in parts}
        while True:
            count_before = len(loose)
            for call in calls:
                named = [value for value in call.arguments.values() if value in self._variables.values()]
                if not call.table.is_shared or any(value not in loose for value in named):
                    loose = {variable: kind for variable, kind in loose.items() if variable not in named}
            if not loose:
                return
            if len(loose) == count_before:
                variable = min(loose, key=lambda own: loose[own].homes[0][0].is_shared)
                homes = loose.pop(variable).homes
                own = [home for home in homes if not home[0].is_shared] or homes
                yield either(*(self._call(_Call(table, {field: variable}, []), set()) for table, field in own))

    def _differences(self, pattern: Pattern, outer: tuple[Node, ...], parts: list[Node]) -> Iterator[s.Node]:
        """Two parts are said to differ unless a selector or a link between them sees to that."""
        older = [node for node in outer if self._graph.kinds[node.kind].is_part]
        for first, second in combinations((*older, *parts), 2):
            if second in parts and first.kind == second.kind and not self._must_differ(pattern, outer, first, second):
                yield s.Comparison(self._variables[first.name], "<>", self._variables[second.name])

    def _must_differ(self, pattern: Pattern, outer: tuple[Node, ...], first: Node, second: Node) -> bool:
        for link in (*outer, *pattern.nodes):
            if first.name in link.ends and second.name in link.ends:
                ends = self._graph.kinds[link.kind].ends
                if not (ends[link.ends.index(first.name)] == ends[link.ends.index(second.name)]).any():
                    return True
        possible: dict[int, Any] = {}
        for node, at, sign, codes in pattern.selectors:
            if node in (first.name, second.name):
                descriptor = self._graph.descriptors[at]
                possible[at] = possible.get(at, True) & descriptor.passes(descriptor.every_code, sign, codes)
        return any(not own.any() for own in possible.values())

    # ---- Selectors

    def _fill(self, call: _Call, descriptor: Descriptor, selectors: list[Selector]) -> None:
        if (feature := descriptor.feature) is None:
            return
        if (code := _only_code(descriptor, selectors)) is not None:
            value = self._value(feature, descriptor.levels[code])
            is_taken = isinstance(value, s.Name) and fold(value.text) in self._attributes
            call.arguments[feature.name] = s.Text(value.text) if is_taken and isinstance(value, s.Name) else value
        else:
            call.arguments[feature.name] = variable = self._variable(feature.name)
            call.tests.append(s.Selector(variable, *self._items(feature, descriptor, selectors)))

    def _input_test(self, descriptor: Descriptor, selectors: list[Selector]) -> s.Node:
        feature = descriptor.feature
        assert feature is not None
        if isinstance(descriptor.type, t.Boolean) and (code := _only_code(descriptor, selectors)) is not None:
            return self._writer.operand(feature) if descriptor.levels[code] else s.Not(self._writer.operand(feature))
        sign, items = self._items(feature, descriptor, selectors)
        return self._writer.selector(feature, sign, *items)

    def _items(
        self, feature: Feature, descriptor: Descriptor, selectors: list[Selector]
    ) -> tuple[str, tuple[s.Literal | s.Range, ...]]:
        levels, bounds = descriptor.levels, {selector.sign: selector.codes[0] for selector in selectors}
        if (code := _only_code(descriptor, selectors)) is not None:
            return "=", (self._value(feature, levels[code]),)
        if "=" in bounds:
            codes = selectors[0].codes
            others = [code for code in range(len(levels)) if code not in codes]
            is_denial = isinstance(descriptor.type, t.Choice) and not descriptor.choice.parents
            sign, listed = ("<>", others) if is_denial and 0 < len(others) < len(codes) else ("=", list(codes))
            return sign, tuple(self._value(feature, levels[code]) for code in listed)
        is_dense = _is_dense(descriptor)

        def end(sign: str) -> s.Literal | None:
            """Where values between the levels are to be expected, a bound lies in the gap outside its level."""
            if (code := bounds.get(sign)) is None:
                return None
            outer = code - 1 if sign == ">=" else code + 1
            held = round_between(*sorted((levels[code], levels[outer]))) if is_dense else levels[code]
            return self._value(feature, held)

        low, high = end(">="), end("<=")
        if low and high:
            return "=", (s.Range(low, high, open_top=is_dense),)
        return ">=" if low else "<" if is_dense else "<=", tuple(filter(None, (low, high)))

    def _value(self, feature: Feature, held: Any) -> s.Literal:
        return s.Text(held) if isinstance(feature.column.type, t.Text) else self._writer.value(feature, held)

    @staticmethod
    def _is_presence(descriptor: Descriptor, selectors: list[Selector]) -> bool:
        return [each[2:] for each in selectors] == [(">=", (1,))] and descriptor.levels[:2] == [0, 1]

    @staticmethod
    def _count_tests(descriptor: Descriptor, selectors: list[Selector], call: s.Call) -> Iterator[s.Node]:
        code = _only_code(descriptor, selectors)
        for sign, bound in [(each.sign, each.codes[0]) for each in selectors] if code is None else [("=", code)]:
            level = descriptor.levels[bound]
            yield s.Comparison(s.Call(s.Name("count"), (call,)), sign, number(level)) if level else s.Not(call)

    # ---- Names

    def _variable(self, stem: str) -> s.Variable:
        stem = re.sub(r"\W+", "_", stem.casefold()).strip("_")
        stem = stem if stem.isidentifier() else "x"
        word = next(w for n in count(1) if fold(w := f"{stem}{n if n > 1 else ''}") not in self._words)
        self._words.add(fold(word))
        return s.Variable(word)

    @staticmethod
    def _call(call: _Call, idle: set[s.Variable]) -> s.Call:
        fields = call.table.fields
        given = {field: value for field, value in call.arguments.items() if value not in idle}
        name = name_of(call.table.name)
        if len(fields) <= _MOST_BY_POSITION and len(given) >= len(fields) - (not call.table.attributes):
            return s.Call(name, tuple(given.get(field, s.Wildcard()) for field in fields))
        given = given or {fields[0]: s.Wildcard()}
        arguments: list[s.Node] = [s.Named(name_of(f), given[f]) for f in fields if f in given]
        if arguments[1:] and len(call.table.references) == 1 and call.table.references[0].name == fields[0] in given:
            arguments[0] = given[fields[0]]
        return s.Call(name, tuple(arguments))


def _in_reading_order(pattern: Pattern) -> list[Node]:
    """Each link, and after it the parts that it brings in."""
    nodes = {node.name: node for node in pattern.nodes}
    names = [name for node in pattern.nodes if node.ends for name in (node.name, *node.ends)]
    return [nodes[name] for name in dict.fromkeys((*names, *nodes)) if name in nodes]


def _is_dense(descriptor: Descriptor) -> bool:
    """Whether values between its levels are to be expected."""
    return isinstance(descriptor.type, t.Number) and any(level % 1 for level in descriptor.levels)


def _only_code(descriptor: Descriptor, selectors: list[Selector]) -> int | None:
    codes = {code for selector in selectors for code in selector.codes}
    is_closed = selectors[0].sign == "=" or (len(selectors) == 2 and not _is_dense(descriptor))
    return codes.pop() if is_closed and len(codes) == 1 else None
