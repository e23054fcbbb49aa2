"""The declared values of a file, as words to be recognised and added to. Reeker's learning of synonyms rests on it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from rulewright.authoring.correcting.amending import Draft
from rulewright.authoring.editing.patches import patched
from rulewright.authoring.editing.words import restated
from rulewright.errors import SlipError, Source
from rulewright.knowledge import types as t
from rulewright.knowledge.literals import check_type
from rulewright.knowledge.program import Attribute, Program
from rulewright.knowledge.relations import Relation
from rulewright.language import syntax as s
from rulewright.language.spelling import fold
from rulewright.learners.operators import substituted

_YES_AND_NO = t.Choice(
    ("yes", "no"), synonyms=(("true", 0), ("ok", 0), ("sure", 0), ("false", 1), ("never", 1), ("not", 1))
)


@dataclass(frozen=True)
class Declared:
    """One list or tree of values, where it is written."""

    name: str
    statement: s.Input | s.Concluded | s.Relation
    node: s.ChoiceType
    choice: t.Choice

    def find(self, words: str) -> int | None:
        try:
            return self.choice.find(words)
        except SlipError:
            return None

    def written(self, code: int) -> s.Choice:
        return [each for each in s.walk(self.node) if isinstance(each, s.Choice)][code]

    def edited(self, text: str, node: s.ChoiceType) -> str:
        return patched(text, restated(text, self.statement, substituted(self.statement, self.node, node)))

    def with_synonym(self, text: str, code: int, words: str) -> str:
        old = self.written(code)
        return self.edited(text, substituted(self.node, old, replace(old, synonyms=(*old.synonyms, s.Text(words)))))

    def with_value(self, text: str, new: s.Choice, parent: int | None, place: int | None = None) -> str:
        """A value that is there already is moved. `place` is among the values at the top."""
        node = substituted(self.node, new, None)
        if parent is None:
            at = len(node.choices) if place is None else place
            return self.edited(text, replace(node, choices=(*node.choices[:at], new, *node.choices[at:])))
        value = self.written(parent).value
        above = next(each for each in s.walk(node) if isinstance(each, s.Choice) and each.value is value)
        return self.edited(text, substituted(node, above, replace(above, children=(*above.children, new))))


def declarations(program: Program, source: Source | None = None) -> Iterator[Declared]:
    """Those in the file itself, or in one that it includes, of attributes and of the fields of relations."""
    owners: list[Attribute | Relation] = [*program.attributes, *program.relation_names.exact.values()]
    for owner in owners:
        statement = owner.syntax
        if owner.source is (source or program.source) and isinstance(statement, s.Input | s.Concluded | s.Relation):
            for part in statement.fields if isinstance(statement, s.Relation) else (statement,):
                if isinstance(part.type, s.ChoiceType) and (choice := t.choice_of(check_type(part.type))):
                    yield Declared(part.name.text, statement, part.type, choice)


def likeness(first: str, second: str) -> float:
    """From 0 to 1, by spelling, by words in common, and by initials."""
    a, b = fold(first)[:100], fold(second)[:100]
    ours, theirs = (re.findall(r"[^\W_]+", each) for each in (a, b))
    shared = sum(any(x == y or (min(len(x), len(y)) > 2 and x[:5].startswith(y[:5])) for y in theirs) for x in ours)
    is_short_for = b.startswith(a) or (len(theirs) > 1 and a == "".join(each[0] for each in theirs))
    by_words = shared and 0.5 + shared / max(len(ours), len(theirs)) / 2.5
    return max(SequenceMatcher(None, a, b).ratio(), by_words, 0.8 * is_short_for)


def nearest_values(attribute: Attribute, words: str) -> list[str]:
    """Every value that it can have, the likeliest to be meant first. None, if its values are not declared."""
    choice = _YES_AND_NO if attribute.type == t.BOOLEAN else t.choice_of(attribute.type)
    scores: dict[str, float] = {}
    for known, code in choice.words.exact.items() if choice else ():
        assert choice is not None
        scores[choice.values[code]] = max(scores.get(choice.values[code], 0.0), likeness(words, known))
    return sorted(scores, key=lambda value: -scores[value])


def recalled(program: Program, attribute: Attribute, words: str) -> str | None:
    """The value that a `phrase` gives these words, if the attribute can have it."""
    meant = (phrase.meaning for phrase in program.phrases if fold(phrase.words) == fold(words))
    return next((each for each in meant if each in nearest_values(attribute, each)), None)


def remembering(program: Program, attribute: Attribute, words: str, value: str) -> str:
    """The text with the words as a synonym. Where the file has no declaration to hold one, they become a phrase."""
    text, words = program.source.text, " ".join(words.split())
    for each in declarations(program):
        is_own = type(each.statement) is type(attribute.syntax) and each.statement.name == getattr(
            attribute.syntax, "name", None
        )
        if is_own and each.choice == t.choice_of(attribute.type):
            return each.with_synonym(text, each.choice.read(value, attribute.name), words)
    return patched(text, [Draft(program).appended(s.Phrase(words, value))])
