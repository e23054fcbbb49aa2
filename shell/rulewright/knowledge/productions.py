"""Checks productions, and separates what depends on the matched facts from what can change beside them."""

from __future__ import annotations

from collections.abc import Sequence

from rulewright.errors import SlipError, nearest
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.facts import arguments
from rulewright.knowledge.literals import constant
from rulewright.knowledge.patterns import PatternScope
from rulewright.knowledge.program import Kind
from rulewright.knowledge.relations import Action, Binding, Body, Derivation, Gate, Production, Relation
from rulewright.knowledge.unmarked import refuse_unmarked
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.language.spelling import fold


def check_production(scope: PatternScope, name: str, node: s.Production) -> list[Production]:
    priority = constant(node.priority, t.INTEGER, "the priority") if node.priority else 0
    refuse_unmarked(scope, node)
    productions = []
    for parts in scope.alternatives(node.condition, node.actions):
        with scope.body(parts, handles=True) as body:
            actions = tuple(_action(scope, body, action) for action in node.actions)
            changed = [action.atom for action in actions if action.atom is not None]
            if len(set(changed)) < len(changed):
                raise SlipError(
                    "this changes one fact twice", "make all the changes in one modify", node.actions[-1].span
                )
            productions.append(Production(name, priority, *_separated(scope, body, node), actions, node, scope.source))
    return productions


def _separated(
    scope: PatternScope, body: Body, node: s.Production
) -> tuple[Body, tuple[Gate, ...], tuple[Binding, ...]]:
    late: list[Binding] = []

    def is_volatile(expression: e.Expression) -> bool:
        varying = [binding.variable for binding in late]
        return any(isinstance(part, e.Reference | e.Lookup) or part in varying for part in e.walk(expression))

    for binding in body.bindings:
        if is_volatile(binding.value):
            late.append(binding)
    gates, volatile = [], []
    for test in filter(is_volatile, body.filters):
        inner = test.operand if isinstance(test, e.Negation) else None
        if isinstance(inner, e.Lookup) and inner.kind == "exists" and not any(map(is_volatile, inner.parts)):
            gates.append(Gate(inner, present=False))
        else:
            volatile.append(test)
    if volatile or late:
        # The rest is kept up to date as a relation, whose facts come and go as the match returns and lapses.
        used = set(e.variables(*volatile, *(binding.value for binding in late)))
        bindings: list[Binding] = []
        for binding in reversed(body.bindings):
            if binding in late or binding.variable in used:
                bindings.insert(0, binding)
                used.update(e.variables(binding.value))
        key = [v for v in dict.fromkeys(v for atom in body.atoms for v in atom.variables) if v in used]
        atoms = [atom for atom in body.atoms if set(key) <= set(atom.variables)][:1] if key else []
        relation = scope.hidden(node.condition, [variable.type for variable in key])
        support = Body(tuple(atoms) or (body.atoms if key else ()), tuple(bindings), tuple(volatile))
        scope.derivations.append(Derivation(relation.index, tuple(key), support, scope.source))
        gates.append(
            Gate(
                e.Lookup(t.BOOLEAN, node.condition, tuple(key), relation.index, tuple(range(len(key))), "exists"), True
            )
        )
    stable = Body(
        body.atoms,
        tuple(binding for binding in body.bindings if binding not in late),
        tuple(test for test in body.filters if not is_volatile(test)),
    )
    return stable, tuple(gates), tuple(late)


def _action(scope: PatternScope, body: Body, node: s.Action) -> Action:
    verb, subject = node.verb, node.subject
    if isinstance(subject, s.Call) and verb != "say":
        relation = scope.relation(subject.name)
        if verb == "retract" and None in arguments(relation, subject.arguments, subject):
            hint = f"match it with ?fact is {render(subject)}, and retract ?fact"
            raise SlipError("retract takes one whole fact", hint, subject.span)
        values = scope.head(relation, arguments(relation, subject.arguments, subject, whole=True))
        return Action(verb, relation.given if verb == "assert" else _changeable(relation, node), values)
    if isinstance(subject, s.Variable) and verb != "say":
        place = scope.handles.get(fold(subject.name))
        if place is None:
            close = nearest(subject.name, scope.handles)
            hint = f"did you mean ?{close}?" if close else f"write ?{subject.name} is pattern(...)"
            raise SlipError(f"?{subject.name} does not name a fact", hint, subject.span)
        relation = scope.relations[body.atoms[place].relation]
        values = scope.head(relation, arguments(relation, node.changes, node)) if verb == "modify" else ()
        return Action(verb, _changeable(relation, node), values, place)
    if verb == "set":
        change = node.changes[0]
        attribute = scope.attribute(change.name)
        if attribute.kind is Kind.LET or attribute.is_many:
            what = "is defined by let" if attribute.kind is Kind.LET else "holds several values"
            raise SlipError(f"{attribute.name} {what}, so it cannot be set", "", change.name.span)
        return Action(verb, attribute.index, (scope.amount(change.value, attribute.type, attribute.name),))
    if subject is not None:
        return Action(verb, values=tuple(_said(scope, subject)))
    return Action(verb)


def _said(scope: PatternScope, node: s.Node) -> list[e.Expression]:
    """The pieces of a message, which + joins where one of them is quoted text."""
    written: Sequence[s.Node] = [node]
    if isinstance(node, s.Arithmetic) and any(isinstance(operand, s.Text) for operand in node.operands):
        if set(node.operators) != {"+"}:
            raise SlipError("only + joins the pieces of a message", "put a calculation in parentheses", node.span)
        written = node.operands
    pieces = list(map(scope.expression, written))
    if any(isinstance(piece.type, t.Many) for piece in pieces):
        raise SlipError("say takes single values", "", node.span)
    return pieces


def _changeable(relation: Relation, node: s.Action) -> int:
    if relation.given != relation.index:
        hint = "change the facts that it is concluded from"
        raise SlipError(
            f"{relation.name} is concluded by rules, so a production cannot {node.verb} its facts", hint, node.span
        )
    return relation.index
