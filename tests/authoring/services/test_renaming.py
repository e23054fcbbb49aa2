import random
import re

import pytest

import rulewright
from rulewright.authoring.services.equivalence import are_equivalent
from rulewright.authoring.services.renaming import RenameError, rename
from rulewright.knowledge.cases import Graded
from tests.support import programs, relational_programs
from tests.support.editing import SAMPLES, at_cursor

NAMES = ["fresh", "two words", "if", "weight", "größe", 'a"b`c', "5more", "x-y", "rule", "unknown", "_"]


def renamed(text, new):
    project, document, offset = at_cursor(text)
    return rename(project, document, offset, new).text(document)


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        (
            "input my_‸job: boolean\ngoal g: boolean\nrule if [My Job = true] and `my-job` and MY_JOB then g # my_job",
            "paid work",
            "input `paid work`: boolean\ngoal g: boolean\n"
            "rule if [paid work = true] and `paid work` and `paid work` then g # my_job",
        ),
        (
            'input a: {l‸ow, high}\ngoal b: {low, high}\nrule if [a = LOW] then b = low\n'
            'test "low" given a = "low" refused',
            "<5",
            'input a: {"<5", high}\ngoal b: {low, high}\nrule if [a = "<5"] then b = low\n'
            'test "low" given a = "<5" refused',
        ),
        (  # What is copied from one attribute to another goes by its name.
            "input a: {l‸ow, high}\ngoal b: {high, low, mid} default low\nrule if true then b = a",
            "small",
            "input a: {small, high}\ngoal b: {high, small, mid} default small\nrule if true then b = a",
        ),
        (
            "input a: {o‸ne, two}\ninput b: boolean\nlet c = a = one",
            "b",
            'input a: {"b", two}\ninput b: boolean\nlet c = a = "b"',
        ),
        (
            "input a: {c‸ar also auto, bus}\nlet c = [a = auto] or [a = car]",
            "van",
            "input a: {van also auto, bus}\nlet c = [a = auto] or [a = van]",
        ),
        ("input a: {‸1, 2}\nlet c = [a = 1] + 1", "one", "input a: {one, 2}\nlet c = [a = one] + 1"),
        ("input a: {‸yes, no}\nlet c = a = true", "aye", "input a: {aye, no}\nlet c = a = aye"),
        (
            'input a: boolean\ngoal g: boolean\ntable f‸ees [a] then g\n [true] then true\n'
            'test "t" expect fees_row_1 fired',
            "dues",
            'input a: boolean\ngoal g: boolean\ntable dues [a] then g\n [true] then true\n'
            'test "t" expect dues_row_1 fired',
        ),
        (
            "relation p(a: integer)\nrule if p(?‸x) and ?X > 1 then p(?x)\nrule if p(?x) then p(?x)",
            "?n",
            "relation p(a: integer)\nrule if p(?n) and ?n > 1 then p(?n)\nrule if p(?x) then p(?x)",
        ),
        (
            "relation p(‸a: integer)\nrelation q(a: integer)\nrule when ?f is p(a: 1) and q(a: 2) do modify ?f(a: 3)",
            "n",
            "relation p(n: integer)\nrelation q(a: integer)\nrule when ?f is p(n: 1) and q(a: 2) do modify ?f(n: 3)",
        ),
        ("input ‸a: date", "A", "input A: date"),
    ],
)  # fmt: skip
def test_every_spelling_is_changed_and_nothing_else(before, new, after):
    assert renamed(before, new) == after


@pytest.mark.parametrize(
    ("text", "new", "reason"),
    [
        ("input ‸a: date\ninput b: date", "B", "declared twice"),
        ("input ‸a: date\ninput `b`: date", "B", "declared twice"),
        ("input ‸a: date\nrelation b(x: date)", "b", "declared twice"),
        ('input a: {‸x, "y z"}', "y_z", "declared twice"),
        ("input a: {‸x, y also z}", "z", "already"),
        ("relation ‸p(x: date)", "count", "name of a function"),
        ("topic a\nrule ‸r if true then a\nrule s if true then a", "s", "declared twice"),
        # These would load, and mean something else.
        ("relation p(a: integer, b: integer)\nrule if p(?‸x, ?y) then p(?y, ?x)", "y", "what the rules mean"),
        ("input ‸a: symbol\ninput b: symbol\nlet c = b = ann", "ann", "what the rules mean"),
        ("input a: {‸x, y}\ninput b: {y, z}\nlet c = a = b", "z", "what the rules mean"),
        ("input a: {‸x, y}\ninput b: symbol\nlet c = a = b", "z", "what the rules mean"),
        ("input ‸a: date\nlet b = c", "d", "put this right"),
        ("in‸put a: date", "d", "nothing to rename"),
        ("input ‸a: date", " ", "blank"),
        ("relation p(a: date)\nrule if p(?‸x) then p(?x)", "a b", "one word"),
    ],
)
def test_a_clash_is_refused(text, new, reason):
    with pytest.raises(RenameError, match=reason):
        renamed(text, new)


def test_every_file_that_shares_the_declaration_is_changed(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "common.kb").write_text("input age: integer")
    (tmp_path / "other.kb").write_text('include "parts/common.kb"\nlet old = age > 70')
    (tmp_path / "apart.kb").write_text("input age: integer")
    done = rename(*at_cursor('include "parts/common.kb"\nlet young = a‸ge < 20', tmp_path / "main.kb"), "years_old")
    assert {document.path.name: done.text(document).split("\n")[-1] for document in done.changes} == {
        "main.kb": "let young = years_old < 20",
        "common.kb": "input years_old: integer",
        "other.kb": "let old = years_old > 70",
    }
    with pytest.raises(RenameError, match="declared twice"):
        rename(*at_cursor('include "parts/common.kb"\nlet young = a‸ge < 20', tmp_path / "main.kb"), "old")


@pytest.mark.parametrize(
    ("old", "new"),
    [("<= 0.35", "< 0.35"), ("cf 0.8\n", "cf 0.7\n"), ("= medium\n", "= low\n"), ("steady fired", "safe fired")],
)
def test_equivalence_notices_a_change(old, new):
    loan = rulewright.load("loan")
    assert are_equivalent(loan.program, rulewright.loads(loan.text.replace("stable_income", "steady_pay")).program)
    assert not are_equivalent(loan.program, rulewright.loads(loan.text.replace(old, new, 1)).program)


def some_symbol(project, chance):
    names = project.declarations
    members = [member for own in (*names.attributes, *names.relations) for member in own.members]
    groups = [list(names.attributes), list(names.relations), list(names.rules), members]
    groups += [[value for field in members for value in field.members]]
    return chance.choice(chance.choice([group for group in groups if group]))


def outcome(knowledge, case):
    try:
        result = knowledge.run(case)
    except rulewright.CaseError:
        return None
    return [(result[goal].value, result[goal].certainty, len(result[goal].rules)) for goal in knowledge.goals]


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_answer_as_before(seed):
    generated, chance = programs.Generated(seed), random.Random(seed)
    project, document, _ = at_cursor(generated.text)
    symbol, new = some_symbol(project, chance), chance.choice(NAMES)
    before = rulewright.loads(generated.text)
    after = rulewright.loads(rename(project, document, symbol.span[0], new).text(document))
    if symbol.owner is None:
        assert not re.search(rf"\b{symbol.name}\b", after.text)

    def translated(name, value):
        """The value at the same place in the attribute's new declaration."""
        old = before.program.attribute(name)
        return value if value is None else after.program.attributes[old.index].type.show(old.type.read(value, name))

    for case in (generated.case() for _ in range(3)):
        names = dict(zip(before.inputs, after.inputs, strict=True))
        expected = outcome(before, {name: Graded(*given) for name, given in case.items()})
        found = outcome(after, {names[name]: Graded(translated(name, value), cf) for name, (value, cf) in case.items()})
        pairs = zip(before.goals, expected or (), strict=False)
        assert found == (expected and [(translated(goal, value), *rest) for goal, (value, *rest) in pairs])


@pytest.mark.parametrize("seed", range(10))
def test_random_relations_and_variables_come_back_when_renamed_back(seed):
    text, chance = relational_programs.Generated(seed, productions=seed % 2).text, random.Random(seed)
    word = chance.choice(list(re.finditer(r"\?\w+" if seed % 3 else r"\b[gr]\w+(?=\()", text)))
    project, document, _ = at_cursor(text)
    done = rename(project, document, word.start(), "fresh")
    project, changed, _ = at_cursor(done.text(document))
    assert changed.text.count("fresh") == len(done.changes[document]) > 0
    assert rename(project, changed, changed.text.index("fresh"), word[0]).text(changed) == text


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_the_samples_pass_their_tests_after_renaming(path):
    text, chance = path.read_text(encoding="utf-8"), random.Random(path.stem)
    project, document, _ = at_cursor(text)
    text = rename(project, document, some_symbol(project, chance).span[0], "fresh name").text(document)
    assert "fresh name" in text
    assert all(report.passed for report in rulewright.loads(text).test())
