"""Each task has a module here, whose `problem(seed)` makes a small problem with a known answer."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import rulewright


@dataclass
class Planted:
    source: Any
    target: str | None
    is_solved_by: Callable[[rulewright.KnowledgeBase], bool]
    """Runs the knowledge base, which was loaded afresh from the written text."""
    options: dict[str, Any] = field(default_factory=dict)
    """The task's keywords for `learn`."""

    def learn(self, learner, **options):
        return rulewright.learn(self.source, self.target, learner, **{"folds": 0} | self.options | options)


def problem_for(task, seed=0):
    return import_module(f"tests.support.planted.{task.name.lower()}").problem(seed)


def disguise(names, seed):
    """A meaningless name for each, in a shuffled order."""
    chance = random.Random(seed)
    return {name: "q" + "".join(chance.sample("bcdfgkmpz", 4)) for name in chance.sample(list(names), len(names))}


def disguised(rows, names):
    return [{new: row[old] for old, new in names.items()} for row in rows]
