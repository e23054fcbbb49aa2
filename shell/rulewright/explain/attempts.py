"""Why a fact is missing: each rule that could give it is followed as far as any match goes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from rulewright.errors import counted, listing
from rulewright.explain.phrases import fact_words, rule_words, subject_words
from rulewright.explain.shortest import Claim, Variables
from rulewright.explain.steps import Status, Step
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.relations import Atom, Binding, Body, Fact, Production, Relation
from rulewright.performer.relational import planner
from rulewright.performer.relational.store import Columns, ordered

if TYPE_CHECKING:
    from rulewright.explain.facts import FactProofs

_MATCHES_TRIED = 5000
_MATCHES_SHOWN = 3
_DEEPEST = 3


class Match(NamedTuple):
    variables: Variables
    facts: tuple[Claim, ...] = ()


class Attempts:
    def __init__(self, proofs: FactProofs) -> None:
        self._proofs, self._trace = proofs, proofs.trace
        self._program, self._stores = proofs.trace.program, proofs.engine.stores
        self._missing: dict[tuple[str, Fact], Step] = {}

    def missing(self, relation: Relation, columns: Columns, key: Fact, words: str, depth: int = 0) -> Step:
        """Why no fact has these values in these columns."""
        if (words, key) in self._missing:
            return self._missing[words, key]
        step = Step(f"there is no {words}", status=Status.FAILS)
        is_concluded = relation.index in self._program.derivations
        if depth < _DEEPEST:
            self._missing[words, key] = step
            step.children = self.rules(relation, columns, key, depth) if is_concluded else []
            if not is_concluded and (depth == 0 or len(relation.fields) > 2):
                step.children += self._near(relation, columns, key)
            if depth == 0:
                step.children += self._makers(relation, columns, key)
        elif is_concluded:
            step.note = "ask why not, to go further"
        return step

    def _near(self, relation: Relation, columns: Columns, key: Fact) -> list[Step]:
        """The facts that differ only in the last field asked about."""
        wanted, facts = list(zip(columns, key, strict=True))[:-1], self._stores[relation.index].facts
        near = [fact for fact in facts if all(fact[at] == held for at, held in wanted)] if wanted else []
        return [
            Step(f"there is {fact_words(relation, fact)}", status=Status.REMARK)
            for fact in ordered(near)[:_MATCHES_SHOWN]
        ]

    def rules(self, relation: Relation, columns: Columns, key: Fact, depth: int = 0) -> list[Step]:
        steps: list[Step] = []
        for derivation in self._program.derivations.get(relation.index, ()):
            rule, start = derivation.rule, _start(derivation.body, derivation.head, columns, key)
            if start is None or not (rule or relation.hidden):
                continue
            reasons, matches = self._follow(derivation.body, start, depth)
            for match in matches:
                with self._proofs.bound(match.variables):
                    values = [self._trace.value(value) for value in derivation.head]
                given = fact_words(relation, tuple(value.held if value.known else None for value in values))
                reasons += [Step(f"it gives {given} instead", status=Status.FAILS)] if rule else []
            if rule is None:
                steps += reasons
            elif steps and steps[-1].rule is rule:
                steps[-1].children += reasons
            else:
                steps.append(Step(f"{rule_words(rule)} does not give it", "", Status.FAILS, rule, reasons))
        return steps or [Step("no rule concludes a fact of that form", status=Status.FAILS)] * (not relation.hidden)

    def _makers(self, relation: Relation, columns: Columns, key: Fact) -> list[Step]:
        """The productions that could have made such a fact, and those that could have taken it away."""
        steps, removers = [], dict[str, None]()
        for production in self._program.productions:
            for action in production.actions:
                if action.target != relation.given or action.verb not in ("assert", "modify", "retract"):
                    continue
                body, verb = production.body, action.verb
                before = action.values if action.atom is None else body.atoms[action.atom].terms
                after = [new or old for new, old in zip(action.values or before, before, strict=True)]
                changed = [action.values[at] for at in columns if verb == "modify" and action.values[at]]
                start = _start(body, after, columns, key) if verb == "assert" or changed else None
                if start is not None:
                    steps.append(self.production(production, "make it", start))
                keeps = start is not None and all(isinstance(value, e.Constant) for value in changed)
                if (verb == "retract" or (changed and not keeps)) and _start(body, before, columns, key) is not None:
                    removers[production.name] = None
        remark = Step("it may have been changed or retracted", f"by {listing(removers)}", Status.REMARK)
        return steps + [remark] * bool(removers)

    def production(self, production: Production, deed: str, start: Variables | None = None) -> Step:
        """A run keeps no history, so this tells what stands in a production's way now."""
        body = production.body
        gates = [g.lookup if g.present else e.Negation(t.BOOLEAN, g.lookup.syntax, g.lookup) for g in production.gates]
        reasons, matches = self._follow(Body(body.atoms, body.bindings, (*body.filters, *gates)), start or {}, 1)
        words = "it has a match, which has fired or has yet to" if matches else "it does not match now"
        return Step(f"{rule_words(production)} could {deed}", words, Status.FAILS, production, reasons)

    def _follow(self, body: Body, start: Variables, depth: int) -> tuple[list[Step], list[Match]]:
        """Where the matches that go furthest stop, or else a few that go all the way."""
        progress, others = planner.Progress(body, start), list(body.atoms)
        while others:
            others.sort(key=lambda atom: not planner.bound_columns(atom, progress.bound))
            progress.join(others.pop(0))
        matches = [Match(start)]
        for step in progress.steps:
            further = list(islice((own for match in matches for own in self._extend(step, match)), _MATCHES_TRIED))
            if not further:
                shown = matches[: 1 if depth > 0 else _MATCHES_SHOWN]
                reasons = [reason for match in shown for reason in self._stopped(step, match, depth)]
                rest = f"and {counted(len(matches) - len(shown), 'other way')} to get as far"
                return reasons + [Step(rest, status=Status.REMARK)] * (len(matches) > len(shown)), []
            matches = further
        return [], matches[:_MATCHES_SHOWN]

    def _extend(self, step: planner.Step, match: Match) -> Iterator[Match]:
        variables = match.variables
        if isinstance(step, Atom):
            for fact in ordered(self._stores[step.relation].bucket(*_key(step, variables))):
                found = {v: held for v, held in zip(step.terms, fact, strict=True) if isinstance(v, e.Variable)}
                yield Match(variables | found, (*match.facts, (step.relation, fact)))
            return
        with self._proofs.bound(variables):
            if isinstance(step, Binding):
                value = self._trace.value(step.value)
                longer = [Match(variables | {step.variable: value.held}, match.facts)] * value.known
            else:
                longer = [match] * self._trace.truth(step).true
        yield from longer

    def _stopped(self, step: planner.Step, match: Match, depth: int) -> list[Step]:
        relations = self._program.relations
        with self._proofs.bound(match.variables):
            reasons = self._obstacle(step, depth)
        passed = [fact_words(relations[index], fact) for index, fact in match.facts if not relations[index].hidden]
        if not passed:
            return reasons
        return [Step(f"with {' and '.join(dict.fromkeys(passed))}", status=Status.REMARK, children=reasons)]

    def _obstacle(self, step: planner.Step, depth: int) -> list[Step]:
        proofs, relations = self._proofs, self._program.relations
        if isinstance(step, Binding):
            claim = f"{subject_words(step.variable)} is unknown"
            return [Step(claim, proofs.working(step.value), Status.UNKNOWN, None, proofs.sources(step.value))]
        if isinstance(step, Atom):
            columns, key = _key(step, self._trace.variables)
            return [self.missing(relations[step.relation], columns, key, proofs.words(step.syntax), depth + 1)]
        if isinstance(step, e.Lookup) and step.kind == "exists" and relations[step.relation].hidden:
            return self.rules(relations[step.relation], step.columns, self._trace.key(step), depth)
        return proofs.reasons(step)


def _start(body: Body, head: Sequence[e.Expression | None], columns: Columns, key: Fact) -> Variables | None:
    """What wanting these values says of the patterns' variables, or None if the head cannot have them."""
    start, patterned = Variables(), {variable for atom in body.atoms for variable in atom.variables}
    for at, held in zip(columns, key, strict=True):
        term = head[at]
        if isinstance(term, e.Constant) and term.value != held:
            return None
        if isinstance(term, e.Variable) and term in patterned and start.setdefault(term, held) != held:
            return None
    return start


def _key(atom: Atom, variables: Variables) -> tuple[Columns, Fact]:
    columns = planner.bound_columns(atom, set(variables))
    terms = (atom.terms[at] for at in columns)
    return columns, tuple(term.value if isinstance(term, e.Constant) else term and variables[term] for term in terms)
