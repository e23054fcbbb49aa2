"""What is stored between runs, and what happens when it cannot be."""

import errno
import os
import random
import shutil
import signal
from pathlib import Path

import pytest
from platformdirs import user_state_path

from rulewright.errors import FileError
from rulewright.tui.app import Workbench
from rulewright.tui.drafts import digest
from rulewright.tui.preferences import Preferences, remember_look
from rulewright.tui.workspace import Workspace
from tests.support.workbench import click_on, piloted, private_folders, running, seeing, until, workspace_of

SAVED = Path(__file__).with_name("saved")
DRAFT, PREFERENCES = SAVED / "draft-version-1.json", SAVED / "workbench-version-1.json"


@pytest.fixture
def state():
    with private_folders():
        yield made_state()


def made_state():
    (user_state_path("rulewright") / "drafts").mkdir(parents=True)
    return user_state_path("rulewright")


def untitled_draft(state, name="0"):
    return state / "drafts" / f"{digest('')}-{name}.json"


def damaged(data, count):
    chance = random.Random(0)
    yield from (b"", b"[" * 100_000, b"null", data.replace(b"caf", b"\\u0000"), data.replace(b"caf", b"\\ud800"))
    for _ in range(count):
        at = chance.randrange(len(data))
        yield data[:at] + chance.randbytes(chance.randrange(3)) + data[at + chance.randrange(9) :]


def test_preferences_of_version_1_open_and_damaged_ones_do_no_harm(state):
    shutil.copy(PREFERENCES, state / "workbench.json")
    assert Preferences.load() == Preferences(dark=False, recent=[Path("/rules/café.kb"), Path("/rules/loan.kb")])
    for data in damaged(PREFERENCES.read_bytes(), 40):
        (state / "workbench.json").write_bytes(data)
        remember_look(dark=False)
        assert not Preferences.load().dark


def test_a_damaged_draft_is_restored_or_set_aside_but_never_lost(state):
    for data in damaged(DRAFT.read_bytes(), 60):
        untitled_draft(state).write_bytes(data)
        workspace = Workspace()
        if aside := workspace.damaged_drafts():
            assert (aside[0].read_bytes(), workspace.next_draft()) == (data, None)
        else:
            workspace.restore(workspace.next_draft())
            assert workspace.is_dirty
            workspace.discard()


@piloted
async def test_work_that_never_had_a_name_is_offered_at_the_start():
    state = made_state()
    shutil.copy(DRAFT, untitled_draft(state))
    untitled_draft(state, "1").write_text("{")
    Preferences(recent=[Path("x" * 5000), Path("a\0b")]).store()
    async with running(Workbench()) as pilot:
        await click_on(pilot, "untitled.kb")
        await seeing(pilot, "Restore unsaved work?", "cannot be read")
        await pilot.press("enter")
        await until(pilot, lambda: pilot.app.workspace.text == "# café\ninput a: boolean\n")


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_takes_nothing_costs_neither_the_file_nor_the_work(state, tmp_path, monkeypatch, code):
    def refuse(handle):
        raise OSError(code, os.strerror(code))

    workspace = workspace_of("# old", tmp_path / "rules.kb")
    workspace.edit("# new")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", refuse)
        workspace.edit("# newer")
        with pytest.raises(FileError, match=os.strerror(code)):
            workspace.save()
    assert workspace.is_dirty and workspace.draft_failure
    assert [file.read_text() for file in tmp_path.iterdir()] == ["# old"]
    assert ["# new" in file.read_text() for file in state.glob("drafts/*.json")] == [True]
    workspace.save()
    assert ((tmp_path / "rules.kb").read_text(), list(state.glob("drafts/*"))) == ("# newer", [])


def test_a_draft_outlives_a_restoring_that_could_not_be_put_by(state, monkeypatch):
    def refuse(*arguments):
        raise FileError("the disk is full")

    shutil.copy(DRAFT, untitled_draft(state))
    monkeypatch.setattr("rulewright.tui.drafts.write_atomically", refuse)
    workspace = Workspace()
    workspace.restore(workspace.next_draft())
    assert workspace.is_dirty and untitled_draft(state).exists()


def test_the_latest_draft_is_offered_first(state):
    for name, time in (("a", 100), ("b", 300), ("c", 200)):
        os.utime(shutil.copy(DRAFT, untitled_draft(state, name)), (time, time))
    workspace = Workspace()
    assert [workspace.next_draft().file.stem[-1] for _ in "abc"] == ["b", "c", "a"]


def test_drafts_follow_a_new_name(state, tmp_path):
    workspace = workspace_of("# first")
    workspace.save(tmp_path / "named.kb")
    workspace.edit("# second")
    (draft,) = state.glob("drafts/*.json")
    assert draft.name.startswith(digest(os.path.realpath(tmp_path / "named.kb")))


def test_another_program_that_writes_the_same_text_is_no_rival(state, tmp_path):
    workspace = workspace_of("# old", tmp_path / "rules.kb")
    workspace.edit("# the same")
    (tmp_path / "rules.kb").write_text("# the same")
    workspace.refresh()
    assert (workspace.main.rival, workspace.is_dirty) == (None, False)


def test_closing_a_real_terminal_costs_nothing_that_was_typed(tmp_path):
    pytest.importorskip("termios")
    from benchmarks.terminal import Terminal

    terminal = Terminal(tmp_path / "new.kb", (80, 24))
    try:
        terminal.press("", "Commands")
        terminal.press("#ax\x7fbc", "1:5")
        terminal.process.send_signal(signal.SIGHUP)
        assert terminal.process.wait(60) == -signal.SIGHUP
    finally:
        terminal.close()
    assert ['"#abc"' in file.read_text() for file in tmp_path.rglob("drafts/*.json")] == [True]
