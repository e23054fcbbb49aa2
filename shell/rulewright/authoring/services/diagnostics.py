"""What is wrong with a knowledge base, quickest first. The results are plain data, to come from another process."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, zip_longest
from typing import NamedTuple

from rulewright.analysis.testing import Failure, run_tests
from rulewright.authoring.services.dependencies import Graph, graph_of
from rulewright.authoring.services.document import Document, common_ends
from rulewright.authoring.services.project import Snapshot
from rulewright.errors import KnowledgeError, Place, Problem
from rulewright.explain.steps import Status
from rulewright.knowledge.program import Program

_LONGEST_EXPLANATION = 200


class Diagnostic(NamedTuple):
    problem: Problem
    kind: str = ""
    """That of a warning. A mistake, which stops the file from running, has none."""


class Reason(NamedTuple):
    """One line of an explanation."""

    branch: str
    claim: str
    note: str
    status: Status
    place: Place | None


class TestResult(NamedTuple):
    title: str
    place: Place
    failures: list[tuple[Problem, list[Reason]]]


class Mistakes(NamedTuple):
    found: list[Diagnostic]


class Tests(NamedTuple):
    results: list[TestResult]

    @property
    def found(self) -> list[Diagnostic]:
        return [Diagnostic(problem, "test") for test in self.results for problem, _ in test.failures]


class Warnings(NamedTuple):
    found: list[Diagnostic]
    unanalysed: int


@lru_cache(1)
def loaded(snapshot: Snapshot) -> Program:
    return snapshot.load()


def examine(snapshot: Snapshot) -> Iterator[Mistakes | Graph | Tests | Warnings]:
    """After a mistake, there is nothing more."""
    try:
        program = loaded(snapshot)
    except KnowledgeError as error:
        yield Mistakes(list(map(Diagnostic, error.problems)))
        return
    yield Mistakes([])
    yield graph_of(program)
    yield Tests([
        TestResult(report.title, test.source.place(test.syntax.span), list(map(_explained, report.failures)))
        for test, report in zip(program.tests, run_tests(program), strict=True)
    ])  # fmt: skip
    from rulewright.analysis.checking import check

    report = check(program)
    yield Warnings([Diagnostic(own.problem, str(own.kind)) for own in report.findings], len(report.unanalysed))


def examine_each(snapshots: Sequence[Snapshot]) -> Iterator[tuple[Snapshot, Mistakes | Tests | Warnings]]:
    """A stage at a time, so that no file's mistakes wait for the analysis of another."""
    for stages in zip_longest(*map(examine, snapshots)):
        for snapshot, stage in zip(snapshots, stages, strict=True):
            if isinstance(stage, Mistakes | Tests | Warnings):
                yield snapshot, stage


def _explained(failure: Failure) -> tuple[Problem, list[Reason]]:
    lines = islice(failure.explanation.lines(), _LONGEST_EXPLANATION) if failure.explanation else ()
    return failure.problem, [
        Reason(branch, step.claim, note, step.status, step.rule.place if step.rule else None)
        for step, _, branch, note in lines
    ]


def carried(diagnostics: Iterable[Diagnostic], old: Document, new: Document) -> list[Diagnostic]:
    """Until the next results come, each follows its line, and is dropped if that line was changed."""
    ends, kept = None, []
    for own in diagnostics:
        place = own.problem.place
        if place and place.file == old.source.name:
            head, tail = ends = ends or common_ends(old.rows, new.rows)
            if place.line > len(old.rows) - tail:
                place = replace(place, line=place.line + len(new.rows) - len(old.rows))
                own = own._replace(problem=replace(own.problem, place=place))
            elif place.line > head:
                continue
        kept.append(own)
    return kept
