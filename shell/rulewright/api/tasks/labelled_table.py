"""Learning from a table of past decisions, scored by cross-validation."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, get_args, get_origin

import numpy as np

from rulewright.api.knowledge_base import KnowledgeBase, loads
from rulewright.api.tasks.lesson import Fit, Lesson, Pupil, Request
from rulewright.api.tasks.reports import Abridged, Progress, Standing, stepper
from rulewright.api.tasks.sums import remainder, within_type
from rulewright.authoring.effects import changes
from rulewright.authoring.learning.declared import range_advice
from rulewright.authoring.learning.learned import goal, inputs, statements
from rulewright.authoring.learning.manuscript import Manuscript
from rulewright.authoring.learning.revision import Revision
from rulewright.critic.examples import Aim, Examples, looks_like_quantity, type_names
from rulewright.critic.formulas import placed_refusals
from rulewright.critic.suspicions import suspicions
from rulewright.critic.validation import HeldOut, cross_validate, predict, score_on
from rulewright.errors import LearnerError, Problem, RulewrightError
from rulewright.knowledge import expressions as e
from rulewright.knowledge.program import Program, Strategy
from rulewright.knowledge.types import NUMBER, Numeric, spell
from rulewright.language import syntax as s
from rulewright.language.printer import render_file
from rulewright.language.spelling import fold
from rulewright.learners.protocol import Options, Theory, find_learner
from rulewright.learners.writing import Writer
from rulewright.performer.columnar import Verdicts
from rulewright.tables.frames import as_table
from rulewright.tables.reading import several

_NOTABLE_SHARE = 0.05
_SMALLER_SIZES = 7
_UNRECORDED = ("balanced_accuracy", "absolute_error")
_GUESSES = {"accuracy": "commonest answer", "error": "mean", "cost": "cheapest answer"}


class LabelledTable(Lesson):
    """It takes its own course, since a person's rules may decide some rows, and shorter results are offered."""

    source_help = "a table of past decisions"
    reads_table = True
    target_help = "The column to predict, or an expression such as 'drinks > 5'."

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if request.target is None:
            hint = "name its column with --target, or find groups with --with cluster"
            raise LearnerError(Problem("there is no target to learn", hint=hint))
        self.aim = Aim(request.target, goal=request.goal, **request.options)
        self.base = request.original or loads("", f"rules for {request.goal or request.target}")
        self.table = as_table(request.source, request.reading)
        self.manuscript = Manuscript(self.base.program, self.reload, self.table, self.aim, request.keep)
        self.examples = examples = self.manuscript.examples
        self.goal, self.data, self.size = examples.target.name, self.table.name, len(examples)
        self.folds = min(self.folds, self.size) if self.size > 1 else 0
        self.measure = "error" if examples.is_quantity else "accuracy" if examples.costs is None else "cost"
        self.guess, self.less_is_better = f"Always giving the {_GUESSES[self.measure]}", self.measure != "accuracy"
        self.notes = [*self.table.notes, *suspicions(examples)]

    @classmethod
    def take_options(cls, options: dict[str, Any]) -> dict[str, Any]:
        own = {name: options.pop(name) for name in ("weight", "costs", "quantity") if name in options}
        return own | {"ignore": several(options.pop("ignore", ()))}

    def given(self) -> Examples:
        return self.examples

    def declarations(self, given: Examples, theory: Theory) -> list[s.Input | s.Concluded]:
        return [*inputs(given), goal(given, theory)]

    def score(self, program: Program, fit: Fit) -> dict[str, float]:
        if not self.folds:
            return {}
        with placed_refusals(self.table, range_advice(self.manuscript.file.goal)):
            return figures(cross_validate(fit, self.examples, self.folds, self.request.seed), self.examples)

    def recorded(self) -> dict[str, object]:
        return _recorded(self.aim, self.examples)

    def summary(self, scores: Mapping[str, float]) -> Iterator[str]:
        if not scores:
            yield "There is no held-out score, since there was no cross-validation."
            return
        method, own = f"({self.folds}-fold cross-validation)", scores[self.measure]
        guess = scores["baseline" if self.measure == "accuracy" else f"baseline_{self.measure}"]
        if self.measure == "error":
            yield f"Held-out error: {own:.4g}, as a root mean square {method}"
            yield f"{self.guess}: {guess:.4g}"
        elif self.measure == "cost":
            yield f"Held-out cost: {own:.3g} a row, at an accuracy of {scores['accuracy']:.1%} {method}"
            yield f"{self.guess}: {guess:.3g} a row, at {scores['baseline']:.1%}"
        else:
            yield f"Held-out accuracy: {own:.1%} {method}"
            yield f"{self.guess}: {guess:.1%}"
        if not (own < guess if self.less_is_better else own > guess):
            yield "The rules do no better than that on new rows."

    def teach(
        self, pupil: Pupil, progress: Progress | None = None, offer: Callable[[Abridged], None] | None = None
    ) -> KnowledgeBase:
        manuscript, examples, table = self.manuscript, self.examples, self.table
        step = stepper(progress, self.folds + 1 + bool(offer))
        theories: list[Theory] = []

        def fit(training: Examples) -> Theory:
            step()
            theories.append(self._theory(pupil, manuscript.undecided(training)))
            return theories[-1]

        def of_fold(training: Examples, theory: Theory, most: int | None = None) -> Program:
            return Revision(manuscript, _named_in(theory, training), theory, most).program()

        def signed(revision: Revision, scores: dict[str, float], most: int | None = None) -> str:
            recorded = {name: value for name, value in scores.items() if name not in _UNRECORDED}
            return self.signed(revision, pupil, Writer(examples).name(examples.target), recorded, cut_to=most)

        def abridged(most: int) -> Abridged:
            of_folds = iter(theories[1:])
            scores = self.score(program, lambda part: of_fold(part, next(of_folds), most))
            return Abridged(signed(Revision(manuscript, examples, theories[0], most), scores, most), scores)

        revision = Revision(manuscript, examples, fit(examples))
        scores = self.score(self.base.program, lambda part: of_fold(part, fit(part)))
        program = self.load(signed(revision, scores))
        if offer:
            step()
            for most in _smaller_sizes(revision.size):
                with suppress(RulewrightError):  # Part of a sum may leave the goal's range, for one.
                    offer(abridged(most))

        with placed_refusals(table, range_advice(manuscript.file.goal)):
            verdicts = predict(program, examples)
        training, original = score_on(examples, verdicts.values), self.request.original
        notes = (*theories[0].notes, *revision.notes, *manuscript.notes(verdicts.values))
        return self.reported(
            program,
            pupil,
            scores,
            types=type_names([*examples.features, examples.target]),
            notes=(*dict.fromkeys((*table.notes, *self.notes)), *notes, *_reliance_on_blanks(verdicts)),
            training_accuracy=None if examples.is_quantity else training.accuracy,
            training_error=training.error if examples.is_quantity else None,
            sketch=theories[0].sketch,
            changes=changes(original.program, program, table, examples, verdicts.values) if original else None,
        )

    def standing(self, pupil: Pupil, step: Callable[[], None]) -> Standing:
        if self.folds < 2:
            raise LearnerError("learners are compared on held-out rows, which takes at least 2 rows and 2 folds")

        def fit(training: Examples) -> Program:
            step()
            theory = pupil.method.learn(training, self.request.seed)
            return self.load(render_file(statements(_named_in(theory, training), theory)))

        started = time.perf_counter()
        held_out = cross_validate(fit, self.examples, self.folds, self.request.seed)
        seconds = (time.perf_counter() - started) / self.folds
        return Standing(pupil.name, held_out.rules, held_out.conditions, seconds, figures(held_out, self.examples))

    def _theory(self, pupil: Pupil, undecided: Examples) -> Theory:
        strategy, seed = self.manuscript.strategy, self.request.seed
        if strategy is Strategy.SUM and len(undecided):
            return self._amounts(pupil, undecided)
        theory = pupil.method.learn(undecided, seed) if len(undecided) else self.manuscript.no_theory()
        if strategy is None or strategy == theory.by:
            return theory
        forms = {each.by: each for each in (*_other_theories(pupil.name, pupil.settings, undecided, seed), theory)}
        # A list of rules can stand under any strategy that weighs certainties, and points cannot.
        return forms.get(strategy, forms.get(Strategy.FIRST, theory) if strategy.weighs else theory)

    def _amounts(self, pupil: Pupil, examples: Examples) -> Theory:
        left, goal = remainder(self.manuscript, examples), self.manuscript.file.goal
        theory = pupil.method.learn(left, self.request.seed)
        is_confined = left is examples and goal is not None and goal.type != NUMBER
        if goal and is_confined and isinstance(goal.type, Numeric) and theory.by == Strategy.SUM:
            return within_type(theory, goal.type, examples)
        return theory


LESSON = LabelledTable


def _named_in(theory: Theory, examples: Examples) -> Examples:
    """A fold's file need not declare the other columns, which in a wide table would be most of its text."""
    names = {fold(node.text) for each in theory.written for node in s.walk(each) if isinstance(node, s.Name)}
    return replace(examples, features=tuple(each for each in examples.features if fold(each.name) in names))


def _smaller_sizes(size: int) -> list[int]:
    """Closer together at the small end, where a rule makes the most difference."""
    return sorted({round(size ** (at / _SMALLER_SIZES)) for at in range(_SMALLER_SIZES)} - {0, size}) if size else []


def _other_theories(learner: str, settings: Options, examples: Examples, seed: int) -> Iterator[Theory]:
    """What the learner gives under each other choice of an option that the user left open."""
    for name, option in type(settings).model_fields.items():
        if name not in settings.model_fields_set and get_origin(option.annotation) is Literal:
            for choice in get_args(option.annotation):
                if choice != option.default:
                    with suppress(LearnerError):
                        yield find_learner(learner)(settings.model_copy(update={name: choice})).learn(examples, seed)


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
