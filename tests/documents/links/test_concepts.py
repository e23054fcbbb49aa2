import random
import re
from collections import defaultdict

import pytest

from rulewright.documents.links import ConceptualIndex
from rulewright.documents.links.concepts import concept_in
from tests.support.corpora import collection_of


def phrases(folder, word, *texts, **options):
    index = collection_of(folder, *texts, **options).index
    concepts = ConceptualIndex(index)
    return {concepts.phrase(concept) for concept in concepts.composites(index.stems(word)[0])}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("diffusion in organic polymer can vary", {"organic polymer"}),
        ("organic polymer chains", {"organic polymer"}),  # The left, on a tie.
        ("strength of the polymer chains", {"polymer chains"}),
        ("strength of the polymer", {"strength of the polymer"}),
        ("organic, polymer in the chains", {"polymer in the chains"}),
        ("It is organic. Polymers melt", {"polymers melt"}),
        ("the café is organic—polymer melts", {"polymer melts"}),
        ("organic (polymer) chains", set()),
        ("organic\uff0c polymer -- chains", set()),
        ("½ organic, polymer chains", {"polymer chains"}),  # The fraction is two words.
        ("resin 12 polymer", {"resin 12 polymer"}),
        ("cross-linked polymer isn't resin", {"linked polymer"}),
    ],
)
def test_a_word_joins_its_nearest_meaningful_neighbour(tmp_path, text, expected):
    assert phrases(tmp_path, "polymer", text) == expected


def test_no_concept_runs_from_one_document_into_the_next(tmp_path):
    assert phrases(tmp_path, "polymer", "resin polymer", "polymer", "", "polymer melts") == {
        "resin polymer",
        "polymer melts",
    }


def test_without_a_stop_list_the_commonest_words_are_passed_over(tmp_path):
    texts = [f"der w{at}x" for at in range(30)] + ["Lager der Pumpe"]
    assert phrases(tmp_path, "Pumpe", *texts, language="german") == {"lager der pumpe"}


def plain_composites(texts, meaningful):
    formed, documents = defaultdict(set), defaultdict(set)
    for number, text in enumerate(texts):
        for clause in re.split(r"[,.;:…]|\n\n", text):
            places = [(at, word) for at, word in enumerate(clause.split()) if word in meaningful]
            for turn, (at, word) in enumerate(places):
                sides = [(at - other, 0, (near, word)) for other, near in places[:turn][-1:] if near != word]
                sides += [(other - at, 1, (word, near)) for other, near in places[turn + 1 :][:1] if near != word]
                formed[word] |= {min(sides)[2]} if sides else set()
                for *_, pair in sides:
                    documents[pair].add(number)
    return formed, documents


def test_it_agrees_with_a_plain_reading_of_the_rules(tmp_path):
    chance, meaningful = random.Random(0), ["wing", "flap", "jet", "café", "rotor"]
    words, joints = [*meaningful, "the", "of", "in", "42"], [" "] * 9 + [", ", ". ", "; ", " : ", "\n\n", "\n", "… "]
    texts = [
        "".join(chance.choice(words) + chance.choice(joints) for _ in range(chance.randint(0, 9))) for _ in range(80)
    ]
    concepts, (formed, documents) = (
        ConceptualIndex(collection_of(tmp_path, *texts).index),
        plain_composites(texts, meaningful),
    )
    for word in meaningful:
        assert set(concepts.composites(word)) == formed[word] != set()
        for concept in formed[word]:
            assert set(concepts.documents(concept)[0].tolist()) == documents[concept]
            assert concepts.count(concept) == len(documents[concept])
            assert concept_in(concepts.index, concepts.phrase(concept)) == concept


def test_only_a_words_own_documents_are_read(tmp_path, monkeypatch):
    index, read = collection_of(tmp_path, "organic polymer", *["wing flap"] * 50).index, []
    document = index.document
    monkeypatch.setattr(index, "document", lambda number: read.append(number) or document(number))
    assert list(ConceptualIndex(index).composites(*index.stems("polymer"))) == [concept_in(index, "organic polymer")]
    assert read == [0]
