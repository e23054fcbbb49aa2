"""What would be different if the facts were."""

from __future__ import annotations

from rulewright.explain.phrases import certainty_words, rule_words, value_words
from rulewright.explain.steps import Status, Step
from rulewright.knowledge.program import Attribute, Kind
from rulewright.performer.trace import Trace


def what_if(before: Trace, after: Trace, changed: list[Attribute], supposed: str = "") -> Step:
    """Every goal, and whichever other attributes change. `supposed` words a change that is not to an attribute."""
    supposed = supposed or " and ".join(f"{a.name} were {value_words(after.plain(a), a.unit)}" for a in changed)
    root = Step(f"if {supposed}", status=Status.REMARK)
    for attribute in before.program.order:
        if before.values[attribute.index] is after.values[attribute.index] and attribute.kind is not Kind.GOAL:
            continue
        old, new = _state(before, attribute), _state(after, attribute)
        if old != new and attribute not in changed:
            credited = after.credited(attribute)
            note = f"by {rule_words(credited[0].rule)}" if len(credited) == 1 else ""
            rule = credited[0].rule if credited else None
            root.children.append(Step(f"{attribute.name} would be {new}, not {old}", note, Status.HOLDS, rule))
        elif attribute.kind is Kind.GOAL:
            root.children.append(Step(f"{attribute.name} would still be {old}", status=Status.REMARK))
    return root


def _state(trace: Trace, attribute: Attribute) -> str:
    value, words = trace.values[attribute.index], value_words(trace.plain(attribute), attribute.unit)
    return f"{words} ({certainty_words(value.certainty)})" if value.known and attribute.is_concluded else words
