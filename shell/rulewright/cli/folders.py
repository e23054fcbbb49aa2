"""Commands that take several knowledge bases, or folders of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.errors import FileError, Place, Problem, RulewrightError


def files_in(name: str) -> list[str]:
    if not Path(name).is_dir():
        return [name]
    files = sorted(map(str, Path(name).rglob("*.kb")))
    if not files:
        raise FileError(Problem("this folder holds no .kb files", Place(name)))
    return files


class EachFile:
    """One that cannot be loaded does not stop the others, and is reported at the end."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = [file for name in names for file in files_in(name)]
        self.problems: list[Problem] = []

    def __iter__(self) -> Iterator[tuple[str, KnowledgeBase]]:
        for name in self.names:
            try:
                knowledge = load(name)
            except RulewrightError as error:
                self.problems += error.problems
            else:
                yield name, knowledge

    @property
    def errors(self) -> list[str]:
        return list(map(str, self.problems))

    def finish(self, failed: bool) -> None:
        if self.problems:
            raise RulewrightError(*self.problems)
        if failed:
            raise SystemExit(1)
