"""The consultation screen: the question, the live conclusions, the answers so far, and an explanation."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Footer, OptionList

from rulewright.api.consultation import Consultation
from rulewright.api.knowledge_base import loads
from rulewright.api.results import Conclusion
from rulewright.display.text import bar, conclusion_line, literal
from rulewright.errors import CaseError
from rulewright.explain.phrases import certainty_words, value_words
from rulewright.tui.chrome import TopBar
from rulewright.tui.consult.explanation import ExplanationTree
from rulewright.tui.consult.question import QuestionPanel
from rulewright.tui.consult.why_not import WhyNotDialog
from rulewright.tui.workspace import Workspace

_CANDIDATES_SHOWN = 4


class ConsultScreen(Screen[None]):
    CSS_PATH = "consult.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "why", "Why"),
        Binding("h", "how", "How"),
        Binding("n", "why_not", "Why not"),
        Binding("f5,question_mark", "dont_know", "Don't know", key_display="F5"),
        Binding("ctrl+z", "undo", "Undo", priority=True),
        Binding("ctrl+r", "restart", "Restart"),
        Binding("delete,backspace", "withdraw", "Withdraw", show=False),
        Binding("escape", "close", "Back", show=False),
    ]

    def __init__(self, workspace: Workspace, consultation: Consultation | None = None) -> None:
        super().__init__()
        consultation = consultation or Consultation((workspace.knowledge or loads("")).program, {}, ())
        self.consultation = consultation
        self._closable = False
        self._program = consultation.result.trace.program
        self._explaining_why = self._changing = False

    def compose(self) -> ComposeResult:
        yield TopBar()
        with Horizontal(id="top"):
            yield QuestionPanel(graded=any(attribute.strategy.weighs for attribute in self._program.attributes))
            with Vertical(id="state"):
                yield OptionList(id="conclusions", classes="panel")
                yield OptionList(id="answers", classes="panel")
        yield ExplanationTree()
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.query_one("#conclusions").border_title = "Conclusions"
        self.query_one("#answers").border_title = "Answers (Enter changes, Del drops)"
        self._refresh()

    # ---- Showing the state

    @property
    def _goal(self) -> str:
        return self.consultation.goals[self.query_one("#conclusions", OptionList).highlighted or 0]

    def _refresh(self) -> None:
        consultation, question = self.consultation, self.consultation.next_question()
        conclusions, answers = self.query_one("#conclusions", OptionList), self.query_one("#answers", OptionList)
        chosen = conclusions.highlighted or 0
        conclusions.set_options(_conclusion(consultation.result[goal]) for goal in consultation.goals)
        conclusions.highlighted = chosen
        answers.set_options(
            literal(f"{name}: ", "dim").append_text(literal(_answer_words(*answer), "not dim"))
            for name, answer in consultation.answers.items()
        )
        answers.action_last()
        self._changing = False
        self.query_one(QuestionPanel).ask(question)
        if question is None:
            self._explaining_why = False
            self.query_one(ExplanationTree).focus()
        self._explain()

    def _explain(self) -> None:
        tree = self.query_one(ExplanationTree)
        if self._explaining_why:
            tree.show("Why this question", self.consultation.why())
        elif self.consultation.goals:
            conclusion = self.consultation.result[self._goal]
            tree.show("How, so far" if conclusion.provisional else "How", self.consultation.result.how(self._goal))

    def _attempt(self, change: Callable[[], None]) -> None:
        try:
            change()
        except CaseError as error:
            problem = error.problems[0]
            self.query_one(QuestionPanel).complain("; ".join(filter(None, (problem.message, problem.hint))))
        else:
            self._refresh()

    # ---- Answers

    def on_question_panel_answered(self, event: QuestionPanel.Answered) -> None:
        self._attempt(lambda: self.consultation.answer(event.question.name, event.value, event.certainty))

    @on(OptionList.OptionSelected, "#answers")
    def _change(self, event: OptionList.OptionSelected) -> None:
        name, earlier = list(self.consultation.answers.items())[event.option_index]
        self._changing = True
        self.query_one(QuestionPanel).ask(self.consultation.question(name), earlier)

    def action_dont_know(self) -> None:
        self.query_one(QuestionPanel).answer(None)

    def _retract(self, place: int) -> None:
        if names := list(self.consultation.answers):
            self._attempt(lambda: self.consultation.retract(names[place]))

    def action_withdraw(self) -> None:
        answers = self.query_one("#answers", OptionList)
        if answers.has_focus and answers.highlighted is not None:
            self._retract(answers.highlighted)

    def action_undo(self) -> None:
        self._retract(-1)

    def action_restart(self) -> None:
        self._attempt(self.consultation.restart)

    def action_close(self) -> None:
        if self._changing:
            self._refresh()
        elif self._closable:
            self.dismiss()

    # ---- Explanations

    @on(OptionList.OptionHighlighted, "#conclusions")
    def _choose_goal(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list.has_focus:
            self.action_how()

    def action_how(self) -> None:
        self._explaining_why = False
        self._explain()

    def action_why(self) -> None:
        self._explaining_why = self.consultation.next_question() is not None
        self._explain()

    def action_why_not(self) -> None:
        goal = self._goal

        def explain(value: str | None) -> None:
            try:
                if value:
                    self.query_one(ExplanationTree).show("Why not", self.consultation.result.why_not(goal, value))
            except CaseError as error:
                self.notify(str(error), severity="error", markup=False)

        self.app.push_screen(WhyNotDialog(self._program.attribute(goal)), explain)


def _conclusion(conclusion: Conclusion) -> Text:
    lines = [conclusion_line(conclusion)]
    for value, support in conclusion.candidates[:_CANDIDATES_SHOWN]:
        lines.append(bar(support, 8).append_text(literal(f" {certainty_words(support):>5} {value_words(value)}")))
    return Text("\n").join(lines)


def _answer_words(value: object, certainty: float) -> str:
    words = (
        "don't know"
        if value is None
        else {True: "yes", False: "no"}[value]
        if isinstance(value, bool)
        else value_words(value)
    )
    return words + f" ({certainty_words(certainty)})" * (certainty < 1)
