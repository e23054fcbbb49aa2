"""The first step: look at the table, settle how it is read, and say which column holds the answers."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.message import Message
from textual.widgets import Button, Input, OptionList, Static
from textual.widgets.option_list import Option

from rulewright.display.text import literal
from rulewright.errors import Problem, RulewrightError, counted
from rulewright.tables.reading import Reading
from rulewright.tui.dialogs import Dialog
from rulewright.tui.learn.form import Form
from rulewright.tui.learn.survey import Remedy, Survey, remedies, stated, survey, without_flags
from rulewright.tui.rows import Grid, Rows
from rulewright.tui.turns import loaded
from rulewright.tui.workspace import Workspace

_SAMPLE_ROWS, _SAMPLE_COLUMNS = 50, 40
_WIDEST_CELL, _MOST_REMARKS = 40, 50


class ReadingChoices(BaseModel):
    """The fields of a `Reading` that matter for learning, with words for a form."""

    header_row: int | None = Field(None, ge=0, description="The line of the headings; 0 if there are none.")
    skip_footer: int | None = Field(None, ge=0, description="How many rows at the end are not cases.")
    decimal: Literal["point", "comma"] | None = Field(None, description="The decimal mark.")
    dates: Literal["dmy", "mdy", "serial"] | None = Field(None, description="Day first, month first, or Excel's count.")
    letter_case: Literal["merge", "keep"] | None = Field(None, description="Whether AA and Aa are one value.")
    missing: tuple[str, ...] = Field((), description="Other words that mean a missing value.")
    text: tuple[str, ...] = Field((), description="Columns to read as categories.")
    unknown: tuple[str, ...] = Field((), description="Inputs of the open file that the table does not have.")
    sheet: str | None = Field(None, description="A workbook's sheet, by name or number.")
    delimiter: str | None = Field(None, description="What separates the cells: one character, or tab.")
    encoding: str | None = Field(None, description="If it is not UTF-8, UTF-16 or Windows-1252.")


class ReadingDialog(Dialog[Reading]):
    def __init__(self, reading: Reading) -> None:
        super().__init__("How to read the table", {"ok": "Read again"})
        self.form = Form(ReadingChoices, stated(reading))

    def body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            yield self.form

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self.accept("ok")

    def accept(self, button: str) -> None:
        try:
            self.dismiss(Reading(**self.form.stated()))
        except RulewrightError as error:
            self.complain(error)


class TableStep(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "target", "Target", tooltip="Learn to predict this column"),
        Binding("space", "ignore", "Leave out", tooltip="Do not learn from this column, or do so again"),
        Binding("c", "categories", "Categories", tooltip="Read this column's numbers as codes, or as numbers again"),
        Binding("r", "reading", "Reading", tooltip="Say how the table is to be read"),
        Binding("w", "screen.no_table", "No table", tooltip="Learn from structured examples or an environment"),
        Binding("v", "rows", "Rows", show=False, tooltip="On a small screen, show the rows in place of the columns"),
    ]

    class Surveyed(Message):
        """The table has been read, or could not be."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(id="table-step")
        self._workspace = workspace
        self.survey: Survey | None = None
        self.target: str | None = None
        self.ignored: set[str] = set()
        self._remedies: list[Remedy] = []
        self._columns, self._sample = Grid("columns", "Columns"), Grid("sample", "First rows")
        self._sampled_from: int | None = None

    def compose(self) -> ComposeResult:
        yield Static(
            literal("Choose a table of past decisions: a row for each case, and a column with its answer."), id="about"
        )
        yield from (self._columns, self._sample)
        notes = OptionList(id="settle", classes="panel")
        notes.display = False
        yield notes
        with Horizontal(classes="buttons"):
            yield Button("Open a table…", action="screen.open", compact=True, id="open")
            yield Button("No table", action="screen.no_table", compact=True)
            yield Button("Reading…", compact=True, id="reading")
            yield Button("Next", "primary", action="screen.forward", compact=True)

    def take_focus(self) -> None:
        has_remedy = self.survey and self.survey.obstacles(self.ignored) and self._remedies
        self.query_one(
            "#settle" if has_remedy else "#columns" if self.survey and self.survey.table else "#open"
        ).focus()

    @work(exclusive=True, group="survey")
    async def read(self, path: Path, reading: Reading) -> None:
        self.query_one("#about", Static).update(literal(f"Reading {path.name}…"))
        await loaded(self, self._workspace)
        knowledge, is_other = self._workspace.knowledge, self.survey is None or self.survey.path != path
        self.survey = found = await asyncio.to_thread(survey, path, reading, knowledge.program if knowledge else None)
        headings = [column.heading for column in found.columns]
        self.ignored = set() if is_other else self.ignored
        if headings and (is_other or self.target not in headings):
            goals = (found.table.headings.get(name) for name in (knowledge.goals if knowledge else ()) if found.table)
            self.target = next(
                filter(None, goals), ([each.heading for each in found.columns if each.is_usable] or headings)[-1]
            )
        self._sampled_from = None
        self._show()
        self._show_sample()
        self.post_message(self.Surveyed())

    def _show(self) -> None:
        found = self.survey
        assert found is not None
        about = literal(found.path.name, "bold")
        if found.table is not None:
            about.append(f": {counted(len(found.table), 'row')}, {counted(len(found.columns), 'column')}. To predict: ")
            about.append_text(literal(self.target or "", "bold green"))
        self.query_one("#about", Static).update(about)
        headings = [literal(words) for words in ("Use", "Column", "Type", "Missing", "Values")]
        self._columns.fill(headings, len(found.columns), partial(self._described, found), self._columns.cursor or 0)
        self.show_problems(found.obstacles(self.ignored))

    def _described(self, found: Survey, place: int) -> list[Text]:
        column = found.columns[place]
        is_target = column.heading == self.target
        is_out = not is_target and (column.heading in self.ignored or not column.is_usable)
        return [
            literal("target  ", "bold green") if is_target else literal("left out" if is_out else "input", "dim"),
            _cell(column.heading, "strike" * is_out),
            literal(column.kind, "red" if column.heading in found.problems else ""),
            literal(f"{column.missing:,}" if column.missing else ""),
            literal(column.values, "dim"),
        ]

    @on(Rows.Moved, "#columns")
    def _show_sample(self) -> None:
        """Of a wide table, only the columns around the cursor's."""
        first = (self._columns.cursor or 0) // _SAMPLE_COLUMNS * _SAMPLE_COLUMNS
        if first == self._sampled_from:
            return
        self._sampled_from, table = first, self.survey.table if self.survey else None
        every = [] if table is None else table.frame.columns
        names = every[first : first + _SAMPLE_COLUMNS]
        rows = [] if table is None else table.frame[names].head(_SAMPLE_ROWS).rows()
        which = f", columns {first + 1:,} to {first + len(names):,}" * (names != every)
        self._sample.border_title = f"First rows{which}"
        self._sample.fill(
            list(map(_cell, names)), len(rows), lambda at: [_cell("" if own is None else own) for own in rows[at]]
        )

    def show_problems(self, problems: list[Problem]) -> None:
        """Under each, the choices that would settle it. Then what was assumed."""
        options: list[Option] = []
        self._remedies = []
        said = [(literal(f"✗ {_worded(problem)}", "red"), problem.hint) for problem in problems]
        said += ((literal(without_flags(note), "dim"), note) for note in (self.survey.notes if self.survey else ()))
        for words, flags in said[:_MOST_REMARKS]:
            options.append(Option(words))
            for remedy in remedies(flags):
                options.append(Option(literal(f"  → {remedy.words}", "bold"), id=str(len(self._remedies))))
                self._remedies.append(remedy)
        if len(said) > _MOST_REMARKS:
            options.append(Option(literal(f"and {len(said) - _MOST_REMARKS:,} more", "dim")))
        panel = self.query_one("#settle", OptionList).set_options(options)
        panel.display, panel.border_title = bool(options), "To settle" if problems else "Assumed"
        panel.highlighted = panel.get_option_index("0") if self._remedies else None

    def _current(self) -> str | None:
        place = self._columns.cursor
        return self.survey.columns[place].heading if self.survey and place is not None else None

    @on(Rows.Chosen, "#columns")
    def action_target(self) -> None:
        if heading := self._current():
            self.target, self.ignored = heading, self.ignored - {heading}
            self._show()

    def action_ignore(self) -> None:
        if (heading := self._current()) and heading != self.target:
            self.ignored ^= {heading}
            self._show()

    def action_categories(self) -> None:
        if self.survey and (heading := self._current()):
            reading = self.survey.reading
            self.read(self.survey.path, replace(reading, text=tuple(sorted({*reading.text} ^ {heading}))))

    def action_rows(self) -> None:
        self.toggle_class("rows")
        self.query_one("#sample" if self.has_class("rows") else "#columns").focus()

    @on(Button.Pressed, "#reading")
    def action_reading(self) -> None:
        def again(reading: Any) -> None:
            if reading and self.survey:
                self.read(self.survey.path, reading)

        if self.survey:
            self.app.push_screen(ReadingDialog(self.survey.reading), again)

    @on(OptionList.OptionSelected, "#settle")
    def _settle(self, event: OptionList.OptionSelected) -> None:
        if self.survey and event.option_id:
            self.read(self.survey.path, self._remedies[int(event.option_id)].applied(self.survey.reading))


def _cell(value: object, style: str = "") -> Text:
    text = literal(" ".join(str(value)[: 10 * _WIDEST_CELL].split()), style)
    text.truncate(_WIDEST_CELL, overflow="ellipsis")
    return text


def _worded(problem: Problem) -> str:
    line = f"Line {problem.place.line}: " if problem.place and problem.place.line else ""
    hint = without_flags(problem.hint) or ("" if remedies(problem.hint) or not problem.hint else "see Reading…")
    return line + problem.message + f" ({hint})" * bool(hint)
