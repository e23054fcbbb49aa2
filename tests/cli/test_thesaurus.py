import json
import shutil
from pathlib import Path

import pytest

from rulewright.cli.thesaurus import command
from tests.support.thesauri import JOINTS, PAPERS


@pytest.mark.parametrize("name", command.commands)
def test_help_has_an_example(cli, name):
    assert f"Example: rulewright thesaurus {name}" in cli("thesaurus", name, "--help")[1]


def test_show(cli):
    shown = json.loads(cli("thesaurus", "show", JOINTS, "RA", "--json")[1])
    assert (shown["parents"], shown["narrower"]) == (["arthritis", "immune disease"], ["juvenile rheumatoid arthritis"])
    assert cli("thesaurus", "show", JOINTS, "--explode")[1].count("juvenile") == 1
    status, _, message = cli("thesaurus", "show", JOINTS, "artritis")
    assert status == 2 and "did you mean arthritis?" in message


def test_no_file_is_replaced_unasked(cli):
    Path("mine.kb").write_text("# mine")
    for arguments in (("convert", JOINTS), ("merge", JOINTS, JOINTS), ("assign", JOINTS, PAPERS)):
        status, _, message = cli("thesaurus", *arguments, "-o", "mine.kb")
        assert (status, Path("mine.kb").read_text()) == (2, "# mine") and "--yes" in message
    assert cli("thesaurus", "convert", JOINTS, "--under", "drug", "-o", "mine.kb", "--yes")[0] == 0
    assert json.loads(cli("thesaurus", "show", "mine.kb", "--json")[1])["concepts"] == 3
    assert ".ttl for SKOS" in cli("thesaurus", "convert", JOINTS, "-o", "mine.obo")[2]


def test_assigned_terms_feed_rules(cli):
    shutil.copy(JOINTS, "joints.kb")
    assert cli("thesaurus", "assign", "joints.kb", PAPERS, "-o", "terms.csv")[0] == 0
    found = cli("query", "joints.kb", 'about(?paper, "immune disease")', "--facts", "about=terms.csv")[1]
    assert sorted(found.splitlines()) == ["paper = p1", "paper = p4"]


def test_proposals_are_written_and_merged(cli):
    found = cli("thesaurus", "assign", JOINTS, PAPERS, "--given", "subjects", "--propose", "new.kb", "--json")[1]
    assert json.loads(found)["agreement"]["hits"] == 13
    report = json.loads(cli("thesaurus", "merge", JOINTS, "new.kb", "-o", "both.ttl", "--json")[1])
    assert {"concept": "psoriatic arthritis", "parent": "arthritis"} in report["new_is_a"]
    assert "psoriatic arthritis" in cli("thesaurus", "show", "both.ttl", "arthritis")[1]


def test_build_link_and_distance(cli):
    assert cli("thesaurus", "build", PAPERS, "-o", "built.kb", "--min-documents", 2)[0] == 0
    assert "colchicine" in cli("thesaurus", "show", "built.kb")[1]
    assert cli("thesaurus", "link", JOINTS, PAPERS, "--given", "subjects", "-o", "linked.kb")[0] == 0
    found = json.loads(cli("thesaurus", "distance", "linked.kb", "gout/drug therapy", "drug", "--json")[1])
    assert (found["distance"], found["ways"][0]["steps"]) == (2, ["colchicine", "drug"])


def test_users_text_stays_text(cli):
    Path("odd.txt").write_text("=cmd [red]\x1b[2J;A01\n")
    assert "=cmd [red]\\x1b[2J" in cli("thesaurus", "show", "odd.txt")[1]
    Path("notes.csv").write_text("id,text\n1,=cmd [red]\x1b[2J\n")
    assert "1,'=cmd" in cli("thesaurus", "assign", "odd.txt", "notes.csv")[1]


def test_a_thesaurus_passes_check_until_it_has_a_goal_that_ignores_its_links(cli, here):
    assert cli("check", JOINTS)[0] == 0
    (here / "t.kb").write_text('relation link(a: symbol)\nfact link("x")\ngoal g: boolean default false\n')
    assert "nothing reads link" in cli("check", "t.kb")[1]
