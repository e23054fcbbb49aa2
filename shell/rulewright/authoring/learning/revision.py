"""Writes a theory into a file, in place of the learner's own untouched statements and of nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rulewright.authoring.editing import rewritten
from rulewright.authoring.learning import learned
from rulewright.authoring.learning.manuscript import Manuscript
from rulewright.authoring.learning.origins import OTHERWISE, Learnable, is_catch_all, is_otherwise
from rulewright.authoring.learning.ownership import Ruling, defined, names_in
from rulewright.authoring.learning.rewriting import Rewriting, reread
from rulewright.critic.examples import Examples
from rulewright.errors import LearnerError, Problem
from rulewright.knowledge import types as t
from rulewright.knowledge.literals import constant
from rulewright.knowledge.program import Attribute, Strategy
from rulewright.language import syntax as s
from rulewright.language.decision_tables import without_tables
from rulewright.language.spelling import fold
from rulewright.learners.protocol import Theory

_ARITHMETIC = (Strategy.SUM, Strategy.PRODUCT)


class Revision(Rewriting):
    def __init__(self, manuscript: Manuscript, examples: Examples, theory: Theory, most: int | None = None) -> None:
        """With `most`, only so many of the theory's rules and tables are written."""
        super().__init__(manuscript.file, manuscript.load)
        self._manuscript = manuscript
        theory = self._without_clashes(theory, {fold(each.name) for each in examples.features})
        if isinstance(examples.target.column.type, t.Choice) and examples.background:
            theory = _with_values_quoted(theory, {fold(each.name) for each in examples.background.attributes})
        rules: list[Ruling] = [*theory.rules, *theory.tables]
        rules = self._admitted(rules)
        self.size = sum(not is_catch_all(rule) for rule in rules)
        """How many there are that `most` could leave out."""
        rules = rules if most is None else _most_useful(rules, most)
        supports = _supporting(rules, [*theory.lets, *theory.statements])
        self._write_inputs(examples, names_in(*rules, *supports))
        self._write_supports(supports)
        otherwise = self._write_goal(learned.goal(examples, theory))
        self._write_rules(rules)
        self._write_otherwise(otherwise)
        self._write_kind(s.Production, supports, ())
        if rules:
            self._note_open_rows()

    # ---- Declarations

    def _write_inputs(self, examples: Examples, used: set[str]) -> None:
        """A file whose inputs a person declared gains only those that a learned rule needs."""
        file, offered = self._file, {fold(feature.name) for feature in examples.features}
        own = [node for node in file.own if isinstance(node, s.Input)]
        for node in own:
            stays = fold(node.name.text) in offered or file.is_needed(node)
            self._put(node, None, *[self._manuscript.widened[id(node)]] * stays)
        takes_all = len(own) == len(file.program.inputs)
        place = self._last(s.Input) or self._last(Learnable | s.Include)
        for node in learned.inputs(examples):
            if file.program.names.get(node.name.text) is None and (takes_all or fold(node.name.text) in used):
                self._put(None, place, node)

    def _write_goal(self, new: s.Concluded) -> s.Rule | None:
        """If the declaration is a person's, the learner's default is returned as a rule, to come last."""
        file, goal = self._file, self._file.goal
        assert new.by is not None
        if goal is None:
            self._put(None, self._last(Learnable | s.Include), new)
            return None
        old = file.declaration
        if self._manuscript.strategy not in (None, new.by.text):
            self._check_strategy(goal, Strategy(new.by.text))
            new = replace(new, by=s.Name(goal.strategy))
        if isinstance(old, s.Concluded):
            self._put(old, None, replace(new, name=old.name, type=self._manuscript.widened[id(old)].type))
            return None
        if new.default is None or goal.strategy is not Strategy.FIRST or file.is_rejected(OTHERWISE):
            return None
        if (
            constant(new.default.value, t.NUMBER if isinstance(goal.type, t.Numeric) else goal.type, goal.name)
            == goal.default
        ):
            return None
        value = new.default.value
        value = s.Text(value.text) if isinstance(value, s.Name) and file.program.names.get(value.text) else value
        return s.Rule(s.Name("otherwise"), s.Truth(True), (s.Conclusion(new.name, value, new.default.cf),))

    def _check_strategy(self, goal: Attribute, wanted: Strategy) -> None:
        message = f"this learner's rules are meant to be combined by {wanted}, but {goal.name} goes by {goal.strategy}"
        if wanted in (*_ARITHMETIC, Strategy.VOTE) or goal.strategy in _ARITHMETIC:
            hint = f"declare it by {wanted}, or choose another learner"
            raise LearnerError(Problem(message, goal.source.place(goal.syntax.span), hint))
        self.notes.append(f"{message[0].upper()}{message[1:]}, and they are scored so.")

    # ---- Rules

    def _is_list(self) -> bool:
        return self._manuscript.strategy is Strategy.FIRST

    def _note_open_rows(self) -> None:
        """A person's table cannot be split, so learned rules may have to follow a row that always holds."""
        file, slots = self._file, self._file.slots
        for node in file.rules if self._is_list() else ():
            is_ahead = isinstance(node, s.Table) and not file.owns(node) and (not slots or node.span < slots[0].span)
            if is_ahead and node.name and any(map(is_catch_all, without_tables([node]))):
                self.notes.append(
                    f"A row of the table {node.name.text} always holds, so the learned rules after it are never "
                    "reached. Make that row the goal's default, or move the learned rules above the table."
                )

    def _write_otherwise(self, rule: s.Rule | None) -> None:
        file = self._file
        own = [node for node in file.rules if file.owns(node) and is_otherwise(node)]
        new = [self._named(rule)] if rule and all(map(file.owns, self._catch_alls())) else []
        self._put(next(iter(own), None), self._last(Learnable | s.Include), *new)
        if new and not own and file.goal and file.goal.default is not None:
            self.notes.append(f"The last learned rule hides the default of {file.goal.name}. Delete it to undo that.")


def _with_values_quoted(theory: Theory, attributes: set[str]) -> Theory:
    """An answer that bears the name of an attribute would be taken for that attribute."""

    def quoted(node: s.Node) -> s.Node:
        if not (isinstance(node, s.Conclusion | s.Outcome) and isinstance(node.value, s.Name)):
            return node
        return replace(node, value=s.Text(node.value.text)) if fold(node.value.text) in attributes else node

    rules, tables = ([rewritten(node, quoted) for node in nodes] for nodes in (theory.rules, theory.tables))
    return replace(theory, rules=reread(rules), tables=reread(tables))  # type: ignore[arg-type]


def _supporting(rules: Sequence[Ruling], statements: Sequence[s.Statement]) -> list[s.Statement]:
    """Without the definitions that these rules have no use for."""
    is_optional = (node for node in statements if isinstance(node, s.Let | s.Concluded | s.Relation))
    optional = {fold(node.name.text) for node in is_optional if not (isinstance(node, s.Concluded) and node.goal)}
    used, waiting = names_in(*rules), list(statements)
    while needed := [node for node in waiting if not defined(node) or not defined(node) <= optional - used]:
        used |= names_in(*needed)
        taken = set(map(id, needed))
        waiting = [node for node in waiting if id(node) not in taken]
    unused = set(map(id, waiting))
    return [node for node in statements if id(node) not in unused]


def _most_useful(rules: list[Ruling], most: int) -> list[Ruling]:
    """Those with the most right answers or, where not all have evidence, the first. Their order is kept."""
    optional = [rule for rule in rules if not is_catch_all(rule)]
    rights = {id(r): float(r.evidence.right.text) for r in optional if isinstance(r, s.Rule) and r.evidence}
    if len(rights) == len(optional):
        optional.sort(key=lambda rule: -rights[id(rule)])
    dropped = set(map(id, optional[most:]))
    return [rule for rule in rules if id(rule) not in dropped]
