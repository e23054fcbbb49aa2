"""A hierarchy of groups, written as a value tree and the rules that place a row in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rulewright.critic.examples import Examples
from rulewright.errors import counted
from rulewright.explain.steps import Status, Step
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.learners.protocol import Theory
from rulewright.learners.writing import Writer, both


@dataclass(frozen=True)
class Group:
    conditions: tuple[s.Node, ...]
    """What a row of its parent must meet. Of several groups that fit, a row goes to the first."""
    size: int
    children: tuple[Group, ...] = ()
    remark: str | None = None
    """What else its rows have in common."""


def write_taxonomy(examples: Examples, groups: Sequence[Group]) -> Theory:
    """A group's rule follows those of its parts, so it takes the rows that fit none of them."""
    writer = Writer(examples)
    goal, rules = writer.name(examples.target), list[s.Rule]()
    notes = () if groups else ("No grouping fits these rows better than none, so they are all in one group.",)

    def written(siblings: Sequence[Group], stem: str, above: tuple[s.Node, ...]) -> Iterator[tuple[s.Choice, Step]]:
        for at, group in enumerate(siblings, 1):
            name, conditions = writer.new_name(f"{stem}_{at}"), _narrowed(above, group.conditions)
            parts = list(written(group.children, name.text, conditions))
            rules.append(s.Rule(name, both(*conditions), (s.Conclusion(goal, name),), because=group.remark))
            claim = f"{name.text}: {render(both(*group.conditions))}"
            step = Step(claim, counted(group.size, "row"), Status.REMARK, children=[step for _, step in parts])
            yield s.Choice(name, tuple(choice for choice, _ in parts)), step

    stem = "group" if all(writer.is_free(f"group_{at + 1}") for at in range(len(groups))) else "kind"
    choices, steps = zip(*written(groups or [Group((), len(examples))], stem, ()), strict=True)
    sketch = Step(goal.text, counted(len(examples), "row"), Status.REMARK, children=list(steps))
    declaration = s.Concluded(
        goal, s.ChoiceType(choices), by=s.Name("first"), skip=True, default=s.Default(s.Unknown())
    )
    return Theory(tuple(rules), statements=(declaration,), notes=notes, sketch=sketch)


def _narrowed(above: tuple[s.Node, ...], own: tuple[s.Node, ...]) -> tuple[s.Node, ...]:
    """A list of values makes a longer list for the same attribute needless."""

    def implies(new: s.Node, old: s.Node) -> bool:
        if not (isinstance(new, s.Selector) and isinstance(old, s.Selector)):
            return False
        return new.operator == "=" and replace(old, items=new.items) == new and set(new.items) <= set(old.items)

    return (*(old for old in above if not any(implies(new, old) for new in own)), *own)
