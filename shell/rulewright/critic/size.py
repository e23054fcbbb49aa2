"""How much there is to read in a knowledge base."""

from __future__ import annotations

from rulewright.knowledge import expressions as e
from rulewright.knowledge.program import Program


def count_conditions(program: Program) -> int:
    """Selectors, comparisons, searches and bare truths, in the rules and in `let`."""
    conditions = [rule.condition for rule in program.rules]
    clauses = [clause for attribute in program.attributes for clause in attribute.overrides + attribute.clauses]
    amounts = [part for clause in clauses for part in (clause.value, clause.weight)]
    parts = list(e.walk(*conditions, *amounts, *(attribute.definition for attribute in program.attributes)))
    for part in parts:
        if isinstance(part, e.Conjunction | e.Disjunction | e.Negation):
            conditions += part.operands
    bare = sum(isinstance(c, e.Reference) and program.attributes[c.attribute].definition is None for c in conditions)
    return bare + sum(isinstance(part, e.Test | e.Comparison | e.Has) for part in parts)
