"""python -m benchmarks.feedback [PART ...] [--data DIR]

What judging gains is measured only on what was not judged: the other documents, or other queries.
"""

from __future__ import annotations

import argparse
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.timing import duration
from rulewright.api.browsing import Browser
from rulewright.api.documents import RUN_DEPTH, Collection, measure
from rulewright.api.feedback import Feedback, adapt_descriptions
from rulewright.api.hits import Hits
from rulewright.api.indexing import index_documents
from rulewright.documents.errors import DocumentError
from rulewright.documents.reading.queries import read_queries
from rulewright.documents.runs import Judgements, Run, read_judgements
from rulewright.documents.search import DEFAULT_MODEL

JUDGED, TARGET, FOLDS = 10, 0.35, 3


class Judged(NamedTuple):
    collection: Collection
    queries: dict[str, str]
    judgements: Judgements

    def forget(self) -> None:
        rmtree(self.collection.index.learned(""), ignore_errors=True)


def _scores(hits: Hits, without: set[str]) -> dict[str, float]:
    return dict([(hit.id, hit.score) for hit in hits if hit.id not in without][:RUN_DEPTH])


def _gain(before: Run, after: Run, judgements: Judgements, target: float | None = None) -> str:
    old, new = (measure(run, judgements, "MAP")["MAP"] for run in (before, after))
    verdict = f"  target {target:+.0%}: {'met' if new / old - 1 >= target else 'MISSED'}" if target else ""
    return f"MAP {old:.3f} to {new:.3f}, {new / old - 1:+.0%}{verdict}"


def residual(own: Judged, model: str, learn: Callable[[Collection, Feedback], Hits], target: float | None) -> str:
    """The top ten are judged, and then taken out of both rankings and the judgements."""
    before, after, rest = Run(), Run(), Judgements()
    for id_, text in own.queries.items():
        feedback, grades = Feedback(own.collection, text), own.judgements[id_]
        first = feedback.search(RUN_DEPTH + JUDGED, model=model)
        seen = [hit.id for hit in first[:JUDGED]]
        relevant = [document for document in seen if grades.get(document, 0) > 0]
        feedback.judge(relevant, [document for document in seen if document not in relevant])
        before[id_] = after[id_] = _scores(first, set(seen))
        with suppress(DocumentError):  # No rule can be learned without a relevant document, so the ranking stands.
            after[id_] = _scores(learn(own.collection, feedback), set(seen))
        rest[id_] = {document: grade for document, grade in grades.items() if document not in seen}
        own.forget()
    return _gain(before, after, rest, target)


def weights(own: Judged) -> Iterator[str]:
    def improved(model: str, collection: Collection, feedback: Feedback) -> Hits:
        feedback.improve()
        return feedback.search(RUN_DEPTH + JUDGED, model=model)

    for model in ("bm25", DEFAULT_MODEL):
        yield f"weights, {model:<9}{residual(own, model, partial(improved, model), TARGET)}"


def topics(own: Judged) -> Iterator[str]:
    def by_rules(collection: Collection, feedback: Feedback) -> Hits:
        return collection.topic(feedback.topic("wanted"), "wanted", RUN_DEPTH + JUDGED)

    yield f"rules after bm25  {residual(own, 'bm25', by_rules, None)}"


def descriptions(own: Judged) -> Iterator[str]:
    """Descriptions are bred from the judgements of two thirds of the queries, and tried on the other third."""

    def run(ids: list[str]) -> Run:
        return {id_: _scores(Feedback(own.collection, own.queries[id_]).search(RUN_DEPTH), set()) for id_ in ids}

    ids = list(own.queries)
    before, after = run(ids), Run()
    for held_out in (ids[fold::FOLDS] for fold in range(FOLDS)):
        known = {id_: text for id_, text in own.queries.items() if id_ not in held_out}
        adapt_descriptions(own.collection, known, own.judgements)
        after |= run(held_out)
        own.forget()
    yield f"descriptions      {_gain(before, after, own.judgements)}"


def scale(size: int, scratch: Path) -> Iterator[str]:
    """Processor time of each step on generated documents, with nothing read beforehand."""
    from benchmarks.documents_speed import Language

    language = Language(0)
    collection = index_documents(language.documents(size), scratch / f"generated-{size}")

    def timed(work: str, step: Callable[[], object]) -> str:
        start = time.process_time()
        step()
        return f"{size:>8,} documents  {work:<46}{duration(time.process_time() - start):>10}"

    browser = Browser(collection)
    yield timed("open the network", lambda: browser.network)
    for rank in (10_000, 1000, 100, 0):
        word, browser = language.roots[rank], Browser(collection)
        yield timed(
            f"pick a word of {len(collection.index.postings(word)[0]):,} documents", partial(browser.pick, word)
        )
        if rank == 1000:
            yield timed("follow its first link", partial(browser.follow, browser.view.links[0].concept))
    yield timed("cluster", partial(getattr, browser, "clusters"))


def read_judged(folder: Path, scratch: Path) -> Judged:
    judgements = read_judgements(folder / "qrels.tsv")
    texts = read_queries(folder / "queries.jsonl")
    queries = {id_: text for id_, text in texts.items() if id_ in judgements}
    return Judged(index_documents(folder / "corpus.jsonl", scratch / folder.name), queries, judgements)


PARTS = {"weights": weights, "topics": topics, "descriptions": descriptions}


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Scores what is learned from judgements, and times links and clusters."
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}, scale; all by default")
    parser.add_argument("--data", type=Path, default=os.environ.get("RULEWRIGHT_DATA", "."), help="judged collections")
    parser.add_argument("--documents", type=int, nargs="+", default=[10_000, 100_000], help="sizes for scale")
    arguments = parser.parse_args()
    parts = arguments.parts or [*PARTS, "scale"]
    if unknown := set(parts) - {*PARTS, "scale"}:
        parser.error(f"there is no part {min(unknown)}")
    scored = [PARTS[part] for part in parts if part in PARTS]
    folders = sorted(file.parent for file in arguments.data.rglob("corpus.jsonl")) if scored else []
    if scored and not folders:
        parser.error("--data must name a folder of collections, each with corpus.jsonl, queries.jsonl and qrels.tsv")
    with TemporaryDirectory() as scratch:
        for folder in folders:
            own = read_judged(folder, Path(scratch))
            for line in (line for part in scored for line in part(own)):
                print(f"{folder.name:<12}{line}", flush=True)
        for size in arguments.documents if "scale" in parts else ():
            for line in scale(size, Path(scratch)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
