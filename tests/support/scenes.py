"""Generated scenes of parts and links, with planted concepts. Each concept is plain Python, to judge learners by."""

import random

COLOURS, SHAPES = ["red", "green", "blue", "white", "black"], ["cube", "ball", "cone", "rod"]


def _linked(parts, links):
    return ((parts[a], parts[b]) for a, b in links)


def one_part(parts, links):
    return any(p["colour"] == "red" and p["shape"] == "cube" and p["weight"] >= 60 for p in parts)


def linked_pair(parts, links):
    return any(a["colour"] == "red" and b["shape"] == "ball" and b["size"] >= 3 for a, b in _linked(parts, links))


def chain(parts, links):
    ends = ((a, b, d) for a, b in links for c, d in links if b == c and a != d)
    return any(
        (parts[a]["colour"], parts[b]["shape"], parts[c]["colour"]) == ("red", "cone", "blue") for a, b, c in ends
    )


def two_apart(parts, links):
    kinds = {(p["colour"], p["shape"]) for p in parts}
    return {("red", "cube"), ("blue", "ball")} <= kinds


def either(parts, links):
    small = any(p["colour"] == "green" and p["shape"] == "rod" and p["size"] <= 2 for p in parts)
    return small or any(
        a["colour"] == "red" and b["colour"] == "black" and a["shape"] == "cone" for a, b in _linked(parts, links)
    )


def unless(parts, links):
    covered = {b for a, b in links if parts[a]["shape"] == "ball"}
    return any(p["colour"] == "red" and p["shape"] == "cube" and at not in covered for at, p in enumerate(parts))


def scene(chance, sizes):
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
    return parts, sorted({tuple(chance.sample(range(len(parts)), 2)) for _ in parts})


def scenes(concept, count, seed, sizes=(3, 6), noise=0.0):
    """Half are examples of the concept, before a share of the answers is turned round."""
    chance, found = random.Random(seed), []
    while len(found) < count:
        parts, links = scene(chance, sizes)
        if concept(parts, links) == (len(found) % 2 == 0):
            found.append((parts, links, concept(parts, links) != (chance.random() < noise)))
    chance.shuffle(found)
    return found


def tables(found, names=None, seed=0):
    """Rows of parts with the answer, and rows of links. `names` renames the columns and gives their order."""
    parts = [
        {"scene": f"s{at}", "part": f"p{own}", **part, "kind": "keep" if answer else "drop"}
        for at, (every, _, answer) in enumerate(found)
        for own, part in enumerate(every)
    ]
    links = [{"scene": f"s{at}", "top": f"p{a}", "base": f"p{b}"} for at, own in enumerate(found) for a, b in own[1]]
    for rows in (parts, links) if names else ():
        random.Random(seed).shuffle(rows)
        rows[:] = [{new: row[old] for old, new in names.items() if old in row} for row in rows]
    return parts, links


COLUMNS = ["scene", "part", "colour", "shape", "size", "weight", "finish", "kind", "top", "base"]


def accuracy(kb, found, names=None):
    """On new scenes, run as a user would run them."""
    name = (names or {}).get
    parts, links = tables(found, names)
    key, goal = name("scene", "scene"), name("kind", "kind")
    facts = {relation: links if relation == "on" else parts for relation in kb.program.relation_names.exact}
    columns = {relation: {h: [row[h] for row in rows] for h in rows[0]} for relation, rows in facts.items()}
    answers = kb.run_table({key: [f"s{at}" for at in range(len(found))]}, facts=columns, key=key)[goal]
    return sum((given == "keep") == own[2] for given, own in zip(answers, found, strict=True)) / len(found)
