"""Scores a knowledge base on a table whose cases may come with facts."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from rulewright.api.supplies import Supplies
from rulewright.critic.evaluation import Evaluation, evaluate
from rulewright.tables.frames import as_table


def score_table(
    supplies: Supplies,
    table: Any,
    target: str | None,
    weight: str | None,
    costs: Mapping[Any, float] | None,
    facts: Mapping[str, Any],
    key: str | None,
    limit: int | None = None,
) -> Evaluation:
    """If the table is also one of facts, it has a row for each part, and the rows that share a key are one case."""
    cases = as_table(table, supplies.reading)
    run = partial(supplies.run_cases, data=facts, key=key, limit=limit) if facts or key else None
    lists_parts = any(own is table or (isinstance(own, str) and own == str(table)) for own in facts.values())
    return evaluate(supplies.program, cases, target, weight, costs, run, key if lists_parts else None)
