"""Keeps the best policy so far. Practice is noisy, so the latest is often not the best."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from statistics import fmean
from typing import Generic, TypeVar

from rulewright.learners.environments.environment import Environment, Player, practice_seeds

_P = TypeVar("_P")
_FEWEST_EPISODES, _MOST_EPISODES, _STEPS = 12, 400, 1500


class Contest(Generic[_P]):
    """Every entrant plays the same series of episodes: a dozen of them, or many more if they are short."""

    def __init__(self, environment: Environment, player: Callable[[_P], Player], first: _P, chance: random.Random):
        self._environment, self._player = environment, player
        self._seeds = practice_seeds(chance, _MOST_EPISODES)
        self._scores: dict[_P, float] = {}
        self.champion, self.reward = first, -math.inf
        self.enter(first)

    def score(self, policy: _P) -> float:
        if policy not in self._scores:
            rewards, start = list[float](), self._environment.steps
            for seed in self._seeds:
                rewards.append(self._environment.play(self._player(policy), seed).reward)
                if len(rewards) >= _FEWEST_EPISODES and self._environment.steps - start >= _STEPS:
                    break
            self._scores[policy] = fmean(rewards)
        return self._scores[policy]

    def enter(self, policy: _P) -> bool:
        """Whether it becomes the champion. A tie goes to the newcomer."""
        if is_best := self.score(policy) >= self.reward:
            self.champion, self.reward = policy, self.score(policy)
        return is_best

    @property
    def is_won(self) -> bool:
        return self.reward >= self._environment.enough
