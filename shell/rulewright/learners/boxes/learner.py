"""The top of BOXES: practise, tally, and keep the best table of decisions."""

from __future__ import annotations

import math
import random
from dataclasses import replace
from itertools import product
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from rulewright.errors import LearnerError, Problem, counted
from rulewright.knowledge import types as t
from rulewright.learners.boxes.merging import Block, merged
from rulewright.learners.boxes.tallies import Chains, Run, RunLengths, Tallies
from rulewright.learners.environments.contest import Contest
from rulewright.learners.environments.environment import Environment, Player, practice_seeds
from rulewright.learners.environments.levels import LevelOptions, Levels, PolicyWriter, Situation, cut_up, survey
from rulewright.learners.environments.spaces import Readings
from rulewright.learners.protocol import Options, Task, Theory

MOST_BOXES = 100_000
_SPELLS = (0.01, 0.02, 0.04, 0.08, 0.1, 0.12, 0.13, 0.15, 0.17, 0.18)
"""Shares of the practice. The decisions are put to the test after each."""
_WHIM = 0.03
"""The share of practice steps on which the action is random."""
_RESET = 15
"""Starting a run takes about as long as this many steps, so none counts for fewer."""

Decisions = tuple[int, ...]
"""The action of each box entered so far, or -1 if it has tried none."""


class BoxesOptions(LevelOptions):
    credit: Literal["both", "runs", "chain"] = Field(
        "both", description="Judge an action by the rest of its runs, or by the boxes that it leads to."
    )
    steps: int = Field(200_000, ge=1, description="The most steps of practice.")
    merge: bool = Field(True, description="Merge boxes that take the same action. Otherwise each is a rule.")


class Boxes:
    summary: ClassVar[str] = "Learns an action for each situation by trial and error. For control with a few sensors."
    task: ClassVar[Task] = Task.ENVIRONMENT
    options_model: ClassVar[type[Options]] = BoxesOptions

    def __init__(self, options: BoxesOptions) -> None:
        self.options = options

    def learn(self, environment: Environment, seed: int) -> Theory:
        options, chance = self.options, random.Random(seed)
        levels = cut_up(environment.sensors, survey(environment, chance), options)
        if (count := math.prod(levels.sizes)) > MOST_BOXES:
            message = f"these sensors make {count:,} boxes, and the limit is {MOST_BOXES:,}"
            raise LearnerError(Problem(message, hint="pass --with ls1, whose rules ignore sensors that do not matter"))
        grid = Grid(environment, levels, chance)
        contest = Contest[Decisions](environment, grid.player, (), chance)
        ways: dict[str, Tallies] = {
            "runs": RunLengths(len(environment.actions)),
            "chain": Chains(len(environment.actions)),
        }
        schools = [tallies for way, tallies in ways.items() if options.credit in (way, "both")]
        for share, tallies in product(_SPELLS, schools):
            grid.practise(tallies, options.steps * share / len(schools))
            for worths in tallies.estimates():
                contest.enter(tuple(np.where(worths.max(axis=1) > -np.inf, worths.argmax(axis=1), -1).tolist()))
            if contest.is_won:
                break
        blocks, usual = grid.blocks(contest.champion, options.merge)
        writer = PolicyWriter(environment, levels)
        rules = tuple(replace(writer.rule(writer.selectors(b.allowed), b.action, 1, 1), evidence=None) for b in blocks)
        shape = " x ".join(map(str, levels.sizes))
        note = f"Practice entered {len(grid.boxes):,} of the {counted(count, 'situation')} ({shape})."
        return Theory(rules, notes=(note,), statements=writer.declarations(usual, is_list=True))


class Grid:
    """The boxes, numbered as they are first entered."""

    def __init__(self, environment: Environment, levels: Levels, chance: random.Random) -> None:
        self._environment, self._levels, self._chance = environment, levels, chance
        self.boxes: dict[Situation, int] = {}
        self._habits: list[int] = []
        self._practised = 0

    def _box(self, readings: Readings) -> int:
        box = self.boxes.setdefault(self._levels.of(readings), len(self.boxes))
        if box == len(self._habits):
            self._habits.append(self._chance.randrange(len(self._environment.actions)))
        return box

    def practise(self, tallies: Tallies, steps: float) -> None:
        """Decisions are revised after every run at first, and less often as experience builds up."""
        end, due = self._practised + steps, 0
        while self._practised < end:
            tallies.record(self._run(), len(self.boxes))
            if self._practised >= due:
                due = self._practised + min(self._practised // 50, 300 + len(self.boxes) // 4)
                hopes = tallies.hopes()
                whims = np.random.default_rng(self._chance.getrandbits(32)).random(hopes.shape)
                self._habits = np.where(hopes == hopes.max(axis=1, keepdims=True), whims, -1).argmax(axis=1).tolist()

    def _run(self) -> Run:
        """A run that comes back to the very same readings may be going in circles, so it then tries anything."""
        environment, chance = self._environment, self._chance
        readings, met = environment.reset(*practice_seeds(chance, 1)), set()
        boxes, actions, rewards = [self._box(readings)], [], []
        has_ended = is_over = False
        while not is_over:
            is_random = tuple(readings) in met or chance.random() < _WHIM
            met.add(tuple(readings))
            actions.append(chance.randrange(len(environment.actions)) if is_random else self._habits[boxes[-1]])
            readings, reward, has_ended, is_over = environment.step(actions[-1])
            boxes.append(self._box(readings))
            rewards.append(reward)
        self._practised += max(len(actions), _RESET)
        return Run(boxes, actions, rewards, has_ended)

    def player(self, decisions: Decisions) -> Player:
        table = {situation: action for situation, action in zip(self.boxes, decisions, strict=False) if action >= 0}
        return lambda readings: table.get(self._levels.of(readings), 0)

    def blocks(self, decisions: Decisions, merge: bool) -> tuple[list[Block], int]:
        table = sorted((box, action) for box, action in zip(self.boxes, decisions, strict=False) if action >= 0)
        if not (merge and table):
            return [Block([[level] for level in box], action) for box, action in table], 0
        boxes, actions = (np.array(part) for part in zip(*table, strict=True))
        return merged(boxes, actions, self._levels.sizes, [each.type == t.NUMBER for each in self._environment.sensors])
