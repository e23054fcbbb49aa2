"""Every kind of edit, on untidy files: the result loads, says what was meant, and keeps all else."""

import random
from dataclasses import replace

import pytest

import rulewright
from rulewright.api.sheets import from_sheet, to_sheet
from rulewright.api.teaching import Lesson, remember
from rulewright.authoring.correcting.amending import Draft
from rulewright.authoring.editing import Edits, difference
from rulewright.authoring.editing.patches import patched
from rulewright.errors import Source
from rulewright.knowledge.cases import read_case
from rulewright.language.parser import parse
from rulewright.learners import operators as o
from rulewright.learners.refine import changes as c
from rulewright.performer.trace import Trace
from tests.support.untidy import comments, saved, untidy

TEXT = """\
input job: { a , b { b1 , b2 } , "c # d" } ask "Which # job?"
input n: number
input flag: boolean
let big = ( n > 100 )
goal g: { x , y } default y

rule first if ( flag | n>1 ) & [ job = a , b ] & ( n != 7 ) then g = x because "a # sign"

rule second if ( ( [ n = 1..5 ] ) or !flag ) then g = y

table t [ job | n ] then g
  [ a , b | >= 100 ] then x
  [ "c # d" | 0..<2 ] then y evidence 9/10
  [ _ | -5 ] then ( y )

rule third if big and not ( flag ) then g = ( x )

test "one" given n = 3 expect big = false
"""
SEEDS = range(6, 12)


def any_change(program, chance):
    goal, (rule, other) = program.goals[0], chance.sample(program.rules, 2)
    condition, more = rule.syntax.condition, o.selector(program, program.attribute("job"), "<>", 2)
    variants = [
        *o.logical_variants(condition),
        *(extend(condition, more) for extend in (o.with_condition, o.with_exception, o.with_alternative)),
    ]
    for test in o.tests_in(program, rule.condition):
        variants += [
            *test.variants([1] * (test.type != program.attribute("n").type)),
            *(test.moved(bound, 1.5) for bound in test.bounds()),
        ]
    is_after = chance.random() < 0.5
    return chance.choice([
        *(c.varied(rule, each) for each in chance.sample(variants, 4)),
        c.removed(rule),
        c.moved(rule, other, is_after),
        c.swapped(rule, other),
        c.added(program, more, c.concluding(program, goal, 0), rule, is_after),
        c.reconcluded(program, goal, goal.clauses[program.rules.index(rule)], 0),
        c.defaulted(program, goal, 0),
    ])  # fmt: skip


def answers(goal, program):
    """As the performer gives them, with this in place of the program's goal."""
    attributes = tuple(goal if each.index == goal.index else each for each in program.attributes)
    schedule = tuple(attributes[each.index] for each in program.schedule)
    program = replace(program, attributes=attributes, schedule=schedule)
    cases = (
        {"job": job, "n": n, "flag": flag}
        for job in ("a", "b1", "c # d")
        for n in (-5, 1, 1.7, 7, 200)
        for flag in (True, False)
    )
    return [Trace(program, read_case(program, case)).plain(goal) for case in cases]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_change_to_a_rule(seed):
    chance = random.Random(seed)
    text = untidy(TEXT, chance)
    program = rulewright.loads(text).program
    draft, reviser = Draft(program), c.Reviser(program)
    for change in (any_change(program, chance) for _ in range(8)):
        if (patches := draft.patches(change)) is None:
            continue
        new = patched(text, patches)
        after = rulewright.loads(new).program
        assert comments(new) == comments(text), (change.words, text, new)
        # A rule cannot stand between a table's rows, so it goes past the whole table.
        if not (change.beside and change.beside.name.startswith("t_") and change.operator is o.Operator.MOVE_RULE):
            assert answers(after.goals[0], after) == answers(reviser.revised(change)[0], program), (change.words, new)
        touched = [each.syntax.span for each in (change.owner, change.beside) if each]
        for node in draft.statements:
            if not any(node.span[0] < end and start < node.span[1] for start, end in touched):
                assert text[slice(*node.span)] in new


@pytest.mark.parametrize("seed", SEEDS)
def test_whole_statements(seed):
    chance = random.Random(seed)
    text = untidy(TEXT, chance)
    statements, extra = parse(Source("", text)), parse(Source("", "input z: date rule if flag then g = x"))
    edits, expected, untouched = Edits(text, statements), [], []
    for node in statements:
        instead, more = chance.choice([[node], [node], [], [], extra]), chance.choice([(), (), (), extra[:1], extra])
        edits.replace(node, *instead)
        edits.add(node, *more)
        expected += [*instead, *more]
        untouched += [text[slice(*node.span)]] * (instead == [node])
    edits.add(None, *(last := extra[: seed % 2]))
    new = edits.applied()
    assert parse(Source("", new)) == (*expected, *last), (text, new)
    assert comments(new) == comments(text) and all(each in new for each in untouched)


def taught(knowledge, sentence):
    lesson = Lesson(knowledge, sentence)
    while lesson.question:
        lesson.answer(lesson.question.options[-1] if lesson.question.options else "")
    return lesson.knowledge


def through_a_sheet(knowledge, folder):
    sheet = to_sheet(knowledge, "csv")
    (folder / "t.csv").write_bytes(sheet)
    assert from_sheet(knowledge, folder / "t.csv").diff == ""
    (folder / "t.csv").write_bytes(sheet.replace(b">= 100", b">= 150"))
    return from_sheet(knowledge, folder / "t.csv").knowledge


@pytest.mark.parametrize("seed", SEEDS)
def test_edits_on_top_of_each_other_are_saved_as_the_file_was(seed, tmp_path):
    chance, file = random.Random(seed), tmp_path / "k.kb"
    file.write_bytes(data := saved(text := untidy(TEXT, chance), chance))
    steps = [
        lambda kb: taught(kb, "a studio is a b"),
        lambda kb: taught(kb, "a wheel is part of a car"),
        lambda kb: remember(kb, "job", "the first", "a"),
        lambda kb: rulewright.Correction(kb, {"n": 3, "flag": False}, "g", "y").finished(),
        lambda kb: through_a_sheet(kb, tmp_path),
    ]
    knowledge = rulewright.load(file)
    for step in chance.sample(steps, 3):
        before, knowledge = knowledge.text, step(knowledge)
        assert knowledge.text != before and len(comments(knowledge.text)) == len(comments(text)), (
            before,
            knowledge.text,
        )
    knowledge.save(file)
    assert rulewright.load(file).text == knowledge.text
    encoding = "utf-16" if data.startswith(b"\xff") else "latin-1"
    old, new = (each.decode(encoding).splitlines(keepends=True) for each in (data, file.read_bytes()))
    changed = sum(line.startswith("-") for line in difference(text + "\n", knowledge.text + "\n").split("\n"))
    assert sum(line not in new for line in old[:-1]) <= changed and file.read_bytes()[:3] == data[:3]
