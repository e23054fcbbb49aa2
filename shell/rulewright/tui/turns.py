"""Keys take effect in the order in which they were typed, however fast they come and however slow their work is.

Textual passes a key on as soon as it arrives, while the one before may still be on its way up to a binding. So a letter
could overtake Backspace, and Enter could act on a list whose cursor had not yet moved.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Thread
from typing import Any, TypeVar, cast

from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.message import Message

from rulewright.tui.chrome import TopBar
from rulewright.tui.workspace import Workspace

_T = TypeVar("_T")

_DEEDS = events.Key, events.Paste, events.MouseDown, events.MouseUp
_MOST_ROUNDS = 10
"""Something that never rests, such as an animation, must not hold up the keyboard."""
_UNNOTICED = 0.2
"""In seconds."""
_GRACE = 2
"""The seconds that work in a thread is given to finish, once the user has quit. It may be writing a file."""


class _Threads(ThreadPoolExecutor):
    """Python waits for the standard pool's threads as it ends, which may be minutes after the user has quit."""

    def __init__(self) -> None:
        super().__init__()
        self._unfinished: set[Future[Any]] = set()

    def submit(self, work: Callable[..., _T], /, *arguments: Any, **keywords: Any) -> Future[_T]:
        future: Future[_T] = Future()

        def run() -> None:
            try:
                future.set_result(work(*arguments, **keywords))
            except BaseException as error:
                future.set_exception(error)

        future.set_running_or_notify_cancel()
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        Thread(target=run, daemon=True).start()
        return future

    def shutdown(self, *_: object, **__: object) -> None:
        wait(self._unfinished.copy(), _GRACE)


class TakingTurns(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self.typed_ahead: asyncio.Queue[events.Event] = asyncio.Queue()
        self.turn = asyncio.Lock()
        self.slow_jobs, self.busy_with = 0, ""
        self.awaited: asyncio.Future[Any] | None = None
        """The slow work that has the turn."""
        self.waiting_quit: Message | None = None
        self._admitted: events.Event | None = None

    def post_message(self, message: Message) -> bool:
        """Ctrl+Q is looked for here, since slow work may be holding up the application's own messages."""
        if message is self._admitted:
            self.waiting_quit = None if message is self.waiting_quit else self.waiting_quit
        elif isinstance(message, events.Key) and message.key == "ctrl+q" and not message.is_forwarded:
            if self.waiting_quit and self.busy_with:
                self.quit_at_once()
                return True
            self.waiting_quit = message
            if self.busy_with:
                TopBar.show_all(self)
        return super().post_message(message)

    def quit_at_once(self) -> None:
        self.exit()
        if self.awaited:
            self.awaited.cancel()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, _DEEDS) and not event.is_forwarded and event is not self._admitted:
            self.typed_ahead.put_nowait(event)
        else:
            await super().on_event(event)

    def on_load(self) -> None:
        asyncio.get_running_loop().set_default_executor(_Threads())
        self.run_worker(self._admit_keys(), group="keys")

    async def _admit_keys(self) -> None:
        while True:
            self._admitted = await self.typed_ahead.get()
            await self.settle()
            self.post_message(self._admitted)
            for node in (self, *self._route):
                await _caught_up(node)
            self.typed_ahead.task_done()

    async def settle(self) -> None:
        """Wait for what the last key set off: messages, a new screen, a change of focus, slow work."""
        for _ in range(_MOST_ROUNDS):
            while self.slow_jobs:  # One may lead straight to another.
                async with self.turn:
                    await asyncio.sleep(0)
            behind = [node for node in self._route if node.message_queue_size]
            if not behind:
                return
            for node in behind:
                await _caught_up(node)

    @property
    def _route(self) -> list[DOMNode]:
        """The way that a key goes, from the focus up to the application."""
        return (self.focused or self.screen).ancestors_with_self if self.screen_stack else []


async def _caught_up(node: DOMNode) -> None:
    """Until it has dealt with the messages that it has now, or has been removed."""
    done: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
    if node.is_attached and node.call_later(done.set_result, None):
        endings = [] if isinstance(node, App) else [node.task]
        await asyncio.wait([done, *endings], return_when=asyncio.FIRST_COMPLETED)


async def patiently(node: DOMNode, words: str, work: Callable[[], _T]) -> _T:
    """Do what may be slow in a thread. The top bar says so, and keys wait their turn."""
    app = cast("TakingTurns", node.app)

    def say(busy_with: str) -> None:
        app.busy_with = busy_with
        TopBar.show_all(app)

    app.slow_jobs += 1
    notice = asyncio.get_running_loop().call_later(_UNNOTICED, say, words)
    try:
        async with app.turn:
            if app._exit:
                raise asyncio.CancelledError
            app.awaited = asyncio.ensure_future(asyncio.to_thread(work))
            return cast("_T", await app.awaited)
    finally:
        app.slow_jobs -= 1
        notice.cancel()
        if app.busy_with and not app.slow_jobs:
            say("")


def is_busy(node: DOMNode) -> bool:
    return cast("TakingTurns", node.app).slow_jobs > 0


async def loaded(node: DOMNode, workspace: Workspace) -> None:
    """After this, the workspace's `knowledge` and `problems` are those of its text, and are had at once."""
    if workspace.is_stale:
        await patiently(node, "Loading", lambda: workspace.knowledge)
