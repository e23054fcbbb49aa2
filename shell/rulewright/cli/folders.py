"""Commands that take several knowledge bases, or folders of them."""

from collections.abc import Iterator, Sequence
from os.path import realpath
from pathlib import Path

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.errors import FileError, Place, Problem, RulewrightError
from rulewright.knowledge.loader import inclusions


def files_in(name: str) -> list[str]:
    if not Path(name).is_dir():
        return [name]
    files = sorted(map(str, Path(name).rglob("*.kb")))
    if not files:
        raise FileError(Problem("this folder holds no .kb files", Place(name)))
    return files


class EachFile:
    """One that cannot be loaded does not stop the others, and is reported at the end.

    One that another of them includes is taken only as part of that other. Alone it may not load, or may seem unused.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = [file for name in names for file in files_in(name)]
        self.problems: list[Problem] = []

    def __iter__(self) -> Iterator[tuple[str, KnowledgeBase]]:
        wholes: dict[str, KnowledgeBase | RulewrightError] = {}
        parts: set[str] = set()
        for name in self.names:
            if realpath(name) in parts:
                continue
            try:
                wholes[name] = knowledge = load(name)
            except RulewrightError as error:
                wholes[name] = error
            else:
                parts |= {realpath(source.name) for source in inclusions(knowledge.program) if source}
        for name, whole in wholes.items():
            if realpath(name) in parts:
                continue
            if isinstance(whole, RulewrightError):
                self.problems += whole.problems
            else:
                yield name, whole

    @property
    def errors(self) -> list[str]:
        return list(map(str, self.problems))

    def finish(self, failed: bool) -> None:
        if self.problems:
            raise RulewrightError(*self.problems)
        if failed:
            raise SystemExit(1)
