"""Which statements differ between two versions of a knowledge base, whatever their layout."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from rulewright.analysis.comparing.alignment import Alignment
from rulewright.errors import Place, Source
from rulewright.knowledge.loader import inclusions
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.decision_tables import without_tables
from rulewright.language.parser import parse
from rulewright.language.printer import render, render_statement
from rulewright.language.spelling import fold

Verb = Literal["added", "removed", "changed", "renamed", "moved"]


@dataclass(frozen=True)
class Edit:
    verb: Verb
    kind: str
    """The statement's keyword, such as rule or input."""
    name: str
    place: Place
    """In the new version, unless it was removed."""
    old: str | None
    new: str | None


@dataclass(frozen=True, eq=False)
class _Statement:
    node: s.Statement
    source: Source
    kind: str
    name: str
    is_named: bool
    """Whether the author chose the name. One that counts rows or rules shifts as others come and go."""

    @property
    def content(self) -> s.Statement:
        return replace(self.node, name=None) if isinstance(self.node, s.Rule | s.Production) else self.node

    @property
    def subjects(self) -> list[str]:
        """What a rule competes with others for."""
        if not isinstance(self.node, s.Rule):
            return ["production"] * isinstance(self.node, s.Production)
        subjects = (conclusion.subject for conclusion in self.node.conclusions)
        return [(each if isinstance(each, s.Name) else each.name).text for each in subjects]

    @property
    def subject(self) -> str:
        return next(iter(self.subjects), "")


def edits(old: Program, new: Program) -> list[Edit]:
    before, after = list(_statements(old)), list(_statements(new))
    twins: dict[_Statement, _Statement] = {}
    _match(before, after, twins, lambda each: (each.content, each.is_named and fold(each.name)))
    _match(before, after, twins, lambda each: (each.kind, fold(each.name)) if each.is_named else each)
    _match(before, after, twins, lambda each: each.content)
    _match(
        before,
        after,
        twins,
        lambda each: (each.kind, fold(each.subject)) if each.subject and not each.is_named else each,
    )
    moved, found = _moved(before, after, twins), []
    for each in after:
        twin = twins.get(each)
        if twin is None:
            found.append(_edit("added", None, each))
        elif twin.content != each.content:
            found.append(_edit("changed", twin, each))
        elif twin.name != each.name and (twin.is_named or each.is_named):
            found.append(_edit("renamed", twin, each))
        if each in moved:
            found.append(_edit("moved", twin, each))
    kept = set(twins.values())
    return found + [_edit("removed", each, None) for each in before if each not in kept]


def _statements(program: Program) -> Iterator[_Statement]:
    about: Counter[str] = Counter()
    for source, written in _in_order(program.source, iter(inclusions(program))):
        for node in without_tables([written]):
            name = getattr(node, "name", None)
            kind = ("goal" if node.goal else "derived") if isinstance(node, s.Concluded) else type(node).__name__
            kind = "rule" if isinstance(node, s.Production) else kind.lower()
            each = _Statement(node, source, kind, name.text if name else _label(node), node is written)
            about[fold(each.subject)] += 1
            if kind == "rule" and name is None:
                each = replace(each, name=f"{each.subject}#{about[fold(each.subject)]}", is_named=False)
            yield each


def _in_order(source: Source, included: Iterator[Source | None]) -> Iterator[tuple[Source, s.Statement]]:
    """An included file's statements stand where it is included, which decides whose rules come first."""
    for written in parse(source):
        if isinstance(written, s.Include):
            if other := next(included, None):
                yield from _in_order(other, included)
        elif not isinstance(written, s.Origin):
            yield source, written


def _label(node: s.Statement) -> str:
    match node:
        case s.Test(title):
            return title
        case s.Fact(part) | s.Require(part):
            return render(part)
    return ""


def _match(
    before: list[_Statement],
    after: list[_Statement],
    twins: dict[_Statement, _Statement],
    key: Callable[[_Statement], Hashable],
) -> None:
    """Pair, in order, the statements that are still single and have the same key."""
    single: defaultdict[Hashable, list[_Statement]] = defaultdict(list)
    paired = set(twins.values())
    for each in reversed(before):
        if each not in paired:
            single[key(each)].append(each)
    for each in after:
        if each not in twins and (waiting := single.get(key(each))):
            twins[each] = waiting.pop()


def _moved(before: list[_Statement], after: list[_Statement], twins: dict[_Statement, _Statement]) -> set[_Statement]:
    """The rules that have passed others about the same thing."""
    places = {each: place for place, each in enumerate(before)}
    rivals: defaultdict[str, list[_Statement]] = defaultdict(list)
    for each in after:
        for subject in set(map(fold, each.subjects)) if each in twins else ():
            rivals[subject].append(each)
    moved: set[_Statement] = set()
    for group in rivals.values():
        order = [places[twins[each]] for each in group]
        staying = {at for _, at in Alignment(sorted(order), order).pairs()}
        moved.update(each for at, each in enumerate(group) if at not in staying)
    return moved


def _edit(verb: Verb, old: _Statement | None, new: _Statement | None) -> Edit:
    own = new or old
    assert own is not None
    texts = [render_statement(each.node) if each else None for each in (old, new)]
    return Edit(verb, own.kind, own.name, own.source.place(own.node.span), *texts)
