"""Checks conditions and expressions: resolves their words and gives each part a type."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from rulewright.errors import SlipError, nearest
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.literals import Located, constant
from rulewright.knowledge.program import Attribute
from rulewright.knowledge.searches import check_search
from rulewright.knowledge.selectors import check_selector, unordered
from rulewright.knowledge.types import unbounded
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.language.spelling import Lexicon, fold, quote

MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_ABOVE_ZERO = {t.Number: (e.Interval(0.0, None, True),), t.Integer: (e.Interval(1),)}


class AlreadyReportedError(Exception):
    """The statement uses a declaration that has a mistake of its own."""


class Scope:
    """The names that an expression may use. A name whose declaration is faulty maps to False."""

    def __init__(self, names: Lexicon[Attribute | bool]) -> None:
        self._names = names

    # ---- Words

    def _lookup(self, name: s.Name) -> Attribute | None:
        found = self._names.exact.get(name.text)
        if found is None:
            with Located(name):
                found = self._names.get(name.text)
        if isinstance(found, bool):
            raise AlreadyReportedError
        return found

    def attribute(self, name: s.Name) -> Attribute:
        found = self._lookup(name)
        if found is None:
            close = nearest(name.text, self._names.exact)
            hint = f"did you mean {close}?" if close else "declare it with input, derived, goal or let"
            raise SlipError(f"there is no attribute {quote(name.text[:200])}", hint, name.span)
        return found

    def _reference(self, name: s.Name) -> e.Reference:
        attribute = self.attribute(name)
        return e.Reference(attribute.type, name, attribute.index)

    def is_literal(self, node: s.Node) -> bool:
        if isinstance(node, s.Name):
            return not node.quoted and self._lookup(node) is None
        return isinstance(node, s.Literal)

    def _refuse_double_meaning(self, node: s.Node, type_: t.Type, owner: str) -> None:
        choice = t.choice_of(type_)
        if choice and isinstance(node, s.Name) and not node.quoted and choice.lexicon.get(node.text) is not None:
            raise SlipError(
                f"{node.text} could be the attribute or a value of {owner}",
                f'write `{node.text}` for the attribute, or "{node.text}" for the value',
                node.span,
            )

    def _refuse_misspelt_attribute(self, node: s.Node, type_: t.Type) -> None:
        """A word where no word can be a value was meant as an attribute."""
        if not isinstance(node, s.Name) or isinstance(type_, t.Choice | t.Many | t.Text):
            return
        if not (isinstance(type_, t.Boolean) and fold(node.text) in ("yes", "no")):
            self.attribute(node)

    def _refuse_hyphenated(self, node: s.Arithmetic, type_: t.Type | None = None) -> None:
        """Outside a selector `a-b` subtracts, so it is refused where it could be read as `a_b`."""
        choice = t.choice_of(type_) if type_ else None
        words: list[str] = []
        for (left, right), operator in zip(pairwise(node.operands), node.operators, strict=True):
            before, after = _edge_word(left, -1), _edge_word(right, 0)
            if not (before and after and operator == "-" and after.span[0] - before.span[1] == 1):
                words = []
                continue
            words = [*(words[-8:] or [before.text]), after.text]
            for start in range(len(words) - 1):
                joined = "_".join(words[start:])
                if self._names.get(joined) is not None or (choice and choice.lexicon.get(joined) is not None):
                    hyphenated = "-".join(words[start:])
                    hint = f"write {joined}, or put spaces around the minus"
                    span = (after.span[1] - len(hyphenated), after.span[1])
                    raise SlipError(f"{hyphenated} could be a name or a subtraction", hint, span)

    # ---- Expressions of a wanted type

    def condition(self, node: s.Node) -> e.Expression:
        checked = self.expression(node)
        if isinstance(checked.type, t.Boolean):
            return checked
        if isinstance(checked.type, t.Numeric):
            return e.Test(t.BOOLEAN, node, checked, intervals=_ABOVE_ZERO[type(checked.type)])
        hint = f"test it, as in [{render(node)} = ...]" if isinstance(node, s.Name) else ""
        raise SlipError(f"{render(node)} is {checked.type.describe()}, not a condition", hint, node.span)

    def number(self, node: s.Node) -> e.Expression:
        return self._as_number(self.expression(node))

    def _as_number(self, checked: e.Expression) -> e.Expression:
        if isinstance(checked.type, t.Boolean):
            return e.Conversion(t.Integer(0, 1), checked.syntax, checked)
        if isinstance(checked.type, t.Numeric):
            return checked
        hint = "use years(from, to), months(from, to) or days(from, to)" * isinstance(checked.type, t.Date)
        node = checked.syntax
        raise SlipError(f"{render(node)} is {checked.type.describe()}, not a number", hint, node.span)

    def amount(self, node: s.Node, type_: t.Type, owner: str) -> e.Expression:
        """An expression whose value `owner` can hold."""
        if self.is_literal(node):
            self._refuse_misspelt_attribute(node, type_)
            return e.Constant(type_, node, constant(node, type_, owner))
        self._refuse_double_meaning(node, type_, owner)
        if isinstance(node, s.Arithmetic):
            self._refuse_hyphenated(node, type_)
        if isinstance(node, s.Conditional) and not isinstance(type_, t.Many):
            branches = (self.amount(branch, type_, owner) for branch in (node.then, node.otherwise))
            return e.Conditional(unbounded(type_), node, (self.condition(node.condition), *branches))
        return self._convert(self.expression(node), type_, owner)

    def _convert(self, checked: e.Expression, type_: t.Type, owner: str) -> e.Expression:
        node, found = checked.syntax, checked.type
        if isinstance(type_, t.Numeric) and isinstance(found, t.Numeric | t.Boolean):
            if isinstance(type_, t.Number):
                return as_real(self._as_number(checked))
            if not isinstance(found, t.Number):
                return self._as_number(checked)
            hint = "use round, floor or ceil, or declare it as a number"
            raise SlipError(f"{owner} is a whole number, but {render(node)} may not be", hint, node.span)
        if found == type_ or (isinstance(found, t.Text) and isinstance(type_, t.Text)):
            return checked
        if isinstance(found, t.Choice) and isinstance(type_, t.Choice | t.Text):
            with Located(node):
                return e.Conversion(type_, node, checked, tuple(type_.read(v, owner) for v in found.values))
        raise SlipError(f"{owner} must be {type_.describe()}, but {render(node)} is {found.describe()}", "", node.span)

    # ---- Expressions of any type

    def expression(self, node: s.Node) -> e.Expression:
        match node:
            case s.Selector(subject, operator, items):
                return self._selector(node, subject, operator, items)
            case s.Name():
                return self._reference(node)
            case s.Complex(parts) | s.And(parts):
                return e.Conjunction(t.BOOLEAN, node, tuple(map(self._operand, parts)))
            case s.Comparison():
                return self._comparison(node)
            case s.Or(parts):
                return e.Disjunction(t.BOOLEAN, node, tuple(map(self._operand, parts)))
            case s.Not(operand):
                return e.Negation(t.BOOLEAN, node, self._operand(operand))
            case s.Number(text):
                digits = text.lstrip("-")
                whole = digits.isdigit() and len(digits) < 20 and t.SMALLEST_INTEGER <= int(text) <= t.LARGEST_INTEGER
                return _literal(node, t.Integer(int(text), int(text)) if whole else t.NUMBER)
            case s.Truth():
                return _literal(node, t.BOOLEAN)
            case s.Date():
                return _literal(node, t.DATE)
            case s.Text():
                return _literal(node, t.SYMBOL)
            case s.Arithmetic(operands, operators):
                self._refuse_hyphenated(node)
                return _arithmetic(node, [self.number(operand) for operand in operands], operators)
            case s.Negative(operand):
                return _arithmetic(node, [e.Constant(t.Integer(0, 0), node, 0), self.number(operand)], ("-",))
            case s.Conditional(condition, then, otherwise):
                branches = self._alike([then, otherwise])
                return e.Conditional(unbounded(branches[0].type), node, (self.condition(condition), *branches))
            case s.Call():
                return self._call(node)
            case s.Has(subject, search):
                return self._has(node, subject, search)
            case s.Unknown():
                raise SlipError("unknown can only be tested for", "write [name = unknown]", node.span)
        raise SlipError(f"{render(node)} cannot stand here", "", node.span)

    def _operand(self, node: s.Node) -> e.Expression:
        if isinstance(node, s.Number):
            hint = "to allow several values, write [name = 1, 2]"
            raise SlipError(f"the number {node.text} is not a condition", hint, node.span)
        return self.condition(node)

    def _selector(self, node: s.Node, subject: s.Node, operator: str, items: tuple[s.Node, ...]) -> e.Test:
        checked = self.expression(subject)
        try:
            return check_selector(node, checked, _owner(subject), operator, items)
        except SlipError as slip:
            for item in items:
                if isinstance(item, s.Name) and item.span == slip.span and self._names.get(item.text):
                    slip.hint = "a selector holds only values; to compare attributes, leave out the brackets"
            raise

    def _comparison(self, node: s.Comparison) -> e.Expression:
        left, operator, right = node.left, node.operator, node.right
        if self.is_literal(left) and not self.is_literal(right):
            left, operator, right = right, MIRRORED[operator], left
        if isinstance(left, s.Name) and self.is_literal(left):
            self.attribute(left)
        first, owner = self.expression(left), _owner(left)
        if self.is_literal(right):
            self._refuse_misspelt_attribute(right, first.type)
            if not (isinstance(right, s.Number) and isinstance(first.type, t.Boolean)):
                # A computed integer's range only guides overflow checks; no constant is a mistake there.
                subject = first if isinstance(first, e.Reference | e.Variable) else _widened(first)
                return check_selector(node, subject, owner, operator, (right,))
        self._refuse_double_meaning(right, first.type, owner)
        if isinstance(right, s.Arithmetic):
            self._refuse_hyphenated(right, first.type)
        if isinstance(right, s.Conditional) and isinstance(first.type, t.Choice):
            second = self.amount(right, first.type, owner)
        else:
            second = self.expression(right)
        self._refuse_double_meaning(left, second.type, _owner(right))
        first, second = self._comparable(node, first, second)
        if operator not in ("=", "<>") and not t.is_ordered(first.type):
            raise unordered(owner, first.type, node)
        return e.Comparison(t.BOOLEAN, node, (first, second), operator)

    def _comparable(self, node: s.Node, first: e.Expression, second: e.Expression) -> Sequence[e.Expression]:
        a, b = first.type, second.type
        if isinstance(a, t.Numeric | t.Boolean) and isinstance(b, t.Numeric | t.Boolean):
            return _numbers([self._as_number(first), self._as_number(second)])
        if (a == b and not isinstance(a, t.Many)) or (isinstance(a, t.Text) and isinstance(b, t.Text)):
            return first, second
        if isinstance(a, t.Choice) and isinstance(b, t.Choice) and not (a.parents or b.parents):
            table = tuple(-1 if (code := a.lexicon.get(value)) is None else code for value in b.values)
            if max(table) >= 0:
                shared = t.Choice(a.values)
                return e.Conversion(shared, first.syntax, first), e.Conversion(shared, second.syntax, second, table)
        if {type(a), type(b)} in ({t.Choice, t.Symbol}, {t.Choice, t.Text}):
            return [self._convert(side, t.SYMBOL, "this") for side in (first, second)]
        left, right = (f"{render(side.syntax)} is {side.type.describe()}" for side in (first, second))
        raise SlipError(f"these cannot be compared: {left}, and {right}", "", node.span)

    def _alike(self, nodes: Sequence[s.Node]) -> list[e.Expression]:
        """Expressions brought to one type. A bare value takes the type of the others."""
        typed = {at: self.expression(node) for at, node in enumerate(nodes) if not self.is_literal(node)}
        model = next(iter(typed.values()), None)
        if model and isinstance(model.type, t.Choice):
            return [typed[at] if at in typed and typed[at].type == model.type
                    else self.amount(node, model.type, _owner(model.syntax))
                    for at, node in enumerate(nodes)]  # fmt: skip
        parts = [typed.get(at) or self.expression(node) for at, node in enumerate(nodes)]
        if any(isinstance(part.type, t.Numeric) for part in parts):
            return _numbers([self._as_number(part) for part in parts])
        if isinstance(parts[0].type, t.Many):
            raise SlipError("a many attribute can only be tested here", "use a selector", nodes[0].span)
        return [self._convert(part, parts[0].type, "each of these") for part in parts]

    def _has(self, node: s.Has, subject: s.Node, search: s.Node) -> e.Has:
        checked = self.expression(subject)
        if not isinstance(checked.type, t.Text):
            raise SlipError(f"{render(subject)} is not text", "only text can be searched with has", subject.span)
        check_search(search)
        return e.Has(t.BOOLEAN, node, checked, search)

    # ---- Functions

    def _call(self, node: s.Call) -> e.Expression:
        name, arguments = fold(node.name.text), node.arguments
        fewest, most, usage = FUNCTIONS[name]
        if not fewest <= len(arguments) <= most:
            raise SlipError(f"{name} has the wrong number of arguments", f"write {usage}", node.span)
        if name == "certainty":
            return self._certainty(node)
        if name in ("years", "months", "days"):
            dates = tuple(self.amount(argument, t.DATE, f"an argument of {name}") for argument in arguments)
            return e.Function(t.Integer(-(10**7), 10**7), node, dates, name)
        if name in ("min", "max"):
            parts = self._alike(arguments)
            if isinstance(parts[0].type, t.Boolean):
                parts = [self._as_number(part) for part in parts]
            if not t.is_ordered(parts[0].type):
                raise unordered(render(arguments[0]), parts[0].type, node)
            return e.Function(unbounded(parts[0].type), node, tuple(parts), name)
        number = self.number(arguments[0])
        if name == "abs":
            return e.Function(unbounded(number.type), node, (number,), name)
        if name in ("sqrt", "log", "exp"):
            return e.Function(t.NUMBER, node, (as_real(number),), name)
        if len(arguments) == 1:
            return number if isinstance(number.type, t.Integer) else e.Function(t.INTEGER, node, (number,), name)
        places = constant(arguments[1], t.Integer(-15, 15), "the number of places")
        return e.Function(t.NUMBER, node, (as_real(number), e.Constant(t.INTEGER, arguments[1], places)), name)

    def _certainty(self, node: s.Call) -> e.Certainty:
        match node.arguments[0]:
            case s.Comparison(s.Name() as name, "=", value) | s.Selector(s.Name() as name, "=", (value,)):
                pass
            case s.Name() as name if isinstance(self.attribute(name).type, t.Boolean):
                value = s.Truth(True)
            case _:
                raise SlipError(
                    "certainty takes one attribute and one value", "write certainty(name = value)", node.span
                )
        attribute = self.attribute(name)
        held = constant(value, t.choice_of(attribute.type) or attribute.type, attribute.name)
        test = check_selector(node.arguments[0], self._reference(name), attribute.name, "=", (value,))
        return e.Certainty(t.NUMBER, node, test, attribute.index, held)


FUNCTIONS = {
    **{name: (1, 1, f"{name}(x)") for name in ("abs", "floor", "ceil", "sqrt", "log", "exp")},
    **{name: (2, 10**6, f"{name}(x, y, ...)") for name in ("min", "max")},
    **{name: (2, 2, f"{name}(from, to)") for name in ("years", "months", "days")},
    "round": (1, 2, "round(x) or round(x, places)"),
    "certainty": (1, 1, "certainty(name = value)"),
}


def as_real(number: e.Expression) -> e.Expression:
    return number if isinstance(number.type, t.Number) else e.Conversion(t.NUMBER, number.syntax, number)


def _numbers(parts: list[e.Expression]) -> list[e.Expression]:
    whole = all(isinstance(part.type, t.Integer) for part in parts)
    return parts if whole else [as_real(part) for part in parts]


def _arithmetic(node: s.Node, parts: list[e.Expression], operators: tuple[str, ...]) -> e.Arithmetic:
    parts = [as_real(part) for part in parts] if "/" in operators else _numbers(parts)
    if isinstance(parts[0].type, t.Number):
        return e.Arithmetic(t.NUMBER, node, tuple(parts), operators)
    # Where the operands' ranges rule out overflow, the performer need not check for it.
    sizes = [max(1, *map(abs, part.type.limits)) for part in parts if isinstance(part.type, t.Integer)]
    size = sizes[0]
    for other in sizes[1:]:
        size = min(size * other if operators[0] == "*" else size + other, t.LARGEST_INTEGER + 1)
    return e.Arithmetic(
        t.Integer(-size, size) if size <= t.LARGEST_INTEGER else t.INTEGER, node, tuple(parts), operators
    )


def _literal(node: s.Node, type_: t.Type) -> e.Constant:
    return e.Constant(type_, node, constant(node, type_, "this"))


def _widened(checked: e.Expression) -> e.Expression:
    type_ = unbounded(checked.type)
    return checked if type_ == checked.type else e.Conversion(type_, checked.syntax, checked)


def _owner(node: s.Node) -> str:
    return node.text if isinstance(node, s.Name) else render(node)


def _edge_word(node: s.Node, side: int) -> s.Name | s.Number | None:
    """The word at one end of an operand, as `b` is the last of `a * b`."""
    if isinstance(node, s.Arithmetic):
        node = node.operands[side]
    return node if isinstance(node, s.Number) or (isinstance(node, s.Name) and not node.quoted) else None
