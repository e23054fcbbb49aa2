"""Finds the decision tables in a sheet, as someone has edited and saved it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

from rulewright.authoring.sheets.annotated import Annotated, Remarks
from rulewright.authoring.sheets.cells import Notation, amount, parse_outcome, read_prose, refuse_date
from rulewright.authoring.sheets.layout import Column, Role, column_for, read_comments, unguarded
from rulewright.errors import CaseError, Problem, SlipError, TableError, suggest
from rulewright.knowledge.program import Kind, Program
from rulewright.language import syntax as s
from rulewright.language.decision_tables import check_shape
from rulewright.language.spelling import fold, is_bare, is_label, quote, unquote
from rulewright.tables.grids import Grid, Spot
from rulewright.tables.reading import Reading

MOST_PROBLEMS = 20

_TITLE = re.compile(r"table\s+(`.+`|\S.*?)(\s+override)?", re.IGNORECASE)
_HEADING = re.compile(r"(if|then)\s+(.+)", re.IGNORECASE)
_ABOUT_OUTCOME = re.compile(r"(cf|weight)\s+of\s+(.+)", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(^[<>]=?\s*-?\d+,\d\d?$)|^-?0,\d+$")
_SHORT_DATE = re.compile(r"\b(\d\d?)[-/.](\d\d?)[-/.]\d{4}\b")
_LIKE = {
    Role.CF: "a certainty like 0.9 or 90%",
    Role.WEIGHT: "a weight like 2.5",
    Role.EVIDENCE: "right answers of rows covered, like 9 of 10",
}

Cells = dict[int, Spot]


@dataclass
class Block:
    """The rows of a sheet that make one table."""

    grid: Grid
    title: int | None
    """The row that names it."""
    rows: list[int] = field(default_factory=list)

    @property
    def header(self) -> int | None:
        """The row of the headings. Only comments may come between a title and it."""
        rows = [at for at in self.rows if not _is_comment(self.grid.rows[at])]
        if self.title is not None:
            return next(iter(rows), None)
        texts = ((at, spot.text.lower()) for at in rows for spot in self.grid.rows[at].values())
        return next((at for at, text in texts if text.startswith("then ")), None)

    def named(self) -> tuple[s.Name, bool] | None:
        """The name in its title, and whether it overrides."""
        found = None if self.title is None else _title(self.grid.rows[self.title])
        return (name_of(found[1]), bool(found[2])) if found else None


def _first(cells: Cells) -> str:
    return cells[min(cells)].text


def _title(cells: Cells) -> re.Match[str] | None:
    """It may be in any column, since columns get moved."""
    return next(filter(None, (_TITLE.fullmatch(spot.text) for _, spot in sorted(cells.items()))), None)


def _is_comment(cells: Cells) -> bool:
    return len(cells) == 1 and _first(cells).startswith("#")


def name_of(text: str) -> s.Name:
    if len(text) > 2 and text[0] == text[-1] == "`":
        with suppress(SlipError):
            return s.Name(unquote(text), True)
    word = "_".join(text.split())
    return s.Name(word) if is_bare(word) else s.Name(text, True)


def find_blocks(grid: Grid) -> list[Block]:
    """A row is a title if it says `table name`, and comes first or has headings after it."""
    blocks, numbers = [Block(grid, None)], sorted(grid.rows)
    solid = [at for at in numbers if not _is_comment(grid.rows[at])]
    for at, after in pairwise(solid):
        if _title(grid.rows[at]):
            starts = {spot.text.lower().partition(" ")[0] for spot in grid.rows[after].values()}
            is_headed = {Role.IF, Role.THEN} <= starts or (len(grid.rows[at]) <= 2 and Role.THEN in starts)
            blocks += [Block(grid, at)] * (is_headed or at == solid[0])
    titles, current = {block.title: block for block in blocks}, blocks[0]
    for at in numbers:
        current = titles.get(at, current)
        current.rows += [at] * (at != current.title)
    return [block for block in blocks if block.header is not None]


def notation_of(grid: Grid, reading: Reading) -> Notation:
    """Where no flag says how numbers and dates are written, any cell that can be read only one way does."""
    texts = [spot.text for cells in grid.rows.values() for spot in cells.values()]
    has_commas = grid.delimiter == ";" or any(map(_DECIMAL_COMMA.search, texts))
    pairs = [(int(day), int(month)) for text in texts for day, month in _SHORT_DATE.findall(text)]
    orders = {order for pair in pairs for order, number in zip(("dmy", "mdy"), pair, strict=True) if number > 12}
    settled: dict[str, Any] = {"dates": orders.pop()} if len(orders) == 1 and reading.dates is None else {}
    return Notation(replace(reading, **settled), reading.decimal == "comma" if reading.decimal else has_commas)


class SheetTable:
    """One table of a sheet. `old` is the table of that name in the knowledge base."""

    def __init__(self, program: Program, block: Block, name: s.Name, old: Annotated | None, notation: Notation) -> None:
        self._program, self.grid, self.old = program, block.grid, old
        self._notation, self._problems = notation, list[Problem]()
        assert block.header is not None
        self.header = block.header
        self._is_padded = len({self.grid.widths.get(at) for at in block.rows if at > self.header}) == 1
        """One row with a spare empty cell may have had its cells shifted. Where all have one, none has."""
        self.columns: dict[int, Column] = {}
        self._read_headings()
        self._raise()
        self.rule_rows: list[int] = []
        """For each row of the table, its row in the sheet."""
        self.annotated = self._table(block, name)

    @contextmanager
    def _at(self, row: int, column: int | None) -> Iterator[None]:
        try:
            yield
        except SlipError as slip:
            self._problems.append(self.grid.problem(row, column, slip.message, slip.hint))
        except CaseError as error:
            self._problems += (self.grid.problem(row, column, each.message, each.hint) for each in error.problems)
        if len(self._problems) >= MOST_PROBLEMS:
            self._raise()

    def _raise(self) -> None:
        if self._problems:
            raise TableError(*self._problems)

    def _having(self, role: Role) -> list[Column]:
        return [column for column in self.columns.values() if column.role is role]

    # ---- Headings

    def _read_headings(self) -> None:
        headings = {place: spot.text.replace("\n", " ") for place, spot in self.grid.rows[self.header].items()}
        # A column about an outcome may stand before that outcome's own, so it is read later.
        for place in sorted(headings, key=lambda at: (bool(_ABOUT_OUTCOME.match(headings[at])), at)):
            with self._at(self.header, place):
                column = self._column(headings[place], place)
                if not column.cells and any((c.role, c.at) == (column.role, column.at) for c in self.columns.values()):
                    raise SlipError(f"two columns have the heading {column.heading}", "remove one")
                self.columns[place] = column
        for role in (Role.IF, Role.THEN):
            if not self._problems and not self._having(role):
                self._problems.append(self.grid.problem(self.header, None, f'no heading starts with "{role}"'))

    def _column(self, heading: str, place: int) -> Column:
        if heading.lower() in (Role.EVIDENCE, Role.BECAUSE, Role.COMMENT):
            return Column(Role(heading.lower()))
        found = _HEADING.fullmatch(heading) or _ABOUT_OUTCOME.fullmatch(heading)
        if found:
            role, name = Role(found[1].lower()), name_of(found[2])
        elif heading.lower() in (Role.CF, Role.WEIGHT) and self._having(Role.THEN):
            return replace(self._having(Role.THEN)[-1], role=Role(heading.lower()), cells=None)
        else:
            role, name = self._role_of(name_of(heading)), name_of(heading)
        attribute = self._program.attribute(name.text)
        if role in (Role.CF, Role.WEIGHT):
            outcomes = {at: c.cells for at, c in self.columns.items() if c.role is Role.THEN and c.cells}
            places = [at for at, cells in outcomes.items() if cells.attribute is attribute]
            if not places:
                raise SlipError(f'there is no column "then {attribute.name}"', "add one, or remove this one")
            return replace(
                self.columns[max((at for at in places if at < place), default=places[0])], role=role, cells=None
            )
        old = self.old.table if self.old else None
        spellings = () if old is None else old.subjects if role is Role.THEN else old.headings
        is_plain = is_label(attribute.name) if role is Role.IF else is_bare(attribute.name)
        same = (each for each in spellings if self._program.names.get(each.text) is attribute)
        name = next(same, s.Name(attribute.name, not is_plain))
        return column_for(self._program, role, name, len(self._having(role)), old)

    def _role_of(self, name: s.Name) -> Role:
        """Of a heading that is only a name."""
        attribute = self._program.names.get(name.text)
        if attribute is None:
            known = [*(each.name for each in self._program.attributes), *list(Role)[2:]]
            raise SlipError(f"there is no attribute {quote(name.text[:200])}", suggest(name.text, known))
        old = self.old.table if self.old else None
        if attribute.kind in (Kind.INPUT, Kind.LET) or (
            old and fold(name.text) in (fold(n.text) for n in old.headings)
        ):
            return Role.IF
        if old and fold(name.text) in (fold(each.text) for each in old.subjects):
            return Role.THEN
        raise SlipError(f"{name.text} could be tested or concluded", f'write "if {name.text}" or "then {name.text}"')

    # ---- Rows

    def _table(self, block: Block, name: s.Name) -> Annotated:
        rows, remarks, waiting = list[s.Row](), list[Remarks](), tuple[str, ...]()
        spread = self._spread([at for at in block.rows if at > self.header])
        for at, cells in spread.items():
            is_remark = len(cells) == 1 and self.columns.get(min(cells)) == Column(Role.COMMENT)
            if is_remark or _is_comment(cells):
                waiting += read_comments(unguarded(_first(cells)))
                continue
            with self._at(at, None):
                if found := self._row(at, cells):
                    rows.append(found[0])
                    remarks.append(Remarks(waiting, found[1]))
                    self.rule_rows.append(at)
            waiting = ()
        if not rows and not self._problems:
            self._problems.append(self.grid.problem(self.header, None, "there are no rows under these headings"))
        self._raise()
        names = [tuple(column.name for column in self._having(role) if column.name) for role in (Role.IF, Role.THEN)]
        titled = block.named()
        table = s.Table(
            name, names[0], names[1], tuple(rows), titled[1] if titled else bool(self.old and self.old.table.override)
        )
        return Annotated(table, self._head(block), tuple(remarks), waiting)

    def _head(self, block: Block) -> Remarks:
        if block.title is None:
            return Remarks(self.old.head.above, self.old.head.within) if self.old else Remarks()
        cells = self.grid.rows[block.title]
        title = _title(cells)
        beside = (unguarded(spot.text) for _, spot in sorted(cells.items()) if title and spot.text != title.string)
        within = (_first(self.grid.rows[at]) for at in block.rows if at < self.header)
        return Remarks(read_comments("\n".join(beside)), read_comments("\n".join(within)))

    def _spread(self, rows: Sequence[int]) -> dict[int, Cells]:
        """The rows, with a merged cell's value in every cell that it covers."""
        spread = {at: dict(self.grid.rows[at]) for at in rows}
        for down, across in self.grid.merged:
            origin = self.grid.rows.get(down[0], {}) if down[0] in spread else {}
            if across[0] in origin and not _is_comment(origin):
                covered = [place for place in self.columns if place in across]
                for at in (at for at in down if at in spread):
                    spread[at] |= dict.fromkeys(covered, origin[across[0]])
        return spread

    def _row(self, at: int, cells: Cells) -> tuple[s.Row, tuple[str, ...]] | None:
        widths = self.grid.widths
        if widths and widths[at] > widths[self.header] and not self._is_padded:
            hint = f'put double quotes around a cell that holds "{self.grid.delimiter}"'
            raise SlipError(f"this row has {widths[at]} cells, but the headings have {widths[self.header]}", hint)
        parts: dict[tuple[Role, int], Any] = {}
        before = len(self._problems)
        for place in sorted({*cells, *self.columns}):
            with self._at(at, place):
                self._read(parts, self.columns.get(place), cells.get(place, Spot()))
        if len(self._problems) > before:
            return None
        tests = tuple(parts[Role.IF, column.at] for column in self._having(Role.IF))
        outcomes = tuple(
            s.Outcome(*(parts.get((role, column.at)) for role in (Role.THEN, Role.CF, Role.WEIGHT)))  # type: ignore[arg-type]
            for column in self._having(Role.THEN)
        )
        row = s.Row(tests, outcomes, parts.get((Role.EVIDENCE, 0)), parts.get((Role.BECAUSE, 0)))
        check_shape(s.Table(s.Name(""), (s.Name(""),) * len(tests), (s.Name(""),) * len(outcomes), (row,)))
        return row, parts.get((Role.COMMENT, 0), ())

    def _read(self, parts: dict[tuple[Role, int], Any], column: Column | None, spot: Spot) -> None:
        if column is None:
            raise SlipError("this column has no heading", 'give it one, such as "comment", or clear it')
        if spot.fault:
            raise SlipError(spot.fault, "type its value")
        text, key = unguarded(spot.text), (column.role, column.at)
        if column.cells:
            if not text:
                meaning = "any value" if column.role is Role.IF else "no conclusion"
                raise SlipError(f'the cell under "{column.heading}" is empty', f"write _ for {meaning}")
            parts[key], typed = column.cells.read(spot._replace(text=text), self._notation)
            for role in (Role.CF, Role.WEIGHT):
                if found := getattr(typed, role, None):
                    _put(parts, (role, column.at), found)
        elif text:
            _put(parts, key, self._remark(column, text, spot.is_number))

    def _remark(self, column: Column, text: str, is_exact: bool) -> object:
        """What stands in a column other than a test or a conclusion."""
        if column.role is Role.COMMENT:
            return read_comments(text)
        if column.role is Role.BECAUSE:
            return read_prose(text)
        like = _LIKE[column.role]
        refuse_date(text, column.role, like)
        if column.role is Role.EVIDENCE:
            if not (found := re.fullmatch(r"([0-9][0-9.e]*)\s*(?:/|of)\s*([0-9][0-9.e]*)", text, re.IGNORECASE)):
                raise SlipError(f"{quote(text[:200])} is not evidence", f"write {like}")
            return s.Evidence(
                *(s.Number(self._notation.number(part, column.role, like=like)) for part in found.groups())
            )
        if column.role is Role.WEIGHT:
            return parse_outcome(amount(text, self._notation, column.role, None, is_exact)).value
        is_exact = is_exact or bool(re.fullmatch(r"-?\d\.\d+", text))
        number = self._notation.number(text, column.role, "%", is_exact, like)
        return s.Number(f"{(Decimal(number) / 100).normalize():f}" if "%" in text else number)


def _put(parts: dict[tuple[Role, int], Any], key: tuple[Role, int], value: object) -> None:
    if key in parts:
        raise SlipError(f"{key[0]} is given twice", "take it out of the outcome's own cell")
    parts[key] = value
