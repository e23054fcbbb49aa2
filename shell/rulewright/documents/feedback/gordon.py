"""Gordon's genetic algorithm: a document's rival descriptions breed, and those that suit its inquirers prevail.

A description or a query is a row of truths, one for each word.
"""

from __future__ import annotations

import numpy as np

from rulewright.documents.index.arrays import Array

POPULATION, GENERATIONS = 40, 30
FALLOUT = 0.5
"""How much matching an irrelevant query costs, where matching a relevant one earns 1."""
_MUTATION = 0.005


def adapted(descriptions: Array, relevant: Array, irrelevant: Array, random: np.random.Generator) -> Array:
    """The descriptions, after breeding them to match the `relevant` queries and not the `irrelevant` ones."""
    for _ in range(GENERATIONS):
        fitness = match(descriptions, relevant) - FALLOUT * match(descriptions, irrelevant)
        parents = _reproduced(descriptions, fitness, random)
        descriptions = _crossed(parents, random) ^ (random.random(parents.shape) < _MUTATION)
    return descriptions


def match(descriptions: Array, queries: Array) -> Array:
    """Each description's mean Jaccard score with the queries."""
    shared = descriptions.astype(np.float32) @ queries.T.astype(np.float32)
    either = descriptions.sum(1)[:, None] + queries.sum(1) - shared
    scores: Array = (shared / np.maximum(either, 1)).sum(1) / max(1, len(queries))
    return scores


def _reproduced(descriptions: Array, fitness: Array, random: np.random.Generator) -> Array:
    """Copies in proportion to fitness above the least, by one spin of a wheel with evenly spaced pointers."""
    wheel = np.cumsum(fitness - fitness.min() + 1e-6, dtype=np.float64)
    pointers = (random.random() + np.arange(len(descriptions))) / len(descriptions) * wheel[-1]
    copies: Array = descriptions[random.permutation(np.searchsorted(wheel, pointers))]
    return copies


def _crossed(parents: Array, random: np.random.Generator) -> Array:
    """Each pair exchanges what follows a random cut."""
    mothers, fathers = parents[::2], parents[1::2]
    is_head = np.arange(parents.shape[1]) < random.integers(parents.shape[1], size=(len(mothers), 1))
    return np.concatenate([np.where(is_head, mothers, fathers), np.where(is_head, fathers, mothers)])
