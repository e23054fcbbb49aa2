"""How a fact came to hold, by a shortest proof, and why one does not."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from rulewright.errors import counted
from rulewright.explain.phrases import rule_words, value_words
from rulewright.explain.proofs import Proofs
from rulewright.explain.steps import Status, Step
from rulewright.knowledge import expressions as e
from rulewright.knowledge.facts import Pattern
from rulewright.knowledge.relations import Atom, Binding, Derivation, Fact, Relation, spell_field
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.language.spelling import fold
from rulewright.performer.relational import planner
from rulewright.performer.relational.plans import Aim, Plan, plan, seed_terms
from rulewright.performer.relational.runs import MemoryTrace, find
from rulewright.performer.relational.store import ordered

_FACTS_SHOWN = 8
_MATCHES_TRIED = 5000
_DEEPEST_WHY_NOT = 3

Claim = tuple[int, Fact]
Variables = dict[e.Variable, object]


class Proof(NamedTuple):
    derivation: Derivation
    premises: tuple[Claim, ...]
    variables: Variables


class FactProofs(Proofs):
    def __init__(self, trace: MemoryTrace) -> None:
        super().__init__(trace)
        self._engine, self._program = trace.engine, trace.program
        self._shortest: dict[Claim, tuple[int, Proof | None]] = {}
        self._plans: dict[Derivation, Plan] = {}
        self._stated = {(relation.given, fact) for relation, fact in trace.program.facts}

    @contextmanager
    def _bound(self, variables: Variables) -> Iterator[None]:
        outer, self.trace.variables = self.trace.variables, variables
        try:
            yield
        finally:
            self.trace.variables = outer

    def _filled(self, node: s.Node) -> str:
        """The author's words, with the variables' values put in."""
        values = {
            fold(v.syntax.name): (v, held)
            for v, held in self.trace.variables.items()
            if isinstance(v.syntax, s.Variable)
        }

        def replacer(part: s.Node) -> str | None:
            variable, held = values.get(fold(part.name), (None, None)) if isinstance(part, s.Variable) else (None, None)
            return variable and spell_field(None if held is None else variable.type.show(held))  # type: ignore[return-value]

        return render(node, replacer)

    # ---- How

    def _proofs(self, claim: Claim) -> Iterator[Proof]:
        for derivation in self._program.derivations.get(claim[0], ()):
            if derivation not in self._plans:
                self._plans[derivation] = plan(self._engine, derivation, Aim.PROOF)
            for facts, variables in self._plans[derivation](claim[1]):
                relations = (atom.relation for atom in derivation.body.atoms)
                yield Proof(derivation, tuple(zip(relations, facts, strict=True)), variables)

    def _search(self, root: Claim) -> None:
        """Find every proof that could bear on the claim, then take them in order of height from the given facts up."""
        users: defaultdict[Claim, list[tuple[Claim, Proof]]] = defaultdict(list)
        ready: deque[tuple[Claim, Proof | None, int]] = deque()
        claims = [root]
        for claim in claims:
            if claim[0] not in self._program.derivations:
                ready.append((claim, None, 0))
            for proof in sorted(self._proofs(claim), key=lambda own: repr(own.premises)):
                if not proof.premises:
                    ready.append((claim, proof, 0))
                for premise in dict.fromkeys(proof.premises):
                    claims += [premise] * (premise not in users and premise != root)
                    users[premise].append((claim, proof))
        found: dict[Claim, tuple[int, Proof | None]] = {}
        while ready:
            claim, chosen, height = ready.popleft()
            if claim not in found:
                found[claim] = height, chosen
                for user, proof in users[claim]:
                    if all(premise in found for premise in proof.premises):
                        # A given fact of a concluded relation is no higher than any other given fact.
                        if proof.derivation.rule is None and not self._program.relations[user[0]].hidden:
                            ready.appendleft((user, proof, height))
                        else:
                            ready.append((user, proof, height + 1))
        self._shortest |= found
        self._shortest.setdefault(root, (0, None))

    def _proof(self, claim: Claim) -> Proof | None:
        if claim not in self._shortest:
            self._search(claim)
        return self._shortest[claim][1]

    def fact(self, relation: Relation, fact: Fact) -> Step:
        claim, words = (relation.index, fact), relation.spell(fact)
        if claim in self._steps:
            return self._steps[claim]
        proof = self._proof(claim) if relation.index in self._program.derivations else None
        if proof and proof.derivation.rule:
            rule = proof.derivation.rule
            step = Step(f"{words}, by {rule_words(rule)}", rule.syntax.because or "", rule=rule)
            return self._later(claim, step, lambda: self._premises(proof))
        if maker := self._engine.stores[relation.given].makers.get(fact):
            production, facts = maker
            step = Step(f"{words}, made by {rule_words(production)}", production.syntax.because or "", rule=production)
            for atom, premise in zip(production.body.atoms, facts, strict=True):
                step.children.append(Step(self._program.relations[atom.relation].spell(premise), "as it then was"))
            return step
        is_given = fact in self._engine.stores[relation.given].facts
        return Step(words, "stated in the file" if (relation.given, fact) in self._stated else "given" * is_given)

    def _premises(self, proof: Proof) -> list[Step]:
        relations, body = self._program.relations, proof.derivation.body
        steps = [self.fact(relations[index], fact) for index, fact in proof.premises if not relations[index].hidden]
        with self._bound(proof.variables):
            for variable, value in body.bindings:
                claim = f"{render(variable.syntax)} is {value_words(self._value(variable))}"
                steps.append(Step(claim, self.working(value), children=self.sources(value)))
            return steps + [step for test in body.filters for step in self.reasons(test)]

    def lookup(self, node: e.Lookup, status: Status) -> Step:
        relation, value, words = self._program.relations[node.relation], self._value(node), self._filled(node.syntax)
        possible = list(self._engine.stores[node.relation].possible(node.columns, self.trace.key(node)))
        facts = ordered([fact for fact, sure in possible if sure])
        if value is None and (possible or node.kind in ("exists", "count", "sum")):
            return Step(
                f"{words} is undecided",
                "a rule or a field that it rests on is unknown",
                status,
                None,
                self._unknowns(relation),
            )
        if node.kind == "exists" and not value:
            if status is Status.FAILS and relation.hidden:
                return Step(
                    f"nothing matches {words}",
                    "",
                    status,
                    None,
                    self._attempts(relation, node.columns, self.trace.key(node), 0),
                )
            return Step(f"nothing matches {words}", "", status)
        shown = facts[: 1 if node.kind == "exists" else _FACTS_SHOWN]
        children = []
        for fact in shown:
            proof = self._proof((node.relation, fact)) if relation.hidden else None
            children += self._premises(proof) if proof else [] if relation.hidden else [self.fact(relation, fact)]
        if node.kind == "exists":
            is_plain = len(children) == 1 and status is Status.HOLDS
            return children[0] if is_plain else Step(f"there is a match for {words}", "", status, None, children)
        children += [Step(f"and {len(facts) - len(shown):,} more", status=Status.REMARK)] * (len(facts) > len(shown))
        claim = f"{words if node.kind != 'only' and isinstance(node.syntax, s.Call) else f'the {node.kind} of {words}'} is {value_words(value)}"
        return Step(claim.replace("the only of ", ""), f"over {counted(len(facts), 'fact')}", status, None, children)

    def _unknowns(self, relation: Relation) -> list[Step]:
        """The unknown attributes and blank fields that a relation rests on."""
        steps = []
        for node in sorted(self._program.upstream([~relation.index], acted=False)):
            if node >= 0 and not self.trace.values[node].known:
                steps.append(self.how(self._program.attributes[node]))
            elif node < 0 and ~node not in self._program.derivations:
                own, store = self._program.relations[~node], self._engine.stores[~node]
                blanks = ordered(set().union(*store.blanks.values()))[:3]
                steps += [Step(own.spell(fact), "has a blank", Status.UNKNOWN) for fact in blanks]
                steps += [Step(f"{own.name} may have more facts", "not listed in full", Status.UNKNOWN)] * bool(
                    store.doubtful
                )
        return steps

    # ---- Why not

    def pattern(self, pattern: Pattern) -> Step:
        """How the facts that match hold or, if there are none, why not."""
        found, is_open = find(self._engine, pattern)
        facts, relation = ordered(list(found)), pattern.relation
        if len(facts) == 1:
            return self.fact(relation, facts[0])
        if facts:
            shown = [self.fact(relation, fact) for fact in facts[:_FACTS_SHOWN]]
            return Step(f"{counted(len(facts), 'fact')} match {render(pattern.syntax)}", children=shown)
        step = self._missing(relation, tuple(pattern.key), tuple(pattern.key.values()), render(pattern.syntax), 0)
        return (
            Step(f"{render(pattern.syntax)} is undecided", "", Status.UNKNOWN, None, self._unknowns(relation))
            if is_open
            else step
        )

    def _missing(self, relation: Relation, columns: tuple[int, ...], key: Fact, words: str, depth: int) -> Step:
        step = Step(f"there is no {words}", status=Status.FAILS)
        if relation.index not in self._program.derivations:
            step.note = "no rule concludes it, and it was not given" * (depth == 0)
        elif depth < _DEEPEST_WHY_NOT and (relation, columns, key) not in self._steps:
            self._steps[relation, columns, key] = step
            step.children = self._attempts(relation, columns, key, depth)
        return step

    def _attempts(self, relation: Relation, columns: tuple[int, ...], key: Fact, depth: int) -> list[Step]:
        steps = []
        for derivation in self._program.derivations[relation.index]:
            rule = derivation.rule
            if rule:
                reasons = self._attempt(derivation, columns, key, depth)
                steps.append(Step(f"{rule_words(rule)} does not give it", "", Status.FAILS, rule, reasons))
            elif relation.hidden:
                steps += self._attempt(derivation, columns, key, depth)
        return steps

    def _attempt(self, derivation: Derivation, columns: tuple[int, ...], key: Fact, depth: int) -> list[Step]:
        """Follow a rule as far as any match goes, and tell where the last of them stops."""
        body, relations, start = derivation.body, self._program.relations, Variables()
        for term, held in zip(seed_terms(body, [derivation.head[at] for at in columns]), key, strict=True):
            if term and held != (term.value if isinstance(term, e.Constant) else start.setdefault(term, held)):
                return [Step("its conclusion has another form", status=Status.FAILS)]
        progress = planner.Progress(body, start)
        others = list(body.atoms)
        while others:
            others.sort(key=lambda atom: not planner.bound_columns(atom, progress.bound))
            progress.join(others.pop(0))
        matches = [start]
        for at, step in enumerate(progress.steps):
            further = list(
                islice((longer for match in matches for longer in self._extend(step, match)), _MATCHES_TRIED)
            )
            if not further:
                with self._bound(matches[0]):
                    passed = [
                        own
                        for own in progress.steps[:at]
                        if isinstance(own, Atom) and not relations[own.relation].hidden
                    ]
                    note = f"the first of {len(matches):,} tries" * (len(matches) > 1)
                    return [*(Step(self._filled(atom.syntax), note) for atom in passed), *self._obstacle(step, depth)]
            matches = further
        with self._bound(matches[0]):
            values = ", ".join(spell_field(self._value(value)) for value in derivation.head)
        return [Step(f"it gives {relations[derivation.relation].name}({values}) instead", status=Status.FAILS)]

    def _key(self, atom: Atom, match: Variables) -> tuple[tuple[int, ...], Fact]:
        columns = planner.bound_columns(atom, set(match))
        terms = (atom.terms[at] for at in columns)
        return columns, tuple(term.value if isinstance(term, e.Constant) else term and match[term] for term in terms)

    def _extend(self, step: planner.Step, match: Variables) -> list[Variables]:
        with self._bound(match):
            if isinstance(step, Binding):
                value = self.trace.value(step.value)
                return [match | {step.variable: value.held}] * value.known
            if not isinstance(step, Atom):
                return [match] * self.trace.truth(step).true
        facts = ordered(
            list(islice(self._engine.stores[step.relation].bucket(*self._key(step, match)), _MATCHES_TRIED))
        )
        return [
            match | {v: held for v, held in zip(step.terms, fact, strict=True) if isinstance(v, e.Variable)}
            for fact in facts
        ]

    def _obstacle(self, step: planner.Step, depth: int) -> list[Step]:
        if isinstance(step, Binding):
            return [
                Step(
                    f"{render(step.variable.syntax)} is unknown",
                    self.working(step.value),
                    Status.UNKNOWN,
                    None,
                    self.sources(step.value),
                )
            ]
        if not isinstance(step, Atom):
            return self.reasons(step)
        relation = self._program.relations[step.relation]
        return [self._missing(relation, *self._key(step, self.trace.variables), self._filled(step.syntax), depth + 1)]
