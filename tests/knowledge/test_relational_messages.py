"""Each slip in a pattern, a variable or an action gets a located message with its cause and a likely fix."""

import pytest

import rulewright
from rulewright import KnowledgeError

DECLARED = """relation parent(parent: symbol, child: symbol)
relation age(name: symbol, years: integer 0..120)
relation order(id: integer, state: {open, shipped})
relation old(name: symbol)
goal ok: boolean
"""
OPEN = "rule when ?o is order(?id, open) do"

# The statement, the text that is marked, and words from the message or its hint.
SLIPS = [
    ("rule if parnt(?x, _) then old(?x)", "parnt", "did you mean parent?"),
    ("rule if parent(?x) then old(?x)", "parent(?x)", "has 2 fields, not 1"),
    ("rule if parent(chld: ?x) then old(?x)", "chld", "did you mean child?"),
    ("rule if parent(child: ?x, ?y) then old(?x)", "?y", "by position come before"),
    ("rule if old then ok", "old", "as in old(_)"),
    ("rule if order(_, opne) then ok", "opne", "did you mean open?"),
    ("rule if age(_, 200) then ok", "200", "nearest valid value is 120"),
    ("rule if parent(?name, _) then old(?nmae)", "?nmae", "did you mean ?name?"),
    ("rule if parent(?name, _) and age(?nmae, 80) then old(?name)", "?nmae", "did you mean ?name?"),
    ("rule if parent(_, ?child) and not age(?chld, _) then old(?child)", "?chld", "joins nothing"),
    ("rule if parent(?person, _) and age(?persen, 80) then ok", "?persen", "did you mean ?person?"),
    ("rule if not parent(?x, _) then old(?x)", "?x", "outside any not"),
    ("rule if parent(?x, _) or age(?y, _) then old(?x)", "?x", "in every alternative"),
    ("rule if parent(?x, _) then old(x)", "x", "write ?x for a variable"),
    ("rule if parent(X, Y) then old(X)", "X", "write ?X for a variable"),
    ("rule when parent(?x, _) do assert old(x)", "x", "write ?x for a variable"),
    ("rule if age(?x, ?y) and y > 3 then old(?x)", "y", "did you mean ?y?"),
    ("rule if age(_, ?y) and parent(?y, _) then ok", "?y", "the field parent is a symbol"),
    ("rule if age(_, ?y) then old(?y)", "?y", "name must be a symbol"),
    ("rule if parent(?x, _) and not old(?x) then old(?x)", "old(?x)", "depends on itself through a negation"),
    ("rule if parent(?x, _) and count(old(_)) < 3 then old(?x)", "count(old(_))", "depends on itself through count"),
    ("rule if max(age(_, ?y)) > 3 then ok", "max(age(_, ?y))", "write max(?x for pattern)"),
    ("rule if avg(?y for age(_, ?y)) > 3 then ok", "avg", "did you mean mean?"),
    ("rule if parent(?x, _) then old(?x) cf 0.5", "0.5", "no certainty"),
    ("rule if ?p is parent(?x, _) then old(?x)", "?p is parent(?x, _)", "only a production"),
    ("rule when order(?o, open) do retract ?o", "?o", "write ?o is pattern"),
    ("rule when ?order is order(_, open) do retract ?ordr", "?ordr", "did you mean ?order?"),
    ("rule when ?o is order(?o, open) do retract ?o", "?o", "both a fact and a value"),
    (f"{OPEN} modify ?o(stat: shipped)", "stat", "did you mean state?"),
    (f"{OPEN} modify ?o(state: shipped), retract ?o", "retract ?o", "changes one fact twice"),
    (f"{OPEN} retract order(?id, _)", "order(?id, _)", "?fact is order(?id, _)"),
    (f"{OPEN} assert order(id: ?id)", "order(id: ?id)", "state needs a value"),
    (f"{OPEN} say ?o", "?o", "names a fact, not a value"),
    (f'{OPEN} say "next " + ?id - 1', '"next " + ?id - 1', "in parentheses"),
    ("rule if parent(?x, _) then old(?x) rule when ?o is old(_) do retract ?o", "retract ?o", "concluded by rules"),
    ("rule if parent(?x, _) do assert old(?x)", "do", "when ... do"),
    ("rule when parent(?x, _) then old(?x)", "then", "if ... then"),
    ("rule if parent(?x, _) then assert old(?x)", "old", "conclusions, not actions"),
    ("rule if parent(?x, _) then not old(?x)", "(", "absent already"),
    ("rule if parent(?x, _), old(?x) then ok", ",", "put and between"),
    ("rule if parent(?x, _) old(?x) then ok", "old", "put and between"),
    ("rule priority 3 if old(_) then ok", "if", "only a when rule"),
    (f"{OPEN} modify order(state: shipped)", "order", "takes a named fact"),
    (f'{OPEN} say "next", ?id', "?", "put + between"),
    ("fact parent(?x, bob)", "?x", "must be a symbol"),
    ("relation tag(names: many {a, b})", "names: many {a, b}", "one fact for each value"),
]


@pytest.mark.parametrize(("statement", "marked", "words"), SLIPS)
def test_slips(statement, marked, words):
    with pytest.raises(KnowledgeError) as raised:
        rulewright.loads(DECLARED + statement)
    (problem,) = raised.value.problems
    place = problem.place
    assert (place.line, place.excerpt[place.column - 1 :][: place.width]) == (6, marked)
    assert words in f"{problem.message} {problem.hint}"


@pytest.mark.parametrize(
    "statement",
    [
        'rule if parent(?x, _) then old("x")',
        "rule if parent(?ann, ann) then old(?ann)",
        "rule if parent(Ann, _) then old(Ann)",
        "rule if parent(A, ?x) and parent(?x, A) then old(?x)",
    ],
)
def test_values_that_only_resemble_variables(statement):
    assert len(rulewright.loads(DECLARED + statement).program.rules) == 1


@pytest.mark.parametrize(
    "condition",
    [
        "parent(?name1, _) and age(?name2, 80)",
        "parent(?mother, _) and age(?other, 80)",
        "parent(?name_a, _) and age(?name_b, 80)",
        "parent(?from, ?form)",
        "parent(?old_price, _) and age(?old_prices, 80)",
        "parent(?team_a_lead, _) and age(?team_b_lead, 80)",
        "parent(?nome, _) and age(?name, 80) and ?nome <> ann",
        "parent(?host, ?x) and parent(?x, ?y) and parent(?y, ?hoist)",
        "parent(?from, ?x) and parent(?x, ?form)",
        "parent(?year, _) and age(_, ?years)",
        "parent(?name, _) and age(?_name, 80)",
        "parent(?name, _) and age(?nmae, 80) and ?name <> ?nmae",
    ],
)
def test_variables_that_only_resemble_each_other(condition):
    assert len(rulewright.loads(f"{DECLARED}rule if {condition} then ok").program.rules) == 1


def test_too_many_alternatives():
    condition = " and ".join(f"(parent(?x, ?y{n}) or parent(?y{n}, ?x))" for n in range(9))
    with pytest.raises(KnowledgeError, match="more than 256 alternatives"):
        rulewright.loads(f"{DECLARED}rule if {condition} then old(?x)")
