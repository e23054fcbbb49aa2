"""Generated cases for a policy, and mistakes planted in it. Nothing here uses the operators that `refine` does."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

import rulewright
from rulewright.authoring.editing import rewritten
from rulewright.errors import RulewrightError
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.parser import parse
from rulewright.language.printer import render_file

Statements = tuple[s.Statement, ...]
Draws = Mapping[str, Callable[[np.random.Generator, int], Any]]

LOAN: Draws = {
    "fraud_alert": lambda r, n: r.random(n) < 0.05,
    "age": lambda r, n: r.integers(15, 75, n),
    "job": lambda r, n: r.choice(["salaried", "self_employed", "retired", "none"], n, p=[0.45, 0.27, 0.15, 0.13]),
    "years_trading": lambda r, n: r.uniform(0, 6, n).round(1),
    "income": lambda r, n: r.lognormal(10.8, 0.5, n).round(-2),
    "debt": lambda r, n: r.uniform(0, 16000, n).round(-2),
    "amount": lambda r, n: r.lognormal(9.8, 1.4, n).clip(500, 400000).round(-2),
    "term": lambda r, n: r.integers(2, 26, n),
}
CAR: Draws = {
    "battery_volts": lambda r, n: r.uniform(11, 13.2, n).round(2),
    "battery_age": lambda r, n: r.uniform(0, 10, n).round(1),
    "since_service": lambda r, n: r.uniform(0, 60000, n).round(-2),
}


def cases(
    policy: rulewright.KnowledgeBase, goal: str, rows: int, seed: int, draws: Draws | None = None, noise: float = 0.0
) -> pl.DataFrame:
    """Inputs that `draws` does not name are uniform. With `noise`, that share of the rows gets another row's answer."""
    random_, columns = np.random.default_rng(seed), {}
    for attribute in policy.program.inputs:
        type_ = attribute.type
        if draws and attribute.name in draws:
            columns[attribute.name] = draws[attribute.name](random_, rows)
        elif isinstance(type_, t.Numeric):
            drawn = random_.uniform(type_.low or 0, (type_.high or 100) + isinstance(type_, t.Integer), rows)
            columns[attribute.name] = drawn.astype(int) if isinstance(type_, t.Integer) else drawn.round(2)
        elif choice := t.choice_of(type_):
            leaves = [value for code, value in enumerate(choice.values) if code not in choice.parents]
            columns[attribute.name] = random_.choice(leaves, rows)
        else:
            columns[attribute.name] = random_.random(rows) < 0.5
    frame = pl.DataFrame(columns)
    labels = answers(policy, goal, frame)
    known = [label for label in labels if label is not None]
    for row in np.flatnonzero(random_.random(rows) < noise).tolist():
        others = (known[at] for at in random_.integers(len(known), size=200).tolist() if known[at] != labels[row])
        labels[row] = next(others, labels[row])
    return frame.with_columns(pl.Series(goal, labels))


def answers(policy: rulewright.KnowledgeBase, goal: str, frame: pl.DataFrame) -> list[Any]:
    found: list[Any] = policy.run_table(frame.drop(goal, strict=False))[goal].to_list()
    return found


def disagreement(policy: rulewright.KnowledgeBase, goal: str, frame: pl.DataFrame) -> int:
    return sum(
        ours != right
        for ours, right in zip(answers(policy, goal, frame), frame[goal], strict=True)
        if right is not None
    )


def _slips(
    policy: rulewright.KnowledgeBase, statement: s.Statement, draw: random.Random
) -> Iterator[tuple[str, s.Node, s.Node]]:
    """Each is its kind, a node, and what a careless author wrote in its place."""

    def values(name: s.Node) -> list[s.Name]:
        choice = t.choice_of(policy.program.attribute(name.text).type) if isinstance(name, s.Name) else None
        return [s.Name(value) for value in choice.values] if choice else []

    nodes = list(s.walk(statement))
    subjects: dict[int, s.Node] = {
        id(node): node.subject for node in nodes if isinstance(node, s.Selector | s.Conclusion)
    }
    if isinstance(statement, s.Table):
        for row in statement.rows:
            subjects |= dict(
                zip(map(id, row.cells + row.outcomes), statement.headings + statement.subjects, strict=True)
            )
    strengths = {id(node.cf) for node in nodes if isinstance(node, s.Conclusion)}
    for node in nodes:
        if isinstance(node, s.Number) and (old := float(node.text)):
            new = float(f"{old * draw.choice([0.4, 0.6, 0.75, 1.3, 1.6, 2.5]):.2g}")
            new = round(new) if node.text.lstrip("-").isdigit() else new
            yield "certainty" if id(node) in strengths else "number", node, s.Number(t.spell(new))
        if isinstance(node, s.Selector | s.Cell | s.Comparison):
            yield (
                "sign",
                node,
                replace(
                    node, operator=draw.choice(["=", "<>"] if node.operator in ("=", "<>") else ["<", "<=", ">", ">="])
                ),
            )
        if isinstance(node, s.Selector | s.Cell) and (words := values(subjects[id(node)])):
            at, word = draw.randrange(len(node.items)), draw.choice(words)
            yield "wrong value", node, replace(node, items=(*node.items[:at], word, *node.items[at + 1 :]))
            if node.operator == "=":
                yield "extra value", node, replace(node, items=(*node.items, word))
            if node.items[1:]:
                yield "missing value", node, replace(node, items=node.items[:at] + node.items[at + 1 :])
        if isinstance(node, s.Cell):
            yield "missing condition", node, s.Wildcard()
        if isinstance(node, s.And | s.Complex):
            at = draw.randrange(len(node.parts))
            parts: Any = node.parts[:at] + node.parts[at + 1 :]
            yield "missing condition", node, replace(node, parts=parts) if parts[1:] else parts[0]
            yield "or for and", node, s.Or(node.parts)
        if isinstance(node, s.Conclusion | s.Outcome) and (words := values(subjects[id(node)])):
            yield "conclusion", node, replace(node, value=draw.choice(words))
        if isinstance(node, s.Rule):
            name = s.Name(draw.choice(policy.program.inputs).name)
            if words := values(name):
                extra = s.Selector(name, "<>", (draw.choice(words),))
                yield "extra condition", node, replace(node, condition=s.And((node.condition, extra)))
        if isinstance(node, s.Table):
            at, rows = draw.randrange(len(node.rows) - 1), node.rows
            yield "order", node, replace(node, rows=(*rows[:at], rows[at + 1], rows[at], *rows[at + 2 :]))
            yield "missing rule", node, replace(node, rows=rows[:at] + rows[at + 1 :])


def _with_mistake(policy: rulewright.KnowledgeBase, draw: random.Random) -> tuple[str, Statements]:
    statements = list(parse(policy.program.source))
    places = [at for at, each in enumerate(statements) if isinstance(each, s.Rule | s.Table | s.Let)]
    at, other = draw.choice(places), draw.choice(places)
    slips = list(_slips(policy, statements[at], draw))
    if isinstance(statements[at], s.Rule) and draw.random() < 2 / (len(slips) + 2):
        if draw.random() < 0.5:
            return "missing rule", (*statements[:at], *statements[at + 1 :])
        statements[at], statements[other] = statements[other], statements[at]
        return "order", tuple(statements)
    kind, old, new = draw.choice(slips or [("none", statements[at], statements[at])])
    statements[at] = rewritten(statements[at], lambda node: new if (node, node.span) == (old, old.span) else node)
    return kind, tuple(statements)


def planted(
    policy: rulewright.KnowledgeBase, goal: str, clean: pl.DataFrame, seed: int, count: int = 2, visible: int = 3
) -> tuple[rulewright.KnowledgeBase, list[str]]:
    """The policy with mistakes, and their kinds. Each makes at least `visible` more of these rows wrong."""
    draw, kinds, wrong = random.Random(seed), list[str](), 0
    for _ in range(1000):
        if len(kinds) == count:
            return policy, kinds
        kind, statements = _with_mistake(policy, draw)
        try:
            faulty = rulewright.loads(render_file(statements))
            now = disagreement(faulty, goal, clean)
        except RulewrightError:
            continue
        if now >= wrong + visible:
            policy, wrong, kinds = faulty, now, [*kinds, kind]
    raise SystemExit(f"seed {seed} plants no further mistake that these rows show")


def without_tests(policy: rulewright.KnowledgeBase) -> rulewright.KnowledgeBase:
    return rulewright.loads(render_file(each for each in parse(policy.program.source) if not isinstance(each, s.Test)))


def generated_policy(rules: int, seed: int) -> rulewright.KnowledgeBase:
    """A decision list over twelve inputs and three derived attributes, whose rules are narrower the more there are."""
    draw = random.Random(seed)
    lines = [f"input n{at}: number 0..100" for at in range(8)] + [f"input c{at}: {{a, b, c, d, e}}" for at in range(4)]
    lines += [f"derived d{at}: boolean" for at in range(3)] + ["goal verdict: {p, q, r, s} default s"]

    def condition(size: int, derived: bool) -> str:
        parts = []
        for name in draw.sample(
            [f"n{at}" for at in range(8)] + [f"c{at}" for at in range(4)] + ["d0", "d1", "d2"] * derived, size
        ):
            if name[0] == "n":
                parts.append(
                    f"[{name} {draw.choice([f'< {draw.randrange(15, 50, 5)}', f'>= {draw.randrange(55, 90, 5)}'])}]"
                )
            else:
                parts.append(
                    f"[{name} = {', '.join(draw.sample('abcde', draw.randint(1, 2)))}]" if name[0] == "c" else name
                )
        return " and ".join(parts)

    lines += (f"rule if {condition(2, False)} then d{at % 3}" for at in range(6))
    size = 2 + (rules > 15) + (rules > 60) + (rules > 200)
    lines += (f"rule r{at} if {condition(size, True)} then verdict = {draw.choice('pqr')}" for at in range(rules - 6))
    return rulewright.loads("\n".join(lines))
