"""Learns in a process of its own. A thread cannot be stopped in the middle of a fit, and a process can."""

from __future__ import annotations

import asyncio
import os
import pickle
import sys
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.learning import Abridged, LearningReport, Progress, learn
from rulewright.errors import LearnerError, RulewrightError, Source
from rulewright.knowledge.loader import load_program

_LENGTH = 8
"""Each message goes as its length, in so many bytes, and then its pickle."""


@dataclass(frozen=True)
class Order:
    source: Any
    """A table, or for a task that reads its own source, a path or a name."""
    target: str | None
    learner: str
    options: dict[str, Any]
    """Further keywords for `learn`."""
    into: Source
    path: Path | None


@dataclass(frozen=True)
class Learned:
    text: str
    report: LearningReport
    abridged: tuple[Abridged, ...]
    sketch: tuple[str, ...]
    """The lines of the learner's own view."""


async def learn_apart(order: Order, progress: Progress) -> Learned:
    """Cancelling the task ends the process."""
    # -P keeps the files of the current folder from being taken for modules.
    command = (sys.executable, "-P", "-c", f"from {__name__} import serve; serve()")
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL)
    assert process.stdin is not None and process.stdout is not None
    try:
        process.stdin.write(await asyncio.to_thread(pickle.dumps, order))
        await process.stdin.drain()
        while True:
            length = int.from_bytes(await process.stdout.readexactly(_LENGTH))
            message = pickle.loads(await process.stdout.readexactly(length))
            if isinstance(message, RulewrightError):
                raise message
            if isinstance(message, Learned):
                return message
            progress(*message)
    except (asyncio.IncompleteReadError, ConnectionError):
        raise LearnerError(f"{order.learner} stopped without a result; it may have run out of memory") from None
    finally:
        process.stdin.close()
        if process.returncode is None:
            process.kill()
        await process.communicate()


def serve() -> None:
    """The other process."""
    channel, order = os.fdopen(os.dup(1), "wb"), pickle.load(sys.stdin.buffer)
    os.dup2(2, 1)  # What a learner prints must not get among the messages.
    threading.Thread(target=_follow_parent, daemon=True).start()

    def send(message: object) -> None:
        data = pickle.dumps(message)
        channel.write(len(data).to_bytes(_LENGTH) + data)
        channel.flush()

    try:
        send(_learned(order, lambda done, total: send((done, total))))
    except RulewrightError as error:
        send(error)
    except Exception as error:  # A learner may come from another package, and its fault must not be a silence.
        send(LearnerError(f"{order.learner} failed: {type(error).__name__}: {error}"))
    threading.Event().wait()


def _follow_parent() -> None:
    """The input ends when the parent is done with this process, or dies."""
    os.read(0, 1)
    os._exit(0)


def _learned(order: Order, progress: Progress) -> Learned:
    into, abridged = KnowledgeBase(load_program(order.into, order.path), order.path), list[Abridged]()
    knowledge = learn(
        order.source, order.target, order.learner, into=into, progress=progress, offer=abridged.append, **order.options
    )
    assert knowledge.report is not None
    report = knowledge.report
    changes = replace(report.changes, cases=None) if report.changes else None
    sketch = tuple(str(report.sketch).splitlines()) if report.sketch else ()
    return Learned(knowledge.text, replace(report, sketch=None, changes=changes), tuple(abridged), sketch)
