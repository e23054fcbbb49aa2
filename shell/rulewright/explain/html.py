"""An explanation as HTML."""

from __future__ import annotations

from rulewright.explain.steps import Status, Step
from rulewright.markup.tags import Html, escape, tag

DEEPEST_NESTING = 40
"""Browsers flatten what is nested some hundreds deep, and long before that there is no room to indent."""

_SIGNS = {Status.HOLDS: "✓", Status.FAILS: "✗", Status.UNKNOWN: "?", Status.REMARK: "·"}


def step_tree(root: Step) -> Html:
    """An explanation as nested lists. The status of a step shows in a sign as well as in its colour."""
    pieces, open_lists = [], 0
    for step, depth, _, note in root.lines():
        level = min(depth, DEEPEST_NESTING) + 1
        pieces.append("<ul>" if level > open_lists else "</li>" + "</ul></li>" * (open_lists - level))
        sign = tag(f"span.sign.{step.status}", _SIGNS[step.status], role="img", aria_label=step.status.value)
        beyond = f"(level {depth}) " * (depth > DEEPEST_NESTING)
        pieces.append("<li>" + escape(sign, " ", beyond, step.claim, note and [" ", tag("span.note", note)]))
        open_lists = level
    return tag("div.steps", Html("".join(pieces) + "</li></ul>" * open_lists))
