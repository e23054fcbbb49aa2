"""The corners of the recognise-act cycle that random programs seldom reach."""

import pytest

import rulewright
from rulewright import CaseError

DECLARED = "relation a(x: integer) relation b(x: integer) relation c(x: integer) relation ab(x: integer, y: integer)\n"
UNBLOCKED = 'rule when a(?x) and not ab(?x, _) do say "" + ?x'


def filled(rules, saved=None, **facts):
    memory = rulewright.loads(DECLARED + rules).memory(saved)
    for relation, rows in facts.items():
        memory.add_many(relation, rows)
    return memory


def heard(memory):
    memory.run()
    said = " ".join(memory.said)
    memory.said.clear()
    return said


@pytest.mark.parametrize(
    "rule",
    [
        'when b(?y) and a(?x) and ?x * ?y > 0 do say "" + ?x',
        'when b(?y) and a(?x) do say "" + (?x * ?y - 3 * ?x)',
    ],
    ids=["in a test", "in an action"],
)
@pytest.mark.parametrize("fault", [0, 2])
def test_a_run_goes_on_where_it_failed_once_the_fact_at_fault_is_gone(rule, fault):
    numbers = [3, 2, 1]
    numbers.insert(3 - fault, 2**62)
    memory = filled(f'rule {rule} rule when b(_) do say "last"', a=numbers, b=[4])
    for _ in range(2):
        with pytest.raises(CaseError, match="64 bits"):
            memory.run()
    memory.remove("a", 2**62)
    assert heard(memory) == "1 2 3 last"


def test_matches_seeded_at_two_patterns_fire_pattern_by_pattern():
    memory = filled('rule when a(?z) and b(?x) and b(?y) do say "" + ?z + ?x + ?y', a=[1, 2], b=[1, 2])
    assert heard(memory) == "222 221 212 122 121 112 211 111"


def test_productions_with_different_constants_fire_in_the_order_of_the_file():
    patterns = ["ab(1, _)", "ab(_, _)", "ab(1, _)", "ab(_, 2)", "ab(_, _)"]
    rules = " ".join(f'rule when {pattern} do say "{at}"' for at, pattern in enumerate(patterns))
    assert heard(filled(rules, ab=[(1, 2)])) == "0 1 2 3 4"


def test_a_seed_fires_every_match_though_its_last_pattern_has_one_fact():
    rule = 'rule when c(_) and a(?x) and ab(?x, _) do say "" + ?x'
    assert heard(filled(rule, a=[1, 2], ab=[(1, 0), (2, 0)], c=[0])) == "2 1"


def test_a_firing_can_block_the_later_matches_of_its_own_seed():
    assert heard(filled('rule when b(_) and a(?x) and not c(0) do assert c(0), say "" + ?x', a=[1, 2], b=[0])) == "2"


def test_a_fact_that_the_same_firing_has_retracted_is_not_modified():
    memory = filled("rule when ?a is a(1) do retract a(1), modify ?a(x: 5)", a=[1])
    assert (memory.run(), memory.facts("a")) == (1, [])


@pytest.mark.parametrize(("runs_between", "said"), [(True, "1"), (False, "")])
def test_a_match_fires_again_only_if_it_was_blocked_between_firings(runs_between, said):
    memory = filled(UNBLOCKED, a=[1])
    assert heard(memory) == "1"
    memory.add("ab", (1, 0))
    if runs_between:
        memory.run()
    memory.remove("ab", (1, 0))
    assert heard(memory) == said


def test_a_match_returns_when_its_last_blocker_is_a_passing_one():
    memory = filled(UNBLOCKED, a=[1], ab=[(1, 0)])
    assert heard(memory) == ""
    memory.add("ab", (1, 5))
    memory.remove("ab", (1, 0))
    memory.remove("ab", (1, 5))
    assert heard(memory) == "1"


def test_a_blank_blocks_every_match_until_it_goes():
    memory = filled(UNBLOCKED, a=[1])
    assert heard(memory) == "1"
    memory.add_many("ab", [(None, 0)])
    memory.add("a", 2)
    assert heard(memory) == ""
    memory.remove("ab", (None, 0))
    assert heard(memory) == "2 1"


@pytest.mark.parametrize(
    ("condition", "relation", "blocker", "said"),
    [
        ("not ab(?x, ?x)", "ab", (1, None), "1"),
        ("not ab(?x, 7)", "ab", (None, 7), "2 1"),
        ("not ab(?x, 7)", "ab", (None, 8), ""),
        ("not ab(?x, 7)", "ab", (2, None), "2"),
        ("not c(?x)", "ab", (1, None), "1"),
        ("?y = ?x + 1 and not b(?y)", "b", (2,), "1"),
    ],
)
def test_only_the_matches_that_a_fact_blocked_or_left_undecided_fire_again(condition, relation, blocker, said):
    rules = f'rule if ab(?x, ?y) and ?y > 0 then c(?x) rule when a(?x) and {condition} do say "" + ?x'
    memory = filled(rules, a=[1, 2])
    assert heard(memory) == "2 1"
    memory.add(relation, blocker)
    assert heard(memory) == ""
    memory.remove(relation, blocker)
    assert heard(memory) == said


def test_a_blank_that_comes_and_goes_between_runs_causes_no_lapse():
    memory = filled(UNBLOCKED, a=[1])
    assert heard(memory) == "1"
    memory.add("ab", (None, 0))
    memory.remove("ab", (None, 0))
    assert heard(memory) == ""


@pytest.mark.parametrize("condition", ["not b(?y)", "count(b(_)) = 0 and (?y > 0 or not b(_))"])
def test_a_match_with_a_blank_fires_when_what_blocked_it_goes(condition):
    memory = filled(f'rule when ab(?x, ?y) and {condition} do say "" + ?x', ab=[(1, None)], b=[5])
    assert heard(memory) == ""
    memory.remove("b", (5,))
    assert heard(memory) == "1"


def test_a_blank_that_a_production_asserts_blocks_too():
    memory = filled(f"rule priority 1 when b(?x) do assert ab(?x, 0) {UNBLOCKED}", a=[1], b=[(None,)])
    assert heard(memory) == ""


@pytest.mark.parametrize(
    ("test", "said"), [("?y + 1 > 0", "1"), ("?y = unknown", "2"), ("(?y > 0 or ?x = 2)", "2 1"), ("?y <> ?x", "1")]
)
def test_a_blank_passes_only_a_test_that_can_do_without_it(test, said):
    assert heard(filled(f'rule when ab(?x, ?y) and {test} do say "" + ?x', ab=[(1, 5), (2, None)])) == said


def test_a_production_may_have_more_patterns_than_python_has_nested_loops():
    chain = " and ".join(f"ab(?x{at}, ?x{at + 1})" for at in range(24))
    memory = filled(f'rule when a(?x0) and {chain} do say "" + ?x24', ab=[(at, at + 1) for at in range(24)])
    memory.add("a", 0)
    assert heard(memory) == "24"


def test_a_long_queue_is_taken_newest_first_while_it_changes():
    memory = filled('rule when b(_) and ?a is a(?x) do say "" + ?x, retract ?a, retract a(?x - 1)', a=range(200), b=[0])
    assert heard(memory).split() == list(map(str, range(199, 0, -2)))


def test_each_of_many_constants_wakes_only_its_own_production():
    rules = " ".join(f'rule when ?t is ab({at}, _) do modify ?t(x: {at + 1}), say "{at}"' for at in range(12))
    assert heard(filled(rules, ab=[(5, 0), (10, 1)])) == "10 11 5 6 7 8 9 10 11"


# ---- Restoring


def saved(tmp_path, rules, **facts):
    memory = filled(rules, **facts)
    memory.run()
    memory.said.clear()
    memory.save(tmp_path / "memory.json")
    return tmp_path / "memory.json"


def test_a_new_production_fires_once_for_a_fact_added_after_restoring(tmp_path):
    old = "rule when c(_) do halt"
    memory = filled(f'{old} rule when a(?x) do say "" + ?x', saved(tmp_path, old, a=[1]), a=[2])
    assert heard(memory) == "2 1"


@pytest.mark.parametrize("before", ["", "rule if c(?x) then a(?x)"])
def test_a_production_fires_for_what_a_new_rule_concludes_and_for_nothing_else(before, tmp_path):
    old = f'{before} rule when a(?x) do say "" + ?x'
    assert heard(filled(f"{old} rule if b(?x) then a(?x)", saved(tmp_path, old, a=[1], b=[2]))) == "2"


def test_what_fired_before_saving_fires_again_once_a_blank_has_blocked_it(tmp_path):
    memory = filled(UNBLOCKED, saved(tmp_path, UNBLOCKED, a=[1]), ab=[(None, 0)])
    assert heard(memory) == ""
    memory.remove("ab", (None, 0))
    assert heard(memory) == "1"
