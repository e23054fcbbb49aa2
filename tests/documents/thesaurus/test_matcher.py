import itertools
import random

import networkx
import numpy as np
import pytest

from rulewright.api.indexing import index_documents
from rulewright.api.terms import link_concepts
from rulewright.api.thesauri import concept_distance, read_thesaurus
from rulewright.documents.reading import Document
from rulewright.documents.search import Ranking, read_query
from rulewright.documents.thesaurus.assigning import matrix
from rulewright.documents.thesaurus.indexer import Indexer
from rulewright.documents.thesaurus.matcher import Matcher
from rulewright.documents.thesaurus.minterms import minterms
from rulewright.documents.thesaurus.model import ThesaurusError
from rulewright.documents.thesaurus.queries import ConceptQuery, concept_query
from rulewright.documents.thesaurus.searching import Catalogue
from rulewright.language import syntax as s
from tests.support.thesauri import JOINTS, PAPERS, random_thesaurus, thesaurus


def closeness(matcher, query, documents):
    known = matcher.thesaurus
    pairs = [(row, known.numbers[name]) for row, own in enumerate(documents) for name in own]
    asked = ConceptQuery(tuple(frozenset(minterm.items()) for minterm in query))
    return matcher.closeness(asked, matrix(*zip(*pairs, strict=True), len(documents), len(known.concepts)))


def test_figure_12_2():
    mesh = thesaurus(
        "Abstracting and Indexing < Documentation < Information Science < Communication",
        "Subject Headings < Documentation",
        "MEDLINE < Online Systems < Computers < Information Science",
        "Evaluation Studies < Miscellaneous Technics < Techniques",
        "United States < North America < America < Places < Geographicals",
    )
    terms = ["Abstracting and Indexing", "Evaluation Studies", "MEDLINE", "Subject Headings", "United States"]
    found = concept_distance(mesh, "abstracting and indexing", terms)
    assert [way.length for way in found.ways] == [0, 7, 5, 2, 9] == [len(way.steps) for way in found.ways]
    assert (found.relevance, found.distance) == (0.575, 4.6)


def test_distance_is_a_metric():
    for seed in range(20):
        chance = random.Random(seed)
        matcher = Matcher(random_thesaurus(chance, most_parents=1 + seed % 2))
        names = list(matcher.thesaurus.concepts)
        sets = list(dict.fromkeys(tuple(sorted(chance.sample(names, chance.randint(1, 4)))) for _ in range(12)))
        d = np.array([closeness(matcher, [dict.fromkeys(own, True)], sets).distance for own in sets])
        assert np.array_equal(d == 0, np.eye(len(sets))) and np.allclose(d, d.T)
        assert (d[:, None, :] <= d[:, :, None] + d[None, :, :] + 1e-9).all()


@pytest.mark.parametrize("slope", [0, 0.3, -0.5])
def test_all_documents_at_once_equal_the_formulas(slope):
    for seed in range(10):
        chance = random.Random(seed)
        made, graph = random_thesaurus(chance), networkx.DiGraph()
        for name, concept in made.concepts.items():
            for parent in concept.parents or ["root"]:
                graph.add_weighted_edges_from([(name, parent, 1 - slope), (parent, name, 1 + slope)])
        d, names = dict(networkx.all_pairs_dijkstra_path_length(graph)), list(made.concepts)
        query = [{name: chance.random() < 0.7 for name in chance.sample(names, size)} for size in (1, 3)]
        documents = [chance.sample(names, chance.randint(1, 4)) for _ in range(20)]
        found = closeness(Matcher(made, slope), query, [*documents, []])
        for at, own in enumerate(documents):
            distances, relevances = [], []
            for minterm in query:
                m, n = len(minterm), len(own)
                pairs = [(1 if on else -1, d[name][other]) for name, on in minterm.items() for other in own]
                is_equal = minterm == dict.fromkeys(own, True)
                distances.append(0 if is_equal else sum(sign * far for sign, far in pairs) / (m * n))
                relevances.append(sum(sign / (1 + far) for sign, far in pairs) / (min(m, n) + (m * n - min(m, n)) / 2))
            assert (found.distance[at], found.relevance[at]) == pytest.approx((min(distances), max(relevances)))
        assert found.distance[-1] == np.inf


def test_minterms_are_prime_and_none_is_needless():
    def draw(depth):
        if not depth or chance.random() < 0.15:
            return s.Text(chance.choice("abcd"))
        kind = chance.choice([s.And, s.Or, s.Not])
        return s.Not(draw(depth - 1)) if kind is s.Not else kind((draw(depth - 1), draw(depth - 1)))

    def holds(node, world):
        if isinstance(node, s.Text | s.Not):
            return world[node.text] if isinstance(node, s.Text) else not holds(node.operand, world)
        return (all if isinstance(node, s.And) else any)(holds(part, world) for part in node.parts)

    def table(found):
        return [any(all(world[term] == on for term, on in own) for own in found) for world in worlds]

    chance = random.Random(0)
    worlds = [dict(zip("abcd", row, strict=True)) for row in itertools.product([False, True], repeat=4)]
    for query in (draw(4) for _ in range(200)):
        found, truth = minterms(query), [holds(query, world) for world in worlds]
        assert table(found) == truth
        for own in found:
            others = [other for other in found if other != own]
            assert table(others) != truth
            assert all(table([*others, own - {literal}]) != truth for literal in own)


def test_a_query_of_too_many_alternatives_is_refused():
    with pytest.raises(ThesaurusError, match="more than 2,000 alternatives"):
        minterms(s.And(tuple(s.Or((s.Text(f"a{n}"), s.Text(f"b{n}"))) for n in range(40))))


def test_knee_prosthesis_does_not_reach_arthritis_unless_the_query_says_surgery():
    joints = read_thesaurus(JOINTS)
    for query in ("knee prosthesis/surgery", "knee prosthesis and surgery", "surgery with knee prostheses"):
        assert str(concept_distance(joints, query, ["arthritis"]).ways[0]) == "knee prosthesis -surgery- arthritis"
    for query in ("knee prosthesis", "knee prosthesis and not surgery"):
        assert concept_distance(joints, query, ["arthritis"]).distance == 7


def test_qualifiers_that_occur_together_make_a_link():
    linked, found = link_concepts(JOINTS, PAPERS, "Subjects", [("drug therapy", "therapeutic use")])
    assert [(own.link, own.documents) for own in found] == [(("gout", "drug therapy", "colchicine"), 2)]
    assert concept_distance(linked, "gout/drug therapy", "colchicine").distance == 1
    assert concept_distance(linked, "gout/surgery", "colchicine").distance > 1


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("wounds and injuries", '"Wounds and Injuries"'),
        ('"wounds and injuries" not hips', '"Wounds and Injuries" and not "hip"'),
        (
            "(hip or hemolytic anemia) and leukemia/lymphoma",
            '"Anemia, Hemolytic" and "leukemia/lymphoma" or "hip" and "leukemia/lymphoma"',
        ),
        ("1) is hemolytic anemia found in the hip, or not?", '"Anemia, Hemolytic" and "hip"'),
        ("nothing known", ""),
    ],
)
def test_how_queries_are_read(text, read):
    known = thesaurus("Wounds and Injuries", "hip", "Anemia, Hemolytic", "leukemia/lymphoma", "leukemia")
    assert str(concept_query(text, Indexer(known))) == read


@pytest.fixture
def papers(here, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "cache"))
    return index_documents(PAPERS, "papers").index


def test_an_index_is_ranked_by_found_or_given_concepts(papers):
    def best(catalogue, query):
        return papers.ids[catalogue.scores(query, by_relevance=True).argmax()]

    joints = read_thesaurus(JOINTS)
    assert best(Catalogue(papers, joints), "immune disease and knee prosthesis") == "p1"
    assert best(Catalogue(papers, joints, "subjects"), "blood clotting disease") == "p6"
    assert "lacks: cemented hip prosthesis" in Catalogue(papers, joints, "subjects").notes("gout")[1]
    assert not Catalogue(papers, joints).scores("nothing known").any()
    with pytest.raises(ThesaurusError, match="did you mean knee"):
        Catalogue(papers, joints).scores("gout AND kne")


def test_kept_concepts_follow_the_index_and_the_thesaurus(papers, here):
    joints = read_thesaurus(JOINTS)
    assert Catalogue(papers, joints).concepts(6) == Catalogue(papers, joints).concepts(6) == ["arthritis", "knee"]
    assert len(list((here / "cache").rglob("concepts-*"))) == 1
    assert Catalogue(papers, thesaurus("knee")).concepts(6) == ["knee"]
    changed = index_documents([Document("x", "A hip.")], "papers", rebuild=True).index
    assert Catalogue(changed, thesaurus("knee")).concepts(0) == []


def test_explode_and_broadening(papers):
    def found(text, levels):
        query = Catalogue(papers, read_thesaurus(JOINTS)).explode(read_query(papers, text), levels)
        return [papers.ids[at] for at in np.flatnonzero(Ranking("bm25").scores(papers, query) > 0)]

    assert found('"immune disease"', 0) == []
    assert found('"immune disease"', 1) == ["p1"]
    assert found('"immune disease"', None) == ["p1", "p4"]
    assert found("knee NOT prosthesis", None) == ["p1", "p7"]
    assert found("hip NOT prosthesis", None) == ["p8"]
    assert found("drug", None) == ["p2", "p3", "p4"]
