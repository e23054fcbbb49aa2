"""The workbench asks about cases, and from the expert's yes and no works out the rule for a concept."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual import work
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from rulewright.api.concepts import Enquiry, Query
from rulewright.display.text import literal, mistake_words
from rulewright.errors import RulewrightError, SlipError, counted, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute
from rulewright.tui.correct.parts import Choices, Detail, Panes
from rulewright.tui.dialogs import AskLine, Choose, Confirm, Decide
from rulewright.tui.workspace import Workspace

_MOST_SHOWN = 12


class EnquiryScreen(Panes):
    HELP = """\
## Find a rule

For a concept that you know when you see it. Name it, and give one example. The workbench then makes up cases from the
inputs of the open file, and you say whether each is an example. Every answer rules out about half of the descriptions
that are left. What differs from your first example is listed first.

**S** is the narrowest description that fits your answers, and **G** has the widest. When they meet, the rule is found.
You may write the rules sooner: they leave the concept unknown wherever S and G differ.

The concept must be one conjunction. A number is asked about only if it has a range. Nothing is saved until Ctrl+S.
"""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)", "Yes", tooltip="This case is an example"),
        Binding("n", "answer(False)", "No", tooltip="This case is not an example"),
        Binding("s", "skip", "Skip", tooltip="This case cannot occur, or you are not sure"),
        Binding("u", "undo", "Undo", tooltip="Take back the last answer"),
        Binding("w", "write", "Write", tooltip="Put the rules in the open file"),
        Binding("escape", "back", "Back", tooltip="Leave the file as it is"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.enquiry: Enquiry | None = None
        self.question: Query | None = None
        self._text, self._is_busy, self._answers = workspace.text, True, 0

    def on_mount(self) -> None:
        self._begin()

    @work
    async def _begin(self) -> None:
        if (knowledge := self.opened()) is None:
            return
        ask = self.app.push_screen_wait
        try:
            if name := await ask(AskLine("What is the concept called?")):
                kinds = {"one": "One value", "sets": "Several values"}
                words = "May a condition allow several values, as [colour = red, blue] does? That takes more questions."
                kind = await ask(Decide("Conditions", words, kinds))
                ranges = await self._ranges(knowledge.program.inputs) if kind else None
                if ranges is not None:
                    enquiry = Enquiry(knowledge, name, ranges=ranges, sets=kind == "sets")
                    if case := await self._example(enquiry):
                        self.enquiry = enquiry
                        self._take(lambda: enquiry.tell(case, True), 0)
                        return
        except RulewrightError as error:
            self.tell(mistake_words(error), is_bad=True)
        self.leave()

    async def _ranges(self, inputs: Sequence[Attribute]) -> dict[str, tuple[Any, Any]] | None:
        found: dict[str, tuple[Any, Any]] = {}
        for each in inputs:
            type_ = each.type
            if isinstance(type_, t.Date) or (isinstance(type_, t.Numeric) and None in (type_.low, type_.high)):

                def read(text: str, own: Attribute = each) -> list[Any]:
                    ends = [] if text.strip() == "-" else text.split("..")
                    if len(ends) not in (0, 2):
                        raise SlipError("write it as lowest..highest")
                    return [own.type.show(own.type.read(end, own.name)) for end in ends]

                ends = await self._typed(f"The range of {each.name}, as in 0..100, or - to leave it out", read)
                if ends is None:
                    return None
                found |= {each.name: (ends[0], ends[1])} if ends else {}
        return found

    async def _example(self, enquiry: Enquiry) -> dict[str, Any] | None:
        case = {}
        for each in enquiry.inputs:
            title, type_ = f"In one example of {enquiry.concept}, what is {each.name}?", each.type
            if isinstance(type_, t.Choice | t.Boolean):
                is_choice = isinstance(type_, t.Choice)
                words = (
                    [w for at, w in enumerate(type_.values) if at not in type_.parents]
                    if isinstance(type_, t.Choice)
                    else ["yes", "no"]
                )
                place = await self.app.push_screen_wait(Choose(title, words))
                value = None if place is None else words[place] if is_choice else not place
            else:
                value = await self._typed(title, lambda text, own=each: own.type.show(own.type.read(text, own.name)))
            if value is None:
                return None
            case[each.name] = value
        return case

    async def _typed(self, title: str, read: Callable[..., Any]) -> Any:
        while (text := await self.app.push_screen_wait(AskLine(title))) is not None:
            try:
                return read(text)
            except SlipError as slip:
                self.tell(slip.message, is_bad=True)
        return None

    @work
    async def _take(self, change: Callable[[], None], answers: int) -> None:
        enquiry, self._is_busy = self.enquiry, True
        assert enquiry is not None
        change()
        self._answers += answers
        self.question = query = await asyncio.to_thread(enquiry.next_question)
        general = await asyncio.to_thread(lambda: enquiry.general)
        size = enquiry.size
        left = counted(size, "description") if isinstance(size, int) else f"About {size:.2g} descriptions"
        if query:
            title = f"Is this case {enquiry.concept}?"
        else:
            title = "The rule is found. W writes it." if size == 1 else "Nothing is left to ask. W writes the rules."
        self.head(literal(title, "bold"), literal(f"{left} left, after {counted(self._answers, 'answer')}.", "dim"))
        first = enquiry.examples[0][0]
        entries = sorted((query.case if query else {}).items(), key=lambda entry: entry[1] == first[entry[0]])
        lines = [literal(f"{name} = {t.spell(own)}", "dim" if own == first[name] else "bold") for name, own in entries]
        choices = self.query_one(Choices)
        choices.offer("The case", lines)
        choices.highlighted, choices.display, choices.can_focus = None, bool(query), len(lines) > 8
        widest = [literal(f"G  {each}") for each in (general or ())[:_MOST_SHOWN]]
        if general is None or len(general) > _MOST_SHOWN:
            widest.append(literal("G  has too many to list" if general is None else "   and more", "dim"))
        skipped = [Text(), literal(f"Not asked about: {listing(enquiry.left_out)}", "dim")] * bool(enquiry.left_out)
        self.query_one(Detail).show("What fits so far", literal(f"S  {enquiry.specific}", "green"), *widest, *skipped)
        self.query_one(OptionList if choices.can_focus and query else Detail).focus()
        self._is_busy = False
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needs = {"answer": self.question, "skip": self.question, "undo": self._answers, "write": self.enquiry}
        return bool(needs.get(action, True))

    def _reply(self, change: Callable[[Enquiry, Any], None], answers: int) -> None:
        enquiry, case = self.enquiry, self.question and self.question.case
        if enquiry and not self._is_busy:
            self._is_busy = True
            self._take(lambda: change(enquiry, case), answers)

    def action_answer(self, is_example: bool) -> None:
        self._reply(lambda enquiry, case: enquiry.tell(case, is_example), 1)

    def action_skip(self) -> None:
        self._reply(Enquiry.skip, 1)

    def action_undo(self) -> None:
        self._reply(lambda enquiry, _: enquiry.undo(), -1)

    @work
    async def action_write(self) -> None:
        if (enquiry := self.enquiry) is None or self._is_busy:
            return
        self._is_busy = True
        try:
            text = await asyncio.to_thread(lambda: enquiry.knowledge.text)
        except RulewrightError as error:
            self.tell(mistake_words(error), is_bad=True)
        else:
            if self.write(self._text, text):
                self.tell(f"Wrote the rules for {enquiry.concept}. Ctrl+S saves the file.")
                self.leave()
        self._is_busy = False

    @work
    async def action_back(self) -> None:
        question = Confirm("Leave without writing the rules?", "Your answers would be lost.", yes="Leave")
        is_meant = await self.app.push_screen_wait(question) if self._answers else True
        if is_meant is True:
            self.leave()
