"""The course of a learning from examples with parts, scored by cross-validation."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.api.tasks.labelled_table import figures
from rulewright.api.tasks.lesson import Fit, Lesson, Pupil, Request
from rulewright.api.tasks.relational_examples.background import structured
from rulewright.api.tasks.relational_examples.casebook import Casebook
from rulewright.api.tasks.relational_examples.spectra import model_text, read_spectra
from rulewright.api.tasks.relational_examples.statements import read_statements, retype
from rulewright.api.tasks.relational_examples.tables import Declared, read_tables
from rulewright.authoring.learning import learned
from rulewright.authoring.learning.declared import goal_name
from rulewright.authoring.learning.origins import Declaration
from rulewright.authoring.learning.rewriting import Rewriting
from rulewright.critic.examples import Aim, Examples
from rulewright.critic.size import count_written_conditions
from rulewright.critic.structures import SITE, StructuredExamples
from rulewright.critic.validation import cross_validate, predict, score_on
from rulewright.errors import LearnerError, Place, Problem, suggest
from rulewright.knowledge.literals import constant
from rulewright.knowledge.loader import load_program
from rulewright.knowledge.program import Program, Strategy
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon, fold
from rulewright.learners.protocol import Options, Theory
from rulewright.tables.frames import as_table
from rulewright.tables.table import Table


class RelationalOptions(Options):
    example: str | None = Field(None, description="The column or field that says which example a row is part of.")
    facts: tuple[Any, ...] = Field((), description="A further table of parts or links, written RELATION=TABLE.")
    ignore: tuple[str, ...] = Field((), description="A column, a field or a relation not to learn from.")
    spectra: bool = Field(False, description="The table lists the peaks of mass spectra, and the target is their mass.")

    @field_validator("facts", "ignore", mode="before")
    @classmethod
    def _several(cls, given: Any) -> Any:
        """From Python, `facts` may map each relation to a file or a frame."""
        return tuple(given.items()) if isinstance(given, Mapping) else (given,) if isinstance(given, str) else given


class RelationalExamples(Lesson):
    source_help = "examples with parts: a table with a row for each part, or a .kb file"
    target_help = "The column, field or goal that holds each example's answer."
    options_model = RelationalOptions
    unit = "example"
    measure = "accuracy"
    guess = "Always giving the commonest answer"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._tables: list[Table] = []
        source = request.source
        is_file = isinstance(source, str | os.PathLike) and Path(source).suffix.casefold() == ".kb"
        read = self._read_statements if is_file or isinstance(source, KnowledgeBase) else self._read_tables
        self._casebook = casebook = read()
        self.notes += dict.fromkeys(note for table in self._tables for note in table.notes)
        self.size = len(casebook.names)
        flat = Examples(tuple(casebook.inputs), casebook.target)
        self._declarations: list[Declaration] = [*casebook.relations, *learned.inputs(flat)]
        program = Rewriting(self.file, self.load).write(self.declarations(flat, Theory()), Theory()).program()
        self._check(program)
        self._examples = structured(casebook, program, request.options.ignore)
        groups = self.size if casebook.groups is None else len(set(casebook.groups.tolist()))
        self.folds = min(self.folds, groups) if groups > 1 else 0

    # ---- Reading

    def _read_statements(self) -> Casebook:
        request, options = self.request, self.request.options
        if options.facts or options.spectra:
            raise LearnerError("--facts and --spectra go with a table, not with a .kb file")
        source = request.source if isinstance(request.source, KnowledgeBase) else load(request.source)
        casebook, text = read_statements(source.program, request.target, options.example, self.notes)
        if request.goal:
            casebook.target = replace(casebook.target, name=request.goal)
        if request.original and request.original.text.strip():
            retype(casebook, source.program, self.base.program)
        else:
            program = load_program(replace(source.program.source, text=text), source.path, source._functions)
            self.base = KnowledgeBase(program, source.path, functions=source._functions)
        keyed = {relation for relation, _ in casebook.keys}
        if any(relation.name in keyed for relation, _ in self.base.program.facts):
            hint = "state them in the source itself, and write the rules to another file"
            message = "the facts of all the examples would be in the file that is to run on one example at a time"
            raise LearnerError(Problem(message, Place(self.base.program.source.name), hint))
        self.goal, self.data = casebook.target.name, source.program.source.name
        return casebook

    def _read_tables(self) -> Casebook:
        request, options = self.request, self.request.options
        if request.target is None:
            raise LearnerError(Problem("there is no target to learn", hint="name its column with --target"))
        main = as_table(request.source, request.reading)
        others = {name: as_table(table, request.reading) for name, table in _named_tables(options.facts)}
        self._tables, self.data = [main, *others.values()], main.name
        if options.spectra:
            return self._read_spectra(main, others, request.target)
        aim = Aim(request.target, options.ignore, request.goal, quantity=False)
        self.goal = goal_name(main, aim)
        program, own = self.base.program, {fold(n.name.text) for n in self.file.own if isinstance(n, Declaration)}
        attributes = Lexicon((name, each) for name, each in program.names.exact.items() if fold(name) not in own)
        relations = Lexicon(
            (name, each) for name, each in program.relation_names.exact.items() if fold(name) not in own
        )
        return read_tables(main, others, aim, options.example, Declared(program, attributes, relations))

    def _read_spectra(self, peaks: Table, others: Mapping[str, Table], mass: str) -> Casebook:
        if self.base.program.relation_names.get(SITE) is None:
            program = self.load(f"{self.base.text.rstrip()}\n\n{model_text()}".lstrip())
            self.base = KnowledgeBase(program, self.base.path, functions=self.base._functions)
        self.goal = self.request.goal or "peak"
        key = self.request.options.example or "molecule"
        return read_spectra(peaks, others, key, mass, self.goal, self.background)

    def _check(self, program: Program) -> None:
        relations = program.relation_names.exact.values()
        known = [
            *program.names.exact,
            *(name for each in relations for name in (each.name, *(f.name for f in each.fields))),
        ]
        known += (heading for table in self._tables for heading in table.frame.columns)
        for name in self.request.options.ignore:
            if fold(name) not in map(fold, known):
                raise LearnerError(Problem(f"there is no {name} to ignore", hint=suggest(name, dict.fromkeys(known))))
        goal = program.attribute(self.goal)
        if goal.strategy is not Strategy.FIRST:
            place = goal.source.place(goal.syntax.span)
            raise LearnerError(
                Problem(
                    f"the learned rules are a list, but {goal.name} goes by {goal.strategy}",
                    place,
                    "declare it by first",
                )
            )
        supplied = {name for stated in (self._casebook.shared, *self._casebook.own) for name in stated}
        for relation in program.unfed if self._tables else ():
            if relation.name not in supplied:
                hint = f"pass --facts {relation.name}=FILE"
                place = relation.source.place(relation.syntax.span)
                raise LearnerError(Problem(f"rules read {relation.name}, but no table has its facts", place, hint))

    # ---- Learning

    def given(self) -> StructuredExamples:
        return self._examples

    def declarations(self, given: Examples, theory: Theory) -> list[Declaration]:
        return [*self._declarations, learned.goal(given, theory)]

    def completed(self, theory: Theory) -> Theory:
        """Where a person has declared the goal with another default, the learner's becomes the last rule."""
        goal, default = self.file.goal, theory.default
        if goal is None or self.file.declaration or default is None:
            return theory
        if constant(default.value, goal.type, goal.name) == goal.default:
            return theory
        conclusion = s.Conclusion(learned.goal(self._examples, theory).name, default.value, default.cf)
        return replace(theory, rules=(*theory.rules, s.Rule(s.Name("the_rest"), s.Truth(True), (conclusion,))))

    def score(self, program: Program, fit: Fit) -> dict[str, float]:
        examples = self._examples
        scores = {"training_accuracy": score_on(examples, predict(program, examples).values).accuracy}

        def fit_or_abstain(training: Examples) -> Program:
            try:
                return fit(training)
            except LearnerError:
                note = "The learner found no rules for some folds, whose examples count as wrong in the held-out score."
                self.notes += [note] * (note not in self.notes)
                assert examples.background is not None
                return examples.background

        if self.folds:
            held_out = cross_validate(fit_or_abstain, examples, self.folds, self.request.seed, self._casebook.groups)
            scores = figures(held_out, examples) | scores
        return scores

    def summary(self, scores: Mapping[str, float]) -> Iterator[str]:
        yield f"Accuracy on the examples learned from: {scores['training_accuracy']:.1%}"
        if "accuracy" in scores:
            yield f"Held-out accuracy: {scores['accuracy']:.1%} ({self.folds}-fold cross-validation)"
            yield f"{self.guess}: {scores['baseline']:.1%}"

    def reported(self, program: Program, pupil: Pupil, scores: dict[str, float], **more: Any) -> KnowledgeBase:
        """Background rules were not learned, so the size is that of the goal's rules."""
        knowledge = super().reported(program, pupil, scores, **more)
        assert knowledge.report is not None
        rules = [clause.rule.syntax for clause in program.attribute(self.goal).clauses]
        conditions = sum(count_written_conditions(rule.condition) for rule in rules)
        knowledge.report = replace(knowledge.report, rules=len(rules), conditions=conditions)
        return knowledge

    def recorded(self) -> Mapping[str, object]:
        relations = ", ".join(name for name, _ in _named_tables(self.request.options.facts))
        own = self.request.options.model_copy(update={"facts": ()}).model_dump(exclude_defaults=True)
        target = None if fold(self.request.target or self.goal) == fold(self.goal) else self.request.target
        return {**own, "target": target, "facts": relations or None, "ignore": ", ".join(own.get("ignore", ())) or None}


def _named_tables(given: tuple[Any, ...]) -> list[tuple[str, Any]]:
    """A file that is given no relation's name goes by its own."""
    named: list[tuple[str, Any]] = []
    for each in given:
        if isinstance(each, str | os.PathLike):
            name, mark, path = os.fspath(each).partition("=")
            each = (name, path) if mark else (Path(name).stem, name)
        if (
            not isinstance(each, tuple | list)
            or len(each) != 2
            or not each[0]
            or (isinstance(each[1], str) and not each[1])
        ):
            raise LearnerError(Problem("--facts needs a relation and a table", hint="write RELATION=TABLE"))
        if fold(str(each[0])) in (fold(name) for name, _ in named):
            raise LearnerError(Problem(f"--facts names {each[0]} twice", hint="put its rows in one table"))
        named.append((str(each[0]), each[1]))
    return named
