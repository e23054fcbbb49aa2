import json
import runpy
from pathlib import Path

import pytest

from rulewright.api.indexing import index_documents
from tests.conftest import ROOT

EXAMPLES = ROOT / "examples"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    return index_documents(EXAMPLES / "reports.jsonl", tmp_path_factory.mktemp("reports")).index.folder


def test_the_example_is_what_its_script_generates(tmp_path, cli):
    runpy.run_path(str(EXAMPLES / "generate_reports.py"))["main"](tmp_path)
    for name in ("reports.jsonl", "report_queries.tsv", "report_qrels.tsv"):
        assert (tmp_path / name).read_bytes() == (EXAMPLES / name).read_bytes()
    assert cli("test", EXAMPLES / "faults.kb")[0] == 0


def test_index_reports_its_changes_and_what_it_could_not_read(cli, here):
    (here / "docs").mkdir()
    (here / "docs" / "a.txt").write_text("[red]pump[/] \x1b[2J")
    (here / "docs" / "b.pdf").write_text("no")
    status, out, err = cli("index", "docs", "-o", "i")
    assert (status, out) == (0, "i holds 1 document: 1 added\n")
    assert "b.pdf: is damaged" in err
    assert "[red]*pump*[/] \\x1b[2J" in cli("search", "i", "pump")[1]
    assert json.loads(cli("index", "-o", "i", "--json")[1])["fields"] == ["format"]
    assert json.loads(cli("index", "-o", "i", "--remove", "a.txt", "--json")[1])["removed"] == 1


def test_a_topic_as_json(cli, reports):
    out = cli("search", reports, "--kb", EXAMPLES / "faults.kb", "--topic", "costly bearing", "--explain", "--json")[1]
    hit = json.loads(out)["hits"][0]
    assert int(hit["fields"]["hours_down"]) >= 24
    assert hit["how"][0]["claim"].startswith(f"costly_bearing = true ({hit['score']:.2f})")
    assert hit["words"]


def test_queries_to_a_run_to_measures(cli, reports):
    for model in ("spread", "bm25"):
        assert (
            cli("search", reports, "--queries", EXAMPLES / "report_queries.tsv", "--model", model, "-o", model)[0] == 0
        )
    scores = json.loads(cli("measure", "spread", "bm25", "--qrels", EXAMPLES / "report_qrels.tsv", "--json")[1])
    assert scores["spread"]["MAP"] > scores["bm25"]["MAP"] > 0.4
    assert 0.5 < json.loads(cli("measure", "spread", "bm25", "--json")[1])["agreement"]["concordance"] < 1


def test_a_thesaurus(cli, here):
    (here / "t.txt").write_text("Animal;A01\nDog;A01.1\nPoodle;A01.1.1\nCat;A01.2\n")
    (here / "d.csv").write_text("id,text\ncat,A cat.\npoodle,A poodle.\ndog,A dog.\nnone,A pump.\n")
    cli("index", "d.csv", "-o", "i")

    def found(*flags):
        return [
            hit["id"] for hit in json.loads(cli("search", "i", "--thesaurus", "t.txt", "--json", *flags)[1])["hits"]
        ]

    assert found("dog", "--model", "distance") == ["dog", "poodle", "cat"]
    assert sorted(found('"animal"', "--explode")) == ["cat", "dog", "poodle"]
    assert sorted(found('"animal"', "--broaden")) == ["cat", "dog"]
    out = cli("search", "i", "dog", "--thesaurus", "t.txt", "--model", "relevance", "--why", "cat")[1]
    assert "DISTANCE is 2 and RELEVANCE is 0.3333" in out


def test_what_was_learned_is_used_unless_refused(cli, here):
    (here / "d.csv").write_text("id,text\na,pump\nb,pump with a seal\nc,seal\n")
    cli("index", "d.csv", "-o", "i")
    assert cli("feedback", "query", "i", "pump", "-y", "b")[0] == 0
    search = ("search", "i", "--model", "bm25", "--json")
    _, out, err = cli(*search, "pump")
    assert (json.loads(out)["total"], "Used the weights in" in err) == (3, True)
    assert cli(*search, "--learned", "i/learned/pump.query")[1] == out
    assert json.loads(cli(*search, "pump", "--no-learned")[1])["total"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a QUERY"),
        (["x", "--kb", "loan"], "only one"),
        (["x", "--topic", "t"], "--topic goes with --kb"),
        (["x", "--model", "bm52"], "did you mean bm25"),
        (["x", "--model", "distance"], "needs --thesaurus"),
        (["x", "--model", "pnorm", "--p", "0"], "p cannot be 0"),
        (["x", "--p", "2"], "--p goes with"),
        (["x", "--why", "r01"], "there is no document r01"),
        (["--precis", "subjects"], "did you mean subject"),
        (["x", "-o", EXAMPLES / "faults.kb"], "left alone"),
    ],
)
def test_mistakes(cli, reports, arguments, message):
    status, out, err = cli("search", reports, *arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_many_files_that_are_unread_for_one_reason_are_counted(cli, here):
    (here / "docs").mkdir()
    for name in ("a.txt", "b.pdf", "z.docx", *(f"{number:02}.png" for number in range(30))):
        (here / "docs" / name).write_text("pump")
    _, out, err = cli("index", "docs", "-o", "i", "--json")
    assert err.splitlines()[6:] == [
        "  and 26 more like these: 25 .png, 1 .docx",
        f"{Path('docs/b.pdf')}: is damaged, or is not PDF",
    ]
    assert len(json.loads(out)["unread"]) == 32
