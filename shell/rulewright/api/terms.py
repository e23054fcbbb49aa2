"""Assigning a thesaurus's terms to documents, and learning from the terms that they were given."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulewright.api.texts import Documents, Progress, Texts
from rulewright.api.thesauri import read_thesaurus, write_new
from rulewright.documents.thesaurus.indexer import Indexer
from rulewright.documents.thesaurus.model import Thesaurus, ThesaurusError
from rulewright.documents.thesaurus.roots import read_roots
from rulewright.errors import Problem
from rulewright.extras import require
from rulewright.files import StrPath

if TYPE_CHECKING:
    from collections.abc import Collection

    from rulewright.documents.thesaurus.assigning import Agreement, GivenTerms
    from rulewright.documents.thesaurus.proposals import Proposal
    from rulewright.documents.thesaurus.qualifiers import Evidence


class Assignment:
    """Made by `assign_terms`."""

    def __init__(self, indexer: Indexer, texts: Texts, counts: Any, given: GivenTerms | None, titles: bool) -> None:
        self._indexer, self._texts, self._counts, self._given, self._titles = indexer, texts, counts, given, titles
        self.notes = texts.notes

    @cached_property
    def terms(self) -> dict[str, list[str]]:
        """The concepts of each document, by its id, weightiest first."""
        names = [self._indexer.names[number] for number in self._counts.indices.tolist()]
        bounds = pairwise(self._counts.indptr.tolist())
        return {id_: names[start:end] for id_, (start, end) in zip(self._texts.ids, bounds, strict=True)}

    @cached_property
    def agreement(self) -> Agreement | None:
        """With the given terms, if there are any."""
        from rulewright.documents.thesaurus.assigning import agreement

        if (given := self._given) is None:
            return None
        return agreement(self._counts, given.counts(self._indexer.thesaurus), given.unmatched.values())

    @cached_property
    def proposals(self) -> list[Proposal]:
        """A place for each given term that the thesaurus lacks. If none were given, for the texts' own phrases."""
        from rulewright.documents.thesaurus.proposals import propose, unmatched_phrases

        if self._given:
            return propose({term: len(set(own)) for term, own in self._given.unmatched.items()}, self._indexer)
        return propose(unmatched_phrases(self._texts.each(titles=self._titles), self._indexer), self._indexer)

    def proposed(self) -> Thesaurus:
        """The proposals as a thesaurus, to be pruned by hand and merged in."""
        from rulewright.documents.thesaurus.proposals import as_thesaurus

        return as_thesaurus(self.proposals)

    def table(self, name: StrPath = "terms.csv") -> bytes:
        """A row for each term of each document, as `--facts about=FILE` takes it. The name says in what format."""
        import io

        import polars as pl

        from rulewright.tables.writing import format_for

        rows = [(id_, term) for id_, terms in self.terms.items() for term in terms]
        frame = pl.DataFrame(rows, {"document": pl.String, "concept": pl.String}, orient="row")
        format_, stream = format_for(Path(name)), io.BytesIO()
        format_.join([format_.encode(frame, [], True)], stream)
        return stream.getvalue()

    def save(self, path: StrPath, replace: bool = False) -> None:
        write_new(path, self.table(path), replace)


def assign_terms(
    thesaurus: Thesaurus | StrPath,
    documents: Documents,
    match: str = "phrase",
    roots: StrPath | None = None,
    top: int | None = None,
    given: str | None = None,
    titles: bool = False,
    progress: Progress | None = None,
) -> Assignment:
    """Find the concepts of each document, or of its title alone.

    `match` is phrase, all or most. `roots` is a list of roots to split words by, or "medical". `given` is the field
    that holds the terms that somebody gave.
    """
    require("documents", "assigning terms")
    from rulewright.documents.thesaurus.assigning import GivenTerms, count_concepts, field_terms, weightiest

    if top is not None and top < 1:
        raise ThesaurusError(f"top must be at least 1, not {top}")
    known, texts = read_thesaurus(thesaurus), Texts(documents)
    if titles and not any(texts.each(titles=True)):
        raise ThesaurusError("no document has a title")
    terms = GivenTerms.of(field_terms(texts.documents, given), known) if given else None
    indexer = Indexer(known, match, read_roots(roots) if roots else None, texts.language)
    return Assignment(
        indexer, texts, weightiest(count_concepts(indexer, texts.each(progress, titles)), top), terms, titles
    )


def link_concepts(
    thesaurus: Thesaurus | StrPath,
    documents: Documents,
    given: str,
    pairs: Collection[tuple[str, str]] = (),
    min_documents: int = 2,
    cohesion: float = 0.3,
) -> tuple[Thesaurus, list[Evidence]]:
    """The thesaurus with links between the qualified headings that occur together in a field, and the new links."""
    require("documents", "linking concepts")
    from rulewright.documents.thesaurus.assigning import GivenTerms, field_terms
    from rulewright.documents.thesaurus.qualifiers import implied_links

    known, texts = read_thesaurus(thesaurus), Texts(documents)
    terms = GivenTerms.of(field_terms(texts.documents, given), known)
    if not any(heading.qualifiers for heading in terms.headings):
        hint = "write them as MEDLINE does: Arthritis/drug therapy; Gold/therapeutic use"
        raise ThesaurusError(Problem(f"no concept in the field {given} has a qualifier", hint=hint))
    had = set(known.links)
    found = [own for own in implied_links(terms, pairs, min_documents, cohesion) if own.link not in had]
    links = tuple(sorted([*had, *(own.link for own in found)]))
    return Thesaurus(known.concepts, links, known.title, (*texts.notes, *terms.notes)), found
