"""Files of text, Markdown, HTML and PDF, one document to a file."""

from __future__ import annotations

import gzip
import os
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from rulewright.documents.reading.document import Document
from rulewright.documents.reading.markup import declares_encoding, read_html, read_markdown
from rulewright.documents.reading.pdf import read_pdf
from rulewright.documents.reading.smart import is_smart
from rulewright.errors import FileError, Place, Problem, SlipError, listing
from rulewright.files import decode, read_bytes

LARGEST_FILE = 256 << 20

_KINDS = {
    **dict.fromkeys(("", ".txt", ".text", ".rst", ".log"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".pdf": "pdf",
}
_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".xls", ".ods", ".parquet")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
"""A terminal's, as in a log. Its end would join the next word."""
_MOST_ALIKE = 5

Earlier = Callable[[str], Document | None]
"""What is already known under an id."""


def files_under(
    folder: Path, left_out: Path | None, unread: Callable[[str, Problem], None]
) -> Iterator[tuple[str, Path]]:
    """Each file's id and path, in order. Hidden files are passed over, and so is the folder that is `left_out`."""

    def refuse(path: Path, message: str, hint: str = "") -> None:
        unread(file_id(path.relative_to(folder)), Problem(message, Place(str(path)), hint))

    for parent, folders, files in os.walk(
        folder, onerror=lambda error: refuse(Path(error.filename), f"cannot be read: {error.strerror}")
    ):
        folders[:] = sorted(own for own in folders if own[0] != "." and Path(parent, own).resolve() != left_out)
        for link in filter(Path.is_symlink, (Path(parent, own) for own in folders)):
            refuse(link, "is a link to a folder, and was not followed", "name it beside the others")
        for path in (Path(parent, own) for own in sorted(files) if own[0] != "."):
            if _suffix(path) in _TABLES:
                refuse(path, "is a table", "name it on its own to index its rows")
            elif not kind_of(path):
                refuse(path, "is not named as text, Markdown, HTML or PDF")
            elif not os.path.isfile(path):  # noqa: PTH113  Path.is_file raises where it has no permission.
                refuse(path, "is not a file that can be read")
            else:
                yield file_id(path.relative_to(folder)), path


def kind_of(path: Path) -> str:
    """Empty if it is no kind of document. The end of `Apache-2.0` or `minutes 3.5.2020` is not a suffix."""
    return "text" if _suffix(path)[1:].isdigit() else _KINDS.get(_suffix(path), "")


def _suffix(path: Path) -> str:
    """A compressed file goes by what it holds."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def summarised(unread: Iterable[Problem]) -> Iterator[str]:
    """Where many files have one reason, the first few are named, and the others are counted by their suffix."""
    alike: dict[str, list[Problem]] = {}
    for problem in unread:
        alike.setdefault(problem.message, []).append(problem)
    for problems in alike.values():
        yield from map(str, problems[:_MOST_ALIKE])
        rest = Counter(_suffix(Path(own.place.file)) or "with no suffix" for own in problems[_MOST_ALIKE:] if own.place)
        if rest:
            kinds = listing(f"{number:,} {suffix}" for suffix, number in rest.most_common())
            yield f"  and {rest.total():,} more like these: {kinds}"


def file_id(path: Path) -> str:
    """The same on every system, even for a name that is not UTF-8."""
    return normalize("NFC", os.fsencode(path.as_posix()).decode(errors="backslashreplace"))


def read_document(id_: str, path: Path, encoding: str | None, earlier: Earlier) -> Document:
    data, kind = read_bytes(path, LARGEST_FILE), kind_of(path)
    stamp = sha256(data + (encoding or "").encode()).hexdigest()[:32]
    if (known := earlier(id_)) and known.stamp == stamp:
        return known
    try:
        document = _parsed(id_, kind, _unpacked(data), str(path), encoding)
    except SlipError as slip:
        raise FileError(slip.at(Place(str(path)))) from None
    folder = "/".join(PurePosixPath(id_).parts[:-1])
    return replace(
        document, fields={"format": kind, **({"folder": folder} if folder else {}), **document.fields}, stamp=stamp
    )


def _unpacked(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        unpacked = gzip.GzipFile(fileobj=BytesIO(data)).read(LARGEST_FILE + 1)
    except (OSError, EOFError, zlib.error):
        raise SlipError("is compressed, and damaged") from None
    if len(unpacked) > LARGEST_FILE:
        raise SlipError(f"unpacks to more than the limit of {LARGEST_FILE >> 20} MB")
    return unpacked


def _parsed(id_: str, kind: str, data: bytes, name: str, encoding: str | None) -> Document:
    if kind == "pdf" or data.startswith(b"%PDF-"):
        return read_pdf(id_, data)
    if kind == "html" and not encoding and declares_encoding(data):
        return read_html(id_, data)
    text = decode(data, name, encoding)
    if kind == "text" and is_smart(text[:512]):
        raise SlipError("holds SMART records", "name it on its own to index them")
    if kind == "text":
        return Document(id_, _COLOUR.sub("", text).strip())
    return read_html(id_, text) if kind == "html" else read_markdown(id_, text)
