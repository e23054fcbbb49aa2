import datetime
import json
import os

import pytest

import rulewright
from rulewright.server import create_app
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


def test_a_file_that_cannot_be_the_log_is_refused_at_the_start(tmp_path):
    (tmp_path / "work.kb").write_text(KB.text)
    with pytest.raises(rulewright.FileError, match="not a decision log"):
        create_app(KB, log=tmp_path / "work.kb")
    with pytest.raises(rulewright.FileError, match="cannot be written"):
        create_app(KB, log=tmp_path / "nowhere" / "log.jsonl")
