"""The screens of the correcting dialogues."""

import time

from textual.widgets import Input, TextArea

from rulewright import Lesson
from rulewright.tui.app import Workbench
from rulewright.tui.correct import CorrectScreen, RefineScreen, TeachScreen, clarify
from tests.support.workbench import LARGE, click_on, piloted, running, seeing, showing, until, workspace_of

TEXT = """\
input colour: {red, green}
input size: integer 0..99
derived big: boolean
goal sale: {yes, no} default no

rule large if [size > 50] then big
rule wanted if [colour = red] and big then sale = yes
test "middling" given colour = red, size = 45 expect sale = no
"""


def correcting(text=TEXT, size=48):
    workspace = workspace_of(text)
    return CorrectScreen(workspace, workspace.knowledge.consult({"colour": "red", "size": size}), "sale"), workspace


async def answering(pilot, seen, *keys):
    await seeing(pilot, seen)
    await pilot.press(*keys)


@piloted
async def test_that_is_wrong_leads_through_an_earlier_conclusion_to_a_change_and_a_test():
    screen, workspace = correcting()
    async with showing(screen, workspace) as pilot:
        await answering(pilot, "What should sale be?", "enter")
        await answering(pilot, "✓ [colour = red]", "down", "enter")
        await answering(pilot, "What should big be?", "enter")
        await answering(pilot, "✗ [size > 50]", "enter")
        await answering(pilot, "+rule large if [size > 47] then big", "enter")
        await answering(pilot, "A new test", *"mine", "enter")
        await until(pilot, lambda: pilot.results)
    assert workspace.text.startswith(TEXT.replace("50", "47"))
    assert [(report.title, report.passed) for report in workspace.knowledge.test()] == [
        ("middling", True),
        ("mine", True),
    ]


@piloted
async def test_a_reworded_change_that_breaks_a_test_must_be_confirmed():
    screen, workspace = correcting()
    async with showing(screen, workspace, LARGE) as pilot:
        await click_on(pilot, "yes")
        await answering(pilot, "What is at fault?", "e")
        await seeing(pilot, "Your own wording")
        pilot.app.screen.query_one(TextArea).text = "rule wanted if [colour = rad] then sale = yes"
        await pilot.press("ctrl+t")
        await seeing(pilot, "did you mean red?")
        pilot.app.screen.query_one(TextArea).text = "rule wanted if [colour = red] then sale = yes"
        await pilot.press("ctrl+t")
        await answering(pilot, 'The test "middling" would fail.', "enter")
        await answering(pilot, "This breaks 1 test", "escape")
        await until(pilot, lambda: pilot.app.screen is screen and not screen._is_busy)
        await pilot.press("escape")
        await answering(pilot, "What is at fault?", "escape")
        await until(pilot, lambda: pilot.results)
    assert workspace.text == TEXT


@piloted
async def test_text_with_mistakes_is_never_replaced():
    screen, workspace = correcting()
    workspace.edit(TEXT + "rule half")
    async with showing(screen, workspace) as pilot:
        await until(pilot, lambda: pilot.results)
    assert workspace.text == TEXT + "rule half"


@piloted
async def test_refine_applies_only_the_accepted_edits(here):
    rows = [
        f"{colour},{size},{'yes' if colour == 'green' and size > 70 else 'no'}"
        for colour in ("red", "green")
        for size in range(100)
    ]
    (here / "t.csv").write_text("\n".join(["colour,size,sale", *rows]))
    workspace = workspace_of(TEXT)
    screen = RefineScreen(workspace, here / "t.csv")
    async with showing(screen, workspace) as pilot:
        await seeing(pilot, "78 of 200 rows wrong. With 2 edits: 0.", "[colour = red]")
        await pilot.press("down", "space")
        await answering(pilot, "With 1 edit: 20.", "a")
        await until(pilot, lambda: pilot.results)
    assert workspace.text == screen.found.only(screen.found.edits[:1]).knowledge.text != TEXT
    assert "size > 50" in workspace.text
    assert len(workspace.table) == 200


@piloted
async def test_teaching_asks_writes_and_can_be_undone(monkeypatch):
    workspace = workspace_of(TEXT)
    screen = TeachScreen(workspace)
    async with showing(screen, workspace) as pilot:
        screen.query_one(Input).value = "pink is a colour"
        await pilot.press("enter")
        await answering(pilot, "does pink belong in [colour = red]?", "down", "enter")
        await seeing(pilot, "pink is now a value of colour")
        assert "[colour = red, pink]" in workspace.text
        await pilot.press("ctrl+z")
        assert workspace.text == TEXT
        monkeypatch.setattr("rulewright.tui.correct.teaching.Lesson", lambda *given: time.sleep(0.3) or Lesson(*given))
        await pilot.press(*"hi", "enter", *"so")
        await seeing(pilot, "I do not understand")
        assert screen.query_one(Input).value == "so", "what is typed while a sentence is thought about is kept"


@piloted
async def test_a_strange_answer_is_confirmed_and_remembered():
    workspace = workspace_of(TEXT)
    async with running(Workbench()) as pilot:
        asking = pilot.app.run_worker(
            clarify(pilot.app, workspace, workspace.knowledge.program.attribute("colour"), "greenish")
        )
        await answering(pilot, '"greenish"', "enter")
        await pilot.press("enter")
        assert await asking.wait() == "green"
    assert workspace.text == TEXT.replace("green}", 'green also "greenish"}')
