"""Knowledge bases and results as HTML."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright.errors import listing
from rulewright.explain.html import step_tree
from rulewright.explain.phrases import certainty_words, value_words
from rulewright.markup.tags import MOST_SHOWN, fragment, table, tag

if TYPE_CHECKING:
    from rulewright.api.knowledge_base import KnowledgeBase
    from rulewright.api.results import Result


def document(knowledge: KnowledgeBase, check: bool = True) -> str:
    """One self-contained page for a reviewer. It runs the tests and, unless `check` is false, looks for mistakes."""
    from rulewright.pages.review import review_page

    if not check:
        return review_page(knowledge.program, None)
    from rulewright.analysis import checking

    return review_page(knowledge.program, checking.check(knowledge.program))


def result_html(result: Result) -> str:
    """For a notebook: the goals, and under them how each got its value."""
    rows = [
        (
            name,
            tag("strong", value_words(each.value, each.unit)),
            None if each.value is None else [tag("meter", value=each.certainty), " ", certainty_words(each.certainty)],
            listing(each.rules),
            listing(each.needs),
        )
        for name, each in result.items()
    ]
    hows = (
        tag("details", tag("summary", f"How: {name}"), step_tree(result.how(name)))
        for name in list(result)[:MOST_SHOWN]
    )
    said = (tag("p", line) for line in result.said)
    return fragment(table(("Goal", "Value", "Certainty", "By", "Needs"), rows), said, hows)
