"""The version that is being served, and how a newer one takes its place."""

from __future__ import annotations

import os
import re
import threading
import time
import weakref
from contextlib import suppress
from pathlib import Path

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.errors import KnowledgeError, Place, Problem, RulewrightError, SlipError
from rulewright.files import StrPath
from rulewright.knowledge.hosts import Functions
from rulewright.knowledge.loader import locate, read_source
from rulewright.language.spelling import unquote
from rulewright.server.limits import Limits
from rulewright.server.refusals import Fault, cite, logger
from rulewright.server.service import Service

POLL_SECONDS = 0.5

# The parser would not do: a file with mistakes, or one that is missing, must be watched too.
_INCLUDE = re.compile(r'\binclude(?:\s|#[^\n]*+)*+("(?:[^"\\\n]|\\.)*+")', re.IGNORECASE)

Marks = dict[Path, tuple[int, ...] | None]
"""For each file, what changes when it is written or replaced. None if it is not there."""


def _files(main: Path) -> list[Path]:
    """The file, and all that it may include."""
    files, seen = [main], {os.path.realpath(main)}
    for file in files:
        with suppress(RulewrightError, SlipError, ValueError):
            for quoted in _INCLUDE.findall(read_source(file)[0].text):
                other = file.parent / unquote(quoted)
                if other.suffix.lower() == ".kb" and os.path.realpath(other) not in seen:
                    seen.add(os.path.realpath(other))
                    files.append(other)
    return files


def _mark(file: Path) -> tuple[int, ...] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _marks(files: Marks | list[Path]) -> Marks:
    return {file: _mark(file) for file in files}


class Served:
    """A knowledge base that never changes."""

    def __init__(self, kb: KnowledgeBase, limits: Limits) -> None:
        self.service = Service(kb, limits)
        self.faults: list[Fault] = []
        """Why the files, as they now stand, are not being served."""

    def current(self) -> Service:
        return self.service


class Watched(Served):
    """Files are watched by name, so it makes no odds whether an editor writes over them or renames others to them."""

    def __init__(self, path: StrPath, functions: Functions | None, limits: Limits) -> None:
        self._path, self._functions = locate(path).absolute(), functions
        self._tried = self._seen = _marks(_files(self._path))
        super().__init__(load(path, functions), limits)
        self._watch()

    def _watch(self) -> None:
        self._process = os.getpid()
        threading.Thread(target=_keep_up, args=(weakref.ref(self),), name="rulewright reload", daemon=True).start()

    def current(self) -> Service:
        if self._process != os.getpid():
            self._watch()  # A server that forks its workers leaves threads behind.
        return self.service

    def poll(self) -> None:
        """Reload if the files have changed, and have then stood still since the last call."""
        earlier, self._seen = self._seen, _marks(self._seen)
        if self._seen != earlier or self._seen == self._tried:
            return
        self._seen = marks = _marks(_files(self._path))
        if marks != earlier:
            return
        outcome = self._load()
        if _marks(marks) != marks:
            return  # It was read while it was being written.
        self._tried, version = marks, self.service.version
        if isinstance(outcome, Service):
            if outcome.version != version or self.faults:
                logger.info("Reloaded %s: now serving version %s.", self._path.name, outcome.version)
            self.service, self.faults = outcome, []
        else:
            logger.warning("%s\nThe change was not taken up. Still serving version %s.", outcome, version)
            # Hints stay behind, since one may list the files of a folder.
            places = ((own.message, cite(str(self._path), own.place) if own.place else "") for own in outcome.problems)
            self.faults = [Fault(message, place=place) for message, place in places]

    def _load(self) -> Service | RulewrightError:
        try:
            kb = load(self._path, self._functions)
            before = self.service.kb.program
            for noun, old, new in (
                ("goals", before.goals, kb.program.goals),
                ("rules", before.rules or before.productions, kb.program.rules or kb.program.productions),
            ):
                if old and not new:
                    hint = "if that is meant, start the server again"
                    message = f"has no {noun} any more, so it may be only half written"
                    raise KnowledgeError(Problem(message, Place(str(self._path)), hint))
            return Service(kb, self.service.limits)
        except RulewrightError as error:
            return error
        except Exception:
            logger.exception("Reloading failed.")
            return KnowledgeError(Problem("could not be loaded", Place(str(self._path))))


def _keep_up(reference: weakref.ref[Watched]) -> None:
    """A mounted app is not told when its host stops, so this ends when the app is dropped."""
    while True:
        time.sleep(POLL_SECONDS)
        watched = reference()
        if watched is None:
            return
        watched.poll()
        del watched
