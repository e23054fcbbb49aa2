"""Puts questions to z3, about every case at once."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

from rulewright.analysis.solver.domains import Domain, Space
from rulewright.analysis.solver.encoding import Encoder
from rulewright.analysis.solver.formulas import Formula, Formulas
from rulewright.analysis.solver.script import Script, spelt
from rulewright.analysis.solver.variables import Model, Variables
from rulewright.analysis.solver.worlds import Recording, World
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.performer.primitives import Term
from rulewright.performer.terms import Value, given

EFFORT = 2_000_000
"""For one question, in z3's own steps. Unlike a limit on time, it gives the same answers on every machine."""
_MOST_MILLISECONDS = 10_000
_AT_ONCE = 64
"""Questions that are loaded together. They share work, but each must also find values for what the others read."""
_CERTAINTY = t.Number(0.001, 1.0)
_BINDING = re.compile(r"\((v\d+)\s+(\(-\s+)?([\w.]+)")


class _Symbols(Recording, Formulas):
    def anything(self, type_: t.Type, name: object) -> Value:
        held, known, certainty = (
            self.variable(own, name, role, is_open=True) for role, own in enumerate((type_, t.BOOLEAN, _CERTAINTY))
        )
        return given(self, type_, held, known, certainty)


class Prover:
    def __init__(self, space: Space, partial: bool) -> None:
        """With `partial`, an input may also be unknown, an inner node of its tree, or doubtful."""
        self._space, self._partial = space, partial
        ops = self._ops = _Symbols()
        self._script = Script()
        self._variables = Variables(self._script, space.words)
        self._encoder = Encoder(self._script, self._variables)
        self._context: Any = None
        self._inputs = [
            (
                ops.variable(domain.type, at),
                not partial or ops.variable(t.BOOLEAN, at, "known"),
                ops.variable(_CERTAINTY, at, "certainty") if partial and domain.is_graded else 1.0,
            )
            for at, domain in enumerate(space.domains)
        ]
        values = [
            given(ops, domain.type, held, known, ops.pick(known, certainty, 1.0))
            for domain, (held, known, certainty) in zip(space.domains, self._inputs, strict=True)
        ]
        self.worlds = [
            World(program, ops, {index: (space.domains[at].type, values[at]) for index, at in places.items()})
            for program, places in zip(space.programs, space.places, strict=True)
        ]

    def decide(self, terms: Sequence[Term]) -> Iterator[list[Graded] | bool]:
        """For each term, a case in which it holds; or False if there is none; or True if that was not decided."""
        remaining = iter(terms)
        while some := list(islice(remaining, _AT_ONCE)):
            guards = [spelt(self._encoder.guard(term)) for term in some]
            asked = "".join(f"(declare-const q{at} Bool)(assert (=> q{at} {g}))" for at, g in enumerate(guards))
            self._say(f"(push){asked}")
            for at in range(len(some)):
                verdict = self._say(f"(check-sat-assuming (q{at}))").strip()
                yield self._case() if verdict == "sat" else verdict != "unsat"
            self._say("(pop)")

    def _say(self, commands: str) -> str:
        import z3

        if self._context is None:
            self._context = z3.Context()
            groups = (
                self._ops.apply("among", held, domain.groups)
                for domain, (held, _, _) in zip(self._space.domains, self._inputs, strict=True)
                if domain.groups and not self._partial
            )
            self._script.require(spelt(self._encoder.guard(self._ops.negate(self._ops.any(*groups)))))
            options = {
                "rlimit": EFFORT,
                "timeout": _MOST_MILLISECONDS,
                "pp.decimal": "true",
                "pp.decimal_precision": 30,
            }
            z3.Z3_eval_smtlib2_string(
                self._context.ref(), "".join(f"(set-option :{k} {v})" for k, v in options.items())
            )
        return str(z3.Z3_eval_smtlib2_string(self._context.ref(), self._script.take() + commands))

    def _case(self) -> list[Graded]:
        names = self._variables.names
        bindings = _BINDING.findall(self._say(f"(get-value ({' '.join(names)}))")) if names else []
        model = {
            name: text == "true" if text[0] in "tf" else Fraction(text) * (-1 if minus else 1)
            for name, minus, text in bindings
        }
        return [
            self._answer(model, domain, *own) for domain, own in zip(self._space.domains, self._inputs, strict=True)
        ]

    def _answer(self, model: Model, domain: Domain, held: Formula, known: Term, certainty: Term) -> Graded:
        read = self._variables.value
        if known is not True and not read(known, model, True):
            return Graded(None)
        value = read(held, model, None)
        if value is None:
            value = domain.usual
        elif isinstance(value, Fraction):
            limit = t.LARGEST_NUMBER if isinstance(domain.type, t.Number) else t.LARGEST_INTEGER
            value = type(domain.type.placeholder)(max(-limit, min(limit, value)))
        return Graded(value, float(read(certainty, model, 1.0)) if isinstance(certainty, Formula) else 1.0)
