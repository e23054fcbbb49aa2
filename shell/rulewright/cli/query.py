"""`rulewright query`"""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from rulewright.api.knowledge_base import load
from rulewright.api.memory import Firing
from rulewright.cli import options as o
from rulewright.cli.console import note, print_json, print_steps, say
from rulewright.cli.given import read_situation
from rulewright.errors import FileError, KnowledgeError, Place, Problem
from rulewright.knowledge.facts import Pattern
from rulewright.knowledge.relations import spell_field
from rulewright.knowledge.typed import read_pattern
from rulewright.language.syntax import Name
from rulewright.performer.relational.runs import refuse_unfed


@click.command("query")
@o.kb
@click.argument("pattern")
@o.settings
@o.case
@o.facts
@click.option("--count", is_flag=True, help="Print only how many facts match.")
@click.option("--explain", is_flag=True, help="Show how the facts hold, or why none does.")
@click.option("--watch", is_flag=True, help="Show each firing, and what it changed.")
@click.option("--restore", type=Path, metavar="FILE", help="Start from a saved memory.")
@click.option("--save", type=Path, metavar="FILE", help="Save the memory afterwards.")
@o.as_json
@o.reading
def command(
    kb: str,
    pattern: str,
    count: bool,
    explain: bool,
    watch: bool,
    restore: Path | None,
    save: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """List the facts that match a pattern, after running any productions.

    Example: rulewright query family 'ancestor(?who, cleo)'
    """
    knowledge = load(kb)
    program = knowledge.program
    if not program.relations:
        raise KnowledgeError(Problem("there is no relation to query", Place(kb), "use rulewright run for its goals"))
    wanted = read_pattern(program, pattern)
    if (
        save
        and save.is_file()
        and save.stat().st_size
        and not (restore and restore.is_file() and save.samefile(restore))
    ):
        raise FileError(
            Problem("already exists", Place(str(save)), "choose another name, or continue it with --restore")
        )
    given = read_situation(program, flags)
    memory = knowledge.memory(restore, given.limit)
    if not restore:
        refuse_unfed(program, given.facts, [~wanted.relation.index, *program.read_by_productions])
    # What was said before the memory was saved has been shown already.
    memory.said.clear()
    memory.take(given)
    firings: list[dict[str, Any]] = []
    if program.productions or program.requirements:
        memory.run(watch=(lambda firing: _watch(firing, firings)) if watch else None)

    answers = memory.query(pattern, 0 if count or (explain and not as_json) else None)
    found: dict[str, Any] = {"count": answers.total} | ({} if count else {"answers": answers})
    is_open = answers.undecided
    explanation = memory.how(pattern) if explain else None
    if save:
        memory.save(save)
    if as_json:
        more = {
            "undecided": is_open,
            "said": memory.said,
            "firings": firings,
            "how": explanation and explanation.to_list(),
        }
        print_json(found | {key: value for key, value in more.items() if value})
        return
    note(*memory.said * (not watch))
    if explanation:
        print_steps(explanation)
    elif count:
        say(str(found["count"]))
    elif not wanted.names:
        say("yes" if answers else "unknown" if is_open else "no")
    elif answers:
        say(
            "\n".join(
                ", ".join(f"{name} = {spell_field(value)}" for name, value in answer.items()) for answer in answers
            )
        )
    else:
        note("Nothing matches.")
    if is_open and not (explanation and not answers.total):
        note("There may be more: a rule is undecided, for want of an input or a field.")
    for word in [] if answers.total else _capitals(wanted):
        note(f"{word} was read as a value. For a variable, write ?{word}.")


def _capitals(pattern: Pattern) -> list[str]:
    """Those who know Prolog write a variable as a capital letter."""
    words = (node.text for node in pattern.syntax.arguments if isinstance(node, Name))
    return [word for word in words if len(word) == 1 and word.isupper()]


def _watch(firing: Firing, firings: list[dict[str, Any]]) -> None:
    firings.append(asdict(firing))
    note(f"{len(firings)}. {firing.rule}: {', '.join(firing.facts)}")
    note(*(f"   - {fact}" for fact in firing.removed), *(f"   + {fact}" for fact in firing.added))
    note(*(f"   {name} = {spell_field(value)}" for name, value in firing.assigned.items()))
    note(*(f"   says: {words}" for words in firing.said), *["   halts"] * firing.halted)
