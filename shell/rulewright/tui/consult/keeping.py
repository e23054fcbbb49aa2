"""What can be made of a consultation: a file to resume from, a test, a report. Each of these runs in a worker."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App

from rulewright.api.consultation import Consultation
from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.display.text import answer_words
from rulewright.errors import CaseError, Problem
from rulewright.knowledge.cases import Graded
from rulewright.tui.dialogs import AskLine, PickFile, SaveAs
from rulewright.tui.turns import patiently
from rulewright.tui.workspace import Workspace


def _unused(workspace: Workspace, noun: str, suffix: str) -> Path:
    names = (Path(f"{Path(workspace.name).stem}-{noun}{f'-{n}' * (n > 1)}{suffix}") for n in range(1, 1 << 30))
    return next(name for name in names if not os.path.lexists(name))


async def save(app: App[Any], workspace: Workspace, consultation: Consultation) -> None:
    if path := await app.push_screen_wait(SaveAs("Save the consultation", _unused(workspace, "answers", ".json"))):
        consultation.save(path)
        app.notify(f"Saved {path}")


async def resume(app: App[Any], knowledge: KnowledgeBase) -> Consultation | None:
    from rulewright.api import resuming

    path = await app.push_screen_wait(PickFile("Resume a consultation", (".json",)))
    return await patiently(app, "Loading", partial(resuming.resume, path, knowledge)) if path else None


async def export(app: App[Any], workspace: Workspace, consultation: Consultation, suffix: str) -> None:
    from rulewright.display.report import write_report

    if path := await app.push_screen_wait(SaveAs("Write a report", _unused(workspace, "report", suffix))):
        await patiently(app, "Writing", partial(write_report, consultation, path))
        app.notify(f"Wrote {path}")


async def add_test(app: App[Any], workspace: Workspace, consultation: Consultation) -> None:
    if workspace.problems:
        raise CaseError(Problem("the knowledge base has mistakes", hint="mend them first (F3)"))
    consultation.as_test("")  # If it cannot be one, that is said before a title is asked for.
    taken = {test.title for test in consultation.program.tests}
    first = consultation.result[consultation.goals[0]]
    offered = f"{first.name} is {'unknown' if first.value is None else answer_words(Graded(first.value))}"

    def check(title: str) -> str | None:
        return "Give it a title." if not title else "Another test has that title." if title in taken else None

    hint = "The test will fail if an edit changes these conclusions."
    if title := await app.push_screen_wait(AskLine("What does this case show?", offered, hint, check)):
        workspace.edit(f"{workspace.text.rstrip()}\n\n{consultation.as_test(title)}\n")
        app.notify("Added the test. Ctrl+S saves the knowledge base.")
