import asyncio
import functools

import rulewright
from rulewright.tui.app import Workbench
from rulewright.tui.question import QuestionPanel
from tests.api.test_consultation import conformance


def synchronous(test):
    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(test(**fixtures))

    return run


def asking(app):
    question = app.screen.query_one(QuestionPanel).question
    return question and question.name


def shown(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


@synchronous
async def test_a_whole_consultation_with_a_changed_answer():
    consultation = conformance("loan").consult()
    app = Workbench("Loans", consultation)
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("down", "enter", "enter", "f2")
        assert asking(app) == "history"
        assert "so history is asked" in shown(app)
        await pilot.press("down", "down", "enter", *"-5", "enter")
        assert (asking(app), "nearest valid value" in shown(app)) == ("debt", True)
        await pilot.press("backspace", "backspace", *"5000", "enter", *"50000", "enter")
        assert asking(app) is None
        assert "decision = approve (0.90), by rule safe" in shown(app)

        await pilot.press("f4", "down", "down", "enter")
        assert "decision is approve, not decline" in shown(app)
        app.screen.query_one("#answers").focus()
        await pilot.press("home", "enter", "up", "enter")
        assert (consultation.result["decision"].value, len(consultation.answers)) == ("decline", 5)
        await pilot.press("ctrl+z")
        assert asking(app) == "fraud_alert"
        await pilot.press("f5")
        assert consultation.answers["fraud_alert"].value is None
        await pilot.press("ctrl+r")
        assert consultation.answers == {}


@synchronous
async def test_several_values_a_certainty_and_live_candidates():
    consultation = rulewright.load("car").consult({"trouble": "brakes_or_steering"})
    app = Workbench("Car", consultation)
    async with app.run_test(size=(80, 24)) as pilot:
        assert asking(app) == "handling"
        await pilot.press("down", "space", "tab", "tab", *"0.5", "enter", "enter")
        assert consultation.answers["handling"] == (["grinds"], 0.5)
        assert "0.20 brake_discs" in shown(app)
        assert consultation.result["fault"].provisional


@synchronous
async def test_selectors_and_markup_show_intact():
    kb = rulewright.loads(
        'input colour: {red, "[b]x[/b]"} ask "[i]Which?" goal `[g]`: boolean rule if [colour = red] then `[g]`'
    )
    app = Workbench("[red]Title", kb.consult())
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("f2")
        for text in ("[red]Title", "[i]Which?", "[b]x[/b]", "[g] is open", "if [colour = red]"):
            assert text in shown(app)


@synchronous
async def test_the_start_screen_reports_a_broken_file_and_opens_a_good_one(here):
    (here / "broken.kb").write_text("rule if [a = b]")
    app = Workbench()
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("enter")
        assert "broken.kb:1:16" in shown(app)
        await pilot.press("down", "enter")
        assert app.screen.consultation.goals
        await pilot.press("escape")
        assert "Choose a knowledge base" in shown(app)


@synchronous
async def test_the_start_screen_offers_only_what_can_be_consulted(here):
    (here / "links.kb").write_text("relation link(a: symbol)")
    app = Workbench()
    async with app.run_test(size=(100, 24)) as pilot:
        await pilot.press("enter")
        assert "rulewright query" in shown(app)
        assert "Household benefit" in shown(app)
        assert "genes" not in shown(app)
