"""What every exported Python module carries: it reads a case as `knowledge/cases.py` does, without importing it."""

import datetime
import math
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

# ---- The rest is the same for every knowledge base.


class CaseError(ValueError):
    """The case cannot be decided as it stands."""


class Conclusion(NamedTuple):
    value: Any
    """None if it is unknown."""
    certainty: float
    rules: list[str]


class Answer(NamedTuple):
    """What was said about one input. If it is not known, `held` is a stand-in that decides nothing."""

    held: Any
    known: bool = True
    certainty: float = 1.0


_TRUTHS = dict.fromkeys(("true", "yes", "y", "t", "1"), True) | dict.fromkeys(("false", "no", "n", "f", "0"), False)


def _spell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return "{" + ", ".join(map(str, value)) + "}"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, (Real, Decimal)) and not isinstance(value, bool)


def _fold(word: str) -> str:
    """Words match in any letter case, and with `_` for a space or hyphen between them."""
    return re.sub(r"(?<=[^\s_-])(?:\s+|-)(?=[^\s_-])", "_", unicodedata.normalize("NFKC", word).strip().casefold())


class _Words:
    def __init__(self, exact: dict[str, Any]) -> None:
        self._exact = exact
        self._alike: dict[str, list[str]] = {}
        for word in exact:
            self._alike.setdefault(_fold(word), []).append(word)

    def get(self, word: str) -> Any:
        alike = [word] if word in self._exact else self._alike.get(_fold(word), [])
        if len(alike) > 1:
            raise CaseError(f"{word!r} could be {' or '.join(map(repr, alike))}; spell it as declared")
        return self._exact[alike[0]] if alike else None


class Input:
    stand_in: Any = 0

    def __init__(self, expected: str) -> None:
        self.expected = expected

    def held(self, value: Any) -> Any:
        """The value as the rules work with it, or None if it is not of this type."""
        raise NotImplementedError

    def means_unknown(self, word: str) -> bool:
        return word.strip().lower() in ("", "?", "unknown", "n/a")

    def read(self, name: str, value: Any) -> Any:
        held = self.held(value)
        if held is None:
            raise CaseError(f"{name} must be {self.expected}, not {repr(value)[:200]}")
        return held

    def answer(self, name: str, value: Any) -> Answer:
        certainty = 1.0
        if isinstance(value, Mapping) and "value" in value and value.keys() <= {"value", "certainty"}:
            value, certainty = value["value"], value.get("certainty", 1.0)
        elif isinstance(value, tuple) and len(value) == 2 and (hasattr(value, "certainty") or type(self) is not Many):
            value, certainty = value
        if certainty != 1.0 or type(certainty) is not float:
            certainty = _CERTAINTY.read(f"the certainty of {name}", certainty)
        if type(value).__module__ == "numpy":
            value = _unboxed(value)
        if isinstance(value, str):
            is_blank = self.means_unknown(value)
        else:
            is_nan = isinstance(value, float) and math.isnan(value)
            is_blank = value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")
        return Answer(self.stand_in, False) if is_blank else Answer(self.read(name, value), True, certainty)


def _unboxed(value: Any) -> Any:
    """A 32-bit float goes by way of its digits, or 0.1 would lie just above 0.1."""
    if value.dtype.kind == "M":
        return value.astype("datetime64[D]").tolist()
    return float(str(value)) if value.dtype.kind == "f" and not value.ndim else value.tolist()


class Boolean(Input):
    stand_in = False

    def held(self, value: Any) -> Any:
        return _TRUTHS.get(_spell(value).strip().lower())


class Number(Input):
    stand_in = 0.0

    def __init__(self, expected: str, low: float = -1e300, high: float = 1e300, below: float = math.inf) -> None:
        self.expected, self.low, self.high, self.below = expected, low, high, below

    def convert(self, number: Any) -> Any:
        return float(number)

    def held(self, value: Any) -> Any:
        if isinstance(value, str) and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?", value.strip()):
            value = Decimal(value)
        if not (_is_number(value) and value == value and -1e300 <= value <= 1e300):
            return None
        number = self.convert(value)
        return number if number is not None and self.low <= number <= self.high and number < self.below else None


class Integer(Number):
    stand_in = 0

    def convert(self, number: Any) -> Any:
        return int(number) if number == int(number) and -(2**63) <= number < 2**63 else None


_CERTAINTY = Number("above 0 and at most 1", math.ulp(0.0), 1)


class Date(Input):
    """Held as the number of its day."""

    stand_in = 1

    def held(self, value: Any) -> Any:
        if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value.strip()):
            try:
                value = datetime.date.fromisoformat(value.strip())
            except ValueError:
                return None
        return value.toordinal() if isinstance(value, datetime.date) else None


class Text(Input):
    stand_in = ""

    def held(self, value: Any) -> Any:
        return _spell(value) if isinstance(value, str) or _is_number(value) else None

    def means_unknown(self, word: str) -> bool:
        return not word.strip()


class Choice(Input):
    """Held as its place in the declaration."""

    def __init__(self, expected: str, values: tuple[str, ...], synonyms: Any = ()) -> None:
        self.expected = expected
        self._words = _Words({value: code for code, value in enumerate(values)} | dict(synonyms))

    def find(self, value: Any) -> Any:
        word = _spell(value)
        code = self._words.get(word)
        if code is None and _fold(word) in ("true", "false"):
            code = self._words.get("yes" if _fold(word) == "true" else "no")
        if code is None and re.fullmatch(r"-?\d+\.0+", word):
            code = self._words.get(word.partition(".")[0])
        return self._words.get(word[:-1]) if code is None and word.endswith(".") else code

    def held(self, value: Any) -> Any:
        return self.find(value)

    def means_unknown(self, word: str) -> bool:
        return super().means_unknown(word) and (not word.strip() or self.find(word) is None)


class Many(Choice):
    stand_in = frozenset[int]()

    def held(self, value: Any) -> Any:
        if isinstance(value, str) and self.find(value) is None:
            words = re.split(r"[,;|]", value.strip().removeprefix("{").removesuffix("}"))
            value = [word.strip() for word in words if word.strip()]
        codes = frozenset(map(self.find, value if isinstance(value, (list, tuple, set, frozenset)) else [value]))
        return None if None in codes else codes


class Inputs:
    def __init__(self, inputs: dict[str, Input], others: tuple[str, ...] = ()) -> None:
        """`others` are names that could be mistaken for those of inputs."""
        self._inputs = inputs
        self._names = _Words({name: name for name in (*inputs, *others)})
        self._unknown = {name: Answer(each.stand_in, False) for name, each in inputs.items()}

    def read(self, case: Mapping[str, Any]) -> dict[str, Answer]:
        if not isinstance(case, Mapping):
            raise CaseError(f"a case maps the names of inputs to values; this is a {type(case).__name__}")
        answers = {}
        for key, value in case.items():
            name = self._names.get(str(key))
            if name not in self._inputs:
                raise CaseError(f"there is no input {key!r}")
            if name in answers:
                raise CaseError(f"{name} is given twice")
            answers[name] = self._inputs[name].answer(name, value)
        return self._unknown | answers


def those(*pairs: tuple[str, bool]) -> list[str]:
    """The words whose conditions hold."""
    return [word for word, holds in pairs if holds]
