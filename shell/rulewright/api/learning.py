"""Induces a knowledge base from a table of past decisions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import numpy as np

from rulewright.api.knowledge_base import KnowledgeBase, load, loads
from rulewright.api.revised import Revised
from rulewright.authoring.changes import Changes, changes
from rulewright.authoring.declared import range_advice
from rulewright.authoring.learned import origin
from rulewright.authoring.manuscript import Manuscript
from rulewright.authoring.revision import Revision
from rulewright.critic.examples import Aim, Examples, looks_like_quantity
from rulewright.critic.formulas import placed_refusals
from rulewright.critic.size import count_conditions
from rulewright.critic.suspicions import suspicions
from rulewright.critic.validation import HeldOut, cross_validate, predict, score_on
from rulewright.errors import LearnerError, RulewrightError
from rulewright.explain.steps import Step
from rulewright.files import StrPath
from rulewright.knowledge import expressions as e
from rulewright.knowledge.loader import load_program
from rulewright.knowledge.program import Strategy
from rulewright.knowledge.types import spell
from rulewright.language.formatter import formatted_like
from rulewright.language.spelling import fold
from rulewright.learners.protocol import Learner, Options, Task, Theory, find_learner, read_options
from rulewright.performer.columnar import Verdicts
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading, is_count, several

DEFAULT_LEARNER = "auto"
DEFAULT_FOLDS = 5
_NOTABLE_SHARE = 0.05
_SMALLER_SIZES = 7

Progress = Callable[[int, int], None]
"""Is told how many fits are done, of how many."""


@dataclass(frozen=True)
class LearningReport:
    """Scores are on held-out rows, by cross-validation. They are None without it, or where they do not apply."""

    learner: str
    target: str
    rows: int
    rules: int
    conditions: int
    folds: int
    types: dict[str, str]
    notes: tuple[str, ...]
    training_accuracy: float | None = None
    training_error: float | None = None
    accuracy: float | None = None
    baseline: float | None = None
    """The accuracy of always giving the commonest answer, or with costs the cheapest."""
    balanced_accuracy: float | None = None
    error: float | None = None
    """For a quantity, the root mean squared error."""
    baseline_error: float | None = None
    """The error of always giving the mean."""
    absolute_error: float | None = None
    cost: float | None = None
    baseline_cost: float | None = None
    sketch: Step | None = field(default=None, repr=False)
    changes: Changes | None = field(default=None, repr=False)
    """What the learning did to the knowledge base that it went into, if there was one."""


@dataclass(frozen=True)
class Abridged:
    """A result with fewer rules. It is scored by cutting the rules of each fold to the same number."""

    text: str
    scores: dict[str, float]
    """By their names in a `LearningReport`."""


def learn(
    table: Any,
    target: str,
    learner: str = DEFAULT_LEARNER,
    *,
    seed: int = 0,
    folds: int = DEFAULT_FOLDS,
    into: KnowledgeBase | StrPath | None = None,
    keep: str | Sequence[str] = (),
    progress: Progress | None = None,
    offer: Callable[[Abridged], None] | None = None,
    **options: Any,
) -> KnowledgeBase:
    """Learn rules for a column of a table, or for an expression of its columns. The result's `report` has the scores.

    Further keywords are the learner's options, choices about reading the table, or these: `ignore` (columns),
    `goal` (a name for the result), `weight` (a column), `costs` (of missing each answer) and `quantity`.
    With `folds=0` there is no cross-validation. With `into`, the result is that knowledge base with its learned
    rules renewed, except those named in `keep`. Nothing is written until the result is saved.
    `offer` is given a few smaller results, from the smallest up, that keep only the most useful rules.
    """
    check_folds(folds, seed)
    reading, aim = take_reading(options), take_aim(target, options)
    method, settings = make_learner(learner, options)
    original = into if into is None or isinstance(into, KnowledgeBase) else load(into)
    base = original or loads("", f"rules for {aim.goal or target}")
    source = as_table(table, reading)
    reload = partial(load_program, path=base.path, functions=base._functions)
    manuscript = Manuscript(base.program, reload, source, aim, several(keep))
    examples = manuscript.examples
    folds = min(folds, len(examples)) if len(examples) > 1 else 0
    step = stepper(progress, folds + 1 + bool(offer))
    theories: list[Theory] = []

    def fit(training: Examples) -> tuple[Theory, Revision]:
        step()
        undecided = manuscript.undecided(training)
        theory = method.learn(undecided, seed) if len(undecided) else manuscript.no_theory()
        if manuscript.strategy is not None and manuscript.strategy != theory.by:
            forms = {each.by: each for each in (*_other_theories(learner, settings, undecided, seed), theory)}
            # A list of rules can stand under any strategy that weighs certainties, and points cannot.
            usable = forms.get(Strategy.FIRST, theory) if manuscript.strategy.weighs else theory
            theory = forms.get(manuscript.strategy, usable)
        theories.append(theory)
        return theory, Revision(manuscript, training, theory)

    def scored(refit: Callable[[Examples], Revision]) -> dict[str, float]:
        with placed_refusals(source, advice):
            return (
                figures(cross_validate(lambda part: refit(part).program(), examples, folds, seed), examples)
                if folds
                else {}
            )

    def signed(revision: Revision, scores: dict[str, float], most: int | None = None) -> str:
        recorded = {key: float(f"{value:.4g}") for key, value in scores.items() if key not in _UNRECORDED}
        signature = origin(
            examples,
            learner,
            Path(source.name).name,
            {**settings.model_dump(), **_recorded(aim, examples), "seed": seed, "cut_to": most},
            {"rows": len(examples), **recorded, "folds": folds or None},
        )
        return formatted_like(base.program.source, revision.signed(signature))

    def abridged(most: int) -> Abridged:
        of_folds = iter(theories[1:])
        scores = scored(lambda part: Revision(manuscript, part, next(of_folds), most))
        return Abridged(signed(Revision(manuscript, examples, theory, most), scores, most), scores)

    theory, revision = fit(examples)
    advice = range_advice(manuscript.file.goal)
    scores = scored(lambda part: fit(part)[1])
    program = manuscript.load(signed(revision, scores))
    if offer:
        step()
        for most in _smaller_sizes(revision.size):
            with suppress(RulewrightError):  # Part of a sum may leave the goal's range, for one.
                offer(abridged(most))

    knowledge = Revised(program, original) if original else KnowledgeBase(program)
    with placed_refusals(source, advice):
        verdicts = predict(program, examples)
    training = score_on(examples, verdicts.values)
    knowledge.report = LearningReport(
        learner,
        examples.target.name,
        len(examples),
        len(program.rules),
        count_conditions(program),
        folds,
        {feature.name: type(feature.column.type).__name__.lower() for feature in (*examples.features, examples.target)},
        (
            *source.notes,
            *suspicions(examples),
            *theory.notes,
            *revision.notes,
            *manuscript.notes(verdicts.values),
            *_reliance_on_blanks(verdicts),
        ),
        None if examples.is_quantity else training.accuracy,
        training.error if examples.is_quantity else None,
        sketch=theory.sketch,
        changes=changes(original.program, program, source, examples, verdicts.values) if original else None,
        **scores,
    )
    return knowledge


_UNRECORDED = ("balanced_accuracy", "absolute_error")


def _smaller_sizes(size: int) -> list[int]:
    """Closer together at the small end, where a rule makes the most difference."""
    return sorted({round(size ** (at / _SMALLER_SIZES)) for at in range(_SMALLER_SIZES)} - {0, size}) if size else []


def check_folds(folds: int, seed: int) -> None:
    if not is_count(seed):
        raise LearnerError("the seed must be a whole number, and cannot be negative")
    if not is_count(folds) or folds == 1:
        raise LearnerError("folds must be 2 or more, or 0 for none")


def take_reading(options: dict[str, Any]) -> Reading:
    return Reading(**{f.name: options.pop(f.name) for f in fields(Reading) if f.name in options})


def take_aim(target: str, options: dict[str, Any]) -> Aim:
    ignore = several(options.pop("ignore", ()))
    return Aim(str(target), ignore, **{f.name: options.pop(f.name) for f in fields(Aim) if f.name in options})


def make_learner(name: str, options: Mapping[str, Any]) -> tuple[Learner, Options]:
    settings = read_options(name, options)
    method = find_learner(name)(settings)
    if method.task is not Task.LABELLED_TABLE:
        raise LearnerError(f"{name} does not learn from a labelled table; its task is: {method.task}")
    return method, settings


def _other_theories(learner: str, settings: Options, examples: Examples, seed: int) -> Iterator[Theory]:
    """What the learner gives under each other choice of an option that the user left open."""
    for name, option in type(settings).model_fields.items():
        if name not in settings.model_fields_set and get_origin(option.annotation) is Literal:
            for choice in get_args(option.annotation):
                if choice != option.default:
                    with suppress(LearnerError):
                        yield find_learner(learner)(settings.model_copy(update={name: choice})).learn(examples, seed)


def stepper(progress: Progress | None, total: int) -> Callable[[], None]:
    """A function to call before each fit."""
    done = count()
    return lambda: progress(next(done), total) if progress else None


def figures(held_out: HeldOut, examples: Examples) -> dict[str, float]:
    """The scores that apply to this kind of target, by their names in a report."""
    own, guess = held_out.score, held_out.guess
    found: dict[str, float | None] = (
        {"error": own.error, "baseline_error": guess.error, "absolute_error": own.absolute_error}
        if examples.is_quantity
        else {"accuracy": own.accuracy, "baseline": guess.accuracy, "balanced_accuracy": own.balanced_accuracy}
    )
    found |= {"cost": own.cost, "baseline_cost": guess.cost}
    return {name: value for name, value in found.items() if value is not None}


def _recorded(aim: Aim, examples: Examples) -> dict[str, object]:
    """What the `learned` statement must say for the learning to be repeated, and for `evaluate` to follow it."""
    target = examples.target
    costs = ", ".join(f"{spell(value)}={spell(cost)}" for value, cost in (aim.costs or {}).items())
    return {
        "target": None if fold(aim.target) == fold(target.name) else aim.target,
        "quantity": examples.is_quantity if examples.is_quantity or looks_like_quantity(target.column) else None,
        "weight": aim.weight,
        "costs": costs or None,
    }


def _reliance_on_blanks(verdicts: Verdicts) -> list[str]:
    tests_blanks = [
        any(isinstance(part, e.Test) and part.blank for part in e.walk(*(clause.rule.condition for clause in clauses)))
        for clauses in verdicts.rule_sets
    ]
    share = float(np.array(tests_blanks)[verdicts.reasons].mean())
    note = (
        f'{share:.0%} of the rows are decided by rules that test for a blank. In a consultation, "don\'t know" '
        "may not mean what a blank meant in the table; --no-blanks learns without such tests."
    )
    return [note] if share >= _NOTABLE_SHARE else []
