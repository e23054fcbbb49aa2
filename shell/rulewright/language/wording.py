"""The words of each statement as they were written, with the comments and line breaks that the tree leaves out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from lark import Token, UnexpectedInput

from rulewright.errors import SlipError, Source
from rulewright.language import syntax as s
from rulewright.language.nesting import refuse_deep
from rulewright.language.parser import lark, parse


@dataclass(slots=True)
class Word:
    kind: str
    """The grammar's name for the token, without a leading underscore."""
    text: str
    start: int
    end: int
    above: list[str] = field(default_factory=list)
    """The lines between this word and the one before: comments, with their indentation, and blank lines."""
    beside: str = ""
    """The comment that follows it on its line."""
    starts_line: bool = False


@dataclass(frozen=True, slots=True)
class Wording:
    statement: s.Statement
    words: list[Word]


def read_wording(source: Source) -> tuple[list[Wording], list[str]]:
    """Each statement with its words, and the lines after the last. A syntax error is raised as `parse` raises it."""
    parser = lark().parse_interactive(source.text, start="start")
    try:
        words = [_word(token) for token in parser.iter_parse()]
        statements = parser.feed_eof()  # type: ignore[no-untyped-call]
        refuse_deep(statements)
    except (UnexpectedInput, SlipError):
        parse(source)
        raise
    end = Word("END", "", len(source.text), len(source.text))
    _attach_comments([*words, end], source.text)
    return list(_divided(statements, words)), end.above


def _word(token: Token) -> Word:
    kind, text = token.type.lstrip("_"), token.value
    if kind == "LABEL":
        text = " ".join(text.split())
    elif kind != "NAME" and text.upper() == kind:
        text = kind.lower()
    return Word(kind, text, token.start_pos or 0, token.end_pos or 0)


def _attach_comments(words: list[Word], text: str) -> None:
    for before, word in zip([None, *words], words, strict=False):
        gap = text[before.end if before else 0 : word.start]
        if "\n" not in gap and "#" not in gap:
            continue
        lines = [line.rstrip(" \t\r") if "#" in line else "" for line in gap.split("\n")]
        if before:
            before.beside = bare_comment(lines.pop(0))
        word.above, word.starts_line = lines if lines[-1:] != [""] else lines[:-1], True


def bare_comment(line: str) -> str:
    return line[line.index("#") :] if line else ""


def _divided(statements: tuple[s.Statement, ...], words: list[Word]) -> Iterator[Wording]:
    starts = {statement.span[0] for statement in statements}
    firsts = [at for at, word in enumerate(words) if word.start in starts]
    for statement, first, beyond in zip(statements, firsts, [*firsts[1:], len(words)], strict=False):
        yield Wording(statement, words[first:beyond])
