"""Timing, and the table of results."""

from __future__ import annotations

import gc
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

_T = TypeVar("_T")


class Row(NamedTuple):
    """`target` is how many times faster than the peer we aim to be."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        verdict = (
            "" if self.target is None else f"target {self.target:.3g}x: {'met' if ratio >= self.target else 'MISSED'}"
        )
        times = f"{duration(self.ours):>10}  {self.peer:<7}{duration(self.theirs):>10}"
        return f"{self.work:<52}{times}{ratio:>8.2f}x  {verdict}"


def duration(seconds: float) -> str:
    unit, scale = next(
        (unit, scale) for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)) if seconds * scale >= 1 or unit == "µs"
    )
    return f"{seconds * scale:.3g} {unit}"


def best(work: Callable[[], _T], repeats: int = 5) -> tuple[float, _T]:
    """The shortest time, since noise only ever adds, and the last result."""
    times, results = list[float](), list[_T]()
    for _ in range(repeats):
        results.clear()
        gc.collect()
        start = time.perf_counter()
        results.append(work())
        times.append(time.perf_counter() - start)
    return min(times), results[0]


def agree(ours: object, theirs: object, work: str) -> None:
    if ours != theirs:
        raise SystemExit(f"{work}: the answers differ")
