"""Indexing and searching generated documents, beside tantivy and bm25s."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bm25s
import numpy as np
import sentencex
import Stemmer
import tantivy
from tantivy import Occur, Query

from benchmarks.timing import Row, agree, best, duration
from rulewright.api.documents import Collection
from rulewright.api.indexing import index_documents
from rulewright.api.knowledge_base import loads
from rulewright.documents.reading import Document
from rulewright.documents.search.matching import matches
from rulewright.documents.search.stairs import parse_stairs
from rulewright.text.words import stemmed

ROOTS, ADDED, QUERIES = 60_000, 1000, 200
_COMMONEST = 60
"""So many of the commonest words stand for function words, which queries leave out."""

Leaf = tuple[str, tuple[str, ...], float]
"""An operator, its words, and the certainty of the rule."""


class Language:
    """Invented words whose frequencies follow Zipf's law. Common words are short, and some take English endings."""

    def __init__(self, seed: int) -> None:
        self.chance = np.random.default_rng(seed)
        syllables = ["".join(pair) for pair in product("bdfgklmnprtvz", "aiou")]
        roots = ("".join(parts) + "k" for size in count(1) for parts in product(syllables, repeat=size))
        self.roots = [next(roots) for _ in range(ROOTS)]
        self._weights = np.cumsum(1 / (np.arange(ROOTS) + 2.7))

    def draw(self, size: int, skipped: int = 0) -> list[str]:
        low = self._weights[skipped - 1] if skipped else 0
        ranks = np.searchsorted(self._weights, self.chance.uniform(low, self._weights[-1], size))
        return [self.roots[rank] for rank in ranks.tolist()]

    def documents(self, number: int, first: int = 0) -> list[Document]:
        return [Document(str(first + at), self._text()) for at in range(number)]

    def _text(self) -> str:
        sizes = self.chance.integers(6, 28, self.chance.integers(3, 13)).tolist()
        endings = self.chance.integers(0, 24, sum(sizes)).tolist()
        forms = ["s", "s", "ed", "ing", ",", *[""] * 19]
        words = (root + forms[ending] for root, ending in zip(self.draw(sum(sizes)), endings, strict=True))
        sentences = [" ".join(next(words) for _ in range(size)).rstrip(",").capitalize() + "." for size in sizes]
        return "\n\n".join(" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 4))

    def topic(self) -> list[list[Leaf]]:
        """Five subtopics, each with six words, two phrases and two pairs of words in one sentence."""
        kinds = ["word"] * 6 + ["adj"] * 2 + ["with"] * 2

        def words(kind: str) -> tuple[str, ...]:
            """Two words must be fairly common if they are ever to meet."""
            pair = self.chance.choice(self.roots[_COMMONEST // 3 : 600], 2, replace=False).tolist()
            return tuple(self.draw(1, _COMMONEST) if kind == "word" else pair)

        return [
            [
                (kind, words(kind), round(float(cf), 2))
                for kind, cf in zip(kinds, self.chance.uniform(0.2, 1, len(kinds)), strict=True)
            ]
            for _ in range(5)
        ]


def topic_rules(topic: list[list[Leaf]]) -> str:
    rules = [
        f"rule if body has ({f' {kind} '.join(f'{chr(34)}{word}{chr(34)}' for word in words)}) then t{at} cf {cf}"
        for at, leaves in enumerate(topic)
        for kind, words, cf in leaves
    ]
    top = "rule if t0 and t1 then whole  rule if t2 and (t3 or t4) then whole cf 0.8"
    return "\n".join(["input body: text", "topic t0, t1, t2, t3, t4, whole", *rules, top])


class Tantivy:
    """It has no sentence scope, so sentences are indexed a second time, each as a document with its parent's number."""

    def __init__(self, folder: Path, documents: Sequence[Document], with_sentences: bool = True) -> None:
        self.whole, self.sentences = self._index(folder / "whole", True), self._index(folder / "sentences", False)
        self.size = 0
        self.add(documents, with_sentences)

    @staticmethod
    def _index(folder: Path, is_whole: bool) -> tantivy.Index:
        folder.mkdir(parents=True)
        schema = tantivy.SchemaBuilder()
        schema.add_text_field(
            "text", is_whole, tokenizer_name="en_stem", index_option="position" if is_whole else "basic"
        )
        schema.add_unsigned_field("number", fast=True)
        return tantivy.Index(schema.build(), str(folder))

    def add(self, documents: Sequence[Document], with_sentences: bool = True) -> None:
        whole, parts = self.whole.writer(512_000_000), self.sentences.writer(512_000_000)
        for number, document in enumerate(documents, self.size):
            # A phrase does not run from one value of a field into the next.
            sentences = sentencex.segment("en", document.text) if with_sentences else [document.text]
            whole.add_document(self._entry(number, sentences))
            for sentence in filter(str.strip, sentences) if with_sentences else ():
                parts.add_document(self._entry(number, [sentence]))
        for index, writer in ((self.whole, whole), (self.sentences, parts)):
            writer.commit()
            writer.wait_merging_threads()
            index.reload()
        self.size += len(documents)
        self._searchers = self.whole.searcher(), self.sentences.searcher()

    @staticmethod
    def _entry(number: int, texts: list[str]) -> tantivy.Document:
        entry = tantivy.Document()
        entry.add_unsigned("number", number)
        for text in texts:
            entry.add_text("text", text)
        return entry

    def top(self, query: str) -> list[Any]:
        hits: list[Any] = self._searchers[0].search(self.whole.parse_query(query, ["text"]), 10, count=False).hits
        return hits

    def count(self, phrase: str) -> int:
        found: Any = self._searchers[0].search(self.whole.parse_query(phrase, ["text"]), 1)
        return int(found.count)

    def topic(self, topic: list[list[Leaf]]) -> Any:
        """A subtopic is one query of each index, for its best constant score. Tantivy has no minimum, so numpy has."""
        parts = np.zeros((len(topic), self.size))
        for part, leaves in zip(parts, topic, strict=True):
            for searcher, kinds in zip(self._searchers, (("word", "adj"), ("with",)), strict=True):
                scored = [
                    Query.const_score_query(self._leaf(kind, words), cf) for kind, words, cf in leaves if kind in kinds
                ]
                # A boolean query would add the scores up.
                query = Query.disjunction_max_query(scored)
                total: Any = searcher.search(query, 1)
                if hits := searcher.search(query, max(1, total.count), count=False).hits:
                    scores, places = zip(*hits, strict=True)
                    np.maximum.at(part, np.array(searcher.fast_field_values("number", list(places))), scores)
        return np.maximum(np.minimum(parts[0], parts[1]), 0.8 * np.minimum(parts[2], np.maximum(parts[3], parts[4])))

    def _leaf(self, kind: str, words: tuple[str, ...]) -> Query:
        schema, stems = (self.sentences if kind == "with" else self.whole).schema, stemmed(words)
        if kind == "adj":
            return Query.phrase_query(schema, "text", list(stems))
        terms = [Query.term_query(schema, "text", stem, "basic") for stem in stems]
        return terms[0] if kind == "word" else Query.boolean_query([(Occur.Must, term) for term in terms])


class Bm25s:
    def __init__(self, texts: list[str]) -> None:
        self._tokens = partial(
            bm25s.tokenize, stopwords="en_plus", stemmer=Stemmer.Stemmer("english"), show_progress=False
        )
        self._model = bm25s.BM25()
        self._model.index(self._tokens(texts), show_progress=False)

    def top(self, queries: list[str], top: int) -> tuple[Any, Any]:
        """The numbers and scores of each query's best documents."""
        numbers, scores = self._model.retrieve(self._tokens(queries), k=top, show_progress=False)
        return numbers, scores


def _each(work: Callable[[Any], Any], inputs: Sequence[Any], repeats: int = 3) -> tuple[float, list[Any]]:
    seconds, results = best(lambda: [work(own) for own in inputs], repeats)
    return seconds / len(inputs), results


def speed(size: int, seed: int) -> Iterator[object]:
    language = Language(seed)
    documents = language.documents(size)
    yield f"{size:,} generated documents, {sum(len(own.text) for own in documents) / 1e6:.0f} MB"
    with TemporaryDirectory() as scratch:
        folders = (Path(scratch, str(number)) for number in count())
        index_documents(documents[:10], next(folders))
        seconds, ours = best(lambda: index_documents(documents, next(folders)), 2)
        theirs, peer = best(lambda: Tantivy(next(folders), documents), 2)
        yield Row("Index, with sentence scope", seconds, "tantivy", theirs, 1.5)
        theirs, _ = best(lambda: Tantivy(next(folders), documents, with_sentences=False), 1)
        yield Row("  beside tantivy without it", seconds, "tantivy", theirs)
        theirs, sparse = best(lambda: Bm25s([own.text for own in documents]), 1)
        yield Row("  beside bm25s, which keeps no positions or text", seconds, "bm25s", theirs)
        yield from _ranked(language, ours, peer, sparse)
        yield from _matched(language, ours, peer)
        yield from _added(language, ours, peer)


def _ranked(language: Language, ours: Collection, peer: Tantivy, sparse: Bm25s) -> Iterator[object]:
    queries = [" ".join(language.draw(size, _COMMONEST)) for size in language.chance.integers(2, 9, QUERIES).tolist()]
    search = ours.searcher("bm25").search
    first, their_first = _each(search, queries, 1)[0], _each(peer.top, queries, 1)[0]
    seconds, hits = _each(search, queries)
    theirs, _ = _each(peer.top, queries)
    yield Row("Top 10 by BM25, 2 to 8 words", seconds, "tantivy", theirs, 2)
    yield Row("  the first time for both, with nothing at hand", first, "tantivy", their_first)
    theirs, (_, scores) = best(lambda: sparse.top(queries, 10), 3)
    pairs = zip(hits, scores, strict=True)
    agree(all(np.allclose([hit.score for hit in own], other[: len(own)], 1e-3) for own, other in pairs), True, "BM25")
    yield Row("  beside bm25s", seconds, "bm25s", theirs / len(queries))
    long = [" ".join(language.draw(12)) for _ in range(QUERIES // 4)]
    seconds, _ = _each(search, long)
    yield Row("Top 10 by BM25, 12 words with the commonest", seconds, "tantivy", _each(peer.top, long)[0], 2)
    short = [" ".join(query.split()[: 1 + at % 3]) for at, query in enumerate(queries)]
    yield Row("Top 10 by BM25, 1 to 3 words", _each(search, short)[0], "tantivy", _each(peer.top, short)[0])
    yield f"Top 10 by the default model: {duration(_each(ours.search, queries[:20], 2)[0])}"


def _matched(language: Language, ours: Collection, peer: Tantivy) -> Iterator[object]:
    topics = [language.topic() for _ in range(5)]
    seconds, hits = _each(partial(ours.topic, name="whole"), [loads(topic_rules(topic)) for topic in topics])
    theirs, scores = _each(peer.topic, topics)
    agree(all(np.allclose(own.scores, other) for own, other in zip(hits, scores, strict=True)), True, "topics")
    yield Row("A topic of 50 leaves, over all documents", seconds, "tantivy", theirs, 3)
    phrases = ['"{} {}"'.format(*language.draw(2)) for _ in range(QUERIES)]
    seconds, counts = _each(lambda own: int(np.count_nonzero(matches(ours.index, parse_stairs(own)))), phrases)
    theirs, expected = _each(peer.count, phrases)
    agree(counts, expected, "phrases")
    yield Row("Count the documents with a phrase", seconds, "tantivy", theirs, 0.5)


def _added(language: Language, ours: Collection, peer: Tantivy) -> Iterator[object]:
    more = language.documents(ADDED, len(ours))
    query = more[-1].text.split(".")[0].replace(",", "")

    def add_and_search() -> str:
        return index_documents(more, ours.index.folder).search(query, "bm25")[0].id

    def peer_adds() -> None:
        peer.add(more)
        peer.top(query)

    seconds, found = best(add_and_search, 1)
    agree(found, more[-1].id, "added documents")
    yield Row(f"Add {ADDED:,} documents and search (target 0.3 s)", seconds, "tantivy", best(peer_adds, 1)[0])
