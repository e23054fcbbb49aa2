"""Arguments and flags that several commands share."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from rulewright.api.results import Result
from rulewright.cli.console import note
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

_F = TypeVar("_F", bound=Callable[..., Any])
_LARGEST_CASE = 256 << 20

kb = click.argument("kb")
settings = click.option(
    "--set", "settings", multiple=True, metavar="NAME=VALUE", help='An input. Add " cf 0.7" to a doubtful value.'
)
case = click.option("--case", metavar="FILE", help="A JSON object of inputs, or - for standard input.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _together(*options: Callable[[Any], Any]) -> Callable[[_F], _F]:
    def decorate(command: _F) -> _F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


reading_layout = _together(
    click.option("--encoding", metavar="NAME", help="The table's encoding, if not UTF-8, UTF-16 or Windows-1252."),
    click.option("--delimiter", metavar="MARK", help="What separates the cells: one character, or tab."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number. By default the first."),
    click.option("--header-row", type=click.IntRange(0), metavar="N", help="The line of the headings; 0 for none."),
    click.option("--skip-footer", type=click.IntRange(0), metavar="N", help="Rows to leave out at the end."),
)
_reading_cells = _together(
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark."),
    click.option(
        "--dates",
        type=click.Choice(["dmy", "mdy", "serial"]),
        help="Day first, month first, or days as Excel counts them.",
    ),
    click.option("--missing", multiple=True, metavar="WORD", help="Another word that means a missing value."),
)
reading = _together(reading_layout, _reading_cells)
reading_examples = _together(
    reading,
    click.option("--letter-case", type=click.Choice(["merge", "keep"]), help="Whether AA and Aa are one value."),
    click.option("--text", multiple=True, metavar="COLUMN", help="A column to read as categories."),
)
reading_fields = _together(
    _reading_cells,
    click.option("--unknown", multiple=True, metavar="INPUT", help="An input that the table does not have."),
    click.option(
        "--unseen",
        type=click.Choice(["error", "unknown"]),
        help="What an undeclared value is. By default an error, but unknown for learned rules.",
    ),
)
reading_cases = _together(reading_layout, reading_fields)
facts = _together(
    click.option("--facts", multiple=True, metavar="RELATION=TABLE", help="A table file with facts of a relation."),
    click.option("--empty", multiple=True, metavar="RELATION", help="A relation that really has no facts."),
    click.option("--distinct", is_flag=True, help="Count rows that are repeated in --facts once."),
    click.option("--limit", type=click.IntRange(1), metavar="N", help="The most firings in a run. Default: 1,000,000."),
)
FACT_FLAGS = ("facts", "empty", "distinct", "limit")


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


def supplies(program: Program, flags: dict[str, Any]) -> Supplies:
    from rulewright.api.supplies import Supplies
    from rulewright.tables.reading import Reading

    own = {name: value for name, value in stated(flags).items() if name not in (*FACT_FLAGS, "settings", "case")}
    return Supplies(program, Reading(**own), flags["distinct"])


def read_situation(program: Program, flags: dict[str, Any]) -> Situation:
    from rulewright.performer.relational import runs

    situation, reader = (
        runs.read_situation(program, read_given(program, flags["settings"], flags.get("case"))),
        supplies(program, flags),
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


def stated(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given."""
    return {name: value for name, value in flags.items() if value not in (None, ())}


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
