"""Runs an app under uvicorn, on a socket that is opened first so that a failure can be put plainly."""

from __future__ import annotations

import asyncio
import errno
import logging
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from rulewright.errors import Problem, RulewrightError

_GRACE_SECONDS = 2
_HINTS = {
    errno.EADDRINUSE: "choose another with --port, or --port 0 for any that is free",
    errno.EACCES: "choose a port above 1023",
}


def listen(host: str, port: int) -> socket.socket:
    try:
        # Loopback is never left to a name server.
        name = "127.0.0.1" if host.lower() == "localhost" else host
        family, kind, protocol, _, address = socket.getaddrinfo(name, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = {errno.EADDRINUSE: "it is in use", errno.EACCES: "that is not permitted"}.get(number)
        message = f"cannot listen on port {port} of {host}: {cause or 'that is not an address of this machine'}"
        raise RulewrightError(Problem(message, hint=_HINTS.get(number, "check --host"))) from None
    # asyncio turns off Nagle's algorithm only where the protocol is stated. With it on, each reply waits 40 ms.
    return socket.socket(family, kind, protocol, listener.detach())


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)
        self._workers = getattr(app.state, "workers", None)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self._workers:
            self._workers.is_closing = True
        await super().shutdown(sockets)


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until Ctrl-C."""
    logging.getLogger("uvicorn.error").addFilter(_is_news)
    with suppress(KeyboardInterrupt):
        Server(app).run([listener])


def _is_news(record: logging.LogRecord) -> bool:
    """A client that is cut off when the server stops is no cause for a traceback."""
    is_cancelled = record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError)
    return not (is_cancelled or str(record.msg).startswith("Cancel "))
