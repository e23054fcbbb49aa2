"""Practice on a small table. Whatever else is learned, a place that holds the errors is worth more than a clean one."""

from tests.support.planted.labelled_table import cases
from tests.support.planted.problem import Planted, disguise, disguised

OPERATORS = ["move_threshold", "change_values", "change_logic", "drop", "change_conclusion", "change_default"]


def mean_worth(kb, **signs):
    return sum(kb.run({"operator": each, **signs})["worth"].value for each in OPERATORS) / len(OPERATORS)


def problem(seed):
    names = disguise(["size", "colour", "noise", "label"], seed)

    def is_solved_by(kb):
        guilty = mean_worth(kb, rank=1, blame=9, errors_inside=1, errors_outside=1, wrong_share=1)
        return guilty > 2 * mean_worth(kb, rank=3, blame=-10, errors_inside=0, errors_outside=0, wrong_share=0)

    return Planted(disguised(cases(seed, 120), names), names["label"], is_solved_by, {"problems": 6, "trials": 1})
