"""Each method on its classic problem, and on generated ones with a planted answer."""

import itertools

import pytest

import rulewright
from benchmarks import scenes
from benchmarks.structured import trains
from examples.generate_spectra import simulate
from rulewright import LearnerError
from rulewright.language.printer import render
from rulewright.learners.structured import Induce
from tests.conftest import ROOT
from tests.support.planted.problem import disguise

ARCHES = ROOT / "examples" / "arches.kb"


def conditions(kb):
    return [render(clause.rule.syntax.condition) for clause in kb.program.goals[0].clauses]


def test_induce_finds_the_short_closed_car(tables):
    kb = trains(tables / "trains-cars.csv")
    assert conditions(kb) == ["car(length: short, shape: closed)"]
    assert "direction = east evidence 5/5" in kb.text


def test_winston_learns_the_arch():
    kb = rulewright.learn(ARCHES, learner="winston", folds=0)

    def is_arch(top="wedge", posts="xy", **more):
        blocks = [("z", top), ("x", "brick"), ("y", "brick"), ("w", "ball")]
        return kb.run({"block": blocks, "supports": [(post, "z") for post in posts], "beside": []} | more)["arch"].value

    assert is_arch("wedge") and is_arch("brick") and is_arch(beside=[("w", "x")])
    assert not (is_arch("cylinder") or is_arch(posts="x") or is_arch(beside=[("y", "x")]))
    assert ", prism)" in conditions(kb)[0]
    links = {step.claim.partition("(")[0]: step.note for step in kb.report.sketch.children[0].children}
    assert links["must not: touches"] == "unlike posts together"
    assert links["must: supports"] == "unlike lintel on one post"


def test_winston_backtracks_from_a_match_that_a_later_example_spoils():
    text = """relation block(name: symbol, colour: {red, blue, green}, size: {big, small}, shape: {cube, ball})
    goal g: boolean
    test "1" given block(a, red, big, cube) expect g
    test "2" given block(a, blue, big, cube), block(b, red, small, ball) expect g
    test "3" given block(a, green, big, cube) expect not g
    test "4" given block(a, blue, big, cube) expect not g
    """
    assert conditions(rulewright.learn(rulewright.loads(text), learner="winston", folds=0)) == ["block(colour: red)"]
    with pytest.raises(LearnerError, match="--with induce"):
        rulewright.learn(rulewright.loads(text), learner="winston", folds=0, backtracks=0)


def tower(*blocks):
    facts = [f"{word}(b{at})" for at, block in enumerate(blocks) for word in block.split()]
    return ", ".join([*facts, *(f"on(b{at}, b{at + 1})" for at in range(len(blocks) - 1))])


def test_vere_finds_the_exception_to_the_exception():
    shapes, colours = ["cube", "sphere", "pyramid"], ["green", "blue", "yellow", "red"]
    positives = [["green sphere"], ["blue pyramid"], ["yellow cube"], ["green cube", "red cube"]]
    negatives = [["blue sphere"], ["yellow cube", "blue cube"], ["blue cube"]]
    lines = [f"relation {word}(x: symbol)" for word in shapes + colours]
    lines += ["relation on(top: symbol, base: symbol)", "goal p: boolean"]
    lines += (f'test "P{at}" given {tower(*own, "green cube")} expect p' for at, own in enumerate(positives))
    lines += (f'test "N{at}" given {tower(*own, "green cube")} expect not p' for at, own in enumerate(negatives))
    lines.append(f'test "N" given {tower("green sphere", "blue cube")} expect not p')
    kb = rulewright.learn(rulewright.loads("\n".join(lines)), learner="vere", folds=0)
    assert conditions(kb) == [
        "on(?part, ?part2) and cube(?part2) and green(?part2) and not (blue(?part) and not pyramid(?part))"
    ]
    for top, base in itertools.product(itertools.product(colours, shapes), repeat=2):
        facts = {word: ["x"] * (word in top) + ["y"] * (word in base) for word in shapes + colours}
        expected = base == ("green", "cube") and (top[0] != "blue" or top[1] == "pyramid")
        assert kb.run(facts | {"on": [("x", "y")]})["p"].value is expected


def test_dendral_recovers_cleavage_rules_from_simulated_noisy_spectra():
    atoms, bonds, peaks = simulate(50, seed=5)
    kb = rulewright.learn(peaks, "mass", "dendral", spectra=True, facts={"atom": atoms, "bond": bonds}, folds=0)
    assert len(conditions(kb)) == 2
    atoms, bonds, peaks = simulate(5, seed=6, lost=0, stray=0)
    cases = [{"molecule": f"m{at}", "mass": mass} for at in range(1, 6) for mass in range(12, 170)]
    cases = {name: [case[name] for case in cases] for name in cases[0]}
    facts = {name: {h: [row[h] for row in rows] for h in rows[0]} for name, rows in (("atom", atoms), ("bond", bonds))}
    answers = kb.run_table(cases, facts=facts, key="molecule")["peak"]
    predicted = set(itertools.compress(zip(*cases.values(), strict=True), answers))
    whole = {row["molecule"]: row["mass"] for row in peaks}
    assert predicted == {(row["molecule"], row["mass"]) for row in peaks} - set(whole.items())


@pytest.mark.parametrize(
    ("learner", "concept", "noise"),
    [
        ("induce", scenes.either, 0.04),
        ("induce", scenes.unless, 0),
        ("vere", scenes.either, 0),
        ("winston", scenes.chain, 0),
    ],
)
def test_a_planted_concept_in_disguised_tables(learner, concept, noise):
    names = disguise(scenes.COLUMNS, 1)
    parts, links = scenes.tables(scenes.scenes(concept, 160, 1, (4, 8), noise), names)
    kb = rulewright.learn(parts, names["kind"], learner, facts={"on": links}, folds=0)
    assert scenes.accuracy(kb, scenes.scenes(concept, 60, 2, (4, 8)), names) >= 0.98


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["vere", "winston"])
def test_noise_is_refused_with_the_name_of_a_learner_that_bears_it(learner):
    parts, _ = scenes.tables(scenes.scenes(scenes.one_part, 40, 1, noise=0.2))
    with pytest.raises(LearnerError, match="--with induce"):
        rulewright.learn(parts, "kind", learner, folds=0)


def test_answers_at_random_get_no_rule():
    parts, links = scenes.tables(scenes.scenes(scenes.one_part, 160, 1, noise=0.5))
    assert conditions(rulewright.learn(parts, "kind", "induce", facts={"on": links}, folds=0)) == []


@pytest.mark.parametrize("learner", ["induce", "vere", "winston", "dendral"])
def test_three_classes_one_class_and_one_example(learner):
    rows = [
        {"box": f"b{at}", "thing": thing, "size": size, "sort": ["plain", "toys", "tools"][at % 3]}
        for at in range(18)
        for thing, size in (("paper", at % 2), (["string", "doll", "saw"][at % 3], at % 5))
    ]
    assert rulewright.learn(rows, "sort", learner, example="box", folds=0).report.training_accuracy == 1
    for few in (rows[:2], rows[:2] + rows[6:8]):
        kb = rulewright.learn(few, "sort", learner, example="box")
        assert (conditions(kb), kb.report.training_accuracy) == ([], 1)


def test_dendral_finds_two_unlinked_parts_among_many():
    parts, _ = scenes.tables(scenes.scenes(scenes.two_apart, 160, 1, (15, 25)))
    kb = rulewright.learn(parts, "kind", "dendral", folds=0, parts=2)
    assert kb.report.training_accuracy == 1 and len(conditions(kb)) == 1


def test_induce_searches_each_of_many_classes_only_a_few_times(monkeypatch):
    searches, best = [], Induce._best
    monkeypatch.setattr(Induce, "_best", lambda *given: searches.append(1) or best(*given))
    rows = [
        {"box": f"b{at}", "thing": thing, "sort": f"k{at % 15}"}
        for at in range(60)
        for thing in ("paper", "x" * (at % 15 + 1))
    ]
    assert rulewright.learn(rows, "sort", "induce", example="box", folds=0).report.training_accuracy == 1
    assert len(searches) < 4 * 15


def test_the_concept_that_is_named_is_the_one_described():
    rows = [
        {"box": f"b{at}", "thing": own, "ok": ["no", "yes"][at % 2]} for at in range(6) for own in ("u", "vw"[at % 2])
    ]
    for concept, rule in ((None, "yes_1"), ("No", "no_1")):
        kb = rulewright.learn(rows, "ok", "winston", example="box", folds=0, concept=concept)
        assert [each.name for each in kb.program.rules] == [rule]
