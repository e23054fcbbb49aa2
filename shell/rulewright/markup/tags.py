"""HTML is built from `tag`, which escapes every plain string, so users' text stays text."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import TypeAlias

from rulewright.errors import harmless

GENERATOR = '<meta name="generator" content="Rulewright">'
MOST_SHOWN = 30
"""Of a long list, in a notebook."""

_VOID = ("br", "meta", "hr")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Html(str):
    """Text that is markup already. Anything made from it by the methods of `str` is plain text again."""

    __slots__ = ()


Content: TypeAlias = "str | Iterable[Content] | None"


def escape(*content: Content) -> Html:
    """The pieces as one, with plain strings escaped and None left out."""
    return Html(_markup(content))


def _markup(content: Content) -> str:
    if isinstance(content, Html):
        return content
    if isinstance(content, str):
        return content if content.isalnum() else html.escape(harmless(content))
    return "" if content is None else "".join([_markup(piece) for piece in content])


def tag(name: str, /, *content: Content, **attributes: object) -> Html:
    """`tag("p.note", words, aria_label=words)` is a paragraph of the class `note`."""
    opening, closing = _ends(name)
    for key, value in attributes.items():
        if value is not None:
            opening += f' {key.replace("_", "-")}="{_markup(str(value))}"'
    return Html(f"{opening}>{_markup(content)}{closing}")


@cache
def _ends(name: str) -> tuple[str, str]:
    element, *classes = name.split(".")
    named = f' class="{_markup(" ".join(classes))}"' if classes else ""
    return f"<{element}{named}", "" if element in _VOID else f"</{element}>"


def joined(joint: Content, pieces: Iterable[Content]) -> Html:
    return Html(escape(joint).join(map(escape, pieces)))


def table(headings: Sequence[Content], rows: Iterable[Sequence[Content]], caption: Content = None) -> Html:
    """The first cell of each row heads it. A wide table scrolls by itself, and not with the page."""
    head = tag("thead", tag("tr", (tag("th", heading, scope="col") for heading in headings)))
    body = (tag("tr", tag("th", first, scope="row"), (tag("td", cell) for cell in rest)) for first, *rest in rows)
    return scrolling(tag("table", caption and tag("caption", caption), head, tag("tbody", joined("\n", body))))


def scrolling(content: Content) -> Html:
    return tag("div.scrolls", content, tabindex=0)


def left_out(every: Sequence[object]) -> Html | None:
    return tag("p.note", f"and {len(every) - MOST_SHOWN:,} more") if len(every) > MOST_SHOWN else None


@cache
def style(package: str, *sheets: str) -> Html:
    """Style sheets that lie in a package."""
    return Html("".join((files(package) / f"{sheet}.css").read_text(encoding="utf-8") for sheet in sheets))


def page(title: str, *body: Content, css: Html | None = None) -> str:
    """A whole document, which fetches nothing and runs nothing."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        Html(GENERATOR),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", title),
        tag("style", style(__package__, "parts", "page"), css),
    )
    return f"<!DOCTYPE html>\n{tag('html', head, tag('body.rulewright', *body), lang='en')}\n"


def fragment(*content: Content, css: Html | None = None) -> str:
    """A piece for another program's page, such as a notebook, whose colours and fonts it takes."""
    return str(tag("div.rulewright", tag("style", style(__package__, "parts"), css), *content))
