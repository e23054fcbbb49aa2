"""The file in which a working memory is saved: JSON, with names and values as users write them."""

from __future__ import annotations

from contextlib import suppress
from operator import itemgetter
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
from rulewright.performer.relational.store import Store, match_of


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
            SavedFiring(stamp=stamp, production=places[production], match=_rows(program, production, match))
            for store in engine.stores
            for stamp, (production, match) in zip(store.makers, map(match_of, store.makers.values()), strict=True)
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
    _restore_attributes(engine, saved)
    stamped = _restore_facts(engine, saved)
    engine.clock = max(stamped, default=0)
    agenda.said += saved.said
    if not saved.productions:
        return
    # A production that has been edited, or is new, has fired for nothing yet.
    places: dict[str, list[int]] = {}
    for at, production in enumerate(saved.productions):
        places.setdefault(production.text, []).append(at)
    unchanged = {own.pop(0): matcher for matcher in agenda.matchers if (own := places.get(_text(matcher.production)))}
    for firing in saved.firings:
        if firing.stamp in stamped and firing.production in unchanged:
            maker = unchanged[firing.production].production
            # Only an explanation is lost if the relations that it matched have changed since.
            with suppress(CaseError, ValueError):
                pairs = zip(maker.body.atoms, firing.match, strict=True)
                match = [read_fact(engine.program.relations[atom.relation], row) for atom, row in pairs]
                stamped[firing.stamp][0].makers[firing.stamp] = maker, *match
    waiting = {
        matcher: [
            (tuple(-stamp for stamp in stamps), tuple(stamped[stamp][1] for stamp in stamps))
            for stamps in saved.productions[at].waiting
            if len(stamps) == len(matcher.production.body.atoms) and all(stamp in stamped for stamp in stamps)
        ]
        for at, matcher in unchanged.items()
    }
    agenda.start(waiting)


def _restore_attributes(engine: Engine, saved: SavedMemory) -> None:
    program = engine.program
    setters = {production.name: production for production in program.productions}
    for name, own in saved.attributes.items():
        attribute = program.attribute(name)
        is_set = own.set_by is not None and attribute.index in program.acted_on
        answer = read_answer(attribute if is_set else program.input(name), Graded(own.value, own.certainty))
        setter = setters.get(own.set_by or "") or next(iter(setters.values()), None)
        engine.assign(attribute.index, answer, setter if is_set else None)


def _restore_facts(engine: Engine, saved: SavedMemory) -> dict[int, tuple[Store, Fact]]:
    """Gives the fact that has each stamp, and where it is."""
    program, stamped = engine.program, dict[int, tuple[Store, Fact]]()

    def fill(store: Store, relation: Relation, table: SavedFacts) -> None:
        if len(table.stamps) != len(table.rows) or any(len(row) != len(table.fields) for row in table.rows):
            raise CaseError(f"the rows of {relation.name} are damaged")
        is_same = table.fields == [field.name for field in relation.fields]
        rows = table.rows if is_same else [dict(zip(table.fields, row, strict=True)) for row in table.rows]
        facts, _ = read_facts(relation, rows)
        if store.facts or len(set(facts)) < len(facts) or len(set(table.stamps) - stamped.keys()) < len(facts):
            raise CaseError(f"the rows of {relation.name} are repeated, or their stamps are")
        store.add_all(dict(sorted(zip(facts, table.stamps, strict=True), key=itemgetter(1))), may_be_blank=True)
        stamped.update((stamp, (store, fact)) for fact, stamp in store.facts.items())

    for name, table in saved.given.items():
        if table.rows:
            relation = program.relation(name)
            fill(engine.stores[relation.given], relation, table)
    for relation in program.relation_names.exact.values():
        view = engine.views[relation.index]
        if view is not engine.stores[relation.index] and relation.name in saved.concluded:
            fill(view, relation, saved.concluded[relation.name])
        elif view is not engine.stores[relation.index] and relation.given != relation.index:
            # No rule concluded it then, so productions saw the given facts themselves.
            view.add_all(dict(engine.stores[relation.given].facts), may_be_blank=True)
    return stamped
