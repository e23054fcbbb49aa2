"""Values, tests and rules in words."""

from __future__ import annotations

from rulewright.errors import listing
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.conditions import MIRRORED
from rulewright.knowledge.program import Attribute, Clause, Rule, Strategy
from rulewright.knowledge.relations import Fact, Production, Relation, spell_field
from rulewright.language import syntax as s
from rulewright.language.printer import render, render_conclusion, render_item

_ORDER = {"<": "below", "<=": "at most", ">": "above", ">=": "at least"}
_DATE_ORDER = {"<": "before", "<=": "on or before", ">": "after", ">=": "on or after"}
_STRATEGIES = {
    Strategy.FIRST: "The first rule that applies decides.",
    Strategy.SUM: "The amounts of all the rules that apply are added up.",
    Strategy.PRODUCT: "The amounts of all the rules that apply are multiplied.",
    Strategy.MAX: "The value with the most certain rule wins.",
    Strategy.NOISY_OR: "Rules that agree strengthen each other, and the best-supported value wins.",
    Strategy.MYCIN: "Evidence for and against each value is weighed, and the best-supported value wins.",
    Strategy.VOTE: "The rules that apply vote, and the value with the highest total wins.",
}
OPPOSITE = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def value_words(value: object, unit: str | None = None) -> str:
    if isinstance(value, float) and len(t.spell(value)) > 12 and abs(value) < 1e9:
        short = float(f"{value:.12g}" if abs(value) >= 1e4 else f"{value:.6g}")
        words = t.spell(short) if short == value else f"about {t.spell(short)}"
    else:
        words = t.spell(value)
    if len(words) > 60 and isinstance(value, str):
        words = " ".join(words[:57].split()) + "..."
    return f"{words} {unit}" if unit and value is not None else words


def alternatives(words: list[str], most: int = 12) -> str:
    return " or ".join(words[:most]) + f" or {len(words) - most} more" * (len(words) > most)


def certainty_words(certainty: float) -> str:
    """Two places, unless they would make a doubt look like certainty or a hint like nothing."""
    rounded = f"{certainty:.2f}"
    return f"{certainty:.4g}" if certainty not in (0, 1) and rounded in ("0.00", "1.00", "-0.00") else rounded


def subject_words(node: e.Expression) -> str:
    """A variable that the checker made for a field goes by that field's name."""
    words = render(node.syntax)
    return words[1:].partition("·")[0] if isinstance(node.syntax, s.Variable) and "·" in words else words


def rule_words(rule: Rule | Production) -> str:
    """A rule by its name or, if it has none, by what it says."""
    if rule.syntax.name:
        return f"rule {rule.name}"
    condition = render(rule.syntax.condition)
    opening = "if" if isinstance(rule, Rule) else "when"
    return f'rule "{opening} {condition if len(condition) <= 60 else condition[:57] + "..."}"'


def fact_words(relation: Relation, fact: Fact) -> str:
    """Nobody remembers the order of more than three fields, so those are named."""
    if len(fact) <= 3:
        return relation.spell(fact)
    named = zip(relation.fields, relation.show(fact), strict=True)
    fields = ", ".join(f"{render(s.Name(field.name))}: {spell_field(value)}" for field, value in named)
    return f"{render(s.Name(relation.name))}({fields})"


def clause_words(clause: Clause) -> str:
    return f"if {render(clause.rule.syntax.condition)} then {render_conclusion(clause.syntax)}"


def strategy_words(attribute: Attribute) -> str:
    """How the rules about an attribute give it its value, and what it is if they do not."""
    sentences = [_STRATEGIES[attribute.strategy]]
    if attribute.is_many:
        sentences = ["It collects every value that a rule supports."]
    if attribute.overrides:
        sentences.append("Overriding rules come before all others.")
    if attribute.threshold is not None:
        sentences.append(f"A value needs support above {t.spell(attribute.threshold)}.")
    if attribute.skip:
        sentences.append("A rule that cannot be decided, for want of an answer, is passed over.")
    default = None if attribute.default is None else attribute.type.show(attribute.default)
    otherwise = value_words(default, attribute.unit).replace("_", " ")
    otherwise += f", with certainty {t.spell(attribute.default_cf)}" * (attribute.default_cf != 1)
    return " ".join([*sentences, f"If no rule gives it a value, it is {otherwise}."])


def relation_words(type_: t.Type, operator: str) -> str:
    orders = _DATE_ORDER if isinstance(type_, t.Date) else _ORDER
    return {"=": "equal to", "<>": "not equal to", **orders}[operator]


def wording(test: e.Test) -> tuple[str, tuple[s.Node, ...]]:
    """The operator and the values as the author wrote them."""
    node = test.syntax
    if isinstance(node, s.Selector) and node is not test.operand.syntax:
        return node.operator, node.items
    if isinstance(node, s.Comparison) and node is not test.operand.syntax:
        # A variable's syntax is that of the place where it was bound.
        is_variable = isinstance(node.left, s.Variable) and any(e.variables(test.operand))
        is_left = test.operand.syntax is node.left or is_variable
        return (node.operator, (node.right,)) if is_left else (MIRRORED[node.operator], (node.left,))
    return ">", (s.Number("0"),)


def test_words(test: e.Test, passed: bool, value: object) -> str:
    """How a known value stands to a test, such as "within good..excellent". Empty if it goes without saying."""
    operator, items = wording(test)
    operator = operator if passed else OPPOSITE[operator]
    words = [item.text if isinstance(item, s.Text) else render_item(item) for item in items]
    if operator not in ("=", "<>"):
        return f"{relation_words(test.operand.type, operator)} {words[0]}"
    inside = operator == "="
    if isinstance(test.operand.type, t.Many):
        return f"{'with' if inside else 'without'} {alternatives(words)}"
    if len(items) > 1:
        return f"{'one' if inside else 'none'} of: {listing(words)}"
    if isinstance(items[0], s.Range):
        return f"{'within' if inside else 'outside'} {words[0]}"
    if not inside:
        return f"not {words[0]}"
    type_ = test.operand.type
    return f"a kind of {words[0]}" if isinstance(type_, t.Choice) and type_.find(words[0]) != type_.find(value) else ""
