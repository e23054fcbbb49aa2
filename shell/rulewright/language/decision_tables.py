"""A decision table is a compact way to write rules, one for each row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rulewright.errors import SlipError, Span, counted, listing
from rulewright.language import syntax as s


def check_shape(table: s.Table) -> None:
    """Refuse a row that does not line up with the headings, or that says nothing."""
    for row in table.rows:
        for noun, found, wanted in (("cell", row.cells, table.headings), ("outcome", row.outcomes, table.subjects)):
            if len(found) != len(wanted):
                message = f"this row has {counted(len(found), noun)}, but the table has {len(wanted)}"
                hint = f"give one each for {listing(name.text for name in wanted)}; _ leaves one open"
                raise SlipError(message, hint, _across(found))
        silent = [outcome for outcome in row.outcomes if isinstance(outcome.value, s.Wildcard)]
        if len(silent) == len(row.outcomes):
            raise SlipError("this row concludes nothing", "give it a value, or remove the row", _across(silent))
        for outcome in silent:
            if outcome.cf or outcome.weight:
                raise SlipError("_ concludes nothing, so it takes no cf or weight", "", outcome.span)


def expand(table: s.Table) -> tuple[s.Rule, ...]:
    """The rules that the table stands for, named like `fees_row_2`. Their spans lie in the table."""
    return tuple(_rule(table, row, number) for number, row in enumerate(table.rows, 1))


def without_tables(statements: Iterable[s.Statement]) -> Iterator[s.Statement]:
    """The same statements, with each table's rules in its place."""
    for statement in statements:
        yield from expand(statement) if isinstance(statement, s.Table) else (statement,)


def _rule(table: s.Table, row: s.Row, number: int) -> s.Rule:
    selectors = tuple(
        s.Selector(heading, cell.operator, cell.items, span=cell.span)
        for heading, cell in zip(table.headings, row.cells, strict=True)
        if isinstance(cell, s.Cell)
    )
    span = _across(row.cells)
    condition = (
        s.Complex(selectors, span=span) if selectors[1:] else selectors[0] if selectors else s.Truth(True, span=span)
    )
    conclusions = tuple(
        s.Conclusion(subject, outcome.value, outcome.cf, outcome.weight, span=outcome.span)
        for subject, outcome in zip(table.subjects, row.outcomes, strict=True)
        if not isinstance(outcome.value, s.Wildcard)
    )
    name = s.Name(f"{table.name.text}_row_{number}", table.name.quoted, span=table.name.span)
    return s.Rule(name, condition, conclusions, table.override, row.evidence, row.because, span=row.span)


def _across(nodes: Iterable[s.Node]) -> Span:
    spans = [node.span for node in nodes]
    return spans[0][0], spans[-1][1]
