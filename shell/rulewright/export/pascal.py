"""A knowledge base as a Free Pascal unit, after BEAGLE's PLUM."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from rulewright.errors import ExportError, Problem
from rulewright.export.graph import Node, digits
from rulewright.export.limits import refuse_inexpressible
from rulewright.export.listing import ATOM, Phrase, indented
from rulewright.export.names import Names
from rulewright.export.records import RecordListing, Result, kind_of_type
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.knowledge.types import SMALLEST_INTEGER

_TEST, _OPERATOR, _NOT = range(3)
_TYPES = {bool: "Boolean", int: "Int64", float: "Double", str: "String", frozenset: "TCodes"}
_LONGEST_PROCEDURE = 400
"""Lines. The compiler gives up on a procedure that needs too many registers."""
_KEYWORDS = """
    absolute and array as asm begin bitpacked case class const constref constructor cppclass destructor
    dispinterface div do downto else end except exports file finalization finally for function generic goto if
    implementation in inherited initialization inline interface is label library mod nil not object of on operator
    or otherwise out packed private procedure program property protected public published raise record repeat
    resourcestring self set shl shr specialize strict string then threadvar to try type unit until uses var while
    with xor static helper
"""
_RESERVED = """
    given found result decide ecaseerror tcase tgoals tinput tgoal tcodes boolean int64 double true false abs sqrt
    ln exp int trunc copy trim pick least greatest floored lists strays asreal infinity maxint default exception
    concat system objpas insert chr sysutils math mask tfpuexceptionmask setexceptionmask clearexceptions low high
    tfpuexception
"""

_HEAD = """\
// Rules exported by Rulewright. Start from Default(TCase), assign the inputs that are known, and call Decide.
// It raises ECaseError if the case is not acceptable. A date is a number like 20260406.
{title}unit {unit};

{{$mode objfpc}}{{$longstrings on}}{{$modeswitch advancedrecords}}{{$minfpconstprec 64}}{{$optimization nofastmath}}

interface

uses SysUtils;

type
  ECaseError = class(Exception);
  TCodes = array of Int64;

  generic TInput<T> = record
    Known: Boolean;
    Value: T;
    Certainty: Double;
    class operator :=(const Given: T): TInput;
  end;

  // Name is the spelling of a declared value.
  generic TGoal<T> = record
    Known: Boolean;
    Value: T;
    Certainty: Double;
    Rules, Name: String;
  end;
"""
_INPUT = """\
class operator TInput.:=(const Given: T): TInput;
begin
  Result.Known := True;
  Result.Value := Given;
  Result.Certainty := 1;
end;"""
_FUNCTION = "function {}: {};{}\nbegin\n  {}\nend;"
_HELPERS = {
    **{
        f"cases {name}": _FUNCTION.format(
            f"Pick(Condition: Boolean; const A, B: {name})",
            name,
            " overload;",
            "if Condition then Result := A else Result := B;",
        )
        for name in ("Boolean", "Int64", "Double", "String")
    },
    **{
        f"{extreme.lower()} {name}": _FUNCTION.format(
            f"{extreme}(const Numbers: array of {name})",
            name,
            f" overload;\nvar Number: {name};",
            f"Result := Numbers[0];\n  for Number in Numbers do if Number {symbol} Result then Result := Number;",
        )
        for extreme, symbol in (("Least", "<"), ("Greatest", ">"))
        for name in ("Int64", "Double")
    },
    "real": _FUNCTION.format("AsReal(Number: Double)", "Double", "", "Result := Number;"),
    "floor": _FUNCTION.format(
        "Floored(Number: Double)",
        "Double",
        "",
        "Result := Int(Number);\n  if Result > Number then Result := Result - 1;",
    ),
    "lists": _FUNCTION.format(
        "Lists(const Codes: TCodes; Wanted: Int64)",
        "Boolean",
        "\nvar Code: Int64;",
        "Result := False;\n  for Code in Codes do Result := Result or (Code = Wanted);",
    ),
    "strays": _FUNCTION.format(
        "Strays(const Codes: TCodes; Count: Int64)",
        "Boolean",
        "\nvar Code: Int64;",
        "Result := False;\n  for Code in Codes do Result := Result or (Code < 0) or (Code >= Count);",
    ),
}
_DECIDE = """\
begin
  Found := Default(TGoals);
  // The rules look for overflow themselves.
  Mask := SetExceptionMask([Low(TFPUException)..High(TFPUException)]);
  try
{calls}
  finally
    ClearExceptions(False);
    SetExceptionMask(Mask);
  end;
  Result := Found;
end;"""


def export_pascal(program: Program, name: str | None) -> str:
    refuse_inexpressible(program, "Pascal")
    listing = _Pascal(program, name)
    if name and listing.unit != name:
        hint = f"a unit and its file must have the same name; call it {listing.unit}"
        raise ExportError(Problem(f"a Pascal unit cannot be called {name}", hint=hint))
    return listing.module()


class _Pascal(RecordListing):
    comment_mark = "//"
    strings = "'[^']*'"
    operators = {  # noqa: RUF012
        "any": ("or", _OPERATOR),
        "all": ("and", _OPERATOR),
        "not": ("not", _NOT),
        "equal": ("=", _TEST),
        **{symbol: (symbol, _TEST) for symbol in ("<", "<=", ">", ">=")},
        **{symbol: (symbol, _OPERATOR) for symbol in "+-*/"},
        "//": ("div", _OPERATOR),
        "concat": ("+", _OPERATOR),
    }
    # These work in extended precision on some machines, so their results are rounded at once.
    functions = {  # noqa: RUF012
        "abs": "Abs({})",
        "sqrt": "AsReal(Sqrt({}))",
        "log": "AsReal(Ln({}))",
        "exp": "AsReal(Exp({}))",
        "real": "AsReal({})",
        "integer": "Trunc({})",
        "floor": "Floored({})",
        "third_on": "Copy({}, 3, MaxInt)",
        "cases": "Pick({all})",
        "least": "Least([{all}])",
        "greatest": "Greatest([{all}])",
    }

    def __init__(self, program: Program, name: str | None) -> None:
        super().__init__(program, (_KEYWORDS + _RESERVED).split(), name)
        self._fields: dict[int, str] = {}
        for attributes in (program.inputs, program.goals):
            names = Names([*_KEYWORDS.split(), *_TYPES.values(), "TInput", "TGoal"])
            self._fields |= {attribute.index: names.take(attribute.name) for attribute in attributes}

    # ---- Spelling

    def literal(self, value: Any) -> Phrase:
        if type(value) is bool:
            return Phrase(str(value))
        if type(value) is str:
            parts = [
                f"#{p}" if isinstance(p, int) else "'" + p.replace("'", "''") + "'" for p in self.pieces(value, 80)
            ]
            # Beyond ASCII, #200 alone would be a character of some code page, and not a byte.
            parts = [f"Chr({part[1:]})" if part[0] == "#" and int(part[1:]) > 127 else part for part in parts]
            return Phrase(" + ".join(parts), _OPERATOR if parts[1:] else ATOM)
        if type(value) is float:
            # A bare literal has extended precision, and so would all that is worked out from it.
            return Phrase(f"Double({'-' * (value < 0)}Infinity)" if math.isinf(value) else f"Double({digits(value)})")
        return Phrase("Low(Int64)" if value == SMALLEST_INTEGER else str(value), _TEST if value < 0 else ATOM)

    def special(self, node: Node, parts: list[Phrase]) -> Phrase | None:
        first = node.terms[0]
        if node.primitive in ("given", "is_given", "certainty", "lists", "strays"):
            return self._reading(node, self.plan.program.attributes[first])
        if node.primitive == "among":
            others = (self.phrase(each, self.plan.choices.get(first)) for each in node.terms[1])
            return Phrase(" or ".join(f"({parts[0].above(_TEST)} = {each.above(_TEST)})" for each in others), _OPERATOR)
        self.used.add("real" if node.primitive in ("sqrt", "log", "exp") else f"{node.primitive} {_TYPES[node.kind]}")
        return None

    def _reading(self, node: Node, attribute: Attribute) -> Phrase:
        field = f"Given.{self._fields[attribute.index]}"
        if node.primitive == "is_given" and isinstance(attribute.type, t.Text):
            return Phrase(f"{field}.Known and (Trim({field}.Value) <> '')", _OPERATOR)
        if part := {"given": "Value", "is_given": "Known", "certainty": "Certainty"}.get(node.primitive):
            return Phrase(f"{field}.{part}")
        self.used.add(node.primitive)
        code = self.text(node.terms[1], t.choice_of(attribute.type))
        return Phrase(f"{field}.Known and {node.primitive.title()}({field}.Value, {code})", _OPERATOR)

    def assignment(self, name: str, source: str) -> list[str]:
        return self.wrapped(f"{name} := {source};")

    def selection(self, name: str, branches: Sequence[tuple[str, str]], otherwise: str) -> list[str]:
        tries = [
            f"{'else if' if at else 'if'} {test} then {name} := {then}" for at, (test, then) in enumerate(branches)
        ]
        return [piece for line in (*tries, f"else {name} := {otherwise};") for piece in self.wrapped(line)]

    def refusal(self, condition: str, message: str) -> list[str]:
        return self.wrapped(f"if {condition} then") + self.wrapped(f"  raise ECaseError.Create({self.text(message)});")

    # ---- The unit

    def module(self) -> str:
        program, body = self.plan.program, self.statements()
        body += (self._conclusion(result) for result in self.results if result.known is not False)
        procedures = {self.names.numbered("Part"): lines for lines in _in_parts(body)}
        variables = [f"{name}: {_TYPES[kind]};" for name, kind in self.variables.items()]
        constants = [[f"{name} = {code};" for code, name in enumerate(codes)] for codes in self.codes.values()]
        title = "".join(f"{line}\n" for line in self.comment(program.title or ""))
        signature = "function Decide(const Given: TCase): TGoals;"
        parts = [
            _HEAD.format(title=title, unit=self.unit).rstrip(),
            self._record("TCase", "TInput", program.inputs),
            self._record("TGoals", "TGoal", program.goals),
            *["const\n" + indented(constants, "  ")] * bool(constants),
            signature,
            "implementation",
            "uses Math;",
            _INPUT,
            *(source for name, source in _HELPERS.items() if name in self.used),
            f"{signature}\nvar\n" + indented([["Found: TGoals;", "Mask: TFPUExceptionMask;", *variables]], "  "),
            *(f"  procedure {name};\n  begin\n{indented(lines, '    ')}\n  end;" for name, lines in procedures.items()),
            _DECIDE.format(calls="\n".join(f"    {name};" for name in procedures)),
            "end.\n",
        ]
        return "\n\n".join(parts)

    def _record(self, name: str, generic: str, attributes: Sequence[Attribute]) -> str:
        fields = (
            f"    {self._fields[a.index]}: specialize {generic}<{_TYPES[kind_of_type(a.type)]}>;\n" for a in attributes
        )
        return f"  {name} = record\n{''.join(fields)}  end;"

    def _conclusion(self, result: Result) -> list[str]:
        field, type_ = f"Found.{self._fields[result.goal.index]}", result.goal.type
        parts = {"Known": True, "Certainty": result.certainty, "Name": result.name}
        lines = [
            line
            for part, term in parts.items()
            if term is not None
            for line in self.assignment(f"  {field}.{part}", self.text(term))
        ]
        if isinstance(type_, t.Many):
            for code, member in zip(self.codes[type_.choice], result.value, strict=True):
                if member is not False:
                    lines += self.wrapped(f"  if {self.text(member)} then Insert({code}, {field}.Value, MaxInt);")
        else:
            lines += self.assignment(f"  {field}.Value", self.text(result.value, t.choice_of(type_)))
        rules = self.assignment(f"{field}.Rules", self.text(result.rules))
        return [*rules, *self.wrapped(f"if {self.text(result.known)} then"), "begin", *lines, "end;"]


def _in_parts(paragraphs: list[list[str]]) -> list[list[list[str]]]:
    """The paragraphs, shared among procedures. A long one is cut after a statement."""
    parts: list[list[list[str]]] = [[]]
    length = 0
    for lines in paragraphs:
        parts[-1].append([])
        for line in lines:
            if length > _LONGEST_PROCEDURE and _starts_statement(line, parts[-1][-1]):
                parts.append([[]])
                length = 0
            parts[-1][-1].append(line)
            length += 1
    return parts


def _starts_statement(line: str, before: list[str]) -> bool:
    is_inner = line.startswith((" ", "end;"))
    return not is_inner and (not before or (before[-1].endswith(";") and not before[-1].startswith("//")))
