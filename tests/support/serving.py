"""Talking to the server: in this process with no socket, or on a loopback port of the test's own."""

import asyncio
import threading
import time
from contextlib import contextmanager

import httpx

from rulewright.server.listening import Server, address_of, listen

TOKEN = "a-token-for-the-tests"

EVERY_TYPE = r"""
title "<img src=x onerror=alert(1)> & [b]old"
input `<b>ok?</b>`: boolean ask "<script>alert(1)</script>" help "Help & <i>more</i>"
input `__proto__`: {"<a>", "A a", "a_a", "é€"} ask "Which?"
input `plot size (ha)`: number 0..<100 unit "<ha>"
input `$ref`: integer
input `7`: date
input note: text
input code: symbol
input extras: many {roof {tiles, slate}, garden}
relation `a.b (c)`(`x+y`: integer 0..9, tag: symbol) ask "List them."
goal `<u>verdict</u>`: {"<yes>", no} default no
goal exact: integer
goal due: date
goal kinds: many {big, green} by max
rule `<r>` if `<b>ok?</b>` and [`__proto__` = "<a>"] and `plot size (ha)` > 1.25 and `$ref` > 0 and `7` > 2020-01-01
    and note has ("roses") and code = "007" and [extras = garden] and count(`a.b (c)`(_, _)) > 0
  then `<u>verdict</u>` = "<yes>" because "<em>all</em> holds"
rule if true then exact = `$ref`
rule if true then due = `7`
rule if [extras = garden] then kinds = {green} cf 0.6
"""


def async_client(app, address="http://localhost:8000", peer="127.0.0.1"):
    return httpx.AsyncClient(transport=httpx.ASGITransport(app, client=(peer, 50000)), base_url=address)


class Client:
    def __init__(self, app, **where):
        self.app, self._where = app, where

    def request(self, method, path, **options):
        async def send():
            async with async_client(self.app, **self._where) as client:
                return await client.request(method, path, **options)

        return asyncio.run(send())

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, json, **options):
        return self.request("POST", path, json=json, **options)

    def send(self, path, content):
        return self.request("POST", path, content=content, headers={"Content-Type": "application/json"})


def problems(response, status=422):
    assert response.status_code == status, response.text
    return response.json()["problems"]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def running(app):
    with listen("127.0.0.1", 0) as listener:
        server = Server(app)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join()
