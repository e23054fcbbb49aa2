"""The Consult screen: one question at a time, with the conclusions and their reasons beside it."""

from rulewright.tui.consult.screen import ConsultScreen

__all__ = ["ConsultScreen"]
