import os

import pytest

from rulewright import FileError
from rulewright.files import decode, write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["x\n€\n", "Müller,é\n", "±§¶,×÷\n", "a\n" * 9000 + "é\n" + "a\n" * 9000], ids=len)
def test_usual_encodings_and_line_ends_give_the_same_text(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding), "file") == text


def test_utf_16_without_a_mark_is_refused_unless_named():
    data = "a,b\n".encode("utf-16-le")
    with pytest.raises(FileError, match="--encoding"):
        decode(data, "file")
    assert decode(data, "file", "utf-16-le") == "a,b\n"


@pytest.mark.parametrize(
    ("failure", "raised"), [(OSError(28, "No space left"), FileError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_an_interrupted_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch, failure, raised):
    def fail(descriptor):
        raise failure

    (tmp_path / "a.kb").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_atomically(tmp_path / "a.kb", b"new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.kb", "old")]


def test_writing_keeps_a_link_and_the_permissions(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o600)
    (tmp_path / "link").symlink_to("real")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
