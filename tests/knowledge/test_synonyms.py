"""Other words for declared values, and phrases."""

import polars as pl
import pytest

import rulewright
from rulewright.errors import CaseError, KnowledgeError

TEXT = """
input job: {work also "a job" {salaried also "on the payroll" or staff, freelance}, retired also 65}
input perks: many {car also auto, phone}
goal echo: {work {salaried, freelance}, retired}
goal drives: boolean
rule if true then echo = job
rule if [perks = car] then drives
"""


@pytest.mark.parametrize(
    ("said", "meant"), [("staff", "salaried"), ("On-the-Payroll", "salaried"), ("a job", "work"), (65, "retired")]
)
def test_a_synonym_is_read_as_its_value_on_every_path(said, meant):
    kb = rulewright.loads(TEXT)
    case = {"job": said, "perks": "auto; phone"}
    assert (kb.run(case)["echo"].value, kb.run(case)["drives"].value) == (meant, True)
    row = kb.run_table(pl.DataFrame([case])).row(0, named=True)
    assert (row["echo"], row["drives"]) == (meant, True)
    consultation = kb.consult()
    assert "staff" not in consultation.next_question().choices
    consultation.answer("job", said)
    assert consultation.result["echo"].value == meant


def test_a_fact_may_use_a_synonym():
    memory = rulewright.loads("relation owns(what: {car also auto, boat})\nfact owns(auto)").memory()
    memory.add("owns", ["AUTO"])
    assert memory.count("owns") == 1


def test_a_misspelt_synonym_suggests_the_value():
    with pytest.raises(CaseError, match="did you mean salaried"):
        rulewright.loads(TEXT).run({"job": "staf"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('input x: {a also "B", b}', "is already the value b"),
        ('input x: {a also "c d", b also c_d}', "is already a synonym of a"),
        ('input x: {a also " "}', "cannot be blank"),
        ('input x: {a also "b" "c"}', "nothing joins these synonyms"),
        ('phrase "?x" means "?x is a thing"', "needs words"),
        ('phrase "?x begat ?x" means "?x is old"', "only once"),
        ('phrase "?x purrs" means "?x is a ?y"', r"fills \?y"),
        ('phrase "?x purrs" means "?x is a cat"\nphrase "?y Purrs" means "?y is a car"', "already means"),
    ],
)
def test_clashes_are_errors(text, message):
    with pytest.raises(KnowledgeError, match=message):
        rulewright.loads(text)


def test_the_new_keywords_are_still_ordinary_names():
    text = "input also: {also, means, phrase}\ngoal phrase: boolean\nrule means if [also = also] then\nphrase"
    assert rulewright.loads(text).run({"also": "also"})["phrase"].value is True


def test_right_answers_may_be_synonyms_beside_answers_that_the_rules_lack():
    kb = rulewright.loads("input n: integer\ngoal size: {big also large, small}\nrule if n > 1 then size = big")
    assert kb.evaluate({"n": [5, 5], "size": ["large", "tiny"]}).right == 1
