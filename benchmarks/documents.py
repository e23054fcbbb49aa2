"""python -m benchmarks.documents [PART ...] [--data DIR]"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.documents_speed import Bm25s, speed
from rulewright.api.documents import RUN_DEPTH, Collection, measure
from rulewright.api.indexing import index_documents
from rulewright.documents.reading import Document
from rulewright.documents.reading.queries import read_queries
from rulewright.documents.runs import Judgements, Run, read_judgements

TARGETS = {"cranfield": 0.370, "med": 0.650, "cisi": 0.270}
MODELS = ("bm25", "cosine", "spread")
PARTS = ("quality", "speed")
_KNOWN_ITEMS = 300


def _peer_run(collection: Collection, queries: dict[str, str]) -> Run:
    peer, ids = Bm25s([document.whole for document in collection]), collection.index.ids
    found = zip(queries, *peer.top(list(queries.values()), min(RUN_DEPTH, len(ids))), strict=True)
    return {
        query: {ids[number]: float(score) for number, score in zip(numbers, scores, strict=True) if score > 0}
        for query, numbers, scores in found
    }


def _compared(name: str, collection: Collection, queries: dict[str, str], judgements: Judgements) -> str:
    queries = {id_: text for id_, text in queries.items() if id_ in judgements}
    runs = [_peer_run(collection, queries), *(collection.run(queries, model, syntax="words") for model in MODELS)]
    scores = [measure(run, judgements, "MAP")["MAP"] for run in runs]
    verdict = _verdict(scores[-1], TARGETS[name]) if name in TARGETS else ""
    return f"{name:<24}" + "".join(f"{score:>8.3f}" for score in scores) + verdict


def _verdict(score: float, target: float) -> str:
    return f"  target {target:.3f}: {'met' if score >= target else 'MISSED'}"


def quality(data: Path, scratch: Path) -> Iterator[str]:
    """Every folder in BEIR's layout is scored, and then again with each title as the query for its own text."""
    yield f"{'MAP at depth 1,000':<24}" + "".join(f"{name:>8}" for name in ("bm25s", *MODELS))
    for folder in sorted(file.parent for file in data.glob("*/corpus.jsonl")):
        name, collection = folder.name, index_documents(folder / "corpus.jsonl", scratch / folder.name)
        qrels = folder / "qrels.tsv" if (folder / "qrels.tsv").exists() else folder / "qrels" / "test.tsv"
        yield _compared(name, collection, read_queries(folder / "queries.jsonl"), read_judgements(qrels))
        if titled := [own for own in collection if own.title and own.text.removeprefix(own.title).strip()]:
            bare = index_documents(
                [Document(own.id, own.text.removeprefix(own.title)) for own in titled], scratch / f"{name}-bare"
            )
            titles = {own.id: own.title for own in titled[:: max(1, len(titled) // _KNOWN_ITEMS)]}
            yield _compared(f"{name}, known items", bare, titles, {id_: {id_: 1} for id_ in titles})
    if (smart := data / "cisi" / "smart").is_dir():
        collection, queries = index_documents(smart / "CISI.ALL", scratch / "smart"), read_queries(smart / "CISI.BLN")
        judgements = {id_: own for id_, own in read_judgements(smart / "CISI.REL").items() if id_ in queries}
        strict, graded = (
            measure(collection.run(queries, model), judgements, "MAP")["MAP"] for model in ("bm25", "pnorm")
        )
        yield f"CISI's Boolean queries: strict, by BM25, {strict:.3f}; p-norm {graded:.3f}{_verdict(graded, 0.21)}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores and times document search beside bm25s and tantivy.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--data", type=Path, default=os.environ.get("RULEWRIGHT_DATA"), help="judged collections")
    parser.add_argument("--documents", type=int, default=100_000, help="how many to generate for timing")
    parser.add_argument("--seed", type=int, default=0, help="chooses the generated documents and queries")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    parts, data = arguments.parts or PARTS, arguments.data or Path()
    data = data / "text" if (data / "text").is_dir() else data
    if "quality" in parts and not any(data.glob("*/corpus.jsonl")):
        parser.error("--data must name a folder of collections, each with corpus.jsonl, queries.jsonl and qrels.tsv")
    with TemporaryDirectory() as scratch:
        for line in quality(data, Path(scratch)) if "quality" in parts else ():
            print(line, flush=True)
    for row in speed(arguments.documents, arguments.seed) if "speed" in parts else ():
        print(row, flush=True)


if __name__ == "__main__":
    main()
