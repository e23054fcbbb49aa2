"""What productions keep of a relation's facts. As in Rete, there is one alpha memory for each set of constants."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

from rulewright.knowledge import expressions as e
from rulewright.knowledge.relations import Fact
from rulewright.performer.relational.clauses import indented
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.store import Bucket, Columns, Firing, Store, index_key, key_getter
from rulewright.performer.scalar import SourceWriter, tupled

INTERRUPTED = -1
"""A rank before every level's."""

_FEW_ALPHAS = 8


class Cycle:
    """The state of the recognise-act cycle that generated code reads and writes."""

    __slots__ = ("is_halted", "last", "left", "rank", "said", "settled")

    def __init__(self) -> None:
        self.rank = INTERRUPTED
        """The level of priority to turn to next. A level fires only while that is a later one than itself."""
        self.left = 0
        """How many more firings are allowed."""
        self.settled = 0
        """The last stamp given out before this firing, or before the caller's changes."""
        self.last: Firing = ()
        self.is_halted = False
        self.said: list[str] = []


class Selection(NamedTuple):
    """The facts of a relation that have these values in these columns."""

    relation: int
    columns: Columns
    values: Fact


def selection(relation: int, terms: Iterable[tuple[int, e.Expression | None]]) -> Selection:
    constants = {at: term.value for at, term in terms if isinstance(term, e.Constant)}
    return Selection(relation, tuple(constants), tuple(constants.values()))


def family(store: Store, columns: Columns) -> dict[Any, Alpha]:
    """The alpha memories with constants in these columns, by those constants."""
    return store.alphas.setdefault(columns, (key_getter(columns, store.width), {}))[1]


class Alpha:
    """`enter` and `leave` take a fact and its stamp. They are generated, to do only what has been asked for so far."""

    def __init__(self, engine: Engine, selection: Selection, cycle: Cycle) -> None:
        self._engine, self._selection, self._cycle = engine, selection, cycle
        self.store = engine.views[selection.relation]
        self._indexes: dict[Columns, dict[Any, dict[int, Fact]]] = {}
        self._tallies: dict[Columns, dict[Any, int]] = {}
        self._stacks: list[tuple[list[Any], object]] = []
        self._mourners: dict[Columns | None, list[Callable[[Fact], None]]] = {}
        """By the columns of their tally. A gate on whole facts needs none."""
        self._rank = 0
        self._generate()

    def members(self) -> Bucket:
        store, (_, columns, values) = self.store, self._selection
        if not columns:
            return store.facts
        key_of, siblings = store.alphas[columns]
        # An index of the store's own would slow every later change, so a few passes over the facts are better.
        if len(siblings) > _FEW_ALPHAS or len(columns) == store.width:
            return dict(store.bucket(columns, values))
        key = index_key(values, store.width)
        return {fact: stamp for fact, stamp in store.facts.items() if key_of(fact) == key}

    def index(self, columns: Columns) -> dict[Any, dict[int, Fact]]:
        """For each key, the facts by their stamps, oldest first."""
        if columns not in self._indexes:
            index = self._indexes[columns] = {}
            key_of = key_getter(columns, self.store.width)
            for fact, stamp in self.members().items():
                if (key := key_of(fact)) in index:
                    index[key][stamp] = fact
                else:
                    index[key] = {stamp: fact}
            self._generate()
        return self._indexes[columns]

    def tally(self, columns: Columns) -> dict[Any, int]:
        """For each key that has any facts, how many."""
        if columns not in self._tallies:
            self._tallies[columns] = dict(Counter(map(key_getter(columns, self.store.width), self.members())))
            self._generate()
        return self._tallies[columns]

    def feed(self, stack: list[Any], sites: object, rank: int) -> None:
        """Have each new fact put on a level's stack, as a seed for these sites."""
        self._rank = min(rank, self._rank) if self._stacks else rank
        self._stacks.append((stack, sites))
        self._generate()

    def mourn(self, columns: Columns, mourner: Callable[[Fact], None]) -> None:
        """Have it told of a fact that goes, if that may leave no other with the same values in these columns."""
        tallied = None
        if len(columns) < self.store.width:
            self.tally(tallied := tuple(at for at in columns if at not in self._selection.columns))
        self._mourners.setdefault(tallied, []).append(mourner)
        self._generate()

    def _generate(self) -> None:
        indexes, tallies, mourners = self._indexes, self._tallies, self._mourners
        make = _upkeep(self.store.width, tuple(indexes), tuple(tallies), tuple(mourners), bool(self._stacks))
        self.enter, self.leave = make(
            self._engine, self._cycle, self._rank, self._stacks, mourners, *indexes.values(), *tallies.values()
        )


_INDEX_ENTER = """\
key = {key}
if key in {table}: {table}[key][stamp] = fact
else: {table}[key] = {{stamp: fact}}"""

# `del` of the newest would leave a gap that every later look at the newest facts must step over. `popitem` does not.
_INDEX_LEAVE = """\
key = {key}
bucket = {table}[key]
newest, held = bucket.popitem()
if newest != stamp:
 del bucket[stamp]
 bucket[newest] = held
elif not bucket: del {table}[key]"""

_TALLY_ENTER = """\
key = {key}
{table}[key] = {table}.get(key, 0) + 1"""

_TALLY_LEAVE = """\
key = {key}
others = {table}.pop(key) - 1
if others: {table}[key] = others"""

_FEED = """\
for stack, sites in stacks: stack.append((stamp, fact, sites))
if cycle.rank > rank: cycle.rank = rank"""

# A fact that came and went within one cycle never blocked a match. So if it is the last of its key to go, it is
# not mourned, and an older one must have been.
_MOURN = """\
if stamp <= cycle.settled and ({is_last} or engine.clock > cycle.settled):
 for mourner in mourners[{columns}]: mourner(fact)"""


@cache
def _upkeep(
    width: int,
    indexes: tuple[Columns, ...],
    tallies: tuple[Columns, ...],
    mourned: tuple[Columns | None, ...],
    feeds: bool,
) -> Callable[..., Any]:
    tables, enter = list[str](), _FEED.splitlines() * feeds
    leave = _MOURN.format(is_last=True, columns=None).splitlines() * (None in mourned)
    for keys, entering, leaving in ((indexes, _INDEX_ENTER, _INDEX_LEAVE), (tallies, _TALLY_ENTER, _TALLY_LEAVE)):
        for columns in keys:
            tables.append(f"table{len(tables)}")
            key = index_key([f"fact[{at}]" for at in columns], width, tupled)
            enter += entering.format(key=key, table=tables[-1]).splitlines()
            leave += leaving.format(key=key, table=tables[-1]).splitlines()
            if leaving is _TALLY_LEAVE and columns in mourned:
                leave += _MOURN.format(is_last="not others", columns=columns).splitlines()
    lines = [
        *("def enter(fact, stamp):", *indented(enter or ["pass"])),
        *("def leave(fact, stamp):", *indented(leave or ["pass"])),
        "return enter, leave",
    ]
    return SourceWriter().function(", ".join(["engine, cycle, rank, stacks, mourners", *tables]), lines)
