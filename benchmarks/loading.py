"""Loading a large knowledge base, and starting the command."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.layers import INPUTS, Layers
from benchmarks.peers import clips_environment, scratch_file
from benchmarks.timing import Row, agree, best

# Each load is in a new process, as a user's is. Importing the package is timed with the command, below.
_LOAD = f"""
import sys, time, rulewright
rulewright.loads("goal warm: boolean")
start = time.perf_counter()
kb = rulewright.load(sys.argv[1])
loaded = time.perf_counter()
answers = kb.run(dict.fromkeys({INPUTS!r}, 50)).answers
print(loaded - start, time.perf_counter() - start, sum(answers.values()))
"""


def _environment(cache: str) -> dict[str, str]:
    """Python's own bytecode is cached, as it is for any installed package."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
        "XDG_CACHE_HOME": cache
    }


def load(seed: int) -> Iterator[Row]:
    layers = Layers(seed, (5000, 3000, 2000))
    rules = layers.clips()
    theirs, _ = best(lambda: clips_environment(rules), 3)

    def timed(path: Path, cache: str) -> list[float]:
        command = [sys.executable, "-c", _LOAD, str(path)]
        return list(map(float, subprocess.check_output(command, env=_environment(cache), text=True).split()))

    cold, cached = [], []
    with scratch_file(layers.ours(), "large.kb") as path:
        for _ in range(3):
            with tempfile.TemporaryDirectory() as cache:
                cold.append(timed(path, cache))
                cached.append(timed(path, cache))
    agree({run[2] for run in cold + cached}, {layers.true_goals(50)}, "load")
    yield Row("Load 10,000 rules, cold", min(cold)[0], "CLIPS", theirs, 1 / 8)
    yield Row("  and decide a first case", min(run[1] for run in cold), "CLIPS", theirs)
    yield Row("Load 10,000 rules, cached, and decide a first case", min(run[1] for run in cached), "CLIPS", theirs, 1)


def start_up(seed: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:

        def timed(*command: str) -> float:
            return best(lambda: subprocess.check_output(command, env=_environment(cache)), 15)[0]

        ours = timed(str(Path(sys.executable).with_name("rulewright")), "run", "loan", "--set", "age=30")
        yield Row(
            "rulewright run loan, whole process", ours, "numpy", timed(sys.executable, "-c", "import numpy"), 1 / 3
        )
