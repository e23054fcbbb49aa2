"""What has changed between two versions of a knowledge base."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rulewright.analysis.differences import Difference, differences
from rulewright.analysis.edits import Edit, edits
from rulewright.analysis.shifts import Shift, shifts
from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.errors import TableError


@dataclass(frozen=True)
class Diff:
    edits: tuple[Edit, ...]
    differences: tuple[Difference, ...] = ()
    """Cases that analysis found."""
    unanalysed: Mapping[str, str] | None = None
    shifts: tuple[Shift, ...] = ()
    """If a table of cases was given, its rows that are decided differently."""
    rows: int | None = None
    notes: tuple[str, ...] = ()

    @property
    def changes_behaviour(self) -> bool:
        goals = (edit for edit in self.edits if edit.kind == "goal" and edit.verb in ("added", "removed"))
        return bool(self.differences or self.shifts or any(goals))


def diff(
    old: KnowledgeBase,
    new: KnowledgeBase,
    cases: Any = None,
    facts: Mapping[str, Any] | None = None,
    key: str | None = None,
    **reading: Any,
) -> Diff:
    """The statements that differ, and cases on which the two disagree: from the table `cases`, or else by analysis."""
    changed = tuple(edits(old.program, new.program))
    if cases is None:
        if all(edit.kind in ("test", "title") for edit in changed):
            return Diff(changed, unanalysed={})
        behaviour = differences(old.program, new.program)
        return Diff(changed, behaviour.differences, behaviour.unanalysed)

    from rulewright.api.supplies import Supplies
    from rulewright.tables.frames import as_table
    from rulewright.tables.reading import Reading

    table, verdicts = as_table(cases, Reading(**reading)), []
    for knowledge in (old, new):
        program = knowledge.program
        excused = tuple(name for name in table.reading.unknown if program.names.get(name) or not _has(old, new, name))
        own = replace(table, reading=replace(table.reading, unknown=excused))
        try:
            verdicts.append(Supplies(program, own.reading).run_cases(own, facts or {}, key))
        except TableError as error:
            named = (replace(each, message=f"for {program.source.name}, {each.message}") for each in error.problems)
            raise TableError(*named) from None
    found = tuple(shifts(old.program, new.program, *verdicts))
    return Diff(changed, shifts=found, rows=len(table), notes=tuple(table.notes))


def _has(old: KnowledgeBase, new: KnowledgeBase, name: str) -> bool:
    return any(knowledge.program.names.get(name) for knowledge in (old, new))
