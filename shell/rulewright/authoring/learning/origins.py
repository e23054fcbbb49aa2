"""Fingerprints of learned statements, by which a person's later edits are noticed.

After `wrote`, a `learned` statement has a seal over all that decides the goal, then a mark for each statement that
the learner wrote, then the start of the mark of each that a person took out, after a minus sign.

A mark has three parts. The shape leaves out every number, so that a rule is known again after its thresholds have
moved. The gist adds the numbers, but not the name, the certainty or the evidence. The rest covers everything.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from hashlib import sha256
from string import ascii_letters, digits

from rulewright.authoring.editing import rewritten
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.decision_tables import expand
from rulewright.language.printer import render, render_item, render_statement
from rulewright.language.spelling import fold

SHAPE, GIST = 3, 5
"""How much of a mark covers the shape, and how much the gist as well."""

Declaration = s.Input | s.Let | s.Concluded | s.Relation
Learnable = Declaration | s.Rule | s.Table | s.Fact | s.Production
_ALPHABET = digits + ascii_letters


def _digest(text: str, size: int) -> str:
    return "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in sha256(text.encode()).digest()[:size])


OTHERWISE = _digest("otherwise", SHAPE)
"""The shape of the rule that holds a learner's default, where the goal's declaration cannot."""


def name_mark(kind: type[s.Node], name: str) -> str:
    """The shape of a declaration."""
    return _digest(f"{kind.__name__} {fold(name)}", SHAPE)


def mark(node: Learnable, lets: Mapping[str, s.Node]) -> str:
    """Layout and comments do not count. `lets` are the learner's definitions, which count as part of a rule."""
    rest = _digest(render_statement(node), 3)
    if isinstance(node, s.Rule | s.Table):
        rules = [_spelt_out(rule, lets) for rule in (expand(node) if isinstance(node, s.Table) else [node])]
        shape = _gist(rewritten(rules[0], _without_numbers))
        if isinstance(node, s.Table):
            shape = repr(sorted(render(lets.get(heading.text, heading)) for heading in node.headings))
        elif is_otherwise(node):
            shape = "otherwise"
        return _digest(shape, SHAPE) + _digest("\n".join(map(_gist, rules)), GIST - SHAPE) + rest
    if isinstance(node, s.Fact):
        return _digest(render(node.pattern), GIST) + rest
    if isinstance(node, s.Production):
        bare = replace(node, name=None, priority=None, because=None)
        shape = render_statement(rewritten(bare, _without_numbers))
        return _digest(shape, SHAPE) + _digest(render_statement(bare), GIST - SHAPE) + rest
    gist = render(node.default.value) if isinstance(node, s.Concluded) and node.default else ""
    return name_mark(type(node), node.name.text) + _digest(gist, GIST - SHAPE) + rest


def is_catch_all(node: s.Node) -> bool:
    return isinstance(node, s.Rule) and node.condition == s.Truth(True) and not node.override


def is_otherwise(node: s.Rule | s.Table) -> bool:
    return is_catch_all(node) and node.name is not None and node.name.text.startswith("otherwise")


def _spelt_out(rule: s.Rule, lets: Mapping[str, s.Node]) -> s.Rule:
    def definition(node: s.Node) -> s.Node:
        return s.Name(render(lets[node.text]), True) if isinstance(node, s.Name) and node.text in lets else node

    return replace(rule, condition=rewritten(rule.condition, definition)) if lets else rule


def _without_numbers(node: s.Node) -> s.Node:
    return s.Number("0") if isinstance(node, s.Number | s.Date) else node


def _gist(rule: s.Rule) -> str:
    def in_order(node: s.Node) -> s.Node:
        if isinstance(node, s.Complex | s.And | s.Or):
            return (s.Or if isinstance(node, s.Or) else s.And)(tuple(sorted(node.parts, key=render)))
        return replace(node, items=tuple(sorted(node.items, key=render_item))) if isinstance(node, s.Selector) else node

    values = (f"{render(each.subject)} = {render(each.value or s.Truth(True))}" for each in rule.conclusions)
    # A scorecard's slopes differ only in their amounts. Other weights read names that each learning makes up anew.
    weights = (w for each in rule.conclusions if isinstance(w := each.weight, s.Arithmetic) and "*" in w.operators)
    amounts = sorted({f" by {node.text}" for weight in weights for node in s.walk(weight) if isinstance(node, s.Name)})
    return f"{', '.join(values)} if {render(rewritten(rule.condition, in_order))}{''.join(amounts)}"


def seal(program: Program, name: str) -> str:
    """Covers whatever can change the goal's answers, and so not the wording of questions and reasons."""
    parts: list[s.Statement] = []
    relation = program.relation_names.get(name)
    upstream = program.upstream([~relation.index if relation else program.attribute(name).index])
    for attribute in sorted((program.attributes[at] for at in upstream if at >= 0), key=lambda a: a.name):
        declared = attribute.syntax
        if isinstance(declared, s.Input):
            parts.append(replace(declared, ask=None, help=None, unit=None))
        elif isinstance(declared, s.Concluded):
            parts.append(replace(declared, help=None, unit=None))
        elif isinstance(declared, s.Let):
            parts.append(declared)
        rules = (clause.rule.syntax for clause in attribute.overrides + attribute.clauses)
        parts += (replace(rule, name=None, because=None) for rule in rules)
    return _digest("\n".join([*map(render_statement, parts), *_memory_behind(program, upstream)]), 8)


def _memory_behind(program: Program, upstream: set[int]) -> Iterator[str]:
    """The relations among these, with their rules and facts, and the productions if they change any of these."""
    relations = [program.relations[~at] for at in upstream if at < 0]
    rules = (way.rule for each in relations for way in program.derivations.get(each.index, ()))
    statements: list[s.Statement] = [replace(rule.syntax, name=None, because=None) for rule in rules if rule]
    named = {each.index: each.syntax for each in relations if isinstance(each.syntax, s.Relation) and not each.hidden}
    for declared in named.values():
        statements.append(s.Relation(declared.name, tuple(s.Field(f.name, f.type) for f in declared.fields)))
    yield from sorted(set(map(render_statement, statements)))
    facts = [relation.spell(fact) for relation, fact in program.facts if relation.index in named]
    if upstream.isdisjoint(program.acted_on):
        yield from sorted(facts)
    else:  # The order of facts and of productions decides the order of firing.
        yield from facts
        yield from (render_statement(replace(each.syntax, name=None, because=None)) for each in program.productions)


def is_stale(program: Program) -> bool:
    """Whether there have been edits since the learning, so that the recorded scores no longer describe the rules."""
    return any(each.wrote and each.wrote[0] != seal(program, each.goal.text) for each in program.origins.values())
