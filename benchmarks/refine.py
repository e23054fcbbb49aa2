"""How often `refine` repairs two planted mistakes, and how long it takes. All the rows are generated.

    python -m benchmarks.refine [PAIRS]

A policy counts as repaired if it then gives the true policy's answer on at least 99.5% of 5,000 fresh rows, and as
restored if it does so on all of them. Each mistake makes at least 3 of the 500 rows wrong.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import rulewright
from benchmarks import mistakes as m
from benchmarks.timing import agree, best, duration
from rulewright.api.refining import refine

ROWS, FRESH, NOISES = 500, 5000, (0.0, 0.05)


class Policy(NamedTuple):
    name: str
    knowledge: rulewright.KnowledgeBase
    goal: str
    draws: m.Draws | None = None


def policies(seed: int) -> Iterator[Policy]:
    loan = rulewright.load("loan")
    yield Policy("loan, with its tests", loan, "decision", m.LOAN)
    yield Policy("loan, without them", m.without_tests(loan), "decision", m.LOAN)
    yield Policy("loan's rate, by sum", m.without_tests(loan), "rate", m.LOAN)
    yield Policy("shipping, a table", rulewright.load(Path(__file__).parent / "programs" / "shipping.kb"), "carrier")
    yield Policy("car, by mycin", m.without_tests(rulewright.load("car")), "fault", m.CAR)
    yield Policy("20 generated rules", m.generated_policy(20, seed), "verdict")


class Trial(NamedTuple):
    before: int
    """The fresh rows that are wrong."""
    after: int
    edits: int
    seconds: float


def trial(policy: Policy, seed: int, noise: float, mistakes: int = 2) -> Trial:
    _, truth, goal, draws = policy
    faulty = m.planted(truth, goal, m.cases(truth, goal, ROWS, seed, draws), seed, mistakes)[0]
    rows, fresh = m.cases(truth, goal, ROWS, seed, draws, noise), m.cases(truth, goal, FRESH, seed + 10**6, draws)
    start = time.process_time()
    found = refine(faulty, rows, goal)
    seconds = time.process_time() - start
    agree(found.wrong_after, m.disagreement(found.knowledge, goal, rows), policy.name)
    return Trial(
        m.disagreement(faulty, goal, fresh), m.disagreement(found.knowledge, goal, fresh), len(found.edits), seconds
    )


def rates(pairs: int) -> None:
    print(f"{f'Of {pairs} pairs':<22}noise  repaired  restored  worse  errors left  edits      time  sound one edited")
    for own in zip(*map(policies, range(pairs)), strict=True):
        for noise in NOISES:
            trials = [trial(policy, seed, noise) for seed, policy in enumerate(own)]
            misled = sum(trial(policy, seed, noise, 0).edits > 0 for seed, policy in enumerate(own) if noise)
            before, after, edits, seconds = map(sum, zip(*trials, strict=True))
            repaired, restored = (sum(each.after <= limit for each in trials) for limit in (FRESH // 200, 0))
            worse = sum(each.after > each.before for each in trials)
            counts = f"{repaired:>10}{restored:>10}{worse:>7}{after / before:>13.1%}{edits / pairs:>7.1f}"
            print(f"{own[0].name:<22}{noise:>5.0%}{counts}{duration(seconds / pairs):>10}{misled:>18}", flush=True)


def speed(name: str, truth: rulewright.KnowledgeBase, goal: str, rows: int, draws: m.Draws | None = None) -> None:
    faulty = m.planted(truth, goal, m.cases(truth, goal, 2000, 0, draws), 0)[0]
    for noise in NOISES:
        table = m.cases(truth, goal, rows, 1, draws, noise)
        seconds, found = best(partial(refine, faulty, table, goal), 1)
        agree(found.wrong_after, m.disagreement(found.knowledge, goal, table), name)
        counts = f"{found.wrong_before:,} wrong, then {found.wrong_after:,}, with {len(found.edits)} edits"
        floor = f"the true policy has {m.disagreement(truth, goal, table):,}"
        print(f"{name}, {rows:,} rows, noise {noise:.0%}: {duration(seconds)}; {counts}; {floor}", flush=True)


def main() -> None:
    rates(int(sys.argv[1]) if sys.argv[1:] else 10)
    speed("loan", rulewright.load("loan"), "decision", 100_000, m.LOAN)
    speed("300 generated rules", m.generated_policy(300, 0), "verdict", 100_000)


if __name__ == "__main__":
    main()
