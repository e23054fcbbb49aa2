"""What an evaluation shows in a notebook."""

from __future__ import annotations

from rulewright.critic.evaluation import Evaluation
from rulewright.errors import counted, listing
from rulewright.markup.tags import MOST_SHOWN, fragment, left_out, table, tag


def evaluation_html(score: Evaluation) -> str:
    rows = counted(score.rows, "row")
    if score.error is None:
        summary = f"{score.right:,} of {rows} right, {score.accuracy:.1%}. "
        summary += f"Always giving the commonest answer: {score.baseline:.1%}."
    else:
        summary = f"a root mean squared error of {score.error:.4g} on {rows}. "
        summary += f"Always giving the mean: {score.baseline_error:.4g}."
    answers = list(dict.fromkeys([*(c.value for c in score.classes), *(a for c in score.classes for a in c.answered)]))
    matrix = ([c.value, *(f"{c.answered.get(answer, 0):,}" for answer in answers)] for c in score.classes)
    by_rule = [(r.name, f"{r.rows:,}", f"{r.right:,}" if r.error is None else f"{r.error:.4g}") for r in score.by_rule]
    missed = [
        (str(miss.row), miss.expected, miss.answered, listing(miss.rules, 3)) for miss in score.missed[:MOST_SHOWN]
    ]
    measure = "Right" if score.error is None else "Mean absolute error"
    return fragment(
        tag("p", tag("strong", score.goal), ": ", summary),
        (tag("p.note", note) for note in score.notes),
        table(["Right answer \\ given", *answers], matrix) if 0 < len(answers) <= MOST_SHOWN else None,
        tag(
            "details",
            tag("summary", "By rule"),
            table(("Rule", "Rows", measure), by_rule[:MOST_SHOWN]),
            left_out(by_rule),
        ),
        tag(
            "details",
            tag("summary", "Missed rows"),
            table(("Row", "Right answer", "Given", "By"), missed),
            left_out(score.missed),
        )
        if missed
        else None,
    )
