"""What the background works out, run here directly."""

import os
import queue
import time

import pytest

from rulewright.authoring.services import background
from rulewright.authoring.services.coverage import cover
from rulewright.authoring.services.dependencies import graph_of
from rulewright.authoring.services.diagnostics import Diagnostic, carried
from rulewright.authoring.services.document import Document
from rulewright.errors import Place, Problem, Source
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading
from tests.support.editing import at_cursor

RULES = """
input age: integer
input vip: boolean
derived adult: boolean
goal offer: {yes, no} default no
rule grown if [age >= 18] then adult
rule always if vip then offer = yes

table terms [adult | age] then offer
  [true | ..64] then yes
  [true | 65..] then no
"""
CASES = {"age": [10, 30, 30, 40, 70, None], "vip": [0, 0, 1, 0, 0, 0], "offer": ["no", "yes", "no", "no", "yes", "no"]}


def covered(before, cases=CASES, text=RULES):
    project, _, offset = at_cursor(text.replace(before, f"‸{before}"))
    return next(cover(as_table(cases, Reading()), project.snapshot, "test.kb", offset))


@pytest.mark.parametrize(
    ("before", "counts", "lines"),
    [
        ("if vip", ("always", 6, 1, 1, 1), [3]),
        ("..64", ("terms_row_1", 6, 3, 2, 1), [4, 2, 3]),
        ("  [true | ..64", ("terms_row_1", 6, 3, 2, 1), [4, 2, 3]),
        ("then adult", ("grown", 6, 4, 4, 3), [3, 4, 5, 2]),
    ],
)
def test_a_rule_shows_its_rows_with_the_wrong_ones_first(before, counts, lines):
    found = covered(before)
    assert (found[:5], [row.line for row in found.rows]) == (counts, lines)


def test_rows_say_why_there_are_none():
    assert covered("if vip", {"age": [1], "vip": [1]})[2:5] == (1, 1, None)
    assert "Put the cursor in a rule" in covered("input vip").message
    assert "mistakes" in covered("if vip", text=RULES + "rule").message
    assert "old" in covered("..64", CASES | {"age": ["old"] * 6}).message


def test_dependencies_pass_through_nested_conditions_and_productions():
    text = """
    input limit: integer
    relation order(size: integer)
    relation alert(size: integer)
    let large = count(order(?size) and ?size > limit)
    rule when large > 1 do assert alert(large)
    """
    graph = graph_of(at_cursor(text)[0].snapshot.load())
    assert {name: set(own) for name, own in graph.reads.items() if own} == {
        "large": {"order", "limit"},
        "alert": {"large"},
    }
    assert graph.tops == ["alert"]


def test_a_problem_follows_its_line_until_that_is_changed():
    old, new = Document(Source("a", "1\n2\n3")), Document(Source("a", "1\nx\ny\n3"))
    found = [Diagnostic(Problem("", Place(file, line))) for file, line in [("a", 1), ("a", 2), ("a", 3), ("b", 2)]]
    assert [str(own.problem.place) for own in carried(found, old, new)] == ["a:1", "a:4", "b:2"]


def test_the_background_survives_failures_and_drops_stale_work(monkeypatch):
    monkeypatch.setattr(background, "PATIENCE", 0)
    results, worker = queue.Queue(), background.Background()
    try:
        worker.submit(map, int, ["1", "x"], deliver=results.put)
        assert results.get(timeout=60) == 1
        assert "ValueError" in results.get(timeout=60).reason
        worker.submit(map, time.sleep, [0, 600], deliver=results.put)
        assert results.get(timeout=60) is None
        worker.submit(map, os._exit, [1], deliver=results.put)
        assert results.get(timeout=60) == background.Crash("its process was stopped")
    finally:
        worker.close()
