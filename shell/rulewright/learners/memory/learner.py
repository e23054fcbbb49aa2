"""Puts the rows into the memory one at a time, and writes the concepts that have stood up."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Examples
from rulewright.language import syntax as s
from rulewright.learners.arithmetic import total
from rulewright.learners.coding import Coded, selectors
from rulewright.learners.memory.concepts import Concept, GeneralisationMemory
from rulewright.learners.memory.likenesses import likenesses
from rulewright.learners.memory.traits import Traits
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.taxonomy import Group, write_taxonomy
from rulewright.learners.writing import Writer, number
from rulewright.tables.columns import Array

_LEAST_SHARE = 0.02


class MemoryOptions(Options):
    likeness: float = Field(0.65, gt=0, le=1, description="The share of a concept's features that a row must have.")
    confidence: float = Field(0.75, gt=0, le=1, description="A feature that is confirmed less often falls away.")
    depth: int = Field(2, ge=1, le=6, description="The most levels.")
    shuffle: bool = Field(True, description="Take the rows in a random order, and not in the table's.")


class Memory:
    summary: ClassVar[str] = "Groups rows by a family likeness, one row at a time. No one feature has to hold."
    task: ClassVar[Task] = Task.UNLABELLED_TABLE
    options_model: ClassVar[type[Options]] = MemoryOptions

    def __init__(self, options: MemoryOptions) -> None:
        self.options = options

    def learn(self, examples: Examples, seed: int) -> Theory:
        options, coded, writer, rows = self.options, Coded(examples), Writer(examples), np.arange(len(examples))
        traits, memory = Traits(coded), GeneralisationMemory(options.likeness, options.confidence, options.depth)
        for instance in traits.instances(np.random.default_rng(seed).permutation(rows) if options.shuffle else rows):
            memory.add(instance)
        lets, fewest = list[s.Let](), max(3, _LEAST_SHARE * len(rows))

        def selector(feature: int) -> s.Node:
            """Where the table has blanks, a blank does not count against a row."""
            (own,) = selectors(coded, [traits.premises[feature]], writer)
            return own if (traits.has[:, feature] | traits.denies[:, feature]).all() else _or_blank(own)

        def groups(parent: Concept, among: Array, stem: str) -> tuple[Group, ...]:
            found: list[Group] = []
            for concept, features, needed, own in likenesses(parent, traits, among, options.likeness, fewest):
                name, terms = writer.new_name(f"{stem}_{len(found) + 1}"), tuple(map(selector, features))
                lets.append(s.Let(name, total(*terms)))
                shares = ", ".join(f"{concept.confidence(each):.0%}" for each in features)
                remark = f"Confidence in each feature of {name.text}: {shares}"
                condition = s.Comparison(name, ">=", number(needed)) if terms[1:] else name
                found.append(Group((condition,), len(own), groups(concept, own, name.text), remark))
            return tuple(found)

        return replace(write_taxonomy(examples, groups(memory.root, rows, "likeness")), lets=tuple(lets))


def _or_blank(selector: s.Selector) -> s.Node:
    if selector.operator == "=":
        return replace(selector, items=(*selector.items, s.Unknown()))
    return s.Or((replace(selector, operator="=", items=(s.Unknown(),)), selector))
