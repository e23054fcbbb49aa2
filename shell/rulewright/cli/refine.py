"""`rulewright refine`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulewright.api.knowledge_base import load
from rulewright.cli import learning as shared
from rulewright.cli import options as o
from rulewright.cli.console import confirm, console, note, print_columns, print_json, say
from rulewright.cli.progress import progress_bar
from rulewright.errors import FileError, Place, Problem, counted
from rulewright.files import bundled

if TYPE_CHECKING:
    from rulewright.api.refining import Refinement
    from rulewright.authoring.effects import ChangedCase

_MOST_ROWS = 5


@click.command("refine")
@o.kb
@click.argument("table")
@click.option("--target", metavar="GOAL", help="The goal to refine, or the column or expression with its answers.")
@click.option("--output", "-o", type=Path, metavar="KB", help="Write the edited rules here, and leave KB as it is.")
@click.option("--yes", is_flag=True, help="Make the edits without asking.")
@click.option("--only", multiple=True, type=click.IntRange(1), metavar="N", help="Take only the edit of this number.")
@click.option("--most", type=click.IntRange(1), metavar="N", help="The most edits to propose. Default: 8.")
@click.option("--heuristics", metavar="KB", help="Rules that choose the operators, from learn --with eurisko.")
@shared.weight
@shared.costs
@o.as_json
@o.reading_cases
def command(
    kb: str, table: str, output: Path | None, yes: bool, only: Sequence[int], as_json: bool, **flags: Any
) -> None:
    """Propose the smallest edits to the rules that fix the most rows of a table of right answers.

    Each edit comes with the rows that it fixes and breaks. KB is changed only if you agree, or pass --yes.

    Example: rulewright refine policy.kb decisions.csv -o refined.kb
    """
    from rulewright.api.refining import refine

    knowledge = load(kb)
    is_bundled = knowledge.path is not None and knowledge.path.parent == bundled("knowledge_bases")
    if output and not output.parent.is_dir():
        raise FileError(Problem(f"there is no folder {output.parent}", Place(str(output))))
    if output:
        knowledge.check_destination(output)
    if yes and is_bundled and not output:
        raise FileError(Problem("a bundled knowledge base cannot be changed", Place(kb), "pass -o with a new file"))
    with progress_bar("Refining"):
        found = refine(knowledge, table, **o.stated(flags))
    if only:
        if max(only) > len(found.edits):
            raise click.BadParameter(f"there is no edit {max(only)}, of {len(found.edits)}", param_hint="--only")
        found = found.only(found.edits[number - 1] for number in only)
    note(*found.notes)
    if found.steps is not None:
        note(f"With these heuristics, the search took {counted(found.steps, 'step')}.")
    if not as_json:
        _print(found)
    target = output or (None if is_bundled or not found.edits else Path(kb))
    is_new = target is not None and not target.exists()
    question = f"Replace {output} with the edited rules?" if output else f"Make these edits to {kb}?"
    is_written = target is not None and (yes or is_new or (not as_json and confirm(question)))
    if target and is_written:
        found.knowledge.save(target)
        note(f"Wrote {target}.")
    if as_json:
        note(*(f'The test "{title}" would fail.' for title in found.effect.broken_tests))
        print_json(found.to_dict() | ({"output": str(target)} if is_written else {"text": found.knowledge.text}))
    if output and not is_written:
        raise FileError(Problem("was left as it is", Place(str(output)), "pass --yes to replace it"))
    if found.edits and not is_written:
        note(
            "Nothing was changed. Pass " + "--yes to make the edits, or " * (not is_bundled) + "-o to write a new file."
        )


def _print(found: "Refinement") -> None:
    from rulewright.display.edits import coloured, effect_words, other_goals_words, tests_lines

    say(f"{found.goal}: {found.wrong_before:,} of {counted(found.rows, 'row')} wrong.")
    for number, edit in enumerate(found.edits, 1):
        say(f"\n{number}. {edit.summary}.")
        console().print(coloured(edit.diff, "   "))
        say(f"   It {effect_words(edit.effect, tests=False)}.")
        _print_rows([("fixed", case) for case in edit.effect.fixed[:_MOST_ROWS]], len(edit.effect.fixed))
        _print_rows([("broken", case) for case in edit.effect.broken[:_MOST_ROWS]], len(edit.effect.broken))
    if found.edits:
        say(f"\nWith {counted(len(found.edits), 'edit')}: {found.wrong_after:,} of {counted(found.rows, 'row')} wrong.")
        if found.edits[1:] and found.effect.other_goals:
            say(f"Taken together, this also {other_goals_words(found.effect)}.")
    elif found.wrong_before:
        say("No small edit fixes more rows than chance would. Check those rows, or use learn for new rules.")
    for line in tests_lines(found.effect):
        console().print(line)


def _print_rows(cases: "list[tuple[str, ChangedCase]]", total: int) -> None:
    if cases:
        rows = [[kind, shared.place(c.row, c.line), f"{c.before} -> {c.after}"] for kind, c in cases]
        print_columns(rows, words=3, write=lambda line: say(f"     {line}"))
    if total > len(cases):
        say(f"     and {total - len(cases):,} more")
