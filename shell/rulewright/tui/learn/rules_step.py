"""The third step: weigh accuracy against size, and accept, edit or reject each rule."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Button, Static, TextArea

from rulewright.authoring.editing import difference
from rulewright.authoring.learning.ownership import Ruling
from rulewright.display.edits import coloured
from rulewright.display.text import bar, literal
from rulewright.errors import RulewrightError, counted, harmless
from rulewright.explain.phrases import value_words
from rulewright.language import syntax as s
from rulewright.language.printer import render, render_amount, render_statement
from rulewright.tui.dialogs import Dialog
from rulewright.tui.learn.proposals import Outcome, Proposal
from rulewright.tui.learn.survey import without_flags
from rulewright.tui.rows import Grid, Rows

_LONGEST_LINE = 200
_MOST_CHANGED_LINES = 500


class EditProposal(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+r", "done", "Done", priority=True)]

    def __init__(self, text: str, lets: str, check: Callable[[str], object]) -> None:
        super().__init__("Edit the rule", {"ok": "Done (Ctrl+R)"})
        self._text, self._lets, self._check = text, lets, check

    def body(self) -> ComposeResult:
        yield TextArea(harmless(self._text), compact=True)
        if self._lets:
            yield Static(literal(self._lets), classes="hint")

    def action_done(self) -> None:
        self.accept("ok")

    @work(exclusive=True)
    async def accept(self, button: str) -> None:  # type: ignore[override]
        text = self.query_one(TextArea).text
        try:
            await asyncio.to_thread(self._check, text)
        except RulewrightError as error:
            self.complain("\n".join(f"{each.message}. {each.hint}" for each in error.problems[:2]))
        else:
            self.dismiss(text)


class FileChanges(Dialog[None]):
    def __init__(self, diff: str) -> None:
        super().__init__("What would change in the file", {"cancel": "Close"})
        self._diff = diff

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(changes(self._diff))


def changes(diff: str) -> Text:
    lines = diff.split("\n")[2:]
    shown = coloured("\n".join(lines[:_MOST_CHANGED_LINES]))
    if len(lines) > _MOST_CHANGED_LINES:
        shown.append(f"\nand {counted(len(lines) - _MOST_CHANGED_LINES, 'more line')}", "dim")
    return shown or literal("Nothing.")


class RulesStep(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "decide(True)", "Accept", tooltip="Take this rule as it was proposed"),
        Binding("e", "edit", "Edit", tooltip="Change this rule, and take it"),
        Binding("x,delete", "decide(False)", "Reject", tooltip="Leave this rule out, now and when learning again"),
        Binding("space", "toggle_rule", show=False),
        Binding("d", "changes", "Changes", tooltip="Show what would change in the file"),
    ]

    def __init__(self) -> None:
        super().__init__(id="rules-step")
        self.offered: list[Proposal] = []
        self.proposal: Proposal | None = None
        self.outcome: Outcome | None = None
        """Of the decisions as they stand. It is None while they are being scored."""
        self._sizes, self._rules = Grid("sizes", "Score against size"), Grid("rules", "Proposed rules")
        self._scored: Outcome | None = None
        """The latest of this proposal, which the list goes on showing meanwhile."""

    def compose(self) -> ComposeResult:
        yield Static(id="scores")
        with Horizontal(id="overview"):
            yield self._sizes
            with VerticalScroll(id="remarks", classes="panel") as remarks:
                remarks.border_title = "Notes"
                yield Static()
        yield self._rules
        with VerticalScroll(id="detail", classes="panel"):
            yield Static()
        with Horizontal(classes="buttons"):
            for label in ("Accept", "Edit…", "Reject"):
                yield Button(label, compact=True, id=label.lower().rstrip("…"))
            yield Button("Add to the file", "primary", action="screen.forward", compact=True)

    def take_focus(self) -> None:
        self._rules.focus()

    # ---- Sizes

    def offer(self, new: list[Proposal]) -> None:
        """Earlier results stay in the list for as long as they can be compared with the new."""
        self.offered = new + [old for old in self.offered if _is_comparable(old, new[0])]
        first, offered = new[0], self.offered
        headings = ("Learner", "Rules", "Conditions", (first.measure or "").capitalize(), "")
        self._sizes.border_subtitle = "on held-out rows" if first.measure else "not scored"
        self._sizes.fill(list(map(literal, headings)), len(offered), lambda place: _sized(offered[place]))
        self._choose(first)

    @on(Rows.Moved, "#sizes")
    def _resize(self) -> None:
        if (chosen := self.offered[self._sizes.cursor or 0]) is not self.proposal:
            self._choose(chosen)

    def _choose(self, proposal: Proposal) -> None:
        self.proposal, self._scored, self._rules.cursor = proposal, None, 0
        goal = proposal.vetting.program.attribute(proposal.report.target)
        default = None if goal.default is None else goal.type.show(goal.default)
        self._rules.border_subtitle = literal(f"by {goal.strategy}; where no rule applies: {value_words(default)}")
        self._rescore()

    # ---- Scores

    def _rescore(self) -> None:
        assert self.proposal is not None
        self.outcome = None
        self._show()
        self._score(self.proposal, dict(self.proposal.decisions))

    @work(exclusive=True, group="score")
    async def _score(self, proposal: Proposal, decisions: dict[int, str | None]) -> None:
        try:
            self.outcome = self._scored = await asyncio.to_thread(proposal.outcome, decisions)
        except RulewrightError as error:
            self.query_one("#scores", Static).update(
                literal(f"These rules cannot be used: {error.problems[0].message}", "red")
            )
        else:
            self._show()

    def _show(self) -> None:
        proposal, outcome = self.proposal, self.outcome
        assert proposal is not None
        self.query_one("#scores", Static).update(_verdict(outcome) if outcome else literal("Scoring…", "dim"))
        headings = [literal(words) for words in (" ", "Then", "Right", "If")]
        cells = partial(_vetted, proposal, self._scored)
        self._rules.fill(headings, len(proposal.vetting.rules), cells, self._rules.cursor or 0)
        broken = (
            literal(f'The test "{title}" would fail.', "red") for title in (outcome.broken_tests if outcome else ())
        )
        notes = [*broken, *(literal(without_flags(note)) for note in proposal.report.notes)]
        self.query_one("#remarks Static", Static).update(Text("\n").join(notes) or literal("None.", "dim"))
        self._show_detail()

    @on(Rows.Moved, "#rules")
    def _show_detail(self) -> None:
        at, proposal, text = self._rules.cursor, self.proposal, literal("No rule does better than the default.", "dim")
        if proposal and at is not None:
            rule = proposal.vetting.rules[at]
            rule = self.outcome.vetted.rules.get(at, rule) if self.outcome else rule
            text = literal(f"{render_statement(rule)}\n").append_text(literal(_lets(proposal, rule), "dim"))
        self.query_one("#detail Static", Static).update(text)

    # ---- Decisions

    def _record(self, at: int, decision: str | None) -> None:
        """An empty text accepts the rule as it was proposed."""
        assert self.proposal is not None
        if self.proposal.decisions.get(at, "") != decision:
            self.proposal.decisions = {k: v for k, v in (self.proposal.decisions | {at: decision}).items() if v != ""}
            self._rescore()

    def action_decide(self, accepted: bool) -> None:
        if (at := self._rules.cursor) is not None:
            self._record(at, "" if accepted else None)
            self._rules.action_move(1)

    def action_toggle_rule(self) -> None:
        if self.proposal and (at := self._rules.cursor) is not None:
            self._record(at, "" if self.proposal.decisions.get(at, "") is None else None)

    @on(Rows.Chosen, "#rules")
    def action_edit(self) -> None:
        proposal, at = self.proposal, self._rules.cursor
        if proposal is None or at is None:
            return
        proposed = proposal.vetting.text(at)

        def edited(text: str | None) -> None:
            if text is not None:
                self._record(at, "" if text.strip() == proposed else text)

        def check(text: str) -> None:
            proposal.outcome(proposal.decisions | {at: text})

        lets = _lets(proposal, proposal.vetting.rules[at])
        self.app.push_screen(EditProposal(proposal.decisions.get(at) or proposed, lets, check), edited)

    def action_changes(self) -> None:
        if self.outcome:
            old, new = self.outcome.proposal.order.into, self.outcome.vetted.program.source
            self.app.push_screen(FileChanges(difference(old.text, new.text, "", "")))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "edit":
            self.action_edit()
        elif event.button.id:
            self.action_decide(event.button.id == "accept")


def _sized(proposal: Proposal) -> list[Text]:
    report = proposal.report
    cells = proposal.order.learner, f"{report.rules:>5,}", f"{report.conditions:>10,}", proposal.words(proposal.score)
    return [*map(literal, cells), Text() if proposal.score is None else bar(_gain(proposal), 12)]


def _vetted(proposal: Proposal, scored: Outcome | None, place: int) -> list[Text]:
    rule, decision, counts = proposal.vetting.rules[place], proposal.decisions.get(place, ""), ""
    if scored and decision is not None:
        rule, (right, rows) = scored.vetted.rules.get(place, rule), scored.vetted.counts.get(place, (0, 0))
        counts = f"{right}/{rows}" if scored.vetted.evaluation.error is None else f"{rows} rows"
    then, condition = _summary(rule)
    mark = literal("✗", "red") if decision is None else literal("✎", "yellow") if decision else literal("✓", "green")
    return [mark, *(literal(words, "dim strike" * (decision is None)) for words in (then, counts, condition))]


def _is_comparable(old: Proposal, new: Proposal) -> bool:
    """Whether two results were scored on the same rows in the same way, and are not the same learning."""

    def terms(proposal: Proposal) -> tuple[object, ...]:
        order = proposal.order
        return (
            id(order.source),
            order.target,
            order.into,
            *map(order.options.get, ("folds", "weight", "costs", "quantity")),
        )

    return terms(old) == terms(new) and (old.order.learner, old.order.options) != (new.order.learner, new.order.options)


def _gain(proposal: Proposal) -> float:
    """How much of the way from guessing to no mistakes it goes."""
    score, baseline = proposal.score or 0, proposal.baseline or 0
    loss, guessing = (1 - score, 1 - baseline) if proposal.measure == "accuracy" else (score, baseline)
    return max(0, 1 - loss / guessing) if guessing else 0


def _lets(proposal: Proposal, rule: Ruling) -> str:
    return "\n".join(map(render_statement, proposal.vetting.definitions(rule)))


def _summary(rule: Ruling) -> tuple[str, str]:
    if isinstance(rule, s.Table):
        return f"table, {counted(len(rule.rows), 'row')}", ", ".join(name.text for name in rule.headings)
    first = rule.conclusions[0]
    value = first.value.text if isinstance(first.value, s.Text) else render_amount(first.value or s.Truth(True))
    weight = f", weight {render_amount(first.weight)}" if first.weight else ""
    return (value + weight)[:30], render(rule.condition)[:_LONGEST_LINE]


def _verdict(outcome: Outcome) -> Text:
    proposal, own = outcome.proposal, outcome.vetted.evaluation
    fit = f"{own.accuracy:.1%} right" if own.error is None else f"error {own.error:.4g}"
    size = f"{counted(own.rules, 'rule')}, {counted(own.conditions, 'condition')}"
    line = literal(f"Whole file: {size}. On the table's own rows: {fit}.\n")
    if outcome.decisions:
        return line.append("No held-out score: you have changed the rules that were scored.", "yellow")
    if proposal.measure is None:
        return line.append("No held-out score, since there were no folds.", "yellow")
    line.append(f"Held-out {proposal.measure}: {proposal.words(proposal.score)}", "bold")
    line.append(f". Always giving one answer: {proposal.words(proposal.baseline)}.")
    return line.append(" No better than that." * (not _gain(proposal)), "red")
