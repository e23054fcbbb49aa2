import shutil
from pathlib import Path

import pytest

from rulewright.api.browsing import Browser
from rulewright.api.feedback import Feedback
from rulewright.documents.ledger import Kind, Ledger
from rulewright.errors import FileError
from tests.support.corpora import collection_of, ids

KIND = Kind("list", 1, ("item NAME NUMBER", "tags WORD..."), "Things.")


def fields(path):
    return [entry.fields for entry in Ledger(path, KIND).entries("item")]


@pytest.mark.parametrize(
    "name", ["plain", "two words", 'a"b\\c', "#1", "~x", "", "a\nb\x1b", "“x”", "東", "a#b", "\u2028"]
)
def test_any_text_is_read_back(tmp_path, name):
    ledger = Ledger(tmp_path / "a", KIND)
    ledger.renew("item", [(name, "1")])
    ledger.save()
    (entry,) = Ledger(tmp_path / "a", KIND).entries("item")
    assert entry.fields == (name, "1")
    assert entry.is_learned


def test_learning_again_leaves_comments_and_edited_lines(tmp_path):
    path = tmp_path / "a"
    ledger = Ledger(path, KIND)
    ledger.renew("item", [("a", "1"), ("b", "2"), ("c", "3")])
    ledger.save()
    path.write_text(path.read_text().replace("b 2", "b 9").removesuffix("\n") + " # why c?\nitem d 4\n")
    ledger = Ledger(path, KIND)
    ledger.renew("item", [("e", "5")])
    ledger.save()
    assert fields(path) == [("e", "5"), ("b", "9"), ("d", "4")]
    assert "# why c?" in path.read_text()


def test_a_file_that_changed_meanwhile_is_left_alone(tmp_path):
    ledger = Ledger(tmp_path / "a", KIND)
    (tmp_path / "a").write_text("mine")
    with pytest.raises(FileError, match="has changed"):
        ledger.save()
    assert (tmp_path / "a").read_text() == "mine"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "a").write_bytes("\r\n# mine\r\nRulewright List 1\r\n\tITEM\xa0 “thé vert”  2 ".encode(encoding))
    assert fields(tmp_path / "a") == [("thé vert", "2")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shopping", "a:1:1: this is not a list file"),
        ("rulewright list 2", "this is format 2, and only format 1"),
        ("rulewright list 1\niten a 1", "a:2:1: no line begins with iten(?s:.*)did you mean item"),
        ("rulewright list 1\nitem a b 1", "expected item NAME NUMBER(?s:.*)put quotes"),
        ("rulewright list 1\ntags", "expected tags WORD"),
        ('rulewright list 1\nitem "a 1', "a:2:6: this quote is not closed"),
        ('rulewright list 1\nitem "a\\q" 1', "means nothing inside quotes"),
        ("rulewright list 1\nitem a 1,5", "a:2:8: 1,5 is not a number(?s:.*)use a point"),
        ("rulewright list 1\nitem a nan", "nan is not a number"),
    ],
)
def test_mistakes_are_located(tmp_path, text, message):
    (tmp_path / "a").write_text(text)
    with pytest.raises(FileError, match=message):
        [entry.number(1) for entry in Ledger(tmp_path / "a", KIND).entries("item")]


def test_files_of_format_1_are_still_understood(tmp_path):
    texts = [
        "Rates of solute diffusion in organic polymer.",
        "Polymer chains. Polymer rates.",
        "A second polymer.",
        "Glue.",
    ]
    collection = collection_of(tmp_path, *texts)
    shutil.copytree(Path(__file__).parent / "learned_format_1", collection.index.learned(""))
    browser = Browser(collection)
    links = [(browser.phrase(link.concept), link.uses) for link in browser.pick("polymer").links]
    assert links == [("organic polymer", 3), ("solute diffusion", 0), ("second polymer", 0)]
    feedback = Feedback(collection, "Diffusion!")
    assert feedback.query.marks == {"1": True, "3": False}
    assert feedback.weights == {"diffusion": 1.5, "chains": 0.75}
    assert [entry.is_learned for entry in feedback.query._ledger.entries("weight")] == [True, False]
    assert ids(collection.search("diffusion", "bm25")) == ["1", "2"]
    assert ids(collection.search("adhesive")) == ["4"]
