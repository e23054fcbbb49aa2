"""Typing in the Author screen, on files of 2,000 generated rules: python -m benchmarks.editing

The workbench runs in a pseudo-terminal. A key's time runs from writing it until the cursor's new place is drawn.
There are pauses between the words, so that keys also land while the text is being checked in the background.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.layers import Layers
from benchmarks.terminal import Terminal
from benchmarks.timing import agree, duration
from rulewright.errors import Source
from rulewright.language.formatter import format_source

TARGET = 0.05


def files(seed: int) -> Iterator[tuple[str, str, str, list[str]]]:
    """A name, a text, the start of the line above which to type, and the lines to type."""
    layered = format_source(Source("", Layers(seed, (1000, 600, 400)).ours()))
    typed = [f"rule new_{at} if t0_{at}1 and [x{at} > 20] [x1{at} = 1..5] then t1_{at}7" for at in range(4)]
    yield "2,000 rules in layers", layered, "derived t1_0:", typed
    chance, colours = random.Random(seed), ["red", "green", "blue"]
    rows = [f"  [{at}..{at + 9} | {chance.choice(colours)}] then {chance.choice(colours)}" for at in range(2000)]
    head = "input x: integer\ninput c: {red, green, blue}\ngoal g: {red, green, blue}\ntable t\n  [x | c] then g\n"
    typed = [f"[-{at}5..-{at}0 | green, blue] then red" for at in range(1, 7)]
    yield "2,000 rows in a table", head + "\n".join(rows) + "\n", "  [1000..", typed


def typing(file: Path, start: str, lines: list[str], size: tuple[int, int], seed: int) -> list[float]:
    text, chance, times = file.read_text(encoding="utf-8"), random.Random(seed), []
    at = text.index("\n" + start) + 1
    row, terminal = text.count("\n", 0, at) + 1, Terminal(file, size)
    try:
        terminal.press("", "Commands")
        terminal.press("\x06", "Find")
        terminal.rest(1)
        terminal.press(f":{row}\r", f"{row}:1")
        terminal.rest(1)
        terminal.press("\r", f"{row + 1}:1")
        terminal.press("\x1b[A", f"{row}:1")
        for line in lines:
            for column, key in enumerate(line, 2):
                times.append(terminal.press(key, f"{row}:{column}"))
                terminal.rest(chance.uniform(0.2, 0.8) if key == " " else chance.uniform(0.03, 0.1))
            row += 1
            times.append(terminal.press("\r", f"{row}:1"))
            terminal.rest(chance.uniform(0.5, 2.5))
        terminal.press("\x13", "Saved")
    finally:
        terminal.close()
    agree(file.read_text(encoding="utf-8"), text[:at] + "\n".join([*lines, "", text[at:]]), "what was typed and saved")
    return times


def main(seed: int = 0) -> None:
    for name, text, start, lines in files(seed):
        for size in ((80, 24), (160, 50)):
            with TemporaryDirectory() as folder:
                file = Path(folder) / "generated.kb"
                file.write_text(text, encoding="utf-8")
                times = typing(file, start, lines, size, seed)
            figures = {"median": median(times), "95%": quantiles(times, n=20)[-1], "worst": max(times)}
            shown = ", ".join(f"{label} {duration(seconds)}" for label, seconds in figures.items())
            late = sum(seconds >= TARGET for seconds in times)
            verdict = f"MISSED by {late} of {len(times)} keys" if late else f"met by all {len(times)} keys"
            print(f"{name}, {size[0]}x{size[1]}: {shown}; target {duration(TARGET)}: {verdict}", flush=True)


if __name__ == "__main__":
    main()
