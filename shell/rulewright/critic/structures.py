"""Examples that have parts: each is a case with facts of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rulewright.critic.examples import Examples, Feature
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Fact
from rulewright.performer.columnar import Verdicts
from rulewright.performer.relational.engine import DEFAULT_LIMIT
from rulewright.performer.relational.rows import run_rows
from rulewright.performer.relational.runs import Facts
from rulewright.tables.columns import Array, Column

SITE = "cleavage"
"""The relation in which a model of fragmentation lists the bonds that could give a peak."""

Stated = Mapping[str, list[Fact]]
"""Facts by the name of their relation."""


def by_relation(program: Program, stated: Stated) -> Facts:
    return {program.relation(name): facts for name, facts in stated.items()}


class Reference(NamedTuple):
    """A field that names parts."""

    name: str
    kind: int
    """Fields that name the same parts have the same kind."""
    parts: Array
    """For each fact, a number for the name, or -1 where it is blank."""
    names: Sequence[Any]
    """The name that each number stands for."""


@dataclass(frozen=True)
class FactTable:
    """The facts of one relation in all the examples, with those that background rules conclude."""

    name: str
    fields: tuple[str, ...]
    owners: Array
    """For each fact, the row of its example."""
    references: tuple[Reference, ...]
    attributes: tuple[Feature, ...]
    is_shared: bool = False
    """Whether every example has all its facts. Only those that name one of an example's parts are listed for it."""


@dataclass(frozen=True, kw_only=True)
class StructuredExamples(Examples):
    """`features` are the attributes of an example as a whole. All that follows goes by `rows`, and is never cut."""

    tables: tuple[FactTable, ...]
    own: Sequence[Stated]
    shared: Stated
    names: Sequence[str]

    def run(self, program: Program, inputs: Mapping[int, Column]) -> list[Verdicts]:
        assert self.rows is not None
        own = [by_relation(program, self.own[row]) for row in self.rows.tolist()]
        return run_rows(program, inputs, len(self), by_relation(program, self.shared), own, DEFAULT_LIMIT)

    def name(self, at: int) -> str:
        assert self.rows is not None
        return self.names[int(self.rows[at])]
