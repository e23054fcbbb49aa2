"""Hands a file to the user's own editor."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from tempfile import mkdtemp

from rulewright.errors import Problem, RulewrightError
from rulewright.files import write_atomically
from rulewright.knowledge.loader import read_source
from rulewright.tui.buffers import Buffer

_TAKE_A_LINE = ("vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "joe")


def editor_command() -> list[str]:
    named = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    try:
        command = [word.strip('"') for word in shlex.split(named or "", posix=os.name != "nt")]
    except ValueError:
        command = []
    command = command or [next(filter(shutil.which, ("nano", "vi", "notepad")), "vi")]
    if (program := shutil.which(command[0])) is None:
        raise RulewrightError(Problem(f"there is no editor called {command[0]}", hint="name yours in EDITOR"))
    return [program, *command[1:]]


def hand_off(command: list[str], buffer: Buffer, line: int) -> str | None:
    """A saved file is edited where it is. Unsaved work goes by way of a copy, and its new text is returned."""

    def run(path: Path) -> None:
        place = [f"+{line}"] * (Path(command[0]).stem in _TAKE_A_LINE)
        try:
            subprocess.run([*command, *place, path.absolute()], check=False)
        except OSError as error:
            raise RulewrightError(f"{command[0]} cannot be run: {error.strerror}") from None

    if buffer.path and buffer.path.is_file() and not (buffer.is_dirty or buffer.needs_name):
        run(buffer.path)
        return None
    copy = Path(mkdtemp(prefix="rulewright-")) / Path(buffer.name).name
    write_atomically(copy, buffer.text.encode())
    run(copy)
    text = read_source(copy)[0].text  # If this fails the copy is left, and the message says where.
    shutil.rmtree(copy.parent, ignore_errors=True)
    return text
