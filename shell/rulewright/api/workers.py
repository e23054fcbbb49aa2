"""Where batches are decided: here and now, on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import os
import pickle
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

from rulewright.errors import Problem, RulewrightError

if TYPE_CHECKING:
    from concurrent.futures import Executor

MOST_THREADS, MOST_PROCESSES = 8, 6
"""Each holds a batch, and a process its own Python too. Polars spreads each thread's work over further cores."""

Job = Callable[..., Any]
_UNPACKING = Lock()


class Workers(NamedTuple):
    """`start` sets the job going on some arguments, and gives a function that waits for its result."""

    start: Callable[..., Callable[[], Any]]
    at_once: int


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def alone(job: Job) -> Iterator[Workers]:
    yield Workers(partial(partial, job), 1)


@contextmanager
def threads(job: Job) -> Iterator[Workers]:
    """For work on whole columns, which numpy and Polars do without holding the interpreter."""
    from concurrent.futures import ThreadPoolExecutor

    count = min(cores(), MOST_THREADS)
    with _closing(ThreadPoolExecutor(count)) as pool:
        yield Workers(lambda *arguments: pool.submit(job, *arguments).result, count)


@contextmanager
def processes(job: Job) -> Iterator[Workers]:
    """For work that goes row by row."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    count, parcel = min(cores(), MOST_PROCESSES), pickle.dumps(job)
    pool = ProcessPoolExecutor(count, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        with _closing(pool):
            yield Workers(lambda *given: pool.submit(call_packed, parcel, pickle.dumps(given)).result, count)
    except BrokenExecutor:
        raise RulewrightError(Problem("a worker process was killed", hint="it may have run out of memory")) from None


@contextmanager
def _closing(pool: Executor) -> Iterator[Executor]:
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def call_packed(parcel: bytes, arguments: bytes) -> Any:
    return unpacked(parcel)(*pickle.loads(arguments))


def unpacked(parcel: bytes) -> Any:
    """What was sent to a worker. Its knowledge base is compiled once, however many threads and tasks need it."""
    with _UNPACKING:
        return _unpacked(parcel)


_unpacked = lru_cache(4)(pickle.loads)
