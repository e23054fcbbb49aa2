"""Reading text, writing without ever leaving half a file, and the user's cache."""

from __future__ import annotations

import os
import sys
from hashlib import sha256
from pathlib import Path
from unicodedata import normalize

from rulewright.errors import FileError, Place, Problem, suggest

StrPath = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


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


def read_bytes(path: StrPath, limit: int | None = None) -> bytes:
    file = Path(path)
    try:
        with file.open("rb") as stream:
            data = stream.read(-1 if limit is None else limit + 1)
    except FileNotFoundError:
        others = [other.name for other in file.parent.glob("*") if other.suffix == file.suffix]
        raise _failure(path, "there is no such file", suggest(file.name, sorted(others))) from None
    except OSError as error:
        raise _failure(path, f"cannot be read: {error.strerror}") from None
    if limit is not None and len(data) > limit:
        raise _failure(path, f"is larger than the limit of {limit >> 20} MB")
    return data


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Text from UTF-8, UTF-16 or cp1252, unless another encoding is named. Lines end in a line feed."""
    if encoding:
        try:
            text = data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise _failure(name, f"cannot be read as {encoding}: {error}") from None
    else:
        from charset_normalizer import from_bytes

        # Rules and tables look like noise to the library, so only validity may decide.
        readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
        text = str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default="\0"))
    if "\0" in text:
        hint = "save it as UTF-8 text, or name a table's encoding with --encoding"
        raise _failure(name, "is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark", hint)
    return normalize("NFC", text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: StrPath, data: bytes, replacing: bytes | None = None) -> None:
    """Write the whole file or nothing. With `replacing`, refuse if the file no longer holds those bytes."""
    from secrets import token_hex

    try:
        if Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()):
            Path(path).write_bytes(data)  # A pipe or a device must not be swapped for a file.
            return
        file = Path(path).resolve()
        draft = file.with_name(f".{token_hex(6)}.rulewright")
        try:
            with draft.open("xb") as stream:
                if file.exists():
                    draft.chmod(file.stat().st_mode)
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if replacing is not None and file.exists() and file.read_bytes() != replacing:
                raise _failure(path, "has changed since it was read, so it was left alone", "save under another name")
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _failure(path, f"cannot be written: {error.strerror}") from None
