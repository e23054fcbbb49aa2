"""One cell of a decision table as a spreadsheet shows it, and back. Its attribute's type says how to read it."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

import polars as pl

from rulewright.errors import KnowledgeError, SlipError, Source, TableError, harmless
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.language import syntax as s
from rulewright.language.printer import render_amount, render_cell
from rulewright.language.spelling import is_bare, is_label, quote, unquote
from rulewright.language.wording import read_wording
from rulewright.tables.cells import read_column
from rulewright.tables.dates import looks_like_date
from rulewright.tables.grids import Spot
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table

PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")
_AMOUNT, _RANGE = "a number like 2.5", "a range like 1..5"
_QUOTE_IT = "put a value that is not a plain word in double quotes"
_GROUPED_OR_NOT = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_AMOUNT_OF_MONEY = re.compile(
    r"[-+]?(?:[$€£¥₹]|EUR|USD|GBP|CHF)?\s*-?[\d.,][\d.,'\u2019 ]*(?:[$€£¥₹%]|EUR|USD|GBP|CHF)?"
)
_OPERATOR = re.compile(r"(<>|!=|<=|>=|=|<|>)?\s*(.*)", re.DOTALL)
_QUOTED = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_ERROR = re.compile(r"#N/A|#(REF|DIV/0|VALUE|NUM|NULL|SPILL|CALC)!|#NAME\?")
"""What a formula that failed leaves in a CSV file."""
_AUTOCORRECTED = str.maketrans(
    {"≥": ">=", "≤": "<=", "≠": "<>", "…": "..", "\u00d7": "*", "\u2212": "-", "\u2013": "-"}
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("\u00a0\u202f\n", " ")
)
# As Excel writes truth values into a CSV file in its commonest languages.
_TRUTHS = t.TRUTHS | dict.fromkeys(("wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"), True)
_TRUTHS |= dict.fromkeys(("falsch", "faux", "falso", "onwaar"), False)


@dataclass(frozen=True)
class Notation:
    """How one sheet writes numbers and dates."""

    reading: Reading
    has_decimal_commas: bool = False

    def number(
        self, text: str, heading: str, unit: str | None = None, is_exact: bool = False, like: str = _AMOUNT
    ) -> str:
        """With a decimal point and nothing else. `like` shows what belongs in the cell."""
        is_doubtful = self.has_decimal_commas and _GROUPED_OR_NOT.fullmatch(text)
        if PLAIN_NUMBER.fullmatch(text) and (is_exact or not is_doubtful):
            return text
        if self.has_decimal_commas and re.fullmatch(r"-?[0-9]+,[0-9]{1,2}", text):
            return text.replace(",", ".")  # The usual case, without the cost of a table for one cell.
        if not _AMOUNT_OF_MONEY.fullmatch(text):
            raise SlipError(f"{heading} must be a number, not {quote(text[:200])}", f"write {like}")
        return t.spell(float(self._read(text, heading, t.NUMBER, unit, is_exact)))

    def date(self, text: str, heading: str) -> str:
        if not looks_like_date(text):
            raise SlipError(f"{heading} must be a date, not {quote(text[:200])}", "write it like 2026-04-06")
        return datetime.date.fromordinal(int(self._read(text, heading, t.DATE))).isoformat()

    def _read(self, text: str, heading: str, type_: t.Type, unit: str | None = None, is_exact: bool = False) -> float:
        reading = Reading(decimal="point") if is_exact else self.reading
        table = Table("", pl.DataFrame({heading: [text]}), reading, None, ";" if self.has_decimal_commas else ",")
        try:
            column = read_column(table, heading, type_, unit)
        except TableError as error:
            problem = error.problems[0]
            message = problem.message.removeprefix("row 1: ").removeprefix(f"column {heading}: ")
            raise SlipError(message, "correct it" if "--missing" in problem.hint else problem.hint) from None
        return float(column.held[0])


class Cells:
    """The cells of one column: tests of an attribute, or conclusions about it."""

    def __init__(self, program: Program, attribute: Attribute, is_outcome: bool, originals: Iterable[s.Node]) -> None:
        self._names, self.attribute, self._is_outcome = program.names, attribute, is_outcome
        self._choice = t.choice_of(attribute.type)
        self._known = {self.spell(node): node for node in originals}

    def choices(self) -> list[str]:
        """What a drop-down list offers."""
        if isinstance(self.attribute.type, t.Boolean):
            return ["_", "true", "false"]
        return ["_", *(self.spell(self._whole(value)) for value in self._choice.values)] if self._choice else []

    # ---- To the sheet

    def spell(self, node: s.Node) -> str:
        """A lone declared value goes without its quotes, if it would be read back all the same."""
        value = self._lone_value(node)
        if value is not None and value == harmless(value).strip() and self._declared(value) == value:
            return value
        text = render_cell(node) if isinstance(node, s.Cell | s.Wildcard) else render_amount(node)
        if self._declared(text) in (None, value):
            return text
        return f"({text})" if self._is_outcome else f"[{text}]"

    def _lone_value(self, node: s.Node) -> str | None:
        word = node.items[0] if isinstance(node, s.Cell) and node.operator == "=" and len(node.items) == 1 else node
        if not (self._choice and isinstance(word, s.Word)) or self._is_attribute(word):
            return None
        code = self._choice.find(word.text)
        return None if code is None else self._choice.values[code]

    def _is_attribute(self, word: s.Node) -> bool:
        return self._is_outcome and isinstance(word, s.Name) and self._names.get(word.text) is not None

    # ---- From the sheet

    def read(self, spot: Spot, notation: Notation) -> tuple[s.Node, s.Outcome | None]:
        """The cell or the outcome's value. An outcome that was typed with its cf or weight comes as well."""
        if not spot.is_number and spot.text in self._known:
            return self._known[spot.text], None
        if (value := self._declared(spot.text)) is not None:
            return self._whole(value), None
        if spot.text in ("_", "-"):
            return s.Wildcard(), None
        if _ERROR.fullmatch(spot.text):
            raise SlipError(f"this cell holds the error {spot.text}", "type its value")
        text = _outside_quotes(spot.text)
        if not self._is_outcome:
            return parse_cell(self._test(text, notation, spot.is_number)), None
        try:
            outcome = parse_outcome(self._conclusion(text.removeprefix("=").strip(), notation, spot.is_number))
        except SlipError as slip:
            if isinstance(self.attribute.type, t.Numeric) and slip.hint == _QUOTE_IT:
                raise SlipError(slip.message, f"write {_AMOUNT}, or a calculation") from None
            if not isinstance(self.attribute.type, t.Text) or '"' in text:
                raise
            return s.Text(spot.text), None
        return outcome.value, outcome

    def _declared(self, text: str) -> str | None:
        """The declared value that the whole of a cell stands for, though a spreadsheet has made 7 of 007."""
        if self._choice is None or text.lower() in ("_", "unknown") or text[:1] in '"`[(#':
            return None
        with suppress(SlipError):
            if (code := self._choice.find(text)) is not None:
                return self._choice.values[code]
        numerals = self._choice.values if PLAIN_NUMBER.fullmatch(text) else ()
        alike = [value for value in numerals if PLAIN_NUMBER.fullmatch(value) and Decimal(value) == Decimal(text)]
        return alike[0] if len(alike) == 1 else None

    def _whole(self, value: str) -> s.Node:
        is_plain = is_bare(value) and not self._is_attribute(s.Name(value)) if self._is_outcome else is_label(value)
        word = s.Name(value) if is_plain and value != "_" else s.Text(value)
        return word if self._is_outcome else s.Cell("=", (word,))

    def _test(self, text: str, notation: Notation, is_exact: bool) -> str:
        """The cell in the rule language."""
        text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
        found = _OPERATOR.fullmatch(text)
        assert found is not None
        operator, rest = found[1] or "", found[2]
        if not isinstance(self.attribute.type, t.Numeric | t.Date | t.Boolean):
            self._refuse_date(rest)
            return operator + " " + re.sub(rf"({_QUOTED.pattern}|`[^`]*`)|;", lambda part: part[1] or ",", rest)
        items = [rest] if looks_like_date(rest) else re.split(r"\s*;\s*|\s*,\s+", rest)
        if operator in ("", "=", "<>", "!="):
            items = [part for item in items for part in self._listed(item, notation)]
        pieces = [re.split(r"\s*(\.\.<?)\s*", item) for item in items]
        for ends in pieces:
            ends[::2] = (end and self._constant(end, notation, is_exact) for end in ends[::2])
        return f"{operator} {', '.join(map(''.join, pieces))}"

    def _listed(self, item: str, notation: Notation) -> list[str]:
        """`1,5` may be one number or two."""
        type_ = self.attribute.type
        if "," not in item or looks_like_date(item):
            return [item]
        ends = [end for end in item.split("..") if "," in end]
        if isinstance(type_, t.Numeric) and all(re.fullmatch(r"[^,]*,[^,]*|\D*\d{1,3}(,\d{3})+[^,]*", e) for e in ends):
            if notation.has_decimal_commas or any(re.search(r",\d{3}(?!\d)", end) for end in ends):
                return [item]
            if isinstance(type_, t.Number) and notation.reading.decimal is None:
                hint = "put a space after a comma that parts numbers, or pass --decimal comma"
                raise SlipError(f"{item} could hold a decimal comma, or a list", hint)
        return item.split(",")

    def _conclusion(self, text: str, notation: Notation, is_exact: bool) -> str:
        """The outcome in the rule language."""
        type_ = self.attribute.type
        if isinstance(type_, t.Boolean) and text.lower() in _TRUTHS and not self._is_attribute(s.Name(text)):
            return self._constant(text, notation, is_exact)
        if isinstance(type_, t.Date) and looks_like_date(text):
            return notation.date(text, self.attribute.name)
        self._refuse_date(text)
        if isinstance(type_, t.Numeric):
            return amount(text, notation, self.attribute.name, self.attribute.unit, is_exact)
        return text

    def _constant(self, text: str, notation: Notation, is_exact: bool) -> str:
        type_, name = self.attribute.type, self.attribute.name
        if text.lower() == "unknown":
            return text
        if isinstance(type_, t.Date):
            return notation.date(text, name)
        self._refuse_date(text)
        if isinstance(type_, t.Numeric):
            return notation.number(text, name, self.attribute.unit, is_exact, _RANGE)
        return t.spell(_TRUTHS.get(text.lower(), text))

    def _refuse_date(self, text: str) -> None:
        if not isinstance(self.attribute.type, t.Date | t.Text):
            numeric = _AMOUNT if self._is_outcome else _RANGE
            is_numeric = isinstance(self.attribute.type, t.Numeric)
            refuse_date(text, self.attribute.name, numeric if is_numeric else "the value again")


def refuse_date(text: str, heading: str, like: str) -> None:
    if looks_like_date(text) and (" " not in text or ":" in text):
        hint = f"a spreadsheet makes a date of 1-5, 1.5 or 9/10; format the cell as text, and write {like}"
        raise SlipError(f"{heading} cannot be the date {text}", hint)


def amount(text: str, notation: Notation, heading: str, unit: str | None = None, is_exact: bool = False) -> str:
    """A number as people write it, or a calculation, in the rule language."""
    if PLAIN_NUMBER.fullmatch(text) or _AMOUNT_OF_MONEY.fullmatch(text):
        return notation.number(text, heading, unit, is_exact)
    if "(" in text or '"' in text:  # Here a comma parts arguments.
        return text
    return re.sub(r"(?<![\w.])\d[\d.]*,\d+", lambda found: notation.number(found[0], heading), text)


def _outside_quotes(text: str) -> str:
    """Undoes what a spreadsheet does to typing, except between quotes."""
    parts = re.split(rf"({_QUOTED.pattern}|`[^`]*`)", text)
    parts[::2] = (re.sub(r"\.{3}", "..", part.translate(_AUTOCORRECTED)) for part in parts[::2])
    return "".join(parts)


def parse_cell(text: str) -> s.Node:
    return _row(f"[{text}] then 1", text).cells[0]


def parse_outcome(text: str) -> s.Outcome:
    return _row(f"[_] then {text}", text).outcomes[0]


def _row(row: str, cell: str) -> s.Row:
    """A cell is parsed as part of a table of its own, and must not reach beyond its place there."""
    message, hint = f"cannot read {quote(cell.strip()[:200])}", _QUOTE_IT
    try:
        (wording, *others), ending = read_wording(Source("", f"table t [x] then y {row}"))
    except KnowledgeError as error:
        problem = error.problems[0]
        raise SlipError(
            message, hint if problem.message.startswith(("this row", "expected")) else problem.message
        ) from None
    table = wording.statement
    assert isinstance(table, s.Table)
    has_comment = any(ending) or any(word.beside or any(word.above) for word in wording.words)
    if others or has_comment or len(table.rows) > 1 or table.rows[0].evidence or table.rows[0].because is not None:
        raise SlipError(message, hint)
    return table.rows[0]


def spell_prose(text: str) -> str:
    """Text goes in quotes only where a cell could not hold it as it is."""
    is_plain = text and text == harmless(text).strip() and read_prose(text) == text
    return text if is_plain else quote(text)


def read_prose(text: str) -> str:
    with suppress(SlipError):
        if _QUOTED.fullmatch(text) and spell_prose(inner := unquote(text)) == text:
            return inner
    return text
