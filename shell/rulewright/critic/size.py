"""How much there is to read in a knowledge base."""

from __future__ import annotations

from rulewright.knowledge import expressions as e
from rulewright.knowledge.program import Kind, Program
from rulewright.knowledge.types import BOOLEAN
from rulewright.language import syntax as s


def count_conditions(program: Program) -> int:
    """Selectors, comparisons, searches and bare truths, in the rules, the productions and `let`.

    An amount that a rule's weights are reckoned from counts as one too. So does each term of a distance: a test, or an
    `if`, that has a name and that another `let` does arithmetic with.
    """
    conditions = [rule.condition for rule in program.rules]
    acting = {id(each.syntax): each.syntax.condition for each in program.productions}
    clauses = [clause for attribute in program.attributes for clause in attribute.overrides + attribute.clauses]
    amounts = [part for clause in clauses for part in (clause.value, clause.weight)]
    parts = list(e.walk(*conditions, *amounts, *(attribute.definition for attribute in program.attributes)))
    for part in parts:
        if isinstance(part, e.Conjunction | e.Disjunction | e.Negation):
            conditions += part.operands
    bare = sum(isinstance(c, e.Reference) and program.attributes[c.attribute].definition is None for c in conditions)
    bare += sum(map(count_written_conditions, acting.values()))
    weighed = {
        (id(clause.rule), part.attribute)
        for clause in clauses
        for part in e.walk(clause.weight)
        if isinstance(part, e.Reference) and program.attributes[part.attribute].kind in (Kind.INPUT, Kind.LET)
    }
    terms = sum(len(_named_tests(program, attribute.definition)) for attribute in program.attributes)
    return bare + len(weighed) + terms + sum(isinstance(part, e.Test | e.Comparison | e.Has) for part in parts)


def _named_tests(program: Program, definition: e.Expression | None) -> set[int]:
    """Those that a definition does arithmetic with."""
    sums = (part for part in e.walk(definition) if isinstance(part, e.Arithmetic))
    operands = (_unconverted(each) for part in sums for each in part.operands)
    read = (program.attributes[each.attribute] for each in operands if isinstance(each, e.Reference))
    return {
        each.index
        for each in read
        if isinstance(each.definition, e.Conditional) or (each.kind is not Kind.INPUT and each.type == BOOLEAN)
    }


def _unconverted(part: e.Expression) -> e.Expression:
    return _unconverted(part.operand) if isinstance(part, e.Conversion) else part


def count_written_conditions(condition: s.Node) -> int:
    """For a condition with patterns: each value that a pattern asks for, or else the pattern, and each other test."""
    if isinstance(condition, s.And | s.Or | s.Complex):
        return sum(map(count_written_conditions, condition.parts))
    if isinstance(condition, s.Not):
        return count_written_conditions(condition.operand)
    if isinstance(condition, s.Call):
        values = (each.value if isinstance(each, s.Named) else each for each in condition.arguments)
        return max(1, sum(not isinstance(value, s.Variable | s.Wildcard) for value in values))
    return int(not isinstance(condition, s.Truth))
