"""A loaded knowledge base, and the ways to put it to work."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulewright.api.consultation import Consultation
from rulewright.api.results import Result
from rulewright.errors import Source, counted
from rulewright.files import StrPath, write_atomically
from rulewright.knowledge.loader import load_program, locate, read_source
from rulewright.knowledge.program import Program
from rulewright.performer.compiled import Performer

if TYPE_CHECKING:
    from rulewright.analysis.testing import TestReport
    from rulewright.api.learning import LearningReport
    from rulewright.critic.evaluation import Evaluation


class TableWarning(UserWarning):
    """Something was assumed in reading a table."""


class KnowledgeBase:
    """Made by `load`, `loads` or `learn`. It never changes, so it is safe to share between threads."""

    def __init__(self, program: Program, path: Path | None = None, saved: bytes | None = None) -> None:
        self.program, self.path = program, path
        self.report: LearningReport | None = None
        """How the learning went, if it has just been learned."""
        self._saved = saved
        self._run = Performer(program).run

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.program.source, self.path, self.report)

    def __repr__(self) -> str:
        return f"<KnowledgeBase {self.title!r}: {counted(len(self.program.rules), 'rule')}>"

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
        from rulewright.authoring.origins import is_stale

        return is_stale(self.program)

    def save(self, path: StrPath) -> None:
        """Write the text, whole or not at all. The file that it came from is not overwritten if it has changed."""
        is_own = self.path is not None and Path(path).resolve() == self.path.resolve()
        write_atomically(path, self._saved or self.text.encode(), self._saved if is_own else None)

    def run(self, case: Mapping[str, Any]) -> Result:
        """Decide one case. An input that is absent, None or blank is "don't know"."""
        return Result(self.program, *self._run(case))

    def run_table(self, table: Any, **reading: Any) -> Any:
        """Decide every row, and return the same kind of table with GOAL, GOAL_certainty and GOAL_rules added."""
        from rulewright.performer.tabular import outputs, run_table
        from rulewright.tables.frames import as_table, with_results
        from rulewright.tables.reading import Reading
        from rulewright.tables.results import make_room

        cases = as_table(table, Reading(**reading))
        results = outputs(run_table(self.program, cases))
        for note in cases.notes:
            warnings.warn(note, TableWarning, stacklevel=2)
        return with_results(table, cases, results, make_room(cases, [output.heading for output in results]))

    def consult(self, given: Mapping[str, Any] | None = None, goals: Sequence[str] = ()) -> Consultation:
        """Start an interview, with any facts already known, about these goals or all of them."""
        return Consultation(self.program, given or {}, [goals] if isinstance(goals, str) else goals)

    def test(self) -> list[TestReport]:
        """Run the `test` statements."""
        from rulewright.analysis.testing import run_tests

        return run_tests(self.program)

    def evaluate(self, table: Any, target: str | None = None, **reading: Any) -> Evaluation:
        """Score the rules on a table that has a column of right answers, named after a goal."""
        from rulewright.critic.evaluation import evaluate
        from rulewright.tables.frames import as_table
        from rulewright.tables.reading import Reading

        return evaluate(self.program, as_table(table, Reading(**reading)), target)


def load(path: StrPath) -> KnowledgeBase:
    """Read a `.kb` file, or a bundled knowledge base by its bare name."""
    file = locate(path)
    source, data = read_source(file)
    return KnowledgeBase(load_program(source, file), file.absolute(), data)


def loads(text: str, name: str = "<text>") -> KnowledgeBase:
    """Read a knowledge base from text. Messages call it by `name`."""
    return KnowledgeBase(load_program(Source(name, text)))


def _restore(source: Source, path: Path | None, report: LearningReport | None) -> KnowledgeBase:
    restored = KnowledgeBase(load_program(source, path), path)
    restored.report = report
    return restored
