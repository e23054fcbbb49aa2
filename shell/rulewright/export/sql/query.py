"""Puts the query together: the table's columns, then each goal with its certainty and its rules."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Sequence

from sqlglot import Dialect as Library
from sqlglot import ErrorLevel, exp

from rulewright.errors import ExportError, Problem, suggest
from rulewright.export.graph import Node, Refusal
from rulewright.export.limits import refuse_inexpressible
from rulewright.export.names import Names
from rulewright.export.plan import Answer, Plan
from rulewright.export.sql.cells import Cells
from rulewright.export.sql.dialects import DIALECTS, SQLite
from rulewright.export.sql.guards import Guarded
from rulewright.export.sql.headings import Headings, unquotable
from rulewright.export.sql.spelling import Dialect, Sql, call, case, infix, is_null
from rulewright.export.sql.stages import Stage, lay_out
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.performer.primitives import Term
from rulewright.performer.terms import Value, given

_GUIDE = """\
-- Rules exported by Rulewright, for {}. A row that is not acceptable stops the query with an error.
-- Each stage names some terms, and hands on those that later stages need.
"""
_UNREAD = """\
-- If a column that ends in _certainty is found ambiguous, the table has certainties: export again with --columns.
"""
_DEEP = "-- This query has many stages. If it is found too deep, first run: SET {} = {}\n"
_ROW, _PROBLEM, _ACCEPTED = "rulewright_row", "problem", "accepted"
_SOURCE = "rulewright_case"


def export_sql(program: Program, dialect: str, table: str, columns: Sequence[str] | None) -> str:
    name = dialect.lower().replace("postgresql", "postgres")
    if name not in DIALECTS:
        raise ExportError(Problem(f"there is no dialect {dialect}", hint=suggest(dialect, DIALECTS)))
    refuse_inexpressible(program, "SQL", _objection)
    query = _Query(program, DIALECTS[name], table, columns)
    guide = _GUIDE.format(DIALECTS[name].title) + _UNREAD * bool(query.headings.unread)
    tree = query.tree()
    if len(tree.ctes) > DIALECTS[name].usual_stages + 1:
        guide += _DEEP.format(DIALECTS[name].depth_setting, 3 * len(tree.ctes))
    return f"{guide}{_written(tree, DIALECTS[name])}\n"


def _written(query: exp.Select, dialect: Dialect) -> str:
    """One column to a line. sqlglot's own layout gives a line to every parenthesis."""
    generator = Library.get_or_raise(dialect.name).generator(unsupported_level=ErrorLevel.RAISE)

    def text(tree: Sql) -> str:
        return generator.generate(tree, copy=False)

    def select(tree: exp.Select, indent: str) -> str:
        columns = f",\n{indent}  ".join(map(text, tree.expressions))
        tree.set("expressions", [])
        return f"{indent}SELECT\n{indent}  {columns}\n{indent}{text(tree).removeprefix('SELECT ')}"

    stages = query.ctes
    stages[0].parent.pop()  # type: ignore[union-attr]
    if dialect.nests_stages:
        inner, *outer = (select(tree, "") for tree in (*(stage.this for stage in stages), query))
        for stage, reader in zip(stages, outer, strict=True):
            alias = text(stage.args["alias"])
            inner = f"{reader.removesuffix(alias)}(\n{inner}\n) AS {alias}"
        return inner
    named = []
    for stage in stages:
        keyword = "AS MATERIALIZED" if stage.args.get("materialized") else "AS"
        named.append(f"{text(stage.args['alias'])} {keyword} (\n{select(stage.this, '  ')}\n)")
    return f"WITH {', '.join(named)}\n{select(query, '')}"


def _objection(part: e.Expression) -> str | None:
    values = part.values if isinstance(part, e.Test) else [part.value] if isinstance(part, e.Constant) else []
    return "it has a null character" if any(isinstance(value, str) and "\0" in value for value in values) else None


def _name(name: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=True)


def _column(name: str, table: str | None = None) -> exp.Column:
    return exp.Column(this=_name(name), table=table and _name(table))


def _named(tree: Sql, name: str) -> Sql:
    return exp.Alias(this=tree, alias=_name(name))


def _select(columns: list[Sql], source: Sql) -> exp.Select:
    return exp.Select(expressions=columns).from_(source, copy=False)


def _balanced(operator: type, operands: list[Sql]) -> Sql:
    if len(operands) > 32:
        half = len(operands) // 2
        operands = [_balanced(operator, operands[:half]), _balanced(operator, operands[half:])]
    return infix(operator, *operands)


class _Query:
    def __init__(self, program: Program, dialect: Dialect, table: str, columns: Sequence[str] | None) -> None:
        self._dialect, self._graph = dialect, Guarded(dialect)
        self._table = next(csv.reader([table], delimiter="."), []) if table.isprintable() else []
        if not (0 < len(self._table) <= 3 and all(self._table)):
            raise ExportError(Problem("that is not the name of a table", hint="write it like cases, or loans.cases"))
        for name in (*self._table, *(columns or ())):
            if reason := unquotable(name, dialect):
                raise ExportError(f"the table cannot be read in {dialect.title}: {reason}")
        self._prefix = "step" if self._table[-1].lower().startswith("stage") else "stage"
        self.headings = Headings(program, dialect, columns)
        self._cells = Cells(self._graph, lenient=bool(program.origins))
        self._plan = Plan(program, self._graph, self._read)
        self._names: dict[Node, str] = {}

    def _read(self, attribute: Attribute) -> Value:
        heading = self.headings.values.get(attribute)
        if heading is None:
            return given(self._graph, attribute.type, attribute.type.placeholder, False)
        return self._cells.read(attribute.type, heading, self.headings.certainties.get(attribute))

    def _results(self, answer: Answer) -> list[Term]:
        """Whether the goal is known, its value, its certainty and its rules."""
        ops, type_, value, shown = self._graph, answer.goal.type, answer.value, answer.shown
        if isinstance(type_, t.Many):
            members = [member.true for member in value.members]
            shown = ops.pick(ops.any(*members), ops.joined(list(zip(members, type_.choice.values, strict=True))), "{}")
        elif isinstance(type_, t.Choice):
            shown = ops.mapped(shown, type_.values)
        elif isinstance(type_, t.Date | t.Integer):
            shown = ops.node("date" if isinstance(type_, t.Date) else "integer", int, shown)
        return [value.known, shown, value.certainty, ops.rules(answer.winner, answer.counted)]

    def tree(self) -> exp.Select:
        results = {answer.goal: self._results(answer) for answer in self._plan.answers}
        stages = lay_out(
            self._graph, [term for terms in results.values() for term in terms], self._cells.owners, self._dialect
        )
        self._give_names(stages)
        selects = [self._first(stages[0])]
        has_problem = False
        for stage in stages[1:]:
            selects.append(self._stage(stage, has_problem, self._previous(selects)))
            has_problem = has_problem or bool(stage.refusals)
        if has_problem:
            kept = [_column(self._names[node]) for node in stages[-1].carried + stages[-1].computed]
            message = infix(exp.DPipe, self._dialect.string("rulewright refuses a row: "), _column(_PROBLEM))
            accepted = case(is_null(_column(_PROBLEM)), exp.true(), self._dialect.fail(message))
            selects.append(_select([_column(_ROW), *kept, _named(accepted, _ACCEPTED)], self._previous(selects)))
        goals = [column for goal, terms in results.items() for column in self._goal(goal, terms, has_problem)]
        query = self._last(goals, self._previous(selects))
        ctes = [
            exp.CTE(this=self._dialect.fenced(select), alias=exp.TableAlias(this=_name(f"{self._prefix}_{at}")))
            for at, select in enumerate(selects, 1)
        ]
        if every := self._dialect.stored_every:
            for cte in ctes[every - 1 :: every]:
                cte.set("materialized", True)
        query.set("with_" if "with_" in query.arg_types else "with", exp.With(expressions=ctes))
        return query

    def _give_names(self, stages: list[Stage]) -> None:
        plan, names = self._plan, Names([_ROW, _PROBLEM, _ACCEPTED, "true", "false"])
        labels = {term: label for each in plan.sections[::-1] for label, term in reversed(each.labels.items())}
        for node in (node for stage in stages for node in stage.computed):
            if node.primitive == "cell" or node in labels:
                self._names[node] = names.take(labels.get(node) or f"{node.terms[0]}_cell")
            else:
                is_owned = node.number < len(plan.owners)
                self._names[node] = names.numbered(plan.owners[node.number].name if is_owned else "result")

    def _previous(self, selects: list[exp.Select]) -> exp.Table:
        return exp.Table(this=_name(f"{self._prefix}_{len(selects)}"))

    def _source(self) -> exp.Table:
        parts = dict(zip(("this", "db", "catalog"), map(_name, reversed(self._table)), strict=False))
        return exp.Table(**parts, alias=exp.TableAlias(this=_name(_SOURCE)))

    # ---- Expressions

    def _use(self, term: Term) -> Sql:
        if type(term) is Node:
            return _column(self._names[term]) if term in self._names else self._spelt(term)
        return list(map(self._use, term)) if type(term) is tuple else self._dialect.literal(term)

    def _spelt(self, node: Node) -> Sql:
        return self._dialect.spell(node.primitive, *map(self._use, node.terms))

    # ---- Stages

    def _row(self) -> Sql:
        """What stands for the row of the table. In SQLite it is a key, by which the results are joined to it."""
        if not isinstance(self._dialect, SQLite):
            return self._dialect.whole_row(_name(_SOURCE))
        quoted = (call("QUOTE", _column(heading, _SOURCE)) for heading in self._cells.columns)
        return _balanced(exp.DPipe, [exp.Literal.string(""), *(infix(exp.DPipe, q, self._use(",")) for q in quoted)])

    def _first(self, stage: Stage) -> exp.Select:
        cells = (_named(_column(node.terms[0], _SOURCE), self._names[node]) for node in stage.computed)
        select = _select([_named(self._row(), _ROW), *cells], self._source())
        if self.headings.unread:
            select.where(self._dialect.only_checked(self._probe()), copy=False)
        return select.group_by("1", copy=False) if isinstance(self._dialect, SQLite) else select

    def _probe(self) -> exp.Select:
        """A query that names columns which the table must not have, so that they are ambiguous if it does."""
        unread, one = self.headings.unread, exp.Literal.number
        absent = exp.Select(expressions=[_named(one(0), name) for name in unread]).subquery("absent", copy=False)
        tests = [infix(exp.EQ, one(0), one(1)), *(is_null(_column(name)) for name in unread)]
        select = _select([one(1)], self._source()).join(absent, join_type="cross", copy=False)
        return select.where(_balanced(exp.And, tests), copy=False)

    def _stage(self, stage: Stage, has_problem: bool, source: exp.Table) -> exp.Select:
        columns = [_column(_ROW), *(_column(self._names[node]) for node in stage.carried)]
        columns += (_named(self._spelt(node), self._names[node]) for node in stage.computed)
        if stage.refusals:
            found = self._problem(stage.refusals)
            columns.append(_named(call("COALESCE", _column(_PROBLEM), found) if has_problem else found, _PROBLEM))
        elif has_problem:
            columns.append(_column(_PROBLEM))
        return _select(columns, source)

    def _problem(self, refusals: list[Refusal]) -> Sql:
        return case(*(self._use(term) for refusal in refusals for term in refusal))

    def _goal(self, goal: Attribute, terms: list[Term], has_problem: bool) -> Iterator[Sql]:
        known, *results = terms
        for heading, result, needs_known in zip(self.headings.results[goal], results, (True, True, False), strict=True):
            # Every result depends on the check, so that none can be selected without it.
            branches = [exp.Not(this=_column(_ACCEPTED)), exp.Null()] if has_problem else []
            branches += [self._use(known)] if needs_known and known is not True else []
            column = case(*branches, self._use(result)) if branches else self._use(result)
            yield _named(self._dialect.sealed(column), heading)

    def _last(self, goals: list[Sql], results: exp.Table) -> exp.Select:
        kept, stage = self.headings.kept, results.name
        if isinstance(self._dialect, SQLite):
            for column in (column for goal in goals for column in goal.find_all(exp.Column)):
                column.set("table", _name(stage))
            own = [_named(_column(old, _SOURCE), new) for old, new in (kept or {}).items()]
            select = _select([*(own or [exp.Column(this=exp.Star(), table=_name(_SOURCE))]), *goals], self._source())
            return select.join(results, infix(exp.EQ, _column(_ROW, stage), self._row()), join_type="left", copy=False)
        own = [_named(self._dialect.field(_column(_ROW), _name(old)), new) for old, new in (kept or {}).items()]
        return _select([*(own or [self._dialect.field(_column(_ROW), exp.Star())]), *goals], results)
