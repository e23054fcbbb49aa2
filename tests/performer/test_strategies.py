"""What results say beside the value, and knowledge bases of awkward shapes."""

import rulewright


def test_a_tie_goes_to_the_value_declared_first_and_is_flagged():
    kb = rulewright.loads("""
        input x: boolean goal g: {a, b, c} by noisy_or
        rule if true then g = b cf 0.28 rule if true then g = c cf 0.1
        rule if true then g = a cf 0.1 rule if true then g = a cf 0.2 rule maybe if x then g = c
    """)
    g = kb.run({})["g"]
    assert (g.value, g.tied, g.undecided, g.needs) == ("a", True, ["maybe"], ["x"])
    assert g.candidates == [("a", 0.28), ("b", 0.28), ("c", 0.1)]


def test_certain_evidence_on_both_sides_cancels():
    kb = rulewright.loads("goal g: boolean by mycin rule if true then g rule if true then g cf -1")
    assert kb.run({})["g"].value is False


def test_a_vote_against_lets_another_value_win():
    kb = rulewright.loads("input x: boolean goal spam: boolean by vote rule if x then spam weight -2")
    assert kb.run({"x": True})["spam"].value is False


def test_many_collects_and_an_override_replaces():
    kb = rulewright.loads("""
        input x: boolean input y: boolean input stop: boolean
        goal tags: many {a, b, c} goal has_c: boolean
        rule if x then tags = {a, b} cf 0.6 rule if y then tags = c
        rule override if stop then tags = {} rule if [tags = c] then has_c
    """)
    assert kb.run({"x": True, "y": True, "stop": False}).answers == {"tags": ["a", "b", "c"], "has_c": True}
    assert kb.run({"x": True, "stop": False}).answers == {"tags": ["a", "b"], "has_c": None}
    assert kb.run({"x": True, "y": True, "stop": True}).answers == {"tags": [], "has_c": False}


def test_a_tree_node_leaves_a_test_of_its_child_open():
    kb = rulewright.loads("input s: {home {house, flat}, boat} goal g: boolean rule if [s = flat] then g")
    assert [kb.run({"s": s})["g"].value for s in ("flat", "house", "home")] == [True, False, None]
    assert kb.run({"s": "home"})["g"].needs == ["s"]


def test_attributes_of_different_choices_compare_by_value():
    kb = rulewright.loads("input a: {x, y} input b: {z, Y} goal g: boolean rule if a = b then g")
    assert [row["g"] for row in kb.run_table([{"a": "y", "b": "y"}, {"a": "x", "b": "z"}])] == [True, False]


def test_names_and_values_never_become_code():
    name, value = "x); raise SystemExit #{0}", '"+__import__("os").abort()+"\n\''
    quoted = value.replace('"', '\\"').replace("\n", "\\n")
    kb = rulewright.loads(f'input `{name}`: symbol goal g: symbol rule if `{name}` = "{quoted}" then g = "{quoted}"')
    assert kb.run({name: value})["g"].value == kb.run_table({name: [value]})["g"][0] == value


def test_a_chain_two_thousand_deep():
    chain = "".join(f"derived a{at}: boolean rule if a{at - 1} then a{at}\n" for at in range(1, 2000))
    kb = rulewright.loads(f"goal g: boolean rule if a1999 then g\n{chain}input a0: boolean")
    assert kb.run({"a0": True})["g"].value is True
    assert kb.run({})["g"].needs == ["a0"]
    assert kb.run_table({"a0": [True, False]})["g"].tolist() == [True, False]
    assert (
        len(kb.run({"a0": True}).how().to_list()) == len(kb.run({"a0": False}).why_not("g").to_list()) // 2 + 1 == 2001
    )
    assert str(kb.consult().why()).endswith("so a0 is asked")


def test_thousands_of_rules_for_one_goal_and_a_long_sum():
    rules = "".join(f"rule r{at} if [x = {at}] then g = {at}\n" for at in range(3000))
    total = " + ".join("x" * 1500)
    kb = rulewright.loads(
        f"input x: integer goal g: integer goal total: integer {rules} rule if true then total = {total}"
    )
    assert kb.run({"x": 2999}).answers == {"g": 2999, "total": 2999 * 1500}
    assert kb.run({})["g"].value is None
    assert kb.run_table({"x": [2999, 7]})["g_rules"].tolist() == ["r2999", "r7"]


def test_a_table_longer_than_one_pass():
    kb = rulewright.loads(
        "input x: integer goal g: integer by sum rule odd if x > 5 then g = x rule late if x > 140000 then g = 1"
    )
    table = kb.run_table({"x": range(150_000)})
    assert [(table["g"][at], table["g_rules"][at]) for at in (0, 6, 149_999)] == [
        (0, ""),
        (6, "odd"),
        (150_000, "odd; late"),
    ]
