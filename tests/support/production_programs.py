"""Random productions that fire often, share facts, block each other, and say what they matched."""

from tests.support.relational_programs import GIVEN, VALUES, Generated


class Busy(Generated):
    def __init__(self, seed):
        super().__init__(seed, productions=True)

    def terms(self, name, bound, new=4):
        terms = []
        for _ in range(self.arity[name]):
            form = self.random.choice(["new"] * new + ["old"] * 3 * bool(bound) + ["constant", "any"])
            if form == "new":
                bound.append(self.variable())
            terms.append({"new": bound and bound[-1], "old": bound and self.random.choice(bound), "any": "_",
                          "constant": str(self.random.choice(VALUES))}[form])  # fmt: skip
        return f"{name}({', '.join(terms)})"

    def production(self, number):
        pick, bound, handles, parts = self.random.choice, [], [], []
        names = [*GIVEN, "gb", "gb", "gb", "gc"] + ["r0a"] * 3 * self.chance(0.2)
        for at in range(pick([1, 2, 2, 2, 3, 3])):
            parts.append(f"?h{at} is {self.terms(name := pick(names), bound)}")
            handles += [f"?h{at}"] * (name in GIVEN)
        parts += [f"not {self.terms(pick(names), list(bound), new=0)}" for _ in range(pick([0, 0, 1, 1, 2]))]
        parts += [f"{pick(bound)} {pick(['<>', '<='])} {pick(bound)}"] if bound and self.chance(0.2) else []
        self.random.shuffle(handles)
        actions = [" + ".join([f'say "p{number} "', *bound])] + ["halt"] * self.chance(0.05)
        for _ in range(pick([0, 1, 1, 2, 3])):
            verb, name = pick(["assert", "assert", "retract"] + ["modify", "drop"] * bool(handles)), pick(names[:8])
            values = [str(pick([*bound, *bound, *VALUES])) for _ in range(GIVEN[name])]
            if verb in ("assert", "retract"):
                actions.append(f"{verb} {name}({', '.join(values)})")
            else:
                handle = handles.pop()
                actions.append(f"retract {handle}" if verb == "drop" else f"modify {handle}(f0: {values[0]})")
        self.lines.append(
            f"rule p{number} priority {pick([0, 0, 1, 2])} when {' and '.join(parts)} do {', '.join(actions)}"
        )
