"""The Browse screen: documents to search, judge and read, with soft links between them."""

from rulewright.tui.browse.screen import BrowseScreen

__all__ = ["BrowseScreen"]
