"""python -m benchmarks [NAME ...] [--seed N]"""

from __future__ import annotations

import argparse

from benchmarks import layers

BENCHMARKS = {"case": layers.one_case, "table": layers.table}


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
