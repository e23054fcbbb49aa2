"""Turns what a file states into a sound thesaurus, and says what had to be changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from rulewright.documents.thesaurus.model import Concept, Link, Thesaurus, ThesaurusError, other_words
from rulewright.errors import Place, Problem, counted, listing

_EXAMPLES = 3


def tidy(words: str) -> str:
    return " ".join(words.split())


class Draft:
    """Concepts go by the file's own keys here, since two of them may have one name."""

    def __init__(self, file: str) -> None:
        self.file, self.title = file, ""
        self.concepts: dict[str, Concept] = {}
        self.is_a: dict[tuple[str, str], None] = {}
        self.tops: set[str] = set()
        self.links: list[Link] = []
        self.notes: list[str] = []

    def error(self, message: str, hint: str = "", line: int = 0) -> ThesaurusError:
        return ThesaurusError(Problem(message, Place(self.file, line), hint))

    def add(self, key: str, name: str, synonyms: Iterable[str] = (), identifier: str = "", note: str = "") -> None:
        words = tuple(filter(None, map(tidy, synonyms)))
        self.concepts[key] = Concept(tidy(name) or key, (), words, identifier, tidy(note))

    def place(self, child: str, parent: str) -> None:
        self.is_a[child, parent] = None

    def remark(self, verb: str, noun: str, reason: str, examples: list[str]) -> None:
        if examples:
            self.notes.append(f"{verb} {counted(len(examples), noun)} {reason}: {listing(examples, _EXAMPLES)}.")

    def finish(self) -> Thesaurus:
        if not self.concepts:
            raise self.error("has no concepts")
        ends = (*self.is_a, *((link.source, link.target) for link in self.links))
        absent = dict.fromkeys(key for pair in ends for key in pair if key not in self.concepts)
        self.remark("Left out the links to", "concept", "that the file does not define", list(absent))
        parents: dict[str, list[str]] = {key: [] for key in self.concepts}
        for child, parent in self.is_a:
            if child in parents and parent in parents:
                parents[child].append(parent)
        closing = list(_closing_links(parents))
        for child, parent in closing:
            parents[child].remove(parent)
        names = self._names(parents)
        self.remark("Left out", "is-a link", "to break cycles", [f"{names[c]} under {names[p]}" for c, p in closing])
        concepts = {
            names[key]: concept._replace(
                name=names[key],
                parents=tuple(names[parent] for parent in parents[key]),
                synonyms=other_words(names[key], (concept.name, *concept.synonyms)),
                also_top=key in self.tops and bool(parents[key]),
            )
            for key, concept in self.concepts.items()
        }
        links = {Link(names[a], tidy(label), names[b]) for a, label, b in self.links if a in names and b in names}
        return Thesaurus(concepts, tuple(sorted(links)), tidy(self.title), tuple(self.notes))

    def _names(self, parents: dict[str, list[str]]) -> dict[str, str]:
        """Concepts with one name are told apart by a parent, or failing that by a number."""
        names = {key: concept.name for key, concept in self.concepts.items()}
        taken, numbered = Counter(names.values()), Counter[str]()
        homonyms = [key for key, name in names.items() if taken[name] > 1]
        for key in homonyms:
            name = f"{names[key]} ({self.concepts[parents[key][0]].name})" if parents[key] else names[key]
            while name in taken:
                numbered[names[key]] += 1
                name = f"{names[key]} ({numbered[names[key]]})"
            names[key], taken[name] = name, 1
        self.remark("Renamed", "concept", "that shared a name", [names[key] for key in homonyms])
        return names


def _closing_links(parents: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    """Depth first: the links that lead back to a concept on the way, without which there is no cycle."""
    seen: set[str] = set()
    for start in parents:
        way = {} if start in seen else {start: iter(parents[start])}
        while way:
            child = next(reversed(way))
            seen.add(child)
            parent = next(way[child], None)
            if parent is None:
                way.popitem()
            elif parent in way:
                yield child, parent
            elif parent not in seen:
                way[parent] = iter(parents[parent])
