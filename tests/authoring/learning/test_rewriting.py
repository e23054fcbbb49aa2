"""Theories with declarations, facts and productions of their own, written into new files and into old ones."""

import pytest

import rulewright
from rulewright.authoring.learning.learned import origin
from rulewright.authoring.learning.ownership import Ownership
from rulewright.authoring.learning.rewriting import Rewriting
from rulewright.errors import Source
from rulewright.language import syntax as s
from rulewright.language.parser import parse
from rulewright.learners.protocol import Options, Theory

LAYERS = """
let twice = x * 2
derived band: {low, high} default low
rule band_1 if twice > 10 then band = high
"""
WALKER = f"""{LAYERS}
relation message(code: integer)
fact message(1)
goal move: {{left, right}} default left
rule move_1 if [band = high] and message(2) then move = right
rule step_1 when message(1) and x > 3 do assert message(2)
rule step_2 when message(2) and x > 30 do assert message(3)
"""


def statements(text):
    return parse(Source("", text))


def written(theory, into="", goal="move", given="input x: number"):
    file = Ownership(rulewright.loads(into).program, goal)
    rewriting = Rewriting(file, lambda text: rulewright.loads(text).program)
    rewriting.write(statements(given), Theory(statements=statements(theory)))
    return rewriting.signed(origin(s.Name(goal), "toy", "here", {}, {}))


def test_all_kinds_of_statement_are_written_and_renewed():
    first = written(WALKER)
    assert rulewright.loads(first).run({"x": 6})["move"].value == "right"
    assert written(WALKER, first) == first
    other = WALKER.replace("> 10", "> 20").replace("x > 3 ", "x > 4 ").replace("fact message(1)", "fact message(5)")
    assert written(other, first) == written(other)
    assert "message" not in written("goal move: {left, right} default right", first)


def test_a_deleted_production_stays_out_and_an_edited_one_stays_in():
    first = written(WALKER)
    second = "rule step_2\n  when message(2) and x > 30\n  do assert message(3)\n"
    assert second in first
    assert "message(3)" not in written(WALKER, first.replace(second, ""))
    edited = first.replace("x > 30", "x > 50")
    assert rulewright.loads(edited).is_stale
    again = written(WALKER, edited)
    assert "x > 50" in again and "x > 30" not in again and "message_1" not in again


def test_what_a_person_relies_on_keeps_its_meaning():
    mine = written(WALKER) + "\ngoal alarm: boolean\nrule mine if [band = high] then alarm\n"
    again = rulewright.loads(written(WALKER.replace("> 10", "> 20"), mine)).run({"x": 6})
    assert (again["alarm"].value, again["move"].value) == (True, "left")


def test_a_relation_can_be_what_is_learned():
    theory, given = (
        "relation big(n: integer)  rule big_1 if item(?n) and ?n > 2 then big(?n)",
        "relation item(n: integer)",
    )
    first = written(theory, "", "big", given)
    assert written(theory, first, "big", given) == first
    assert not rulewright.loads(first).is_stale
    assert rulewright.loads(first.replace("> 2", "> 3")).is_stale


class Layered:
    def learn(self, examples, seed):
        rules = statements("rule yes_1 if [band = high] then y = yes")
        return Theory(rules, s.Default(s.Name("no")), statements=statements(f"{LAYERS} derived spare: boolean"))


@pytest.mark.parametrize("mine", ["", "input band: text\n"])
def test_a_learner_of_tables_may_write_layers(monkeypatch, mine):
    monkeypatch.setattr("rulewright.api.learning.make_learner", lambda name, given: (Layered(), Options()))
    table = {"x": list(range(12)), "y": ["no"] * 6 + ["yes"] * 6}
    first = rulewright.learn(table, "y", "id3", into=rulewright.loads(mine))
    assert first.report.accuracy == 1 and "spare" not in first.text
    assert rulewright.learn(table, "y", "id3", into=first).text == first.text


def test_rules_that_weigh_different_amounts_are_told_apart():
    card = """
    goal move: {left, right} by vote
    rule by_x if true then move = right weight 2 * x
    rule by_y if true then move = right weight 3 * y
    """
    given = "input x: number  input y: number"
    first = written(card, given=given)
    assert written(card, first, given=given) == first
    edited = written(card.replace("3 * y", "4 * y"), first.replace("2 * x", "7 * x"), given=given)
    assert "7 * x" in edited and "4 * y" in edited and "2 * x" not in edited
    deleted = written(card, first.replace("rule by_x\n  if true\n  then move = right weight 2 * x\n", ""), given=given)
    assert "by_x" not in deleted and "3 * y" in deleted


def test_a_comment_stays_beside_the_definition_that_it_is_about():
    remarked = written(WALKER).replace("x * 2", "x * 2 # both ways")
    again = written(WALKER.replace("x * 2", "x * 3"), remarked)
    assert "let twice = x * 2 # both ways" in again
    assert rulewright.loads(again).run({"x": 4})["move"].value == "right"


def test_a_goal_whose_values_were_renamed_is_refused_with_a_way_out():
    renamed = written(WALKER).replace("right", "east")
    with pytest.raises(rulewright.LearnerError, match=r"move is declared in your own words.*--goal"):
        written(WALKER.replace("[band = high]", "[band = low]"), renamed)


def test_an_edited_vote_over_learned_tables_gains_no_rival():
    def learned(edge, into=None):
        rows = [{"x": x, "y": "ab"[x > edge]} for x in range(40)]
        return rulewright.learn(rows, "y", "signature", folds=0, into=into).text

    edited = learned(10).replace("weight 1 ", "weight 1.5 ", 1)
    again = learned(15, rulewright.loads(edited))
    assert "weight 1.5 " in again and again.count("rule highest_coefficient") == 1
