"""cluster and memory, and the task that they share."""

import json
import random

import pytest

import rulewright
from rulewright import LearnerError, TableError
from rulewright.learners.memory.concepts import GeneralisationMemory, Instance
from tests.support.planted.unlabelled_table import cases, problem

both = pytest.mark.parametrize("learner", ["cluster", "memory"])


def grouped(table, learner="cluster", target=None, **options):
    return rulewright.learn(table, target, learner, **{"folds": 0} | options)


@pytest.mark.parametrize("seed", range(3))
def test_cluster_recovers_the_four_soybean_diseases(tables, seed):
    kb = grouped(tables / "soybean-small.csv", target="class", seed=seed)
    assert (kb.report.scores["groups"], kb.report.accuracy) == (4, 1)
    assert "class" not in kb.inputs


@both
@pytest.mark.parametrize("seed", range(1, 5))
def test_planted_groups_under_other_names(learner, seed):
    planted = problem(seed)
    assert planted.is_solved_by(planted.learn(learner))


@both
def test_noise_is_not_divided(learner):
    chance = random.Random(0)
    table = {name: chance.choices("uvw", k=300) for name in "abcd"} | {"e": [chance.random() for _ in range(300)]}
    report = grouped(table, learner).report
    assert report.scores["groups"] == 1
    assert "No grouping" in report.notes[0]


@both
@pytest.mark.parametrize(
    "table", [{"x": [1]}, {"x": [1, 1, 1]}, {"x": [None, "a"], "y": [1e299, -1e299]}, {"x": [None]}]
)
def test_tables_with_next_to_nothing_in_them(learner, table):
    assert grouped(table, learner, folds=2).run({})["cluster"].value == "group_1"


def test_clouds_of_numbers_and_a_row_that_can_only_be_placed_so_far():
    chance = random.Random(0)
    centres = [(0, 0, 0), (0, 0, 20), (90, 90, 0), (90, 90, 20)] * 40
    table = [{name: chance.gauss(at, 1) for name, at in zip("xyz", centre, strict=True)} for centre in centres]
    kb = grouped(table, branches=2)
    found = [row["cluster"] for row in kb.run_table(table)]
    assert len(set(found)) == 4 and found == found[:4] * 40
    assert kb.run({"x": 0, "y": 0})["cluster"].value == found[0].rpartition("_")[0]
    assert grouped(table, groups=2).report.scores["groups"] == 2


def test_one_counter_example_removes_nothing_and_several_remove_only_what_they_contradict():
    usual, odd = Instance(0b001111, 0b110000), Instance(0b010111, 0b101000)
    memory = GeneralisationMemory(likeness=0.65, confidence=0.75, depth=1)
    for instance in (usual, usual, odd):
        memory.add(instance)
    (concept,) = memory.root.children
    assert (concept.features, concept.confidence(3)) == (0b1111, pytest.approx(2 / 3))
    memory.add(odd)
    assert (memory.root.children, concept.features) == ([concept], 0b0111)


def test_memory_places_a_row_that_lacks_any_one_feature_or_has_a_blank():
    rows = list(cases(0, 90, slips=0))
    rows[5]["shape"] = rows[7]["size"] = None
    kb = grouped(rows, "memory")
    usual = kb.run(rows[0])["cluster"].value
    assert usual is not None
    for change in ({"colour": "colour_1"}, {"skin": "skin_2"}, {"shape": None}, {"size": None}):
        assert kb.run(rows[0] | change)["cluster"].value == usual


def test_a_file_gives_its_types_and_definitions_and_keeps_its_own_rules():
    mine = "input size: number 0..\nlet double = size * 2\ngoal big: boolean\nrule mine if double > 70 then big\n"
    first = grouped(list(cases(0, 90)), into=rulewright.loads(mine))
    assert all(line in first.text for line in mine.splitlines())
    other = [row | {"noise": "new"} for row in cases(1, 90) if row["size"] < 40]
    again = grouped(other, into=first)
    assert again.report.scores["groups"] == 2 and "group_3" not in again.text and "w, new}" in again.text


def test_refusals():
    with pytest.raises(TableError, match="already a column cluster"):
        grouped({"cluster": [1, 2]})
    with pytest.raises(TableError, match="no rows"):
        grouped({"x": []})
    with pytest.raises(LearnerError, match="within one task"):
        rulewright.compare({"x": [1, 2]}, "x", ["id3", "cluster"])
    with pytest.raises(LearnerError, match="--target"):
        rulewright.learn({"x": [1, 2]})


def test_from_the_command_line(cli, here):
    rows = [row | {"kind": "abc"[at % 3]} for at, row in enumerate(cases(0, 60, slips=0))]
    (here / "t.json").write_text(json.dumps(rows))
    status, out, _ = cli("learn", "t.json", "--with", "cluster", "--ignore", "kind", "--folds", 2, "-o", "t.kb")
    assert status == 0 and "100.0% of the rows into 3 groups" in out
    assert cli("learn", "t.json", "--with", "memory", "--target", "kind", "--folds", 0, "-o", "t.kb")[0] == 2
    status, out, _ = cli("compare", "t.json", "--task", "unlabelled-table", "--target", "kind", "--folds", 2, "--json")
    ranking = json.loads(out)["ranking"]
    assert {each["learner"] for each in ranking} == {"cluster", "memory"}
    assert ranking[0]["scores"]["accuracy"] == 1


def test_many_idle_columns_do_not_hide_a_division():
    chance = random.Random(0)
    table = {f"x{at}": [chance.gauss(8 * (at < 8) * (row % 2), 1) for row in range(400)] for at in range(100)}
    assert grouped(table, branches=2, depth=1).report.scores["groups"] == 2


@both
def test_a_value_tree_counts_once_and_a_column_keeps_its_name(learner):
    mine = rulewright.loads("input colour: {warm {colour_0, colour_1}, colour_2}")
    kb = grouped([row | {"group_1": 1} for row in cases(0, 90, slips=0)], learner, into=mine)
    assert "{kind_1, kind_2, kind_3}" in kb.text and kb.text.count("[colour = colour_2]") <= 1


def test_a_row_in_no_group_is_declared_to_be_meant():
    rows = [{"size": 10 * (at % 2) + at / 100, "tint": "ab"[at % 2], "form": "cd"[at % 2]} for at in range(40)]
    kb = rulewright.learn(rows, learner="memory", folds=0)
    assert "default unknown" in kb.text and kb.run({})["cluster"].value is None
