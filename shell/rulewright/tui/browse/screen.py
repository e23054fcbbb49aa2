"""What was found and why, the document being read, its links, and the trail."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from rulewright.api.browsing import Browser, View
from rulewright.api.feedback import adapt_descriptions
from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.display.text import bar, literal
from rulewright.documents.feedback.naming import topic_name
from rulewright.errors import RulewrightError, counted, harmless, listing
from rulewright.explain.steps import Status, Step
from rulewright.knowledge import types as t
from rulewright.tui.browse.parts import PickCluster, Trail, headline
from rulewright.tui.browse.reader import Reader
from rulewright.tui.chrome import KeyBar, Page, TopBar
from rulewright.tui.dialogs import KNOWLEDGE_BASES, AskLine, Choose, PickFile
from rulewright.tui.explanation import ExplanationTree
from rulewright.tui.navigation import OpenFile
from rulewright.tui.rows import Rows
from rulewright.tui.workspace import Workspace

_T = TypeVar("_T")
_ROOMY = 50
_SIGNS = {True: ("✓ ", "bold green"), False: ("✗ ", "red"), None: ("  ", "")}


class _Found(Rows):
    def clicked(self, column: int, times: int) -> None:
        """A click shows the document, and leaves the keys with the list."""


class BrowseScreen(Page[None]):
    CSS_PATH = "browse.tcss"
    AUTO_FOCUS = ""
    HELP = """\
**Search** with plain words, or with `and`, `or`, `not`, `adj`, `with` and `same`; or by a **topic** of the open
knowledge base; or look through the **clusters**. *Why* explains the document under the cursor.

**Judge** what was found with `y` and `n`. Then **improve** the query, or **learn** rules for a topic. Judgements and
weights are saved at once, in the index's folder `learned`. Rules go into the open knowledge base, where F3 edits them.

**Follow links.** Enter moves from the list into the document. Pick a word there to see the phrases that it forms, the
most active first, and follow one to its documents. A link grows stronger with use, and later readers who come the
same way are led where you went. Backspace goes back, and so does a click on the trail.
"""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "ask", "Search", tooltip="Type words to search for"),
        Binding("y", "judge(True)", "Yes", tooltip="Mark this document relevant, or take the mark back"),
        Binding("n", "judge(False)", "No", tooltip="Mark this document not relevant, or take the mark back"),
        Binding("i", "improve", "Improve", tooltip="Search again, with what the marks teach"),
        Binding("l", "learn", "Learn", tooltip="Learn rules for a topic from the marks"),
        Binding("t", "topic", "Topic", tooltip="Search by a topic of the knowledge base"),
        Binding("c", "clusters", "Clusters", tooltip="See the collection as a tree of subjects"),
        Binding("backspace,b", "back", "Back", key_display="b", tooltip="Go back a step. Backspace does too"),
        Binding("escape", "retreat", "To the list", show=False, tooltip="Move from the links or the document"),
    ]

    def __init__(self, workspace: Workspace, browser: Browser) -> None:
        super().__init__()
        self._workspace, self.browser, self._turn = workspace, browser, asyncio.Lock()
        self._view, self._marks, self._cluster_place = browser.view, dict[str, bool](), 0
        self._ranked_by: KnowledgeBase | None = workspace.knowledge
        name = browser.collection.index.folder.resolve().name
        self._query = Input(id="query", placeholder=harmless(f"Search {name}"), compact=True)
        self._found, self._why, self._reader = _Found("found", "Found", "Nothing."), ExplanationTree(), Reader()
        self._links, self._trail = Rows("links", "Links"), Trail()

    def compose(self) -> ComposeResult:
        yield TopBar()
        yield self._query
        with Horizontal(id="panes"):
            yield Vertical(self._found, self._why, id="side")
            yield Vertical(self._reader, self._links, id="page")
        yield self._trail
        yield KeyBar(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._go(lambda: self.browser.view, self._found if self.browser.view.feedback else self._query)

    def on_screen_resume(self) -> None:
        """A topic is ranked again when its rules have been edited."""
        view, knowledge = self.browser.view, self._workspace.knowledge
        if knowledge is not self._ranked_by and knowledge and view.topic:
            self._go(partial(self.browser.topic, knowledge, view.topic, view.feedback), self._found)
        self._ranked_by = knowledge

    def commands(self) -> Iterator[SystemCommand]:
        yield SystemCommand("Forget the weights", "Search for this query's plain words again", self._forget)
        yield SystemCommand("Adapt descriptions", "Let every query's marks help other queries", self._describe)

    # ---- Working

    async def _work(self, task: Callable[[], _T]) -> _T | None:
        """In a thread, since a large collection may take seconds. The caller holds the turn."""
        waiting = self.set_timer(0.3, partial(self._found.set_class, True, "busy"))
        try:
            return await asyncio.to_thread(task)
        except RulewrightError as error:
            self.notify(str(error), severity="error", markup=False, timeout=8)
            return None
        finally:
            waiting.stop()
            self._found.remove_class("busy")

    @work
    async def _go(self, step: Callable[[], View], focus: Rows | Reader | Input | None = None) -> None:
        """Take a step, and show where it leads."""
        async with self._turn:
            self._view.word = self._reader.cursor[0] if self._reader.cursor else self._view.word
            if (view := await self._work(step)) is not None:
                self._show(view)
                self.set_focus(focus or (self._links if view.links else self._found))
                await self._show_document()

    @work
    async def _turn_to(self, place: int) -> None:
        async with self._turn:
            if place == self._found.cursor != self._view.place:  # Otherwise the cursor has moved on already.
                self._view.place, self._view.word = place, None
                await self._show_document()

    # ---- Showing

    def _show(self, view: View) -> None:
        self._view, browser = view, self.browser
        self._query.value = view.feedback.words if view.feedback and not view.topic else ""
        self._show_found(view.place)
        strongest = max((link.activation for link in view.links if link.activation < 1), default=1) or 1

        def link(place: int) -> Text:
            concept, activation, documents, uses = view.links[place]
            level = "trail" if activation == 1 else f"{min(activation, 0.999):.3f}"
            counts = f"  {documents:,}" + f", followed {counted(uses, 'time')}" * bool(uses)
            shown = bar(min(1, activation / strongest), 4), literal(f" {level} ", "dim")
            return Text.assemble(*shown, literal(browser.phrase(concept)), literal(counts, "dim"))

        # The trail's own concepts are the most active, but the reader has seen those.
        first = next((at for at, own in enumerate(view.links) if own.activation < 1), 0)
        self._links.empty = "It forms no phrase." if view.trail else "Pick a word to see where it leads."
        self._links.show(len(view.links), link, first)
        self._links.border_title = literal(f"Links from {browser.phrase(view.trail[-1])}" if view.trail else "Links")
        self._links.border_subtitle = f"{len(view.links):,}, with their documents" if view.links else None
        self._links.refresh()
        self._trail.show([browser.phrase(concept) for concept in view.trail])
        for words in view.notes:
            self._say(words)
        view.notes = ()

    def _show_found(self, cursor: int | None) -> None:
        view = self._view
        marks = self._marks = view.feedback.query.marks if view.feedback else {}

        def line(place: int) -> Text:
            hit = view.hits[place]
            score = f"{hit.score:.2f} " * (view.feedback is not None)
            return Text.assemble(
                literal(*_SIGNS[marks.get(hit.id)]), literal(score, "dim"), literal(headline(hit.document))
            )

        self._found.show(len(view.hits), line, cursor)
        self._found.border_title = literal(view.heading)
        shown = f"{len(view.hits):,} of " * (view.hits.total > len(view.hits)) + counted(view.hits.total, "document")
        yes = sum(marks.values())
        self._found.border_subtitle = f"{yes} ✓ {len(marks) - yes} ✗ " * bool(marks) + shown

    async def _show_document(self) -> None:
        view, browser = self._view, self.browser
        if not view.hits:
            self._reader.show("", 0, (), bool, None)
            self._reader.border_title = self._reader.border_subtitle = None
            self._why.explain("Why", Step("No document was found.", status=Status.REMARK))
            return
        hit = view.hits[view.place]
        marks, how = await self._work(lambda: (hit.marks, hit.how())) or ([], Step(""))
        document, is_concept = hit.document, await self._work(lambda: browser.concept_test) or bool
        self._reader.show(document.whole, len(document.title), marks, is_concept, view.word)
        self._reader.border_title = literal(document.id)
        fields = (f"{name}: {' '.join(value.split())}" for name, value in document.fields.items())
        self._reader.border_subtitle = literal(listing(fields, 4))
        if not view.topic:  # A learned query has dozens of words, and those that the document has matter most.
            steps = sorted(how.children, key=lambda step: step.status is Status.FAILS)
            how.children = [replace(step, note=step.note * (self._why.size.width >= _ROOMY)) for step in steps]
        self._why.explain("Why", how)

    def _say(self, words: str) -> None:
        self.notify(harmless(words), markup=False, timeout=5)

    # ---- Finding

    def action_ask(self) -> None:
        self.set_focus(self._query)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if words := event.value.strip():
            self._go(partial(self.browser.search, words), self._found)
        else:
            self.set_focus(self._found)

    @work
    async def action_topic(self) -> None:
        knowledge = self._workspace.knowledge
        goals = knowledge.program.goals if knowledge else ()
        topics = [goal.name for goal in goals if isinstance(goal.type, t.Boolean | t.Numeric)]
        topics += (f"{g.name} = {value}" for g in goals if (choice := t.choice_of(g.type)) for value in choice.values)
        options: list[str | Text] = [*topics, literal("Open another knowledge base…", "dim")]
        place = await self.app.push_screen_wait(Choose("Search by a topic", options)) if topics else 0
        if place == len(topics):
            if path := await self.app.push_screen_wait(PickFile("Open a knowledge base of topics", KNOWLEDGE_BASES)):
                self.post_message(OpenFile(path, "browse"))
        elif place is not None and knowledge:
            self._go(partial(self.browser.topic, knowledge, topics[place]), self._found)

    @work
    async def action_clusters(self) -> None:
        async with self._turn:
            clusters = await self._work(lambda: self.browser.clusters)
        if clusters is not None and self.is_current:
            place = await self.app.push_screen_wait(PickCluster(clusters, self._cluster_place))
            if place is not None:
                self._cluster_place = place
                self._go(partial(self.browser.cluster, list(clusters)[place]), self._found)

    # ---- Judging

    def action_judge(self, is_relevant: bool) -> None:
        """The cursor moves on at once, so that quick typing marks the documents that were meant."""
        feedback, place = self._view.feedback, self._found.cursor
        if feedback is None:
            self._say("Search for something first. A document is relevant to a query.")
        elif place is not None:
            id_ = self._view.hits[place].id
            verdict = "unmark" if self._marks.get(id_) is is_relevant else "relevant" if is_relevant else "irrelevant"
            self._record(partial(feedback.judge, **{verdict: [id_]}))
            if verdict != "unmark" and self._found.has_focus:
                self._found.action_move(1)

    @work
    async def _record(self, judge: Callable[[], None]) -> None:
        async with self._turn:
            await self._work(judge)
            self._show_found(self._found.cursor)

    def action_improve(self) -> None:
        self._go(self.browser.improve, self._found)

    def _forget(self) -> None:
        self._go(self.browser.forget, self._found)

    @work
    async def _describe(self) -> None:
        async with self._turn:
            if done := await self._work(partial(adapt_descriptions, self.browser.collection)):
                self._say(f"{done.path} describes {counted(len(done.stems), 'document')}.")

    @work
    async def action_learn(self) -> None:
        async with self._turn:  # The last mark may still be on its way to the file.
            view, workspace = self._view, self._workspace
        feedback, before = view.feedback, workspace.knowledge
        if feedback is None or not feedback.query.judged.relevant:
            self._say("Mark some documents relevant first, with y.")
            return
        if before is None or workspace.problems:
            self._say("The knowledge base has mistakes. Mend them first, with F3.")
            return
        hint = f"Its rules go into {Path(workspace.name).name}, where F3 shows them and Ctrl+S saves them."
        name = await self.app.push_screen_wait(
            AskLine("Name the topic", view.topic or topic_name(feedback.query.words), hint)
        )
        async with self._turn:
            learned = await self._work(partial(feedback.topic, name, before)) if name else None
        if name and learned and workspace.text == before.text:
            workspace.edit(learned.text)
            self._ranked_by = workspace.knowledge
            self._say(f"{name} has {counted(len(learned.program.attribute(name).clauses), 'rule')}.")
            self._go(partial(self.browser.topic, learned, name, feedback), self._found)

    # ---- Reading, and following links

    @on(Rows.Moved, "#found")
    def _moved(self, event: Rows.Moved) -> None:
        self._turn_to(event.place)

    @on(Rows.Chosen, "#found")
    def _enter(self) -> None:
        self.set_focus(self._reader)

    def on_reader_picked(self, event: Reader.Picked) -> None:
        self._go(partial(self.browser.pick, event.word), self._links)

    @on(Rows.Chosen, "#links")
    def _follow(self, event: Rows.Chosen) -> None:
        self._go(partial(self.browser.follow, self._view.links[event.place].concept), self._reader)

    def on_trail_chosen(self, event: Trail.Chosen) -> None:
        self._go(partial(self.browser.back_to, event.length))

    def action_back(self) -> None:
        self._go(self.browser.back)

    def action_retreat(self) -> None:
        self.set_focus(self._reader if self._links.has_focus else self._found)
