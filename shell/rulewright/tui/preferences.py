"""What the workbench remembers from one run to the next. Losing it does no harm, so no failure is reported."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Self

from platformdirs import user_state_path
from pydantic import BaseModel, ValidationError

from rulewright.errors import FileError
from rulewright.files import read_bytes, write_atomically

_MOST_RECENT = 8


def _file() -> Path:
    return user_state_path("rulewright") / "workbench.json"


class Preferences(BaseModel):
    dark: bool = True
    recent: list[Path] = []

    @classmethod
    def load(cls) -> Self:
        try:
            return cls.model_validate_json(read_bytes(_file(), 1 << 20))
        except (FileError, ValidationError):
            return cls()

    def store(self) -> None:
        with suppress(OSError, FileError, ValueError):
            _file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(_file(), self.model_dump_json(indent=2).encode())


def remember_look(dark: bool) -> None:
    Preferences.load().model_copy(update={"dark": dark}).store()


def remember_file(path: Path) -> None:
    preferences = Preferences.load()
    preferences.recent = list(dict.fromkeys([path.resolve(), *preferences.recent]))[:_MOST_RECENT]
    preferences.store()
