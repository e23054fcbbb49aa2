import json

import pytest

MESSY, TIDY = "input a:boolean # café\n\n\nlet b=a\n", "input a: boolean  # café\n\nlet b = a\n"


def test_check_and_diff_change_nothing(cli, here):
    (here / "a.kb").write_text(MESSY, encoding="utf-8")
    assert cli("fmt", "--check", "a.kb")[:2] == (1, "a.kb would be reformatted\n")
    status, shown, _ = cli("fmt", "--diff", "a.kb")
    assert (status, "-let b=a\n+let b = a\n" in shown) == (0, True)
    assert json.loads(cli("fmt", "--check", "--json", "a.kb", "loan")[1]) == {
        "changed": ["a.kb"], "unchanged": ["loan"], "errors": [],
    }  # fmt: skip
    assert (here / "a.kb").read_text(encoding="utf-8") == MESSY


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_encoding_and_line_ends_are_kept(cli, here, encoding, end):
    (here / "a.kb").write_bytes(MESSY.replace("\n", end).encode(encoding))
    assert cli("fmt", "a.kb")[0] == 0
    assert (here / "a.kb").read_bytes() == TIDY.replace("\n", end).encode(encoding)
    assert cli("fmt", "--check", "a.kb")[0] == 0


def test_a_folder_is_formatted_but_for_a_file_with_a_syntax_error(cli, here):
    (here / "rules/more").mkdir(parents=True)
    (here / "rules/bad.kb").write_text("input  a boolean")
    (here / "rules/more/good.kb").write_text(MESSY, encoding="utf-8")
    status, _, messages = cli("fmt", "rules")
    assert (status, "bad.kb:1:10" in messages) == (2, True)
    assert (here / "rules/bad.kb").read_text() == "input  a boolean"
    assert (here / "rules/more/good.kb").read_text(encoding="utf-8") == TIDY


def test_standard_input(cli):
    assert cli("fmt", "-", typed=MESSY) == (0, TIDY, "")
    assert cli("fmt", "--check", "-", typed=MESSY)[0] == 1
    assert cli("fmt", "-", typed="input a")[:2] == (2, "")
