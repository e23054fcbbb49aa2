"""Statements to Program. Every mistake that can be found is reported at once."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from rulewright.errors import KnowledgeError, Problem, SlipError, Source
from rulewright.knowledge import expressions as e
from rulewright.knowledge import program as p
from rulewright.knowledge.conditions import AlreadyReportedError
from rulewright.knowledge.declarations import declare, declare_relation
from rulewright.knowledge.dependencies import components, cycle, trail
from rulewright.knowledge.facts import written_fact
from rulewright.knowledge.hosts import Functions, describe_functions
from rulewright.knowledge.literals import Located, constant
from rulewright.knowledge.patterns import PatternScope
from rulewright.knowledge.phrases import check_phrase
from rulewright.knowledge.productions import check_production
from rulewright.knowledge.relations import Atom, Body, Derivation, Fact, Production, Relation
from rulewright.knowledge.rules import check_clauses, check_derivations
from rulewright.knowledge.schedule import circular, dependencies, schedule
from rulewright.knowledge.tests import check_claim, check_expectation
from rulewright.knowledge.types import Integer
from rulewright.knowledge.unmarked import refuse_unmarked
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon, fold

MOST_ERRORS = 50

_S = TypeVar("_S")
_Declaration = s.Input | s.Concluded | s.Let


def check(main: Source, statements: Sequence[tuple[Source, s.Statement]], functions: Functions) -> p.Program:
    return _Checker(main, statements, functions).program()


class _Checker:
    def __init__(self, main: Source, statements: Sequence[tuple[Source, s.Statement]], functions: Functions) -> None:
        self._main = main
        self._statements = statements
        self._problems: list[Problem] = []
        self._names: Lexicon[p.Attribute | bool] = Lexicon()
        self._scope = PatternScope(self._names, describe_functions(functions), main)
        self._attributes: dict[int, p.Attribute] = {}
        self._rules: list[p.Rule] = []
        self._rule_names: Lexicon[str | bool] = Lexicon()
        self._rules_about: Counter[str] = Counter()
        self._clauses: defaultdict[int, list[p.Clause]] = defaultdict(list)

    def program(self) -> p.Program:
        self._declare_relations()
        self._declare()
        for source, rule in self._each(s.Rule):
            with self._reporting(source, rule):
                self._rule(source, rule)
        productions, facts = self._productions(), self._facts()
        attributes = {index: self._completed(self._attributes[index]) for index in sorted(self._attributes)}
        requirements, tests, origins = self._requirements(), self._tests(), self._origins()
        phrases = self._phrases()
        relations, derivations = self._scope.relations, self._scope.derivations
        reads = dependencies(attributes, relations, derivations)
        asked = circular(reads, self._scope.domains)
        derivations = [derivation for derivation in derivations if derivation.relation not in asked]
        reads |= {~relation: [] for relation in asked}
        steps = list(schedule(reads, attributes, relations, derivations, asked))
        self._problems += (step for step in steps if isinstance(step, Problem))
        if self._problems:
            raise self._failure()
        titles = [title.text for source, title in self._each(s.Title) if source is self._main]
        included = {id(source): source for source, _ in self._statements if source is not self._main}
        return p.Program(
            self._main, titles[-1] if titles else None, tuple(attributes.values()), tuple(relations), reads,
            tuple(step for step in steps if not isinstance(step, Problem)), facts, productions,
            tuple(self._rules), requirements, tests, origins, tuple(included.values()), phrases,
        )  # fmt: skip

    def _each(self, kind: type[_S]) -> Iterator[tuple[Source, _S]]:
        return ((source, node) for source, node in self._statements if isinstance(node, kind))

    @contextmanager
    def _reporting(self, source: Source, node: s.Node) -> Iterator[None]:
        self._scope.source = source
        try:
            yield
        except SlipError as slip:
            self._problems.append(slip.within(source, node.span))
            if len(self._problems) >= MOST_ERRORS:
                raise self._failure() from None
        except AlreadyReportedError:
            pass

    def _failure(self) -> KnowledgeError:
        problems = sorted(dict.fromkeys(self._problems), key=lambda problem: problem.place or ())
        return KnowledgeError(*problems[:MOST_ERRORS])

    # ---- Declarations

    def _declarations(self) -> Iterator[tuple[Source, _Declaration]]:
        for source, node in self._statements:
            if isinstance(node, _Declaration):
                yield source, node
            elif isinstance(node, s.Topic):
                for name in node.names:
                    yield source, s.Concluded(name, s.PlainType(s.Name("boolean")), by=s.Name("max"), span=name.span)

    def _declare_relations(self) -> None:
        scope = self._scope
        subjects = (conclusion.subject for _, rule in self._each(s.Rule) for conclusion in rule.conclusions)
        concluded = {fold(subject.name.text) for subject in subjects if isinstance(subject, s.Call)}
        for source, node in self._each(s.Relation):
            with self._reporting(source, node.name):
                scope.relation_names.add(node.name.text, False, node.name.quoted)
                relation = declare_relation(len(scope.relations), node, source, fold(node.name.text) in concluded)
                scope.relation_names.exact[relation.name] = relation
                scope.relations.append(relation)
                if relation.given != relation.index:
                    scope.concluded.add(relation.index)
                    scope.relations.append(replace(relation, index=relation.given, hidden=True))
                    fields = tuple(e.Variable(field.type, node, -1 - at) for at, field in enumerate(relation.fields))
                    copy = Body((Atom(relation.given, fields, node),))
                    scope.derivations.append(Derivation(relation.index, fields, copy, source))

    def _declare(self) -> None:
        self._declared: list[tuple[Source, _Declaration]] = []
        lets: Lexicon[int] = Lexicon()
        for source, node in self._declarations():
            with self._reporting(source, node.name):
                self._names.add(node.name.text, False, node.name.quoted)
                if self._scope.relation_names.get(node.name.text) is not None:
                    raise SlipError(f"{node.name.text} is declared twice", "it is also a relation")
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

    def _ordered(self, reads: dict[int, list[int]]) -> list[int]:
        order = []
        for group in components(reads):
            if way := cycle(reads, sorted(group)):
                source, node = self._declared[way[0]]
                names = [self._declared[index][1].name.text for index in way]
                with self._reporting(source, node.name):
                    raise SlipError(f"{names[0]} depends on itself", trail(names))
            else:
                order += group
        return order

    def _completed(self, attribute: p.Attribute) -> p.Attribute:
        when = None
        if isinstance(attribute.syntax, s.Input) and attribute.syntax.when is not None:
            with self._reporting(attribute.source, attribute.syntax):
                when = self._scope.condition(attribute.syntax.when)
        clauses = self._clauses[attribute.index]
        return replace(
            attribute,
            when=when,
            overrides=tuple(clause for clause in clauses if clause.rule.syntax.override),
            clauses=tuple(clause for clause in clauses if not clause.rule.syntax.override),
        )

    # ---- Rules

    def _name(self, node: s.Rule | s.Production, subject: str) -> str:
        self._rules_about[subject] += 1
        if node.name is None:
            return f"{subject}#{self._rules_about[subject]}"
        with Located(node.name):
            self._rule_names.add(node.name.text, node.name.text, node.name.quoted)
        return node.name.text

    def _rule(self, source: Source, node: s.Rule) -> None:
        scope, subjects = self._scope, [conclusion.subject for conclusion in node.conclusions]
        condition = None
        refuse_unmarked(scope, node)
        if any(isinstance(subject, s.Name) for subject in subjects):
            with self._reporting(source, node):
                condition = scope.rule_condition(node.condition)
        first = scope.attribute(subjects[0]) if isinstance(subjects[0], s.Name) else scope.relation(subjects[0].name)
        # A faulty condition is replaced, so that mistakes in the conclusions are found as well.
        rule = p.Rule(self._name(node, first.name), condition or scope.condition(s.Truth(True)), node, source)
        self._rules.append(rule)
        for subject, conclusion in zip(subjects, node.conclusions, strict=True):
            if isinstance(subject, s.Call):
                check_derivations(scope, rule, subject, conclusion)
                continue
            target = scope.attribute(subject)
            clauses = self._clauses[target.index]
            if clauses and clauses[-1].rule is rule and not target.strategy.weighs and not target.is_many:
                raise SlipError(f"this rule concludes {target.name} twice", "", conclusion.span)
            clauses += check_clauses(scope, rule, target, conclusion)
        if node.evidence:
            covered = constant(node.evidence.covered, Integer(0), "the number of rows covered")
            constant(node.evidence.right, Integer(0, covered), "the number of right answers")

    def _productions(self) -> tuple[Production, ...]:
        productions: list[Production] = []
        for source, node in self._each(s.Production):
            with self._reporting(source, node):
                own = check_production(self._scope, self._name(node, "production"), node)
                productions += own
                for action, written in zip(own[0].actions, node.actions, strict=True):
                    if action.verb == "set" and self._clauses[action.target]:
                        name = written.changes[0].name
                        raise SlipError(f"{name.text} is concluded by rules, so it cannot be set", "", name.span)
        return tuple(productions)

    def _fact(self, call: s.Call) -> tuple[Relation, Fact]:
        relation = self._scope.relation(call.name)
        return relation, written_fact(relation, call)

    def _facts(self) -> tuple[tuple[Relation, Fact], ...]:
        facts = []
        for source, node in self._each(s.Fact):
            with self._reporting(source, node):
                facts.append(self._fact(node.pattern))
        return tuple(facts)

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
                relation = self._scope.relation_names.get(node.goal.text)
                at = ~relation.index if isinstance(relation, Relation) else self._scope.attribute(node.goal).index
                origins[at] = node
        return origins

    def _phrases(self) -> tuple[s.Phrase, ...]:
        phrases: dict[str, s.Phrase] = {}
        for source, node in self._each(s.Phrase):
            with self._reporting(source, node):
                if phrases.setdefault(check_phrase(node), node).meaning != node.meaning:
                    raise SlipError("this phrase already means something else", "remove one of them")
        return tuple(phrases.values())

    # ---- Tests

    def _tests(self) -> tuple[p.Example, ...]:
        tests = []
        for source, node in self._each(s.Test):
            givens: dict[int, p.Claim] = {}
            facts, expectations = [], []
            for given in node.givens:
                with self._reporting(source, given):
                    if isinstance(given, s.Call):
                        facts.append(self._fact(given))
                        continue
                    claim = check_claim(self._scope, given, True, as_written=not node.expectations)
                    if givens.setdefault(claim.attribute, claim) is not claim:
                        raise SlipError(f"{given.name.text} is given twice")
            for expected in node.expectations:
                with self._reporting(source, expected):
                    expectations.append(check_expectation(self._scope, self._rule_names, expected))
            tests.append(p.Example(node.title, tuple(givens.values()), tuple(facts), tuple(expectations), source, node))
        return tuple(tests)
