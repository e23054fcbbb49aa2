"""The dialogue that finds a rule by asking about cases."""

from rulewright.tui.correct import EnquiryScreen
from tests.support.workbench import piloted, seeing, showing, until, workspace_of

TEXT = "input colour: {red, green}\ninput size: integer\ninput ripe: boolean\n"


@piloted
async def test_yes_and_no_lead_to_the_rule_and_it_is_written():
    workspace = workspace_of(TEXT)
    screen = EnquiryScreen(workspace)
    async with showing(screen, workspace) as pilot:
        for seen, keys in (
            ("What is the concept called?", "ok"),
            ("May a condition allow", ""),
            ("The range of size", "1..4"),
            ("what is colour?", ""),
            ("what is size?", "3"),
            ("what is ripe?", ""),
        ):
            await seeing(pilot, seen)
            await pilot.press(*keys, "enter")
        await seeing(pilot, "Is this case ok?", "24 descriptions left", "S  [colour = red] [size = 3] [ripe = true]")
        await pilot.press("n")
        await seeing(pilot, "after 1 answer")
        await pilot.press("u")
        await seeing(pilot, "after 0 answers")
        count = 0
        while screen.question:
            case, count = screen.question.case, count + 1
            await pilot.press("y" if case["colour"] == "red" and case["size"] >= 2 else "n")
            await seeing(pilot, f"after {count} answer")
        await seeing(pilot, "The rule is found", "G  [colour = red] [size >= 2]")
        await pilot.press("w")
        await until(pilot, lambda: pilot.results)
    assert workspace.text.startswith(TEXT)
    assert [workspace.knowledge.run({"colour": "red", "size": size})["ok"].value for size in (1, 9)] == [False, True]
