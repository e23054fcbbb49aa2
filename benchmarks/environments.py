"""What the learners by trial and error earn with their default options. Every environment is simulated.

python -m benchmarks.environments [ENVIRONMENT...]
"""

from __future__ import annotations

import sys
import time
from statistics import median
from typing import Any

import rulewright
from rulewright.learners.environments.bundled import BUNDLED

SEEDS = range(3)
METHODS: dict[str, dict[str, Any]] = {
    "boxes": {"learner": "boxes"},
    "ls1": {"learner": "ls1"},
    "brigade": {"learner": "ls1", "credit": "brigade"},
}


def main() -> None:
    print(f"{'':<22}{'reward, by seed':<24}{'random':>8}{'rules':>7}{'seconds':>9}")
    for name in sys.argv[1:] or BUNDLED:
        for method, options in METHODS.items():
            start = time.process_time()
            reports = [own for seed in SEEDS if (own := rulewright.learn(name, seed=seed, **options).report)]
            seconds = (time.process_time() - start) / len(SEEDS)
            rewards = ", ".join(f"{own.scores['reward']:.4g}" for own in reports)
            guess, rules = (
                median(own.scores["baseline_reward"] for own in reports),
                median(own.rules for own in reports),
            )
            print(f"{name:<13}{method:<9}{rewards:<24}{guess:>8.3g}{rules:>7}{seconds:>9.1f}", flush=True)


if __name__ == "__main__":
    main()
