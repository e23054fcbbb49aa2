"""Meta-DENDRAL (Buchanan and Mitchell, 1978): RULEGEN grows patterns round a site, and RULEMOD refines them.

A site is a place where a model says that something may happen, such as a bond that could break to give a peak.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from heapq import nlargest
from operator import attrgetter
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from rulewright.critic.structures import SITE, StructuredExamples
from rulewright.errors import LearnerError, Problem, suggest
from rulewright.language.spelling import fold
from rulewright.learners.answers import is_affirmative, likeliest_concepts
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.structured.covering import MOST_RULES, refusals, trial_of
from rulewright.learners.structured.finishing import climbed, tuned
from rulewright.learners.structured.graph import Graph
from rulewright.learners.structured.matcher import Matcher
from rulewright.learners.structured.operators import extensions, generalisations, selectors_on
from rulewright.learners.structured.patterns import Pattern
from rulewright.learners.structured.seeds import cores
from rulewright.learners.structured.trial import Tally, Trial
from rulewright.learners.structured.writing import Finding, theory

_MOST_STEPS = 10
_PATIENCE = 2
"""A neighbour may matter only for what lies beyond it, so the search goes this many steps past its best rule."""


class DendralOptions(Options):
    site: str | None = Field(
        None, description=f"The relation that lists where a rule may apply. By default {SITE}, or else anywhere."
    )
    parts: int = Field(5, ge=1, le=10, description="The most parts that one rule speaks of.")
    width: int = Field(4, ge=1, le=100, description="How many rules RULEGEN specialises at each step.")
    support: float = Field(0.03, gt=0, le=1, description="The least share of the positives that a rule must explain.")
    sample: int = Field(1000, ge=10, description="How many examples RULEGEN looks at. RULEMOD looks at all.")


class Child(NamedTuple):
    rule: Pattern
    merit: float
    promise: float
    """Also counts how its sites lean to the positives, which shows a good step before it pays."""


class Dendral:
    summary: ClassVar[str] = "Grows rules round the sites that a model allows, as for mass spectra. Bears noise."
    task: ClassVar[Task] = Task.RELATIONAL_EXAMPLES
    options_model: ClassVar[type[Options]] = DendralOptions

    def __init__(self, options: DendralOptions) -> None:
        self.options = options

    def learn(self, examples: StructuredExamples, seed: int) -> Theory:
        with refusals(examples, "dendral", "pass a smaller --parts, or --with induce"):
            matcher = Matcher(Graph(examples, counts=True))
            self._site, self._rng = self._find_site(matcher.graph), np.random.default_rng(seed)
            every = likeliest_concepts(examples.target)
            is_plain = len(every) == 2 and is_affirmative(examples.target, every[0])
            found = {answer: self._rules(trial_of(matcher, answer)) for answer in (every[:1] if is_plain else every)}
            # The class whose rules are worth least is left to the default.
            ranked = sorted(found, key=lambda answer: -found[answer][0])[: max(len(every) - 1, 0)]
            findings = [Finding(rule, answer) for answer in ranked for rule in found[answer][1]]
            return theory(matcher, sorted(findings, key=partial(_error_rate, matcher)))

    def _find_site(self, graph: Graph) -> int | None:
        wanted, links = self.options.site, {fold(kind.name): at for at, kind in graph.links()}
        if wanted is not None and fold(wanted) not in links:
            raise LearnerError(Problem(f"no relation {wanted} links parts", hint=suggest(wanted, links)))
        return links.get(fold(wanted or SITE))

    def _rules(self, trial: Trial) -> tuple[float, list[Pattern]]:
        """Generates and refines, until the positives that are left have no explanation that pays."""
        least = self.options.support * trial.total.positives
        rules: list[Pattern] = []
        rest = trial
        while len(rules) < MOST_RULES and rest.total.positives >= least and rest.total.negatives:
            sample = rest.sample(self.options.sample, self._rng)
            candidates = self._rulegen(sample, least * sample.total.positives / rest.total.positives)
            best = max(candidates, key=rest.merit, default=None)
            if best is None or rest.merit(best := self._rulemod(rest, best)) <= 0 or not _is_sound(rest, best):
                break
            rules.append(best)
            rest = rest.on(np.flatnonzero(~rest.cover(best)))
        return self._selected(trial, rules)

    def _rulegen(self, trial: Trial, least: float) -> list[Pattern]:
        """From "any site will do" downwards. A child must predict less than its parent, and still explain enough."""
        parents, width = self._roots(trial), self.options.width
        found = {parent: trial.merit(parent) for parent in parents}
        record, idle = max([0, *found.values()]), 0
        for _ in range(_MOST_STEPS):
            children = [c for parent in parents for c in self._children(trial, parent, least) if c.rule not in found]
            found |= {child.rule: child.merit for child in children}
            best = max((child.merit for child in children), default=0)
            record, idle = max(record, best), 0 if best > record else idle + 1
            if idle > _PATIENCE or not children:
                break
            ranked = (
                nlargest(width // 2 + 1, dict.fromkeys(children), key=attrgetter(by)) for by in ("merit", "promise")
            )
            parents = list(dict.fromkeys(child.rule for own in ranked for child in own))[: width + 1]
        return nlargest(width, (rule for rule in found if rule == rule.without()), key=found.__getitem__)

    def _roots(self, trial: Trial) -> list[Pattern]:
        """With no site, every large example has some part that passes any one test, and one step shows nothing."""
        if self._site is None:
            return [Pattern(), *cores(trial, self.options.parts)]
        roots = extensions(trial.graph, Pattern(), trial.cases.nodes, self.options.parts)
        return [root for root in roots if root.nodes[-1].kind == self._site]

    def _children(self, trial: Trial, parent: Pattern, least: float) -> Iterator[Child]:
        """One more attribute, or one more neighbour."""
        for structure in (parent, *self._neighbours(trial, parent)):
            if not (listing := trial.listing(structure)):
                continue
            new = structure.nodes[len(parent.nodes) :] or listing.matches.nodes
            options = [] if structure == parent else [(structure, listing.every)]
            for selector in selectors_on(trial.graph, new):
                if (found := listing.passing(selector)) != listing.every:
                    options.append((structure.adding(selector), found))
            for rule, found in options:
                if (tally := listing.tally(found)).positives >= least:
                    gain = trial.gain(tally)
                    yield Child(rule, gain - trial.cost(rule), listing.lean(found) + gain**0.5)

    def _neighbours(self, trial: Trial, pattern: Pattern) -> Iterator[Pattern]:
        old = {node.name for node in pattern.nodes}
        for each in extensions(trial.graph, pattern, trial.cases.nodes, self.options.parts):
            new = each.nodes[-1]
            if self._site is None or (new.kind != self._site and not old.isdisjoint(new.ends)):
                yield each

    def _rulemod(self, trial: Trial, rule: Pattern) -> Pattern:
        """Specialise to shed negative evidence, and generalise to take in positive, while either pays."""

        def variants(own: Pattern) -> list[Pattern]:
            wider = (each for each in generalisations(trial.graph, own) if self._has_site(each))
            narrower = nlargest(1, self._children(trial, own, 1), key=attrgetter("merit"))
            return [*wider, *(child.rule for child in narrower)]

        tune = partial(tuned, trial, score=trial.gain)
        return tune(climbed(tune(rule), variants, trial.merit))

    def _has_site(self, pattern: Pattern) -> bool:
        return self._site is None or any(node.kind == self._site for node in pattern.nodes)

    def _selected(self, trial: Trial, rules: list[Pattern]) -> tuple[float, list[Pattern]]:
        """Each rule is refined again on what the others leave, and goes if they make it redundant."""
        covers = {rule: trial.cover(rule) for rule in rules}
        for rule in rules:
            del covers[rule]
            rest = trial.on(np.flatnonzero(~np.any([np.zeros(len(trial.cases), dtype=bool), *covers.values()], axis=0)))
            if rest.merit(refined := self._rulemod(rest, rule)) > 0 and _is_sound(rest, refined):
                covers[refined] = trial.cover(refined)
        predicted = np.any([np.zeros(len(trial.cases), dtype=bool), *covers.values()], axis=0)
        tally = Tally(int((predicted & trial.is_positive).sum()), int((predicted & ~trial.is_positive).sum()))
        return trial.gain(tally) - sum(map(trial.cost, covers)), sorted(covers, key=trial.merit, reverse=True)


def _error_rate(matcher: Matcher, finding: Finding) -> float:
    tally = trial_of(matcher, finding.answer).tally(finding.pattern)
    return (tally.negatives + 1) / (sum(tally) + 2)


def _is_sound(trial: Trial, rule: Pattern) -> bool:
    tally = trial.tally(rule)
    return tally.positives > tally.negatives
