"""What has changed between two versions of a knowledge base."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rulewright.analysis.comparing.differences import Difference, differences, shared_goals
from rulewright.analysis.comparing.edits import Edit, edits
from rulewright.analysis.comparing.shifts import Shift, refusal_shifts, shifts
from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.errors import TableError, counted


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
    refused: tuple[int, ...] = ()
    """The rows that both versions refuse."""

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

    from rulewright.analysis.refusals import Sieve
    from rulewright.api.supplies import Supplies
    from rulewright.tables.frames import as_table
    from rulewright.tables.reading import Reading

    table, verdicts, refused = as_table(cases, Reading.of(reading, "cases", "facts", "key")), [], []
    for knowledge in (old, new):
        program = knowledge.program
        excused = tuple(name for name in table.reading.unknown if program.names.get(name) or not _has(old, new, name))
        own = replace(table, reading=replace(table.reading, unknown=excused))
        try:
            sieve = Sieve(program, own)
            verdicts.append(Supplies(program, own.reading).run_cases(sieve.table, facts or {}, key, run=sieve.run))
            refused.append(sieve.refused)
        except TableError as error:
            named = (replace(each, message=f"for {program.source.name}, {each.message}") for each in error.problems)
            raise TableError(*named) from None
    (before, after), (was, now) = verdicts, refused
    found = (*refusal_shifts(was, now), *shifts(shared_goals(old.program, new.program), before, after, [*was, *now]))
    both = tuple(row + 1 for row in sorted(was.keys() & now.keys()))
    if both:
        table.note(f"Both versions refuse {counted(len(both), 'row')}. In row {both[0]}: {now[both[0] - 1].message}")
    return Diff(changed, shifts=found, rows=len(table), notes=tuple(table.notes), refused=both)


def _has(old: KnowledgeBase, new: KnowledgeBase, name: str) -> bool:
    return any(knowledge.program.names.get(name) for knowledge in (old, new))
