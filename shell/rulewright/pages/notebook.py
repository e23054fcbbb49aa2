"""What a knowledge base shows in a notebook."""

from __future__ import annotations

from rulewright.knowledge.program import Program
from rulewright.markup.tags import MOST_SHOWN, fragment, left_out, style, tag
from rulewright.pages.declarations import Declarations
from rulewright.pages.entries import read_entries
from rulewright.pages.review import size_words, title_of
from rulewright.pages.rules import RulePages, Ruling


def program_html(program: Program) -> str:
    """The declarations and the first rules. Nothing is run."""
    entries, rules = read_entries(program)[0], RulePages(program)
    declared, rulings = Declarations(program, entries, rules), [e for e in entries if isinstance(e.statement, Ruling)]
    return fragment(
        tag("p", tag("strong", title_of(program)), " ", tag("span.note", size_words(program))),
        tag("details", tag("summary", "Declarations"), declared.conclusions(), declared.inputs(), declared.records()),
        tag("details", tag("summary", "Rules"), rules.html(rulings[:MOST_SHOWN]), left_out(rulings), open=""),
        css=style(__package__, "rules"),
    )
