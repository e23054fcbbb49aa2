"""Reading text, writing without ever leaving half a file, and the user's cache."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import filterfalse
from pathlib import Path
from typing import BinaryIO, cast
from unicodedata import normalize

from rulewright.errors import FileError, Place, Problem, suggest

StrPath = str | os.PathLike[str]

LARGEST_FILE = 4 << 30
"""Of any file that is read whole, where its format has no lower limit."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_PIECE = 1 << 20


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


def read_bytes(path: StrPath, limit: int = LARGEST_FILE) -> bytes:
    with reading(path) as stream:
        if os.fstat(stream.fileno()).st_size > limit:
            raise _too_large(path, limit)
        return read_whole(stream, path, limit)


def read_whole(stream: BinaryIO, name: StrPath, limit: int = LARGEST_FILE) -> bytes:
    """All that is left of a stream. It is read in pieces, since one large read reserves all the room it may need."""
    data = io.BytesIO()
    while data.write(stream.read(_PIECE)):
        if data.tell() > limit:
            raise _too_large(name, limit)
    return data.getvalue()


def _too_large(path: StrPath, limit: int) -> FileError:
    return _failure(path, f"is larger than the limit of {limit >> 20:,} MB")


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Text from UTF-8, UTF-16 or cp1252, unless another encoding is named. Lines end in a line feed."""
    return "".join(_decoded(io.BytesIO(data), name, encoding, -1))


def read_text(path: StrPath, name: str, encoding: str | None, size: int) -> Iterator[str]:
    """The text that `decode` would give, in pieces of whole lines and about `size` characters."""
    with reading(path) as stream:
        yield from _decoded(stream, name, encoding, size)


def encoding_of(stream: BinaryIO) -> str:
    """The first of the usual encodings that can read the first line that is not ASCII. It keeps any mark."""
    line = next(filterfalse(bytes.isascii, stream), None)
    if line is None:
        return _ENCODINGS[0]
    from charset_normalizer import from_bytes

    if line[0] >= 0xFE:  # In UTF-16 the line may have been cut in the middle of a character.
        line += stream.read(len(line) % 2)
    # Rules and tables look like noise to the library, so only validity may decide.
    readings = from_bytes(line, 1, 8, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    encoding = min((found.encoding for found in readings), key=_ENCODINGS.index, default=_ENCODINGS[0])
    return encoding if encoding != "utf_16" else "utf_16_le" if line[0] == 0xFF else "utf_16_be"


def _decoded(stream: BinaryIO, name: str, named: str | None, size: int) -> Iterator[str]:
    hint = "save it as UTF-8 text, or name a table's encoding with --encoding"
    not_text = _failure(name, "is not text wholly in UTF-8, Windows-1252, or UTF-16 with a byte-order mark", hint)
    try:
        encoding = named or encoding_of(stream)
        stream.seek(0)
        with io.TextIOWrapper(stream, encoding) as text:
            mark = "\ufeff"
            # A piece runs on to the end of its line, so that no accent is parted from its letter.
            while piece := text.read(size) + text.readline(_PIECE):
                if "\0" in piece:
                    raise not_text
                yield normalize("NFC", piece.removeprefix(mark))
                mark = ""
    except (LookupError, UnicodeError) as error:
        cause = error.reason if isinstance(error, UnicodeDecodeError) else error
        hint = "with no byte-order mark, the name must give the order, as in utf-16-le" * ("BOM" in str(cause))
        raise (_failure(name, f"cannot be read as {named}: {cause}", hint) if named else not_text) from None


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
        # Replacing a file needs leave only from its folder, and would pass over its being read-only.
        if file.is_file() and not os.access(file, os.W_OK):
            raise _failure(path, "is read-only, so it was left alone", "save under another name")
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
