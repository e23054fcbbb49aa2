"""What long work needs: a progress bar, and a tidy end if it is stopped."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from rulewright.cli.console import console

_PATIENCE = 0.5
"""Seconds of work before a progress bar is worth showing."""


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """It pulses until it is first told how much is done, and shows only on a terminal."""
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:-1], TimeElapsedColumn())
    with Progress(*columns, console=console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Takes the share that is done. A bar shows on a terminal, once the work has proved to be long."""
    bars: list[Callable[[int, int], None]] = []

    def show() -> None:
        bars.append(stack.enter_context(progress_bar(title)))

    def report(share: float) -> None:
        for bar in bars:
            bar(int(1000 * share), 1000)

    with ExitStack() as stack:
        timer = threading.Timer(_PATIENCE, show if sys.stderr.isatty() else lambda: None)
        timer.start()
        try:
            yield report
        finally:
            timer.cancel()
            timer.join()


@contextmanager
def tidy_exit() -> Iterator[None]:
    """Being told to stop, or losing the terminal, unwinds as Ctrl-C does, so that no draft is left behind."""
    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ():
            if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, lambda own, _: sys.exit(128 + own)))
        yield
