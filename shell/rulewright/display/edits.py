"""A proposed edit as styled text: its diff, and what it does to rows and tests."""

from __future__ import annotations

import re
from collections.abc import Sized
from typing import TYPE_CHECKING

from rich.text import Text

from rulewright.display.text import literal
from rulewright.errors import counted

if TYPE_CHECKING:
    from rulewright.authoring.effects import Effect

_STYLES = {"+": "green", "-": "red", "@": "dim"}


def coloured(diff: str, indent: str = "") -> Text:
    """A diff for reading: each part is headed by its line number, and has no blank lines at its ends."""
    parts = re.split(r"(?m)^@@ -(\d+).*\n", diff)
    lines = parts[0].splitlines()
    for start, part in zip(parts[1::2], parts[2::2], strict=True):
        own = re.sub(r"\A( \n)+", "", part)
        lines += [f"@ line {int(start) + (len(part) - len(own)) // 2}", *own.rstrip(" \n").split("\n")]
    return Text("\n").join(literal(indent + line.removeprefix("@"), _STYLES.get(line[:1], "")) for line in lines)


def effect_words(effect: Effect, tests: bool = True) -> str:
    """What follows "It", such as "fixes 12 rows and breaks 1"."""
    counts: list[tuple[str, Sized, str]] = [
        ("fixes", effect.fixed, "row"),
        ("breaks", effect.broken, "row"),
        ("alters", effect.altered, "other row"),
    ]
    if not (effect.fixed or effect.broken):
        counts = [("alters", effect.altered, "row")]
    counts += [("mends", effect.mended_tests, "test"), ("breaks", effect.broken_tests, "test")] * tests
    words = [f"{verb} {counted(len(own), noun)}" for verb, own, noun in counts if own]
    if effect.fixed and not effect.broken:
        words.insert(1, "breaks none")
    joined = " and ".join(part for part in (", ".join(words[:-1]), *words[-1:]) if part)
    if effect.other_goals:
        return f"{joined}. It also " * bool(joined) + other_goals_words(effect)
    return joined or ("alters no test and no loaded row" if tests else "alters no row")


def other_goals_words(effect: Effect) -> str:
    return "alters " + ", ".join(f"{each.goal} in {counted(each.rows, 'row')}" for each in effect.other_goals)


def tests_lines(effect: Effect) -> list[Text]:
    return [
        *(literal(f'The test "{title}" would fail.', "red") for title in effect.broken_tests),
        *(literal(f'The test "{title}" would pass again.', "green") for title in effect.mended_tests),
    ]
