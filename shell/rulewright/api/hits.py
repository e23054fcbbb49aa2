"""The documents that a search found, and why."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol, overload

import numpy as np

from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.reading import Document
from rulewright.documents.search import Query, best
from rulewright.documents.search.contexts import Context, Piece, excerpt, in_context
from rulewright.documents.search.matching import matches
from rulewright.documents.search.queries import query_notes
from rulewright.errors import Span, counted
from rulewright.explain.steps import Status, Step
from rulewright.language.printer import render
from rulewright.text.marks import marked_searches, marked_stems


class Reasons(Protocol):
    name: str
    influences: list[str]

    @property
    def notes(self) -> list[str]: ...

    def marks(self, document: Document) -> list[Span]:
        """Where the words that count stand in `document.whole`."""

    def how(self, hit: Hit) -> Step: ...


class Hit:
    """One document, with its score. The rest is worked out when it is asked for."""

    def __init__(self, index: Index, number: int, score: float, reasons: Reasons) -> None:
        self._index, self.number, self.score, self._reasons = index, number, score, reasons

    def __repr__(self) -> str:
        return f"<Hit {self.id!r}: {self.score:.4g}>"

    @property
    def id(self) -> str:
        segment, at = self._index.locate(self.number)
        return segment.ids[at]

    @cached_property
    def document(self) -> Document:
        return self._index.document(self.number)

    @cached_property
    def marks(self) -> list[Span]:
        """Where the words that count stand in `document.whole`."""
        return self._reasons.marks(self.document)

    @property
    def words(self) -> list[str]:
        """The marked words and phrases, as the document spells them."""
        whole = self.document.whole
        return list(dict.fromkeys(" ".join(whole[start:end].split()) for start, end in self.marks))

    @property
    def heading(self) -> list[Piece]:
        """The title, with its marked words."""
        title = self.document.title
        return excerpt(title, [mark for mark in self.marks if mark[1] <= len(title)])

    @property
    def excerpt(self) -> list[Piece]:
        """The most telling stretch of the text, with its marked words."""
        skipped = len(self.document.whole) - len(self.document.text)
        marks = [(start - skipped, end - skipped) for start, end in self.marks if start >= skipped]
        return excerpt(self.document.text, marks)

    @property
    def contexts(self) -> list[Context]:
        """Key word in context: each marked word, with what stands before and after it."""
        return list(in_context(self.document.whole, self.marks))

    def how(self) -> Step:
        """How it came by its score."""
        return self._reasons.how(self)

    def to_dict(self) -> dict[str, Any]:
        document, shown = self.document, "".join(piece.text for piece in self.excerpt)
        return {
            "id": document.id,
            "score": self.score,
            "title": document.title,
            "excerpt": shown,
            "words": self.words,
            "fields": dict(document.fields),
        }


class Hits(Sequence[Hit]):
    """The best documents, best first."""

    def __init__(
        self,
        index: Index,
        scores: Array | Callable[[], Array],
        top: int,
        reasons: Reasons,
        leaders: tuple[Array, Array] | None = None,
    ) -> None:
        """`leaders` are the best documents and their scores, if these are known already.

        Scores that can be worked out again are not kept, so that many results take little memory.
        """
        if top < 0:
            raise DocumentError(f"top cannot be {top}")
        self._index, self._scores, self._reasons = index, scores, reasons
        if leaders is None:
            every = scores() if callable(scores) else scores
            self.total = int(np.count_nonzero(every > 0))
            leaders = (numbers := best(every, top)), every[numbers].astype(float)
        found = zip(leaders[0].tolist(), leaders[1].tolist(), strict=True)
        self._hits = [Hit(index, number, score, reasons) for number, score in found]

    @cached_property
    def total(self) -> int:
        """How many documents match at all."""
        return int(np.count_nonzero(self.scores > 0))

    @cached_property
    def scores(self) -> Array:
        """One for every document, in the order of the collection."""
        return self._scores() if callable(self._scores) else self._scores

    @overload
    def __getitem__(self, at: int) -> Hit: ...
    @overload
    def __getitem__(self, at: slice) -> list[Hit]: ...
    def __getitem__(self, at: int | slice) -> Hit | list[Hit]:
        return self._hits[at]

    def __len__(self) -> int:
        return len(self._hits)

    def __repr__(self) -> str:
        return repr(self._hits)

    @property
    def notes(self) -> list[str]:
        """What was assumed."""
        return self._reasons.notes + self.influences

    @property
    def influences(self) -> list[str]:
        """The learned files that had a say."""
        return self._reasons.influences

    @property
    def name(self) -> str:
        """What a run calls the search: the topic, or 1 for a query."""
        return self._reasons.name

    def about(self, id_: str) -> Hit:
        """Any document of the collection, found or not, so that it can be asked `how`."""
        number = self._index.number(id_)
        return Hit(self._index, number, float(self.scores[number]), self._reasons)


class QueryReasons:
    def __init__(self, index: Index, query: Query, influences: Sequence[str] = ()) -> None:
        self._index, self._query, self.name, self.influences = index, query, "1", list(influences)

    @property
    def notes(self) -> list[str]:
        return query_notes(self._index, self._query)

    def marks(self, document: Document) -> list[Span]:
        query, language = self._query, self._index.language
        if query.search is not None and (found := marked_searches(document.whole, [query.search], language)):
            return found
        return marked_stems(document.whole, {stem for stem, weight in query.terms.items() if weight > 0}, language)

    def how(self, hit: Hit) -> Step:
        index, steps = self._index, []
        asked = set(index.stems(self._query.text))
        if (search := self._query.search) is not None:
            fits = matches(index, search)[hit.number]
            claim = f"{'matches' if fits else 'does not match'} {render(search)}"
            steps.append(Step(claim, status=Status.HOLDS if fits else Status.FAILS))
        for stem in self._query.terms:
            documents, counts = index.postings(stem)
            count, note = int(counts[documents == hit.number].sum()), f"in {counted(len(documents), 'document')}"
            claim = f"has {index.form(stem)} {counted(count, 'time')}" if count else f"lacks {index.form(stem)}"
            if count or stem in asked:
                steps.append(Step(claim, note, Status.HOLDS if count else Status.FAILS))
        if hit.score > 0 and self._query.search is None and all(step.status is Status.FAILS for step in steps):
            steps.append(Step("shares other words with the documents that match best", status=Status.REMARK))
        return Step(f"scores {hit.score:.4g}", status=Status.HOLDS if hit.score > 0 else Status.FAILS, children=steps)
