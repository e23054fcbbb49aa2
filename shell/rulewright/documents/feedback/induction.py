"""Topic rules from judged documents. Any learner for labelled tables will do: a column says who has one word."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from rulewright.critic.examples import Examples, Feature
from rulewright.documents.feedback.queries import Judged
from rulewright.documents.feedback.rocchio import moved
from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search import Terms, best, read_query, score
from rulewright.documents.search.matching import Zone, matches
from rulewright.documents.significance import spelling
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.decision_tables import without_tables
from rulewright.learners.protocol import Learner, Theory
from rulewright.tables.columns import Column
from rulewright.text.search import has

ROUNDS = 3
PRESUMED = 500
"""So many documents that nobody judged are drawn at random, and presumed irrelevant, as nearly all are."""
_LIKELY = 40
"""That is not presumed of so many that are most like the relevant ones."""
_DOUBT = 10
"""A rule is credited with this many wrong documents besides those seen, so that a narrow one counts for less."""
_WORDS = 20


@dataclass(frozen=True)
class Clue:
    """A search that speaks for the topic. It holds in `covered` of the examples, of which `right` are relevant."""

    search: s.Node
    right: int
    covered: int

    @property
    def certainty(self) -> float:
        return self.right / (self.covered + _DOUBT)


def induce(index: Index, judged: Judged, learner: Learner, seed: int) -> list[Clue]:
    """The surest first. A learner stops at one account of a few documents, so it is asked again without those words."""
    weights = moved(index, read_query(index, judged.words).terms, judged.relevant, judged.irrelevant)
    words, rows = _words(index, judged, weights), _rows(index, judged, weights, seed)
    is_relevant = np.isin(rows, judged.relevant)

    def holds(search: s.Node) -> Array:
        found: Array = matches(index, search, zone=Zone.TEXT)[rows]
        return found

    def clues(searches: Iterable[s.Node]) -> Iterator[Clue]:
        for search in searches:
            covers = holds(search)
            right, covered = int((covers & is_relevant).sum()), int(covers.sum())
            if right > covered * is_relevant.mean() and not has("", search):
                yield Clue(search, right, covered)

    # The words, each alone, put in order the documents that no learned rule reaches.
    found = list(clues(words))
    unused = {f"word_{at}": word for at, word in enumerate(words)}
    for _ in range(ROUNDS):
        features = tuple(_feature(name, holds(word)) for name, word in unused.items())
        theory = learner.learn(Examples(features, _feature("relevant", is_relevant)), seed) if features else Theory(())
        new = list(clues(_searches(theory, unused)))
        if not new:
            break
        found += new
        used = {part for clue in new for part in s.walk(clue.search)}
        unused = {name: word for name, word in unused.items() if word not in used}
    return sorted(dict.fromkeys(found), key=lambda clue: -clue.certainty)


def _words(index: Index, judged: Judged, weights: Terms) -> list[s.Node]:
    """The heaviest by Rocchio's rule. A word of just one relevant document among several may be there by chance."""
    asked, least = read_query(index, judged.words).terms, min(2, len(judged.relevant))
    stems = [
        stem
        for stem, weight in weights.items()
        if weight and (stem in asked or np.isin(judged.relevant, index.postings(stem)[0]).sum() >= least)
    ]
    return [s.Text(spelling(index, stem)) for stem in stems[:_WORDS]]


def _rows(index: Index, judged: Judged, weights: Terms, seed: int) -> Array:
    known = np.array([*judged.relevant, *judged.irrelevant], np.int64)
    likely = best(score(index, weights, "bm25"), min(_LIKELY, len(index) // 4))
    others = np.random.default_rng(seed).permutation(np.setdiff1d(np.arange(len(index)), [*known, *likely]))
    return np.concatenate([known, others[:PRESUMED]])


def _feature(name: str, truths: Array) -> Feature:
    return Feature(name, Column(t.BOOLEAN, truths, np.ones(len(truths), bool)))


def _searches(theory: Theory, words: Mapping[str, s.Node]) -> Iterator[s.Node]:
    """Each of the theory's conditions, and its opposite, since a learner may describe either side."""
    rules = (rule for rule in without_tables([*theory.rules, *theory.tables]) if isinstance(rule, s.Rule))
    for condition in (*(let.definition for let in theory.lets), *(rule.condition for rule in rules)):
        yield from filter(None, (_as_search(condition, words, truth) for truth in (True, False)))


def _as_search(node: s.Node, words: Mapping[str, s.Node], truth: bool) -> s.Node | None:
    """What follows `has`, to say that this condition has this truth. None if words alone cannot say it."""
    match node:
        case s.Name(name) if name in words:
            return words[name] if truth else s.Not(words[name])
        case s.Not(operand):
            return _as_search(operand, words, not truth)
        case s.Selector(subject, "=" | "<>" as sign, (s.Truth(value),)) | s.Comparison(
            subject, "=" | "<>" as sign, s.Truth(value)
        ):
            return _as_search(subject, words, truth == (value == (sign == "=")))
        case s.And(parts) | s.Complex(parts) | s.Or(parts):
            searches = tuple(filter(None, (_as_search(part, words, truth) for part in parts)))
            if len(searches) == len(parts):
                ordered = tuple(sorted(searches, key=lambda search: isinstance(search, s.Not)))
                return s.Or(ordered) if isinstance(node, s.Or) == truth else s.And(ordered)
    return None
