"""Reads examples from related tables, in which one column says which example a row belongs to."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from rulewright.api.tasks.relational_examples.casebook import Casebook, require_narrow
from rulewright.api.tasks.relational_examples.identifiers import Candidate, kinds_of_part, spelt_otherwise
from rulewright.authoring.learning.declared import declared_target
from rulewright.critic.examples import Aim, Examples, Feature, is_named_as_identifier, is_whole, read_features
from rulewright.errors import Place, Problem, Source, TableError, counted, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Kind, Program
from rulewright.knowledge.relations import Fact, Field, Relation
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon, fold, is_bare
from rulewright.learners.writing import Writer, name_of
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Array
from rulewright.tables.facts import keys, table_facts
from rulewright.tables.inference import infer_type
from rulewright.tables.series import encode
from rulewright.tables.table import Table


@dataclass(frozen=True)
class Declared:
    """What a person has declared, and the learner must not redeclare."""

    program: Program
    attributes: Lexicon[Attribute]
    relations: Lexicon[Relation]


@dataclass(eq=False)
class _Parts:
    name: str
    table: Table
    headings: list[str]
    owners: list[int] | None
    """Each row's example, which is -1 if that has no answer. None if all examples share the rows."""


def read_tables(
    main: Table, others: Mapping[str, Table], aim: Aim, example: str | None, declared: Declared
) -> Casebook:
    if not declared.relations.exact:  # Declared ones may take only a few of the columns.
        ignored = {fold(name) for name in (aim.target, *aim.ignore)}
        require_narrow(len({fold(own) for table in (main, *others.values()) for own in table.frame.columns} - ignored))
    target, spent = declared_target(main, aim, declared.attributes.get(aim.goal or aim.target))
    key = main.heading(example) if example else _example_column(main, others, target, spent)
    names, places = encode(pl.Series(keys(main, key), dtype=pl.String))
    answered = _answered(main, key, target, names, places)
    numbers = dict.fromkeys(names, -1) | {names[place]: at for at, place in enumerate(places[answered].tolist())}

    barred = {fold(name) for name in (*spent, key, *aim.ignore)}
    free = [heading for heading in main.frame.columns if fold(heading) not in barred]
    whole = [heading for heading in free if _is_constant(main, heading, places)]
    parts = [_parts(name, table, key, numbers, aim) for name, table in others.items()]
    if len(names) < len(main):
        own = _own_relation(main, others, declared)
        whole = [heading for heading in whole if not own or fold(heading) not in (fold(f.name) for f in own.fields)]
        if headings := [heading for heading in free if heading not in whole]:
            parts.insert(0, _Parts(own.name if own else "", main, headings, [numbers[names[at]] for at in places]))
    if not parts:
        hint = "name the column that groups the rows with --example, add tables with --facts, or pass --with auto"
        raise TableError(Problem("these examples have no parts", Place(main.name), hint))

    inputs = [feature.take(answered) for feature in _inputs(main, whole, declared)]
    casebook = Casebook([name for name in names if numbers[name] >= 0], target.take(answered), inputs, [])
    _add_facts(casebook, parts, key, declared)
    return casebook


def _example_column(main: Table, others: Mapping[str, Table], target: Feature, spent: tuple[str, ...]) -> str:
    """Of those that settle the answer: one that other tables have, or else the one with most values that repeat."""
    known = target.column.known
    answers = np.unique(target.column.held, return_inverse=True)[1][known]

    def rank(heading: str) -> tuple[int, int, bool, bool] | None:
        texts = main.texts(heading, ())
        places = encode(texts)[1][known]
        count, joins = len(np.unique(places)), sum(table.headings.get(heading) is not None for table in others.values())
        repeats, conflicts = len(places) - count, len(np.unique(places.astype(np.int64) * len(main) + answers)) - count
        # A few conflicts are let through, to be reported as the slips that they are.
        if not joins and (5 * repeats < len(places) or 10 * conflicts > min(count, repeats) or texts.has_nulls()):
            return None
        return joins, count, is_named_as_identifier(heading), texts.cast(pl.Float64, strict=False).has_nulls()

    ranks = {heading: own for heading in main.frame.columns if heading not in spent and (own := rank(heading))}
    best = max(ranks, key=ranks.__getitem__, default=None)
    if best is None:
        hint = "name it with --example; if each row is an example by itself, pass --with auto"
        raise TableError(Problem("no column is seen to say which example a row is part of", Place(main.name), hint))
    main.note(f"Took each {best} as one example (--example names another column).")
    return best


def _answered(main: Table, key: str, target: Feature, names: list[str], places: Array) -> Array:
    """The first row that gives each example's answer."""
    column = target.column
    known = np.flatnonzero(column.known)
    if not len(known):
        raise TableError(Problem(f"no row has a value for {target.name}", Place(main.name)))
    firsts = known[np.unique(places[known], return_index=True)[1]]
    first_of = np.zeros(len(names), dtype=np.int64)
    first_of[places[firsts]] = firsts
    if (differs := column.known & (column.held != column.held[first_of[places]])).any():
        message = f"{key} {names[places[differs.argmax()]]} has more than one {target.name}"
        raise main.error(differs, message, "correct it, or pass --example; for the peaks of spectra, pass --spectra")
    if len(firsts) < len(names):
        main.note(f"Left out {counted(len(names) - len(firsts), 'example')} with no {target.name}.")
    return np.asarray(firsts)


def _is_constant(table: Table, heading: str, places: Array) -> bool:
    cells = encode(table.texts(heading, ()))[1]
    return bool((cells == cells[np.unique(places, return_index=True)[1]][places]).all())


def _parts(name: str, table: Table, key: str, numbers: Mapping[str, int], aim: Aim) -> _Parts:
    barred = {fold(word) for word in (key, aim.target, *aim.ignore)}
    headings = [heading for heading in table.frame.columns if fold(heading) not in barred]
    if table.headings.get(key) is None:
        table.note(f"{table.name} has no column {key}, so all the examples share its rows.")
        return _Parts(name, table, headings, None)
    owners = keys(table, key)
    if (strays := pl.Series([owner not in numbers for owner in owners], dtype=pl.Boolean)).any():
        _refuse_two_spellings(table, key, owners, numbers)
        raise table.error(strays, f"no example has the {key} of this row", "correct it, or remove the row")
    return _Parts(name, table, headings, [numbers[owner] for owner in owners])


def _refuse_two_spellings(table: Table, heading: str, names: Iterable[str], others: Collection[str]) -> None:
    if pair := spelt_otherwise(names, others):
        message = f"{heading} is written {pair[0]} here, but {pair[1]} in another table"
        raise TableError(Problem(message, Place(table.name), "names are compared exactly, so write them in one way"))


def _own_relation(main: Table, others: Mapping[str, Table], declared: Declared) -> Relation | None:
    """The declared relation that has most of this table's columns as its fields."""

    def share(relation: Relation) -> tuple[int, int]:
        found = sum(main.headings.get(field.name) is not None for field in relation.fields)
        return found, -len(relation.fields)

    fed = set(map(fold, others))
    free = [r for r in declared.relations.exact.values() if r.given == r.index and fold(r.name) not in fed]
    best = max((r for r in free if r.index not in declared.program.derivations), key=share, default=None)
    return best if best and 2 * share(best)[0] > len(best.fields) else None


def _inputs(main: Table, headings: list[str], declared: Declared) -> Iterator[Feature]:
    for heading in headings:
        if (own := declared.attributes.get(heading)) is None:
            yield from read_features(main, [heading])
        elif own.kind is Kind.INPUT:
            yield Feature(own.name, read_column(main, heading, own.type, own.unit), own.unit)


def _add_facts(casebook: Casebook, tables: list[_Parts], key: str, declared: Declared) -> None:
    fields = {parts: list(_fields(parts, declared)) for parts in tables}
    naming = _naming_fields(fields, key)
    taken = {fold(feature.name) for feature in (*casebook.inputs, casebook.target)}
    taken |= {fold(name) for name in (*declared.attributes.exact, *declared.relations.exact, *(p.name for p in tables))}
    own: list[dict[str, list[Fact]]] = [{} for _ in casebook.names]
    for parts in tables:
        relation = declared.relations.get(parts.name)
        if relation is None:
            symbols = [f.name for f in fields[parts] if (parts, f.name) in naming]
            typed = [f._replace(type=t.SYMBOL, unit=None) if f.name in symbols else f for f in fields[parts]]
            relation = _new_relation(parts.name or _name_for(parts.table, symbols, taken), typed, casebook, parts.table)
            if symbols:
                parts.table.note(f"Took {listing(symbols)} in {relation.name} to name parts, not to describe them.")
        elif unused := {*map(fold, parts.headings)} - {fold(field.name) for field in relation.fields}:
            parts.table.note(f"Left out {listing(sorted(unused))}, for which {relation.name} has no field.")
        casebook.keys |= {(relation.name, field.name) for field in relation.fields if fold(field.name) == fold(key)}
        facts = table_facts(declared.program, relation, parts.table, distinct=True)
        if parts.owners is None:
            casebook.shared = {**casebook.shared, relation.name: list(dict.fromkeys(facts))}
            continue
        rows = dict.fromkeys(zip(parts.owners, facts, strict=True))
        if repeats := len(facts) - len(rows):
            parts.table.note(
                f"Counted {counted(repeats, 'repeated row')} of {relation.name} once. Name the parts to keep them."
            )
        for stated in own:
            stated[relation.name] = []
        for owner, fact in rows:
            if owner >= 0:
                own[owner][relation.name].append(fact)
    casebook.own = list(own)


def _naming_fields(fields: Mapping[_Parts, list[Field]], key: str) -> set[tuple[_Parts, str]]:
    """Those that name parts."""
    homes = {
        candidate: parts
        for parts, own in fields.items()
        for field in own
        if fold(field.name) != fold(key) and (candidate := _candidate(parts, field))
    }
    for one, other in combinations(homes, 2):
        is_link = fold(one.name) == fold(other.name) or one.is_called_like(other) or other.is_called_like(one)
        is_listed = any(each.is_unique and each.looks_like_names for each in (one, other))
        if is_link and is_listed and one.relation != other.relation and one.distinct.isdisjoint(other.distinct):
            _refuse_two_spellings(homes[one].table, one.name, sorted(one.distinct), other.distinct)
    return {(homes[each], each.name) for group in kinds_of_part(list(homes)) for each in group}


def _fields(parts: _Parts, declared: Declared) -> Iterator[Field]:
    if relation := declared.relations.get(parts.name):
        yield from (field for field in relation.fields if isinstance(field.type, t.Symbol))
        return
    for heading in parts.headings:
        if inferred := infer_type(parts.table, heading):
            yield Field(heading, inferred.type, unit=inferred.unit)
        else:
            parts.table.note(f"Left out the column {heading}, which is empty.")


def _candidate(parts: _Parts, field: Field) -> Candidate | None:
    table, heading = parts.table, parts.table.headings.get(field.name)
    if heading is None or isinstance(field.type, t.Boolean | t.Date):
        return None
    is_number = isinstance(field.type, t.Numeric)
    if is_number and not is_whole(read_column(table, heading, field.type, field.unit)):
        return None
    values, name = table.texts(heading, ()).to_list(), parts.name or Path(table.name).stem
    return Candidate(
        name, field.name, "whole" if is_number else "symbol" if field.type == t.SYMBOL else "word", values, parts.owners
    )


def _name_for(table: Table, symbols: list[str], taken: set[str]) -> str:
    """A table of cars that names each in a column `car` or `car_id` holds the relation car."""
    stems = [re.sub(r"_?(id|no|nr|number)$", "", fold(name)) for name in symbols[:1] * (len(symbols) == 1)]
    words = (*stems, "link" if symbols[1:] else "part", "example_part")
    return next(word for word in words if is_bare(word) and word not in taken)


def _new_relation(name: str, fields: list[Field], casebook: Casebook, table: Table) -> Relation:
    """Its declaration goes into the casebook."""
    if not fields:
        lack = "is no column left to be a field" if len(table) else "are no rows to be facts"
        raise TableError(Problem(f"there {lack} of {name}", Place(table.name)))
    features = [Feature(field.name, replace(casebook.target.column, type=field.type)) for field in fields]
    writer = Writer(Examples(tuple(features), casebook.target))
    written = (
        s.Field(writer.name(own), writer.type(own), unit=f.unit) for own, f in zip(features, fields, strict=True)
    )
    syntax = s.Relation(name_of(name), tuple(written))
    casebook.relations.append(syntax)
    return Relation(-1, name, tuple(fields), Source(table.name, ""), syntax, -1)
