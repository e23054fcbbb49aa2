"""Whether heuristics from practice on one table shorten `refine`'s search on other rules. All the rows are generated.

    python -m benchmarks.eurisko [PAIRS]

Practice is on examples/pumps.csv. The unseen problems are those of benchmarks.refine, with two mistakes each.
One counts as repaired if it then gives the true policy's answer on at least 99.5% of 5,000 fresh rows.
"""

from __future__ import annotations

import sys
import time
from pathlib import Path

import rulewright
from benchmarks import mistakes as m
from benchmarks.refine import FRESH, ROWS, policies
from rulewright.api.refining import refine
from rulewright.api.tasks.practice import NOVICE


def main() -> None:
    table = Path(__file__).parent.parent / "examples" / "pumps.csv"
    practised = rulewright.learn(table, "action", "eurisko")
    print(*practised.report.summary if practised.report else (), sep="\n", flush=True)
    guides = {"no heuristics": None, "before practice": rulewright.loads(NOVICE), "after practice": practised}
    results: dict[str, list[tuple[int, bool, float]]] = {name: [] for name in guides}
    for seed in range(int(sys.argv[1]) if sys.argv[1:] else 3):
        for _, truth, goal, draws in policies(seed):
            rows, fresh = m.cases(truth, goal, ROWS, seed, draws), m.cases(truth, goal, FRESH, seed + 10**6, draws)
            faulty = m.planted(truth, goal, rows, seed)[0]
            for name, heuristics in guides.items():
                start = time.process_time()
                found = refine(faulty, rows, goal, heuristics=heuristics)
                seconds = time.process_time() - start
                is_repaired = m.disagreement(found.knowledge, goal, fresh) <= FRESH // 200
                results[name].append((found.steps or 0, is_repaired, seconds))
    print(f"{'':<18}problems  mean steps  repaired  mean seconds")
    for name, own in results.items():
        steps, repaired, seconds = map(sum, zip(*own, strict=True))
        mean = f"{steps / len(own):.0f}" if steps else "all"
        print(f"{name:<18}{len(own):>8}{mean:>12}{repaired:>10}{seconds / len(own):>14.2f}")


if __name__ == "__main__":
    main()
