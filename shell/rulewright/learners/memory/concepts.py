"""The memory itself. An instance is a Python integer with a bit for each value that it has."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_RECALLED = 30
"""How many instances a concept holds on to while they wait for one like them."""
_MOST_CHILDREN = 16
_FEWEST_FEATURES = 2


class Instance(NamedTuple):
    has: int
    denies: int
    """The other values of its known attributes. A blank neither confirms nor contradicts."""


@dataclass(eq=False)
class Concept:
    features: int = 0
    """What its instances share, beyond the features of the concepts above it."""
    seen: int = 0
    contradicted: Counter[int] = field(default_factory=Counter)
    children: list[Concept] = field(default_factory=list)
    instances: deque[Instance] = field(default_factory=lambda: deque(maxlen=_RECALLED))

    def fit(self, instance: Instance) -> float:
        """The share of its features that the instance confirms, of those on which it has a say."""
        confirmed = (self.features & instance.has).bit_count()
        return confirmed / (confirmed + (self.features & instance.denies).bit_count()) if confirmed else 0

    def confidence(self, feature: int) -> float:
        return 1 - self.contradicted[feature] / self.seen


@dataclass
class GeneralisationMemory:
    likeness: float
    confidence: float
    depth: int
    root: Concept = field(default_factory=Concept)

    def add(self, instance: Instance) -> None:
        """Go down to the most specific concept that fits. There, generalise with a like instance or wait for one."""
        concept, explained = self.root, 0
        for _ in range(self.depth):
            child = max(concept.children, key=lambda each: each.fit(instance), default=None)
            if child is None or child.fit(instance) < self.likeness:
                self._generalise(concept, instance, explained)
                return
            self._weigh(child, instance)
            if child.features.bit_count() < _FEWEST_FEATURES:
                concept.children.remove(child)
                concept.children += child.children[: _MOST_CHILDREN - len(concept.children)]
                return
            concept, explained = child, explained | child.features

    def _weigh(self, concept: Concept, instance: Instance) -> None:
        """A feature falls away when confidence in it is low, but never at the first counter-example."""
        concept.seen += 1
        for feature in members(concept.features & instance.denies):
            concept.contradicted[feature] += 1
            if concept.contradicted[feature] > 1 and concept.confidence(feature) < self.confidence:
                concept.features ^= 1 << feature

    def _generalise(self, concept: Concept, instance: Instance, explained: int) -> None:
        own = instance.has & ~explained
        nearest = max(concept.instances, key=lambda other: (other.has & own).bit_count(), default=None)
        shared = nearest.has & own if nearest else 0
        is_alike = shared.bit_count() >= max(_FEWEST_FEATURES, self.likeness * own.bit_count() * 0.75)
        if nearest and is_alike and len(concept.children) < _MOST_CHILDREN:
            concept.instances.remove(nearest)
            concept.children.append(Concept(shared, seen=2))
        else:
            concept.instances.append(instance)


def members(features: int) -> Iterator[int]:
    while features:
        lowest = features & -features
        yield lowest.bit_length() - 1
        features ^= lowest
