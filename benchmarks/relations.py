"""Rules about relations: the closure of a graph, a three-way join, and one change to that join."""

from __future__ import annotations

import gc
import random
import sys
import tracemalloc
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import rulewright
from benchmarks.peers import Facts, clips_environment, clips_facts, prolog_time
from benchmarks.timing import Row, agree, best

CLOSURE = """
relation edge(a: {0}, b: {0})
relation path(a: {0}, b: {0})
rule if edge(?x, ?y) then path(?x, ?y)
rule if path(?x, ?y) and edge(?y, ?z) then path(?x, ?z)
"""
CLIPS_CLOSURE = """
(deftemplate edge (slot f0) (slot f1))
(deftemplate path (slot f0) (slot f1))
(defrule direct (edge (f0 ?x) (f1 ?y)) => (assert (path (f0 ?x) (f1 ?y))))
(defrule onward (path (f0 ?x) (f1 ?y)) (edge (f0 ?y) (f1 ?z)) => (assert (path (f0 ?x) (f1 ?z))))
"""
PROLOG_CLOSURE = """
:- table path/2.
path(X, Y) :- edge(X, Y).
path(X, Z) :- path(X, Y), edge(Y, Z).
work(N) :- abolish_all_tables, aggregate_all(count, path(_, _), N).
"""

JOIN = """
relation customer(id: {0}, region: integer)
relation product(id: {0}, price: integer)
relation purchase(id: {0}, customer: {0}, product: {0}, quantity: integer)
relation large(purchase: {0}, region: integer)
rule if customer(?c, ?region) and ?region < 5 and purchase(?id, ?c, ?p, ?quantity) and ?quantity > 2
    and product(?p, ?price) and ?price > 30
  then large(?id, ?region)
"""
# Without `logical`, CLIPS is spared the truth maintenance that we always have.
CLIPS_JOIN = """
(deftemplate customer (slot f0) (slot f1))
(deftemplate product (slot f0) (slot f1))
(deftemplate purchase (slot f0) (slot f1) (slot f2) (slot f3))
(deftemplate large (slot f0) (slot f1))
(defrule join (customer (f0 ?c) (f1 ?region&:(< ?region 5)))
    (purchase (f0 ?id) (f1 ?c) (f2 ?p) (f3 ?quantity&:(> ?quantity 2)))
    (product (f0 ?p) (f1 ?price&:(> ?price 30)))
  => (assert (large (f0 ?id) (f1 ?region))))
"""
PROLOG_JOIN = """
large(Id, Region) :- purchase(Id, C, P, Q), Q > 2, customer(C, Region), Region < 5, product(P, Price), Price > 30.
work(N) :- aggregate_all(count, large(_, _), N).
"""


def naming(kind: str) -> Callable[[int], Any]:
    return (lambda number: f"n{number}") if kind == "symbol" else int


def graph(seed: int, kind: str, scale: int = 1) -> Facts:
    """Acyclic graphs of 1,500 nodes and 7,500 edges each, so that the closure grows as the scale does."""
    chance, name, edges = random.Random(seed), naming(kind), set[tuple[int, int]]()
    for part in range(scale):
        while len(edges) < 7500 * (part + 1):
            a, b = sorted(chance.sample(range(1500 * part, 1500 * (part + 1)), 2))
            edges.add((a, b))
    return {"edge": [(name(a), name(b)) for a, b in chance.sample(sorted(edges), len(edges))]}


def shop(seed: int, kind: str, scale: int = 1) -> Facts:
    chance, name, size = random.Random(seed), naming(kind), 10_000 * scale
    return {
        "customer": [(name(at), chance.randrange(10)) for at in range(size)],
        "product": [(name(at), chance.randrange(100)) for at in range(size)],
        "purchase": [
            (name(at), name(chance.randrange(size)), name(chance.randrange(size)), chance.randrange(10))
            for at in range(8 * size)
        ],
    }


def filled(kb: rulewright.KnowledgeBase, facts: Facts) -> rulewright.Memory:
    memory = kb.memory()
    for relation, rows in facts.items():
        memory.add_many(relation, rows)
    memory.run()
    return memory


def clips_run(
    rules: str, facts: Facts, repeats: int = 3, fields: Mapping[str, Sequence[str]] | None = None
) -> tuple[float, Any]:
    """The time to load the facts and run, and the environment afterwards."""
    times = []
    with clips_facts(facts, fields) as path:
        for _ in range(repeats):
            environment = clips_environment(rules)
            times.append(best(lambda own=environment: own.eval(f'(progn (load-facts "{path}") (run))'), 1)[0])  # type: ignore[misc]
    return min(times), environment


def clips_rows(environment: Any, relation: str) -> list[tuple[str, ...]]:
    rows = environment.find_template(relation).facts()
    return sorted(tuple(str(value) for _, value in fact) for fact in rows)


def _beside_peers(
    title: str, rules: tuple[str, str, str], facts: Facts, relation: str, targets: tuple[float, float | None]
) -> Iterator[Row]:
    kb = rulewright.loads(rules[0])
    ours, memory = best(lambda: filled(kb, facts))
    theirs, environment = clips_run(rules[1], facts)
    agree(sorted(tuple(map(str, row)) for row in memory.facts(relation)), clips_rows(environment, relation), title)
    yield Row(f"{title}: {memory.count(relation):,} facts", ours, "CLIPS", theirs, targets[0])
    if relation == "path":
        yield Row(
            "  with every fact then listed as a tuple",
            best(lambda: filled(kb, facts).facts(relation), 3)[0],
            "CLIPS",
            theirs,
        )
    if timed := prolog_time(rules[2], facts):
        agree(memory.count(relation), timed[1], title)
        yield Row("", ours, "Prolog", timed[0], targets[1])


def closure(seed: int) -> Iterator[Row]:
    for kind in ("integer", "symbol"):
        rules = CLOSURE.format(kind), CLIPS_CLOSURE, PROLOG_CLOSURE
        yield from _beside_peers(f"Closure, {kind}s", rules, graph(seed, kind), "path", (5, 2))


def join(seed: int) -> Iterator[Row]:
    for kind in ("integer", "symbol"):
        rules = JOIN.format(kind), CLIPS_JOIN, PROLOG_JOIN
        yield from _beside_peers(f"Join of 100,000, {kind}s", rules, shop(seed, kind), "large", (4, None))


def change(seed: int) -> Iterator[Row]:
    for kind, scale in (("integer", 1), ("symbol", 1), ("integer", 10)):
        facts, name = shop(seed, kind, scale), naming(kind)
        memory, (_, environment) = filled(rulewright.loads(JOIN.format(kind)), facts), clips_run(CLIPS_JOIN, facts, 1)
        rows = [(name(10**7 + at), *row[1:]) for at, row in enumerate(facts["purchase"][:5000])]
        calls = [f"(cycle {' '.join(map(str, row))})" for row in rows]
        environment.build("""(deffunction cycle (?a ?b ?c ?d)
            (bind ?fact (assert (purchase (f0 ?a) (f1 ?b) (f2 ?c) (f3 ?d)))) (run) (retract ?fact))""")
        environment.build(f"(deffunction cycles () {' '.join(calls)})")

        def cycle(row: tuple[Any, ...], memory: rulewright.Memory = memory) -> None:
            memory.add("purchase", row)
            memory.run()
            memory.remove("purchase", row)

        ours, _ = best(lambda rows=rows, cycle=cycle: list(map(cycle, rows)))  # type: ignore[misc]
        theirs, _ = best(lambda own=environment, calls=calls: list(map(own.eval, calls)))  # type: ignore[misc]
        memory.add_many("purchase", rows)
        agree(memory.count("large"), len(clips_rows(environment, "large")), "one change")
        yield Row(
            f"Add, run, remove among {scale * 100_000:,}, {kind}s", ours / len(rows), "CLIPS", theirs / len(rows), 0.5
        )
        inside, _ = best(lambda own=environment: own.eval("(cycles)"))  # type: ignore[misc]
        yield Row("  with CLIPS looping inside itself, on parsed calls", ours / len(rows), "CLIPS", inside / len(rows))


def growth(seed: int) -> Iterator[str]:
    """Our own time and peak memory at ten times the size, beside the growth of the output."""
    for title, text, generate, relation in (("Closure", CLOSURE, graph, "path"), ("Join", JOIN, shop, "large")):
        for kind in ("integer", "symbol"):
            kb, figures = rulewright.loads(text.format(kind)), []
            for scale in (1, 10):
                facts = generate(seed, kind, scale)
                seconds, count = best(lambda kb=kb, facts=facts: filled(kb, facts), 3)  # type: ignore[misc]
                count = count.count(relation)  # type: ignore[assignment]
                tracemalloc.start()
                filled(kb, facts)
                figures.append((count, seconds, tracemalloc.get_traced_memory()[1]))
                tracemalloc.stop()
            output, time, memory = (large / small for small, large in zip(*figures, strict=True))
            yield f"{title} at 10x, {kind}s: output {output:.1f}x, time {time:.1f}x, peak memory {memory:.1f}x"


def churn(seed: int) -> Iterator[str]:
    """A million cycles through a join, a negation, an aggregate and a production."""
    rules = """
        relation total(customer: integer, quantity: integer)
        relation idle(customer: integer)
        relation noticed(purchase: integer)
        rule if customer(?c, _) and ?n = sum(?q for purchase(_, ?c, _, ?q)) then total(?c, ?n)
        rule if customer(?c, _) and not purchase(customer: ?c) then idle(?c)
        rule when large(?id, _) and not noticed(?id) and ?id < 0 do assert noticed(?id)
        rule when ?n is noticed(?id) and not large(?id, _) do retract ?n
    """
    facts = shop(seed, "integer")
    memory, blocks = filled(rulewright.loads(JOIN.format("integer") + rules), facts), []
    for cycle in range(1, 1_100_001):
        row = (-cycle, *facts["purchase"][cycle % 5000][1:])
        for change in (memory.add, memory.remove):
            change("purchase", row)
            memory.run()
        if cycle in (100_000, 1_100_000):
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    yield f"Objects after 100,000 add-and-remove cycles: {blocks[0]:,}; after a million more: {blocks[1]:,}"
