"""Which rules the tests have seen at work."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from rulewright.analysis.testing.statements import TestReport
from rulewright.errors import Place
from rulewright.knowledge.program import Program


@dataclass(frozen=True)
class Coverage:
    rules: int
    uncovered: dict[str, Place]

    @property
    def share(self) -> float:
        return 1 - len(self.uncovered) / self.rules if self.rules else 1.0


def coverage(program: Program, reports: Iterable[TestReport]) -> Coverage:
    fired = frozenset[str]().union(*{report.fired for report in reports})
    rules = program.named_rules
    return Coverage(len(rules), {name: rule.place for name, rule in rules.items() if name not in fired})
