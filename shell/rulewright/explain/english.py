"""Rules in plain English, for a reader who does not know the rule language."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulewright.explain.phrases import OPPOSITE, relation_words
from rulewright.knowledge import types as t
from rulewright.knowledge.patterns import conjuncts
from rulewright.knowledge.program import Attribute, Program, Strategy
from rulewright.knowledge.relations import Relation
from rulewright.language import syntax as s
from rulewright.language.printer import render


class Term(NamedTuple):
    """A word that a page may set apart: a `name`, a `value` or a `variable`."""

    kind: str
    text: str
    subject: Attribute | Relation | None = None

    def __str__(self) -> str:
        return self.text


Words = list[str | Term]


class Point(NamedTuple):
    """A statement, or a lead-in with the statements under it."""

    words: Words
    parts: tuple[Point, ...] = ()


_SIGNS = {"+": "+", "-": "\u2212", "*": "\u00d7", "/": "÷"}
_NEARNESS = {"adj": " followed by ", "with": " in the same sentence as ", "same": " in the same paragraph as "}
_AGGREGATES = {"sum": "total", "min": "least", "max": "greatest", "mean": "mean", "product": "product"}
_FUNCTIONS = {
    ("abs", 1): ("the absolute value of ", ""),
    ("floor", 1): ("", " rounded down"),
    ("ceil", 1): ("", " rounded up"),
    ("round", 1): ("", " rounded to a whole number"),
    ("round", 2): ("", " rounded to ", " decimal places"),
    ("sqrt", 1): ("the square root of ", ""),
    ("log", 1): ("the natural logarithm of ", ""),
    ("exp", 1): ("e to the power of ", ""),
    **{(unit, 2): (f"the number of whole {unit} from ", " to ", "") for unit in ("years", "months", "days")},
}


def plain(words: Words) -> str:
    return "".join(map(str, words))


def spaced(name: str) -> str:
    return name.replace("_", " ").strip() or name


def named(subject: Attribute | Relation) -> Term:
    return Term("name", spaced(subject.name), subject)


def chain(pieces: Iterable[Words], last: str = " and ", joint: str = ", ") -> Words:
    every = list(pieces)
    words: Words = []
    for at, piece in enumerate(every):
        words += [last if at == len(every) - 1 else joint] * bool(at) + piece
    return words


class English:
    def __init__(self, program: Program) -> None:
        self._program = program

    def attribute(self, node: s.Node) -> Attribute | None:
        return self._program.names.get(node.text) if isinstance(node, s.Name) else None

    def _relation(self, node: s.Node) -> Relation | None:
        return self._program.relation_names.get(node.name.text) if isinstance(node, s.Call) else None

    # ---- Conditions

    def points(self, node: s.Node) -> tuple[Point, ...]:
        """All of these must hold. A part that has parts of its own is set out under a lead-in."""
        return tuple(map(self._point, conjuncts(node)))

    def _point(self, node: s.Node) -> Point:
        match node:
            case s.And() | s.Complex():
                return Point(["all of these hold:"], self.points(node))
            case s.Or(parts):
                return Point(["at least one of these holds:"], tuple(map(self._point, parts)))
            case s.Not(s.Or(parts)):
                return Point(["none of these holds:"], tuple(map(self._point, parts)))
            case s.Not(s.And() | s.Complex() as inner):
                return Point(["these do not all hold together:"], self.points(inner))
        return Point(self.condition(node))

    def condition(self, node: s.Node, holds: bool = True) -> Words:
        """As part of one sentence."""
        match node:
            case s.Not(operand):
                return self.condition(operand, not holds)
            case s.And() | s.Complex() | s.Or():
                parts, word = (node.parts, " or ") if isinstance(node, s.Or) else (conjuncts(node), " and ")
                words = chain((_enclosed(self.condition(part), _is_compound(part)) for part in parts), word, word)
                return words if holds else ["it is not so that (", *words, ")"]
            case s.Selector(subject, operator, items):
                test = self.test(subject, operator if holds else OPPOSITE[operator], items)
                return [*self.amount(subject), " ", *test]
            case s.Comparison():
                return self._comparison(node, node.operator if holds else OPPOSITE[node.operator])
            case s.Has(subject, search):
                return [*self.amount(subject), " mentions " if holds else " does not mention ", *self._search(search)]
            case s.Handle(variable, pattern):
                return self._pattern(pattern, " has a record", [" (called ", *self.amount(variable), ")"])
            case s.Call() if self._relation(node):
                return self._pattern(node, " has a record" if holds else " has no record")
            case s.Truth(value):
                return ["always" if value == holds else "never"]
        attribute = self.attribute(node)
        if attribute and attribute.type == t.BOOLEAN:
            return [named(attribute), " is ", *self.value(s.Truth(holds))]
        if isinstance(node, s.Variable | s.Conditional | s.Call):  # It may be a truth or a number.
            return [*self._operand(node), " holds" if holds else " does not hold"]
        return [*self._operand(node), " is above 0" if holds else " is not above 0"]

    def _comparison(self, node: s.Comparison, operator: str) -> Words:
        left = self.attribute(node.left)
        if left and isinstance(node.right, s.Word | s.Truth | s.Unknown) and not self.attribute(node.right):
            return [named(left), " ", *self.test(node.left, operator, (node.right,))]
        typed = left or self.attribute(node.right)
        type_ = typed.type if typed else t.NUMBER
        verb = {"=": "is", "<>": "is not"}.get(operator) or f"is {relation_words(type_, operator)}"
        sides = (
            self.amount(side) if isinstance(side, s.Arithmetic) else self._operand(side)
            for side in (node.left, node.right)
        )
        return chain(sides, f" {verb} ")

    def test(self, subject: s.Node, operator: str, items: Sequence[s.Node]) -> Words:
        """What a selector or a cell says of its subject, such as "is at least good"."""
        attribute = self.attribute(subject)
        type_ = attribute.type if attribute else t.DATE if isinstance(items[0], s.Date) else t.NUMBER
        if operator not in ("=", "<>"):
            return [f"is {relation_words(type_, operator)} ", *self.value(items[0], attribute)]
        if list(items) == [s.Unknown()]:
            return ["is not known" if operator == "=" else "is known"]
        values = [self._item(item, attribute, type_) for item in items]
        is_many = isinstance(type_, t.Many)
        if operator == "=" or len(values) == 1:
            verbs = ("does not include ", "includes ") if is_many else ("is not ", "is ")
            return [verbs[operator == "="], *chain(values, " or ")]
        return ["includes neither " if is_many else "is neither ", *chain(values, " nor ", " nor ")]

    def _item(self, item: s.Node, attribute: Attribute | None, type_: t.Type) -> Words:
        if not isinstance(item, s.Range):
            choice = t.choice_of(type_)
            is_group = choice and isinstance(item, s.Word) and choice.is_group(choice.find(item.text))
            return [*self.value(item, attribute), *[" (of any kind)"] * bool(is_group)]
        low, high = (end and self.value(end, attribute) for end in (item.low, item.high))
        if low and high:
            return ["from ", *low, " up to but not including " if item.open_top else " to ", *high]
        operator = ">=" if low else "<" if item.open_top else "<="
        return [f"{relation_words(type_, operator)} ", *(low or high or [])]

    def _search(self, node: s.Node) -> Words:
        if isinstance(node, s.Not):
            return ["not ", *_enclosed(self._search(node.operand), not isinstance(node.operand, s.Text))]
        if not isinstance(node, s.And | s.Or | s.Proximity):
            return self.value(node)
        parts = (_enclosed(self._search(part), not isinstance(part, s.Text | s.Not)) for part in node.parts)
        if isinstance(node, s.Proximity):
            return chain(parts, _NEARNESS[node.operator], _NEARNESS[node.operator])
        return chain(parts, " or " if isinstance(node, s.Or) else " and ")

    def _pattern(self, node: s.Call, verb: str, aside: Sequence[str | Term] = ()) -> Words:
        relation = self._relation(node)
        assert relation is not None
        return [named(relation), verb, *aside, *self._fields(node.arguments, relation)]

    def _fields(self, arguments: Sequence[s.Node], relation: Relation | None, opening: str = " where ") -> Words:
        pairs = (
            (each.name.text, each.value)
            if isinstance(each, s.Named)
            else (relation.fields[at].name if relation else "", each)
            for at, each in enumerate(arguments)
        )
        stated = [[f"{spaced(name)} is ", *self.amount(value)] for name, value in pairs if value != s.Wildcard()]
        return [opening, *chain(stated)] if stated else []

    # ---- Values

    def value(self, node: s.Node, attribute: Attribute | None = None) -> Words:
        """A constant, as a value of the attribute."""
        choice = t.choice_of(attribute.type) if attribute else None
        if isinstance(node, s.Values):
            return chain(self.value(member, attribute) for member in node.members) or [Term("value", "nothing")]
        if choice and isinstance(node, s.Word) and (code := choice.find(node.text)) is not None:
            return [Term("value", spaced(choice.values[code]))]
        if isinstance(node, s.Text):
            return [Term("value", f"“{node.text}”")]
        unit = f" {attribute.unit}" if attribute and attribute.unit and isinstance(node, s.Number) else ""
        return [Term("value", node.text + unit if isinstance(node, s.Word) else render(node))]

    def amount(self, node: s.Node, owner: Attribute | None = None) -> Words:
        """An expression. It may be the value of `owner`."""
        if attribute := self.attribute(node):
            return [named(attribute)]
        match node:
            case s.Variable(name):
                return [Term("variable", spaced(name[0].upper() + name[1:]))]
            case s.Negative(operand):
                return [_SIGNS["-"], *self._operand(operand, True)]
            case s.Arithmetic(operands, operators):
                words: Words = []
                for sign, operand in zip(("", *operators), operands, strict=True):
                    is_tighter = (
                        isinstance(operand, s.Arithmetic) and operators[0] in "+-" and operand.operators[0] in "*/"
                    )
                    words += [f" {_SIGNS[sign]} "] if sign else []
                    words += self.amount(operand) if is_tighter else self._operand(operand, True)
                return words
            case s.Conditional(condition, then, otherwise):
                first = _enclosed(self.amount(then, owner), isinstance(then, s.Conditional))
                return [*first, " if ", *self.condition(condition), ", and otherwise ", *self.amount(otherwise, owner)]
            case s.Call() if not self._relation(node):
                return self._call(node)
        if isinstance(node, s.Literal):
            return self.value(node, owner)
        return ["whether ", *self.condition(node)]

    def _operand(self, node: s.Node, is_number: bool = False) -> Words:
        """In parentheses, unless it is one word. In a calculation a condition counts 1 or 0."""
        attribute = self.attribute(node)
        is_word = isinstance(node, s.Literal | s.Variable | s.Negative)
        is_condition = not (is_word or isinstance(node, s.Arithmetic | s.Conditional | s.Call)) or self._relation(node)
        if is_number and (is_condition or (attribute and attribute.type == t.BOOLEAN)):
            return ["(1 if ", *self.condition(node), ", else 0)"]
        return _enclosed(self.amount(node), not is_word and (is_number or not isinstance(node, s.Call)))

    def _call(self, node: s.Call) -> Words:
        name, (first, *others) = node.name.text.lower(), node.arguments
        if name == "certainty":
            return ["the certainty that (", *self.condition(first), ")"]
        if name == "count":
            return ["the number of ", *self._matches(first.condition if isinstance(first, s.Over) else first)]
        if isinstance(first, s.Over):
            return [
                f"the {_AGGREGATES.get(name, name)} of ",
                *self._operand(first.value),
                " over all ",
                *self._matches(first.condition),
            ]
        arguments = [self._operand(argument) for argument in node.arguments]
        if name in ("min", "max"):
            return [f"the {_AGGREGATES[name]} of ", *chain(arguments)]
        if (frame := _FUNCTIONS.get((name, 1 + len(others)))) is None:
            return [f"{node.name.text} of ", *chain(arguments)]
        return [word for lead, argument in zip(frame, [*arguments, []], strict=True) for word in (lead, *argument)]

    def _matches(self, condition: s.Node) -> Words:
        if isinstance(condition, s.Call) and (relation := self._relation(condition)):
            fields = self._fields(condition.arguments, relation, " (where ")
            return ["records of ", named(relation), *fields, *[")"] * bool(fields)]
        return ["ways in which (", *self.condition(condition), ")"]

    # ---- Conclusions, actions and tests

    def conclusion(self, node: s.Conclusion, override: bool = False) -> Words:
        """An override is neither added up nor weighed: it gives the value outright."""
        if isinstance(node.subject, s.Call):
            return self._pattern(node.subject, " has a record")
        attribute = self._program.attribute(node.subject.text)
        given = node.value or s.Truth(True)
        subject, value = named(attribute), self.amount(given, attribute)
        claim: Words = [subject, " includes " if attribute.is_many else " is ", *value]
        certainty: Words = [", with certainty ", *self.value(node.cf)] if node.cf else []
        if override:
            return claim + certainty
        if attribute.strategy is Strategy.SUM:
            return ["add ", *value, " to ", subject, *certainty]
        if attribute.strategy is Strategy.PRODUCT:
            return ["multiply ", subject, " by ", *value, *certainty]
        if attribute.strategy is Strategy.VOTE:
            weight: Words = [", with weight ", *self.amount(node.weight)] if node.weight else []
            return ["vote that ", *claim, *weight, *certainty]
        if node.cf and node.cf.text.startswith("-"):
            return ["count against “", *claim, "”, with strength ", Term("value", node.cf.text[1:])]
        return claim + certainty

    def action(self, node: s.Action) -> Words:
        subject = node.subject
        if subject is None:
            if node.verb == "halt":
                return ["stop"]
            name, value = node.changes[0].name, node.changes[0].value
            return ["set ", *self.amount(name), " to ", *self.amount(value, self.attribute(name))]
        if node.verb == "say":
            return ["say “", *self._message(subject), "”"]
        if isinstance(subject, s.Call):
            return ["add to " if node.verb == "assert" else "remove from ", *self._pattern(subject, " the record")]
        verb = "change" if node.verb == "modify" else "remove"
        return [f"{verb} the record ", *self.amount(subject), *self._fields(node.changes, None, " so that ")]

    def _message(self, node: s.Node) -> Words:
        operands = node.operands if isinstance(node, s.Arithmetic) else ()
        pieces = operands if any(isinstance(operand, s.Text) for operand in operands) else (node,)
        return chain(([piece.text] if isinstance(piece, s.Text) else self._operand(piece) for piece in pieces), "", "")

    def claim(self, node: s.Node) -> Words:
        """What a test gives or expects."""
        match node:
            case s.Claim(name, value, cf):
                certainty: Words = [", with certainty ", *self.value(cf)] if cf else []
                return [*self.amount(name), " is ", *self.value(value, self.attribute(name)), *certainty]
            case s.Needs(name, inputs):
                needed = chain(map(self.amount, inputs.members)) or ["nothing more"]
                return [*self.amount(name), " needs ", *needed]
            case s.Fired(rule, fired):
                return [f"the rule {rule.text} {'applies' if fired else 'does not apply'}"]
        return self.condition(node)


def _is_compound(node: s.Node) -> bool:
    """Whether its words could run into those of its neighbours."""
    is_list = isinstance(node, s.Selector) and len(node.items) > 1
    is_pattern = isinstance(node, s.Call) and sum(each != s.Wildcard() for each in node.arguments) > 1
    inner = (
        isinstance(node, s.Not)
        and not isinstance(node.operand, s.And | s.Or | s.Complex)
        and _is_compound(node.operand)
    )
    return is_list or is_pattern or inner or isinstance(node, s.And | s.Or | s.Complex | s.Has)


def _enclosed(words: Words, is_needed: bool) -> Words:
    return ["(", *words, ")"] if is_needed else words
