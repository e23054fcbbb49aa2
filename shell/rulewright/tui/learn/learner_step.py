"""The second step: choose a learner and its options, and watch it work."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, Field
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Button, OptionList, ProgressBar, Static

from rulewright.api.learning import DEFAULT_FOLDS, DEFAULT_LEARNER
from rulewright.display.text import literal
from rulewright.errors import LearnerError
from rulewright.learners.protocol import Learner, Task, find_learner, learner_names
from rulewright.tui.learn.form import Form


class Aims(BaseModel):
    """What `learn` takes, whichever the learner."""

    formula: str = Field("", description="To predict an expression of columns, such as drinks > 5, and not a column.")
    goal: str = Field("", description="A name for what is learned, in place of the column's.")
    quantity: bool | None = Field(None, description="Whether a target of numbers is an amount, and not codes.")
    weight: str = Field("", description="A column that says how much each row counts.")
    costs: tuple[str, ...] = Field((), description="What it costs to miss an answer, such as bad=5. Others cost 1.")
    folds: int = Field(DEFAULT_FOLDS, ge=0, description="For scoring on rows that are held out; 0 turns that off.")
    seed: int = Field(0, ge=0, description="The same seed gives the same rules.")


def table_learners() -> dict[str, type[Learner]]:
    """The usual one first. One that cannot be imported is left out, since the others are still of use."""
    found = {}
    for name in sorted(learner_names(), key=lambda name: name != DEFAULT_LEARNER):
        try:
            found[name] = find_learner(name)
        except ImportError:
            continue
    return {name: learner for name, learner in found.items() if learner.task is Task.LABELLED_TABLE}


class LearnerStep(Vertical):
    def __init__(self) -> None:
        super().__init__(id="learner-step")
        self._learners = table_learners()
        self.learner = next(iter(self._learners))
        self.aims = Form(Aims)
        self.forms: dict[str, Form[Any]] = {}
        """Each is made when its learner is first chosen, and keeps what was typed in it."""

    def compose(self) -> ComposeResult:
        with Horizontal():
            learners = OptionList(*map(literal, self._learners), id="learners", classes="panel")
            learners.border_title = "Learner"
            yield learners
            with VerticalScroll(id="options", classes="panel", can_focus=False) as options:
                options.border_title = "Options"
                yield Static(id="summary")
                yield Static("For any learner", id="general")
                yield self.aims
        yield Static(classes="complaint")
        with Horizontal(id="progress"):
            yield ProgressBar(show_eta=False, show_percentage=False)
            yield Static(id="stage")
        with Horizontal(classes="buttons"):
            yield Button("Stop", "error", action="screen.back", compact=True, id="stop")
            yield Button("Learn", "primary", action="screen.forward", compact=True, id="learn")

    def on_mount(self) -> None:
        self._choose(self.learner)

    def take_focus(self) -> None:
        self.query_one("#stop" if self.has_class("busy") else "#learners").focus()

    @on(OptionList.OptionHighlighted, "#learners")
    def _highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._choose(list(self._learners)[event.option_index])

    def _choose(self, name: str) -> None:
        self.learner, learner = name, self._learners[name]
        self.query_one("#summary", Static).update(literal(learner.summary))
        if name not in self.forms:
            self.forms[name] = Form(learner.options_model)
            self.query_one("#options").mount(self.forms[name], before="#general")
        for other, form in self.forms.items():
            form.display = other == name

    def options(self) -> dict[str, Any]:
        """Keywords for `learn`, and perhaps a `formula` to stand for its target."""
        options = self.forms[self.learner].stated() | self.aims.stated()
        if "costs" in options:
            try:
                pairs = [each.rpartition("=") for each in options["costs"]]
                options["costs"] = {answer.strip(): float(cost) for answer, _, cost in pairs}
            except ValueError:
                raise LearnerError("Costs: write each like bad=5") from None
        return options

    def complain(self, message: object) -> None:
        complaint = self.query_one(".complaint", Static)
        complaint.update(literal(message))
        complaint.display = bool(message)

    def show_progress(self, done: int, total: int | None, seconds: float) -> None:
        self.query_one(ProgressBar).update(total=total, progress=done)
        if total is None:
            stage = "Starting"
        else:
            stage = (
                "Learning from all the rows"
                if not done
                else "Trying fewer rules"
                if done == total - 1
                else f"Scoring, fold {done} of {total - 2}"
            )
        self.query_one("#stage", Static).update(literal(f"{stage}… {seconds:.0f} s"))
