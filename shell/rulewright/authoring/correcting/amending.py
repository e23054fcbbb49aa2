"""Turns a change to a rule into patches to the file, and keeps several sets of patches apart from each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rulewright.authoring.editing.patches import Patch, at_end, block, deleted, inserted, patched, replaced
from rulewright.authoring.editing.words import restated, reworded
from rulewright.errors import Source, Span
from rulewright.knowledge.program import Program, Rule
from rulewright.language import syntax as s
from rulewright.language.parser import CLOSING, parse
from rulewright.language.printer import render_statement
from rulewright.language.spelling import fold
from rulewright.learners.operators import Operator
from rulewright.learners.refine.changes import Change


class Draft:
    """A program's own text. The program has rules where the text has the rows of decision tables."""

    def __init__(self, program: Program) -> None:
        self.program, self.text = program, program.source.text

    @cached_property
    def statements(self) -> tuple[s.Statement, ...]:
        return parse(self.program.source)

    @cached_property
    def _rows(self) -> dict[Span, tuple[s.Table, s.Row]]:
        if all(self.text[rule.syntax.span[0] : rule.syntax.span[0] + 1] != "[" for rule in self.program.rules):
            return {}
        tables = (each for each in self.statements if isinstance(each, s.Table))
        return {row.span: (table, row) for table in tables for row in table.rows}

    @cached_property
    def headings(self) -> dict[Span, set[int]]:
        """The attributes that each row of a table can test."""
        named = self.program.attribute
        return {span: {named(name.text).index for name in table.headings} for span, (table, _) in self._rows.items()}

    def extent(self, span: Span) -> Span:
        """A row may end in a parenthesis, which its span leaves out."""
        closing = CLOSING.match(self.text, span[1]) if span in self._rows else None
        return (span[0], closing.end()) if closing else span

    def patches(self, change: Change) -> list[Patch] | None:
        """None if the file has no way to say it, as when a row would have to test what its table has no column for."""
        owner, new, beside, text = change.owner, change.new, change.beside, self.text
        if any(each is not None and each.source is not self.program.source for each in (owner, beside)):
            return None
        if owner is None:
            assert isinstance(new, s.Rule)
            return [self._added(new, beside, change.is_after)]
        span = owner.syntax.span
        table, row = self._rows.get(span, (None, None))
        if new is None:
            return [deleted(text, table.span if table and len(table.rows) == 1 else self.extent(span))]
        if beside is not None:
            return self._moved(change, span, beside.syntax.span)
        if table is None or row is None:
            assert isinstance(owner.syntax, s.Statement)
            return restated(text, owner.syntax, new)
        after = _as_row(table, new) if isinstance(new, s.Rule) else None
        if after is None:
            return None
        head = render_statement(replace(table, rows=(row,))).rpartition("\n")[0]

        def reads_as(candidate: str) -> str:
            found = parse(Source("", f"{head}\n{candidate}"))
            return "\n".join(_shown(each, own) for each in found if isinstance(each, s.Table) for own in each.rows)

        return reworded(text, self.extent(span), _shown(table, row), _shown(table, after), reads_as, aligned=True)

    def _added(self, rule: s.Rule, beside: Rule | None, is_after: bool) -> Patch:
        text, lines = self.text, render_statement(rule)
        if beside is None:
            return self.appended(rule)
        span = beside.syntax.span
        table, _ = self._rows.get(span, (None, None))
        if table and rule.override == table.override and (row := _as_row(table, rule)):
            return inserted(text, self.extent(span), _like(_shown(table, row), text[span[0] : span[1]]), is_after)
        span = table.span if table else span
        return inserted(
            text,
            span,
            lines if "\n" in text[span[0] : span[1]] else " ".join(map(str.strip, lines.split("\n"))),
            is_after,
        )

    def appended(self, statement: s.Statement) -> Patch:
        """After the last statement of its kind, or else at the end, though before the tests."""
        text, new = self.text, render_statement(statement)
        alike = [each for each in self.statements if type(each) is type(statement)]
        if alike:
            return inserted(text, alike[-1].span, new, True)
        tests = [each for each in self.statements if isinstance(each, s.Test)]
        if tests:
            start = block(text, tests[0].span)[0]
            return Patch(start, start, f"{new}\n\n")
        return at_end(text, f"{new}\n")

    def _moved(self, change: Change, span: Span, other: Span) -> list[Patch] | None:
        own_table, other_table = (self._rows.get(each, (None,))[0] for each in (span, other))
        if own_table is not other_table:
            if own_table or not other_table or change.operator is Operator.SWAP_RULES:
                return None
            other = other_table.span
        text, other = self.text, self.extent(other)
        here, there = block(text, self.extent(span)), block(text, other)
        if change.operator is Operator.SWAP_RULES:
            return [replaced(text, here, text[slice(*there)]), replaced(text, there, text[slice(*here)])]
        return [
            deleted(text, here, keeps_comments=False),
            inserted(text, other, text[here[0] : here[1]], change.is_after),
        ]


def _shown(table: s.Table, row: s.Row) -> str:
    """With no padding, since every heading is made as narrow as can be."""
    narrow = replace(
        table, headings=(s.Name("x"),) * len(table.headings), subjects=(s.Name("x"),) * len(table.subjects)
    )
    return render_statement(replace(narrow, rows=(row,))).rpartition("\n")[2].strip()


def _like(row: str, model: str) -> str:
    """A new row, with its bars under those of another."""
    cells, bracket, rest = row.partition("]")
    widths = [len(cell) for cell in model.partition("]")[0].split("|")]
    if '"' in cells or "\n" in model or len(widths) != cells.count("|") + 1:
        return row
    return "|".join(cell.ljust(width) for cell, width in zip(cells.split("|"), widths, strict=True)) + bracket + rest


def _as_row(table: s.Table, rule: s.Rule) -> s.Row | None:
    waiting, cells = [rule.condition], dict[str, s.Cell]()
    while waiting:
        part = waiting.pop()
        if isinstance(part, s.And | s.Complex):
            waiting += part.parts
            continue
        if isinstance(name := part.operand if isinstance(part, s.Not) else part, s.Name):
            part = s.Selector(name, "=", (s.Truth(name is part),))
        if isinstance(part, s.Selector) and isinstance(part.subject, s.Name) and fold(part.subject.text) not in cells:
            cells[fold(part.subject.text)] = s.Cell(part.operator, part.items)
        elif part != s.Truth(True):
            return None
    outcomes = {
        fold(each.subject.text): s.Outcome(each.value or s.Truth(True), each.cf, each.weight)
        for each in rule.conclusions
        if isinstance(each.subject, s.Name)
    }
    row = s.Row(
        tuple(cells.pop(fold(name.text), s.Wildcard()) for name in table.headings),
        tuple(outcomes.pop(fold(name.text), s.Outcome(s.Wildcard())) for name in table.subjects),
        rule.evidence,
        rule.because,
    )
    return None if cells or outcomes else row


@dataclass(frozen=True)
class Amendment:
    """One edit, as patches to the original text, so that it can be taken or left whatever becomes of the others."""

    operator: Operator
    words: str
    bits: float
    patches: tuple[Patch, ...]


def amended(text: str, amendments: Sequence[Amendment]) -> str:
    return patched(text, (patch for amendment in amendments for patch in amendment.patches))


def with_amendment(text: str, earlier: Sequence[Amendment], latest: Amendment) -> tuple[Amendment, ...] | None:
    """The amendments to `text`, given that the latest patches what the earlier made of it. Those that overlap merge."""
    current = amended(text, earlier)
    placed, shift = [], 0
    for patch, owner in sorted(((p, each) for each in earlier for p in each.patches), key=lambda pair: pair[0][:2]):
        placed.append((patch.start + shift, patch.start + shift + len(patch.new), patch, owner))
        shift += len(patch.new) - (patch.end - patch.start)

    def original(place: int, is_end: bool) -> int:
        passed = (p for start, end, p, _ in placed if end <= place and (start < place or not is_end))
        return place - sum(len(p.new) - (p.end - p.start) for p in passed)

    regions: list[tuple[int, int, list[Patch]]] = []
    absorbed: dict[Patch, Amendment] = {}
    for patch in sorted(latest.patches):
        touched = [each for each in placed if each[0] < patch.end and patch.start < each[1]]
        absorbed |= {each[2]: each[3] for each in touched}
        start, end = min([patch.start, *(x[0] for x in touched)]), max([patch.end, *(x[1] for x in touched)])
        if regions and start < regions[-1][1]:
            regions[-1] = (regions[-1][0], max(end, regions[-1][1]), [*regions[-1][2], patch])
        else:
            regions.append((start, end, [patch]))
    own = [
        Patch(original(start, False), original(end, end > start), patched(current[:end], inside)[start:])
        for start, end, inside in regions
    ]
    merged = [each for each in earlier if each in absorbed.values()]
    own += (patch for each in merged for patch in each.patches if patch not in absorbed)
    words = ". ".join(each.words for each in (*merged, latest))
    joined = Amendment((*merged, latest)[0].operator, words, sum(each.bits for each in (*merged, latest)), tuple(own))
    result = (*(each for each in earlier if each not in merged), joined)
    return result if amended(text, result) == patched(current, latest.patches) else None
