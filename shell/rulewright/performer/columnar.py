"""The back end that runs a whole table at once, as numpy columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from rulewright.errors import CaseError, Problem
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Clause, Program
from rulewright.performer.forward import Forward
from rulewright.performer.primitives import MOST_PLACES, POWERS_OF_TEN, Primitives, Term, has
from rulewright.performer.strategies import credit, credited
from rulewright.performer.terms import Value, given
from rulewright.performer.trace import Trace
from rulewright.tables.columns import EPOCH, Array, Column

_CELLS_AT_ONCE = 1 << 26
"""Rows times rules in one pass, which bounds the memory that intermediate columns take."""
_POWERS = np.array(POWERS_OF_TEN)


class RefusedRowError(Exception):
    """The rules refuse one row of a table."""

    def __init__(self, row: int, cause: CaseError) -> None:
        super().__init__(row, cause)
        self.row, self.cause = row, cause


@dataclass(frozen=True)
class Verdicts:
    """One goal over a table. `reasons` holds each row's place in `rule_sets`."""

    goal: Attribute
    values: Column
    certainty: Array
    reasons: Array
    rule_sets: list[list[Clause]]
    setters: Sequence[str] = ()
    """Beside each of those, any production that set the value instead."""


def _array(values: Sequence[Any]) -> Array:
    return np.array(values, dtype=object if isinstance(values[0], str) else None)


def _among(column: Array, values: frozenset[Any]) -> Term:
    if len(values) <= 4:
        return reduce(np.logical_or, (column == _plain(value) for value in values))
    if column.dtype == object:
        return np.fromiter(map(values.__contains__, column), bool, len(column))
    return np.isin(column, list(values))


def _plain(term: Term) -> Term:
    """Keeps text as Python holds it, where numpy would cut it to a fixed width."""
    return np.array(term, dtype=object) if isinstance(term, str) else term


def _first(*conditions: Array) -> Array:
    """The place of the first true condition: a count of the conditions passed without one."""
    waiting = ~conditions[0]
    place: Array = waiting.astype(np.uint8 if len(conditions) < 255 else np.int32)
    for condition in conditions[1:]:
        np.greater(waiting, condition, out=waiting)
        place += waiting.view(np.uint8)
    return place


def _select(place: Array, *options: Term) -> Array:
    varying = [at for at, option in enumerate(options) if isinstance(option, np.ndarray)]
    result = _array([option[0] if isinstance(option, np.ndarray) else option for option in options]).take(place)
    for at in varying:
        np.copyto(result, options[at], where=place == at)
    return result


def _pick(condition: Array, then: Term, otherwise: Term) -> Term:
    if isinstance(then, np.ndarray) or isinstance(otherwise, np.ndarray):
        return np.where(condition, _plain(then), _plain(otherwise))
    if type(then) is type(otherwise) is float and then > 0 == otherwise:
        return condition * then  # A rule's strength where it fires. This is several times quicker than `take`.
    return _array([otherwise, then]).take(condition.view(np.uint8))


def _extreme(choose: np.ufunc, terms: Sequence[Term]) -> Term:
    """As `reduce`, but into one new column."""
    found = reduce(choose, terms[:2])
    for term in terms[2:]:
        fits = isinstance(found, np.ndarray) and found.dtype == np.result_type(found, term)
        found = choose(found, term, out=found if fits else None)
    return found


def _tidy(number: Term, noise: Term) -> Term:
    noisy = (noise > 0) & (noise < 0.5)
    places = np.floor(-np.log10(2 * np.where(noisy, noise, 0.25))).astype(np.int64)
    power = _POWERS[np.minimum(places, MOST_PLACES)]
    fits = noisy & (places <= MOST_PLACES) & (np.abs(number) < 1e18)
    return np.where(fits, np.rint(number * power) / power, number) + 0.0


def _calendar(ordinals: Array) -> Array:
    days = (ordinals - EPOCH).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    count: Array = (months.astype(np.int64) + 1970 * 12 + 1) * 32 + (days - months).astype(np.int64) + 1
    return count


_SPELLINGS: dict[str, Callable[..., Any]] = {
    "not": np.logical_not,
    "all": lambda *terms: reduce(np.logical_and, terms),
    "any": lambda *terms: reduce(np.logical_or, terms),
    "least": lambda *terms: _extreme(np.minimum, terms),
    "greatest": lambda *terms: _extreme(np.maximum, terms),
    "pick": _pick,
    "first": _first,
    "select": _select,
    "abs": np.abs,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "log": np.log,
    "exp": np.exp,
    "real": lambda column: column.astype(np.float64),
    "integer": lambda column: column.astype(np.int64),
    "tidy": _tidy,
    "calendar": _calendar,
    "equal": lambda first, second: _plain(first) == _plain(second),
    "among": _among,
    "holds": lambda members, code: members[:, code],
    "host": lambda function, *arguments: np.frompyfunc(function, len(arguments), 1)(*map(_plain, arguments)),
    "known": lambda results: np.not_equal(results, np.array(None)),
    "typed": lambda results, model: results.astype(_array([model]).dtype),
    "lookup": lambda codes, table: _array(table).take(codes),
    # A result that wrapped round is at least 2**64 from the truth.
    "overflowed": lambda result, estimate: np.abs(estimate - result) > 2.0**62,
}


class ColumnPrimitives(Primitives):
    varying = np.ndarray

    def __init__(self, searches: Sequence[Any]) -> None:
        self.first_refused: int | None = None
        self._searches = {search: at for at, search in enumerate(dict.fromkeys(searches))}
        self._found: dict[int, tuple[Array, Array]] = {}

    def spell(self, primitive: str, *terms: Any) -> Term:
        return self._has(*terms) if primitive == "has" else _SPELLINGS[primitive](*terms)

    def refuse(self, condition: Term, problem: Callable[[], Problem]) -> None:
        if condition is not False and np.any(condition):
            row = int(np.argmax(condition))
            self.first_refused = row if self.first_refused is None else min(row, self.first_refused)

    def _has(self, texts: Array, search: Any) -> Array:
        # Each text is analysed once, for every search in the rules.
        if id(texts) not in self._found:
            rows = {text: [has(text, other) for other in self._searches] for text in dict.fromkeys(texts)}
            self._found[id(texts)] = texts, np.array([rows[text] for text in texts], order="F")
        return self._found[id(texts)][1][:, self._searches[search]]


def run_columns(program: Program, inputs: Mapping[int, Column], rows: int) -> list[Verdicts]:
    """Every goal for every row. An input without a column is unknown."""
    step = rows_at_once(program)
    parts = [_run_part(program, inputs, start, min(rows, start + step)) for start in range(0, rows or 1, step)]
    return parts[0] if len(parts) == 1 else [_joined(pieces) for pieces in zip(*parts, strict=True)]


def rows_at_once(program: Program) -> int:
    return max(1024, min(1 << 17, _CELLS_AT_ONCE // (1 + len(program.rules) + len(program.attributes))))


def read_part(ops: ColumnPrimitives, part: Mapping[int, Column]) -> Callable[[Attribute], Value]:
    def read(attribute: Attribute) -> Value:
        column = part.get(attribute.index)
        if column is None:
            return given(ops, attribute.type, attribute.type.placeholder, False)
        known = True if column.known.all() else column.known
        return given(ops, attribute.type, column.held, known, 1.0 if column.certainty is None else column.certainty)

    return read


def _run_part(program: Program, inputs: Mapping[int, Column], start: int, end: int) -> list[Verdicts]:
    ops, rows = ColumnPrimitives(program.searches), end - start
    part = {index: column.take(slice(start, end)) for index, column in inputs.items() if rows}
    forward = Forward(program, ops)
    with np.errstate(all="ignore"):
        forward.chain(read_part(ops, part))
        if rows and ops.first_refused is not None:
            row = ops.first_refused
            try:
                Trace(program, {index: Graded(*column.cell(row)) for index, column in part.items()})
            except CaseError as cause:
                raise RefusedRowError(start + row, cause) from None
        return [_verdicts(forward, goal, rows) for goal in program.goals]


def _verdicts(forward: Forward, goal: Attribute, rows: int) -> Verdicts:
    def column(term: Term) -> Array:
        return term if isinstance(term, np.ndarray) else _array([term]).repeat(rows)

    ops, value = forward.ops, forward.values[goal.index]
    if value.members:
        held = np.stack([column(member.true) for member in value.members], axis=1)
    else:
        held = column(forward.shown(goal))
    lead, counts = credit(ops, goal, forward.outcomes[goal.index])
    if counts:
        # Rows on which the same rules count share one list of names.
        bits = np.packbits(np.stack([column(count) for count in counts], axis=1), axis=1)
        keys = np.hstack([column(lead).astype("<i4").view(np.uint8).reshape(-1, 4), bits])
        _, firsts, reasons = np.unique(keys.view(f"V{keys.shape[1]}")[:, 0], return_index=True, return_inverse=True)
        sets = [
            credited(goal, int(place), tuple(np.unpackbits(row)))
            for place, row in zip(column(lead)[firsts], bits[firsts], strict=True)
        ]
    else:
        reasons = column(lead + 1)
        sets = [credited(goal, place, ()) for place in range(-1, len(forward.outcomes[goal.index].ranked))]
    return Verdicts(goal, Column(goal.type, held, column(value.known)), column(value.certainty), reasons, sets)


def _joined(parts: Sequence[Verdicts]) -> Verdicts:
    places: dict[tuple[Clause, ...], int] = {}
    reasons = [
        np.array([places.setdefault(tuple(rules), len(places)) for rules in part.rule_sets], np.int32).take(
            part.reasons
        )
        for part in parts
    ]
    held, known = (np.concatenate([getattr(part.values, name) for part in parts]) for name in ("held", "known"))
    certainty = np.concatenate([part.certainty for part in parts])
    type_: t.Type = parts[0].goal.type
    return Verdicts(
        parts[0].goal, Column(type_, held, known), certainty, np.concatenate(reasons), list(map(list, places))
    )
