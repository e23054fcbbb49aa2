"""A file that is being learned into, which may be new: what it gives the learner, and what is left to learn."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rulewright.analysis.examples import word
from rulewright.authoring.learning.declared import goal_name, read_declared
from rulewright.authoring.learning.origins import is_catch_all, name_mark
from rulewright.authoring.learning.ownership import Ownership
from rulewright.critic.evaluation import undeclared
from rulewright.critic.examples import Aim, Examples, Feature, read_examples
from rulewright.critic.formulas import Loader
from rulewright.critic.scores import agreement
from rulewright.critic.validation import predict
from rulewright.errors import counted, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Clause, Program, Strategy
from rulewright.language import syntax as s
from rulewright.language.spelling import fold
from rulewright.learners.protocol import Theory
from rulewright.tables.columns import Column
from rulewright.tables.table import Table


class Manuscript:
    def __init__(
        self,
        program: Program,
        load: Loader,
        table: Table,
        aim: Aim,
        keep: tuple[str, ...],
        blank: Feature | None = None,
    ) -> None:
        """`blank` stands for the target where the table has no answers."""
        self._load = load
        self.file = file = Ownership(program, goal_name(table, aim), keep)
        self.widened = {
            id(node): self._widened(node, table, aim)
            for node in file.own
            if isinstance(node, s.Input) or (isinstance(node, s.Concluded) and node is file.declaration)
        }
        """The learner's own declarations, with room for the values that are new in this table."""
        is_free = file.declaration is not None and not self._has_rules_by_hand()
        self.strategy = None if file.goal is None or is_free else file.goal.strategy
        """How the goal's rules are combined, if a person's declaration or rules depend on that."""
        if not file.statements and not blank:
            self.examples = read_examples(table, aim)
            return
        undeclared_columns = (heading for heading in table.frame.columns if program.names.get(heading) is None)
        if dropped := tuple(heading for heading in undeclared_columns if name_mark(s.Input, heading) in file.rejected):
            table.note(f"Left out what was taken out of the inputs: {listing(dropped)}. Declare it to use it again.")
        self.examples = read_declared(table, replace(aim, ignore=aim.ignore + dropped), self._background(), load, blank)

    def load(self, text: str) -> Program:
        return self._load(replace(self.file.program.source, text=text))

    def _has_rules_by_hand(self) -> bool:
        file = self.file
        included = file.goal and any(clause.rule.source is not file.program.source for clause in file.goal.clauses)
        return bool(included) or any(not file.owns(node) and not node.override for node in file.rules)

    def _widened(self, node: s.Input | s.Concluded, table: Table, aim: Aim) -> s.Input | s.Concluded:
        heading = table.headings.get(node.name.text if isinstance(node, s.Input) else aim.target)
        choice = self.file.program.attribute(node.name.text).type
        if heading is None or not isinstance(choice, t.Choice) or not isinstance(node.type, s.ChoiceType):
            return node
        new = {fold(value): value for value in reversed(undeclared(table, heading, choice))}
        words = map(word, sorted(new.values()))
        return replace(node, type=replace(node.type, choices=node.type.choices + tuple(map(s.Choice, words))))

    def _background(self) -> Program:
        """The file as it would be if nothing had been learned."""
        edits = self.file.unlearned()
        for node in self.file.own:
            if id(node) in self.widened:
                edits.replace(node, self.widened[id(node)])
        return self.load(edits.applied())

    def undecided(self, examples: Examples) -> Examples:
        """The rows that learned rules can get to, past those of a person that take precedence."""
        goal, background = self.file.goal, examples.background
        if goal is None or background is None:
            return examples
        ahead = 0
        if goal.strategy is Strategy.FIRST:
            ahead = next((at for at, clause in enumerate(goal.clauses) if self._ends_lead(clause)), len(goal.clauses))
        theirs = background.attribute(goal.name)
        leading = {*theirs.overrides, *theirs.clauses[:ahead]}
        if not leading:
            return examples
        verdicts = predict(background, examples)
        decides = np.array([bool(clauses) and leading.issuperset(clauses) for clauses in verdicts.rule_sets])
        return examples.take(np.flatnonzero(~(decides[verdicts.reasons] & verdicts.values.known)))

    def notes(self, answers: Column) -> list[str]:
        """What became of the rows that the learner was not given, now that the file gives these answers."""
        examples, rest = self.examples, self.undecided(self.examples)
        if len(rest) == len(examples) or examples.rows is None or rest.rows is None:
            return []
        decided = ~np.isin(examples.rows, rest.rows)
        wrong = int((decided & ~agreement(answers, examples.target.column)).sum())
        rows = counted(int(decided.sum()), "row") + f", {wrong:,} of them otherwise than the table" * bool(wrong)
        return [f"Rules of yours come first and decide {rows}. The learner was given the other {len(rest):,}."]

    def no_theory(self) -> Theory:
        """What is learned when a person's rules decide every row: no rule, and the same default."""
        goal = self.file.goal
        assert goal is not None and isinstance(goal.syntax, s.Concluded)
        return Theory((), goal.syntax.default, goal.strategy)

    def _ends_lead(self, clause: Clause) -> bool:
        rule = clause.rule
        if rule.source is not self.file.program.source:
            return False
        return is_catch_all(rule.syntax) or any(rule.syntax.span[0] >= first.span[0] for first in self.file.slots[:1])
