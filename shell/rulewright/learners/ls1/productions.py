"""Productions as bit patterns. A state has one bit set for the level of each sensor, and one for the message."""

from __future__ import annotations

import random
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from rulewright.learners.environments.environment import Player
from rulewright.learners.environments.levels import Levels
from rulewright.learners.environments.spaces import Readings


class Production(NamedTuple):
    barred: int
    """The bits that must not be set in a state. A field with none of them is "don't care"."""
    action: int
    message: int | None = None
    """What it leaves for later steps, in place of the message that is there."""


Move = tuple[int, int | None]
"""An action and a message."""
RuleSet = tuple[Production, ...]
"""The first that matches fires. The last matches everything."""
Trace = dict[int, Production]
"""What fired in each state that was met."""


def fired(rules: RuleSet, state: int) -> Production:
    for rule in rules:
        if not rule.barred & state:
            break
    return rule


class Language:
    """A field allows a run of neighbouring levels."""

    def __init__(self, levels: Levels, actions: int, messages: int, chance: random.Random) -> None:
        self.actions, self.messages, self._chance = actions, messages, chance
        self._cuts, self.sizes = levels.cuts, (*levels.sizes, messages + 1)
        self._starts = (0, *accumulate(self.sizes[:-1]))
        self.fields = [((1 << size) - 1) << start for start, size in zip(self._starts, self.sizes, strict=True)]
        self._testable = [at for at, size in enumerate(self.sizes) if size > 1] or [0]

    def state(self, readings: Readings, message: int) -> int:
        state = 1 << (self._starts[-1] + message)
        for cuts, start, reading in zip(self._cuts, self._starts, readings, strict=False):
            state |= 1 << (start + bisect_right(cuts, reading))
        return state

    def player(self, rules: RuleSet, path: list[int] | None = None, known: Trace | None = None) -> Player:
        """The states that it meets are added to `path`, and what fires in them to `known`."""
        message, known, path = 0, {} if known is None else known, [] if path is None else path

        def choose(readings: Readings) -> int:
            nonlocal message
            path.append(state := self.state(readings, message))
            rule = known.get(state) or known.setdefault(state, fired(rules, state))
            message = message if rule.message is None else rule.message
            return rule.action

        return choose

    def allowed(self, rule: Production) -> list[list[int]]:
        return [
            [level for level in range(size) if not rule.barred >> (start + level) & 1]
            for start, size in zip(self._starts, self.sizes, strict=True)
        ]

    def size(self, rules: RuleSet) -> int:
        return sum(1 + (rule.message is not None) + sum(bool(rule.barred & f) for f in self.fields) for rule in rules)

    def simpler(self, rule: Production) -> Iterator[Production]:
        yield from (rule._replace(barred=rule.barred & ~field) for field in self.fields if rule.barred & field)
        if rule.message is not None:
            yield rule._replace(message=None)

    # ---- Variation

    def covering(self, state: int) -> Production:
        """A random production that matches the state."""
        chance, barred = self._chance, 0
        for at in chance.sample(self._testable, min(len(self._testable), chance.choice((1, 2, 2, 3, 3, 4)))):
            barred |= self._around(at, state)
        return Production(barred, chance.randrange(self.actions), self._message())

    def _message(self) -> int | None:
        return self._chance.randrange(self.messages + 1) if self.messages and self._chance.random() < 0.25 else None

    def _around(self, at: int, state: int) -> int:
        """Bars the levels of one field that lie outside a random run about the state's own."""
        chance, size, start = self._chance, self.sizes[at], self._starts[at]
        level = ((state & self.fields[at]) >> start).bit_length() - 1
        low = chance.choice((0, level, chance.randint(0, level)))
        high = chance.choice((size - 1, level, chance.randint(level, size - 1)))
        if high - low == size - 1:
            low = high = level
        return self.fields[at] & ~(((2 << high) - (1 << low)) << start)

    def mutant(self, rule: Production, state: int) -> Production:
        """One field, the action or the message is changed. A new field matches the state."""
        chance = self._chance
        draw, at = chance.random(), chance.choice(self._testable)
        if draw < 0.15:
            return rule._replace(action=chance.randrange(self.actions))
        if draw < 0.25 and self.messages:
            return rule._replace(message=chance.choice([None, *range(self.messages + 1)]))
        is_dropped = rule.barred & self.fields[at] and chance.random() < 0.6
        return rule._replace(barred=rule.barred & ~self.fields[at] | (0 if is_dropped else self._around(at, state)))

    def crossed(self, first: Production, second: Production) -> Production:
        head = (1 << self._chance.choice(self._starts)) - 1
        return second._replace(barred=first.barred & head | second.barred & ~head)
