"""Teaching by sentences, and remembering answers that were not understood."""

import random

import pytest

import rulewright
from rulewright.api.teaching import Lesson, meanings, remember
from rulewright.authoring.teaching.vocabulary import recalled
from rulewright.errors import CaseError

TEXT = """\
input quantity: {measure {mass}, count} # what is asked for
input grade: {poor < good}
input job: {salaried, self_employed, retired}
goal measurable: boolean
goal paid: boolean

rule if [quantity = measure] then measurable
rule pay if [job = salaried] then paid
"""
KB = rulewright.loads(TEXT)


def taught(knowledge, sentence, *answers):
    lesson = Lesson(knowledge, sentence)
    for answer in answers:
        lesson.answer(answer)
    assert lesson.question is None
    return lesson.knowledge


@pytest.mark.parametrize("sentence", ["A length is a measure.", "length is a kind of measure", "Lengths are measures"])
def test_a_length_is_a_measure(sentence):
    knowledge = taught(KB, sentence)
    assert knowledge.text == TEXT.replace("{mass}", "{mass, length}")
    assert knowledge.run({"quantity": "length"})["measurable"].value is True


def test_it_asks_about_a_kind_that_it_does_not_know():
    knowledge = taught(KB, "a width is a length", "a kind of something else", "a measure")
    assert "{measure {mass, length {width}}, count}" in knowledge.text
    assert (
        'input colour: {red} ask "Which colour?"'
        in taught(KB, "red is a colour", "something new to ask about", "").text
    )


def test_it_asks_where_an_ordered_value_comes_and_whether_rules_extend_to_a_new_one():
    assert "{poor < fair < good}" in taught(KB, "fair is a grade", "just below good").text
    assert taught(KB, "a contractor is a job", "yes").run({"job": "contractor"})["paid"].value is True
    assert taught(KB, "a volunteer is a job", "no").run({"job": "volunteer"})["paid"].value is False


def test_a_relation_comes_with_its_inverse():
    knowledge = taught(KB, "a wheel is part of a car", "", "yes")
    knowledge = taught(taught(knowledge, "a spoke is a part of a wheel"), "a car has a part engine")
    assert {row["x"] for row in knowledge.memory().query("has_part(car, ?x)")} == {"engine", "spoke", "wheel"}
    assert "fact part_of(engine, car)" in knowledge.text


def test_the_other_fields_of_a_fact_are_asked_for_until_they_are_right():
    lesson = Lesson(rulewright.loads("relation member(name: symbol, age: integer 0..120)"), "Ann is a member")
    with pytest.raises(CaseError, match="at most 120"):
        lesson.answer("400")
    lesson.answer("40")
    assert "fact member(ann, 40)" in lesson.knowledge.text


def test_a_strange_sentence_is_matched_confirmed_and_remembered_as_a_pattern():
    assert Lesson(KB, "a length counts as a measure").question.options[0] == "length is a measure"
    knowledge = taught(KB, "a length counts as a measure", "length is a measure")
    assert 'phrase "?x counts as ?y" means "?x is a ?y"' in knowledge.text
    assert "{mass, length, volume}" in taught(knowledge, "A volume counts as a measure").text


def test_a_pattern_may_turn_the_sentence_round():
    knowledge = taught(rulewright.load("family"), "zoe was born to ann", "ann is parent of zoe")
    assert "fact parent(bob, kim)" in taught(knowledge, "kim was born to bob").text


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("hello", "do not understand"),
        ("a mass is not a count", "do not understand"),
        ("a measure is a mass", "circle"),
        ("superb is a kind of good", "in order"),
        ("retired means salaried", "already the value"),
        ("x " * 200, "at most"),
    ],
)
def test_what_cannot_be_taught_is_refused(sentence, message):
    with pytest.raises(CaseError, match=message):
        Lesson(KB, sentence)


@pytest.mark.parametrize(
    ("words", "meant"), [("on a salary", "salaried"), ("SE", "self_employed"), ("retiree", "retired")]
)
def test_a_strange_answer_is_matched_and_remembered(words, meant):
    assert meanings(KB, "job", words)[0] == meant
    assert remember(KB, "job", words, meant).run({"job": words})["job"].value == meant


def test_a_value_declared_in_an_included_file_is_remembered_as_a_phrase(here):
    (here / "jobs.kb").write_text("input job: {salaried, retired}")
    (here / "main.kb").write_text('include "jobs.kb"\n')
    program = remember(rulewright.load(here / "main.kb"), "job", "on the payroll", "salaried").program
    assert recalled(program, program.attribute("job"), "On the Payroll") == "salaried"
    assert (here / "jobs.kb").read_text() == "input job: {salaried, retired}"


@pytest.mark.parametrize("sentence", ["a nurse is a job", "a nurse is salaried", "staff means salaried"])
def test_words_of_an_included_file_are_not_taken_for_unknown_ones(here, sentence):
    (here / "jobs.kb").write_text("input job: {salaried, retired}\n")
    (here / "main.kb").write_text('include "jobs.kb"\n')
    with pytest.raises(CaseError, match=r"is declared in .*jobs\.kb"):
        Lesson(rulewright.load(here / "main.kb"), sentence)


WORDS = [
    "a",
    "an",
    "the",
    "is",
    "are",
    "is",
    "a",
    "means",
    "of",
    "part",
    "kind",
    "not",
    "has",
    "mass",
    "job",
    "grade",
    "good",
    "salaried",
    "wheel",
    "s",
    "rule",
    "true",
    "unknown",
]
WORDS += ['"', "`", "#", "?x", "?", "_", ".", "1", "é", "名", "\\", "\n", "\0", "(", "-"]


@pytest.mark.parametrize("seed", range(2))
def test_any_words_are_taken_in_or_refused(seed):
    chance = random.Random(seed)
    for _ in range(60):
        first, second = (" ".join(chance.choices(WORDS, k=chance.randint(0, 2))) for _ in range(2))
        link = chance.choice(["is a", "means", "is part of", "are", *chance.choices(WORDS, k=2)])
        try:
            lesson = Lesson(KB, f"{first} {link} {second}")
            for _ in range(6):
                if lesson.question:
                    lesson.answer(chance.choice(lesson.question.options or ["", *WORDS]))
        except CaseError:
            continue
        assert "# what is asked for" in rulewright.loads(lesson.knowledge.text).text
