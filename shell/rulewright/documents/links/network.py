"""The conceptual index as a network, through which activation spreads from the concepts that a reader chooses."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

from rulewright.documents.index import Index
from rulewright.documents.links.concepts import Concept, ConceptualIndex
from rulewright.documents.links.memory import LongTermMemory

PASSED_ON = 0.5
"""The share of its activation that a concept divides among its links."""
FAINTEST = 0.05
"""A concept that gains less passes nothing on, which bounds the work whatever the size of the collection."""
LAMBDA = 0.5
"""The most that earlier trails can give a concept: as much as a link of weight 1 does."""
FADE = 0.995
"""What is left of a trail's strength each time that a newer one is stored."""
_NEARLY_ONE = 0.999999

Activation = dict[Concept, float]


class Network:
    """A word links to its composite concepts, and a composite concept to its two words."""

    def __init__(self, index: Index) -> None:
        self.memory = LongTermMemory(index)
        self.concepts = ConceptualIndex(index, self.memory.stopped, self.memory.admitted)

    def successors(self, concept: Concept) -> list[Concept]:
        found: list[Concept] = [(stem,) for stem in concept] if concept[1:] else [*self.concepts.composites(*concept)]
        found += (target for source, target in self.memory.added if source == concept and self._exists(target))
        removed = {target for source, target in self.memory.removed if source == concept}
        return [target for target in dict.fromkeys(found) if target not in removed]

    def _exists(self, concept: Concept) -> bool:
        return all(map(self.concepts.is_meaningful, concept))

    def weights(self, concept: Concept) -> dict[Concept, float]:
        """They sum to 1. Uses of a link that has left the documents do not count, until it comes back."""
        uses = self.memory.uses[concept]
        counts = {target: 1 + uses[target] for target in self.successors(concept)}
        total = sum(counts.values())
        return {target: count / total for target, count in counts.items()}

    def spread(self, chosen: Concept) -> Activation:
        """What each concept gains from one unit put into `chosen`. Activation moves outwards, and never echoes."""
        gains, front = {chosen: 1.0}, {chosen: 1.0}
        while front:
            reached: Activation = defaultdict(float)
            for source, gain in front.items():
                for target, weight in self.weights(source).items():
                    if target not in gains:
                        reached[target] += PASSED_ON * gain * weight
            gains |= reached
            front = {concept: gain for concept, gain in reached.items() if gain >= FAINTEST}
        return gains

    def foreseen(self, trail: Sequence[Concept], own: Sequence[Concept] = ()) -> Activation:
        """What the concepts on the most similar stored trails gain. The reader's `own` stored trail is no evidence."""
        newest_first = [stored for stored in reversed(self.memory.trails) if stored != tuple(own)]
        shared = [len(set(trail).intersection(stored)) for stored in newest_first]
        most, gains = max(shared, default=0), Activation()
        for age, stored in enumerate(newest_first):
            if shared[age] == most > 0:
                for concept in stored:
                    gains.setdefault(concept, LAMBDA * (1 - math.exp(-most)) * FADE**age)
        return gains

    def activation(self, trail: Sequence[Concept], own: Sequence[Concept] = ()) -> Activation:
        """The trail is at 1. Elsewhere gains combine as independent chances do, so that they stay below 1."""
        levels: Activation = {}
        for gains in (*map(self.spread, dict.fromkeys(trail)), self.foreseen(trail, own)):
            for concept, gain in gains.items():
                level = levels.get(concept, 0.0)
                levels[concept] = min(level + gain * (1 - level), _NEARLY_ONE)
        return levels | dict.fromkeys(trail, 1.0)
