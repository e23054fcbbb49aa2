"""Starts the workbench, in this terminal or behind a web page."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from rulewright.extras import require

if TYPE_CHECKING:
    from rulewright.api.browsing import Browser
    from rulewright.api.consultation import Consultation
    from rulewright.tui.app import Workbench

_F = TypeVar("_F", bound=Callable[..., Any])

ARGUMENTS = "rulewright.arguments"
"""Where click's context keeps the command line, which is run once more for each page that is opened."""
_SERVED = "RULEWRIGHT_SERVED"


def web(command: _F) -> _F:
    port = click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="For --web. Default: any free one.")
    return click.option("--web", is_flag=True, help="Show it in a browser on this computer.")(port(command))


def refuse_lone_port(web: bool, port: int | None) -> None:
    if port is not None and not web:
        raise click.UsageError("--port goes with --web")


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def run(
    kb: str | None, consultation: Consultation | None, web: bool, port: int | None, browser: Browser | None = None
) -> Consultation | None:
    """Gives the consultation as the user left it."""
    if web and not os.environ.pop(_SERVED, None):
        require("web", "--web")
        from rulewright.tui.web import serve

        arguments = click.get_current_context().meta[ARGUMENTS]
        # -P keeps the modules of the user's folder from standing in for Python's own.
        os.environ[_SERVED] = "1"
        try:
            serve([sys.executable, "-P", "-m", "rulewright", *arguments], port or 0, _announce)
        finally:
            del os.environ[_SERVED]
        return None
    from rulewright.tui.app import Workbench
    from rulewright.tui.workspace import Workspace

    app = Workbench(None if kb is None else Workspace(kb), consultation=consultation, browser=browser)
    show(app)
    return app.consultation


def show(app: Workbench) -> None:
    """A terminal that is closed, or a request to end, costs none of what was typed."""

    def end(number: int, frame: object) -> None:
        if app.workspace is not None:
            app.workspace.keep_draft()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for name in ("SIGHUP", "SIGTERM"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), end)
    app.run()
    if app.return_code:
        sys.exit(app.return_code)


def _announce(address: str) -> None:
    click.echo(address)
    click.echo("Open this address in a browser. Keep it to yourself: it reaches your files. Ctrl+C stops.", err=True)
