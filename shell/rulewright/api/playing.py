"""A knowledge base as a policy: the performer chooses each action in an environment."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean, stdev
from typing import Any

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.results import Conclusion
from rulewright.errors import CaseError, Problem, counted, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.learners.environments.environment import TEST_SEEDS, Environment, Episode, Player
from rulewright.learners.environments.spaces import Readings
from rulewright.tables.reading import is_count

EPISODES = 30


class Policy:
    """Call it with an observation, and it gives the action for `step`. Call `reset` between episodes.

    Inputs and actions are matched to the environment's by name, or by their order if no name is shared.
    An input that productions set keeps its value from step to step, and begins with its first declared value.
    """

    def __init__(self, knowledge: KnowledgeBase, environment: Any, goal: str | None = None) -> None:
        self.environment = environment if isinstance(environment, Environment) else Environment(environment)
        self._knowledge, program = knowledge, knowledge.program
        self.notes: list[str] = []
        self._goal = _goal(program, goal)
        sensors = [sensor.name for sensor in self.environment.sensors]
        self._kept = [each for each in program.inputs if each.index in program.acted_on]
        self._inputs = self._matched_inputs(program, sensors)
        self._actions = self._matched_actions(self._goal)
        self._no_facts = self._unrelated(program)
        self._decide = lru_cache(1 << 14)(self._decided)
        self.decision: Conclusion | None = None
        """The latest one, with the rules that made it."""
        self.reset()

    def reset(self) -> None:
        self._memory = tuple(each.type.show(each.type.placeholder) for each in self._kept)

    def __call__(self, observation: Any) -> Any:
        return self.environment.moves[self.choose(self.environment.read(observation))]

    def choose(self, readings: Readings) -> int:
        action, self._memory, self.decision = self._decide(tuple(readings), self._memory)
        return action

    def _decided(self, readings: Readings, memory: tuple[Any, ...]) -> tuple[int, tuple[Any, ...], Conclusion]:
        case = {name: readings[at] for at, name in self._inputs.items()}
        kept = {each.name: own for each, own in zip(self._kept, memory, strict=True)}
        result = self._knowledge.run(case | kept | self._no_facts)
        decision = result[self._goal.name]
        if decision.value is None:
            where = listing(f"{name} = {t.spell(reading)}" for name, reading in case.items())
            raise self._problem(self._goal, f"the rules choose no {self._goal.name} when {where}", "give it a default")
        return self._actions[decision.value], tuple(result[each.name].value for each in self._kept), decision

    def _unrelated(self, program: Program) -> dict[str, list[Any]]:
        """The file's other goals may read relations, which have no facts here."""
        needed = program.upstream([self._goal.index])
        for relation in program.unfed:
            if ~relation.index in needed:
                message = f"{self._goal.name} depends on {relation.name}, but an environment gives no facts"
                raise CaseError(Problem(message, relation.source.place(relation.syntax.span), "state them with fact"))
        return {relation.name: [] for relation in program.unfed}

    def _matched_inputs(self, program: Program, sensors: list[str]) -> dict[int, str]:
        free = [each for each in program.inputs if each not in self._kept]
        named = {at: own.name for at, name in enumerate(sensors) if (own := program.names.get(name)) in free and own}
        if not named and len(free) == len(sensors):
            self.notes.append(f"The sensors are taken in order, as {listing(each.name for each in free)}.")
            return {at: each.name for at, each in enumerate(free)}
        needed = program.upstream([self._goal.index])
        for each in free:
            if each.index in needed and each.name not in named.values():
                hint = f"the sensors are {listing(sensors)}; --sensors gives them other names"
                raise self._problem(each, f"{self.environment.name} has no sensor {each.name}", hint)
        return named

    def _matched_actions(self, goal: Attribute) -> dict[Any, int]:
        actions = self.environment.actions
        if isinstance(goal.type, t.Choice):
            named = {
                goal.type.values[code]: at
                for at, name in enumerate(actions)
                if (code := goal.type.find(name)) is not None
            }
            if len(named) == len(goal.type.values):
                return named
            if not named and len(goal.type.values) == len(actions):
                self.notes.append(f"The actions are taken in order, as {listing(goal.type.values)}.")
                return {value: at for at, value in enumerate(goal.type.values)}
        hint = f"declare it as {{{', '.join(actions)}}}; --actions gives those other names"
        raise self._problem(goal, f"the values of {goal.name} are not the actions of {self.environment.name}", hint)

    @staticmethod
    def _problem(attribute: Attribute, message: str, hint: str) -> CaseError:
        return CaseError(Problem(message, attribute.source.place(attribute.syntax.span), hint))


def _goal(program: Program, name: str | None) -> Attribute:
    if name is not None:
        return program.attribute(name)
    if len(program.goals) == 1:
        return program.goals[0]
    if found := program.names.get("action"):
        return found
    hint = f"pass --goal with one of {listing(program.goal_places)}" if program.goals else "declare one, called action"
    raise CaseError(Problem("it is not plain which goal is the action", hint=hint))


@dataclass(frozen=True)
class Performance:
    """The rules and random play, on the same episodes."""

    episodes: tuple[Episode, ...]
    at_random: tuple[Episode, ...]
    notes: tuple[str, ...] = ()

    @property
    def reward(self) -> float:
        return fmean(episode.reward for episode in self.episodes)

    @property
    def baseline(self) -> float:
        return fmean(episode.reward for episode in self.at_random)

    @property
    def scores(self) -> dict[str, float]:
        rewards = [episode.reward for episode in self.episodes]
        return {
            "reward": self.reward,
            "standard_error": stdev(rewards) / len(rewards) ** 0.5 if rewards[1:] else 0.0,
            "baseline_reward": self.baseline,
            "episode_length": fmean(episode.steps for episode in self.episodes),
            "episodes": len(rewards),
        }


def summary(scores: Mapping[str, float]) -> Iterator[str]:
    reward, error, guess = (scores[name] for name in ("reward", "standard_error", "baseline_reward"))
    episodes = f"{counted(int(scores['episodes']), 'new episode')} of {scores['episode_length']:,.0f} steps on average"
    yield f"Mean reward: {reward:,.5g} ± {error:,.2g}, over {episodes}"
    yield f"Playing at random: {guess:,.5g}"
    if reward - error <= guess:
        yield "The rules do no better than that."


def play(
    knowledge: KnowledgeBase,
    environment: Any,
    episodes: int = EPISODES,
    *,
    seed: int = 0,
    goal: str | None = None,
    sensors: Sequence[str] | str | None = None,
    actions: Sequence[str] | str | None = None,
    longest: int | None = None,
    watch: Callable[[int, Readings, Policy], None] | None = None,
) -> Performance:
    """Let the rules play episodes that no learner practises on, beside random play.

    The environment is an object with Gymnasium's interface, a function that makes one, or a name as on the command
    line. `watch` is called after each decision, with the episode's number, the readings and the policy.
    """
    if not (is_count(episodes) and episodes and is_count(seed)):
        raise CaseError("episodes must be a whole number from 1 up, and the seed one from 0 up")
    if not isinstance(environment, Environment):
        environment = Environment(environment, sensors, actions, longest)
    policy, chance = Policy(knowledge, environment, goal), random.Random(seed)
    seeds = [TEST_SEEDS + chance.randrange(TEST_SEEDS) for _ in range(episodes)]

    def player(number: int) -> Player:
        policy.reset()

        def choose(readings: Readings) -> int:
            action = policy.choose(readings)
            if watch:
                watch(number, readings, policy)
            return action

        return choose

    own = tuple(environment.play(player(number), each) for number, each in enumerate(seeds, 1))
    return Performance(
        own, tuple(environment.play(environment.at_random(chance), each) for each in seeds), tuple(policy.notes)
    )
