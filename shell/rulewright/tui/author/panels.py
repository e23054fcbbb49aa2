"""The lower part of the screen: problems, tests, dependencies, rows and uses, one at a time."""

from __future__ import annotations

from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from rulewright.authoring.services.mentions import Mention
from rulewright.errors import Problem, counted
from rulewright.tui.author import entries
from rulewright.tui.author.desk import Desk
from rulewright.tui.author.entries import Entry, Listing

if TYPE_CHECKING:
    from rulewright.authoring.services.coverage import Coverage

KEYS = {"problems": "F5", "tests": "F6", "depends": "F7", "rows": "F8", "uses": "^n", "outline": "F9"}
_MOST_TEST_LINES = 2000


class _Tab(Static):
    async def on_click(self) -> None:
        await self.screen.run_action("outline" if self.id == "tab-outline" else f"panel('{self.name}')")


class Panels(Vertical):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.current = desk, "problems"
        self.listing = Listing("findings")
        self.subject: str | None = None
        """Whose dependencies are shown."""
        self.coverage: Coverage | Problem | None = None
        self.uses: list[Mention] = []
        self.failure = ""
        """Why the checking stopped, if it did."""
        self._labels: dict[str, Content] = {}

    def compose(self) -> ComposeResult:
        with Horizontal(id="tabs"):
            yield from (_Tab(name=name, id=f"tab-{name}") for name in KEYS)
        yield self.listing

    def turn_to(self, name: str) -> None:
        self.current, self.listing.cursor = name, 0
        self.show()

    def on_resize(self) -> None:
        self.show()

    def show(self) -> None:
        for tab in self.query(_Tab):
            name = tab.name or ""
            label = Content.assemble((f"{KEYS[name]} ", "dim not bold"), name.title(), self._count(name))
            tab.set_class(name == self.current, "current")
            if self._labels.get(name) != label:
                self._labels[name] = label
                tab.update(label, layout=False)
        if self.current == "uses" and self.uses:
            self.listing.offer(self.uses, partial(entries.use, main=self._desk.workspace.name))
        else:
            self.listing.offer(self._entries(max(30, self.size.width - 3)))

    def _count(self, name: str) -> tuple[str, str]:
        desk = self._desk
        if name == "problems" and (desk.mistakes or desk.warnings):
            return (
                (f" ✗{len(desk.mistakes)}", "$text-error")
                if desk.mistakes
                else (f" !{len(desk.warnings)}", "$text-warning")
            )
        if name == "tests" and desk.tests and not desk.mistakes:
            failed = sum(bool(test.failures) for test in desk.tests)
            return (f" ✗{failed}", "$text-error") if failed else (f" ✓{len(desk.tests)}", "$text-success")
        return f" {len(self.uses)}" if name == "uses" and self.uses else "", ""

    def _entries(self, width: int) -> list[Entry]:
        desk, say = self._desk, partial(entries.remark, width=width)
        if self.current == "problems":
            found = list(entries.problems(desk.mistakes or desk.warnings, desk.workspace.name, width))
            return found + say(self._summary(bool(found)))
        if self.current == "uses":
            return say("Put the cursor on a name and press Ctrl+N, to list where it is used.")
        if self.current == "rows":
            if desk.workspace.table is None:
                return say("Press Ctrl+T to load a table of cases. The rule at the cursor then shows its rows here.")
            if self.coverage and not isinstance(self.coverage, Problem):
                return list(entries.rows(self.coverage, width))
            return say(" ".join(str(self.coverage or "Running the table…").split()))
        if self.current == "depends" and desk.graph:
            return list(entries.dependencies(desk.graph, self.subject)) or say("Nothing is declared yet.")
        if desk.mistakes or desk.tests is None:
            return say(
                "This is shown once the mistakes are put right." if desk.mistakes else self.failure or "Checking…"
            )
        none = 'There are no tests yet. One reads: test "a minor" given age = 17 expect decision = decline'
        return list(islice(entries.tests(desk.tests), _MOST_TEST_LINES)) or say(none)

    def _summary(self, has_entries: bool) -> str:
        desk = self._desk
        if desk.mistakes or self.failure:
            return self.failure
        if not desk.workspace.text.strip():
            return (
                "Declare an input and a goal, then write a rule: input age: integer · goal adult: boolean · "
                "rule if [age >= 18] then adult. Ctrl+Space lists what can come next, and F1 has more."
            )
        if desk.unanalysed is None:
            return "" if has_entries else "No mistakes so far. Looking for gaps and conflicts…"
        passed_over = f"{counted(desk.unanalysed, 'part')} could not be analysed; rulewright check says why."
        return "No problems were found. " * (not has_entries) + passed_over * bool(desk.unanalysed)
