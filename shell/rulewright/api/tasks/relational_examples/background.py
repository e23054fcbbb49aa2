"""Runs the background rules on each example, and lays out all that is then known of it for the learners."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from rulewright.api.tasks.relational_examples.casebook import Casebook, column_of, require_narrow
from rulewright.api.tasks.relational_examples.identifiers import Candidate, kinds_of_part
from rulewright.collector import uncollected
from rulewright.critic.examples import Feature
from rulewright.critic.structures import FactTable, Reference, StructuredExamples, by_relation
from rulewright.errors import CaseError, LearnerError, Problem
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Kind, Program
from rulewright.knowledge.relations import Fact, Relation
from rulewright.language.spelling import fold
from rulewright.performer.relational.engine import DEFAULT_LIMIT
from rulewright.performer.relational.rows import traces

MOST_FACTS = 3_000_000
_HOPS = 2
"""How many steps from an example's own parts the shared facts are followed."""

_Owned = tuple[list[int] | None, list[Fact]]
"""The example of each fact, unless all share them, and the facts."""


def structured(casebook: Casebook, program: Program, ignore: Collection[str]) -> StructuredExamples:
    """`program` declares all that the casebook has."""
    barred, goal = {*map(fold, (*ignore, *casebook.hidden))}, program.attribute(casebook.target.name)

    def is_free(name: str, node: int) -> bool:
        return fold(name) not in barred and goal.index not in program.upstream([node])

    relations = [each for each in program.relation_names.exact.values() if is_free(each.name, ~each.index)]
    concluded = [
        each
        for each in program.attributes
        if each.kind in (Kind.LET, Kind.DERIVED) and _is_learnable(each.type) and is_free(each.name, each.index)
    ]
    with uncollected():
        facts, features = _worked_out(casebook, program, relations, concluded)
        names = [field.name for relation in facts for field in relation.fields]
        names += (feature.name for feature in (*casebook.inputs, *features))
        require_narrow(sum(fold(name) not in barred for name in names))
        tables = tuple(_tables(facts, casebook, barred))
    usable = [each for each in casebook.inputs if fold(each.name) not in barred and _is_learnable(each.column.type)]
    return StructuredExamples(
        (*usable, *features),
        casebook.target,
        background=program,
        context=tuple(each for each in casebook.inputs if all(each is not other for other in usable)),
        rows=np.arange(len(casebook.names)),
        tables=tables,
        own=casebook.own,
        shared=casebook.shared,
        names=casebook.names,
    )


def _is_learnable(type_: t.Type) -> bool:
    return not isinstance(type_, t.Many | t.Text)


def _worked_out(
    casebook: Casebook, program: Program, relations: list[Relation], concluded: list[Attribute]
) -> tuple[dict[Relation, _Owned], list[Feature]]:
    own, shared = [by_relation(program, stated) for stated in casebook.own], by_relation(program, casebook.shared)
    sources = {~relation.given for stated in own for relation in stated} | {each.index for each in program.inputs}
    sources |= {~relation.index for stated in own for relation in stated}
    varying = [each for each in relations if sources & program.upstream([~each.index])]
    found: dict[Relation, _Owned] = {each: ([] if each in varying else None, []) for each in relations}
    values: list[list[Any]] = [[] for _ in concluded]
    inputs = {program.attribute(each.name).index: each.column for each in casebook.inputs}
    cases = ({index: Graded(*column.cell(row)) for index, column in inputs.items()} for row in range(len(own)))
    is_plain = not (
        concluded or program.facts or program.productions or any(r.index in program.derivations for r in relations)
    )
    memories = traces(program, cases, shared, own, DEFAULT_LIMIT)
    for at, stated in enumerate(own):
        try:
            trace = None if is_plain else next(memories)
        except CaseError as error:
            raise CaseError(Problem(f"the example {casebook.names[at]} cannot be run"), *error.problems) from None
        for relation in varying if at else relations:
            owners, facts = found[relation]
            facts += (
                sorted(trace.engine.stores[relation.index].facts, key=repr)
                if trace
                else stated.get(relation) or shared.get(relation, [])
            )
            if owners is not None:
                owners += [at] * (len(facts) - len(owners))
        for attribute, column in zip(concluded, values, strict=True):
            assert trace is not None
            column.append(trace.shown(attribute) if trace.values[attribute.index].known else None)
        _limit(sum(len(facts) for _, facts in found.values()))
    features = [Feature(a.name, column_of(a.type, column), a.unit) for a, column in zip(concluded, values, strict=True)]
    return {relation: owned for relation, owned in found.items() if owned[1]}, features


def _limit(count: int) -> None:
    if count > MOST_FACTS:
        hint = "learn from fewer examples, or leave a relation out with --ignore"
        raise LearnerError(Problem(f"the examples have more than the limit of {MOST_FACTS:,} facts", hint=hint))


def _tables(found: dict[Relation, _Owned], casebook: Casebook, barred: set[str]) -> Iterator[FactTable]:
    places = {
        relation: [
            at
            for at, field in enumerate(relation.fields)
            if (relation.name, field.name) not in casebook.keys and fold(field.name) not in barred
        ]
        for relation in found
    }
    candidates = {
        Candidate(
            relation.name,
            field.name,
            "whole" if isinstance(field.type, t.Integer) else "symbol",
            [fact[at] for fact in facts],
            owners,
        ): (relation, at)
        for relation, (owners, facts) in found.items()
        for at, field in enumerate(relation.fields)
        if at in places[relation] and isinstance(field.type, t.Text | t.Integer)
    }
    kinds = {candidates[each]: kind for kind, group in enumerate(kinds_of_part(list(candidates))) for each in group}
    owned = _shared_out(found, kinds)
    every = {fact[at] for relation, at in kinds if relation in owned for fact in owned[relation][1]} - {None}
    parts = sorted(every, key=repr)
    numbers = {name: at for at, name in enumerate(parts)} | {None: -1}
    for relation, (owners, facts) in owned.items():
        columns, fields = list(zip(*facts, strict=True)), relation.fields
        references = (
            Reference(fields[at].name, kinds[relation, at], np.array([numbers[name] for name in columns[at]]), parts)
            for at in places[relation]
            if (relation, at) in kinds
        )
        attributes = (
            Feature(fields[at].name, column_of(fields[at].type, columns[at]))
            for at in places[relation]
            if (relation, at) not in kinds
        )
        names, is_shared = tuple(field.name for field in fields), found[relation][0] is None
        yield FactTable(relation.name, names, np.array(owners), tuple(references), tuple(attributes), is_shared)


def _shared_out(
    found: dict[Relation, _Owned], kinds: dict[tuple[Relation, int], int]
) -> dict[Relation, tuple[Sequence[int], list[Fact]]]:
    """Each example is given those of the shared facts that name its parts."""
    own = {relation: (owners, facts) for relation, (owners, facts) in found.items() if owners is not None}
    about: defaultdict[tuple[int, Any], list[tuple[Relation, Fact]]] = defaultdict(list)
    for (relation, at), kind in kinds.items():
        for fact in found[relation][1] if relation not in own else ():
            about[kind, fact[at]] += [(relation, fact)] * (fact[at] is not None)
    reached: dict[tuple[int, Relation, Fact], None] = {}
    last = [(owner, r, fact) for r, owned in own.items() for owner, fact in zip(*owned, strict=True)] if about else []
    for _ in range(_HOPS):
        parts = dict.fromkeys(
            (o, kinds[r, at], v) for o, r, fact in last for at, v in enumerate(fact) if (r, at) in kinds
        )
        _limit(sum(len(about.get(part[1:], ())) for part in parts))
        last = [(part[0], *each) for part in parts for each in about.get(part[1:], ())]
        reached |= dict.fromkeys(last)
    for owner, relation, fact in reached:
        owners, facts = own.setdefault(relation, ([], []))
        owners.append(owner)
        facts.append(fact)
    return dict(own)
