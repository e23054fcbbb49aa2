"""Checks conditions with patterns and variables, and turns what is nested in them into hidden relations."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from rulewright.errors import SlipError, Source, nearest, suggest
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.conditions import FUNCTIONS, AlreadyReportedError, Scope, as_real
from rulewright.knowledge.facts import arguments, covers
from rulewright.knowledge.hosts import HostFunction
from rulewright.knowledge.literals import Located, constant
from rulewright.knowledge.program import Attribute
from rulewright.knowledge.relations import Atom, Binding, Body, Derivation, Field, Relation
from rulewright.knowledge.selectors import unordered
from rulewright.knowledge.types import unbounded
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.language.spelling import Lexicon, fold

MOST_ALTERNATIVES = 256
AGGREGATES = ("count", "sum", "min", "max", "mean")


def conjuncts(node: s.Node) -> list[s.Node]:
    parts, waiting = [], [node]
    while waiting:
        part = waiting.pop()
        if isinstance(part, s.And | s.Complex):
            waiting += reversed(part.parts)
        else:
            parts.append(part)
    return parts


def variable_names(*nodes: s.Node | None) -> set[str]:
    return {fold(part.name) for node in nodes if node for part in s.walk(node) if isinstance(part, s.Variable)}


class PatternScope(Scope):
    """A variable belongs to the outermost conjunction that binds it, by a pattern or by `?x = value`."""

    def __init__(self, names: Lexicon[Attribute | bool], functions: dict[str, HostFunction], source: Source) -> None:
        super().__init__(names)
        self.source = source
        self.relation_names: Lexicon[Relation | bool] = Lexicon()
        self.relations: list[Relation] = []
        self.derivations: list[Derivation] = []
        self.concluded: set[int] = set()
        self.domains: set[int] = set()
        self.handles: dict[str, int] = {}
        """For `?x is pattern`, the pattern's place in the body last checked."""
        self._functions = functions
        self._bound: dict[str, e.Variable] = {}
        self._atoms: list[Atom] = []
        self._bindings: list[Binding] = []
        self._numbers = count()

    # ---- Relations

    def relation(self, name: s.Name) -> Relation:
        with Located(name):
            found = self.relation_names.find(name.text, "there is no relation")
        if isinstance(found, bool):
            raise AlreadyReportedError
        return found

    def attribute(self, name: s.Name) -> Attribute:
        if self._lookup(name) is None:
            if isinstance(relation := self.relation_names.get(name.text), Relation):
                example = f"{relation.name}({', '.join('_' * len(relation.fields))})"
                raise SlipError(f"{relation.name} is a relation", f"give its fields, as in {example}", name.span)
            if fold(name.text) in self._bound:
                raise SlipError(f"there is no attribute {name.text}", f"did you mean ?{name.text}?", name.span)
        return super().attribute(name)

    def hidden(self, node: s.Node, types: Sequence[t.Type]) -> Relation:
        index = len(self.relations)
        fields = tuple(Field("this", unbounded(type_)) for type_ in types)
        self.relations.append(Relation(index, render(node), fields, self.source, node, index, hidden=True))
        return self.relations[-1]

    def _pattern(self, node: s.Node) -> s.Call | None:
        call = node.pattern if isinstance(node, s.Handle) else node
        is_pattern = isinstance(call, s.Call) and (
            call is not node or self.relation_names.get(call.name.text) is not None
        )
        return call if is_pattern and isinstance(call, s.Call) else None

    def has_pattern(self, node: s.Node) -> bool:
        """Whether a pattern stands here under nothing but `and` and `or`."""
        return any(self._pattern(leaf) for leaf in self._leaves(node))

    def has_matches(self, condition: s.Node) -> bool:
        return self.has_pattern(condition) or bool(self._binders(condition))

    def varies_by_match(self, node: s.Node, condition: s.Node) -> bool:
        return bool(variable_names(node) & self._binders(condition))

    def _leaves(self, node: s.Node) -> Iterator[s.Node]:
        waiting = [node]
        while waiting:
            part = waiting.pop()
            if isinstance(part, s.And | s.Or):
                waiting += part.parts
            else:
                yield part

    def _binders(self, *nodes: s.Node, patterns_only: bool = False) -> set[str]:
        """The variables, not yet bound, that these conditions could bind."""
        found: list[s.Node] = []
        for leaf in (leaf for node in nodes for leaf in self._leaves(node)):
            if call := self._pattern(leaf):
                found += (part.value if isinstance(part, s.Named) else part for part in call.arguments)
            elif isinstance(leaf, s.Comparison) and leaf.operator == "=" and not patterns_only:
                found += (leaf.left, leaf.right)
        return {fold(part.name) for part in found if isinstance(part, s.Variable)} - self._bound.keys()

    # ---- Bodies

    def alternatives(
        self, node: s.Node, users: Sequence[s.Node | None] = (), always: bool = False
    ) -> list[list[s.Node]]:
        """The condition as conjunctions. An `or` is opened if it binds what others use or, `always`, has a pattern."""
        done, waiting = [], [conjuncts(node)]
        while waiting:
            parts = waiting.pop()
            plain = [part for part in parts if not isinstance(part, s.Or)]
            has_atoms, bound = any(map(self._pattern, plain)), self._binders(*plain, patterns_only=True)
            for at, part in enumerate(parts):
                if isinstance(part, s.Or) and (
                    (self.has_pattern(part) and (always or not has_atoms))
                    or (self._binders(part) - bound) & variable_names(*parts[:at], *parts[at + 1 :], *users)
                ):
                    waiting += ([*parts[:at], *conjuncts(option), *parts[at + 1 :]] for option in reversed(part.parts))
                    break
            else:
                done.append(parts)
            if len(done) + len(waiting) > MOST_ALTERNATIVES:
                hint = "conclude some of them as a relation of their own"
                raise SlipError(f"this has more than {MOST_ALTERNATIVES} alternatives", hint, node.span)
        return done

    @contextmanager
    def body(self, parts: list[s.Node], every_field: bool = False, handles: bool = False) -> Iterator[Body]:
        """Check a conjunction. Its variables stay in scope inside the `with`."""
        outer = self._bound, self._atoms, self._bindings
        self._bound, self._atoms, self._bindings = dict(outer[0]), list(outer[1]), list(outer[2])
        try:
            others = [part for part in parts if not self._pattern(part)]
            if handles:
                self.handles = {}
            for part in parts:
                if call := self._pattern(part):
                    if isinstance(part, s.Handle):
                        self._name_fact(part, handles, len(self._atoms))
                    self._atoms.append(self._atom(call, others, every_field))
            for part in parts if handles else ():
                if isinstance(part, s.Handle) and fold(part.variable.name) in self._bound:
                    raise SlipError(f"?{part.variable.name} names both a fact and a value", "", part.variable.span)
            others = self._bind(others)
            try:
                filters = tuple(map(self._operand, others))
            except SlipError as slip:
                raise SlipError(_field_named(slip.message), _field_named(slip.hint), slip.span) from None
            yield Body(tuple(self._atoms[len(outer[1]) :]), tuple(self._bindings[len(outer[2]) :]), filters)
        finally:
            self._bound, self._atoms, self._bindings = outer
            if handles:
                self.handles = {}

    def _name_fact(self, node: s.Handle, allowed: bool, place: int) -> None:
        if not allowed:
            raise SlipError("only a production's own patterns can be named with is", "leave out the name", node.span)
        if self.handles.setdefault(fold(node.variable.name), place) != place:
            raise SlipError(f"?{node.variable.name} names two facts", "", node.variable.span)

    def _new_variable(self, node: s.Variable, type_: t.Type) -> e.Variable:
        variable = self._bound[fold(node.name)] = e.Variable(type_, node, next(self._numbers))
        return variable

    def _atom(self, call: s.Call, conditions: list[s.Node], every_field: bool) -> Atom:
        """Anything but a plain variable or constant gets a variable of its own, and adds to the conditions."""
        relation = self.relation(call.name)
        terms: list[e.Variable | e.Constant | None] = []
        for field, node in zip(relation.fields, arguments(relation, call.arguments, call), strict=True):
            term: e.Variable | e.Constant | None = None
            if isinstance(node, s.Variable):
                term = self._bound.get(fold(node.name)) or self._new_variable(node, field.type)
                if term in terms or unbounded(term.type) != unbounded(field.type):
                    term = None
            elif node is not None and not isinstance(node, s.Unknown) and self.is_literal(node):
                self._refuse_misspelt_attribute(node, field.type)
                held = constant(node, field.type, field.name)
                # In a tree a fact may hold a node under this value, or one above it, which leaves the test undecided.
                is_kin = isinstance(field.type, t.Choice) and (
                    covers(field.type, held) or any(True for _ in field.type.ancestors(held))
                )
                term = None if is_kin else e.Constant(field.type, node, held)
            if term is None and (node is not None or every_field):
                name = s.Variable(f"{field.name}·{next(self._numbers)}", span=(node or call).span)
                term = self._new_variable(name, field.type)
                conditions += [s.Comparison(name, "=", node, span=node.span)] if node else []
            terms.append(term)
        return Atom(relation.index, tuple(terms), call)

    def _bind(self, conditions: list[s.Node]) -> list[s.Node]:
        """Take out each `?x = value` that gives a variable its value, once its own variables have theirs."""
        while wanted := self._binders(*(part for part in conditions if not isinstance(part, s.Or))):
            ready = [
                (at, name, value)
                for at, part in enumerate(conditions)
                if isinstance(part, s.Comparison) and part.operator == "="
                for name, value in ((part.left, part.right), (part.right, part.left))
                if isinstance(name, s.Variable) and fold(name.name) in wanted and not variable_names(value) & wanted
            ]
            if not ready:
                break
            at, name, node = ready[0]
            is_word = isinstance(node, s.Name) and self.is_literal(node)
            value = self.amount(node, t.SYMBOL, render(name)) if is_word else self.expression(node)
            if isinstance(value.type, t.Many):
                raise SlipError("a variable cannot hold several values", "", node.span)
            self._bindings.append(Binding(self._new_variable(name, unbounded(value.type)), value))
            conditions = conditions[:at] + conditions[at + 1 :]
        return conditions

    def head(self, relation: Relation, nodes: Sequence[s.Node | None]) -> tuple[e.Expression | None, ...]:
        def value(field: Field, node: s.Node) -> e.Expression:
            is_blank = isinstance(node, s.Unknown)
            return e.Constant(field.type, node, None) if is_blank else self.amount(node, field.type, field.name)

        return tuple(None if node is None else value(f, node) for f, node in zip(relation.fields, nodes, strict=True))

    # ---- Expressions

    def expression(self, node: s.Node) -> e.Expression:
        if isinstance(node, s.Variable):
            return self._variable(node)
        if not self.relation_names.exact and not isinstance(node, s.Call):
            return super().expression(node)
        if self._pattern(node):
            return self.lookup("exists", node, node)
        if isinstance(node, s.And) and (
            local := self._binders(*(p for p in conjuncts(node) if not isinstance(p, s.Or))) | self._shared(node)
        ):
            inner = [part for part in conjuncts(node) if variable_names(part) & local]
            found = self.lookup("exists", node, s.And(tuple(inner), span=node.span) if inner[1:] else inner[0])
            parts = [found if part is inner[0] else self._operand(part)
                     for part in conjuncts(node) if not any(part is other for other in inner[1:])]  # fmt: skip
            return e.Conjunction(t.BOOLEAN, node, tuple(parts)) if parts[1:] else found
        if isinstance(node, s.Call) and (call := self._other_call(node)):
            return call
        return super().expression(node)

    def rule_condition(self, node: s.Node) -> e.Expression:
        """As `condition`, but it may be a lone `?x = value`, which binds a variable for the conclusion."""
        is_binding = isinstance(node, s.Comparison) and self._binders(node)
        return self.lookup("exists", node, node) if is_binding else self.condition(node)

    def _shared(self, node: s.And) -> set[str]:
        """The variables that an `or` binds for its neighbours."""
        parts = conjuncts(node)
        return {
            name
            for at, part in enumerate(parts)
            if isinstance(part, s.Or)
            for name in self._binders(part) & variable_names(*parts[:at], *parts[at + 1 :])
        }

    def _variable(self, node: s.Variable) -> e.Variable:
        if fold(node.name) in self.handles:
            raise SlipError(f"?{node.name} names a fact, not a value", "put a variable in the field wanted", node.span)
        bound = self._bound.get(fold(node.name))
        if bound is None:
            close = nearest(node.name, (name for name in self._bound if "·" not in name))
            hint = f"did you mean ?{close}?" if close else "put it in a pattern outside any not, in every alternative"
            raise SlipError(f"nothing gives ?{node.name} a value here", hint, node.span)
        return bound

    def _other_call(self, node: s.Call) -> e.Expression | None:
        name, first = fold(node.name.text), node.arguments[0]
        if host := self._functions.get(name):
            if len(node.arguments) != len(host.parameters):
                raise SlipError(f"{host.name} takes {len(host.parameters)} arguments", "", node.span)
            pairs = zip(node.arguments, host.parameters, strict=True)
            return e.Hosted(
                host.result, node, tuple(self.amount(a, type_, "this argument") for a, type_ in pairs), host
            )
        is_lone_pattern = len(node.arguments) == 1 and self.has_pattern(first)
        if name in AGGREGATES and (isinstance(first, s.Over) or is_lone_pattern or name not in FUNCTIONS):
            if len(node.arguments) > 1 or (name != "count" and not isinstance(first, s.Over)):
                usage = "count(pattern)" if name == "count" else f"{name}(?x for pattern)"
                raise SlipError(f"{name} ranges over facts", f"write {usage}", node.span)
            if isinstance(first, s.Over):
                return self.lookup(name, node, first.condition, first.value)
            return self.lookup(name, node, first)
        if name not in FUNCTIONS:
            known = [*self.relation_names.exact, *self._functions, *FUNCTIONS, *AGGREGATES]
            hint = "did you mean mean?" if name in ("avg", "average") else suggest(name, known)
            raise SlipError(f"there is no relation or function {node.name.text}", hint, node.name.span)
        return None

    # ---- What is nested

    def lookup(
        self, kind: str, node: s.Node, condition: s.Node, value: s.Node | None = None, wanted: Field | None = None
    ) -> e.Lookup:
        """Whether the condition has a match, or an aggregate of the value over its matches."""
        outer, is_counted = set(self._bound.values()), kind not in ("exists", "only", "min", "max")
        options: list[tuple[Body, e.Expression | None]] = []
        for parts in self.alternatives(condition, [value]):
            with self.body(parts, every_field=is_counted) as body:
                if not body.atoms and kind in AGGREGATES:
                    raise SlipError(f"{kind} ranges over facts, and there is no pattern here", "", condition.span)
                options.append((body, value and self._measure(kind, value, wanted)))  # type: ignore[arg-type]
        values = [measure for _, measure in options if measure is not None]
        if len({unbounded(measure.type) for measure in values}) > 1:
            raise SlipError("this has different types in different alternatives", "", (value or node).span)
        type_ = {"exists": t.BOOLEAN, "count": t.Integer(0, 2**40), "mean": t.NUMBER}.get(kind) or unbounded(
            values[0].type
        )
        if kind == "count":
            options = [(body, None) for body, _ in options]
        return _direct(kind, type_, node, options, outer) or self._lifted(kind, type_, node, options, outer, is_counted)

    def _measure(self, kind: str, node: s.Node, wanted: Field | None) -> e.Expression:
        if wanted:
            return self.amount(node, wanted.type, wanted.name)
        if kind in ("sum", "mean"):
            return self.number(node) if kind == "sum" or isinstance(node, s.Variable) else as_real(self.number(node))
        measure = self.expression(node)
        if kind != "count" and not t.is_ordered(measure.type):
            raise unordered(render(node), measure.type, node)
        return measure

    def _lifted(
        self, kind: str, type_: t.Type, node: s.Node, options: list[tuple[Body, e.Expression | None]],
        outer: set[e.Variable], is_counted: bool,
    ) -> e.Lookup:  # fmt: skip
        """A hidden relation of the outer variables used, the value, and whatever tells one match from another."""
        used = {v for body, measure in options for v in e.variables(*body.expressions, measure, *_terms(body))}
        key = sorted(used & outer, key=lambda variable: variable.number)
        identities = [[v for v in dict.fromkeys(_terms(body)) if v not in outer] * is_counted for body, _ in options]
        width = max(map(len, identities))
        relation = self.hidden(
            node, [*(v.type for v in key), *(m.type for _, m in options[:1] if m), *[t.INTEGER] * (width + 1)]
        )
        strict = False
        for number, ((body, measure), identity) in enumerate(zip(options, identities, strict=True)):
            if missing := [variable for variable in key if variable not in _terms(body)]:
                body, strict = replace(body, atoms=(self._domain(node, missing), *body.atoms)), True
            padding = [e.Constant(t.INTEGER, node, number * is_counted)] * (width + 1 - len(identity))
            head = (*key, *([measure] if measure else []), *identity, *padding)
            self.derivations.append(Derivation(relation.index, head, body, self.source))
        read = {
            part.attribute: part for body, _ in options for part in e.walk(*body.filters) if type(part) is e.Reference
        }
        column = len(key) if options[0][1] else None
        return e.Lookup(
            type_, node, tuple(key), relation.index, tuple(range(len(key))), kind, column, strict, tuple(read.values())
        )

    def _domain(self, node: s.Node, wanted: list[e.Variable]) -> Atom:
        """The values that outer variables can take, for a nested condition that only tests them."""
        needed, bindings = set(wanted), list[Binding]()
        for binding in reversed(self._bindings):
            if binding.variable in needed:
                bindings.insert(0, binding)
                needed = (needed - {binding.variable}) | set(e.variables(binding.value))
        # Given facts are preferred, since a relation that this very rule concludes would make a cycle.
        atoms = sorted(self._atoms, key=lambda atom: atom.relation in self.concluded)
        given = [atom for atom in atoms if atom.relation not in self.concluded]
        choices = [[], *([atom] for atom in given), given, *([atom] for atom in atoms), atoms]
        chosen = next(own for own in choices if needed <= {v for atom in own for v in atom.variables})
        known = tuple(e.Test(t.BOOLEAN, node, variable, blank=True, negated=True) for variable in wanted)
        relation = self.hidden(node, [variable.type for variable in wanted])
        self.domains.add(relation.index)
        self.derivations.append(
            Derivation(relation.index, tuple(wanted), Body(tuple(chosen), tuple(bindings), known), self.source)
        )
        return Atom(relation.index, tuple(wanted), node)


def _field_named(text: str) -> str:
    """Authors never see the variables that are made for fields."""
    return re.sub(r"\?([^?·]+)·\d+", r"the field \1", text)


def _terms(body: Body) -> list[e.Variable]:
    return [variable for atom in body.atoms for variable in atom.variables]


def _direct(
    kind: str, type_: t.Type, node: s.Node, options: list[tuple[Body, e.Expression | None]], outer: set[e.Variable]
) -> e.Lookup | None:
    """One plain pattern needs no relation of its own."""
    (body, measure), *others = options
    if others or len(body.atoms) != 1 or body.expressions:
        return None
    terms = body.atoms[0].terms
    if measure is not None and measure not in terms:
        return None
    key = {at: term for at, term in enumerate(terms) if isinstance(term, e.Constant) or (term and term in outer)}
    column = None if measure is None else terms.index(measure)
    return e.Lookup(type_, node, tuple(key.values()), body.atoms[0].relation, tuple(key), kind, column)
