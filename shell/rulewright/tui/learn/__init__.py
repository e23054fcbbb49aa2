"""The Learn screen: from a table to rules that a person has gone through."""

from rulewright.tui.learn.screen import LearnScreen

__all__ = ["LearnScreen"]
