"""Which words can name a subject. Links, clusters and feedback need a longer stop list than searching does."""

from __future__ import annotations

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.text.languages import ENGLISH

_GENERAL_WORDS = """
able according actually allow appear apply approximately based become became began certain clearly come came concerning
consider consist corresponding describe determine different discuss due easily especially fairly find found following
further get got give gave given go went gone good great greatly include indicate involve keep kept know known let like
made mainly make nearly need new obtain occur particular possible present previous propose provide put readily really
recent regarding relatively respectively say said see seen seem show shown similar simply slightly somewhat still
suggest take taken took tend thing try use usual various vary want way well
one two three four five six seven eight nine ten first second third once twice ii iii iv vi vii viii ix et al ie eg
"""
_EVERYWHERE, _ENOUGH_DOCUMENTS = 0.4, 20


def significant(index: Index) -> Array:
    """A truth for each stem of the vocabulary. Numbers and lone letters are not significant."""
    if "significant" not in index.memo:
        general = set(index.stems(_GENERAL_WORDS)) if index.language == ENGLISH else set()
        found = np.fromiter((_is_word(stem) and stem not in general for stem in index.vocabulary), bool)
        if not index.stop_stems and len(index) >= _ENOUGH_DOCUMENTS:  # Without a list, frequency must tell.
            found &= index.frequencies < _EVERYWHERE * len(index)
        index.memo["significant"] = found & ~index.is_stop
    truths: Array = index.memo["significant"]
    return truths


def _is_word(stem: str) -> bool:
    return not stem.isdecimal() and (len(stem) > 1 or not stem.isascii())


def spelling(index: Index, stem: str) -> str:
    """The word to write in a file for a stem: one that is read back as that stem."""
    form = index.form(stem)
    return form if index.stems(form) == [stem] else stem
