"""The editor as a process in a real terminal, which takes keys and shows what it draws."""

from __future__ import annotations

import os
import pty
import select
import subprocess
import sys
import termios
import time
from pathlib import Path

_PATIENCE = 60


class Terminal:
    def __init__(self, file: Path, size: tuple[int, int]) -> None:
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, size[::-1])
        private = {f"XDG_{kind}_HOME": str(file.parent / kind) for kind in ("STATE", "CACHE")}
        settings = os.environ | private | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        command = [sys.executable, "-m", "rulewright", "edit", str(file)]
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=settings)
        os.close(theirs)

    def press(self, keys: str, until: str) -> float:
        """The seconds until these words are drawn."""
        start, drawn = time.perf_counter(), b""
        os.write(self._ours, keys.encode())
        while until.encode() not in drawn:
            if time.perf_counter() - start > _PATIENCE:
                raise SystemExit(f"the screen never showed {until}")
            drawn += self._read(1)
        return time.perf_counter() - start

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)

    def _read(self, seconds: float) -> bytes:
        return os.read(self._ours, 1 << 16) if select.select([self._ours], [], [], seconds)[0] else b""

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._ours)
