"""What one screen asks of another. The application answers, so screens need not know each other."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from textual.message import Message

from rulewright.api.consultation import Consultation
from rulewright.errors import Place


@dataclass
class GoAuthor(Message):
    """Edit the open knowledge base, with the cursor at this place."""

    place: Place | None = None


@dataclass
class GoLearn(Message):
    """Learn into the open knowledge base, from this table."""

    table: Path | None = None


@dataclass
class GoCorrect(Message):
    """The expert says that this goal's conclusion is wrong."""

    consultation: Consultation
    goal: str


@dataclass
class OpenFile(Message):
    """Close the open knowledge base, after asking about unsaved work, and open this one or else a new one."""

    file: Path | str | None
    section: str = "consult"
    table: Path | None = None
