"""How long each action of the workbench holds up the screen, on large generated inputs.

python -m benchmarks.freezing [rules] [chain] [values] [inputs] [facts] [table] [text]

An action's stall is the most processor time that the interface's thread spends between two chances to read a key. Its
total is that of the whole process until it is at rest, without the processes that check and learn. The stall
leaves out time spent waiting for another thread to give up the interpreter's lock.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from textual import events
from textual.message import Message

from benchmarks.consulting import one_goal
from benchmarks.timing import duration
from rulewright.tui.app import Workbench
from rulewright.tui.navigation import OpenFile

_QUIET, _IDLE = 0.35, 0.02

Script = Sequence[tuple[str, str]]
"""What is done, and the keys that do it."""

EXPLAINING: Script = (
    ("how", "f7"), ("to its end, and open a step", "f7 end space"), ("why not: the list", "escape f8"),
    ("why not", "down enter"), ("what if: the list", "escape f9"), ("what if", "enter enter"),
    ("undo", "escape ctrl+z"), ("answer", "enter"), ("that's wrong: the list", "ctrl+g"),
    ("that's wrong", "enter"),
)  # fmt: skip
EDITING: Script = (
    ("open the editor", "f3"), ("go to the end", "ctrl+end"), ("type", "enter"), ("complete", "ctrl+@"),
    ("to a name", "escape ctrl+home right right right right right right right"), ("uses", "ctrl+n"),
    ("depends", "escape f7"), ("rename", "ctrl+r z z enter"), ("outline", "f9"), ("find", "escape ctrl+f e"),
    ("format", "escape ctrl+l"), ("save", "ctrl+s"), ("consult the edited rules", "f2"),
)  # fmt: skip
CONSULTING: Script = (("type", "1"), ("answer", "ctrl+u enter"), ("don't know", "f5"), *EXPLAINING, *EDITING)
FACTS: Script = (
    ("to the end", "enter end"), ("explain", "enter"), ("remove", "delete"), ("undo", "ctrl+z"),
    ("the next relation", "shift+tab shift+tab down"), *EDITING[:4], ("back to the facts", "escape f2"),
)  # fmt: skip
LEARNING: Script = (
    ("move", "down"), ("leave out", "space"), ("to the end", "end"), ("target", "t"), ("the rows", "v"),
    ("scroll them", "right down"), ("the learners", "v ctrl+r"), ("the next learner", "down"),
)  # fmt: skip


def chain(depth: int = 2000) -> str:
    links = (f"derived d{at}: boolean rule r{at} if d{at - 1} then d{at}" for at in range(1, depth))
    return "\n".join(["input d0: boolean", *links, f"goal g: boolean default false rule if d{depth - 1} then g"])


def values(count: int = 5000) -> str:
    parts, faults = (", ".join(f"{word}{at}" for at in range(n)) for word, n in (("part", count), ("fault", 100)))
    rules = (f"rule if [part = part{at}] then fault = fault{at % 100} cf 0.6" for at in range(0, count, 5))
    return "\n".join([f"input part: {{{parts}}}", f"goal fault: {{{faults}}} by mycin", *rules])


def inputs(count: int = 2000) -> str:
    rules = (f"rule if sign{at} then fault = fault{at % 100} cf 0.1" for at in range(count))
    goal = f"goal fault: {{{', '.join(f'fault{at}' for at in range(100))}}} by mycin"
    return "\n".join([*(f"input sign{at}: boolean" for at in range(count)), goal, *rules])


def facts(count: int = 100_000) -> str:
    head = "relation link(a: integer, b: integer) relation back(a: integer, b: integer)"
    stated = (f"fact link({at}, {at * 7 % count})" for at in range(count))
    return "\n".join([head, "rule if link(?a, ?b) then back(?b, ?a)", *stated])


def long_texts() -> str:
    words = "a long run of words " * 5000
    return (
        f'input sign: boolean ask "{words}" help "{words}"\ninput other: boolean\ngoal fault: boolean default false\n'
        f'rule if sign and other then fault because "{words}"\n'
    )


def wide_table(columns: int = 2000, rows: int = 200) -> str:
    chance = random.Random(0)
    lines = (",".join(chance.choice("abc") for _ in range(columns)) for _ in range(rows))
    return "\n".join([",".join(f"c{at}" for at in range(columns)), *lines])


CASES: dict[str, tuple[str, Callable[[], str], Script]] = {
    "rules": ("10,000 rules", lambda: one_goal("by mycin", "cf 0.1", 10_000), CONSULTING),
    "chain": ("a chain of 2,000 rules", chain, CONSULTING),
    "values": ("a question with 5,000 values, and a goal with 100", values, CONSULTING),
    "inputs": ("2,000 inputs", inputs, CONSULTING),
    "facts": ("100,000 facts", facts, FACTS),
    "table": ("a table of 2,000 columns", wide_table, LEARNING),
    "text": ("texts of 100,000 characters", long_texts, CONSULTING),
}


async def until_at_rest() -> float:
    """Gives the longest stall."""
    stall = 0.0
    while True:
        before, end = time.process_time(), time.monotonic() + _QUIET
        while time.monotonic() < end:
            last = time.thread_time()
            await asyncio.sleep(0.01)
            stall = max(stall, time.thread_time() - last)
        if time.process_time() - before < _IDLE:
            return stall


async def act(opening: OpenFile, script: Script) -> None:
    app = Workbench()
    async with app.run_test(size=(120, 40)):
        await until_at_rest()
        for name, keys in (("open", ""), *script):
            start, stall = time.process_time(), 0.0
            pressed: list[Message] = [events.Key(key, key if len(key) == 1 else None) for key in keys.split()]
            for message in pressed or [opening]:
                app.post_message(message)
                stall = max(stall, await until_at_rest())
            total = time.process_time() - start
            print(f"  {name:<32}stall {duration(stall):>9}   total {duration(total):>9}", flush=True)


def main(arguments: Sequence[str]) -> None:
    for name in arguments or CASES:
        title, make, script = CASES[name]
        print(title)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            os.environ.update(XDG_STATE_HOME=folder, XDG_CACHE_HOME=folder)
            file = Path("made.csv" if script is LEARNING else "made.kb")
            file.write_text(make(), encoding="utf-8")
            asyncio.run(act(OpenFile(None, "learn", file) if script is LEARNING else OpenFile(file), script))


if __name__ == "__main__":
    main(sys.argv[1:])
