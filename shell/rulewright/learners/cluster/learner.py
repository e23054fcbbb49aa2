"""The top of CLUSTER/2: the clustering module, and the module that builds a hierarchy with it."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Examples
from rulewright.language.printer import render
from rulewright.learners.cluster.describing import Description, describe, place
from rulewright.learners.cluster.events import MOST_EVENTS, Events
from rulewright.learners.coding import Coded, Premise, selectors
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.taxonomy import Group, write_taxonomy
from rulewright.learners.writing import Writer
from rulewright.tables.columns import Array

_GROWTH_STEPS = 4
_BITS_PER_SELECTOR = 6
_MOST_TRAITS = 4
_MOST_BITS = 40
"""Of a row, when the gain is reckoned, so that many idle columns cannot hide a clear division."""


class ClusterOptions(Options):
    groups: int | None = Field(
        None, ge=2, le=10, description="Make this many groups at the top, if they can be told apart."
    )
    branches: int = Field(5, ge=2, le=10, description="The most parts that a group is divided into.")
    depth: int | None = Field(None, ge=1, le=6, description="The most levels. Default: 2, or 1 if groups is given.")
    gain: float = Field(0.05, ge=0, lt=1, description="By what share a division must improve the fit.")
    trials: int = Field(6, ge=1, le=1000, description="How many sets of seeds to try for each number of groups.")


class Clustering(NamedTuple):
    bits: float
    """Fit and simplicity together. The descriptions are disjoint by the way that they are made."""
    descriptions: list[Description]


class Cluster:
    summary: ClassVar[str] = "Divides rows into a hierarchy of groups, each with a short description of its own."
    task: ClassVar[Task] = Task.UNLABELLED_TABLE
    options_model: ClassVar[type[Options]] = ClusterOptions

    def __init__(self, options: ClusterOptions) -> None:
        self.options = options

    def learn(self, examples: Examples, seed: int) -> Theory:
        options, coded, writer = self.options, Coded(examples), Writer(examples)
        random = np.random.default_rng(seed)

        def divided(rows: Array, depth: int, wanted: int | None = None) -> tuple[Group, ...]:
            if not depth or len(rows) < 2 or not coded.features:
                return ()
            events = Events(coded, rows if len(rows) <= MOST_EVENTS else random.choice(rows, MOST_EVENTS, False))
            descriptions = self._best_division(events, wanted, random)
            classes, groups = place(coded, rows, descriptions), []
            for at, description in enumerate(descriptions):
                own, conditions = rows[classes == at], tuple(selectors(coded, description, writer))
                remark = _traits(coded, own, rows, description, writer)
                groups.append(Group(conditions, len(own), divided(own, depth - 1), remark))
            return tuple(sorted(groups, key=lambda group: -group.size))

        depth = options.depth or (1 if options.groups else 2)
        return write_taxonomy(examples, divided(np.arange(len(examples)), depth, options.groups))

    def _best_division(self, events: Events, wanted: int | None, random: np.random.Generator) -> list[Description]:
        """Empty, if the fit does not improve on that of the undivided rows."""
        if wanted:
            return cluster(events, wanted, self.options.trials, random).descriptions
        whole = events.bits(np.zeros(events.count, dtype=int), 1)
        best, failures = Clustering(whole - self.options.gain * min(whole, _MOST_BITS * events.count), []), 0
        for count in range(2, self.options.branches + 1):
            found = cluster(events, count, self.options.trials, random)
            best, failures = (found, 0) if found.bits < best.bits else (best, failures + 1)
            if failures == 2:
                break
        return best.descriptions


def cluster(events: Events, count: int, trials: int, random: np.random.Generator) -> Clustering:
    """Grow classes from seeds and describe them. The next seeds are central events of the best so far, and far ones."""
    best, seeds = Clustering(np.inf, []), list[int]()
    for _ in range(trials):
        descriptions = describe(events, _grown(events, _far_seeds(events, seeds, count, random)))
        if len(descriptions) < 2:
            seeds = []
            continue
        classes = place(events.coded, events.rows, descriptions)
        bits = events.bits(classes, len(descriptions) + 1) + _BITS_PER_SELECTOR * sum(map(len, descriptions))
        if (len(descriptions), -bits) > (len(best.descriptions), -best.bits):
            best, central = Clustering(bits, descriptions), _central_events(events, classes, len(descriptions))
        seeds = random.permutation(central)[: random.integers(count)].tolist()
    return best


def _far_seeds(events: Events, kept: list[int], count: int, random: np.random.Generator) -> list[int]:
    """The further an event is from every seed so far, the likelier it is to be the next."""
    seeds = kept or [int(random.integers(events.count))]
    apart = np.min([events.distances(seed) for seed in seeds], axis=0)
    while len(seeds) < count and apart.any():
        seeds = [*seeds, int(random.choice(events.count, p=apart**3 / (apart**3).sum()))]
        apart = np.minimum(apart, events.distances(seeds[-1]))
    return seeds


def _grown(events: Events, seeds: list[int]) -> Array:
    """Each event joins the nearest seed, and then whichever class it fits best."""
    classes: Array = np.argmin([events.distances(seed) for seed in seeds], axis=0)
    for _ in range(_GROWTH_STEPS):
        before, classes = classes, events.costs(classes, len(seeds)).argmin(axis=0)
        if (before == classes).all():
            break
    return classes


def _central_events(events: Events, classes: Array, count: int) -> Array:
    costs = events.costs(classes, count + 1)[:count]
    central: Array = np.where(classes == np.arange(count)[:, None], costs, np.inf).argmin(axis=1)
    return central


def _traits(coded: Coded, rows: Array, among: Array, description: Description, writer: Writer) -> str | None:
    """The values that nine in ten of these rows have, and that most set them apart."""
    own, usual = (
        np.bincount(coded.slots[r].ravel(), minlength=len(coded.is_blank)) / max(1, len(r)) for r in (rows, among)
    )
    names = np.array([feature.name for feature in coded.features])
    is_new = ~np.isin(names[coded.feature_of], names[[premise.feature for premise in description]]) & ~coded.is_blank
    slots = np.flatnonzero((own >= 0.9) & (own - usual >= 0.25) & is_new)
    slots = slots[np.argsort((usual - own)[slots], kind="stable")][:_MOST_TRAITS]
    features = coded.feature_of[slots]
    premises = map(
        Premise, features.tolist(), (frozenset([code]) for code in (slots - coded.offsets[features]).tolist())
    )
    traits = " ".join(map(render, selectors(coded, premises, writer)))
    return f"Nearly all also have {traits}" if traits else None
