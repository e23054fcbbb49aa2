"""The file in which a working memory is saved: JSON, with names and values as users write them."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from rulewright.collector import uncollected
from rulewright.errors import CaseError, FileError, Place, Problem, SlipError
from rulewright.files import StrPath, decode, read_bytes, write_atomically
from rulewright.knowledge.cases import Graded, read_answer
from rulewright.knowledge.facts import read_fact, read_facts
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Fact, Production, Relation
from rulewright.language.printer import render_statement
from rulewright.performer.relational.agenda import Agenda
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.store import Store


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SavedFacts(_Strict):
    """The stamps order the facts of all relations by recency."""

    fields: list[str]
    rows: list[list[Any]]
    stamps: list[PositiveInt]


class SavedAttribute(_Strict):
    value: Any
    certainty: float = 1.0
    set_by: str | None = None


class SavedProduction(_Strict):
    """The matches that have yet to fire, each as its facts' stamps. Any others have fired already."""

    text: str
    waiting: list[list[int]]


class SavedFiring(_Strict):
    """What made a fact, for explanations: a place in the list of productions, and the facts that it matched."""

    stamp: int
    production: int
    match: list[list[Any]]


class SavedMemory(_Strict):
    format: Literal["rulewright memory"]
    version: Literal[1]
    attributes: dict[str, SavedAttribute]
    given: dict[str, SavedFacts]
    concluded: dict[str, SavedFacts]
    """Only what productions match, for its recency. Conclusions are always worked out afresh."""
    productions: list[SavedProduction]
    firings: list[SavedFiring] = []
    said: list[str]


def _text(production: Production) -> str:
    return " ".join(render_statement(production.syntax).split())


def _rows(program: Program, production: Production, match: tuple[Fact, ...]) -> list[list[Any]]:
    pairs = zip(production.body.atoms, match, strict=True)
    return [list(program.relations[atom.relation].show(fact)) for atom, fact in pairs]


def save_memory(engine: Engine, agenda: Agenda, path: StrPath) -> None:
    program = engine.program
    pending = agenda.pending() if agenda.has_started else []

    def saved(relation: Relation, stamps: dict[Any, int]) -> SavedFacts:
        rows = [list(relation.show(fact)) for fact in stamps]
        return SavedFacts.model_construct(
            fields=[f.name for f in relation.fields], rows=rows, stamps=list(stamps.values())
        )

    waiting: dict[Production, list[list[int]]] = {
        matcher.production: [] for matcher in agenda.matchers if agenda.has_started
    }
    for matcher, facts in pending:
        atoms = matcher.production.body.atoms
        waiting[matcher.production].append(
            [engine.views[a.relation].facts[f] for a, f in zip(atoms, facts, strict=True)]
        )
    attributes = {}
    for index, (held, certainty) in sorted(engine.case.items()):
        attribute, setter = program.attributes[index], engine.assigned.get(index)
        value = None if held is None else attribute.type.show(held)
        attributes[attribute.name] = SavedAttribute(
            value=value, certainty=certainty, set_by=setter.name if setter else None
        )
    relations, places = program.relation_names.exact.values(), {own: at for at, own in enumerate(waiting)}
    with uncollected():
        firings = [
            SavedFiring(stamp=store.facts[fact], production=places[production], match=_rows(program, production, match))
            for store in engine.stores
            for fact, (production, match) in store.makers.items()
            if production in places
        ]
        memory = SavedMemory(
            format="rulewright memory",
            version=1,
            attributes=attributes,
            given={r.name: saved(r, engine.stores[r.given].facts) for r in relations},
            concluded={
                r.name: saved(r, engine.views[r.index].facts)
                for r in relations
                if engine.views[r.index] is not engine.stores[r.index]
            },
            productions=[SavedProduction(text=_text(production), waiting=own) for production, own in waiting.items()],
            firings=firings,
            said=agenda.said,
        )
        write_atomically(path, memory.model_dump_json().encode() + b"\n")


def restore_memory(engine: Engine, agenda: Agenda, path: StrPath) -> None:
    """Fill an empty memory. The knowledge base may have changed, so long as it can hold all that was saved."""
    place = Place(str(path))
    try:
        with uncollected():
            _restore(engine, agenda, SavedMemory.model_validate_json(decode(read_bytes(path), str(path))))
    except ValidationError as error:
        first = error.errors()[0]
        is_newer = first["loc"] == ("version",) and isinstance(first["input"], int)
        message = "was saved by a later version of Rulewright" if is_newer else "is not a saved memory"
        raise FileError(Problem(message, place, f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip())) from None
    except CaseError as error:
        raise FileError(
            *(Problem(f"does not fit the rules: {p.message}", place, p.hint) for p in error.problems)
        ) from None
    except SlipError as slip:
        raise FileError(slip.at(place)) from None


def _restore(engine: Engine, agenda: Agenda, saved: SavedMemory) -> None:
    program = engine.program
    setters = {production.name: production for production in program.productions}
    for name, own in saved.attributes.items():
        attribute = program.attribute(name)
        is_set = own.set_by is not None and attribute.index in program.acted_on
        answer = read_answer(attribute if is_set else program.input(name), Graded(own.value, own.certainty))
        setter = setters.get(own.set_by or "") or next(iter(setters.values()), None)
        engine.assign(attribute.index, answer, setter if is_set else None)
    by_stamp: dict[int, Fact] = {}
    homes: dict[int, Store] = {}
    for tables, is_given in ((saved.given, True), (saved.concluded, False)):
        for name, table in tables.items():
            relation = program.relation(name) if table.rows and is_given else program.relation_names.get(name)
            if relation is None or (not is_given and engine.views[relation.index] is engine.stores[relation.index]):
                continue
            if len(table.stamps) != len(table.rows) or any(len(row) != len(table.fields) for row in table.rows):
                raise CaseError(f"the rows of {name} are damaged")
            is_same = table.fields == [field.name for field in relation.fields]
            facts, _ = read_facts(
                relation, table.rows if is_same else [dict(zip(table.fields, row, strict=True)) for row in table.rows]
            )
            store = engine.stores[relation.given] if is_given else engine.views[relation.index]
            if len(set(facts)) < len(facts) or len(set(table.stamps) - by_stamp.keys()) < len(facts):
                raise CaseError(f"the rows of {name} are repeated, or their stamps are")
            homes.update(dict.fromkeys(table.stamps if saved.firings else (), store))
            store.add_all(
                dict(sorted(zip(facts, table.stamps, strict=True), key=lambda pair: pair[1])), may_be_blank=True
            )
            by_stamp.update(zip(table.stamps, facts, strict=True))
    engine.clock = max(by_stamp, default=0)
    agenda.said += saved.said
    if not saved.productions:
        return
    # A production that has been edited, or is new, has fired for nothing yet.
    places: dict[str, list[int]] = {}
    for at, production in enumerate(saved.productions):
        places.setdefault(production.text, []).append(at)
    known = {m: places[_text(m.production)].pop(0) for m in agenda.matchers if places.get(_text(m.production))}
    unchanged = {at: matcher.production for matcher, at in known.items()}
    for firing in saved.firings:
        if firing.stamp in homes and (maker := unchanged.get(firing.production)):
            # Only an explanation is lost if the relations that it matched have changed since.
            with suppress(CaseError, ValueError):
                pairs = zip(maker.body.atoms, firing.match, strict=True)
                match = tuple(read_fact(program.relations[atom.relation], row) for atom, row in pairs)
                homes[firing.stamp].makers[by_stamp[firing.stamp]] = maker, match
    agenda.start(already=known)
    for matcher, at in known.items():
        for stamps in saved.productions[at].waiting:
            if len(stamps) == len(matcher.production.body.atoms) and all(stamp in by_stamp for stamp in stamps):
                negated, facts_ = tuple(-stamp for stamp in stamps), tuple(by_stamp[stamp] for stamp in stamps)
                if matcher.is_alive(negated, facts_):
                    agenda.offer(matcher, negated, facts_, -math.inf)
