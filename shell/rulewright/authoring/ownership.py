"""Tells a learner's untouched statements from those that a person wrote, edited or took out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from rulewright.authoring.editing import comments_in, has_comment_beside
from rulewright.authoring.origins import GIST, OTHERWISE, SHAPE, Learnable, mark, name_mark
from rulewright.errors import LearnerError, Place, Problem, suggest
from rulewright.knowledge.program import Attribute, Example, Program, Rule
from rulewright.language import syntax as s
from rulewright.language.decision_tables import without_tables
from rulewright.language.parser import parse
from rulewright.language.spelling import fold

Ruling = s.Rule | s.Table


class Ownership:
    """Who has the say over each statement of a file, when rules are learned for one goal."""

    def __init__(self, program: Program, goal: str, keep: Sequence[str] = ()) -> None:
        self.program, self.statements = program, parse(program.source)
        self.goal = program.names.get(goal)
        origins = (node for node in self.statements if isinstance(node, s.Origin))
        self.origin = next((node for node in origins if self._is_goal(node.goal)), None)
        wrote = self.origin.wrote[1:] if self.origin else ()
        self.rejected = {entry[1:] for entry in wrote if entry.startswith("-")}
        """The starts of the marks of what must not come back."""
        unmatched = Counter(entry for entry in wrote if not entry.startswith("-"))
        shapes = {entry[:SHAPE] for entry in unmatched}
        self.lets = {
            node.name.text: node.definition
            for node in self.statements
            if isinstance(node, s.Let) and name_mark(s.Let, node.name.text) in shapes
        }
        self.rules = [node for node in self.statements if isinstance(node, Ruling) and self._concludes_goal(node)]
        """The goal's rules and tables in this file, whoever wrote them."""
        untouched: list[Learnable] = []
        for node in self.statements:
            if isinstance(node, Learnable) and unmatched[found := mark(node, self.lets)] > 0:
                unmatched[found] -= 1
                untouched.append(node)
        self._reject(+unmatched, untouched)
        kept = self._kept(keep) | self._moved(untouched, wrote)
        self.own = [node for node in untouched if not self._is_adopted(node, kept)]
        """The learner's statements, which it may change."""
        self._own = set(map(id, self.own))
        self._mentioned = self._mentions()

    def owns(self, node: s.Node) -> bool:
        return id(node) in self._own

    def is_needed(self, node: s.Input | s.Let) -> bool:
        """Whether something that a person wrote refers to this declaration."""
        return fold(node.name.text) in self._mentioned

    def is_rejected(self, found: str) -> bool:
        return found[:SHAPE] in self.rejected or found[:GIST] in self.rejected

    def _is_goal(self, name: s.Node) -> bool:
        return self.goal is not None and isinstance(name, s.Name) and self.program.names.get(name.text) is self.goal

    def _concludes_goal(self, node: Ruling) -> bool:
        subjects = node.subjects if isinstance(node, s.Table) else [each.subject for each in node.conclusions]
        return any(map(self._is_goal, subjects))

    def _reject(self, missing: Iterable[str], untouched: Sequence[Learnable]) -> None:
        """A rule that was deleted or edited is barred in any form, unless one of that form was let stand."""
        standing = {mark(node, self.lets)[:SHAPE] for node in untouched}
        marks = (mark(node, {}) for node in self.statements if isinstance(node, s.Input | s.Let | s.Concluded))
        declared = {found[:SHAPE]: found[:GIST] for found in marks}
        for entry in missing:
            if entry[:SHAPE] not in declared:
                self.rejected.add(entry[: GIST if entry[:SHAPE] in standing else SHAPE])
            elif declared[entry[:SHAPE]] != entry[:GIST]:
                self.rejected.add(OTHERWISE)  # The default was changed, and no learned rule may hide it.

    def _kept(self, keep: Sequence[str]) -> set[str]:
        """The names of the rules to keep: those asked for, and those that a test names."""
        known = [name for node in self.rules for name in _names(node)]
        for name in keep:
            if fold(name) not in map(fold, known):
                place = Place(self.program.source.name)
                raise LearnerError(Problem(f"there is no rule {name} to keep", place, suggest(name, known)))
        tested = (node for test in self.program.tests for node in test.syntax.expectations)
        return {*map(fold, keep), *(fold(node.rule.text) for node in tested if isinstance(node, s.Fired))}

    def _moved(self, untouched: Sequence[Learnable], wrote: Sequence[str]) -> set[str]:
        """The names of the learned rules that a person has put in another order."""
        rules = [node for node in untouched if isinstance(node, Ruling)]
        matcher = SequenceMatcher(None, [mark(node, self.lets) for node in rules], wrote, autojunk=False)
        in_order = {at for start, _, size in matcher.get_matching_blocks() for at in range(start, start + size)}
        return {fold(name) for at, node in enumerate(rules) if at not in in_order for name in _names(node)}

    def _is_adopted(self, node: Learnable, kept: set[str]) -> bool:
        text = self.program.source.text
        if not isinstance(node, Ruling):
            return bool(comments_in(text, node))
        is_kept = not kept.isdisjoint(map(fold, _names(node)))
        return is_kept or bool(comments_in(text, node)) or has_comment_beside(text, node)

    def _mentions(self) -> set[str]:
        program = self.program
        parts: tuple[Attribute | Rule | Example, ...] = (*program.attributes, *program.rules, *program.tests)
        theirs: list[s.Node] = [node for node in self.statements if not (self.owns(node) or node is self.origin)]
        theirs += (part.syntax for part in parts if part.source is not program.source)
        theirs += (requirement.condition.syntax for requirement in program.requirements)
        lets = {fold(node.name.text): node.definition for node in self.own if isinstance(node, s.Let)}
        mentioned: set[str] = set()
        while theirs:
            names = {fold(node.text) for node in s.walk(theirs.pop()) if isinstance(node, s.Name)} - mentioned
            mentioned |= names
            theirs += (lets[name] for name in names if name in lets)
        return mentioned


def _names(node: Ruling) -> Iterator[str]:
    for named in (node, *without_tables([node])):
        if isinstance(named, Ruling) and named.name:
            yield named.name.text
