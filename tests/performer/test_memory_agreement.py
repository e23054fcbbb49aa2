"""Working memory under random additions and removals, against the plain evaluator."""

import itertools
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import rulewright
from tests.support.plain_relations import PlainMemory
from tests.support.production_programs import Busy
from tests.support.relational_programs import GIVEN, VALUES, Generated

seeds = st.integers(0, 2**32)
fewer = settings(max_examples=settings().max_examples // 3)
few = settings(max_examples=settings().max_examples // 5)


def start(generated, facts=14):
    kb, plain = rulewright.loads(generated.text), PlainMemory(generated.text, {})
    memory = kb.memory()
    for each in (memory, plain):
        each.set("k", 1)
    for name, fact in [generated.fact() for _ in range(facts)]:
        memory.add(name, fact)
        plain.add(name, fact)
    return kb, memory, plain


def change(generated, memory, plain, relations=GIVEN):
    for _ in range(generated.random.choice([1, 1, 1, 2, 5])):
        there = [(name, fact) for name, facts in plain.given_facts.items() for fact in facts]
        if generated.chance(0.07):
            verb, arguments = "set", ("k", generated.random.choice(VALUES))
        elif there and generated.chance(0.5):
            verb, arguments = "remove", generated.random.choice(there)
        else:
            verb, arguments = "add", generated.fact(relations)
        for each in (memory, plain):
            getattr(each, verb)(*arguments)


@fewer
@given(seeds)
def test_conclusions_follow_additions_and_removals(seed):
    generated = Generated(seed)
    _, memory, plain = start(generated)
    for _ in range(12):
        plain.settle()
        # Reading only some relations leaves the others with changes still to follow.
        for name in generated.random.sample(list(generated.arity), len(generated.arity))[
            : generated.random.choice([3, 9, 9])
        ]:
            assert memory.facts(name) == sorted(plain.facts[name]), (
                f"{name} of {plain.given_facts} in\n{generated.text}"
            )
        change(generated, memory, plain, generated.arity if generated.chance(0.2) else GIVEN)


@fewer
@given(seeds)
def test_a_query_with_bound_fields_gives_what_forward_chaining_does(seed):
    generated = Generated(seed)
    _, memory, plain = start(generated, 20)
    plain.settle()
    for name in list(generated.arity)[: len(GIVEN) - 1 : -1] * 3:
        terms = [generated.random.choice([*VALUES, "_", "_"]) for _ in range(generated.arity[name] - 1)]
        terms.insert(generated.random.randrange(generated.arity[name]), generated.random.choice(VALUES))
        expected = [f for f in sorted(plain.facts[name]) if all(t in ("_", v) for t, v in zip(terms, f, strict=True))]
        pattern = f"{name}({', '.join(map(str, terms))})"
        found = [tuple(answer.values()) for answer in memory.query(pattern)]
        assert found == [tuple(v for t, v in zip(terms, f, strict=True) if t == "_") for f in expected], (
            f"{pattern}\n{generated.text}"
        )


@fewer
@given(seeds)
def test_every_fact_has_a_proof_and_every_absence_a_reason(seed):
    generated = Generated(seed)
    _, memory, _ = start(generated)
    for name in list(generated.arity)[len(GIVEN) :]:
        facts = memory.facts(name)
        for fact in [*facts[:2], generated.fact([name])[1]]:
            words = f"{name}({', '.join(map(str, fact))})"
            step = memory.how(words)
            assert step.claim.startswith(f"{words}, by rule" if fact in facts else f"there is no {words}"), (
                generated.text
            )
            assert step.children, f"{words}\n{generated.text}"


@fewer
@given(seeds)
def test_what_is_decided_with_gaps_holds_however_they_are_filled(seed):
    generated = Generated(seed)
    _, memory, plain = start(generated)
    memory.run()
    if generated.chance(0.6):
        memory.set("k", None)
        plain.set("k", generated.random.choice(VALUES))
    name, fact = generated.fact()
    if generated.chance(0.7) and fact not in plain.given_facts[name]:
        at = generated.random.randrange(len(fact))
        memory.add(name, (*fact[:at], None, *fact[at + 1 :]))
        plain.add(name, fact)
    plain.settle()
    for name in list(generated.arity)[len(GIVEN) :]:
        has_blanks = any(None in fact for own in generated.arity for fact in memory.facts(own))
        # A fact with a blank may turn out to be the same as another, and so be counted once.
        if has_blanks and ("count" in generated.text or "sum" in generated.text):
            return
        assert {fact for fact in memory.facts(name) if None not in fact} <= set(plain.facts[name]), (
            f"{name}\n{generated.text}"
        )
        for fact in plain.facts[name]:
            answers = memory.query(f"{name}({', '.join(map(str, fact))})")
            assert answers or answers.undecided, f"{name}{fact}\n{generated.text}"


@fewer
@given(seeds)
def test_productions_fire_in_order_and_survive_saving(seed):
    generated = Generated(seed, productions=True)
    kb, memory, plain = start(generated, 10)
    for number in range(25):
        context = f"step {number} of {plain.given_facts} in\n{generated.text}"
        if generated.chance(0.1):
            assert [each.rule for each in memory.agenda] == [each[1].name.text for each in plain.agenda()], context
        if generated.chance(0.04) and number:
            with tempfile.TemporaryDirectory() as folder:
                memory.save(Path(folder) / "memory.json")
                memory = kb.memory(Path(folder) / "memory.json")
            plain.agenda()
        firing, expected = memory.step(), plain.step()
        assert (firing and (firing.rule, firing.facts)) == expected, context
        if firing is None or generated.chance(0.15):
            change(generated, memory, plain)


@few
@given(seeds)
def test_a_run_fires_what_the_plain_evaluator_does_step_by_step(seed):
    generated = Busy(seed)
    _, memory, plain = start(generated, 14)
    for _ in range(4):
        limit = generated.random.choice([1, 3, 12, 12])
        with suppress(rulewright.CaseError):
            memory.run(limit)
        for _ in range(limit):
            if not plain.step() or plain.is_halted:
                break
        assert memory.said == plain.said, generated.text
        change(generated, memory, plain)


def knowledge(generated, memory):
    """Every fact, and which facts are undecided."""
    found = {}
    for name, arity in list(generated.arity.items())[len(GIVEN) :]:
        keys = itertools.product([*VALUES[:3], "_"], repeat=arity)
        found[name] = memory.facts(name), [memory.query(f"{name}({', '.join(map(str, k))})").undecided for k in keys]
    return found


@few
@given(seeds)
def test_following_changes_among_blanks_gives_what_starting_afresh_does(seed):
    generated = Generated(seed)
    kb, memory, plain = start(generated)
    for name, fact in [generated.fact() for _ in range(generated.random.choice([1, 1, 2]))]:
        at = generated.random.randrange(len(fact))
        for each in (memory, plain):
            each.add(name, (*fact[:at], None, *fact[at + 1 :]))
    for _ in range(3):
        for _ in range(4):
            memory.run()
            change(generated, memory, plain)
        fresh = kb.memory()
        fresh.set("k", plain.case["k"][0])
        for name, facts in plain.given_facts.items():
            fresh.add_many(name, list(facts))
        assert knowledge(generated, memory) == knowledge(generated, fresh), f"{plain.given_facts}\n{generated.text}"
