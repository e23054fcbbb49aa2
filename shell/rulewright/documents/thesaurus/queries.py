"""Reads a query as concepts, and widens one by what lies under its concepts."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Index
from rulewright.documents.search.queries import LONGEST_QUERY, Query, terms_of
from rulewright.documents.search.stairs import insists_on_stairs, parse_stairs
from rulewright.documents.thesaurus.indexer import Indexer
from rulewright.documents.thesaurus.minterms import Minterm, minterms
from rulewright.documents.thesaurus.model import Thesaurus, ThesaurusError
from rulewright.documents.thesaurus.wording import uninverted
from rulewright.errors import Problem, listing, suggest
from rulewright.language import syntax as s
from rulewright.language.spelling import fold, quote
from rulewright.text.words import words

_OPERATOR = r"[()]|(?<![^\s()])(?:and|or|not)(?![^\s()])"
# A quoted name may be followed by qualifiers.
_OPERATORS = re.compile(rf'({_OPERATOR}|["\u201c][^"\u201c\u201d]*["\u201d](?:/(?:(?!{_OPERATOR}).)+)?)', re.IGNORECASE)
_QUOTES = re.compile('["\u201c\u201d]')
_MOST_STROKES = 50
_ADDED_WEIGHT = 0.5
"""What the words that are added for a concept weigh at most, beside 1 for a word of the query."""


class _NoConceptError(ThesaurusError):
    """Holds only the word, since a hint is slow to find and plain words need none."""


@dataclass(frozen=True)
class ConceptQuery:
    minterms: tuple[Minterm, ...]
    qualifiers: frozenset[str] = frozenset()
    """The labels, folded, of the links that may be followed."""

    def __str__(self) -> str:
        def shown(minterm: Minterm) -> str:
            return " and ".join("not " * (not is_wanted) + quote(name) for name, is_wanted in sorted(minterm))

        following = f", following {listing(sorted(self.qualifiers))}" if self.qualifiers else ""
        return " or ".join(map(shown, self.minterms)) + following


def split_qualifiers(term: str, thesaurus: Thesaurus) -> tuple[str, list[str]]:
    """ "Arthritis/surgery", as MEDLINE writes it, with a star for a main subject. A name may have a stroke too."""
    parts = [part.strip().strip("*").strip() for part in term.split("/")]
    ends = range(min(len(parts), _MOST_STROKES + 1), 1, -1)
    end = next((end for end in ends if thesaurus.meanings("/".join(parts[:end]))), 1)
    return "/".join(parts[:end]), [part for part in parts[end:] if part]


def concept_query(text: str, indexer: Indexer) -> ConceptQuery:
    """Concepts joined by and, or and not; or else plain words, which stand for all the concepts found in them."""
    if len(text) > LONGEST_QUERY:
        raise ThesaurusError(f"the query is longer than the limit of {LONGEST_QUERY:,} characters")
    thesaurus, qualifiers = indexer.thesaurus, set[str]()
    term, after = split_qualifiers(text, thesaurus)
    is_one_term = thesaurus.meanings(term) and not _OPERATORS.search(" ".join(after))
    try:
        found = _resolved(s.Text(text) if is_one_term else parse_stairs(_quoted(text)), indexer, qualifiers)
    except DocumentError as error:
        if is_one_term or insists_on_stairs(text):
            raise thesaurus.absence(error.args[0]) if isinstance(error, _NoConceptError) else error from None
        said = f"_{'_'.join(words(text))}_"
        qualifiers = {label for label in thesaurus.labels if f"_{label}_" in said}
        found = s.And(tuple(map(s.Text, indexer.concepts(text))))
    return ConceptQuery(tuple(filter(None, minterms(found) if found else ())), frozenset(qualifiers))


def _quoted(text: str) -> str:
    """A concept may be several words, which STAIRS would want in quotes."""
    pieces = [piece.strip() for piece in _OPERATORS.split(text)]
    return " ".join(piece if _is_operator(piece) else f'"{_QUOTES.sub("", piece)}"' for piece in pieces if piece)


def _is_operator(piece: str) -> bool:
    return piece.lower() in ("and", "or", "not", "(", ")")


def _resolved(query: s.Node, indexer: Indexer, qualifiers: set[str]) -> s.Node | None:
    """With the names of concepts for its words. The qualifiers that it carries are gathered on the way.

    None if it has nothing but labels of links.
    """
    if isinstance(query, s.Not):
        operand = _resolved(query.operand, indexer, set())
        return operand and s.Not(operand)
    if isinstance(query, s.And | s.Or | s.Proximity):
        parts = tuple(filter(None, [_resolved(part, indexer, qualifiers) for part in query.parts]))
        return replace(query, parts=parts) if parts else None
    assert isinstance(query, s.Text)
    thesaurus = indexer.thesaurus
    term, own = split_qualifiers(query.text, thesaurus)
    for label in own:
        if fold(label) not in thesaurus.labels:
            raise ThesaurusError(
                Problem(f"no link has the label {label}", hint=suggest(label, sorted(thesaurus.labels)))
            )
    qualifiers.update(thesaurus.labels.intersection(map(fold, (term, *own))))
    names = thesaurus.meanings(term) or indexer.code(term, whole=True)
    if not names and fold(term) in thesaurus.labels:
        return None
    if not names:
        raise _NoConceptError(term)
    return s.Or(tuple(map(s.Text, names)))


def explode(index: Index, query: Query, indexer: Indexer, levels: int | None = None) -> Query:
    """The query with the synonyms of its concepts and all that lies under them, or only so many levels.

    In a STAIRS query, a word or phrase that is a concept becomes an `or` of them. Plain words gain their stems.
    """
    thesaurus, terms = indexer.thesaurus, dict(query.terms)

    def phrases(names: list[str]) -> list[str]:
        every = [thesaurus.concepts[other] for name in names for other in (name, *thesaurus.narrower(name, levels))]
        found = (uninverted(term) for concept in every for term in (concept.name, *concept.synonyms))
        return [phrase for phrase in dict.fromkeys(found) if set(index.stems(phrase)) - index.stop_stems]

    def gain(found: list[str]) -> None:
        # A word shares its phrase's weight, and a large subtree must not drown the rest of the query.
        present = [own for own in (terms_of(index, phrase) for phrase in found) if own.keys() <= index.terms.keys()]
        for own in present:
            for stem in own:
                terms[stem] = max(terms.get(stem, 0), _ADDED_WEIGHT / len(own) / len(present) ** 0.5)

    def widened(search: s.Node, is_sought: bool) -> s.Node:
        if isinstance(search, s.Not):
            return s.Not(widened(search.operand, not is_sought))
        if isinstance(search, s.And | s.Or | s.Proximity):
            return replace(search, parts=tuple(widened(part, is_sought) for part in search.parts))
        assert isinstance(search, s.Text)
        found = phrases(thesaurus.meanings(search.text) or indexer.code(search.text, whole=True))
        gain(found if is_sought else [])
        others = [s.Text(phrase) for phrase in found if phrase.lower() != search.text.lower()]
        return s.Or((search, *others)) if others else search

    if query.search is not None:
        return replace(query, search=widened(query.search, True), terms=terms)
    for name in indexer.concepts(query.text):
        gain(phrases([name]))
    return replace(query, terms=terms)
