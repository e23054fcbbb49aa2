"""A knowledge base that stands for a change to another one's file."""

from __future__ import annotations

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.authoring.editing import encoded_like
from rulewright.files import StrPath, write_atomically
from rulewright.knowledge.program import Program


class Revised(KnowledgeBase):
    """Saves in the encoding and line ends of its file, and not over that file if it has changed meanwhile."""

    def __init__(self, program: Program, original: KnowledgeBase) -> None:
        super().__init__(program, original.path, original._saved, original._functions)
        self._data = encoded_like(original._saved or original.text.encode(), original.text, self.text)

    def save(self, path: StrPath) -> None:
        self.check_destination(path)
        is_own = self._is_at(path)
        write_atomically(path, self._data, self._saved if is_own else None)
        if is_own:
            self._saved = self._data
