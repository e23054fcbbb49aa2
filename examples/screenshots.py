"""Makes the screenshots in docs/screenshots, by using the workbench as a person would.

python examples/screenshots.py [FOLDER]
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textual.pilot import Pilot

from rulewright.api.browsing import Browser
from rulewright.api.indexing import index_documents
from rulewright.tui.app import Workbench
from rulewright.tui.workspace import Workspace

HERE = Path(__file__).resolve().parent
SIZE = (100, 30)
PATIENCE = 120

Move = tuple[str, Sequence[str]]
"""Words to wait for, and the keys to press then."""


def standalone(svg: str) -> str:
    """Without Rich's web font, comment and repeated names, and without the clipping of each line."""
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->|<clipPath id=\"[^\"]*-line-.*?</clipPath>", "", svg, flags=re.DOTALL)
    svg = re.sub(r' clip-path="url\(#[^"]*-line-\d+\)"| shape-rendering="crispEdges"', "", svg)
    svg = re.sub(r"<text [^>]*>(&#160;|\s)*</text>", "", svg).replace("&#160;", "\N{NO-BREAK SPACE}")
    svg = re.sub(r"terminal-\d+-", "t", svg).replace("Fira Code", '"DejaVu Sans Mono", Menlo, Consolas')
    svg = re.sub(r"\s*\n\s*", "\n", _without_seams(svg)).replace("<svg ", '<svg shape-rendering="crispEdges" ', 1)
    return svg.strip() + "\n"


def _without_seams(svg: str) -> str:
    """Neighbouring cells of one colour become one rectangle."""
    pair = re.compile(
        r'<rect fill="(#\w+)" x="([\d.]+)" y="([\d.]+)" width="[\d.]+" height="([\d.]+)"/>'
        r'(?:<rect fill="\1" x="([\d.]+)" y="\3" width="([\d.]+)" height="\4"/>)+'
    )
    return pair.sub(
        lambda m: (
            f'<rect fill="{m[1]}" x="{m[2]}" y="{m[3]}" width="{float(m[5]) + float(m[6]) - float(m[2]):.1f}" '
            f'height="{m[4]}"/>'
        ),
        svg,
    )


async def wait_for(pilot: Pilot[Any], words: str) -> None:
    async with asyncio.timeout(PATIENCE):
        while words not in re.sub("<[^>]*>", "", pilot.app.export_screenshot()).replace("&#160;", " "):
            await pilot.pause(0.2)
    await pilot.pause(0.3)


async def shoot(app: Workbench, file: Path, *moves: Move) -> None:
    async with app.run_test(size=SIZE) as pilot:
        for words, keys in moves:
            await wait_for(pilot, words)
            await pilot.press(*keys)
        file.write_text(standalone(app.export_screenshot()), encoding="utf-8")


def consulting(name: str, **given: Any) -> Workbench:
    workspace = Workspace(name)
    assert workspace.knowledge is not None
    return Workbench(workspace, consultation=workspace.knowledge.consult(given))


async def shoot_all(folder: Path) -> None:
    await shoot(Workbench(), folder / "start.svg", ("Examples", ()))
    car = consulting(
        "car", trouble="wont_start", cranking="clicks", headlights=("dim", 0.8), battery_age=6, battery_volts=11.9
    )
    await shoot(car, folder / "consult.svg", ("Question", ["f7"]), ("How, so far", ()))
    orders = consulting("orders", van_space=60)
    moves = ("Finished", ["ctrl+f"]), ("van_space: 60", "s"), ("rule cancel fired", ())
    await shoot(orders, folder / "facts.svg", *moves)
    author = Workbench(Workspace("loan"), "author")
    await shoot(
        author, folder / "author.svg", ("Personal loan", ["down"] * 37 + ["right"] * 6 + ["f7"]), ("steady", ())
    )
    learn = Workbench(Workspace(), "learn", table=Path("pumps.csv"))
    await shoot(learn, folder / "learn.svg", *LEARNING)
    loan = consulting("loan", fraud_alert=False, age=40, job="salaried", history="good", income=40000, debt=9000,
                      amount=25000, term=5, security="nothing")  # fmt: skip
    await shoot(loan, folder / "correct.svg", *CORRECTING)
    browser = Browser(index_documents(HERE / "reports.jsonl", "reports.index"))
    browser.search("bearing noise")
    await shoot(Workbench(browser=browser), folder / "browse.svg", *BROWSING)


LEARNING: Sequence[Move] = (("vibration", ["ctrl+r"]), ("id3", ["ctrl+r"]), ("Held-out accuracy", ()))
CORRECTING: Sequence[Move] = (("Finished", ["ctrl+g"]), ("What should decision be?", ["enter"]), ("at fault", ()))
BROWSING: Sequence[Move] = (("has bearing", ["y", "y", "enter", "space", "enter"]), ("Links from", ()))


def main() -> None:
    folder = Path(sys.argv[1]).resolve() if sys.argv[1:] else HERE.parent / "docs" / "screenshots"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty):
        os.environ.update(XDG_STATE_HOME=empty, XDG_CACHE_HOME=empty)
        os.environ.pop("NO_COLOR", None)
        shutil.copy(HERE / "pumps.csv", empty)
        asyncio.run(shoot_all(folder))


if __name__ == "__main__":
    main()
