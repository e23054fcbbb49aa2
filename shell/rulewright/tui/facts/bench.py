"""The working memory behind the Facts screen. What the user has done is kept, to be done again under edited rules."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from warnings import catch_warnings, simplefilter

from rulewright.api.consultation import Consultation
from rulewright.api.memory import Activation, Firing, Memory
from rulewright.errors import CaseError, Problem, RulewrightError, counted
from rulewright.explain.phrases import value_words
from rulewright.explain.steps import Status, Step
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Relation, spell_field
from rulewright.knowledge.typed import read_pattern, read_typed
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.performer.relational.engine import DEFAULT_LIMIT
from rulewright.performer.relational.runs import find
from rulewright.performer.relational.store import ordered

MOST_LISTED = 10_000
_FIRINGS_TOLD = 200

Deed = Callable[[Memory], Step]
Row = tuple[Any, ...]


@dataclass
class View:
    """All that the screen shows, read at one moment, since the memory may be busy while it is drawn."""

    sizes: dict[Relation, int] = field(default_factory=dict)
    relation: Relation | None = None
    rows: list[Row] = field(default_factory=list)
    total: int = 0
    is_open: bool = False
    agenda: list[Activation] = field(default_factory=list)
    values: list[tuple[str, str]] = field(default_factory=list)
    """The inputs and the goals."""


class Bench:
    def __init__(self) -> None:
        self.deeds: list[Deed] = []
        self._begun: tuple[Program, dict[str, Any]] | None = None

    def begin(self, consultation: Consultation) -> list[str]:
        """Start from the file's facts and the consultation's answers. Tells what could not be done again."""
        if self._begun == (consultation.program, consultation.case):
            return []
        self._begun = consultation.program, consultation.case
        return self._replay()

    def _replay(self) -> list[str]:
        assert self._begun is not None
        (program, case), failures = self._begun, []
        self.memory = Memory(program, DEFAULT_LIMIT, None)
        for name, given in case.items():
            if isinstance(given, Graded):
                self.memory.set(name, given)
            else:
                self.memory.add_many(name, given)
        for deed in self.deeds:
            try:
                deed(self.memory)
            except RulewrightError as error:
                failures.append(f"A change of yours no longer applies: {error.problems[0].message}.")
        return list(dict.fromkeys(failures))

    def do(self, deed: Deed) -> Step:
        """One that fails, or that leaves a memory which cannot be read, is taken back."""
        try:
            told = deed(self.memory)
            self.memory.result  # noqa: B018
        except RulewrightError:
            self._replay()
            raise
        self.deeds.append(deed)
        return told

    def undo(self, all_of_them: bool) -> Step:
        del self.deeds[0 if all_of_them else -1 :]
        self._replay()
        return _remark(
            f"{counted(len(self.deeds), 'change')} of yours left" if self.deeds else "as it was at the start"
        )

    def explain(self, pattern: str) -> Step:
        read_pattern(self.memory.program, pattern)
        return self.memory.how(pattern)

    def save(self, path: Path) -> Step:
        self.memory.save(path)
        return _remark(f"the facts were saved in {path}")

    def view(self, query: str) -> View:
        memory, program = self.memory, self.memory.program
        view = View({own: memory.count(own.name) for own in program.relation_names.exact.values()})
        result, view.agenda = memory.result, memory.agenda if program.productions else []
        view.values = [
            (own.name, value_words(result[own.name].value, own.unit)) for own in program.inputs + program.goals
        ]
        if query:
            pattern, engine = read_pattern(program, query), result.trace.memory
            assert engine is not None
            facts, view.is_open = find(engine, pattern)
            view.relation, view.total = pattern.relation, len(facts)
            view.rows = pattern.relation.show_all(ordered(facts)[:MOST_LISTED])
        return view


def written(relation: Relation, row: Row) -> str:
    return f"{render(s.Name(relation.name))}({', '.join(map(spell_field, row))})"


def _remark(words: str, *children: Step) -> Step:
    return Step(words, status=Status.REMARK, children=list(children))


def read_row(program: Program, text: str) -> tuple[Relation, Row]:
    """A fact as it is written in a file. The closing bracket may be left off."""
    pattern = read_pattern(program, text + ")" * (text.count("(") > text.count(")")))
    relation = pattern.relation
    if any(isinstance(own, s.Variable | s.Wildcard) for own in pattern.syntax.arguments) or not pattern.is_simple:
        fields = ", ".join(own.name for own in relation.fields)
        raise CaseError(Problem("a fact has one value for each field", hint=f"{relation.name}({fields})"))
    return relation, relation.show(tuple(map(pattern.key.get, range(len(relation.fields)))))


def _named(relation: Relation, row: Row) -> dict[str, Any]:
    """By name, a row still fits after the fields have been reordered."""
    return dict(zip((own.name for own in relation.fields), row, strict=True))


def adding(relation: Relation, row: Row) -> Deed:
    def add(memory: Memory) -> Step:
        is_new = memory.add(relation.name, _named(relation, row))
        return _remark(f"{written(relation, row)} {'was added' if is_new else 'was there already'}")

    return add


def removing(relation: Relation, row: Row) -> Deed:
    def remove(memory: Memory) -> Step:
        memory.remove(relation.name, _named(relation, row))
        return _remark(f"{written(relation, row)} was removed")

    return remove


def loading(relation: Relation, table: Path) -> Deed:
    def load(memory: Memory) -> Step:
        with catch_warnings(record=True) as notes:
            simplefilter("always")
            added = memory.add_many(relation.name, table)
        return _remark(f"{counted(added, 'fact')} added from {table}", *(_remark(str(own.message)) for own in notes))

    return load


def setting(name: str, typed: str) -> Deed:
    def set_(memory: Memory) -> Step:
        memory.set(name, read_typed(memory.program.input(name), typed))
        return memory.how(name)

    return set_


def stepping(memory: Memory) -> Step:
    firing = memory.step()
    return _told(memory.program, firing) if firing else _remark("nothing is left to fire")


def running(memory: Memory) -> Step:
    first: list[Step] = []
    fired = memory.run(
        watch=lambda own: first.extend([_told(memory.program, own)] if len(first) < _FIRINGS_TOLD else [])
    )
    return _remark(counted(fired, "firing") + f", of which the first {len(first)}" * (fired > len(first)), *first)


def _told(program: Program, firing: Firing) -> Step:
    effects = [Step(f"- {fact}", status=Status.FAILS) for fact in firing.removed]
    effects += (Step(f"+ {fact}") for fact in firing.added)
    effects += (Step(f"{name} = {spell_field(value)}") for name, value in firing.assigned.items())
    effects += (_remark(f"says: {words}") for words in firing.said)
    rule = next(own for own in program.productions if own.name == firing.rule)
    return Step(
        f"rule {firing.rule} fired",
        ", ".join(firing.facts),
        rule=rule,
        children=effects + [_remark("halts")] * firing.halted,
    )
