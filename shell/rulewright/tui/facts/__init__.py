"""The Facts screen: a working memory to browse, change, query and step through."""

from rulewright.tui.facts.screen import FactsScreen

__all__ = ["FactsScreen"]
