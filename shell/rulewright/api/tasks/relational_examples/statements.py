"""Reads examples from a knowledge base: from its tests, or from facts that each name their example."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from rulewright.api.tasks.relational_examples.casebook import Casebook, column_of
from rulewright.authoring.editing import Edits
from rulewright.critic.examples import Feature
from rulewright.errors import CaseError, KnowledgeError, Place, Problem, SlipError, counted, suggest
from rulewright.knowledge import types as t
from rulewright.knowledge.facts import read_fact
from rulewright.knowledge.program import Attribute, Claim, Kind, Program
from rulewright.knowledge.relations import Fact, Field, Relation
from rulewright.language import syntax as s
from rulewright.language.parser import parse
from rulewright.language.spelling import fold

_Stated = Iterable[tuple[Relation, Fact]]


def read_statements(
    program: Program, target: str | None, example: str | None, notes: list[str]
) -> tuple[Casebook, str]:
    """The examples, and the text of the file without any facts that are theirs alone."""
    if target is None and len(program.goals) == 1:
        target = program.goals[0].name
    if target is None:
        raise KnowledgeError(Problem("there is no target to learn", Place(program.source.name), "pass --target"))
    if goal := program.names.get(target):
        return _from_tests(program, goal, notes), program.source.text
    return _from_facts(program, target, example, notes)


def _by_relation(facts: _Stated) -> dict[str, list[Fact]]:
    found: dict[str, list[Fact]] = {}
    for relation, fact in dict.fromkeys(facts):
        found.setdefault(relation.name, []).append(fact)
    return found


def _from_tests(program: Program, goal: Attribute, notes: list[str]) -> Casebook:
    answers = {
        test: claim.value
        for test in program.tests
        for claim in test.expectations
        if isinstance(claim, Claim) and claim.attribute == goal.index and claim.value is not None
    }
    if goal.kind is not Kind.GOAL or isinstance(goal.type, t.Many | t.Text) or not answers:
        hint = f'declare it as a goal, and write each example like: test "one" given on(a, b) expect {goal.name} = ...'
        raise KnowledgeError(Problem(f"no test is an example of {goal.name}", goal.source.place(goal.name_span), hint))
    if others := len(program.tests) - len(answers):
        notes.append(f"Left out {counted(others, 'test')} that expect no value of {goal.name}.")
    givens = [{claim.attribute: claim.value for claim in test.givens} for test in answers]
    inputs = [
        Feature(each.name, column_of(each.type, [own.get(each.index) for own in givens]), each.unit)
        for each in program.inputs
        if not each.is_many
    ]
    target = Feature(goal.name, column_of(goal.type, list(answers.values())))
    return Casebook([test.title for test in answers], target, inputs, [_by_relation(test.facts) for test in answers])


def _from_facts(program: Program, target: str, example: str | None, notes: list[str]) -> tuple[Casebook, str]:
    stated = _by_relation(program.facts)
    labels, answer = _labels(program, target)
    fields = [field for field in labels.fields if field is not answer]
    key = next((f for f in fields if (fold(f.name) == fold(example) if example else _is_name(f))), None)
    if key is None:
        hint = f"give it one, like {labels.name}(example: symbol, ...)"
        raise _error(labels, f"{labels.name} has no field {example or 'that names the example'}", hint)
    rows: dict[Any, Fact] = {}
    for fact in stated.get(labels.name, ()):
        if rows.setdefault(name := fact[labels.fields.index(key)], fact) != fact:
            raise _error(labels, f"{labels.name} has more than one fact for {name}", "keep one of them")

    keyed = {
        relation: at
        for relation in program.relation_names.exact.values()
        if relation is not labels and (at := _key_place(relation, key, stated.get(relation.name, []), rows)) is not None
    }
    parts: defaultdict[Any, list[tuple[Relation, Fact]]] = defaultdict(list)
    for relation, fact in program.facts:
        if relation in keyed:
            parts[fact[keyed[relation]]].append((relation, fact))
    if answer is None:
        names = list(dict.fromkeys((*parts, *rows)))
        goal = Feature(labels.name, column_of(t.BOOLEAN, [name in rows for name in names]))
    else:
        names = [name for name, fact in rows.items() if fact[labels.fields.index(answer)] is not None]
        goal = _feature(labels, answer, [rows[name] for name in names])
    if not parts or not names:
        hint = f"give each relation a field {key.name}, and state the facts of each example"
        raise _error(labels, "no example has both an answer and facts", hint)
    if unanswered := len({*parts, *rows} - {*names}):
        notes.append(f"Left out {counted(unanswered, 'example')} with no {goal.name}.")
    inputs = [_feature(labels, field, [rows[name] for name in names]) for field in fields if field is not key]
    casebook = Casebook(
        [t.spell(key.type.show(name)) for name in names], goal, inputs, [_by_relation(parts[name]) for name in names]
    )
    casebook.keys = {(relation.name, relation.fields[at].name) for relation, at in keyed.items()}
    casebook.shared = _about_parts(program, stated, parts.values(), {*keyed, labels})
    return casebook, _without(program, labels, {*(each.name for each in keyed), *casebook.shared, labels.name})


def _labels(program: Program, target: str) -> tuple[Relation, Field | None]:
    """The relation that holds the answers, and their field. With no field, it lists the positive examples."""
    relations = list(program.relation_names.exact.values())
    for relation in relations:
        for field in relation.fields:
            if fold(field.name) == fold(target) and relation.fields[1:]:
                return relation, field
    if (named := program.relation_names.get(target)) and len(named.fields) <= 2:
        return named, named.fields[1] if named.fields[1:] else None
    known = [*(goal.name for goal in program.goals), *(field.name for own in relations for field in own.fields)]
    problem = Problem(
        f"there is no goal or field {target}", Place(program.source.name), suggest(target, dict.fromkeys(known))
    )
    raise KnowledgeError(problem)


def _is_name(field: Field) -> bool:
    return isinstance(field.type, t.Text | t.Integer)


def _feature(labels: Relation, field: Field, facts: list[Fact]) -> Feature:
    values = [fact[labels.fields.index(field)] for fact in facts]
    if not isinstance(field.type, t.Text):
        return Feature(field.name, column_of(field.type, values), field.unit)
    codes = {word: code for code, word in enumerate(sorted(set(values) - {None}))}
    return Feature(field.name, column_of(t.Choice(tuple(codes)), [codes.get(word) for word in values]))


def _key_place(relation: Relation, key: Field, facts: list[Fact], names: Iterable[Any]) -> int | None:
    """The field that has the key's name, or else the one that holds the names of examples."""
    for at, field in enumerate(relation.fields):
        if fold(field.name) == fold(key.name):
            return at
    alike = (at for at, field in enumerate(relation.fields) if isinstance(field.type, t.Text))
    return next((at for at in alike if not {fact[at] for fact in facts}.isdisjoint(names)), None)


def _about_parts(
    program: Program, stated: dict[str, list[Fact]], examples: Iterable[_Stated], keyed: set[Relation]
) -> dict[str, list[Fact]]:
    """The relations that do not name the example, but speak of parts that only one example has."""
    owners: defaultdict[Any, set[int]] = defaultdict(set)
    for at, facts in enumerate(examples):
        for _, fact in facts:
            for value in fact:
                owners[value].add(at)
    private = {name for name, own in owners.items() if isinstance(name, str) and len(own) == 1}
    rest = {name: facts for name, facts in stated.items() if program.relation(name) not in keyed}
    return {name: facts for name, facts in rest.items() if all(not private.isdisjoint(fact) for fact in facts)}


def _without(program: Program, labels: Relation, relations: set[str]) -> str:
    statements, gone = parse(program.source), set(map(fold, relations))
    edits = Edits(program.source.text, statements)
    for node in statements:
        if node == labels.syntax or (isinstance(node, s.Fact) and fold(node.pattern.name.text) in gone):
            edits.replace(node)
    return edits.applied()


def _error(relation: Relation, message: str, hint: str) -> KnowledgeError:
    return KnowledgeError(Problem(message, relation.source.place(relation.syntax.span), hint))


def _reread(fact: Fact, old: Relation, new: Relation) -> Fact:
    try:
        return read_fact(new, dict(zip((field.name for field in old.fields), old.show(fact), strict=True)))
    except CaseError as error:
        raise _error(new, error.problems[0].message, f"declare it as {old.source.name} does") from None


def retype(casebook: Casebook, source: Program, into: Program) -> None:
    """Has the facts read in the terms of another file, which gains the relations that it lacks."""
    names = dict.fromkeys(name for stated in (casebook.shared, *casebook.own) for name in stated)
    for name in names:
        old, new = source.relation(name), into.relation_names.get(name)
        if new is None and isinstance(old.syntax, s.Relation):
            casebook.relations.append(old.syntax)
        elif new is not None and new.fields != old.fields:
            for stated in (casebook.shared, *casebook.own):
                facts = stated.get(name, [])
                facts[:] = [_reread(fact, old, new) for fact in facts]

    def retyped(feature: Feature) -> Feature:
        column, new = feature.column, into.names.get(feature.name)
        if new is None or new.type == column.type:
            return feature
        held = (column.cell(row)[0] for row in range(len(column)))
        try:
            values = [None if own is None else new.type.read(column.type.show(own), new.name) for own in held]
        except SlipError as slip:
            raise KnowledgeError(slip.at(new.source.place(new.name_span))) from None
        return Feature(new.name, column_of(new.type, values), new.unit)

    casebook.target, casebook.inputs = retyped(casebook.target), list(map(retyped, casebook.inputs))
