"""How much a test can seem to say by chance, in nats: about the log of the number of tests that were tried."""

from __future__ import annotations

import math
from typing import NamedTuple

from rulewright.learners.auto.axes import FEW_ROWS, MOST_COLUMNS
from rulewright.learners.auto.menu import Menu

_MANY_ROWS = 3000
"""With fewer, even true tests say little, so the price of a condition is lowered."""
_CONVINCING = 80
"""Nats that luck does not save, however many conditions it has."""


class Luck(NamedTuple):
    narrowing: float
    """What a column gains by having been picked from a wide table."""
    price: float
    """What each condition of a list must save."""
    proof: float
    """What a condition must save to show that the table is not all noise."""

    def explains(self, nats: float, conditions: float) -> bool:
        """Whether rules that save so much in all may be nothing but luck."""
        return nats <= min(self.proof * conditions, _CONVINCING)


def luck_of(menu: Menu, rows: int, columns: int) -> Luck:
    narrowing, searching = math.log(max(1, columns / MOST_COLUMNS)), math.log(menu.slots)
    share = min(1, rows / FEW_ROWS)
    price = narrowing * share + searching * min(1, math.cbrt(rows / _MANY_ROWS))
    return Luck(narrowing * share, price, (narrowing + searching) * share)
