"""python -m benchmarks.every_learner --data DIR [PART ...] [--with LEARNER ...]

Every installed learner with its default options, as tables for docs/choosing.md. Times are of the processor.
"""

from __future__ import annotations

import argparse
import math
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import polars as pl

import rulewright
from rulewright.api.learning import LearningReport
from rulewright.learners.protocol import Task, usable_learners

TABLES = ("breast-w", "car", "credit-g", "diabetes", "tic-tac-toe", "vote")
GROUPED = ("soybean-small", "vote", "breast-w")
FOLDS = 3
FEW, MANY = 25_000, 200_000

Learners = Callable[..., list[str]]
Lines = Iterator[Iterable[str]]


def accuracy(learners: Learners, data: Path) -> Lines:
    """Held-out accuracy on each table. Conditions and seconds are for one fit, as means over the tables."""
    yield "learner", *TABLES, "mean", "conditions", "seconds"
    for name in learners(Task.LABELLED_TABLE):
        runs = [_timed(*_table(data, table), name, folds=FOLDS) for table in TABLES]
        cells = (f"{100 * (report.accuracy or 0):.1f}" if report else "refused" for report, _ in runs)
        done = [(report.accuracy or 0, report.conditions, seconds) for report, seconds in runs if report]
        if len(done) < len(runs):
            yield name, *cells, "", "", ""
            continue
        right, size, seconds = map(mean, zip(*done, strict=True))
        yield name, *cells, f"{100 * right:.1f}", f"{size:.0f}", f"{seconds / (FOLDS + 1):.2f}"


def growth(learners: Learners, data: Path) -> Lines:
    """Seconds for one fit of a generated table. An exponent of 1 is linear growth, and less is slower growth."""
    yield "learner", f"{FEW:,} rows", f"{MANY:,} rows", "exponent"
    for task in (Task.LABELLED_TABLE, Task.UNLABELLED_TABLE, Task.MEASUREMENTS):
        for name in learners(task):
            target = "amount" if task is Task.MEASUREMENTS else "answer"
            (_, few), (report, many) = (_timed(_generated(n, target), target, name, folds=0) for n in (FEW, MANY))
            exponent = f"{math.log(many / few, MANY / FEW):.2f}" if report else "refused"
            yield name, f"{few:.2f}", f"{many:.2f}", exponent


def groups(learners: Learners, data: Path) -> Lines:
    """The class is hidden. Accuracy is that of guessing it from the group, on held-out rows."""
    yield "learner", "table", "accuracy", "groups", "conditions", "seconds"
    for name in learners(Task.UNLABELLED_TABLE):
        for table in GROUPED:
            report, seconds = _timed(*_table(data, table), name, folds=FOLDS)
            if report:
                figures = f"{100 * (report.accuracy or 0):.1f}", str(report.scores["groups"]), str(report.conditions)
                yield name, table, *figures, f"{seconds / (FOLDS + 1):.2f}"


def environments(learners: Learners, data: Path) -> Lines:
    """The mean reward of the written rules in new episodes, in simulated environments."""
    yield "learner", "environment", "reward", "at random", "rules", "seconds"
    for name in learners(Task.ENVIRONMENT):
        for environment in ("pole", "maze", "multiplexer"):
            report, seconds = _timed(environment, None, name)
            rewards = (f"{report.scores[each]:.1f}" if report else "refused" for each in ("reward", "baseline_reward"))
            yield name, environment, *rewards, str(report.rules) if report else "", f"{seconds:.1f}"


def _table(data: Path, name: str) -> tuple[Path, str]:
    path = data / "tables" / f"{name}.csv"
    return path, pl.read_csv(path, n_rows=0, infer_schema=False).columns[-1]


def _generated(rows: int, target: str) -> pl.DataFrame:
    """Ten columns, and either a conjunction of two of them or a law of three."""
    random = np.random.default_rng(0)
    x, c = random.integers(1, 100, (5, rows)), random.choice(list("abcd"), (5, rows))
    columns = {f"x{at}": each for at, each in enumerate(x)} | {f"c{at}": each for at, each in enumerate(c)}
    answers = {"answer": np.where((x[0] >= 30) & (c[0] == "a"), "yes", "no"), "amount": x[0] * x[1] / x[2]}
    return pl.DataFrame(columns | {target: answers[target]})


def _timed(source: Any, target: str | None, learner: str, **options: Any) -> tuple[LearningReport | None, float]:
    started = time.process_time()
    try:
        report = rulewright.learn(source, target, learner, **options).report
    except rulewright.LearnerError:
        report = None
    return report, time.process_time() - started


PARTS = {part.__name__: part for part in (accuracy, growth, groups, environments)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures every installed learner.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--data", type=Path, required=True, help="a folder whose tables/ holds the public tables")
    parser.add_argument("--with", dest="only", nargs="+", metavar="LEARNER", help="only these")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    installed = usable_learners()

    def learners(*tasks: Task) -> list[str]:
        return [name for name in arguments.only or installed if installed[name].task in tasks]

    rulewright.learn(_generated(50, "answer"), "answer", folds=0)  # So that no learner pays for the imports.
    for part in arguments.parts or PARTS:
        print(f"\n{PARTS[part].__doc__}\n")
        for at, line in enumerate(PARTS[part](learners, arguments.data)):
            cells = list(line)
            print(f"| {' | '.join(cells)} |" + f"\n|{'---|' * len(cells)}" * (not at), flush=True)


if __name__ == "__main__":
    main()
