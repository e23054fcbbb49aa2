"""Several questions about one result, and their answers as `rulewright explain --json` prints them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rulewright.api.results import Result
from rulewright.errors import Place
from rulewright.explain.steps import Step

Explanations = dict[str, dict[str, Step]]
"""By the kind of question, and then by the question."""


def explain(
    result: Result, how: Sequence[str], why_not: Sequence[str], what_if: Mapping[str, Mapping[str, Any]]
) -> Explanations:
    """`what_if` gives each set of changes under its title. If nothing is asked, it is how every goal came about."""
    steps = {
        "how": {name: result.how(name) for name in how or ([] if why_not or what_if else result)},
        "why_not": {claim: result.why_not(claim) for claim in why_not},
        "what_if": {title: result.what_if(changes) for title, changes in what_if.items()},
    }
    return {kind: own for kind, own in steps.items() if own}


def explained(result: Result, steps: Explanations, cite: Callable[[Place], str] = str) -> dict[str, Any]:
    listed = {kind: {key: step.to_list(cite) for key, step in own.items()} for kind, own in steps.items()}
    return result.to_dict() | listed
