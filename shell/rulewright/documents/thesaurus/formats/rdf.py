"""Parses RDF from the bytes at hand. A file that needs anything from elsewhere is refused."""

from __future__ import annotations

import json
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from xml.parsers import expat

from rdflib import Graph
from rdflib.plugins.parsers.notation3 import BadSyntax

from rulewright.documents.thesaurus.drafts import Draft
from rulewright.files import decode

BASE = "https://thesaurus.invalid/"
"""For relative addresses. Left to itself, rdflib would resolve them against the working folder."""

_XML = re.compile(r"\s*+<(\?xml|!|[\w:.-]+\s)")
_REFERENCE = re.compile(r"&(?!#|amp;)")
_JSON = re.compile(r'\s*+(\[\s*+)?\{\s*+["}]')


def parse_rdf(data: bytes, draft: Draft) -> Graph:
    start = data[:2000].decode("ascii", "ignore").replace("\0", "")
    syntax, name = "turtle", "Turtle"
    if _XML.match(start):
        syntax, name = "xml", "RDF/XML"
        _check_xml(data, draft)
    else:
        text = decode(data, draft.file)
        data = text.encode()
        if _JSON.match(text):
            syntax, name = "json-ld", "JSON-LD"
            _check_json(text, draft)
    try:
        with _quiet():
            return Graph().parse(BytesIO(data), publicID=BASE, format=syntax)
    except BadSyntax as error:
        raise draft.error(f"is not valid Turtle: {error._why}", line=error.lines + 1) from None
    except Exception as error:  # On bad input the parsers raise anything from IndexError to AssertionError.
        cause = "it ends too soon" if isinstance(error, IndexError) else str(error).partition("\n")[0][:200]
        raise draft.error(f"is not valid {name}: {cause}") from None


def _check_xml(data: bytes, draft: Draft) -> None:
    parser = expat.ParserCreate()

    def entity(name: str, is_parameter: int, value: str | None, *_: object) -> None:
        if value is None or len(_REFERENCE.findall(value)) > 1:
            fault = "stands for another file, which is never fetched" if value is None else "is built from others"
            raise draft.error(f"the entity {name} {fault}", "write its text out", parser.CurrentLineNumber)

    parser.EntityDeclHandler = entity
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise draft.error(f"is not valid XML: {expat.ErrorString(error.code)}", line=error.lineno) from None
    except (LookupError, ValueError):
        raise draft.error("is in an encoding that cannot be read", "save it as UTF-8") from None


def _check_json(text: str, draft: Draft) -> None:
    def check(members: list[tuple[str, object]]) -> None:
        waiting = [value for key, value in members if key in ("@context", "@import")]
        while waiting:
            if isinstance(value := waiting.pop(), str):
                message = f"takes its context from {value[:200]}, which is never fetched"
                raise draft.error(message, "put the context itself in the file, or use a Turtle edition")
            waiting += value if isinstance(value, list) else []

    try:
        json.loads(text, object_pairs_hook=check)
    except json.JSONDecodeError as error:
        raise draft.error(f"is not valid JSON: {error.msg}", line=error.lineno) from None
    except (RecursionError, ValueError):
        raise draft.error("is nested too deeply, or holds too long a number") from None


@contextmanager
def _quiet() -> Iterator[None]:
    """rdflib logs a traceback for each odd date or address, none of which a thesaurus needs."""
    logger = logging.getLogger("rdflib")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
