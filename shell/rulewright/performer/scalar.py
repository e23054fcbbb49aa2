"""The back end that writes Python source for one case.

Only slot numbers, operators and the `repr` of numbers reach the source. Every name and text of the
user's lives in the function's globals, as data.
"""

from __future__ import annotations

import marshal
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from types import FunctionType
from typing import Any

from rulewright.errors import Problem
from rulewright.performer.primitives import FUNCTIONS, Primitives, Term

_DEEPEST_INLINING = 12

_TEMPLATES = {
    **{operator: f"({{}} {operator} {{}})" for operator in ("+", "-", "*", "/", "//", "<", "<=", ">", ">=")},
    "not": "(not {})",
    "pick": "({1} if {0} else {2})",
    "floor": "({} // 1)",
    "equal": "({} == {})",
    "among": "({} in {})",
    "holds": "({1} in {0})",
    "lookup": "{1}[{0}]",
    "overflowed": "(not -0x8000000000000000 <= {0} <= 0x7FFFFFFFFFFFFFFF)",
    "known": "({} is not None)",
}
# These cost less to repeat than to store, and a repeat may be skipped by `and` or `or`.
_CHEAP = {"<", "<=", ">", ">=", "equal", "among", "not", "known"}


def tupled(parts: Iterable[str]) -> str:
    return f"({''.join(part + ', ' for part in parts)})"


def _operator(symbol: str, swapped: bool = False) -> Callable[[Code, Term], Code]:
    return lambda self, other: self.writer.spell(symbol, *((other, self) if swapped else (self, other)))


class Code:
    """A term that varies from case to case."""

    __slots__ = ("number", "primitive", "terms", "writer")

    def __init__(self, writer: Primitives, number: int, primitive: str, terms: tuple[Term, ...]) -> None:
        self.writer, self.number, self.primitive, self.terms = writer, number, primitive, terms

    __add__, __radd__ = _operator("+"), _operator("+", True)
    __sub__, __rsub__ = _operator("-"), _operator("-", True)
    __mul__, __rmul__ = _operator("*"), _operator("*", True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", True)
    __floordiv__ = _operator("//")
    __lt__, __le__, __gt__, __ge__ = _operator("<"), _operator("<="), _operator(">"), _operator(">=")

    def __bool__(self) -> bool:
        raise TypeError("generated code has no truth value until it runs")


class SourceWriter(Primitives):
    varying = Code

    def __init__(self) -> None:
        self._codes: dict[tuple[Any, ...], Code] = {}
        self._refusals: list[tuple[Term, Callable[[], Problem]]] = []
        self.globals: dict[str, Any] = {"__builtins__": {}, "min": min, "max": max, **FUNCTIONS}
        self._slots: dict[int, str] = {}

    def parameter(self, name: str) -> Code:
        return self.spell("parameter", name)

    def spell(self, primitive: str, *terms: Any) -> Code:
        if primitive == "among" and len(terms[1]) == 1:
            return self.spell("equal", terms[0], *terms[1])
        if primitive == "host":
            return self.spell("call", *terms)
        if primitive == "not" and terms[0].primitive == "not":
            return terms[0].terms[0]  # type: ignore[no-any-return]
        if primitive == "overflowed":
            terms = terms[:1]  # Python's integers do not wrap, so no estimate is needed.
        key = (primitive, *[term.number if type(term) is Code else (type(term), term) for term in terms])
        code = self._codes.get(key)
        if code is None:
            code = self._codes[key] = Code(self, len(self._codes), primitive, terms)
        return code

    def pack(self, *terms: Term) -> Code:
        return self.spell("tuple", *terms)

    def refuse(self, condition: Term, problem: Callable[[], Problem]) -> None:
        if condition is not False:
            self._refusals.append((condition, problem))

    def constant(self, value: Any) -> str:
        if value is None or type(value) in (bool, int) or (type(value) is float and math.isfinite(value)):
            return repr(value)
        slot = self._slots.setdefault(id(value), f"c{len(self._slots)}")
        self.globals[slot] = value
        return slot

    def body(self, results: Sequence[Term]) -> list[str]:
        """Lines that return the results as a tuple, or None if the case must be refused."""
        assignments, refusals, texts = self.pieces(results)
        lines = [f"{name} = {source}" for name, source in assignments]
        lines += (f"if {test}: return None" for test, _ in refusals)
        return [*lines, f"return {tupled(texts)}"]

    def pieces(self, results: Sequence[Term]) -> tuple[list[tuple[str, str]], list[tuple[str, Any]], list[str]]:
        """Assignments for what is shared, a test for each refusal since the last call, and source for the results."""
        refusals, self._refusals = self._refusals, []
        roots = [*(condition for condition, _ in refusals), *results]
        uses = Counter(term.number for term in roots if type(term) is Code)
        for code in reversed(self._codes.values()):
            if count := uses[code.number]:
                for term in code.terms:
                    if type(term) is Code:
                        uses[term.number] += count if code.primitive in _CHEAP else 1

        assignments: list[tuple[str, str]] = []
        texts: dict[int, tuple[str, int]] = {}

        def text(term: Term) -> str:
            return texts[term.number][0] if type(term) is Code else self.constant(term)

        for code in self._codes.values():
            if not uses[code.number]:
                continue
            name = f"v{code.number}"
            if code.primitive == "parameter":
                texts[code.number] = code.terms[0], 0
                continue
            depth = 1 + max((texts[term.number][1] for term in code.terms if type(term) is Code), default=0)
            parts = [text(term) for term in code.terms] if code.primitive != "select" else []
            source = self._source(code, parts, text)
            if depth < _DEEPEST_INLINING and (uses[code.number] == 1 or code.primitive in _CHEAP):
                texts[code.number] = source, depth
            else:
                assignments.append((name, source))
                texts[code.number] = name, 0
        return assignments, [(text(condition), problem) for condition, problem in refusals], list(map(text, results))

    def _source(self, code: Code, parts: list[str], text: Callable[[Term], str]) -> str:
        match code.primitive:
            case "all" | "any":
                return f"({(' and ' if code.primitive == 'all' else ' or ').join(parts)})"
            case "least" | "greatest":
                return f"{'min' if code.primitive == 'least' else 'max'}({', '.join(parts)})"
            case "first":
                # A chain of conditionals would nest too deep for Python's compiler, but `or` is flat.
                tries = "".join(f"{part} and {at} or " for at, part in enumerate(parts, 1))
                return f"(({tries}{len(parts) + 1}) - 1)"
            case "tuple":
                return tupled(parts)
            case "select":
                place, *options = code.terms
                if any(type(option) is Code for option in options):
                    return f"({', '.join(map(text, options))})[{text(place)}]"
                return f"{self.constant(tuple(options))}[{text(place)}]"
            case "call":
                return f"{parts[0]}({', '.join(parts[1:])})"
            case primitive if primitive in _TEMPLATES:
                return _TEMPLATES[primitive].format(*parts)
        return f"{code.primitive}({', '.join(parts)})"

    def function(self, parameters: str, lines: list[str]) -> Callable[..., Any]:
        source = "\n ".join([f"def compiled({parameters}):", *lines])
        exec(compile(source, "<rules>", "exec"), self.globals)
        compiled: Callable[..., Any] = self.globals.pop("compiled")
        return compiled


def frozen(function: Callable[..., Any]) -> tuple[bytes, dict[str, Any]]:
    """A generated function as what can be pickled: its bytecode, and the constants that it was given."""
    standard = SourceWriter().globals
    constants = {name: value for name, value in function.__globals__.items() if name not in standard}
    return marshal.dumps(function.__code__), constants


def thawed(code: bytes, constants: dict[str, Any]) -> Callable[..., Any]:
    return FunctionType(marshal.loads(code), SourceWriter().globals | constants)
