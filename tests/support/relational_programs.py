"""Random knowledge bases with relations, recursion, negation, aggregates and productions, over small integers."""

import random

VALUES = range(4)
GIVEN = {"ga": 1, "gb": 2, "gc": 2, "gd": 3}


class Generated:
    def __init__(self, seed, productions=False):
        self.random = random.Random(seed)
        self.arity, self.lines, self.count = dict(GIVEN), ["input k: integer"], 0
        self.attributes = ["k"]
        for stratum in range(1 if productions else self.random.randint(1, 3)):
            lower = dict(self.arity)
            own = {
                f"r{stratum}{letter}": self.random.choice([1, 2, 2])
                for letter in "ab"[: 1 if productions else self.random.choice([1, 1, 2])]
            }
            self.arity |= own
            for name in own:
                for at in range(self.random.randint(1, 3)):
                    self.rule(name, lower, self.arity if at else lower)
            if self.chance(0.4):
                self.lines.append(f"let a{stratum} = {self.aggregate(self.arity, [], total=True)}")
                self.attributes.append(f"a{stratum}")
        for at in range(self.random.randint(1, 4) if productions else 0):
            self.production(at)
        fields = {name: ", ".join(f"f{at}: integer" for at in range(arity)) for name, arity in self.arity.items()}
        self.text = "\n".join([*(f"relation {name}({own})" for name, own in fields.items()), *self.lines])

    def chance(self, share):
        return self.random.random() < share

    def fact(self, relations=GIVEN):
        name = self.random.choice(list(relations))
        return name, tuple(self.random.choice(VALUES) for _ in range(self.arity[name]))

    def variable(self):
        self.count += 1
        return f"?v{self.count}"

    def pattern(self, relations, bound, name=None):
        """New variables are added to `bound`."""
        name, terms = name or self.random.choice(list(relations)), []
        for _ in range(relations[name]):
            form = self.random.choice(
                ["new"] * 5 + ["old"] * 6 * bool(bound) + ["constant", "any", "any"] + ["value"] * self.chance(0.3)
            )
            if form == "new":
                bound.append(self.variable())
            terms.append({"new": bound and bound[-1], "old": bound and self.random.choice(bound), "any": "_",
                          "constant": str(self.random.choice(VALUES)), "value": self.value(bound)}[form])  # fmt: skip
        return f"{name}({', '.join(terms)})"

    def value(self, bound):
        pick = self.random.choice
        plain = pick([*bound, *bound, str(pick(VALUES)), pick(self.attributes)])
        return f"{plain} + 1" if self.chance(0.15) else plain

    def test(self, bound):
        return f"{self.value(bound)} + 0 {self.random.choice(['=', '<>', '<', '<=', '>='])} {self.value(bound)}"

    def nested(self, relations, inner, depth=1):
        parts = [self.pattern(relations, inner) for _ in range(self.random.choice([1, 1, 2]))]
        parts += [self.test(inner)] * self.chance(0.3)
        if depth and self.chance(0.15):
            parts.append(f"not ({self.nested(relations, list(inner), 0)})")
        return " and ".join(parts)

    def aggregate(self, relations, bound, total=False):
        inner = list(bound)
        condition, kind = (
            self.nested(relations, inner),
            self.random.choice(["count", "sum"] + ["min", "max", "mean"] * (not total)),
        )
        if kind == "count" or not inner:
            return f"count({condition})"
        aggregate = f"{kind}({self.random.choice(inner) if self.chance(0.8) else self.value(inner)} for {condition})"
        if kind == "sum":
            return aggregate
        return f"(if count({condition}) > 0 then {'floor' * (kind == 'mean')}({aggregate}) else 0)"

    def conditions(self, lower, bound):
        parts = []
        if self.chance(0.3):
            parts.append(f"{(name := self.variable())} = {self.aggregate(lower, bound)}")
            bound.append(name)
        parts += [self.test(bound)] * self.chance(0.3)
        return parts + [f"not ({self.nested(lower, list(bound))})"] * self.chance(0.4)

    def rule(self, name, lower, usable):
        bound = []
        if usable is not lower and self.arity[name] == 2 and self.chance(0.4):
            left, right = self.random.sample([name, self.random.choice(["gb", "gc", name, name])], 2)
            self.lines.append(f"rule if {left}(?x, ?y) and {right}(?y, ?z) then {name}(?x, ?z)")
            return
        parts = [self.pattern(usable, bound) for _ in range(self.random.choice([1, 2, 2, 3]))]
        if self.chance(0.15):
            parts.append(f"({self.pattern(usable, list(bound))} or {self.test(bound)})")
        parts += self.conditions(lower, bound)
        head = [
            self.random.choice(bound) if bound and self.chance(0.85) else f"min(3, {self.value(bound)})"
            for _ in range(self.arity[name])
        ]
        if usable is not lower:
            head = [f"min(3, {value})" if " = " in " ".join(parts) else value for value in head]
        self.lines.append(f"rule if {' and '.join(parts)} then {name}({', '.join(head)})")

    def production(self, number):
        pick, bound, parts, handles = self.random.choice, [], [], {}
        for at in range(pick([0, 1, 1, 2, 2, 2, 3, 4])):
            name = pick(list(self.arity))
            parts.append(f"?h{at} is {self.pattern(self.arity, bound, name)}")
            if name in GIVEN:
                handles[f"?h{at}"] = name
        parts += self.conditions(self.arity, bound) or [] if parts else [self.test([])]
        actions = []
        for _ in range(pick([1, 1, 2])):
            verb, name = (
                pick(["assert", "assert", "retract", "set"] + ["modify", "drop"] * 2 * bool(handles)),
                pick(list(GIVEN)),
            )
            values = [f"min(3, {self.value(bound)})" for _ in range(3)]
            if verb in ("assert", "retract"):
                actions.append(f"{verb} {name}({', '.join(values[: GIVEN[name]])})")
            elif verb == "set":
                actions.append(f"set k = {values[0]}")
            else:
                handle, _ = handles.popitem()
                actions.append(f"retract {handle}" if verb == "drop" else f"modify {handle}(f0: {values[0]})")
        self.lines.append(
            f"rule p{number} priority {pick([0, 0, 0, 1])} when {' and '.join(parts)} do {', '.join(actions)}"
        )
