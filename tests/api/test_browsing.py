import pytest

from rulewright.api.browsing import Browser
from rulewright.api.feedback import Feedback
from rulewright.errors import RulewrightError
from tests.support.corpora import collection_of, ids

TEXTS = ["Red wing, red flap.", "Blue wing; blue flap.", "Blue wing. Long wing.", "Short flap."]


def offered(browser):
    return [browser.phrase(link.concept) for link in browser.view.links]


def trail(browser):
    return [browser.phrase(concept) for concept in browser.view.trail]


@pytest.fixture
def browser(tmp_path):
    return Browser(collection_of(tmp_path, *TEXTS))


def test_unused_links_go_by_their_documents_and_used_ones_rise(browser):
    browser.pick("Wings")
    assert offered(browser) == ["blue wing", "long wing", "red wing"]
    (hit,) = browser.follow("long wing").hits
    assert (hit.id, hit.words) == ("3", ["Long wing"])
    later = Browser(browser.collection)
    later.pick("wing")
    assert offered(later) == ["long wing", "blue wing", "red wing"]


def test_the_way_that_one_came_changes_the_order(browser):
    browser.pick("wing")
    browser.follow("red wing")
    browser.pick("flap")
    assert offered(browser)[0] == "red flap"


def test_a_reader_is_led_where_those_who_came_the_same_way_went(browser):
    def walk(*steps):
        reader = Browser(browser.collection)
        for step in steps:
            (reader.follow if " " in step else reader.pick)(step)
        return reader

    walk("wing", "long wing", "flap", "short flap")
    for _ in range(2):
        walk("flap", "blue flap")
    assert offered(walk("flap"))[0] == "blue flap"
    assert offered(walk("wing", "long wing", "flap"))[0] == "short flap"


def test_going_back_restores_the_view_and_the_trail_is_stored_once(browser):
    browser.search("wing")
    browser.pick("flap")
    browser.pick("wing")
    browser.follow("blue wing")
    browser.pick("blue")
    browser.follow("blue flap")
    assert trail(browser) == ["wing", "blue wing", "blue", "blue flap"]
    assert browser.network.memory.uses["blue", "wing"] == {("blue",): 1}
    assert ids(browser.back_to(2).hits) == ["2", "3"]
    browser.follow("red wing")
    assert browser.network.memory.trails == [browser.view.trail]
    assert browser.back_to(0).heading == "wing"
    assert browser.back(9).heading == "All documents"


def test_what_leads_nowhere_is_refused(browser):
    with pytest.raises(RulewrightError, match="the is not a concept"):
        browser.pick("the")
    with pytest.raises(RulewrightError, match="no link leads"):
        browser.follow("red wing")


def test_a_link_is_followed_even_if_that_cannot_be_remembered(browser):
    browser.pick("wing")
    browser.collection.index.learned("").write_text("in the way")
    view = browser.follow("red wing")
    assert ids(view.hits) == ["1"]
    assert "not remembered" in view.notes[0]


def test_a_thesaurus_widens_the_search_even_once_it_is_improved(tmp_path):
    (tmp_path / "mtrees.txt").write_text("Surface;A01\nWing;A01.1\nFlap;A01.2\n")
    collection = collection_of(tmp_path, "red wing", "short flap", "jet engine", "bent flap")
    browser = Browser(collection, thesaurus=tmp_path / "mtrees.txt", explode=True)
    assert ids(browser.search("surface").hits) == ["1", "2", "4"]
    browser.judging().judge("4")
    first, *others = ids(browser.improve().hits)
    assert (first, sorted(others)) == ("4", ["1", "2"])


def test_a_query_is_searched_as_typed_though_another_with_its_words_was_judged(tmp_path):
    collection = collection_of(tmp_path, "memory leak", "leak of memory")
    Feedback(collection, '"memory leak"').judge(["1"])
    assert Browser(collection).search("memory leak").hits.total == 2
    assert Feedback(collection, "memory leak").search().total == 2
