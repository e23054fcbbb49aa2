"""`rulewright evaluate`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from rulewright.api.knowledge_base import load
from rulewright.cli import learning as shared
from rulewright.cli import options as o
from rulewright.cli.console import note, print_columns, print_json, say
from rulewright.cli.given import fact_sources, read_supplies
from rulewright.cli.progress import progress_bar
from rulewright.errors import CaseError, counted, listing

if TYPE_CHECKING:
    from rulewright.critic.evaluation import Evaluation

_WIDEST_MATRIX = 20
_MOST_RULES = 50


@click.command("evaluate")
@o.kb
@click.argument("table")
@click.option("--target", metavar="GOAL", help="The goal to score, or the column or expression with its answers.")
@shared.weight
@shared.costs
@click.option("--missed", type=click.IntRange(0), default=10, metavar="N", help="Missed rows to list. Default: 10.")
@o.facts
@click.option("--key", metavar="COLUMN", help="The column that joins each case to its own rows of --facts.")
@o.as_json
@o.reading_cases
def command(
    kb: str,
    table: str,
    target: str | None,
    weight: str | None,
    costs: dict[object, float] | None,
    missed: int,
    key: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Score the rules on a table that has the right answers in a column named after a goal.

    Example: rulewright evaluate rules.kb held_out.csv
    """
    from rulewright.api.scoring import score_table

    knowledge = load(kb)
    supplies, sources = read_supplies(knowledge.program, flags), fact_sources(knowledge.program, flags)
    if len(dict(sources)) < len(sources):
        raise CaseError("give one table for each relation")
    with progress_bar("Scoring"):
        score = score_table(supplies, table, target, weight, costs, dict(sources), key, flags["limit"])
    note(*score.notes)
    if knowledge.is_stale:
        note("The learned rules have been edited, so the scores recorded in the file are stale.")
    if as_json:
        print_json(asdict(score))
        return
    _print_summary(score, weight)
    if score.classes:
        _print_classes(score)
    if score.by_rule:
        _print_rules(score)
    if score.missed and missed:
        _print_missed(score, missed)


def _print_summary(score: "Evaluation", weight: str | None) -> None:
    weighted = f", weighted by {weight}" if weight else ""
    if score.error is None:
        say(f"{score.goal}: {score.right:,} of {counted(score.rows, 'row')} right, {score.accuracy:.1%}{weighted}")
        say(f"  always giving the commonest answer: {score.baseline:.1%}")
        say(f"  balanced accuracy, with each class counting alike: {score.balanced_accuracy:.1%}")
    else:
        say(f"{score.goal}: a root mean squared error of {score.error:.4g} on {counted(score.rows, 'row')}{weighted}")
        say(f"  always giving the mean: {score.baseline_error:.4g}")
        say(f"  mean absolute error: {score.absolute_error:.4g}")
    if score.cost is not None:
        say(f"  cost: {score.cost:.3g} a row")
    if score.unknown:
        counted_as = "wrong" if score.error is None else "the mean"
        say(f"  unknown, and counted as {counted_as}: {counted(score.unknown, 'row')}")
    say(f"  {counted(score.rules, 'rule')}, {counted(score.conditions, 'condition')}")


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def _print_classes(score: "Evaluation") -> None:
    rows = [["", "rows", "recall", "precision"]]
    rows += ([c.value, f"{c.rows:,}", _share(c.right, c.rows), _share(c.right, c.predicted)] for c in score.classes)
    say()
    print_columns(rows)
    answers = list(dict.fromkeys([*(c.value for c in score.classes), *(a for c in score.classes for a in c.answered)]))
    if len(answers) > _WIDEST_MATRIX:
        return
    # Long names would make the matrix too wide to read, so its columns then go by number.
    numbered = sum(map(len, answers)) + 2 * len(answers) + max(map(len, answers)) > 100
    labels = [f"({at})" if numbered else answer for at, answer in enumerate(answers, 1)]
    rows = [["right answer \\ given", *labels]]
    for label, each in zip(labels, score.classes, strict=False):
        counts = (f"{each.answered[answer]:,}" if answer in each.answered else "." for answer in answers)
        rows.append([f"{label} {each.value}" if numbered else each.value, *counts])
    say()
    print_columns(rows)
    if numbered:
        for label, answer in list(zip(labels, answers, strict=True))[len(score.classes) :]:
            say(f"{label} {answer}")


def _print_rules(score: "Evaluation") -> None:
    rows = [["rule", "rows", *(("right", "share") if score.error is None else ("mean absolute error",))]]
    for each in score.by_rule[:_MOST_RULES]:
        if score.error is None:
            rows.append([each.name, f"{each.rows:,}", f"{each.right:,}", _share(each.right, each.rows)])
        else:
            rows.append([each.name, f"{each.rows:,}", "-" if each.error is None else f"{each.error:.4g}"])
    say()
    print_columns(rows)
    if len(score.by_rule) > _MOST_RULES:
        say(f"and {len(score.by_rule) - _MOST_RULES:,} more (--json has them all)")


def _print_missed(score: "Evaluation", most: int) -> None:
    rows = [["missed" if score.error is None else "furthest off", "right answer", "given", "by"]]
    for miss in score.missed[:most]:
        by = listing(miss.rules, 3) or ("" if miss.answered == "unknown" else score.ruleless)
        rows.append([shared.place(miss.row, miss.line), miss.expected, miss.answered, by])
    say()
    print_columns(rows, words=4)
    if len(score.missed) > most:
        say(f"and {len(score.missed) - most:,} more (--missed N)")
