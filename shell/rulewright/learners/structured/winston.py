"""Winston's learning from near misses (1970): one model, amended at each mistake, with backtracking."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.critic.structures import StructuredExamples
from rulewright.errors import listing
from rulewright.explain.steps import Status, Step
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.learners.answers import spelt
from rulewright.learners.protocol import Task, Theory
from rulewright.learners.structured.alignment import Worth, merges
from rulewright.learners.structured.covering import InconsistentError, refusals
from rulewright.learners.structured.exact import ExactOptions, Start, finished, one_each
from rulewright.learners.structured.graph import Graph
from rulewright.learners.structured.matcher import Matcher
from rulewright.learners.structured.operators import extensions, reductions, selectors_on
from rulewright.learners.structured.patterns import Pattern, Selector
from rulewright.learners.structured.trial import Trial
from rulewright.learners.structured.writing import Finding, links, theory

_MOST_MUST_NOTS = 5
_ALTERNATIVES = 3
_KEPT = 0.85
_EFFORT = 7
"""For each backtrack. A model that has lost its way matches nearly everything, which is dear to find out."""


class WinstonOptions(ExactOptions):
    backtracks: int = Field(20, ge=0, le=100_000, description="How often it may go back on a choice, from each start.")


class Winston:
    summary: ClassVar[str] = "Learns one model of a structure from examples and near misses. Bears no noise."
    task: ClassVar[Task] = Task.RELATIONAL_EXAMPLES
    options_model: ClassVar[type[WinstonOptions]] = WinstonOptions

    def __init__(self, options: WinstonOptions) -> None:
        self.options = options

    def learn(self, examples: StructuredExamples, seed: int) -> Theory:
        with refusals(examples, "winston"):
            matcher = Matcher(Graph(examples))
            findings, default = one_each(matcher, self.options, self._model)
            return replace(theory(matcher, findings, default), sketch=_network(matcher, findings))

    def _model(self, trial: Trial, begun: list[Start]) -> list[Pattern]:
        stubborn: list[int] = []
        for start in begun:
            if (model := self._amended(trial, start, stubborn)) is not None:
                return [finished(trial, model, self.options)]
        names = listing(map(trial.graph.examples.name, dict.fromkeys(stubborn)), 3)
        raise InconsistentError("found no one model that fits every example" + f" (it stuck at {names})" * bool(names))

    def _amended(self, trial: Trial, start: Start, stubborn: list[int]) -> Pattern | None:
        """Depth first. The ways to mend each mistake that were not taken wait on a stack."""
        worth, waiting, seen, backtracks = start.worth, [start.pattern], {start.pattern}, 0
        allowed = trial.matcher.effort + _EFFORT * (self.options.backtracks + 5)
        while waiting and backtracks <= self.options.backtracks and trial.matcher.effort < allowed:
            model = waiting.pop()
            mistakes = trial.cover(model) != trial.is_positive
            if not mistakes.any():
                return model
            case = int(mistakes.argmax())
            ways = (
                _generalised(trial, model, case, worth) if trial.is_positive[case] else _forbidden(trial, model, case)
            )
            fresh = [way for way in ways if way not in seen][:_ALTERNATIVES]
            seen.update(fresh)
            waiting += reversed(fresh)
            if not fresh:
                stubborn.append(case)
                backtracks += 1
        return None


def _generalised(trial: Trial, model: Pattern, case: int, worth: Worth) -> list[Pattern]:
    """Climb a tree, widen an interval or drop a link, as the best matches call for; or else lift a must-not."""
    wider = [each for each in islice(merges(trial, model, case, worth), _ALTERNATIVES) if each != model]
    return wider or list(islice(reductions(model), len(model.exceptions)))


def _forbidden(trial: Trial, model: Pattern, case: int) -> list[Pattern]:
    """The model with a must-not link: one thing that the near miss has, and the positives lack."""
    if len(model.exceptions) >= _MOST_MUST_NOTS:
        return []
    graph, (inner, cases) = trial.graph, trial.residue(model)
    before, miss = trial.tally(model), inner.on(np.flatnonzero(cases == case)[:1])
    found = {}
    for structure in (Pattern(), *extensions(graph, Pattern(), inner.cases.nodes, 1)):
        selectors = selectors_on(graph, structure.nodes or inner.cases.nodes)
        plain = (each for each in selectors if _is_link(graph, each))
        for difference in (structure, *map(structure.adding, plain)) if miss.tally(structure).positives else ():
            if difference == difference.without() and difference.size and miss.tally(difference).positives:
                barred = inner.tally(difference)
                found[model.excepting(difference)] = (-inner.gain(barred), difference.size)
    ranked = sorted(found, key=found.__getitem__)[: 2 * _ALTERNATIVES]
    # A positive may so far be covered only by the wrong match, so a few may be lost, to be generalised to again.
    return [each for each in ranked if trial.tally(each).positives >= _KEPT * before.positives]


def _is_link(graph: Graph, selector: Selector) -> bool:
    """A value or a property is a link in a semantic network, and a range of numbers is not."""
    return selector.sign == "=" or (selector.sign == ">=" and graph.descriptors[selector.descriptor].is_property)


def _network(matcher: Matcher, findings: list[Finding]) -> Step:
    """Each link of each model. It is a must, or a must-not, if some near miss is kept out by that link alone."""
    examples = matcher.graph.examples
    root = Step(examples.target.name, status=Status.REMARK)
    for model, answer in findings:
        root.children.append(step := Step(spelt(examples.target, answer), status=Status.REMARK))
        for link, rest in links(matcher.graph, model):
            let_in = matcher.cover(rest, matcher.examples) & (examples.target.column.held != answer)
            misses = listing(map(examples.name, np.flatnonzero(let_in).tolist()), 3)
            must = "must not" if isinstance(link, s.Not) else "must" if misses else "so far"
            claim = f"{must}: {render(link.operand if isinstance(link, s.Not) else link)}"
            step.children.append(Step(claim, f"unlike {misses}" if misses else ""))
    return root
