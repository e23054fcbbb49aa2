"""How much one request may ask for."""

from __future__ import annotations

from pydantic import ConfigDict, Field, PositiveInt
from pydantic.dataclasses import dataclass

DEEPEST_JSON = 16
MOST_QUESTIONS = 100
"""Of each kind, in one request for explanations."""
LONGEST_PHRASE = 1000
"""Of words that must be parsed, such as a pattern of facts. A regular expression cannot be stopped once it starts."""


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Limits:
    body: PositiveInt = 1 << 20
    """In bytes."""
    cases: PositiveInt = 1000
    text: PositiveInt = 20_000
    """In characters, for one value. Finding its sentences cannot be stopped, and at worst takes quadratic time."""
    seconds: float = Field(default=5.0, gt=0, allow_inf_nan=False)
    memory: PositiveInt = 512
    """Roughly how many megabytes the process may grow by while one request runs."""
    threads: PositiveInt = 8
    """How many requests may start at once. A quarter as many may go on to be long."""
