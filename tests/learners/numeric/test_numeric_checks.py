"""The classic problem of each method, with its columns renamed and shuffled."""

import re

import numpy as np
import pytest

import rulewright
from rulewright.critic.examples import read_examples
from rulewright.learners.auto.target import Target
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.hypersphere import Locate, Trainer, most_locates
from rulewright.learners.numeric.machine import trained
from rulewright.learners.numeric.rulestorm import expanded
from rulewright.learners.numeric.tabulation import coefficients
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

AIRCRAFT = {
    "speed": [2443, 2445, 2200, 2036],
    "load": [20185, 28800, 267000, 118000],
    "kind": ["fighter", "fighter", "bomber", "bomber"],
}


def held_out(generate, learner, rows, **options):
    """What is learned from generated rows, and its accuracy on others. The answer is the last column generated."""
    seen, unseen = (generate(np.random.default_rng(seed), rows) for seed in (1, 2))
    order = np.random.default_rng(3).permutation(len(seen))
    seen, unseen = ({f"c{order[at]}": table[at] for at in order.argsort()} for table in (seen, unseen))
    kb = rulewright.learn(seen, f"c{order[-1]}", learner, folds=0, **options)
    return kb, rulewright.loads(kb.text).evaluate(unseen).accuracy


def parity(columns, bits=2, noise=0.0):
    def generate(random, rows):
        values = random.random((columns, rows)) < 0.5
        return [*values, np.logical_xor.reduce([*values[:bits], random.random(rows) < noise])]

    return generate


def rings(count):
    def generate(random, rows):
        ring, angle = random.integers(0, count, rows), random.uniform(0, 2 * np.pi, rows)
        radius = ring + 1 + random.normal(0, 0.1, rows)
        return [radius * np.cos(angle), 500 + 100 * radius * np.sin(angle), random.random(rows), ring % 2 == 0]

    return generate


def test_the_perceptron_separates_fighters_from_bombers_as_the_published_weights_do():
    published = rulewright.loads("""
        input speed: number input load: number goal kind: {fighter, bomber} default bomber
        rule if 640 + speed - 0.0566 * load > 0 then kind = fighter""")
    learned = rulewright.learn(AIRCRAFT, "kind", "perceptron", folds=0)
    assert published.evaluate(AIRCRAFT).accuracy == learned.evaluate(AIRCRAFT).accuracy == 1
    assert "by vote" in learned.text


def test_the_perceptron_finds_a_planted_plane_and_drops_the_other_columns():
    def generate(random, rows):
        values = random.normal(size=(6, rows))
        return [*(values * [[1], [1000], [0.001], [1], [1], [1]]), values[0] + 2 * values[1] - values[2] > 0.5]

    kb, accuracy = held_out(generate, "perceptron", 400)
    assert accuracy > 0.97
    assert kb.text.count("rule by_") == 3


def test_pandemonium_learns_exclusive_or_and_the_perceptron_says_that_it_cannot():
    kb, accuracy = held_out(parity(8), "pandemonium", 200)
    assert accuracy == 1
    assert "let demon_1" in kb.text and "by vote" in kb.text
    kb, accuracy = held_out(parity(8), "perceptron", 200)
    assert accuracy < 0.65
    assert "--with pandemonium" in " ".join(kb.report.notes)


@pytest.mark.parametrize("learner", ["pandemonium", "rulestorm", "signature", "wisard", "nearest"])
def test_the_four_rows_of_exclusive_or_are_enough(learner):
    table = {"a": ["on", "on", "off", "off"], "b": ["on", "off", "on", "off"], "y": ["same", "not", "not", "same"]}
    assert rulewright.learn(table, "y", learner, folds=0).report.training_accuracy == 1


def test_rulestorm_finds_parity_among_noise_columns_and_writes_it_as_one_equivalence():
    kb, accuracy = held_out(parity(22, noise=0.05), "rulestorm", 400)
    assert accuracy > 0.92
    assert len(re.findall(r"^let .*\] (=|<>) \[", kb.text, re.MULTILINE)) == kb.text.count("\nlet ") == 1


def test_rulestorm_pairs_its_pairs():
    def generate(random, rows):
        values = random.random((10, rows)) < 0.5
        return [*values, (values[0] & values[1]) ^ values[2]]

    assert held_out(generate, "rulestorm", 300)[1] == 1


@pytest.mark.parametrize("learner", ["nearest", "hypersphere"])
@pytest.mark.parametrize("count", [2, 3])
def test_a_ring_inside_a_ring(learner, count):
    kb, accuracy = held_out(rings(count), learner, 400)
    assert accuracy > 0.96
    assert learner == "nearest" or kb.report.rules <= 2 * count - 2


def test_there_are_no_more_locates_than_a_tenth_of_the_rows_for_each_parameter():
    def chequers(random, rows):
        across, down = random.uniform(0, 4, (2, rows))
        return [across, down, (across // 1 + down // 1) % 2 == 0]

    kb, _ = held_out(chequers, "hypersphere", 150, features=2)
    dimensions = kb.text.count("\nlet ") - kb.report.rules
    assert 0 < kb.report.rules <= 150 / (10 * (dimensions + 1))
    assert "--locates" in " ".join(kb.report.notes)
    assert (most_locates(900, 2, 2), most_locates(20, 9, 4)) == (30, 3)


def test_signature_tables_beat_the_perceptron_where_features_interact_and_form_layers():
    def generate(random, rows):
        values = random.random((8, rows)) < 0.5
        pairs = values[0:6:2] ^ values[1:6:2]
        return [*values, pairs.sum(axis=0) >= 2]

    kb, accuracy = held_out(generate, "signature", 600, width=2)
    assert accuracy == 1
    assert held_out(generate, "perceptron", 600)[1] < 0.65
    assert re.search(r"^  \[for_\w+ +\| for_", kb.text, re.MULTILINE)


def test_a_signature_cell_is_agreements_less_disagreements_over_both():
    assert coefficients(np.array([[1.0, 3.0], [5.0, 0.0]])).tolist() == [0.5, -1]
    table = {"x": ["a"] * 40 + ["b"] * 80, "y": ["p"] * 30 + ["q"] * 82 + ["p"] * 8}
    text = rulewright.learn(table, "y", "signature", folds=0).text
    assert re.search(r"\[a *\] then 0.5 +evidence 30/40", text)
    assert re.search(r"\[(b|<> a) *\] then -0.8 +evidence 72/80", text)


def test_wisard_reads_handwritten_digits():
    digits = pytest.importorskip("sklearn.datasets").load_digits()
    is_seen = np.random.default_rng(0).random(len(digits.data)) < 0.7
    seen, unseen = (
        {f"pixel_{at}": digits.data[rows, at] for at in range(64)} | {"digit": digits.target[rows]}
        for rows in (is_seen, ~is_seen)
    )
    kb = rulewright.learn(seen, "digit", "wisard", folds=0)
    assert kb.evaluate(unseen).accuracy > 0.85
    assert "by vote" in kb.text


def test_tuples_of_two_bits_make_tables_of_two_columns():
    kb, accuracy = held_out(parity(6), "wisard", 200, tuple_size=2)
    assert accuracy == 1
    assert max(line.count("|") for line in kb.text.splitlines()) == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_boltzmann_machine_passes_four_patterns_through_two_hidden_units(seed):
    patterns = np.eye(4, dtype="f4")
    inputs = np.vstack([np.ones(4, dtype="f4"), patterns])
    machine = trained(inputs, Target(np.arange(4), np.ones(4), 4), 2, 30, np.random.default_rng(seed))
    codes = (machine.hidden(inputs, patterns)[1:].T > 0).tolist()
    assert sorted(codes) == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert machine.chances(inputs).argmax(axis=0).tolist() == [0, 1, 2, 3]
    settled = machine.annealed(np.repeat(inputs, 200, axis=1))
    assert (settled * np.repeat(patterns, 200, axis=1)).sum() / 800 > 0.7


def test_the_encoder_is_written_as_rules_that_say_how_often_they_agree():
    table = {f"unit_{at}": [at == row for row in range(4)] for at in range(4)} | {"out": list("abcd")}
    kb = rulewright.learn(table, "out", "boltzmann", hidden=2, folds=0)
    assert kb.report.training_accuracy == 1
    assert "agree with the machine on 4 of the 4 rows" in " ".join(kb.report.notes)


def test_rules_that_are_too_few_to_follow_the_machine_say_so():
    kb, _ = held_out(parity(3), "boltzmann", 200, max_conditions=2)
    agreed = int(re.search(r"agree with it on (\d+) of the 200 rows", kb.text)[1])
    assert "itself gets 200 of" in " ".join(kb.report.notes)
    assert agreed == pytest.approx(200 * kb.report.training_accuracy) and agreed < 180


def test_a_vote_that_several_memories_make_is_written_once_with_their_sum():
    def learned(memories):
        random = np.random.default_rng(0)
        table = {f"x{at}": random.random(300) < 0.5 for at in range(5)}
        table["y"] = table["x0"] | (table["x1"] & table["x2"]) | (table["x3"] & table["x4"])
        return rulewright.learn(table, "y", "wisard", folds=0, tuple_size=3, memories=memories)

    kb = learned(30)
    assert not kb.check().findings
    assert kb.report.training_accuracy == 1
    assert max(map(int, re.findall(r"weight (\d+)", kb.text))) > 10


def test_pandemonium_may_list_hundreds_of_values_in_one_test():
    makes = np.random.default_rng(0).integers(0, 240, 3000)
    table = {"make": [f"m{each}" for each in makes], "y": makes % 2 == 0}
    assert rulewright.learn(table, "y", "pandemonium", folds=0).report.training_accuracy > 0.98


def test_nearest_keeps_a_prototype_for_each_of_many_classes():
    places = np.arange(64).repeat(4)
    table = {"across": places % 8, "down": places // 8, "y": [f"k{each}" for each in places]}
    assert rulewright.learn(table, "y", "nearest", folds=0).report.rules > 60


def test_what_a_sphere_saves_is_what_is_lost_without_it():
    random = np.random.default_rng(0)
    target = Target(random.integers(0, 3, 50), random.uniform(0.5, 1.5, 50), 3)
    trainer = Trainer(None, np.zeros((50, 1)), target, 1, random)
    locates = [Locate(None, 0, at % 3, random.random(50) < 0.3) for at in range(5)]
    without = [trainer.errors(locates[:at] + locates[at + 1 :]) - trainer.errors(locates) for at in range(5)]
    assert trainer._losses(locates) == pytest.approx(without)


def test_an_equivalence_is_scored_on_the_rows_where_both_hold_and_where_neither_does():
    values = np.random.default_rng(0).random((3, 200)) < 0.5
    table = {"a": values[0], "b": values[1], "c": values[2], "y": values[0] == values[1]}
    encoding = Encoding(read_examples(as_table(table, Reading()), "y"), blanks=False)
    pool = list(encoding.bits(evenly=True))
    (best,) = expanded(pool, len(pool), np.arange(200), encoding.target, 1)
    assert best.connective == "=" and (best.values() == table["y"]).all()
