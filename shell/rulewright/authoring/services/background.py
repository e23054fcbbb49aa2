"""Runs slow work in a process of its own.

A thread would share the interpreter's lock with the keyboard, could not be stopped in the middle of a search, and
would meet the solver's objects in other threads, which it is not safe for.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from threading import Condition, Thread, Timer
from typing import IO, Any, NamedTuple

PATIENCE = 1.0
"""Seconds for which work that is no longer wanted may go on, since a new process takes a while to start."""


class Crash(NamedTuple):
    """Delivered in place of the results that will not come."""

    reason: str


class _Job(NamedTuple):
    work: Callable[..., Iterator[Any]]
    arguments: tuple[Any, ...]
    deliver: Callable[[Any], object]


class Background:
    """Only the latest job counts. The process is started when it is first needed."""

    def __init__(self, *shared: Any) -> None:
        """What is `shared` is sent once, and comes first among the arguments of every job."""
        self._shared, self._changed = shared, Condition()
        self._wanted: _Job | None = None
        self._running: _Job | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._thread: Thread | None = None
        self._is_closed = False

    def submit(self, work: Callable[..., Iterator[Any]], *arguments: Any, deliver: Callable[[Any], object]) -> None:
        """`work` is a module's own generator. `deliver` is called in another thread, with each thing that it yields."""
        with self._changed:
            self._wanted = _Job(work, arguments, deliver)
            if self._running is not None:
                timer = Timer(PATIENCE, self._abandon, [self._running])
                timer.daemon = True
                timer.start()
            if self._thread is None:
                self._thread = Thread(target=self._serve, daemon=True)
                self._thread.start()
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._is_closed, self._wanted = True, None
            if self._process is not None:
                self._process.kill()
            self._changed.notify()
        if self._thread is not None:
            self._thread.join()

    def _abandon(self, job: _Job) -> None:
        with self._changed:
            if self._running is job and self._process is not None:
                self._process.kill()

    def _serve(self) -> None:
        while job := self._next():
            try:
                self._run(job)
            except (OSError, EOFError, pickle.PickleError) as error:
                self._stop()
                if self._wanted is job:
                    job.deliver(Crash(str(error) if isinstance(error, OSError) else "its process was stopped"))
        self._stop()

    def _next(self) -> _Job | None:
        with self._changed:
            done, self._running = self._running, None
            if self._wanted is done:
                self._wanted = None
            self._changed.wait_for(lambda: self._wanted or self._is_closed)
            self._running = None if self._is_closed else self._wanted
            return self._running

    def _run(self, job: _Job) -> None:
        if self._process is None or self._process.poll() is not None:
            self._stop()
            self._start()
        assert self._process and self._process.stdin and self._process.stdout
        request: object = job[:2]
        while self._wanted is job:
            _send(self._process.stdin, request)
            results, request = pickle.load(self._process.stdout), None
            if not results:
                return
            if self._wanted is job:
                job.deliver(results[0])

    def _start(self) -> None:
        # -P keeps the current folder, which holds users' files, off the path of modules.
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert self._process.stdin
        _send(self._process.stdin, self._shared)

    def _stop(self) -> None:
        with self._changed:
            process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()
            process.wait()


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def _work(requests: IO[bytes], answers: IO[bytes]) -> None:
    """Each request starts a job, or asks for its next result. So it ends when whoever started it has gone."""
    shared, results = pickle.load(requests), iter(list[Any]())
    while True:
        if job := pickle.load(requests):
            results = job[0](*shared, *job[1])
        try:
            _send(answers, [next(results)])
        except StopIteration:
            _send(answers, [])
        except Exception as error:
            _send(answers, [Crash(f"{type(error).__name__}: {error}")])


if __name__ == "__main__":
    from rulewright.authoring.services import background  # So that a Crash is pickled under its proper name.

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)
    channel, sys.stdout = sys.stdout.buffer, sys.stderr
    background._work(sys.stdin.buffer, channel)
