"""OBO 1.2 and 1.4. Only the file itself is read: an `import` is never followed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rulewright.documents.thesaurus.drafts import Draft
from rulewright.documents.thesaurus.model import Link

LOOKS = re.compile(r"^[ \t]*(format-version:|\[Term\])", re.MULTILINE)

_STANZA = re.compile(r"\[(\w+)\]\s*(!.*)?")
_TAG = re.compile(r"([\w-]+)\s*:\s*(.*)")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_COMMENT = re.compile(r"(?:^|\s)!(?:\s.*|$)|\s!\w.*")
_MODIFIERS = re.compile(r"\s\{[^{}=]*+=[^{}]*+\}\s*$")
_ESCAPE = re.compile(r"\\(.)")
_INEXACT = ("BROAD", "NARROW", "RELATED")


class _Clause(NamedTuple):
    tag: str
    value: str
    line: int

    @property
    def plain(self) -> str:
        return _unescaped(_MODIFIERS.sub("", _COMMENT.sub("", self.value))).strip()


def read_obo(text: str, draft: Draft) -> None:
    terms: dict[str, list[_Clause]] = {}
    labels: dict[str, str] = {}
    for kind, line, clauses in _stanzas(text, draft):
        tags = {clause.tag: clause.plain for clause in clauses if clause.tag in ("id", "name", "ontology")}
        if kind == "header":
            draft.title = tags.get("ontology", "")
            imports = [clause.plain for clause in clauses if clause.tag == "import"]
            draft.remark("Did not follow", "import", "of other files, which can be merged in", imports)
        elif len(ids := [clause for clause in clauses if clause.tag == "id"]) != 1 or not tags["id"]:
            raise draft.error("a stanza needs one id", "start each term with [Term]", ids[-1].line if ids else line)
        elif kind == "term":
            terms.setdefault(tags["id"], []).extend(clauses)
        elif kind == "typedef":
            labels[tags["id"]] = tags.get("name") or tags["id"]
    obsolete = [key for key, clauses in terms.items() if _values(clauses, "is_obsolete") == ["true"]]
    for key in obsolete:
        del terms[key]
    inexact = [word for key, clauses in terms.items() for word in _add_term(key, clauses, labels, draft)]
    draft.remark("Left out", "term", "marked obsolete", obsolete)
    draft.remark("Left out", "synonym", "marked broad, narrow or related", inexact)


def _add_term(key: str, clauses: list[_Clause], labels: dict[str, str], draft: Draft) -> list[str]:
    """Gives the synonyms that do not mean the same as the term."""
    synonyms, inexact, definition = list[str](), list[str](), ""
    for clause in clauses:
        if clause.tag == "def" or clause.tag.endswith("synonym"):
            if not (quoted := _QUOTED.match(clause.value)):
                raise draft.error(f"the text after {clause.tag}: must be in double quotes", "", clause.line)
            if clause.tag == "def":
                definition = _unescaped(quoted[1])
            else:
                is_exact = quoted[2] not in _INEXACT and clause.tag in ("synonym", "exact_synonym")
                (synonyms if is_exact else inexact).append(_unescaped(quoted[1]))
        elif clause.tag == "is_a":
            draft.place(key, clause.plain)
        elif clause.tag == "relationship":
            if len(parts := clause.plain.split()) != 2:
                raise draft.error("a relationship needs a type and a term", "as in part_of GO:0005634", clause.line)
            draft.links.append(Link(key, labels.get(parts[0], parts[0]), parts[1]))
    draft.add(key, next(iter(_values(clauses, "name")), key), synonyms, key, definition)
    return inexact


def _stanzas(text: str, draft: Draft) -> Iterator[tuple[str, int, list[_Clause]]]:
    kind, start, clauses = "header", 0, list[_Clause]()
    for line, words in enumerate(map(str.strip, text.split("\n")), 1):
        if tagged := _TAG.match(words):
            clauses.append(_Clause(tagged[1].lower(), tagged[2], line))
        elif opening := _STANZA.fullmatch(words):
            yield kind, start, clauses
            kind, start, clauses = opening[1].lower(), line, []
        elif words and not words.startswith("!"):
            raise draft.error("this is not a tag and its value", "write it like name: angiosarcoma", line)
    yield kind, start, clauses


def _values(clauses: list[_Clause], tag: str) -> list[str]:
    return [clause.plain for clause in clauses if clause.tag == tag]


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda found: " " if found[1] in "nWt" else found[1], value)
