"""Generated knowledge bases that are large in one way each, timed at their full size and at a tenth of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import polars

import rulewright
from benchmarks.timing import best, duration

ROWS = 10_000
Shape = tuple[list[str], Callable[[], dict[str, Any]]]
"""The lines of a knowledge base, and what makes a case for it."""


def rules(chance: Random, size: int, strategy: str = "first") -> Shape:
    inputs = [f"x{at}" for at in range(30)]
    lines = [f"input {x}: number" for x in inputs]
    lines.append(f"goal g: {{{', '.join(f'c{at}' for at in range(100))}}} by {strategy}")
    for _ in range(size):
        tests = " ".join(f"[{x} = {(low := chance.randrange(70))}..{low + 30}]" for x in chance.sample(inputs, 4))
        lines.append(f"rule if {tests} then g = c{chance.randrange(100)} cf 0.{chance.randint(3, 9)}")
    return lines, lambda: {x: chance.random() * 100 for x in inputs}


def chain(chance: Random, size: int) -> Shape:
    lines = ["input x: number", "input d0: boolean"]
    for at in range(1, size + 1):
        lines.append(f"{'goal' if at == size else 'derived'} d{at}: boolean")
        lines.append(f"rule if d{at - 1} and [x > -{at}] then d{at} cf 0.999")
    return lines, lambda: {"d0": chance.random() < 0.5, "x": chance.random()}


def inputs(chance: Random, size: int) -> Shape:
    lines = [f"input x{at}: number rule if [x{at} > 0.5] then g = {at % 7}" for at in range(size)]
    return [*lines, "goal g: number by sum"], lambda: {f"x{at}": chance.random() for at in range(size)}


def values(chance: Random, size: int) -> Shape:
    lines = [f"input z: {{{', '.join(f'z{at}' for at in range(size))}}}", "goal g: number"]
    lines += (f"rule if [z = z{at}] then g = {at}" for at in range(size))
    return lines, lambda: {"z": f"z{chance.randrange(size)}"}


SHAPES: dict[str, tuple[Callable[[Random, int], Shape], int]] = {
    "rules, 100 classes": (rules, 10_000),
    "rules by mycin": (lambda chance, size: rules(chance, size, "mycin"), 10_000),
    "rules in a chain": (chain, 2_000),
    "inputs": (inputs, 2_000),
    "values, a rule for each": (values, 5_000),
}


def _times(shape: Shape) -> dict[str, float]:
    lines, case = shape
    cases = [case() for _ in range(200)]
    frame = polars.DataFrame(cases).sample(ROWS, with_replacement=True, seed=0)
    knowledge = rulewright.loads("\n".join(lines))
    consultation, name = knowledge.consult(), next(iter(cases[0]))

    def answer(case: dict[str, Any]) -> object:
        consultation.retract(name)
        consultation.answer(name, case[name])
        return consultation.next_question()

    answer(cases[0])
    return {
        "first case": best(lambda: knowledge.run(cases[0]), 1)[0],
        "a case": best(lambda: [knowledge.run(each) for each in cases], 3)[0] / len(cases),
        f"{ROWS:,} rows": best(lambda: knowledge.run_table(frame), 2)[0],
        "withdraw and answer": best(lambda: [answer(each) for each in cases[1:11]], 1)[0] / 10,
    }


def growth(seed: int) -> Iterator[str]:
    for name, (shape, size) in SHAPES.items():
        small, large = (_times(shape(Random(seed), count)) for count in (size // 10, size))
        cells = (f"{work} {duration(large[work])} ({large[work] / small[work]:.0f}x)" for work in large)
        yield f"{size:,} {name}: {', '.join(cells)}"
