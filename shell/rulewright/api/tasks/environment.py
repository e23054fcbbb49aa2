"""Learning by trial and error. The learner is given an `Environment`, and declares the goal itself."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from pydantic import Field

from rulewright.api import playing
from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.tasks.lesson import Fit, Lesson, Request
from rulewright.authoring.learning.origins import Declaration
from rulewright.errors import listing
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.learners.environments.bundled import BUNDLED
from rulewright.learners.environments.environment import Environment
from rulewright.learners.environments.levels import declared_sensors
from rulewright.learners.protocol import Options, Theory


class EnvironmentOptions(Options):
    sensors: str | tuple[str, ...] | None = Field(None, description="Names for the observation's parts: x,speed")
    actions: str | tuple[str, ...] | None = Field(None, description="Names for the actions, in order: left,right")
    episodes: int = Field(playing.EPISODES, ge=1, description="How many new episodes the rules are scored on.")
    longest: int | None = Field(None, ge=1, description="Cut every episode short after this many steps.")


class Trials(Lesson):
    source_help = f"an environment ({listing(BUNDLED)}, a Gymnasium id, or module:factory)"
    options_model = EnvironmentOptions
    has_examples = False
    unit = "step"
    measure, guess = "reward", "Playing at random"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        own = request.options
        self.environment = Environment(request.source, own.sensors, own.actions, own.longest, request.goal)
        self.goal, self.data, self.size, self.folds = self.environment.goal, self.environment.name, 0, 0

    def given(self) -> Environment:
        self.environment.steps = 0
        return self.environment

    def declarations(self, given: Environment, theory: Theory) -> Sequence[Declaration]:
        return [*declared_sensors(given), *(node for node in theory.statements if isinstance(node, s.Input))]

    def recorded(self) -> Mapping[str, object]:
        return {name: value for name, value in super().recorded().items() if name != "episodes"}

    def score(self, program: Program, fit: Fit) -> dict[str, float]:
        self.size, episodes = self.environment.steps, self.request.options.episodes
        knowledge = KnowledgeBase(program, functions=self.base._functions)
        return playing.play(knowledge, self.environment, episodes, seed=self.request.seed, goal=self.goal).scores

    def summary(self, scores: Mapping[str, float]) -> Iterable[str]:
        return playing.summary(scores)


LESSON = Trials
