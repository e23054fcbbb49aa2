"""The bucket brigade: single productions bid to act, and each winner pays those that set the stage for it."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from rulewright.learners.environments.environment import Environment, practice_seeds
from rulewright.learners.ls1.productions import Language, Move, Production, RuleSet

_RATE = 0.2
"""The share of its strength that a winner bids, and of a payment that it keeps."""
_PASSED_ON = 0.9
"""Of a bid, the rest being tax. So a short way to a reward pays better than a long one."""
_WHIM = 0.4
_SPELL, _SEASON = 4000, 500
_BREEDING_AGE = 25
_MOST_STATES = 500


@dataclass(slots=True, eq=False)
class Bidder:
    rule: Production
    strength: float = 0.0
    error: float = 0.0
    """How far its income strays from its strength. One that matches too much has an unsteady income."""
    wins: int = 0
    bred_at: int = 0


class Brigade:
    def __init__(self, environment: Environment, language: Language, population: int, chance: random.Random) -> None:
        self._environment, self._language, self._chance, self._population = environment, language, chance, population
        self._bidders: dict[Production, Bidder] = {}
        self._matching: dict[int, list[Bidder]] = {}
        self._met: Counter[int] = Counter()
        self._clock = 0

    def leaders(self) -> Iterator[RuleSet]:
        """After each spell of practice, the productions that would win, as a list."""
        while True:
            end = self._clock + _SPELL
            while self._clock < end:
                season = self._clock + _SEASON
                while self._clock < season:
                    self._episode()
                self._cull()
            yield self._as_list()

    def _episode(self) -> None:
        environment, chance = self._environment, self._chance
        readings, message, is_over = environment.reset(*practice_seeds(chance, 1)), 0, False
        state = self._language.state(readings, message)
        offers = self._offers(state)
        while not is_over:
            self._clock += 1
            self._met[state] += 1
            move = chance.choice(list(offers)) if chance.random() < _WHIM else _best(offers)
            winners = [each for each in self._matching[state] if each.rule[1:] == move]
            readings, reward, has_ended, is_over = environment.step(move[0])
            message = message if move[1] is None else move[1]
            before, state = state, self._language.state(readings, message)
            offers = self._offers(state)
            self._pay(winners, reward + (0 if has_ended else _PASSED_ON * offers[_best(offers)].strength))
            self._breed(winners, before)

    def _matches(self, state: int) -> list[Bidder]:
        if state not in self._matching:
            self._matching[state] = [each for each in self._bidders.values() if not each.rule.barred & state]
        return self._matching[state]

    def _offers(self, state: int) -> dict[Move, Bidder]:
        """The steadiest bidder for each move. An action that nobody offers gets a new production."""
        offers: dict[Move, Bidder] = {}
        for bidder in self._matches(state):
            move = bidder.rule[1:]
            if move not in offers or _doubt(bidder) < _doubt(offers[move]):
                offers[move] = bidder
        for action in range(self._language.actions):
            if (action, None) not in offers:
                offers[action, None] = self._admit(Bidder(Production(self._language.covering(state).barred, action)))
        return offers

    def _pay(self, winners: list[Bidder], income: float) -> None:
        for winner in winners:
            winner.wins += 1
            rate = max(_RATE / 2, 1 / winner.wins)
            winner.error += rate * (abs(income - winner.strength) * (winner.wins > 1) - winner.error)
            winner.strength += rate * (income - winner.strength)

    def _breed(self, winners: list[Bidder], state: int) -> None:
        """Among those that acted together, so that every kind of situation keeps its own stock."""
        chance, language = self._chance, self._language
        if sum(self._clock - each.bred_at for each in winners) < _BREEDING_AGE * len(winners):
            return
        mother, father = (min(chance.choices(winners, k=len(winners) // 2 + 1), key=_doubt) for _ in range(2))
        for winner in winners:
            winner.bred_at = self._clock
        child = language.mutant(language.crossed(father.rule, mother.rule), state)
        self._admit(Bidder(child, mother.strength, bred_at=self._clock))

    def _admit(self, bidder: Bidder) -> Bidder:
        if bidder.rule not in self._bidders:
            self._bidders[bidder.rule] = bidder
            for state, own in self._matching.items():
                if not bidder.rule.barred & state:
                    own.append(bidder)
        return self._bidders[bidder.rule]

    def _cull(self) -> None:
        """Those that are the steadiest for their move in the most states live on, then the runners-up."""
        standing: defaultdict[Bidder, float] = defaultdict(float)
        for state, count in self._met.most_common(_MOST_STATES):
            places: Counter[Move] = Counter()
            for bidder in sorted(self._matches(state), key=_doubt):
                standing[bidder] += count * 0.3 ** places[bidder.rule[1:]]
                places[bidder.rule[1:]] += 1
        kept = sorted(standing, key=lambda each: (each.wins > 2, -standing[each]))[: self._population]
        self._bidders, self._matching = {each.rule: each for each in kept}, {}

    def _as_list(self) -> RuleSet:
        """Picks, again and again, the production that settles the most states as the auction would."""
        wanted = {state: _best(self._offers(state)) for state, _ in self._met.most_common(_MOST_STATES)}
        usual = Counter(action for action, _ in wanted.values()).most_common(1)[0][0]
        rules: list[Production] = []

        def merit(rule: Production) -> float:
            return sum(1 if move == rule[1:] else -8 for state, move in wanted.items() if not rule.barred & state)

        while set(wanted.values()) - {(usual, None)} and merit(best := max(self._bidders, key=merit)) > 0:
            rules.append(best)
            wanted = {state: move for state, move in wanted.items() if best.barred & state}
        return *rules, Production(0, usual)


def _doubt(bidder: Bidder) -> tuple[bool, float]:
    """A newcomer has yet to show that it is steady."""
    return bidder.wins < 4, bidder.error * (1 + 4 / (bidder.wins + 1)) - 1e-9 * bidder.wins


def _best(offers: dict[Move, Bidder]) -> Move:
    return max(offers, key=lambda move: offers[move].strength)
