"""A change to a rule touches only the words that it must."""

import pytest

import rulewright
from rulewright.authoring.correcting.amending import Amendment, Draft, amended, with_amendment
from rulewright.authoring.editing.patches import Patch, patched
from rulewright.language.printer import render, render_conclusion
from rulewright.learners import operators as o
from rulewright.learners.refine import changes as c

TEXT = """\
input job: {a, b, c}
input n: number
input flag: boolean
goal g: {x, y}

# About the first.
RULE First
  IF (flag | n>1)   # either will do
     & [job = a,b]  # the usual jobs
     & (n != 7)
  THEN g = x

rule second if (([n = 1..5]) or !flag) then g = y  # beside the second

table t
  [job  | n     ] then g
  [a, b | >= 100] then x # large
  [c    | 0..<2 ] then y
"""
PROGRAM = rulewright.loads(TEXT).program
FIRST, SECOND, ROW, LAST_ROW = PROGRAM.rules
MORE = o.selector(PROGRAM, PROGRAM.attribute("job"), "<>", 2)


def edited(change):
    return patched(TEXT, Draft(PROGRAM).patches(change))


def changes(rule):
    condition, tests = rule.syntax.condition, list(o.tests_in(PROGRAM, rule.condition))
    found = [*o.logical_variants(condition), *(variant for test in tests for variant in test.variants())]
    found += (test.moved(bound, 1.5) for test in tests for bound in test.bounds())
    found += (extend(condition, MORE) for extend in (o.with_condition, o.with_exception, o.with_alternative))
    return [c.varied(rule, each) for each in found] + [
        c.reconcluded(PROGRAM, PROGRAM.goals[0], PROGRAM.goals[0].clauses[PROGRAM.rules.index(rule)], 1)
    ]


@pytest.mark.parametrize("place", range(4))
def test_every_variant_reads_back_as_meant_and_keeps_every_comment(place):
    written = [change for change in changes(PROGRAM.rules[place]) if Draft(PROGRAM).patches(change) is not None]
    assert len(written) > 8
    for change in written:
        text = edited(change)
        rule = rulewright.loads(text).program.rules[place].syntax
        assert render(rule.condition) == render(change.new.condition), text
        assert render_conclusion(rule.conclusions[0]) == render_conclusion(change.new.conclusions[0])
        assert [line.partition("#")[2] for line in text.split("\n") if "#" in line] == [
            line.partition("#")[2] for line in TEXT.split("\n") if "#" in line
        ]
        assert "RULE First" in text, text


def test_a_threshold_changes_nothing_but_its_digits():
    test = next(o.tests_in(PROGRAM, FIRST.condition))
    assert edited(c.varied(FIRST, test.moved(next(test.bounds()), 25.0))) == TEXT.replace("n>1", "n>25")


def test_a_table_stays_aligned():
    test = list(o.tests_in(PROGRAM, ROW.condition))[1]
    assert edited(c.varied(ROW, test.moved(next(test.bounds()), 5.0))) == TEXT.replace(">= 100]", ">= 5  ]")
    new = c.added(PROGRAM, MORE, c.concluding(PROGRAM, PROGRAM.goals[0], 0), LAST_ROW, False)
    assert "# large\n  [<> c | _     ] then x\n  [c " in edited(new)


def test_a_rule_moves_with_its_comments():
    text = edited(c.moved(FIRST, SECOND, True))
    assert "# beside the second\n# About the first.\nRULE First" in text.replace("\n\n", "\n")
    assert [rule.name for rule in rulewright.loads(text).program.rules][:2] == ["second", "First"]
    assert "  [c    | 0..<2 ] then y\n  [a, b | >= 100] then x # large\n" in edited(c.swapped(ROW, LAST_ROW))


def test_a_swapped_rules_comment_cannot_swallow_its_new_neighbour():
    text = "input a: boolean goal g: {x, y}\nrule p if a then g = x rule q if not a then g = y\n"
    text += "rule r if true then g = y # last"
    program = rulewright.loads(text).program
    new = patched(text, Draft(program).patches(c.swapped(program.rules[0], program.rules[2])))
    assert [rule.name for rule in rulewright.loads(new).program.rules] == ["r", "q", "p"]


def test_a_removed_rule_leaves_its_comments():
    text = edited(c.removed(FIRST))
    assert (text.count("#"), len(rulewright.loads(text).program.rules)) == (TEXT.count("#"), 3)


def test_amendments_stay_apart_unless_they_overlap():
    def amendment(*patch):
        return Amendment(o.Operator.WIDEN, "words", 1.0, (Patch(*patch),))

    first = with_amendment("one two three", (), amendment(0, 3, "eleven"))
    apart = with_amendment("one two three", first, amendment(11, 16, "3"))
    assert [amended("one two three", [each]) for each in apart] == ["eleven two three", "one two 3"]
    (merged,) = with_amendment("one two three", first, amendment(1, 8, "-"))
    assert amended("one two three", [merged]) == "e-wo three"
