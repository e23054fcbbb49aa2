"""What word processors and web pages put in place of the language's signs, and how to put those back."""

from __future__ import annotations

import re

_FULL_WIDTH = {chr(ord(sign) + 0xFEE0): sign for sign in "!&()*+,-./:<=>?[]{|}"}
INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060"
_LINE_BREAKS = "\x0b\u2028\u2029"
PLAIN = {
    **dict.fromkeys("\u2010\u2011\u2013\u2212", "-"),
    **dict.fromkeys(INVISIBLE, ""),
    **dict.fromkeys(_LINE_BREAKS, "\n"),
    **_FULL_WIDTH,
    "\u2026": "..", "\u2264": "<=", "\u2265": ">=", "\u2260": "<>", "\u00d7": "*", "\u00f7": "/",
}  # fmt: skip

_CURLY = "\u201c\u201d\u201e"
_PIECE = re.compile(
    rf"""
      (?P<kept> \#[^\n{_LINE_BREAKS}]* | `(?:[^`\\\n]+|\\.)*+`? | "(?:[^"\\\n]+|\\.)*+"
              | "(?![^"\n]*[{_CURLY}]).*  # Quotes that nothing closes.
              | (?<=\d)\u2013(?=\d) )  # Between digits a dash may mean a range, and as a minus it would subtract.
    | ["{_CURLY}] (?P<text> [^"{_CURLY}\n]*+ ) ["{_CURLY}]
    | [{"".join(PLAIN)}]
    """,
    re.VERBOSE,
)


def mended(text: str) -> str:
    """With plain signs and straight quotes. What stands inside quotes and comments is the author's, and is kept."""

    def plain(piece: re.Match[str]) -> str:
        return piece["kept"] or (PLAIN[piece[0]] if piece["text"] is None else f'"{piece["text"]}"')

    return _PIECE.sub(plain, text)
