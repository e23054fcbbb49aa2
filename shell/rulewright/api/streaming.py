"""Decides the rows of files of any size, a batch at a time, with the very results of deciding each file whole."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

import polars as pl

from rulewright.api import workers as w
from rulewright.api.deciding import Decided, Job
from rulewright.errors import CaseError, Problem, RulewrightError, listing
from rulewright.files import StrPath, is_device, reading, temporary_space
from rulewright.tables.batches import Size, Source, open_source
from rulewright.tables.survey import Canvass, Survey, Tally
from rulewright.tables.table import name_of
from rulewright.tables.writing import common_columns

CELLS, TEXT = 1 << 24, 1 << 24
"""What is shared out among the batches in hand."""
SMALL = 1 << 18
"""Files of fewer bytes than this, all told, are done sooner than workers could be started."""
_ROWS_ONE_BY_ONE = 5000

Hire = Callable[[Job], AbstractContextManager[w.Workers]]
Progress = Callable[[float], None]


class Streamed(NamedTuple):
    rows: int
    notes: list[str]


def stream_cases(
    job: Job,
    paths: Sequence[StrPath],
    draft: BinaryIO,
    hire: Hire | None = None,
    progress: Progress | None = None,
    size: Size | None = None,
) -> Streamed:
    """Writes the results of all the files to the draft, which is started afresh if a late row calls for it."""
    if job.key and len(paths) > 1:
        raise CaseError(Problem("--key goes with one table of cases", hint="run each file with its own facts"))
    with ExitStack() as stack:
        files = [_File(_rereadable(path, stack), name_of(path)) for path in paths]
        workers = stack.enter_context((hire or _local(job, sum(file.length for file in files)))(job))
        run = _Run(job, files, workers, None if job.key else size or _size(job), progress or (lambda _: None))
        while True:
            try:
                job.format.join(run.pieces(), draft)
                return Streamed(sum(file.outcome.rows for file in files), _notes(files))
            except _StartAgainError:
                draft.seek(0)
                draft.truncate()


def _rereadable(path: StrPath, stack: ExitStack) -> Path:
    """What comes through a pipe is kept in a temporary file."""
    if path != "-" and not is_device(path):
        return Path(path)
    with temporary_space():
        copy = Path(stack.enter_context(TemporaryDirectory(prefix="rulewright-")), "piped")
        with copy.open("wb") as kept, nullcontext(sys.stdin.buffer) if path == "-" else reading(path) as piped:
            copyfileobj(piped, kept)
    return copy


def _local(job: Job, length: int) -> Hire:
    if job.key or w.cores() == 1 or length < SMALL:
        return w.alone
    return w.processes if job.knowledge.program.has_memory else w.threads


def _size(job: Job) -> Size:
    # In smaller shares, the time would go to Python's own work for each batch, which threads cannot share.
    program, shares = job.knowledge.program, max(2, min(w.cores(), 4))
    size = Size(CELLS // shares, TEXT // shares, 3 * len(program.goals))
    # Each batch reads the shared facts afresh, which must not outweigh its own rows.
    facts = sum(map(len, job.facts.values()))
    return size._replace(most_rows=max(_ROWS_ONE_BY_ONE, facts)) if program.has_memory else size


@dataclass
class _File:
    path: Path
    name: str
    told: dict[Hashable, Any] = field(default_factory=dict)
    """What earlier passes over it have settled."""
    outcome: Decided = field(default_factory=Decided)

    @property
    def length(self) -> int:
        return self.path.stat().st_size if self.path.is_file() else 0


@dataclass
class _Pass:
    """One reading of one file."""

    file: _File
    source: Source
    tally: Tally
    rows: int = 0
    failure: RulewrightError | None = None

    def add(self, decided: Decided) -> None:
        self.rows += decided.rows
        self.failure = self.failure or decided.error
        if isinstance(decided.survey, Canvass):
            self.tally.add(decided.survey)


class _Step(NamedTuple):
    over: _Pass
    wait: Callable[[], Decided]
    share: float
    is_last: bool


class _StartAgainError(Exception):
    """Some batch was read in a way that the whole of its file does not bear out."""


@dataclass
class _Run:
    job: Job
    files: list[_File]
    workers: w.Workers
    size: Size | None
    progress: Progress
    columns: pl.Schema | None = None
    """The columns to write, if the files differ in theirs."""
    is_spoilt: bool = False
    """Whether the draft is of no use, so that the remaining rows need only be surveyed."""

    def pieces(self) -> Iterator[bytes]:
        """The encoded results, in order."""
        self.is_spoilt = is_misread = False
        total, done = sum(file.length for file in self.files) or 1, 0
        first: Decided | None = None
        try:
            for step in self._ahead(chain.from_iterable(self._steps(self._open(file)) for file in self.files)):
                over, decided = step.over, step.wait()
                over.add(decided)
                first = first or replace(decided, data=b"")
                differs = self.columns is None and not first.has_columns_of(decided)
                self.is_spoilt |= bool(over.failure) or over.tally.is_split
                if not self.is_spoilt and not differs:
                    yield decided.data
                self.progress((done + step.share * over.file.length) / total)
                if step.is_last:
                    done += over.file.length
                    is_misread |= not self._conclude(over, decided)
                    self.is_spoilt |= is_misread
        except RulewrightError:
            # A file that was misread may have a mistake of its own, which comes before this one.
            if not is_misread:
                raise
        if is_misread:
            raise _StartAgainError
        outcomes = [file.outcome for file in self.files]
        if self.columns is None and not all(map(outcomes[0].has_columns_of, outcomes)):
            self.columns = common_columns([outcome.columns for outcome in outcomes])
            raise _StartAgainError
        assert not self.is_spoilt

    def _open(self, file: _File) -> _Pass:
        return _Pass(file, open_source(file.path, file.name, self.job.reading, self.size), Tally(file.told))

    def _steps(self, over: _Pass, decides: bool = True) -> Iterator[_Step]:
        for at, (own, later) in enumerate(pairwise(chain(over.source.batches(), [None]))):
            assert own is not None
            survey = Canvass({**over.tally.guesses, **over.file.told}) if at or later else Survey()
            is_first = not at and over.file is self.files[0]
            wait = self.workers.start(own[0], survey, decides and not self.is_spoilt, is_first, self.columns)
            yield _Step(over, wait, own[1], later is None)

    def _ahead(self, steps: Iterator[_Step]) -> Iterator[_Step]:
        """Keeps every worker busy, and no more than that in memory."""
        waiting: deque[_Step] = deque()
        try:
            for step in steps:
                waiting.append(step)
                if len(waiting) > self.workers.at_once:
                    yield waiting.popleft()
        except RulewrightError:
            # The rows before it have their say first.
            yield from waiting
            raise
        while waiting:
            yield waiting.popleft()

    def _conclude(self, over: _Pass, last: Decided) -> bool:
        """Whether the batches were read as their whole file would be. If they were, raises any mistake in it."""
        file, tally, whole = over.file, over.tally, last
        while isinstance(last.survey, Canvass):
            whole = self.job(over.source.none, tally, True, False, None)
            is_doubtful = tally.has_doubts
            file.told = {**file.told, **tally.settled}
            if tally.was_misread:
                return False
            if not is_doubtful:
                break
            closer = _Pass(file, over.source, Tally(file.told, assumed=tally.assumed))
            for step in self._ahead(self._steps(closer, decides=False)):
                closer.add(step.wait())
            tally = closer.tally
        # What only a batch objects to is a row that the rules refuse.
        if error := whole.error or over.failure:
            raise error
        file.outcome = Decided(rows=over.rows, notes=whole.notes, columns=whole.columns)
        return True


def _notes(files: list[_File]) -> list[str]:
    if len(files) == 1:
        return files[0].outcome.notes
    about: dict[str, list[str]] = {}
    for file in files:
        for note in file.outcome.notes:
            about.setdefault(note, []).append(file.name)
        if not file.outcome.has_headings_of(files[0].outcome):
            note = f"The columns are not those of {files[0].name}. Any that a file lacks is left empty."
            about.setdefault(note, []).append(file.name)
    return [f"{listing(names, 3)}: {note}" for note, names in about.items()]
