"""Columns that are worked out from others: a target given as an expression, and a file's own definitions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from rulewright.critic.running import run_for
from rulewright.errors import KnowledgeError, Place, Problem, Source, TableError, citing, listing, nearest
from rulewright.knowledge import types as t
from rulewright.knowledge.loader import load_program
from rulewright.knowledge.program import Attribute, Program
from rulewright.language import syntax as s
from rulewright.language.parser import parse_expression
from rulewright.language.printer import render, render_file
from rulewright.language.spelling import is_bare
from rulewright.performer.columnar import RefusedRowError
from rulewright.tables.columns import Column
from rulewright.tables.inference import infer_type
from rulewright.tables.table import Table

_OPERATORS: Mapping[str, str] = {
    "<>": "not", "!=": "not", "<=": "at most", ">=": "at least", "<": "under", ">": "over", "=": "is",
    "+": "plus", " - ": "minus", "*": "times", "/": "per", "..": "to",
}  # fmt: skip
_LONGEST_NAME = 40

Loader = Callable[[Source], Program]
"""Loads another text as a knowledge base was loaded: beside the same files, and with the same functions."""


@dataclass(frozen=True)
class Formula:
    name: str
    """The expression in words, such as `drinks_over_5`."""
    column: Column
    headings: tuple[str, ...]


def read_formula(table: Table, text: str) -> Formula | None:
    """None if the text is the name of a column, or an attempt at one."""
    if table.headings.get(text) is not None or not re.search(r"[-+*/<>=(\[`!&|]|\b(and|or|not)\b", text):
        return None
    try:
        expression = parse_expression(Source("--target", text))
    except KnowledgeError:
        if nearest(text, table.frame.columns, cutoff=0.8):
            return None
        raise
    words = (table.headings.get(node.text) for node in s.walk(expression) if isinstance(node, s.Name))
    types = {heading: found for heading in words if heading and (found := infer_type(table, heading))}
    if not types:
        if re.search("[<>=]", text):
            hint = "in an expression, write a heading with _ for each space or hyphen, or put it in backticks"
            raise TableError(Problem(f"{text} names no column of the table", Place("--target"), hint))
        return None
    inputs = [s.Input(s.Name(name, True), type_syntax(found.type), unit=found.unit) for name, found in types.items()]
    try:
        program = load_program(Source("--target", render_file([*inputs, s.Let(s.Name("the target"), expression)])))
    except KnowledgeError as error:
        raise TableError(*(replace(problem, place=Place("--target")) for problem in error.problems)) from None
    target = program.attributes[-1]
    if not isinstance(target.type, t.Boolean | t.Numeric):
        raise TableError(Problem("a target that is worked out must be true or false, or a number", Place("--target")))
    if in_percent := [heading for heading, found in types.items() if found.unit == "%"]:
        table.note(f"Read {listing(in_percent)} as a number of % in {text}, so write 5 for 5%, and not 0.05.")
    headings = tuple(program.attributes[index].name for index in program.reads[target.index])
    return Formula(_in_words(expression, table), computed(program, load_program, table, [target])[0], headings)


def _in_words(expression: s.Node, table: Table) -> str:
    text = re.sub("|".join(map(re.escape, _OPERATORS)), lambda sign: f" {_OPERATORS[sign[0]]} ", render(expression))
    name = re.sub(r"[\W_]+", "_", text).strip("_")
    return name if is_bare(name) and len(name) <= _LONGEST_NAME and table.headings.get(name) is None else "target"


def type_syntax(type_: t.Type) -> s.Type:
    """A declaration that can hold any value of the type."""
    if isinstance(type_, t.Choice):
        return s.ChoiceType(tuple(s.Choice(s.Text(value)) for value in type_.values), type_.ordered)
    return s.PlainType(s.Name(next(name for name, plain in t.PLAIN_TYPES.items() if type(plain) is type(type_))))


def computed(program: Program, load: Loader, table: Table, attributes: Sequence[Attribute]) -> list[Column]:
    """The attributes' values in each row. The performer reports only goals, so each is copied to one."""
    copies: list[s.Statement] = []
    for attribute in attributes:
        copy = s.Name(f"copy {attribute.index} of {attribute.name}", True)
        declared = attribute.syntax.type if isinstance(attribute.syntax, s.Concluded) else type_syntax(attribute.type)
        conclusion = s.Conclusion(copy, s.Name(attribute.name, True))
        copies += [s.Concluded(copy, declared), s.Rule(None, s.Truth(True), (conclusion,))]
    extended = load(replace(program.source, text=f"{program.source.text}\n{render_file(copies)}"))
    return [verdicts.values for verdicts in run_for(extended, extended.goals[len(program.goals) :], table)]


@contextmanager
def placed_refusals(table: Table, advice: str = "") -> Iterator[None]:
    """Says where in the table an example is that the rules refuse."""
    try:
        yield
    except RefusedRowError as refusal:
        cause = refusal.cause.problems[0]
        hint = citing(advice, cause.place)
        raise TableError(table.problem(refusal.row, cause.message, hint)) from None
