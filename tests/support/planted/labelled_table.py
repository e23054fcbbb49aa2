"""One conjunction, with a gap around its threshold, which a rule, a plane or a prototype can each express."""

import random

from tests.support.planted.problem import Planted, disguise, disguised


def cases(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        size, colour = chance.choice([*range(20), *range(70, 100)]), chance.choice(["red", "red", "green", "blue"])
        label = "keep" if colour == "red" and size >= 50 else "drop"
        yield {"size": size, "colour": colour, "noise": chance.random() < 0.5, "label": label}


def problem(seed):
    names = disguise(["size", "colour", "noise", "label"], seed)
    unseen = disguised(cases(seed + 1, 200), names)
    return Planted(disguised(cases(seed, 120), names), names["label"], lambda kb: kb.evaluate(unseen).accuracy >= 0.9)
