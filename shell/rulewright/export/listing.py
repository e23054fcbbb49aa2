"""A plan as statements that run from top to bottom, for Python, Fortran and Pascal to spell.

What no goal needs is dropped. A rule or an attribute gets a variable of its own name, and so, with a number,
does any other term that is used twice.
"""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from rulewright.errors import harmless
from rulewright.export.graph import ORDERINGS, Node, count_uses, reachable
from rulewright.export.names import Names
from rulewright.export.plan import Plan, Section
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.performer.primitives import Term

WIDTH = 110
_LONGEST_INLINED = 160
_LONGEST_REPEATED = 64
_PLAIN = ("not", "all", "any", "equal", "among", "holds", "abs", *ORDERINGS)
_ASSOCIATIVE = ("all", "any", "least", "greatest")
_BREAKS = {"and": 0, "or": 0, "if": 1, "else": 1, "then": 1, "+": 1, "-": 1, "//": 1, "*": 2, "/": 2}
"""How badly a line reads that starts with each word."""
ATOM = 9


class Phrase(NamedTuple):
    text: str
    level: int = ATOM
    """How tightly it binds."""

    def above(self, level: int) -> str:
        return self.text if self.level > level else f"({self.text})"


class Listing:
    comment_mark: ClassVar[str]
    operators: ClassVar[dict[str, tuple[str, int]]]
    """The symbol of each primitive that stands between or before its operands, and how tightly it binds."""
    functions: ClassVar[dict[str, str]]
    """Templates for the rest. `{all}` is every operand."""
    strings: ClassVar[str]
    """A pattern for a string literal, within which no line may be broken."""
    continuation: ClassVar[str] = ""
    hanging: ClassVar[str] = "    "
    has_aliases: ClassVar[bool] = False
    """Whether a term may get a second name. Compilers warn of one that goes unused."""

    def __init__(self, plan: Plan, names: Names) -> None:
        self.plan, self.names = plan, names
        self.variables: dict[str, type] = {}
        self._phrases: dict[Node, Phrase] = {}
        self._of_attributes: set[Node] = set()
        self.codes: dict[t.Choice, list[str]] = {}
        """What the source calls each declared value."""
        self.used: set[str] = set()
        """The primitives that were spelt, for a language that must declare only the helpers that it calls."""

    # ---- What a language supplies

    def literal(self, value: Any) -> Phrase:
        raise NotImplementedError

    def assignment(self, name: str, source: str) -> list[str]:
        raise NotImplementedError

    def selection(self, name: str, branches: Sequence[tuple[str, str]], otherwise: str) -> list[str]:
        raise NotImplementedError

    def refusal(self, condition: str, message: str) -> list[str]:
        raise NotImplementedError

    def special(self, node: Node, parts: list[Phrase]) -> Phrase | None:
        """A spelling that the tables cannot give."""
        return None

    # ---- Expressions

    def phrase(self, term: Term, choice: t.Choice | None = None) -> Phrase:
        if type(term) is Node:
            return self._phrases[term]
        if choice in self.codes and type(term) is int and 0 <= term < len(self.codes[choice]):
            return Phrase(self.codes[choice][term])
        if type(term) is tuple:
            return Phrase(", ".join(self.phrase(value, choice).text for value in term))
        return self.literal(term)

    def text(self, term: Term, choice: t.Choice | None = None) -> str:
        return self.phrase(term, choice).text

    def formula(self, term: Term) -> str:
        """A small term written out in full."""
        for node in reachable([term]):
            self._phrases[node] = self._spelt(node)
        return self.text(term)

    def _parts(self, node: Node) -> list[Phrase]:
        subjects = node.operands if node.primitive in ("equal", "among", "holds", *ORDERINGS) else [node]
        choice = next(filter(None, map(self.plan.choices.get, subjects)), None)
        parts = []
        for term in node.terms:
            is_open = type(term) is Node and term.primitive == node.primitive and self.text(term) not in self.variables
            parts += self._parts(term) if is_open and node.primitive in _ASSOCIATIVE else [self.phrase(term, choice)]
        return parts

    def _spelt(self, node: Node) -> Phrase:
        parts = self._parts(node)
        if phrase := self.special(node, parts):
            return phrase
        self.used.add(node.primitive)
        if node.primitive in self.operators:
            symbol, level = self.operators[node.primitive]
            if len(parts) == 1:
                return Phrase(f"{symbol} {parts[0].above(ATOM - 1)}", level)
            return Phrase(f" {symbol} ".join(part.above(level) for part in parts), level)
        texts = [part.text for part in parts]
        return Phrase(self.functions[node.primitive].format(*texts, all=", ".join(texts)))

    # ---- Statements

    def paragraphs(self, results: Sequence[Term]) -> Iterator[list[str]]:
        """The lines for each statement of the knowledge base. Afterwards `text` can spell the results."""
        plan = self.plan
        roots = [*results, *(refusal.condition for refusal in plan.ops.refusals)]
        nodes = sorted(reachable(roots), key=lambda node: node.number)
        self._uses = count_uses(roots, nodes)
        owned: defaultdict[int, list[Node]] = defaultdict(list)
        for node in nodes:
            owned[id(plan.owners[node.number]) if node.number < len(plan.owners) else 0].append(node)
        # Rules and attributes have the first claim on their names.
        self._labels = {id(section): self._named(section) for section in plan.sections}
        for section in plan.sections:
            yield self.comment(section.text) + self._section(section, owned[id(section)])
        if lines := [line for node in owned[0] for line in self._define(node, None, "result")]:
            yield lines

    def _named(self, section: Section) -> dict[Node, str]:
        labels: dict[Node, str] = {}
        for label, term in section.labels.items():
            if type(term) is Node and self._uses[term] and term not in labels:
                labels[term] = label
        return {node: self.names.take(label) for node, label in labels.items()}

    def _section(self, section: Section, nodes: list[Node]) -> list[str]:
        labels, lines = self._labels[id(section)], []
        for node in nodes:
            lines += self._define(node, labels.pop(node, None), section.name)
        for node, name in labels.items():
            # It was worked out earlier, for something else. If that is an attribute, its name says more.
            if self.has_aliases and node not in self._of_attributes:
                lines += self._bind(node, name, self.assignment(name, self.text(node)))
        if not isinstance(section.statement, s.Rule):
            self._of_attributes.update(term for term in section.labels.values() if type(term) is Node)
        for condition, message in dict.fromkeys(section.refusals):
            lines += self.refusal(self.text(condition), message)
        return lines

    def _define(self, node: Node, name: str | None, stem: str) -> list[str]:
        if node.primitive == "cases" and len(node.terms) > 3:
            name = name or self.names.numbered(stem)
            *parts, otherwise = (part.text for part in self._parts(node))
            return self._bind(
                node, name, self.selection(name, list(zip(parts[::2], parts[1::2], strict=True)), otherwise)
            )
        phrase = self._phrases[node] = self._spelt(node)
        is_repeated = self._uses[node] > 1 and not self._is_plain(node)
        if not (name or is_repeated or len(phrase.text) > _LONGEST_INLINED):
            return []
        name = name or self.names.numbered(stem)
        return self._bind(node, name, self.assignment(name, phrase.text))

    def _is_plain(self, node: Node) -> bool:
        """A short test reads better than any name that could be made up for it."""
        if node.primitive not in _PLAIN or len(self.text(node)) > _LONGEST_REPEATED:
            return False
        return all(self.text(operand) in self.variables or self._is_plain(operand) for operand in node.operands)

    def _bind(self, node: Node, name: str, lines: list[str]) -> list[str]:
        self._phrases[node], self.variables[name] = Phrase(name), node.kind
        return lines

    # ---- Layout

    def comment(self, text: str) -> list[str]:
        lines = (harmless(line) for line in text.split("\n"))
        pieces = (piece for line in lines for piece in textwrap.wrap(line, WIDTH - 8, subsequent_indent="      "))
        return [f"{self.comment_mark} {piece}" for piece in pieces]

    def wrapped(self, line: str) -> list[str]:
        """A long line, broken where it is least nested, and never in a string."""
        if len(line.encode()) <= WIDTH - 8:
            return [line]
        indent = line[: len(line) - len(line.lstrip())]
        words = re.findall(rf"(?:{self.strings}|[^ ])+", line)
        costs, depth = [], 0
        for before, word in zip(["", *words], words, strict=False):
            code = re.sub(self.strings, "", before)
            depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
            costs.append(depth * 3 + (0 if code.endswith(",") else _BREAKS.get(word.strip("."), 8)))
        lines: list[str] = []
        start = 0
        while start < len(words):
            margin = indent + self.hanging * bool(lines)
            end, width = start + 1, len(margin) + len(words[start].encode())
            while end < len(words) and (width := width + 1 + len(words[end].encode())) <= WIDTH - 8:
                end += 1
            if end < len(words):
                end = min(range(end, start + (end - start) // 4, -1), key=costs.__getitem__)
            lines.append(margin + " ".join(words[start:end]) + self.continuation * (end < len(words)))
            start = end
        return lines


def indented(paragraphs: Sequence[Sequence[str]], indent: str) -> str:
    return "\n\n".join("\n".join(indent + line for line in lines) for lines in paragraphs if lines)
