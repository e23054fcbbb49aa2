"""A thesaurus: concepts with synonyms, the is-a links between them, and links with other labels."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rulewright.documents.errors import DocumentError
from rulewright.errors import Problem, listing, nearest
from rulewright.language.spelling import fold, quote

RELATED = "related"
"""The label of a link that says no more than that."""


class ThesaurusError(DocumentError):
    """A thesaurus cannot be read or made, or has no such concept."""


class Concept(NamedTuple):
    name: str
    parents: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    identifier: str = ""
    definition: str = ""
    also_top: bool = False
    """Whether it stands at the top as well as under its parents, as a few headings of MeSH do."""

    @property
    def is_top(self) -> bool:
        return self.also_top or not self.parents


class Link(NamedTuple):
    source: str
    label: str
    target: str


@dataclass(frozen=True, repr=False)
class Thesaurus:
    """A concept may have several parents, but is never its own ancestor."""

    concepts: Mapping[str, Concept]
    links: tuple[Link, ...] = ()
    title: str = ""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What was assumed or left out in making it."""

    def __repr__(self) -> str:
        return f"Thesaurus({', '.join(f'{kind}={count}' for kind, count in self.counts.items())})"

    @property
    def counts(self) -> dict[str, int]:
        concepts = self.concepts.values()
        return {
            "concepts": len(concepts),
            "tops": len(self.tops),
            "is_a": sum(len(concept.parents) for concept in concepts),
            "synonyms": sum(len(concept.synonyms) for concept in concepts),
            "links": len(self.links),
        }

    @cached_property
    def tops(self) -> list[str]:
        return [name for name, concept in self.concepts.items() if concept.is_top]

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {name: [] for name in self.concepts}
        for name, concept in self.concepts.items():
            for parent in concept.parents:
                children[parent].append(name)
        return children

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The row or column of each concept in an array."""
        return {name: number for number, name in enumerate(self.concepts)}

    @cached_property
    def labels(self) -> frozenset[str]:
        """Those of the links, folded."""
        return frozenset(fold(link.label) for link in self.links)

    @cached_property
    def _senses(self) -> dict[str, list[str]]:
        concepts = self.concepts.values()
        return grouped((fold(word), c.name) for c in concepts for word in (c.name, *c.synonyms, c.identifier) if word)

    def senses(self, word: str) -> list[str]:
        """The concepts that have a word as their name, a synonym or their identifier."""
        return self._senses.get(fold(word), [])

    def meanings(self, word: str) -> list[str]:
        """Its senses, of which a name comes before the rest."""
        if word in self.concepts:
            return [word]
        return [name for name in self.senses(word) if fold(name) == fold(word)] or self.senses(word)

    def find(self, word: str) -> str:
        found = self.meanings(word)
        if len(found) == 1:
            return found[0]
        if found:
            raise ThesaurusError(Problem(f"{quote(word)} could be {listing(map(quote, found))}", hint="name one"))
        raise self.absence(word)

    def absence(self, word: str) -> ThesaurusError:
        close = nearest(word, (other for c in self.concepts.values() for other in (c.name, *c.synonyms)), 0.75)
        hint = f"did you mean {close}?" if close else ""
        return ThesaurusError(Problem(f"the thesaurus has no concept {quote(word[:200])}", hint=hint))

    def narrower(self, name: str, levels: int | None = None) -> list[str]:
        """What lies under a concept, nearest first. With no limit to the levels, this is EXPLODE."""
        return reach(name, self.children.__getitem__, levels)

    def broader(self, name: str, levels: int | None = None) -> list[str]:
        return reach(name, lambda other: self.concepts[other].parents, levels)

    def under(self, name: str) -> Thesaurus:
        """A microthesaurus: one concept and all that lies under it."""
        kept = {name, *self.narrower(name)}
        concepts = {
            other: concept._replace(parents=tuple(p for p in concept.parents if p in kept), also_top=False)
            for other, concept in self.concepts.items()
            if other in kept
        }
        return Thesaurus(concepts, tuple(link for link in self.links if {link.source, link.target} <= kept), name)


def reach(start: str, following: Callable[[str], Sequence[str]], steps: int | None = None) -> list[str]:
    """All that is so many steps from the start, or fewer, nearest first."""
    return list(trails(start, following, steps))[1:]


def trails(start: str, following: Callable[[str], Sequence[str]], steps: int | None = None) -> dict[str, str]:
    """Breadth first: each name that is reached, and the one that it was reached from."""
    before, frontier, taken = {start: start}, [start], 0
    while frontier and taken != steps:
        found = {other: name for name in frontier for other in following(name) if other not in before}
        before |= found
        frontier, taken = list(found), taken + 1
    return before


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The different values of each key, in the order met."""
    groups: dict[str, list[str]] = {}
    for key, value in dict.fromkeys(pairs):
        groups.setdefault(key, []).append(value)
    return groups


def other_words(name: str, words: Iterable[str]) -> tuple[str, ...]:
    """Synonyms in order, without those that read the same as the name or as each other."""
    different = {fold(name): name}
    for word in words:
        different.setdefault(fold(word), word)
    return tuple(different[folded] for folded in sorted(list(different)[1:]))
