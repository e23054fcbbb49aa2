"""textual-serve behind a guard.

The page reaches the user's files as the terminal does. Other users of the computer can connect to a loopback port, and
so can any web page that the user opens. So every request must bring the secret that begins the address, name this
server as its host, and come from no other origin. The secret is not a cookie, since cookies go to every port.
"""

from __future__ import annotations

import asyncio
import os
import secrets
import shlex
import socket
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from weakref import WeakSet

from aiohttp import web
from aiohttp.typedefs import Handler
from textual_serve.app_service import AppService
from textual_serve.server import Server

from rulewright.errors import Problem, RulewrightError

_LOOPBACK = "127.0.0.1"
_FOCUS = """addEventListener("load", () => new MutationObserver((_, observer) => {
  observer.disconnect();
  document.querySelector("textarea").focus();
}).observe(document.body, {attributeFilter: ["class"]}));"""


class GuardedServer(Server):
    def __init__(self, command: Sequence[str], port: int) -> None:
        line = subprocess.list2cmdline(command) if os.name == "nt" else f"exec {shlex.join(command)}"
        super().__init__(line, _LOOPBACK, port, "Rulewright", templates_path=Path(__file__).parent)
        self._secret = secrets.token_urlsafe(24)
        self._pages: WeakSet[web.WebSocketResponse] = WeakSet()
        self.address = f"{self.public_url}/{self._secret}/"

    async def application(self) -> web.Application:
        app = web.Application(middlewares=[self._guard])
        inner = await self._make_app()
        inner.router.add_get("/focus.js", self._focus)
        app.add_subapp(f"/{self._secret}", inner)
        app.on_response_prepare.append(self._confine)
        return app

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        offered = request.raw_path.removeprefix("/").partition("/")[0].encode(errors="replace")
        # A browser always says where a websocket comes from.
        origin = request.headers.get("Origin", None if "Upgrade" in request.headers else self.public_url)
        is_own = f"http://{request.headers.get('Host')}" == self.public_url == origin
        if not (secrets.compare_digest(offered, self._secret.encode()) and is_own):
            raise web.HTTPForbidden(text="Use the whole address that Rulewright printed when it started.\n")
        return await handler(request)

    async def _focus(self, request: web.Request) -> web.Response:
        """Without this, the keyboard would do nothing until the page had been clicked."""
        return web.Response(text=_FOCUS, content_type="text/javascript")

    async def _process_messages(self, websocket: web.WebSocketResponse, app_service: AppService) -> None:
        self._pages.add(websocket)
        await super()._process_messages(websocket, app_service)

    async def on_shutdown(self, app: web.Application) -> None:
        """Closing a page's connection ends its workbench, which puts unsaved work by."""
        await asyncio.gather(*(page.close() for page in self._pages))

    async def _confine(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; connect-src ws{self.public_url.removeprefix('http')}; img-src 'self' data:; "
            "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
        )
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cache-Control"] = "no-store"

    async def on_startup(self, app: web.Application) -> None:
        """The library would print its banner, with an address that lacks the secret."""


def serve(command: Sequence[str], port: int, announce: Callable[[str], None]) -> None:
    """Run the command for each page that is opened, until interrupted."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise RulewrightError(Problem(f"port {port} cannot be used: {reason}", hint="leave out --port")) from None
    with listener:
        server = GuardedServer(command, listener.getsockname()[1])
        web.run_app(
            server.application(),
            sock=listener,
            print=lambda _: announce(server.address),
            access_log=None,
            shutdown_timeout=10,
            loop=asyncio.new_event_loop(),
        )
