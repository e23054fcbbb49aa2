"""Builds the syntax tree while Lark parses: one method for each rule of the grammar."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

from lark import Token

from rulewright.errors import SlipError, Span
from rulewright.language import syntax as s
from rulewright.language.decision_tables import check_shape
from rulewright.language.spelling import unquote

Parts = list[Any]


class _Option(NamedTuple):
    """A clause that may come in any order, such as `unit "EUR"`."""

    keyword: str
    value: Any
    span: Span


_DATE_LIKE = re.compile(r"\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4}")


def _span(part: Any) -> Span:
    if type(part) is Token:
        return part.start_pos or 0, part.end_pos or 0
    span: Span = _whole(list(part)) if type(part) is tuple else part.span
    return span


def _whole(parts: Parts) -> Span:
    if parts[0] is None or parts[-1] is None:
        parts = [part for part in parts if part is not None]
    return _span(parts[0])[0], _span(parts[-1])[1]


def _option(parts: Parts, value: Any) -> _Option:
    return _Option(parts[0].lower(), value, _whole(parts))


def _options(given: list[_Option]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for keyword, value, span in given:
        if keyword in options:
            raise SlipError(f"{keyword} is given twice", "remove one", span)
        options[keyword] = value
    return options


def _value(option: _Option | None) -> Any:
    return option.value if option else None


def _unquoted(token: Token) -> str:
    try:
        return unquote(token.value)
    except SlipError as slip:
        slip.span = _span(token)
        raise


def _operator(token: Token) -> str:
    operator: str = token.value
    return "<>" if operator == "!=" else operator


def _has_wildcard(item: s.Node | None) -> bool:
    """In a cell, the lexer reads `_` as a label."""
    if type(item) is s.Range:
        return _has_wildcard(item.low) or _has_wildcard(item.high)
    return type(item) is s.Name and item.text == "_" and not item.quoted


def _choices(parts: Parts, nested: bool) -> tuple[tuple[s.Choice, ...], bool]:
    """The values between braces, and whether they are ordered."""
    choices, marks = tuple(parts[1::2]), {mark.value for mark in parts[2:-1:2]}
    ordered = "<" in marks
    if ordered and ("," in marks or nested or any(choice.children for choice in choices)):
        hint = "an ordered type has < between all its values, and no groups"
        raise SlipError("these values are only partly ordered", hint, _whole(parts))
    return choices, ordered


class Builder:
    def start(self, parts: Parts) -> tuple[s.Statement, ...]:
        return tuple(parts)

    # ---- Values

    def name(self, parts: Parts) -> s.Name:
        return s.Name(parts[0].value, span=_span(parts[0]))

    def quoted_name(self, parts: Parts) -> s.Name:
        return s.Name(_unquoted(parts[0]), True, span=_span(parts[0]))

    def label(self, parts: Parts) -> s.Name:
        return s.Name(" ".join(parts[0].split()), span=_span(parts[0]))

    def text(self, parts: Parts) -> s.Text:
        return s.Text(_unquoted(parts[0]), span=_span(parts[0]))

    def number(self, parts: Parts) -> s.Number:
        return s.Number(parts[0].value, span=_span(parts[0]))

    def signed(self, parts: Parts) -> s.Number:
        minus, digits = parts
        return s.Number("-" + digits, span=_whole(parts)) if minus else self.number([digits])

    def date(self, parts: Parts) -> s.Date:
        return s.Date(parts[0].value, span=_span(parts[0]))

    def truth(self, parts: Parts) -> s.Truth:
        return s.Truth(parts[0].type == "TRUE", span=_span(parts[0]))

    def unknown(self, parts: Parts) -> s.Unknown:
        return s.Unknown(span=_span(parts[0]))

    def values(self, parts: Parts) -> s.Values:
        return s.Values(tuple(parts[1:-1]), span=_whole(parts))

    def variable(self, parts: Parts) -> s.Variable:
        return s.Variable(parts[0].value[1:], span=_span(parts[0]))

    def wildcard(self, parts: Parts) -> s.Wildcard:
        return s.Wildcard(span=_span(parts[0]))

    def range(self, parts: Parts) -> s.Range:
        low, dots, high = parts
        if high is None and (low is None or dots == "..<"):
            raise SlipError("this range has no end", "write low..high, low.. or ..high", _whole(parts))
        return s.Range(low, high, dots == "..<", span=_whole(parts))

    # ---- Conditions

    def selector(self, parts: Parts) -> s.Selector:
        items = self._items(parts[3:-1])
        return s.Selector(parts[1], _operator(parts[2]), items, span=(parts[0].start_pos, parts[-1].end_pos))

    def _items(self, parts: Parts) -> tuple[Any, ...]:
        if len(parts) == 1:
            return (self._constant(parts[0]),)
        for first, second in pairwise(parts):
            self._refuse_thousands(first, second)
        return tuple(map(self._constant, parts))

    @staticmethod
    def _constant(item: Any) -> Any:
        if type(item) is not s.Name or item.quoted:
            return item
        word = item.text.lower()
        if word == "unknown":
            return s.Unknown(span=item.span)
        return s.Truth(word == "true", span=item.span) if word in ("true", "false") else item

    @staticmethod
    def _refuse_thousands(first: Any, second: Any) -> None:
        before = first.high if isinstance(first, s.Range) else first
        after = second.low if isinstance(second, s.Range) else second
        if not (isinstance(before, s.Number) and isinstance(after, s.Number)):
            return
        touching = after.span[0] - before.span[1] == 1
        if touching and re.fullmatch(r"-?\d{1,3},\d{3}(\.\d+)?", f"{before.text},{after.text}"):
            raise SlipError(
                f"{before.text},{after.text} could be one number or two",
                f"write {before.text}{after.text}, or put a space after the comma",
                _whole([before, after]),
            )

    def complex(self, parts: Parts) -> s.Complex:
        return s.Complex(tuple(parts), span=_whole(parts))

    def conjunction(self, parts: Parts) -> Any:
        return s.And(tuple(parts), span=_whole(parts)) if len(parts) > 1 else parts[0]

    def disjunction(self, parts: Parts) -> Any:
        return s.Or(tuple(parts), span=_whole(parts)) if len(parts) > 1 else parts[0]

    def denied(self, parts: Parts) -> s.Not:
        return s.Not(parts[1], span=_whole(parts))

    absent = denied

    def denied_complex(self, parts: Parts) -> NoReturn:
        hint = "write not ([a] [b]) to deny them together, or not [a] and [b] to deny the first"
        raise SlipError("not before several selectors needs parentheses", hint, _whole(parts))

    def comparison(self, parts: Parts) -> s.Comparison:
        return s.Comparison(parts[0], _operator(parts[1]), parts[2], span=_whole(parts))

    def sum(self, parts: Parts) -> s.Arithmetic:
        self._refuse_date(parts)
        return s.Arithmetic(tuple(parts[::2]), tuple(t.value for t in parts[1::2]), span=_whole(parts))

    product = sum

    @staticmethod
    def _refuse_date(parts: Parts) -> None:
        if len(parts) != 5 or not all(isinstance(part, s.Number) for part in parts[::2]):
            return
        text, span = "".join(part.text if isinstance(part, s.Number) else part.value for part in parts), _whole(parts)
        if len(text) == span[1] - span[0] and _DATE_LIKE.fullmatch(text):
            hint = "write a date like 2026-04-06, or put spaces around the signs"
            raise SlipError(f"{text} could be a date or a calculation", hint, span)

    def negative(self, parts: Parts) -> s.Node:
        operand = parts[1]
        if isinstance(operand, s.Number) and not operand.text.startswith("-"):
            return s.Number("-" + operand.text, span=_whole(parts))
        return s.Negative(operand, span=_whole(parts))

    def group(self, parts: Parts) -> Any:
        return parts[0]

    def conditional(self, parts: Parts) -> s.Conditional:
        return s.Conditional(*parts[1:], span=_whole(parts))

    def call(self, parts: Parts) -> s.Call:
        for first, second in pairwise(parts[1:-1]):
            # The fields of a fact are counted, so there a thousands mark is found out. `min` takes any number.
            if parts[0].text.lower() in ("min", "max"):
                self._refuse_thousands(first, second)
        return s.Call(parts[0], tuple(parts[1:-1]), span=_whole(parts))

    def named(self, parts: Parts) -> s.Named:
        return s.Named(*parts, span=_whole(parts))

    def over(self, parts: Parts) -> s.Over:
        return s.Over(*parts, span=_whole(parts))

    def handle(self, parts: Parts) -> s.Handle:
        return s.Handle(*parts, span=_whole(parts))

    def has(self, parts: Parts) -> s.Has:
        return s.Has(*parts, span=_whole(parts))

    def search_same(self, parts: Parts) -> s.Proximity:
        return s.Proximity("same", tuple(parts), span=_whole(parts))

    def search_with(self, parts: Parts) -> s.Proximity:
        return s.Proximity("with", tuple(parts), span=_whole(parts))

    def search_adj(self, parts: Parts) -> s.Proximity:
        return s.Proximity("adj", tuple(parts), span=_whole(parts))

    # ---- Clauses that may come in any order

    def ask(self, parts: Parts) -> _Option:
        return _option(parts, parts[1].text)

    unit = help = because = ask

    def cf(self, parts: Parts) -> _Option:
        return _option(parts, parts[1])

    follow_up = strategy = threshold = weight = cf

    def skip(self, parts: Parts) -> _Option:
        return _option(parts, True)

    def default(self, parts: Parts) -> _Option:
        return _option(parts, s.Default(parts[1], _value(parts[2]), span=_whole(parts)))

    def evidence(self, parts: Parts) -> _Option:
        return _option(parts, s.Evidence(parts[1], parts[3], span=_whole(parts)))

    # ---- Declarations

    def plain_type(self, parts: Parts) -> s.PlainType:
        return s.PlainType(*parts, span=_whole(parts))

    def choice(self, parts: Parts) -> s.Choice:
        children = _choices(parts[2:], nested=True)[0] if len(parts) > 2 else ()
        return s.Choice(parts[0], children, parts[1] or (), span=_whole(parts))

    def choice_type(self, parts: Parts) -> s.ChoiceType:
        return s.ChoiceType(*_choices(parts[1:], nested=False), parts[0] is not None, span=_whole(parts))

    def title(self, parts: Parts) -> s.Title:
        return s.Title(parts[1].text, span=_whole(parts))

    def include(self, parts: Parts) -> s.Include:
        return s.Include(parts[1].text, span=_whole(parts))

    def input(self, parts: Parts) -> s.Input:
        return s.Input(parts[1], parts[2], **_options(parts[3:]), span=_whole(parts))

    def concluded(self, parts: Parts) -> s.Concluded:
        goal = parts[0].type == "GOAL"
        return s.Concluded(parts[1], parts[2], goal, **_options(parts[3:]), span=_whole(parts))

    def topic(self, parts: Parts) -> s.Topic:
        return s.Topic(tuple(parts[1:]), span=_whole(parts))

    def let(self, parts: Parts) -> s.Let:
        return s.Let(parts[1], parts[2], span=_whole(parts))

    def require(self, parts: Parts) -> s.Require:
        return s.Require(parts[1], _value(parts[2]), span=_whole(parts))

    def field(self, parts: Parts) -> s.Field:
        return s.Field(parts[0], parts[1], **_options(parts[2:]), span=_whole(parts))

    def relation(self, parts: Parts) -> s.Relation:
        fields = tuple(part for part in parts if isinstance(part, s.Field))
        return s.Relation(parts[1], fields, **_options(parts[len(fields) + 3 :]), span=_whole(parts))

    def fact(self, parts: Parts) -> s.Fact:
        return s.Fact(parts[1], span=_whole(parts))

    def phrase(self, parts: Parts) -> s.Phrase:
        return s.Phrase(parts[1].text, parts[2].text, span=_whole(parts))

    # ---- Rules

    def assignment(self, parts: Parts) -> s.Conclusion:
        return s.Conclusion(*parts, span=_whole(parts))

    def denial(self, parts: Parts) -> s.Conclusion:
        return s.Conclusion(parts[1], s.Truth(False, span=_span(parts[0])), span=_whole(parts))

    def conclusion(self, parts: Parts) -> Any:
        head = parts[0] if isinstance(parts[0], s.Conclusion) else s.Conclusion(parts[0], span=parts[0].span)
        return replace(head, **_options(parts[1:]), span=_whole(parts)) if len(parts) > 1 else head

    def conclusions(self, parts: Parts) -> tuple[Any, ...]:
        return tuple(parts)

    actions = givens = expectations = wrote = subjects = outcomes = synonyms = conclusions

    def rule(self, parts: Parts) -> s.Rule:
        _, name, override, _, condition, conclusions, *options = parts
        return s.Rule(name, condition, conclusions, bool(override), **_options(options), span=_whole(parts))

    def production(self, parts: Parts) -> s.Production:
        _, name, priority, _, condition, actions, because = parts
        return s.Production(name, condition, actions, priority, _value(because), span=_whole(parts))

    def assertion(self, parts: Parts) -> s.Action:
        return s.Action(parts[0].lower(), *parts[1:], span=_whole(parts))

    retraction = saying = halting = assertion

    def modification(self, parts: Parts) -> s.Action:
        return s.Action("modify", parts[1], tuple(parts[2:-1]), span=_whole(parts))

    def setting(self, parts: Parts) -> s.Action:
        return s.Action("set", None, (self.named(parts[1:]),), span=_whole(parts))

    # ---- Decision tables

    def cell(self, parts: Parts) -> s.Cell | s.Wildcard:
        operator, items = parts[0], self._items(parts[1:])
        if not any(map(_has_wildcard, items)):
            return s.Cell(_operator(operator) if operator else "=", items, span=_whole(parts))
        if operator or items[1:] or type(items[0]) is s.Range:
            raise SlipError("_ stands alone in its cell", 'write "_" for a value of that name', _whole(parts))
        return s.Wildcard(span=items[0].span)

    def cells(self, parts: Parts) -> _Option:
        for bar in parts[2:-1:2]:
            if bar.value != "|":
                raise SlipError("or cannot stand in a cell", "put a comma between values", _span(bar))
        return _option(parts, tuple(parts[1::2]))

    headings = cells

    def outcome(self, parts: Parts) -> s.Outcome:
        return s.Outcome(parts[0], **_options(parts[1:]), span=_whole(parts))

    def row(self, parts: Parts) -> s.Row:
        return s.Row(parts[0].value, parts[1], **_options(parts[2:]), span=_whole(parts))

    def table(self, parts: Parts) -> s.Table:
        _, name, override, headings, subjects, *rows = parts
        table = s.Table(name, headings.value, subjects, tuple(rows), bool(override), span=_whole(parts))
        check_shape(table)
        return table

    # ---- Tests and origins

    def claim(self, parts: Parts) -> s.Claim:
        name, value, cf = parts
        return s.Claim(name, value or s.Truth(True, span=name.span), _value(cf), span=_whole(parts))

    def denied_claim(self, parts: Parts) -> s.Claim:
        return s.Claim(parts[1], s.Truth(False, span=_span(parts[0])), span=_whole(parts))

    def needs(self, parts: Parts) -> s.Needs:
        return s.Needs(*parts, span=_whole(parts))

    def fired(self, parts: Parts) -> s.Fired:
        return s.Fired(parts[-2], len(parts) == 2, span=_whole(parts))

    not_fired = fired

    def test(self, parts: Parts) -> s.Test:
        _, title, givens, outcome = parts
        expectations = outcome if isinstance(outcome, tuple) else ()
        return s.Test(title.text, givens or (), expectations, span=_whole(parts))

    def settings(self, parts: Parts) -> tuple[Any, ...]:
        return tuple(parts[:-1])

    def origin(self, parts: Parts) -> s.Origin:
        _, goal, _, learner, settings, data, scores, wrote = parts
        fingerprints = tuple(mark for line in wrote or () for mark in line.text.split())
        return s.Origin(goal, learner, settings or (), data.text, scores or (), fingerprints, span=_whole(parts))
