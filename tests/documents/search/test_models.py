import math
import os
import random
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from rulewright.api.documents import measure
from rulewright.api.indexing import index_documents
from rulewright.documents.errors import DocumentError
from rulewright.documents.reading.queries import read_queries
from rulewright.documents.runs import read_judgements
from rulewright.documents.search import best, score
from rulewright.documents.search.pnorm import all_of, any_of
from rulewright.documents.search.spreading import _shared_with_neighbours
from rulewright.documents.search.weighting import bm25_of_pairs, discrimination_values
from tests.support.corpora import collection_of, ids, random_text
from tests.support.topical import planted, topic_of, topic_words


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    chance = random.Random(3)
    return collection_of(tmp_path_factory.mktemp("models"), *(random_text(chance) for _ in range(60)), "zebra boy")


def bags(collection):
    index = collection.index
    return [Counter(stem for stem in index.stems(own.whole) if stem not in index.stop_stems) for own in collection]


def test_bm25_and_cosine_follow_their_formulas(collection):
    every, query = bags(collection), {"boy": 2, "zebra": 1}
    mean = sum(bag.total() for bag in every) / len(every)
    idf = {stem: math.log((len(every) + 1) / (sum(stem in bag for bag in every) + 0.5)) for stem in query}
    weights = {stem: (1 + math.log(n)) * idf[stem] for stem, n in query.items()}
    bm25, cosine = (collection.search("the boy boys zebra", model).scores for model in ("bm25", "cosine"))
    for at, bag in enumerate(every):
        half = 1.5 * (0.25 + 0.75 * bag.total() / mean)
        assert bm25[at] == pytest.approx(sum(n * idf[s] * bag[s] / (bag[s] + half) for s, n in query.items()), 1e-5)
        own = {stem: 1 + math.log(n) for stem, n in bag.items()}
        lengths = math.hypot(*own.values()) * math.hypot(*weights.values())
        assert cosine[at] == pytest.approx(sum(weights[s] * own.get(s, 0) for s in query) / (lengths or 1))


def test_with_p_of_1_and_is_or(collection):
    first, second = (collection.search(f"boy {word} dog {word} ball", "pnorm", p=1).scores for word in ("and", "or"))
    assert first.any()
    assert np.allclose(first, second)
    assert not np.allclose(collection.search("boy and dog and ball", "pnorm").scores, first)


@pytest.mark.parametrize("p", [5000, math.inf])
def test_a_large_p_tends_to_the_least_and_the_greatest(p):
    parts = list(np.random.default_rng(0).random((3, 50)) * (np.arange(50) > 0))
    assert np.allclose(all_of(parts, p), np.min(parts, axis=0), atol=1e-3)
    assert np.allclose(any_of(parts, p), np.max(parts, axis=0), atol=1e-3)


def test_discrimination_values_are_the_change_in_density(collection):
    def density(counts):
        centroid, lengths = counts.mean(axis=0), np.linalg.norm(counts, axis=1)
        return np.mean(counts @ centroid / np.where(lengths, lengths, 1) / np.linalg.norm(centroid))

    counts = collection.index.counts.toarray() * ~collection.index.is_stop
    expected = [density(np.delete(counts, term, axis=1)) - density(counts) for term in range(counts.shape[1])]
    assert np.allclose(discrimination_values(collection.index), expected)


def test_a_pair_passes_over_stop_words_but_not_sentences(tmp_path):
    texts = "heat flow", "heat of the flow", "flow heat", "The heat. Flow on.", "heat pipe flow"
    index = collection_of(tmp_path, *texts).index
    assert np.flatnonzero(bm25_of_pairs(index, [("heat", "flow")])).tolist() == [0, 1]


def test_spreading_finds_a_topics_documents_that_lack_the_word(tmp_path):
    documents = planted([30] * 4)
    collection = index_documents(documents, tmp_path)
    queries = {str(topic): topic_words(topic)[12] for topic in range(4)}
    judgements = {topic: {own.id: 1 for own in documents if topic_of(own.id) == int(topic)} for topic in queries}
    plain, spread = (measure(collection.run(queries, model), judgements)["MAP"] for model in ("bm25", "spread"))
    assert plain < 0.5
    assert spread > 0.9
    wanted = documents[:20]
    assert [collection.search(own.text[:80])[0].id for own in wanted] == ids(wanted)


def test_spreading_leaves_the_best_three_of_bm25_in_place(collection):
    for query in ("boy dog", "zebra boy", "zebra", "ball boy dog"):
        plain = ids(collection.search(query, "bm25", 3))
        assert ids(collection.search(query, top=len(plain))) == plain


def test_the_short_cut_to_the_best_by_bm25_agrees_with_all_the_scores(collection):
    for query, top in product(("boy dog", "zebra boy boy", "zebra", "ball boy dog", "nothing"), (0, 1, 5, 100)):
        hits = collection.search(query, "bm25", top)
        assert [(hit.number, hit.score) for hit in hits] == [(at, hits.scores[at]) for at in best(hits.scores, top)]


@pytest.mark.parametrize("model", ["spread", "bm25", "cosine", "pnorm"])
def test_a_top_below_zero_is_refused(collection, model):
    with pytest.raises(DocumentError, match="top cannot be -1"):
        collection.search("zebra", model, -1)


def test_stems_that_start_alike_are_told_apart(tmp_path):
    words = "abcdefg", "abcdefgh", "abcdefghi", "abcdefghk", "abcdefgé", "abcdefgü", "z"
    collection = collection_of(tmp_path, *words, language="none")
    assert [ids(collection.search(word, "bm25")) for word in words] == [[id_] for id_ in collection.index.ids]
    assert not collection.search("abcdef abcdefghj abcdefghz abcdefgø zz", "bm25")


@pytest.mark.parametrize("texts", [(), ("",), ("the",), ("pump",), ("pump", "pump", "the")])
def test_the_smallest_collections(tmp_path, texts):
    collection = collection_of(tmp_path, *texts, "gone")
    collection = index_documents([], collection.index.folder, remove=[str(len(texts) + 1)])
    for model in ("spread", "bm25", "cosine", "pnorm"):
        for query in ("pump", "the", "?", '"pump"'):
            assert collection.search(query, model).total == texts.count(query.strip('"'))
    assert all(value == pytest.approx(value) for value in collection.discrimination().values())


def test_best_is_a_stable_sort():
    chance = np.random.default_rng(0)
    for size, values, top in [
        (0, 2, 5),
        (50, 3, 0),
        (900, 4, 10),
        (9000, 3, 10),
        (9001, 9000, 100),
        (20_000, 10**6, 7),
    ]:
        for scores in (chance.integers(-1, values, size) * 1.0, 1.0 * (chance.random(size) < 0.0003)):
            assert best(scores, top).tolist() == sorted(np.flatnonzero(scores > 0), key=lambda at: -scores[at])[:top]


@pytest.fixture
def data():
    folder = Path(os.environ.get("RULEWRIGHT_DATA", "absent")) / "text"
    if not folder.is_dir():
        pytest.skip("set RULEWRIGHT_DATA to a folder of benchmark data")
    return folder


def test_mean_average_precision_on_medlars(data, tmp_path):
    run = index_documents(data / "med" / "corpus.jsonl", tmp_path).run(data / "med" / "queries.jsonl")
    assert measure(run, data / "med" / "qrels.tsv")["MAP"] >= 0.65


def test_the_boolean_queries_of_cisi(data, tmp_path):
    smart = data / "cisi" / "smart"
    collection, queries = index_documents(smart / "CISI.ALL", tmp_path), read_queries(smart / "CISI.BLN")
    judgements = {id_: own for id_, own in read_judgements(smart / "CISI.REL").items() if id_ in queries}
    assert (len(collection), len(judgements)) == (1460, 35)
    assert measure(collection.run(queries, "pnorm"), judgements)["MAP"] >= 0.21


def test_a_stairs_query_says_that_it_fails_though_its_words_are_there(tmp_path):
    hits = collection_of(tmp_path, "The pump ran. The valve stuck.").search("pump with valve")
    assert 'does not match "pump" with "valve"' in str(hits.about("1").how())


@pytest.mark.parametrize(
    ("query", "is_noted"), [("bo*", True), ("boy -dog", True), ("(boy$ or dog)", True), ("boy-dog - 2*3 -5", False)]
)
def test_the_signs_of_other_engines_are_not_dropped_in_silence(collection, query, is_noted):
    assert any("passed over" in note for note in collection.search(query).notes) == is_noted


def test_a_misspelt_word_gets_a_hint_though_its_stem_is_far_off(tmp_path):
    notes = collection_of(tmp_path, "memory leaks", "members").search("memroy zzz").notes
    assert notes == ["No document has memroy; did you mean memory?", "No document has zzz."]


def test_an_excerpt_keeps_the_words_for_which_it_was_chosen(tmp_path):
    text = "so " * 30 + "pump " + "on " * 49 + "x\nseal(" + "y" * 40 + ") and so on"
    assert [own.text for own in collection_of(tmp_path, text).search("pump seal")[0].excerpt if own.marked] == [
        "pump",
        "seal",
    ]


def test_spreading_does_not_bring_back_a_word_that_counts_against(tmp_path):
    index = collection_of(tmp_path, "jaguar jaguar cat car", "cat", "car").index
    assert score(index, {"jaguar": 1})[1:].all()
    assert (score(index, {"jaguar": 1, "car": -0.1}) > 0).tolist() == [True, True, False]


def test_a_document_takes_half_its_activation_from_its_neighbours_and_not_from_itself(tmp_path):
    index = collection_of(tmp_path, "cat fur", "cat paw", "car").index
    assert _shared_with_neighbours(index, np.array([1, 0.5, 0.2])) == pytest.approx([0.75, 0.75, 0.2])
