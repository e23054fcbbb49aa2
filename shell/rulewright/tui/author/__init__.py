"""The screen on which rules are written."""

from rulewright.tui.author.screen import AuthorScreen

__all__ = ["AuthorScreen"]
