"""The Learn screen, from a table to rules in the open file."""

import asyncio
import os
from pathlib import Path

import pytest
from textual.widgets import TextArea

import rulewright
from rulewright.api import background
from rulewright.errors import LearnerError
from rulewright.language.printer import render
from rulewright.learners.protocol import Task, usable_learners
from rulewright.tui.app import Workbench
from rulewright.tui.learn.form import Form
from rulewright.tui.learn.learner_step import task_model
from tests.conftest import ROOT
from tests.support.workbench import LARGE, click_on, piloted, running, seeing, until, workspace_of

STRANGER = """
import os, pathlib, time
from typing import Literal
from pydantic import Field
from rulewright.learners.protocol import Options, Task, Theory

class Settings(Options):
    patience: int = Field(3, ge=1, description="Rounds of [colour = red].")
    mood: Literal["calm", "[wild = 1]"] = "calm"
    eager: bool = False

class Stranger:
    summary, task, options_model = "Never finishes.", Task.LABELLED_TABLE, Settings

    def __init__(self, options):
        self.options = options

    def learn(self, examples, seed):
        print("a stray line")
        if self.options.patience == 13:
            raise ValueError("unlucky")
        pathlib.Path("draft").write_text(f"{os.getpid()} {self.options}")
        pathlib.Path("draft").rename("started")
        time.sleep(600)
"""


@pytest.fixture
def pumps(here):
    lines = (ROOT / "examples/pumps.csv").read_text().splitlines(keepends=True)
    (here / "pumps.csv").write_text("".join(lines[:301]))
    return Path("pumps.csv")


@pytest.fixture
def stranger(here, monkeypatch):
    """A learner from another package."""
    (here / "site/stranger-1.dist-info").mkdir(parents=True)
    (here / "site/stranger.py").write_text(STRANGER)
    (here / "site/stranger-1.dist-info/METADATA").write_text("Name: stranger\nVersion: 1\n")
    (here / "site/stranger-1.dist-info/entry_points.txt").write_text("[rulewright.learners]\nzz = stranger:Stranger\n")
    monkeypatch.syspath_prepend(here / "site")
    monkeypatch.setenv("PYTHONPATH", str(here / "site"), prepend=os.pathsep)


@pytest.fixture
def in_place(monkeypatch):
    """Spares the start of a second process, where a test is not about that."""

    async def learn_here(order, progress):
        return background._learned(order, progress)

    monkeypatch.setattr("rulewright.tui.learn.screen.learn_apart", learn_here)


async def choose_learner(pilot, name):
    screen = pilot.app.screen
    await until(pilot, lambda: screen.table.survey)
    await pilot.press("ctrl+r")
    await until(pilot, lambda: screen.step == "learner")
    learners = screen.query_one("#learners")
    learners.highlighted = [str(option.prompt) for option in learners.options].index(name)
    await until(pilot, lambda: name in screen.learner.forms and screen.learner.forms[name].is_mounted)
    return screen


async def finished(pilot):
    """Polling a learner that runs for seconds would only take the processor from it."""
    await asyncio.gather(*(each.wait() for each in pilot.app.workers if each.group == "learning"))


async def scored(pilot, screen):
    await finished(pilot)
    return await until(pilot, lambda: screen.step == "rules" and screen.rules.outcome)


@piloted
async def test_every_form_states_nothing_until_it_is_changed_even_before_it_is_shown():
    async with running(Workbench()):
        models = [*(learner.options_model for learner in usable_learners().values()), *map(task_model, Task)]
        stated = [Form(model).stated() for model in models]
        assert stated and not any(stated)


@piloted
async def test_from_a_table_to_rules_that_were_gone_through(pumps, in_place):
    async with running(Workbench(None, "learn", table=pumps)) as pilot:
        await seeing(pilot, "300 rows", "To predict: action", "4 categories")
        await pilot.press("down", "space")
        screen = await choose_learner(pilot, "id3")
        (left_out,) = screen.table.ignored
        await pilot.press("enter")
        whole = await scored(pilot, screen)
        report = rulewright.learn(pumps, "action", "id3", ignore=[left_out]).report
        await seeing(pilot, f"Held-out accuracy: {report.accuracy:.1%}", render(whole.vetted.rules[0].condition)[:20])

        await pilot.press("x", "e")
        area = await until(pilot, lambda: pilot.app.screen.query(TextArea) and pilot.app.screen.query_one(TextArea))
        area.text = "rule mine if [leak = stedy] then action = lubricate"
        await pilot.press("ctrl+r")
        await seeing(pilot, "did you mean steady?")
        area.text = area.text.replace("stedy", "steady")
        await pilot.press("ctrl+r")
        await until(pilot, lambda: screen.rules.outcome and len(screen.rules.outcome.decisions) == 2)
        await seeing(pilot, "No held-out score", "[leak = steady]")
        assert pilot.app.workspace.text == ""

        await click_on(pilot, "Add to the file")
        kb = await until(pilot, lambda: pilot.app.workspace.is_dirty and pilot.app.workspace.knowledge)
        names = [rule.name for rule in kb.program.rules]
        assert names == ["mine", *(rule.name.text for rule in whole.proposal.vetting.rules[2:])]
        assert left_out not in kb.inputs and not kb.is_stale and "folds" not in kb.text
        await seeing(pilot, f"own rows: {kb.evaluate(pumps).accuracy:.1%}")


@pytest.mark.slow
@piloted
async def test_a_smaller_result_goes_into_an_existing_file_unless_that_has_changed(pumps, here, in_place):
    text = """# Mine
input leak: {none, drip, steady}
goal action: {keep_running, lubricate, clean_intake, replace_seal, replace_bearing} default clean_intake
test "as it was" given leak = steady expect action = clean_intake
"""
    workspace = workspace_of(text, here / "mine.kb")
    async with running(Workbench(workspace, "learn", table=pumps), LARGE) as pilot:
        await seeing(pilot, "as declared")
        screen = await choose_learner(pilot, "id3")
        await pilot.press("ctrl+r")
        await scored(pilot, screen)
        screen.query_one("#sizes").focus()
        await pilot.press("down", "down")
        chosen = screen.rules.offered[2]
        await until(pilot, lambda: screen.rules.outcome and screen.rules.outcome.proposal is chosen)
        await seeing(pilot, f"Whole file: {chosen.report.rules} rules")
        workspace.edit(text + "# Meanwhile\n")
        await pilot.press("ctrl+r")
        await seeing(pilot, "break tests?", "as it was")
        await pilot.press("y")
        await seeing(pilot, "The file has changed")
        assert workspace.text.endswith("Meanwhile\n")
        workspace.edit(text)
        await pilot.press("ctrl+r")
        await seeing(pilot, "break tests?")
        await pilot.press("y")
        await until(pilot, lambda: workspace.text != text)
        assert len(workspace.knowledge.program.rules) == chosen.report.rules < screen.rules.offered[0].report.rules
        assert f"accuracy: {chosen.score:.4g}" in workspace.text and workspace.text.startswith("# Mine")
        assert (here / "mine.kb").read_text() == text


@piloted
async def test_a_doubtful_table_is_settled_on_the_spot(here):
    rows = "".join(f'"1,{200 + at}",{"none" if at == 3 else at},[a = {at % 2}]\n' for at in range(20))
    (here / "t.csv").write_text(f"price,age,[colour = red]\n{rows}")
    async with running(Workbench(None, "learn", table=Path("t.csv"))) as pilot:
        await seeing(pilot, "could be 1200 or 1.200", "To predict: [colour = red]", "[a = 0], [a = 1]")
        await pilot.press("ctrl+r")
        screen = pilot.app.screen
        assert screen.step == "table"
        pilot.app.clear_notifications()
        await click_on(pilot, "The decimal mark is a comma")
        await seeing(pilot, "1.2 to 1.219")
        await click_on(pilot, 'Take "none" to mean')
        await until(pilot, lambda: not screen.table.survey.problems)
        assert (screen.table.survey.reading.decimal, screen.table.survey.columns[1].missing) == ("comma", 1)
        await pilot.press("r")
        await seeing(pilot, "How to read the table")
        pilot.app.screen.form.fields["skip_footer"].value = "5"
        await click_on(pilot, "Read again")
        await seeing(pilot, "15 rows")
        assert screen.table.survey.reading.missing == ("none",)


@pytest.mark.slow
@piloted
async def test_any_learner_gets_a_form_and_can_be_stopped_in_the_middle_of_a_fit(pumps, stranger, here):
    async with running(Workbench(None, "learn", table=pumps)) as pilot:
        screen = await choose_learner(pilot, "zz")
        await seeing(pilot, "Never finishes.", "Rounds of [colour = red].")
        fields = screen.learner.forms["zz"].fields
        for typed, complaint in (("0", "Patience: Input should be greater"), ("13", "zz failed: ValueError: unlucky")):
            fields["patience"].value = typed
            await pilot.press("ctrl+r")
            await finished(pilot)
            await seeing(pilot, complaint)
        fields["patience"].value, fields["mood"].value, fields["eager"].value = "7", "[wild = 1]", True
        await pilot.press("ctrl+r")
        await until(pilot, (here / "started").exists)
        await seeing(pilot, "Learning from all the rows", "[wild = 1]")
        pid, options = (here / "started").read_text().split(" ", 1)
        assert options == "patience=7 mood='[wild = 1]' eager=True"
        await pilot.press("escape")
        await until(pilot, lambda: not screen.learner.has_class("busy"))
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)
        assert (screen.step, pilot.app.workspace.text) == ("learner", "")


@piloted
async def test_a_learner_of_another_task_shows_its_result_whole():
    async with running(Workbench(None, "learn", table=ROOT / "examples/planets.csv")) as pilot:
        screen = await choose_learner(pilot, "bacon")
        screen.learner.task_forms[Task.MEASUREMENTS].fields["target"].value = "year"
        await pilot.press("ctrl+r")
        await finished(pilot)
        await seeing(pilot, "bacon learned year. The file would have 1 rule", "held-out rows", "Found that year * year")
        await pilot.press("ctrl+r")
        kb = await until(pilot, lambda: pilot.app.workspace.is_dirty and pilot.app.workspace.knowledge)
        assert kb.run({"distance": 4})["year"].value == pytest.approx(8, rel=0.01)


@piloted
async def test_examples_with_parts_are_learned_from_the_open_table(here, in_place):
    rows = (f"t{at},{size},{'ab'[at % 2]}" for at in range(6) for size in (5, 1 + 8 * (at % 2)))
    (here / "cars.csv").write_text("\n".join(["train,size,way", *rows]))
    async with running(Workbench(None, "learn", table=here / "cars.csv")) as pilot:
        await choose_learner(pilot, "winston")
        await pilot.press("ctrl+r")
        await finished(pilot)
        await pilot.press("ctrl+r")
        kb = await until(pilot, lambda: pilot.app.workspace.is_dirty and pilot.app.workspace.knowledge)
        assert [kb.run({"part": [5, size]})["way"].value for size in (1, 9)] == ["a", "b"]


@piloted
async def test_a_source_that_is_no_table_is_asked_for():
    async with running(Workbench(None, "learn")) as pilot:
        await click_on(pilot, "No table")
        await until(pilot, lambda: pilot.app.screen.learner.learner_task is Task.RELATIONAL_EXAMPLES)
        await pilot.press("ctrl+r")
        await seeing(pilot, "Source: name")


@piloted
async def test_a_burst_of_keys_runs_the_learner_that_it_moved_to(here, monkeypatch):
    async def refuse(order, show):
        raise LearnerError(f"{order.learner} for {order.target}")

    monkeypatch.setattr("rulewright.tui.learn.screen.learn_apart", refuse)
    (here / "wide.csv").write_text(
        "\n".join([",".join(f"c{at}" for at in range(45)), *(",".join(own * 45) for own in "abab")])
    )
    async with running(Workbench(None, "learn", table=here / "wide.csv")) as pilot:
        await seeing(pilot, "45 columns")
        await pilot.press("end", "up", "t", "v")
        await seeing(pilot, "columns 41 to 45")
        await pilot.press("ctrl+r", "down", "enter")
        await seeing(pilot, f"{pilot.app.screen.query_one('#learners').options[1].id} for c43")
