"""The web form, in headless Chromium."""

import shutil

import pytest

import rulewright
from rulewright.server import create_app, reloading
from tests.support.serving import EVERY_TYPE, TOKEN, running, wait_until

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)
pytestmark = [pytest.mark.outside, pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    home = str(tmp_path_factory.mktemp("home"))
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=shutil.which("chromium"), env={"HOME": home, "PATH": "/usr/bin:/bin"}
        )


@pytest.fixture
def page(browser):
    """As narrow as a small phone. No script may fail, break the page's policy, or reach for another host."""
    page, troubles = browser.new_page(viewport={"width": 320, "height": 640}), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: troubles.append(dialog.message))
    page.on("console", lambda line: "Failed to load resource" in line.text or troubles.append(line.text))
    page.on("request", lambda own: own.url.startswith("http://127.0.0.1:") or troubles.append(own.url))
    yield page
    page.close()
    assert troubles == []


def asks(page, words):
    expect(page.locator("#question")).to_contain_text(words)
    expect(page.locator("#question")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def write(page, words):
    page.keyboard.insert_text(words)
    press(page, "Enter")


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_every_type_by_keyboard_with_names_that_look_like_markup(page):
    kb = rulewright.loads(EVERY_TYPE)
    with running(create_app(kb)) as address:
        page.goto(address)
        asks(page, "<script>alert(1)</script>")
        expect(page.get_by_role("heading", level=1)).to_have_text(kb.title)
        expect(page.get_by_role("radiogroup")).to_have_accessible_name("<script>alert(1)</script>")
        expect(page.get_by_role("radiogroup")).to_have_accessible_description("Help & <i>more</i>")
        press(page, "Space", "Enter")
        asks(page, "Which?")
        press(page, "Enter")
        expect(page.get_by_role("alert")).to_contain_text("Choose an answer")
        press(page, "Space", "Enter")
        asks(page, "Plot size")
        for typed, complaint in (("100", "below 100"), ("1,250", "two ways"), ("ten", "in digits")):
            write(page, typed)
            expect(page.get_by_role("alert")).to_contain_text(complaint)
            expect(page.get_by_role("textbox", name="Plot size (ha)? <ha>")).to_have_attribute("aria-invalid", "true")
            press(page, "Control+a")
        write(page, "1,5")
        asks(page, "$ref")
        write(page, "9007199254740993")
        asks(page, "7?")
        page.locator("input[type=date]").fill("2026-04-06")
        press(page, "Enter")
        asks(page, "Note?")
        page.keyboard.insert_text("<b>Roses</b>\ngrow here.")
        press(page, "Tab", "Tab", "Enter")
        asks(page, "Code?")
        write(page, "007")
        asks(page, "Extras?")
        press(page, "Tab", "Tab", "Tab", "Space", "Enter")
        asks(page, "List them.")
        press(page, "Space", "Enter")
        asks(page, "x+y?")
        write(page, "3")
        asks(page, "tag?")
        press(page, "Tab", "Tab", "Enter")
        asks(page, "another")
        press(page, "ArrowDown", "Enter")
        expect(page.get_by_role("heading", name="Conclusions")).to_be_focused()
        verdicts = ["<u>verdict</u>: <yes>", "exact: 9007199254740993", "due: 2026-04-06", "kinds: green"]
        expect(page.get_by_role("heading", level=3)).to_have_text(verdicts)
        press(page, "Tab", "Enter")
        expect(page.locator("#conclusions").get_by_text("<em>all</em> holds")).to_be_visible()
        assert page.locator("body :is(img, script, b, i, u, em)").count() == 0


def test_a_token_going_back_and_changing_an_answer(page):
    with running(create_app("loan", token=TOKEN, reload=False)) as address:
        page.goto(address)
        expect(page.get_by_label("This service needs a token")).to_be_focused()
        write(page, "not the token é€")
        expect(page.get_by_role("alert")).to_contain_text("not the right one")
        write(page, TOKEN)
        asks(page, "fraud alert")
        page.get_by_text("Why is this asked?").click()
        expect(page.get_by_text("trying rule fraud")).to_be_visible()
        page.get_by_label("No", exact=True).check()
        click(page, "Continue")
        asks(page, "How old")
        click(page, "Back")
        asks(page, "fraud alert")
        expect(page.get_by_label("No", exact=True)).to_be_checked()
        click(page, "Continue")
        asks(page, "How old")
        click(page, "I don't know")
        expect(page.locator("#answers .said")).to_have_text(["No", "don't know"])
        page.go_back()
        asks(page, "How old")
        page.reload()
        asks(page, "How old")
        click(page, "Change: Is there a fraud alert on the applicant?")
        page.get_by_label("Yes").check()
        page.get_by_label("How sure are you?").select_option("0.7")
        click(page, "Continue")
        expect(page.locator("#answers .said")).to_have_text(["Yes (70% sure)"])
        expect(page.locator("main")).to_contain_text("70% certain")
        click(page, "Start again")
        asks(page, "fraud alert")
        expect(page.locator("#record")).to_be_hidden()


def test_a_reload_midway_and_a_server_that_goes_away(page, tmp_path, monkeypatch):
    monkeypatch.setattr(reloading, "POLL_SECONDS", 0.05)
    text = "input old: boolean input b: integer input c: integer goal g: boolean rule if old and b + c > 1 then g"
    (tmp_path / "rules.kb").write_text(text)
    app = create_app(tmp_path / "rules.kb")
    with running(app) as address:
        page.goto(address)
        asks(page, "Old?")
        press(page, "Space", "Enter")
        asks(page, "B?")
        (tmp_path / "rules.kb").write_text(text.replace("old", "newer"))
        wait_until(lambda: "newer" in app.state.served.current().kb.inputs)
        write(page, "5")
        asks(page, "Newer?")
        expect(page.get_by_role("status")).to_contain_text("no longer count: Old?")
    press(page, "Space", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator("#answers .said")).to_have_text(["5"])
