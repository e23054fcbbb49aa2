"""python -m benchmarks.thesauri [--data DIR] [--documents N]"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx
import numpy as np

from benchmarks.timing import Row, agree, best, duration
from rulewright.api.documents import measure
from rulewright.api.indexing import index_documents
from rulewright.api.terms import assign_terms
from rulewright.api.thesauri import build_thesaurus, merge_thesauri, read_thesaurus, save_thesaurus
from rulewright.documents.index.arrays import Array
from rulewright.documents.runs import read_judgements
from rulewright.documents.thesaurus.assigning import marks, matrix
from rulewright.documents.thesaurus.matcher import ROOT, Matcher
from rulewright.documents.thesaurus.model import Thesaurus
from rulewright.documents.thesaurus.queries import ConceptQuery

_TERMS_OF_DOCUMENT, _TERMS_OF_QUERY = 10, 3


def merging(first: Path, second: Path, scratch: Path) -> Iterator[str]:
    """Nothing is in the cache yet."""

    def work() -> int:
        merged, _ = merge_thesauri(first, second)
        save_thesaurus(merged, scratch / "merged.kb")
        return len(merged.concepts)

    seconds, concepts = best(work, 1)
    yield f"Read, merge and write two editions of MeSH, {concepts:,} concepts: {duration(seconds)}"


def matching(mesh: Thesaurus, size: int) -> Iterator[Row]:
    """The documents' concepts are drawn at random. The peer also searches the graph only once for each query term."""
    chance, names = np.random.default_rng(0), list(mesh.concepts)
    rows = np.repeat(np.arange(size), _TERMS_OF_DOCUMENT)
    documents = marks(matrix(rows, chance.integers(len(names), size=len(rows)), size, len(names)))
    asked = [names[number] for number in chance.choice(len(names), _TERMS_OF_QUERY, replace=False)]
    matcher, query = Matcher(mesh), ConceptQuery((frozenset((name, True) for name in asked),))
    graph = networkx.Graph([(name, up) for name, own in mesh.concepts.items() for up in own.parents])
    graph.add_edges_from((name, ROOT) for name in mesh.tops)

    def peer() -> list[Array]:
        lengths = [networkx.single_source_shortest_path_length(graph, name) for name in asked]
        d, n, m = np.array([[own[name] for own in lengths] for name in names]), np.diff(documents.indptr), len(asked)
        distance = documents @ d.sum(axis=1) / (m * n)
        relevance = documents @ (1 / (1 + d)).sum(axis=1) / (np.minimum(m, n) + (m * n - np.minimum(m, n)) / 2)
        return [distance, relevance]

    ours, found = best(lambda: matcher.closeness(query, documents))
    theirs, expected = best(peer)
    agree(np.allclose(found, expected), True, "the Matcher")
    yield Row(f"DISTANCE and RELEVANCE of {size:,} documents", ours, "networkx", theirs)


def medical(mesh: Thesaurus, folder: Path, scratch: Path) -> Iterator[str]:
    collection = index_documents(folder / "corpus.jsonl", scratch / "med")
    texts = [document.whole for document in collection] * 20
    size = sum(map(len, texts)) / 1e6
    yield f"Assign MeSH terms to {size:.0f} MB of abstracts: {duration(best(lambda: assign_terms(mesh, texts), 1)[0])}"
    yield f"Build a thesaurus from them: {duration(best(lambda: build_thesaurus(texts), 1)[0])}"
    judgements, built = read_judgements(folder / "qrels.tsv"), build_thesaurus(collection, terms=5000)
    for name, model, settings in (
        ("bm25", "bm25", {"syntax": "words"}),
        ("bm25, exploded in MeSH", "bm25", {"syntax": "words", "thesaurus": mesh, "explode": True}),
        ("DISTANCE in MeSH", "distance", {"thesaurus": mesh}),
        ("RELEVANCE in MeSH", "relevance", {"thesaurus": mesh}),
        ("RELEVANCE in 5,000 built terms", "relevance", {"thesaurus": built}),
    ):
        run = collection.run(folder / "queries.jsonl", model, **settings)
        yield f"MAP on MED, {name}: {measure(run, judgements, 'MAP')['MAP']:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Times work with thesauri, and scores ranking by them.")
    parser.add_argument("--data", type=Path, default=os.environ.get("RULEWRIGHT_DATA"), help="holds text/thesauri")
    parser.add_argument("--documents", type=int, default=100_000)
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("name a folder with text/thesauri and text/med, in --data or RULEWRIGHT_DATA")
    first, second = (arguments.data / "text" / "thesauri" / name for name in ("mtrees2015.txt", "mtrees2019.bin"))
    with TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        print(*merging(first, second, Path(scratch)), flush=True)
        mesh = read_thesaurus(first)
        for line in (
            *matching(mesh, arguments.documents),
            *medical(mesh, arguments.data / "text" / "med", Path(scratch)),
        ):
            print(line, flush=True)


if __name__ == "__main__":
    main()
