"""Three kinds of row, each with its own usual values, and a column that has nothing to do with them."""

import random

from tests.support.planted.problem import Planted, disguise, disguised

COLUMNS = ["colour", "shape", "skin", "home", "size", "noise"]


def cases(seed, count, slips=0.02):
    chance = random.Random(seed)
    for at in range(count):
        row = {name: f"{name}_{chance.randrange(3) if chance.random() < slips else at % 3}" for name in COLUMNS[:4]}
        yield row | {"size": round(chance.gauss(10 + 20 * (at % 3), 2), 1), "noise": chance.choice("uvw")}


def problem(seed):
    names = disguise(COLUMNS, seed)

    def is_solved_by(kb):
        found = [row["cluster"] for row in kb.run_table(disguised(cases(seed + 1, 60, slips=0), names))]
        return None not in found and len(set(found[:3])) == 3 and found == found[:3] * 20

    return Planted(disguised(cases(seed, 90), names), None, is_solved_by)
