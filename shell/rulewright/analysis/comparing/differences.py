"""Cases that two versions of a knowledge base decide differently."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from rulewright.analysis.solver import Question, Solver, Witness, World, shortened
from rulewright.analysis.solver.domains import counterpart, merged
from rulewright.collector import uncollected
from rulewright.errors import CaseError, SlipError, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Program
from rulewright.language.spelling import fold, quote
from rulewright.performer.primitives import Term
from rulewright.performer.relational.runs import read_situation, run_situation
from rulewright.performer.strategies import voted
from rulewright.performer.terms import Value, given

MOST_CHANGES = 12
"""For one goal. Each pair of an old and a new value is one change."""
MOST_AMOUNTS = 3
"""The same for a goal with too many values to list."""
CERTAINTY_TOLERANCE = 1e-9


class Verdict(NamedTuple):
    value: Any = None
    certainty: float = 0.0
    rules: tuple[str, ...] = ()
    refusal: str | None = None
    """If the case is an error, why."""
    voted: bool = False
    """Whether a vote chose the value. With no rules, it won by the votes against the others."""


@dataclass(frozen=True)
class Difference:
    goal: str | None
    """None where one version refuses the case."""
    case: dict[str, Any]
    old: Verdict
    new: Verdict
    test: str | None = None
    """The title of the test that the case came from, if any."""


@dataclass(frozen=True)
class Behaviour:
    differences: tuple[Difference, ...]
    unanalysed: dict[str, str]
    """The goals that could differ in further ways, and why that was not settled."""


class SharedGoal(NamedTuple):
    old: Attribute
    new: Attribute
    type: t.Type | None


def shared_goals(old: Program, new: Program) -> list[SharedGoal]:
    pairs = ((counterpart(old, goal), goal) for goal in new.goals)
    return [SharedGoal(twin, goal, merged(twin.type, goal.type)) for twin, goal in pairs if twin and twin in old.goals]


def differences(old: Program, new: Program) -> Behaviour:
    goals, solver = shared_goals(old, new), Solver(old, new)
    if retyped := solver.space.retyped:
        reason = f"the type of {listing(retyped)} has changed, so no case fits both"
        return Behaviour((), {goal.new.name: reason for goal in goals})
    unanalysed = {goal.new.name: "its type has changed" for goal in goals if goal.type is None}
    with uncollected():
        found = list(_refusals(solver, unanalysed))
        found += _changes(solver, [goal for goal in goals if goal.type], unanalysed)
    witnesses = shortened([(witness, question) for _, witness, question in found])
    shown = [_difference(goal, witness) for (goal, _, _), witness in zip(found, witnesses, strict=True)]
    shown += _by_synonyms(old, new, [goal for goal in goals if goal.type], unanalysed)
    differing = {difference.goal for difference in shown}
    unsettled = [goal for goal in goals if goal.type and goal.new.name in unanalysed.keys() - differing]
    return Behaviour((*shown, *_on_tests(old, new, unsettled)), unanalysed)


_Found = tuple[SharedGoal | None, Witness, Question]


def _refusals(solver: Solver, unanalysed: dict[str, str]) -> Iterator[_Found]:
    questions: dict[str, Question] = {
        "newly refused cases": lambda old, new: old.ops.all(old.accepted, old.ops.negate(new.accepted)),
        "newly accepted cases": lambda old, new: old.ops.all(new.accepted, old.ops.negate(old.accepted)),
    }
    for name, answer in solver.find(questions).items():
        if answer.witness:
            yield None, answer.witness, questions[name]
        elif answer.doubt:
            unanalysed[name] = answer.doubt


def _by_synonyms(
    old: Program, new: Program, goals: Sequence[SharedGoal], unanalysed: dict[str, str]
) -> Iterator[Difference]:
    """The solver's cases hold only declared values, so each word that has changed its meaning is tried apart."""
    moved = list(_moved_words(old, new))
    for twin, attribute, words in moved:
        solver = cache(partial(Solver, old, new, apart=attribute))
        for word in words:
            answer: dict[str, Any] = {attribute.name: [word] if attribute.is_many else word}
            found, is_proved = list(_compared(old, new, answer, [None])), False
            if not found:
                found, is_proved = _given_word(solver(), (twin, attribute), answer, goals)
            for _, case in [] if found or is_proved else [(None, {}), *_test_cases(old, new)]:
                found = found or list(_compared(old, new, case | answer, [None, *goals]))
            yield from found
            # A word may also matter only beside another value of its input, or beside another such word.
            if not found and not (is_proved and len(moved) == 1 and not attribute.is_many):
                unanalysed[attribute.name] = f"{quote(word)} now stands for another value"


def _moved_words(old: Program, new: Program) -> Iterator[tuple[Attribute, Attribute, list[str]]]:
    for attribute in new.inputs:
        twin = counterpart(old, attribute)
        if (
            twin in old.inputs
            and twin
            and (before := t.choice_of(twin.type))
            and (after := t.choice_of(attribute.type))
        ):
            synonyms = dict.fromkeys(word for word, _ in before.synonyms + after.synonyms)
            if words := [word for word in synonyms if _meaning(before, word) != _meaning(after, word)]:
                yield twin, attribute, words


def _given_word(
    solver: Solver, inputs: tuple[Attribute, Attribute], answer: dict[str, Any], goals: Sequence[SharedGoal]
) -> tuple[list[Difference], bool]:
    """A case for each goal that differs when each version reads the answer its own way, and whether none can."""
    programs, helds = solver.space.programs, []
    for own in inputs:
        with suppress(SlipError):
            helds.append(own.type.read(answer[inputs[1].name], own.name))
    if len(helds) < len(inputs):
        return [], False

    def with_word(question: Question, old: World, new: World) -> Term:
        ops, pairs = old.ops, zip((old, new), inputs, helds, strict=True)
        read = (_are_equal(w, a.type, w.values[a.index], given(ops, a.type, held, True)) for w, a, held in pairs)
        return ops.all(*read, question(old, new))

    def question(goal: SharedGoal | None, like: Witness | None = None) -> Question:
        if goal is None:
            return partial(with_word, _only_one_accepts)
        pair = like and (like.value(goal.old, 0), like.value(goal.new, 1))
        return partial(with_word, partial(_is_change, goal, pair) if pair else partial(_differs, goal))

    answers = solver.find({goal: question(goal) for goal in (None, *goals)})
    seen = {goal: (own.witness, question(goal, own.witness)) for goal, own in answers.items() if own.witness}
    found: list[Difference] = []
    for goal, witness in zip(seen, shortened([*seen.values()]), strict=True):
        case = {name: own for name, own in _case(goal, witness).items() if fold(name) != fold(inputs[1].name)}
        found += _compared(programs[0], programs[1], case | answer, [goal])
    return found, all(own.is_impossible for own in answers.values())


def _only_one_accepts(old: World, new: World) -> Term:
    return old.ops.all(old.ops.any(old.accepted, new.accepted), old.ops.negate(old.ops.all(old.accepted, new.accepted)))


def _meaning(choice: t.Choice, word: str) -> str | None:
    try:
        return fold(choice.show(choice.read(word, "")))
    except SlipError:
        return None


def _changes(solver: Solver, goals: Sequence[SharedGoal], unanalysed: dict[str, str]) -> list[_Found]:
    """Ask for a change unlike those found so far, until there is none."""
    found: dict[SharedGoal, list[_Found]] = {goal: [] for goal in goals}
    waiting = list(goals)
    while waiting:
        questions = {goal: partial(_is_new_change, goal, [each[2] for each in found[goal]]) for goal in waiting}
        waiting = []
        for goal, answer in solver.find(questions).items():
            if answer.doubt:
                unanalysed[goal.new.name] = answer.doubt
            elif witness := answer.witness:
                most = MOST_CHANGES if isinstance(goal.type, t.Choice | t.Boolean) else MOST_AMOUNTS
                pair = witness.value(goal.old, 0), witness.value(goal.new, 1)
                found[goal].append((goal, witness, partial(_is_change, goal, pair)))
                waiting += [goal] * (len(found[goal]) < most)
    return [each for own in found.values() for each in own]


def _are_equal(world: World, type_: t.Type, first: Value, second: Value) -> Term:
    ops = world.ops
    same = ops.all(first.known, second.known, world.compare(type_, first, "=", second))
    return ops.any(same, ops.all(ops.negate(first.known), ops.negate(second.known)))


def _differs(goal: SharedGoal, old: World, new: World) -> Term:
    assert goal.type is not None
    ops, before, after = old.ops, old.widened(goal.old, goal.type), new.widened(goal.new, goal.type)
    if all(getattr(before, part) is getattr(after, part) for part in ("held", "known", "certainty", "members")):
        return False
    shifted = False
    if before.certainty is not after.certainty:
        shifted = ops.all(before.known, ops.apply("abs", before.certainty - after.certainty) > CERTAINTY_TOLERANCE)
    return ops.all(old.accepted, new.accepted, ops.any(ops.negate(_are_equal(old, goal.type, before, after)), shifted))


def _is_change(goal: SharedGoal, pair: tuple[Any, Any], old: World, new: World) -> Term:
    """Whether the goal goes from the one of these values to the other, or only its certainty moves."""
    matches = []
    for world, attribute, shown in zip((old, new), goal[:2], pair, strict=True):
        type_ = t.unbounded(attribute.type)
        held = type_.placeholder if shown is None else type_.read(shown, attribute.name)
        wanted = given(world.ops, type_, held, shown is not None)
        matches.append(_are_equal(world, type_, world.values[attribute.index], wanted))
    return old.ops.all(_differs(goal, old, new), *matches)


def _is_new_change(goal: SharedGoal, known: Sequence[Question], old: World, new: World) -> Term:
    return old.ops.all(_differs(goal, old, new), *(old.ops.negate(question(old, new)) for question in known))


def _case(goal: SharedGoal | None, witness: Witness) -> dict[str, Any]:
    programs = witness.batch.space.programs
    subjects = [[own.index] for own in goal[:2]] if goal else [[each.index for each in p.inputs] for p in programs]
    return witness.case(*subjects)


def _difference(goal: SharedGoal | None, witness: Witness) -> Difference:
    programs, case = witness.batch.space.programs, _case(goal, witness)
    if goal is None:
        return Difference(None, case, _run(programs[0], case, None), _run(programs[1], case, None))
    return Difference(goal.new.name, case, _verdict(witness, goal.old, 0), _verdict(witness, goal.new, 1))


def _verdict(witness: Witness, goal: Attribute, version: int) -> Verdict:
    world = witness.batch.worlds[version]
    is_voted = bool(witness.at(voted(world.ops, goal, world.outcomes[goal.index])))
    return Verdict(witness.value(goal, version), *witness.grounds(goal, version), voted=is_voted)


def _run(program: Program, case: dict[str, Any], goal: Attribute | None) -> Verdict:
    own = {name: value for name, value in case.items() if program.relation_names.get(name) or _is_input(program, name)}
    try:
        trace = run_situation(program, read_situation(program, own))
    except CaseError as error:
        return Verdict(refusal=error.problems[0].message)
    if goal is None or (value := trace.plain(goal)) is None:
        return Verdict()
    rules = tuple(dict.fromkeys(clause.rule.name for clause in trace.credited(goal)))
    if production := trace.assigned.get(goal.index):
        return Verdict(value, trace.values[goal.index].certainty, (production.name,))
    return Verdict(value, trace.values[goal.index].certainty, rules, voted=trace.is_voted(goal))


def _is_input(program: Program, name: str) -> bool:
    return program.names.get(name) in program.inputs


def _compared(
    old: Program, new: Program, case: dict[str, Any], goals: Sequence[SharedGoal | None], test: str | None = None
) -> Iterator[Difference]:
    """Runs the case on both. None among the goals asks whether only one refuses it."""
    for goal in goals:
        before, after = _run(old, case, goal and goal.old), _run(new, case, goal and goal.new)
        if goal is None and (before.refusal is None) != (after.refusal is None):
            yield Difference(None, case, before, after, test)
        elif goal and before[:2] != after[:2] and not (before.refusal or after.refusal):
            yield Difference(goal.new.name, case, before, after, test)


def _on_tests(old: Program, new: Program, goals: Sequence[SharedGoal]) -> Iterator[Difference]:
    """Where the solver cannot reach, the cases in both versions' tests are tried."""
    for title, case in _test_cases(old, new) if goals else ():
        yield from _compared(old, new, case, goals, title)


def _test_cases(old: Program, new: Program) -> Iterator[tuple[str, dict[str, Any]]]:
    tried = []
    for program in (new, old):
        for test in program.tests:
            case: dict[str, Any] = {
                program.attributes[claim.attribute].name: Graded(claim.value, claim.cf) if claim.cf else claim.value
                for claim in test.givens
            }
            for relation, fact in test.facts:
                case.setdefault(relation.name, []).append(relation.show(fact))
            if case not in tried:
                tried.append(case)
                yield test.title, case
