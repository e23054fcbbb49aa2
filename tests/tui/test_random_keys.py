"""Seeded random keys on each screen end in no traceback. RULEWRIGHT_KEYS and RULEWRIGHT_SEED ask for others."""

import os
import random
from itertools import islice
from pathlib import Path

import pytest

from rulewright.tui.app import Workbench
from rulewright.tui.author import bench, screen
from rulewright.tui.dialogs import PickFile
from rulewright.tui.workspace import Workspace
from tests.conftest import ROOT
from tests.support.workbench import InPlace, piloted, running

COUNT, SEED = int(os.environ.get("RULEWRIGHT_KEYS", "15")), os.environ.get("RULEWRIGHT_SEED", "")
MOVES = [*["enter", "down", "tab"] * 4, "escape", "up", "left", "right", "home", "end", "pagedown", "space", "delete"]
KEYS = [*MOVES, "backspace", *'1ny[é"', "ctrl+z"]
DIALOGUE = [*"etaswu", "ctrl+t"]
SCREENS = {
    "start": (None, [*"onl", "ctrl+o", "f2", "f3", "f4", "ctrl+s"]),
    "consult": ("car", ["f5", "f6", "f7", "f8", "f9", "ctrl+e", "ctrl+r", "ctrl+g", "f2"]),
    "author": ("loan", ["f5", "f6", "f7", "f8", "f9", *(f"ctrl+{key}" for key in "@fgbnrltyakxvs"), "shift+down"]),
    "facts": ("orders", [*"asrt", "slash", "ctrl+r", "ctrl+f"]),
    "learn": ("pumps", [*"tcrwvaexd", "ctrl+r", "ctrl+t"]),
    "TeachScreen": ("car", DIALOGUE),
    "RefineScreen": ("pumps", DIALOGUE),
    "EnquiryScreen": ("pumps", DIALOGUE),
}


class Unanalysed(InPlace):
    def submit(self, work, *arguments, deliver):
        super().submit(lambda *own: islice(work(*own), 3), *arguments, deliver=deliver)


@pytest.mark.parametrize("name", SCREENS)
@pytest.mark.slow
@piloted
async def test_random_keys(name, here, monkeypatch):
    take = PickFile._take
    # The keys could lead a file dialog anywhere, and save there.
    monkeypatch.setattr(PickFile, "_take", lambda self, path: path.is_relative_to(here) and take(self, path))
    monkeypatch.setattr(bench, "Background", Unanalysed)
    monkeypatch.setattr(screen.AuthorScreen, "action_hand_off", lambda self: None)
    Path("pumps.csv").write_text("\n".join((ROOT / "examples/pumps.csv").read_text().splitlines()[:60]))
    (kb, own_keys), chance = SCREENS[name], random.Random(name + SEED)
    start = name if name in ("author", "learn") else "consult"
    app = Workbench(kb and Workspace(kb), start, table=Path("pumps.csv") if name == "learn" else None)
    async with running(app, chance.choice([(80, 24), (40, 10), (130, 30)])) as pilot:
        for _ in range(COUNT // 5):
            if name.endswith("Screen") and len(app.screen_stack) == 2:
                await app.action_correct(name)
            elif name == "facts" and len(app.screen_stack) == 2:
                await app.action_go(name)
            await pilot.press(*(chance.choice(own_keys if chance.random() < 0.4 else KEYS) for _ in range(5)))
    assert not app.return_code
