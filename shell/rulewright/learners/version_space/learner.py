"""The top of candidate elimination: which answers are concepts, what a collapse says, and the rules for each answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Examples
from rulewright.errors import LearnerError, Problem, counted, listing
from rulewright.explain.steps import Status, Step
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.learners.answers import likeliest_concepts, spelt
from rulewright.learners.coding import require_classes
from rulewright.learners.operators import both, either
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.version_space.ladders import beyond, within
from rulewright.learners.version_space.space import MOST_NEAR_MISSES, VersionSpace
from rulewright.learners.writing import Writer
from rulewright.tables.columns import Array


class VersionSpaceOptions(Options):
    concept: str | bool | int | None = Field(
        None, description="The answer to describe. By default, whichever a conjunction can."
    )
    values: Literal["auto", "one", "sets"] = Field(
        "auto", description="Whether a condition on a plain choice allows one value or a set. Auto tries one first."
    )


class CandidateElimination:
    summary: ClassVar[str] = "All the conjunctions that fit clean examples. Answers yes, no or undecided."
    is_specialist: ClassVar[bool] = True
    task: ClassVar[Task] = Task.LABELLED_TABLE
    options_model: ClassVar[type[Options]] = VersionSpaceOptions

    def __init__(self, options: VersionSpaceOptions) -> None:
        self.options = options

    def learn(self, examples: Examples, seed: int) -> Theory:
        """Each answer but one must be a conjunction. The last is whatever the others are not."""
        require_classes(examples, "version-space")
        answers, given = likeliest_concepts(examples.target, self.options.concept), examples.target.column.held
        for has_sets in {"auto": (False, True), "one": (False,), "sets": (True,)}[self.options.values]:
            spaces, collapsed = dict[Any, VersionSpace](), dict[Any, VersionSpace]()
            for answer in answers:
                space = VersionSpace(examples.features, given == answer, has_sets)
                (collapsed if len(space.intruders) else spaces)[answer] = space
                if len(spaces) == max(len(answers) - 1, 1):
                    return theory(examples, spaces, next((each for each in answers if each not in spaces), None))
                if len(collapsed) > 1 or (self.options.concept is not None and answers[0] in collapsed):
                    break
        raise collapse(examples, *next(iter(collapsed.items())))


def collapse(examples: Examples, answer: Any, space: VersionSpace) -> LearnerError:
    target, (negative, positives) = examples.target, space.conflict()
    numbers = np.arange(len(examples)) if examples.rows is None else examples.rows
    own, other = (spelt(target, held) for held in (answer, target.column.held.item(negative)))
    rows = "row" + "s" * (len(positives) > 1) + " " + listing((str(numbers[at] + 1) for at in positives), 30)
    message = (
        f"the version space for {target.name} = {own} has collapsed: "
        f"every conjunction that covers {rows} also covers row {numbers[negative] + 1}, which is {other}"
    )
    if len(space.intruders) > 1:
        message += f" (and {counted(len(space.intruders) - 1, 'other row')} cannot be left out either)"
    hint = "correct those rows (row 1 is under the headings), or pass --with aq, which allows alternatives and noise"
    return LearnerError(Problem(message, hint=hint))


def theory(examples: Examples, spaces: Mapping[Any, VersionSpace], rest: Any) -> Theory:
    """A case gets an answer only if all the descriptions agree: S covers it, or no member of G does."""
    writer, notes = Writer(examples), []

    def rule(condition: s.Node, answer: Any, because: str) -> s.Rule:
        return replace(writer.rule([], answer, 1, 1), condition=condition, evidence=None, because=because)

    rules = [
        rule(described(space, space.specific, writer), answer, "Every description that fits the examples covers this.")
        for answer, space in spaces.items()
    ]
    if rest is not None:
        outside = [list(_outside(space, writer)) for space in spaces.values()]
        if any(len(space.nearest_misses) > MOST_NEAR_MISSES for space in spaces.values()):
            notes.append(f"Only the {MOST_NEAR_MISSES} nearest misses became rules, so more cases are undecided.")
        conditions = (
            outside[0] if len(outside) == 1 else [both(*(either(*own) for own in outside))] if all(outside) else []
        )
        rules += (rule(each, rest, "No description that fits the examples covers this.") for each in conditions)
    target = examples.target
    steps = [_sketch(f"{target.name} = {spelt(target, answer)}", own, writer) for answer, own in spaces.items()]
    if not all(space.is_settled for space in spaces.values()):
        notes.append(
            "Several descriptions fit. A case on which they differ is undecided, and counts as wrong in scores."
        )
    sketch = steps[0] if len(steps) == 1 else Step(target.name, status=Status.REMARK, children=steps)
    return Theory(tuple(rules), s.Default(s.Unknown()), notes=tuple(notes), sketch=sketch)


def described(space: VersionSpace, rungs: Array, writer: Writer) -> s.Node:
    return both(*within(space.features, space.ladders, rungs, writer))


def _outside(space: VersionSpace, writer: Writer) -> Iterator[s.Node]:
    """What G leaves out is what lies at or beyond a near miss. That is short to write even where G is not."""
    for negative in space.nearest_misses[:MOST_NEAR_MISSES]:
        if selectors := beyond(space.features, space.ladders, negative, writer):
            yield both(*selectors)


def _sketch(title: str, space: VersionSpace, writer: Writer) -> Step:
    def boundary(name: str, members: Any) -> Step:
        lines = sorted(render(described(space, each, writer)) for each in members)
        return Step(name, status=Status.REMARK, children=[Step(line, status=Status.REMARK) for line in lines])

    general = boundary("G, the most general", () if space.general is None else space.general)
    general.note = "too many to list" if space.general is None else ""
    return Step(title, status=Status.REMARK, children=[boundary("S, the most specific", [space.specific]), general])
