"""One module for each task that a learner may have. `lesson.py` says what each must give."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulewright.api.tasks.lesson import Lesson
    from rulewright.learners.protocol import Task


def lesson_for(task: Task) -> type[Lesson]:
    kind: type[Lesson] = import_module(f"{__name__}.{task.name.lower()}").LESSON
    return kind
