"""Which learners are installed, and what each is good for, without importing them every time."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from rulewright.errors import Source
from rulewright.knowledge.cache import Shelf

GROUP = "rulewright.learners"


class Catalogue(NamedTuple):
    learners: dict[str, dict[str, Any]]
    """The task, the summary and the schema of the options."""
    complaints: list[str]


def installed() -> EntryPoints:
    return _found(*sys.path)


def catalogue() -> Catalogue:
    """From the user's cache, unless a learner has come, gone or changed."""
    shelf = Shelf.of(Source(GROUP, repr(sorted(_editions()))), Path(sys.prefix))
    return shelf.get("learners", _imported, lambda made: not made.complaints)


@cache
def _found(*path: str) -> EntryPoints:
    """Looking reads a file of every installed package, so it is done once for a search path."""
    return entry_points(group=GROUP)


def _editions() -> Iterator[str]:
    yield from (f"{entry.name} = {entry.value}" for entry in installed())
    for package in {entry.module.partition(".")[0] for entry in installed()} - {"rulewright"}:
        with suppress(OSError, ValueError):
            if spec := find_spec(package):
                files = [
                    file for folder in spec.submodule_search_locations or () for file in Path(folder).rglob("*.py")
                ]
                yield from (f"{file} {file.stat().st_mtime_ns}" for file in files or [Path(spec.origin or "")])


def _imported() -> Catalogue:
    from rulewright.learners.protocol import usable_learners

    complaints: list[str] = []
    learners = {
        name: {"task": str(own.task), "summary": own.summary, "options": own.options_model.model_json_schema()}
        for name, own in usable_learners(complaints.append).items()
    }
    return Catalogue(learners, complaints)
