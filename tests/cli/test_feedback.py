import json

import pytest

from rulewright.api.indexing import index_documents
from tests.support.topical import planted, topic_words

WORD = topic_words(0)[0]


@pytest.fixture(autouse=True)
def index(here):
    index_documents(planted([12, 10, 8]), here / "ix")


def test_judgements_improve_later_searches_and_describe_documents(cli):
    status, output, _ = cli("feedback", "query", "ix", WORD, "-y", "0-1", "-y", "0-2", "-n", "1-1", "--json")
    report = json.loads(output)
    assert (status, report["relevant"], report["irrelevant"]) == (0, 2, 1)
    assert {hit["id"] for hit in report["hits"]}.isdisjoint(["0-1", "0-2"])
    assert f"Used the weights in {report['file']}" in cli("search", "ix", WORD)[2]
    assert "describes 2 documents" in cli("feedback", "describe", "ix")[1]
    assert cli("feedback", "query", "ix", WORD, "--forget")[1].startswith(f"Weights: {WORD} 1.00\n")


def test_a_query_may_have_a_file_of_its_own(cli, here):
    assert cli("feedback", "query", "ix", WORD, "-y", "0-1", "--file", "mine.query")[0] == 0
    assert not (here / "ix" / "learned").exists()
    assert "noisy_or" in cli("feedback", "topic", "ix", "--file", "mine.query")[1]
    status, _, message = cli("feedback", "query", "ix", "other", "--file", "mine.query")
    assert (status, "is for the query" in message) == (2, True)


def test_an_existing_knowledge_base_changes_only_when_that_is_accepted(cli, here):
    (here / "t.kb").write_text("# Mine.\n")
    learning = ("feedback", "topic", "ix", WORD, "-y", "0-1", "-y", "0-2", "--topic", "first", "-o", "t.kb")
    assert cli(*learning)[0] == 2
    assert (here / "t.kb").read_text() == "# Mine.\n"
    assert cli(*learning, "--yes")[0] == 0
    assert json.loads(cli("search", "ix", "--kb", "t.kb", "--json")[1])["hits"][0]["id"] in ("0-1", "0-2")
    assert cli("fmt", "--check", "t.kb")[0] == 0


def test_clusters_are_shown_and_written(cli, here):
    assert [line.split()[:2] for line in cli("clusters", "ix", "--depth", "1")[1].splitlines()] == [
        ["12", "1"],
        ["10", "2"],
        ["8", "3"],
    ]
    assert json.loads(cli("clusters", "ix", "3", "--json")[1])["size"] == 8
    (here / "c.kb").write_text("# Mine.\n")
    assert cli("clusters", "ix", "-o", "c.kb")[0] == 2
    assert cli("clusters", "ix", "-o", "c.kb", "--yes")[0] == 0
    assert cli("fmt", "--check", "c.kb")[0] == 0
    assert cli("search", "ix", "--kb", "c.kb", "--topic", "nothing")[2].count("there is no topic") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("feedback query ix", "give a QUERY"),
        ("feedback query ix ?!", "there is no word"),
        ("feedback query ix --file .stdin", "there is no query here"),
        ("feedback query ix --file absent.query", "there is no such file"),
        ("feedback query ix word --file ix/index.json", "ix/index.json:1"),
        ("feedback topic ix word -y 0-1 --with c45", "there is no learner c45"),
        ("feedback describe ix", "none of the documents has been judged"),
        ("feedback describe ix --qrels q", "go together"),
        ("clusters ix 9.9", "there is no cluster 9.9"),
        ("clusters ix --leaves 0", "from 1 to 500"),
        ("clusters absent", "there is no such index"),
        ("browse absent", "there is no such index"),
        ("browse ix --kb absent.kb", "there is no such file"),
        ("browse ix", "needs a terminal"),
    ],
)
def test_bad_input_is_named(cli, arguments, message):
    status, _, said = cli(*arguments.split())
    assert status == 2
    assert message in said
