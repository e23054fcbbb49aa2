"""Fingerprints of learned rules, by which a person's later edits are noticed."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import sha256

from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.printer import render_statement


def fingerprint(statements: Iterable[s.Statement]) -> str:
    return sha256("\n".join(map(render_statement, statements)).encode()).hexdigest()[:8]


def fingerprints(statements: Iterable[s.Statement]) -> tuple[str, ...]:
    """One for all the declarations together, then one for each rule. Layout and comments do not count."""
    every = list(statements)
    declarations = [node for node in every if isinstance(node, s.Input | s.Let | s.Concluded)]
    return fingerprint(declarations), *(fingerprint([node]) for node in every if isinstance(node, s.Rule))


def is_stale(program: Program) -> bool:
    """Whether learned rules have been edited, so that their recorded scores no longer describe them."""
    wrote = [mark for origin in program.origins.values() for mark in origin.wrote[1:]]
    learned = (program.attributes[index] for index in program.origins)
    rules = [clause.rule.syntax for goal in learned for clause in goal.overrides + goal.clauses]
    return any(origin.wrote for origin in program.origins.values()) and wrote != [fingerprint([rule]) for rule in rules]
