"""Checks a `phrase`: a sentence with slots such as ?x, and what it means."""

from __future__ import annotations

import re

from rulewright.errors import SlipError, listing
from rulewright.language import syntax as s
from rulewright.language.spelling import fold

SLOT = re.compile(r"\?[^\W\d]\w*")


def check_phrase(node: s.Phrase) -> str:
    """The form in which phrases are compared."""
    said, meant = SLOT.findall(node.words), SLOT.findall(node.meaning)
    if not (SLOT.sub("", node.words).strip() and node.meaning.strip()):
        raise SlipError("a phrase needs words on both sides", 'write phrase "?x is a breed of ?y" means "?x is a ?y"')
    if len(set(said)) < len(said):
        raise SlipError("a slot can stand only once in a phrase", "give each its own name")
    if lacking := sorted(set(meant) - set(said)):
        raise SlipError(f"nothing in the phrase fills {listing(lacking)}", "use the same slots on both sides")
    return fold(SLOT.sub("?", node.words))
