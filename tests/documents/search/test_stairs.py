import random

import pytest

from rulewright.api.indexing import index_documents
from rulewright.documents.errors import DocumentError
from rulewright.documents.reading import Document
from rulewright.documents.search.contexts import Entry, excerpt, rotations
from rulewright.documents.search.matching import matches
from rulewright.documents.search.stairs import parse_stairs
from rulewright.text.marks import marked_searches
from rulewright.text.search import has
from rulewright.text.words import stems
from tests.support.corpora import WORDS, collection_of, ids, random_search, random_text


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    return collection_of(tmp_path_factory.mktemp("three"), "boy dog", "dog football", "boy football")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("boy and dog", "1"),
        ("boy or dog", "123"),
        ("boy NOT dog", "3"),
        ("not boy", "2"),
        ("(boy or dog) adj football", "23"),
        ("\u201cdog football\u201d", "2"),
        ('"football dog"', ""),
        ('boy and not "and"', "13"),
    ],
)
def test_operators_choose_the_documents(three, query, found):
    for model in ("spread", "bm25", "cosine"):
        assert "".join(sorted(ids(three.search(query, model)))) == found


def test_a_sentence_is_plain_words_and_says_so(three):
    hits = three.search("a boy and his footbal team", "bm25")
    assert ids(hits) == ["3", "1", "2"]
    assert hits.notes[0].startswith("Read as plain words")
    assert three.search("boy and dog", "bm25", syntax="words").total == 3
    assert three.search("fotball").notes == ["No document has fotball; did you mean football?"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("boy AND", "query:1:8: the query ends too soon"),
        ("big boy AND dog", "query:1:5: an operator should come before this"),
        ("(boy OR dog", "query:1:1: this parenthesis is not closed"),
        ("boy OR dog)", "query:1:11: this parenthesis closes nothing"),
        ('boy OR "dog', "query:1:8: this quotation is not closed"),
        ("boy adj (dog and ball)", "adj joins only words"),
        ("boy WITH NOT dog", "not needs parentheses"),
        ("(" * 1200 + "a" + " AND b)" * 1200, "deep"),
        ("boy " * 30_000, "limit"),
    ],
    ids=range(9),
)
def test_mistakes_are_placed_in_the_query(three, query, message):
    with pytest.raises(DocumentError, match=message):
        three.search(query)


def test_the_index_and_has_agree_and_marks_fall_on_the_words(tmp_path):
    chance = random.Random(2)
    documents = [Document(str(at), random_text(chance, 30), random_text(chance, 2)) for at in range(8)]
    index, marked = index_documents(documents, tmp_path).index, 0
    for _ in range(250):
        search = parse_stairs(text := random_search(chance, 3))
        expected = [has(document.whole, search) for document in documents]
        assert matches(index, search).tolist() == expected, text
        whole = documents[0].whole
        marks = marked_searches(whole, [search], "english")
        assert bool(marks) == expected[0] or (expected[0] and "not" in text)
        assert {stem for start, end in marks for stem in stems(whole[start:end])} <= set(stems(" ".join(WORDS)))
        marked += len(marks)
    assert marked > 50


def test_key_words_stand_in_context_only_where_they_meet(tmp_path):
    [hit] = collection_of(tmp_path, "A boy ran. The Boys\nfed a dog. Dogs bark.").search("boy with dog")
    assert hit.contexts == [
        ("A boy ran. The ", "Boys", " fed a dog. Dogs bark."),
        ("A boy ran. The Boys fed a ", "dog", ". Dogs bark."),
    ]


def test_an_excerpt_shows_the_most_different_words():
    text = "pump " + "x " * 50 + "seal and pump " + "y " * 50
    assert excerpt(text, [(0, 4), (105, 109), (114, 118)], 25) == [
        ("… ", False), ("x x ", False), ("seal", True), (" and ", False), ("pump", True), (" y y y …", False),
    ]  # fmt: skip


def test_every_rotation_keeps_the_order_of_the_subject():
    entries = rotations("France, management, railways")
    assert entries == [
        Entry("France", (), ("management", "railways")),
        Entry("management", ("France",), ("railways",)),
        Entry("railways", ("management", "France"), ()),
    ]
    assert rotations("Paris, Texas > trams")[1] == Entry("trams", ("Paris, Texas",), ())
