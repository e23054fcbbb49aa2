"""Merges two thesauri, or two cognitive graphs, where their concepts coincide (Forsyth and Rada, 10.2 and 14.1)."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rulewright.documents.thesaurus.model import RELATED, Concept, Link, Thesaurus, grouped, other_words, trails
from rulewright.documents.thesaurus.wording import singular, uninverted
from rulewright.language.spelling import fold


class Coincidence(NamedTuple):
    first: str
    second: str
    by: str


class Placing(NamedTuple):
    concept: str
    parent: str


class Conflict(NamedTuple):
    """Each thesaurus gives a concept a parent that it does not lie under in the other."""

    concept: str
    first: tuple[str, ...]
    second: tuple[str, ...]


@dataclass
class MergeReport:
    """Concepts go by their names in the merged thesaurus."""

    coincident: list[Coincidence] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """New concepts under none that coincides, when only grafting."""
    only_in_first: list[str] = field(default_factory=list)
    new_is_a: list[Placing] = field(default_factory=list)
    implied_is_a: list[Placing] = field(default_factory=list)
    """Not added, since the parent was already an ancestor."""
    conflicts: list[Conflict] = field(default_factory=list)
    cycles: list[list[str]] = field(default_factory=list)
    """Each concept is under the next. The first of these links was left out."""
    new_links: list[Link] = field(default_factory=list)
    disputed_links: list[tuple[Link, Link]] = field(default_factory=list)
    """The first has the two concepts linked by another label, or the other way round. Both are kept."""
    new_synonyms: list[tuple[str, str]] = field(default_factory=list)
    ambiguous_words: list[tuple[str, list[str]]] = field(default_factory=list)
    """Words that stand for more concepts than they did in either thesaurus."""


def merge(
    first: Thesaurus, second: Thesaurus, graft: bool = False, exact: bool = False
) -> tuple[Thesaurus, MergeReport]:
    """The first, with what the second adds. To `graft` is only to hang new subtrees under concepts of the first."""
    report = MergeReport(_coincidences(first, second, exact))
    names = _names(first, second, graft, report)
    incoming = {
        names[name]: concept._replace(parents=tuple(names[parent] for parent in concept.parents if parent in names))
        for name, concept in second.concepts.items()
        if name in names
    }
    report.only_in_first = [name for name in first.concepts if name not in incoming]
    concepts = dict(first.concepts)
    # Nothing lies under a new concept yet, so it cannot close a cycle.
    for name in report.added:
        own = incoming[name]
        concepts[name] = own._replace(name=name, synonyms=other_words(name, (own.name, *own.synonyms)))
        report.new_is_a += [Placing(name, parent) for parent in own.parents]
    for name, other, _ in report.coincident:
        concepts[name] = _combined(concepts[name], incoming[name], report)
        had, proposed = first.concepts[name].parents, incoming[name].parents
        if further := [parent for parent in proposed if parent not in had]:
            ancestors = set(first.broader(name))
            if not ancestors.issuperset(further) and set(had).difference(map(names.get, second.broader(other))):
                report.conflicts.append(Conflict(name, had, proposed))
            report.implied_is_a += [Placing(name, parent) for parent in further if parent in ancestors]
            for parent in further if not graft else ():
                if parent not in ancestors:
                    _place(name, parent, concepts, report)
    links = [Link(names[a], label, names[b]) for a, label, b in second.links if a in names and b in names]
    merged = Thesaurus(concepts, _merged_links(first.links, links, report), first.title)
    for word in dict.fromkeys(word for concept in incoming.values() for word in concept.synonyms):
        meanings = merged.senses(word)
        if len(meanings) > max(1, len(first.senses(word)), len(second.senses(word))):
            report.ambiguous_words.append((word, meanings))
    return merged, report


def _wording(name: str) -> str:
    """The same for a plural and for an inverted heading. Acronyms are left alone."""
    return " ".join(
        word if word.isupper() else singular(fold(word)) for word in uninverted(name).replace("-", " ").split()
    )


def _coincidences(first: Thesaurus, second: Thesaurus, exact: bool) -> list[Coincidence]:
    """The surest evidence first. A concept coincides with one other at most, and only where there is no choice."""

    def name(concept: Concept) -> list[str]:
        return [fold(concept.name)]

    def synonyms(concept: Concept) -> list[str]:
        return list(map(fold, concept.synonyms))

    def wording(concept: Concept) -> list[str]:
        return [_wording(concept.name)]

    def identifier(concept: Concept) -> list[str]:
        return [concept.identifier] if concept.identifier else []

    def spelling(concept: Concept) -> list[str]:
        return [concept.name]

    tests: list[tuple[str, Callable[[Concept], list[str]], Callable[[Concept], list[str]]]] = [
        ("identifier", identifier, identifier),
        ("name", spelling, spelling),
        ("letter case", name, name),
        # A synonym in common is not enough: two diseases may well share an acronym.
        *([] if exact else [("wording", wording, wording), ("synonym", synonyms, name), ("synonym", name, synonyms)]),
    ]
    ours, theirs, found = dict(first.concepts), dict(second.concepts), []
    for by, our_keys, their_keys in tests:
        holders = grouped((key, name) for name, concept in ours.items() for key in our_keys(concept))
        pairs = [(one, other) for other, c in theirs.items() for key in their_keys(c) for one in holders.get(key, ())]
        suitors = grouped((other, one) for one, other in pairs)
        for one, others in grouped(pairs).items():
            if len(others) == 1 == len(suitors[others[0]]):
                found.append(Coincidence(one, others[0], by))
                del ours[one], theirs[others[0]]
    return sorted(found, key=lambda pair: first.numbers[pair.first])


def _names(first: Thesaurus, second: Thesaurus, graft: bool, report: MergeReport) -> dict[str, str]:
    """What each concept of the second that is kept will be called."""
    names = {pair.second: pair.first for pair in report.coincident}
    shared = set(names)
    for name in second.concepts:
        if name in shared:
            continue
        if graft and shared.isdisjoint(second.broader(name)):
            report.left_out.append(name)
            continue
        # The name is taken if its holder coincided with another concept, by their identifiers.
        free, number = name, 1
        while free in first.concepts or (free != name and free in second.concepts):
            number += 1
            free = f"{name} ({number})"
        names[name] = free
        report.added.append(free)
    return names


def _combined(ours: Concept, theirs: Concept, report: MergeReport) -> Concept:
    if theirs.name == ours.name and not (theirs.synonyms or theirs.identifier or theirs.definition):
        return ours
    synonyms = other_words(ours.name, (*ours.synonyms, theirs.name, *theirs.synonyms))
    report.new_synonyms += [(ours.name, word) for word in synonyms if word not in ours.synonyms]
    identifier, definition = ours.identifier or theirs.identifier, ours.definition or theirs.definition
    return ours._replace(synonyms=synonyms, identifier=identifier, definition=definition)


def _place(name: str, parent: str, concepts: dict[str, Concept], report: MergeReport) -> None:
    """Give a concept a further parent, unless that lies under it."""
    below = trails(parent, lambda other: concepts[other].parents)
    if name in below:
        way = [name]
        while way[-1] != parent:
            way.append(below[way[-1]])
        report.cycles.append([name, *reversed(way)])
    else:
        concepts[name] = concepts[name]._replace(parents=(*concepts[name].parents, parent))
        report.new_is_a.append(Placing(name, parent))


def _merged_links(ours: Iterable[Link], theirs: Iterable[Link], report: MergeReport) -> tuple[Link, ...]:
    def sense(link: Link) -> tuple[str, ...]:
        ends = (link.source, link.target)
        return (fold(link.label), *(sorted(ends) if link.label == RELATED else ends))

    links = {sense(link): link for link in ours}
    between = {frozenset(link[::2]): link for link in links.values() if link.label != RELATED}
    for link in theirs:
        if sense(link) not in links:
            links[sense(link)] = link
            report.new_links.append(link)
            if link.label != RELATED and (other := between.get(frozenset(link[::2]))):
                report.disputed_links.append((other, link))
    return tuple(sorted(links.values()))
