"""Small simulated environments, which need no other library."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import Any

from rulewright.learners.environments.spaces import Box, Discrete, MultiBinary

Outcome = tuple[Any, float, bool, bool, dict[str, Any]]
"""The observation, the reward, whether the episode has ended, whether it was cut short, and nothing more to tell."""


class _Simulation:
    def __init__(self) -> None:
        self._chance, self._steps = random.Random(0), 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self._chance.seed(seed)
        self._steps = 0
        return self._begin(), {}

    def _begin(self) -> Any:
        raise NotImplementedError


class Pole(_Simulation):
    """A pole hinged on a cart, pushed fifty times a second. Each step that it stays up and on the track earns 1."""

    observation_names = ("position", "velocity", "angle", "swing")
    action_names = ("left", "right")
    _TRACK, _FALLEN, _TICK, _LIMIT = 2.4, math.radians(12), 0.02, 1000
    _GRAVITY, _MASS, _POLE_MASS, _HALF_LENGTH, _PUSH = 9.8, 1.1, 0.1, 0.5, 10.0
    observation_space = Box((-_TRACK, -math.inf, -_FALLEN, -math.inf), (_TRACK, math.inf, _FALLEN, math.inf))
    action_space = Discrete(2)
    reward_threshold = _LIMIT

    def _begin(self) -> tuple[float, ...]:
        self._state = tuple(self._chance.uniform(-0.05, 0.05) for _ in range(4))
        return self._state

    def step(self, action: int) -> Outcome:
        position, velocity, angle, swing = self._state
        sine, cosine, moment = math.sin(angle), math.cos(angle), self._POLE_MASS * self._HALF_LENGTH
        drive = ((self._PUSH if action else -self._PUSH) + moment * swing * swing * sine) / self._MASS
        inertia = self._HALF_LENGTH * (4 / 3 - self._POLE_MASS * cosine * cosine / self._MASS)
        turning = (self._GRAVITY * sine - cosine * drive) / inertia
        speeding, tick = drive - moment * turning * cosine / self._MASS, self._TICK
        position, angle = position + tick * velocity, angle + tick * swing
        self._state = position, velocity + tick * speeding, angle, swing + tick * turning
        self._steps += 1
        return (
            self._state,
            1.0,
            abs(position) > self._TRACK or abs(angle) > self._FALLEN,
            self._steps >= self._LIMIT,
            {},
        )


_ROOMS = """\
#########
#...#..G#
#.#.#.###
#.#.....#
#.#####.#
#...#...#
#########"""
_HEADINGS = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}


class Maze(_Simulation):
    """The walker knows its row and column. It starts at an `S`, or else anywhere, and each step to `G` costs 1."""

    action_names = tuple(_HEADINGS)
    action_space = Discrete(4)
    observation_names: tuple[str, ...] = ("row", "column")

    def __init__(self, plan: str = _ROOMS) -> None:
        super().__init__()
        lines = plan.split()
        self._floor = {(y, x): mark for y, line in enumerate(lines) for x, mark in enumerate(line) if mark != "#"}
        starts, plain = ([cell for cell, mark in self._floor.items() if mark == own] for own in "S.")
        self._starts, self._limit = starts or plain, 2 * len(self._floor)
        self.observation_space: Any = (Discrete(len(lines) - 2, 1), Discrete(max(map(len, lines)) - 2, 1))

    def _begin(self) -> Any:
        self._place = self._chance.choice(self._starts)
        return self._seen()

    def _seen(self) -> Any:
        return self._place

    def step(self, action: int) -> Outcome:
        down, across = _HEADINGS[self.action_names[action]]
        ahead = self._place[0] + down, self._place[1] + across
        self._place = ahead if ahead in self._floor else self._place
        self._steps += 1
        return self._seen(), -1.0, self._floor[self._place] == "G", self._steps >= self._limit, {}


_HAIRPIN = """\
######
#S...#
####.#
#G...#
######"""


class DarkMaze(Maze):
    """The walker only feels the walls. Two corridors feel alike and lead opposite ways, so it must remember."""

    observation_names = tuple(f"wall_{heading}" for heading in _HEADINGS)

    def __init__(self, plan: str = _HAIRPIN) -> None:
        super().__init__(plan)
        self.observation_space = MultiBinary(4)

    def _seen(self) -> tuple[bool, ...]:
        y, x = self._place
        return tuple((y + down, x + across) not in self._floor for down, across in _HEADINGS.values())


class Multiplexer(_Simulation):
    """The address bits pick one data bit. An episode shows every pattern once, and each right answer earns 1."""

    action_names = ("zero", "one")
    action_space = Discrete(2)

    def __init__(self, address_bits: int = 2) -> None:
        super().__init__()
        width = address_bits + 2**address_bits
        self.observation_space = MultiBinary(width)
        self.observation_names = [f"a{at}" for at in range(address_bits)] + [f"d{at}" for at in range(2**address_bits)]
        self._patterns = [tuple(bool(number >> at & 1) for at in range(width)) for number in range(2**width)]
        self._answers = {bits: bits[address_bits + at % 2**address_bits] for at, bits in enumerate(self._patterns)}
        self.reward_threshold = len(self._patterns)

    def _begin(self) -> tuple[bool, ...]:
        self._order = self._chance.sample(self._patterns, len(self._patterns))
        return self._order[0]

    def step(self, action: int) -> Outcome:
        is_right = action == self._answers[self._order[self._steps]]
        self._steps += 1
        is_over = self._steps == len(self._order)
        return self._order[self._steps - is_over], float(is_right), is_over, False, {}


BUNDLED: dict[str, Callable[[], Any]] = {"pole": Pole, "maze": Maze, "dark-maze": DarkMaze, "multiplexer": Multiplexer}
