"""The top of LS-1: its options, the choice of the best rule set, and its writing as productions."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import ClassVar, Literal

from pydantic import Field

from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.learners.environments.contest import Contest
from rulewright.learners.environments.environment import Environment
from rulewright.learners.environments.levels import LevelOptions, Levels, PolicyWriter, attribute, cut_up, survey
from rulewright.learners.ls1.breeding import Breeder
from rulewright.learners.ls1.brigade import Brigade
from rulewright.learners.ls1.productions import Language, Production, RuleSet
from rulewright.learners.operators import both
from rulewright.learners.protocol import Options, Task, Theory

_PATIENCE = 20
"""Leaders in a row that do not beat the best. After those, practice stops at a third of its steps."""


class LS1Options(LevelOptions):
    credit: Literal["sets", "brigade"] = Field(
        "sets", description="Breed whole rule sets, or let single rules pay each other by the bucket brigade."
    )
    steps: int | None = Field(None, ge=1, description="About the most steps of practice.")
    population: int | None = Field(None, ge=2, le=10_000, description="By default 16 rule sets, or 200 single rules.")
    messages: int | None = Field(
        None, ge=0, le=8, description="How many a rule can leave for later steps. By default 1, or 0 for the brigade."
    )
    brevity: float = Field(0.002, ge=0, le=1, description="The price of a condition, in standard deviations of reward.")


class LS1:
    summary: ClassVar[str] = "Breeds productions by trial and error. For many sensors, or tasks that need memory."
    task: ClassVar[Task] = Task.ENVIRONMENT
    options_model: ClassVar[type[Options]] = LS1Options

    def __init__(self, options: LS1Options) -> None:
        self.options = options

    def learn(self, environment: Environment, seed: int) -> Theory:
        options, chance = self.options, random.Random(seed)
        is_brigade, seen = options.credit == "brigade", survey(environment, chance)
        levels = cut_up(environment.sensors, seen, options)
        messages = int(not is_brigade) if options.messages is None else options.messages
        language = Language(levels, len(environment.actions), messages, chance)
        if is_brigade:
            leaders = Brigade(environment, language, options.population or 200, chance).leaders()
        else:
            breeder = Breeder(environment, language, options.population or 16, options.brevity, chance)
            leaders = breeder.leaders([language.state(readings, 0) for readings in seen.tolist()])
        start, budget = environment.steps, options.steps or (100_000 if is_brigade else 2_000_000)
        contest = Contest[RuleSet](environment, language.player, next(leaders), chance)
        idle = 0
        while not contest.is_won and environment.steps - start < (budget if idle < _PATIENCE else budget / 3):
            best = contest.reward
            contest.enter(next(leaders))
            idle = 0 if contest.reward > best else idle + 1
        return written(pruned(contest, language), language, environment, levels)


def pruned(contest: Contest[RuleSet], language: Language) -> RuleSet:
    """The champion, without the productions, conditions and messages that it does as well without."""

    def shorter(rules: RuleSet, at: int) -> Iterator[RuleSet]:
        yield *rules[:at], *rules[at + 1 :]
        yield from ((*rules[:at], other, *rules[at + 1 :]) for other in language.simpler(rules[at]))

    for _ in range(2):
        for at in reversed(range(len(contest.champion) - 1)):
            count = len(contest.champion)
            while len(contest.champion) == count and any(map(contest.enter, shorter(contest.champion, at))):
                pass
    return contest.champion


def written(rules: RuleSet, language: Language, environment: Environment, levels: Levels) -> Theory:
    """Each production acts and halts, so the first that matches decides the step."""
    plain = PolicyWriter(environment, levels)
    words = ("none", *(f"m{number + 1}" for number in range(language.messages)))
    message = attribute(plain.new_name("message").text, t.Choice(words))
    is_used = any(rule.message is not None or rule.barred & language.fields[-1] for rule in rules)
    writer = PolicyWriter(environment, levels, *[message] * is_used)

    def production(rule: Production) -> s.Production:
        *sensed, heard = language.allowed(rule)
        tests = writer.selectors(sensed)
        if len(heard) < len(words):
            tests.append(writer.selector(message, "=", *(writer.value(message, code, True) for code in heard)))
        settings = [(writer.target, rule.action), *([] if rule.message is None else [(message, rule.message)])]
        actions = (
            s.Action("set", None, (s.Named(writer.name(own), writer.value(own, held)),)) for own, held in settings
        )
        return s.Production(writer.rule([], rule.action, 1, 1).name, both(*tests), (*actions, s.Action("halt")))

    return Theory(statements=(*writer.declarations(rules[-1].action), *map(production, rules[:-1])))
