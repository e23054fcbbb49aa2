"""A sorting line. Each part goes by the bin that two of its three marks call for."""

import random

from rulewright.learners.environments.spaces import Discrete
from tests.support.planted.problem import Planted, disguise


def right_bin(size, is_red):
    return int(is_red and size >= 2)


class Sorting:
    action_space, action_names = Discrete(2), ("drop", "keep")
    reward_threshold = 16

    def __init__(self, names):
        self.names = names
        self.observation_space = {new: Discrete(4 if old == "size" else 2) for old, new in names.items()}

    def reset(self, *, seed=None, options=None):
        self.parts = [
            {"size": size, "red": red, "noise": noise} for size in range(4) for red in (0, 1) for noise in (0, 1)
        ]
        random.Random(seed).shuffle(self.parts)
        return self.seen(self.parts[-1]), {}

    def seen(self, part):
        return {new: part[old] for old, new in self.names.items()}

    def step(self, action):
        part = self.parts.pop()
        reward = float(action == right_bin(part["size"], part["red"]))
        return self.seen(self.parts[-1] if self.parts else part), reward, not self.parts, False, {}


def problem(seed):
    line = Sorting(disguise(["size", "red", "noise"], seed))

    def is_solved_by(kb):
        line.reset()
        bins = [line.action_names[right_bin(part["size"], part["red"])] for part in line.parts]
        return [kb.run(line.seen(part))["action"].value for part in line.parts] == bins

    return Planted(line, None, is_solved_by, {"episodes": 3})
