"""python -m benchmarks.beagle --data DIR

BEAGLE beside gplearn on bupa-heavy, with the same folds and each with its default settings.

A rule evaluation is one candidate scored on all the training rows. Both sides count a candidate that repeats an
earlier one. The time is processor time for the whole fit: for BEAGLE, from the raw frame to the checked rules.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from gplearn.genetic import SymbolicClassifier
from sklearn.model_selection import StratifiedKFold

import rulewright
from benchmarks.timing import Row
from rulewright.critic.examples import read_examples
from rulewright.learners.beagle.learner import Beagle, BeagleOptions
from rulewright.learners.beagle.target import Target
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

GOAL = "drinks_over_5"
TIMES_AS_FAST = 20
ACCURACY = 0.77


class Trial(NamedTuple):
    right: int
    evaluations: int
    seconds: float


def beagle(training: pl.DataFrame, test: pl.DataFrame, seed: int) -> Trial:
    start = time.process_time()
    knowledge = rulewright.learn(training, GOAL, "beagle", seed=seed, folds=0)
    seconds = time.process_time() - start
    # The same seed breeds the same rules, so this counts what was just timed.
    examples = read_examples(as_table(training, Reading()), GOAL)
    _, evaluations = Beagle(BeagleOptions.model_validate({})).breed(examples, Target(examples), [], seed)
    return Trial(knowledge.evaluate(test).right, evaluations, seconds)


def gplearn(training: pl.DataFrame, test: pl.DataFrame, seed: int) -> Trial:
    start = time.process_time()
    model = SymbolicClassifier(random_state=seed).fit(training.drop(GOAL).to_numpy(), training[GOAL].to_numpy())
    seconds = time.process_time() - start
    right = int((model.predict(test.drop(GOAL).to_numpy()) == test[GOAL].to_numpy()).sum())
    return Trial(right, model.population_size * len(model.run_details_["generation"]), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares the beagle learner with gplearn.")
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="holds bupa-heavy.csv, or tables/")
    parser.add_argument("--seeds", type=int, default=10, help="how many seeds to give beagle, to show its spread")
    arguments = parser.parse_args()
    paths = [path for path in (arguments.data / f"{part}bupa-heavy.csv" for part in ("", "tables/")) if path.is_file()]
    if not paths:
        parser.error(f"there is no bupa-heavy.csv in {arguments.data}")
    table = pl.read_csv(paths[0])
    splitter = StratifiedKFold(5, shuffle=True, random_state=0)
    folds = [(table[training], table[test]) for training, test in splitter.split(table.drop(GOAL), table[GOAL])]

    beagle(*folds[0], 0)  # Imports and the parser's tables are not part of learning.
    ours, theirs = (Trial(*np.sum([run(*fold, 0) for fold in folds], axis=0)) for run in (beagle, gplearn))
    each = ours.seconds / ours.evaluations, theirs.seconds / theirs.evaluations
    print(Row("One rule evaluation", each[0], "gplearn", each[1], TIMES_AS_FAST))
    print(Row("Learning, five folds", ours.seconds, "gplearn", theirs.seconds))
    accuracy, commonest = ours.right / len(table), max(table[GOAL].unique_counts()) / len(table)
    print(
        f"Accuracy {accuracy:.1%}, gplearn {theirs.right / len(table):.1%}, the commonest answer {commonest:.1%}; "
        f"target {ACCURACY:.0%}: {'met' if accuracy >= ACCURACY else 'MISSED'}"
    )
    if arguments.seeds > 1:
        spread = [sum(beagle(*fold, seed).right for fold in folds) / len(table) for seed in range(arguments.seeds)]
        print(f"Over {len(spread)} seeds: mean {np.mean(spread):.1%}, from {min(spread):.1%} to {max(spread):.1%}")


if __name__ == "__main__":
    main()
