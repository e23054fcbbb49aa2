"""Finding a law in a table of numbers.

The learner is given `Examples`. If they are of a quantity, it writes rules that give the target. Otherwise the target
only names a goal, and its rules say whether a row obeys the law.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rulewright.api.tasks.labelled_table import figures
from rulewright.api.tasks.lesson import Fit, Request
from rulewright.api.tasks.tables import TableLesson
from rulewright.authoring.learning import learned
from rulewright.authoring.learning.origins import Declaration
from rulewright.critic.examples import Aim, Examples
from rulewright.critic.formulas import placed_refusals
from rulewright.critic.validation import cross_validate, predict, score_on
from rulewright.errors import LearnerError, counted
from rulewright.knowledge.program import Program
from rulewright.language.printer import render_file
from rulewright.learners.protocol import Theory

DEFAULT_GOAL = "obeys_law"


class Measurements(TableLesson):
    source_help = "a table of measurements"
    target_help = "A column to solve the law for."

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        goal = request.goal or (None if request.target else DEFAULT_GOAL)
        self.read(Aim(request.target or goal or "", request.options.ignore, goal, quantity=bool(request.target)))
        self.less_is_better = self.examples.is_quantity
        self.measure, self.guess = "error" if self.less_is_better else "obeying", "Always giving the mean"

    def declarations(self, given: Examples, theory: Theory) -> Sequence[Declaration]:
        # A row that cannot be checked must not be called faulty, so undecided rules are not skipped.
        return [*super().declarations(given, theory), replace(learned.goal(given, theory), skip=given.is_quantity)]

    def score(self, program: Program, fit: Fit) -> dict[str, float]:
        def law_or_none(training: Examples) -> Program:
            try:
                return fit(training)
            except LearnerError:  # The held-out rows then count against the law.
                return self.load(render_file(learned.statements(training, Theory())))

        examples = self.examples
        with placed_refusals(self.table, ""):
            answers = predict(program, examples).values
            own = score_on(examples, answers)
            held_out = cross_validate(law_or_none, examples, self.folds, self.request.seed) if self.folds else None
        if undecided := int((~answers.known).sum()):
            self.notes.append(
                f"The law says nothing of {counted(undecided, 'row')}, as with a blank or a division by zero. "
                f"Such a row is scored as {'a guess of the mean' if examples.is_quantity else 'not obeying'}."
            )
        if not examples.is_quantity:
            return {"obeying": (held_out.score if held_out else own).accuracy}
        return figures(held_out, examples) if held_out else {"error": own.error or 0.0}

    def summary(self, scores: Mapping[str, float]) -> Iterator[str]:
        if "obeying" in scores:
            yield f"The law is obeyed by {scores['obeying']:.1%} of {self.scored_on}."
        else:
            yield f"Error: {scores['error']:.4g}, as a root mean square, on {self.scored_on}"
        if "baseline_error" in scores:
            yield f"{self.guess}: {scores['baseline_error']:.4g}"


LESSON = Measurements
