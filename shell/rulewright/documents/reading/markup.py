"""The words of HTML and Markdown, without their markup."""

from __future__ import annotations

import re
from itertools import accumulate
from typing import Any

from rulewright.documents.reading.document import Document
from rulewright.errors import SlipError
from rulewright.extras import require

DEEPEST_NESTING = 10_000

_BLOCKS = frozenset(
    """address article aside blockquote caption center dd details dialog div dl dt fieldset figcaption figure footer
    form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p pre section summary table tr
    ul""".split()  # noqa: SIM905
)
_UNSEEN = frozenset(["script", "style", "template", "noscript", "svg", "title", "-comment"])
_BOXES = ("td", "th", "img", "button", "input", "label", "select", "textarea")
_BREAKS = {"br": "\n"} | dict.fromkeys(_BOXES, " ") | dict.fromkeys(_BLOCKS, "\n\n")
_CONTAINER = re.compile(rb"<(/?)(?:div|section|blockquote|[uod]l)[\s>]", re.IGNORECASE)
_METADATA = ("author", "date", "description", "keywords")
_DECLARED = re.compile(rb"<meta[^>]{0,200}charset\s*=\s*[\"']?(?!utf)[\w-]", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:\w[\w -]*:.*\n)(?:[\w \t#-].*\n|\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_ENTRY = re.compile(r"^(\w[\w -]*):[ \t]*(.*)((?:\n[ \t]*- .*)*)", re.MULTILINE)


def declares_encoding(data: bytes) -> bool:
    """Whether a page names an encoding other than Unicode's."""
    return bool(_DECLARED.search(data, 0, 1024))


def read_html(id_: str, page: str | bytes) -> Document:
    """Each block is a paragraph. The title is the page's, or else its first heading."""
    require("documents", "reading HTML")
    from selectolax.lexbor import LexborHTMLParser

    _check_depth(page)
    tree = LexborHTMLParser(page, encoding=True)
    titles = (" ".join(node.text().split()) for place in ("head > title", "h1") for node in tree.css(place))
    stated = {(tag.attributes.get("name") or "").lower(): tag.attributes.get("content") for tag in tree.css("meta")}
    fields = {name: value.strip() for name in _METADATA if (value := stated.get(name))}
    return Document(id_, _text(tree.body), next(filter(None, titles), ""), fields)


def _check_depth(page: str | bytes) -> None:
    """HTML's rules for parsing take time that grows with the square of the depth."""
    closings = _CONTAINER.findall(page if isinstance(page, bytes) else page.encode(errors="replace"))
    if max(accumulate(-1 if closing else 1 for closing in closings), default=0) > DEEPEST_NESTING:
        raise SlipError(f"has blocks nested deeper than the limit of {DEEPEST_NESTING:,}")


def _text(body: Any) -> str:
    pieces, waiting = [], [body] if body else []
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.tag == "-text":
            pieces.append(re.sub(r"\s+", " ", node.text_content or "").replace("\xad", ""))
        elif node.tag not in _UNSEEN:
            # Links that touch are a menu, which a style sheet spaces out.
            is_in_menu = node.tag == "a" and node.prev is not None and node.prev.tag == "a"
            mark = " " if is_in_menu else _BREAKS.get(node.tag, "")
            waiting += [mark, *reversed(list(node.iter(include_text=True))), mark * (node.tag != "br")]
    lines = "\n".join(" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", lines).strip()


def read_markdown(id_: str, text: str) -> Document:
    """The plain entries and lists of any front matter become fields."""
    require("documents", "reading Markdown")
    from pyromark import Options, html

    fields = {}
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        for name, value, items in _ENTRY.findall(front[1]):
            bracketed = re.fullmatch(r"\[(.*)]\s*", value)
            parts = bracketed[1].split(",") if bracketed else re.findall(r"- (.*)", items) or [value]
            fields[name.strip()] = "; ".join(part.strip().strip("\"'") for part in parts)
    page = read_html(id_, html(text, options=Options.ENABLE_TABLES | Options.ENABLE_STRIKETHROUGH))
    title = fields.pop("title", "") or page.title
    return Document(id_, page.text, title, {name: value for name, value in fields.items() if value})
