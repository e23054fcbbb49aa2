"""Work that runs away is really stopped, and holds up nobody else."""

import asyncio
import gc
import sys
import threading
import traceback
from contextlib import suppress

import pytest

import rulewright
from rulewright.server import Limits, create_app, workers
from rulewright.server.refusals import RefusalError
from tests.support.serving import Client, async_client, problems, wait_until

RUNAWAYS = {
    "production": (
        """relation n(v: integer) goal g: boolean
        rule spin when ?f is n(?v) and ?v > 0 do modify ?f(v: ?v + 1)""",
        [1],
    ),
    "recursion": (
        """relation n(v: integer) goal g: boolean rule if n(0) then g
        rule if n(?v) and ?v > 0 then n(?v + 1)""",
        [1],
    ),
    "one join": (
        """relation n(v: integer) goal g: boolean
        rule if n(?a) and n(?b) and n(?c) and n(?d) and ?a * ?b * ?c * ?d = 7 then g""",
        list(range(10, 900)),
    ),
}


def is_working():
    frames = sys._current_frames().values()
    return any(frame.f_code.co_name == "_work" for top in frames for frame, _ in traceback.walk_stack(top))


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(workers, "_QUICK_SECONDS", 0.02)
    monkeypatch.setattr(workers, "_TICK", 0.01)


@pytest.mark.parametrize("kind", RUNAWAYS)
def test_a_runaway_is_stopped_and_leaves_the_rules_whole(kind):
    text, rows = RUNAWAYS[kind]
    kb = rulewright.loads(text)
    client = Client(create_app(kb, limits=Limits(seconds=0.15)))
    assert "limit of 0.15 s" in problems(client.post("/decide", {"n": rows}))[0]["message"]
    wait_until(lambda: not is_working())
    assert gc.isenabled()
    assert kb.run({"n": [0]}).to_dict() == rulewright.loads(text).run({"n": [0]}).to_dict()


def test_work_that_fills_the_memory_is_stopped():
    text = "relation n(v: integer) relation p(a: integer, b: integer) rule if n(?a) and n(?b) then p(?a, ?b)"
    client = Client(create_app(rulewright.loads(text), limits=Limits(seconds=600, memory=10)))
    assert "10 MB" in problems(client.post("/decide", {"n": list(range(3000))}))[0]["message"]
    wait_until(lambda: not is_working())


def test_more_runaways_than_threads_hold_up_no_quick_request():
    text, rows = RUNAWAYS["one join"]
    app = create_app(rulewright.loads(text), limits=Limits(seconds=600, threads=2))

    async def contend():
        async with async_client(app) as client:
            runaways = [asyncio.create_task(client.post("/decide", json={"n": rows})) for _ in range(5)]
            while not is_working():
                await asyncio.sleep(0.01)
            workers._QUICK_SECONDS = 0.2
            # On a slow machine a quick request may be taken for a long one, and is then tried again.
            for _ in range(50):
                with suppress(TimeoutError):
                    quick = await asyncio.wait_for(client.post("/decide", json={"n": [1, 7]}), 3)
                    break
            assert quick.json()["goals"]["g"]["value"] is True
            assert not any(runaway.done() for runaway in runaways)
            app.state.workers.is_closing = True
            assert {response.status_code for response in await asyncio.gather(*runaways)} == {503}

    asyncio.run(contend())
    wait_until(lambda: not is_working())


def test_long_work_waits_its_turn_or_is_told_to_come_back():
    async def contend(seconds, count):
        pool, gate = workers.Workers(Limits(threads=4, seconds=seconds)), threading.Event()

        def work():
            while not gate.wait(0.005):
                pass
            return "done"

        jobs = asyncio.gather(*(pool.run(work) for _ in range(count)), return_exceptions=True)
        if seconds > 1:
            await asyncio.sleep(0.1)
            gate.set()
        return [own.status if isinstance(own, RefusalError) else own for own in await jobs]

    assert asyncio.run(contend(600, 3)) == ["done"] * 3
    assert set(asyncio.run(contend(0.5, 8))) == {422, 429}


def test_a_host_function_that_swallows_the_stop_is_stopped_again():
    ended = threading.Event()

    def work():
        try:
            with suppress(BaseException):
                while not ended.wait(0.005):
                    pass
            while not ended.wait(0.005):
                pass
        finally:
            ended.set()

    async def stop():
        with pytest.raises(RefusalError):
            await workers.Workers(Limits(seconds=0.3)).run(work)
        assert await asyncio.to_thread(ended.wait, 60)

    asyncio.run(stop())
