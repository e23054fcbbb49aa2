"""HTML for reports: `page(title, *body)` frames what `tag`, `table` and `step_tree` make. Plain strings are escaped."""

from rulewright.explain.html import step_tree
from rulewright.markup.tags import Html, escape, joined, page, table, tag

__all__ = ["Html", "escape", "joined", "page", "step_tree", "table", "tag"]
