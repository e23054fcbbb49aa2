"""Finds the proof of a fact that has the fewest steps, by Knuth's generalisation of Dijkstra's algorithm."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from rulewright.knowledge import expressions as e
from rulewright.knowledge.relations import Derivation, Fact, Stratum
from rulewright.performer.relational.closure import is_recursive, is_transitive
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.plans import Aim, Plan, plan

Claim = tuple[int, Fact]
Variables = dict[e.Variable, object]


class Proof(NamedTuple):
    derivation: Derivation
    premises: tuple[Claim, ...]
    variables: Variables


class ShortestProofs:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._derivations = engine, engine.program.derivations
        self._plans: dict[Derivation, Plan] = {}
        self._found: dict[Claim, tuple[int, Proof | None]] = {}
        strata = (step for step in engine.program.schedule if isinstance(step, Stratum))
        self._transitive = {stratum.relations[0] for stratum in strata if engine.remembered(is_transitive, stratum)}

    def of(self, claim: Claim) -> Proof | None:
        """None for a fact that no rule concludes."""
        self._search([claim])
        return self._found[claim][1]

    def easiest(self, relation: int, facts: Sequence[Fact]) -> Fact:
        """The first of the facts whose proofs are shortest."""
        self._search([(relation, fact) for fact in facts])
        return min(facts, key=lambda fact: self._found[relation, fact][0])

    def _matches(self, derivation: Derivation, fact: Fact) -> Iterator[tuple[tuple[Fact, ...], Variables]]:
        if derivation not in self._plans:
            self._plans[derivation] = plan(self._engine, derivation, Aim.PROOF)
        yield from self._plans[derivation](fact)

    def _proofs(self, claim: Claim) -> Iterator[Proof]:
        relation, fact = claim
        chaining = [d for d in self._derivations[relation] if relation in self._transitive and is_recursive(d)]
        links = [d for d in self._derivations[relation] if d not in chaining]
        for derivation in self._derivations[relation]:
            atoms = derivation.body.atoms
            for facts, variables in self._matches(derivation, fact):
                if derivation in chaining:
                    # A chain has as many steps however it is split, so it need only be split after its first link.
                    first = facts[atoms[0].terms[0] is not derivation.head[0]]
                    if not any(next(self._matches(link, first), None) for link in links):
                        continue
                yield Proof(derivation, tuple(zip([atom.relation for atom in atoms], facts, strict=True)), variables)

    def _search(self, roots: list[Claim]) -> None:
        """Gather every proof that could bear on the roots, then settle claims in order of size, from the given up."""
        found, ties = self._found, count()
        users: defaultdict[Claim, list[tuple[Claim, Proof]]] = defaultdict(list)
        ready: list[tuple[int, str, int, Claim, Proof]] = []
        best: dict[Claim, int] = {}

        def offer(claim: Claim, proof: Proof) -> None:
            if claim not in found and all(premise in found for premise in proof.premises):
                size = bool(proof.derivation.rule) + sum(found[premise][0] for premise in proof.premises)
                if size <= best.get(claim, size):
                    # Ties go by the premises themselves, and not by the order in which facts happened to arrive.
                    best[claim] = size
                    heappush(ready, (size, repr(proof.premises), next(ties), claim, proof))

        claims, seen, proofs = list(roots), set(roots), list[tuple[Claim, Proof]]()
        for claim in claims:
            if claim[0] not in self._derivations:
                found[claim] = 1, None
            for proof in () if claim in found else self._proofs(claim):
                proofs.append((claim, proof))
                for premise in proof.premises:
                    users[premise].append((claim, proof))
                    if premise not in seen:
                        seen.add(premise)
                        claims.append(premise)
        for claim, proof in proofs:
            offer(claim, proof)
        while ready:
            size, _, _, claim, proof = heappop(ready)
            if claim not in found:
                found[claim] = size, proof
                for user in users[claim]:
                    offer(*user)
        for root in roots:
            found.setdefault(root, (1, None))
