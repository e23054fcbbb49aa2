"""Proposes a place in the thesaurus for terms that it lacks (Forsyth and Rada, 10.3.1)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from rulewright.documents.thesaurus.assigning import batches
from rulewright.documents.thesaurus.drafts import Draft
from rulewright.documents.thesaurus.indexer import Indexer
from rulewright.documents.thesaurus.model import Thesaurus, grouped
from rulewright.documents.thesaurus.usage import cohesion
from rulewright.documents.thesaurus.wording import uninverted
from rulewright.language.spelling import fold
from rulewright.text.words import stems

_LEAST_COHESION = 0.1


class Proposal(NamedTuple):
    """`kind` is synonym, compound (of several concepts), narrower, or new if nothing fits."""

    term: str
    kind: str
    concepts: tuple[str, ...]
    documents: int


def propose(terms: Mapping[str, int], indexer: Indexer) -> list[Proposal]:
    """For terms with the number of documents that each is in, commonest first."""
    wanted = sorted(terms, key=lambda term: (-terms[term], term))
    concepts = indexer.thesaurus.concepts.values()

    def gist(term: str) -> str:
        return " ".join(stems(uninverted(term), indexer.scanner.language))

    alike = grouped((gist(word), c.name) for c in concepts for word in (c.name, *c.synonyms)) if terms else {}
    stream = indexer.scanner.scan(map(uninverted, wanted), are_terms=True)
    found = indexer.find(stream)
    bounds = np.searchsorted(stream.texts, np.arange(len(wanted) + 1))
    matches = np.searchsorted(found.firsts, bounds)
    proposals = []
    for at, term in enumerate(wanted):
        start, end = bounds[at : at + 2]
        parts = list(zip(*(column[matches[at] : matches[at + 1]].tolist() for column in found), strict=True))
        whole = [indexer.names[c] for c, _, _, words in parts if words == end - start] or alike.get(gist(term), [])
        # The keyword ends the first noun group, and a term is a kind of whatever has its keyword.
        keyword = np.searchsorted(stream.groups, stream.groups[start], "right") - 1 if parts else -1
        broader = dict.fromkeys(indexer.names[c] for c, first, last, _ in parts if first <= keyword <= last)
        if whole:
            kind, names = "synonym", tuple(dict.fromkeys(whole))
        else:
            kind, names = ("compound" if len(broader) > 1 else "narrower" if broader else "new"), tuple(broader)
        proposals.append(Proposal(term, kind, names, terms[term]))
    return proposals


def unmatched_phrases(texts: Iterable[str], indexer: Indexer, min_documents: int = 3) -> dict[str, int]:
    """The phrases that put a modifier before a concept often, and not by chance, but are no concept themselves."""
    documents, uses, spellings = Counter[tuple[int, int]](), Counter[tuple[int, int]](), {}
    word_uses, concept_uses = Counter[int](), Counter[int]()
    forms = indexer.scanner.forms
    for batch in batches(texts):
        stream = indexer.scanner.scan(batch)
        found = indexer.find(stream)
        word_uses.update(dict(enumerate(np.bincount(stream.codes).tolist())))
        concept_uses.update(found.concepts.tolist())
        before = found.firsts - 1
        is_modified = (before >= 0) & (stream.groups[before] == stream.groups[found.lasts]) & ~stream.is_stop[before]
        is_modified &= found.words == found.lasts - before
        seen = set()
        for concept, first, last in zip(
            *(own[is_modified].tolist() for own in (found.concepts, before, found.lasts)), strict=True
        ):
            key = (int(stream.codes[first]), concept)
            uses[key] += 1
            seen.add((int(stream.texts[first]), key))
            if key not in spellings:
                spellings[key] = " ".join(forms[form] for form in stream.forms[first : last + 1])
        documents.update(key for _, key in seen)
    return {
        spellings[key]: count
        for key, count in documents.items()
        if count >= min_documents
        and not spellings[key][0].isdigit()
        and cohesion(*map(np.asarray, (uses[key], word_uses[key[0]], concept_uses[key[1]]))) >= _LEAST_COHESION
        and not indexer.thesaurus.meanings(spellings[key])
    }


def as_thesaurus(proposals: Iterable[Proposal]) -> Thesaurus:
    """Each term beside its concepts, for a person to prune and then merge in."""
    draft, synonyms = Draft("the proposals"), dict[str, list[str]]()
    different = {fold(proposal.term): proposal for proposal in proposals}
    for term, kind, concepts, _ in different.values():
        for name in concepts:
            synonyms.setdefault(name, []).extend([term] * (kind == "synonym"))
        if kind != "synonym":
            synonyms.setdefault(term, [])
            for name in concepts:
                draft.place(term, name)
    for name, words in synonyms.items():
        draft.add(name, name, words)
    return draft.finish()
