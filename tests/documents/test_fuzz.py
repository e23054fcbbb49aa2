"""Damaged samples give a result or a message, and nothing else. RULEWRIGHT_FUZZ sets how many of each."""

import os
import random
from contextlib import suppress

import pytest

from rulewright.api.documents import measure
from rulewright.api.thesauri import read_thesaurus
from rulewright.documents.feedback import LearnedQuery
from rulewright.documents.reading.queries import read_queries
from rulewright.documents.reading.sources import Reader
from rulewright.documents.runs import read_judgements, read_run
from rulewright.documents.thesaurus.formats import written
from rulewright.documents.thesaurus.roots import read_roots
from rulewright.errors import RulewrightError
from tests.conftest import ROOT
from tests.support.corpora import collection_of

ROUNDS = int(os.environ.get("RULEWRIGHT_FUZZ", "25"))
PIECES = [*"\n\t \"'()[]{};:,.#!\\/%=-~0\x0c\x1c\x85\u2028\u201cİß½²", "nan", "1e999", " not ", " adj ", "9" * 5000]

OBO = """format-version: 1.2
[Term]
id: X:1
name: joint ! a comment
def: "A \\"joint\\"." []
[Term]
id: X:2
name: knee
synonym: "genu" EXACT []
is_a: X:1 {source="a"}
relationship: part_of X:1
"""


def mutants(sample, seed):
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        text = sample
        for _ in range(chance.randint(1, 4)):
            start, other = chance.randint(0, len(text)), chance.randint(0, len(text))
            new = chance.choice([chance.choice(PIECES), chance.choice(PIECES), "", text[other : other + 20]])
            text = text[:start] + new + text[start + chance.choice([0, 0, 1, 6]) :]
        yield text


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    return collection_of(tmp_path_factory.mktemp("fuzz"), "Gout of the knee. A hip.", "Knee prosthesis", "The hip")


def thesaurus(path, _):
    """Whatever is read must come back the same from rules."""
    found, copy = read_thesaurus(path), path.with_name("copy.kb")
    copy.write_bytes(written(found).encode())
    try:
        assert read_thesaurus(copy).counts == found.counts
    except RulewrightError as error:
        pytest.fail(f"{path.read_text()!r}: {error}")


@pytest.mark.parametrize(
    ("name", "sample", "read"),
    [
        ("a.obo", OBO, thesaurus),
        ("mtrees", "Joint;A01\nKnee;A01.1\nKnee, Left;A01.1.2\nKnee;B02\n", thesaurus),
        (
            "roots",
            "-nephr-, reno- = kidney # a\n-itis = swelling\n",
            lambda path, _: read_roots(path).meaning("renoitis"),
        ),
        (
            "a.all",
            ".I 001\n.T\nA pump\n.W\nIt leaks.\n  Badly.\n.I 2\n.W\nDry.\n",
            lambda path, _: [*Reader().documents(path)],
        ),
        ("a.md", "---\ntags: [a]\nby:\n  - x\n---\n# A\n|a|\n|-|\n<b>c", lambda path, _: [*Reader().documents(path)]),
        ("q.bln", "#q1= #and ('hip', #or('b', 'c'), #not ('e'));\n#q2= 'a';", lambda path, own: own.run(path, "pnorm")),
        ("q.tsv", '1\thip\n2\t"knee prosthesis"\n', lambda path, _: read_queries(path)),
        ("run", "1 Q0 a 1 2.5 x\n1 Q0 b 2 1 x\n", lambda path, _: measure(read_run(path), {"1": {"a": 1}})),
        ("qrels", "1 0 a 1\n1 0 b 0\n2 0 a 2\n", lambda path, _: measure({"1": {"a": 1.0}}, read_judgements(path))),
        ("qrels.csv", "query,document,grade\n1,a,1\n2,b,0\n", lambda path, _: read_judgements(path)),
        (
            "a.query",
            'rulewright query 1\nask "hip" knee\nrelevant 1\nweight gout 0.5  ~3fa9 # c\n',
            lambda path, own: LearnedQuery(own.index, path).improve() or own.search("", learned=path),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_files(tmp_path, collection, name, sample, read):
    path = tmp_path / name
    path.write_bytes(sample.encode())
    read(path, collection)
    noise = (random.Random(seed).randbytes(60) for seed in range(ROUNDS // 10))
    for data in (*map(str.encode, mutants(sample, name)), *noise):
        path.write_bytes(data)
        with suppress(RulewrightError):
            read(path, collection)


@pytest.mark.parametrize(
    "method", [{}, {"model": "pnorm", "syntax": "stairs"}, {"model": "distance"}, {"explode": True, "model": "bm25"}]
)
def test_queries(collection, method):
    if method.get("explode") or method.get("model") == "distance":
        method = method | {"thesaurus": ROOT / "examples" / "joints.kb"}
    searcher, sample = collection.searcher(**method), '("knee prosthesis" or gout) and not (hip and arthritis)'
    assert searcher.search(sample)
    for query in (*mutants(sample, 0), *mutants('gout with (knee adj "of the" same hip)', 1), "(" * 9999 + "hip"):
        with suppress(RulewrightError):
            hits = searcher.search(query)
            assert all(hit.to_dict()["score"] > 0 and hit.how().claim for hit in hits), hits.notes
