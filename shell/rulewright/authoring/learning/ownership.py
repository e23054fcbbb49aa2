"""Tells a learner's untouched statements from those that a person wrote, edited or took out."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rulewright.analysis.comparing.alignment import Alignment
from rulewright.authoring.editing import Edits
from rulewright.authoring.editing.patches import comments_in, has_comment_beside
from rulewright.authoring.learning.origins import (
    GIST,
    OTHERWISE,
    SHAPE,
    Declaration,
    Learnable,
    is_otherwise,
    mark,
    name_mark,
)
from rulewright.errors import LearnerError, Place, Problem, suggest
from rulewright.knowledge.program import Attribute, Example, Program, Rule
from rulewright.language import syntax as s
from rulewright.language.decision_tables import without_tables
from rulewright.language.parser import parse
from rulewright.language.spelling import fold

Ruling = s.Rule | s.Table


class Ownership:
    """Who has the say over each statement of a file, when rules are learned for one goal or relation."""

    def __init__(self, program: Program, goal: str, keep: Sequence[str] = ()) -> None:
        self.program, self.statements = program, parse(program.source)
        self.name, self.goal = goal, program.names.get(goal)
        self._subject = self.goal or program.relation_names.get(goal)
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
        self._marks: dict[int, str] = {}
        self.rules = [node for node in self.statements if isinstance(node, Ruling) and self.is_about_goal(node)]
        """The goal's rules and tables in this file, whoever wrote them."""
        untouched: list[Learnable] = []
        for node in self.statements:
            if wrote and isinstance(node, Learnable) and unmatched[found := self.mark(node)] > 0:
                unmatched[found] -= 1
                untouched.append(node)
        self._reject(+unmatched, untouched)
        kept = self._kept(keep) | self._moved(untouched, wrote)
        self.own = [node for node in untouched if not self._is_adopted(node, kept)]
        """The learner's statements, which it may change."""
        self._own = set(map(id, self.own))
        self.declaration = next((n for n in self.own if isinstance(n, Declaration) and self.is_about_goal(n)), None)
        """The goal's, if it is the learner's."""
        self.slots = [node for node in self.rules if self.owns(node) and not is_otherwise(node)]
        """The goal's learned rules and tables, which are to be replaced."""
        about_goal = {id(self.declaration), *map(id, self.rules)}
        self.supports = [node for node in self.own if id(node) not in about_goal and not isinstance(node, s.Input)]
        """What else the learner wrote, but for the inputs."""
        self._invented = {
            fold(node.name.text)
            for node in self.statements
            if isinstance(node, Declaration) and name_mark(type(node), node.name.text) in shapes
            if not self.is_about_goal(node)
        }
        self._mentioned = self._mentions()

    def mark(self, node: Learnable) -> str:
        """Of one of the file's statements."""
        if id(node) not in self._marks:
            self._marks[id(node)] = mark(node, self.lets)
        return self._marks[id(node)]

    def owns(self, node: s.Node) -> bool:
        return id(node) in self._own

    def is_needed(self, node: s.Node) -> bool:
        """Whether this helps to define a name of the learner's making, to which something of a person's refers."""
        return any(name in self._invented and name in self._mentioned for name in defined(node))

    def is_about_goal(self, node: s.Node) -> bool:
        return any(fold(name.text) == fold(self.name) or self._is_goal(name) for name in subjects(node))

    def unlearned(self) -> Edits:
        """Takes out what was learned, but for the goal's declaration, the inputs and what a person relies on."""
        edits = Edits(self.program.source.text, self.statements)
        for node in self.own:
            if not (isinstance(node, s.Input) or node is self.declaration or self.is_needed(node)):
                edits.replace(node)
        return edits

    def is_rejected(self, found: str) -> bool:
        return found[:SHAPE] in self.rejected or found[:GIST] in self.rejected

    def _is_goal(self, name: s.Name) -> bool:
        found = self.program.names.get(name.text) or self.program.relation_names.get(name.text)
        return found is not None and found is self._subject

    def _reject(self, missing: Iterable[str], untouched: Sequence[Learnable]) -> None:
        """A rule that was deleted or edited is barred in any form, unless one of that form was let stand."""
        standing = {self.mark(node)[:SHAPE] for node in untouched}
        marks = (mark(node, {}) for node in self.statements if isinstance(node, Declaration))
        declared = {found[:SHAPE]: found[:GIST] for found in marks}
        for entry in missing:
            if entry[:SHAPE] not in declared:
                self.rejected.add(entry[: GIST if entry[:SHAPE] in standing else SHAPE])
            elif declared[entry[:SHAPE]] != entry[:GIST]:
                self.rejected.add(OTHERWISE)  # The default was changed, and no learned rule may hide it.

    def _kept(self, keep: Sequence[str]) -> set[str]:
        """The names of the rules to keep: those asked for, and those that a test names."""
        known = [name for node in self.statements if self._is_keepable(node) for name in _names(node)]
        for name in keep:
            if fold(name) not in map(fold, known):
                place = Place(self.program.source.name)
                raise LearnerError(Problem(f"there is no rule {name} to keep", place, suggest(name, known)))
        tested = (node for test in self.program.tests for node in test.syntax.expectations)
        return {*map(fold, keep), *(fold(node.rule.text) for node in tested if isinstance(node, s.Fired))}

    def _is_keepable(self, node: s.Node) -> bool:
        return isinstance(node, s.Production) or self.is_about_goal(node)

    def _moved(self, untouched: Sequence[Learnable], wrote: Sequence[str]) -> set[str]:
        """The names of the learned rules that a person has put in another order."""
        rules = [node for node in untouched if isinstance(node, Ruling) and self.is_about_goal(node)]
        in_order = {at for at, _ in Alignment([self.mark(node) for node in rules], wrote).pairs()}
        return {fold(name) for at, node in enumerate(rules) if at not in in_order for name in _names(node)}

    def _is_adopted(self, node: Learnable, kept: set[str]) -> bool:
        text = self.program.source.text
        if isinstance(node, Declaration):
            # The next learning may give a definition's place, or its name, to something else.
            is_definition = isinstance(node, s.Let | s.Concluded) and not self.is_about_goal(node)
            return bool(comments_in(text, node.span)) or (is_definition and has_comment_beside(text, node.span))
        is_kept = not kept.isdisjoint(map(fold, _names(node)))
        return is_kept or bool(comments_in(text, node.span)) or has_comment_beside(text, node.span)

    def _mentions(self) -> set[str]:
        program = self.program
        parts: tuple[Attribute | Rule | Example, ...] = (*program.attributes, *program.rules, *program.tests)
        theirs: list[s.Node] = [node for node in self.statements if not (self.owns(node) or node is self.origin)]
        theirs += (part.syntax for part in parts if part.source is not program.source)
        theirs += (requirement.condition.syntax for requirement in program.requirements)
        definitions = defaultdict(list)
        for node in self.supports:
            for name in defined(node) & self._invented:
                definitions[name].append(node)
        mentioned: set[str] = set()
        while theirs:
            names = names_in(theirs.pop()) - mentioned
            mentioned |= names
            theirs += (node for name in names for node in definitions[name])
        return mentioned


def subjects(node: s.Node) -> list[s.Name]:
    """What a statement declares, concludes or states a fact of."""
    if isinstance(node, s.Rule):
        return [c.subject.name if isinstance(c.subject, s.Call) else c.subject for c in node.conclusions]
    if isinstance(node, s.Table):
        return list(node.subjects)
    return [node.pattern.name] if isinstance(node, s.Fact) else [node.name] if isinstance(node, Declaration) else []


def names_in(*nodes: s.Node) -> set[str]:
    return {fold(part.text) for node in nodes for part in s.walk(node) if isinstance(part, s.Name)}


def defined(node: s.Node) -> set[str]:
    return {fold(name.text) for name in subjects(node)}


def _names(node: s.Statement) -> Iterator[str]:
    for named in (node, *without_tables([node])):
        if isinstance(named, Ruling | s.Production) and named.name:
            yield named.name.text
