"""Names for learned topics and their rules."""

from __future__ import annotations

import re

from rulewright.language.spelling import is_bare
from rulewright.text.languages import ENGLISH, STOP_WORDS
from rulewright.text.words import words

_LONGEST, _WORDS = 40, 3


def bare_name(text: str) -> str:
    """One that needs no quotes in a knowledge base."""
    name = re.sub(r"[\W_]+", "_", text.casefold()).strip("_")[:_LONGEST]
    return name if is_bare(name) else f"about_{name}".rstrip("_")


def topic_name(query: str) -> str:
    return bare_name(" ".join([word for word in words(query) if word not in STOP_WORDS[ENGLISH]][:_WORDS]))
