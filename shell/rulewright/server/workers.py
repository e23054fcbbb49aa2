"""Runs requests on threads, and stops those that run away.

One join can be a single loop of any length, with no place in it at which to look at a clock. So work is stopped from
outside, by raising an exception in its thread. That is safe because a run changes nothing but its own memory.

Every request starts in the quick lane. One that lingers moves to the narrow slow lane or, if that is full, is stopped,
and starts again when there is room. So however many run away, they hold only a few threads.
"""

from __future__ import annotations

import asyncio
import ctypes
import gc
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, Generic, TypeVar

from rulewright.server.limits import Limits
from rulewright.server.refusals import RefusalError, refusal

_T = TypeVar("_T")

_QUICK_SECONDS = 0.25
_TICK = 0.05
_BLOCKS_IN_MEGABYTE = (1 << 20) // 100
"""Python counts its objects on every platform. A fact takes about 100 bytes, with its places in tables."""
_STUCK_THREADS = 32
"""A host function that is blocked outside Python cannot be stopped until it returns, so some threads are spare."""


class _Stop(BaseException):
    """Not an Exception, so that nothing takes it for a failure to be handled."""


class _Job(Generic[_T]):
    def __init__(self, pool: ThreadPoolExecutor, work: Callable[[], _T]) -> None:
        self._lock, self._thread, self._is_stopped = threading.Lock(), 0, False
        self.started = time.monotonic()
        self.future: asyncio.Future[Any] = asyncio.wrap_future(pool.submit(copy_context().run, self._run, work))

    def _run(self, work: Callable[[], _T]) -> _T | None:
        try:
            try:
                with self._lock:
                    if self._is_stopped:
                        return None
                    self._thread = threading.get_ident()
                return work()
            finally:
                self._thread = 0
                self._land()
        except _Stop:
            pass
        # What it built is held in cycles, and may be large.
        gc.collect(1)
        return None

    def _land(self) -> None:
        """A stop that is already on its way must strike here, and not in this thread's next job."""
        with self._lock:
            pass
        time.monotonic()

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            if thread := self._thread:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Stop))
        if not self.future.done():
            # Python drops an exception that strikes in a finaliser, and a host function may swallow one.
            self.future.add_done_callback(lambda future: future.cancelled() or future.exception())
            self.future.get_loop().call_later(_QUICK_SECONDS, self._insist)

    def _insist(self) -> None:
        if not self.future.done():
            self.stop()

    async def ends_within(self, seconds: float) -> bool:
        return bool((await asyncio.wait([self.future], timeout=seconds))[0])


class Workers:
    def __init__(self, limits: Limits) -> None:
        self._limits, self.is_closing = limits, False
        slow = max(1, limits.threads // 4)
        self._quick, self._slow = asyncio.Semaphore(limits.threads), asyncio.Semaphore(slow)
        self._pool = ThreadPoolExecutor(limits.threads + slow + _STUCK_THREADS, "rulewright")

    async def run(self, work: Callable[[], _T]) -> _T:
        job = None
        try:
            async with self._quick:
                self._refuse_if_closing()
                job = _Job(self._pool, work)
                is_done = await job.ends_within(min(_QUICK_SECONDS, self._limits.seconds))
            if not is_done:
                self._refuse_if_late(job)
                if must_wait := self._slow.locked():
                    job.stop()
                await self._enter_slow_lane()
                try:
                    job = _Job(self._pool, work) if must_wait else job
                    await self._watch(job)
                finally:
                    self._slow.release()
            result: _T = job.future.result()
            return result
        finally:
            if job and not job.future.done():
                job.stop()

    async def _enter_slow_lane(self) -> None:
        try:
            async with asyncio.timeout(2 * self._limits.seconds):
                await self._slow.acquire()
        except TimeoutError:
            wait = {"retry-after": f"{max(1, self._limits.seconds):.0f}"}
            raise refusal(429, "the server is busy with other long requests", "try again later", wait) from None

    async def _watch(self, job: _Job[_T]) -> None:
        most = sys.getallocatedblocks() + self._limits.memory * _BLOCKS_IN_MEGABYTE
        while not await job.ends_within(_TICK):
            self._refuse_if_closing()
            self._refuse_if_late(job)
            if sys.getallocatedblocks() > most:
                raise _too_much(f"about {self._limits.memory:,} MB of memory")

    def _refuse_if_late(self, job: _Job[_T]) -> None:
        if time.monotonic() - job.started >= self._limits.seconds:
            raise _too_much(f"{self._limits.seconds:g} s")

    def _refuse_if_closing(self) -> None:
        if self.is_closing:
            raise refusal(503, "the server is stopping")


def _too_much(limit: str) -> RefusalError:
    hint = "send fewer cases or facts; if there are few, the rules may run without end on them"
    return refusal(422, f"the work was stopped at the limit of {limit}", hint)
