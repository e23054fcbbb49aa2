"""A knowledge base as one Python module that needs only the standard library."""

from __future__ import annotations

import builtins
import inspect
import keyword
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from rulewright.export import python_runtime
from rulewright.export.graph import Graph, Node, input_size, kind_of, reachable
from rulewright.export.limits import refuse_inexpressible
from rulewright.export.listing import ATOM, WIDTH, Listing, Phrase, indented
from rulewright.export.names import Names
from rulewright.export.plan import Answer, Plan
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Kind, Program
from rulewright.language.spelling import fold
from rulewright.performer import numbers, primitives
from rulewright.performer.primitives import Term
from rulewright.performer.terms import Value, given

_PICK, _LOGIC, _NOT, _TEST, _SUM, _PRODUCT = range(6)
_OWN_NAMES = (
    "run",
    "case",
    "given",
    "INPUTS",
    "tidy",
    "calendar",
    "snapped",
    "ROUNDING",
    "MOST_PLACES",
    "POWERS_OF_TEN",
)

_GUIDE = '''\
"""Rules exported by Rulewright. Call `run` with a dict of inputs.

    run(case)[goal]    has .value (None if unknown), .certainty and .rules

An input that is absent, None or blank is unknown. A doubtful one is a pair: (value, certainty).
A case that is not acceptable raises CaseError.

In the code, `x` counts only where `x_known`. A rule is true, false, or else undecided: possible but not true.
Numbers are equal if they differ by no more than their rounding error, `x_noise`, so a limit of 0.35 may be
written 0.3500000000000003.
"""'''
_SNAPPED = '''\
def snapped(certainty):
    """To twelve places, so that ties and thresholds behave as on paper."""
    return {}'''


def export_python(program: Program) -> str:
    refuse_inexpressible(program, "Python")
    return _Python(program).module()


class _Python(Listing):
    comment_mark = "#"
    hanging = ""
    has_aliases = True
    strings = r'''"(?:\\.|[^"\\])*"'''
    operators = {  # noqa: RUF012
        "any": ("or", _LOGIC),
        "all": ("and", _LOGIC),
        "not": ("not", _NOT),
        "equal": ("==", _TEST),
        **{symbol: (symbol, _TEST) for symbol in ("<", "<=", ">", ">=")},
        **{symbol: (symbol, _SUM) for symbol in "+-"},
        **{symbol: (symbol, _PRODUCT) for symbol in ("*", "/", "//")},
    }
    functions = {  # noqa: RUF012
        **{name: f"{name}({{all}})" for name in ("abs", "tidy", "calendar")},
        **{name: f"math.{name}({{}})" for name in ("sqrt", "log", "exp")},
        **{part: f"given[{{}}].{part}" for part in python_runtime.Answer._fields},
        "least": "min({all})",
        "greatest": "max({all})",
        "real": "float({})",
        "integer": "int({})",
        "snapped": "snapped({})",
        "parameter": "certainty",
    }

    def __init__(self, program: Program) -> None:
        self._graph = Graph()
        called = ("abs", "min", "max", "float", "int")
        names = Names([*keyword.kwlist, *called, *vars(python_runtime), *_OWN_NAMES], any_script=True)
        super().__init__(Plan(program, self._graph, self._read), names)
        self._classes: dict[t.Choice, str] = {}
        for attribute in program.attributes:
            if (choice := t.choice_of(attribute.type)) and choice not in self._classes:
                self._declare(choice, attribute.name)
        for attribute in program.inputs:
            if isinstance(attribute.type, t.Many):
                self.plan.choices[self._given("held", attribute)] = attribute.type.choice

    def _declare(self, choice: t.Choice, owner: str) -> None:
        wanted = self.names.stem(owner.title().replace("_", ""))
        name = self._classes[choice] = self.names.take(f"{wanted}Value" if wanted in vars(builtins) else wanted)
        members = Names([*keyword.kwlist, "VALUES"], any_script=True)
        self.codes[choice] = [f"{name}.{members.take(value)}" for value in choice.values]

    def _given(self, part: str, attribute: Attribute) -> Node:
        type_ = attribute.type
        if part == "held":
            return self._graph.node(part, type(type_.placeholder), attribute.name, size=input_size(type_))
        size = input_size(t.Number(0.0, 1.0))
        return self._graph.node(part, bool if part == "known" else float, attribute.name, size=size)

    def _read(self, attribute: Attribute) -> Value:
        parts = (self._given(part, attribute) for part in python_runtime.Answer._fields)
        return given(self._graph, attribute.type, *parts)

    # ---- Spelling

    def literal(self, value: Any) -> Phrase:
        if isinstance(value, str):
            return Phrase('"' + "".join('\\"' if letter == '"' else repr(letter)[1:-1] for letter in value) + '"')
        if value == numbers.ROUNDING:
            self.used.add("ROUNDING")
            return Phrase("ROUNDING")
        return Phrase(repr(value).replace("inf", "math.inf"))

    def special(self, node: Node, parts: list[Phrase]) -> Phrase | None:
        tight = [part.above(_TEST) for part in parts]
        match node.primitive:
            case "cases":
                condition, then, otherwise = (part.above(_PICK) for part in parts)
                return Phrase(f"{then} if {condition} else {otherwise}", _PICK)
            case "among":
                return Phrase(f"{tight[0]} in {{{tight[1]}}}", _TEST)
            case "holds":
                return Phrase(f"{tight[1]} in {tight[0]}", _TEST)
            case "floor":
                return Phrase(f"{parts[0].above(ATOM - 1)} // 1", _PRODUCT)
            case "overflowed":
                return Phrase(f"not -(2**63) <= {tight[0]} < 2**63", _NOT)
        return None

    def _statement(self, head: str, source: str, tail: str = "") -> list[str]:
        if len(head + source + tail) <= WIDTH - 4:
            return [head + source + tail]
        indent = " " * (len(head) - len(head.lstrip()))
        return [f"{head}(", *self.wrapped(f"{indent}    {source}"), f"{indent}){tail}"]

    def assignment(self, name: str, source: str) -> list[str]:
        return self._statement(f"{name} = ", source)

    def selection(self, name: str, branches: Sequence[tuple[str, str]], otherwise: str) -> list[str]:
        lines = []
        for at, (condition, option) in enumerate(branches):
            lines += self._statement("elif " if at else "if ", condition, ":")
            lines += self.assignment(f"    {name}", option)
        return [*lines, "else:", *self.assignment(f"    {name}", otherwise)]

    def refusal(self, condition: str, message: str) -> list[str]:
        return [*self._statement("if ", condition, ":"), f"    raise CaseError({self.text(message)})"]

    # ---- The module

    def module(self) -> str:
        program = self.plan.program
        results = [term for answer in self.plan.answers for term in _terms(answer)]
        self._find_snapping(results)
        body = [["given = INPUTS.read(case)"], *self.paragraphs(results)]
        body.append(["return {", *(f"    {line}" for a in self.plan.answers for line in self._conclusion(a)), "}"])
        _, imports, runtime = inspect.getsource(python_runtime).split("\n\n", 2)
        parts = [
            "\n\n".join([_GUIDE, *["\n".join(self.comment(program.title or ""))] * bool(program.title), imports]),
            *(self._class(choice, name) for choice, name in self._classes.items()),
            "def run(case):\n" + indented(body, "    "),
            runtime.rstrip(),
            *self._borrowed(),
            self._inputs(program),
        ]
        return "\n\n\n".join(parts) + "\n"

    def _find_snapping(self, results: list[Term]) -> None:
        """The rounding of a certainty is frequent and long, so it is written once, as a function."""
        for node in reachable(results):
            is_like = node.primitive == "cases" and len(node.terms) == 3 and kind_of(node.terms[1]) is float
            if is_like and numbers.snapped(self._graph, node.terms[1]) is node:
                node.primitive, node.terms = "snapped", node.terms[1:2]

    def _class(self, choice: t.Choice, name: str) -> str:
        members = (f"{code.partition('.')[2]} = {at}" for at, code in enumerate(self.codes[choice]))
        values = self.assignment("VALUES", f"{self.text(choice.values)}{',' * (len(choice.values) == 1)}")
        return f"class {name}:\n" + indented([[*members, *values]], "    ")

    def _those(self, pairs: Iterable[tuple[Term, str]]) -> str:
        return f"those({', '.join(f'({self.text(word)}, {self.text(holds)})' for holds, word in pairs)})"

    def _conclusion(self, answer: Answer) -> list[str]:
        type_, value, shown = answer.goal.type, answer.value, self.text(answer.shown)
        if isinstance(type_, t.Many):
            shown = self._those(zip((member.true for member in value.members), type_.choice.values, strict=True))
        elif isinstance(type_, t.Choice):
            shown = f"{self._classes[type_]}.VALUES[{self.text(answer.shown, type_)}]"
        elif isinstance(type_, t.Date):
            shown = f"datetime.date.fromordinal({shown})"
        rules = self._those(answer.counted) if answer.counted else "[]"
        if type(answer.winner) is Node or answer.winner:
            winner = self.phrase(answer.winner).above(_PICK)
            rules = f"[{winner}] if {winner} else {rules}"
        lines = self.wrapped(f"Conclusion({shown}, {self.text(value.certainty)}, {rules})")
        if value.known is not True:
            lines += self.wrapped(f"if {self.phrase(value.known).above(_PICK)} else Conclusion(None, 0.0, [])")
        return [f"{self.text(answer.goal.name)}: (", *(f"    {line}" for line in lines), "),"]

    def _borrowed(self) -> list[str]:
        """The performer's own source, for the primitives that Python does not have."""
        parts = [
            inspect.getsource(getattr(primitives, name)).rstrip() for name in ("tidy", "calendar") if name in self.used
        ]
        powers = "POWERS_OF_TEN = [float(10**places) for places in range(MOST_PLACES + 1)]"
        if "snapped" in self.used:
            formula = self.formula(numbers.snapped(self._graph, self._graph.node("parameter", float)))
            parts.append(_SNAPPED.format(formula))
        constants = [f"ROUNDING = {numbers.ROUNDING!r}"] * ("ROUNDING" in self.used)
        constants += [f"MOST_PLACES = {primitives.MOST_PLACES}", powers] * ("tidy" in self.used)
        return ["\n".join(constants)] * bool(constants) + parts

    def _inputs(self, program: Program) -> str:
        entries = [self.wrapped(f"{self.text(each.name)}: {self._reader(each.type)},") for each in program.inputs]
        spellings = Counter(fold(each.name) for each in program.attributes)
        others = tuple(a.name for a in program.attributes if a.kind is not Kind.INPUT and spellings[fold(a.name)] > 1)
        rest = f", ({self.text(others)},)" if others else ""
        return (
            "INPUTS = Inputs({\n" + indented([[line for entry in entries for line in entry]], "    ") + f"\n}}{rest})"
        )

    def _reader(self, type_: t.Type) -> str:
        arguments = [self.text(type_.describe())]
        if isinstance(type_, t.Numeric):
            bounds = {"low": type_.low, "below" if type_.open_top else "high": type_.high}
            arguments += (f"{name}={bound!r}" for name, bound in bounds.items() if bound is not None)
        elif choice := t.choice_of(type_):
            arguments.append(f"{self._classes[choice]}.VALUES")
            if choice.synonyms:
                pairs = (f"{self.text(word)}: {self.text(code, choice)}" for word, code in choice.synonyms)
                arguments.append(f"{{{', '.join(pairs)}}}")
        return f"{'Text' if isinstance(type_, t.Text) else type(type_).__name__}({', '.join(arguments)})"


def _terms(answer: Answer) -> list[Term]:
    value = answer.value
    counts = [count for count, _ in answer.counted]
    return [answer.shown, value.known, value.certainty, answer.winner, *counts, *(each.true for each in value.members)]
