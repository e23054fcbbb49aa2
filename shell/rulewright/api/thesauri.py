"""Reading, saving, merging and building thesauri, and measuring distances in them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulewright.documents.thesaurus import formats
from rulewright.documents.thesaurus.model import Link, Thesaurus, ThesaurusError
from rulewright.errors import FileError, Place, Problem
from rulewright.extras import require
from rulewright.files import StrPath, read_bytes, write_atomically

if TYPE_CHECKING:
    from rulewright.api.texts import Documents, Progress
    from rulewright.documents.thesaurus.merging import MergeReport


def read_thesaurus(path: Thesaurus | StrPath, language: str | None = None) -> Thesaurus:
    """From rules, MeSH trees, SKOS, OBO or a table of edges. `language` chooses among the labels of SKOS."""
    return formats.read(path, language)


def save_thesaurus(
    thesaurus: Thesaurus, path: StrPath, replace: bool = False, language: str | None = None, layout: str | None = None
) -> None:
    """As rules if the name ends in `.kb`, or as SKOS if in `.ttl`, with its labels tagged as in `language`.

    The `layout` of rules is "tree", or "facts" for a thesaurus in which very many concepts have several parents.
    """
    write_new(path, formats.written(thesaurus, formats.format_of(path), language, layout).encode(), replace)


class ExistsError(FileError):
    """Saving would replace something else."""


def write_new(path: StrPath, data: bytes, replace: bool) -> None:
    there = read_bytes(path) if Path(path).is_file() else b""
    if there not in (b"", data) and not replace:
        hint = "pass --yes to replace it, or replace=True in Python"
        raise ExistsError(Problem("exists, and was left as it is", Place(str(path)), hint))
    write_atomically(path, data, there)


def merge_thesauri(
    first: Thesaurus | StrPath, second: Thesaurus | StrPath, graft: bool = False, exact: bool = False
) -> tuple[Thesaurus, MergeReport]:
    """The first with all that the second adds, and a report.

    To `graft` is only to hang new subtrees under concepts of the first. If `exact`, concepts coincide only by
    identifier or name.
    """
    from rulewright.collector import uncollected
    from rulewright.documents.thesaurus.merging import merge

    with uncollected():
        return merge(read_thesaurus(first), read_thesaurus(second), graft, exact)


def build_thesaurus(documents: Documents, progress: Progress | None = None, **settings: Any) -> Thesaurus:
    """From how often words occur together. The settings are `terms`, `min_documents`, `cohesion` and `coverage`."""
    require("documents", "building a thesaurus")
    from rulewright.api.texts import Texts
    from rulewright.documents.thesaurus.building import Building, build

    building, texts = Building(**settings), Texts(documents)
    built = build(texts.each(progress), building, texts.language)
    return replace(built, notes=(*texts.notes, *built.notes))


@dataclass(frozen=True)
class Way:
    """A shortest way from a concept of the query to one of the document: each concept reached, and by what link."""

    start: str
    end: str
    length: float
    steps: list[tuple[str, Link]]

    def __str__(self) -> str:
        from rulewright.documents.thesaurus.matcher import IS_A

        signs = (
            ("<" if link.target == name else ">") if link.label == IS_A else f"-{link.label}-"
            for name, link in self.steps
        )
        return " ".join([self.start, *(f"{sign} {name}" for sign, (name, _) in zip(signs, self.steps, strict=True))])


@dataclass(frozen=True)
class Distance:
    query: str
    """As it was read."""
    distance: float
    relevance: float
    ways: list[Way]


def concept_distance(thesaurus: Thesaurus | StrPath, query: str, terms: Iterable[str], slope: float = 0.0) -> Distance:
    """DISTANCE and RELEVANCE between a query and the terms of one document, with the ways that they come from."""
    require("documents", "measuring distance in a thesaurus")
    from rulewright.documents.thesaurus.assigning import matrix
    from rulewright.documents.thesaurus.indexer import Indexer
    from rulewright.documents.thesaurus.matcher import Matcher
    from rulewright.documents.thesaurus.queries import concept_query, split_qualifiers
    from rulewright.tables.reading import several

    known = read_thesaurus(thesaurus)
    matcher, indexer = Matcher(known, slope), Indexer(known)
    asked = concept_query(query, indexer)
    ends = list(dict.fromkeys(known.find(split_qualifiers(term, known)[0]) for term in several(terms)))
    if not asked.minterms:
        if indexer.concepts(query):
            raise ThesaurusError("the query is always true or always false")
        raise known.absence(query)
    if not ends:
        raise ThesaurusError("the document needs at least one term")
    document = matrix([0] * len(ends), [known.numbers[end] for end in ends], 1, len(known.concepts))
    distance, relevance = matcher.closeness(asked, document)
    ways = []
    for start in sorted({name for minterm in asked.minterms for name, _ in minterm}):
        lengths = matcher.distances(start, asked.qualifiers).round(12)
        ways += [
            Way(start, end, float(lengths[known.numbers[end]]), matcher.path(start, end, asked.qualifiers))
            for end in ends
        ]
    return Distance(str(asked), round(float(distance[0]), 12), round(float(relevance[0]), 12), ways)
