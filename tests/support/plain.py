"""A slow, plain evaluator that follows the language reference, in exact fractions.

It reads the syntax tree, and shares nothing with the checker or the performer. It expects well-formed
programs with names and values spelt as declared.
"""

import datetime
import math
import operator
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from rulewright.errors import Source
from rulewright.language import syntax as s
from rulewright.language.parser import parse

COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class UnspecifiedError(Exception):
    """The answer rests on how sure an unknown conclusion might turn out, which this evaluator does not model."""


class Known(NamedTuple):
    """A value, or None for unknown. A certainty of None is not modelled."""

    value: object
    certainty: object = 1
    rules: tuple = ()
    members: dict | None = None


def least(certainties):
    certainties = list(certainties)
    return None if None in certainties else min(certainties, default=1)


def number(node, otherwise=1):
    return otherwise if node is None else Fraction(node.text)


def flatten(choices, above=()):
    for choice in choices:
        yield choice.value.text, above
        yield from flatten(choice.children, (*above, choice.value.text))


class Plain:
    def __init__(self, text, case):
        self.statements = parse(Source("plain", text))
        self.declared = {n.name.text: n for n in self.statements if isinstance(n, s.Input | s.Concluded | s.Let)}
        self.case, self.memo, self.supports = case, {}, {}

    def __getitem__(self, name):
        if name not in self.memo:
            node = self.declared[name]
            if isinstance(node, s.Let):
                self.memo[name] = self.evaluate(node.definition)
            else:
                self.memo[name] = self.given(node) if isinstance(node, s.Input) else self.conclude(node)
        return self.memo[name]

    def given(self, node):
        value, certainty = self.case.get(node.name.text, (None, 1))
        if value is None or (node.when and self.truth(node.when).value is False):
            return Known(None)
        certainty = Fraction(str(certainty))
        if isinstance(value, list):
            return Known(value, certainty, members={member: Known(True, certainty) for member in value})
        return Known(Fraction(str(value)) if type(value) in (int, float) else value, certainty)

    def ancestors(self, name):
        type_ = getattr(self.declared[name], "type", None)
        return dict(flatten(type_.choices)) if isinstance(type_, s.ChoiceType) else {}

    # ---- Expressions

    def truth(self, node):
        found = self.evaluate(node)
        return found if found.value is None else Known(found.value > 0, found.certainty)

    def operand(self, node):
        """A false condition has no degree, so as an operand it is certain."""
        declared = self.declared.get(node.text) if isinstance(node, s.Name) else None
        if isinstance(declared, s.Let):
            return self.operand(declared.definition)
        found = self.evaluate(node)
        return Known(False) if found.value is False and declared is None else found

    def evaluate(self, node):
        match node:
            case s.Name(text) if text in self.declared:
                return self[text]
            case s.Name(text):
                return Known(text)
            case s.Number(text):
                return Known(Fraction(text))
            case s.Date(text):
                return Known(datetime.date.fromisoformat(text))
            case s.Truth(value):
                return Known(value)
            case s.Values(members):
                return Known([member.text for member in members])
            case s.And(parts) | s.Complex(parts):
                truths = [self.truth(part) for part in parts]
                values = [truth.value for truth in truths]
                return Known(
                    False if False in values else None if None in values else True, least(t.certainty for t in truths)
                )
            case s.Or(parts):
                return either([self.truth(part) for part in parts])
            case s.Not(operand):
                value = self.truth(operand).value
                return Known(None if value is None else not value)
            case s.Selector():
                return self.selector(node)
            case s.Comparison(left, symbol, right):
                return self.strict(COMPARISONS[symbol], left, right)
            case s.Negative(operand):
                return self.strict(operator.neg, operand)
            case s.Arithmetic(operands, symbols):

                def calculate(result, *rest):
                    for symbol, value in zip(symbols, rest, strict=True):
                        if symbol == "/" and value == 0:
                            return None
                        result = ARITHMETIC[symbol](Fraction(result), value)
                    return result

                return self.strict(calculate, *operands)
            case s.Conditional(condition, then, otherwise):
                truth = self.truth(condition)
                if truth.value is None:
                    return Known(None, None)
                branch = self.operand(then if truth.value else otherwise)
                return Known(branch.value, least([branch.certainty, truth.certainty if truth.value else 1]))
            case s.Call(s.Name("certainty"), (s.Comparison(name, _, value),)):
                truth, wanted = self.selector(s.Selector(name, "=", (value,))), self.evaluate(value).value
                if truth.value:
                    return Known(specified(truth.certainty))
                if name.text in self.supports:
                    return Known(self.supports[name.text].get(wanted, 0))
                return Known(None if truth.value is None else 0)
            case s.Call(name, arguments):
                return self.strict(FUNCTIONS[name.text], *arguments)
        raise NotImplementedError(node)

    def strict(self, function, *nodes):
        found = [self.operand(node) for node in nodes]
        values = [each.value for each in found]
        return Known(None if None in values else function(*values), least(each.certainty for each in found))

    def selector(self, node):
        found, above = self.operand(node.subject), self.ancestors(node.subject.text)
        rank = list(above).index if above else lambda value: value

        def within(value, item):
            if isinstance(item, s.Range):
                low, high = (end and rank(self.evaluate(end).value) for end in (item.low, item.high))
                top = high is None or (rank(value) < high if item.open_top else rank(value) <= high)
                return top and (low is None or rank(value) >= low)
            other = self.evaluate(item).value
            if node.operator not in ("=", "<>"):
                return COMPARISONS[node.operator](rank(value), rank(other))
            if value == other or other in above.get(value, ()):
                return True
            return None if value in above.get(other, ()) else False

        items = [item for item in node.items if not isinstance(item, s.Unknown)]
        if found.value is None:
            result = Known(True) if len(items) < len(node.items) else Known(None, found.certainty)
        elif found.members is not None:
            result = either([member for value, member in found.members.items() if any(within(value, i) for i in items)])
        else:
            result = Known(either([Known(within(found.value, item)) for item in items]).value, found.certainty)
        if node.operator == "<>":
            return Known(None if result.value is None else not result.value, found.certainty)
        return result

    # ---- Conclusions

    def conclude(self, node):
        strategy = node.by.text if node.by else "first"
        overrides, ordinary = [], []
        for rule in self.statements:
            for conclusion in rule.conclusions if isinstance(rule, s.Rule) else ():
                if conclusion.subject.text == node.name.text:
                    firing = self.fire(rule, conclusion, strategy == "mycin" and not rule.override)
                    if firing.state is not False and (firing.state or rule.override or not node.skip):
                        (overrides if rule.override else ordinary).append(firing)
        is_boolean = isinstance(node.type, s.PlainType) and node.type.name.text == "boolean"
        default = Known({"sum": 0, "product": 1}.get(strategy, False if is_boolean else None))
        if node.default:
            default = Known(self.evaluate(node.default.value).value, number(node.default.cf))
        if isinstance(node.type, s.ChoiceType) and node.type.many:
            result = first(overrides, self.collect(node, strategy, ordinary, default))
            if result.value is not None and result.members is None:
                result = result._replace(members={value: Known(True, result.certainty) for value in result.value})
        elif strategy == "first":
            result = first(overrides + ordinary, default)
        elif strategy in ("sum", "product"):
            result = first(overrides, accumulate(strategy, ordinary, default))
        else:
            result = first(overrides, self.weigh(node, strategy, ordinary, default))
        return Known(None, None) if result.value is None else result

    def fire(self, rule, conclusion, has_cutoff):
        truth, cf = self.truth(rule.condition), number(conclusion.cf)
        value = self.evaluate(conclusion.value).value if conclusion.value else True
        weight = self.evaluate(conclusion.weight).value if conclusion.weight else 1
        state = truth.value
        if state and has_cutoff and specified(truth.certainty) <= Fraction(1, 5):
            state = False
        if state and (value is None or weight is None):
            state = None
        return Firing(
            rule.name.text, state, value, cf, None if truth.certainty is None else cf * truth.certainty, weight
        )

    def weigh(self, node, strategy, firings, default):
        values = list(self.ancestors(node.name.text)) or [True, False]
        threshold, true = number(node.threshold, 0), [firing for firing in firings if firing.state]
        totals = {value: support(strategy, [f for f in true if f.value == value]) for value in values}
        supports = self.supports[node.name.text] = shares(totals) if strategy == "vote" else totals
        winner = max(values, key=totals.get)
        if bool(true) if strategy == "vote" else totals[winner] > threshold:
            return Known(winner, supports[winner], tuple(firing.rule for firing in true if firing.value == winner))
        rivals = [value for value in values if strategy == "vote" or value != default.value]
        if any(could_gain(strategy, [f for f in firings if f.value == value], threshold) for value in rivals):
            return Known(None)
        return default

    def collect(self, node, strategy, firings, default):
        threshold, members, could_change = number(node.threshold, 0), {}, False
        for value in self.ancestors(node.name.text):
            own = [firing for firing in firings if value == firing.value]
            total, gain = support(strategy, [f for f in own if f.state]), could_gain(strategy, own, threshold)
            could_change |= gain
            if total > threshold:
                members[value] = Known(True, total)
            elif gain and strategy == "first":
                members[value] = Known(None, None)
        held = [value for value, member in members.items() if member.value]
        if not held:
            return Known(None) if could_change else default
        rules = tuple(firing.rule for firing in firings if firing.state and firing.value in held)
        return Known(held, least(members[value].certainty for value in held), rules, members)


class Firing(NamedTuple):
    rule: str
    state: bool | None
    value: object
    cf: Fraction
    strength: Fraction | None
    weight: Fraction | None


def specified(certainty):
    if certainty is None:
        raise UnspecifiedError
    return certainty


def either(truths):
    if true := [truth.certainty for truth in truths if truth.value]:
        return Known(True, None if None in true else max(true))
    undecided = [truth.certainty for truth in truths if truth.value is None]
    return Known(None, least(undecided)) if undecided else Known(False)


def first(firings, otherwise):
    could_win = []
    for firing in firings:
        could_win.append(Known(firing.value, firing.strength, (firing.rule,)))
        if firing.state:
            break
    else:
        could_win.append(otherwise)
    if any(option.value is None or option.value != could_win[0].value for option in could_win):
        return Known(None)
    return could_win[-1]._replace(certainty=least(option.certainty for option in could_win))


def accumulate(strategy, firings, default):
    if not firings:
        return default
    if not all(firing.state for firing in firings):
        return Known(None)
    total = (sum if strategy == "sum" else math.prod)(firing.value for firing in firings)
    return Known(total, least(firing.strength for firing in firings), tuple(firing.rule for firing in firings))


def support(strategy, true):
    strengths = [specified(firing.strength) for firing in true]
    if strategy == "vote":
        return sum(firing.weight * firing.strength for firing in true)
    if strategy in ("first", "max"):
        return max(strengths[:1] if strategy == "first" else strengths, default=0)
    belief, disbelief = (1 - math.prod(1 - abs(x) for x in strengths if (x < 0) == side) for side in (False, True))
    return 0 if belief == disbelief else (belief - disbelief) / (1 - min(belief, disbelief))


def could_gain(strategy, firings, threshold):
    if all(firing.state for firing in firings):
        return False
    hoped = [firing if firing.state else firing._replace(strength=max(firing.cf, 0)) for firing in firings]
    return strategy in ("vote", "first") or support(strategy, hoped) > threshold


def shares(totals):
    floor = min(0, *totals.values())
    whole = sum(total - floor for total in totals.values())
    return {
        value: Fraction(total - floor) / whole if whole else Fraction(1, len(totals)) for value, total in totals.items()
    }


def months(start, end):
    if end < start:
        return -months(end, start)
    return (end.year - start.year) * 12 + end.month - start.month - (end.day < start.day)


def round_half_away(value, places=0):
    scale = Fraction(10) ** int(places)
    return (-1 if value < 0 else 1) * math.floor(abs(value) * scale + Fraction(1, 2)) / scale


FUNCTIONS = {
    "abs": abs,
    "min": lambda *values: reduce(min, values),
    "max": lambda *values: reduce(max, values),
    "floor": math.floor,
    "ceil": math.ceil,
    "round": round_half_away,
    "days": lambda start, end: (end - start).days,
    "months": months,
    "years": lambda start, end: int(Fraction(months(start, end), 12)),
}
