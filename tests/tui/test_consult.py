import json

from textual import events

import rulewright
from rulewright.tui.app import Workbench
from rulewright.tui.consult.question import QuestionPanel
from rulewright.tui.navigation import GoAuthor, GoCorrect
from rulewright.tui.workspace import Workspace
from tests.conftest import ROOT
from tests.support.workbench import LARGE, click_on, piloted, running, seeing, shown, until, workspace_of

LOAN = ROOT / "tests" / "conformance" / "loan.kb"
APPROVED = {"fraud_alert": False, "job": "salaried", "history": "good", "debt": 5000, "income": 50000}


class Watched(Workbench):
    """Keeps what the screen asks for, and stays where it is."""

    CSS_PATH = ROOT / "shell" / "rulewright" / "tui" / "workbench.tcss"

    def __init__(self, workspace, given=None):
        super().__init__(workspace, consultation=workspace.knowledge.consult(given))
        self.requests = []

    def post_message(self, message):
        if isinstance(message, GoAuthor | GoCorrect):
            self.requests.append(message)
            return True
        return super().post_message(message)


def asking(app):
    question = app.screen.query_one(QuestionPanel).question
    return question and question.name


def decision(app):
    return app.consultation.result["decision"].value


@piloted
async def test_a_whole_consultation_with_a_changed_answer():
    app = Watched(Workspace(LOAN))
    async with running(app) as pilot:
        await pilot.press("n", "enter", "enter")
        await seeing(pilot, "trying rule steady", "by default refer")
        await pilot.press("f6", "g", "enter", "-", "5", "enter")
        await seeing(pilot, "nearest valid value")
        await pilot.press("5", "enter", "5", "0", "enter")
        await seeing(pilot, "decision = approve (0.90), by rule safe", "Finished, after 5 answers")

        await pilot.press("tab", "tab", "home", "enter")
        await until(pilot, lambda: asking(app) == "fraud_alert")
        await pilot.press("up", "enter")
        assert (decision(app), len(app.consultation.answers)) == ("decline", 5)
        await pilot.press("ctrl+r")
        assert app.consultation.answers == {}
        await pilot.press("ctrl+z", "ctrl+z")
        assert decision(app) == "approve"
        await pilot.press("tab", "tab", "delete", "f5")
        assert app.consultation.answers["income"].value is None


@piloted
async def test_explanations_suppositions_and_the_way_to_a_rule():
    app = Watched(Workspace(LOAN), APPROVED)
    async with running(app, LARGE) as pilot:
        await click_on(pilot, "Why not something else?")
        await click_on(pilot, "decline")
        await seeing(pilot, "decision is approve, not decline")
        await pilot.press("down", "enter")
        place = (await until(pilot, lambda: app.requests)).pop().place
        assert place.excerpt.startswith("rule fraud")

        await pilot.press("f9")
        await seeing(pilot, "What if this were different?")
        await pilot.press("enter")
        await seeing(pilot, "What if (Esc")
        await click_on(pilot, "○ yes")
        await seeing(pilot, "decision would be decline")
        await pilot.press("escape", "ctrl+g")
        assert ((await until(pilot, lambda: app.requests)).pop().goal, decision(app)) == ("decision", "approve")


@piloted
async def test_several_values_a_certainty_and_live_candidates():
    app = Watched(Workspace("car"), {"trouble": "brakes_or_steering"})
    async with running(app) as pilot:
        await pilot.press("down", "space", "tab", *["left"] * 5, "enter")
        assert app.consultation.answers["handling"] == (["grinds"], 0.5)
        await click_on(pilot, "0.20 brake_discs")
        await seeing(pilot, "fault is brake_pads, not brake_discs")


@piloted
async def test_each_type_has_its_control_and_markup_shows_intact():
    text = """
        input colour: {red, "[b]x[/b]"} ask "[i]Which?" help "[@click=quit]" input day: date input letter: text
        goal `[g]`: boolean rule if [colour = red] [day > 2026-01-01] and letter has ("a" same "b") then `[g]`
    """
    app = Watched(workspace_of(text))
    async with running(app) as pilot:
        await seeing(pilot, "[i]Which?", "[@click=quit]", "[b]x[/b]", "[g] is open", "if [colour = red]")
        assert "How sure?" not in shown(app)
        await pilot.press("enter")
        app.post_message(events.Paste("2026-02-01"))
        await seeing(pilot, "2026-02-01")
        await pilot.press("enter")
        await seeing(pilot, "Type or paste")
        app.post_message(events.Paste("a\n\nb"))
        await until(pilot, lambda: app.focused.text)
        await pilot.press("enter")
        assert (app.consultation.answers["letter"].value, asking(app)) == ("a\n\nb", None)


@piloted
async def test_answers_outlive_edits():
    workspace = Workspace(LOAN)
    app, text = Watched(workspace, APPROVED), workspace.text
    async with running(app) as pilot:
        workspace.edit(text + "\nrule if")
        await seeing(pilot, "The text has mistakes")
        workspace.edit(text.replace("fraud_alert", "alarm"))
        await seeing(pilot, "fraud_alert = false was set aside")
        assert (asking(app), len(app.consultation.answers)) == ("alarm", 4)
        workspace.edit(text + "\nrule override if [history = good] then decision = refer")
        await until(pilot, lambda: decision(app) == "refer")
        assert len(app.consultation.answers) == 5


@piloted
async def test_a_consultation_is_saved_resumed_reported_and_made_a_test(here):
    workspace = workspace_of(LOAN.read_text(), here / "loan.kb")
    app = Watched(workspace, APPROVED)

    async def keep(choice, dialog):
        await pilot.press("ctrl+e")
        await click_on(pilot, choice)
        await seeing(pilot, dialog)
        await pilot.press("enter")

    async with running(app, LARGE) as pilot:
        await keep("Save, to resume", "loan-answers.json")
        await until(pilot, (here / "loan-answers.json").exists)
        assert json.loads((here / "loan-answers.json").read_text())["conclusions"] == {"decision": "approve"}
        await pilot.press("ctrl+r")
        await keep("Resume a saved", "Resume a consultation")
        await until(pilot, lambda: decision(app) == "approve")
        await keep("Markdown report", "loan-report.md")
        await until(pilot, (here / "loan-report.md").exists)
        assert app.consultation.program.version in (here / "loan-report.md").read_text()
        await keep("Turn into a test", "What does this case show?")
        await seeing(pilot, "unsaved")
        last = rulewright.loads(workspace.text).test()[-1]
        assert (last.title, last.passed) == ("decision is approve", True)


@piloted
async def test_keys_typed_while_a_long_text_loads_are_kept():
    workspace = workspace_of("# long\n" * 4000 + "input a: {x, y} goal g: boolean rule if [a = y] then g")
    assert workspace.is_stale
    app = Workbench(workspace, "author")
    async with running(app) as pilot:
        await pilot.press("f2", "y", "enter")
        assert app.consultation.result["g"].value is True


def test_the_candidates_and_the_tie_come_from_one_tally():
    consultation = rulewright.load("car").consult({"trouble": "brakes_or_steering", "handling": ["grinds"]})
    trace, goal = consultation.result.trace, consultation.program.attribute("fault")
    assert trace.tally(goal) is trace.tally(goal)
    consultation.answer("handling", [])
    assert consultation.result.trace.candidates(goal) != trace.candidates(goal)
