"""All the examples as one graph in arrays: parts, links between parts, and the descriptors of each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rulewright.critic.examples import Feature
from rulewright.critic.structures import FactTable, Reference, StructuredExamples
from rulewright.knowledge import types as t
from rulewright.learners.structured.patterns import WHOLE
from rulewright.tables.columns import Array

ABSENT, BLANK = -1, -2
"""The codes of a part that has no fact in the relation, and of a blank field."""
_QUANTILES = np.array([0.02, *np.linspace(0.1, 0.9, 9), 0.98])
_MOST_VALUES = 100
_ENOUGH_FOR_NAMES, _RECURRING = 30, 4


class Index:
    """For each key, the items that have it."""

    def __init__(self, keys: Array, count: int) -> None:
        self.sizes = np.bincount(keys, minlength=count)
        self._items, self._starts = np.argsort(keys, kind="stable"), np.cumsum(self.sizes) - self.sizes

    def of(self, key: int) -> list[int]:
        items: list[int] = self._items[self._starts[key] :][: self.sizes[key]].tolist()
        return items

    def join(self, keys: Array) -> tuple[Array, Array]:
        """Every pair of a place among these keys and an item with that key."""
        sizes = self.sizes[keys]
        places = np.repeat(np.arange(len(keys)), sizes)
        return places, self._items[np.arange(len(places)) + (self._starts[keys] - np.cumsum(sizes) + sizes)[places]]


@dataclass(eq=False)
class Kind:
    """The examples themselves, one kind of part, or one kind of link. A row that has no name is a link with no ends."""

    name: str
    by_example: Index
    owners: Array
    table: FactTable | None = None
    """The relation that holds these links."""
    fields: tuple[str, ...] = ()
    """The fields of that relation which name the ends."""
    homes: tuple[tuple[FactTable, str], ...] = ()
    """For parts: relations and fields that between them name every one."""
    end_kinds: tuple[int, ...] = ()
    ends: tuple[Array, ...] = ()
    by_end: tuple[Index, ...] = ()
    is_symmetric: bool = False
    is_field: bool = False
    """Whether the link is a field of the one fact that describes its first end."""
    descriptors: list[int] = field(default_factory=list)

    @property
    def is_part(self) -> bool:
        return bool(self.homes)


@dataclass(eq=False)
class Descriptor:
    """An attribute of a node or, with no `feature`, its name or how many facts of a relation name it."""

    table: FactTable | None
    key: str | None
    """The field of that relation which names the node."""
    feature: Feature | None
    levels: list[Any]
    codes: Array
    """For each node, the place of its value among the levels."""
    is_property: bool = False
    """Whether it counts facts that a part has or lacks, such as `cube(?x)`."""
    is_name: bool = False

    @cached_property
    def type(self) -> t.Type:
        return self.feature.column.type if self.feature else t.SYMBOL if self.is_name else t.INTEGER

    @property
    def is_count(self) -> bool:
        return self.feature is None and not (self.is_property or self.is_name)

    @cached_property
    def is_ordered(self) -> bool:
        return t.is_ordered(self.type)

    @cached_property
    def choice(self) -> t.Choice:
        """The values of a descriptor that has no order."""
        return self.type if isinstance(self.type, t.Choice) else t.Choice(tuple(map(str, self.levels)))

    @cached_property
    def frequencies(self) -> Array:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))

    def passes(self, codes: Array, sign: str, wanted: tuple[int, ...], vaguely: bool = False) -> Array:
        """With `vaguely`, so does a blank, or a node of a value tree that is too general to tell."""
        if sign == ">=":
            passes = codes >= wanted[0]
        elif sign == "<=":
            passes = codes.view(np.uint32) <= wanted[0]  # Unsigned, the two negative codes are the greatest.
        elif wanted[1:] or self.choice.parents:
            covered, allowed = self.choice.under(wanted), np.zeros(len(self.levels) + 2, dtype=bool)
            allowed[list(covered | self.choice.over(covered) if vaguely else covered)] = True
            passes = allowed.take(codes)
        else:
            passes = codes == wanted[0]
        return np.asarray(passes | (codes == BLANK) if vaguely else passes)

    @cached_property
    def every_code(self) -> Array:
        return np.arange(len(self.levels), dtype=np.int32)

    @cached_property
    def cuts(self) -> list[int]:
        """Where a search may cut an ordered descriptor: each is the first code above a cut."""
        if len(self.levels) <= len(_QUANTILES) + 1:
            return list(range(1, len(self.levels)))
        running = np.cumsum(self.frequencies)
        return sorted({*(running.searchsorted(_QUANTILES * running[-1]) + 1).clip(1, len(running) - 1).tolist()})

    @cached_property
    def commonest(self) -> list[int]:
        codes = np.argsort(-self.frequencies, kind="stable")[:_MOST_VALUES]
        return sorted(codes[self.frequencies[codes] > 0].tolist())


class Graph:
    def __init__(self, examples: StructuredExamples, counts: bool = False) -> None:
        """With `counts`, it also describes an example by how many facts it has, and a part by how many links."""
        assert examples.rows is not None
        self.examples, self.counts = examples, counts
        self.kinds: list[Kind] = []
        self.descriptors: list[Descriptor] = []
        self._add_kind("example", np.arange(len(examples)))
        for feature in examples.features:
            self._describe(WHOLE, None, None, feature, self.kinds[WHOLE].owners, self.kinds[WHOLE].owners)
        self._places = np.full(len(examples.own), -1)
        self._places[examples.rows] = np.arange(len(examples))
        self._parts: dict[tuple[str, str], tuple[int, Array]] = {}
        for kind in sorted({reference.kind for table in examples.tables for reference in table.references}):
            self._add_parts([(table, own) for table in examples.tables for own in table.references if own.kind == kind])
        for table in examples.tables:
            self._add_facts(table)

    def _add_kind(self, name: str, owners: Array, **details: Any) -> int:
        self.kinds.append(Kind(name, Index(owners, len(self.examples)), owners, **details))
        return len(self.kinds) - 1

    def _add_parts(self, fields: Sequence[tuple[FactTable, Reference]]) -> None:
        """A part is a name within one example."""
        names = max(int(own.parts.max(initial=0)) for _, own in fields) + 1
        keys = [np.where(own.parts < 0, -1, self._places[table.owners] * names + own.parts) for table, own in fields]
        distinct = [np.unique(own[own >= 0]) for own in keys]
        every = np.unique(np.concatenate(distinct))
        homes, unlisted = list[tuple[FactTable, str]](), every
        for at in sorted(
            range(len(fields)),
            key=lambda at: (fields[at][0].is_shared, -len(distinct[at]), len(fields[at][0].references)),
        ):
            if len(left := np.setdiff1d(unlisted, distinct[at])) < len(unlisted) or not homes:
                homes.append((fields[at][0], fields[at][1].name))
                unlisted = left
        kind = self._add_kind(_noun(*homes[0]), every // names, homes=tuple(homes))
        self._describe_names(kind, every % names, fields[0][1].names)
        for (table, reference), own in zip(fields, keys, strict=True):
            self._parts[table.name, reference.name] = kind, np.where(own < 0, -1, every.searchsorted(own))

    def _describe_names(self, kind: int, numbers: Array, names: Sequence[Any]) -> None:
        """Names that recur, as codes of products do, may be tested. Labels that nearly every example uses may not."""
        levels, codes, counts = np.unique(numbers, return_inverse=True, return_counts=True)
        if len(self.examples) >= _ENOUGH_FOR_NAMES and _RECURRING <= counts.max(initial=0) < 0.9 * len(self.examples):
            own = [names[level] for level in levels.tolist()]
            self._add_descriptor(kind, Descriptor(None, None, None, own, codes.astype(np.int32), is_name=True))

    def _add_facts(self, table: FactTable) -> None:
        rows, references = np.flatnonzero(self._places[table.owners] >= 0), table.references
        if not len(rows):
            return
        if self.counts and not table.is_shared:
            self._count(WHOLE, table, None, self._places[table.owners[rows]])
        kind, firsts = self._parts[table.name, references[0].name] if references else (WHOLE, rows[:0])
        is_keyed = bool(references) and firsts[rows].min() >= 0 and len(np.unique(firsts[rows])) == len(rows)
        if not is_keyed or not (table.attributes or len(references) == 1):
            self._add_links(table, references, rows, table.attributes)
            return
        # A relation with one fact for each part describes that part.
        self._count(kind, table, references[0].name, firsts[rows], is_property=True)
        for feature in table.attributes:
            self._describe(kind, table, references[0].name, feature, rows, firsts[rows])
        for other in references[1:]:
            self._add_links(table, (references[0], other), rows, (), is_field=True)

    def _add_links(
        self,
        table: FactTable,
        references: Sequence[Reference],
        rows: Array,
        attributes: Sequence[Feature],
        is_field: bool = False,
    ) -> None:
        named = [self._parts[table.name, reference.name] for reference in references]
        for _, parts in named:
            rows = rows[parts[rows] >= 0]
        kinds, ends = tuple(kind for kind, _ in named), tuple(parts[rows] for _, parts in named)
        is_symmetric = len(kinds) == 2 and kinds[0] == kinds[1] and _is_symmetric(ends, attributes, rows)
        link = self._add_kind(
            table.name,
            self._places[table.owners[rows]],
            table=table,
            fields=tuple(reference.name for reference in references),
            end_kinds=kinds,
            ends=ends,
            by_end=tuple(Index(own, len(self.kinds[kind].owners)) for kind, own in zip(kinds, ends, strict=True)),
            is_symmetric=is_symmetric,
            is_field=is_field,
        )
        for feature in attributes:
            self._describe(link, table, None, feature, rows, np.arange(len(rows)))
        if self.counts and len(references) == len(table.references):
            for at in range(len(references) - is_symmetric):
                self._count(kinds[at], table, references[at].name, ends[at])

    def _describe(
        self, kind: int, table: FactTable | None, key: str | None, feature: Feature, rows: Array, nodes: Array
    ) -> None:
        column = feature.column.take(rows)
        if isinstance(column.type, t.Choice):
            levels, ranks = np.arange(len(column.type.values)), column.held[column.known]
        else:
            levels, ranks = np.unique(column.held[column.known], return_inverse=True)
        codes = np.full(len(self.kinds[kind].owners), ABSENT, dtype=np.int32)
        codes[nodes] = BLANK
        codes[nodes[column.known]] = ranks
        self._add_descriptor(kind, Descriptor(table, key, feature, levels.tolist(), codes))

    def _count(self, kind: int, table: FactTable, key: str | None, nodes: Array, is_property: bool = False) -> None:
        levels, codes = np.unique(np.bincount(nodes, minlength=len(self.kinds[kind].owners)), return_inverse=True)
        if len(levels) > 1:
            self._add_descriptor(
                kind, Descriptor(table, key, None, levels.tolist(), codes.astype(np.int32), is_property)
            )

    def _add_descriptor(self, kind: int, descriptor: Descriptor) -> None:
        self.kinds[kind].descriptors.append(len(self.descriptors))
        self.descriptors.append(descriptor)

    def links(self) -> Iterator[tuple[int, Kind]]:
        return ((at, kind) for at, kind in enumerate(self.kinds) if at != WHOLE and not kind.is_part)


def _noun(home: FactTable, key: str) -> str:
    """What to call a part: after the relation that describes it, or the only field there that names its kind."""
    if len(home.references) == 1:
        return home.name if home.attributes else "part"
    kinds = [reference.kind for reference in home.references]
    return key if len(set(kinds)) == len(kinds) else "part"


def _is_symmetric(ends: Sequence[Array], attributes: Sequence[Feature], rows: Array) -> bool:
    rest = [feature.column.held[rows].tolist() for feature in attributes]
    first, second = (end.tolist() for end in ends)
    return set(zip(first, second, *rest, strict=True)) == set(zip(second, first, *rest, strict=True))
