"""Learning into a file loses nothing that a person did."""

import random
import re
from pathlib import Path

import pytest

import rulewright
from rulewright import FileError, LearnerError, TableError
from rulewright.api import learning
from rulewright.authoring.learning.ownership import Ownership
from rulewright.errors import Source
from rulewright.language import syntax as s
from rulewright.language.parser import parse
from rulewright.learners.protocol import Options, Theory

LEARNERS = ["aq", "auto", pytest.param("beagle", marks=pytest.mark.slow), "id3"]


def loans(seed=0, rows=300, jobs=("salaried", "casual", "none")):
    """Generated applications, decided by two rules and a default."""
    chance, table = random.Random(seed), []
    for _ in range(rows):
        income, job = chance.randrange(10, 100), chance.choice(jobs)
        debt, history = chance.randrange(income), chance.choice(["poor", "fair", "good", "fine"])
        decision = "decline" if job == "none" else "refer" if debt / income > 0.7 else "approve"
        table.append({"income": income, "debt": debt, "job": job, "history": history, "decision": decision})
    return table


def learn(text=None, table=None, learner="id3", **options):
    into = None if text is None else rulewright.loads(text)
    return rulewright.learn(table or loans(), "decision", learner, into=into, **{"folds": 0} | options)


@pytest.fixture
def taught(monkeypatch):
    """Learns into a text with a learner that returns the given statements."""

    def teach(text, statements, **options):
        nodes = parse(Source("", statements))
        rules, lets, tables = (tuple(n for n in nodes if isinstance(n, kind)) for kind in (s.Rule, s.Let, s.Table))

        class Told:
            def learn(self, examples, seed):
                teach.examples = examples
                return Theory(rules, s.Default(s.Name("approve")), lets=lets, tables=tables)

        monkeypatch.setattr(learning, "make_learner", lambda name, given: (Told(), Options()))
        return learn(text, **options).text

    return teach


def rule(name, condition, value="refer"):
    return f"rule {name}\n  if {condition}\n  then decision = {value}\n\n"


A, B, C = rule("a", "[job = none]", "decline"), rule("b", "[debt > 60]"), rule("c", "[income < 20] [debt > 9]")
DECLARED = """# Lending
input income: number 0.. unit "kEUR" ask "What do you earn?"
input debt: integer
input job: {employed {salaried, casual}, none}
input history: {poor < fair < good < fine}
let ratio = debt / income
goal decision: {approve, refer, decline}
"""


def names(text):
    return [each.name for each in rulewright.loads(text).program.rules]


@pytest.mark.parametrize("learner", LEARNERS)
def test_learning_again_gives_what_a_new_file_would_hold(learner):
    table = loans(rows=80)
    first = learn(None, table, learner)
    assert learn(first.text, table, learner).text == first.text
    again = learn(first.text, loans(1, 80), learner)
    assert not again.is_stale
    assert [r.condition.syntax for r in again.program.rules] == [
        r.condition.syntax for r in learn(None, loans(1, 80), learner).program.rules
    ]


def test_declarations_and_definitions_are_used_and_left_alone():
    kb = learn(DECLARED, folds=3)
    assert kb.text.startswith(DECLARED)
    assert "[ratio " in kb.text
    assert kb.report.accuracy > 0.98
    assert kb.evaluate(loans(1)).accuracy > 0.98


def test_a_declared_order_gives_a_threshold():
    table = [row | {"decision": "approve" if row["history"] in ("good", "fine") else "refer"} for row in loans()]
    assert re.search(r"\[history (>= good|< good|<= fair|> fair)\]", learn(DECLARED, table).text)


def test_what_rests_on_an_ignored_column_or_on_the_goal_is_not_a_feature(taught):
    taught(DECLARED + "let good = [decision = approve]\nlet twice = 2 * income\n", A, ignore="debt")
    assert [feature.name for feature in taught.examples.features] == ["income", "job", "history", "twice"]


def test_rules_by_hand_keep_their_precedence_and_are_scored_with_the_rest():
    kb = learn(DECLARED + "rule mine if [history = poor] then decision = decline\n", folds=3)
    assert names(kb.text)[0] == "mine"
    assert kb.report.training_accuracy == rulewright.loads(kb.text).evaluate(loans()).accuracy < 0.9
    assert kb.report.accuracy < 0.9
    assert any("Rules of yours come first" in note for note in kb.report.notes)


def test_new_rules_stay_between_a_persons(taught):
    above, below = rule("above", "[history = poor]"), rule("below", "[history = fine]")
    text = taught(None, A + B).replace(A, above + A).replace(B, B + below)
    assert names(taught(text, rule("x", "[debt = 1]") + A + C)) == ["above", "x", "a", "c", "below"]
    assert [each.name for each in taught.examples.background.rules] == ["above", "below"]


def test_rules_go_above_a_persons_catch_all(taught):
    assert names(taught(DECLARED + "# Else\n" + rule("rest", "true"), A)) == ["a", "rest"]


def test_a_deleted_rule_stays_out_under_any_name_order_or_threshold(taught):
    text = taught(None, A + B + C).replace(C, "")
    for again in (C, "", rule("z", "[debt > 11] [income < 21]"), C):
        text = taught(text, A + B + again)
        assert names(text) == ["a", "b"]


def test_deleting_one_of_two_like_rules_bars_only_that_one(taught):
    low = rule("low", "[debt > 80]")
    text = taught(taught(None, A + low + B).replace(B, ""), A + rule("low", "[debt > 81]") + B)
    assert (names(text), "81" in text) == (["a", "low"], True)


def test_an_edited_rule_survives_in_its_place_and_the_original_stays_out(taught):
    edited = B.replace("60", "70")
    text = taught(None, A + B + C).replace(B, edited)
    assert rulewright.loads(text).is_stale
    for _ in range(3):
        text = taught(text, A + B + C)
        assert (names(text), edited in text, rulewright.loads(text).is_stale) == (["a", "b", "c"], True, False)


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [
        ("", "", {"keep": "B"}),
        ("[debt > 60]", "[debt > 60] # agreed", {}),
        ("= refer\n", "= refer # agreed\n", {}),
        ("= refer\n", '= refer because "Agreed."\n', {}),
        ("learned decision", 'test "t" given debt = 99, job = casual expect b fired\nlearned decision', {}),
    ],
)
def test_a_rule_that_is_kept_annotated_or_tested_stays(taught, old, new, options):
    text = taught(None, A + B).replace(old, new)
    assert not rulewright.loads(text).is_stale
    text = taught(taught(text, A + rule("b", "[income < 11]"), **options), A)
    assert (names(text), "[debt > 60]" in text, new in text) == (["a", "b"], True, True)


def test_a_rule_that_was_moved_stays_where_it_was_put(taught):
    text = taught(None, A + B + C).replace(A + B + C, C + A + B)
    assert names(taught(text, A + B + C)) == ["c", "a", "b"]


def test_a_changed_default_and_a_deleted_input_stand(taught):
    text = re.sub("input history.*\n", "", taught(None, A).replace("default approve", "default refer"))
    for _ in range(2):
        text = taught(text, A)
        assert (names(text), "default refer" in text, "history" in text) == (["a"], True, False)


def test_learned_definitions_and_tables_are_renewed_unless_edited(taught):
    table = "let heavy = debt > {} table t [heavy | job] then decision [true | _] then refer [_ | none] then {}".format
    text = taught(taught(None, table(50, "decline")), table(55, "refer"))
    assert ("55" in text, "50" in text.partition("learned decision")[0], names(text)[2:]) == (True, False, [])
    edited = text.replace("> 55", "> 58")
    text = taught(taught(edited, table(55, "refer")), table(55, "refer"))
    assert (text.count("table t"), text.count("let "), "heavy = debt > 58" in text) == (1, 1, True)


def test_a_learned_definition_does_not_take_a_persons_name(taught):
    text = taught(DECLARED, "let ratio = debt - income" + "\n" + rule("r", "ratio > 0"))
    assert "let ratio_1 = debt - income" in text
    assert "if ratio_1 > 0" in text


@pytest.mark.parametrize("strategy", ["first", "vote"])
def test_the_learner_takes_the_form_that_the_goal_is_declared_with(strategy):
    kb = learn(f"{DECLARED} by {strategy}", learner="auto")
    assert (" weight " in kb.text) == (strategy == "vote")
    assert kb.report.training_accuracy > 0.95


def test_amounts_that_add_up_are_renewed_around_an_edit():
    table = [row | {"decision": row["income"] * 2 + 50.5 * (row["job"] == "none")} for row in loans()]
    first = learn(None, table, "auto").text
    assert learn(first, table, "auto").text == first
    edited = re.sub(r"(rule base\n.*\n.* = )[\d.]+", r"\g<1>7", first)
    again = learn(edited, table, "auto").text
    assert edited != first
    assert again.partition("\nlearned")[0] == edited.partition("\nlearned")[0]
    with pytest.raises(LearnerError, match="declare it by sum"):
        learn("goal decision: number", table, "auto")


def test_new_values_widen_only_the_learners_own_declarations():
    table = loans(jobs=("salaried", "casual", "none", "retired"))
    assert "input job: {casual, none, salaried, retired}" in learn(learn().text, table).text
    assert any("retired" in note for note in learn(DECLARED, table).report.notes)


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")])
def test_comments_layout_encoding_and_line_ends_survive(here, encoding, end):
    text = (
        "# Café\n" + learn().text.replace("input debt:", "input   debt :").replace("rule ", "# Why?\nrule ") + "# End"
    )
    (here / "k.kb").write_bytes(text.replace("\n", end).encode(encoding))
    kb = rulewright.learn(loans(1), "decision", "id3", into="k.kb", folds=0)
    kb.save("k.kb")
    saved = (here / "k.kb").read_bytes()
    assert saved == kb.text.replace("\n", end).encode(encoding)
    assert kb.text != text
    assert (re.findall("#.*", kb.text), "input   debt :" in kb.text) == (re.findall("#.*", text), True)


def test_a_file_that_changed_meanwhile_is_not_overwritten(here):
    (here / "k.kb").write_text(DECLARED)
    kb = rulewright.learn(loans(), "decision", "id3", into="k.kb", folds=0)
    (here / "k.kb").write_text(DECLARED + "# Later")
    with pytest.raises(FileError, match="has changed"):
        kb.save("k.kb")


def test_included_files_are_read_and_not_written(here):
    (here / "terms.kb").write_text(DECLARED + "rule mine if [history = poor] then decision = decline\n")
    (here / "k.kb").write_text('include "terms.kb"\n')
    for seed in range(2):
        rulewright.learn(loans(seed), "decision", "id3", into="k.kb", folds=2).save("k.kb")
    kb = rulewright.load("k.kb")
    assert (kb.program.rules[0].name, "[ratio " in kb.text, "input" in kb.text) == ("mine", True, False)


def test_another_goals_rules_are_left_alone():
    text = learn().text
    table = [{"debt": row["debt"], "band": "high" if row["debt"] > 30 else "low"} for row in loans()]
    both = rulewright.learn(table, "band", "id3", into=rulewright.loads(text), folds=0)
    assert set(names(text)) < set(names(both.text))
    assert (both.goals, both.is_stale) == (["decision", "band"], False)
    assert "goal band" in learn(both.text, loans(1)).text


def test_the_changed_cases_and_the_tests_that_would_fail_are_reported():
    text = DECLARED.rstrip() + ' default approve test "all pass" given job = none expect decision = approve'
    changes = learn(text).report.changes
    assert [case.row for case in changes.cases] == [
        n for n, row in enumerate(loans(), 1) if row["decision"] != "approve"
    ]
    assert changes.broken_tests == ("all pass",)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (DECLARED.replace(", decline", ""), {}, "answers that decision lacks: decline"),
        (DECLARED.replace("goal", "input"), {}, "decision is not a goal"),
        (DECLARED + "input age: number rule if age > 9 then decision = refer", {}, "no column for age"),
        (DECLARED + 'require income > 10 because "Too little."', {}, r"row \d+: Too little"),
        (DECLARED + A, {"keep": "aa"}, "no rule aa to keep"),
    ],
)
def test_what_does_not_fit_the_file_is_refused(text, options, message):
    with pytest.raises((LearnerError, TableError), match=message):
        learn(text, **options)


def test_a_file_with_only_a_title_can_be_learned_into():
    assert learn('title "Lending"\n').text.startswith('title "Lending"\n\ninput income')


def test_what_an_earlier_version_learned_is_still_known_for_the_learners():
    kb = rulewright.load(Path(__file__).parent.parent / "saved" / "learned.kb")
    file = Ownership(kb.program, "action")
    assert not kb.is_stale and not file.rejected and len(file.slots) == len(kb.program.rules) > 5
