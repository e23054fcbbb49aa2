import sys
from contextlib import nullcontext

import pytest

from rulewright.errors import Place
from rulewright.tui.app import Workbench
from rulewright.tui.author import bench
from rulewright.tui.navigation import GoAuthor
from rulewright.tui.workspace import Workspace
from tests.support.workbench import LARGE, InPlace, click_on, piloted, running, seeing, shown, until, workspace_of

RULES = """\
input colour: {red, green}
input size: integer
goal ripe: boolean
rule by_colour
  if [colour = red]
  then ripe
test "[red] is ripe" given colour = red expect ripe
"""


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(bench, "Background", InPlace)


def editing(workspace, **options):
    return running(Workbench(workspace, "author"), **options)


def put_cursor(pilot, words):
    editor = pilot.app.screen.editor
    editor.reveal((editor.text.index(words),) * 2)
    return editor


@piloted
async def test_a_new_file_is_typed_completed_checked_and_saved(here):
    workspace = Workspace("new.kb", create=True)
    async with editing(workspace) as pilot:
        await pilot.press(*"inp\t colour: {red, green}\ngoal ripe: bo\t\n")
        await pilot.press(*"rule if [col\t = ")
        await seeing(pilot, "value of colour")
        await pilot.press("down", "enter")
        await pilot.press(*"x] then ripe\n")
        await seeing(pilot, 'colour has no value "greenx"', "did you mean green?")
        assert len(workspace.problems) == 1
        await click_on(pilot, "did you mean")
        await until(pilot, lambda: pilot.app.screen.editor.cursor_location == (2, 18))
        await pilot.press("ctrl+right", "backspace", "ctrl+s")
        await seeing(pilot, "No problems were found", "[colour = green]")
        await until(pilot, lambda: not workspace.is_dirty)
    assert (here / "new.kb").read_text().split("\n") == [
        "input colour: {red, green}", "goal ripe: boolean", "rule if [colour = green] then ripe", "",
    ]  # fmt: skip
    assert workspace.knowledge.run({"colour": "green"})["ripe"].value is True


@piloted
async def test_the_panels_lead_to_their_places(here, quick):
    (here / "cases.csv").write_text("colour,size,ripe\nred,1,yes\ngreen,2,no\nred,3,no\n")
    workspace = workspace_of(RULES + 'test "so is green" given colour = green expect ripe\n', here / "fruit.kb")
    async with editing(workspace, size=LARGE) as pilot:
        editor = pilot.app.screen.editor

        async def lands_on(words, location):
            await click_on(pilot, words)
            await until(pilot, lambda: editor.cursor_location == location and editor.has_focus)

        assert any(span.style == "cyan" for span in editor.get_line(4).spans)
        await lands_on("rule    by_colour", (3, 5))
        await lands_on("nothing reads size", (1, 6))
        await pilot.press("f6")
        await seeing(pilot, "✓ [red] is ripe", "✗ so is green")
        await lands_on("colour is green", (3, 0))
        await pilot.press("f7")
        await seeing(pilot, "ripe  is worked out from")
        await lands_on("└─ colour", (0, 6))
        await pilot.press("ctrl+n")
        await lands_on("5  if [colour", (4, 6))
        await pilot.press("ctrl+t")
        await click_on(pilot, "cases.csv")
        await seeing(pilot, "by_colour covers 2 of 3 rows, and counts in 2, 1 with a wrong ripe", "✗ true, not false")


@piloted
async def test_find_comment_format_and_undo(here, quick):
    text = RULES.replace("size: ", "size  :") + "# form\x0cfeed \x1b[2J\n"
    workspace = workspace_of(text, here / "fruit.kb")
    async with editing(workspace) as pilot:
        editor = pilot.app.screen.editor
        await seeing(pilot, "form\ufffdfeed \ufffd[2J")
        assert editor.text == text
        await pilot.press("ctrl+f")
        await pilot.press(*"RED]\n")
        await seeing(pilot, "2 of 2")
        await pilot.press("escape", "ctrl+underscore")
        assert (editor.cursor_location[0], workspace.text) == (6, text.replace("test", "# test"))
        await pilot.press("ctrl+l")
        assert "input size: integer" in workspace.text
        await pilot.press("ctrl+z", "ctrl+z")
        assert (workspace.text, workspace.is_dirty) == (text, False)


@piloted
async def test_included_files_are_opened_renamed_in_and_saved(here, quick):
    part = here / "part.kb"
    part.write_text("".join(RULES.splitlines(keepends=True)[:2]))
    workspace = workspace_of('include "part.kb"\n' + RULES.split("\n", 2)[2], here / "fruit.kb")
    async with editing(workspace) as pilot:
        put_cursor(pilot, "colour = red]")
        await pilot.press("ctrl+g")
        await seeing(pilot, "part.kb, in fruit.kb", "input colour")
        await pilot.press("ctrl+b", "ctrl+r")
        await seeing(pilot, "Rename the input colour")
        await pilot.press(*"size\n")
        await seeing(pilot, "declared twice")
        assert not workspace.is_dirty
        await pilot.press("ctrl+r")
        await seeing(pilot, "Rename the input colour")
        await pilot.press(*"skin tone\n")
        await until(pilot, lambda: "[skin tone = red]" in pilot.app.screen.editor.text)
        assert workspace.knowledge.inputs == ["skin tone", "size"]
        assert "colour" in part.read_text()
        pilot.app.post_message(GoAuthor(Place(str(part), 2, 7)))
        await until(pilot, lambda: pilot.app.screen.editor.cursor_location == (1, 6))
        assert pilot.app.screen.editor.text.startswith("input `skin tone`")
        await pilot.press("ctrl+s")
        await until(pilot, lambda: not workspace.is_dirty)
        await pilot.press("ctrl+b", "ctrl+z")
        assert "[colour = red]" in workspace.text, "undo reaches back past the jump"
    assert Workspace(here / "fruit.kb").knowledge.inputs == ["skin tone", "size"]


@piloted
async def test_no_work_is_lost_to_other_programs(here, quick, monkeypatch):
    file = here / "fruit.kb"
    workspace_of(RULES, file).edit(RULES + "# before the crash\n")
    workspace = Workspace(file)
    async with editing(workspace) as pilot:
        await seeing(pilot, "Restore unsaved work?", "+ # before the crash")
        await pilot.press("enter")
        await until(pilot, lambda: workspace.text.endswith("crash\n"))

        (here / "editor.py").write_text("import sys; open(sys.argv[1], 'a').write('# outside\\n')")
        monkeypatch.setenv("VISUAL", f'"{sys.executable}" editor.py')
        monkeypatch.setattr(pilot.app, "suspend", nullcontext)
        await pilot.press("ctrl+e")
        assert (workspace.text, file.read_text()) == (mine := RULES + "# before the crash\n# outside\n", RULES)

        file.write_text(RULES + "# theirs\n")
        await click_on(pilot, "Take theirs")
        await until(pilot, lambda: "# theirs" in shown(pilot.app) and not workspace.is_dirty)
        await until(pilot, lambda: pilot.app.screen.editor.text == workspace.text)
        await pilot.press("ctrl+z")
        assert workspace.text == mine
        await pilot.press("ctrl+y", "ctrl+e")
        await until(pilot, lambda: pilot.app.screen.editor.text.endswith("# theirs\n# outside\n"))
        assert not workspace.is_dirty

        await pilot.press(*"#")
        drafts = workspace._drafts._file
        await until(pilot, lambda: drafts.exists() and "#input" in drafts.read_text())
        await pilot.press("ctrl+q")
        await click_on(pilot, "Discard")
        await until(pilot, lambda: not drafts.exists())


@piloted
async def test_a_burst_of_keys_keeps_its_order_and_the_cursor_stays_in_view(quick):
    workspace = Workspace()
    async with editing(workspace) as pilot:
        await pilot.press(*"#a", "backspace", "b", "left", "c", "end", *["enter"] * 17)
        editor = pilot.app.screen.editor
        assert workspace.text == "#cb" + "\n" * 17
        assert editor.scroll_offset.y + editor.size.height == 18
        await pilot.press("f6")
        await until(pilot, lambda: editor.size.height < 15 and editor.scroll_offset.y + editor.size.height == 18)
