"""A line of JSON for each decision. A decision that cannot be logged is not given out."""

from __future__ import annotations

import json
import os
import stat
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from rulewright.errors import FileError, Place, Problem
from rulewright.files import StrPath
from rulewright.server.refusals import logger, refusal

_OPENING = b'{"time": '


def entries(operation: str, version: str, decisions: Sequence[tuple[Any, str]]) -> bytes:
    """Each decision is its inputs, and the JSON of its result."""
    second, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    head = f'"time": "{_spelt(second)}.{milliseconds:03}+00:00", "version": "{version}", "operation": "{operation}"'
    lines = [f'{{{head}, "inputs": {json.dumps(inputs)}, "result": {result}}}\n' for inputs, result in decisions]
    return "".join(lines).encode()


@lru_cache(1)
def _spelt(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))


class DecisionLog:
    def __init__(self, path: StrPath) -> None:
        self._path, self._is_failing = os.fspath(Path(path).absolute()), False
        try:
            if Path(path).is_file() and not _OPENING.startswith(self._read(0, len(_OPENING))):
                message = "already exists, and is not a decision log"
                raise FileError(Problem(message, Place(str(path)), "choose another name"))
            self._open()
        except OSError as error:
            raise FileError(Problem(f"cannot be written: {error.strerror}", Place(str(path)))) from None

    def _read(self, start: int, length: int) -> bytes:
        with Path(self._path).open("rb") as stream:
            stream.seek(start)
            return stream.read(length)

    def _open(self) -> None:
        # Cases are about people, so a new log is for its owner alone.
        self._file = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, stat.S_IRUSR | stat.S_IWUSR)
        self._close = weakref.finalize(self, os.close, self._file)
        self._opened, self._end = os.fstat(self._file), 0

    def _size(self) -> int:
        """Of the file that now has the name. Lines added to one that was deleted would vanish without an error."""
        try:
            named = os.stat(self._path)  # noqa: PTH116
            if os.path.samestat(named, self._opened):
                return named.st_size
        except FileNotFoundError:
            pass
        close_old = self._close
        self._open()
        close_old()
        return self._opened.st_size

    def _append(self, data: bytes) -> None:
        """All of the lines, or none."""
        start, written = self._size(), 0
        # A crash may have cut the last line short. It must not spoil the next one.
        if start not in (0, self._end) and stat.S_ISREG(self._opened.st_mode) and self._read(start - 1, 1) != b"\n":
            data = b"\n" + data
        try:
            while written < len(data):
                written += os.write(self._file, data[written:])
        except OSError:
            # If another process has added to the log meanwhile, its lines must stay.
            with suppress(OSError):
                if os.fstat(self._file).st_size == start + written:
                    os.ftruncate(self._file, start)
            raise
        self._end = start + written

    def write(self, data: bytes) -> None:
        try:
            self._append(data)
        except OSError as error:
            if not self._is_failing:
                logger.error(
                    "%s cannot be written: %s. Decisions are withheld until it can.", self._path, error.strerror
                )
            self._is_failing = True
            raise refusal(503, "the decision cannot be logged, so it is withheld", "try again later") from None
        if self._is_failing:
            logger.warning("%s can be written again.", self._path)
            self._is_failing = False
