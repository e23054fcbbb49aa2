"""Sensors cut into a few levels each, and the conditions and declarations that say the same in the rule language."""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Examples, Feature
from rulewright.errors import LearnerError, Problem, suggest
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.spelling import fold
from rulewright.learners.environments.environment import Environment, practice_seeds
from rulewright.learners.environments.spaces import Readings, Sensor
from rulewright.learners.protocol import Options
from rulewright.learners.writing import Writer, round_between
from rulewright.tables.columns import Array, Column

_SURVEYED_STEPS = 2000
_MOST_VALUES = 1000
"""A sensor of whole numbers with more is cut up as if it were continuous."""

Situation = tuple[int, ...]
"""The level of each sensor."""


class LevelOptions(Options):
    levels: int | None = Field(
        None, ge=2, le=100, description="For each continuous sensor. By default 5, or 3 if its space has no bounds."
    )
    cuts: str | None = Field(None, description="Your own thresholds, as in: angle=-0.1,0,0.1 swing=-0.5,0.5")


@dataclass(frozen=True)
class Levels:
    cuts: tuple[tuple[float, ...], ...]
    """For each sensor, the readings at which a new level begins."""

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(len(own) + 1 for own in self.cuts)

    def of(self, readings: Readings) -> Situation:
        return tuple(map(bisect_right, self.cuts, readings))


def survey(environment: Environment, chance: random.Random) -> Array:
    """What the sensors read in a spell of random play, one row to a step."""
    seen: list[Readings] = []
    player = environment.at_random(chance)

    def watched(readings: Readings) -> int:
        seen.append(readings)
        return player(readings)

    while len(seen) < _SURVEYED_STEPS:
        environment.play(watched, *practice_seeds(chance, 1))
    table = np.array(seen, float)
    for sensor, is_sound in zip(environment.sensors, np.isfinite(table).all(axis=0), strict=True):
        if not is_sound:
            raise LearnerError(f"the sensor {sensor.name} gave a reading that is not a finite number")
    return table


def cut_up(sensors: Sequence[Sensor], seen: Array, options: LevelOptions) -> Levels:
    """Whole numbers keep a level each. A continuous sensor is cut so that its levels are about equally common."""
    stated = _stated_cuts(options.cuts or "", sensors)

    def cuts(at: int, sensor: Sensor) -> tuple[float, ...]:
        if at in stated:
            return stated[at]
        if sensor.type != t.NUMBER and sensor.high - sensor.low < _MOST_VALUES:
            return tuple(range(int(sensor.low) + 1, int(sensor.high) + 1))
        return _even_cuts(seen[:, at], options.levels or (5 if sensor.is_bounded else 3), sensor.type == t.INTEGER)

    return Levels(tuple(cuts(at, sensor) for at, sensor in enumerate(sensors)))


def _even_cuts(readings: Array, levels: int, is_whole: bool) -> tuple[float, ...]:
    distinct = np.unique(readings)
    if len(distinct) <= levels:
        gaps = np.column_stack([distinct[:-1], distinct[1:]])
    else:
        gaps = np.quantile(readings, (np.arange(1, levels)[:, None] + [-0.15, 0.15]) / levels)
    cuts = {round_between(low, high) if low < high else high for low, high in gaps.tolist()}
    return tuple(sorted({math.ceil(cut) for cut in cuts} if is_whole else cuts))


def _stated_cuts(text: str, sensors: Sequence[Sensor]) -> dict[int, tuple[float, ...]]:
    places = {fold(sensor.name): at for at, sensor in enumerate(sensors) if sensor.type != t.BOOLEAN}
    found = {}
    for entry in text.replace(", ", ",").replace(";", " ").split():
        name, _, numbers = entry.partition("=")
        if fold(name) not in places:
            raise LearnerError(Problem(f"there is no sensor of numbers called {name}", hint=suggest(name, places)))
        try:
            cuts = [float(word) for word in numbers.split(",")]
            whole = list(map(math.ceil, cuts))  # This also refuses what is not finite.
        except (ValueError, OverflowError):
            raise LearnerError(Problem(f"{entry} does not give thresholds", hint=f"write {name}=-1,0,1")) from None
        at = places[fold(name)]
        found[at] = tuple(sorted(set(whole if sensors[at].type == t.INTEGER else cuts)))
    return found


def attribute(name: str, type_: t.Type) -> Feature:
    return Feature(name, Column(type_, np.empty(0), np.empty(0, bool)))


def _examples(environment: Environment, *extra: Feature) -> Examples:
    features = (*(attribute(sensor.name, sensor.type) for sensor in environment.sensors), *extra)
    return Examples(features, attribute(environment.goal, t.Choice(tuple(environment.actions))))


def declared_sensors(environment: Environment) -> list[s.Input]:
    writer = Writer(examples := _examples(environment))
    return [s.Input(writer.name(feature), writer.type(feature)) for feature in examples.features]


class PolicyWriter(Writer):
    """`extra` are inputs that the rules keep for themselves."""

    def __init__(self, environment: Environment, levels: Levels, *extra: Feature) -> None:
        super().__init__(examples := _examples(environment, *extra))
        self._sensors, self._levels, self._features, self._extra = environment.sensors, levels, examples.features, extra

    def declarations(self, default: int, is_list: bool = False) -> tuple[s.Statement, ...]:
        """Of all but the sensors. The rules of a list overlap, and the goal says that their order is meant."""
        inputs = (s.Input(self.name(feature), self.type(feature)) for feature in self._extra)
        usual = s.Default(self.value(self.target, default))
        by = s.Name("first") if is_list else None
        return *inputs, s.Concluded(self.name(self.target), self.type(self.target), by=by, default=usual)

    def selectors(self, allowed: Sequence[Collection[int]]) -> list[s.Selector]:
        """One for each sensor that is not allowed all its levels."""
        sizes = self._levels.sizes
        return [self._selector(at, sorted(own)) for at, own in enumerate(allowed) if len(own) < sizes[at]]

    def _selector(self, at: int, levels: list[int]) -> s.Selector:
        feature, sensor, cuts = self._features[at], self._sensors[at], self._levels.cuts[at]
        if sensor.type == t.BOOLEAN:
            return self.selector(feature, "=", s.Truth(bool(levels[0])))
        is_whole, items = sensor.type == t.INTEGER, list[s.Literal | s.Range]()
        for _, pairs in groupby(enumerate(levels), lambda pair: pair[1] - pair[0]):
            run = [level for _, level in pairs]
            low, high = cuts[run[0] - 1] if run[0] else None, cuts[run[-1]] if run[-1] < len(cuts) else None
            first, last = sensor.low if low is None else low, sensor.high if high is None else high - 1
            if is_whole and first == last:
                items.append(self.value(feature, first))
            else:
                top = last if is_whole and high is not None else high
                start, stop = (None if each is None else self.value(feature, each) for each in (low, top))
                items.append(s.Range(start, stop, open_top=not is_whole and high is not None))
        match items:
            case [s.Range(low=None, high=end, open_top=is_open)] if end:
                return self.selector(feature, "<" if is_open else "<=", end)
            case [s.Range(low=end, high=None)] if end:
                return self.selector(feature, ">=", end)
        return self.selector(feature, "=", *items)
