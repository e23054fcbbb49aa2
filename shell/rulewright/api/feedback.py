"""Learns from documents that a reader has judged: a query's weights, documents' descriptions, and a topic's rules."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rulewright.api.documents import Collection
from rulewright.api.hits import Hit, Hits
from rulewright.api.knowledge_base import KnowledgeBase, load, loads
from rulewright.api.revised import Revised
from rulewright.documents.errors import DocumentError
from rulewright.documents.feedback import Descriptions, Judged, LearnedQuery, learned_queries
from rulewright.documents.feedback.naming import topic_name
from rulewright.documents.runs import Judgements, escaped, read_judgements, with_escaped_ids
from rulewright.errors import Problem, listing
from rulewright.files import StrPath
from rulewright.knowledge.loader import load_program

TOPIC_LEARNER = "id3"
"""Its rules name few words, which suits the few documents that anyone judges."""


class Feedback:
    """One query, with what has been judged and learned for it. Each change is written to its file at once."""

    def __init__(self, collection: Collection, words: str | None = None, file: StrPath | None = None) -> None:
        """By default the file is the index's own for these words, which every later search for them uses."""
        self._collection, self._index = collection, collection.index
        if file is None:
            self._open = partial(LearnedQuery.asked, self._index, words or "")
        else:
            self._open = partial(LearnedQuery, self._index, Path(file), words)
        self.query = self._open()
        self.words = " ".join(words.split()) if words else self.query.words
        """As given. Queries that differ only in quotes and parentheses share a file, but not their results."""
        if file is not None and words is not None and self._index.stems(words) != self._index.stems(self.query.words):
            hint = "leave out the words, or name another file"
            raise DocumentError(Problem(f'{file} is for the query "{self.query.words}"', hint=hint))

    def judge(self, relevant: Iterable[str] = (), irrelevant: Iterable[str] = (), unmark: Iterable[str] = ()) -> None:
        """Documents go by their ids. To `unmark` one takes its judgement back."""
        marks: dict[str, bool | None] = {}
        self.query = self._open()  # An editor or another reader may have changed the file.
        for ids, verdict in ((relevant, True), (irrelevant, False), (unmark, None)):
            for id_ in map(str, [ids] if isinstance(ids, str) else ids):
                if verdict is not None or id_ not in self.query.marks:
                    self._index.number(id_)
                if marks.setdefault(id_, verdict) is not verdict:
                    raise DocumentError(f"document {id_} is judged in two ways at once")
        for id_, verdict in marks.items():
            self.query.mark(id_, verdict)
        if marks:
            self.query.save()

    def improve(self) -> None:
        """Move the weights towards the relevant documents, and away from the others."""
        self.query = self._open()
        if not any(self.query.judged[1:]) and not self.query.is_learned:
            raise self._unjudged("no document has been judged")
        self.query.improve()
        self.query.save()

    def forget(self) -> None:
        """Drop the learned weights. The judgements, and weights that a person wrote, stay."""
        self.query = self._open()
        if self.query.is_learned:
            self.query.forget()
            self.query.save()

    @property
    def weights(self) -> dict[str, float]:
        """By word, the heaviest first."""
        terms = sorted(self.query.weighted(self.query.asked_for).items(), key=lambda item: -item[1])
        return {self._index.form(stem): weight for stem, weight in terms}

    def search(self, top: int = 10, **method: Any) -> Hits:
        """The keywords are those of `Collection.search`."""
        learned = self.query.path if self.query.path.exists() else True
        return self._collection.search(self.words, top=top, learned=learned, **method)

    def unjudged(self, top: int = 10, **method: Any) -> list[Hit]:
        """The best documents that have not been judged."""
        marks = self.query.marks
        return [hit for hit in self.search(top + len(marks), **method) if hit.id not in marks][:top]

    def topic(
        self,
        name: str | None = None,
        into: KnowledgeBase | StrPath | None = None,
        learner: str = TOPIC_LEARNER,
        seed: int = 0,
        **options: Any,
    ) -> KnowledgeBase:
        """Induce rules for a topic. With `into`, the result is that knowledge base with them. Nothing is written."""
        from rulewright.api.learning import check_folds, make_learner
        from rulewright.authoring.learning.learned import origin
        from rulewright.authoring.topics import with_topic
        from rulewright.documents.feedback.induction import induce
        from rulewright.learners.writing import name_of

        check_folds(0, seed)
        method, judged = make_learner(learner, options)[0], self.query.judged
        if not judged.relevant:
            raise self._unjudged("no document has been judged relevant")
        if not (clues := induce(self._index, judged, method, seed)):
            raise DocumentError(Problem("no word tells the relevant documents from the others", hint="judge some more"))
        name = name.strip() if name and name.strip() else topic_name(judged.words)
        original = into if into is None or isinstance(into, KnowledgeBase) else load(into)
        base = original or loads("", f"rules for {name}")
        counts = {"relevant": len(judged.relevant), "irrelevant": len(judged.irrelevant)}
        signed = origin(name_of(name), learner, self.query.path.name, {**options, "seed": seed}, counts)
        reload = partial(load_program, path=base.path, functions=base._functions)
        program = with_topic(base.program, reload, clues, signed)
        return Revised(program, original) if original else KnowledgeBase(program)

    def _unjudged(self, lack: str) -> DocumentError:
        hint = "mark some first: on the command line, with -y ID and -n ID"
        return DocumentError(Problem(f'{lack} for "{self.query.words}"', hint=hint))


def adapt_descriptions(
    collection: Collection,
    queries: Mapping[str, str] | StrPath | None = None,
    judgements: Judgements | StrPath | None = None,
    seed: int = 0,
) -> Descriptions:
    """Breed a description for each relevant document, from the index's judged queries and any given here."""
    from rulewright.documents.reading.queries import read_queries

    index = collection.index
    judged = [query.judged for query in learned_queries(index)]
    if (queries is None) != (judgements is None):
        raise DocumentError("queries and their judgements go together")
    if queries is not None and judgements is not None:
        texts = queries if isinstance(queries, Mapping) else read_queries(queries)
        grades = with_escaped_ids(judgements if isinstance(judgements, dict) else read_judgements(judgements))
        numbers = {escaped(id_): number for id_, number in index.numbers.items()}
        if grades.keys().isdisjoint(map(escaped, texts)):
            hint = f"the queries are {listing(texts, 3)}; the judgements have {listing(grades, 3)}"
            raise DocumentError(Problem("none of the queries has been judged", hint=hint))
        for id_, words in texts.items():
            found = {numbers[own]: grade for own, grade in grades.get(escaped(id_), {}).items() if own in numbers}
            judged.append(
                Judged(words, *([own for own in found if (found[own] > 0) is side] for side in (True, False)))
            )
    if not any(own.relevant for own in judged):
        raise DocumentError(Problem("none of the documents has been judged relevant", hint="judge some for a query"))
    descriptions = Descriptions(index)
    descriptions.adapt(judged, seed)
    descriptions.save()
    return descriptions
