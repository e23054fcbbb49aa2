"""The types of the language.

Each type reads a user's value into the form that the performer works with, and shows that form again.
A choice is held as its position in the declaration, a date as its ordinal, `many` as a set of positions.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

from rulewright.errors import SlipError, listing, nearest
from rulewright.language.spelling import Lexicon, fold, quote
from rulewright.language.typography import INVISIBLE

LARGEST_INTEGER = 2**63 - 1
SMALLEST_INTEGER = -(2**63)
LARGEST_NUMBER = 1e300
MOST_COVERED = 20_000_000
"""Values of one type, over all the different selectors that test it. A range or a group counts all that it holds."""

TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0"), False),
}
_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d+)([eE][-+]?\d{1,4})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def spell(value: object) -> str:
    """A value as a person would write it."""
    if value is None:
        return "unknown"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, list):
        return "{" + ", ".join(map(spell, value)) + "}"
    return str(value)


def _cite(value: object) -> str:
    return quote(value[:200]) if isinstance(value, str) else spell(value) if _is_number(value) else repr(value)[:200]


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


@dataclass(frozen=True)
class Type:
    noun: ClassVar[str]
    placeholder: ClassVar[Any] = 0
    """Stands in for an unknown value, so that every operation has something harmless to work on."""

    def read(self, value: Any, owner: str) -> Any:
        raise NotImplementedError

    def show(self, held: Any) -> Any:
        return held

    def describe(self) -> str:
        return self.noun

    def mismatch(self, value: object, owner: str, hint: str = "") -> SlipError:
        return SlipError(f"{owner} must be {self.describe()}, not {_cite(value)}", hint)


@dataclass(frozen=True)
class Boolean(Type):
    noun = "true or false"
    placeholder = False

    def read(self, value: Any, owner: str) -> bool:
        truth = TRUTHS.get(spell(value).strip().lower())
        if truth is None:
            raise self.mismatch(value, owner)
        return truth


@dataclass(frozen=True)
class Numeric(Type):
    low: float | None = None
    high: float | None = None
    open_top: bool = False

    def describe(self) -> str:
        top = f"{'below' if self.open_top else 'at most'} {spell(self.high)}"
        if self.low is None:
            return self.noun if self.high is None else f"{self.noun}, {top}"
        bottom = f"{self.noun}, at least {spell(self.low)}"
        return bottom if self.high is None else f"{bottom} and {top}"

    def _exact(self, value: Any, owner: str) -> Any:
        if isinstance(value, str):
            if not _NUMBER.fullmatch(value.strip()):
                raise self.mismatch(value, owner, "write it like 1234.5" if "," in value else "")
            if len(value) < 16 and value.isdigit():
                return int(value)  # The usual case, and a tenth of the cost.
            value = Decimal(value)
        if not (_is_number(value) and value == value):
            raise self.mismatch(value, owner)
        if not -LARGEST_NUMBER <= value <= LARGEST_NUMBER:
            raise SlipError(f"{owner} is beyond the limit of {LARGEST_NUMBER}")
        return value

    def admit(self, number: Any, owner: str) -> Any:
        if self.low is not None and number < self.low:
            raise self.mismatch(number, owner, f"the nearest valid value is {spell(self.low)}")
        if self.high is not None and (number >= self.high if self.open_top else number > self.high):
            just = "just below " * self.open_top
            raise self.mismatch(number, owner, f"the nearest valid value is {just}{spell(self.high)}")
        return number


@dataclass(frozen=True)
class Number(Numeric):
    noun = "a number"
    placeholder = 0.0

    def read(self, value: Any, owner: str) -> float:
        number: float = self.admit(float(self._exact(value, owner)), owner)
        return number


@dataclass(frozen=True)
class Integer(Numeric):
    noun = "a whole number"

    def read(self, value: Any, owner: str) -> int:
        number = self._exact(value, owner)
        if number != int(number):
            raise self.mismatch(number, owner, f"the nearest whole number is {round(number)}")
        if not SMALLEST_INTEGER <= number <= LARGEST_INTEGER:
            raise SlipError(f"{owner} cannot be {number}, which does not fit in 64 bits")
        whole: int = self.admit(int(number), owner)
        return whole

    @property
    def limits(self) -> tuple[int, int]:
        low = SMALLEST_INTEGER if self.low is None else int(self.low)
        return low, LARGEST_INTEGER if self.high is None else int(self.high) - self.open_top


@dataclass(frozen=True)
class Date(Type):
    noun = "a date"
    placeholder = 1

    def read(self, value: Any, owner: str) -> int:
        if isinstance(value, datetime.date):
            return value.toordinal()
        if not (isinstance(value, str) and _DATE.fullmatch(value.strip())):
            raise self.mismatch(value, owner, "write it as year-month-day, like 2026-04-06")
        try:
            return datetime.date.fromisoformat(value.strip()).toordinal()
        except ValueError:
            raise self.mismatch(value, owner, "the calendar has no such day") from None

    def show(self, held: int) -> datetime.date:
        return datetime.date.fromordinal(held)


@dataclass(frozen=True)
class Text(Type):
    noun = "text"
    placeholder = ""

    def read(self, value: Any, owner: str) -> str:
        if not (isinstance(value, str) or _is_number(value)):
            raise self.mismatch(value, owner)
        return spell(value)


@dataclass(frozen=True)
class Symbol(Text):
    noun = "a symbol"


Coverage = tuple[frozenset[int], frozenset[int]]


@dataclass
class _Selections:
    """Selectors that say the same share their sets, and all sets share their integers."""

    codes: tuple[int, ...]
    found: dict[object, Coverage] = field(default_factory=dict)
    size: int = 0


@dataclass(frozen=True)
class Choice(Type):
    """One of the declared values. In a tree, a node is followed by all that lies under it."""

    values: tuple[str, ...]
    ordered: bool = False
    parents: tuple[int | None, ...] = field(default=())
    synonyms: tuple[tuple[str, int], ...] = field(default=(), compare=False)
    """Other words for the values, each with its value's position. They do not make it another type."""
    noun = "a choice"

    @cached_property
    def lexicon(self) -> Lexicon[int]:
        return Lexicon((value, code) for code, value in enumerate(self.values))

    @cached_property
    def words(self) -> Lexicon[int]:
        """All that is understood: the values and their synonyms."""
        return Lexicon((*self.lexicon.exact.items(), *self.synonyms)) if self.synonyms else self.lexicon

    def describe(self) -> str:
        return f"one of {listing(self.values)}"

    def find(self, value: Any) -> int | None:
        word = spell(value)
        code = self.words.get(word)
        if code is None and fold(word) in TRUTHS and (isinstance(value, bool) or fold(word) in ("true", "false")):
            # Spreadsheets and JSON turn yes and no into truth values.
            code = self.words.get("yes" if TRUTHS[fold(word)] else "no")
        if code is None and re.fullmatch(r"-?\d+\.0+", word):
            code = self.words.get(word.partition(".")[0])
        if code is None and word.endswith("."):
            code = self.words.get(word[:-1])  # C4.5's files, and people, end a line with a full stop.
        return code

    def read(self, value: Any, owner: str) -> int:
        code = self.find(value)
        if code is None:
            raise SlipError(f"{owner} has no value {_cite(value)}", self._suggestion(spell(value)))
        return code

    def _suggestion(self, word: str) -> str:
        close = nearest(word, self.words.exact)
        if close is None:
            return f"choose from {listing(self.values)}"
        if hidden := set(INVISIBLE) & (set(word) ^ set(close)):
            return f"it differs from {close} by an invisible character, U+{ord(min(hidden)):04X}"
        return f"did you mean {self.values[self.words.exact[close]]}?"

    def show(self, held: int) -> str:
        return self.values[held]

    def ancestors(self, code: int) -> Iterator[int]:
        parent = self.parents[code] if self.parents else None
        while parent is not None:
            yield parent
            parent = self.parents[parent]

    @cached_property
    def lasts(self) -> tuple[int, ...]:
        """For each node of a tree, the last that lies under it, or else itself."""
        lasts = list(range(len(self.parents)))
        for code in reversed(range(len(lasts))):
            if (parent := self.parents[code]) is not None:
                lasts[parent] = max(lasts[parent], lasts[code])
        return tuple(lasts)

    @cached_property
    def groups(self) -> frozenset[int]:
        """The values that have others under them."""
        return frozenset(parent for parent in self.parents if parent is not None)

    def is_group(self, code: int | None) -> bool:
        return code in self.groups

    def under(self, codes: Iterable[int]) -> frozenset[int]:
        """These values, and all that lies under them."""
        own = frozenset(codes)  # A learner's code for a blank comes after the last node.
        if not self.parents:
            return own
        return own.union(*(range(code, self.lasts[code] + 1) for code in own if code < len(self.parents)))

    def over(self, codes: frozenset[int]) -> frozenset[int]:
        """The nodes that are too general to say whether one of these values holds."""
        tops = (code for code in codes if self.parents[code] not in codes) if self.parents else ()
        return frozenset(node for code in tops for node in self.ancestors(code)) - codes

    @cached_property
    def _selections(self) -> _Selections:
        return _Selections(tuple(range(len(self.values))))

    def covered(self, codes: frozenset[int], runs: tuple[tuple[Any, Any], ...]) -> Coverage:
        """What passes a selector of these values and closed ranges, and the nodes that leave it undecided."""
        made = self._selections
        if (codes, runs) not in made.found:
            if made.size > MOST_COVERED:
                hint = "use a number in place of so many ordered values"
                raise SlipError(f"the selectors on this type cover more than {MOST_COVERED:,} values in all", hint)
            within = (made.codes[low : None if high is None else high + 1] for low, high in runs)
            passing = self.under(codes.union(*within))
            made.found[codes, runs], made.size = (passing, self.over(passing)), made.size + len(passing)
        return made.found[codes, runs]


@dataclass(frozen=True)
class Many(Type):
    choice: Choice
    noun = "several choices"
    placeholder = frozenset[int]()

    def describe(self) -> str:
        return f"any of {listing(self.choice.values)}"

    def read(self, value: Any, owner: str) -> frozenset[int]:
        if isinstance(value, str) and self.choice.find(value) is None:
            words = re.split(r"[,;|]", value.strip().removeprefix("{").removesuffix("}"))
            value = [word.strip() for word in words if word.strip()]
        members = value if isinstance(value, list | tuple | set | frozenset) else [value]
        return frozenset(self.choice.read(member, owner) for member in members)

    def show(self, held: frozenset[int]) -> list[str]:
        return [self.choice.values[code] for code in sorted(held)]


BOOLEAN, NUMBER, INTEGER, DATE, TEXT, SYMBOL = Boolean(), Number(), Integer(), Date(), Text(), Symbol()
PLAIN_TYPES: dict[str, Type] = {
    "boolean": BOOLEAN,
    "number": NUMBER,
    "integer": INTEGER,
    "date": DATE,
    "text": TEXT,
    "symbol": SYMBOL,
}


def is_ordered(type_: Type) -> bool:
    return isinstance(type_, Numeric | Date) or (isinstance(type_, Choice) and type_.ordered)


def unbounded(type_: Type) -> Type:
    return type(type_)() if isinstance(type_, Numeric) else type_


def is_tree(type_: Type) -> bool:
    return isinstance(type_, Choice) and bool(type_.parents)


def choice_of(type_: Type) -> Choice | None:
    """The declared values of a choice or of a `many`."""
    return type_.choice if isinstance(type_, Many) else type_ if isinstance(type_, Choice) else None
