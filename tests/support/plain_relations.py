"""The plain evaluator for relations and productions: nested loops, and everything worked out afresh each time.

It expects fields by position, nothing unknown, and relations declared after those that they negate or aggregate.
"""

from fractions import Fraction

from rulewright.language import syntax as s
from tests.support.plain import Known, Plain

AGGREGATES = {"sum": sum, "min": min, "max": max, "mean": lambda values: Fraction(sum(values), len(values))}


class UndecidedError(Exception):
    """An empty min, max or mean made something unknown."""


def alternatives(node):
    if isinstance(node, s.Or):
        return [option for part in node.parts for option in alternatives(part)]
    if not isinstance(node, s.And):
        return [[node]]
    options = [[]]
    for part in node.parts:
        options = [before + after for before in options for after in alternatives(part)]
    return options


class PlainMemory(Plain):
    def __init__(self, text, case):
        super().__init__(text, {name: (value, 1) for name, value in case.items()})
        self.relations = {
            n.name.text: [f.name.text for f in n.fields] for n in self.statements if isinstance(n, s.Relation)
        }
        self.given_facts = {name: {} for name in self.relations}
        self.facts, self.variables = {name: {} for name in self.relations}, {}
        self.clock, self.fired, self.said, self.is_halted = 0, set(), [], False

    def add(self, relation, fact):
        if fact not in self.given_facts[relation]:
            self.clock += 1
            self.given_facts[relation][fact] = self.clock

    def remove(self, relation, fact):
        return self.given_facts[relation].pop(fact, None)

    def set(self, name, value):
        self.case[name] = value, 1

    # ---- Matching

    def is_pattern(self, node):
        return isinstance(node, s.Handle) or (isinstance(node, s.Call) and node.name.text in self.relations)

    def under(self, variables, node):
        outer, self.variables = self.variables, variables
        try:
            value = self.evaluate(node).value
        finally:
            self.variables = outer
        if value is None:
            raise UndecidedError
        return value

    def matches(self, parts, variables, facts=()):
        """Each way to satisfy a conjunction: its variables, and the fact that each pattern matched."""
        patterns = [part for part in parts if self.is_pattern(part)]
        if not patterns:
            for part in parts:
                is_binding = (
                    isinstance(part, s.Comparison)
                    and isinstance(part.left, s.Variable)
                    and part.left.name not in variables
                )
                if is_binding:
                    variables = variables | {part.left.name: self.under(variables, part.right)}
                elif not self.under(variables, part):
                    return
            yield variables, facts
            return
        first = patterns[0]
        call = first.pattern if isinstance(first, s.Handle) else first
        for fact in list(self.facts[call.name.text]):
            bound, tests = dict(variables), []
            for argument, value in zip(call.arguments, fact, strict=True):
                if isinstance(argument, s.Variable) and argument.name not in bound:
                    bound[argument.name] = value
                elif not isinstance(argument, s.Wildcard):
                    tests.append(s.Comparison(s.Number(str(value)), "=", argument))
            if isinstance(first, s.Handle):
                bound[first.variable.name] = call.name.text, fact
            rest = [part for part in parts if part is not first]
            yield from self.matches(tests + rest, bound, (*facts, (call.name.text, fact)))

    def every_match(self, condition):
        return [bound for parts in alternatives(condition) for bound, _ in self.matches(parts, self.variables)]

    def evaluate(self, node):
        if isinstance(node, s.Variable):
            return Known(self.variables[node.name])
        if self.is_pattern(node) or isinstance(node, s.And):
            return Known(bool(self.every_match(node)))
        if isinstance(node, s.Call) and node.name.text == "count":
            return Known(len(self.every_match(node.arguments[0])))
        if isinstance(node, s.Call) and isinstance(over := node.arguments[0], s.Over):
            values = [self.under(bound, over.value) for bound in self.every_match(over.condition)]
            return Known(AGGREGATES[node.name.text](values) if values or node.name.text == "sum" else None)
        return super().evaluate(node)

    def settle(self):
        before, self.memo = self.facts, {}
        self.facts = {name: dict(facts) for name, facts in self.given_facts.items()}
        rules = [
            rule
            for rule in self.statements
            if isinstance(rule, s.Rule) and isinstance(rule.conclusions[0].subject, s.Call)
        ]
        # Relations that share the first two letters of their names may depend on each other.
        for stratum in dict.fromkeys(name[:2] for name in self.relations):
            size = None
            while size != (size := sum(map(len, self.facts.values()))):
                for rule in rules:
                    head = rule.conclusions[0].subject
                    for bound in self.every_match(rule.condition) if head.name.text[:2] == stratum else ():
                        self.facts[head.name.text][tuple(self.under(bound, value) for value in head.arguments)] = 0
        return before

    # ---- Productions

    def agenda(self):
        """The matches that have yet to fire, first to fire first. New conclusions are stamped in sorted order."""
        before = self.settle()
        for name, facts in self.facts.items():
            for fact in sorted(fact for fact, stamp in facts.items() if not stamp):
                self.clock += 1
                facts[fact] = before[name].get(fact) or self.clock
        standing = {}
        for place, rule in enumerate(rule for rule in self.statements if isinstance(rule, s.Production)):
            for bound, facts in self.matches(alternatives(rule.condition)[0], {}):
                stamps = [-self.facts[name][fact] for name, fact in facts]
                standing[-int(rule.priority.text), min(stamps, default=0), place, *stamps] = rule, bound, facts
        self.fired &= standing.keys()
        return [(key, *standing[key]) for key in sorted(standing.keys() - self.fired)]

    def step(self):
        agenda = self.agenda()
        if not agenda:
            return None
        key, rule, bound, facts = agenda[0]
        self.fired.add(key)
        self.is_halted = any(action.verb == "halt" for action in rule.actions)
        for words in (action.subject for action in rule.actions if action.verb == "say"):
            pieces = words.operands if isinstance(words, s.Arithmetic) else [words]
            self.said.append("".join(p.text if isinstance(p, s.Text) else str(bound[p.name]) for p in pieces))
        planned = [(a, self.planned(a, bound)) for a in rule.actions if a.verb not in ("say", "halt")]
        for action, (name, new) in planned:
            if action.verb == "set":
                self.set(name, new)
            elif isinstance(action.subject, s.Call):
                (self.add if action.verb == "assert" else self.remove)(name, new)
            elif self.remove(*bound[action.subject.name]) and action.verb == "modify":
                self.add(name, new)
        self.agenda()
        return rule.name.text, tuple(f"{name}({', '.join(map(str, fact))})" for name, fact in facts)

    def planned(self, action, bound):
        changes = {change.name.text: self.under(bound, change.value) for change in action.changes}
        if action.verb == "set":
            return changes.popitem()
        if isinstance(action.subject, s.Call):
            return action.subject.name.text, tuple(self.under(bound, value) for value in action.subject.arguments)
        name, fact = bound[action.subject.name]
        return name, tuple(changes.get(field, old) for field, old in zip(self.relations[name], fact, strict=True))
