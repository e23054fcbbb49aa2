"""HTML for reports: `page(title, *body)` frames what `tag`, `table` and `step_tree` make. Plain strings are escaped.

The code lies in `pages/`, below the API, whose objects show themselves in notebooks with it.
"""

from rulewright.pages.markup import Html, escape, joined, page, step_tree, table, tag

__all__ = ["Html", "escape", "joined", "page", "step_tree", "table", "tag"]
