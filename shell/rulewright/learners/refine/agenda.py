"""The jobs that a search could do next, each an operator at a site, and the rules that say which are worth most."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulewright.critic.running import require_facts, run_inputs
from rulewright.errors import LearnerError, Place, Problem, listing, suggest
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.language.spelling import fold
from rulewright.learners.refine.families import FAMILIES, Family
from rulewright.learners.refine.proposals import Proposal, Proposer
from rulewright.learners.refine.sites import Site, sites
from rulewright.tables.columns import Column

OPERATOR, WORTH = "operator", "worth"
SIGNS = {
    "rank": "Among the places where this operator could be tried, 1 is the most suspect.",
    "blame": "How many more errors hang on this place than its share, in standard deviations.",
    "errors_inside": "The share of all the errors that are in rows which this place decides.",
    "errors_outside": "The share of all the errors that would be put right if this condition held for them.",
    "wrong_share": "Of the rows that this place decides, the share that are wrong.",
}


class Job(NamedTuple):
    site: Site
    family: Family
    signs: tuple[float, ...]
    """In the order of `SIGNS`."""

    def look(self, proposer: Proposer) -> Iterable[Proposal]:
        return self.site.look(proposer.only(FAMILIES[self.family]))


def jobs(proposer: Proposer) -> Iterator[Job]:
    bench, ranks = proposer.bench, Counter[Family]()
    errors = float(bench.losses.sum()) or 1.0
    for site in sites(proposer):
        inside, outside = (float(bench.losses @ (rows & bench.wrong)) for rows in (site.inside, site.outside))
        blame = max(bench.excess(site.inside) if site.blame is None else site.blame, -10.0)
        signs = blame, inside / errors, outside / errors, inside / (float(bench.sample.weights @ site.inside) or 1.0)
        ranks.update(site.families)
        yield from (Job(site, family, (ranks[family], *(round(each, 3) for each in signs))) for family in site.families)


class Heuristics:
    """Any knowledge base that concludes a `worth` from the `operator` and the signs. The performer runs it."""

    def __init__(self, program: Program) -> None:
        self._program, worth = program, program.names.get(WORTH)
        if worth not in program.goals or worth is None or not isinstance(worth.type, t.Numeric):
            hint = "make them with learn --with eurisko"
            raise LearnerError(
                Problem("heuristics need a goal called worth, which is a number", Place(program.source.name), hint)
            )
        require_facts(program, worth)
        self._goal = program.goals.index(worth)
        if problems := [problem for each in program.inputs if (problem := _misfit(each))]:
            raise LearnerError(*problems)

    def ranked(self, waiting: Sequence[Job]) -> list[Job]:
        """The highest worth first. One that is unknown counts as 0, and equals keep their order."""
        if not waiting:
            return []
        known, inputs = np.ones(len(waiting), bool), {}
        signs = dict(zip(SIGNS, np.array([job.signs for job in waiting], float).T, strict=True))
        for each in self._program.inputs:
            if isinstance(each.type, t.Choice):
                codes = [each.type.find(job.family.value) for job in waiting]
                inputs[each.index] = Column(
                    each.type, np.array([c or 0 for c in codes]), np.array([c is not None for c in codes])
                )
            else:
                inputs[each.index] = Column(
                    each.type, signs[fold(each.name)].astype(type(each.type.placeholder)), known
                )
        worths = run_inputs(self._program, inputs, len(waiting))[self._goal].values
        return [waiting[at] for at in np.argsort(-np.where(worths.known, worths.held, 0), kind="stable").tolist()]


def _misfit(attribute: Attribute) -> Problem | None:
    name, type_, place = fold(attribute.name), attribute.type, attribute.source.place(attribute.syntax.span)
    if name == OPERATOR:
        if isinstance(type_, t.Choice) and all(fold(value) in tuple(Family) for value in type_.values):
            return None
        return Problem("operator must be a choice among refine's operators", place, f"they are {listing(Family)}")
    if name not in SIGNS:
        return Problem(
            f"refine does not tell its heuristics {attribute.name}", place, suggest(name, [OPERATOR, *SIGNS])
        )
    if type_ != t.NUMBER and (name, type_) != ("rank", t.INTEGER):
        return Problem(f"{attribute.name} must be a number, with no range", place)
    return None
