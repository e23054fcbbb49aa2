"""What each word of a statement could stand for. Completion offers it, and the rest look the word up in it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from rulewright.authoring.services.declarations import Declarations, Symbol
from rulewright.language import syntax as s
from rulewright.language.spelling import fold

EVERY = ("input", "let", "derived", "goal", "topic")
CONCLUDED = ("derived", "goal", "topic")
_ROW = re.compile(r"(.+)(_row_\d+)", re.IGNORECASE | re.DOTALL)

Owners = Sequence[Symbol]
"""The attributes and fields whose values an expression can take."""


class Slot(NamedTuple):
    """A word, and all that may stand in its place."""

    word: s.Node
    attributes: tuple[str, ...] = ()
    """The kinds of attribute."""
    values_of: Owners = ()
    fields_of: Symbol | None = None
    relations: bool = False
    rules: bool = False
    builtin: str = ""
    """One of type, strategy and function."""
    is_label: bool = False
    """Whether it is between square brackets, where it may be several words."""
    is_new: bool = False
    """Whether it is being declared."""


class Reading:
    """The slots of one statement."""

    def __init__(self, declarations: Declarations, statement: s.Statement | None) -> None:
        self._names = declarations
        self.slots: list[Slot] = []
        self.links: list[Owners] = []
        """Owners that are compared or copied, whose values go together by their names."""
        self._bound: defaultdict[str, list[Symbol]] = defaultdict(list)
        self._lets: dict[Symbol, Owners] = {}
        with suppress(RecursionError):  # The checker refuses what is nested as deep as that.
            if statement is not None:
                self._bind(statement)
                self._statement(statement)

    def meanings(self, slot: Slot) -> list[Symbol]:
        """What the word stands for. A value may belong to several owners at once."""
        word, names = slot.word, self._names
        if isinstance(word, s.Variable):
            return []
        text = word.text if isinstance(word, s.Word) else str(word == s.Truth(True)).lower()
        is_name = isinstance(word, s.Name) or not slot.values_of
        found = (
            (slot.attributes and is_name and names.attributes.get(text))
            or (slot.relations and not slot.attributes and not slot.values_of and names.relations.get(text))
            or (slot.rules and not slot.attributes and self._rule(text))
            or (slot.fields_of and not slot.attributes and not slot.values_of and slot.fields_of.member(text))
        )
        return [found] if found else [value for owner in slot.values_of if (value := owner.member(text))]

    def _rule(self, word: str) -> Symbol | None:
        row = _ROW.fullmatch(word)
        table = self._names.rules.get(row[1]) if row else None
        return self._names.rules.get(word) or (table if table and table.kind == "table" else None)

    # ---- Whose values an expression takes

    def owners(self, node: s.Node | None) -> Owners:
        match node:
            case s.Name(text):
                attribute = self._names.attributes.get(text)
                if attribute is None or not isinstance(attribute.node, s.Let):
                    return [attribute] if attribute else []
                if attribute not in self._lets:
                    outer, self._bound, self._lets[attribute] = self._bound, defaultdict(list), []
                    self._bind(attribute.node)
                    self._lets[attribute], self._bound = self.owners(attribute.node.definition), outer
                return self._lets[attribute]
            case s.Variable(name):
                return self._bound[fold(name)]
            case s.Conditional(_, then, otherwise):
                return self._together([then, otherwise])
            case s.Over(value):
                return self.owners(value)
            case s.Call(name, arguments) if fold(name.text) in ("min", "max"):
                return self._together(arguments)
        return []

    def _together(self, nodes: Iterable[s.Node], wanted: Owners = ()) -> Owners:
        return list(dict.fromkeys([*wanted, *(owner for node in nodes for owner in self.owners(node))]))

    def _bind(self, statement: s.Node) -> None:
        """A variable takes the values of the fields that it stands in, and of whatever it equals."""
        parts = list(s.walk(statement))
        for part in parts:
            call = part.pattern if isinstance(part, s.Handle) else part
            if isinstance(call, s.Call) and (relation := self._names.relations.get(call.name.text)):
                if isinstance(part, s.Handle):
                    self._bound[fold(part.variable.name)].append(relation)
                for field, value in _arguments(relation, call.arguments):
                    if field and isinstance(value, s.Variable):
                        self._bound[fold(value.name)].append(field)
        equations = [part for part in parts if isinstance(part, s.Comparison) and part.operator == "="]
        for part in equations + equations[::-1]:
            for side in (part.left, part.right):
                if isinstance(side, s.Variable):
                    self._bound[fold(side.name)] = list(self._together([part.left, part.right]))

    # ---- Statements

    def _statement(self, node: s.Node) -> None:
        match node:
            case s.Input(name) | s.Concluded(name) | s.Let(name):
                self.slots.append(Slot(name, EVERY, is_new=True))
                self._declaration(node, self.owners(name))
            case s.Topic(names):
                self.slots += (Slot(name, EVERY, is_new=True) for name in names)
            case s.Relation(name, fields):
                relation = self._names.relations.get(name.text)
                self.slots.append(Slot(name, relations=True, is_new=True))
                for field in fields:
                    self.slots.append(Slot(field.name, fields_of=relation, is_new=True))
                    declared = relation and relation.member(field.name.text)
                    self._type(field.type, [declared] if declared else [])
            case s.Require(condition):
                self._expression(condition)
            case s.Fact(pattern):
                self._pattern(pattern, is_stated=True)
            case s.Rule() | s.Production() | s.Table():
                self.slots += [Slot(node.name, rules=True, is_new=True)] if node.name else []
                self._ruling(node)
            case s.Test(_, givens, expectations):
                for given in givens:
                    self._claim(given, is_given=True)
                for expected in expectations:
                    self._claim(expected, is_given=False)
            case s.Origin(goal):
                self.slots.append(Slot(goal, CONCLUDED, relations=True))

    def _declaration(self, node: s.Input | s.Concluded | s.Let, owners: Owners) -> None:
        if isinstance(node, s.Let):
            self._expression(node.definition)
            return
        self._type(node.type, owners)
        if isinstance(node, s.Input):
            self._expression(node.when)
        else:
            self.slots += [Slot(node.by, builtin="strategy")] if node.by else []
            self._values([node.default.value] if node.default else [], owners)

    def _type(self, node: s.Type, owners: Owners) -> None:
        if isinstance(node, s.PlainType):
            self.slots.append(Slot(node.name, builtin="type"))
        choices = (part for part in s.walk(node) if isinstance(part, s.Choice))
        self.slots += (Slot(choice.value, values_of=owners, is_new=True) for choice in choices)

    def _ruling(self, node: s.Rule | s.Production | s.Table) -> None:
        if isinstance(node, s.Table):
            self.slots += (Slot(heading, EVERY, is_label=True) for heading in node.headings)
            self.slots += (Slot(subject, CONCLUDED) for subject in node.subjects)
            for row in node.rows:
                for heading, cell in zip(node.headings, row.cells, strict=False):
                    self._values(cell.items if isinstance(cell, s.Cell) else (), self.owners(heading), is_label=True)
                for subject, outcome in zip(node.subjects, row.outcomes, strict=False):
                    self._outcome(subject, outcome)
            return
        self._expression(node.condition)
        for step in node.conclusions if isinstance(node, s.Rule) else node.actions:
            if isinstance(step, s.Action):
                self._action(step)
            elif isinstance(step.subject, s.Call):
                self._pattern(step.subject)
            else:
                self.slots.append(Slot(step.subject, CONCLUDED, relations=True))
                self._outcome(step.subject, step)

    def _outcome(self, subject: s.Name, node: s.Conclusion | s.Outcome) -> None:
        if node.value and node.value.span[0] > subject.span[0]:  # In `not x`, the value is only implied.
            self._expression(node.value, self.owners(subject))
        self._expression(node.weight)

    def _action(self, node: s.Action) -> None:
        if node.verb == "set":
            self.slots.append(Slot(node.changes[0].name, ("input", *CONCLUDED)))
            self._expression(node.changes[0].value, self.owners(node.changes[0].name))
        elif isinstance(node.subject, s.Call) and node.verb != "say":
            self._pattern(node.subject)
        else:
            self._expression(node.subject)
            self._fields(next(iter(self.owners(node.subject)), None), node.changes)

    def _claim(self, node: s.Node, is_given: bool) -> None:
        match node:
            case s.Claim(name, value):
                self.slots.append(Slot(name, ("input",) if is_given else EVERY, relations=True, rules=not is_given))
                self._values([value] if value.span[0] > name.span[0] else [], self.owners(name))
            case s.Needs(name, inputs):
                self.slots += (Slot(name, EVERY), *(Slot(word, ("input",)) for word in inputs.members))
            case s.Fired(rule):
                self.slots.append(Slot(rule, rules=True))
            case s.Not(s.Call() as call) | (s.Call() as call):
                self._pattern(call, is_stated=True)

    # ---- Conditions

    def _values(self, nodes: Iterable[s.Node], owners: Owners, is_label: bool = False) -> None:
        words = (part for node in nodes for part in s.walk(node) if isinstance(part, s.Word | s.Truth | s.Variable))
        self.slots += (Slot(word, values_of=owners, is_label=is_label) for word in words if owners or is_label)

    def _pattern(self, call: s.Call, is_stated: bool = False) -> None:
        self.slots.append(Slot(call.name, relations=True))
        self._fields(self._names.relations.get(call.name.text), call.arguments, is_stated)

    def _fields(self, relation: Symbol | None, arguments: Sequence[s.Node], is_stated: bool = False) -> None:
        for written, (field, value) in zip(arguments, _arguments(relation, arguments), strict=True):
            owners = [field] if field else []
            if isinstance(written, s.Named):
                self.slots.append(Slot(written.name, fields_of=relation))
            if isinstance(written, s.Name) and field:
                self.slots.append(Slot(written, () if is_stated else EVERY, owners, relation))
                self.links.append(self._together([] if is_stated else [written], owners))
            elif is_stated and not isinstance(value, s.Variable):
                self._values([value], owners)
            else:
                self._expression(value, owners)

    def _expression(self, node: s.Node | None, wanted: Owners = ()) -> None:
        if node is None:
            return
        if len(together := self._together([node], wanted)) > 1:
            self.links.append(together)
        match node:
            case s.Name():
                self.slots.append(Slot(node, EVERY, wanted, relations=True, builtin="function"))
            case s.Variable():
                self.slots.append(Slot(node))
            case s.Text() | s.Number() | s.Date() | s.Truth() | s.Values():
                self._values([node], wanted)
            case s.Selector(subject, _, items):
                self.slots.append(Slot(subject, EVERY, is_label=True))
                self._values(items, self.owners(subject), is_label=True)
            case s.Comparison(left, _, right):
                self._expression(left, self.owners(right))
                self._expression(right, self.owners(left))
            case s.Conditional(condition, then, otherwise):
                self._expression(condition)
                self._expression(then, together)
                self._expression(otherwise, together)
            case s.Call(name) if self._names.relations.get(name.text):
                self._pattern(node)
            case s.Call(name, arguments):
                self.slots.append(Slot(name, relations=True, builtin="function"))
                for argument in arguments:
                    self._expression(argument, together if self.owners(node) else ())
            case s.Has(subject):
                self._expression(subject)
            case s.Handle(first, second) | s.Over(first, second):
                self._expression(first)
                self._expression(second)
            case s.And(parts) | s.Or(parts) | s.Complex(parts) | s.Arithmetic(parts):
                for part in parts:
                    self._expression(part)
            case s.Not(operand) | s.Negative(operand) | s.Named(_, operand):
                self._expression(operand)


def _arguments(relation: Symbol | None, arguments: Sequence[s.Node]) -> list[tuple[Symbol | None, s.Node]]:
    """Each argument's value, with its field if it has one."""
    fields = relation.members if relation else []
    return [
        (relation.member(node.name.text) if relation else None, node.value)
        if isinstance(node, s.Named)
        else (fields[at] if at < len(fields) else None, node)
        for at, node in enumerate(arguments)
    ]
