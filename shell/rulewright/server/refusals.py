"""Why a request is not answered, in words that name the field and say nothing of the server's folders."""

from __future__ import annotations

import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import PurePath
from typing import Any, NamedTuple

from rulewright.errors import CaseError, Place, SlipError

MOST_FAULTS = 20

Trail = tuple[str | int, ...]
"""The keys and positions that lead from the top of a request's body to one part of it."""

logger = logging.getLogger("rulewright.server")

# A client cannot pass flags.
_FLAG_ADVICE = re.compile(r"(,? or|;[^;]*,) raise --limit")


class Fault(NamedTuple):
    message: str
    trail: Trail = ()
    hint: str = ""
    place: str = ""

    def to_dict(self) -> dict[str, Any]:
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.trail).removeprefix(".")
        sometimes = {"field": field, "path": self.trail, "hint": self.hint, "place": self.place}
        return {"message": self.message} | {key: value for key, value in sometimes.items() if value}


class RefusalError(Exception):
    def __init__(self, status: int, faults: Iterable[Fault], headers: Mapping[str, str] | None = None) -> None:
        self.status, self.faults, self.headers = status, list(islice(faults, MOST_FAULTS)), headers or {}
        super().__init__(status, self.faults)

    def to_json(self) -> str:
        return json.dumps({"problems": [fault.to_dict() for fault in self.faults]})


def refusal(status: int, message: str, hint: str = "", headers: Mapping[str, str] | None = None) -> RefusalError:
    return RefusalError(status, [Fault(message, hint=hint)], headers)


def cite(main_file: str, place: Place) -> str:
    """The place, with its file named as it is seen from the knowledge base's own folder."""
    file, folder = PurePath(place.file), PurePath(main_file).parent
    is_inside = file.is_relative_to(folder) and file.is_absolute() == folder.is_absolute()
    return str(Place(file.relative_to(folder).as_posix() if is_inside else file.name, place.line, place.column))


@contextmanager
def blaming(main_file: str, *trail: str | int) -> Iterator[None]:
    """Lay whatever the rules refuse at the door of one part of the request."""
    try:
        yield
    except (CaseError, SlipError) as error:
        raise blamed(main_file, error, trail) from None


def blamed(main_file: str, error: CaseError | SlipError, trail: Trail) -> RefusalError:
    if error.__cause__ is not None:
        # Only a host function's failure has a cause, and its words may hold anything of the server's.
        logger.error("%s", error, exc_info=error.__cause__)
        return refusal(500, "a function that the rules call has failed", "the server's own messages say why")
    problems = [error.at()] if isinstance(error, SlipError) else error.problems
    faults = (
        Fault(own.message, trail, _FLAG_ADVICE.sub("", own.hint), cite(main_file, own.place) if own.place else "")
        for own in problems
    )
    return RefusalError(422, faults)
