"""Relations and their facts, the inputs and goals, the agenda, and an explanation."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from rulewright.display.text import literal
from rulewright.errors import RulewrightError, counted, harmless
from rulewright.explain.steps import Status, Step
from rulewright.knowledge.relations import spell_field
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.tui.chrome import KeyBar, Page, TopBar
from rulewright.tui.dialogs import TABLES, AskLine, PickFile, SaveAs
from rulewright.tui.explanation import ExplanationTree
from rulewright.tui.facts import bench
from rulewright.tui.interview import Interview
from rulewright.tui.navigation import GoAuthor
from rulewright.tui.rows import Grid, Rows
from rulewright.tui.turns import patiently


class FactsScreen(Page[None]):
    CSS_PATH = "facts.tcss"
    AUTO_FOCUS = "#relations"
    HELP = """\
This is a working memory. It begins with the file's facts and with your answers in the consultation. What you change
here changes neither of those, and is done again when the rules are edited.

- Pick a relation to see its facts. **Enter** on a fact shows how it holds.
- Type a **query** such as `parent(ann, ?child)`. If nothing matches, you are told why not.
- **Enter** on an input sets it, and on a goal explains it.
- The **agenda** lists the productions that could fire, first to fire first.
"""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "query", "Query", tooltip="Type a pattern, with ?names for what you seek"),
        Binding("a,plus", "add", "Add", tooltip="Add a fact"),
        Binding("delete,minus", "remove", "Remove", tooltip="Remove the fact under the cursor"),
        Binding("t", "load", "Table", tooltip="Add this relation's facts from a table file"),
        Binding("s", "step", "Step", tooltip="Fire the first production on the agenda"),
        Binding("r", "run", "Run", tooltip="Fire productions until none is left"),
        Binding("ctrl+z", "undo(False)", "Undo", tooltip="Take back the last change or firing"),
        Binding("ctrl+r", "undo(True)", "Start again", show=False, tooltip="Take back every change"),
        Binding("escape,ctrl+f", "questions", "Questions", tooltip="Go back to the consultation"),
    ]

    def __init__(self, interview: Interview) -> None:
        super().__init__()
        self._interview, self._consultation = interview, interview.consultation
        self._bench, self.view, self._turn = bench.Bench(), bench.View(), asyncio.Lock()
        self._pattern = ""
        self._relations, self._facts = Rows("relations", "Relations"), Grid("facts", empty="There are none.")
        self._values = Rows("values", "Inputs and goals")
        self._agenda = Rows("agenda", "Agenda", "Nothing can fire.")
        self._tree, self._query = ExplanationTree(), Input(id="query", compact=True)

    def compose(self) -> ComposeResult:
        yield TopBar()
        with Horizontal(id="top"):
            yield Vertical(self._relations, self._values, id="side")
            yield Vertical(self._query, self._facts, id="found", classes="panel")
        yield Horizontal(self._agenda, self._tree, id="bottom")
        yield KeyBar(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._tree.explain("How", Step("Enter on a fact shows how it holds.", status=Status.REMARK))

    async def on_screen_resume(self) -> None:
        if self._interview.is_behind:
            await patiently(self, "Loading", self._interview.follow_edits)
        consultation = self._consultation = self._interview.consultation
        self.refresh_bindings()

        def begin() -> Step | None:
            failures = [Step(words, status=Status.FAILS) for words in self._bench.begin(consultation)]
            return Step("The rules have changed", status=Status.REMARK, children=failures) if failures else None

        self._do("Changes", begin)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        program = self._consultation.program
        needed = {"step": program.productions, "run": program.productions, "questions": self._consultation.goals}
        return bool(needed.get(action, True))

    def commands(self) -> Iterator[SystemCommand]:
        yield SystemCommand("Save the facts", "For rulewright query --restore, or for a program", self._save)

    # ---- Working

    @work
    async def _do(self, title: str, task: Callable[[], Step | None], pattern: str | None = None) -> None:
        """In a thread, since rules may take long to settle, and one at a time, since a memory is not for sharing."""
        async with self._turn:
            waiting = self.set_timer(0.3, partial(self._facts.set_loading, True))
            try:
                told = await asyncio.to_thread(task)
                self._pattern = pattern or self._pattern
                self._show(await asyncio.to_thread(self._look))
            except RulewrightError as error:
                lines = (Step(line, status=Status.FAILS) for line in str(error).splitlines())
                title, told = "That cannot be done", next(lines)
                told.children += lines
            finally:
                waiting.stop()
                self._facts.set_loading(False)
            if told is not None:
                self._tree.explain(title, told)

    def _look(self) -> bench.View:
        try:
            if self._pattern:
                return self._bench.view(self._pattern)
        except RulewrightError:
            pass  # An edit has taken away what the query named.
        self._pattern = next((render(s.Name(name)) for name in self._consultation.program.relation_names.exact), "")
        return self._bench.view(self._pattern)

    def _change(self, title: str, deed: bench.Deed, pattern: str | None = None) -> None:
        self._do(title, partial(self._bench.do, deed), pattern)

    # ---- Showing

    def _show(self, view: bench.View) -> None:
        is_same, self.view, relations = view.relation is self.view.relation, view, list(view.sizes)

        def relation(place: int) -> Text:
            return Text.assemble(literal(relations[place].name), literal(f" {view.sizes[relations[place]]:,}", "dim"))

        def value(place: int) -> Text:
            return Text.assemble(literal(f"{view.values[place][0]}: ", "dim"), literal(view.values[place][1]))

        def match(place: int) -> Text:
            own = view.agenda[place]
            return Text.assemble(literal(own.rule), literal(f" {', '.join(own.facts)}", "dim"))

        is_moving = self._relations.has_focus and self._relations.count == len(relations)
        place = self._relations.cursor if is_moving or not view.relation else relations.index(view.relation)
        self._relations.show(len(relations), relation, place)
        self._values.show(len(view.values), value, self._values.cursor or 0)
        self._agenda.show(len(view.agenda), match)
        self._values.display, self._agenda.display = bool(view.values), bool(self._consultation.program.productions)
        self._show_facts(view, (self._facts.cursor or 0) * is_same)

    def _show_facts(self, view: bench.View, cursor: int) -> None:
        names = [field.name for field in view.relation.fields] if view.relation else []
        self._facts.fill(
            list(map(literal, names)),
            len(view.rows),
            lambda at: [literal(spell_field(own)) for own in view.rows[at]],
            cursor,
        )
        panel = self.query_one("#found")
        panel.border_title = literal(self._pattern or "Facts")
        more = f", the first {len(view.rows):,} shown" * (view.total > len(view.rows)) + ", maybe more" * view.is_open
        panel.border_subtitle = counted(view.total, "fact") + more
        if view.relation:
            variables = ", ".join(f"?{name}" for name in names)
            self._query.placeholder = harmless(f"Query, like {view.relation.name}({variables})")

    # ---- What the user does

    @on(Rows.Moved, "#relations")
    def _browse(self, event: Rows.Moved) -> None:
        self._query.value = ""
        self._do("", lambda: None, render(s.Name(list(self.view.sizes)[event.place].name)))

    @on(Rows.Chosen, "#relations")
    def _enter(self) -> None:
        self.set_focus(self._facts)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if pattern := event.value.strip():
            self._do("How, or why not", lambda: self._bench.explain(pattern), pattern)
        self.set_focus(self._facts)

    @on(Rows.Chosen, "#facts")
    def _explain(self, event: Rows.Chosen) -> None:
        if self.view.relation:
            self._do(
                "How", partial(self._bench.explain, bench.written(self.view.relation, self.view.rows[event.place]))
            )

    @on(Rows.Chosen, "#values")
    @work
    async def _set(self, event: Rows.Chosen) -> None:
        program = self._consultation.program
        attribute = program.attribute(self.view.values[event.place][0])
        if attribute not in program.inputs:
            self._do("How", lambda: self._bench.memory.how(attribute.name))
        elif typed := await self.app.push_screen_wait(
            AskLine(attribute.question or attribute.name, hint=f"{attribute.type.describe()}, or ? if you don't know")
        ):
            self._change("Changes", bench.setting(attribute.name, typed))

    @on(Rows.Chosen, "#agenda")
    def _open_production(self, event: Rows.Chosen) -> None:
        name = self.view.agenda[event.place].rule
        self.post_message(
            GoAuthor(next(own.place for own in self._consultation.program.productions if own.name == name))
        )

    @work
    async def action_add(self) -> None:
        if (relation := self.view.relation) is None:
            return
        name, program = render(s.Name(relation.name)), self._consultation.program
        hint = "\n".join(f"{field.name}: {field.type.describe()}" for field in relation.fields)
        asking = AskLine("Add a fact", f"{name}(", hint, lambda typed: bench.read_row(program, typed) and None)
        if typed := await self.app.push_screen_wait(asking):
            relation, row = bench.read_row(program, typed)
            self._change("Changes", bench.adding(relation, row), render(s.Name(relation.name)))

    def action_remove(self) -> None:
        if not self._facts.has_focus:
            self.set_focus(self._facts)
        elif self.view.relation and self._facts.cursor is not None:
            self._change("Changes", bench.removing(self.view.relation, self.view.rows[self._facts.cursor]))

    @work
    async def action_load(self) -> None:
        relation = self.view.relation
        if relation and (table := await self.app.push_screen_wait(PickFile(f"Facts of {relation.name}", TABLES))):
            self._change("Changes", bench.loading(relation, table))

    def action_query(self) -> None:
        self.set_focus(self._query)

    def action_step(self) -> None:
        self._change("The last firing", bench.stepping)

    def action_run(self) -> None:
        self._change("The run", bench.running)

    def action_undo(self, all_of_them: bool) -> None:
        self._do("Changes", partial(self._bench.undo, all_of_them))

    async def action_questions(self) -> None:
        await self.app.run_action("go('consult')")

    @work
    async def _save(self) -> None:
        if path := await self.app.push_screen_wait(SaveAs("Save the facts", Path("facts.json"))):
            self._do("Changes", partial(self._bench.save, path))
