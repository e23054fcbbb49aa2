"""Reading text, writing without ever leaving half a file, and the user's cache."""

from __future__ import annotations

import codecs
import io
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO, cast
from unicodedata import normalize

from rulewright.errors import FileError, Place, Problem, suggest

StrPath = str | os.PathLike[str]

_OTHER_ENCODINGS = ["utf_16", "cp1252"]


def bundled(folder: str) -> Path:
    """A folder that ships inside the wheel, and lies at the top of a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parents[1] / folder


def cache_file(kind: str, key: str) -> Path | None:
    """Where the compiled form of `key` belongs, or None if there is no cache to write to."""
    from platformdirs import user_cache_path

    folder = user_cache_path("rulewright") / sys.implementation.cache_tag
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    return folder / f"{kind}-{sha256(key.encode(errors='surrogatepass')).hexdigest()[:32]}"


def _failure(path: StrPath, message: str, hint: str = "") -> FileError:
    return FileError(Problem(message, Place(os.fspath(path)), hint))


def stale(path: StrPath, hint: str = "") -> FileError:
    return _failure(path, "has changed since it was read, so it was left alone", hint)


@contextmanager
def reading(path: StrPath) -> Iterator[BinaryIO]:
    file = Path(path)
    try:
        with file.open("rb") as stream:
            yield stream
    except FileNotFoundError:
        others = [other.name for other in file.parent.glob("*") if other.suffix == file.suffix]
        raise _failure(path, "there is no such file", suggest(file.name, sorted(others))) from None
    except OSError as error:
        raise _failure(path, f"cannot be read: {error.strerror}") from None


def read_bytes(path: StrPath, limit: int | None = None) -> bytes:
    with reading(path) as stream:
        data = stream.read(-1 if limit is None else limit + 1)
    if limit is not None and len(data) > limit:
        raise _failure(path, f"is larger than the limit of {limit >> 20} MB")
    return data


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Text from UTF-8, UTF-16 or cp1252, unless another encoding is named. Lines end in a line feed."""
    return "".join(_decoded(io.BytesIO(data), name, encoding, len(data) + 4))


def read_text(path: StrPath, name: str, encoding: str | None, size: int) -> Iterator[str]:
    """The text that `decode` would give, in pieces of about `size` bytes."""
    with reading(path) as stream:
        yield from _decoded(stream, name, encoding, size)


def _decoded(stream: BinaryIO, name: str, named: str | None, size: int) -> Iterator[str]:
    hint = "save it as UTF-8 text, or name a table's encoding with --encoding"
    not_text = _failure(name, "is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark", hint)
    held, mark = "", "\ufeff"
    try:
        encoding = _codec(stream, named) if named else _detected(stream)
        if encoding is None:
            raise not_text
        stream.seek(0)
        for piece in codecs.iterdecode(iter(lambda: stream.read(size), b""), encoding):
            if "\0" in piece:
                raise not_text
            # What follows may finish a line end, or add an accent, but it cannot reach back past an ASCII character.
            piece, mark = (held + piece).removeprefix(mark), ""
            cut = _last_ascii(piece)
            yield _normal(piece[:cut])
            held = piece[cut:]
    except (LookupError, UnicodeError) as error:
        cause = error.reason if isinstance(error, UnicodeDecodeError) else error
        raise (_failure(name, f"cannot be read as {named}: {cause}") if named else not_text) from None
    yield _normal(held)


def _last_ascii(text: str) -> int:
    at = next((at for at in range(len(text) - 1, 0, -1) if text[at].isascii()), 0)
    return at - 1 if at and text[at - 1 : at + 1] == "\r\n" else at


def _normal(text: str) -> str:
    text = normalize("NFC", text)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _codec(stream: BinaryIO, named: str) -> str:
    b"    ".decode(named, "ignore")  # Refuses codecs that do not give text.
    name = codecs.lookup(named).name
    is_unmarked = not stream.read(4).lstrip(b"\0").startswith((codecs.BOM_LE, codecs.BOM_BE))
    return f"{name}-le" if name in ("utf-16", "utf-32") and is_unmarked else name


def _detected(stream: BinaryIO) -> str | None:
    """Only a passage that is not UTF-8 can call for another encoding, so the first of those decides."""
    try:
        deque(codecs.iterdecode(iter(lambda: stream.read(1 << 20), b""), "utf_8"), 0)
        return "utf_8"
    except UnicodeDecodeError as error:
        passage = error.object + stream.readline(1 << 20)
        passage += stream.read(len(passage) % 2)
    from charset_normalizer import from_bytes

    # Rules and tables look like noise to the library, so only validity may decide.
    readings = from_bytes(passage, cp_isolation=_OTHER_ENCODINGS, threshold=100, preemptive_behaviour=False)
    return min((found.encoding for found in readings), key=_OTHER_ENCODINGS.index, default=None)


def write_atomically(path: StrPath, data: bytes, replacing: bytes | None = None) -> None:
    """Write the whole file or nothing. With `replacing`, refuse if the file no longer holds those bytes."""
    with drafting(path, replacing) as stream:
        stream.write(data)


@contextmanager
def drafting(path: StrPath, replacing: bytes | None = None) -> Iterator[BinaryIO]:
    """A draft, which takes the file's place if the block ends well, and otherwise leaves no trace."""
    from secrets import token_hex

    try:
        if is_device(path):
            # A pipe or a device must not be swapped for a file.
            with Path(path).open("wb") as device, held_back(device) as stream:
                yield stream
            return
        file = Path(path).resolve()
        draft = file.with_name(f".{token_hex(6)}.rulewright")
        try:
            with draft.open("xb") as stream:
                if file.exists():
                    draft.chmod(file.stat().st_mode)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if replacing is not None and file.exists() and file.read_bytes() != replacing:
                raise stale(path, "save under another name")
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _failure(path, f"cannot be written: {error.strerror or error}") from None


def is_device(path: StrPath) -> bool:
    return Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir())


@contextmanager
def held_back(target: BinaryIO) -> Iterator[BinaryIO]:
    """A draft of what cannot be taken back once it is written. It is passed on if the block ends well."""
    from shutil import copyfileobj
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(1 << 24) as draft:
        with temporary_space():
            yield cast("BinaryIO", draft)
            draft.seek(0)
        copyfileobj(draft, target)


@contextmanager
def temporary_space() -> Iterator[None]:
    """For work whose only writing is to temporary files."""
    from tempfile import gettempdir

    try:
        yield
    except OSError as error:
        hint = "make room there, or name another folder for temporary files in TMPDIR"
        raise _failure(gettempdir(), f"cannot be written: {error.strerror or error}", hint) from None
