"""Picks the reader for a thesaurus, by the file's name or else by what it holds, and the writer by the name."""

from __future__ import annotations

import re
from pathlib import Path

from rulewright.collector import uncollected
from rulewright.documents.thesaurus.drafts import Draft
from rulewright.documents.thesaurus.formats import mesh, obo
from rulewright.documents.thesaurus.formats.cache import cached
from rulewright.documents.thesaurus.formats.rules import read_rules, write_rules
from rulewright.documents.thesaurus.model import Thesaurus, ThesaurusError
from rulewright.errors import Place, Problem
from rulewright.extras import require
from rulewright.files import StrPath, decode, read_bytes
from rulewright.knowledge import loader

LARGEST_FILE = 256 << 20

_SUFFIXES = {
    ".kb": "rules",
    ".obo": "obo",
    **dict.fromkeys((".ttl", ".nt", ".rdf", ".xml", ".owl", ".skos", ".jsonld"), "skos"),
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet"), "edges"),
}
_LOOKS = {
    "skos": re.compile(r"www\.w3\.org/2004/02/skos/core|\"@context\""),
    "obo": obo.LOOKS,
    "rules": re.compile(r"^\s*+(relation|input)\s++\w++\s*+[(:]", re.MULTILINE),
    "edges": re.compile(r'^"?(from|source)"?\s*[,;\t|]', re.MULTILINE | re.IGNORECASE),
    "mesh": mesh.LOOKS,
}
_LANGUAGE = re.compile(r"[a-zA-Z]+(-[a-zA-Z0-9]+)*")


def read(path: Thesaurus | StrPath, language: str | None = None) -> Thesaurus:
    """`language` chooses among the labels of a SKOS file."""
    if isinstance(path, Thesaurus):
        return path
    draft = Draft(str(path))
    format_ = _SUFFIXES.get(Path(path).suffix.lower())
    data = read_bytes(path, loader.LARGEST_FILE if format_ == "rules" else LARGEST_FILE)
    if data.startswith(b"\x1f\x8b"):
        raise draft.error("is compressed", "unpack it first")
    with uncollected():
        return cached(path, data, language, lambda: _parse(data, format_, language, draft))


def _parse(data: bytes, format_: str | None, language: str | None, draft: Draft) -> Thesaurus:
    text = "" if format_ in ("skos", "edges") else decode(data, draft.file)
    match format_ or next((name for name, looks in _LOOKS.items() if looks.search(text[:20_000])), None):
        case "rules":
            read_rules(text, draft)
        case "mesh":
            mesh.read_mesh(text, draft)
        case "obo":
            obo.read_obo(text, draft)
        case "skos":
            require("documents", "reading SKOS")
            from rulewright.documents.thesaurus.formats.skos import read_skos

            read_skos(data, draft, language)
        case "edges":
            from rulewright.documents.thesaurus.formats.edges import read_edges

            read_edges(draft)
        case _:
            raise draft.error("is not a thesaurus", "give rules, MeSH trees, SKOS, OBO, or a table of edges")
    return draft.finish()


def format_of(path: StrPath) -> str:
    """What to write under this name."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".kb", ".ttl"):
        hint = "end it with .kb for rules, or .ttl for SKOS"
        raise ThesaurusError(Problem("is not a name to write a thesaurus under", Place(str(path)), hint))
    return _SUFFIXES[suffix]


def written(
    thesaurus: Thesaurus, format_: str = "rules", language: str | None = None, layout: str | None = None
) -> str:
    """`language` tags the labels of SKOS."""
    if format_ == "rules":
        return write_rules(thesaurus, layout)
    if layout:
        raise ThesaurusError("a layout is for rules, not for SKOS")
    if language and not _LANGUAGE.fullmatch(language):
        raise ThesaurusError(Problem(f"{language} is not a language tag", hint="write it like en or pt-BR"))
    require("documents", "writing SKOS")
    from rulewright.documents.thesaurus.formats.skos import write_skos

    return write_skos(thesaurus, language)
