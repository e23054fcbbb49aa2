"""Changes single words inside a statement, so that its comments, line breaks and spelling stay as they were."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from rulewright.analysis.comparing.alignment import Alignment, shared_start
from rulewright.authoring.editing.patches import Patch, comments_in, patched
from rulewright.errors import KnowledgeError, Source, Span
from rulewright.language import syntax as s
from rulewright.language.parser import parse
from rulewright.language.printer import render_statement

_WORD = re.compile(
    r'#.*|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\\n]|\\.)+`|\d{4}-\d\d-\d\d|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?\b'
    r"|\.\.<?|[<>!]=|<>|[^\s\x21-\x2f\x3a-\x3e\x40\x5b-\x5e\x60\x7b-\x7e]+|\S"
)
_SPELLINGS = {"&": "and", "|": "or", "!": "not", "!=": "<>"}
_PADDING = re.compile(r" *(?=[|\]])|  +(?=\S)")


def _words(text: str, span: Span | None = None) -> list[re.Match[str]]:
    return [found for found in _WORD.finditer(text, *(span or ())) if not found[0].startswith("#")]


def _keys(words: list[re.Match[str]]) -> list[str]:
    return [_SPELLINGS.get(word[0], word[0].casefold()) for word in words]


def restated(text: str, old: s.Statement, new: s.Statement) -> list[Patch]:
    def reads_as(candidate: str) -> str:
        return "\n".join(map(render_statement, parse(Source("", candidate))))

    return reworded(text, old.span, render_statement(old), render_statement(new), reads_as)


def reworded(
    text: str, span: Span, old: str, new: str, reads_as: Callable[[str], str], aligned: bool = False
) -> list[Patch]:
    """The patches that do to the span what turns `old`, its standard form, into `new`.

    `reads_as` gives the standard form of any text, by which the result is checked. If `aligned`, a change in width
    is taken out of the spaces that follow.
    """
    start, end = span
    for prefers_left in (True, False):
        with suppress(KnowledgeError, KeyError):
            patches = list(_word_patches(text, span, old, new, prefers_left))
            if reads_as(patched(text[:end], patches)[start:]) == new:
                return [_padded(text, patch, end) for patch in patches] if aligned and len(patches) == 1 else patches
    indent = text[text.rfind("\n", 0, start) + 1 : start]
    comments = comments_in(text, span)
    return [Patch(start, end, "".join(f"{comment}\n{indent * indent.isspace()}" for comment in comments) + new)]


def _word_patches(text: str, span: Span, old: str, new: str, prefers_left: bool) -> Iterator[Patch]:
    own, before, after = _words(text, span), _words(old), _words(new)
    places = dict(Alignment(_keys(before), _keys(own)).pairs())
    for at, stop, to, until in _differences([word[0] for word in before], [word[0] for word in after]):
        added = (
            " ".join(line.strip() for line in new[after[to].start() : after[until - 1].end()].split("\n"))
            if until > to
            else ""
        )
        if at < stop:
            first = places[at] if at in places else places[at - 1] + 1
            last = places[stop - 1] if stop - 1 in places else places.get(stop, len(own)) - 1
            yield _replacement(text, own, *_balanced(own, first, last, _depth(before[at:stop])), added)
        elif (prefers_left and at - 1 in places) or at not in places:
            place = own[places[at - 1]].end()
            yield Patch(place, place, " " * (after[to].start() > after[to - 1].end()) + added)
        else:
            place = own[places[at]].start()
            yield Patch(place, place, added + " " * (after[until].start() > after[until - 1].end()))


def _depth(words: list[re.Match[str]]) -> int:
    return sum((word[0] == "(") - (word[0] == ")") for word in words)


def _balanced(words: list[re.Match[str]], first: int, last: int, depth: int) -> tuple[int, int]:
    """The author may have parentheses that the standard form lacks. They go in pairs."""
    while _depth(words[first : last + 1]) > depth and _depth(words[last + 1 : last + 2]) < 0:
        last += 1
    while _depth(words[first : last + 1]) < depth and _depth(words[max(first - 1, 0) : first]) > 0:
        first -= 1
    return first, last


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """What both begin with is matched first, so that something added or dropped is a whole part."""
    head = shared_start(old, new)
    if len(old) != len(new):
        size, longer, shorter = abs(len(old) - len(new)), *sorted((old, new), key=len, reverse=True)
        if longer[head + size :] == shorter[head:]:
            while (
                head
                and longer[head - 1] == longer[head + size - 1]
                and longer[head + size - 1] not in "])}"
                and longer[head] not in (",", "and", "or", "[")
            ):
                head -= 1
            yield (head, head + size, head, head) if longer is old else (head, head, head, head + size)
            return
    for tag, at, stop, to, until in Alignment(old[head:], new[head:]).get_opcodes():
        if tag != "equal":
            yield head + at, head + stop, head + to, head + until


def _replacement(text: str, words: list[re.Match[str]], first: int, last: int, added: str) -> Patch:
    if not 0 <= first <= last < len(words):
        raise KeyError(first)
    start, end = words[first].start(), words[last].end()
    gaps = (text[words[at].end() : words[at + 1].start()] for at in range(first, last))
    if kept := "".join(gap for gap in gaps if "#" in gap):
        return Patch(start, end, added + kept if added else kept.lstrip(" "))
    if added or not first:
        return Patch(start, end, added)
    # The words go with the space on one side of them: not the side that has a comment, or that starts their line.
    left, right = words[first - 1].end(), words[last + 1].start() if last + 1 < len(words) else end
    is_tight = left == start or "\n" in text[left:start]
    if is_tight and right > end and "\n" not in text[end:right]:
        return Patch(start, right, "")
    is_joined = right == end and text[end : end + 1] not in ",)]}"
    return Patch(start if is_joined or "#" in text[left:start] else left, end, "")


def _padded(text: str, patch: Patch, limit: int) -> Patch:
    start, end, new = patch
    spaces = _PADDING.search(text, end, limit)
    if spaces is None or "\n" in text[end : spaces.end()] or "#" in text[end : spaces.start()]:
        return patch
    room = max(len(spaces[0]) - len(new) + end - start, 0 if text[spaces.end()] == "]" else 1)
    return Patch(start, spaces.end(), new + text[end : spaces.start()] + " " * room)
