from pathlib import Path

from rulewright.errors import CaseError
from rulewright.tui.dialogs import TABLES, AskLine, Choose, Confirm, PickFile, SaveAs
from tests.support.workbench import click_on, piloted, seeing, showing, shown, until


async def answer(pilot, dialog, *keys):
    pilot.results.clear()
    await pilot.app.push_screen(dialog, pilot.results.append)
    await pilot.pause()
    await pilot.press(*keys)
    return (await until(pilot, lambda: pilot.results))[0]


@piloted
async def test_small_questions():
    def check(line):
        if line != "ab":
            raise CaseError("[a] is not enough")

    async with showing(Confirm("Drop [a = b]?", "if [colour = red]", yes="[Drop]")) as pilot:
        await seeing(pilot, "Drop [a = b]?", "if [colour = red]")
        await click_on(pilot, "[Drop]")
        assert await until(pilot, lambda: pilot.results) == [True]
        assert await answer(pilot, Confirm("Sure?"), "right", "enter") is None
        assert await answer(pilot, Choose("Which?", ["a", "b"]), "down", "enter") == 1
        assert await answer(pilot, Choose("Which?", map(str, range(5000))), *"499", "down", "enter") == 4990
        assert await answer(pilot, AskLine("Name", check=check), "a", "enter", "b", "enter") == "ab"


@piloted
async def test_files_are_picked_and_none_is_replaced_unasked(here):
    (here / "sub").mkdir()
    for name in ("a.kb", "[b].csv", "sub/c.csv"):
        (here / name).touch()
    async with showing(PickFile("Table", TABLES)) as pilot:
        await seeing(pilot, "[b].csv", "sub/")
        assert "a.kb" not in shown(pilot.app).split("Table")[1]
        await pilot.press("s", "u", "enter", "enter")
        assert await until(pilot, lambda: pilot.results) == [Path("sub/c.csv")]
        assert await answer(pilot, SaveAs("Save", Path("a.kb")), "enter", "escape", "z", "enter") == Path("z.kb")
        assert await answer(pilot, SaveAs("Save", Path("a.kb")), "enter", "y") == Path("a.kb")
