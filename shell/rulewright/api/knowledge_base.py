"""A loaded knowledge base, and the ways to put it to work."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulewright.api.consultation import Consultation
from rulewright.api.results import Result
from rulewright.errors import Source, TableWarning, counted
from rulewright.files import StrPath, write_atomically
from rulewright.knowledge.hosts import Functions
from rulewright.knowledge.loader import Inclusions, inclusions, load_program, locate, read_source, reload_program
from rulewright.knowledge.program import Program
from rulewright.performer.compiled import Performer

if TYPE_CHECKING:
    from rulewright.analysis.checking import Report
    from rulewright.analysis.testing import TestReport
    from rulewright.api.learning import LearningReport
    from rulewright.api.memory import Memory
    from rulewright.critic.evaluation import Evaluation
    from rulewright.performer.relational.runs import Situation


class KnowledgeBase:
    """Made by `load`, `loads` or `learn`. It never changes, so it is safe to share between threads."""

    def __init__(
        self, program: Program, path: Path | None = None, saved: bytes | None = None, functions: Functions | None = None
    ) -> None:
        self.program, self.path = program, path
        self.report: LearningReport | None = None
        """How the learning went, if it has just been learned."""
        self._saved, self._functions = saved, functions
        self._run = None if program.has_memory else Performer(program).run

    def __reduce__(self) -> tuple[Any, ...]:
        """Its texts, included ones too, so that it needs no file wherever it is unpickled."""
        program = self.program
        return _restore, (program.source, self.path, self.report, self._functions, inclusions(program), self._saved)

    def __repr__(self) -> str:
        rules = len(self.program.rules) + len({production.name for production in self.program.productions})
        return f"<KnowledgeBase {self.title!r}: {counted(rules, 'rule')}>"

    def _repr_html_(self) -> str:
        from rulewright.pages.notebook import program_html

        return program_html(self.program)

    @property
    def text(self) -> str:
        return self.program.source.text

    @property
    def title(self) -> str:
        return self.program.title or Path(self.program.source.name).stem

    @property
    def inputs(self) -> list[str]:
        return [attribute.name for attribute in self.program.inputs]

    @property
    def goals(self) -> list[str]:
        return list(self.program.goal_places)

    @property
    def is_stale(self) -> bool:
        """Whether learned rules have been edited since their scores were recorded."""
        from rulewright.authoring.learning.origins import is_stale

        return is_stale(self.program)

    def save(self, path: StrPath) -> None:
        """Write the text, whole or not at all. The file that it came from is not overwritten if it has changed."""
        self.check_destination(path)
        write_atomically(path, self._saved or self.text.encode(), self._saved if self._is_at(path) else None)

    def check_destination(self, path: StrPath) -> None:
        """Refuse, as `save` does, a place from which its includes would not give the same rules."""
        from rulewright.authoring.editing.placing import require_includes

        if self.program.included:
            require_includes(self.program.source, self.program.included, path)

    def _is_at(self, path: StrPath) -> bool:
        return self.path is not None and Path(path).resolve() == self.path.resolve()

    def run(self, case: Mapping[str, Any]) -> Result:
        """Decide one case. An input that is absent, None or blank is "don't know". A relation takes a list of rows."""
        if self._run is not None:
            return Result(self.program, *self._run(case))
        from rulewright.performer.relational.runs import read_situation

        return self.run_situation(read_situation(self.program, case))

    def run_situation(self, situation: Situation) -> Result:
        """As `run`, for inputs and facts that have been read already."""
        from rulewright.performer.relational.runs import refuse_unfed, run_situation

        program = self.program
        refuse_unfed(program, situation.facts, [*(goal.index for goal in program.goals), *program.read_by_productions])
        return Result.of(run_situation(program, situation))

    def memory(self, saved: StrPath | None = None, limit: int | None = None) -> Memory:
        """A working memory with the file's facts, or with what was `saved`. `limit` bounds the firings of a run."""
        from rulewright.api.memory import Memory
        from rulewright.performer.relational.engine import DEFAULT_LIMIT

        return Memory(self.program, limit or DEFAULT_LIMIT, saved)

    def run_table(
        self,
        table: Any,
        facts: Mapping[str, Any] | None = None,
        key: str | None = None,
        distinct: bool = False,
        **reading: Any,
    ) -> Any:
        """Decide every row, and return the same kind of table with GOAL, GOAL_certainty and GOAL_rules added.

        `facts` gives rows or a table for each relation. A table that has the `key` column holds each case's own parts.
        A Dask frame gives a lazy one.
        """
        from rulewright.api.supplies import Supplies
        from rulewright.tables.frames import as_table, is_dask_frame
        from rulewright.tables.reading import Reading

        supplies = Supplies(self.program, Reading.of(reading, "facts", "key", "distinct"), distinct)
        if is_dask_frame(table):
            from rulewright.api.clusters import run_frame
            from rulewright.api.deciding import Job

            job = Job(self, supplies.reading, facts=supplies.held(facts or {}), key=key, distinct=distinct)
            return run_frame(job, table)
        cases = as_table(table, supplies.reading)
        supplies.reading = cases.reading
        decided = supplies.decide_frame(table, cases, facts or {}, key)
        for note in cases.notes:
            warnings.warn(note, TableWarning, stacklevel=2)
        return decided

    def consult(self, given: Mapping[str, Any] | None = None, goals: Sequence[str] = ()) -> Consultation:
        """Start an interview, with any facts already known, about these goals or all of them."""
        return Consultation(self.program, given or {}, [goals] if isinstance(goals, str) else goals)

    def test(self) -> list[TestReport]:
        """Run the `test` statements."""
        from rulewright.analysis.testing import run_tests

        return run_tests(self.program)

    def check(self, order: bool = False) -> Report:
        """Look for mistakes, and prove each. With `order`, conflicts count even where `by first` is declared."""
        from rulewright.analysis.checking import check

        return check(self.program, order)

    def export(self, to: str, **options: Any) -> str:
        """As python, sql (with `dialect`, `table` and `columns`), or fortran or pascal (with `name`)."""
        from rulewright.export.targets import export

        return export(self.program, to, **options)

    def evaluate(
        self,
        table: Any,
        target: str | None = None,
        weight: str | None = None,
        costs: Mapping[Any, float] | None = None,
        facts: Mapping[str, Any] | None = None,
        key: str | None = None,
        distinct: bool = False,
        **reading: Any,
    ) -> Evaluation:
        """Score the rules on a table that has a column of right answers, named after a goal.

        `weight` names a column that says how much each row counts, and `costs` gives the cost of missing each answer.
        `facts` and `key` are as for `run_table`.
        """
        from rulewright.api.scoring import score_table
        from rulewright.api.supplies import Supplies
        from rulewright.tables.reading import Reading

        choices = Reading.of(reading, "target", "weight", "costs", "facts", "key", "distinct")
        return score_table(Supplies(self.program, choices, distinct), table, target, weight, costs, facts or {}, key)


def load(path: StrPath, functions: Functions | None = None) -> KnowledgeBase:
    """Read a `.kb` file, or a bundled knowledge base by its bare name. Rules may call the `functions`."""
    file = locate(path)
    source, data = read_source(file)
    return KnowledgeBase(load_program(source, file, functions), file.absolute(), data, functions)


def loads(text: str, name: str = "<text>", functions: Functions | None = None) -> KnowledgeBase:
    """Read a knowledge base from text. Messages call it by `name`."""
    return KnowledgeBase(load_program(Source(name, text), None, functions), functions=functions)


def _restore(
    source: Source,
    path: Path | None,
    report: LearningReport | None,
    functions: Functions | None,
    included: Inclusions = (),
    saved: bytes | None = None,
) -> KnowledgeBase:
    program = reload_program(source, included, functions) if included else load_program(source, path, functions)
    restored = KnowledgeBase(program, path, saved, functions)
    restored.report = report
    return restored
