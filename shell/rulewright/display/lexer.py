"""Highlights the rule language wherever Pygments is used: in Sphinx, MkDocs, Rich and notebooks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pygments import token
from pygments.lexer import Lexer

if TYPE_CHECKING:
    from pygments.token import _TokenType

_TYPES = {
    "keyword": token.Keyword,
    "attribute": token.Name,
    "declaration": token.Name.Class,
    "value": token.Name.Constant,
    "rule": token.Name.Function,
    "relation": token.Name.Builtin,
    "field": token.Name.Attribute,
    "type": token.Keyword.Type,
    "variable": token.Name.Variable,
    "number": token.Number,
    "text": token.String,
    "operator": token.Operator,
    "punctuation": token.Punctuation,
    "comment": token.Comment.Single,
    "stray": token.Error,
}


class RulewrightLexer(Lexer):
    name = "Rulewright"
    aliases = ("rulewright", "kb")
    filenames = ("*.kb",)
    mimetypes = ("text/x-rulewright",)

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, _TokenType, str]]:
        # Pygments imports every plugin to look one up, so the parser is not loaded until here.
        from rulewright.authoring.services.declarations import Declarations
        from rulewright.authoring.services.document import Document
        from rulewright.authoring.services.highlighting import highlight
        from rulewright.errors import Source

        document = Document(Source("", text))
        is_attribute, done = Declarations([document]).is_attribute, 0
        for at, (line, row) in enumerate(zip(document.lines, document.rows, strict=True)):
            shift = document.offset((at, 0))
            for start, end, role in highlight(line, row, is_attribute):
                if done < shift + start:
                    yield done, token.Whitespace, text[done : shift + start]
                yield shift + start, _TYPES[role], row[start:end]
                done = shift + end
        if done < len(text):
            yield done, token.Whitespace, text[done:]
