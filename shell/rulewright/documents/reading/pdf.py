"""The text of a PDF file."""

from __future__ import annotations

import re
from contextlib import closing
from unicodedata import normalize

from rulewright.documents.reading.document import Document
from rulewright.errors import SlipError
from rulewright.extras import require

_FULL_LINE = 0.75
"""A line that ends a sentence, and is shorter than this share of the page's longest, ends its paragraph too."""
_BROKEN_WORD = re.compile("[\x02\xad\ufffe]\\s*")
"""PDFium marks a hyphen that only breaks a word across lines."""


def read_pdf(id_: str, data: bytes) -> Document:
    require("documents", "reading PDF")
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            pages = [page.get_textpage().get_text_range() for page in pdf]
            stated = {name.lower(): value.strip() for name, value in pdf.get_metadata_dict(skip_empty=True).items()}
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        raise SlipError("needs a password" if "password" in str(error) else "is damaged, or is not PDF") from None
    text = normalize("NFC", "".join(map(_paragraphs, pages))).strip()
    if not text:
        raise SlipError("has no text, so it may be a scan", "run text recognition on it first")
    fields = {name: stated[name] for name in ("author", "subject", "keywords") if stated.get(name)}
    return Document(id_, text, stated.get("title", ""), fields | {"pages": str(len(pages))})


def _paragraphs(page: str) -> str:
    lines = [line.strip() for line in page.replace("\0", "").splitlines()]
    # A line that has been joined to the next by a broken word says nothing of the page's width.
    full = _FULL_LINE * max((len(part) for line in lines for part in _BROKEN_WORD.split(line)), default=0)
    ends = (
        "\n\n" if len(line) < full and line.rstrip("\"')\u201d").endswith(tuple(".?!:")) else "\n" for line in lines
    )
    return "".join(_BROKEN_WORD.sub("", line) + end for line, end in zip(lines, ends, strict=True))
