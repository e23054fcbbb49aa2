"""Running on Dask: the batches of files on a cluster's workers, and the partitions of a Dask frame."""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from rulewright.api.deciding import Job
from rulewright.api.workers import Workers, call_packed, unpacked
from rulewright.errors import CaseError, Place, Problem, RulewrightError, TableError, TableWarning
from rulewright.extras import require
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.tables.frames import as_table
from rulewright.tables.inputs import read_inputs
from rulewright.tables.survey import Canvass, Decisions, Survey, Tally
from rulewright.tables.table import Table

PATIENCE = 30
"""Seconds to wait for a scheduler, and for its first worker."""
MOST_AT_ONCE = 32
"""Batches that are out with the cluster. Their results all come back through this machine."""


@contextmanager
def cluster(address: str, job: Job) -> Iterator[Workers]:
    """If a worker is lost, the scheduler gives its batches to another. Nothing that a worker does is lasting."""
    require("dask", "--scheduler")
    if not address.strip():
        # Dask would start a cluster of its own, or go to one that its settings name.
        raise CaseError(Problem("--scheduler needs an address", hint="give one like tcp://HOST:8786"))
    import distributed
    from distributed import KilledWorker
    from distributed.client import ClosedClientError, FutureCancelledError

    def failure(message: str, hint: str) -> RulewrightError:
        return RulewrightError(Problem(message, Place(address), hint))

    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=PATIENCE, set_as_default=False, name="rulewright")
    except (OSError, ValueError, TypeError) as error:
        raise failure("no Dask scheduler answers there", f"give an address like tcp://HOST:8786 ({error})") from None
    with client:
        try:
            client.wait_for_workers(1, PATIENCE)
        except TimeoutError:
            raise failure("this scheduler has no workers", f"start one with: dask worker {address}") from None

        @contextmanager
        def explained() -> Iterator[None]:
            try:
                yield
            except KilledWorker:
                raise failure("each worker that took one of the batches died", "give them more memory") from None
            except (FutureCancelledError, ClosedClientError, OSError):
                raise failure("the scheduler was lost", "run it again; nothing was written") from None
            except (ImportError, AttributeError, RuntimeError, pickle.UnpicklingError) as error:
                hint = "install this version of Rulewright on the scheduler and on every worker"
                raise failure(f"the cluster could not take up the job: {error}", hint) from None

        # A task, and not scattered data, so that it can be made again if the workers that hold it are lost.
        parcel = client.submit(bytes, pickle.dumps(job), pure=False)

        @explained()
        def start(*arguments: Any) -> Any:
            return explained()(client.submit(call_packed, parcel, pickle.dumps(arguments), pure=False).result)

        yield Workers(start, min(MOST_AT_ONCE, 2 * sum(client.nthreads().values())) or 1)


def run_frame(job: Job, frame: Any) -> Any:
    """A lazy frame with the same index and partitions."""
    require("dask", "a Dask frame")
    import cloudpickle  # type: ignore[import-untyped]
    from dask.delayed import delayed

    if job.key:
        hint = "give each partition its own facts with map_partitions, or call compute() first"
        raise CaseError(Problem("key cannot go with a Dask frame", hint=hint))
    meta, parcel = _decided(job, frame._meta, Survey(), "the table")[0], cloudpickle.dumps(job)
    told: Any = {}
    if _needs_survey(job.knowledge.program, frame._meta, as_table(frame._meta, job.reading)):
        # The first round settles how to read, and the second, if there is need of it, finds any mistakes.
        sent, verdict = delayed(parcel), _Verdict({}, False)
        for _ in range(2):
            parts = enumerate(frame.to_delayed(optimize_graph=False))
            canvasses = [delayed(_canvass)(sent, part, number, verdict) for number, part in parts]
            verdict = delayed(_verdict)(sent, frame._meta, canvasses, verdict)
        told = verdict.told
    return frame.map_partitions(_partition, parcel, told, meta=meta, align_dataframes=False)


def _needs_survey(program: Program, meta: Any, table: Table) -> bool:
    """Whether numbers or dates come as text, which no partition can be sure how to read by itself."""
    names = [own.name for own in program.inputs if isinstance(own.type, t.Numeric | t.Date)]
    names += [f"{own.name}_certainty" for own in program.inputs]
    headings = set(map(table.headings.get, names))
    return any(str(name) in headings and dtype.kind not in "iufM" for name, dtype in meta.dtypes.items())


class _Verdict(NamedTuple):
    told: Decisions
    is_final: bool


def _table(job: Job, part: Any, survey: Survey, name: str) -> Table:
    table = as_table(part, job.reading)
    table.survey, table.name = survey, name
    return table


def _canvass(parcel: bytes, part: Any, number: int, earlier: _Verdict) -> tuple[Canvass, int] | None:
    if earlier.is_final:
        return None
    job, canvass = unpacked(parcel), Canvass(earlier.told)
    with suppress(TableError):
        read_inputs(job.knowledge.program, _table(job, part, canvass, "the table"))
    return canvass, len(part)


def _verdict(parcel: bytes, meta: Any, canvasses: Sequence[tuple[Canvass, int]], earlier: _Verdict) -> _Verdict:
    if earlier.is_final:
        return earlier
    job, tally, start = unpacked(parcel), Tally(earlier.told), 0
    for canvass, rows in canvasses:
        tally.add(canvass, start)
        start += rows
    try:
        read_inputs(job.knowledge.program, _table(job, meta, tally, "the table"))
    except TableError:
        if earlier.told or not (tally.was_misread or tally.has_doubts):
            raise
    return _Verdict(tally.settled, not (tally.was_misread or tally.has_doubts))


def _partition(part: Any, parcel: bytes, told: Decisions, partition_info: Mapping[str, Any] | None = None) -> Any:
    from distributed import warn

    name = f"partition {partition_info['number']} of the table" if partition_info else "the table"
    decided, notes = _decided(unpacked(parcel), part, Canvass(told), name)
    for note in notes:
        warn(note, TableWarning)
    return decided


def _decided(job: Job, part: Any, survey: Survey, name: str) -> tuple[Any, list[str]]:
    table = _table(job, part, survey, name)
    return job.supplies.decide_frame(part, table, job.facts, None), table.notes
