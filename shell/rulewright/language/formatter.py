"""Lays out a file afresh. Only white space and the letter case of keywords change, so the syntax tree cannot.
The one exception is a text that has no tree until a word processor's signs are mended.

A line break of the author's is kept if it stands at a joint, such as after a comma or before `and`. More are added
until the statement is consistent and fits. Since those stand at joints too, formatting again changes nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from rulewright.collector import uncollected
from rulewright.errors import KnowledgeError, Source
from rulewright.language import syntax as s
from rulewright.language.joints import DEEPEST_INDENT, Group, Joints, Level
from rulewright.language.printer import WIDTH, screen_width
from rulewright.language.typography import mended
from rulewright.language.wording import Word, bare_comment, read_wording

LONGEST_LINE = 120
"""A statement with a longer line is wrapped, to the printer's width."""


class _Line(NamedTuple):
    text: str
    comment: str = ""


@uncollected()
def format_source(source: Source) -> str:
    """The text in the standard layout. It must parse, at least once it is mended, but need not pass the checker."""
    try:
        wordings, ending = read_wording(source)
    except KnowledgeError:
        if (plain := mended(source.text)) == source.text:
            raise
        wordings, ending = read_wording(Source(source.name, plain))
    lines: list[_Line] = []
    last: Sequence[_Line] = ()
    for wording in wordings:
        lines += _between(wording.words[0].above, last)
        last = list(_Layout(wording).lines())
        lines += last
    lines += _between(ending, last)
    text = "\n".join(_with_comments(lines)).strip("\n")
    return text + "\n" * bool(text)


def formatted_like(original: Source, text: str) -> str:
    """A changed text, in the standard layout if the original was. Otherwise the author's layout is left alone."""
    return format_source(Source(original.name, text)) if format_source(original) == original.text else text


def _between(above: list[str], last: Sequence[_Line]) -> Iterator[_Line]:
    """Indented comments right under a statement of several lines belong to it, as a row that is switched off does."""
    belongs = len(last) > 1
    for line in _paragraphs(above):
        belongs = belongs and line[:1].isspace()
        yield _Line("  " * belongs + bare_comment(line))


def _paragraphs(lines: list[str]) -> Iterator[str]:
    return (line for before, line in pairwise(["#", *lines]) if before or line)


def _with_comments(lines: list[_Line]) -> Iterator[str]:
    """Comments at the ends of neighbouring lines start in one column."""
    for has_comment, group in groupby(lines, lambda line: bool(line.comment)):
        run = list(group)
        if not has_comment:
            yield from (line.text for line in run)
            continue
        widths = [screen_width(line.text) for line in run]
        column = max((width for width in widths if width <= WIDTH), default=0)
        yield from (
            f"{text}{' ' * (column - width)}  {comment}" for (text, comment), width in zip(run, widths, strict=True)
        )


class _Layout(Joints):
    def lines(self) -> Iterator[_Line]:
        self._keep_breaks()
        self._make_consistent()
        if isinstance(self.statement, s.Table):
            self._align()
        else:
            self._wrap()
        for start, end in self._line_spans():
            indent = " " * self.joints[start].indent
            yield from (_Line(line and indent + bare_comment(line)) for line in self._above(start))
            yield _Line(indent + self._text(start, end), self.words[end - 1].beside)

    def _text(self, start: int, end: int) -> str:
        return self.words[start].text + "".join(
            self.joints[at].space + self.words[at].text for at in range(start + 1, end)
        )

    def _line_spans(self) -> Iterator[tuple[int, int]]:
        return pairwise([0, *(at for at, joint in enumerate(self.joints) if joint.is_broken), len(self.joints)])

    def _above(self, at: int) -> Iterator[str]:
        """A blank line inside a statement is kept only where it parts rows, values or comments."""
        above = self.words[at].above if at else []
        is_row = isinstance(self.statement, s.Table) and self.joints[at].level is Level.CLAUSE and at > self.clauses[0]
        is_item = self.joints[at].level is Level.LIST and self.joints[at].depth > 0
        return _paragraphs(above if is_row or is_item or any(above) else [])

    # ---- Where lines break

    def _keep_breaks(self) -> None:
        for at in range(1, len(self.words)):
            before, word, joint = self.words[at - 1], self.words[at], self.joints[at]
            if word.text == "," or (word.text == "<" and self.joints[at + 1].level is Level.LIST):
                _hand_on(before, word, self.words[at + 1])
            joint.is_broken = bool(before.beside or any(word.above) or (word.starts_line and joint.level is not None))

    def _make_consistent(self) -> None:
        for group in self.groups:
            self._settle_group(group)
        breaks = [at for at, joint in enumerate(self.joints) if joint.is_broken]
        if isinstance(self.statement, s.Input | s.Concluded | s.Relation):
            # After a clause of several lines, the next starts its own. A closing brace is as good as a new line.
            for start, end in pairwise([0, *self.clauses]):
                is_long = any(joint.is_broken for joint in self.joints[start + 1 : end])
                self.joints[end].is_broken |= is_long and not self.joints[end - 1].is_broken
        elif isinstance(self.statement, s.Table):
            self._break(self.clauses)
        elif breaks:
            first = breaks[0]
            is_tail = first in self.clauses and self.joints[first].level in (Level.SEQUEL, Level.REASON)
            self._break([at for at in self.clauses if at >= first or not is_tail])

    def _settle_group(self, group: Group) -> None:
        """A broken tree has a line for each branch, and a broken relation one for each question."""
        if self.joints[group.closer].indent >= DEEPEST_INDENT:
            return
        if group.bulky and any(joint.is_broken for joint in self.joints[group.opener + 1 : group.closer + 1]):
            self._break([group.opener + 1, *(at for n, at in enumerate(group.items) if group.bulky & {n, n + 1})])
        if self.words[group.opener].text == "{" and self.joints[group.opener + 1].is_broken:
            self._break([group.closer])

    def _break(self, places: Sequence[int]) -> None:
        for at in places:
            self.joints[at].is_broken = True

    def _wrap(self) -> None:
        reach = [
            0,
            *accumulate(len(j.space) + screen_width(w.text) for j, w in zip(self.joints, self.words, strict=True)),
        ]

        def width(start: int, end: int) -> int:
            return self.joints[start].indent + reach[end] - reach[start] - len(self.joints[start].space)

        if all(width(*span) <= LONGEST_LINE for span in self._line_spans()):
            return
        for group in self.groups:
            if group.bulky:
                self.joints[group.opener + 1].level = Level.BLOCK
        is_changed = True
        while is_changed:
            is_changed = False
            for start, end in [span for span in self._line_spans() if width(*span) > WIDTH]:
                for at, beyond in pairwise([*self._loosest(start, end), end]):
                    if width(start, beyond) > WIDTH:
                        self.joints[at].is_broken = is_changed = True
                        start = at
            self._make_consistent()

    def _loosest(self, start: int, end: int) -> list[int]:
        joints = ((at, self.joints[at]) for at in range(start + 1, end) if self.joints[at].indent < DEEPEST_INDENT)
        ranks = {at: (joint.depth, joint.level) for at, joint in joints if joint.level not in (None, Level.KEPT)}
        lowest = min(ranks.values(), default=None)
        return [at for at, rank in ranks.items() if rank == lowest]

    # ---- Decision tables

    def _align(self) -> None:
        """Pad the headings and rows into columns. A row that a comment breaks takes no part."""
        rows = [self._stops(start, end) for start, end in pairwise([*self.clauses, len(self.words)])]
        rows = [stops for stops in rows if not any(joint.is_broken for joint in self.joints[stops[0] + 1 : stops[-1]])]
        for column in range(1, max(map(len, rows), default=0)):
            widths = [screen_width(self._text(stops[column - 1], stops[column])) for stops in rows]
            widest = max(widths)
            for stops, width in zip(rows, widths, strict=True):
                if stops[column] < len(self.joints):
                    self.joints[stops[column]].space += " " * (widest - width)

    def _stops(self, start: int, end: int) -> list[int]:
        """Where a row starts, each bar, the closing bracket, each further outcome, and what follows the last."""
        close = next(at for at in range(start, end) if self.words[at].text == "]")
        stops = [start, *(at for at in range(start, close) if self.words[at].text == "|"), close]
        for at in range(close + 1, end):
            if self.words[at].kind in ("EVIDENCE", "BECAUSE"):
                return [*stops, at]
            if self.words[at - 1].text == "," and not self.joints[at].depth:
                stops.append(at)
        return [*stops, end]


def _hand_on(before: Word, comma: Word, after: Word) -> None:
    """A comma goes back to the word before it, and the comments and line break between them come after it."""
    if not comma.starts_line:
        return
    after.above = [*comma.above, *[comma.beside] * bool(comma.beside), *after.above]
    comma.beside, comma.above, before.beside = before.beside, [], ""
    comma.starts_line, after.starts_line = False, True
