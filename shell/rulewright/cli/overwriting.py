"""Writing a file without replacing anybody's work unasked."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from rulewright.cli.console import confirm, note
from rulewright.errors import FileError, Place, Problem
from rulewright.files import read_bytes, write_atomically


def ask_to_overwrite(path: Path, doubt: str = "already exists") -> None:
    """The doubt is worded to follow the file's name."""
    if not confirm(f"{path} {doubt}. Overwrite it?"):
        raise FileError(Problem(doubt, Place(str(path)), "choose another name, or pass --yes to overwrite it"))


def write_file(
    path: Path, data: bytes, yes: bool, doubt: str = "already exists", is_ours: Callable[[bytes], bool] | None = None
) -> None:
    """There is no need to ask if the file is empty, holds the same, or `is_ours` finds that it can be made again."""
    there = read_bytes(path) if path.is_file() else b""
    if there not in (b"", data) and not yes and not (is_ours and is_ours(there)):
        ask_to_overwrite(path, doubt)
    write_atomically(path, data, there)
    note(f"Wrote {path}.")
