"""The words by which people have asked for a document. They help later inquirers, whose words the text may lack."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np

from rulewright.documents.feedback.gordon import POPULATION, adapted
from rulewright.documents.feedback.queries import Judged
from rulewright.documents.feedback.rocchio import profile
from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.ledger import Kind, Ledger
from rulewright.documents.search import Terms, best, read_query
from rulewright.documents.search.weighting import rarity
from rulewright.documents.significance import spelling
from rulewright.files import read_bytes
from rulewright.text.words import words as words_in

DESCRIPTIONS = "descriptions.txt"
LIFT = 1.0
"""What a description that matches a query exactly adds, as a share of the best score."""
_OWN_WORDS = 20
_KIND = Kind(
    "descriptions",
    1,
    ("describe DOCUMENT WORD...",),
    """\
A search lifts a document whose description is like the query. A line that you add or edit is kept
when the others are learned again.""",
)


class Descriptions:
    def __init__(self, index: Index) -> None:
        self.index, self.path = index, index.learned(DESCRIPTIONS)
        self._ledger = Ledger(self.path, _KIND)
        self._read()

    @classmethod
    def of(cls, index: Index) -> Descriptions:
        """Read once, and again whenever the file has changed."""
        path = index.learned(DESCRIPTIONS)
        saved = read_bytes(path) if path.exists() else b""
        if index.memo.get(DESCRIPTIONS, (None,))[0] != saved:
            index.memo[DESCRIPTIONS] = saved, cls(index)
        found: Descriptions = index.memo[DESCRIPTIONS][1]
        return found

    def _read(self) -> None:
        self.stems: dict[str, set[str]] = defaultdict(set)
        """Each description, by its document's id."""
        for entry in self._ledger.entries("describe"):
            self.stems[entry.fields[0]].update(self.index.stems(" ".join(entry.fields[1:])))
        self._rarities: dict[str, float] = {}

    def raised(self, scores: Array, terms: Terms) -> Array:
        """The scores of any model, with each described document lifted by the square of its cosine to the query."""
        asked = (
            {stem: weight * self._rarity(stem) for stem, weight in terms.items() if weight > 0} if self.stems else {}
        )
        lifted, unit = scores.copy(), LIFT * (float(scores.max(initial=0)) or 1.0)
        length = sum(weight**2 for weight in asked.values())
        for id_, stems in self.stems.items():
            if not stems.isdisjoint(asked) and id_ in self.index.numbers:
                product = sum(asked.get(stem, 0) * self._rarity(stem) for stem in sorted(stems))
                own = sum(self._rarity(stem) ** 2 for stem in sorted(stems))
                lifted[self.index.numbers[id_]] += unit * product**2 / (length * own)
        return lifted

    def _rarity(self, stem: str) -> float:
        if stem not in self._rarities:
            self._rarities[stem] = float(rarity(self.index, len(self.index.postings(stem)[0])))
        return self._rarities[stem]

    def adapt(self, judgements: Sequence[Judged], seed: int = 0) -> None:
        """Describe afresh each document that some query found relevant."""
        found: defaultdict[int, tuple[list[Terms], list[Terms]]] = defaultdict(lambda: ([], []))
        for words, *verdicts in judgements:
            terms = read_query(self.index, words).terms
            for side, documents in enumerate(verdicts if terms else ()):
                for document in documents:
                    found[document][side].append(terms)
        theirs = {entry.fields[0] for entry in self._ledger.entries("describe") if not entry.is_learned}
        forms = {stem: word for words, *_ in judgements for word, stem in _spelt(self.index, words)}
        lines = []
        for document, (relevant, irrelevant) in sorted(found.items()):
            if relevant and (id_ := self.index.ids[document]) not in theirs:
                random = np.random.default_rng([seed, crc32(id_.encode(errors="replace"))])
                stems = self._bred(document, relevant, irrelevant, random)
                lines += [(id_, *(forms.get(stem) or spelling(self.index, stem) for stem in stems))] * bool(stems)
        self._ledger.renew("describe", lines)
        self._read()

    def _bred(
        self, document: int, relevant: Sequence[Terms], irrelevant: Sequence[Terms], random: np.random.Generator
    ) -> list[str]:
        """The words that most descriptions come to hold. Half begin as inquirers' queries, half from the text."""
        terms, weights = profile(self.index, document)
        own = [self.index.vocabulary[term] for term in terms[best(weights, _OWN_WORDS)].tolist()]
        stems = list(dict.fromkeys(stem for query in (*relevant, own, *irrelevant) for stem in query))

        def rows(queries: Sequence[Iterable[str]]) -> Array:
            held = [[stem in query for stem in stems] for query in map(set, queries)]
            return np.array(held, bool).reshape(len(queries), len(stems))

        wanted, half = rows(relevant), POPULATION // 2
        from_text = rows([own]) & (random.random((half, len(stems))) < 0.5)
        first = np.concatenate([wanted[random.integers(len(wanted), size=half)], from_text])
        shares = adapted(first, wanted, rows(irrelevant), random).mean(0)
        return [stem for stem, share in zip(stems, shares, strict=True) if share >= 0.5]

    def save(self) -> None:
        self._ledger.save()


def _spelt(index: Index, text: str) -> Iterable[tuple[str, str]]:
    """An inquirer's word may be in no document, so that the index has no form for it."""
    return zip(words_in(text), index.stems(text), strict=True)
