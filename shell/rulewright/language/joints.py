"""What may stand between the words of a statement: a space, nothing, or a line break and its indentation."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum

from rulewright.language import syntax as s
from rulewright.language.wording import Word, Wording

DEEPEST_INDENT = 40

_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_NAMES = ("NAME", "QUOTED_NAME", "VARIABLE")
_BOUNDS = ("LABEL", "QUOTED_NAME", "STRING", "NUMBER", "DATE")
_DECLARING = dict.fromkeys(("ASK", "UNIT", "HELP", "BY", "SKIP", "THRESHOLD", "DEFAULT"), 2) | {"WHEN": 5}
# The keywords that open a clause, each with the indentation of the lines that continue it.
_CLAUSES: dict[type[s.Node], dict[str, int]] = {
    s.Input: _DECLARING,
    s.Concluded: _DECLARING,
    s.Relation: _DECLARING,
    s.Require: {"BECAUSE": 4},
    s.Rule: {"IF": 5, "THEN": 7, "BECAUSE": 7},
    s.Production: {"WHEN": 7, "DO": 5, "BECAUSE": 5},
    s.Test: {"GIVEN": 4, "EXPECT": 4, "REFUSED": 4},
    s.Origin: {"FROM": 2, "SCORED": 2, "WROTE": 8},
}


class Level(IntEnum):
    """Among equally deep joints, a long line is broken at the lowest first."""

    REASON, CLAUSE, SEQUEL, BLOCK, LIST, REMARK, OR, AND, SELECTOR, COMPARISON, SUM, PRODUCT = range(12)
    KEPT = 12
    """Only the author breaks a line here."""


_BEFORE = {
    **dict.fromkeys(("ELSE", "FOR"), Level.LIST),
    **dict.fromkeys(("THEN", "EVIDENCE", "WEIGHT", "BECAUSE", "ASK", "UNIT"), Level.REMARK),
    **{"OR": Level.OR, "AND": Level.AND},
    **dict.fromkeys(("SAME", "WITH", "ADJ"), Level.SELECTOR),
    **dict.fromkeys(("PLUS", "MINUS"), Level.SUM),
    **dict.fromkeys(("TIMES", "DIVIDE"), Level.PRODUCT),
}


@dataclass(slots=True)
class Joint:
    """The place before a word."""

    space: str
    indent: int
    depth: int
    level: Level | None = None
    """None where only a comment breaks the line."""
    is_broken: bool = False


@dataclass(slots=True)
class Group:
    """A pair of brackets, by the places of its words."""

    opener: int
    closer: int = 0
    items: list[int] = field(default_factory=list)
    """Where each item after the first starts."""
    bulky: set[int] = field(default_factory=set)
    """The items, by number, that get a line to themselves once the group is broken."""


class Joints:
    def __init__(self, wording: Wording) -> None:
        self.statement, self.words = wording.statement, wording.words
        self.joints = [Joint("", 0, 0)]
        self.clauses: list[int] = []
        self.groups: list[Group] = []
        self._open: list[Group] = []
        self._conditionals = 0
        self._indent = 2 if isinstance(self.statement, s.Input | s.Concluded | s.Relation | s.Origin | s.Fact) else 4
        nodes = s.walk(self.statement) if any(word.kind == "MINUS" for word in self.words) else ()
        signed = {node.span[0] for node in nodes if isinstance(node, s.Number | s.Negative)}
        self._signs = {word.start for word in self.words if word.kind == "MINUS" and word.start in signed}
        self._rows = {row.span[0] for row in self.statement.rows} if isinstance(self.statement, s.Table) else set()
        for at in range(1, len(self.words)):
            self.joints.append(self._joint(at))

    def _joint(self, at: int) -> Joint:
        word = self.words[at]
        if word.text in _CLOSERS:
            self.groups.append(self._open.pop())
            self.groups[-1].closer = at
        depth = len(self._open)
        joint = Joint(" " * self._is_spaced(at), min(self._indent + 2 * depth, DEEPEST_INDENT), depth)
        if not depth and self._opens_clause(word):
            joint.indent, joint.level = 2, self._clause_level(word)
            self._indent = _CLAUSES.get(type(self.statement), {}).get(word.kind, 4)
            self.clauses.append(at)
        elif joint.space or self.words[at - 1].text in _OPENERS:
            joint.level = self._level(at)
        self._note_structure(at, joint)
        return joint

    def _opens_clause(self, word: Word) -> bool:
        if isinstance(self.statement, s.Table) and word.text == "[":
            return not self.clauses or word.start in self._rows
        if word.kind == "IF" and self.clauses:
            self._conditionals += 1
            return False
        if word.kind == "THEN" and self._conditionals:
            self._conditionals -= 1
            return False
        return word.kind in _CLAUSES.get(type(self.statement), ())

    def _clause_level(self, word: Word) -> Level:
        return Level.REASON if word.kind == "BECAUSE" else Level.SEQUEL if word.kind in ("THEN", "DO") else Level.CLAUSE

    def _level(self, at: int) -> Level | None:
        before, word = self.words[at - 1], self.words[at]
        inside = self.words[self._open[-1].opener].text if self._open else ""
        if isinstance(self.statement, s.Table):
            return Level.KEPT if word.kind in ("BECAUSE", "EVIDENCE") else None
        if word.text in _CLOSERS:
            return None
        if before.text == "," or (before.text == "<" and inside == "{"):
            return Level.LIST
        if before.text in ("(", "{") or (before.text == "=" and not inside and isinstance(self.statement, s.Let)):
            return Level.KEPT
        if inside in ("[", "{") or word.start in self._signs:
            return None
        if before.text == "]" and word.text == "[":
            return Level.SELECTOR
        if isinstance(self.statement, s.Origin) and (word.text == "(" or before.kind == word.kind == "STRING"):
            return Level.LIST if before.kind != "SCORED" else None
        return _BEFORE.get(word.kind)

    def _note_structure(self, at: int, joint: Joint) -> None:
        word, group = self.words[at], self._open[-1] if self._open else None
        if group and joint.level is Level.LIST and word.kind not in _BEFORE.keys() - {"MINUS"}:
            group.items.append(at)
        is_subtree = group and word.text == self.words[group.opener].text == "{"
        if group and (is_subtree or word.kind == "ASK"):
            group.bulky.add(len(group.items))
        if word.text == "(" and isinstance(self.statement, s.Origin) and not self.clauses:
            joint.indent = 4
        if word.text in _OPENERS:
            self._open.append(Group(at))

    def _is_spaced(self, at: int) -> bool:
        before, word = self.words[at - 1], self.words[at]
        if before.text in (*_OPENERS, "!") or word.text in (*_CLOSERS, ",", ":") or before.start in self._signs:
            return False
        if word.text == "(":
            is_value = self._open and self.words[self._open[-1].opener].text == "{"
            return bool(
                before.kind not in _NAMES or is_value or (isinstance(self.statement, s.Origin) and not self._open)
            )
        if word.kind in ("TO", "UP_TO"):
            return before.kind not in _BOUNDS
        if before.kind in ("TO", "UP_TO"):
            return word.kind not in (*_BOUNDS, "MINUS")
        if "DIVIDE" in (before.kind, word.kind):
            return self.words[at - 2 - (before.kind == "DIVIDE")].kind != "EVIDENCE"
        return not (self._is_hyphen(at - 1) or self._is_hyphen(at))

    def _is_hyphen(self, at: int) -> bool:
        """`a-b` is refused where it could mean `a_b`. Spaces would settle that for the author."""
        if self.words[at].kind != "MINUS" or self.words[at].start in self._signs:
            return False
        before, _, after = self.words[at - 1 : at + 2]
        return after.start - before.end == 1 and {before.kind, after.kind} <= {"NAME", "QUOTED_NAME", "NUMBER"}
