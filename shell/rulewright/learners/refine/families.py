"""The operators, in the groups that heuristics choose among."""

from __future__ import annotations

from enum import StrEnum, auto

from rulewright.learners.operators import Operator as O  # noqa: N817


class Family(StrEnum):
    MOVE_THRESHOLD = auto()
    CHANGE_VALUES = auto()
    CHANGE_LOGIC = auto()
    DROP = auto()
    CHANGE_NUMBER = auto()
    CHANGE_CONCLUSION = auto()
    CHANGE_DEFAULT = auto()
    REORDER = auto()
    ADD_CONDITION = auto()
    ADD_RULE = auto()


FAMILIES = {
    Family.MOVE_THRESHOLD: frozenset({O.MOVE_THRESHOLD, O.MOVE_BOUNDARY, O.WIDEN, O.NARROW}),
    Family.CHANGE_VALUES: frozenset({O.ADD_VALUE, O.REMOVE_VALUE, O.REPLACE_VALUE, O.CLIMB, O.DESCEND}),
    Family.CHANGE_LOGIC: frozenset({O.REVERSE, O.AND_TO_OR, O.OR_TO_AND}),
    Family.DROP: frozenset({O.DROP_CONDITION, O.REMOVE_RULE}),
    Family.CHANGE_NUMBER: frozenset({O.CHANGE_NUMBER}),
    Family.CHANGE_CONCLUSION: frozenset({O.CHANGE_CONCLUSION}),
    Family.CHANGE_DEFAULT: frozenset({O.CHANGE_DEFAULT}),
    Family.REORDER: frozenset({O.MOVE_RULE, O.SWAP_RULES}),
    Family.ADD_CONDITION: frozenset({O.ADD_CONDITION, O.ADD_EXCEPTION, O.ADD_ALTERNATIVE}),
    Family.ADD_RULE: frozenset({O.ADD_RULE}),
}
