"""How often `refine` repairs two planted mistakes, and how long it takes. All the rows are generated.

    python -m benchmarks.refine [PAIRS]

A policy counts as repaired if it then gives the true policy's answer on at least 99.5% of 5,000 fresh rows, and as
restored if it does so on all of them. Each mistake makes at least 3 of the 500 rows wrong.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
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


def rates(pairs: int, first_seed: int = 0) -> None:
    print(f"{'':<22}noise  repaired  restored  worse  errors left  edits      time   sound policy edited")
    drawn = [list(policies(seed)) for seed in range(first_seed, first_seed + pairs)]
    for own in zip(*drawn, strict=True):
        for noise in NOISES:
            trials = [trial(policy, seed, noise) for seed, policy in enumerate(own, first_seed)]
            sound = [trial(policy, seed, noise, 0) for seed, policy in enumerate(own, first_seed) if noise]
            counts = [sum(x.after <= FRESH // 200 for x in trials), sum(not x.after for x in trials)]
            print(
                f"{own[0].name:<22}{noise:>5.0%}{counts[0]:>6}/{pairs:<3}{counts[1]:>6}/{pairs:<3}"
                f"{sum(x.after > x.before for x in trials):>7}{sum(x.after for x in trials) / sum(x.before for x in trials):>13.1%}"
                f"{sum(x.edits for x in trials) / pairs:>7.1f}{duration(sum(x.seconds for x in trials) / pairs):>10}"
                + f"{sum(x.edits > 0 for x in sound):>10}/{pairs}"
                * bool(noise),
                flush=True,
            )


def speed(name: str, truth: rulewright.KnowledgeBase, goal: str, rows: int, draws: m.Draws | None = None) -> None:
    faulty = m.planted(truth, goal, m.cases(truth, goal, 2000, 0, draws), 0)[0]
    for noise in NOISES:
        table = m.cases(truth, goal, rows, 1, draws, noise)
        seconds, found = best(lambda table=table: refine(faulty, table, goal), 1)  # type: ignore[misc]
        agree(found.wrong_after, m.disagreement(found.knowledge, goal, table), name)
        counts = f"{found.wrong_before:,} wrong, then {found.wrong_after:,}; the true policy has {m.disagreement(truth, goal, table):,}"
        print(
            f"{name}, {rows:,} rows, noise {noise:.0%}: {duration(seconds)}, {len(found.edits)} edits, {counts}",
            flush=True,
        )


def main() -> None:
    rates(int(sys.argv[1]) if sys.argv[1:] else 20)
    speed("loan", rulewright.load("loan"), "decision", 100_000, m.LOAN)
    speed("300 generated rules", m.generated_policy(300, 0), "verdict", 5_000)
    speed("300 generated rules", m.generated_policy(300, 0), "verdict", 100_000)


if __name__ == "__main__":
    main()
