"""Compiles exported Fortran and Pascal with a program that decides some cases, and reads back what it prints."""

import datetime
import re
import shutil
import struct
import subprocess

import pytest

from rulewright.export.targets import export
from rulewright.knowledge import types as t
from tests.support.exports import REFUSED, split

# Every part of an answer is printed as a line of integers: a real as its bits, and a text as its bytes.
_FORTRAN = """
module printing
  use iso_fortran_env
  implicit none
contains
  subroutine put(numbers)
    integer(int64), intent(in) :: numbers(:)
    print '(*(i0, 1x))', numbers
  end subroutine
  subroutine put_text(text)
    character(*), intent(in) :: text
    integer :: at
    call put([(int(ichar(text(at:at)), int64), at = 1, len(text))])
  end subroutine
end module
"""
_PASCAL = """
procedure Put(const Numbers: array of Int64);
var Number: Int64;
begin for Number in Numbers do Write(Number, ' '); WriteLn end;
procedure PutText(const Text: String);
var Letter: Char;
begin for Letter in Text do Write(Ord(Letter), ' '); WriteLn end;
function Bits(Number: Double): Int64; begin Result := PInt64(@Number)^ end;
function FromBits(Number: Int64): Double; begin Result := PDouble(@Number)^ end;
"""


def _bits(number):
    return struct.unpack("<q", struct.pack("<d", number))[0]


def _real(bits):
    return struct.unpack("<d", struct.pack("<q", bits))[0]


def _held(type_, value):
    if isinstance(type_, t.Date):
        return value if isinstance(value, int) else value.year * 10_000 + value.month * 100 + value.day
    if isinstance(type_, t.Many):
        return [_held(type_.choice, each) for each in value]
    if isinstance(type_, t.Choice):
        return value if isinstance(value, int) else type_.values.index(value)
    return float(value) if isinstance(type_, t.Number) else value


def _shown(type_, numbers):
    if isinstance(type_, t.Many):
        return [type_.choice.values[code] for code in numbers]
    if isinstance(type_, t.Text):
        return bytes(numbers).decode()
    (number,) = numbers
    if isinstance(type_, t.Date):
        return datetime.date(number // 10_000, number // 100 % 100, number % 100)
    return _real(number) if isinstance(type_, t.Number) else type_.show(number)


def _run(folder, *command):
    if shutil.which(command[0]) is None and command[0] != "./main":
        pytest.skip(f"{command[0]} is not installed")
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert ran.returncode == 0, ran.stdout[-3000:] + ran.stderr[:3000]
    return ran.stdout


def _outcomes(folder, trials):
    lines = ([int(word) for word in line.split()] for line in _run(folder, "./main").split("\n"))

    def goal(type_):
        rules = bytes(next(lines)).decode()
        if next(lines) == [0]:
            return None, 0.0, rules
        value, certainty = _shown(type_, next(lines)), _real(*next(lines))
        assert not isinstance(type_, t.Choice) or bytes(next(lines)).decode() == value
        return value, certainty, rules

    return [
        [{each.name: goal(each.type) for each in kb.program.goals} if next(lines) == [1] else REFUSED for _ in cases]
        for kb, cases in trials
    ]


def _fortran_value(held):
    if isinstance(held, list):
        return f"[integer(int64) :: {', '.join(map(str, held))}]"
    if isinstance(held, str):
        return " // &\n".join(["''", *(f"char({byte})" for byte in held.encode())])
    if isinstance(held, bool):
        return f".{held}."
    if isinstance(held, float):
        return f"transfer({_fortran_value(_bits(held))}, 1d0)"
    return f"{held}_int64" if held >= 0 else f"{held + 1}_int64 - 1"


def _fortran_trial(at, kb, cases, source):
    given, found = (
        re.findall(r":: (\w+)", part) for part in re.findall(r"type :: case_\w+\n(.*?)end type", source, re.DOTALL)
    )
    lines = [f"subroutine trial{at}", "use printing", f"use rules{at}, only: case_inputs, case_goals, decide"]
    lines += ["type(case_inputs) :: given, blank", "type(case_goals) :: found"]
    for case in cases:
        lines.append("given = blank")
        for attribute, field, doubt in zip(kb.program.inputs, given[::2], given[1::2], strict=True):
            value, certainty = split(case.get(attribute.name))
            if value is not None:
                lines.append(f"given%{field} = {_fortran_value(_held(attribute.type, value))}")
                lines.append(f"given%{doubt} = {_fortran_value(float(certainty))}")
        lines.append("call try")
    lines += ["contains", "subroutine try", "call decide(given, found)"]
    lines += ["print *, merge(0, 1, allocated(found%refusal))", "if (allocated(found%refusal)) return"]
    fields = (f"found%{field}" for field in found)
    for goal in kb.program.goals:
        value, certainty, rules = next(fields), next(fields), next(fields)
        puts = {
            t.Boolean: f"print *, merge(1, 0, {value})",
            t.Number: f"print *, transfer({value}, 1_int64)",
            t.Many: f"call put({value})",
        }
        put = (
            f"call put_text({value})"
            if isinstance(goal.type, t.Text)
            else puts.get(type(goal.type), f"print *, {value}")
        )
        lines += [f"call put_text({rules})", f"print *, merge(1, 0, allocated({value}))"]
        lines += [f"if (allocated({value})) then", put, f"print *, transfer({certainty}, 1_int64)"]
        lines += [f"call put_text({next(fields)})", "end if"] if isinstance(goal.type, t.Choice) else ["end if"]
    return "\n".join([*lines, "end subroutine", "end subroutine\n"])


def in_fortran(trials, folder, *flags):
    sources = [export(kb.program, "fortran", name=f"rules{at}") for at, (kb, _) in enumerate(trials)]
    (folder / "rules.f90").write_text("".join(sources), encoding="utf-8")
    strict = ("-std=f2008", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off")
    _run(folder, "gfortran", *strict, *flags, "-c", "rules.f90")
    drivers = [_fortran_trial(at, *trial, sources[at]) for at, trial in enumerate(trials)]
    main = ["program main\n", *(f"call trial{at}\n" for at in range(len(trials))), "end program\n"]
    (folder / "main.f90").write_text("".join([_FORTRAN, *drivers, *main]))
    _run(folder, "gfortran", "-ffree-line-length-none", *flags, "main.f90", "rules.o", "-o", "main")
    return _outcomes(folder, trials)


def _pascal_value(held):
    if isinstance(held, list):
        return f"TCodes.Create({', '.join(map(str, held))})" if held else "TCodes(nil)"
    if isinstance(held, str):
        return "String(" + "\n + ".join(["''", *(f"Chr({byte})" for byte in held.encode())]) + ")"
    return f"FromBits({_bits(held)})" if isinstance(held, float) else str(held)


def _pascal_trial(at, kb, cases, source):
    given, found = (
        re.findall(r"(\w+):", part) for part in re.findall(r"(?:TCase|TGoals) = record\n(.*?)end;", source, re.DOTALL)
    )
    lines = [
        f"unit trial{at}; {{$mode objfpc}}{{$H+}} interface procedure Run; implementation uses rules{at};",
        _PASCAL,
    ]
    lines += ["var Given: TCase; Found: TGoals;", "procedure Attempt; begin"]
    lines += ["try Found := Decide(Given) except on ECaseError do begin WriteLn(0); Exit end end; WriteLn(1);"]
    for goal, field in zip(kb.program.goals, (f"Found.{field}" for field in found), strict=True):
        put = {t.Number: "WriteLn(Bits({}))", t.Many: "Put({})", t.Text: "PutText({})", t.Symbol: "PutText({})"}
        lines += [f"PutText({field}.Rules); WriteLn(Ord({field}.Known)); if {field}.Known then begin"]
        lines += [put.get(type(goal.type), "WriteLn(Ord({}))").format(f"{field}.Value")]
        lines += [
            f"; WriteLn(Bits({field}.Certainty));",
            f"PutText({field}.Name)" * isinstance(goal.type, t.Choice),
            "end;",
        ]
    lines += ["end;", "procedure Run; begin"]
    for case in cases:
        lines.append("Given := Default(TCase);")
        for attribute, field in zip(kb.program.inputs, given, strict=True):
            value, certainty = split(case.get(attribute.name))
            if value is not None:
                lines.append(f"Given.{field} := {_pascal_value(_held(attribute.type, value))};")
                lines += [f"Given.{field}.Certainty := {_pascal_value(float(certainty))};"] * (certainty != 1)
        lines.append("Attempt;")
    return "\n".join([*lines, "end;", "end."])


def in_pascal(trials, folder, *flags):
    for at, (kb, cases) in enumerate(trials):
        source = export(kb.program, "pascal", name=f"rules{at}")
        (folder / f"rules{at}.pas").write_text(source, encoding="utf-8")
        (folder / f"trial{at}.pas").write_text(_pascal_trial(at, kb, cases, source))
    units = [f"trial{at}" for at in range(len(trials))]
    (folder / "main.pas").write_text(f"uses {', '.join(units)};\nbegin {' '.join(f'{u}.Run;' for u in units)} end.")
    said = _run(folder, "fpc", "-vwn", *flags, "main.pas")
    assert re.findall(r"rules\d+\.pas\(.*", said) == []
    return _outcomes(folder, trials)
