"""HTML is built from `tag`, which escapes every plain string, so users' text stays text."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import TypeAlias

from rulewright.errors import harmless
from rulewright.explain.steps import Status, Step

DEEPEST_NESTING = 40
"""Browsers flatten what is nested some hundreds deep, and long before that there is no room to indent."""

_VOID = ("br", "meta", "hr")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_SIGNS = {Status.HOLDS: "✓", Status.FAILS: "✗", Status.UNKNOWN: "?", Status.REMARK: "·"}


class Html(str):
    """Text that is markup already. Anything made from it by the methods of `str` is plain text again."""

    __slots__ = ()


Content: TypeAlias = "str | Iterable[Content] | None"


def escape(*content: Content) -> Html:
    """The pieces as one, with plain strings escaped and None left out."""
    pieces = []
    for piece in content:
        if isinstance(piece, Html):
            pieces.append(piece)
        elif isinstance(piece, str):
            pieces.append(Html(html.escape(harmless(piece))))
        elif piece is not None:
            pieces.append(escape(*piece))
    return Html("".join(pieces))


def tag(name: str, /, *content: Content, **attributes: object) -> Html:
    """`tag("p.note", words, aria_label=words)` is a paragraph of the class `note`."""
    element, *classes = name.split(".")
    given = {"class": " ".join(classes) or None} | attributes
    spelt = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in given.items() if value is not None
    )
    return Html(f"<{element}{spelt}>" + ("" if element in _VOID else f"{escape(*content)}</{element}>"))


def joined(joint: Content, pieces: Iterable[Content]) -> Html:
    return Html(escape(joint).join(map(escape, pieces)))


def table(headings: Sequence[Content], rows: Iterable[Sequence[Content]], caption: Content = None) -> Html:
    """The first cell of each row heads it. A wide table scrolls by itself, and not with the page."""
    head = tag("thead", tag("tr", (tag("th", heading, scope="col") for heading in headings)))
    body = (tag("tr", tag("th", first, scope="row"), (tag("td", cell) for cell in rest)) for first, *rest in rows)
    return scrolling(tag("table", caption and tag("caption", caption), head, tag("tbody", joined("\n", body))))


def scrolling(content: Content) -> Html:
    return tag("div.scrolls", content, tabindex=0)


def step_tree(root: Step) -> Html:
    """An explanation as nested lists. The status of a step shows in a sign as well as in its colour."""
    pieces, open_lists = [], 0
    for step, depth, _, note in root.lines():
        level = min(depth, DEEPEST_NESTING) + 1
        pieces.append("<ul>" if level > open_lists else "</li>" + "</ul></li>" * (open_lists - level))
        sign = tag(f"span.sign.{step.status}", _SIGNS[step.status], role="img", aria_label=step.status.value)
        beyond = f"(level {depth}) " * (depth > DEEPEST_NESTING)
        pieces.append("<li>" + escape(sign, " ", beyond, step.claim, note and [" ", tag("span.note", note)]))
        open_lists = level
    return tag("div.steps", Html("".join(pieces) + "</li></ul>" * open_lists))


@cache
def style(*sheets: str) -> Html:
    return Html("".join((files(__package__) / f"{sheet}.css").read_text(encoding="utf-8") for sheet in sheets))


def page(title: str, *body: Content) -> str:
    """A whole document, which fetches nothing and runs nothing."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", title),
        tag("style", style("parts", "page")),
    )
    return f"<!DOCTYPE html>\n{tag('html', head, tag('body.rulewright', *body), lang='en')}\n"


def fragment(*content: Content) -> str:
    """A piece for another program's page, such as a notebook, whose colours and fonts it takes."""
    return str(tag("div.rulewright", tag("style", style("parts")), *content))
