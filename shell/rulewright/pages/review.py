"""One page about a whole knowledge base, for a reviewer who will not open a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING

from rulewright.analysis.testing import TestReport, run_tests
from rulewright.authoring.learning.origins import seal
from rulewright.collector import uncollected
from rulewright.errors import Place, counted
from rulewright.explain.english import English, Point, named, spaced
from rulewright.explain.html import step_tree
from rulewright.explain.phrases import value_words
from rulewright.explain.steps import Status
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.markup.tags import Content, Html, escape, joined, page, style, table, tag
from rulewright.pages.declarations import Declarations, remarks
from rulewright.pages.entries import Entry, read_entries
from rulewright.pages.graph import Graph
from rulewright.pages.prose import comment, points, sentence
from rulewright.pages.rules import RulePages, Ruling

if TYPE_CHECKING:
    from rulewright.analysis.checking import Finding, Report

_SCORES = {
    "rows": "Rows learned from",
    "accuracy": "Right on rows that were held out",
    "baseline": "Right by always giving one answer",
    "error": "Error on rows that were held out (root mean square)",
    "baseline_error": "Error of always giving the mean",
    "cost": "Cost of a row that was held out",
    "baseline_cost": "Cost of always giving one answer",
    "training_accuracy": "Right on the rows learned from",
    "training_error": "Error on the rows learned from (root mean square)",
    "folds": "Folds of cross-validation",
}


def title_of(program: Program) -> str:
    return program.title or Path(program.source.name).stem


def size_words(program: Program) -> str:
    rules = len(program.rules) + len({production.name for production in program.productions})
    sizes = (len(program.inputs), "input"), (len(program.goals), "result"), (rules, "rule")
    return ", ".join(counted(*size) for size in sizes)


def review_page(program: Program, report: Report | None) -> str:
    """`report` is what `check` found, or None if it was not run."""
    with uncollected():
        return _Review(program, report).page()


class _Review:
    def __init__(self, program: Program, report: Report | None) -> None:
        self._program, self._report, self._english = program, report, English(program)
        self._entries, self._closing = read_entries(program)
        self._rules, self._tests = RulePages(program), run_tests(program)
        self._opening: list[list[str]] = []
        if self._entries:
            self._opening, self._entries[0].apart = self._entries[0].apart[:1], self._entries[0].apart[1:]

    def _having(self, kind: type[s.Node] | UnionType) -> list[Entry]:
        return [entry for entry in self._entries if isinstance(entry.statement, kind)]

    def page(self) -> str:
        declarations = Declarations(self._program, self._entries, self._rules)
        parts: dict[str, Iterable[Content]] = {
            "What it decides": declarations.conclusions(),
            "What it asks": declarations.inputs(),
            "Records": declarations.records(),
            "What depends on what": Graph(self._program).html(),
            "Rules": self._rules.html(self._having(Ruling)),
            "Learned from data": self._origins(),
            "Tests": self._test_cards(),
            "Findings": self._findings(),
            "Other notes": self._other_notes(),
        }
        sections = {title: html for title, content in parts.items() if (html := escape(content))}
        contents = tag(
            "nav",
            tag("ul", (tag("li", tag("a", each, href=f"#{_slug(each)}")) for each in sections)),
            aria_label="Contents",
        )
        body = (tag("section", tag("h2", each), html, id=_slug(each)) for each, html in sections.items())
        return page(
            title_of(self._program),
            tag("header", self._header(), contents),
            tag("main", joined("\n", body)),
            css=style(__package__, "rules", "review"),
        )

    def _header(self) -> Iterator[Content]:
        program = self._program
        yield tag("h1", title_of(program))
        files = ", ".join(Path(source.name).name for source in program.sources)
        yield tag("p.note", f"{files} · version ", tag("code", program.version), f" · {size_words(program)}")
        yield map(comment, self._opening)
        yield map(remarks, self._having(s.Title))
        verdicts = (tag(f"span.{status}", words) for status, words in (self._tests_verdict(), self._check_verdict()))
        yield tag("p.verdicts", joined(" ", verdicts))

    def _tests_verdict(self) -> tuple[Status, str]:
        tests = counted(len(self._tests), "test")
        if failed := sum(not test.passed for test in self._tests):
            return Status.FAILS, f"✗ {failed:,} of {tests} failed"
        return (Status.HOLDS, f"✓ {tests} passed") if self._tests else (Status.UNKNOWN, "No tests")

    def _check_verdict(self) -> tuple[Status, str]:
        if self._report is None:
            return Status.UNKNOWN, "Not checked for mistakes"
        if self._report.findings:
            return Status.FAILS, f"✗ {counted(len(self._report.findings), 'finding')}"
        if self._report.unanalysed:
            return Status.UNKNOWN, "No findings, but not all was analysed"
        return Status.HOLDS, "✓ No findings"

    def _origins(self) -> Iterator[Content]:
        for entry in self._having(s.Origin):
            origin = entry.statement
            assert isinstance(origin, s.Origin)
            goal = self._program.relation_names.get(origin.goal.text) or self._program.attribute(origin.goal.text)
            settings = ", ".join(f"{spaced(each.name.text)} {render(each.value)}" for each in origin.settings)
            by = f" were learned from {origin.data} by {origin.learner.text}" + f" ({settings})" * bool(settings)
            yield tag("p", "Rules for ", sentence([named(goal)]), by, "."), remarks(entry)
            if origin.wrote and origin.wrote[0] != seal(self._program, origin.goal.text):
                yield tag(
                    "p.warning",
                    "They have been edited since."
                    + " These scores are of the rules as they were learned." * bool(origin.scores),
                )
            if origin.scores:
                yield table(("Measure", "When learned"), map(_score, origin.scores))

    def _test_cards(self) -> Iterator[Content]:
        entries = {(id(entry.source), entry.statement.span[0]): entry for entry in self._having(s.Test)}
        pairs = sorted(zip(self._program.tests, self._tests, strict=True), key=lambda pair: pair[1].passed)
        return (
            self._test(test.syntax, entries[id(test.source), test.syntax.span[0]], report) for test, report in pairs
        )

    def _test(self, test: s.Test, entry: Entry, report: TestReport) -> Html:
        def claims(nodes: Sequence[s.Node], otherwise: str) -> Html:
            return tag("dd", points([Point(self._english.claim(node)) for node in nodes]) if nodes else otherwise)

        verdict = tag("span.holds", "✓ Passed") if report.passed else tag("span.fails", "✗ Failed")
        parts = (
            tag("dt", "Given"),
            claims(test.givens, "nothing"),
            tag("dt", "Expect"),
            claims(test.expectations, "the case is refused"),
        )
        failures = (
            [tag("p.warning", f.problem.message), step_tree(f.explanation) if f.explanation else None]
            for f in report.failures
        )
        return tag(
            "div.rule.test",
            tag("p.title", verdict, " ", tag("strong", test.title)),
            remarks(entry),
            tag("dl", parts),
            failures,
        )

    def _findings(self) -> Iterator[Content]:
        report = self._report
        if report is None:
            return
        if report.findings:
            yield tag("ol.findings", map(self._finding, report.findings))
        else:
            scope = " in what could be analysed" * bool(report.unanalysed)
            yield tag("p", f"No contradiction, conflict, gap, idle rule or unused declaration was found{scope}.")
        if report.unanalysed:
            rows = ((self._rules.link(each.name), each.reason, self._place(each.place)) for each in report.unanalysed)
            yield table(("Name", "Why", "Where"), rows, "Not analysed")

    def _finding(self, finding: Finding) -> Html:
        problem = finding.problem
        given = [
            [f"{spaced(name)} is ", tag("b.value", value_words(value))] for name, value in (finding.case or {}).items()
        ]
        return tag(
            "li",
            tag("p", tag("span.badge", spaced(finding.kind)), " ", problem.message),
            problem.hint and tag("p.note", problem.hint),
            tag("p", "It shows when ", joined("; ", given), ".") if given else None,
            tag("p.note", self._rules.link(finding.name), f", {self._place(problem.place)}" if problem.place else None),
        )

    def _place(self, place: Place) -> str:
        return f"line {place.line}" + f" of {Path(place.file).name}" * (place.file != self._program.source.name)

    def _other_notes(self) -> Iterator[Content]:
        for entry in self._having(s.Include | s.Phrase):
            if isinstance(node := entry.statement, s.Phrase):
                yield tag("p", f"“{node.words}” is understood to mean “{node.meaning}”.")
            yield remarks(entry)
        yield comment(self._closing)


def _slug(title: str) -> str:
    return title.lower().replace(" ", "-")


def _score(score: s.Named) -> tuple[str, str]:
    name, value = score.name.text, score.value
    is_share = name in ("accuracy", "baseline", "training_accuracy") and isinstance(value, s.Number)
    return _SCORES.get(name, spaced(name)), f"{float(render(value)):.1%}" if is_share else render(value)
