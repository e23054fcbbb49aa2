"""Whether an edit pays for itself, by minimum description length: both edits and errors are measured in bits."""

from __future__ import annotations

import math
from dataclasses import dataclass

from rulewright.learners.operators import Operator

DIGIT = 2.5
"""For each digit of a new number."""
BROKEN_TEST = 12.0
NEVER_HOLDS = 6.0
"""For leaving a rule that holds in no row, when it would be plainer to remove it."""
FEWEST_COVERED = 5
"""A new rule that covers fewer rows is dropped."""

# To say which operator is used, and how. New numbers and new conditions are paid for apart.
OPERATORS = {
    Operator.MOVE_BOUNDARY: 2.0,
    Operator.MOVE_THRESHOLD: 1.5,
    Operator.WIDEN: 1.5,
    Operator.NARROW: 1.5,
    Operator.CHANGE_NUMBER: 3.0,
    Operator.ADD_VALUE: 4.0,
    Operator.REMOVE_VALUE: 3.5,
    Operator.CLIMB: 3.5,
    Operator.DESCEND: 4.0,
    Operator.REPLACE_VALUE: 5.0,
    Operator.REVERSE: 5.0,
    Operator.AND_TO_OR: 5.5,
    Operator.OR_TO_AND: 5.0,
    Operator.CHANGE_CONCLUSION: 5.5,
    Operator.CHANGE_DEFAULT: 6.0,
    Operator.MOVE_RULE: 6.0,
    Operator.SWAP_RULES: 6.5,
    # What a person wrote is more likely to be slightly off than to be needless.
    Operator.DROP_CONDITION: 7.5,
    Operator.REMOVE_RULE: 9.0,
    Operator.ADD_CONDITION: 3.0,
    Operator.ADD_ALTERNATIVE: 5.0,
    Operator.ADD_EXCEPTION: 5.0,
    Operator.ADD_RULE: 5.0,
}


@dataclass(frozen=True)
class Errors:
    """The bits that it takes to list the rows that are answered wrongly, with their right answers.

    The noisier the labels, the less each error costs, and so the more rows an edit must fix.
    """

    rows: float
    classes: int

    def bits(self, errors: float) -> float:
        errors = max(errors, 0.0)
        few = min(errors, self.rows / 3)  # Past a half, more errors would take fewer bits to list.
        which = (math.lgamma(self.rows + 1) - math.lgamma(few + 1) - math.lgamma(self.rows - few + 1)) / math.log(2)
        what = math.log2(min(max(self.classes - 1, 1), 4))
        return which + (errors - few) + errors * what + 2 * math.log2(errors + 1)

    def price(self, errors: float) -> float:
        """Of one error, among so many."""
        return self.bits(max(errors, 1.0)) - self.bits(max(errors, 1.0) - 1)
