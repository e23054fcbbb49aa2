"""Writes a theory into a file, in place of the learner's own untouched statements and of nothing else."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import count, zip_longest
from types import UnionType
from typing import TypeVar, cast

from rulewright.authoring import learned
from rulewright.authoring.editing import rewritten
from rulewright.authoring.manuscript import Manuscript
from rulewright.authoring.origins import GIST, OTHERWISE, Learnable, is_catch_all, is_otherwise, mark, seal
from rulewright.authoring.ownership import Ruling
from rulewright.critic.examples import Examples
from rulewright.errors import KnowledgeError, LearnerError, Problem, Source, counted
from rulewright.knowledge import types as t
from rulewright.knowledge.literals import constant
from rulewright.knowledge.program import Attribute, Program, Strategy
from rulewright.language import syntax as s
from rulewright.language.decision_tables import without_tables
from rulewright.language.parser import parse
from rulewright.language.printer import render_file, render_statement
from rulewright.language.spelling import fold
from rulewright.learners.protocol import Theory

_S = TypeVar("_S", bound=s.Statement)
_ARITHMETIC = (Strategy.SUM, Strategy.PRODUCT)


class Revision:
    def __init__(self, manuscript: Manuscript, examples: Examples, theory: Theory, most: int | None = None) -> None:
        """With `most`, only so many of the theory's rules and tables are written."""
        self._manuscript, self._file, self._edits = manuscript, manuscript.file, manuscript.edits()
        self._wrote: list[Learnable] = []
        self.notes: list[str] = []
        theory = self._without_clashes(theory, examples)
        pinned = [node for node in self._file.own if isinstance(node, s.Let) and self._file.is_needed(node)]
        self._lets = {node.name.text: node.definition for node in (*pinned, *theory.lets)}
        rules = self._admitted([*theory.rules, *theory.tables])
        self.size = sum(not is_catch_all(rule) for rule in rules)
        """How many there are that `most` could leave out."""
        rules = rules if most is None else _most_useful(rules, most)
        used = _names_in(*rules)
        for let in reversed(theory.lets):
            used |= _names_in(let.definition) if fold(let.name.text) in used else set()
        lets = [let for let in theory.lets if fold(let.name.text) in used]

        self._write_inputs(examples, used)
        self._write_lets(pinned, lets)
        otherwise = self._write_goal(learned.goal(examples, theory))
        self._write_rules(rules)
        self._write_otherwise(otherwise)
        if rules:
            self._note_open_rows()

    def program(self) -> Program:
        """The file as it will be, but for its `learned` statement."""
        try:
            return self._manuscript.load(self._edits.applied())
        except KnowledgeError as error:
            lead = Problem("the learned rules do not fit this file's declarations, so nothing was written")
            raise LearnerError(lead, *error.problems[:3]) from None

    def signed(self, origin: s.Origin) -> str:
        """The whole text, with a record of where its learned statements came from."""
        file, program = self._file, self.program()
        own = reread(self._wrote)
        lets = {node.name.text: node.definition for node in own if isinstance(node, s.Let)}
        wrote = [seal(program, program.attribute(origin.goal.text)), *(mark(node, lets) for node in own)]
        origin = replace(origin, wrote=(*wrote, *(f"-{entry}" for entry in sorted(file.rejected))))
        if not file.origin:
            self._edits.add(self._last(Learnable | s.Include), origin)
        else:
            self._edits.replace(file.origin, origin)
            for node in file.statements:
                if node == learned.title(file.origin):
                    self._edits.replace(node, learned.title(origin))
        text = self._edits.applied()
        return (
            text
            if file.program.source.text.strip()
            else f"{render_statement(learned.title(origin))}\n\n{text.lstrip()}"
        )

    def _last(self, kind: UnionType | type[s.Node], before: s.Node | None = None) -> s.Statement | None:
        nodes = (node for node in reversed(self._file.statements) if before is None or node.span < before.span)
        return next((node for node in nodes if isinstance(node, kind)), None)

    def _put(self, old: s.Statement | None, after: s.Statement | None, *new: Learnable) -> None:
        self._wrote += new
        if old:
            self._edits.replace(old, *new)
        else:
            self._edits.add(after, *new)

    # ---- Declarations

    def _without_clashes(self, theory: Theory, examples: Examples) -> Theory:
        """The theory, with other names for those of its definitions whose names the file already uses."""
        if examples.background is None:
            return theory
        taken = {fold(attribute.name) for attribute in examples.background.attributes}
        clashing = [let.name.text for let in theory.lets if fold(let.name.text) in taken]
        names = set(taken)
        names.update(fold(each.name) for each in examples.features)
        names.update(fold(let.name.text) for let in theory.lets)
        renamed = {name: fresh_name(name, names) for name in clashing}

        def rename(node: s.Node) -> s.Node:
            if (
                isinstance(node, s.Conclusion | s.Outcome)
                and isinstance(node.value, s.Name)
                and fold(node.value.text) in taken
            ):
                is_value = isinstance(examples.target.column.type, t.Choice)
                return replace(node, value=s.Text(node.value.text)) if is_value else node
            return replace(node, text=renamed[node.text]) if isinstance(node, s.Name) and node.text in renamed else node

        return replace(
            theory,
            rules=reread([rewritten(rule, rename) for rule in theory.rules]),
            lets=reread([rewritten(let, rename) for let in theory.lets]),
            tables=reread([rewritten(table, rename) for table in theory.tables]),
        )

    def _write_inputs(self, examples: Examples, used: set[str]) -> None:
        """A file whose inputs a person declared gains only those that a learned rule needs."""
        file, offered = self._file, {fold(feature.name) for feature in examples.features}
        own = [node for node in file.own if isinstance(node, s.Input)]
        for node in own:
            stays = fold(node.name.text) in offered or file.is_needed(node)
            self._put(node, None, *[self._manuscript.widened[id(node)]] * stays)
        takes_all = len(own) == len(file.program.inputs)
        for node in learned.inputs(examples):
            if file.program.names.get(node.name.text) is None and (takes_all or fold(node.name.text) in used):
                self._put(None, self._last(s.Input) or self._last(Learnable | s.Include), node)

    def _write_lets(self, pinned: Sequence[s.Let], lets: Sequence[s.Let]) -> None:
        self._wrote += pinned
        old = [node for node in self._file.own if isinstance(node, s.Let) and node not in pinned]
        for before, after in zip_longest(old, lets):
            anchor = self._last(s.Input | s.Let) or self._last(Learnable | s.Include)
            self._put(before, anchor, *[after] * (after is not None))

    def _write_goal(self, new: s.Concluded) -> s.Rule | None:
        """If the declaration is a person's, the learner's default is returned as a rule, to come last."""
        file, goal = self._file, self._file.goal
        assert new.by is not None
        if goal is None:
            self._put(None, self._last(Learnable | s.Include), new)
            return None
        old = next((node for node in file.own if isinstance(node, s.Concluded)), None)
        if self._manuscript.strategy not in (None, new.by.text):
            self._check_strategy(goal, Strategy(new.by.text))
            new = replace(new, by=s.Name(goal.strategy))
        if old:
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

    def _admitted(self, rules: list[Ruling]) -> list[Ruling]:
        if not self._file.rejected:
            return rules
        admitted = [rule for rule in rules if not self._file.is_rejected(mark(rule, self._lets))]
        if len(admitted) < len(rules):
            self.notes.append(f"Left out {counted(len(rules) - len(admitted), 'rule')} that you had deleted or edited.")
        return admitted

    def _write_rules(self, new: list[Ruling]) -> None:
        """New rules take the places of the old, so that a person's rules stay above, among or below them."""
        file, slots = self._file, self._manuscript.slots
        self._names = {fold(rule.name) for rule in file.program.rules}
        self._names -= {
            fold(rule.name.text) for rule in without_tables(file.own) if isinstance(rule, s.Rule) and rule.name
        }
        self._names |= {
            fold(node.name.text) for node in file.statements if isinstance(node, s.Table) and not file.owns(node)
        }
        old = [node for node in file.rules if slots and slots[0].span <= node.span <= slots[-1].span]
        theirs = {mark(node, file.lets)[:GIST] for node in file.rules if not file.owns(node)}
        old_gists = [mark(node, file.lets)[:GIST] for node in old]
        new_gists = [mark(node, self._lets)[:GIST] for node in new] if file.rules else [""] * len(new)
        # A rule that is learned again keeps its name.
        names = {gist: node.name for gist, node in zip(old_gists, old, strict=True) if file.owns(node) and node.name}
        names = {gist: name for gist, name in names.items() if gist in new_gists and gist not in theirs}
        self._names.update(fold(name.text) for name in names.values())
        named = [
            None if gist in theirs else replace(node, name=names.pop(gist)) if gist in names else self._named(node)
            for gist, node in zip(new_gists, new, strict=True)
        ]
        last = next(iter(self._catch_alls()), None)
        end = old[-1] if old else self._last(Learnable | s.Include, before=last) or self._last(s.Node, before=last)
        for _, i, j, a, b in SequenceMatcher(None, old_gists, new_gists, autojunk=False).get_opcodes():
            places = [node for node in old[i:j] if file.owns(node) and not is_otherwise(node)]
            waiting = [node for node in named[a:b] if node]
            for place in places[:-1]:
                self._put(place, None, *waiting[:1])
                del waiting[:1]
            if places:
                self._put(places[-1], None, *waiting)
            else:
                self._put(None, (self._last(s.Node, before=old[j]) or old[j]) if j < len(old) else end, *waiting)

    def _catch_alls(self) -> list[Ruling]:
        """The rules after which no other is reached."""
        is_list = self._manuscript.strategy is Strategy.FIRST
        return [node for node in self._file.rules if is_list and is_catch_all(node)]

    def _note_open_rows(self) -> None:
        """A person's table cannot be split, so learned rules may have to follow a row that always holds."""
        file, slots = self._file, self._manuscript.slots
        for node in file.rules if self._manuscript.strategy is Strategy.FIRST else ():
            is_ahead = isinstance(node, s.Table) and not file.owns(node) and (not slots or node.span < slots[0].span)
            if is_ahead and node.name and any(map(is_catch_all, without_tables([node]))):
                self.notes.append(
                    f"A row of the table {node.name.text} always holds, so the learned rules after it are never "
                    "reached. Make that row the goal's default, or move the learned rules above the table."
                )

    def _named(self, node: Ruling) -> Ruling:
        if node.name is None:
            return node
        return replace(node, name=replace(node.name, text=fresh_name(node.name.text, self._names)))

    def _write_otherwise(self, rule: s.Rule | None) -> None:
        file = self._file
        own = [node for node in file.rules if file.owns(node) and is_otherwise(node)]
        new = [self._named(rule)] if rule and all(map(file.owns, self._catch_alls())) else []
        self._put(next(iter(own), None), self._last(Learnable | s.Include), *new)
        if new and not own and file.goal and file.goal.default is not None:
            self.notes.append(f"The last learned rule hides the default of {file.goal.name}. Delete it to undo that.")


def _most_useful(rules: list[Ruling], most: int) -> list[Ruling]:
    """Those with the most right answers or, where not all have evidence, the first. Their order is kept."""
    optional = [rule for rule in rules if not is_catch_all(rule)]
    rights = {id(r): float(r.evidence.right.text) for r in optional if isinstance(r, s.Rule) and r.evidence}
    if len(rights) == len(optional):
        optional.sort(key=lambda rule: -rights[id(rule)])
    dropped = set(map(id, optional[most:]))
    return [rule for rule in rules if id(rule) not in dropped]


def reread(nodes: Sequence[_S]) -> tuple[_S, ...]:
    """The statements as the next learning will find them. A printed label may come back as a number, say."""
    return cast("tuple[_S, ...]", parse(Source("", render_file(nodes))))


def _names_in(*nodes: s.Node) -> set[str]:
    return {fold(part.text) for node in nodes for part in s.walk(node) if isinstance(part, s.Name)}


def fresh_name(name: str, taken: set[str]) -> str:
    """The name, or the first like it that is free. It is then taken."""
    if fold(name) in taken:
        stem = re.sub(r"_\d+$", "", name)
        name = next(other for number in count(1) if fold(other := f"{stem}_{number}") not in taken)
    taken.add(fold(name))
    return name
