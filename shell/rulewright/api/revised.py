"""A knowledge base that stands for a change to another one's file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.authoring.editing import encoded_like
from rulewright.errors import FileError, Place, Problem, Source
from rulewright.files import StrPath, drafting, stale
from rulewright.knowledge.loader import read_source
from rulewright.knowledge.program import Program


class Revised(KnowledgeBase):
    """Saves in the encoding and line ends of its file, and not over that file if it has changed meanwhile."""

    def __init__(
        self, program: Program, original: KnowledgeBase, included: Sequence[tuple[Source, Source]] = ()
    ) -> None:
        """`included` has the old and the new text of each included file that changes with it."""
        super().__init__(program, original.path, original._saved, original._functions)
        self._data = encoded_like(original._saved or b"", self.text)
        self.unsaved: dict[Path, tuple[str, Source]] = dict(original.unsaved) if isinstance(original, Revised) else {}
        """For each such file, the text that is on the disk and what is to replace it."""
        for old, new in included:
            file = self._file_of(old)
            self.unsaved[file] = self.unsaved[file][0] if file in self.unsaved else old.text, new

    def _file_of(self, included: Source) -> Path:
        """Its name may be relative to a working folder that has since been left."""
        assert self.path is not None
        name, main = Path(included.name), Path(self.program.source.name)
        return (name if name.is_absolute() else self.path.parent / os.path.relpath(name, main.parent)).resolve()

    def check_destination(self, path: StrPath) -> None:
        if not self.unsaved:
            super().check_destination(path)
        elif not self._is_at(path):
            name = next(new.name for _, new in self.unsaved.values())
            message = f"cannot be saved here, since the included file {name} has changes too"
            raise FileError(Problem(message, Place(os.fspath(path)), f"save it as {self.program.source.name}"))

    def save(self, path: StrPath) -> None:
        """No file is replaced until there is a draft of every one."""
        self.check_destination(path)
        is_own = self._is_at(path)
        with ExitStack() as drafts:
            for file, (old, new) in self.unsaved.items():
                there, data = read_source(file)
                if there.text != old:
                    raise stale(new.name)
                drafts.enter_context(drafting(file, data)).write(encoded_like(data, new.text))
            if not self.unsaved or self._data != self._saved:
                drafts.enter_context(drafting(path, self._saved if is_own else None)).write(self._data)
        if is_own:
            self._saved, self.unsaved = self._data, {}
