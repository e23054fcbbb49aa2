"""Facts for relations, from whatever a caller has: rows, a frame, or a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from rulewright.errors import CaseError, Problem
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Fact, Relation
from rulewright.tables.reading import Reading

if TYPE_CHECKING:
    from rulewright.performer.columnar import Verdicts
    from rulewright.tables.table import Table


def is_table(data: Any) -> bool:
    return isinstance(data, str | os.PathLike | Mapping) or hasattr(data, "columns") or hasattr(data, "headings")


@dataclass
class Supplies:
    """`notes` gathers what was assumed in reading the tables."""

    program: Program
    reading: Reading = field(default_factory=Reading)
    distinct: bool = False
    notes: list[str] = field(default_factory=list)

    def _table(self, data: Any) -> Table:
        from rulewright.tables.frames import as_table

        table = as_table(data, self.reading)
        self.notes += table.notes
        return replace(table, notes=self.notes)

    def facts(self, relation: Relation, data: Any) -> list[Fact]:
        if is_table(data):
            from rulewright.tables.facts import table_facts

            return table_facts(self.program, relation, self._table(data), self.distinct)
        from rulewright.knowledge.facts import read_facts
        from rulewright.performer.relational.runs import refuse_repeats

        facts = read_facts(relation, data)[0]
        if not self.distinct:
            refuse_repeats(self.program, relation, facts)
        return facts

    def held(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """The same facts with each table read, so that they can serve many batches, wherever those are decided."""
        from rulewright.tables.frames import as_table

        return {name: as_table(own, self.reading) if is_table(own) else list(own) for name, own in data.items()}

    def decide_frame(self, frame: Any, cases: Table, data: Mapping[str, Any], key: str | None) -> Any:
        """The caller's frame, from which the cases were read, with the results beside it."""
        from rulewright.performer.tabular import outputs
        from rulewright.tables.frames import with_results
        from rulewright.tables.results import make_room

        results = outputs(self.run_cases(cases, data, key))
        return with_results(frame, cases, results, make_room(cases, [output.heading for output in results]))

    def run_cases(
        self,
        cases: Table,
        data: Mapping[str, Any],
        key: str | None,
        limit: int | None = None,
        run: Callable[..., list[Verdicts]] | None = None,
    ) -> list[Verdicts]:
        """A table of facts that has the key column holds parts of cases. Any other is shared by them all."""
        from rulewright.performer.tabular import run_table

        if not (self.program.has_memory or data or key):
            return run_table(self.program, cases, run)
        from rulewright.performer.relational.engine import DEFAULT_LIMIT
        from rulewright.performer.relational.rows import run_rows
        from rulewright.performer.relational.runs import Facts, refuse_unfed
        from rulewright.tables.facts import share_out

        program, shared, firings = self.program, Facts(), limit or DEFAULT_LIMIT
        parts: Sequence[Facts] = [{} for _ in range(len(cases))]
        joined = []
        key = key and cases.heading(key)
        for name, own in data.items():
            relation = program.relation(name)
            table = self._table(own) if is_table(own) else None
            if table is None:
                shared[relation] = self.facts(relation, own)
            elif key and table.headings.get(key):
                joined.append(relation)
                for part, facts in zip(
                    parts, share_out(program, relation, table, cases, key, self.distinct), strict=True
                ):
                    part[relation] = facts
            else:
                shared[relation] = self._shared(relation, table, cases, key)
        if key and not joined:
            raise CaseError(Problem(f"no table of facts has the column {key}", hint="pass one with --facts"))
        refuse_unfed(program, [*shared, *joined], [goal.index for goal in program.goals])
        verdicts = run_table(
            program,
            cases,
            lambda program, inputs, rows: (run or run_rows)(program, inputs, rows, shared, parts, firings),
        )
        cases.notes += [note for note in dict.fromkeys(self.notes) if note not in cases.notes]
        return verdicts

    def _shared(self, relation: Relation, table: Table, cases: Table, key: str | None) -> list[Fact]:
        from rulewright.tables.facts import table_facts

        used = {table.headings.get(own.name) for own in relation.fields}
        spare = [heading for heading in table.frame.columns if heading not in used and cases.headings.get(heading)]
        if spare and not key:
            # Giving every case the parts of all the others would be a wrong answer that looks right.
            hint = f'pass --key "{spare[0]}" to give each case its own, or remove that column to share them all'
            raise CaseError(
                Problem(f"the cases and the facts of {relation.name} both have the column {spare[0]}", hint=hint)
            )
        return table_facts(self.program, relation, table, self.distinct)
