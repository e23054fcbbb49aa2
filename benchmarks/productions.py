"""Production programs: Miss Manners and order fulfilment, where lazy matching pays, and line labelling, where not."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import rulewright
from benchmarks.peers import Facts
from benchmarks.relations import clips_rows, clips_run, filled, naming
from benchmarks.timing import Row, agree, best

PROGRAMS = Path(__file__).with_name("programs")


def guests(seed: int, count: int, kind: str) -> Facts:
    """Each has two or three of three hobbies, so any two share one and the search never backtracks."""
    chance = random.Random(seed)
    sexes = chance.sample(["m", "f"] * (count // 2), count)
    names: list[Any] = [f"n{at}" if kind == "symbol" else at for at in range(count)]
    rows = [
        (name, sex, hobby)
        for name, sex in zip(names, sexes, strict=True)
        for hobby in chance.sample(range(3), chance.randint(2, 3))
    ]
    return {"guest": rows, "last_seat": [(count,)], "counter": [(1,)], "context": [("start",)]}


def _is_seated(seats: dict[str, str], facts: Facts) -> bool:
    sex = {str(name): own for name, own, _ in facts["guest"]}
    order = [seats.get(str(seat)) for seat in range(1, len(sex) + 1)]
    return set(order) == set(sex) and all(sex[a] != sex[b] for a, b in pairwise(order) if a and b)


def _run(name: str, kind: str, facts: Facts, repeats: int) -> tuple[float, rulewright.Memory, float, Any]:
    kb = rulewright.loads((PROGRAMS / f"{name}.kb").read_text(encoding="utf-8").replace(": symbol", f": {kind}"))
    fields = {r.name: [field.name for field in r.fields] for r in kb.program.relations}
    ours, memory = best(lambda: filled(kb, facts), 2 * repeats - 1)
    return ours, memory, *clips_run((PROGRAMS / f"{name}.clp").read_text(encoding="utf-8"), facts, repeats, fields)


def manners(seed: int) -> Iterator[Row]:
    for kind, count in (("symbol", 128), ("integer", 128), ("symbol", 404)):
        facts = guests(seed, count, kind)
        ours, memory, theirs, environment = _run("manners", kind, facts, 3 if count == 128 else 1)
        # Many seatings are right, and the two break ties differently. Each is checked, and so is the work done.
        for seats in ([tuple(map(str, row)) for row in memory.facts("result")], clips_rows(environment, "result")):
            agree(_is_seated({seat: name for name, seat in seats}, facts), True, "Manners")
        agree(memory.count("path"), len(clips_rows(environment, "path")), "Manners")
        yield Row(f"Manners, {count} guests, {kind}s: {memory.count('path'):,} paths", ours, "CLIPS", theirs, 5)


# Huffman and Clowes: the labels that each kind of corner allows on its lines. `out` and `in` are occluding edges.
CORNERS = {
    "ell": ["out in", "in out", "plus out", "in plus", "minus in", "out minus"],
    "fork": ["plus plus plus", "minus minus minus", "out in minus", "minus out in", "in minus out"],
    "arrow": ["in plus out", "minus plus minus", "plus minus plus"],
}
REVERSED = {"out": "in", "in": "out", "plus": "plus", "minus": "minus"}


def drawing(seed: int, boxes: int, kind: str) -> Facts:
    """Line drawings of boxes, each with a few of its outline's edges known, and every labelling still open."""
    chance = random.Random(seed)
    corners, lines, allowed, candidates = [], [], [], []
    for box in range(boxes):
        name: list[Any] = [f"j{7 * box + at}" if kind == "symbol" else 7 * box + at for at in range(7)]
        shapes = {6: ("fork", [0, 2, 4])}
        for at in range(6):
            ring = [(at - 1) % 6, (at + 1) % 6]
            shapes[at] = ("ell", ring[::-1]) if at % 2 else ("arrow", [ring[0], 6, ring[1]])
        for at, (shape, neighbours) in shapes.items():
            corners.append((name[at], shape))
            lines += [(name[at], arm, name[other], shapes[other][1].index(at)) for arm, other in enumerate(neighbours)]
        candidates += [
            (name[at], shapes[at][1].index((at + 1) % 6), "out") for at in chance.sample(range(6), chance.randint(0, 3))
        ]
    for shape, options in CORNERS.items():
        allowed += [
            (shape, n, arm, label) for n, option in enumerate(options) for arm, label in enumerate(option.split())
        ]
    return {
        "allows": allowed,
        "opposite": list(REVERSED.items()),
        "line": lines,
        "known": candidates,
        "corner": corners,
    }


def labelling(seed: int) -> Iterator[Row]:
    for kind, boxes in (("symbol", 100), ("integer", 100), ("symbol", 1000)):
        ours, memory, theirs, environment = _run(
            "labelling", kind, drawing(seed, boxes, kind), 3 if boxes == 100 else 1
        )
        agree(
            sorted(tuple(map(str, row)) for row in memory.facts("reading")),
            clips_rows(environment, "reading"),
            "labelling",
        )
        yield Row(f"Line labelling, {7 * boxes:,} corners, {kind}s", ours, "CLIPS", theirs, 2)


def orders(seed: int, count: int, kind: str) -> Facts:
    """Orders of one to four lines, for a fiftieth as many items. An item is plentiful or sold out, so order is moot."""
    chance, name, items = random.Random(seed), naming(kind), range(count // 50)
    return {
        "stock": [(name(item), 0 if chance.random() < 0.1 else 10**6) for item in items],
        "order": [(name(order), "open") for order in range(count)],
        "line": [
            (name(order), name(item), chance.randint(1, 9), "wanted")
            for order in range(count)
            for item in chance.sample(items, chance.randint(1, 4))
        ],
    }


def fulfilment(seed: int) -> Iterator[Row]:
    for kind, count in (("symbol", 5000), ("integer", 5000), ("symbol", 50_000)):
        ours, memory, theirs, environment = _run(
            "fulfilment", kind, orders(seed, count, kind), 3 if count == 5000 else 1
        )
        for relation in ("order", "stock"):
            agree(
                sorted(tuple(map(str, row)) for row in memory.facts(relation)),
                clips_rows(environment, relation),
                "fulfilment",
            )
        yield Row(f"Order fulfilment, {count:,} orders, {kind}s", ours, "CLIPS", theirs, 2)
