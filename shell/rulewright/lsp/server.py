"""The server's state: the open files, the knowledge bases that they belong to, and what is wrong with those."""

from __future__ import annotations

import asyncio
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from rulewright.authoring.services.background import Background, Crash
from rulewright.authoring.services.diagnostics import Diagnostic, Mistakes, Tests, Warnings, carried, examine_each
from rulewright.authoring.services.document import Document
from rulewright.authoring.services.project import Library, Project, Snapshot
from rulewright.errors import Source
from rulewright.lsp.positions import Positions, read_as_editors_do, with_line_feeds

PAUSE = 0.25
"""Seconds without a change before a text is checked."""


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls would end a line at a form feed in applying a change, and editors do not.
        super().__init__("rulewright", version("rulewright"), types.TextDocumentSyncKind.Full)
        self.library, self.background = Library(read_as_editors_do), Background()
        self.documents: dict[str, Document] = {}
        self._roots: dict[str, Path | None] = {}
        """For each open file, the one that includes it."""
        self._found: dict[str, dict[type, list[Diagnostic]]] = {}
        """For each knowledge base, by its name, the latest results of each stage."""
        self._finished: dict[str, Snapshot] = {}
        self._shown: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None

    @property
    def positions(self) -> Positions:
        return Positions(self.workspace.position_codec)

    def project(self, uri: str) -> Project:
        """An included file is understood as part of what includes it."""
        document, path = self.documents[uri], self._roots.get(uri)
        root = path and self.library.document(path)
        project = self.library.project(root or document)
        return project if document in project.documents else self.library.project(document)

    def uri_of(self, document: Document) -> str:
        opened = (uri for uri, own in self.documents.items() if own is document)
        return next(opened, None) or (document.path.absolute().as_uri() if document.path else document.source.name)

    def hold(self, uri: str, pause: float = PAUSE) -> None:
        """Take the text as the editor now has it."""
        file = to_fs_path(uri) if uri.startswith("file:") else None
        source = Source(file or uri, with_line_feeds(self.workspace.get_text_document(uri).source))
        old, new = self.documents.pop(uri, None), self.library.hold(source, Path(file) if file else None)
        self.documents = {uri: new, **self.documents}  # The last to be changed is the first to be checked.
        self._finished = {name: own for name, own in self._finished.items() if not own.holds(new.source.name)}
        for stages in self._found.values() if old else ():
            stages.update({stage: carried(found, old or new, new) for stage, found in stages.items()})
        self._check_after(pause)

    def release(self, uri: str) -> None:
        if document := self.documents.pop(uri, None):
            self.library.release(document)
        self.look_around()

    def look_around(self) -> None:
        """Files may have been written, so look again for those that include the open ones."""
        includers = {uri: self.library.includers(document) for uri, document in self.documents.items()}
        self._roots = {uri: own[0].path for uri, own in includers.items() if own}
        self._check_after(0)

    def _check_after(self, pause: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(pause, self._check)

    def _projects(self) -> dict[str, Project]:
        return {project.root.source.name: project for project in map(self.project, self.documents)}

    def _check(self) -> None:
        projects, loop = self._projects(), asyncio.get_running_loop()
        self._found = {name: self._found.get(name, {}) for name in projects}
        self._finished = {name: own for name, own in self._finished.items() if name in projects}
        stale = [own.snapshot for name, own in projects.items() if self._finished.get(name) != own.snapshot]
        if stale:
            self.background.submit(examine_each, stale, deliver=lambda own: loop.call_soon_threadsafe(self._take, own))
        self._publish(projects)

    def _take(self, result: tuple[Snapshot, Mistakes | Tests | Warnings] | Crash) -> None:
        if isinstance(result, Crash):
            words = f"Rulewright could not finish checking: {result.reason}"
            self.window_log_message(types.LogMessageParams(types.MessageType.Error, words))
            return
        (snapshot, stage), projects = result, self._projects()
        name = snapshot.source.name
        if name not in projects or projects[name].snapshot != snapshot:
            return
        self._finished.pop(name, None)
        self._found.setdefault(name, {})[type(stage)] = stage.found
        if isinstance(stage, Warnings) or (isinstance(stage, Mistakes) and stage.found):
            self._finished[name] = snapshot
        self._publish(projects)

    def _publish(self, projects: dict[str, Project]) -> None:
        """While there are mistakes, the warnings are out of date."""
        files: dict[str, list[types.Diagnostic]] = {uri: [] for uri in (*self._shown, *self.documents)}
        for name, project in projects.items():
            stages = self._found.get(name, {})
            for own in stages.get(Mistakes) or [each for found in stages.values() for each in found]:
                place = own.problem.place
                document = project.named(place.file) if place else None
                span = document.span(place) if document and place else (0, 0)
                document = document or project.root
                shown = files.setdefault(self.uri_of(document), [])
                shown.append(_diagnostic(own, self.positions.range(document, span)))
        for uri, found in files.items():
            once = {(own.message, str(own.range)): own for own in found}
            number = self.workspace.get_text_document(uri).version if uri in self.documents else None
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, list(once.values()), number))
        self._shown = {uri for uri, found in files.items() if found}


def _diagnostic(own: Diagnostic, where: types.Range) -> types.Diagnostic:
    return types.Diagnostic(
        where,
        "\n".join(filter(None, (own.problem.message, own.problem.hint))),
        types.DiagnosticSeverity.Warning if own.kind else types.DiagnosticSeverity.Error,
        code=own.kind or None,
        source="rulewright",
        tags=[types.DiagnosticTag.Unnecessary] if own.kind == "unused" else None,
    )
