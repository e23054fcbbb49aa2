"""What a knowledge base concludes about one case."""

from __future__ import annotations

import datetime
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rulewright.errors import CaseError, SlipError
from rulewright.knowledge.cases import read_case
from rulewright.knowledge.program import Attribute, Clause, Kind, Program
from rulewright.knowledge.typed import is_pattern, read_pattern, split_setting
from rulewright.knowledge.types import spell
from rulewright.performer.compiled import Details, Row, Specialised, is_tallied
from rulewright.performer.strategies import credited
from rulewright.performer.tally import Tally
from rulewright.performer.trace import Trace

if TYPE_CHECKING:
    from rulewright.explain.steps import Step

_MOST_WRITTEN = 256


class NoSuchAttributeError(CaseError, KeyError):
    """Also a KeyError, so that a Result behaves as any other mapping does."""


class Result(Mapping[str, "Conclusion"]):
    """The conclusion for each goal. Any other attribute can be looked up too.

    Only the values are worked out at first. The rest is rebuilt from the case when it is asked for.
    """

    __slots__ = ("_code", "_details", "_needed", "_open", "_program", "_row", "_trace", "_values")

    def __init__(self, program: Program, code: Specialised | None, row: Row, values: Row) -> None:
        self._program, self._code, self._row, self._values = program, code, row, values
        self._details: Details | None = None
        self._needed: dict[int, tuple[str, ...]] | None = None
        self._trace: Trace | None = None
        self._open: Trace | None = None

    @classmethod
    def of(cls, trace: Trace) -> Result:
        result = cls(trace.program, None, (), tuple(map(trace.plain, trace.program.goals)))
        result._trace, result._open = trace, trace if trace.asking else None
        return result

    def __getitem__(self, name: str) -> Conclusion:
        program = self._program
        place = program.goal_places.get(name)
        if place is not None:
            return Conclusion(self, program.goals[place], self._values[place])
        try:
            attribute = program.attribute(str(name))
        except CaseError as error:
            raise NoSuchAttributeError(*error.problems) from None
        return Conclusion(self, attribute, self.trace.plain(attribute))

    def __iter__(self) -> Iterator[str]:
        return iter(self._program.goal_places)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Result({', '.join(f'{name} = {spell(value)}' for name, value in self.answers.items())})"

    def _repr_html_(self) -> str:
        from rulewright.api.html import result_html

        return result_html(self)

    @property
    def answers(self) -> dict[str, Any]:
        """Each goal's value, with None for unknown. This is the quickest way to read them all."""
        return dict(zip(self._program.goal_places, self._values, strict=False))

    def to_dict(self) -> dict[str, Any]:
        """The result as `rulewright run --json` prints it."""
        goals = {"goals": {name: conclusion.to_dict() for name, conclusion in self.items()}}
        return goals | {"said": self.said} if self.said else goals

    def to_json(self) -> str:
        """The text of `to_dict`. A goal that comes out as it has before is not written again."""
        code = self._code
        if code is None:
            return json.dumps(self.to_dict())
        keys: Sequence[Any] = self._detailed(code).goals
        if needed := self._goal_needs(code):
            keys = [(key, needed.get(goal.index)) for key, goal in zip(keys, self._program.goals, strict=True)]
        texts: list[Any] = list(map(dict.get, code.written, keys))
        for at, name in enumerate(self) if None in texts else ():
            if texts[at] is None:
                if len(code.written[at]) >= _MOST_WRITTEN:
                    code.written[at].clear()
                texts[at] = code.written[at][keys[at]] = json.dumps({name: self[name].to_dict()})[1:-1]
        return '{"goals": {' + ", ".join(texts) + "}}"

    @property
    def said(self) -> list[str]:
        """What productions said on the way."""
        return [] if self._trace is None else list(self._trace.said)

    @property
    def trace(self) -> Trace:
        if self._trace is None:
            assert self._code is not None
            self._trace = Trace(self._program, self._code.case(self._row))
        return self._trace

    def how(self, name: str | None = None) -> Step:
        """How an attribute got its value, or a fact holds. The name may be left out if there is only one goal."""
        from rulewright.explain.explainers import how

        if name is not None and is_pattern(self._program, name):
            return how(self.trace, read_pattern(self._program, name))
        if name is None and len(self) != 1:
            raise CaseError(f"say which attribute to explain: there are {len(self)} goals")
        return how(self.trace, self._program.goals[0] if name is None else self._program.attribute(name))

    def why_not(self, name: str, value: Any = None) -> Step:
        """Why an attribute lacks a value: `why_not("decision", "approve")` or `why_not("decision = approve")`."""
        from rulewright.explain.explainers import why_not

        if value is None and is_pattern(self._program, name):
            return self.how(name)
        if value is None:
            name, value = split_setting(self._program, name, "true")
        attribute = self._program.attribute(name)
        try:
            return why_not(self.trace, attribute, attribute.type.read(value, attribute.name))
        except SlipError as slip:
            raise CaseError(slip.at()) from None

    def what_if(self, changes: Mapping[str, Any]) -> Step:
        """What would be different with these inputs changed."""
        from rulewright.explain.changes import what_if

        program, changed = self._program, read_case(self._program, changes)
        return what_if(self.trace, self.trace.supposing(changed), [program.attributes[index] for index in changed])

    def _told(self, attribute: Attribute) -> tuple[Any, ...] | None:
        """A goal's details, if generated code can give them."""
        if self._code is None or attribute.kind is not Kind.GOAL:
            return None
        return self._detailed(self._code).goals[self._program.goal_places[attribute.name]]

    def _detailed(self, code: Specialised) -> Details:
        if self._details is None:
            self._details = code.details(self._row)
        return self._details

    def _certainty(self, attribute: Attribute) -> float:
        if told := self._told(attribute):
            return float(told[0])
        value = self.trace.values[attribute.index]
        return float(value.certainty) if value.known else 0.0

    def _credited(self, attribute: Attribute) -> list[Clause]:
        told = self._told(attribute)
        return credited(attribute, told[1], told[2]) if told else self.trace.credited(attribute)

    def _tally(self, attribute: Attribute) -> Tally:
        told = self._told(attribute) if is_tallied(attribute) else None
        return Tally(attribute, *told[3]) if told else self.trace.tally(attribute)

    def _needs(self, attribute: Attribute) -> list[str]:
        if self._code is not None and attribute.kind is Kind.GOAL:
            return list(self._goal_needs(self._code).get(attribute.index, ()))
        if self._open is None:
            self._open = self.trace.reopened()
        return [need.name for need in self._open.needs(attribute)]

    def _goal_needs(self, code: Specialised) -> dict[int, tuple[str, ...]]:
        if self._needed is None:
            self._needed = code.needs(self._row, self._detailed(code))
        return self._needed


class Conclusion:
    """One attribute in one result."""

    __slots__ = ("_attribute", "_result", "value")

    def __init__(self, result: Result, attribute: Attribute, value: Any) -> None:
        self._result, self._attribute = result, attribute
        self.value = value
        """None if it is unknown."""

    @property
    def name(self) -> str:
        return self._attribute.name

    @property
    def unit(self) -> str | None:
        return self._attribute.unit

    @property
    def certainty(self) -> float:
        return self._result._certainty(self._attribute)

    @property
    def rules(self) -> list[str]:
        """The rules that gave the value. There are none for a default."""
        trace = self._result._trace
        if trace is not None and (production := trace.assigned.get(self._attribute.index)):
            return [production.name]
        return _names(self._result._credited(self._attribute))

    @property
    def needs(self) -> list[str]:
        """The missing inputs that could settle the value, or change it."""
        return self._result._needs(self._attribute)

    @property
    def provisional(self) -> bool:
        """Whether a consultation still has a question that could change the value."""
        return self._result._code is None and self._result.trace.asking and bool(self.needs)

    @property
    def undecided(self) -> list[str]:
        """The rules that might have counted, had more been known."""
        return _names(self._result._tally(self._attribute).undecided)

    @property
    def candidates(self) -> list[tuple[Any, float]]:
        """Where evidence is weighed, the values in rank order, each with its support."""
        return self._result._tally(self._attribute).candidates if self._attribute.strategy.weighs else []

    @property
    def voted(self) -> bool:
        """Whether a vote chose the value, if only by the votes against the others."""
        return self._attribute.strategy.weighs and self._result._tally(self._attribute).is_voted

    @property
    def tied(self) -> bool:
        return self._attribute.strategy.weighs and self._result._tally(self._attribute).is_tied

    def to_dict(self) -> dict[str, Any]:
        always = {"value": _json(self.value), "certainty": self.certainty, "rules": self.rules, "needs": self.needs}
        sometimes = {
            "candidates": [{"value": _json(value), "certainty": support} for value, support in self.candidates],
            "tied": self.tied,
            "undecided": self.undecided if is_tallied(self._attribute) else [],
            "provisional": self.provisional,
        }
        return always | {key: value for key, value in sometimes.items() if value}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Conclusion) and (self.name, self.to_dict()) == (other.name, other.to_dict())

    def __repr__(self) -> str:
        return f"Conclusion({self.name} = {spell(self.value)}, certainty {self.certainty:.4g})"


def _names(clauses: list[Clause]) -> list[str]:
    return list(dict.fromkeys(clause.rule.name for clause in clauses))


def _json(value: Any) -> Any:
    if isinstance(value, float):
        return value + 0.0  # There is only one zero.
    return value.isoformat() if isinstance(value, datetime.date) else value
