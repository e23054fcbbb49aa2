"""`rulewright check` on generated files of 1,000 rules, each with one planted fault of every kind."""

from __future__ import annotations

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.timing import agree, best, duration

TARGET_SECONDS = 5
INPUTS = [f"x{at}" for at in range(20)]
VALUES = ["a", "b", "c", "d"]
Leaf = list[tuple[str, int, int]]


def leaves(chance: random.Random, count: int) -> list[Leaf]:
    """Boxes that share out the whole space, as the rows of a sound decision table do."""
    boxes = [dict[str, tuple[int, int]]()]
    while len(boxes) < count:
        at, name = chance.randrange(len(boxes)), chance.choice(INPUTS)
        low, high = boxes[at].get(name, (0, 99))
        if high - low >= 8:
            cut = chance.randint(low + 4, high - 4)
            boxes[at : at + 1] = [boxes[at] | {name: (low, cut)}, boxes[at] | {name: (cut + 1, high)}]
    chance.shuffle(boxes)
    return [[(name, *ends) for name, ends in box.items()] for box in boxes]


def selectors(leaf: Leaf) -> str:
    return " ".join(f"[{name} = {low}..{high}]" for name, low, high in leaf)


def one_table(chance: random.Random) -> tuple[list[str], list[str]]:
    return [selectors(leaf) for leaf in leaves(chance, 1000)], []


def chained(chance: random.Random) -> tuple[list[str], list[str]]:
    """Five layers of 20 attributes, with 9 rules each. Each reads one from the layer below, and the goal the last."""
    lines, below = [], list[str]()
    for layer in range(5):
        names = [f"t{layer}_{at}" for at in range(20)]
        for at, name in enumerate(names):
            lines.append(f"derived {name}: {{low < mid < high}}")
            # Each reads its own input, so that every combination of values can come about.
            own = f"y{layer}_{at}"
            lines.append(f"input {own}: integer 0..8")
            for place, (value, band) in enumerate(product(("low", "mid", "high"), range(3))):
                test = (
                    f"[{below[at]} = {value}] [{own} = {3 * band}..{3 * band + 2}]" if below else f"[{own} = {place}]"
                )
                lines.append(
                    f"rule {name}_{place} if {test} then {name} = {('low', 'mid', 'high')[(place + place // 3) % 3]}"
                )
        below = names
    conditions = [
        " ".join([*(f"[{earlier} < high]" for earlier in below[:at]), f"[{name} = high]", selectors(leaf)])
        for at, name in enumerate(below)
        for leaf in leaves(chance, 5)
    ]
    return [*conditions, " ".join(f"[{name} < high]" for name in below)], lines


def overlapping(chance: random.Random, rules: int, inputs: int = 20) -> str:
    """A decision list of wide rules, placed at random. Most can never win, many only because of several others."""
    lines = [f"input {name}: integer 0..99" for name in INPUTS[:inputs]] + [
        "goal verdict: {a, b, c} by first default c"
    ]
    for at in range(rules):
        names = chance.sample(INPUTS[:inputs], chance.randint(2, 4))
        tests = " ".join(f"[{name} {chance.choice(['<', '>='])} {chance.randrange(10, 90)}]" for name in names)
        lines.append(f"rule r{at} if {tests} then verdict = {chance.choice('abc')}")
    return "\n".join(lines)


def planted(
    shape: Callable[[random.Random], tuple[list[str], list[str]]], seed: int
) -> tuple[str, set[tuple[str, str]]]:
    chance = random.Random(seed)
    conditions, lines = shape(chance)
    lines += [f"input {name}: integer 0..99" for name in INPUTS] + ["input z: integer 0..9", "input spare: boolean"]
    lines += [
        f"goal verdict: {{{', '.join(VALUES)}, never}}",
        "goal fee: integer 0..8",
        "rule dear if true then fee = z",
    ]
    rules = [(f"r{at}", condition, VALUES[at % 4]) for at, condition in enumerate(conditions)]
    lost, hider, wider, rival, host = chance.sample(rules, 5)
    rules.remove(lost)
    other = {value: VALUES[at - 1] for at, value in enumerate(VALUES)}
    rules.insert(0, ("clash", f"{rival[1]} [z = 3]", other[rival[2]]))
    rules += [
        ("hidden", f"{hider[1]} [z > 4]", other[hider[2]]),
        ("needless", f"{wider[1]} [z < 2]", wider[2]),
        ("absurd", f"{host[1]} [z > 6] [z < 5]", host[2]),
    ]
    lines += [f"rule {name} if {condition} then verdict = {value}" for name, condition, value in rules]
    faults = {("never_wins", "hidden"), ("subsumed", "needless"), ("contradiction", "absurd"), ("conflict", rival[0])}
    faults |= {("gap", "verdict"), ("never_concluded", "verdict"), ("unused", "spare"), ("out_of_range", "fee")}
    return "\n".join(lines), faults


def timed(text: str) -> tuple[float, Any]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "generated.kb")
        file.write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "rulewright", "check", str(file), "--json"]
        seconds, ran = best(lambda: subprocess.run(command, capture_output=True), 3)
    return seconds, json.loads(ran.stdout)


def checking(seed: int) -> Iterator[str]:
    for title, shape in (("one goal", one_table), ("six layers", chained)):
        text, faults = planted(shape, seed)
        seconds, report = timed(text)
        agree(
            ({(each["kind"], each["name"]) for each in report["findings"]}, report["unanalysed"]), (faults, []), title
        )
        verdict = f"target {TARGET_SECONDS} s: {'met' if seconds < TARGET_SECONDS else 'MISSED'}"
        yield f"check, {text.count('rule '):,} rules, {title}, 8 faults of 8 found: {duration(seconds)}  {verdict}"
    seconds, report = timed(overlapping(random.Random(seed), 1000))
    counts = f"{len(report['findings'])} findings, {len(report['unanalysed'])} undecided"
    yield f"check, 1,000 rules that overlap at random, {counts}: {duration(seconds)}"


if __name__ == "__main__":
    for line in checking(int(sys.argv[1]) if sys.argv[1:] else 0):
        print(line)
