"""Any object with Gymnasium's `reset`, `step` and spaces, seen as named sensors and a list of actions."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rulewright.errors import LearnerError, Problem, listing
from rulewright.language.spelling import fold
from rulewright.learners.environments import spaces
from rulewright.learners.environments.finding import blamed_on, failure, made
from rulewright.learners.environments.spaces import Readings

LONGEST_EPISODE = 1000
"""In steps, where the environment states no limit of its own."""
TEST_SEEDS = 1 << 30
"""Learners practise on episodes with lower seeds, and the critic scores on those from here up."""
_INTERFACE = ("reset", "step", "observation_space", "action_space")

Player = Callable[[Readings], int]
"""Chooses an action, by its place in the list. A new one is made for each episode, so it may remember."""


class Episode(NamedTuple):
    reward: float
    steps: int


class Environment:
    def __init__(
        self,
        source: Any,
        sensors: Sequence[str] | str | None = None,
        actions: Sequence[str] | str | None = None,
        longest: int | None = None,
        goal: str | None = None,
    ) -> None:
        """`sensors` and `actions` are names, in place of the environment's own. `longest` cuts episodes short."""
        self.world, self.name = world, name = made(source)
        if lacking := [word for word in _INTERFACE if not hasattr(world, word)]:
            hint = "an environment has Gymnasium's interface"
            raise LearnerError(Problem(f"{name} is not an environment: it has no {listing(lacking)}", hint=hint))
        if longest is not None and not (isinstance(longest, int) and longest > 0):
            raise LearnerError("the longest episode must be a whole number of steps, and at least 1")
        with blamed_on(name):
            found, self.read = spaces.sensors_of(world.observation_space)
            moves = spaces.actions_of(world.action_space)
        if len(found) > spaces.MOST_SENSORS:
            raise spaces.too_many_sensors(len(found))
        self.sensors = spaces.renamed(found, sensors or self._stated("observation_names"))
        self.actions = spaces.checked_names(actions or self._stated("action_names"), list(moves), "action")
        self.moves = list(moves.values())
        """The actions as the environment takes them."""
        self.goal = goal or "action"
        if fold(self.goal) in (fold(sensor.name) for sensor in self.sensors):
            raise LearnerError(
                Problem(f"a sensor is called {self.goal}, as the goal is", hint="rename it with --sensors")
            )
        spec = getattr(world, "spec", None)
        self.longest: int = longest or getattr(spec, "max_episode_steps", None) or LONGEST_EPISODE
        if (enough := self._stated("reward_threshold")) is None:
            enough = getattr(spec, "reward_threshold", None)
        self.enough: float = math.inf if enough is None or longest else enough
        """The mean reward at which the task counts as solved."""
        self.steps = 0
        """All that have been taken."""
        self._left = 0

    def _stated(self, word: str) -> Any:
        return getattr(getattr(self.world, "unwrapped", self.world), word, None)

    def reset(self, seed: int) -> Readings:
        self._left = self.longest
        with blamed_on(self.name):
            start = self.world.reset(seed=seed)
            if not (isinstance(start, tuple) and len(start) == 2 and isinstance(start[1], dict)):
                raise _old_interface("reset", "(observation, info)")
            readings = self.read(start[0])
        if len(readings) != len(self.sensors):
            raise LearnerError(f"an observation has {len(readings)} parts, but its space has {len(self.sensors)}")
        return readings

    def step(self, action: int) -> tuple[Readings, float, bool, bool]:
        """What is then seen, the reward, whether the episode came to an end, and whether it is over for any reason."""
        self.steps, self._left = self.steps + 1, self._left - 1
        try:  # As `blamed_on` does, which would take longer than a small simulation's step.
            outcome = self.world.step(self.moves[action])
            if not (isinstance(outcome, (tuple, list)) and len(outcome) == 5):
                raise _old_interface("step", "(observation, reward, terminated, truncated, info)")
            seen, reward, has_ended, is_cut, _ = outcome
            if not math.isfinite(reward):
                raise ValueError(f"a reward is {reward}")
            return self.read(seen), float(reward), bool(has_ended), bool(has_ended or is_cut or not self._left)
        except LearnerError:
            raise
        except Exception as error:
            raise failure(self.name, error) from error

    def play(self, player: Player, seed: int) -> Episode:
        readings, total, start, is_over = self.reset(seed), 0.0, self.steps, False
        while not is_over:
            readings, reward, _, is_over = self.step(player(readings))
            total += reward
        return Episode(total, self.steps - start)

    def at_random(self, chance: random.Random) -> Player:
        return lambda _: chance.randrange(len(self.actions))


def practice_seeds(chance: random.Random, count: int) -> list[int]:
    return [chance.randrange(TEST_SEEDS) for _ in range(count)]


def _old_interface(method: str, wanted: str) -> LearnerError:
    return LearnerError(Problem(f"the environment's {method} must return {wanted}", hint="as it does in Gymnasium"))
