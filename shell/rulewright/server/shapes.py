"""What a request may hold. Each shape gives its JSON Schema and checks a value, so that the two cannot drift apart."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rulewright.errors import SlipError, counted, listing, suggest
from rulewright.knowledge import types as t
from rulewright.server.limits import LONGEST_PHRASE
from rulewright.server.refusals import Fault, Trail

Schema = dict[str, Any]

NULL: Schema = {"type": "null"}


def _kind(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return json.dumps(value, ensure_ascii=False)[:200]


def _subject(trail: Trail) -> str:
    return next((part for part in reversed(trail) if isinstance(part, str)), "the body")


def _misfit(value: Any, trail: Trail, wanted: str) -> Fault:
    each = "each of " * bool(trail and isinstance(trail[-1], int))
    return Fault(f"{each}{_subject(trail)} must be {wanted}, not {_kind(value)}", trail)


class Shape:
    schema: Schema
    fits: Callable[[Any], bool] = staticmethod(lambda value: False)
    """A quick test that passes only sound values, though perhaps not all of them."""

    def faults(self, value: Any, trail: Trail) -> Iterator[Fault]:
        raise NotImplementedError

    def described(self, words: Schema) -> Shape:
        self.schema = words | self.schema
        return self


def type_schema(type_: t.Type, is_given: bool = True) -> Schema:
    """A value that is given may be a synonym, and must be in range. One that is concluded may be out by its noise."""
    match type_:
        case t.Boolean():
            return {"type": "boolean"}
        case t.Integer():
            low, high = type_.limits
            return {"type": "integer", "format": "int64"} | ({"minimum": low, "maximum": high} if is_given else {})
        case t.Number():
            top = "exclusiveMaximum" if type_.open_top and type_.high is not None else "maximum"
            return {"type": "number"} | (dict(zip(("minimum", top), _range(type_), strict=True)) if is_given else {})
        case t.Date():
            return {"type": "string", "format": "date"}
        case t.Choice():
            return {"type": "string", "enum": list(type_.words.exact if is_given else type_.values)}
        case t.Many():
            return {"type": "array", "items": type_schema(type_.choice, is_given)}
    return {"type": "string"}


def _range(type_: t.Number) -> tuple[float, float]:
    return -t.LARGEST_NUMBER if type_.low is None else type_.low, t.LARGEST_NUMBER if type_.high is None else type_.high


def _test(type_: t.Type, longest: int) -> Callable[[Any], bool]:
    """Whether a value is exactly as the type's schema has it."""
    match type_:
        case t.Boolean():
            return lambda x: type(x) is bool
        case t.Integer():
            least, most = type_.limits
            return lambda x: (type(x) is int or (type(x) is float and x.is_integer())) and least <= x <= most
        case t.Number():
            (low, high), is_closed = _range(type_), not type_.open_top or type_.high is None
            return lambda x: (type(x) is float or type(x) is int) and (low <= x < high or (is_closed and x == high))
        case t.Date():
            return lambda x: type(x) is str and _written(type_, x) == x
        case t.Choice():
            values = type_.words.exact
            return lambda x: type(x) is str and x in values
        case t.Many():
            member = _test(type_.choice, longest)
            return lambda x: type(x) is list and all(map(member, x))
    return lambda x: type(x) is str and len(x) <= longest


def _written(type_: t.Type, value: Any) -> Any:
    """The value as the schema would have it, or None if it is not of the type at all."""
    try:
        shown = type_.show(type_.read(value, ""))
    except SlipError:
        return None
    return shown.isoformat() if isinstance(type_, t.Date) else shown


class Value(Shape):
    """One value of a declared type, or null for "don't know"."""

    def __init__(self, type_: t.Type, longest: int = LONGEST_PHRASE, nullable: bool = True) -> None:
        self._type, self._longest, self._nullable, self.fits = type_, longest, nullable, _test(type_, longest)
        schema = type_schema(type_) | ({"maxLength": longest} if isinstance(type_, t.Text) else {})
        self.schema = {"anyOf": [schema, NULL]} if nullable else schema

    def faults(self, value: Any, trail: Trail, owner: str | None = None) -> Iterator[Fault]:
        if self.fits(value) or (value is None and self._nullable):
            return
        owner, hint = owner or _subject(trail), ""
        if isinstance(self._type, t.Text) and type(value) is str:
            yield Fault(f"{owner} has {len(value):,} characters, and the limit is {self._longest:,}", trail)
            return
        words = [own for own in (value if type(value) is list else [value]) if type(own) is str]
        if value is not None and type(value) is not dict and sum(map(len, words)) <= LONGEST_PHRASE:
            try:
                self._type.read(value, owner)
            except SlipError as slip:
                yield Fault(slip.message, trail, slip.hint)
                return
            if self.fits(written := _written(self._type, value)):
                hint = f"write it as {json.dumps(written, ensure_ascii=False)[:200]}"
        yield Fault(f"{owner} must be {self._type.describe()}, not {_kind(value)}", trail, hint)


class _Certainty(Shape):
    def __init__(self) -> None:
        self.schema = {"type": "number", "exclusiveMinimum": 0, "maximum": 1}

    def faults(self, value: Any, trail: Trail) -> Iterator[Fault]:
        if not (type(value) in (int, float) and 0 < value <= 1):
            yield _misfit(value, trail, "above 0 and at most 1")


class Record(Shape):
    """An object with these names and no others. `patterns` give the shapes of names that are numbered."""

    def __init__(
        self,
        noun: str,
        parts: Mapping[str, Shape],
        required: Sequence[str] = (),
        patterns: Mapping[str, Shape] | None = None,
    ) -> None:
        self._noun, self._parts, self._required, self._patterns = noun, parts, required, patterns or {}
        tests, needed = {name: part.fits for name, part in parts.items()}, frozenset(required)

        def fits(value: Any) -> bool:
            if type(value) is not dict:
                return False
            for name, own in value.items():
                if name not in tests or not tests[name](own):
                    return False
            return not needed or needed <= value.keys()

        self.fits = fits
        optional = {
            "required": list(required),
            "patternProperties": {f"^{pattern}$": part.schema for pattern, part in self._patterns.items()},
        }
        properties = {name: part.schema for name, part in parts.items()}
        self.schema = {"type": "object", "properties": properties, "additionalProperties": False}
        self.schema |= {key: own for key, own in optional.items() if own}

    def faults(self, value: Any, trail: Trail) -> Iterator[Fault]:
        if type(value) is not dict:
            yield _misfit(value, trail, "an object")
            return
        for name, own in value.items():
            numbered = (part for pattern, part in self._patterns.items() if re.fullmatch(pattern, name))
            part = self._parts.get(name) or next(numbered, None)
            if part is None:
                name = name[:200]
                yield Fault(f"there is no {self._noun} {name}", (*trail, name), suggest(name, self._parts))
            elif not part.fits(own):
                yield from part.faults(own, (*trail, name))
        for name in self._required:
            if name not in value:
                is_list = isinstance(self._parts[name], ListOf)
                yield Fault(f"{name} is missing", (*trail, name), "give a list, which may be empty" * is_list)


class Answer(Value):
    """A value, or an object that gives a doubtful one with its certainty."""

    def __init__(self, type_: t.Type, longest: int) -> None:
        super().__init__(type_, longest)
        self._graded = Record("key", {"value": Value(type_, longest), "certainty": _Certainty()}, ["value"])
        self.schema["anyOf"].append(self._graded.schema)

    def faults(self, value: Any, trail: Trail, owner: str | None = None) -> Iterator[Fault]:
        return self._graded.faults(value, trail) if type(value) is dict else super().faults(value, trail, owner)


class ListOf(Shape):
    def __init__(self, item: Shape, most: int | None = None) -> None:
        self._item, self._most = item, most
        self.schema = {"type": "array", "items": item.schema} | ({"maxItems": most} if most is not None else {})

    def faults(self, value: Any, trail: Trail) -> Iterator[Fault]:
        if type(value) is not list:
            yield _misfit(value, trail, "a list")
        elif self._most is not None and len(value) > self._most:
            message = f"{_subject(trail)} holds {len(value):,}, and the limit is {self._most:,}"
            yield Fault(message, trail, "send them in several requests")
        else:
            for at, own in enumerate(value):
                if not self._item.fits(own):
                    yield from self._item.faults(own, (*trail, at))


class Row(Shape):
    """A fact: its fields by name, or in order, or the bare value if there is only one."""

    def __init__(self, fields: Mapping[str, Value]) -> None:
        self._fields, self._named = fields, Record("field", fields)
        schemas, tests = [field.schema for field in fields.values()], [field.fits for field in fields.values()]
        ordered = {"type": "array", "prefixItems": schemas, "minItems": len(fields), "maxItems": len(fields)}
        self.schema = {"anyOf": [self._named.schema, ordered, *(schemas if len(fields) == 1 else ())]}
        self.fits = lambda row: (
            len(row) == len(tests) and all(test(own) for test, own in zip(tests, row, strict=True))
            if type(row) is list
            else self._named.fits(row)
        )

    def faults(self, value: Any, trail: Trail) -> Iterator[Fault]:
        fields = self._fields
        if type(value) is dict:
            yield from self._named.faults(value, trail)
        elif type(value) is list and len(value) == len(fields):
            for at, (name, field) in enumerate(fields.items()):
                yield from field.faults(value[at], (*trail, at), name)
        elif type(value) is not list and len(fields) == 1:
            ((name, field),) = fields.items()
            yield from field.faults(value, trail, name)
        else:
            yield Fault(
                f"a row of {_subject(trail)} has {counted(len(fields), 'field')}", trail, f"give {listing(fields)}"
            )


class Named(Shape):
    """A shape that the schema spells out once, and refers to wherever it is used."""

    def __init__(self, name: str, shape: Shape) -> None:
        self.name, self.shape, self.fits, self.schema = name, shape, shape.fits, reference(name)

    def faults(self, value: Any, trail: Trail) -> Iterator[Fault]:
        return self.shape.faults(value, trail)


def reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}
