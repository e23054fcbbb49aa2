"""The workbench's light and dark looks."""

from __future__ import annotations

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

DARK = Theme(
    "rulewright-dark", primary="#5ea1e8", secondary="#a995e8", accent="#e8b15e", success="#6cc68b", warning="#e3c05f",
    error="#ef7a80", foreground="#dde2ea", background="#15191f", surface="#1d232b", panel="#283039", dark=True,
    variables={"block-cursor-foreground": "#10141a", "footer-background": "#1d232b"},
)  # fmt: skip
LIGHT = Theme(
    "rulewright-light", primary="#1d5fae", secondary="#6b46b8", accent="#a85a00", success="#1a7a3c", warning="#8a6500",
    error="#bf2b36", foreground="#1f252d", background="#fbfaf7", surface="#f0eee8", panel="#e2dfd6", dark=False,
    variables={"block-cursor-foreground": "#ffffff", "footer-background": "#f0eee8"},
)  # fmt: skip


def named_colours(theme: Theme) -> TerminalTheme:
    """Makes the "green" and "red" of text that is shared with the command line those of the theme."""
    black, white = (theme.background, theme.foreground)[:: 1 if theme.dark else -1]
    cyan = "#5cc4cf" if theme.dark else "#0b7285"
    eight = (black, theme.error, theme.success, theme.warning, theme.primary, theme.secondary, cyan, white)
    background, foreground, *named = (Color.parse(str(own)).rgb for own in (theme.background, theme.foreground, *eight))
    return TerminalTheme(background, foreground, list(named))
