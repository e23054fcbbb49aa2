"""A change to one statement, and the attributes as they would be after it, without loading any text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from rulewright.explain.phrases import rule_words
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.declarations import declare
from rulewright.knowledge.patterns import PatternScope
from rulewright.knowledge.program import Attribute, Clause, Program, Rule
from rulewright.knowledge.rules import check_clauses
from rulewright.language import syntax as s
from rulewright.language.printer import render, render_conclusion
from rulewright.language.spelling import Lexicon, fold, is_bare
from rulewright.learners.operators import Operator, Variant, written

Owner = Rule | Attribute
"""What a change is made to: a rule, a `let`, or the declaration of what is concluded."""
Statement = s.Rule | s.Let | s.Concluded


@dataclass(frozen=True, eq=False)
class Change:
    operator: Operator
    words: str
    owner: Owner | None
    """None for a new rule."""
    new: Statement | None
    """None to remove a rule."""
    beside: Rule | None = None
    """The rule that this one is put next to, or changes places with."""
    is_after: bool = False


def title(owner: Owner) -> str:
    if isinstance(owner, Rule):
        return rule_words(owner)
    return f"let {owner.name}" if owner.definition else owner.name


def statement_of(owner: Owner) -> Statement:
    assert isinstance(owner.syntax, Statement)
    return owner.syntax


def _shown(node: s.Node) -> str:
    return render_conclusion(node) if isinstance(node, s.Conclusion) else render(node)


def varied(owner: Owner, *variants: Variant) -> Change:
    """The variants must be of different parts."""
    new, clauses = statement_of(owner), []
    for variant in variants:
        operator, old, after = variant
        new = variant.of(new)
        if after is None:
            clauses.append(f"drop {_shown(old)}")
        elif operator in (Operator.ADD_CONDITION, Operator.ADD_EXCEPTION, Operator.ADD_ALTERNATIVE):
            more = render(after).removeprefix(render(old)).removeprefix(f"({render(old)})").strip()
            clauses.append(f"add {more.removeprefix('and ')}")
        else:
            clauses.append(f"change {_shown(old)} to {_shown(after)}")
    where = f"rule {owner.name}" if isinstance(owner, Rule) else title(owner)
    return Change(variants[0].operator, f"In {where}, {', and '.join(clauses)}", owner, new)


def concluding(program: Program, attribute: Attribute, held: Any) -> s.Conclusion:
    """For `many`, one value or a set of them."""
    type_ = attribute.type if isinstance(held, frozenset) else t.choice_of(attribute.type) or attribute.type
    return s.Conclusion(s.Name(attribute.name), None if held is True else written(program, type_, held))


def reconcluded(program: Program, attribute: Attribute, clause: Clause, held: Any) -> Change:
    new = replace(clause.syntax, value=concluding(program, attribute, held).value)
    return varied(clause.rule, Variant(Operator.CHANGE_CONCLUSION, clause.syntax, new))


def defaulted(program: Program, attribute: Attribute, held: Any) -> Change:
    declared, value = attribute.syntax, written(program, attribute.type, held)
    assert isinstance(declared, s.Concluded)
    new = replace(declared, default=s.Default(value, declared.default.cf if declared.default else None))
    was = f", in place of {render(declared.default.value)}" if declared.default else ""
    return Change(Operator.CHANGE_DEFAULT, f"Give {attribute.name} the default {render(value)}{was}", attribute, new)


def removed(rule: Rule) -> Change:
    return Change(Operator.REMOVE_RULE, f"Remove {title(rule)}", rule, None)


def moved(rule: Rule, beside: Rule, is_after: bool) -> Change:
    words = f"Move {title(rule)} {'after' if is_after else 'before'} {title(beside)}"
    return Change(Operator.MOVE_RULE, words, rule, rule.syntax, beside, is_after)


def swapped(rule: Rule, other: Rule) -> Change:
    return Change(Operator.SWAP_RULES, f"Swap {title(rule)} and {title(other)}", rule, rule.syntax, other)


def added(
    program: Program,
    condition: s.Node,
    conclusion: s.Conclusion,
    beside: Rule | None,
    is_after: bool,
    override: bool = False,
) -> Change:
    """The rule is named after what it concludes."""
    value, subject = conclusion.value, conclusion.subject
    stem = fold(value.text if isinstance(value, s.Name | s.Text) else render(subject))
    stem = "not_" * (value == s.Truth(False)) + stem if is_bare(f"{stem}_1") else "added"
    taken = {fold(each.name) for each in program.rules} | {fold(each.name) for each in program.productions}
    name = next(word for number in count(1) if (word := f"{stem}_{number}") not in taken)
    where = f" {'after' if is_after else 'before'} {title(beside)}" if beside else ""
    words = f"Add {'an override' if override else 'a rule'}{where}: if {render(condition)} then {_shown(conclusion)}"
    return Change(
        Operator.ADD_RULE, words, None, s.Rule(s.Name(name), condition, (conclusion,), override), beside, is_after
    )


def rules_of(attribute: Attribute) -> list[Rule]:
    """In the order in which they are tried."""
    return list({id(each.rule.syntax): each.rule for each in attribute.overrides + attribute.clauses}.values())


class Reviser(PatternScope):
    """Checks changed statements. What a change leaves alone keeps its checked form, patterns and host calls too."""

    def __init__(self, program: Program) -> None:
        super().__init__(Lexicon((each.name, each) for each in program.attributes), {}, program.source)
        self.program = program
        self._checked = {
            id(part.syntax): part
            for attribute in program.attributes
            for part in e.walk(*attribute.expressions)
            if isinstance(part, e.Lookup | e.Hosted) or (part.type == t.BOOLEAN and not isinstance(part, e.Constant))
        }

    def expression(self, node: s.Node) -> e.Expression:
        found = self._checked.get(id(node))
        is_number_as_truth = isinstance(found, e.Test) and found.operand.syntax is node
        return super().expression(node) if found is None or is_number_as_truth else found

    def targets(self, rule: s.Rule) -> list[Attribute]:
        subjects = (each.subject for each in rule.conclusions)
        return list({self.attribute(name): None for name in subjects if isinstance(name, s.Name)})

    def revised(self, change: Change) -> list[Attribute]:
        """A SlipError means that the change is a mistake, or that only loading it can tell."""
        owner, new = change.owner, change.new
        if isinstance(owner, Attribute):
            if isinstance(new, s.Let):
                return [replace(owner, definition=self.expression(new.definition))]
            assert isinstance(new, s.Concluded)
            return [replace(declare(owner.index, new, owner.source), overrides=owner.overrides, clauses=owner.clauses)]
        written_rule = owner.syntax if owner else new
        assert isinstance(written_rule, s.Rule)
        return [self._with_rules(target, change) for target in self.targets(written_rule)]

    def _with_rules(self, attribute: Attribute, change: Change) -> Attribute:
        clauses, own = [*attribute.overrides, *attribute.clauses], list(self._clauses(attribute, change))

        def places(rule: Owner | None) -> list[int]:
            return [at for at, clause in enumerate(clauses) if rule and clause.rule.syntax is rule.syntax]

        old, beside = places(change.owner), places(change.beside)
        slots: list[list[Clause]] = [[] if at in old else [clause] for at, clause in enumerate(clauses)] + [[]]
        if beside and change.operator is Operator.SWAP_RULES:
            slots = [[] if at in beside else slot for at, slot in enumerate(slots)]
            slots[old[0]] = [clauses[at] for at in beside]
        place = (beside[-1] + 1 if change.is_after else beside[0]) if beside else old[0] if old else -1
        slots[place][:0] = own
        clauses = [clause for slot in slots for clause in slot]
        return replace(
            attribute,
            overrides=tuple(clause for clause in clauses if clause.rule.syntax.override),
            clauses=tuple(clause for clause in clauses if not clause.rule.syntax.override),
        )

    def _clauses(self, attribute: Attribute, change: Change) -> Iterator[Clause]:
        if isinstance(new := change.new, s.Rule):
            rule = Rule("", self.condition(new.condition), new, self.source)
            for conclusion in new.conclusions:
                if isinstance(conclusion.subject, s.Name) and self.attribute(conclusion.subject) is attribute:
                    yield from check_clauses(self, rule, attribute, conclusion)
