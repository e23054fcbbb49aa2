import datetime
import json
import os

import pytest

import rulewright
from rulewright.server import create_app
from rulewright.server.decision_log import DecisionLog
from rulewright.server.refusals import RefusalError
from tests.support.serving import Client, problems

KB = rulewright.loads("input x: text goal y: boolean rule if [x = unknown] then y")


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_each_decision_has_a_line_with_its_inputs_result_and_version(tmp_path):
    log, case = tmp_path / "log.jsonl", {"x": "two\nlines \u2028"}
    client = Client(create_app(KB, log=log))
    results = [
        client.post("/decide", case).json(),
        *client.post("/decide-many", {"cases": [{}, case]}).json()["results"],
    ]
    client.post("/explain", {"case": case})
    client.post("/consult", {})
    client.post("/decide", {"z": 1})
    client.post("/consult", {"answers": case})
    found = lines(log)
    assert [line["operation"] for line in found] == ["decide", "decide-many", "decide-many", "explain", "consult"]
    assert [line["inputs"] for line in found] == [case, {}, case, case, case]
    assert [line["result"] for line in found] == [*results, results[0], results[0]]
    assert {line["version"] for line in found} == {KB.program.version}
    assert datetime.datetime.fromisoformat(found[0]["time"]).tzinfo == datetime.UTC
    assert os.name != "posix" or log.stat().st_mode & 0o077 == 0


def test_a_decision_that_cannot_be_logged_is_withheld_until_it_can(tmp_path, caplog):
    log = tmp_path / "log.jsonl"
    client = Client(create_app(KB, log=log))
    log.unlink()
    log.mkdir()
    for _ in range(2):
        response = client.post("/decide", {})
        assert "withheld" in problems(response, 503)[0]["message"]
        assert tmp_path.name not in response.text
    assert caplog.text.count("cannot be written") == 1
    log.rmdir()
    assert client.post("/decide", {}).json() == lines(log)[0]["result"]


def test_an_earlier_log_is_added_to_even_if_its_last_line_was_cut_short(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text('{"time": "20')
    Client(create_app(KB, log=log)).post("/decide", {"x": "a"})
    torn, whole = log.read_text().splitlines()
    assert (torn, json.loads(whole)["inputs"]) == ('{"time": "20', {"x": "a"})


def test_a_log_that_is_renamed_is_started_afresh(tmp_path):
    log, old = tmp_path / "log.jsonl", tmp_path / "old.jsonl"
    client = Client(create_app(KB, log=log))
    client.post("/decide", {"x": "a"})
    log.rename(old)
    log.touch()
    client.post("/decide", {"x": "b"})
    assert [[line["inputs"]["x"] for line in lines(path)] for path in (old, log)] == [["a"], ["b"]]


def test_a_full_disk_leaves_no_part_of_a_decision_that_was_withheld(tmp_path):
    resource, log = pytest.importorskip("resource"), tmp_path / "log.jsonl"
    client, limits = Client(create_app(KB, log=log)), resource.getrlimit(resource.RLIMIT_FSIZE)
    client.post("/decide", {"x": "a"})
    resource.setrlimit(resource.RLIMIT_FSIZE, (log.stat().st_size * 5 // 2, limits[1]))
    try:
        response = client.post("/decide-many", {"cases": [{"x": "b"}] * 3})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert response.status_code == 503
    client.post("/decide", {"x": "c"})
    assert [line["inputs"]["x"] for line in lines(log)] == ["a", "c"]


def test_taking_a_line_back_never_cuts_off_another_servers(tmp_path, monkeypatch):
    log, write = tmp_path / "log.jsonl", os.write
    ours = DecisionLog(log)

    def overtaken(file, data):
        write(file, b'{"time": "theirs"}\n')
        raise OSError

    with monkeypatch.context() as patch, pytest.raises(RefusalError):
        patch.setattr(os, "write", overtaken)
        ours.write(b'{"time": "ours"}\n')
    assert lines(log) == [{"time": "theirs"}]


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_stays_open_between_decisions(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    client = Client(create_app(KB, log=pipe))
    client.post("/decide", {"x": "a"})
    assert json.loads(os.read(reader, 9999))["inputs"] == {"x": "a"}
    with pytest.raises(BlockingIOError):
        os.read(reader, 1)
    os.close(reader)
    assert client.post("/decide", {}).status_code == 503


def test_a_file_that_cannot_be_the_log_is_refused_at_the_start(tmp_path):
    (tmp_path / "work.kb").write_text(KB.text)
    with pytest.raises(rulewright.FileError, match="not a decision log"):
        create_app(KB, log=tmp_path / "work.kb")
    with pytest.raises(rulewright.FileError, match="cannot be written"):
        create_app(KB, log=tmp_path / "nowhere" / "log.jsonl")
