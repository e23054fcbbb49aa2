"""The solver's findings, beside those of running every case."""

import pytest

import rulewright
from rulewright.analysis.checking import check
from rulewright.analysis.comparing.differences import MOST_AMOUNTS, MOST_CHANGES, differences
from rulewright.analysis.solver import prover, samples, search
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from tests.support.finite_programs import Finite, run

SEEDS = [*range(24), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(24, 40)), 1212]


@pytest.fixture(autouse=True)
def few_samples(monkeypatch, seed):
    """Samples would answer nearly everything here, so on most seeds aiming or the prover is left to do it."""
    if seed % 3:
        monkeypatch.setattr(samples, "_MOST_DRAWN", 1)
        monkeypatch.setattr(samples, "_NEIGHBOURS", 0)
        monkeypatch.setattr(search, "seldom_met", lambda batch: [])
    if seed % 2:
        monkeypatch.setattr(prover, "_LONG_RUN", 2)
    if seed % 3 == 2:
        monkeypatch.setattr(search, "_WORTH_A_BATCH", 1)


def expected_findings(program, traces):
    full = [trace for trace, is_full in traces if is_full]
    every, accepted = [trace for trace, _ in traces], [trace for trace in full if not trace.out_of_range]
    if not full:
        return {("contradiction", "require", None)}

    def never(condition):
        return not any(trace.truth(condition).true for trace in every)

    found = {("out_of_range", name, None) for trace in full for name in trace.out_of_range}
    found |= {("contradiction", each.name, None) for each in program.inputs if each.when and never(each.when)}
    for rule in program.rules:
        alternatives = rule.condition.parts if isinstance(rule.condition, e.Disjunction) else [rule.condition]
        found |= {("contradiction", rule.name, None) for part in alternatives if never(part)}
    read = {*program.required, *(index for own in program.reads.values() for index in own)}
    for attribute in program.attributes:
        if attribute.index not in read and attribute not in program.goals:
            found.add(("unused", attribute.name, None))
        if attribute in program.goals and any(trace.plain(attribute) is None for trace in accepted):
            found.add(("gap", attribute.name, None))
        if attribute.is_concluded:
            found |= rule_findings(attribute, every, accepted, never)
            choice = t.choice_of(attribute.type)
            for value in choice.values if choice else [not attribute.default] * (attribute.type == t.BOOLEAN):
                seen = [trace.plain(attribute) for trace in every]
                if not any(value in (own or ()) if attribute.is_many else value == own for own in seen):
                    found.add(("never_concluded", attribute.name, t.spell(value)))
    return found


def rule_findings(attribute, every, accepted, never):
    clauses = attribute.overrides + attribute.clauses
    ranked = len(every[0].outcomes[attribute.index].ranked)
    fired = [trace.firings(attribute) for trace in every]
    truths = [{at for at, own in enumerate(fired) if own[place].true} for place in range(len(clauses))]
    overridden = set().union(*truths[:ranked])
    wins = [
        bool(truths[place] - overridden) if clause.cf < 0 else any(clause in own.credited(attribute) for own in every)
        for place, clause in enumerate(clauses)
    ]
    says = [(clause.value.value, clause.cf) for clause in clauses]

    def replaces(other, place):
        if other == place or not wins[other] or says[other][0] != says[place][0] or truths[place] - truths[other]:
            return False
        if place < ranked:
            leads = truths[place].difference(*truths[:place])
            rivals = [at for at in range(place + 1, other) if says[at] != says[place]]
            is_alike = says[other] == says[place] and (place < len(attribute.overrides)) == (
                other < len(attribute.overrides)
            )
            return (
                place < other < ranked and is_alike and not any(fired[at][r].contends for at in leads for r in rivals)
            )
        if other < ranked:
            return False
        if attribute.strategy not in ("first", "max"):
            return other < place and says[other] == says[place] and truths[other] == truths[place]
        is_as_sure = says[other][1] >= says[place][1] if attribute.strategy == "max" else says[other] == says[place]
        return is_as_sure and all(fired[at][other].strength >= fired[at][place].strength for at in truths[place])

    found = set()
    for place, clause in enumerate(clauses):
        name = clause.rule.name
        if not wins[place] and not never(clause.rule.condition):
            cover = next((at for at in range(min(place, ranked)) if truths[place] <= truths[at]), None)
            found.add(
                ("subsumed" if cover is not None and says[cover][0] == says[place][0] else "never_wins", name, None)
            )
        elif wins[place]:
            if any(replaces(at, place) and not (at > place and replaces(place, at)) for at in range(len(clauses))):
                found.add(("subsumed", name, None))
            for trace in accepted if place < ranked else ():
                winner = trace.credited(attribute)
                is_rival = winner and winner[0].rule.syntax.override == clause.rule.syntax.override
                if is_rival and trace.firings(attribute)[place].true and winner[0].value.value != clause.value.value:
                    found.add(("conflict", name, None))
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_check_finds_what_running_every_case_finds(seed):
    generated = Finite(seed)
    program = rulewright.loads(generated.text).program
    traces = [(trace, is_full) for case, is_full in generated.cases() if (trace := run(program, case))]
    report = check(program)
    found = {(f.kind, f.name, f.other if f.kind == "never_concluded" else None) for f in report.findings}
    expected = expected_findings(program, traces)
    if ("contradiction", "require", None) in expected:
        found = {finding for finding in found if finding[0] != "unused"}
    assert (found, report.unanalysed) == (expected, ()), generated.text
    for finding in report.findings:
        assert (finding.case is not None) == (finding.kind in ("gap", "conflict", "out_of_range"))
        if finding.case is not None:
            trace, attribute = run(program, finding.case), program.attribute(finding.attribute)
            assert (attribute.name in trace.out_of_range) if finding.kind == "out_of_range" else not trace.out_of_range
            if finding.kind == "gap":
                assert trace.plain(attribute) is None
            elif finding.kind == "conflict":
                assert [clause.rule.name for clause in trace.credited(attribute)] == [finding.other]
                assert any(own.true and own.clause.rule.name == finding.name for own in trace.firings(attribute))


def outcome(program, case):
    trace = run(program, case)
    if trace is None or trace.out_of_range:
        return None
    known = {goal: trace.plain(goal) for goal in program.goals}
    return {g.name: (t.spell(v), 0 if v is None else trace.values[g.index].certainty) for g, v in known.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_diff_finds_what_running_every_case_finds(seed):
    generated = Finite(seed + 1000)
    edited = generated.edited()
    old, new = (rulewright.loads(text).program for text in (generated.text, edited))
    expected = set()
    for case, _ in generated.cases(["pink"] * ("pink" in edited)):
        before, after = outcome(old, case), outcome(new, case)
        if before and after:
            expected |= {(name, before[name][0], after[name][0]) for name in before if before[name] != after[name]}
        elif before or after:
            expected.add((None, before is None, after is None))
    behaviour, found = differences(old, new), set()
    for each in behaviour.differences:
        before, after = outcome(old, each.case), outcome(new, each.case)
        if each.goal is None:
            assert (before is None, after is None) == (bool(each.old.refusal), bool(each.new.refusal))
            found.add((None, before is None, after is None))
        else:
            stated = [(t.spell(own.value), own.certainty) for own in (each.old, each.new)]
            assert [before[each.goal], after[each.goal]] == stated
            found.add((each.goal, before[each.goal][0], after[each.goal][0]))
    assert not behaviour.unanalysed and found <= expected, generated.text
    for name in {name for name, _, _ in expected}:
        is_listed = name is None or isinstance(new.attribute(name).type, t.Choice | t.Boolean)
        count, most = (sum(each[0] == name for each in own) for own in (found, expected))
        assert count == min(most, MOST_CHANGES if is_listed else MOST_AMOUNTS), generated.text
