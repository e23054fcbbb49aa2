"""Random knowledge bases whose cases are few enough to run them all, and small edits to them."""

import itertools
import random
import re

from rulewright.errors import CaseError
from rulewright.knowledge.cases import read_case
from rulewright.performer.trace import Trace

# Each type's full answers, half answers, and the constants that rules compare it with.
TYPES = {
    "boolean": ([True, False], [], ["true", "false"]),
    "integer 0..3": ([0, 1, 2, 3], [], ["0", "1", "2", "3"]),
    "number": ([0, 1, 2, 2.5, 3], [], ["1", "2.5"]),
    "date": (["2026-01-01", "2026-01-02", "2026-01-03", "2026-01-04"], [], ["2026-01-02", "2026-01-03"]),
    "symbol": (["ann", "bob", "other"], [], ["ann", "bob"]),
    "{red, green, blue}": (["red", "green", "blue"], [], ["red", "green", "blue"]),
    "{low < mid < high}": (["low", "mid", "high"], [], ["low", "mid", "high"]),
    "{home {house, flat}, boat}": (["house", "flat", "boat"], ["home"], ["home", "house", "flat", "boat"]),
    "many {p, q}": ([[], ["p"], ["q"], ["p", "q"]], [], ["p", "q"]),
}
ORDERED = ("integer 0..3", "number", "date", "{low < mid < high}")
CONCLUDED = ["boolean", "{red, green, blue}", "{low < mid < high}"]


class Finite:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.types, self.lines = {}, []
        for at in range(self.random.randint(2, 3)):
            type_ = self.random.choice([*TYPES, "boolean"])
            follow_up = f" when {self.condition(0)}" if at and self.chance(0.15) else ""
            self.lines.append(f"input x{at}: {type_}{follow_up}")
            self.types[f"x{at}"] = type_
        self.inputs = dict(self.types)
        if self.chance(0.2):
            self.lines.append(f"require not ({self.selector()} {self.selector()})")
        count = self.random.randint(1, 3)
        for at in range(count):
            self.conclude(f"g{at}", "goal" if at == count - 1 or self.chance(0.5) else "derived")
        self.text = "\n".join(self.lines)

    def chance(self, share):
        return self.random.random() < share

    def conclude(self, name, keyword):
        pick = self.random.choice
        by = pick(["", "", "", "", "", " by max", " by noisy_or", " by mycin", " by vote", " by sum"])
        type_ = "integer 0..3" if by == " by sum" else pick(CONCLUDED + ["many {p, q}"] * (by in ("", " by max")))
        values = TYPES[type_][2]
        default = f" default {pick(values)}" * self.chance(0.4)
        self.lines.append(f"{keyword} {name}: {type_}{by}{' skip unknown' * self.chance(0.2)}{default}")
        for at in range(self.random.randint(1, 5)):
            override = " override" * (self.chance(0.1) and "many" not in type_)
            cf = pick([1, 1, 1, 0.9, 0.5] + [-0.4] * (by == " by mycin" and not override))
            self.lines.append(f"rule {name}_{at}{override} if {self.condition(1)} then {name} = {pick(values)} cf {cf}")
        self.types[name] = type_

    def selector(self):
        pick = self.random.choice
        name, type_ = pick(list(self.types.items()))
        values = TYPES[type_][2]
        if type_ in ORDERED and self.chance(0.6):
            return f"[{name} {pick(['<', '<=', '>', '>='])} {pick(values)}]"
        items = {pick(values) for _ in range(pick([1, 1, 2]))} if self.chance(0.93) else {"unknown"}
        return f"[{name} {pick(['=', '=', '<>'])} {', '.join(sorted(items))}]"

    def condition(self, depth):
        form = self.random.choice(["one", "one"] + ["and", "and", "and", "or", "not"] * depth)
        if form == "one":
            return self.selector()
        return f"not {self.selector()}" if form == "not" else f"{self.selector()} {form} {self.selector()}"

    def edited(self):
        """The text after one slip, which may well change nothing."""
        lines, rules = list(self.lines), [at for at, line in enumerate(self.lines) if line.startswith("rule")]
        at, other = self.random.choice(rules), self.random.choice(rules)
        old, new = self.random.choice(
            [
                (" >= ", " > "),
                (" < ", " <= "),
                (" and ", " or "),
                (" or ", " and "),
                ("cf 1", "cf 0.8"),
                (" <> ", " = "),
            ]
        )
        if old in lines[at]:
            lines[at] = lines[at].replace(old, new, 1)
        elif self.chance(0.3):
            del lines[at]
        elif self.chance(0.3):
            return re.sub(r"(input x\d: )\{red, green, blue\}", r"\1{blue, pink, red, green}", self.text)
        else:
            lines[at], lines[other] = lines[other], lines[at]
        return "\n".join(lines)

    def cases(self, more=()):
        """Every case, and whether all its inputs are fully answered."""
        answers = [
            [(value, True) for value in (*full, *(more if "red" in type_ else ()))]
            + [(value, False) for value in (*half, None)]
            for type_ in self.inputs.values()
            for full, half, _ in [TYPES[type_]]
        ]
        for row in itertools.product(*answers):
            yield dict(zip(self.inputs, (value for value, _ in row), strict=True)), all(full for _, full in row)


class Lenient(Trace):
    """Goes on past a value that is out of its range, and notes it."""

    def __init__(self, program, case):
        self.out_of_range = set()
        super().__init__(program, case)

    def _check_range(self, attribute, type_, value):
        try:
            super()._check_range(attribute, type_, value)
        except CaseError:
            self.out_of_range.add(attribute.name)


def run(program, case):
    try:
        return Lenient(program, read_case(program, case))
    except CaseError:
        return None
