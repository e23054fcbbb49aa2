"""LS-1: each member of the population is a whole rule set, so no single rule has to be given credit."""

from __future__ import annotations

import random
from collections.abc import Iterator
from statistics import fmean, pstdev
from typing import NamedTuple

from rulewright.learners.environments.environment import Environment, Episode, practice_seeds
from rulewright.learners.ls1.productions import Language, Move, Production, RuleSet, Trace, fired

_MOST_RULES = 40
_EPOCH = 8
"""Generations that are judged on the same episodes."""
_TRIAL_STEPS, _MOST_EPISODES = 700, 200
_CROSSOVER, _INVERSION = 0.4, 0.15


class Play(NamedTuple):
    reward: float
    moves: dict[int, Move]
    path: list[int]


class Member(NamedTuple):
    rules: RuleSet
    reward: float
    plays: list[Play]
    moves: frozenset[tuple[int, Move]]
    """What it did in each state that it met."""
    size: int


class Breeder:
    def __init__(
        self, environment: Environment, language: Language, population: int, brevity: float, chance: random.Random
    ) -> None:
        self._environment, self._language, self._chance = environment, language, chance
        self._population, self._brevity = population, brevity
        self._seeds: list[int] = []

    def leaders(self, states: list[int]) -> Iterator[RuleSet]:
        """The best rule set of each epoch, without end. `states` are some that the environment can be in."""
        chance, language = self._chance, self._language
        members = [
            (*map(language.covering, chance.choices(states, k=3)), Production(0, chance.randrange(language.actions)))
            for _ in range(self._population)
        ]
        while True:
            self._draw_episodes(members[0])
            ranked = self._ranked([self._judged(rules) for rules in dict.fromkeys(members)])
            for _ in range(_EPOCH):
                ranked = self._ranked([*(self._offspring(ranked) for _ in range(self._population)), *ranked])
            members = [member.rules for member in ranked]
            yield members[0]

    def _offspring(self, ranked: list[Member]) -> Member:
        chance = self._chance
        mother, father = (ranked[min(chance.choices(range(len(ranked)), k=2))] for _ in range(2))
        rules = self._crossover(mother.rules, father.rules) if chance.random() < _CROSSOVER else mother.rules
        rules = self._inversion(rules) if chance.random() < _INVERSION else rules
        while rules == mother.rules or chance.random() < 0.3:
            worse = min(chance.choices(mother.plays, k=2), key=lambda play: play.reward)
            rules = self._mutation(rules, chance.choice(worse.path))
        return self._judged(rules[-_MOST_RULES:], mother, father)

    def _crossover(self, first: RuleSet, second: RuleSet) -> RuleSet:
        """The cut falls inside a production, at different places in the two sets, so lengths vary."""
        here, there = self._chance.randrange(len(first)), self._chance.randrange(len(second))
        return *first[:here], self._language.crossed(first[here], second[there]), *second[there + 1 : -1], second[-1]

    def _inversion(self, rules: RuleSet) -> RuleSet:
        start, end = sorted(self._chance.choices(range(len(rules)), k=2))
        return *rules[:start], *reversed(rules[start:end]), *rules[end:]

    def _mutation(self, rules: RuleSet, state: int) -> RuleSet:
        chance, language, body = self._chance, self._language, list(rules[:-1])
        draw, at = chance.random(), rules.index(fired(rules, state))
        if draw < 0.05:
            return *body, Production(0, chance.randrange(language.actions))
        if draw < 0.45 or not body:
            body.insert(chance.randint(0, at), language.covering(state))
        elif draw < 0.55:
            del body[chance.randrange(len(body))]
        else:
            at = chance.randrange(len(body))
            body[at] = language.mutant(body[at], state)
        return *body, rules[-1]

    # ---- The critic

    def _draw_episodes(self, leader: RuleSet) -> None:
        """As many as it takes for the leader to show its worth: more if they are short, or differ in reward."""
        self._seeds, episodes = [], list[Episode]()
        while len(episodes) < 4 or (
            sum(each.steps for each in episodes) < _TRIAL_STEPS and len(episodes) < _MOST_EPISODES
        ):
            self._seeds += practice_seeds(self._chance, 1)
            episodes.append(self._environment.play(self._language.player(leader), self._seeds[-1]))
        if len({each.reward for each in episodes}) == 1:
            del self._seeds[1 + len(episodes) // 16 :]

    def _judged(self, rules: RuleSet, *parents: Member) -> Member:
        """An episode is not played again if a parent played it, and this set does the same in every state of it."""
        trace: Trace = {}
        plays = []
        for at, seed in enumerate(self._seeds):
            play = next((each.plays[at] for each in parents if _would_repeat(rules, each.plays[at], trace)), None)
            if play is None:
                path: list[int] = []
                reward = self._environment.play(self._language.player(rules, path, trace), seed).reward
                play = Play(reward, {state: trace[state][1:] for state in path}, path)
            plays.append(play)
        moves = frozenset(pair for play in plays for pair in play.moves.items())
        return Member(rules, fmean(play.reward for play in plays), plays, moves, self._language.size(rules))

    def _ranked(self, members: list[Member]) -> list[Member]:
        """By reward less size. Meeting more states breaks ties, which leads a walker on before anything has paid."""
        price = self._brevity * pstdev([member.reward for member in members])
        ranked = sorted(members, key=lambda m: (price * m.size - m.reward, -len(m.moves), m.size))
        # Of those that behave alike only the best is kept, so that the population stays varied.
        distinct: dict[object, Member] = {}
        for member in ranked:
            distinct.setdefault(member.moves, member)
        return list(distinct.values())[: self._population]


def _would_repeat(rules: RuleSet, play: Play, trace: Trace) -> bool:
    for state, move in play.moves.items():
        if (trace.get(state) or trace.setdefault(state, fired(rules, state)))[1:] != move:
            return False
    return True
