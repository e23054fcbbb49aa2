"""Generated code that takes in values given in their usual form, and leaves any others to the careful readers."""

from __future__ import annotations

import datetime
from collections.abc import Callable
from functools import partial
from typing import Any

from rulewright.knowledge import types as t
from rulewright.knowledge.facts import read_fact, read_facts
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Fact, Relation
from rulewright.performer.scalar import SourceWriter


def reading_writer() -> SourceWriter:
    writer = SourceWriter()
    writer.globals.update(type=type, len=len, int=int, float=float, str=str, bool=bool, dict=dict, tuple=tuple)
    return writer


def readings(x: str, type_: t.Type, slot: Callable[[Any], str]) -> list[tuple[str, str]]:
    """Tests for the usual ways to give a value of this type, and what turns each into its held form."""
    match type_:
        case t.Integer():
            low, high = type_.limits
            # Python compares small integers much faster than large ones.
            small = f"{slot(max(low, -(10**9)))} <= {x} <= {slot(min(high, 10**9))}"
            return [(f"type({x}) is int and ({small} or {slot(low)} <= {x} <= {slot(high)})", "pass")]
        case t.Number(low, high, open_top):
            low, high = -t.LARGEST_NUMBER if low is None else low, t.LARGEST_NUMBER if high is None else high
            within = f"{slot(low)} <= {x} {'<' if open_top else '<='} {slot(high)}"
            return [
                (f"type({x}) is float and {within}", "pass"),
                (f"type({x}) is int and {within}", f"{x} = float({x})"),
            ]
        case t.Boolean():
            return [(f"type({x}) is bool", "pass")]
        case t.Date():
            return [(f"type({x}) is {slot(datetime.date)}", f"{x} = {x}.toordinal()")]
        case t.Choice():
            codes = slot(type_.lexicon.exact)
            return [(f"type({x}) is str and {x} in {codes}", f"{x} = {codes}[{x}]")]
        case t.Text():
            return [(f"type({x}) is str and {x}.strip()", "pass")]
    return [("False", "pass")]


class Readers(dict[Relation, Callable[[Any], Fact]]):
    """For each relation, a function from a row to a fact."""

    def __init__(self, program: Program) -> None:
        self._checks: dict[Relation, Callable[[list[Any]], bool]] = {}

    def __missing__(self, relation: Relation) -> Callable[[Any], Fact]:
        writer, names = reading_writer(), "".join(f"x{at}, " for at in range(len(relation.fields)))
        slowly = f"return {writer.constant(partial(read_fact, relation))}(row)"
        lines = [f"if type(row) is not tuple or len(row) != {len(relation.fields)}: {slowly}", f"{names} = row"]
        for at, field in enumerate(relation.fields):
            branches = "\n el".join(
                f"if {test}: {action}" for test, action in readings(f"x{at}", field.type, writer.constant)
            )
            lines += [branches, f"else: {slowly}"]
        self[relation] = writer.function("row", [*lines, f"return ({names})"])
        return self[relation]

    def many(self, relation: Relation, rows: Any) -> tuple[list[Fact], bool]:
        """As `read_facts`. Tuples that are facts as they stand are only checked, in one pass."""
        if relation not in self._checks:
            writer, names = reading_writer(), "".join(f"x{at}, " for at in range(len(relation.fields)))
            first = [readings(f"x{at}", field.type, writer.constant)[0] for at, field in enumerate(relation.fields)]
            tests = " and ".join(f"({test})" if action == "pass" else "False" for test, action in first)
            shape = f" if type(row) is not tuple or len(row) != {len(relation.fields)}: return False"
            lines = ["for row in rows:", shape, f" {names} = row", f" if not ({tests}): return False", "return True"]
            self._checks[relation] = writer.function("rows", lines)
        return (rows, False) if type(rows) is list and self._checks[relation](rows) else read_facts(relation, rows)
