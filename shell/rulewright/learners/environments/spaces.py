"""An environment's spaces as named, typed attributes. A space is known by its fields, so that any library's will do."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from rulewright.errors import LearnerError, Problem, counted, listing
from rulewright.knowledge import types as t
from rulewright.language.spelling import fold

MOST_SENSORS = 64
MOST_ACTIONS = 81
_UNBOUNDED = 1e30
"""Some environments write the largest float for infinity."""

Readings = Sequence[Any]
"""An observation, as one plain number or truth for each sensor."""


@dataclass(frozen=True)
class Discrete:
    """Stands in for Gymnasium's space of this name, as do the next two."""

    n: int
    start: int = 0


@dataclass(frozen=True)
class Box:
    low: Sequence[float]
    high: Sequence[float]


@dataclass(frozen=True)
class MultiBinary:
    n: int


@dataclass(frozen=True)
class Sensor:
    name: str
    type: t.Type
    low: float = 0
    high: float = 1

    @property
    def is_bounded(self) -> bool:
        return max(-self.low, self.high) < _UNBOUNDED


def sensors_of(space: Any, name: str = "") -> tuple[list[Sensor], Callable[[Any], Readings]]:
    """The parts of an observation, and the function that takes one apart."""
    parts = space if isinstance(space, Mapping | tuple | list) else getattr(space, "spaces", None)
    if isinstance(parts, Mapping | tuple | list):
        keys = list(parts) if isinstance(parts, Mapping) else list(range(len(parts)))
        words = [str(key) if isinstance(parts, Mapping) else str(key + 1) for key in keys]
        stem = name or "sensor" * (not isinstance(parts, Mapping))
        inner = [sensors_of(parts[k], f"{stem}_{word}" if stem else word) for k, word in zip(keys, words, strict=True)]
        readers = [(key, read) for key, (_, read) in zip(keys, inner, strict=True)]
        sensors = [sensor for own, _ in inner for sensor in own]
        return sensors, lambda seen: [value for key, read in readers for value in read(seen[key])]
    if hasattr(space, "n") and hasattr(space, "start"):
        only = Sensor(name or "state", t.INTEGER, int(space.start), int(space.start + space.n - 1))
        return [only], lambda seen: (int(seen),)
    type_, low, high = _ranges(space)
    if len(low) > MOST_SENSORS:
        raise too_many_sensors(len(low))
    names = [name] if name and len(low) == 1 else [f"{name or 'sensor'}_{at + 1}" for at in range(len(low))]
    kind = bool if type_ == t.BOOLEAN else int if type_ == t.INTEGER else float
    sensors = [Sensor(word, type_, *ends) for word, *ends in zip(names, low.tolist(), high.tolist(), strict=True)]
    return sensors, lambda seen: seen if type(seen) is tuple else np.asarray(seen, kind).ravel().tolist()


def _ranges(space: Any) -> tuple[t.Type, Any, Any]:
    if hasattr(space, "nvec"):
        start = np.ravel(getattr(space, "start", 0))
        return t.INTEGER, start + np.ravel(space.nvec) * 0, start + np.ravel(space.nvec) - 1
    if hasattr(space, "low") and hasattr(space, "high"):
        kind = np.dtype(getattr(space, "dtype", float)).kind
        type_ = t.BOOLEAN if kind == "b" else t.INTEGER if kind in "iu" else t.NUMBER
        return type_, np.ravel(space.low), np.ravel(space.high)
    if hasattr(space, "n"):
        size = int(np.prod(space.n))
        return t.BOOLEAN, np.zeros(size, int), np.ones(size, int)
    hint = "use Discrete, Box, MultiBinary or MultiDiscrete, or a Tuple or Dict of those"
    raise LearnerError(Problem(f"rules cannot work with a space of the kind {type(space).__name__}", hint=hint))


def too_many_sensors(count: int) -> LearnerError:
    hint = "wrap the environment, so that it gives a few meaningful readings"
    return LearnerError(Problem(f"an observation has {count:,} parts, and the limit is {MOST_SENSORS}", hint=hint))


def actions_of(space: Any) -> dict[str, Any]:
    """Each action by its name. A continuous control gets three settings: its two ends and its middle."""
    if hasattr(space, "n") and hasattr(space, "start"):
        _check_actions(int(space.n))
        return {f"action_{each}": each for each in range(int(space.start), int(space.start + space.n))}
    type_, low, high = _ranges(space)
    ends = list(zip(low.tolist(), high.tolist(), strict=True))
    if not all(Sensor("", type_, *pair).is_bounded for pair in ends):
        raise LearnerError(
            Problem("the action space has no bounds", hint="give each control a lowest and highest value")
        )
    _check_actions(math.prod(3 if type_ == t.NUMBER else b - a + 1 for a, b in ends))
    settings = [
        {"low": a, "middle": (a + b) / 2, "high": b} if type_ == t.NUMBER else {str(x): x for x in range(a, b + 1)}
        for a, b in ends
    ]
    shape, kind = getattr(space, "shape", None) or (len(ends),), getattr(space, "dtype", None)
    actions, prefix = {}, "" if type_ == t.NUMBER else "action_"
    for chosen in product(*(own.items() for own in settings)):
        words, amounts = zip(*chosen, strict=True)
        actions[prefix + "_".join(words)] = np.array(amounts, kind).reshape(shape)
    return actions


def _check_actions(count: int) -> None:
    if not 0 < count <= MOST_ACTIONS:
        hint = "wrap the environment, so that it offers a few"
        raise LearnerError(Problem(f"there are {count:,} actions, and there must be 1 to {MOST_ACTIONS}", hint=hint))


def checked_names(given: Sequence[str] | str | None, usual: Sequence[str], noun: str) -> list[str]:
    """One text may hold several names, parted by commas."""
    texts = [given] if isinstance(given, str) else given or ()
    names = [word.strip() for text in texts for word in str(text).split(",")] or list(usual)
    if len(names) != len(usual):
        message = f"the environment has {counted(len(usual), noun)}, but there are names for {len(names)}"
        raise LearnerError(Problem(message, hint=f"name each of {listing(usual)}, in that order"))
    if len(set(map(fold, names)) - {""}) < len(names):
        raise LearnerError(f"each {noun} needs a name of its own, and these are {listing(names)}")
    return names


def renamed(sensors: Sequence[Sensor], given: Sequence[str] | str | None) -> tuple[Sensor, ...]:
    names = checked_names(given, [sensor.name for sensor in sensors], "sensor")
    return tuple(replace(sensor, name=name) for sensor, name in zip(sensors, names, strict=True))
