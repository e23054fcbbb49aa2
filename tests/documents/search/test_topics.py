import random

import pytest

import rulewright
from rulewright.api.indexing import index_documents
from rulewright.documents.errors import DocumentError
from rulewright.documents.reading import Document
from rulewright.documents.search import topics
from tests.conftest import ROOT
from tests.support.corpora import collection_of, ids, random_search, random_text

INPUTS = "input body: text input title: text input note: text input year: integer input site: {north, south}\n"


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    """Two segments, from one of which some documents have gone."""
    chance, folder = random.Random(0), tmp_path_factory.mktemp("topics")

    def document(id_):
        fields = {
            "year": str(chance.randint(1, 4)),
            "site": chance.choice(["north", "South"]),
            "note": random_text(chance, 4),
        }
        fields = {name: value for name, value in fields.items() if chance.random() < 0.8}
        return Document(str(id_), random_text(chance, 24), random_text(chance, 3), fields)

    index_documents([document(at) for at in range(36)], folder)
    return index_documents([document(at) for at in range(32, 40)], folder)


def random_rules(chance):
    def condition(earlier, depth=2):
        if depth and chance.random() < 0.5:
            parts = [condition(earlier, depth - 1) for _ in range(2)]
            return chance.choice(["({} and {})", "({} or {})", "({} or not {})"]).format(*parts)
        subject = chance.choice(["body"] * 5 + ["title", "note", "either"])
        others = ["[year >= 3]", "[site = south]", "[title = unknown]", *earlier * 3]
        return f"({subject} has ({random_search(chance)}))" if chance.random() < 0.7 else chance.choice(others)

    text, names = INPUTS + "let either = (if [year = 1] then note else body)\n", []
    for name in "abc":
        text += f"goal {name}: boolean by {chance.choice(['max', 'max', 'noisy_or', 'mycin', 'first'])}\n"
        for _ in range(chance.randint(1, 3)):
            text += f"rule if {condition(names)} then {name} cf {chance.choice([0.15, 0.3, 0.7, 0.9, 1])}\n"
        names.append(name)
    return text


def alone(kb, document, name, value=True):
    conclusion = kb.run({"body": document.text, "title": document.title, **document.fields})[name]
    return conclusion.certainty if conclusion.value == value else 0.0


def test_certainties_are_exactly_those_of_each_document_run_alone(collection, monkeypatch):
    monkeypatch.setattr(topics, "rows_at_once", lambda program: 25)
    seen = set()
    for seed in range(40):
        kb = rulewright.loads(random_rules(random.Random(seed)))
        expected = [alone(kb, document, "c") for document in collection]
        assert collection.topic(kb, "c").scores.tolist() == expected, kb.text
        seen.update(expected)
    assert len(seen) > 15


def test_the_books_case(tmp_path):
    texts = "The computer trains itself.", "Computer knowledge acquisition.", "Machines find a rule from an example."
    kb = next((ROOT / "tests" / "conformance").rglob("rubric.kb"))
    hits = collection_of(tmp_path, *texts).topic(kb)
    assert [(hit.id, hit.score) for hit in hits] == [("3", 0.8), ("2", 0.5)]
    assert hits[1].words == ["Computer", "acquisition"]
    assert str(hits[1].how()) == str(rulewright.load(kb).run({"body": texts[1]}).how("machine_learning"))
    assert "does not have" in str(hits.about("1").how())


def test_values_numbers_and_relations(collection):
    rules = """goal kind: {toy, pet} by max  goal tags: many {toy, pet} by max  goal worth: number by sum
    rule if body has "ball" then kind = toy cf 0.4, tags = toy cf 0.4, worth = 2
    rule if body has "dog" then kind = pet cf 0.6, tags = pet cf 0.6, worth = 1.5"""
    for extra in ("", "relation r(x: symbol) fact r(a)"):
        kb = rulewright.loads(f"{INPUTS} {extra} {rules}")
        results = [kb.run({"body": document.text}) for document in collection]
        toys = collection.topic(kb, "kind = toy").scores.tolist()
        assert toys == [0.4 * (result["kind"].value == "toy") for result in results]
        tagged = collection.topic(kb, "tags=toy").scores.tolist()
        assert tagged == [0.4 * ("toy" in (result["tags"].value or ())) for result in results] != toys
        assert collection.topic(kb, "worth").scores.tolist() == [result["worth"].value or 0 for result in results]


def test_the_text_goes_by_any_lone_name(tmp_path):
    hits = collection_of(tmp_path, "Two houses.", "A tree.").topic(
        rulewright.loads('input report: text topic t rule if report has "house" then t')
    )
    assert (ids(hits), hits[0].words) == (["1"], ["houses"])
    assert hits.notes == ["Took report to be the text of each document."]


@pytest.mark.parametrize("language", ["german", "none"])
def test_an_index_of_another_language_gives_the_certainties_of_run(tmp_path, language):
    kb = rulewright.loads(
        """input body: text input title: text topic t
        rule if body has "Haus" then t cf 0.9
        rule if body has "pump" then t cf 0.7
        rule if body has ("Mai" with "kam") then t cf 0.5"""
    )
    texts = "gone", "Zwei Häuser.", "Ein Haus.", "Pumping.", "Er kam am 3. Mai an.", "Sie kam im Mai."
    folder = collection_of(tmp_path, *texts, language=language).index.folder
    collection = rulewright.index_documents([], folder, remove=["1"])
    hits = collection.topic(kb)
    assert hits.scores.tolist() == [alone(kb, own, "t") for own in collection] == [0, 0.9, 0.7, 0, 0.5]
    assert [hit.words for hit in hits[:2]] == [["Haus"], ["Pumping"]]
    assert "found pump" in str(hits[1].how())
    assert collection.search("Haus", "bm25").total == (2 if language == "german" else 1)


@pytest.mark.parametrize(
    ("rules", "name", "message"),
    [
        ("input yeer: integer topic t rule if yeer > 1 then t", "t", "did you mean year"),
        ("input site: integer topic t rule if site > 1 then t", "t", r"document \d+: .*(north|South)"),
        ('input body: text topic t require not body has "dog" rule if body has "boy" then t', "t", r"document \d+: "),
        ("topic cats, dogs", None, "say which topic"),
        ("topic cats", "cat", "did you mean cats"),
        ("goal k: {a, b}", "k", 'write "k = a"'),
    ],
)
def test_mistakes(collection, rules, name, message):
    with pytest.raises(rulewright.RulewrightError, match=message):
        collection.topic(rulewright.loads(rules), name)


def test_a_field_is_one_field_however_sources_spell_it(tmp_path):
    documents = [Document(1, "a", None, {"Year": 1986}), Document(2, "b", None, {"year": "1990", "x": None})]
    kb = rulewright.loads("input year: integer topic t rule if year > 1980 then t")
    assert ids(index_documents(documents, tmp_path).topic(kb)) == ["1", "2"]


def test_a_field_can_be_done_without(collection):
    kb = rulewright.loads('input body: text input x: integer topic t rule if body has "boy" or x > 1 then t')
    with pytest.raises(DocumentError, match="--unknown"):
        collection.topic(kb)
    assert collection.topic(kb, unknown="x").total == sum(
        bool(kb.run({"body": own.text})["t"].value) for own in collection
    )
