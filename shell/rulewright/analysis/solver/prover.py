"""Puts questions to z3, about every case at once."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from rulewright.analysis.solver.domains import Space
from rulewright.analysis.solver.encoding import Encoder
from rulewright.analysis.solver.formulas import Formulas
from rulewright.analysis.solver.script import Script, spelt
from rulewright.analysis.solver.variables import Variables
from rulewright.analysis.solver.worlds import Recording, worlds_of
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.performer.primitives import Term
from rulewright.performer.terms import Value, given

EFFORT = 2_000_000
"""For one question, in z3's own steps. Unlike a limit on time, it gives the same answers on every machine."""
SHARED_EFFORT, EFFORT_EACH = 20_000_000, 20_000
"""For all the questions together: so much, and so much more for each. So time grows no faster than their number."""
_LONG_RUN = 16
_EFFORT_TO_WRITE = 200
"""About what one name in a script costs, in those steps."""

_OPTIONS = {"timeout": 20_000, "smt.relevancy": 0, "pp.decimal": "true", "pp.decimal_precision": 30}
_CERTAINTY = t.Number(0.001, 1.0)
_BINDING = re.compile(r"\((v\d+)\s+(\(-\s+)?([\w.]+)")


Verdict = list[Graded] | bool | None
"""A case in which a term may hold; True if there surely is one; False if there is none; None if undecided."""


class _Symbols(Recording, Formulas):
    def anything(self, type_: t.Type, name: object) -> Value:
        held, known, certainty = (
            self.variable(own, name, role, is_open=True) for role, own in enumerate((type_, t.BOOLEAN, _CERTAINTY))
        )
        return given(self, type_, held, known, certainty)


class _Session:
    """A script, and the z3 that has read it so far."""

    def __init__(self, space: Space, allowed: Term) -> None:
        import z3

        self.script, self._context, self._is_begun, self._steps = Script(), z3.Context(), False, 0
        self.variables = Variables(self.script, space.words)
        self._encoder = Encoder(self.script, self.variables)
        self.script.require(spelt(self._encoder.guard(allowed)))

    def name(self, term: Term) -> str:
        return self.script.define("Bool", spelt(self._encoder.guard(term)))

    def _catch_up(self) -> None:
        if not self._is_begun:
            options = _OPTIONS | {"rlimit": EFFORT * (10 if self.script.is_logic else 1)}
            self.say("".join(f"(set-option :{option} {value})" for option, value in options.items()))
            self.say("(set-logic QF_FD)" * self.script.is_logic)
            self._is_begun = True
        self.say(self.script.take())

    def check(self, names: Sequence[str]) -> tuple[str, int]:
        """The verdict on whether any of these can hold, and the steps that it took."""
        name = self.script.any(names)
        self._catch_up()
        reply = self.say(f"(check-sat-assuming ({name}))(get-info :rlimit)")
        before, self._steps = self._steps, int(reply.split()[-1].rstrip(")"))
        return reply.split()[0], (self._steps - before) % 2**32

    def say(self, commands: str) -> str:
        import z3

        return str(z3.Z3_eval_smtlib2_string(self._context.ref(), commands))


class Prover:
    def __init__(self, space: Space, partial: bool) -> None:
        """With `partial`, an input may also be unknown, an inner node of its tree, or doubtful."""
        self._space, ops = space, _Symbols()
        self._session: _Session | None = None
        self._allowance = SHARED_EFFORT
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
        groups = (ops.apply("among", v.held, d.groups) for v, d in zip(values, space.domains, strict=True) if d.groups)
        self._allowed = partial or ops.negate(ops.any(*groups))
        self.worlds = [world.run() for world in worlds_of(space, ops, values)]

    def decide(self, terms: Sequence[Term], with_cases: bool) -> list[Verdict]:
        self._allowance = max(self._allowance, EFFORT) + EFFORT_EACH * len(terms)
        return self._decide(terms, with_cases)

    def _decide(self, terms: Sequence[Term], with_cases: bool) -> list[Verdict]:
        if not terms or self._allowance <= 0:
            return [None] * len(terms)
        session = self._session or _Session(self._space, self._allowed)
        names = [session.name(term) for term in terms]
        if self._session and not session.script.is_logic:
            self._session = None
            return self._decide(terms, with_cases)
        # Pure logic is written out once. Arithmetic is not kept, since it would slow every later question.
        script, variables = session.script, session.variables
        self._session = session if script.is_logic else None
        is_exact = script.is_logic and not variables.has_phrases
        found: list[Verdict] = []
        for at, verdict in enumerate(self._verdicts(session, names)):
            if verdict == "sat" and is_exact and not with_cases:
                found.append(True)
            elif verdict == "sat":
                reply = session.say(f"(get-value ({' '.join(script.read)}))") if script.read else ""
                found.append(self._case(variables, reply))
            elif verdict != "unsat" and len(terms) > 1 and not script.is_logic:
                # Some arithmetic is too hard, but it may be another question's.
                self._allowance -= _EFFORT_TO_WRITE * script.names
                middle = (at + 1 + len(terms)) // 2
                parts = (terms[at : at + 1], terms[at + 1 : middle], terms[middle:])
                return found + [each for part in parts for each in self._decide(part, with_cases)]
            else:
                found.append(False if verdict == "unsat" else None)
        return found

    def _verdicts(self, session: _Session, names: list[str]) -> Iterator[str]:
        """After a run of proofs, as many more are tried in one, since they often share a cause."""
        at = run = 0
        while at < len(names):
            block = names[at : at + (run if run >= _LONG_RUN and session.script.is_logic else 1)]
            verdict, steps = session.check(block) if self._allowance > 0 else ("unknown", 0)
            self._allowance -= steps
            run = run + len(block) if verdict == "unsat" else 0
            if verdict == "unsat" or len(block) == 1:
                yield from [verdict] * len(block)
                at += len(block)

    def _case(self, variables: Variables, reply: str) -> list[Graded]:
        model = {
            name: text == "true" if text[0] in "tf" else Fraction(text) * (-1 if minus else 1)
            for name, minus, text in _BINDING.findall(reply)
        }
        case = []
        for domain, (held, known, certainty) in zip(self._space.domains, self._inputs, strict=True):
            value = variables.value(held, model, domain.usual)
            if isinstance(value, Fraction):
                limit = t.LARGEST_NUMBER if isinstance(domain.type, t.Number) else t.LARGEST_INTEGER
                value = type(domain.type.placeholder)(max(-limit, min(limit, value)))
            is_known = variables.value(known, model, True)
            case.append(Graded(value, float(variables.value(certainty, model, 1.0))) if is_known else Graded(None))
        return case
