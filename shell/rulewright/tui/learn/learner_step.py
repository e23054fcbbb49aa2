"""The second step: choose a learner and its options, and watch it work."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pydantic import BaseModel, Field, create_model
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Button, OptionList, ProgressBar, Static
from textual.widgets.option_list import Option

from rulewright.api.learning import DEFAULT_FOLDS, DEFAULT_LEARNER
from rulewright.api.tasks import lesson_for
from rulewright.display.text import literal
from rulewright.errors import LearnerError
from rulewright.learners.protocol import Task, usable_learners
from rulewright.tui.dialogs import Complaint
from rulewright.tui.learn.form import Form


class Aims(BaseModel):
    """What `learn` takes for a labelled table, whichever the learner."""

    formula: str = Field("", description="To predict an expression of columns, such as drinks > 5, and not a column.")
    goal: str = Field("", description="A name for what is learned, in place of the column's.")
    quantity: bool | None = Field(None, description="Whether a target of numbers is an amount, and not codes.")
    weight: str = Field("", description="A column that says how much each row counts.")
    costs: tuple[str, ...] = Field((), description="What it costs to miss an answer, such as bad=5. Others cost 1.")
    folds: int = Field(DEFAULT_FOLDS, ge=0, description="For scoring on rows that are held out; 0 turns that off.")
    seed: int = Field(0, ge=0, description="The same seed gives the same rules.")


def task_model(task: Task) -> type[BaseModel]:
    """What `learn` takes for a task, but for what the first step has settled."""
    if task is Task.LABELLED_TABLE:
        return Aims
    kind, own = lesson_for(task), dict[str, Any]()
    if not kind.reads_table:
        words = kind.source_help + ". If blank, the open table" * kind.has_examples
        own["source"] = (str, Field("", description=f"{words[0].upper()}{words[1:]}."))
    if kind.target_help:
        own["target"] = (str, Field("", description=kind.target_help))
    own["goal"] = (str, Field("", description="A name for what is learned."))
    usual = ("folds", "seed") if kind.has_examples else ("seed",)
    fields = {**kind.options_model.model_fields, **{name: Aims.model_fields[name] for name in usual}}
    own |= {name: (f.annotation, f) for name, f in fields.items() if not (kind.reads_table and name == "ignore")}
    return create_model("Aims", **own)


class LearnerStep(Vertical):
    def __init__(self) -> None:
        super().__init__(id="learner-step")
        self._learners = dict(sorted(usable_learners().items(), key=lambda each: each[0] != DEFAULT_LEARNER))
        self.learner = next(iter(self._learners))
        self.task_forms: dict[Task, Form[Any]] = {}
        self.forms: dict[str, Form[Any]] = {}
        """Each is made when its learner is first chosen, and keeps what was typed in it."""

    @property
    def learner_task(self) -> Task:
        return self._learners[self.learner].task

    def _listed(self) -> Iterator[Option]:
        for task, names in groupby(self._learners, lambda name: self._learners[name].task):
            if task is not Task.LABELLED_TABLE:
                yield Option(literal(task.upper()), disabled=True)
            yield from (Option(literal(name), id=name) for name in names)

    def compose(self) -> ComposeResult:
        with Horizontal():
            learners = OptionList(*self._listed(), id="learners", classes="panel")
            learners.border_title = "Learner"
            yield learners
            with VerticalScroll(id="options", classes="panel", can_focus=False) as options:
                options.border_title = "Options"
                yield Static(id="summary")
                yield Static("For any learner", id="general")
        yield Complaint()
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
        if event.option_id:
            self._choose(event.option_id)

    def choose_without_table(self) -> None:
        """Goes to the first learner that needs none, unless one is chosen."""
        free = [name for name, learner in self._learners.items() if not lesson_for(learner.task).reads_table]
        if free and self.learner not in free:
            learners = self.query_one("#learners", OptionList)
            learners.highlighted = learners.get_option_index(free[0])

    def _choose(self, name: str) -> None:
        self.learner, learner = name, self._learners[name]
        task, is_usual = learner.task, learner.task is Task.LABELLED_TABLE
        self.query_one("#summary", Static).update(literal(learner.summary))
        if name not in self.forms:
            self.forms[name] = Form(learner.options_model)
            self.query_one("#options").mount(self.forms[name], before="#general")
        for other, form in self.forms.items():
            form.display = other == name
        if task not in self.task_forms:
            self.task_forms[task] = Form(task_model(task))
            # What to learn from must be seen first. For a labelled table, the first step has settled that.
            self.query_one("#options").mount(self.task_forms[task], after="#general" if is_usual else "#summary")
        self.query_one("#general").display = is_usual
        for other_task, form in self.task_forms.items():
            form.display = other_task is task

    def options(self) -> dict[str, Any]:
        """Keywords for `learn`, and perhaps a `source`, and a `target` or a `formula` to stand for it."""
        options = self.forms[self.learner].stated() | self.task_forms[self.learner_task].stated()
        if "costs" in options:
            try:
                pairs = [each.rpartition("=") for each in options["costs"]]
                options["costs"] = {answer.strip(): float(cost) for answer, _, cost in pairs}
            except ValueError:
                raise LearnerError("Costs: write each like bad=5") from None
        return options

    def show_progress(self, done: int, total: int | None, seconds: float) -> None:
        self.query_one(ProgressBar).update(total=total, progress=done)
        if total is None:
            stage = "Starting"
        elif self.learner_task is not Task.LABELLED_TABLE:
            stage = f"Scoring, fold {done} of {total - 1}" if done else "Learning"
        else:
            stage = (
                "Learning from all the rows"
                if not done
                else "Trying fewer rules"
                if done == total - 1
                else f"Scoring, fold {done} of {total - 2}"
            )
        self.query_one("#stage", Static).update(literal(f"{stage}… {seconds:.0f} s"))
