"""Reads a table's cells in SQL, whatever the types of its columns, as `tables/cells.py` reads those of a file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rulewright.export.graph import Node, Refusal, Size, input_size
from rulewright.export.sql.guards import Guarded
from rulewright.export.sql.words import Vocabulary
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import DONT_KNOW
from rulewright.performer.primitives import Term
from rulewright.performer.terms import Truth, Value
from rulewright.tables.table import BLANKS, USUAL_BLANKS

_MARKERS = sorted({*BLANKS, *USUAL_BLANKS, *DONT_KNOW})
_CERTAINTY = t.Number(0.0, 1.0)
_MISSING, _WRONG = -1, -2
READINGS = frozenset(
    {"trimmed", "single_spaced", "replace", "contains", "is_number", "is_whole", "is_date", "read_number", "read_date"}
)
"""Primitives that cost too much to repeat."""


class Reading(NamedTuple):
    held: Term
    known: Term
    wrong: Term


class Cells:
    def __init__(self, graph: Guarded, lenient: bool) -> None:
        """If `lenient`, a word that is not declared is unknown."""
        self.ops, self._lenient = graph, lenient
        self.columns: dict[str, Node] = {}
        self.owners: dict[int, int] = {}
        """For each node that reads a cell, by its number, how many columns were read before that one."""

    def read(self, type_: t.Type, heading: str, graded: str | None) -> Value:
        """`graded` is the heading of a column of certainties."""
        ops = self.ops
        held, known, _ = self._checked(type_, heading)
        certainty: Term = 1.0
        if graded is not None:
            stated = self._checked(_CERTAINTY, graded)
            certainty = ops.bounded(ops.all(known, stated.known), stated.held, 1.0, input_size(_CERTAINTY))
            ops.reject(certainty <= 0.0, f"{graded} must be above 0")
        if isinstance(type_, t.Many):
            members = (ops.all(known, member) for member in held)
            return Value(None, known, certainty, members=tuple(Truth(each, each, certainty) for each in members))
        return ops.admitted(type_, held, known, certainty)

    def _checked(self, type_: t.Type, heading: str) -> Reading:
        ops, start, earlier = self.ops, len(self.ops), len(self.columns)
        cell = self.columns[heading] = ops.node("cell", object, heading)
        text = self._text("trimmed", self._text("text", cell))
        if isinstance(type_, t.Numeric):
            reading = self._number(type_, cell, text)
        elif isinstance(type_, t.Text):
            reading = self._symbol(cell, text)
        elif isinstance(type_, t.Many):
            reading = self._several(type_.choice, cell, text)
        elif isinstance(type_, t.Choice):
            reading = self._choice(type_, text)
        else:
            reading = self._date(text) if isinstance(type_, t.Date) else self._truth(text)
        if reading.wrong is not False:
            expected = f"{heading} must be {type_.describe()}, not "
            ops.refusals.append(Refusal(reading.wrong, self._text("concat", expected, text)))
        self.owners |= dict.fromkeys(range(start, len(ops)), earlier)
        return reading

    def _text(self, primitive: str, *terms: Term) -> Node:
        return self.ops.node(primitive, str, *terms)

    def _test(self, primitive: str, *terms: Term) -> Node:
        return self.ops.node(primitive, bool, *terms)

    def _is_blank(self, text: Node, markers: Iterable[str] = _MARKERS) -> Term:
        return self.ops.apply("among", self._text("lower", text), frozenset(markers))

    def _unless_blank(self, held: Term, known: Term, text: Node, markers: Iterable[str] = _MARKERS) -> Reading:
        ops = self.ops
        return Reading(held, known, ops.all(ops.negate(known), ops.negate(self._is_blank(text, markers))))

    def _number(self, type_: t.Numeric, cell: Node, text: Node) -> Reading:
        ops, is_number = self.ops, self._test("is_number", text)
        number = ops.node("read_number", float, ops.pick(is_number, text, "0"), cell)
        if isinstance(type_, t.Integer):
            # Digits are read exactly. Anything else, such as 1e3, goes by way of a real number.
            in_digits = ops.all(self._test("is_whole", text), ops.negate(self._test("is_float", cell)))
            fits = ops.all(is_number, number >= -(2.0**63), number < 2.0**63)
            fits = ops.all(fits, ops.apply("floor", number) >= number)
            exact = ops.node("read_whole", int, ops.pick(in_digits, text, "0"))
            is_number = ops.any(in_digits, fits)
            number = ops.pick(in_digits, exact, ops.apply("integer", ops.pick(fits, number, 0.0)))
        return self._unless_blank(number, ops.all(is_number, ops.within(type_, number)), text)

    def _symbol(self, cell: Node, text: Node) -> Reading:
        ops, is_float = self.ops, self._test("is_float", cell)
        whole = self._text("substr", text, 1, ops.greatest([self._length(text) - 2, 0]))
        held = ops.pick(ops.all(is_float, self._test("like", text, "%.0")), whole, text)
        return Reading(held, ops.negate(self._is_blank(text, BLANKS)), False)

    def _date(self, text: Node) -> Reading:
        ops, is_date = self.ops, self._test("is_date", text)
        ordinal = ops.node("read_date", int, ops.pick(is_date, self._text("substr", text, 1, 10), "1970-01-01"))
        return self._unless_blank(ordinal, ops.all(is_date, ordinal >= 1), text)

    def _truth(self, text: Node) -> Reading:
        ops, word = self.ops, self._text("lower", text)
        truths = t.TRUTHS | {f"{word}.0": truth for word, truth in t.TRUTHS.items() if word.isdigit()}
        held = ops.apply("among", word, frozenset(word for word, truth in truths.items() if truth))
        known = ops.apply("among", word, frozenset(truths))
        reading = self._unless_blank(held, known, text)
        return reading._replace(wrong=False) if self._lenient else reading

    # ---- Declared values

    def _length(self, text: Term) -> Node:
        return self.ops.node("length", int, text, size=Size(1, 2**30))

    def _count(self, text: Node, part: str) -> Term:
        return self._length(text) - self._length(self._replaced(text, [(part, part[1:])]))

    def _replaced(self, text: Node, replacements: Iterable[tuple[str, str]]) -> Node:
        for old, new in replacements:
            text = self._text("replace", text, old, new)
        return text

    def _key(self, vocabulary: Vocabulary, text: Node) -> Node:
        """As `Vocabulary.key`."""
        lowered = self._text("lower", self._replaced(text, vocabulary.letters.items()))
        return self._replaced(self._text("single_spaced", lowered), [(" ", "_"), ("-", "_")])

    def _code(self, vocabulary: Vocabulary, text: Node) -> Term:
        ops, conditions, codes = self.ops, [], []
        for subject, spellings in ((text, vocabulary.exact), (self._key(vocabulary, text), vocabulary.keys)):
            for code, words in _by_code(spellings).items():
                conditions.append(ops.apply("among", subject, frozenset(words)))
                codes.append(code)
        markers = (marker for marker in _MARKERS if not marker or vocabulary.find(marker) is None)
        return ops.choose([*conditions, self._is_blank(text, markers)], [*codes, _MISSING, _WRONG])

    def _is_error(self, vocabulary: Vocabulary, text: Node) -> Term:
        """Whether a cell that was not recognised is refused. It is unknown only if the performer cannot know it."""
        if not self._lenient:
            return True
        ops, key = self.ops, self._key(vocabulary, text)
        return ops.any(
            self._test("has_other_than", text, vocabulary.understood),
            *(self._test("like", text, pattern) for pattern in ("'%", "%.00%", "% .", "%         %")),
            *(self._test("contains", key, word) for word in sorted(vocabulary.doubtful)),
        )

    def _choice(self, choice: t.Choice, text: Node) -> Reading:
        ops, vocabulary = self.ops, Vocabulary(choice)
        code = self._code(vocabulary, text)
        return Reading(code, code >= 0, ops.all(ops.apply("equal", code, _WRONG), self._is_error(vocabulary, text)))

    def _several(self, choice: t.Choice, cell: Node, text: Node) -> Reading:
        """What is held is whether each value is there."""
        ops, vocabulary = self.ops, Vocabulary(choice)
        code = self._code(vocabulary, text)
        is_enclosed = ops.any(self._test("like", text, "{%}"), ops.all(self._test("is_list", cell), code < _MISSING))
        inside = self._text("substr", text, 2, ops.greatest([self._length(text) - 2, 0]))
        listed = self._text("single_spaced", self._text("concat", ",", ops.pick(is_enclosed, inside, text), ","))
        # Each word gets a mark of its own on either side, so that it can be counted apart from its neighbours.
        listed = self._replaced(listed, [(";", ","), ("|", ","), (" ,", ","), (", ", ","), (",", ";|")])
        found: defaultdict[int, list[Term]] = defaultdict(list)
        counts: list[Term] = []
        for subject, spellings in ((listed, vocabulary.exact), (self._key(vocabulary, listed), vocabulary.keys)):
            for word, own in spellings.items():
                if not set(word) & set(",;|"):
                    found[own].append(self._test("contains", subject, f"|{word};"))
                    counts.append(self._count(subject, f"|{word};"))
        # Every place between two marks must be empty, or hold a word that was found.
        places, empty = self._count(listed, "|") - 1, self._count(listed, "|;")
        is_list = ops.all(ops.apply("equal", code, _WRONG), ops.apply("equal", _total([*counts, empty]), places))
        members = [
            ops.any(ops.apply("equal", code, own), ops.all(is_list, ops.any(*found[own])))
            for own in range(len(choice.values))
        ]
        is_error = ops.any(self._is_error(vocabulary, text), *(self._test("like", text, end) for end in ("{%", "%}")))
        wrong = ops.all(ops.apply("equal", code, _WRONG), ops.negate(is_list), is_error)
        return Reading(members, ops.any(code >= 0, is_list), wrong)


def _total(terms: list[Term]) -> Term:
    """A sum that is not deep."""
    half = len(terms) // 2
    return _total(terms[:half]) + _total(terms[half:]) if half else terms[0]


def _by_code(spellings: Mapping[str, int]) -> dict[int, list[str]]:
    words = defaultdict(list)
    for word, code in spellings.items():
        words[code].append(word)
    return words
