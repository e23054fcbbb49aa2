"""Cuts a very wide table down to the columns worth searching."""

from __future__ import annotations

from dataclasses import replace

from rulewright.critic.examples import Examples
from rulewright.learners.auto.axes import MOST_COLUMNS, most_telling
from rulewright.learners.auto.target import Target


def narrowed(examples: Examples) -> Examples:
    return replace(examples, features=tuple(most_telling(examples.features, Target.of(examples))))


def narrowing_notes(examples: Examples) -> list[str]:
    note = f"Searched the {MOST_COLUMNS} of the {len(examples.features):,} columns that say most by themselves."
    return [note] if len(examples.features) > MOST_COLUMNS else []
