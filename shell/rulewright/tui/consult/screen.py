"""The question, the live conclusions, the answers so far, and an explanation."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any, ClassVar, Literal

from textual import events, on, work
from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from rulewright.api.consultation import Consultation, Question
from rulewright.display.text import answer_words, literal, mistake_words
from rulewright.errors import CaseError, RulewrightError, counted
from rulewright.explain.explainers import proofs_for, why_not
from rulewright.explain.steps import Status, Step
from rulewright.knowledge.cases import Graded
from rulewright.tui.chrome import KeyBar, Page, TopBar, command
from rulewright.tui.consult import help, keeping
from rulewright.tui.consult.question import QuestionPanel
from rulewright.tui.consult.standing import Standing
from rulewright.tui.dialogs import AskLine, Choose
from rulewright.tui.explanation import ExplanationTree
from rulewright.tui.interview import Interview
from rulewright.tui.navigation import GoCorrect
from rulewright.tui.rows import Rows
from rulewright.tui.turns import patiently


class ConsultScreen(Page[None]):
    CSS_PATH = "consult.tcss"
    HELP = help.HELP
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        command("f5", "dont_know", "Don't know", "Answer that you don't know", show=True),
        command("f6", "explain('why')", "Why", "Why this question is asked", show=True),
        command("f7", "explain('how')", "How", "How the conclusion was reached", show=True),
        command("f8", "why_not", "Why not", "Why another value was not concluded", show=True),
        command("f9", "what_if", "What if", "What another answer would change, without giving it", show=True),
        command("ctrl+g", "wrong", "Wrong", "That's wrong: find the rule at fault, and correct it", show=True),
        command("ctrl+e", "keep", "Keep", "Save or resume, turn into a test, or write a report", show=True),
        command("ctrl+f", "facts", "Facts", "Browse and change the facts, and step the agenda", show=True),
        command("ctrl+z", "undo", "Undo", "Take back the last change to your answers"),
        command("ctrl+r", "restart", "Start again", "Withdraw every answer"),
        Binding("delete,backspace", "withdraw", show=False),
        Binding("escape", "back", show=False),
    ]

    def __init__(self, interview: Interview) -> None:
        super().__init__()
        self._workspace, self.interview = interview.workspace, interview
        self._panel, self._standing = QuestionPanel(self._take, self._act), Standing()
        self._tree, self._banner = ExplanationTree(), Static(classes="banner")
        self._explaining: Literal["why", "how"] = "why"
        self._chosen_goal: str | None = None
        self._is_supposing, self._shown = False, interview.consultation

    def compose(self) -> ComposeResult:
        yield TopBar()
        yield self._banner
        yield Horizontal(self._panel, self._standing, id="top")
        yield self._tree
        yield KeyBar(compact=True)

    def on_mount(self) -> None:
        self._show()
        self._workspace.listeners.append(self._on_checked)

    def on_unmount(self) -> None:
        self._workspace.listeners.remove(self._on_checked)

    def _on_checked(self) -> None:
        self.call_later(self.on_screen_resume)

    async def on_screen_resume(self) -> None:
        """Edits are taken up only here, so that a half-made one in the editor costs no answer."""
        if self.is_active:
            if self.interview.is_behind:
                await patiently(self, "Loading", self.interview.follow_edits)
            if self._shown is not self.consultation:
                self.refresh_bindings()
                self._show()
            self._announce()

    # ---- Showing the state

    @property
    def consultation(self) -> Consultation:
        return self.interview.consultation

    @property
    def goal(self) -> str | None:
        """The one that the user has picked or else, of those that are sought, the first."""
        goals = self.consultation.goals
        return self._chosen_goal if self._chosen_goal in goals else self.consultation.sought or next(iter(goals), None)

    def _show(self) -> None:
        consultation, question = self.consultation, self.consultation.next_question()
        self._is_supposing, self._shown = False, consultation
        self.set_class(consultation.program.has_memory, "relational")
        if question is not None:
            self._pose("Question", question)
        elif consultation.goals:
            said = " ".join(consultation.result.said[-2:])
            words = f"Finished, after {counted(len(consultation.answers), 'answer')}."
            self._panel.rest("No more questions", words, said, help.FINISHED)
        else:
            self._panel.rest("No questions", "There is nothing to consult yet.", "It takes a goal.", help.UNREADY)
        self._standing.show_goals(consultation, self.goal)
        self._standing.show_answers(consultation)
        self._explain()
        self._announce()

    def _announce(self) -> None:
        notes = self.interview.notes
        if notes or self._banner.display:
            self._banner.update(literal(" ".join(notes)))
            self._banner.display = bool(notes)

    def _pose(self, title: str, question: Question) -> None:
        earlier = None if title == "Question" else self.consultation.answers.get(question.name)
        self._panel.ask(title, question, self.interview.is_graded(question), earlier)

    def _explain(self) -> None:
        consultation, goal = self.consultation, self.goal
        if goal is None:
            self._tree.explain("How", Step("Nothing is concluded.", status=Status.REMARK))
        elif self._explaining == "why" and consultation.sought:
            self._tree.explain("Why this question", consultation.why())
        else:
            proofs, title = (
                proofs_for(consultation.result.trace),
                "How" + ", so far" * consultation.result[goal].provisional,
            )
            self._tree.explain(title, proofs.how(consultation.program.attribute(goal)), proofs.children)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "facts":
            return self.consultation.program.has_memory
        return action not in ("dont_know", "explain", "why_not", "what_if", "wrong", "keep") or bool(self.goal)

    def commands(self) -> Iterator[SystemCommand]:
        for words, action, _ in help.KEEPING if self.goal else ():
            yield SystemCommand(words, "This consultation", partial(self.run_action, action))
        other = "written" if self.consultation.order == "quickest" else "quickest"
        yield SystemCommand(f"Ask in the {other} order", "The conclusions are the same", partial(self._reorder, other))

    # ---- Answers

    def on_key(self, event: events.Key) -> None:
        """An answer may be typed while the cursor is in another panel."""
        if event.character and event.character.isalnum():
            self._panel.type(event.character)

    def _act(self, action: str) -> None:
        self.call_later(self.run_action, action)

    def _take(self, question: Question, answer: Graded) -> None:
        self.run_worker(self._weigh(question, answer))

    async def _weigh(self, question: Question, answer: Graded) -> None:
        def give(consultation: Consultation) -> None:
            consultation.answer(question.name, *answer)

        try:
            if self._is_supposing:
                supposing = partial(self.consultation.what_if, question.name, *answer)
                self._tree.explain("What if", await patiently(self, "Supposing", supposing))
                self._panel.complain("")
            else:
                await self._reconsider(partial(self.interview.change, give))
        except CaseError as error:
            self._panel.refuse(mistake_words(error))
            if self.interview.is_strange(question, answer.value):
                await self._clarify(question, answer)

    async def _clarify(self, question: Question, answer: Graded) -> None:
        from rulewright.tui.correct import clarify

        meant = await clarify(self.app, self._workspace, question.attribute, answer.value)
        if meant is not None:
            await patiently(self, "Loading", self.interview.follow_edits)
            await self._weigh(question, Graded(meant, answer.certainty))

    async def _reconsider(self, change: Callable[[], object]) -> None:
        def changed() -> None:
            change()
            self.consultation.next_question()

        await patiently(self, "Thinking", changed)
        self._show()

    @work
    async def _attempt(self, change: Callable[[], object]) -> None:
        try:
            await self._reconsider(change)
        except CaseError as error:
            self._panel.complain(mistake_words(error))

    def _reorder(self, order: str) -> None:
        self._attempt(partial(setattr, self.consultation, "order", order))

    @on(Rows.Chosen, "#answers")
    def _change(self, event: Rows.Chosen) -> None:
        self._is_supposing = False
        self._pose("Change (Esc leaves it)", self.consultation.question(list(self.consultation.answers)[event.place]))

    def action_dont_know(self) -> None:
        self._panel.answer(None)

    def action_withdraw(self) -> None:
        answers = self._standing.answers
        if answers.has_focus and answers.cursor is not None:
            name = list(self.consultation.answers)[answers.cursor]
            self._attempt(lambda: self.interview.change(lambda own: own.retract(name)))

    def action_undo(self) -> None:
        self._attempt(self.interview.undo)

    def action_restart(self) -> None:
        self._chosen_goal, self._explaining = None, "why"
        self._attempt(lambda: self.interview.change(Consultation.restart))

    def action_back(self) -> None:
        self._show()

    # ---- Explanations

    @on(Rows.Moved, "#goals")
    def _choose_goal(self, event: Rows.Moved) -> None:
        goal, candidate = self._standing.lines[min(event.rows.cursor or 0, len(self._standing.lines) - 1)]
        self._chosen_goal = goal
        if candidate is None:
            self._standing.show_goals(self.consultation, goal)
            self.action_explain("how")
        else:
            attribute, trace = self.consultation.program.attribute(goal), self.consultation.result.trace
            self._tree.explain("Why not", why_not(trace, attribute, candidate.held))

    def action_explain(self, kind: Literal["why", "how"]) -> None:
        """Asked for a second time, it takes the cursor, so that it can be walked through."""
        before, self._explaining = self._tree.heading, kind
        self._explain()
        if self._tree.heading == before and not self._standing.goals.has_focus:
            self._tree.focus()

    @work
    async def action_why_not(self) -> None:
        goal, result = self.goal or "", self.consultation.result
        about, title = Question.about(self.consultation.program.attribute(goal)), f"Which {goal} did you expect?"

        def check(typed: str) -> None:
            result.why_not(goal, typed)

        if values := about.choices or ("true", "false") * (about.kind == "boolean"):
            place = await self.app.push_screen_wait(Choose(title, [about.indent(value) + value for value in values]))
            value = None if place is None else values[place]
        else:
            value = await self.app.push_screen_wait(AskLine(title, hint=about.expects, check=check))
        if value is not None:
            self._tree.explain("Why not", await patiently(self, "Thinking", partial(result.why_not, goal, value)))
            self._tree.focus()

    @work
    async def action_what_if(self) -> None:
        answers = self.consultation.answers
        names = [*answers, *(own.name for own in self.consultation.program.inputs if own.name not in answers)]
        lines = [f"{name}: {answer_words(answers[name]) if name in answers else 'not asked'}" for name in names]
        if (
            names
            and (place := await self.app.push_screen_wait(Choose("What if this were different?", lines))) is not None
        ):
            self._is_supposing = True
            self._pose("What if (Esc goes back)", self.consultation.question(names[place]))

    async def action_facts(self) -> None:
        await self.app.run_action("go('facts')")

    def action_wrong(self) -> None:
        if self._workspace.problems:
            self.notify("The knowledge base has mistakes. Mend them first (F3).", severity="warning")
        elif goal := self.goal:
            self.post_message(GoCorrect(self.consultation, goal))

    # ---- Keeping

    @work
    async def action_keep(self) -> None:
        place = await self.app.push_screen_wait(Choose("This consultation", [own.words for own in help.KEEPING]))
        if place is not None:
            self._act(help.KEEPING[place].value)

    async def _keep(self, flow: Callable[..., Awaitable[None]], *arguments: Any) -> None:
        try:
            await flow(self.app, self._workspace, self.consultation, *arguments)
        except RulewrightError as error:
            self.notify(str(error), severity="error", timeout=10)

    def action_save_answers(self) -> None:
        self.run_worker(self._keep(keeping.save))

    def action_add_test(self) -> None:
        self.run_worker(self._keep(keeping.add_test))

    def action_export(self, suffix: str) -> None:
        self.run_worker(self._keep(keeping.export, suffix))

    def action_resume(self) -> None:
        async def resume(*_: object) -> None:
            if self._workspace.knowledge and (saved := await keeping.resume(self.app, self._workspace.knowledge)):
                self.interview.replace(saved)
                self._show()

        self.run_worker(self._keep(resume))
