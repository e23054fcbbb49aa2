"""Finding groups in a table that has no answers.

The learner is given `Examples` whose target only names the goal. Its theory declares that goal, with a value for each
group. A target that the user names is hidden from the learner, and the groups are checked against it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from rulewright.api.tasks.lesson import Fit, Request
from rulewright.api.tasks.tables import TableLesson
from rulewright.critic.examples import Aim, Feature, read_target
from rulewright.critic.formulas import placed_refusals
from rulewright.critic.groups import score_groups
from rulewright.errors import counted
from rulewright.knowledge.program import Program

DEFAULT_GOAL = "cluster"


class UnlabelledTable(TableLesson):
    source_help = "a table with no answers"
    target_help = "A column to hide from the learner, and to check the groups against."

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.hidden: Feature | None = None
        spent: tuple[str, ...] = ()
        if request.target:
            self.hidden, spent = read_target(self.table, Aim(request.target))
        goal = request.goal or DEFAULT_GOAL
        self.read(Aim(goal, (*request.options.ignore, *spent), goal))
        self.measure = "accuracy" if self.hidden else "predictability"
        self.guess = "With no groups"

    def recorded(self) -> dict[str, object]:
        return {"hidden": self.request.target}

    def score(self, program: Program, fit: Fit) -> dict[str, float]:
        hidden = self.hidden.column if self.hidden else None
        with placed_refusals(self.table, ""):
            return score_groups(program, fit, self.examples, hidden, self.folds, self.request.seed)

    def summary(self, scores: Mapping[str, float]) -> Iterator[str]:
        yield f"The rules put {scores['coverage']:.1%} of the rows into {counted(int(scores['groups']), 'group')}."
        yield f"Guessing from the group alone, on {self.scored_on}:"
        own, guess = scores["predictability"], scores["baseline_predictability"]
        yield f"  the row's values: {own:.1%} right, against {guess:.1%} with no groups"
        if self.hidden and "accuracy" in scores:
            yield f"  the hidden {self.hidden.name}: {scores['accuracy']:.1%} right, against {scores['baseline']:.1%}"


LESSON = UnlabelledTable
