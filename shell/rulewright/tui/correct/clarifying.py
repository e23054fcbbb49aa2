"""An answer that is not understood is matched to the nearest known one, confirmed, and remembered."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from textual.app import App, ComposeResult
from textual.widgets import Static

from rulewright.api.teaching import remember
from rulewright.authoring.teaching.vocabulary import nearest_values, recalled
from rulewright.display.text import literal, mistake_words
from rulewright.errors import RulewrightError, SlipError
from rulewright.knowledge.program import Attribute
from rulewright.tui.correct.parts import sound
from rulewright.tui.dialogs import Picker
from rulewright.tui.turns import loaded, patiently
from rulewright.tui.workspace import Workspace


class _Meaning(Picker[tuple[str, bool]]):
    """The answer is the value, and whether to remember it."""

    def __init__(self, words: str, values: list[str], can_remember: bool) -> None:
        buttons = {"remember": "Remember it", "once": "Only this time"} if can_remember else {"once": "OK"}
        super().__init__("What do you mean?", values, buttons)
        self._words, self._values = words, values

    def body(self) -> ComposeResult:
        yield Static(literal(f'I do not know "{self._words[:60]}". Is it another way to say one of these?'))
        yield from super().body()

    def pick(self, place: int) -> None:
        self.query("Button").first().focus()

    def accept(self, button: str) -> None:
        if self.current is not None:
            self.dismiss((self._values[self.current], button == "remember"))


async def clarify(app: App[Any], workspace: Workspace, attribute: Attribute, words: str) -> str | None:
    """The answer that the words were meant as, or None. Call it from a worker. It may edit the workspace."""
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
    values, knowledge = await patiently(app, "Looking", partial(nearest_values, attribute, words)), sound(workspace)
    if not values or (knowledge and (known := recalled(knowledge.program, attribute, words))):
        return known if values else None
    if (answer := await app.push_screen_wait(_Meaning(words, values, knowledge is not None))) is None:
        return None
    value, is_kept = answer
    if is_kept and (knowledge := sound(workspace)):
        try:
            workspace.edit((await patiently(app, "Noting", partial(remember, knowledge, attribute, words, value))).text)
            await loaded(app, workspace)
        except RulewrightError as error:
            app.notify(f"That cannot be remembered: {mistake_words(error)}", severity="warning")
    return value
