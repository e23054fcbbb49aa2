"""The screen behind "that's wrong": from a conclusion to the rule at fault, a change, and a new test."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from rulewright.api.consultation import Consultation
from rulewright.api.correcting import Correction, Remedy
from rulewright.authoring.correcting.suspects import Fault, Suspect
from rulewright.display.edits import effect_words
from rulewright.display.text import claim, literal, mistake_words
from rulewright.errors import RulewrightError, counted, listing
from rulewright.explain.explainers import how
from rulewright.explain.steps import Status
from rulewright.tui.correct.parts import Choices, Detail, Panes, effects
from rulewright.tui.correct.prompts import Reword, ask_value
from rulewright.tui.dialogs import AskLine, Confirm
from rulewright.tui.workspace import Workspace

_MARKS = {Status.HOLDS: "✓", Status.FAILS: "✗", Status.UNKNOWN: "?", Status.REMARK: " "}
_QUESTIONS = (Fault.PREMISE, Fault.UNANSWERED)


class CorrectScreen(Panes):
    HELP = """\
## That's wrong

1. Say what the conclusion should have been.
2. Pick what is at fault. Beside each rule you see which of its conditions held. If an earlier conclusion is wrong,
   pick that, and the same questions are asked about it.
3. Pick a change. Each has been tried on your case, on the file's tests, and on the table if one is loaded.
   You can also word it yourself.

Your case is then added as a test. Nothing is saved until you press Ctrl+S.
"""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "reword", "Edit", tooltip="Word the rule, or the change, yourself"),
        Binding("t", "only_test", "Only add the test", tooltip="Add the case as a failing test, to be mended later"),
        Binding("escape", "back", "Back", tooltip="Go one step back"),
    ]

    def __init__(self, workspace: Workspace, consultation: Consultation, goal: str) -> None:
        super().__init__(workspace)
        self._consultation, self._goal = consultation, goal
        self.correction: Correction | None = None
        self.suspect: Suspect | None = None
        """The one whose remedies are listed, if any is."""
        self.listed: list[Suspect] | list[Remedy] = []
        self._is_busy = False

    @property
    def _begun(self) -> Correction:
        assert self.correction is not None
        return self.correction

    def on_mount(self) -> None:
        self._step(self._begin)

    def _step(self, step: Callable[[], Awaitable[None]]) -> None:
        """One at a time, since each may change the correction from another thread."""

        async def run() -> None:
            try:
                await step()
            except RulewrightError as error:
                self.tell(mistake_words(error), is_bad=True)
            finally:
                self._is_busy = False
            if self.correction is None:
                self.leave()

        if not self._is_busy:
            self._is_busy = True
            self.run_worker(run())

    async def _begin(self) -> None:
        if (knowledge := self.opened()) is None:
            return
        goal, now = knowledge.program.attribute(self._goal), self._consultation.result[self._goal].value
        if (right := await ask_value(self.app, goal, now)) is None:
            return
        self.head(literal("Looking through the rules…", "dim"))
        case = self._consultation.case
        self.correction = await asyncio.to_thread(Correction, knowledge, case, goal.name, right, self.workspace.table)
        for note in self.correction.notes:
            self.tell(note)
        if self.correction.is_right:
            await self._finish("The rules agree with you. Keep the case as a test?")
            self.leave()
        else:
            self._show_suspects()

    # ---- Showing

    def _show_suspects(self, place: int = 0) -> None:
        correction = self._begun
        self.suspect, self.listed = None, (suspects := correction.suspects())
        earlier = [literal(each.words(correction.trace) + ".", "dim") for each in correction.path[-2:-1]]
        self.head(*earlier, literal("↳ " * bool(earlier) + correction.complaint + ".", "bold"))
        lines = [literal("  ↳ " * (each.fault in (*_QUESTIONS, Fault.FACTS)) + each.words) for each in suspects]
        self._offer("What is at fault?", lines, place)

    def _show_remedies(self, suspect: Suspect, remedies: list[Remedy]) -> None:
        self.suspect, self.listed = suspect, remedies
        self._offer("Which change?", [_line(each) for each in remedies])
        if not remedies:
            self.query_one(Detail).show(
                "No change found", literal("I have no change to propose. Press E to write one.")
            )

    def _offer(self, question: str, lines: list[Text], place: int = 0) -> None:
        self.query_one(Choices).offer(question, lines, place)
        self.query_one(Choices).focus()
        self.refresh_bindings()

    @property
    def _current(self) -> Suspect | Remedy | None:
        place = self.query_one(Choices).highlighted
        return self.listed[place] if place is not None and place < len(self.listed) else None

    def on_option_list_option_highlighted(self) -> None:
        current, detail = self._current, self.query_one(Detail)
        if isinstance(current, Remedy):
            detail.show("What it would do", *effects(current.diff, current.effect))
        elif current is not None:
            detail.show(current.fault.capitalize(), *self._evidence(current))
        self.refresh_bindings()

    def _evidence(self, suspect: Suspect) -> list[Text]:
        if suspect.fault is Fault.MISSING:
            return [literal("I will propose one from this case, after the pattern of the other rules.")]
        if suspect.fault is Fault.UNANSWERED:
            return [literal(f"{suspect.attribute.name} was never given, so the rule above could not be decided.")]
        if suspect.fault is Fault.PREMISE:
            lines = how(self._begun.trace, suspect.attribute).lines()
            return [
                literal(branch).append_text(claim(step)).append_text(literal(f"  {note}", "dim"))
                for step, _, branch, note in lines
            ]
        owner = suspect.rule or suspect.attribute
        start, end = owner.syntax.span
        steps = (
            literal(f"{_MARKS[step.status]} ").append_text(claim(step)).append_text(literal(f"  {step.note}", "dim"))
            for step in suspect.steps
        )
        return [
            *steps,
            *[Text()] * bool(suspect.steps),
            literal(owner.source.text[start:end]),
            literal(owner.source.place((start, end)), "dim"),
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "reword":
            current = self._current or self.suspect
            return current is not None and getattr(current, "fault", None) not in (*_QUESTIONS, Fault.MISSING)
        return True

    # ---- Choosing

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        current = self.listed[event.option_index] if event.option_index < len(self.listed) else None
        if isinstance(current, Remedy):
            self._step(partial(self._accept, current))
        elif current is not None:
            self._step(partial(self._ask if current.fault in _QUESTIONS else self._propose, current))

    async def _ask(self, suspect: Suspect) -> None:
        correction = self._begun
        attribute = suspect.attribute
        if (answer := await ask_value(self.app, attribute, correction.trace.plain(attribute))) is None:
            return
        step = correction.descend if suspect.fault is Fault.PREMISE else correction.answer
        await asyncio.to_thread(step, attribute.name, answer)
        self._show_suspects()
        if correction.is_right:
            await self._finish("With that answer the rules agree with you. Keep the case as a test?")
            self.leave()

    async def _propose(self, suspect: Suspect) -> None:
        self.query_one(Detail).show(
            "Please wait", literal("Trying changes on the case, the tests and the rows…", "dim")
        )
        self._show_remedies(suspect, await asyncio.to_thread(self._begun.remedies, suspect))

    def action_reword(self) -> None:
        async def reword(start: Suspect | Remedy) -> None:
            correction = self._begun
            dialog = Reword(await asyncio.to_thread(correction.wording, start), partial(correction.reworded, start))
            if (remedy := await self.app.push_screen_wait(dialog)) is not None:
                suspect = start if isinstance(start, Suspect) else self.suspect
                assert suspect is not None
                self._show_remedies(suspect, [remedy, *(each for each in self.listed if isinstance(each, Remedy))])

        if (start := self._current or self.suspect) is not None:
            self._step(partial(reword, start))

    async def _accept(self, remedy: Remedy) -> None:
        correction = self._begun
        if broken := remedy.effect.broken_tests:
            titles = listing((f'"{title}"' for title in broken), 4)
            question = Confirm(f"This breaks {counted(len(broken), 'test')}", titles, yes="Change it anyway")
            if not await self.app.push_screen_wait(question):
                return
        if remedy.is_enough:
            await self._finish("Your case will be kept as a test. What is it called?", remedy)
            return
        old = correction.text
        await asyncio.to_thread(correction.accept, remedy)
        if self.write(old, correction.text):
            self.tell(f"Changed. But {remedy.outcome}, so there is more to put right.")
            self._show_suspects()

    async def _finish(self, question: str, remedy: Remedy | None = None) -> None:
        correction = self._begun
        title = await self.app.push_screen_wait(AskLine("A new test", correction.title, question))
        if title is None:
            return
        old = correction.text
        if remedy is not None:
            await asyncio.to_thread(correction.accept, remedy)
        if self.write(old, (await asyncio.to_thread(correction.finished, title)).text):
            self.tell(("The change and the test are" if remedy else "The test is") + " in the file. Ctrl+S saves it.")
            self.leave()

    def action_only_test(self) -> None:
        self._step(partial(self._finish, "It will fail until the rules are mended. What is it called?"))

    def action_back(self) -> None:
        correction = self.correction
        if correction is None or self._is_busy or not (self.suspect or correction.path[1:]):
            self.leave()
        elif self.suspect is not None:
            words = [each.words for each in correction.suspects()]
            self._show_suspects(words.index(self.suspect.words))
        else:
            correction.back()
            self._show_suspects()


def _line(remedy: Remedy) -> Text:
    effect = remedy.effect
    verdict = (
        literal("  ✓ Puts it right", "green") if remedy.is_enough else literal(f"  Then {remedy.outcome}", "yellow")
    )
    rest = literal(
        f". It {effect_words(effect)}.",
        "red" if effect.broken_tests or len(effect.broken) > len(effect.fixed) else "dim",
    )
    also = literal(f" In this case, {' and '.join(remedy.also)} as a result." * bool(remedy.also), "yellow")
    return Text.assemble(literal(remedy.summary), "\n", verdict, rest, also)
