import json
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import obonet
import pytest
import rdflib

import rulewright
from rulewright.api.thesauri import read_thesaurus, save_thesaurus
from rulewright.documents.thesaurus.formats import cache, rules, written
from rulewright.documents.thesaurus.model import Link
from rulewright.errors import RulewrightError, Source
from rulewright.language.formatter import format_source
from tests.support.thesauri import JOINTS, public, random_thesaurus, thesaurus

SKOS = "http://www.w3.org/2004/02/skos/core#"
TURTLE = f"@prefix s: <{SKOS}> . @prefix : <urn:example:> .\n"
MESH = "Lipids;D10\n    Proteolipids;D10.570\nProteins;D12\nProteolipids;D12.776\nMyelin, Basic;D12.776.1\n"
OBO = r"""format-version: 1.2
ontology: small

[Term]
id: X:1
name: cell ! a comment
def: "The \"unit\" of life ! really." [a:b]
[Term]
id: X:2
name: nucleus
synonym: "karyon" EXACT []
synonym: "centre" RELATED []
is_a: X:3 {source="a"} ! organelle
relationship: BFO:50 X:1 ! cell

[Term]
id: X:3
name: organelle
is_a: Y:9

[Term]
id: X:4
name: old
is_obsolete: true

[Typedef]
id: BFO:50
name: part of
"""


@pytest.fixture
def read(here):
    def read(name, text, language=None):
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_thesaurus(name, language)

    return read


def test_a_heading_at_several_places_has_several_parents(read):
    mesh = read("mtrees.bin", MESH)
    assert mesh.concepts["Proteolipids"].parents == ("Lipids", "Proteins")
    assert mesh.narrower("Lipids") == ["Proteolipids", "Myelin, Basic"]
    assert mesh.tops == ["Lipids", "Proteins"]
    for variant in (MESH.replace("\n", "\r\n\r\n").encode("utf-16"), "\ufeff" + MESH.replace(";", " ; ")):
        assert read("other.txt", variant) == mesh
    for mark in ";,\t":
        rows = [line.strip().split(";") for line in MESH.splitlines()]
        assert read("sheet.txt", "".join(f'"{name}"{mark}"{at}"{mark}\n{mark}\n' for name, at in rows)) == mesh


def test_gaps_and_cycles_are_mended_and_told(read):
    mesh = read("m.txt", "Morals;F01\nEthics;F01.1\nEthics;K01\nMorals;K01.5\nDuty;K01.7.7\n")
    assert mesh.concepts["Duty"].parents == ("Ethics",)
    assert mesh.counts["is_a"] == 2
    assert "K01.7.7" in mesh.notes[0]
    assert "to break cycles: Ethics under Morals" in mesh.notes[1]


def test_obo(read):
    small = read("small.obo", OBO)
    assert small.concepts["cell"].definition == 'The "unit" of life ! really.'
    assert small.concepts["nucleus"][1:4] == (("organelle",), ("karyon",), "X:2")
    assert small.links == (Link("nucleus", "part of", "cell"),)
    assert small.find("x:2") == small.find("Karyon") == "nucleus"
    assert [note.rpartition(": ")[2] for note in small.notes] == ["X:4.", "centre.", "Y:9."]


def test_skos_in_each_syntax_and_language(read):
    text = TURTLE + ':a a s:Concept; s:prefLabel "cat"@en-GB, "chat"@fr; s:altLabel "puss"@en; s:related :c .\n'
    text += (
        ':b a s:Concept; s:prefLabel "animal"; s:narrower :a . :c a s:Concept; s:prefLabel "souris"@fr; s:broader :b .'
    )
    english = read("a.ttl", text)
    assert english.children["animal"] == ["cat", "souris"]
    assert (english.concepts["cat"].synonyms, english.links) == (("puss",), (Link("cat", "related", "souris"),))
    assert read("a.ttl", text, "fr").children["animal"] == ["chat", "souris"]
    for syntax in ("xml", "json-ld", "nt"):
        assert read("download", rdflib.Graph().parse(data=text).serialize(format=syntax)) == english


def test_homonyms_are_told_apart(read):
    lines = [
        ("a", "Mercury", "p"),
        ("b", "Mercury", "m"),
        ("c", "Mercury", "m"),
        ("p", "planet", ""),
        ("m", "metal", ""),
    ]
    text = "".join(
        f':{key} a s:Concept; s:prefLabel "{name}" {f"; s:broader :{up}" * bool(up)} .' for key, name, up in lines
    )
    found = read("a.ttl", TURTLE + text)
    assert found.meanings("mercury") == ["Mercury (planet)", "Mercury (metal)", "Mercury (1)"]
    assert read("a.kb", written(found)) == found


def test_a_table_of_edges(read):
    graph = read("g.csv", "From;Label;To\nsmoking;Causes;Cancer\ncancer;BT;disease\ntumour;USE;cancer\nrest;;\n")
    assert graph == thesaurus("smoking", "Cancer = tumour < disease", "rest", links=[("smoking", "causes", "Cancer")])
    assert read("g.csv", "from,label,to\na,causes,b\nSource: my own notes,,\n").notes[0].endswith("my own notes.")


@pytest.mark.parametrize(("name", "layout"), [("a.kb", "tree"), ("a.kb", "facts"), ("a.ttl", None)])
def test_what_is_written_reads_back(read, name, layout):
    odd = thesaurus(
        'say "\\" # {x} = true < AA = Aa2 = shared < unknown',
        "Aa = shared < 2026-01-01 < unknown",
        "Aa < 猫 > é",
        links=[("AA", 'odd "label"', "Aa"), ("AA", "related", "unknown")],
    )
    for original in (odd, read("small.obo", OBO), read_thesaurus(JOINTS)):
        save_thesaurus(original, name, replace=True, layout=layout)
        again = read_thesaurus(name)
        assert (again.links, again.title) == (original.links, original.title)
        assert {c._replace(parents=frozenset(c.parents)) for c in again.concepts.values()} == {
            c._replace(parents=frozenset(c.parents)) for c in original.concepts.values()
        }
        assert again.notes == ()


@pytest.mark.parametrize("layout", rules.LAYOUTS)
def test_rules_that_include_a_thesaurus_follow_every_parent(here, layout):
    for seed in range(4):
        made = random_thesaurus(random.Random(seed))
        text = written(made, layout=layout)
        assert format_source(Source("a.kb", text)) == text
        Path("subjects.kb").write_text(text)
        Path("mine.kb").write_text('title "Mine" include "subjects.kb"')
        memory = rulewright.load("mine.kb").memory()
        memory.add_many("about", [(name, name) for name in made.concepts])
        for name in made.concepts:
            assert {row["d"] for row in memory.query(f'about(?d, "{name}")')} == {name, *made.narrower(name)}


def test_what_no_tree_can_hold_is_written_as_facts(read, monkeypatch):
    deep = thesaurus(" < ".join(f"n{number}" for number in range(1200)))
    assert read("a.kb", written(deep)) == deep
    assert "fact is_a" not in written(read_thesaurus(JOINTS))
    monkeypatch.setattr(rules, "MOST_FURTHER_PARENTS", 0)
    assert "fact is_a" in written(read_thesaurus(JOINTS))


def test_any_value_tree_is_a_thesaurus(read):
    found = read("a.kb", "input job: {employed {salaried also staff}, retired} goal ok: boolean")
    assert found == thesaurus("salaried = staff < employed", "retired")
    assert "passed over 1 other statement" in found.notes[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "Gout;C05\nArthritis C06", "a.txt:2: this is not a heading"),
        ("a.txt", "Gout;C05\nArthritis;C05", "a.txt:2: C05 is already the number of Gout"),
        ("a.txt", "Dear reader", "a.txt: is not a thesaurus"),
        ("a.obo", "", "a.obo: has no concepts"),
        ("a.obo", "[Term]\nid: a\nname: b\n\nid: c", "a.obo:5: a stanza needs one id"),
        ("a.obo", "[Term]\nid: a\nsynonym: b", "a.obo:3: the text after synonym: must be in double quotes"),
        ("a.ttl", TURTLE + ":a a s:Concept .\n:b oops", "a.ttl:3: is not valid Turtle"),
        ("a.ttl", TURTLE + ':a s:prefLabel "x', "a.ttl: is not valid Turtle"),
        ("a.ttl", TURTLE + ":a :b :c .", "a.ttl: has no SKOS concepts"),
        ("a.rdf", "<?xml version='1.0'?>\n<a>\n</b>", "a.rdf:3: is not valid XML"),
        ("a.rdf", '<!DOCTYPE a [<!ENTITY x "ha"><!ENTITY y "&x;&x;">]><a/>', "the entity y is built from others"),
        ("a.jsonld", '{"a":\n}', "a.jsonld:2: is not valid JSON"),
        ("a.csv", "from,label,to\na,causes,b\nc,causes,\n", "a.csv:3: an edge needs both ends"),
        ("a.csv", "x,y\n1,2\n", "needs the columns from, label and to"),
        ("a.kb", "input a: {x {y}}\nfact link(x, causes, z)", 'a.kb:2:22: the thesaurus has no value "z"'),
        ("a.kb", "input a: {x {y}} input b: {x {y}}", "has several value trees: a, b"),
        ("a.kb", "fact top(disease)\nfact is_a(gout, desease)", "did you mean disease?"),
        ("a.kb", "fact top(a) fact link(a, a)", "link takes these values, in order: from, label, to"),
    ],
)
def test_mistakes_are_located(read, name, text, message):
    with pytest.raises(RulewrightError) as error:
        read(name, text)
    assert message in str(error.value)


def test_nothing_is_ever_fetched(read, here):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    (here / "private.txt").write_text("private")
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/x"
        concept = "<s:Concept><s:prefLabel>a&e;</s:prefLabel></s:Concept>"
        rdf = f'<r:RDF xmlns:r="{rdflib.RDF}" xmlns:s="{SKOS}">{concept}</r:RDF>'
        try:
            assert "Did not follow 1 import" in read("a.obo", f"import: {url}\n[Term]\nid: a").notes[0]
            assert (
                read("a.ttl", f"{TURTLE}<> <{rdflib.OWL.imports}> <{url}> . :a a s:Concept .").counts["concepts"] == 1
            )
            assert read("a.rdf", f'<!DOCTYPE r:RDF SYSTEM "{url}" [<!ENTITY e "b">]>{rdf}').tops == ["ab"]
            contexts = (url, [{}, [url]], {"@import": url}, {"a": {"@id": "urn:a", "@context": url}})
            refused = [("a.jsonld", json.dumps({"@context": context, "a": {}})) for context in contexts]
            refused += [("a.rdf", f'<!DOCTYPE r:RDF [<!ENTITY e SYSTEM "{to}">]>{rdf}') for to in (url, "private.txt")]
            for name, text in refused:
                with pytest.raises(RulewrightError, match="never fetched"):
                    read(name, text)
            with pytest.raises(RulewrightError, match="no such file"):
                read_thesaurus(url)
        finally:
            server.shutdown()
    assert asked == []


def test_the_cache_follows_the_file(read, here, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "cache"))
    monkeypatch.setattr(cache, "_SMALLEST", 0)
    first, again = read("a.obo", OBO), read("a.obo", OBO)
    assert (again, again.notes) == (first, first.notes)
    assert "cyte" in read("a.obo", OBO.replace("cell", "cyte")).concepts
    (entry,) = (here / "cache").rglob("thesaurus-*")
    entry.write_text("[")
    assert read("a.obo", OBO) == first


@pytest.mark.parametrize("name", ["DO_cancer_slim.obo", "DO_infectious_disease_slim.obo"])
def test_public_obo_agrees_with_obonet(name):
    ours, theirs = read_thesaurus(public(name)).concepts, obonet.read_obo(public(name))
    assert {c.identifier: c.name for c in ours.values()} == dict(theirs.nodes(data="name"))
    assert {(c.identifier, ours[up].identifier) for c in ours.values() for up in c.parents} == set(theirs.edges())


def test_public_skos():
    counts = read_thesaurus(public("physh_skos_compat.ttl")).counts
    assert (counts["concepts"], counts["is_a"]) == (3925, 4422)
