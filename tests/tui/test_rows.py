from rich.text import Text
from textual.screen import Screen

from rulewright.explain.steps import Step
from rulewright.tui.dialogs import narrowed
from rulewright.tui.explanation import ExplanationTree
from rulewright.tui.rows import Grid
from tests.support.workbench import click_on, piloted, seeing, showing, shown


class Holding(Screen):
    def __init__(self, widget):
        super().__init__()
        self.widget = widget

    def compose(self):
        yield self.widget


@piloted
async def test_a_grid_makes_only_the_rows_that_it_needs_and_keeps_its_headings():
    grid, made = Grid("grid"), []

    def cells(place):
        made.append(place)
        return [Text(f"row {place}"), Text("x" * 80 + "end")]

    async with showing(Holding(grid)) as pilot:
        grid.fill([Text("Which"), Text("Words")], 1_000_000, cells)
        await pilot.press("end")
        await seeing(pilot, "Which       Words", "row 999999  x")
        await click_on(pilot, "row 999990")
        assert (grid.cursor, "end" in shown(pilot.app)) == (999_990, False)
        await pilot.press("right")
        await seeing(pilot, "xend")
        assert len(made) <= 400


@piloted
async def test_a_long_list_of_steps_is_opened_a_part_at_a_time():
    tree = ExplanationTree()
    async with showing(Holding(tree)) as pilot:
        tree.explain("How", Step("top", children=[Step(f"step {at}") for at in range(150)]))
        await pilot.press("end")
        await seeing(pilot, "├── step 99", "└─▸ and 50 more")
        await pilot.press("enter", "end")
        await seeing(pilot, "└── step 149")
        await pilot.press("home", "right")
        assert (tree.count, tree.cursor) == (151, 1)


def test_an_exact_match_is_listed_first_and_then_what_starts_with_it():
    assert narrowed(["a part1", "part10", "other", "Part1"], "part1") == [3, 1, 0]
