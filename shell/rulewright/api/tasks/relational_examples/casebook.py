"""Examples with parts as they were read, from whatever source, before any background rule has run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rulewright.critic.examples import Feature
from rulewright.critic.structures import Stated
from rulewright.errors import LearnerError, Problem
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.tables.columns import Array, Column

MOST_ATTRIBUTES = 200


@dataclass
class Casebook:
    names: list[str]
    target: Feature
    inputs: list[Feature]
    own: list[Stated]
    shared: Stated = field(default_factory=dict)
    """Facts that every example is run with, besides those that the file states."""
    relations: list[s.Relation] = field(default_factory=list)
    """Declarations of those that the file may lack."""
    keys: set[tuple[str, str]] = field(default_factory=set)
    """The relations and fields that name the example."""
    hidden: tuple[str, ...] = ()
    """Relations and inputs that only background rules are to read."""
    groups: Array | None = None
    """Examples of one group are held out together."""


def require_narrow(count: int) -> None:
    """Every attribute is tried on every match of every structure."""
    if count > MOST_ATTRIBUTES:
        message = f"the examples and their parts have {count:,} attributes, and the limit is {MOST_ATTRIBUTES}"
        hint = "leave some out with --ignore, or make one row of each example and pass --with auto"
        raise LearnerError(Problem(message, hint=hint))


def column_of(type_: t.Type, values: Sequence[Any]) -> Column:
    """From held values, with None for a blank."""
    held = [type_.placeholder if value is None else value for value in values]
    dtype = object if isinstance(type_, t.Text) else type(type_.placeholder)
    return Column(type_, np.array(held, dtype=dtype), np.array([value is not None for value in values], dtype=bool))
