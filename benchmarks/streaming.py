"""The layered rules on generated files, as a whole process: python -m benchmarks.streaming"""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from subprocess import DEVNULL, TimeoutExpired
from tempfile import TemporaryDirectory

import numpy as np
import polars
import psutil  # type: ignore[import-untyped]

from benchmarks.layers import INPUTS, Layers
from benchmarks.peers import clips_environment
from benchmarks.timing import Row, agree, best, duration

CLIPS_ROWS = 50_000
MEMORY = 1e9


def write_cases(path: Path, seed: int, count: int) -> None:
    chance = np.random.default_rng(seed)
    with path.open("wb") as stream:
        for start in range(0, count, 100_000):
            rows = chance.integers(0, 100, (min(100_000, count - start), len(INPUTS)))
            polars.DataFrame(rows, INPUTS, orient="row").write_csv(stream, include_header=not start)


def run(folder: Path, cases: str, output: str) -> int:
    """The peak resident memory of the command and its children together, as sampled a hundred times a second."""
    unlimited = {name: value for name, value in os.environ.items() if name != "POLARS_MAX_THREADS"}
    command = [sys.executable, "-m", "rulewright", "run", "layers.kb", "--cases", cases, "-o", output]
    process, peak = psutil.Popen(command, cwd=folder, env=unlimited, stderr=DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error, TimeoutExpired):
            peak = max(peak, sum(own.memory_info().rss for own in (process, *process.children(recursive=True))))
            process.wait(0.01)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed")
    return peak


def clips_run(layers: Layers, cases: Path, output: Path, count: int) -> None:
    """A line goes to CLIPS as it stands, and the bits that come back pick ready-made cells, eight goals at a time."""
    environment = clips_environment(layers.clips())

    def cells(goals: list[str], bits: int) -> str:
        return "".join(f",true,1,r_{goal}" if bits >> at & 1 else ",false,1," for at, goal in enumerate(goals))

    eights = [
        (at, [cells(layers.goals[at : at + 8], bits) for bits in range(256)]) for at in range(0, len(layers.goals), 8)
    ]
    with cases.open() as lines, output.open("w", newline="") as results:
        added = "".join(f",{goal},{goal}_certainty,{goal}_rules" for goal in layers.goals)
        results.write(f"{next(lines).rstrip()}{added}\n")
        for line in islice(lines, count):
            bits = environment.eval(f"(decide {line.replace(',', ' ')})")
            results.write(f"{line[:-1]}{''.join([texts[bits >> at & 255] for at, texts in eights])}\n")


def csv_to_csv(seed: int, count: int = 1_000_000) -> Iterator[Row]:
    layers, sample = Layers(seed), min(count, CLIPS_ROWS)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "layers.kb").write_text(layers.ours())
        write_cases(folder / "cases.csv", seed, count)
        theirs, _ = best(lambda: clips_run(layers, folder / "cases.csv", folder / "clips.csv", sample), 3)
        ours, _ = best(lambda: run(folder, "cases.csv", "results.csv"), 3)
        expected = (folder / "clips.csv").read_bytes()
        with (folder / "results.csv").open("rb") as results:
            agree(results.read(len(expected)), expected, "CSV to CSV")
            agree(sum(1 for _ in results), count - sample, "CSV to CSV")
    yield Row(f"{count:,} rows, CSV to CSV (CLIPS timed on {sample:,})", ours, "CLIPS", theirs * count / sample, 25)


def memory(seed: int, count: int = 10_000_000) -> Iterator[str]:
    """It needs about 6 GB for temporary files."""
    layers, trues = Layers(seed), []
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "layers.kb").write_text(layers.ours())
        write_cases(folder / "cases.csv", seed, count)
        polars.scan_csv(folder / "cases.csv").sink_parquet(folder / "cases.parquet")
        for kind in ("csv", "parquet"):
            results, start = folder / f"results.{kind}", time.perf_counter()
            peak = run(folder, f"cases.{kind}", results.name)
            work, taken = f"{count:,} rows, {kind} to {kind}", duration(time.perf_counter() - start)
            frame = polars.scan_csv(results) if kind == "csv" else polars.scan_parquet(results)
            trues.append(frame.select(polars.len(), polars.col(layers.goals).sum()).collect(engine="streaming").row(0))
            agree((trues[-1][0], trues[-1]), (count, trues[0]), work)
            results.unlink()
            verdict = "met" if peak < MEMORY else "MISSED"
            yield f"{work:<52}{taken:>10}  {peak / 1e6:,.0f} MB at most  target 1 GB: {verdict}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Times run --cases beside CLIPS, and measures its memory.")
    parser.add_argument("--seed", type=int, default=0, help="chooses the generated rules and rows")
    parser.add_argument("--rows", type=int, default=1_000_000, help="to time; memory is measured on ten times as many")
    arguments = parser.parse_args()
    for row in chain(csv_to_csv(arguments.seed, arguments.rows), memory(arguments.seed, 10 * arguments.rows)):
        print(row, flush=True)


if __name__ == "__main__":
    main()
