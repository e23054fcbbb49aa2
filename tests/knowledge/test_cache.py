import pytest

import rulewright
from rulewright.knowledge import loader

PADDING = "#" * loader.SMALLEST_CACHED + "\n"
RULES = """input x: date input t: text goal g: date goal m: many {a, b}
rule r if t has ("cat") then g = x, m = %s cf 0.5
"""
CASE = {"x": "2020-01-02", "t": "cats"}


@pytest.fixture
def cache(here, monkeypatch):
    monkeypatch.setattr("rulewright.knowledge.cache.cache_file", lambda kind, key: here / f"{kind}.cached")
    (here / "big.kb").write_text(PADDING + RULES % "a")
    return here


def decided():
    return rulewright.load("big.kb").run(CASE).to_dict()


def test_a_second_load_neither_parses_nor_compiles(cache, monkeypatch):
    first = decided()
    monkeypatch.setattr(loader, "parse", None)
    monkeypatch.setattr("rulewright.performer.compiled.Forward", None)
    assert decided() == first
    assert first["goals"]["m"]["value"] == ["a"]


def test_an_edit_or_damage_is_never_answered_from_the_cache(cache):
    decided()
    (cache / "big.kb").write_text(PADDING + RULES % "b")
    assert decided()["goals"]["m"]["value"] == ["b"]
    for entry in cache.glob("*.cached"):
        entry.write_bytes(entry.read_bytes()[:-9])
    assert decided()["goals"]["m"]["value"] == ["b"]


def test_an_edit_to_an_included_file_is_seen(cache):
    (cache / "big.kb").write_text(PADDING + 'include "part.kb"')
    for value in "ab":
        (cache / "part.kb").write_text(RULES % value)
        assert decided()["goals"]["m"]["value"] == [value]
