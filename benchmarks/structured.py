"""The learners from structured examples, on planted concepts. All but the trains is generated.

    python -m benchmarks.structured [--data DIR] [--examples N] [--parts LOW HIGH] [--noise SHARE] [--with LEARNER]

Accuracy is on 300 new scenes without noise. The time is CPU time to read the tables, learn once and score the text.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import rulewright
from benchmarks import scenes

LEARNERS = ("induce", "dendral", "vere", "winston")
CONCEPTS = (scenes.one_part, scenes.linked_pair, scenes.chain, scenes.two_apart, scenes.either, scenes.unless)
CARS = """
relation car(car: symbol, position: integer, wheels: integer, length: {short, long},
  shape: {open {openrect, ushaped, opentrap, dblopnrect}, closed {closedrect, slopetop, hexagon, ellipse, jaggedtop}},
  loads: integer, load_shape: {rectanglod, trianglod, hexagonlod, circlelod})
"""


def trains(table: Path) -> rulewright.KnowledgeBase:
    return rulewright.learn(table, "direction", "induce", into=rulewright.loads(CARS), folds=0)


def outcome(learner: str, known: scenes.Scenes, unseen: scenes.Scenes) -> str:
    (parts, links), started = scenes.tables(known), time.process_time()
    try:
        knowledge = rulewright.learn(parts, "kind", learner, facts={"on": links}, folds=0)
    except rulewright.LearnerError:
        return f"refused, {time.process_time() - started:.1f} s"
    seconds = time.process_time() - started
    assert knowledge.report is not None
    return f"{scenes.accuracy(knowledge, unseen):.1%}, {knowledge.report.conditions}, {seconds:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder whose tables/ holds trains-cars.csv")
    parser.add_argument("--examples", type=int, default=300)
    parser.add_argument("--parts", type=int, nargs=2, default=(5, 30))
    parser.add_argument("--noise", type=float, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--with", dest="learners", action="append", choices=LEARNERS)
    given = parser.parse_args()
    learners, sizes = given.learners or LEARNERS, (given.parts[0], given.parts[1])
    outcome("induce", *[scenes.scenes(scenes.one_part, 10, 0)] * 2)  # Leaves imports out of the times.
    if given.data:
        started = time.process_time()
        trains(given.data / "tables" / "trains-cars.csv")
        print(f"induce on the trains: {time.process_time() - started:.2f} s")
    print("| concept (accuracy, conditions, time) |", " | ".join(learners), "|")
    print("|---" * (len(learners) + 1) + "|")
    for concept in CONCEPTS:
        known = scenes.scenes(concept, given.examples, given.seed, sizes, given.noise)
        unseen = scenes.scenes(concept, 300, given.seed + 1000, sizes)
        print(f"| {concept.__name__} |", " | ".join(outcome(own, known, unseen) for own in learners), "|", flush=True)


if __name__ == "__main__":
    main()
