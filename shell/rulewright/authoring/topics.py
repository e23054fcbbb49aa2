"""Writes what was learned about documents as topics and their rules, and leaves a person's statements alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulewright.authoring.editing import Edits
from rulewright.authoring.learning.origins import GIST, mark, seal
from rulewright.authoring.learning.ownership import Ownership
from rulewright.authoring.learning.rewriting import fresh_name, reread
from rulewright.critic.formulas import Loader
from rulewright.documents.clusters import Cluster
from rulewright.documents.feedback.induction import Clue
from rulewright.documents.feedback.naming import bare_name, topic_name
from rulewright.errors import LearnerError, Problem, Source
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.formatter import format_source, formatted_like
from rulewright.language.printer import render_file
from rulewright.language.spelling import fold
from rulewright.learners.writing import name_of, number

_TEXT_NAMES = ("text", "body")


def _input() -> s.Input:
    return s.Input(s.Name("body"), s.PlainType(s.Name("text")))


def _goal(topic: s.Name) -> s.Concluded:
    """Not `topic`, under which only the best rule would count, and most documents would tie."""
    return s.Concluded(topic, s.PlainType(s.Name("boolean")), by=s.Name("noisy_or"))


def _rule(text: s.Name, topic: s.Name, clue: Clue) -> s.Rule:
    conclusion = s.Conclusion(topic, cf=number(max(round(clue.certainty, 3), 0.001)))
    evidence = s.Evidence(number(clue.right), number(clue.covered))
    return s.Rule(None, s.Has(text, clue.search), (conclusion,), evidence=evidence)


def with_topic(program: Program, load: Loader, clues: Sequence[Clue], origin: s.Origin) -> Program:
    """The file, with one topic's learned rules renewed. A rule that was edited or deleted does not return."""
    name = origin.goal.text
    file = Ownership(program, name)
    if file.goal is not None and not (isinstance(file.goal.type, t.Boolean) and file.goal not in program.inputs):
        place = file.goal.source.place(file.goal.syntax.span)
        raise LearnerError(Problem(f"{file.goal.name} is not a topic", place, "choose another name for the topic"))
    edits, topic = Edits(program.source.text, file.statements), name_of(file.goal.name if file.goal else name)
    text = _text_input(program)
    declarations: list[s.Statement] = [_input()] * (text is None)
    declarations += [_goal(topic)] * (file.goal is None)
    old = [node for node in file.rules if file.owns(node)]
    rules = list(_admitted(file, [_rule(text or _input().name, topic, clue) for clue in clues], bare_name(name)))
    for node in old[1:]:
        edits.replace(node)
    if old:
        edits.replace(old[0], *rules)
    edits.add(file.rules[-1] if file.rules and not declarations else None, *declarations, *rules * (not old))

    revised = load(replace(program.source, text=edits.applied()))
    marks = (mark(rule, {}) for rule in reread(rules))
    wrote = (seal(revised, name), *marks, *(f"-{entry}" for entry in sorted(file.rejected)))
    origin = replace(origin, goal=topic, wrote=wrote)
    if file.origin:
        edits.replace(file.origin, origin)
    else:
        edits.add(None, origin)
    return load(replace(program.source, text=formatted_like(program.source, edits.applied())))


def _text_input(program: Program) -> s.Name | None:
    """Any other input of text may stand for a field."""
    names = [own.name for own in program.inputs if type(own.type) is t.Text and fold(own.name) in _TEXT_NAMES]
    return name_of(names[0]) if names else None


def _admitted(file: Ownership, rules: list[s.Rule], stem: str) -> Iterator[s.Rule]:
    """With names. One that is learned again keeps its own."""
    theirs = {mark(node, {})[:GIST] for node in file.rules if not file.owns(node)}
    names = {mark(node, {})[:GIST]: node.name for node in file.rules if file.owns(node)}
    taken = {fold(rule.name) for rule in file.program.rules}
    for rule in rules:
        found = mark(rule, {})
        if not file.is_rejected(found) and found[:GIST] not in theirs:
            yield replace(rule, name=names.get(found[:GIST]) or name_of(fresh_name(f"{stem}_1", taken)))


def cluster_topics(root: Cluster, title: str) -> str:
    """A knowledge base with a topic for each cluster. Its keywords speak for it, and so do the clusters under it."""
    taken, text = set(_TEXT_NAMES), _input()
    names = {own.number: name_of(fresh_name(topic_name(own.description), taken)) for own in root.below()}
    statements: list[s.Statement] = [s.Title(title), text]
    for own in root.below():
        topic = names[own.number]
        statements.append(replace(_goal(topic), help=f"Cluster {own.number}: {own.description}"))
        statements += (_rule(text.name, topic, Clue(s.Text(word), *counts)) for word, *counts in own.keywords)
        statements += (s.Rule(None, names[child.number], (s.Conclusion(topic),)) for child in own.children)
    return format_source(Source(title, render_file(statements)))
