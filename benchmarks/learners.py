"""python -m benchmarks.learners --data DIR [PART ...]"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold

from benchmarks import learner_peers as peers
from benchmarks.learner_peers import Result, Runner, Split
from benchmarks.timing import Row, duration
from rulewright.critic.examples import Examples, read_examples
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

SUITE = (
    "breast-w", "bupa-heavy", "car", "credit-g", "diabetes", "kr-vs-kp", "monks-1-test", "monks-2-test",
    "monks-3-test", "mushroom", "segment", "soybean-large", "tic-tac-toe", "vote", "zoo",
)  # fmt: skip
BUNDLED = ("iris", "wine", "breast_cancer", "digits")

Runners = dict[str, Runner]
Scores = dict[str, Result]


def suite(runners: Runners, data: Path, seed: int) -> None:
    tables = {name: _examples(_read(data, name).drop("animal", strict=False)) for name in SUITE}
    ours = _compare(runners, {name: list(_folds(table, seed)) for name, table in tables.items()})["mean"]["auto"]
    _verdict("92.0% in 23 conditions", ours.accuracy >= 0.92 and ours.conditions <= 23)


def bundled(runners: Runners, data: Path, seed: int) -> None:
    """scikit-learn's own tables, which played no part in choosing auto's constants."""
    splits = {}
    for name in BUNDLED:
        inputs, answers = getattr(datasets, f"load_{name}")(return_X_y=True)
        splits[name] = list(_folds(_examples(pl.DataFrame(inputs, orient="row").with_columns(answer=answers)), seed))
    _compare(runners, splits)


def monks(runners: Runners, data: Path, seed: int) -> None:
    scores = _compare(runners, {f"monks-{n}": [_standard_split(data, f"monks-{n}")] for n in (1, 2, 3)})
    is_met = all(scores[f"monks-{n}"]["auto"].accuracy >= least for n, least in ((1, 1), (2, 1), (3, 0.97)))
    _verdict("100%, 100% and 97%", is_met)


def adult(runners: Runners, data: Path, seed: int) -> None:
    scores = _compare(runners, {"adult": [_standard_split(data, "adult")]})["adult"]
    _verdict("86.5% in 88 conditions", scores["auto"].accuracy >= 0.865 and scores["auto"].conditions <= 88)
    if "C5.0" in scores:
        print(Row("adult, the fit", scores["auto"].seconds, "C5.0", scores["C5.0"].seconds, 2))


def planted(runners: Runners, data: Path, seed: int) -> None:
    """Generated: five rules in 200,000 rows of 20 columns, with 5% of the labels flipped. The test rows are clean."""
    random, rows, tested = np.random.default_rng(seed), 200_000, 50_000
    x = random.uniform(0, 100, (10, rows + tested)).round(2)
    c = random.choice(list("abcdef"), (10, rows + tested))
    holds = (
        (x[0] >= 70) & (c[0] == "a")
        | (x[1] < 20) & (x[2] >= 55)
        | np.isin(c[1], ["b", "c"]) & (c[2] == "d") & (x[3] < 60)
        | (x[4] >= 85) & (c[3] != "e") & (x[5] >= 37)
        | (c[4] == "f") & (x[6] < 25)
    )
    holds[:rows] ^= random.random(rows) < 0.05
    columns = {f"x{at}": x[at] for at in range(10)} | {f"c{at}": c[at] for at in range(10)} | {"holds": holds}
    scores = _compare(runners, {"planted": [_split(_examples(pl.DataFrame(columns)), rows)]})["planted"]
    _verdict("99.9% in 15 conditions", scores["auto"].accuracy >= 0.999 and scores["auto"].conditions <= 15)
    print(Row("planted rules, the fit", scores["auto"].seconds, "CART", scores["CART"].seconds, 2))


PARTS = {part.__name__: part for part in (suite, bundled, monks, adult, planted)}


def _read(data: Path, name: str) -> pl.DataFrame:
    return pl.read_csv(data / f"{name}.csv", infer_schema=False)


def _examples(frame: pl.DataFrame) -> Examples:
    return read_examples(as_table(frame, Reading()), frame.columns[-1])


def _split(examples: Examples, rows: int) -> Split:
    return examples.take(np.arange(rows)), examples.take(np.arange(rows, len(examples)))


def _standard_split(data: Path, name: str) -> Split:
    training = _read(data, f"{name}-train")
    return _split(_examples(pl.concat([training, _read(data, f"{name}-test")])), len(training))


def _folds(examples: Examples, seed: int) -> Iterator[Split]:
    answers = examples.target.column.held
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # zoo has a class of four.
        folds = list(StratifiedKFold(5, shuffle=True, random_state=seed).split(answers, answers))
    return ((examples.take(training), examples.take(test)) for training, test in folds)


def _compare(runners: Runners, tables: dict[str, list[Split]]) -> dict[str, Scores]:
    scores: dict[str, Scores] = {table: {} for table in tables}
    for learner, run in runners.items():
        results = iter(run([split for splits in tables.values() for split in splits]))
        for table, splits in tables.items():
            scores[table][learner] = _mean([next(results) for _ in splits])
    if len(tables) > 1:
        scores["mean"] = {learner: _mean([scores[table][learner] for table in tables]) for learner in runners}
    print("\n" + " " * 14 + "".join(f"{learner:>26}" for learner in runners))
    for table, row in scores.items():
        cells = (f"{r.accuracy:>8.2%}{r.conditions:>9.1f}{duration(r.seconds):>9}" for r in row.values())
        print(f"{table:<14}" + "".join(cells), flush=True)
    return scores


def _mean(results: list[Result]) -> Result:
    return Result(*np.mean(results, axis=0).tolist())


def _verdict(target: str, is_met: bool) -> None:
    print(f"target {target}: {'met' if is_met else 'MISSED'}")


def find_runners(rscript: str, weka: Path) -> Runners:
    runners: Runners = {"auto": partial(peers.ours, "auto"), "id3": partial(peers.ours, "id3"), "CART": peers.cart}
    if (java := shutil.which("java")) and weka.is_file():
        runners["JRip"] = partial(peers.jrip, java, weka)
    else:
        print(f"JRip is left out: it needs Java and {weka} (--weka).")
    found = shutil.which(rscript)
    if found and not subprocess.run([found, "-e", "library(C50)"], capture_output=True, check=False).returncode:
        runners["C5.0"] = partial(peers.c50, found)
    else:
        print("C5.0 is left out: it needs R with the C50 package (--rscript).")
    return runners


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores the learners beside JRip, CART and C5.0, on the same folds.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--data", type=Path, default=os.environ.get("RULEWRIGHT_DATA"), help="a folder of the tables")
    parser.add_argument("--rscript", default="Rscript", help="R's Rscript, with the C50 package installed")
    parser.add_argument("--weka", type=Path, default=Path("/usr/share/java/weka.jar"), help="Weka's jar")
    parser.add_argument("--slow", action="store_true", help="run JRip on the planted rules too")
    parser.add_argument("--seed", type=int, default=0, help="chooses the folds and the generated rows")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    parts, data = arguments.parts or list(PARTS), arguments.data or Path()
    data = data / "tables" if (data / "tables").is_dir() else data
    if set(parts) - {"bundled", "planted"} and not (data / "zoo.csv").is_file():
        parser.error("--data must name the folder that holds zoo.csv and the other tables")
    runners = find_runners(arguments.rscript, arguments.weka)
    print("Each cell holds the accuracy on held-out rows, the number of conditions, and the time of one fit.")
    for part in parts:
        is_spared = part == "planted" and "JRip" in runners and not arguments.slow
        if is_spared:
            print("\nJRip is left out of the planted rules, where it takes minutes (--slow).")
        PARTS[part](
            {name: run for name, run in runners.items() if not (is_spared and name == "JRip")}, data, arguments.seed
        )


if __name__ == "__main__":
    main()
