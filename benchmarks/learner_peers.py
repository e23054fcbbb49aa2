"""Each learner behind one interface: pairs of training and test examples in, scores out. All have default settings.

A time is that of the fit alone, from a table that is already in memory in the learner's own form.
"""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import best
from rulewright import loads
from rulewright.api.learning import make_learner
from rulewright.authoring.learning.learned import statements
from rulewright.critic.examples import Examples
from rulewright.critic.size import count_conditions
from rulewright.critic.validation import predict, score_on
from rulewright.knowledge import types as t
from rulewright.language.printer import render_file
from rulewright.learners.threads import one_thread
from rulewright.tables.columns import Array, Column

HERE = Path(__file__).parent

Split = tuple[Examples, Examples]


class Result(NamedTuple):
    accuracy: float
    conditions: float
    seconds: float


Runner = Callable[[Sequence[Split]], list[Result]]


def ours(name: str, splits: Sequence[Split]) -> list[Result]:
    """The rules are printed, read back and run by the performer."""
    learner, results = make_learner(name, {})[0], []
    for training, test in splits:
        with one_thread():
            seconds, theory = best(partial(learner.learn, training, 0), 1)
        program = loads(render_file(statements(training, theory))).program
        results.append(
            Result(score_on(test, predict(program, test).values).accuracy, count_conditions(program), seconds)
        )
    return results


def cart(splits: Sequence[Split]) -> list[Result]:
    """Its conditions are those of the tree written as rules, one for each leaf."""
    results = []
    for training, test in splits:
        fit = partial(DecisionTreeClassifier(random_state=0).fit, _one_hot(training), training.target.column.held)
        seconds, model = best(fit, 1)
        depths = model.tree_.compute_node_depths()[model.tree_.children_left < 0] - 1
        results.append(Result(model.score(_one_hot(test), test.target.column.held), int(depths.sum()), seconds))
    return results


def _one_hot(examples: Examples) -> Array:
    parts = []
    for column in (feature.column for feature in examples.features):
        held = np.where(column.known, column.held, np.nan)[:, None]
        parts.append(held == np.arange(size) if (size := _choices(column)) else held)
    return np.hstack(parts, dtype=np.float32)


def _choices(column: Column) -> int:
    return len(column.type.values) if isinstance(column.type, t.Choice) else 2 * isinstance(column.type, t.Boolean)


def jrip(java: str, jar: Path, splits: Sequence[Split]) -> list[Result]:
    return _external([java, "-cp", str(jar), str(HERE / "JRipRunner.java")], splits)


def c50(rscript: str, splits: Sequence[Split]) -> list[Result]:
    return _external([rscript, str(HERE / "c50.R")], splits)


def _external(command: list[str], splits: Sequence[Split]) -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch) / str(at) for at in range(len(splits))]
        for folder, split in zip(folders, splits, strict=True):
            folder.mkdir()
            _export(folder, split)
        done = subprocess.run([*command, *map(str, folders)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    return [Result(*map(float, line.split())) for line in done.stdout.splitlines()]


def _export(folder: Path, split: Split) -> None:
    """As CSV and as ARFF. Names and values become plain codes, since C5.0 misreads some punctuation."""
    sizes = [_choices(feature.column) for feature in split[0].features]
    sizes.append(1 + max(int(part.target.column.held.max()) for part in split))
    (folder / "kinds.txt").write_text("".join("factor\n" if size else "numeric\n" for size in sizes))
    kinds = ["{" + ",".join(f"v{code}" for code in range(size)) + "}" if size else "numeric" for size in sizes]
    heading = "@relation table\n" + "".join(f"@attribute c{at} {kind}\n" for at, kind in enumerate(kinds)) + "@data\n"
    for name, part in zip(("train", "test"), split, strict=True):
        columns = {}
        for at, feature in enumerate((*part.features, part.target)):
            cells = pl.Series(feature.column.held).set(pl.Series(~feature.column.known), None)
            columns[f"c{at}"] = "v" + cells.cast(pl.Int64).cast(pl.String) if sizes[at] else cells
        frame = pl.DataFrame(columns)
        frame.write_csv(folder / f"{name}.csv", null_value="?")
        (folder / f"{name}.arff").write_text(heading + frame.write_csv(include_header=False, null_value="?"))
