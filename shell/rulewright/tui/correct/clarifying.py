"""An answer that is not understood is matched to the nearest known one, confirmed, and remembered."""

from __future__ import annotations

import re
from typing import Any

from textual.app import App, ComposeResult
from textual.widgets import OptionList, Static

from rulewright.api.teaching import remember
from rulewright.authoring.teaching.vocabulary import nearest_values, recalled
from rulewright.display.text import literal
from rulewright.errors import RulewrightError, SlipError
from rulewright.knowledge.program import Attribute
from rulewright.tui.correct.parts import complaint, sound
from rulewright.tui.dialogs import Dialog
from rulewright.tui.workspace import Workspace


class _Meaning(Dialog[tuple[str, bool]]):
    """The answer is the value, and whether to remember it."""

    def __init__(self, words: str, values: list[str], can_remember: bool) -> None:
        super().__init__(
            "What do you mean?",
            {"remember": "Remember it", "once": "Only this time"} if can_remember else {"once": "OK"},
        )
        self._words, self._values, self._can_remember = words, values, can_remember

    def body(self) -> ComposeResult:
        yield Static(literal(f'I do not know "{self._words[:60]}". Is it another way to say one of these?'))
        yield OptionList(*map(literal, self._values), compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.query("Button").first().focus()

    def accept(self, button: str) -> None:
        self.dismiss((self._values[self.query_one(OptionList).highlighted or 0], button == "remember"))


async def clarify(app: App[Any], workspace: Workspace, attribute: Attribute | str, words: str) -> str | None:
    """The answer that the words were meant as, or None. Call it from a worker. It may edit the workspace."""
    if isinstance(attribute, str):
        assert workspace.knowledge is not None
        attribute = workspace.knowledge.program.attribute(attribute)
    parts = (
        filter(None, map(str.strip, re.split("[,;|]", words.strip("{} ")))) if attribute.is_many else [words.strip()]
    )
    meant = []
    for part in parts:
        if (value := await _one(app, workspace, attribute, part)) is None:
            return None
        meant.append(value)
    return ", ".join(meant)


async def _one(app: App[Any], workspace: Workspace, attribute: Attribute, words: str) -> str | None:
    try:
        attribute.type.read(words, attribute.name)
    except SlipError:
        pass
    else:
        return words
    values, knowledge = nearest_values(attribute, words), sound(workspace)
    if not values or (knowledge and (known := recalled(knowledge.program, attribute, words))):
        return known if values else None
    if (answer := await app.push_screen_wait(_Meaning(words, values, knowledge is not None))) is None:
        return None
    value, is_kept = answer
    if is_kept and (knowledge := sound(workspace)):
        try:
            workspace.edit(remember(knowledge, attribute, words, value).text)
        except RulewrightError as error:
            app.notify(f"That cannot be remembered: {complaint(error)}", severity="warning", markup=False)
    return value
