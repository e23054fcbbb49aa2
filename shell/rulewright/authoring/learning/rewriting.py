"""Puts a theory of any kind in the place of what was learned before, and leaves a person's statements as they are."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import count
from types import UnionType
from typing import Any, TypeVar, cast

from rulewright.analysis.comparing.alignment import Alignment
from rulewright.authoring.editing import Edits, rewritten
from rulewright.authoring.learning import learned
from rulewright.authoring.learning.origins import GIST, Declaration, Learnable, is_catch_all, is_otherwise, mark, seal
from rulewright.authoring.learning.ownership import Ownership, Ruling, defined
from rulewright.errors import KnowledgeError, LearnerError, Problem, Source, counted
from rulewright.knowledge.program import Program, Strategy
from rulewright.language import syntax as s
from rulewright.language.decision_tables import without_tables
from rulewright.language.parser import parse
from rulewright.language.printer import render_file, render_statement
from rulewright.language.spelling import fold
from rulewright.learners.protocol import Theory

_S = TypeVar("_S", bound=s.Statement)
_L = TypeVar("_L", bound=Learnable)
_N = TypeVar("_N", bound=Ruling | s.Production)
_SUPPORTS = (s.Let, s.Relation, s.Concluded, s.Fact, Ruling)
"""In the order in which a new file has them, before the goal."""


class Rewriting:
    def __init__(self, file: Ownership, load: Callable[[str], Program]) -> None:
        self._file, self._load = file, load
        self._edits = Edits(file.program.source.text, file.statements)
        self._pinned = [node for node in file.supports if file.is_needed(node)]
        """Learned, but relied on by a person."""
        self._wrote: list[Learnable] = []
        self._lets: dict[str, s.Node] = {}
        self.notes: list[str] = []
        pinned = set(map(id, self._pinned))
        self._standing = [node for node in file.statements if not file.owns(node) or id(node) in pinned]
        replaced = without_tables([node for node in file.own if id(node) not in pinned])
        self._names = set(map(fold, file.program.named_rules))
        """Of the rules that stay, and of those written so far."""
        self._names -= {fold(n.name.text) for n in replaced if isinstance(n, s.Rule | s.Production) and n.name}
        self._names |= {fold(node.name.text) for node in self._standing if isinstance(node, s.Table)}

    def write(self, declarations: Sequence[Declaration], theory: Theory) -> Rewriting:
        """`declarations` are the task's. Where a person has declared the same name, that declaration stands."""
        file = self._file
        theory = self._without_clashes(theory, {fold(node.name.text) for node in declarations})
        about_goal, supports = list[s.Statement](), list[s.Statement]()
        for node in theory.written:
            (about_goal if file.is_about_goal(node) and not isinstance(node, s.Fact) else supports).append(node)
        own_goal = [node for node in about_goal if isinstance(node, Declaration)]
        declared = {fold(node.name.text): node for node in (*declarations, *own_goal)}
        old = {fold(node.name.text): node for node in file.own if isinstance(node, Declaration)}
        goal = declared.pop(fold(file.name), None)
        for name, node in declared.items():
            self._declare(old.get(name), node)
        for name, node in old.items():
            if name not in declared and isinstance(node, s.Input):
                self._put(node, None, *[node] * file.is_needed(node))
        self._write_supports(supports, {id(old[name]) for name in declared if name in old})
        if goal or file.declaration:
            self._declare(file.declaration, goal or file.declaration)
        self._write_rules(self._admitted([node for node in about_goal if isinstance(node, Ruling)]))
        self._write_kind(s.Production, supports, ())
        return self

    def program(self) -> Program:
        """The file as it will be, but for its `learned` statement."""
        try:
            return self._load(self._edits.applied())
        except KnowledgeError as error:
            file, hint = self._file, ""
            if file.goal and not file.declaration:
                hint = f"{file.name} is declared in your own words; to learn beside it, pass --goal with a new name"
            lead = Problem("the learned rules do not fit this file's declarations, so nothing was written", hint=hint)
            raise LearnerError(lead, *error.problems[:3]) from None

    def signed(self, origin: s.Origin) -> str:
        """The whole text, with a record of where its learned statements came from."""
        file, program = self._file, self.program()
        own = reread(self._wrote)
        lets = {node.name.text: node.definition for node in own if isinstance(node, s.Let)}
        wrote = [seal(program, origin.goal.text), *(mark(node, lets) for node in own)]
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
        statements = self._file.statements
        end = len(statements) if before is None else bisect_left(statements, before.span, key=lambda node: node.span)
        return next((statements[at] for at in reversed(range(end)) if isinstance(statements[at], kind)), None)

    def _put(self, old: s.Statement | None, after: s.Statement | None, *new: Learnable) -> None:
        self._wrote += new
        if old:
            self._edits.replace(old, *new)
        else:
            self._edits.add(after, *new)

    # ---- Declarations, and what supports the goal

    def _declare(self, old: Declaration | None, new: Any) -> None:
        program = self._file.program
        if old or not (program.names.get(new.name.text) or program.relation_names.get(new.name.text)):
            self._put(old, self._last(type(new)) or self._last(Learnable | s.Include), new)

    def _without_clashes(self, theory: Theory, reserved: set[str]) -> Theory:
        """The theory, with other names for those of its definitions whose names the file has another use for."""
        file, program = self._file, self._file.program
        own = [n for n in theory.written if isinstance(n, Declaration) and not file.is_about_goal(n)]
        own = [n for n in own if not isinstance(n, s.Input)]  # The task declares those.
        if file.statements:
            freed = {fold(n.name.text) for n in file.supports if isinstance(n, Declaration) and not file.is_needed(n)}
            taken = {*map(fold, program.names.exact), *map(fold, program.relation_names.exact)} - freed
            clashing = [node.name.text for node in own if fold(node.name.text) in taken]
            same = {fold(name) for name in clashing if self._stands(name, theory)}
            if any(fold(name) not in same for name in clashing):
                same = set()  # What they rest on may be about to be renamed.
            names = taken | reserved | {fold(node.name.text) for node in own}
            renamed = {name: fresh_name(name, names) for name in clashing if fold(name) not in same}

            def rename(node: s.Node) -> s.Node:
                is_renamed = isinstance(node, s.Name) and node.text in renamed
                return replace(node, text=renamed[node.text]) if is_renamed else node  # type: ignore

            def renewed(nodes: Sequence[_S]) -> tuple[_S, ...]:
                return reread([rewritten(node, rename) for node in nodes if same.isdisjoint(defined(node))])

            theory = replace(theory, rules=renewed(theory.rules), lets=renewed(theory.lets))
            theory = replace(theory, tables=renewed(theory.tables), statements=renewed(theory.statements))
        self._lets = {n.name.text: n.definition for n in (*self._pinned, *theory.written) if isinstance(n, s.Let)}
        return theory

    def _stands(self, name: str, theory: Theory) -> bool:
        """Whether the file already defines this name just as the theory does."""
        old, new = (
            [render_statement(node) for node in nodes if fold(name) in defined(node)]
            for nodes in (self._standing, theory.written)
        )
        return old == new

    def _write_supports(self, new: Sequence[s.Statement], written: Collection[int] = ()) -> None:
        """All but the productions. `written` has the ids of old statements that have been seen to."""
        self._wrote += (node for node in self._pinned if id(node) not in written)
        for kind in _SUPPORTS:
            self._write_kind(kind, new, written)

    def _write_kind(self, kind: Any, statements: Sequence[s.Statement], written: Collection[int]) -> None:
        """The new take the places of the old, in order."""
        file = self._file
        old = [n for n in file.supports if isinstance(n, kind) and id(n) not in written and not file.is_needed(n)]
        new: list[Any] = [node for node in statements if isinstance(node, kind)]
        if file.statements and not issubclass(kind if isinstance(kind, type) else s.Rule, Declaration):
            theirs = {file.mark(node)[:GIST] for node in self._standing if isinstance(node, kind)}
            new = [node for node in self._admitted(new) if mark(node, self._lets)[:GIST] not in theirs]
        new = [self._named(node) if isinstance(node, Ruling | s.Production) else node for node in new]
        for at, place in enumerate(old, 1):
            self._put(place, None, *new[at - 1 : at if at < len(old) else None])
        if not old:
            among = self._last(s.Input | s.Let) if kind is s.Let else None
            self._put(None, among or self._last(Learnable | s.Include), *new)

    # ---- The goal's rules

    def _admitted(self, rules: list[_L]) -> list[_L]:
        if not self._file.rejected:
            return rules
        admitted = [rule for rule in rules if not self._file.is_rejected(mark(rule, self._lets))]
        if len(admitted) < len(rules):
            self.notes.append(f"Left out {counted(len(rules) - len(admitted), 'rule')} that you had deleted or edited.")
        return admitted

    def _write_rules(self, new: list[Ruling]) -> None:
        """New rules take the places of the old, so that a person's rules stay above, among or below them."""
        file, slots = self._file, self._file.slots
        old = [node for node in file.rules if slots and slots[0].span <= node.span <= slots[-1].span]
        theirs = {file.mark(node)[:GIST] for node in file.rules if not file.owns(node)}
        old_gists = [file.mark(node)[:GIST] for node in old]
        new_gists = [mark(node, self._lets)[:GIST] for node in new] if file.rules else [""] * len(new)
        # A rule that is learned again keeps its name.
        names = {gist: node.name for gist, node in zip(old_gists, old, strict=True) if file.owns(node) and node.name}
        again = set(new_gists) - theirs
        names = {gist: name for gist, name in names.items() if gist in again}
        self._names.update(fold(name.text) for name in names.values())
        named = [
            None if gist in theirs else replace(node, name=names.pop(gist)) if gist in names else self._named(node)
            for gist, node in zip(new_gists, new, strict=True)
        ]
        last = next(iter(self._catch_alls()), None)
        end = old[-1] if old else self._last(Learnable | s.Include, before=last)
        end = end or (self._last(s.Node, before=last) if last else None)
        for _, i, j, a, b in Alignment(old_gists, new_gists).get_opcodes():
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
        return [node for node in self._file.rules if is_catch_all(node)] if self._is_list() else []

    def _is_list(self) -> bool:
        return self._file.goal is not None and self._file.goal.strategy is Strategy.FIRST

    def _named(self, node: _N) -> _N:
        if node.name is None:
            return node
        return replace(node, name=replace(node.name, text=fresh_name(node.name.text, self._names)))


def reread(nodes: Sequence[_S]) -> tuple[_S, ...]:
    """The statements as the next learning will find them. A printed label may come back as a number, say."""
    return cast("tuple[_S, ...]", parse(Source("", render_file(nodes))))


def fresh_name(name: str, taken: set[str]) -> str:
    """The name, or the first like it that is free. It is then taken."""
    if fold(name) in taken:
        stem = re.sub(r"_\d+$", "", name)
        name = next(other for number in count(1) if fold(other := f"{stem}_{number}") not in taken)
    taken.add(fold(name))
    return name
