"""Rules, decision tables and productions in plain English, in the order of the file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from rulewright.errors import Source
from rulewright.explain.english import English, Point, Words, named
from rulewright.knowledge.program import Program, Strategy
from rulewright.knowledge.relations import Production, Rule
from rulewright.language import syntax as s
from rulewright.markup.tags import Content, Html, joined, scrolling, tag
from rulewright.pages.entries import Entry, as_heading
from rulewright.pages.prose import comment, points, sentence

Ruling = s.Rule | s.Table | s.Production


class RulePages:
    def __init__(self, program: Program) -> None:
        self._program, self._english = program, English(program)
        every: list[Rule | Production] = [*program.rules, *program.productions]
        self._names = {(id(rule.source), rule.syntax.span[0]): rule.name for rule in every}
        self._anchors = {name: f"rule-{at}" for at, name in enumerate(dict.fromkeys(self._names.values()), 1)}

    def link(self, name: str) -> Content:
        return tag("a", name, href=f"#{self._anchors[name]}") if name in self._anchors else name

    def _name(self, source: Source, node: s.Node) -> str:
        return self._names.get((id(source), node.span[0]), "")

    def html(self, entries: Iterable[Entry]) -> Iterator[Content]:
        for entry in entries:
            for paragraph in entry.apart:
                yield tag("h3", heading) if (heading := as_heading(paragraph)) else comment(paragraph)
            if isinstance(entry.statement, s.Table):
                yield self._table(entry, entry.statement)
            elif isinstance(entry.statement, s.Rule | s.Production):
                yield self._rule(entry, entry.statement)
            yield "\n"

    def _rule(self, entry: Entry, rule: s.Rule | s.Production) -> Html:
        english, name = self._english, self._name(entry.source, rule)
        conditions = english.points(rule.condition) if rule.condition != s.Truth(True) else [Point(["in every case"])]
        if isinstance(rule, s.Rule):
            badge = "overrides other rules" * rule.override
            conclusions = [Point(english.conclusion(each, rule.override)) for each in rule.conclusions]
            parts = [_lines("If", conditions), _lines("Then", conclusions)]
            evidence = _part("Evidence", _evidence(rule.evidence)) if rule.evidence else None
        else:
            badge, evidence = "action rule" + (f", priority {rule.priority.text}" if rule.priority else ""), None
            parts = [_lines("When", conditions), _lines("Do", [Point(english.action(each)) for each in rule.actions])]
        reason = rule.because and _part("Because", rule.because)
        return _card(entry, name, badge, tag("dl", parts, reason, evidence), self._anchors.get(name))

    def _table(self, entry: Entry, table: s.Table) -> Html:
        def heading(word: str, name: s.Name) -> Html:
            attribute = self._program.attribute(name.text)
            verb = {Strategy.SUM: "add to", Strategy.PRODUCT: "multiply", Strategy.VOTE: "vote for"}
            is_pooled = word == "then" and attribute.strategy in verb and not table.override
            lead = f"then {verb[attribute.strategy]}" if is_pooled else word
            return tag(f"th.{word}", tag("span.note", lead), " ", sentence([named(attribute)]), scope="col")

        notes = [self._notes(row, entry.row_comments[row.span[0]]) for row in table.rows]
        has_notes = any(notes)
        headings = [heading("if", name) for name in table.headings], [heading("then", name) for name in table.subjects]
        head = tag(
            "tr", tag("th", "Row", scope="col"), headings, tag("th", "Notes", scope="col") if has_notes else None
        )
        rows = (
            tag(
                "tr",
                tag("th", str(number), scope="row"),
                (tag("td", self._cell(*pair)) for pair in zip(table.headings, row.cells, strict=True)),
                (tag("td.then", self._outcome(*pair)) for pair in zip(table.subjects, row.outcomes, strict=True)),
                tag("td", own) if has_notes else None,
                id=self._anchors.get(self._name(entry.source, row)),
            )
            for number, (row, own) in enumerate(zip(table.rows, notes, strict=True), 1)
        )
        body = scrolling(tag("table", tag("thead", head), tag("tbody", joined("\n", rows)))), comment(entry.below)
        return _card(entry, table.name.text, "decision table" + ", overrides other rules" * table.override, body)

    def _cell(self, heading: s.Name, cell: s.Cell | s.Wildcard) -> Html:
        if isinstance(cell, s.Wildcard):
            return tag("span.note", "any")
        verb, *rest = self._english.test(heading, cell.operator, cell.items)
        return sentence([str(verb).removeprefix("is "), *rest])

    def _outcome(self, subject: s.Name, outcome: s.Outcome) -> Html:
        english = self._english
        if isinstance(outcome.value, s.Wildcard):
            return tag("span.note", "no conclusion")
        words: Words = english.amount(outcome.value, english.attribute(subject))
        for label, node in (("certainty", outcome.cf), ("weight", outcome.weight)):
            words += [f", {label} ", *english.amount(node)] if node else []
        return sentence(words)

    @staticmethod
    def _notes(row: s.Row, comments: list[str]) -> list[Html]:
        notes = [
            row.because and tag("p", row.because),
            row.evidence and tag("p", _evidence(row.evidence)),
            comment(comments),
        ]
        return [note for note in notes if isinstance(note, Html)]


def _card(entry: Entry, name: str, badge: str, body: Content, anchor: str | None = None) -> Html:
    title = tag("p.title", tag("strong", name), badge and [" ", tag("span.badge", badge)])
    written = tag("details", tag("summary", "As written"), tag("pre", entry.text))
    return tag("div.rule", title, comment(entry.comments), body, written, id=anchor)


def _part(label: str, content: Content) -> Html:
    return Html(tag("dt", label) + tag("dd", content))


def _lines(label: str, parts: Sequence[Point]) -> Content:
    labels = [label, *["and"] * (len(parts) - 1)]
    return [
        _part(own, [sentence(p.words), points(p.parts) if p.parts else None])
        for own, p in zip(labels, parts, strict=True)
    ]


def _evidence(evidence: s.Evidence) -> str:
    right, covered = float(evidence.right.text), float(evidence.covered.text)
    share = f" ({right / covered:.1%})" if covered else ""
    return f"Right in {evidence.right.text} of the {evidence.covered.text} cases that it covered{share}."
