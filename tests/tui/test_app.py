import asyncio
import json
import os
import threading
from pathlib import Path

import pytest
from textual import events

from rulewright.tui.app import Workbench
from rulewright.tui.preferences import Preferences
from rulewright.tui.workspace import Workspace
from tests.support.workbench import click_on, piloted, running, seeing, shown, until

RULES = "input x: boolean goal g: boolean rule if x then g\n"


@piloted
async def test_files_are_opened_and_remembered_and_unsaved_work_is_asked_about(here):
    (here / "[a].kb").write_text(RULES)
    app = Workbench()
    async with running(app) as pilot:
        await pilot.press("enter", "y", "enter")
        assert app.consultation.answers["x"].value is True, "keys that are typed ahead wait for the new screen"
        app.workspace.edit(RULES + "# more\n")
        await pilot.press("ctrl+o")
        await seeing(pilot, "Recent", "[a].kb ● unsaved")
        await click_on(pilot, "Personal loan policy")
        await click_on(pilot, "Cancel")
        assert app.workspace.is_dirty
        await click_on(pilot, "Personal loan policy")
        await seeing(pilot, "Save first?")
        await pilot.press("enter")
        await seeing(pilot, "fraud alert")
        assert (here / "[a].kb").read_text() == RULES + "# more\n"


@piloted
async def test_quitting_asks_first_and_an_example_is_saved_as_a_copy(here, monkeypatch):
    monkeypatch.setattr("rulewright.tui.app.WATCH_EVERY", 1000)  # It is saving that must notice the other program.
    app = Workbench(Workspace("loan"))
    async with running(app) as pilot:
        app.workspace.edit(RULES)
        await pilot.press("ctrl+q")
        await seeing(pilot, "Save first?")
        await pilot.press("enter")
        await seeing(pilot, "Save the knowledge base as")
        await pilot.press("escape", "ctrl+s")
        await seeing(pilot, "Save the knowledge base as")
        await pilot.press("enter")
        await until(pilot, lambda: not app.workspace.is_dirty)
        assert (here / "loan.kb").read_text() == RULES

        (here / "loan.kb").write_text("# Another program wrote this.")
        app.workspace.edit(RULES * 2)
        await pilot.press("ctrl+s")
        await seeing(pilot, "Save the knowledge base as")
        await pilot.press("escape", "ctrl+q")
        await seeing(pilot, "Save first?")
        await pilot.press("right", "enter")
    assert (app.return_code, (here / "loan.kb").read_text()) == (0, "# Another program wrote this.")


@piloted
async def test_help_the_palette_and_a_look_that_is_remembered(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    app = Workbench(Workspace("loan"))
    async with running(app) as pilot:
        await seeing(pilot, "? decision is being sought")
        await click_on(pilot, "F1 Help")
        await seeing(pilot, "is a proper answer")
        await pilot.press("end")
        await seeing(pilot, "Leave the workbench")
        await pilot.press("escape", "ctrl+p", *"dark")
        await until(pilot, lambda: "Light or dark" in shown(app) and "Author" not in shown(app).split("dark")[-1])
        await pilot.press("enter")
        await until(pilot, lambda: not app.current_theme.dark)
    assert not Preferences.load().dark
    assert not Workbench().current_theme.dark


@piloted
async def test_the_screens_lead_to_each_other_and_keep_their_state():
    app = Workbench(Workspace("loan"))
    async with running(app) as pilot:
        await pilot.press("f6", "down", "enter")
        await until(pilot, lambda: app.section == "author" and "rule fraud" in shown(app))
        author = app.screen
        await pilot.press("f2", "escape", "n", "enter", "f6", "down", "enter")
        await until(
            pilot,
            lambda: app.screen is author and "rule minor" in author.editor.document[author.editor.cursor_location[0]],
        )
        await pilot.press("f2", "escape", "ctrl+g")
        await seeing(pilot, "What should decision be?")
        await pilot.press("escape")
        await until(pilot, lambda: len(app.screen_stack) < 4)
        await pilot.press("f2")
        assert list(app.consultation.answers) == ["fraud_alert"]
        offered = {command.title: command.callback for command in app.get_system_commands(app.screen)}
        await offered["Teach"]()
        assert type(app.screen).__name__ == "TeachScreen"


@pytest.mark.parametrize("key", ["f2", "ctrl+s"], ids=["in a handler", "in a worker"])
@piloted
async def test_quitting_twice_does_not_wait_for_slow_work_and_keeps_a_draft(here, monkeypatch, key):
    (here / "a.kb").write_text(RULES)
    app, released, threads = Workbench(Workspace(here / "a.kb")), threading.Event(), []

    def stuck(*_):
        threads.append(threading.current_thread())
        released.wait(20)
        threads.clear()

    async def until_the_top_says(words):
        while words not in shown(app):  # The pilot would wait for the work.
            await asyncio.sleep(0.02)

    async with running(app):
        app.workspace.edit(RULES * 2)
        monkeypatch.setattr(app, "_interviewing", stuck)
        monkeypatch.setattr(app.workspace, "save", stuck)
        app.post_message(events.Key(key, None))
        await asyncio.wait_for(until_the_top_says("ing…"), 20)
        app.post_message(events.Key("ctrl+q", None))
        await asyncio.wait_for(until_the_top_says("Ctrl+Q again"), 20)
        app.post_message(events.Key("ctrl+q", None))
    assert [thread.daemon for thread in threads] == [True], "neither the workbench nor Python waits for it"
    released.set()
    (draft,) = (Path(os.environ["XDG_STATE_HOME"]) / "rulewright/drafts").rglob("*.json")
    assert json.dumps(RULES * 2) in draft.read_text()
