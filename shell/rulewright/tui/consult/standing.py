"""Where a consultation stands: its conclusions, the candidates for one of them, and the answers so far."""

from __future__ import annotations

from functools import cache

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from rulewright.api.consultation import Consultation
from rulewright.display.text import answer_words, bar, conclusion_line, literal
from rulewright.explain.prospects import Prospect, prospects
from rulewright.tui.rows import Rows

_BAR = 8
_FEWEST_CANDIDATES = 4


class Standing(Container):
    def __init__(self) -> None:
        super().__init__(id="standing")
        self.goals = Rows("goals", "Conclusions", "There is no goal.")
        self.answers = Rows("answers", "Answers", "None yet.")
        self.lines: list[tuple[str, Prospect | None]] = []
        """Each goal, and under one of them its candidates."""

    def compose(self) -> ComposeResult:
        yield from (self.goals, self.answers)

    def show_answers(self, consultation: Consultation) -> None:
        answers = list(consultation.answers.items())

        @cache
        def label(place: int) -> Text:
            name, given = answers[place]
            unit = consultation.question(name).unit
            return Text.assemble(literal(f"{name}: ", "dim"), literal(answer_words(given, unit)))

        self.answers.show(len(answers), label, len(answers) - 1)
        if bool(answers) != bool(self.answers.border_subtitle):
            self.answers.border_subtitle = "Enter changes, Del withdraws" * bool(answers)

    def show_goals(self, consultation: Consultation, goal: str | None) -> None:
        result, goals = consultation.result, consultation.goals
        ranked = prospects(result.trace, consultation.program.attribute(goal)) if goal else []
        del ranked[max(_FEWEST_CANDIDATES, self.goals.size.height - min(len(goals), 3)) :]
        width, cursor = max((len(own.words) for own in ranked), default=0), goals.index(goal) if goal else 0
        lines = self.lines = [(name, None) for name in goals]
        lines[cursor + 1 : cursor + 1] = [(goal or "", own) for own in ranked]

        @cache
        def label(place: int) -> Text:
            name, own = lines[place]
            if own is None:
                return conclusion_line(result[name])
            return Text.assemble(
                " ", bar(own.share, _BAR), literal(f" {own.words:>{width}} ", "dim"), literal(own.value)
            )

        self.goals.show(len(lines), label, cursor, len(ranked))
