"""Best-first search from the rules that a person wrote, for the few edits that best explain a table's answers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rulewright.analysis.testing import run_tests
from rulewright.authoring.correcting.amending import Amendment, Draft, amended, with_amendment
from rulewright.authoring.effects import Trials
from rulewright.critic.scores import classes_of
from rulewright.errors import CaseError, KnowledgeError, TableError
from rulewright.knowledge.program import Attribute, Program
from rulewright.learners.refine.agenda import Heuristics, jobs
from rulewright.learners.refine.bench import Bench, Sample
from rulewright.learners.refine.changes import Reviser
from rulewright.learners.refine.lengths import BROKEN_TEST, Errors
from rulewright.learners.refine.proposals import Proposal, Proposer
from rulewright.learners.refine.sites import sites
from rulewright.tables.columns import Array

Progress = Callable[[int], None]

# Proposals are screened on a few rows, fitted on more, and judged on most.
_MOST_SCREENED, _MOST_FITTED, _MOST_JUDGED, _MOST_WITH_MEMORY = 2_000, 16_000, 200_000, 500
_CELLS_JUDGED = 4e7
"""Rows times rules, which bounds the memory that a run takes."""
_CELLS_SCREENED = 2e8
"""Rows times rules times rules, which is the work of finding what hangs on each rule."""
_SITES = 8
"""Those that are looked at again, on more rows."""
_MOST_PATIENCE = 20
_NEW_RULE = 30.0
"""In bits, about the least that one costs. Edits that cost less together cannot be standing in for one."""
_SLACK = 8.0
"""An edit that falls short of paying by fewer bits is still tried, since a second one may complete it."""


@dataclass(frozen=True, eq=False)
class _State:
    amendments: tuple[Amendment, ...]
    draft: Draft
    wrong: Array
    errors: float
    bits: float
    """Of the edits, the errors that are left and the tests that fail."""


def _patience(explained: float) -> int:
    """How many more operators to try for a better edit, once one has been found that saves this share of the bits."""
    return round(_MOST_PATIENCE * (1 - explained) ** 2)


def _least(states: Sequence[_State]) -> _State:
    return min(states, key=lambda state: state.bits)


class Search:
    def __init__(
        self,
        trials: Trials,
        goal: Attribute,
        kept: Array,
        stakes: Array,
        most: int,
        heuristics: Heuristics | None = None,
    ) -> None:
        """`kept` are the rows that count, and `stakes` what it costs to miss each of them."""
        self._heuristics, self.tried = heuristics, 0
        """With heuristics, how many times an operator has been tried at a site."""
        rows, program = trials.rows, trials.program
        assert rows is not None and rows.answers is not None
        self._trials, self._program, self._goal, self._most = trials, program, goal.index, most
        self._rows, self._kept, self._stakes = rows, kept, stakes / stakes.mean()
        inputs = {index: column.take(kept) for index, column in rows.inputs.items()}
        sample, wrong = (
            Sample(inputs, rows.answers.take(kept), self._stakes),
            rows.wrong(trials.run(trials.text).answers)[kept],
        )
        size = sum(len(program.attributes[at].clauses) for at in program.upstream([goal.index]) if at >= 0)
        judged = int(np.clip(_CELLS_JUDGED / (size + 1), _MOST_FITTED, _MOST_JUDGED))
        self._sample = sample.thinned(wrong, _MOST_WITH_MEMORY if program.has_memory else judged)
        self.errors = Errors(float(sample.weights.sum()), len(classes_of(self._sample.answers)[0]))
        self._screened = int(np.clip(_CELLS_SCREENED / (size * size + 1), 500, _MOST_SCREENED))
        is_large = size * len(self._sample) > 1e6 or size > 150 or program.has_memory
        self._breadth, self._patience = (2, 1) if is_large else (4, 2)
        self._steps = self._steps_left = most + (4 if is_large else 8)
        self._taken, self._may_add = 0, False
        self._states: dict[str, _State | None] = {}
        self._children: dict[_State, list[_State]] = {}
        self._progress: Progress | None = None

    def best(self, progress: Progress | None = None) -> tuple[Amendment, ...]:
        """What is there is adjusted first. Only then may conditions and rules be added, which can imitate anything."""
        self._progress = progress
        start = self._state(())
        if start is None:
            return ()
        adjusted = self._reconsidered(self._best_first(start))
        self._may_add, self._children, self._steps_left = True, {}, self._steps
        best = self._descended(adjusted)
        if len(best.amendments) > 1 and sum(each.bits for each in best.amendments) > _NEW_RULE:
            best = _least([best, self._descended(start)])
        return self._confirmed((best if best is adjusted else self._reconsidered(best)).amendments)

    def _best_first(self, start: _State) -> _State:
        best, frontier, idle = start, [start], 0
        while frontier and idle < self._patience and best.errors:
            children = self._expanded(_least(frontier))
            frontier = [each for each in dict.fromkeys(frontier + children) if each not in self._children]
            leader = _least([best, *children])
            best, idle = leader, 0 if leader is not best else idle + 1
        return best

    def _confirmed(self, found: tuple[Amendment, ...]) -> tuple[Amendment, ...]:
        """The search may have seen only a sample, so each edit must pay for itself on the whole table."""

        def bits(amendments: tuple[Amendment, ...]) -> float:
            try:
                run = self._trials.run(amended(self._trials.text, amendments))
            except (KnowledgeError, TableError):
                return math.inf
            return self._bits(amendments, float(self._stakes @ self._rows.wrong(run.answers)[self._kept]), run.passed)

        for amendment in found:
            others = tuple(each for each in found if each is not amendment)
            found = others if bits(others) < bits(found) else found
        # One that fixes nothing until another is made is easier to follow after that one.
        later = sorted(found, key=lambda each: bits((each,)) >= bits(()))
        found = tuple(later) if amended(self._trials.text, later) == amended(self._trials.text, found) else found
        # Each is reported by what it adds to those before it, so those must stand by themselves.
        size = next((at for at in range(len(found)) if bits(found[: at + 1]) == math.inf), len(found))
        return found[:size] if bits(found[:size]) < bits(()) else ()

    def _bits(self, amendments: Sequence[Amendment], errors: float, passed: list[bool]) -> float:
        return self.errors.bits(errors) + sum(each.bits for each in amendments) + BROKEN_TEST * passed.count(False)

    def _reconsidered(self, state: _State) -> _State:
        """An early edit may have been making up for what a later one mends, so each is taken out and sought afresh."""
        for amendment in sorted(state.amendments, key=lambda each: -each.bits) if state.amendments[1:] else ():
            rest = self._state(tuple(each for each in state.amendments if each is not amendment))
            if rest is not None and (other := _least([rest, *self._expanded(rest)])).bits < state.bits - 1e-6:
                return self._reconsidered(self._descended(other))
        return state

    def _descended(self, state: _State) -> _State:
        while (child := _least([state, *self._expanded(state)])) is not state:
            state = child
        return state

    def _bench(self, program: Program, sample: Sample) -> Bench:
        return Bench(program, program.attributes[self._goal], sample)

    def _state(self, amendments: Sequence[Amendment]) -> _State | None:
        """None if the text has a mistake, or refuses a row."""
        text = amended(self._trials.text, amendments)
        if text not in self._states:
            self._states[text] = None
            try:
                program = self._trials.load(text)
                bench = self._bench(program, self._sample)
            except (KnowledgeError, CaseError):
                return None
            if not bench.is_refused:
                errors, passed = float(bench.losses.sum()), [report.passed for report in run_tests(program)]
                bits = self._bits(amendments, errors, passed)
                self._states[text] = _State(tuple(amendments), Draft(program), bench.wrong, errors, bits)
        return self._states[text]

    def _expanded(self, state: _State) -> list[_State]:
        if state in self._children:
            return self._children[state]
        children = self._children[state] = []
        if not (state.errors and self._steps_left) or len(state.amendments) >= self._most:
            return children
        self._steps_left, self._taken = self._steps_left - 1, self._taken + 1
        draft, tries = state.draft, 0
        for _, bits, change in self._proposals(draft, state.wrong):
            if (patches := draft.patches(change)) is None:
                continue
            latest = Amendment(change.operator, change.words, bits, tuple(patches))
            amendments = with_amendment(self._program.source.text, state.amendments, latest)
            child, tries = None if amendments is None else self._state(amendments), tries + 1
            if child is not None and child.errors < state.errors:
                children.append(child)
            if len(children) >= self._breadth or tries >= 3 * self._breadth:
                break
        return children

    def _agenda(self, screen: Proposer) -> Iterator[Callable[[Proposer], Iterable[Proposal]]]:
        if self._heuristics is None:
            yield from (site.look for site in sites(screen))
            return
        for job in self._heuristics.ranked(list(jobs(screen))):
            self.tried += 1
            yield job.look

    def _proposals(self, draft: Draft, wrong: Array) -> list[Proposal]:
        """Sites are screened on a few rows, and the best are looked at on more. Heuristics cut the screening short."""
        reviser = Reviser(draft.program)

        def proposer(rows: int) -> Proposer:
            bench = self._bench(draft.program, self._sample.thinned(wrong, rows))
            return Proposer(bench, reviser, self.errors, draft.headings, self._may_add)

        screen = proposer(self._screened)

        def ranked(proposals: list[Proposal]) -> list[Proposal]:
            return sorted((each for each in proposals if each.merit > -_SLACK), key=lambda each: -each.merit)

        found, best, idle = [], 0.0, 0
        with np.errstate(all="ignore"):
            for site in self._agenda(screen):
                if self._progress:
                    self._progress(self._taken)
                own, idle = ranked(list(site(screen))), idle + 1
                if own:
                    found.append((site, own))
                    best, idle = max(best, own[0].merit), 0 if own[0].merit > best else idle
                if self._heuristics and best > 0 and idle >= _patience(best / screen.at_stake):
                    break
            found.sort(key=lambda pair: -pair[1][0].merit)
            if found and len(self._sample) > self._screened:
                full = proposer(_MOST_FITTED)
                found = [(site, ranked(list(site(full)))) for site, _ in found[:_SITES]]
        # Only a few from each site, so that the search has different things to choose from.
        return ranked([proposal for _, own in found for proposal in own[:2]])
