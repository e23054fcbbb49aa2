"""python -m benchmarks [NAME ...] [--seed N]"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator

from benchmarks import layers, loading, productions, relations, shapes

BENCHMARKS: dict[str, Callable[[int], Iterator[object]]] = {
    "case": layers.one_case,
    "table": layers.table,
    "closure": relations.closure,
    "join": relations.join,
    "change": relations.change,
    "growth": relations.growth,
    "churn": relations.churn,
    "manners": productions.manners,
    "labelling": productions.labelling,
    "fulfilment": productions.fulfilment,
    "shapes": shapes.growth,
    "load": loading.load,
    "start": loading.start_up,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Times Rulewright beside its peers, and checks that they agree.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument("--seed", type=int, default=0, help="chooses the generated rules and facts")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {min(unknown)}")
    for name in arguments.names or BENCHMARKS:
        for row in BENCHMARKS[name](arguments.seed):
            print(row, flush=True)


if __name__ == "__main__":
    main()
