"""Drives the workbench as a user would.

    @piloted
    async def test_something(here):
        async with running(Workbench(workspace_of("input a: boolean"), "author")) as pilot:
            await pilot.press("x")
            await until(pilot, lambda: pilot.app.workspace.is_dirty)
            await seeing(pilot, "unsaved")

`piloted` also points the user's state, config and data folders at an empty one, for the length of the test.
"""

import asyncio
import functools
import gc
import os
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from unittest import mock

from textual import events

from rulewright.tui.app import Workbench
from rulewright.tui.workspace import Workspace

SMALL, LARGE = (80, 24), (160, 50)
_PATIENCE = 8


class InPlace:
    """Stands in for the second process, where a test is not about it."""

    def __init__(self, *shared):
        self.shared = shared

    def submit(self, work, *arguments, deliver):
        for result in work(*self.shared, *arguments):
            deliver(result)

    def close(self):
        pass


@contextmanager
def private_folders():
    with tempfile.TemporaryDirectory() as folder:
        homes = {f"XDG_{kind}_HOME": f"{folder}/{kind.lower()}" for kind in ("STATE", "CONFIG", "DATA", "CACHE")}
        with mock.patch.dict(os.environ, homes):
            yield


def piloted(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        thresholds = gc.get_threshold()
        try:
            with private_folders():
                asyncio.run(test(*arguments, **fixtures))
        finally:
            # The workbench tunes the collector, which would leave later tests with its garbage.
            gc.unfreeze()
            gc.set_threshold(*thresholds)

    return run


def workspace_of(text, path=None):
    """With a path, the text is written there and opened. Without one, it is new and unsaved."""
    if path is not None:
        path.write_text(text, encoding="utf-8")
        return Workspace(path)
    workspace = Workspace()
    workspace.edit(text)
    return workspace


@asynccontextmanager
async def running(app, size=SMALL):
    app.animation_level = "none"
    async with app.run_test(size=size, notifications=True) as pilot:
        pilot.press = functools.partial(_press, pilot)
        await until(pilot, lambda: len(app.screen_stack) > 1 and app.screen.is_mounted)
        yield pilot


async def _press(pilot, *keys):
    """In one burst. The pilot's own way sleeps between keys, which is slow and hides what a quick hand meets."""
    for key in keys:
        name = {" ": "space", "\n": "enter", "\t": "tab"}.get(key, key)
        pilot.app.post_message(events.Key(name, key if len(key) == 1 else {"space": " ", "slash": "/"}.get(key)))
    await pilot.pause(0)
    done = asyncio.ensure_future(pilot.app.typed_ahead.join())
    await asyncio.wait([done, pilot.app.task], return_when=asyncio.FIRST_COMPLETED)
    done.cancel()
    if pilot.app.is_running and not pilot.app._exit:
        await pilot.app.settle()
        await pilot.pause(0)


@asynccontextmanager
async def showing(screen, workspace=None, size=SMALL):
    """Any screen or dialog, pushed in the application. What it is dismissed with is added to `pilot.results`."""
    app = Workbench()
    async with running(app, size) as pilot:
        if workspace is not None:
            app._adopt(workspace)
        pilot.results = []
        await app.push_screen(screen, pilot.results.append)
        await pilot.pause()
        yield pilot


async def until(pilot, condition):
    """Wait for a state, and return what the condition gave. A failure shows the screen."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        await pilot.pause(0)
        if found := condition():
            return found
        await asyncio.sleep(0.03)
        assert not pilot.app.return_code, "the application has crashed"
        assert time.monotonic() < deadline, f"waited in vain, with this on the screen:\n{shown(pilot.app)}"


def shown(app):
    """The text that is visible, line by line."""
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def seeing(pilot, *texts):
    await until(pilot, lambda: all(text in shown(pilot.app) for text in texts))


async def click_on(pilot, text):
    """Click where these words are first seen."""
    await seeing(pilot, text)
    y, line = next((y, line) for y, line in enumerate(shown(pilot.app).splitlines()) if text in line)
    await pilot.click(offset=(line.index(text), y))
