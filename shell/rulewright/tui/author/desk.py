"""What the Author screen knows of the workspace: its texts as scanned, and the latest results of checking them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from rulewright.authoring.services.dependencies import Graph
from rulewright.authoring.services.diagnostics import Diagnostic, Mistakes, TestResult, Tests, Warnings, carried
from rulewright.authoring.services.document import Document
from rulewright.authoring.services.project import Library, Project
from rulewright.authoring.services.trees import warm_up
from rulewright.errors import Place, Source, Span
from rulewright.tui.buffers import Buffer
from rulewright.tui.workspace import Workspace

_SHORT = 20_000
"""In characters."""


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        """This scans the whole text, so it belongs in a thread."""
        self.workspace = workspace
        self.on_change: Callable[[], None] = lambda: None
        self._library = Library()
        self._documents: dict[Buffer, Document] = {}
        self._found: dict[type, list[Diagnostic]] = {Mistakes: list(map(Diagnostic, workspace.problems))}
        self._lines: dict[tuple[str, int], list[Diagnostic]] | None = None
        self.tests: list[TestResult] | None = None
        self.graph: Graph | None = None
        self.unanalysed: int | None = None
        """None until the analysis of this text is over."""
        self.reread()
        warm_up()

    def reread(self) -> None:
        self.declarations = self.project.declarations
        """In a long file, they are as of the last pause in the typing."""

    def document(self, buffer: Buffer) -> Document:
        old = self._documents.get(buffer)
        if old is not None and old.text is buffer.text and old.source.name == buffer.name:
            return old
        if old is not None and old.source.name != buffer.name:
            self._library.release(old)
        new = self._documents[buffer] = self._library.hold(buffer.source, buffer.path)
        if old is not None and old is not new:
            self._found = {stage: carried(found, old, new) for stage, found in self._found.items()}
            self._lines = self.unanalysed = None
        return new

    def scan_ahead(self, buffer: Buffer, text: str) -> None:
        """For a thread to do, before the buffer is given a text that differs on many lines."""
        self._library.hold(Source(buffer.name, text), buffer.path)

    @property
    def project(self) -> Project:
        for buffer in [own for own in self._documents if own not in self.workspace.buffers]:
            self._library.release(self._documents.pop(buffer))
        root, *_ = map(self.document, self.workspace.buffers)
        return self._library.project(root)

    def type(self, buffer: Buffer, text: str) -> None:
        if text != buffer.text:
            self.workspace.type(buffer, text)
            if len(text) < _SHORT:
                self.reread()
            self.on_change()

    def locate(self, place: Place) -> tuple[Document, Span] | None:
        document = self.project.named(place.file)
        return (document, document.span(place)) if document else None

    # ---- Results

    def take(self, result: Mistakes | Graph | Tests | Warnings) -> None:
        self._lines = None
        if isinstance(result, Graph):
            self.graph = result
        elif isinstance(result, Tests):
            self.tests = result.results
            self._found[Tests] = result.found
        else:
            self._found[type(result)] = result.found
            if isinstance(result, Warnings):
                self.unanalysed = result.unanalysed
            else:
                self.workspace.report(tuple(own.problem for own in result.found))

    @property
    def mistakes(self) -> list[Diagnostic]:
        return self._found[Mistakes]

    @property
    def warnings(self) -> list[Diagnostic]:
        """While there are mistakes, those that are known are out of date."""
        return [] if self.mistakes else self._found.get(Warnings, [])

    def on_line(self, buffer: Buffer, row: int) -> list[Diagnostic]:
        if self._lines is None:
            self._lines = defaultdict(list)
            for own in self.mistakes or [*self._found.get(Tests, ()), *self.warnings]:
                if place := own.problem.place:
                    self._lines[place.file, place.line - 1].append(own)
        return self._lines.get((buffer.name, row), [])
