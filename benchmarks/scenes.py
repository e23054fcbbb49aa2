"""Generated scenes of parts and links, with planted concepts. Each concept is plain Python, to judge learners by."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from typing import Any

from rulewright import KnowledgeBase

Rows = list[dict[str, Any]]
Links = list[tuple[int, int]]
Names = dict[str, str] | None
Scenes = list[tuple[Rows, Links, bool]]
Concept = Callable[[Rows, Links], bool]

COLOURS, SHAPES = ["red", "green", "blue", "white", "black"], ["cube", "ball", "cone", "rod"]


def _linked(parts: Rows, links: Links) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    return ((parts[a], parts[b]) for a, b in links)


def one_part(parts: Rows, links: Links) -> bool:
    return any(p["colour"] == "red" and p["shape"] == "cube" and p["weight"] >= 60 for p in parts)


def linked_pair(parts: Rows, links: Links) -> bool:
    return any(a["colour"] == "red" and b["shape"] == "ball" and b["size"] >= 3 for a, b in _linked(parts, links))


def chain(parts: Rows, links: Links) -> bool:
    ends = ((a, b, d) for a, b in links for c, d in links if b == c and a != d)
    return any(
        (parts[a]["colour"], parts[b]["shape"], parts[c]["colour"]) == ("red", "cone", "blue") for a, b, c in ends
    )


def two_apart(parts: Rows, links: Links) -> bool:
    kinds = {(p["colour"], p["shape"]) for p in parts}
    return {("red", "cube"), ("blue", "ball")} <= kinds


def either(parts: Rows, links: Links) -> bool:
    small = any(p["colour"] == "green" and p["shape"] == "rod" and p["size"] <= 2 for p in parts)
    return small or any(
        a["colour"] == "red" and b["colour"] == "black" and a["shape"] == "cone" for a, b in _linked(parts, links)
    )


def unless(parts: Rows, links: Links) -> bool:
    covered = {b for a, b in links if parts[a]["shape"] == "ball"}
    return any(p["colour"] == "red" and p["shape"] == "cube" and at not in covered for at, p in enumerate(parts))


def scene(chance: random.Random, sizes: tuple[int, int]) -> tuple[Rows, Links]:
    parts = [
        {
            "colour": chance.choice(COLOURS),
            "shape": chance.choice(SHAPES),
            "size": chance.randint(1, 5),
            "weight": round(chance.uniform(0, 100), 1),
            "finish": chance.choice(["matt", "gloss"]),
        }
        for _ in range(chance.randint(*sizes))
    ]
    pairs = (chance.sample(range(len(parts)), 2) for _ in parts)
    return parts, sorted({(top, base) for top, base in pairs})


def scenes(concept: Concept, count: int, seed: int, sizes: tuple[int, int] = (3, 6), noise: float = 0) -> Scenes:
    """Half are examples of the concept, before a share of the answers is turned round."""
    chance, found = random.Random(seed), Scenes()
    while len(found) < count:
        parts, links = scene(chance, sizes)
        if concept(parts, links) == (len(found) % 2 == 0):
            found.append((parts, links, concept(parts, links) != (chance.random() < noise)))
    chance.shuffle(found)
    return found


def tables(found: Scenes, names: Names = None, seed: int = 0) -> tuple[Rows, Rows]:
    """Rows of parts with the answer, and rows of links. `names` renames the columns and gives their order."""
    parts = [
        {"scene": f"s{at}", "part": f"p{own}", **part, "kind": "keep" if answer else "drop"}
        for at, (every, _, answer) in enumerate(found)
        for own, part in enumerate(every)
    ]
    links = [{"scene": f"s{at}", "top": f"p{a}", "base": f"p{b}"} for at, own in enumerate(found) for a, b in own[1]]
    if names:
        for rows in (parts, links):
            random.Random(seed).shuffle(rows)
            rows[:] = [{new: row[old] for old, new in names.items() if old in row} for row in rows]
    return parts, links


COLUMNS = ["scene", "part", "colour", "shape", "size", "weight", "finish", "kind", "top", "base"]


def accuracy(kb: KnowledgeBase, found: Scenes, names: Names = None) -> float:
    """On new scenes, run as a user would run them."""
    name = (names or {}).get
    parts, links = tables(found, names)
    key, goal = name("scene", "scene"), name("kind", "kind")
    facts = {relation: links if relation == "on" else parts for relation in kb.program.relation_names.exact}
    columns = {relation: {h: [row[h] for row in rows] for h in rows[0]} for relation, rows in facts.items()}
    answers = kb.run_table({key: [f"s{at}" for at in range(len(found))]}, facts=columns, key=key)[goal]
    return sum(bool(given == "keep") == own[2] for given, own in zip(answers, found, strict=True)) / len(found)
