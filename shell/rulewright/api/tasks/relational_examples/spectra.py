"""Turns mass spectra into examples, as Meta-DENDRAL's INTSUM does.

A model, in the rule language, says which bonds may break. Each mass that it allows a molecule is one example, whose
answer is whether the spectrum has a peak there.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from importlib.resources import files

import numpy as np

from rulewright.api.tasks.relational_examples.casebook import Casebook, column_of
from rulewright.critic.examples import Feature
from rulewright.errors import Place, Problem, TableError, counted
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Fact, Relation
from rulewright.performer.relational.engine import DEFAULT_LIMIT
from rulewright.performer.relational.rows import traces
from rulewright.tables.cells import read_column
from rulewright.tables.facts import keys, share_out
from rulewright.tables.table import Table

_LEAST_INTENSITY = 0.01
"""As a share of the molecule's tallest peak."""

_Molecule = Mapping[Relation, list[Fact]]


def model_text() -> str:
    return files(__package__).joinpath("fragmentation.kb").read_text(encoding="utf-8")


def read_spectra(peaks: Table, others: Mapping[str, Table], key: str, mass: str, goal: str, model: Program) -> Casebook:
    tables = {model.relation(name): table for name, table in others.items()}
    for name in ("atom", "bond"):
        if model.relation(name) not in tables:
            raise TableError(
                Problem(f"spectra need a table of each molecule's {name}s", hint=f"pass --facts {name}=FILE")
            )
    seen = _peaks(peaks, key, mass)
    firsts = dict(zip(keys(peaks, key), range(len(peaks)), strict=True))
    shares = {relation: share_out(model, relation, table, peaks, key, True) for relation, table in tables.items()}
    molecules = [{relation: own[firsts[name]] for relation, own in shares.items()} for name in seen]
    _check_structures(model, tables, dict(zip(seen, molecules, strict=True)))
    fragment = model.relation("fragment")
    rows: list[tuple[int, str, int]] = []
    for at, (name, trace) in enumerate(
        zip(seen, traces(model, ({} for _ in seen), {}, molecules, DEFAULT_LIMIT), strict=True)
    ):
        rows += (
            (at, name, own) for own in sorted({fact[-1] for fact in trace.engine.stores[fragment.index].facts} - {None})
        )
    if not rows:
        raise TableError(Problem("the model allows no bond of these molecules to break", Place(peaks.name)))
    answers = [own in seen[name] for _, name, own in rows]
    if unexplained := sum(map(len, seen.values())) - sum(answers):
        peaks.note(f"Left out {counted(unexplained, 'peak')} that no cleavage in the model could give.")
    stated: list[dict[str, list[Fact]]] = [
        {r.name: list(dict.fromkeys(facts)) for r, facts in own.items()} for own in molecules
    ]
    return Casebook(
        [f"{name} at {own}" for _, name, own in rows],
        Feature(goal, column_of(t.BOOLEAN, answers)),
        [Feature("mass", column_of(model.input("mass").type, [own for _, _, own in rows]))],
        [stated[at] for at, _, _ in rows],
        hidden=("bond", "side", "fragment", "mass"),
        groups=np.array([at for at, _, _ in rows]),
    )


def _check_structures(model: Program, tables: Mapping[Relation, Table], molecules: Mapping[str, _Molecule]) -> None:
    """An atom that is not listed, or not in full, would give every piece that has it a wrong mass or none."""
    atom, bond = model.relation("atom"), model.relation("bond")
    names, ends = _places(atom, "atom"), _places(bond, "from", "to")
    for name, molecule in molecules.items() if names else ():
        for relation in (atom, bond):
            if blank := next((fact for fact in molecule[relation] if None in fact), None):
                field, place = relation.fields[blank.index(None)].name, Place(tables[relation].name)
                raise TableError(Problem(f"{field} is blank in a row of {name}", place, "masses depend on it"))
        listed = Counter(fact[names[0]] for fact in dict.fromkeys(molecule[atom]))
        if twice := [own for own, count in listed.items() if count > 1]:
            raise TableError(Problem(f"{name} has two atoms called {twice[0]}", Place(tables[atom].name), "rename one"))
        if unlisted := [fact[at] for fact in molecule[bond] for at in ends if fact[at] not in listed]:
            message = f"a bond of {name} joins {t.spell(unlisted[0])}, which is not among its atoms"
            hint = f"list it in {tables[atom].name}; names are compared exactly"
            raise TableError(Problem(message, Place(tables[bond].name), hint))


def _places(relation: Relation, *fields: str) -> list[int]:
    """Of those that an edited model still has."""
    return [at for at, field in enumerate(relation.fields) if field.name in fields]


def _peaks(table: Table, key: str, mass: str) -> dict[str, set[int]]:
    """The whole masses at which each molecule has a peak."""
    masses = read_column(table, table.heading(mass), t.Number(low=0))
    if not masses.known.all():
        raise table.error(~masses.known, f"{mass} is blank", "every peak needs its mass")
    names, is_peak = keys(table, key), np.ones(len(table), dtype=bool)
    if heading := table.headings.get("intensity"):
        heights, places = read_column(table, heading, t.Number(low=0)), np.unique(names, return_inverse=True)[1]
        tallest = np.zeros(len(table))
        np.maximum.at(tallest, places, heights.held)
        is_peak = ~heights.known | ((heights.held > 0) & (heights.held >= _LEAST_INTENSITY * tallest[places]))
        if faint := int((~is_peak).sum()):
            table.note(f"Left out {counted(faint, 'peak')} under {_LEAST_INTENSITY:.0%} of their molecule's tallest.")
    elif others := [own for own in table.frame.columns if own not in (table.heading(key), table.heading(mass))]:
        table.note(f"Counted every row as a peak, however faint. If {others[0]} is its height, call it intensity.")
    found: dict[str, set[int]] = {name: set() for name in names}
    for row in np.flatnonzero(is_peak).tolist():
        found[names[row]].add(round(masses.held[row]))
    return found
