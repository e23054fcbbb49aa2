"""Facts and simple patterns, as written in a file or a query, or given as rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import Any

from rulewright.errors import CaseError, Problem, SlipError, counted, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import is_blank, unboxed
from rulewright.knowledge.literals import Located, constant
from rulewright.knowledge.relations import Fact, Field, Relation
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon, fold
from rulewright.language.syntax import record


def arguments(relation: Relation, nodes: tuple[s.Node, ...], call: s.Node, whole: bool = False) -> list[s.Node | None]:
    """What is written for each field, by position or by name. If `whole`, none may be left out."""
    fields = relation.fields
    found: list[s.Node | None] = [None] * len(fields)
    usage = f"{relation.name} has {listing(field.name for field in fields)}"
    positional = sum(not isinstance(node, s.Named) for node in nodes)
    if positional > len(fields) or positional == len(nodes) < len(fields):
        raise SlipError(f"{relation.name} has {counted(len(fields), 'field')}, not {positional}", usage, call.span)
    for at, node in enumerate(nodes):
        if isinstance(node, s.Named):
            with Located(node.name):
                at, node = _places(relation).find(node.name.text, f"{relation.name} has no field"), node.value
        elif at >= positional:
            raise SlipError("fields by position come before fields by name", "", node.span)
        if found[at] is not None:
            raise SlipError(f"{fields[at].name} is given twice", "", node.span)
        found[at] = node
    found = [None if isinstance(node, s.Wildcard) else node for node in found]
    if whole and None in found:
        raise SlipError(f"{fields[found.index(None)].name} needs a value", "write unknown for a blank", call.span)
    return found


@lru_cache(maxsize=64)
def _places(relation: Relation) -> Lexicon[int]:
    return Lexicon((field.name, at) for at, field in enumerate(relation.fields))


def written_fact(relation: Relation, call: s.Call) -> Fact:
    nodes = zip(relation.fields, arguments(relation, call.arguments, call, whole=True), strict=True)
    return tuple(_written(node, field) for field, node in nodes if node is not None)


def _written(node: s.Node, field: Field) -> Any:
    return None if isinstance(node, s.Unknown) else constant(node, field.type, field.name)


@record
class Pattern:
    """A query: constants, and variables that name the other fields."""

    relation: Relation
    constants: dict[int, Any]
    names: dict[int, str]
    syntax: s.Call

    @property
    def key(self) -> dict[int, Any]:
        """The constants that an index can find: not a blank, and not a node of a tree."""
        fields = self.relation.fields
        return {at: held for at, held in self.constants.items() if held is not None and not t.is_tree(fields[at].type)}

    @property
    def is_simple(self) -> bool:
        """Whether the key is all that there is to check."""
        return len(self.key) == len(self.constants) and len(set(self.names.values())) == len(self.names)

    def matches(self, fact: Fact, vaguely: bool = False) -> bool:
        """With `vaguely`, a blank or a tree node above the one wanted counts too."""
        for at, held in self.constants.items():
            type_ = self.relation.fields[at].type
            allowed: set[Any] = {held, None} if vaguely else {held}
            if isinstance(type_, t.Choice) and held is not None:
                allowed.update(type_.under([held]), type_.ancestors(held) if vaguely else ())
            if fact[at] not in allowed:
                return False
        seen: dict[str, Any] = {}
        return all(seen.setdefault(name, fact[at]) == fact[at] for at, name in self.names.items())


def covers(type_: t.Type, held: Any) -> bool:
    return isinstance(type_, t.Choice) and type_.is_group(held)


def written_pattern(relation: Relation, call: s.Call) -> Pattern:
    constants, names, spellings = {}, {}, dict[str, str]()
    nodes = arguments(relation, call.arguments, call)
    for at, (field, node) in enumerate(zip(relation.fields, nodes, strict=True)):
        if isinstance(node, s.Variable):
            names[at] = spellings.setdefault(fold(node.name), node.name)
        elif node is not None:
            constants[at] = _written(node, field)
    for at, field in enumerate(relation.fields):
        if nodes[at] is None:
            names[at] = field.name + "_" * (fold(field.name) in spellings)
    return Pattern(relation, constants, dict(sorted(names.items())), call)


# ---- Rows from a program


def read_fact(relation: Relation, row: Any) -> Fact:
    """A row is a sequence of values, a mapping of fields' names to values or, for one field, a bare value."""
    fields, row = relation.fields, unboxed(row)
    try:
        if isinstance(row, Mapping):
            places, values = _places(relation), [None] * len(fields)
            for name, value in row.items():
                values[places.find(str(name), "there is no field")] = value
        else:
            values = list(row) if isinstance(row, tuple | list) else [row]
        if len(values) != len(fields):
            raise SlipError(f"it has {counted(len(fields), 'field')}", f"give {listing(f.name for f in fields)}")
        pairs = zip(fields, map(unboxed, values), strict=True)
        return tuple(None if is_blank(value, f.type) else f.type.read(value, f.name) for f, value in pairs)
    except SlipError as slip:
        raise CaseError(Problem(f"{relation.name} cannot hold {row!r:.200}: {slip.message}", hint=slip.hint)) from None


def read_facts(relation: Relation, rows: Iterable[Any]) -> tuple[list[Fact], bool]:
    """The facts, and whether any may have a blank. Plain rows are checked a column at a time."""
    if isinstance(rows, str | Mapping) or not isinstance(rows, Iterable):
        raise CaseError(f"the facts of {relation.name} must be a list of rows")
    listed = rows if type(rows) is list else list(unboxed(rows))
    width = len(relation.fields)
    if listed and set(map(type, listed)) <= {tuple, list} and set(map(len, listed)) == {width}:
        columns = [list(map(itemgetter(at), listed)) for at in range(width)]
        held = [_plain_column(field.type, column) for field, column in zip(relation.fields, columns, strict=True)]
        if all(column is not None for column in held):
            is_unchanged = all(new is old for new, old in zip(held, columns, strict=True))
            return list(map(tuple, listed) if is_unchanged else zip(*held, strict=True)), False
    return [read_fact(relation, row) for row in listed], True


def _plain_column(type_: t.Type, values: list[Any]) -> list[Any] | None:
    """The held values, if all are of the usual Python type and valid."""
    kinds = set(map(type, values))
    try:
        if isinstance(type_, t.Numeric) and kinds <= {int, type(type_.placeholder)}:
            for extreme in (min(values), max(values)):
                type_.read(extreme, "")
            if isinstance(type_, t.Integer):
                return values
            return None if (total := sum(values)) != total else list(map(float, values))
        if isinstance(type_, t.Text):
            return values if kinds == {str} and all(map(str.strip, values)) else None
        if len(kinds) == 1 and not any(is_blank(value, type_) for value in set(values)):
            return list(map({value: type_.read(value, "") for value in set(values)}.__getitem__, values))
    except (SlipError, TypeError):
        pass
    return None
