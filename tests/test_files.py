import os

import pytest

from rulewright import FileError
from rulewright.files import decode, read_bytes, read_text, write_atomically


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


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (tmp_path / "a.kb").write_text("old")
    (tmp_path / "a.kb").chmod(0o444)
    # The superuser may write to anything, so the permission is read from the file's mode.
    monkeypatch.setattr(os, "access", lambda path, _: bool(path.stat().st_mode & 0o200))
    with pytest.raises(FileError, match="read-only"):
        write_atomically(tmp_path / "a.kb", b"new")
    assert (tmp_path / "a.kb").read_text() == "old"


@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_pieces_part_neither_a_line_end_nor_an_accent(tmp_path, size):
    (tmp_path / "a").write_bytes("\ufeffe\u0301e\u0301\r\n\r\nA\u030a\r".encode())
    assert "".join(read_text(tmp_path / "a", "a", None, size)) == "éé\n\nÅ\n"


def test_a_file_or_a_stream_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(bytes((1 << 20) + 1))
    assert len(read_bytes(tmp_path / "a", (1 << 20) + 1)) == (1 << 20) + 1
    for path in (tmp_path / "a", "/dev/zero"):
        with pytest.raises(FileError, match="limit of 1 MB"):
            read_bytes(path, 1 << 20)


def test_utf_8_with_a_line_in_another_encoding_is_refused_and_not_garbled():
    with pytest.raises(FileError, match="wholly in UTF-8"):
        decode("Müller\n".encode() + "Renée\n".encode("cp1252"), "file")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["Ċ上\n", "\n", "𝐊😊 x\nb", "a" * 5000])
def test_utf_16_whose_first_line_holds_the_byte_of_a_line_feed(text, encoding):
    assert decode(f"\ufeff{text}".encode(encoding), "file") == text
