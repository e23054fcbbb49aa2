"""Checks the types and constants written in a file."""

from __future__ import annotations

from typing import Any

from rulewright.errors import SlipError, suggest
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.language.spelling import Lexicon, fold

_SYNONYMS = {"bool": "boolean", "int": "integer", "float": "number", "real": "number", "string": "text", "str": "text"}


class Located:
    """Gives a place to any mistake made inside it that has none yet."""

    __slots__ = ("_node",)

    def __init__(self, node: s.Node) -> None:
        self._node = node

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, SlipError) and error.span is None:
            error.span = self._node.span


def check_type(node: s.Type) -> t.Type:
    if isinstance(node, s.ChoiceType):
        choice = _choice(node)
        return t.Many(choice) if node.many else choice
    word = node.name.text.lower()
    type_ = t.PLAIN_TYPES.get(word)
    if type_ is None:
        hint = suggest(_SYNONYMS.get(word, word), t.PLAIN_TYPES)
        raise SlipError(f"there is no type {node.name.text}", hint, node.name.span)
    if node.bounds is None:
        return type_
    if not isinstance(type_, t.Numeric):
        raise SlipError("only a number or an integer can have a range", "state it with require", node.bounds.span)
    ends = (node.bounds.low, node.bounds.high)
    low, high = (constant(end, type_, "the end of this range") if end else None for end in ends)
    check_order(low, high, node.bounds)
    return type(type_)(low, high, node.bounds.open_top)


def check_order(low: Any, high: Any, node: s.Range) -> None:
    if low is not None and high is not None and (low >= high if node.open_top else low > high):
        raise SlipError("this range is empty", "put the lower end first", node.span)


def _choice(node: s.ChoiceType) -> t.Choice:
    lexicon: Lexicon[int] = Lexicon()
    parents: list[int | None] = []
    synonyms: list[tuple[s.Word, int]] = []

    def declare(choices: tuple[s.Choice, ...], parent: int | None) -> None:
        for choice in choices:
            word = choice.value
            with Located(word):
                if not word.text.strip():
                    raise SlipError("a value cannot be blank", "a blank means unknown")
                lexicon.add(word.text, len(parents), not isinstance(word, s.Name) or word.quoted)
            synonyms.extend((other, len(parents)) for other in choice.synonyms)
            parents.append(parent)
            declare(choice.children, len(parents) - 1)

    declare(node.choices, None)
    is_tree = any(parent is not None for parent in parents)
    values = tuple(lexicon.exact)
    return t.Choice(values, node.ordered, tuple(parents) if is_tree else (), _synonyms(values, synonyms))


def _synonyms(values: tuple[str, ...], written: list[tuple[s.Word, int]]) -> tuple[tuple[str, int], ...]:
    meanings = {fold(value): f"is already the value {value}" for value in values} if written else {}
    for word, code in written:
        if not word.text.strip():
            raise SlipError("a synonym cannot be blank", "a blank means unknown", word.span)
        if taken := meanings.get(fold(word.text)):
            raise SlipError(f"{render(word)} {taken}", "a word can stand for only one value; remove it here", word.span)
        meanings[fold(word.text)] = f"is already a synonym of {values[code]}"
    return tuple((word.text, code) for word, code in written)


def constant(node: s.Node, type_: t.Type, owner: str) -> Any:
    """A written value as the given type holds it."""
    with Located(node):
        match node, type_:
            case s.Values(members), t.Many(choice):
                return frozenset(constant(member, choice, owner) for member in members)
            case _, t.Many(choice):
                return frozenset([constant(node, choice, owner)])
            case s.Truth(value), t.Boolean() | t.Choice():
                return type_.read(value, owner)
            case (
                (s.Number(text), t.Numeric())
                | (s.Date(text), t.Date())
                | (s.Name(text) | s.Number(text), t.Boolean())
                | (s.Name(text) | s.Text(text) | s.Number(text) | s.Date(text), t.Choice() | t.Text())
            ):
                return type_.read(text, owner)
        hint = "write it as year-month-day, like 2026-04-06" if isinstance(type_, t.Date) else ""
        raise SlipError(f"{owner} must be {type_.describe()}, not {render(node)}", hint)


def certainty_factor(node: s.Number | None, lowest: float = 0.0) -> float:
    if node is None:
        return 1.0
    cf = float(node.text)
    if not lowest <= cf <= 1:
        hint = f"did you mean {cf / 100:g}?" if 1 < cf <= 100 else "only mycin weighs evidence against" * (-1 <= cf < 0)
        raise SlipError(f"a certainty lies between {lowest:g} and 1", hint, node.span)
    return cf
