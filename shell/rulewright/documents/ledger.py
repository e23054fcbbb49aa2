"""The plain files in which what is learned about documents is kept, for a person to read and edit.

    rulewright query 1            the kind of file, and the version of its format
    ask "wing flutter"            a verb and its fields. Quotes are needed only around spaces and the like
    weight panel 0.41  ~3fa9      a learned line ends in a mark of its content, so that an edit is noticed

Learning changes only its own lines. Comments, and lines that a person wrote or edited, stay where they are.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from rulewright.documents.index.folder import LEARNED
from rulewright.errors import FileError, Place, Problem, SlipError, suggest
from rulewright.files import decode, read_bytes, write_atomically
from rulewright.language.spelling import quote, unquote

_LARGEST = 64 << 20
_BARE = r'[^\s"“”#~][^\s"“”]*'
_PIECE = re.compile(rf'\s*(?:("(?:[^"\\]|\\.)*")|[“”]([^“”]*)[“”]|({_BARE})|~(\w*)|(#.*)|(\S))')


@dataclass(frozen=True)
class Kind:
    name: str
    version: int
    usages: tuple[str, ...]
    """Each verb with its fields, like `weight WORD NUMBER`. Three dots after the last let it repeat."""
    preface: str

    @property
    def heading(self) -> str:
        return f"rulewright {self.name} {self.version}"


@dataclass(frozen=True, slots=True)
class Entry:
    """One line. A blank line or a comment has no verb."""

    verb: str
    fields: tuple[str, ...]
    place: Place
    mark: str = ""
    comment: str = ""

    @property
    def is_learned(self) -> bool:
        return self.mark == _mark(self.verb, self.fields)

    def number(self, at: int, least: float = -1e9, most: float = 1e9) -> float:
        try:
            value = float(self.fields[at].replace("\u2212", "-"))
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            hint = "use a point for decimals" if "," in self.fields[at] else ""
            raise self.mistake(f"{self.fields[at]} is not a number from {least:,.0f} to {most:,.0f}", hint, at)
        return value

    def mistake(self, message: str, hint: str = "", at: int | None = None) -> FileError:
        word = self.verb if at is None else self.fields[at]
        column = self.place.excerpt.find(word, 0 if at is None else len(self.verb))
        return FileError(Problem(message, replace(self.place, column=max(column, 0) + 1, width=len(word)), hint))


class Ledger:
    """Unless it must exist, a file that does not is read as an empty one."""

    def __init__(self, path: Path, kind: Kind, must_exist: bool = False) -> None:
        self.path, self._kind = path, kind
        self._saved = read_bytes(path, _LARGEST) if must_exist or path.exists() else b""
        text = decode(self._saved, str(path))
        if not text.strip():
            text = "\n".join([kind.heading, *(f"# {line}".rstrip() for line in kind.preface.splitlines()), "", ""])
        lines = text.removesuffix("\n").split("\n")
        self._lines = [_read(Place(str(path), at, excerpt=line.rstrip())) for at, line in enumerate(lines, 1)]
        self._check()

    def entries(self, *verbs: str) -> list[Entry]:
        return [line for line in self._lines if line.verb in verbs]

    def add(self, verb: str, *fields: str) -> None:
        self.replace([], verb, [fields])

    def replace(self, old: Sequence[Entry], verb: str, new: Iterable[Sequence[str]], marked: bool = False) -> None:
        """New lines take the place of the first old one, or else follow their like. Comments on old ones stay."""
        made = [self._line(verb, tuple(fields), marked) for fields in new]
        if len(old) == len(made) == 1:
            self._lines[self._lines.index(old[0])] = self._line(verb, made[0].fields, marked, old[0].comment)
            return
        gone = set(map(id, old))
        alike = [at + 1 for at, line in enumerate(self._lines) if line.verb == verb] or [len(self._lines)]
        cut = next((at for at, line in enumerate(self._lines) if id(line) in gone), alike[-1])
        rest = (
            self._line("", (), False, line.comment) if id(line) in gone else line
            for line in self._lines[cut:]
            if id(line) not in gone or line.comment
        )
        self._lines[cut:] = [*made, *rest]

    def renew(self, verb: str, new: Iterable[Sequence[str]]) -> None:
        """Replace the learned lines of this verb that nobody has edited."""
        self.replace([line for line in self.entries(verb) if line.is_learned], verb, new, marked=True)

    def save(self) -> None:
        """Refused if the file has changed since it was read."""
        data = "".join(f"{line.place.excerpt}\n" for line in self._lines).encode(errors="replace")
        if self.path.parent.name == LEARNED:
            try:
                self.path.parent.mkdir(exist_ok=True)
            except OSError as error:
                raise FileError(Problem(f"cannot be written: {error.strerror}", Place(str(self.path)))) from None
        write_atomically(self.path, data, self._saved)
        self._saved = data

    def _line(self, verb: str, fields: tuple[str, ...], marked: bool, comment: str = "") -> Entry:
        mark = _mark(verb, fields) if marked else ""
        words = " ".join(
            [verb, *(own if own.isprintable() and re.fullmatch(_BARE, own) else quote(own) for own in fields)]
        )
        text = "  ".join(filter(None, (words, f"~{mark}" * marked, comment)))
        return Entry(verb, fields, Place(str(self.path), excerpt=text), mark, comment)

    def _check(self) -> None:
        kind = self._kind
        heading, *entries = [line for line in self._lines if line.verb] or [self._lines[0]]
        if (heading.verb, *map(str.casefold, heading.fields[:1])) != ("rulewright", kind.name):
            raise heading.mistake(f"this is not a {kind.name} file", f"one begins with the line: {kind.heading}")
        if heading.fields[1:] != (str(kind.version),):
            raise heading.mistake(
                f"this is format {' '.join(heading.fields[1:]) or '?'}, and only format {kind.version} can be read",
                "a later Rulewright may have written it",
            )
        usages: Mapping[str, list[str]] = {usage.split()[0]: usage.split()[1:] for usage in kind.usages}
        problems: list[Problem] = []
        for entry in entries:
            if (usage := usages.get(entry.verb)) is None:
                problems += entry.mistake(f"no line begins with {entry.verb}", suggest(entry.verb, usages)).problems
            elif len(entry.fields) < len(usage) or (len(entry.fields) > len(usage) and not usage[-1].endswith("...")):
                hint = "put quotes around a field with spaces" * (len(entry.fields) > len(usage))
                problems += entry.mistake(f"expected {entry.verb} {' '.join(usage)}", hint).problems
        if problems:
            raise FileError(*problems[:20])


def _read(place: Place) -> Entry:
    words, mark, comment = [], "", ""
    for piece in _PIECE.finditer(place.excerpt):
        quoted, curled, bare, marked, remark, stray = piece.groups()
        if stray:
            raise FileError(Problem("this quote is not closed", replace(place, column=piece.start(6) + 1, width=1)))
        if marked is None and remark is None:
            try:
                words.append(unquote(quoted) if quoted else bare or curled)
            except SlipError as slip:
                raise FileError(slip.at(replace(place, column=piece.start(1) + 1, width=len(quoted)))) from None
        mark, comment = marked or mark, remark or comment
    return Entry(words[0].casefold() if words else "", tuple(words[1:]), place, mark, comment)


def _mark(verb: str, fields: Sequence[str]) -> str:
    return sha256("\0".join([verb, *fields]).encode(errors="replace")).hexdigest()[:4]
