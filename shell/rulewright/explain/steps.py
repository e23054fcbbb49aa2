"""An explanation is a tree of steps. A step that several others rest on is shared between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from rulewright.errors import Place, harmless
from rulewright.knowledge.relations import Production, Rule

_DEEPEST_INDENT = 24


class Status(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNKNOWN = "unknown"
    REMARK = "remark"


@dataclass(eq=False)
class Step:
    claim: str
    note: str = ""
    """Where the claim comes from: "you said", a calculation, or the rule's `because`."""
    status: Status = Status.HOLDS
    rule: Rule | Production | None = field(default=None, repr=False)
    children: list[Step] = field(default_factory=list, repr=False)

    def lines(self) -> Iterator[Line]:
        """The tree from top to bottom. A shared step is spelt out only where it first appears."""
        seen: set[Step] = set()
        waiting = [(self, 0, "", "")]
        while waiting:
            step, depth, branch, trunk = waiting.pop()
            repeated = step in seen and bool(step.children)
            seen.add(step)
            yield Line(step, depth, branch, "shown above" if repeated else step.note)
            if depth % _DEEPEST_INDENT == 0 and depth:
                trunk = "… "
            for at, child in enumerate([] if repeated else reversed(step.children)):
                waiting.append((child, depth + 1, trunk + ("├─ " if at else "└─ "), trunk + ("│  " if at else "   ")))

    def to_list(self, cite: Callable[[Place], str] = str) -> list[dict[str, Any]]:
        """For JSON. It is flat, since a chain of rules may be deeper than a JSON reader allows."""
        return [
            {"depth": depth, "claim": step.claim, "note": note, "status": step.status.value}
            | ({"rule": step.rule.name, "place": cite(step.rule.place)} if step.rule else {})
            for step, depth, _, note in self.lines()
        ]

    def _repr_html_(self) -> str:
        from rulewright.explain.html import step_tree
        from rulewright.markup.tags import fragment

        return fragment(step_tree(self))

    def __str__(self) -> str:
        return "\n".join(
            harmless(f"{branch + step.claim:<56}   {note}".rstrip()) for step, _, branch, note in self.lines()
        )


class Line(NamedTuple):
    step: Step
    depth: int
    branch: str
    note: str
