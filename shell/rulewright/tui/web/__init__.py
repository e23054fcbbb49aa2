"""The workbench in a browser on this computer. It needs the extra called web."""

from rulewright.tui.web.server import serve

__all__ = ["serve"]
