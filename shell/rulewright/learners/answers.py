"""Which of a target's answers is the concept, for methods that describe one and leave the other to the default."""

from __future__ import annotations

from typing import Any

import numpy as np

from rulewright.critic.examples import Feature
from rulewright.errors import LearnerError, Problem, SlipError, suggest
from rulewright.knowledge import types as t


def spelt(target: Feature, answer: Any) -> str:
    return t.spell(target.column.type.show(answer))


def is_affirmative(target: Feature, answer: Any) -> bool:
    word = spelt(target, answer).lower()
    return t.TRUTHS.get(word, word in ("positive", "pos", "+"))


def likeliest_concepts(target: Feature, stated: object = None) -> list[Any]:
    """Every answer that an example has: the stated one, then one that means yes, then the rarer."""
    answers, counts = np.unique(target.column.held, return_counts=True)
    sizes = dict(zip(answers.tolist(), counts.tolist(), strict=True))
    try:
        first = None if stated is None else target.column.type.read(stated, target.name)
    except SlipError as slip:
        raise LearnerError(slip.at()) from None
    if stated is not None and first not in sizes:
        hint = suggest(t.spell(stated), [spelt(target, answer) for answer in sizes])
        raise LearnerError(Problem(f"no example has {target.name} = {t.spell(stated)}", hint=hint))
    return sorted(
        sizes, key=lambda own: (own != first, not is_affirmative(target, own), sizes[own], spelt(target, own))
    )
