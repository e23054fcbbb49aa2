"""Who may ask: whoever holds the token or, if there is none, programs on this machine and the server's own page."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address

from starlette.types import Scope

from rulewright.errors import Problem, RulewrightError
from rulewright.server.refusals import refusal

SHORTEST_TOKEN = 16
MAKE_TOKEN = 'make one with: python -c "import secrets; print(secrets.token_urlsafe())"'

Guard = Callable[[Scope, Mapping[bytes, bytes]], None]
"""Raises a refusal, or lets the request pass."""

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9.]+))(?::[0-9]{1,5})?")


@lru_cache(maxsize=64)
def is_loopback(name: str) -> bool:
    """No name is looked up, since whoever answers for a name can point it anywhere."""
    try:
        address = ip_address(name)
    except ValueError:
        return name.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


@lru_cache(maxsize=64)
def _is_loopback_host(header: bytes) -> bool:
    found = _HOST.fullmatch(header.decode("latin-1").lower())
    return found is not None and is_loopback(found[1] or found[2])


def local_only(scope: Scope, headers: Mapping[bytes, bytes]) -> None:
    """A foreign page shows in Origin, or in Host if its own name has been pointed at this machine."""
    host, origin, client = headers.get(b"host", b""), headers.get(b"origin"), scope.get("client")
    if not (_is_loopback_host(host) and client and is_loopback(client[0])):
        hint = "give it a token; create_app also takes guard=False, for a service that does its own checks"
        raise refusal(403, "this server answers only on its own machine, as localhost or 127.0.0.1", hint)
    is_foreign = origin is not None and origin not in (b"http://" + host, b"https://" + host)
    if is_foreign or headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site"):
        raise refusal(403, "this server does not answer the pages of other sites")


def bearer(token: str) -> Guard:
    if not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", token):
        message = f"a token is at least {SHORTEST_TOKEN} characters of ASCII, without spaces"
        raise RulewrightError(Problem(message, hint=MAKE_TOKEN))
    # Digests are compared, so that the time taken does not tell the token's length either.
    expected = sha256(token.encode()).digest()

    def guard(scope: Scope, headers: Mapping[bytes, bytes]) -> None:
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
        if not (compare_digest(sha256(given.strip()).digest(), expected) and scheme.lower() == b"bearer"):
            hint = "send the header Authorization: Bearer TOKEN"
            raise refusal(401, f"the token is {'wrong' if scheme else 'missing'}", hint, {"www-authenticate": "Bearer"})

    return guard


def anyone(scope: Scope, headers: Mapping[bytes, bytes]) -> None:
    """For what holds nothing of the knowledge base, and for a host service that does its own checks."""
