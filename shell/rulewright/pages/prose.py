"""English, comments and types as HTML."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rulewright.explain.english import Point, Term, Words, spaced
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute
from rulewright.knowledge.relations import Relation
from rulewright.markup.tags import Content, Html, escape, joined, tag


def anchor(subject: Attribute | Relation) -> str:
    return f"{'records' if isinstance(subject, Relation) else 'name'}-{subject.index}"


def sentence(words: Words) -> Html:
    return escape(word if isinstance(word, str) else _term(word) for word in words)


def _term(term: Term) -> Html:
    if term.subject:
        return tag("a.name", term.text, href=f"#{anchor(term.subject)}")
    return tag("var" if term.kind == "variable" else "b.value", term.text)


def points(parts: Sequence[Point]) -> Html:
    return tag("ul", (tag("li", sentence(each.words), points(each.parts) if each.parts else None) for each in parts))


def comment(lines: Iterable[str]) -> Html | None:
    """The author's own words. Lines run on, except those that are indented, as commands and lists are."""
    pieces = [tag("code", line.strip()) if line[:1].isspace() or not line else f"{line} " for line in lines]
    return tag("p.comment", pieces) if pieces else None


def type_words(type_: t.Type, unit: str | None = None) -> Content:
    choice = t.choice_of(type_)
    if choice is None:
        return "a name or code" if type_ == t.SYMBOL else type_.describe() + f" ({unit})" * bool(unit)
    children: dict[int | None, list[int]] = {}
    for code in range(len(choice.values)):
        children.setdefault(choice.parents[code] if choice.parents else None, []).append(code)
    synonyms: dict[int, list[str]] = {}
    for word, code in choice.synonyms:
        synonyms.setdefault(code, []).append(spaced(word))

    def value(code: int) -> Content:
        others = tag("span.note", f" (also called {' or '.join(synonyms[code])})") if code in synonyms else None
        under = [" (", joined(", ", map(value, children[code])), ")"] if code in children else None
        return [tag("b.value", spaced(choice.values[code])), others, under]

    opening = "any of " if isinstance(type_, t.Many) else "from least to most, one of " if choice.ordered else "one of "
    return [opening, joined(", ", map(value, children[None]))]
