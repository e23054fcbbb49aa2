"""A knowledge base as a Fortran 2008 module, after BEAGLE's PLUM."""

from __future__ import annotations

import math
import struct
import sys
from collections.abc import Sequence
from typing import Any

from rulewright.export.graph import Node, digits, kind_of
from rulewright.export.limits import refuse_inexpressible
from rulewright.export.listing import Phrase, indented
from rulewright.export.names import Names
from rulewright.export.records import RecordListing, Result, kind_of_type
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.knowledge.types import SMALLEST_INTEGER

_LOGIC, _NOT, _TEST, _ARITHMETIC = range(4)
_TYPES = {bool: "logical", int: "integer(i8)", float: "real(r8)", str: "character(:), allocatable"}
_RESERVED = """
    given found decide case_inputs case_goals i8 r8 int64 real64 iso_fortran_env abs min max sqrt log exp real int aint
    merge any len len_trim char allocated pack transfer present size text_if same_text third_on floored is_filled
    lists strays logical_or integer_or real_or text_or value otherwise text other code codes count condition number
"""

_GUIDE = """\
! Rules exported by Rulewright. Assign the inputs that are known, and call decide(given, found).
! A goal in `found` is allocated if it is known. `found%refusal` is allocated if the case is not acceptable.
! A date is a number like 20260406. Compile without -ffast-math, and with -ffp-contract=off.
"""
_STAND_IN = """\
pure function {name}_or(otherwise, value)
  {type}, intent(in) :: otherwise
  {type}, intent(in), optional :: value
  {result} :: {name}_or
  {name}_or = otherwise
  if (present(value)) {name}_or = value
end function"""
_HELPERS = {
    "logical_or": _STAND_IN.format(name="logical", type="logical", result="logical"),
    "integer_or": _STAND_IN.format(name="integer", type="integer(i8)", result="integer(i8)"),
    "real_or": _STAND_IN.format(name="real", type="real(r8)", result="real(r8)"),
    "text_or": _STAND_IN.format(name="text", type="character(*)", result=_TYPES[str]),
    "is_filled": """\
pure logical function is_filled(text)
  character(:), allocatable, intent(in) :: text
  is_filled = allocated(text)
  if (is_filled) is_filled = len_trim(text) > 0
end function""",
    "lists": """\
pure logical function lists(codes, code)
  integer(i8), allocatable, intent(in) :: codes(:)
  integer(i8), intent(in) :: code
  lists = allocated(codes)
  if (lists) lists = any(codes == code)
end function""",
    "strays": """\
pure logical function strays(codes, count)
  integer(i8), allocatable, intent(in) :: codes(:)
  integer(i8), intent(in) :: count
  strays = allocated(codes)
  if (strays) strays = any(codes < 0 .or. codes >= count)
end function""",
    "floor": """\
pure real(r8) function floored(number)
  real(r8), intent(in) :: number
  floored = aint(number)
  if (floored > number) floored = floored - 1
end function""",
    "same_text": """\
pure logical function same_text(text, other)
  character(*), intent(in) :: text, other
  same_text = len(text) == len(other) .and. text == other
end function""",
    "text_if": """\
pure function text_if(condition, text, otherwise)
  logical, intent(in) :: condition
  character(*), intent(in) :: text, otherwise
  character(:), allocatable :: text_if
  text_if = otherwise
  if (condition) text_if = text
end function""",
    "third_on": """\
pure function third_on(text)
  character(*), intent(in) :: text
  character(:), allocatable :: third_on
  third_on = text(3:)
end function""",
}


def export_fortran(program: Program, name: str | None) -> str:
    refuse_inexpressible(program, "Fortran")
    return _Fortran(program, name).module()


class _Fortran(RecordListing):
    comment_mark = "!"
    strings = "'[^']*'"
    continuation = " &"
    # Without parentheses a compiler may regroup arithmetic, so all of it binds alike.
    operators = {  # noqa: RUF012
        "any": (".or.", _LOGIC),
        "all": (".and.", _LOGIC),
        "not": (".not.", _NOT),
        "equal": ("==", _TEST),
        **{symbol: (symbol, _TEST) for symbol in ("<", "<=", ">", ">=")},
        **{symbol: (symbol, _ARITHMETIC) for symbol in "+-*/"},
        "//": ("/", _ARITHMETIC),
        "concat": ("//", _ARITHMETIC),
    }
    functions = {  # noqa: RUF012
        **{name: f"{name}({{}})" for name in ("abs", "sqrt", "log", "exp", "third_on")},
        "least": "min({all})",
        "greatest": "max({all})",
        "real": "real({}, r8)",
        "integer": "int({}, i8)",
        "floor": "floored({})",
        "cases": "merge({1}, {2}, {0})",
    }

    def __init__(self, program: Program, name: str | None) -> None:
        super().__init__(program, _RESERVED.split(), name)
        inputs, goals = Names(), Names(["refusal"])
        self._fields = {each.index: inputs.take(each.name) for each in program.inputs}
        self._fields |= {goal.index: goals.take(goal.name) for goal in program.goals}
        self._beside = {
            (attribute.index, part): names.take(f"{self._fields[attribute.index]}_{part}")
            for names, attributes in ((inputs, program.inputs), (goals, program.goals))
            for attribute in attributes
            for part in (["certainty"] if names is inputs else ["certainty", "rules", "name"])
        }

    # ---- Spelling

    def literal(self, value: Any) -> Phrase:
        if type(value) is bool:
            return Phrase(".true." if value else ".false.")
        if type(value) is str:
            pieces = self.pieces(value, 70)
            parts = [f"char({p})" if isinstance(p, int) else "'" + p.replace("'", "''") + "'" for p in pieces]
            return Phrase(" // ".join(parts), _ARITHMETIC) if parts[1:] else Phrase(parts[0])
        if type(value) is int:
            text = f"{value + 1}_i8 - 1" if value == SMALLEST_INTEGER else f"{value}_i8"
        elif math.isinf(value) or 0 < abs(value) < sys.float_info.min:
            return Phrase(f"transfer({struct.unpack('<q', struct.pack('<d', value))[0]}_i8, 1.0_r8)")
        else:
            text = f"{digits(value)}_r8"
        return Phrase(text, _ARITHMETIC) if text.startswith("-") else Phrase(text)

    def _helper(self, name: str, *arguments: str) -> Phrase:
        self.used.add(name)
        return Phrase(f"{name}({', '.join(arguments)})")

    def special(self, node: Node, parts: list[Phrase]) -> Phrase | None:
        first, texts = node.terms[0], [part.text for part in parts]
        if node.primitive in ("given", "is_given", "certainty", "lists", "strays"):
            return self._reading(node, self.plan.program.attributes[first])
        if node.primitive == "cases" and node.kind is str:
            return self._helper("text_if", *texts)
        if node.primitive not in ("equal", "among"):
            return None
        choice = self.plan.choices.get(first)
        others = [self.phrase(each, choice) for each in node.terms[1]] if node.primitive == "among" else parts[1:]
        tests = [self._equal(kind_of(first), parts[0], other) for other in others]
        return Phrase(" .or. ".join(test.above(_LOGIC) for test in tests), _LOGIC) if tests[1:] else tests[0]

    def _equal(self, kind: type, first: Phrase, second: Phrase) -> Phrase:
        a, b = first.above(_TEST), second.above(_TEST)
        if kind is str:
            return self._helper("same_text", first.text, second.text)
        if kind is int:
            return Phrase(f"{a} == {b}", _TEST)
        return Phrase(f"{a} .eqv. {b}" if kind is bool else f"{a} <= {b} .and. {a} >= {b}", _LOGIC - 1)

    def _reading(self, node: Node, attribute: Attribute) -> Phrase:
        field = f"given%{self._fields[attribute.index]}"
        match node.primitive:
            case "given":
                name = {bool: "logical", int: "integer", float: "real", str: "text"}[node.kind]
                return self._helper(f"{name}_or", self.text(node.kind()), field)
            case "is_given":
                is_text = isinstance(attribute.type, t.Text)
                return self._helper("is_filled", field) if is_text else Phrase(f"allocated({field})")
            case "certainty":
                return Phrase(f"given%{self._beside[attribute.index, 'certainty']}")
        return self._helper(node.primitive, field, self.text(node.terms[1], t.choice_of(attribute.type)))

    def assignment(self, name: str, source: str) -> list[str]:
        return self.wrapped(f"{name} = {source}")

    def selection(self, name: str, branches: Sequence[tuple[str, str]], otherwise: str) -> list[str]:
        lines = []
        for at, (condition, option) in enumerate(branches):
            lines += self.wrapped(f"{'else if' if at else 'if'} ({condition}) then") + self.assignment(
                f"  {name}", option
            )
        return [*lines, "else", *self.assignment(f"  {name}", otherwise), "end if"]

    def refusal(self, condition: str, message: str) -> list[str]:
        lines = self.wrapped(f"if ({condition}) then") + self.assignment("  found%refusal", self.text(message))
        return [*lines, "  return", "end if"]

    # ---- The module

    def module(self) -> str:
        program, body = self.plan.program, self.statements()
        body += map(self._conclusion, self.results)
        variables = [f"{_TYPES[kind]} :: {name}" for name, kind in self.variables.items()]
        arguments = ["type(case_inputs), intent(in) :: given", "type(case_goals), intent(out) :: found"]
        helpers = [name for name in _HELPERS if name in self.used]
        head = [
            ["use, intrinsic :: iso_fortran_env, only: i8 => int64, r8 => real64", "implicit none", "private"],
            ["public :: case_inputs, case_goals, decide"],
            *(
                [f"integer(i8), parameter, public :: {c} = {at}" for at, c in enumerate(codes)]
                for codes in self.codes.values()
            ),
            ["type :: case_inputs", *(f"  {line}" for a in program.inputs for line in self._declared(a)), "end type"],
            [
                "type :: case_goals",
                *(f"  {line}" for goal in program.goals for line in self._declared(goal)),
                f"  {_TYPES[str]} :: refusal",
                "end type",
            ],
        ]
        parts = [
            _GUIDE
            + "\n".join([*self.comment(program.title or ""), f"module {self.unit}"])
            + "\n"
            + indented(head, "  "),
            "contains",
            f"  subroutine decide(given, found)\n{indented([arguments + variables, *body], '    ')}\n  end subroutine",
            *(indented([_HELPERS[name].split("\n")], "  ") for name in helpers),
            "end module\n",
        ]
        return "\n\n".join(parts)

    def _declared(self, attribute: Attribute) -> list[str]:
        index, kind = attribute.index, int if attribute.is_many else kind_of_type(attribute.type)
        is_goal = attribute.is_concluded
        type_ = _TYPES[kind].removesuffix(", allocatable")
        lines = [
            f"{type_}, allocatable :: {self._fields[index]}{'(:)' * attribute.is_many}",
            f"real(r8) :: {self._beside[index, 'certainty']} = {int(not is_goal)}",
        ]
        texts = ["rules", *["name"] * isinstance(attribute.type, t.Choice)] if is_goal else []
        return lines + [f"{_TYPES[str]} :: {self._beside[index, part]}" for part in texts]

    def _conclusion(self, result: Result) -> list[str]:
        index, type_ = result.goal.index, result.goal.type
        field = f"  found%{self._fields[index]}"
        if isinstance(type_, t.Many):
            lines = [f"{field} = [integer(i8) ::]"]
            for code, member in zip(self.codes[type_.choice], result.value, strict=True):
                lines += self.wrapped(f"  if ({self.text(member)}) {field.strip()} = [{field.strip()}, {code}]")
        else:
            lines = self.assignment(field, self.text(result.value, t.choice_of(type_)))
        lines += self.assignment(f"  found%{self._beside[index, 'certainty']}", self.text(result.certainty))
        if result.name is not None:
            lines += self.assignment(f"  found%{self._beside[index, 'name']}", self.text(result.name))
        rules = self.assignment(f"found%{self._beside[index, 'rules']}", self.text(result.rules))
        return [*rules, *self.wrapped(f"if ({self.text(result.known)}) then"), *lines, "end if"]
