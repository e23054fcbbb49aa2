"""Statements to Program. Every mistake that can be found is reported at once."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from rulewright.errors import KnowledgeError, Problem, SlipError, Source, listing
from rulewright.knowledge import program as p
from rulewright.knowledge.conditions import AlreadyReportedError, Scope
from rulewright.knowledge.declarations import check_claim, check_clause, declare
from rulewright.knowledge.dependencies import components, cycle
from rulewright.knowledge.expressions import references
from rulewright.knowledge.literals import Located, constant
from rulewright.knowledge.types import Integer
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon

MOST_ERRORS = 50

_S = TypeVar("_S")
_Declaration = s.Input | s.Concluded | s.Let


def check(main: Source, statements: Sequence[tuple[Source, s.Statement]]) -> p.Program:
    return _Checker(main, statements).program()


class _Checker:
    def __init__(self, main: Source, statements: Sequence[tuple[Source, s.Statement]]) -> None:
        self._main = main
        self._statements = statements
        self._problems: list[Problem] = []
        self._names: Lexicon[p.Attribute | bool] = Lexicon()
        self._scope = Scope(self._names)
        self._attributes: dict[int, p.Attribute] = {}
        self._rules: list[p.Rule] = []
        self._rule_names: Lexicon[p.Rule | bool] = Lexicon()
        self._clauses: defaultdict[int, list[p.Clause]] = defaultdict(list)

    def program(self) -> p.Program:
        self._declare()
        for source, rule in self._each(s.Rule):
            with self._reporting(source, rule):
                self._rule(source, rule)
        for source, statement in self._statements:
            if isinstance(statement, s.Relation | s.Fact | s.Production):
                with self._reporting(source, statement):
                    raise SlipError("relations and productions cannot be run by this version")
        attributes = {index: self._completed(self._attributes[index]) for index in sorted(self._attributes)}
        order = self._ordered({index: attribute.reads for index, attribute in attributes.items()})
        requirements, tests, origins = self._requirements(), self._tests(), self._origins()
        titles = [title.text for source, title in self._each(s.Title) if source is self._main]
        if self._problems:
            raise self._failure()
        return p.Program(
            self._main, titles[-1] if titles else None, tuple(attributes.values()),
            tuple(attributes[index] for index in order), tuple(self._rules), requirements, tests, origins,
        )  # fmt: skip

    def _each(self, kind: type[_S]) -> Iterator[tuple[Source, _S]]:
        return ((source, node) for source, node in self._statements if isinstance(node, kind))

    @contextmanager
    def _reporting(self, source: Source, node: s.Node) -> Iterator[None]:
        try:
            yield
        except SlipError as slip:
            self._problems.append(slip.within(source, node.span))
            if len(self._problems) >= MOST_ERRORS:
                raise self._failure() from None
        except AlreadyReportedError:
            pass

    def _failure(self) -> KnowledgeError:
        return KnowledgeError(*sorted(dict.fromkeys(self._problems), key=lambda problem: problem.place or ()))

    # ---- Declarations

    def _declarations(self) -> Iterator[tuple[Source, _Declaration]]:
        for source, node in self._statements:
            if isinstance(node, _Declaration):
                yield source, node
            elif isinstance(node, s.Topic):
                for name in node.names:
                    yield source, s.Concluded(name, s.PlainType(s.Name("boolean")), by=s.Name("max"), span=name.span)

    def _declare(self) -> None:
        self._declared: list[tuple[Source, _Declaration]] = []
        lets: Lexicon[int] = Lexicon()
        for source, node in self._declarations():
            with self._reporting(source, node.name):
                self._names.add(node.name.text, False, node.name.quoted)
                index = len(self._declared)
                self._declared.append((source, node))
                if isinstance(node, s.Let):
                    lets.add(node.name.text, index)
                else:
                    self._define(declare(index, node, source))
        # A let has the type of its definition, so each is checked after those that it mentions.
        mentions = {index: self._mentions(index, lets) for index in lets.exact.values()}
        for index in self._ordered(mentions):
            source, node = self._declared[index]
            assert isinstance(node, s.Let)
            with self._reporting(source, node):
                definition = self._scope.expression(node.definition)
                # A computed range guides overflow checks, and must not read as a declared one.
                type_ = Integer() if isinstance(definition.type, Integer) else definition.type
                self._define(p.Attribute(index, node.name.text, p.Kind.LET, type_, source, node, definition=definition))

    def _define(self, attribute: p.Attribute) -> None:
        self._names.exact[attribute.name] = self._attributes[attribute.index] = attribute

    def _mentions(self, index: int, lets: Lexicon[int]) -> list[int]:
        source, node = self._declared[index]
        assert isinstance(node, s.Let)
        found = []
        with self._reporting(source, node):
            parts = list(s.walk(node.definition))
            # Words in these places are values, functions and fields, whatever else bears their name.
            others = {id(part.name) for part in parts if isinstance(part, s.Call | s.Named)} | {
                id(word)
                for part in parts
                if isinstance(part, s.Selector)
                for item in part.items
                for word in s.walk(item)
            }
            found = [lets.get(part.text) for part in parts if isinstance(part, s.Name) and id(part) not in others]
        return [other for other in found if other is not None]

    def _ordered(self, reads: Mapping[int, Sequence[int]]) -> list[int]:
        order = []
        for group in components(reads):
            if way := cycle(reads, sorted(group)):
                source, node = self._declared[way[0]]
                names = [self._declared[index][1].name.text for index in way]
                with self._reporting(source, node.name):
                    raise SlipError(f"{names[0]} depends on itself", listing(names, 30).replace(", ", " -> "))
            else:
                order += group
        return order

    def _completed(self, attribute: p.Attribute) -> p.Attribute:
        when = None
        if isinstance(attribute.syntax, s.Input) and attribute.syntax.when is not None:
            with self._reporting(attribute.source, attribute.syntax):
                when = self._scope.condition(attribute.syntax.when)
        clauses = self._clauses[attribute.index]
        attribute = replace(
            attribute,
            when=when,
            overrides=tuple(clause for clause in clauses if clause.rule.syntax.override),
            clauses=tuple(clause for clause in clauses if not clause.rule.syntax.override),
        )
        return replace(attribute, reads=tuple(references(*attribute.expressions)))

    # ---- Rules

    def _rule(self, source: Source, node: s.Rule) -> None:
        if node.name:
            with Located(node.name):
                self._rule_names.add(node.name.text, False, node.name.quoted)
        condition = None
        with self._reporting(source, node):
            condition = self._scope.condition(node.condition)
        targets = [self._target(conclusion) for conclusion in node.conclusions]
        name = node.name.text if node.name else f"{targets[0].name}#{len(self._clauses[targets[0].index]) + 1}"
        # A faulty condition is replaced, so that mistakes in the conclusions are found as well.
        rule = p.Rule(name, condition or self._scope.condition(s.Truth(True)), node, source)
        self._rules.append(rule)
        if node.name:
            self._rule_names.exact[name] = rule
        for target, conclusion in zip(targets, node.conclusions, strict=True):
            clauses = self._clauses[target.index]
            if clauses and clauses[-1].rule is rule and not target.strategy.weighs and not target.is_many:
                raise SlipError(f"this rule concludes {target.name} twice", "", conclusion.span)
            clauses.append(check_clause(self._scope, rule, target, conclusion))
        if node.evidence:
            covered = constant(node.evidence.covered, Integer(0), "the number of rows covered")
            constant(node.evidence.right, Integer(0, covered), "the number of right answers")

    def _target(self, conclusion: s.Conclusion) -> p.Attribute:
        if isinstance(conclusion.subject, s.Call):
            raise SlipError("relations and productions cannot be run by this version", "", conclusion.span)
        return self._scope.attribute(conclusion.subject)

    def _requirements(self) -> tuple[p.Requirement, ...]:
        requirements = []
        for source, node in self._each(s.Require):
            with self._reporting(source, node):
                requirements.append(p.Requirement(self._scope.condition(node.condition), node.because, source))
        return tuple(requirements)

    def _origins(self) -> dict[int, s.Origin]:
        origins = {}
        for source, node in self._each(s.Origin):
            with self._reporting(source, node):
                origins[self._scope.attribute(node.goal).index] = node
        return origins

    # ---- Tests

    def _tests(self) -> tuple[p.Example, ...]:
        tests = []
        for source, node in self._each(s.Test):
            givens: list[p.Claim] = []
            expectations: list[p.Expectation] = []
            for given in node.givens:
                with self._reporting(source, given):
                    if not isinstance(given, s.Claim):
                        raise SlipError("relations and productions cannot be run by this version")
                    givens.append(check_claim(self._scope, given, True, as_written=not node.expectations))
                    if Counter(claim.attribute for claim in givens)[givens[-1].attribute] > 1:
                        raise SlipError(f"{given.name.text} is given twice")
            for expected in node.expectations:
                with self._reporting(source, expected):
                    expectations.append(self._expectation(expected))
            tests.append(p.Example(node.title, tuple(givens), tuple(expectations), source, node))
        return tuple(tests)

    def _expectation(self, node: s.Node) -> p.Expectation:
        if isinstance(node, s.Claim):
            return check_claim(self._scope, node, False)
        if isinstance(node, s.Needs):
            inputs = (self._scope.attribute(s.Name(word.text, span=word.span)).index for word in node.inputs.members)
            return p.NeedsClaim(self._scope.attribute(node.name).index, frozenset(inputs), node)
        if not isinstance(node, s.Fired):
            raise SlipError("relations and productions cannot be run by this version")
        rule = self._rule_names.find(node.rule.text, "there is no rule")
        if isinstance(rule, bool):
            raise AlreadyReportedError
        return p.FiredClaim(rule, node)
