from rulewright.api.browsing import Browser
from rulewright.tui.app import Workbench
from tests.support.corpora import collection_of, ids
from tests.support.workbench import click_on, piloted, running, seeing, shown, until, workspace_of

TEXTS = [
    "Flutter of the swept wing. The [red]aileron[/] \x1b[2J buzzed.",
    "Atrial flutter of the heart.",
    "A swept wing with an aileron.",
    "The heart has an atrial valve.",
    "Flutter of a thin wing with an aileron.",
]


@piloted
async def test_hits_are_judged_the_query_is_improved_and_a_topic_is_learned(here):
    browser = Browser(collection_of(here, *TEXTS), model="bm25")
    app = Workbench(browser=browser)
    async with running(app) as pilot:
        await until(pilot, lambda: app.focused and app.focused.id == "query")
        app.focused.value = "flutter"
        await pilot.press("enter")
        await seeing(pilot, "has flutter 1 time")
        assert ids(browser.view.hits) == ["2", "5", "1"]
        await pilot.press("n", "y", "y", "i")
        await seeing(pilot, "flutter, improved", "2 ✓ 1 ✗")
        assert browser.view.feedback.query.marks == {"2": False, "5": True, "1": True}
        assert browser.view.hits[browser.view.place].id == "3"

        await pilot.press("l")
        await seeing(pilot, "Name the topic")
        await pilot.press("enter")
        await seeing(pilot, "Topic flutter", "flutter = true")
        assert app.workspace.is_dirty
        assert set(ids(browser.view.hits)[:2]) == {"1", "5"}

        app.workspace.edit(app.workspace.text + 'rule mine if body has ("valve") then flutter')
        await pilot.press("f1")
        await seeing(pilot, "Follow links")
        await pilot.press("escape")
        await until(pilot, lambda: ids(browser.view.hits)[0] == "4")


@piloted
async def test_links_are_followed_by_key_and_by_mouse_and_the_trail_leads_back(here, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    browser = Browser(collection_of(here, *TEXTS), model="bm25")
    browser.search("buzzed")
    app = Workbench(browser=browser)
    async with running(app) as pilot:
        await seeing(pilot, "[red]aileron[/]", "\ufffd[2J")
        reader = app.screen.query_one("#reader")
        assert reader.word == "buzzed"
        await pilot.press("enter", "home", "right", "right", "enter")
        await seeing(pilot, "Links from wing")
        await pilot.press("enter")
        await seeing(pilot, "Trail: wing \u203a swept wing")
        assert sorted(ids(browser.view.hits)) == ["1", "3"]
        await click_on(pilot, "with an aileron.")
        await pilot.click(reader, offset=(2 + reader.text.index("aileron"), 1))
        await seeing(pilot, "Links from aileron")
        await pilot.press("b")
        await until(pilot, lambda: len(browser.view.trail) == 2)
        await pilot.click("#trail", offset=(9, 0))
        await seeing(pilot, "followed 1 time")
        assert (browser.view.heading, reader.word) == ("buzzed", "wing")
    assert 'trail wing "swept wing"' in (here / "index" / "learned" / "links.txt").read_text()


@piloted
async def test_an_index_is_opened_from_the_start_screen_with_its_clusters_and_topics(here):
    collection_of(here, *TEXTS)
    (here / "t.kb").write_text('input body: text topic cardiac rule if body has ("heart") then cardiac')
    app = Workbench()
    async with running(app) as pilot:
        assert "F10" not in shown(app)
        await pilot.press("end", "enter")
        await seeing(pilot, "Choose an index")
        await pilot.press("enter")
        await seeing(pilot, "All documents", "Nothing has been searched")
        await pilot.press("escape", "c")
        await seeing(pilot, "· ")
        await pilot.press("end", "enter")
        await seeing(pilot, "is in cluster 2")
        assert sorted(ids(app.browser.view.hits)) == ["2", "4"]
        await pilot.press("t")
        await seeing(pilot, "t.kb")
        await pilot.press("enter")
        await until(pilot, lambda: app.workspace.name == "t.kb" and app.focused and app.focused.id == "found")
        await pilot.press("t")
        await seeing(pilot, "Search by a topic")
        await pilot.press("enter")
        await seeing(pilot, "Topic cardiac", "cardiac = true")


@piloted
async def test_mistakes_are_told_and_the_screen_goes_on(here):
    collection = collection_of(here, *TEXTS)
    collection.index.learned("").mkdir()
    collection.index.learned("links.txt").write_text("rulewright links 1\nused wing")
    browser = Browser(collection)
    browser.search("zebra")
    app = Workbench(workspace_of("input a: boolean"), browser=browser)
    async with running(app) as pilot:
        await seeing(pilot, "No document was found")
        await pilot.press("y", "enter", "i")
        await seeing(pilot, "no document has been judged")
        await pilot.press("b")
        await seeing(pilot, "links.txt:2:1", "Flutter of the swept wing")
