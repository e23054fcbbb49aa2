"""Rules about attributes: 20 integers, and 200 rules of 2 to 4 conditions in layers of 100, 60 and 40."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas
import polars

import rulewright
from benchmarks.peers import clips_environment, prolog
from benchmarks.timing import Row, agree, best

INPUTS = [f"x{at}" for at in range(20)]


class Rule(NamedTuple):
    name: str
    tests: list[tuple[str, str, int]]
    earlier: list[str]


class Layers:
    """Each rule concludes a truth of its own. Those of the last layer are the goals."""

    def __init__(self, seed: int, sizes: tuple[int, ...] = (100, 60, 40)) -> None:
        chance = random.Random(seed)
        self.rules: list[Rule] = []
        below: list[str] = []
        for layer, size in enumerate(sizes):
            names = [f"t{layer}_{at}" for at in range(size)]
            for name in names:
                count = chance.randint(2, 4)
                earlier = chance.sample(below, chance.randint(1, count)) if below else []
                tests = [
                    (x, ">", chance.randint(5, 45)) if chance.random() < 0.5 else (x, "<", chance.randint(55, 95))
                    for x in chance.sample(INPUTS, count - len(earlier))
                ]
                self.rules.append(Rule(name, tests, earlier))
            below = names
        self.goals = below

    def true_goals(self, value: int) -> int:
        """How many goals hold when every input has this value."""
        true: set[str] = set()
        for name, tests, earlier in self.rules:
            if true.issuperset(earlier) and all(
                value > limit if sign == ">" else value < limit for _, sign, limit in tests
            ):
                true.add(name)
        return len(true.intersection(self.goals))

    def ours(self) -> str:
        lines = [f"input {x}: integer" for x in INPUTS]
        for name, tests, earlier in self.rules:
            conditions = [*earlier, *(f"[{x} {sign} {limit}]" for x, sign, limit in tests)]
            lines.append(f"{'goal' if name in self.goals else 'derived'} {name}: boolean")
            lines.append(f"rule r_{name} if {' and '.join(conditions)} then {name}")
        return "\n".join(lines)

    def clips(self) -> str:
        """The goals come back as the bits of one integer, which is the cheapest way out of CLIPS."""
        lines = [f"(deftemplate case {' '.join(f'(slot {x})' for x in INPUTS)})", "(defglobal ?*goals* = 0)"]
        bits = {goal: 1 << at % 62 for at, goal in enumerate(self.goals)}
        for name, tests, earlier in self.rules:
            slots = " ".join(f"({x} ?{x}&:({sign} ?{x} {limit}))" for x, sign, limit in tests)
            patterns = " ".join([f"({fact})" for fact in earlier] + [f"(case {slots})"] * bool(tests))
            action = f"(bind ?*goals* (+ ?*goals* {bits[name]}))" if name in bits else f"(assert ({name}))"
            lines.append(f"(defrule r_{name} {patterns} => {action})")
        parameters, slots = " ".join(f"?{x}" for x in INPUTS), " ".join(f"({x} ?{x})" for x in INPUTS)
        lines.append(f"(deffunction decide ({parameters}) (reset) (assert (case {slots})) (run) ?*goals*)")
        return "\n".join(lines)

    def prolog(self, rows: list[list[int]]) -> str:
        """One compiled clause that works each truth out once."""
        steps = []
        for name, tests, earlier in self.rules:
            conditions = [f"{fact.upper()} == 1" for fact in earlier] + [
                f"{x.upper()} {sign} {limit}" for x, sign, limit in tests
            ]
            steps.append(f"({', '.join(conditions)} -> {name.upper()} = 1 ; {name.upper()} = 0)")
        total, inputs = (
            " + ".join(f"{goal.upper()} * {1 << at}" for at, goal in enumerate(self.goals)),
            ", ".join(INPUTS).upper(),
        )
        return "\n".join([
            ":- style_check(-singleton).",
            *(f"row({', '.join(map(str, row))})." for row in rows),
            f"decide({inputs}, Goals) :- {', '.join(steps)}, Goals is {total}.",
            f"work(All) :- findall(G, (row({inputs}), decide({inputs}, G)), All).",
            "timed(T, All) :- get_time(A), work(All), get_time(B), T is B - A.",
            "main :- timed(A, _), timed(B, _), timed(C, All), T is min(A, min(B, C)), maplist(writeln, [T | All]).",
        ])  # fmt: skip


def one_case(seed: int) -> Iterator[Row]:
    layers, rows = Layers(seed), np.random.default_rng(seed).integers(0, 100, (2000, 20)).tolist()
    kb, environment = rulewright.loads(layers.ours()), clips_environment(layers.clips())
    cases = [dict(zip(INPUTS, row, strict=True)) for row in rows]
    calls = [f"(decide {' '.join(map(str, row))})" for row in rows]
    theirs, expected = best(lambda: [environment.eval(call) for call in calls], 9)
    ours, found = best(lambda: [kb.run(case).answers for case in cases], 9)
    agree([sum(value << at for at, value in enumerate(answers.values())) for answers in found], expected, "one case")
    yield Row("One case, 200 rules, all 40 goals read", ours / len(rows), "CLIPS", theirs / len(rows), 10)
    gappy = [{x: value for x, value in case.items() if x != "x3"} for case in cases]
    ours, _ = best(lambda: [kb.run(case).answers for case in gappy], 9)
    yield Row("  with an input unknown (CLIPS has no unknown)", ours / len(rows), "CLIPS", theirs / len(rows))


def table(seed: int, count: int = 100_000) -> Iterator[Row]:
    layers, rows = Layers(seed), np.random.default_rng(seed).integers(0, 100, (count, 20))
    kb, environment = rulewright.loads(layers.ours()), clips_environment(layers.clips())
    calls = [f"(decide {' '.join(map(str, row))})" for row in rows.tolist()]
    theirs, expected = best(lambda: [str(environment.eval(call)) for call in calls], 1)
    columns = {x: np.ascontiguousarray(rows[:, at]) for at, x in enumerate(INPUTS)}
    lines = prolog(layers.prolog(rows.tolist()))
    for kind, frame in (
        ("arrays", columns),
        ("polars", polars.DataFrame(columns)),
        ("pandas", pandas.DataFrame(columns)),
    ):
        ours, decided = best(lambda frame=frame: kb.run_table(frame))  # type: ignore[misc]
        found = sum(np.asarray(decided[goal], dtype=np.int64) << at for at, goal in enumerate(layers.goals))
        agree(np.asarray(found).astype(str).tolist(), expected, "table")
        yield Row(f"{count:,} rows as {kind}, with certainties and rules", ours, "CLIPS", theirs, 100)
        if lines:
            agree(lines[1:], expected, "table in Prolog")
            yield Row("", ours, "Prolog", float(lines[0]), 5)
