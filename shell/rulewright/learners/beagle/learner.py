"""The top of BEAGLE: its options, and its stages in order."""

from __future__ import annotations

import re
from collections.abc import Iterable
from random import Random
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Examples
from rulewright.errors import LearnerError, Problem, counted
from rulewright.language import syntax as s
from rulewright.learners.auto.narrowing import narrowing_notes
from rulewright.learners.beagle import stem
from rulewright.learners.beagle.herb import Breeding, Herb
from rulewright.learners.beagle.stock import Stock
from rulewright.learners.beagle.target import Target
from rulewright.learners.beagle.tidying import tidy
from rulewright.learners.beagle.trees import negated, signed
from rulewright.learners.coding import require_classes, that_count
from rulewright.learners.hunches import Hunch, Hunches, background_hunches, stated_hunch, truths
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.writing import Writer
from rulewright.tables.columns import Array

_MOST_RULES = 8
_MOST_OUTCOMES = 20_000_000
"""Rows times classes, of which several tables are held in memory."""


class BeagleOptions(Options):
    rules: int | None = Field(
        None, ge=1, le=_MOST_RULES, description="Most rules. By default 3, or more for many classes."
    )
    generations: int = Field(30, ge=1, description="Generations for each rule.")
    offspring: int = Field(600, ge=50, le=20_000, description="Matings in each generation.")
    penalty: Literal["log", "root"] = Field("log", description="The function of a rule's size that its score loses.")
    brevity: float = Field(10, ge=0, le=1e6, description="What that penalty is multiplied by.")
    max_size: int = Field(11, ge=3, le=31, description="Most operators and operands in a rule.")
    breeding_rows: int = Field(2000, ge=10, description="Breed on a sample of this many rows, if there are more.")
    reuse: bool | None = Field(
        None, description="Let a rule use the columns of earlier ones. By default only with more than two classes."
    )
    drop: bool = Field(True, description="Drop a rule that the forecasts do as well without.")
    hunch: Hunches = Field((), description="A condition of your own, to be scored and bred from.")
    blanks: bool = Field(True, description="Where a rule is unknown, average over the cells still possible.")


class Beagle:
    summary: ClassVar[str] = "Breeds a few expressions over the columns, and forecasts from a table of their truths."
    task: ClassVar[Task] = Task.LABELLED_TABLE
    options_model: ClassVar[type[Options]] = BeagleOptions

    def __init__(self, options: BeagleOptions) -> None:
        self.options = options

    def learn(self, examples: Examples, seed: int) -> Theory:
        if not examples.is_quantity:
            require_classes(examples, "beagle")
            if len(examples) * (classes := len(np.unique(examples.target.column.held))) > _MOST_OUTCOMES:
                message = f"beagle takes up to {_MOST_OUTCOMES // classes:,} rows of {classes:,} classes"
                raise LearnerError(Problem(message, hint="use --with auto"))
        examples = that_count(examples)
        target = Target(examples)
        hunches, notes = background_hunches(examples)
        hunches += (stated_hunch(examples, text) for text in self.options.hunch)
        notes += (_root(hunch, target) for hunch in hunches)
        notes += narrowing_notes(examples)
        rules, _ = self.breed(examples, target, hunches, seed)
        # The table is filled from the performer's own values for the rules as written.
        signs = np.array([signed(truths(examples, rule)) for rule in rules], np.int8).reshape(len(rules), len(examples))
        kept = stem.useful(signs, target) if self.options.drop else list(range(len(rules)))
        return self._written([rules[place] for place in kept], signs[kept], target, Writer(examples), notes)

    def breed(self, examples: Examples, target: Target, hunches: list[Hunch], seed: int) -> tuple[list[s.Node], int]:
        """HERB's winners, tidied and all pointing towards the target, and how many rules it scored."""
        options, random = self.options, Random(seed)
        most = options.rules or min(_MOST_RULES, max(3, len(target.classes) - 1))
        if len(examples) > options.breeding_rows:
            examples = examples.take(np.sort(random.sample(range(len(examples)), options.breeding_rows)))
            target = Target(examples)
        stock = Stock(examples, random)
        reuse = len(target.classes) > 2 if options.reuse is None else options.reuse
        breeding = Breeding(
            options.generations, options.offspring, options.penalty, options.brevity, options.max_size, reuse
        )
        herb = Herb(stock, target, breeding, random)
        with np.errstate(all="ignore"):
            winners = list(herb.winners([stock.given(tidy(hunch.condition)) for hunch in hunches], most))
        pointed = (tree if target.is_favoured_by(tree.values) else negated(tree) for tree in winners)
        return [tidy(stock.written(tree)) for tree in pointed], herb.scored

    def _written(self, rules: list[s.Node], signs: Array, target: Target, writer: Writer, notes: list[str]) -> Theory:
        default = s.Default(*stem.forecast(target.prior, target, writer))
        if not rules:
            return Theory((), default, notes=tuple(notes))
        word = re.sub(r"[\W_]+", "_", writer.target.name.casefold()).strip("_")[:24].rstrip("_")
        prefix = f"{word}_" if word[:1].isalpha() else ""
        sign = "sign" if writer.is_free("sign_1") else f"{prefix}sign"
        lets = tuple(s.Let(writer.new_name(f"{sign}_{at}"), rule) for at, rule in enumerate(rules, 1))

        def table(name: str, signatures: Iterable[stem.Signature]) -> s.Table:
            rows = tuple(stem.row(each, stem.cell(signs, each, target), target, writer) for each in signatures)
            headings = tuple(let.name for let in lets)
            return s.Table(writer.new_name(prefix + name), headings, (writer.name(writer.target),), rows)

        every = stem.signatures(signs)
        parts = {
            "signatures": [signature for signature in every if all(signature)],
            "averages": [signature for signature in every if not all(signature) and self.options.blanks],
        }
        tables = [table(name, signatures) for name, signatures in parts.items() if signatures]
        return Theory((), default, lets=lets, notes=tuple(notes), tables=tuple(tables))


def _root(hunch: Hunch, target: Target) -> str:
    """ROOT: a hunch's score, and how the target goes when it is true and when it is false."""
    signs = signed(hunch.truths)
    sides = []
    for word, side in (("true", signs > 0), ("false", signs < 0)):
        sides.append(f"{word} on {counted(int(side.sum()), 'row')}")
        if side.any():
            means = np.average(target.outcomes[side], axis=0, weights=target.weights[side])
            place = int(means.argmax()) if len(target.classes) > 2 else target.favoured
            outcome = f"mean {means[0]:.4g}" if target.is_quantity else f"{means[place]:.0%} {target.names[place]}"
            sides[-1] += f" ({outcome})"
    score = max(0.0, target.chi_squared(signs[None])[0])
    return f"Tried {hunch.name}: {' and '.join(sides)}; chi-squared {score:.1f}."
