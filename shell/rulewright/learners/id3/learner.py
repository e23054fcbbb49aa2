"""The top of ID3: its options, and windowing."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Examples
from rulewright.errors import counted
from rulewright.learners.blanks import guarded
from rulewright.learners.coding import Coded, fewest_rows, require_classes, that_count
from rulewright.learners.id3.rules import sketch, write_rules
from rulewright.learners.id3.splits import Criterion
from rulewright.learners.id3.tree import Growth, Node, exceptions, grow
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.writing import Writer


class ID3Options(Options):
    criterion: Criterion = Field("gain_ratio", description="How the best test is chosen.")
    prune: bool | None = Field(None, description="Stop at noise. On by default, unless there is a window.")
    min_leaf: int | None = Field(None, ge=1, description="Fewest rows for a rule. By default it grows with the table.")
    window: int | None = Field(None, ge=1, description="Grow on this many rows, add the exceptions, and repeat.")
    blanks: bool = Field(True, description="Let rules test that a value is missing.")


class ID3:
    summary: ClassVar[str] = "A decision tree, written as simplified rules. Quick, and takes any number of classes."
    task: ClassVar[Task] = Task.LABELLED_TABLE
    options_model: ClassVar[type[Options]] = ID3Options

    def __init__(self, options: ID3Options) -> None:
        self.options = options

    def learn(self, examples: Examples, seed: int) -> Theory:
        require_classes(examples, "id3")
        examples = that_count(examples)
        options, coded = self.options, Coded(examples)
        prune = options.window is None if options.prune is None else options.prune
        usual_leaf = fewest_rows(examples, prune)
        growth = Growth(options.criterion, options.min_leaf or usual_leaf, prune, options.blanks)
        notes: tuple[str, ...] = ()
        if options.window is None:
            tree = grow(coded, np.arange(len(examples)), growth)
        else:
            tree, size = windowed(coded, growth, options.window, seed)
            notes = (f"The window ended with {size:,} of the {counted(len(examples), 'row')}.",)
        writer = Writer(examples)
        rules, default = write_rules(coded, tree, growth, writer)
        return guarded(Theory(rules, default, notes=notes, sketch=sketch(coded, tree, writer)), examples)


def windowed(coded: Coded, growth: Growth, size: int, seed: int) -> tuple[Node, int]:
    """Grow on a random window, add some of the rows that the tree gets wrong, and start again."""
    random = np.random.default_rng(seed)
    window = np.sort(random.permutation(len(coded.answers))[:size])
    while True:
        tree = grow(coded, window, growth)
        outside = np.setdiff1d(exceptions(coded, tree), window)
        if not len(outside):
            return tree, len(window)
        window = np.union1d(window, random.permutation(outside)[: max(size, len(window) // 2)])
