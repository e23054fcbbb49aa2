"""A query's file: its words, the documents judged for it, and the weights that were learned from them."""

from __future__ import annotations

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from rulewright.documents.errors import DocumentError
from rulewright.documents.feedback.rocchio import moved
from rulewright.documents.index import Index
from rulewright.documents.ledger import Kind, Ledger
from rulewright.documents.search import Terms, read_query
from rulewright.documents.significance import spelling
from rulewright.errors import Place, Problem
from rulewright.text.words import words

SUFFIX = ".query"
_LONGEST_NAME = 48
_VERDICTS = {True: "relevant", False: "irrelevant"}
_KIND = Kind(
    "query",
    1,
    ("ask WORDS...", "relevant DOCUMENT...", "irrelevant DOCUMENT...", "weight WORD NUMBER"),
    """\
A search for these words uses the weights below. A weight that you add or edit is kept when the others
are learned again. A weight of 0 keeps a word out, and one below 0 counts against a document.""",
)


class Judged(NamedTuple):
    """A query, and by their numbers in the index the documents that were judged for it."""

    words: str
    relevant: list[int]
    irrelevant: list[int]


class LearnedQuery:
    def __init__(self, index: Index, path: Path, asked: str | None = None) -> None:
        """Without `asked`, the file must exist. Nothing is written before `save`."""
        self.index, self.path = index, path
        self._ledger = Ledger(path, _KIND, must_exist=asked is None)
        if asked is not None and not self._ledger.entries("ask"):
            self._ledger.add("ask", " ".join(asked.split()))
        self.words = " ".join(field for entry in self._ledger.entries("ask") for field in entry.fields)
        if not words(self.words):
            raise DocumentError(
                Problem("there is no query here", Place(str(path)), 'add a line like: ask "wing flutter"')
            )
        self._weights()  # Any mistake is told now, before something is written.

    @classmethod
    def asked(cls, index: Index, text: str) -> LearnedQuery:
        """The index's own file for these words, whatever their letter case and punctuation. It may not exist yet."""
        name = "-".join(words(text)).replace("'", "")
        if not name:
            raise DocumentError(Problem("there is no word in the query"))
        if len(name) > _LONGEST_NAME or not name.isascii():
            name = f"{name[:_LONGEST_NAME]}-{sha256(name.encode()).hexdigest()[:8]}"
        return cls(index, index.learned(name + SUFFIX), text)

    # ---- Judgements

    @property
    def marks(self) -> dict[str, bool]:
        """Whether each judged document is relevant, by its id. Of two lines for one document, the later counts."""
        entries = self._ledger.entries(*_VERDICTS.values())
        return {id_: entry.verb == _VERDICTS[True] for entry in entries for id_ in entry.fields}

    @property
    def judged(self) -> Judged:
        """A document that has left the index is passed over, and counts again if it comes back."""
        found = [(self.index.numbers[id_], mark) for id_, mark in self.marks.items() if id_ in self.index.numbers]
        return Judged(self.words, *([number for number, mark in found if mark is own] for own in (True, False)))

    def mark(self, id_: str, is_relevant: bool | None) -> None:
        """None takes a judgement back."""
        for entry in self._ledger.entries(*_VERDICTS.values()):
            if id_ in entry.fields:
                rest = [other for other in entry.fields if other != id_]
                self._ledger.replace([entry], entry.verb, [rest] * bool(rest))
        if is_relevant is not None:
            self._ledger.add(_VERDICTS[is_relevant], id_)

    # ---- Weights

    @property
    def is_learned(self) -> bool:
        return bool(self._weights())

    @property
    def asked_for(self) -> Terms:
        return read_query(self.index, self.words).terms

    def weighted(self, terms: Terms) -> dict[str, float]:
        """What to search with. A person's weights come before learned ones, and those before the plain terms."""
        found = dict(terms)
        if learned := self._weights(learned=True):
            # A term that a thesaurus has added, or that no document had, counts for as much as the lightest other.
            found = dict.fromkeys(found, min(filter(None, learned.values()), default=1.0)) | learned
        return {stem: weight for stem, weight in (found | self._weights(learned=False)).items() if weight}

    def _weights(self, learned: bool | None = None) -> dict[str, float]:
        found: dict[str, float] = {}
        for entry in self._ledger.entries("weight"):
            stems = self.index.stems(entry.fields[0])
            if not stems:
                raise entry.mistake("there is no word in this", at=0)
            if learned in (None, entry.is_learned):
                found |= dict.fromkeys(stems, entry.number(1, -1000, 1000))
        return found

    def improve(self) -> None:
        """Learn the weights afresh from all the judgements, so that their order makes no difference."""
        _, relevant, irrelevant = self.judged
        self._learn(moved(self.index, self.asked_for, relevant, irrelevant) if relevant or irrelevant else {})

    def forget(self) -> None:
        """Drop the learned weights. The judgements stay."""
        self._learn({})

    def _learn(self, weights: Mapping[str, float]) -> None:
        theirs = self._weights(learned=False)
        lines = ((spelling(self.index, stem), f"{own:.3f}") for stem, own in weights.items() if stem not in theirs)
        self._ledger.renew("weight", lines)

    def save(self) -> None:
        self._ledger.save()


def learned_queries(index: Index) -> list[LearnedQuery]:
    """Those that the index keeps."""
    return [LearnedQuery(index, path) for path in sorted(index.learned(SUFFIX).parent.glob(f"*{SUFFIX}"))]
