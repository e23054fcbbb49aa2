"""The ASGI app: its routes, and the way of a request through them."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.errors import Problem, RulewrightError
from rulewright.files import StrPath
from rulewright.knowledge.hosts import Functions
from rulewright.server import guard as guards
from rulewright.server.decision_log import DecisionLog, entries
from rulewright.server.limits import Limits
from rulewright.server.openapi import VERSION_HEADER, document
from rulewright.server.refusals import RefusalError, logger, refusal
from rulewright.server.reloading import Served, Watched
from rulewright.server.service import Operation, Service
from rulewright.server.workers import Workers

Headers = Mapping[bytes, bytes]

_OPERATIONS: dict[str, Operation] = {
    "decide": Service.decide,
    "decide-many": Service.decide_many,
    "explain": Service.explain,
    "consult": Service.consult,
}
_FORM = {
    "/": ("index.html", "text/html"),
    "/form.css": ("form.css", "text/css"),
    "/form.js": ("form.js", "text/javascript"),
    "/controls.js": ("controls.js", "text/javascript"),
    "/conclusions.js": ("conclusions.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}
_FORM_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}
_JSON = (b"content-type", b"application/json")
_VERSION = VERSION_HEADER.lower().encode()
_NOT_STORED = (b"cache-control", b"no-store")


@dataclass(frozen=True)
class _Endpoint:
    """Plain ASGI, since FastAPI's own reading and writing of JSON would cost more than most decisions do."""

    guard: guards.Guard
    served: Served
    answer: Callable[[Service, Scope, Headers, Receive], Awaitable[str]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        try:
            self.guard(scope, headers)
            service = self.served.current()
            status, text = 200, await self.answer(service, scope, headers, receive)
            extra = [(_VERSION, service.version.encode())]
        except Exception as error:
            if not isinstance(error, RefusalError):
                logger.exception("%s failed.", scope["path"])
            refused = error if isinstance(error, RefusalError) else refusal(500, "the server has failed")
            status, text = refused.status, refused.to_json()
            extra = [(name.encode(), value.encode()) for name, value in refused.headers.items()]
        # A reply to a POST is never cached, and each header costs as much as a small decision does.
        extra += (_JSON, (b"content-length", b"%d" % len(text)), *([] if scope["method"] == "POST" else [_NOT_STORED]))
        await send({"type": "http.response.start", "status": status, "headers": extra})
        await send({"type": "http.response.body", "body": text.encode("ascii")})


async def _body(headers: Headers, receive: Receive, most: int) -> bytes:
    # No page can send this type to another site without that site's leave.
    if headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
        raise refusal(415, "the body must be sent as JSON", "send the header Content-Type: application/json")
    stated = headers.get(b"content-length", b"")
    if not (stated.isdigit() and float(stated) > most):
        chunks, size = [], 0
        while size <= most:
            message = await receive()
            if message["type"] != "http.request":
                raise refusal(400, "the body was cut short")
            chunks.append(message.get("body", b""))
            size += len(chunks[-1])
            if size <= most and not message.get("more_body"):
                return b"".join(chunks)
    raise refusal(413, f"the body is larger than the limit of {most:,} bytes", "send it in several requests")


@dataclass(frozen=True)
class _Desk:
    """Answers the requests that have got past the guard."""

    served: Served
    workers: Workers
    log: DecisionLog | None
    has_token: bool

    async def operate(self, name: str, service: Service, scope: Scope, headers: Headers, receive: Receive) -> str:
        body = await _body(headers, receive, service.limits.body)
        if name == "decide" and service.is_brief(body):
            text, lines = self._work(name, service, body)
        else:
            text, lines = await self.workers.run(partial(self._work, name, service, body))
        if self.log and lines:
            self.log.write(lines)
        return text

    def _work(self, name: str, service: Service, body: bytes) -> tuple[str, bytes]:
        text, decisions = _OPERATIONS[name](service, body)
        return text, entries(name, service.version, decisions) if self.log else b""

    async def status(self, service: Service, *_: Any) -> str:
        problems = [fault.to_dict() for fault in self.served.faults]
        return json.dumps({"title": service.kb.title, "version": service.version, "problems": problems})

    async def schema(self, service: Service, scope: Scope, *_: Any) -> str:
        return json.dumps(document(service, self.has_token, scope.get("root_path", "")))


def _page(name: str, kind: str) -> Callable[[Request], Awaitable[Response]]:
    """The form holds nothing of the knowledge base, so it is not guarded. It is the form that asks for the token."""
    content = (Path(__file__).parent / "form" / name).read_bytes()

    async def page(request: Request) -> Response:
        return Response(content, headers=_FORM_HEADERS, media_type=kind)

    return page


async def _astray(request: Request, error: HTTPException) -> Response:
    hint = f"POST to {', '.join(f'/{name}' for name in _OPERATIONS)}; or GET /, /status, /openapi.json"
    text = refusal(error.status_code, error.detail.lower(), hint).to_json()
    return Response(text, error.status_code, error.headers, "application/json")


def create_app(
    kb: KnowledgeBase | StrPath,
    functions: Functions | None = None,
    *,
    token: str | None = None,
    guard: bool = True,
    reload: bool = True,
    log: StrPath | None = None,
    limits: Limits | None = None,
) -> FastAPI:
    """An ASGI app that serves a knowledge base, to run or to mount in another.

    A file, or a bundled name, is loaded with the `functions`, and loaded again when it changes. Without a `token` only
    this machine is answered, unless `guard` is False. `log` names a file to which each decision is appended.
    """
    limits = limits or Limits()
    check = guards.bearer(token) if token is not None else guards.local_only if guard else guards.anyone
    if isinstance(kb, KnowledgeBase):
        if functions:
            raise RulewrightError(Problem("this knowledge base is loaded already", hint="pass the functions to load"))
        served = Served(kb, limits)
    else:
        served = Watched(kb, functions, limits) if reload else Served(load(kb, functions), limits)
    desk = _Desk(served, Workers(limits), None if log is None else DecisionLog(log), token is not None)
    endpoint = partial(_Endpoint, check, served)
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers={404: _astray, 405: _astray},
        routes=[
            *(Route(f"/{name}", endpoint(partial(desk.operate, name)), methods=["POST"]) for name in _OPERATIONS),
            Route("/status", endpoint(desk.status), methods=["GET"]),
            Route("/openapi.json", endpoint(desk.schema), methods=["GET"]),
            *(Route(path, _page(*file)) for path, file in _FORM.items()),
        ],
    )
    app.openapi = lambda: document(served.current(), desk.has_token)  # type: ignore[method-assign]
    app.state.served, app.state.workers = served, desk.workers
    return app
