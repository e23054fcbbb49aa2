"""Changes to the files. The tests poll by hand, so that nothing depends on timing."""

import gc
import threading

import pytest

from rulewright.server import create_app, reloading
from tests.support.serving import Client, problems, wait_until

MAIN = 'input x: integer\ngoal y: integer\ninclude "part.kb"\n'


def rule(value):
    return f"rule if x > 0 then y = {value}\n"


@pytest.fixture
def files(tmp_path):
    (tmp_path / "main.kb").write_text(MAIN)
    (tmp_path / "part.kb").write_text(rule(1))
    return tmp_path


@pytest.fixture
def client(files, monkeypatch):
    monkeypatch.setattr(reloading.Watched, "_watch", lambda self: setattr(self, "_process", 0))
    return Client(create_app(files / "main.kb"))


def answer(client, polls=3):
    for _ in range(polls):
        client.app.state.served.poll()
    return client.post("/decide", {"x": 1}).json()["goals"]["y"]["value"]


def test_an_included_file_that_is_saved_by_renaming_is_taken_up(client, files):
    before = client.get("/status").json()["version"]
    (files / "part.kb").rename(files / "part.kb~")
    assert answer(client) == 1
    (files / "draft").write_text(rule(2))
    (files / "draft").rename(files / "part.kb")
    assert answer(client) == 2
    status = client.get("/status").json()
    assert (status["version"] != before, status["problems"]) == (True, [])


def test_the_schema_and_the_checks_follow(client, files):
    assert problems(client.post("/decide", {"z": True}))
    (files / "main.kb").write_text(MAIN + "input z: boolean")
    answer(client)
    assert client.post("/decide", {"z": True}).status_code == 200
    assert "z" in client.get("/openapi.json").json()["components"]["schemas"]["Case"]["properties"]


def test_a_mistake_keeps_the_last_good_version_and_is_told_once(client, files, caplog):
    (files / "part.kb").write_text("rule if xx > 0 then y = 2")
    assert answer(client, polls=6) == 1
    status = client.get("/status")
    assert [problem["place"] for problem in status.json()["problems"]] == ["part.kb:1:9"]
    assert files.name not in status.text
    assert caplog.text.count(f"Still serving version {status.json()['version']}") == 1


def test_a_file_that_is_still_growing_is_left_alone(client, files):
    for text in ("rule if x > 0 then y = 2", "rule if x > 0 then y = 25", rule(250)):
        (files / "part.kb").write_text(text)
        assert answer(client, polls=1) == 1
    assert answer(client, polls=1) == 250


def test_a_file_that_changes_while_it_is_read_is_read_again(client, files, monkeypatch):
    def interrupted(*arguments, load=reloading.load):
        monkeypatch.setattr(reloading, "load", load)
        kb = load(*arguments)
        (files / "part.kb").write_text(rule(250))
        return kb

    monkeypatch.setattr(reloading, "load", interrupted)
    (files / "part.kb").write_text(rule(2))
    assert [answer(client, polls=1) for _ in range(4)] == [1, 1, 1, 250]


@pytest.mark.parametrize("name", ["main.kb", "part.kb"])
def test_a_file_that_is_left_empty_is_not_served(client, files, name):
    (files / name).write_text("")
    assert answer(client) == 1
    assert "half written" in client.get("/status").json()["problems"][0]["message"]


def test_a_file_that_is_included_before_it_exists_is_waited_for(client, files):
    (files / "part.kb").write_text('include # soon\n "later.kb"')
    assert answer(client) == 1
    (files / "later.kb").write_text(rule(3))
    assert answer(client) == 3


def test_it_watches_by_itself_until_the_app_is_dropped(files, monkeypatch):
    monkeypatch.setattr(reloading, "POLL_SECONDS", 0.01)
    others = set(threading.enumerate())
    client = Client(create_app(files / "main.kb"))
    (watcher,) = set(threading.enumerate()) - others
    (files / "part.kb").write_text(rule(22))
    wait_until(lambda own=client: answer(own, polls=0) == 22)
    del client
    wait_until(lambda: gc.collect() < 0 or not watcher.is_alive())
