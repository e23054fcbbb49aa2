"""A collection of documents, and the ways to search it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from rulewright.api.hits import Hits
from rulewright.api.reasons import TopicReasons
from rulewright.api.searching import Method, Searcher
from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Index, open_index
from rulewright.documents.reading import Document
from rulewright.documents.runs import Judgements, Run, read_judgements, read_run
from rulewright.documents.search import DEFAULT_MODEL
from rulewright.documents.search.contexts import Entry, rotations
from rulewright.errors import Place, Problem, listing, suggest
from rulewright.files import StrPath

if TYPE_CHECKING:
    from rulewright.api.indexing import IndexingReport
    from rulewright.api.knowledge_base import KnowledgeBase

RUN_DEPTH = 1000


class Ranked(Run):
    """For each query, by its id, the scores of its best documents, best first."""

    notes: list[str]
    """What was assumed."""


class Collection:
    """Made by `index_documents` or `open_collection`. It stays as it was, whatever is indexed afterwards."""

    def __init__(self, index: Index, report: IndexingReport | None = None) -> None:
        self.index, self.report = index, report
        """`report` says how the indexing went, if it has just been done."""

    def __repr__(self) -> str:
        return f"<Collection {self.index.folder.name!r}: {len(self):,} documents>"

    def __len__(self) -> int:
        return len(self.index)

    def __iter__(self) -> Iterator[Document]:
        return iter(self.index)

    def __contains__(self, id_: object) -> bool:
        return id_ in self.index.numbers

    def __getitem__(self, id_: str) -> Document:
        return self.index.document(self.index.number(str(id_)))

    def search(self, query: str, model: str = DEFAULT_MODEL, top: int = 10, **method: Any) -> Hits:
        """The best documents for plain words or a STAIRS query. The keywords are the flags of `rulewright search`."""
        return self.searcher(model, **method).search(query, top)

    def searcher(self, model: str = DEFAULT_MODEL, **method: Any) -> Searcher:
        """What answers one query after another with the same keywords, and reads any thesaurus only once."""
        return Searcher(self.index, Method.of({"model": model, **method}))

    def topic(self, kb: KnowledgeBase | StrPath, name: str | None = None, top: int = 10, **reading: Any) -> Hits:
        """The documents in which a topic holds, by its certainty. `reading` is for fields, as for a table."""
        from rulewright.api.knowledge_base import KnowledgeBase, load
        from rulewright.documents.search.topics import Topic
        from rulewright.tables.reading import Reading

        program = (kb if isinstance(kb, KnowledgeBase) else load(kb)).program
        topic = Topic(self.index, program, name, Reading.of(reading, "name", "top"))
        return Hits(self.index, topic.scores(), top, TopicReasons(topic))

    def run(
        self,
        queries: Mapping[str, str] | StrPath,
        model: str = DEFAULT_MODEL,
        top: int = RUN_DEPTH,
        progress: Callable[[float], None] = lambda share: None,
        **method: Any,
    ) -> Ranked:
        """Answer many queries, given by their ids or in a file."""
        from rulewright.documents.reading.queries import read_queries

        searcher, run = self.searcher(model, **method), Ranked()
        texts = queries if isinstance(queries, Mapping) else read_queries(queries)
        asked = {str(id_): searcher.read(text, f"query {id_}") for id_, text in texts.items()}
        strict = [id_ for id_, query in asked.items() if query.search is not None]
        informed = []
        for id_, query in asked.items():
            hits = searcher.search(query, top)
            run[id_] = {self.index.ids[hit.number]: hit.score for hit in hits}
            informed += [id_] * bool(hits.influences)
            progress(len(run) / len(asked))
        run.notes = []
        if 0 < len(strict) < len(asked):
            run.notes.append(f"Read as STAIRS, and the rest as plain words: {listing(strict)}. See --syntax.")
        if informed:
            run.notes.append(f"What the index has learned had a say in: {listing(informed)}. See --no-learned.")
        return run

    def discrimination(self) -> dict[str, float]:
        """Each word's discrimination value, from the best discriminator down. Stop words are left out."""
        from rulewright.documents.search.weighting import discrimination_values

        index, values = self.index, discrimination_values(self.index)
        terms = (term for term in (-values).argsort(kind="stable").tolist() if not index.is_stop[term])
        return {index.form(index.vocabulary[term]): float(values[term]) for term in terms}

    def precis(self, field: str, hits: Hits | None = None) -> dict[Entry, list[str]]:
        """A PRECIS index of the subjects in a field, in alphabetical order, with the ids under each entry."""
        from rulewright.language.spelling import fold

        entries: dict[Entry, list[str]] = {}
        names: dict[str, str] = {}
        for document in self if hits is None else (hit.document for hit in hits):
            names |= {fold(name): name for name in document.fields}
            for subject in (value for name, value in document.fields.items() if fold(name) == fold(field)):
                for entry in (entry for part in subject.replace("\n", "|").split("|") for entry in rotations(part)):
                    entries.setdefault(entry, []).append(document.id)
        if hits is None and fold(field) not in names:
            place = Place(str(self.index.folder))
            raise DocumentError(Problem(f"no document has a field {field}", place, suggest(field, names.values())))
        return dict(sorted(entries.items(), key=lambda item: (item[0].lead.casefold(), item[0])))


def open_collection(path: StrPath) -> Collection:
    """Open an index for searching."""
    return Collection(open_index(path))


def measure(run: Run | StrPath, judgements: Judgements | StrPath, *names: str) -> dict[str, float]:
    """The mean of each measure over the judged queries: by default MAP, nDCG@10, P@10, R@100, precision and recall."""
    from rulewright.documents import measures

    scores = run if isinstance(run, dict) else read_run(run)
    grades = judgements if isinstance(judgements, dict) else read_judgements(judgements)
    return measures.means(measures.measure(scores, grades, names or measures.USUAL_MEASURES))
