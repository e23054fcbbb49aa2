import io
import json
import sys

import pytest

from rulewright.cli import interview
from rulewright.cli.main import main

RULES = 'input drink: {tea, "café"} input hot: boolean goal g: boolean rule if [drink = "café"] and hot then g\n'


def piped(monkeypatch, here, data, *flags):
    (here / "a.kb").write_text(RULES, encoding="utf-8")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
    with pytest.raises(SystemExit) as stopped:
        main(["consult", "a.kb", *flags])
    return stopped.value.code


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_answers_are_read_as_people_save_them(monkeypatch, here, capfd, encoding):
    assert piped(monkeypatch, here, "café\r\nyes\r\n".encode(encoding)) == 0
    assert "g = true" in capfd.readouterr().out


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"x" * ((16 << 20) + 1), "limit of 16 MB"), (b"\0\x81\n", "is not text")],
    ids=["long", "binary"],
)
def test_what_is_no_answer_is_refused(monkeypatch, here, capfd, data, cause):
    assert piped(monkeypatch, here, data) == 2
    assert cause in capfd.readouterr().err


def test_answers_are_saved_after_an_interruption(monkeypatch, here):
    lines = ["café"]

    def read(self):
        if not lines:
            raise KeyboardInterrupt
        return lines.pop()

    monkeypatch.setattr(interview.Interview, "_read", read)
    assert piped(monkeypatch, here, b"", "--save", "kept.json") != 0
    assert "café" in str(json.loads((here / "kept.json").read_bytes())["answers"])
