"""The case and the facts that a command is given, read from its flags."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rulewright.api.results import Result
from rulewright.cli.console import note
from rulewright.cli.options import FACT_FLAGS, stated
from rulewright.errors import CaseError, KnowledgeError, Place, Problem
from rulewright.files import decode, read_bytes, read_whole
from rulewright.knowledge.cases import read_case
from rulewright.knowledge.program import Program
from rulewright.knowledge.typed import read_typed, split_setting
from rulewright.performer.trace import Trace

if TYPE_CHECKING:
    from rulewright.api.knowledge_base import KnowledgeBase
    from rulewright.api.supplies import Supplies
    from rulewright.performer.relational.runs import Situation

_LARGEST_CASE = 256 << 20


def fact_sources(program: Program, flags: dict[str, Any]) -> list[tuple[str, Any]]:
    """Each relation's name with a file, or with no rows."""
    sources: list[tuple[str, Any]] = [(name, []) for name in flags["empty"]]
    for text in flags["facts"]:
        name, mark, path = text.partition("=")
        if not (mark and path):
            lacking = "a table" if mark else "a relation"
            raise CaseError(Problem(f"--facts {text} does not name {lacking}", hint="write RELATION=TABLE"))
        sources.append((name, path))
    return [(program.relation(name).name, source) for name, source in sources]


def read_supplies(program: Program, flags: dict[str, Any]) -> Supplies:
    from rulewright.api.supplies import Supplies
    from rulewright.tables.reading import Reading

    own = {name: value for name, value in stated(flags).items() if name not in (*FACT_FLAGS, "settings", "case")}
    return Supplies(program, Reading(**own), flags["distinct"])


def read_situation(program: Program, flags: dict[str, Any]) -> Situation:
    from rulewright.performer.relational import runs

    situation, reader = (
        runs.read_situation(program, read_given(program, flags["settings"], flags.get("case"))),
        read_supplies(program, flags),
    )
    for name, source in fact_sources(program, flags):
        relation = program.relation(name)
        earlier, facts = situation.facts.get(relation, []), reader.facts(relation, source)
        is_counted = earlier and relation.index in program.counted and not flags["distinct"]
        if is_counted and (repeats := set(earlier).intersection(facts)):
            repeat = next(fact for fact in facts if fact in repeats)
            message = f"{relation.spell(repeat)} was given already, but would be counted once"
            raise CaseError(Problem(message, Place(source), "remove one, or pass --distinct"))
        situation.facts[relation] = earlier + facts
    situation.limit = flags["limit"] or situation.limit
    note(*dict.fromkeys(reader.notes))
    return situation


def run_case(knowledge: KnowledgeBase, flags: dict[str, Any]) -> Result:
    if knowledge.program.has_memory or flags["facts"] or flags["empty"]:
        return knowledge.run_situation(read_situation(knowledge.program, flags))
    # One case is traced in far less time than its code takes to generate.
    given = read_given(knowledge.program, flags["settings"], flags["case"])
    return Result.of(Trace(knowledge.program, read_case(knowledge.program, given)))


def refuse_goalless(knowledge: KnowledgeBase, name: str, purpose: str) -> None:
    if not knowledge.goals:
        hint = "declare one with goal" + ", or use rulewright query" * knowledge.program.has_memory
        raise KnowledgeError(Problem(f"there is no goal to {purpose}", Place(name), hint))


def read_given(program: Program, settings: Sequence[str], case_file: str | None = None) -> dict[str, Any]:
    """The case from a file, with any settings laid over it."""
    given: dict[str, Any] = {}
    for setting in settings:
        name, value = split_setting(program, setting)
        if relation := program.relation_names.get(name):
            raise CaseError(Problem(f"{relation.name} is a relation", hint=f"pass --facts {relation.name}=FILE"))
        attribute = program.input(name)
        if attribute.name in given:
            raise CaseError(f"{attribute.name} is set twice")
        given[attribute.name] = read_typed(attribute, value)
    saved = _read_json(case_file) if case_file else {}
    return {
        name: value
        for name, value in saved.items()
        if program.relation_names.get(name) or program.input(name).name not in given
    } | given


def _read_json(path: str) -> dict[str, Any]:
    def once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
            raise CaseError(Problem(f"{name} is given twice", Place(path)))
        return found

    data = read_whole(sys.stdin.buffer, path, _LARGEST_CASE) if path == "-" else read_bytes(path, _LARGEST_CASE)
    text = decode(data, path)
    try:
        case = json.loads(text, object_pairs_hook=once)
    except json.JSONDecodeError as error:
        raise CaseError(Problem(f"this is not JSON: {error.msg}", Place(path, error.lineno, error.colno))) from None
    except (ValueError, RecursionError):
        case = None
    if not isinstance(case, dict):
        raise CaseError(Problem("a case is one JSON object of inputs and their values", Place(path)))
    return case
