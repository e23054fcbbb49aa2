"""Texts with a cursor in them, for the tests of the language services."""

from pathlib import Path

from rulewright.authoring.services.project import Library
from rulewright.errors import Source
from rulewright.files import bundled

CURSOR = "‸"
SAMPLES = sorted([*bundled("knowledge_bases").glob("*.kb"), *(Path(__file__).parents[1] / "conformance").glob("*.kb")])


def at_cursor(text, path=None):
    """The project, the document and the offset, which is how the services take a place."""
    library = Library()
    document = library.hold(Source(str(path or "test.kb"), text.replace(CURSOR, "")), path)
    return library.project(document), document, text.find(CURSOR)
