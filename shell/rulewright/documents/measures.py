"""How good a run is, by judgements, and how far rankings agree with one another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rulewright.documents.errors import DocumentError
from rulewright.documents.runs import Judgements, Run, with_escaped_ids
from rulewright.errors import Problem, listing, suggest
from rulewright.extras import require

USUAL_MEASURES = ("MAP", "nDCG@10", "P@10", "R@100", "precision", "recall")
_ALIASES = {"map": "AP", "precision": "SetP", "recall": "SetR", "ndcg": "nDCG", "mrr": "RR", "rr": "RR", "ap": "AP"}
_CUT_ALIASES = _ALIASES | {"precision": "P", "recall": "R", "p": "P", "r": "R"}


def measure(run: Run, judgements: Judgements, names: Sequence[str] = USUAL_MEASURES) -> dict[str, dict[str, float]]:
    """Each measure for each query that has a relevant document. Such a query scores 0 if the run lacks it."""
    require("documents", "measuring a run")
    import ir_measures

    run, judgements = with_escaped_ids(run), with_escaped_ids(judgements)
    judged = {query: grades for query, grades in judgements.items() if max(grades.values(), default=0) > 0}
    if not judged:
        raise DocumentError("no document is judged relevant")
    if run and judged.keys().isdisjoint(run):
        hint = f"the run has {listing(run, 3)}; the judgements have {listing(judged, 3)}"
        raise DocumentError(Problem("none of the run's queries has been judged", hint=hint))
    values = {}
    for name in names:
        base, mark, cutoff = name.partition("@")
        known = (_CUT_ALIASES if mark else _ALIASES).get(base.lower(), base)
        try:
            if mark and not 0 < float(cutoff) < 2**31 and base != "IPrec":
                raise ValueError(cutoff)
            found = ir_measures.iter_calc([ir_measures.parse_measure(known + mark + cutoff)], judged, run)
            values[name] = dict.fromkeys(judged, 0.0) | {own.query_id: own.value for own in found}
        except (NameError, ValueError, TypeError, AssertionError, KeyError):
            hint = suggest(name, (*USUAL_MEASURES, "MRR", "Rprec", "Bpref"))
            raise DocumentError(Problem(f"there is no measure {name}", hint=hint)) from None
    return values


def means(values: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    return {name: sum(own.values()) / len(own) for name, own in values.items()}


class Statistic(NamedTuple):
    value: float
    chance: float
    """How often unrelated rankings would go so far."""


def spearman(first: ArrayLike, second: ArrayLike) -> Statistic:
    """The correlation of two sets of scores by their ranks. Tied scores share the mean of their ranks."""
    require("documents", "comparing rankings")
    from scipy import stats

    return Statistic(*map(float, stats.spearmanr(first, second)))


def concordance(scores: ArrayLike) -> Statistic:
    """Kendall's W, corrected for ties, from a row of scores for each judge: 0 for no agreement, up to 1."""
    require("documents", "comparing rankings")
    from scipy import stats

    ranks = stats.rankdata(scores, axis=1)
    judges, things = ranks.shape
    value = float(ranks.sum(axis=0).var() / (judges * ranks.var(axis=1).sum()))
    return Statistic(value, float(stats.chi2.sf(judges * (things - 1) * value, things - 1)))


def agreement(runs: Sequence[Run]) -> dict[str, dict[str, float]]:
    """For each query, Kendall's W of all the runs and the mean of Spearman's rho over pairs of them.

    The documents are those that any run retrieves. In a run that lacks some, they tie for last place.
    """
    values: dict[str, dict[str, float]] = {"spearman": {}, "concordance": {}}
    for query in (query for query in runs[0] if all(query in run for run in runs)):
        ids = list({id_: 0 for run in runs for id_ in run[query]})
        scores = np.array([[run[query].get(id_, -np.inf) for id_ in ids] for run in runs])
        if (scores != scores[:, :1]).any(axis=1).all():
            values["spearman"][query] = float(np.mean([spearman(*pair).value for pair in combinations(scores, 2)]))
            values["concordance"][query] = concordance(scores).value
    if not values["spearman"]:
        raise DocumentError("there is no query for which every run puts some documents above others")
    return values
