"""`rulewright diff`"""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

from rulewright.analysis.comparing.alignment import Alignment
from rulewright.analysis.comparing.differences import Difference, Verdict
from rulewright.analysis.comparing.edits import Edit
from rulewright.analysis.comparing.shifts import Shift
from rulewright.analysis.examples import as_flags, as_object
from rulewright.api.changes import Diff, diff
from rulewright.api.knowledge_base import load
from rulewright.cli import options as o
from rulewright.cli.console import note, print_json, say
from rulewright.cli.given import fact_sources
from rulewright.errors import counted, listing
from rulewright.knowledge.types import spell

_MOST_SHIFTS = 20


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.option("--cases", metavar="TABLE", help="Compare the two on these rows, and not by analysis.")
@click.option("--facts", multiple=True, metavar="RELATION=TABLE", help="With --cases: the facts of a relation.")
@click.option("--key", metavar="COLUMN", help="With --facts: the column that says whose facts they are.")
@o.reading_cases
@o.as_json
def command(old: str, new: str, cases: str | None, key: str | None, as_json: bool, **flags: Any) -> None:
    """Show the rules that changed, and cases on which the two disagree. The exit status is 1 if there are any.

    Example: rulewright diff loan my_loan.kb
    """
    before, after = load(old), load(new)
    facts = dict(fact_sources(after.program, {"facts": flags.pop("facts"), "empty": ()}))
    if cases is None and (facts or key or o.stated(flags)):
        raise click.UsageError("the flags for reading tables go with --cases")
    found = diff(before, after, cases, facts, key, **o.stated(flags))
    note(*found.notes)
    if as_json:
        print_json(_json(found))
    else:
        _print(found)
    if found.changes_behaviour:
        raise SystemExit(1)


def _print(found: Diff) -> None:
    for edit in found.edits:
        say(f"{edit.place.file}:{edit.place.line}: {edit.verb} {edit.kind} {edit.name}".rstrip())
        if edit.verb != "moved":
            say("\n".join(_marked((edit.old or "").splitlines(), (edit.new or "").splitlines())))
        say()
    for difference in found.differences:
        _print_difference(difference)
    for shift in found.shifts[:_MOST_SHIFTS]:
        say(_shift(shift))
    if len(found.shifts) > _MOST_SHIFTS:
        say(f"... and {len(found.shifts) - _MOST_SHIFTS:,} more, which --json lists")
    if found.rows is not None:
        rows = len({row for shift in found.shifts for row in shift.rows})
        outcome = f"{rows:,} of {counted(found.rows, 'row')} decided differently"
        outcome += ", for the goals that both have" * (found.changes_behaviour and not rows)
        outcome += f"; {len(found.refused):,} refused by both" * bool(found.refused)
    elif found.differences:
        outcome = f"{counted(len(found.differences), 'change')} in behaviour found"
    elif found.unanalysed:
        outcome = "no change in behaviour found"
    else:
        outcome = "the same answers in every case" + ", for the goals that both have" * found.changes_behaviour
    say(f"{counted(len(found.edits), 'edit')}; {outcome}")
    for name, reason in (found.unanalysed or {}).items():
        note(f"{name}: not fully compared, since {reason}. Try --cases.")


def _marked(old: list[str], new: list[str]) -> Iterator[str]:
    for tag, start, end, to, until in Alignment(old, new).get_opcodes():
        yield from (f"  {' ' if tag == 'equal' else '-'} {line}" for line in old[start:end])
        yield from (f"  + {line}" for line in new[to:until] if tag != "equal")


def _print_difference(difference: Difference) -> None:
    old, new = difference.old, difference.new
    if difference.goal is None:
        say(f"now refused: {new.refusal}" if new.refusal else f"no longer refused: {old.refusal}")
    else:
        is_same = old.value == new.value
        say(f"{difference.goal}: {_verdict(old, is_same)} -> {_verdict(new, is_same)}")
    case = f'the test "{difference.test}"' if difference.test else as_flags(difference.case)
    say(f"  for {case or 'a case with no answers'}\n")


def _verdict(verdict: Verdict, with_certainty: bool) -> str:
    certainty = f" cf {verdict.certainty:.6g}" * with_certainty
    grounds = listing(verdict.rules, 4) or ("votes against other values" if verdict.voted else "default")
    return "unknown" if verdict.value is None else f"{spell(verdict.value)}{certainty} ({grounds})"


def _shift(shift: Shift) -> str:
    change = "with another certainty" if shift.old == shift.new else f"-> {spell(shift.new)}"
    rows = f"{counted(len(shift.rows), 'row')}: {listing(map(str, shift.rows), 8)}"
    if shift.goal is None:
        verb = "now refused" if shift.old is None else "no longer refused"
        return f"{verb} in {rows}\n  row {shift.rows[0]}: {shift.old or shift.new}"
    return f"{shift.goal}: {spell(shift.old)} {change} in {rows}"


def _json(found: Diff) -> dict[str, Any]:
    def edit(each: Edit) -> dict[str, Any]:
        return {name: value for name, value in vars(each).items() if name != "place"} | {
            "file": each.place.file,
            "line": each.place.line,
        }

    return {
        "edits": list(map(edit, found.edits)),
        "differences": [
            {"goal": each.goal, "case": as_object(each.case), "old": each.old._asdict(), "new": each.new._asdict()}
            for each in found.differences
        ],
        "unanalysed": found.unanalysed or {},
        "shifts": list(map(asdict, found.shifts)),
        "rows": found.rows,
        "refused": found.refused,
    }
