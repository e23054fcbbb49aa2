"""A line of JSON for each decision. A decision that cannot be logged is not given out."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rulewright.errors import FileError, Place, Problem
from rulewright.files import StrPath
from rulewright.server.refusals import logger, refusal

_OPENING = b'{"time": '


def entries(operation: str, version: str, decisions: Sequence[tuple[Any, str]]) -> bytes:
    head = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "version": version, "operation": operation}
    lines = (f'{json.dumps(head | {"inputs": inputs})[:-1]}, "result": {result}}}\n' for inputs, result in decisions)
    return "".join(lines).encode()


class DecisionLog:
    def __init__(self, path: StrPath) -> None:
        self._path, self._is_failing = Path(path).absolute(), False
        try:
            if self._path.is_file():
                with self._path.open("rb") as stream:
                    if not _OPENING.startswith(stream.read(len(_OPENING))):
                        message = "already exists, and is not a decision log"
                        raise FileError(Problem(message, Place(str(path)), "choose another name"))
            self._append(b"")
        except OSError as error:
            raise FileError(Problem(f"cannot be written: {error.strerror}", Place(str(path)))) from None

    def _append(self, data: bytes) -> None:
        """The file is opened each time. If it were kept open and then deleted, lines would vanish without an error."""
        # A pipe is not opened for reading too, or it would never be seen to have lost its reader.
        is_file = self._path.is_file()
        with open(self._path, "ab+" if is_file else "ab", buffering=0, opener=_private) as stream:
            if is_file and data and stream.seek(0, os.SEEK_END):
                # A full disk or a crash may have cut the last line short. It must not spoil the next one.
                stream.seek(-1, os.SEEK_END)
                data = data if stream.read(1) == b"\n" else b"\n" + data
            while data:
                data = data[stream.write(data) :]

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


def _private(path: str, flags: int) -> int:
    """Cases are about people, so a new log is for its owner alone."""
    return os.open(path, flags, stat.S_IRUSR | stat.S_IWUSR)
