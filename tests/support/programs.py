"""Random knowledge bases about attributes, and cases for them."""

import datetime
import random

DATES = [datetime.date(*day) for day in [(2008, 2, 29), (2026, 2, 28), (2026, 3, 1), (2007, 12, 31), (2026, 1, 31)]]
DOMAINS = {
    "boolean": [True, False],
    "integer": [-2, 0, 1, 2, 3, 7],
    "number": [-1.5, 0, 0.1, 0.2, 0.3, 1.15, 2.5, 100.1],
    "date": DATES,
    "symbol": ["ann", "bob", "Bob"],
    "{red, green, blue}": ["red", "green", "blue"],
    "{low < mid < high}": ["low", "mid", "high"],
    "{home {house, flat}, boat}": ["home", "house", "flat", "boat"],
    "many {p, q, r}": [[], ["p"], ["q", "r"], ["p", "q", "r"]],
}
ORDERED = ("integer", "number", "date", "{low < mid < high}")
NUMERIC = ("integer", "number")
OPERATORS = ("=", "<>", "<", "<=", ">", ">=")


def spell(value):
    return (
        "{" + ", ".join(value) + "}"
        if isinstance(value, list)
        else str(value).lower()
        if isinstance(value, bool)
        else str(value)
    )


class Generated:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.types, self.inputs, self.concluded, self.lines = {}, {}, [], []
        for at in range(self.random.randint(2, 6)):
            type_ = self.random.choice([*DOMAINS, "boolean", "boolean", "number"])
            follow_up = f' ask "?" when {self.condition(1)}' if at and self.chance(0.15) else ""
            self.lines.append(f"input x{at}: {type_}{follow_up}")
            self.types[f"x{at}"] = self.inputs[f"x{at}"] = type_
        for at in range(self.random.randint(1, 4)):
            if self.chance(0.3):
                type_ = self.random.choice(["boolean", "number"])
                self.lines.append(
                    f"let m{at} = {self.condition(1) if type_ == 'boolean' else f'1.0 * {self.number(2)}'}"
                )
                self.types[f"m{at}"] = type_
            self.goal(f"g{at}")
        self.text = "\n".join(self.lines)

    def chance(self, share):
        return self.random.random() < share

    def case(self, blanks=0.25, doubts=0.2):
        """Each input as a value and a certainty."""
        return {
            name: (
                self.random.choice(DOMAINS[type_]),
                self.random.choice([0.2, 0.5, 0.9]) if self.chance(doubts) else 1,
            )
            for name, type_ in self.inputs.items()
            if not self.chance(blanks)
        }

    def some(self, *types):
        names = [name for name, type_ in self.types.items() if type_ in types]
        return self.random.choice(names) if names else None

    def word(self, type_):
        return spell(self.random.choice("pqr" if type_.startswith("many") else DOMAINS[type_]))

    def goal(self, name):
        pick = self.random.choice
        strategy = pick(["first", "first", "first", "sum", "product", "max", "noisy_or", "mycin", "vote"])
        weighs = strategy not in ("first", "sum", "product")
        types = ["boolean", "{red, green, blue}"] + ["many {p, q, r}"] * (strategy != "vote")
        type_ = pick(types if weighs else list(DOMAINS) if strategy == "first" else NUMERIC)
        head = f"goal {name}: {type_} by {strategy}" + " skip unknown" * self.chance(0.25)
        head += " threshold 0.3" * (weighs and strategy != "vote" and self.chance(0.3))
        if self.chance(0.5):
            head += f" default {spell(pick(DOMAINS[type_]))}" + " cf 0.4" * self.chance(0.4)
        self.lines.append(head)
        for at in range(self.random.randint(1, 5)):
            override = self.chance(0.1) and not type_.startswith("many")
            value = self.number(1) if type_ == "number" and self.chance(0.5) else self.word(type_)
            cf = pick([1, 1, 0.9, 0.5, 0.3] + [-0.4, -1] * (strategy == "mycin" and not override))
            weight = f" weight {self.number(1)}" if strategy == "vote" and not override and self.chance(0.6) else ""
            self.lines.append(
                f"rule {name}_{at}{' override' * override} if {self.condition(2)} then {name} = {value} cf {cf}{weight}"
            )
        self.types[name] = type_
        self.concluded.append(name)

    def selector(self):
        pick = self.random.choice
        name, type_ = pick(list(self.types.items()))
        if type_ in ORDERED and self.chance(0.4):
            return f"[{name} {pick(OPERATORS[2:])} {self.word(type_)}]"
        items = [self.word(type_) for _ in range(pick([1, 1, 2]))]
        if type_ in ORDERED and self.chance(0.4):
            key = DOMAINS[type_].index if type_.startswith("{") else None
            low, high = sorted(self.random.sample(DOMAINS[type_], 2), key=key)
            items[0] = pick([f"{low}..{high}", f"{low}..<{high}", f"{low}..", f"..{high}"])
        if self.chance(0.12):
            items[-1] = "unknown"
        return f"[{name} {pick(['=', '=', '<>'])} {', '.join(items)}]"

    def condition(self, depth):
        pick = self.random.choice
        form = pick(["selector"] * 4 + ["truth", "complex"] + ["and", "or", "not", "compare"] * depth)
        if form in ("and", "or"):
            return "(" + f" {form} ".join(self.condition(depth - 1) for _ in range(pick([2, 2, 3]))) + ")"
        if form == "not":
            return f"(not {self.condition(depth - 1)})"
        if form == "compare":
            return f"({self.number(depth)} + 0.0 {pick(OPERATORS)} {self.number(depth - 1)})"
        if form == "complex":
            return f"({self.selector()} {self.selector()})"
        return (form == "truth" and self.some("boolean")) or self.selector()

    def number(self, depth):
        pick = self.random.choice
        form = pick(
            ["name", "name", "constant"]
            + ["arithmetic", "arithmetic", "function", "truth", "if", "dates", "certainty"] * depth
        )
        if form == "arithmetic":
            return f"({self.number(depth - 1)} {pick('+-*/')} {self.number(depth - 1)})"
        if form == "function":
            first, second = self.number(depth - 1), self.number(0)
            return pick(
                ["abs({})", "floor({})", "ceil({})", "round({})", "round({}, 1)", "min({}, {})", "max({}, {})", "(-{})"]
            ).format(first, second)
        if form == "truth":
            return f"({self.condition(0)} + {self.condition(0)})"
        if form == "if":
            return f"(if {self.condition(0)} then {self.number(depth - 1)} else {self.number(0)})"
        if form == "dates" and (date := self.some("date")):
            return f"{pick(['days', 'months', 'years'])}({date}, {pick(DATES)})"
        if form == "certainty" and (name := self.some("{red, green, blue}")):
            return f"certainty({name} = {self.word(self.types[name])})"
        return (form == "name" and self.some(*NUMERIC)) or self.word(pick(NUMERIC))
