"""Gravitation, read to within a hundredth, beside a column that has nothing to do with it."""

import random

from tests.support.planted.problem import Planted, disguise, disguised


def cases(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        row = {name: round(chance.uniform(1, 9), 2) for name in ("one", "other", "distance", "noise")}
        yield row | {"force": 6.67 * row["one"] * row["other"] / row["distance"] ** 2 * chance.uniform(0.99, 1.01)}


def problem(seed):
    names = disguise(["one", "other", "distance", "noise", "force"], seed)
    target, unseen = names["force"], disguised(cases(seed + 1, 20), names)

    def is_solved_by(kb):
        answers = (kb.run({name: row[name] for name in kb.inputs})[target].value for row in unseen)
        return all(abs(answer / row[target] - 1) < 0.02 for answer, row in zip(answers, unseen, strict=True))

    return Planted(disguised(cases(seed, 30), names), target, is_solved_by)
