"""Lays a graph out in stages, each a SELECT from the one before.

SQL has no variables. A term can be named only by making it a column, which later stages must carry along. Naming too
few makes the query grow exponentially, and naming too many meets the limits on columns and on nesting.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from rulewright.errors import ExportError, Problem
from rulewright.export.graph import ORDERINGS, Graph, Node, Refusal, count_uses, reachable
from rulewright.export.sql.cells import READINGS
from rulewright.export.sql.spelling import Dialect
from rulewright.performer.primitives import Term

MOST_COLUMNS = 1600
"""PostgreSQL's limit for a table. It and SQLite allow a few more in a query."""
_REPEATED = (12, 48, 192, 768)
"""How many operations may be repeated to save naming one term. Each is tried, until few stages are needed."""
_DEEPEST = 64
"""SQLite's parser has room for 100 open symbols, and needs some for the query itself."""
_NESTING = {"cases": 6, "text": 8, "single_spaced": 16, "is_date": 16, "is_whole": 12, "read_number": 12, "floor": 8}
_OPERATORS = {"+", "-", "*", "/", "//", "<", "<=", ">", ">=", "equal", "all", "any", "not", "concat"}
_SHORT_CHAIN = 8
_FEW_STAGES = 60
_READ_AT_ONCE = 50
"""Reading a cell takes several columns for a while, so a wide table is read in batches."""


@dataclass
class Stage:
    carried: list[Node]
    computed: list[Node]
    refusals: list[Refusal]


def lay_out(graph: Graph, results: Sequence[Term], readings: Mapping[int, int], dialect: Dialect) -> list[Stage]:
    """The first stage holds the cells, and the last holds the results. `readings` are as `Cells.owners`."""
    roots = [*results, *(term for refusal in graph.refusals for term in refusal)]
    _flatten_chains(graph, reachable(roots))
    fitting = []
    for repeated in _REPEATED:
        layout = _Layout(results, graph.refusals, roots, readings, repeated)
        if layout.width < MOST_COLUMNS:
            fitting.append(layout)
            if layout.height <= min(dialect.usual_stages, _FEW_STAGES):
                break
    if not fitting:
        message = f"the query would need {layout.width:,} columns at once, and the limit is {MOST_COLUMNS:,}"
        raise ExportError(Problem(message, hint="split the knowledge base, or export it to Python"))
    shallow = [layout for layout in fitting if layout.height <= dialect.most_stages]
    if not shallow:
        height = min(layout.height for layout in fitting)
        message = f"the query would need {height:,} stages, and {dialect.title} can plan {dialect.most_stages:,}"
        raise ExportError(Problem(message, hint="shorten the longest chain of rules, or export it to Python"))
    # What needs no setting changed is best, and then what is shortest.
    return min(shallow, key=lambda each: (each.height > dialect.usual_stages, each.length)).stages()


def _flatten_chains(graph: Graph, nodes: list[Node]) -> None:
    """`by first` asks of each rule whether none before it is true. One count of rules answers all those questions."""
    lengths: dict[Node, int] = {}
    for node in nodes:
        if node.primitive == "all" and len(node.terms) == 2:
            lengths[node] = lengths.get(node.terms[0], 0) + 1
    for last in sorted(lengths, key=lambda node: (-lengths[node], node.number)):
        chain, link = [], last
        while link in lengths and link.primitive == "all":
            chain.append(link)
            link = link.terms[0]
        chain.reverse()
        # A test that is older than the chain cannot depend on it.
        while chain and _newest(chain[-1].terms[1]) >= chain[0].number:
            chain.pop()
        if len(chain) > _SHORT_CHAIN and all(_newest(each.terms[1]) < chain[0].number for each in chain):
            failures = [graph.negate(test) for test in (link, *(each.terms[1] for each in chain))]
            passed = graph.choose(failures, range(len(failures) + 1))
            for place, each in enumerate(chain, 1):
                each.primitive, each.terms = ">", (passed, place)


def _newest(test: Node) -> int:
    """The number of the last node that it rests on. A negation is made only when the chain needs it."""
    return max(each.number for each in (test.operands if test.primitive in ("not", *ORDERINGS) else [test]))


class _Layout:
    def __init__(
        self,
        results: Sequence[Term],
        refusals: list[Refusal],
        roots: list[Term],
        readings: Mapping[int, int],
        repeated: int,
    ) -> None:
        self._readings = readings
        self._results = {result for result in results if type(result) is Node}
        self._reads: dict[Node, set[Node]] = {}
        """The named terms that each term is written in terms of."""
        nodes = reachable(roots)
        self.length = 0
        """Roughly how many operations and columns are written."""
        named = self._name(nodes, count_uses(roots, nodes), repeated)
        self._named = {node: None for node in nodes if node in named}
        for node in nodes:
            self._reads[node] = set().union(*map(self._through, node.operands))
        self._levels = self._level(set(reachable(results)))
        self._refusals: defaultdict[int, list[Refusal]] = defaultdict(list)
        self._last_read: dict[Node, int] = {}
        for refusal in dict.fromkeys(refusals):
            read = set().union(*map(self._through, refusal))
            self._refusals[self._after(read)].append(refusal)
            self._note(read, self._after(read))
        for node in self._named:
            self._note(self._reads[node], self._levels[node])
        self.height = max([0, *self._levels.values(), *self._refusals]) + 1
        self._note(self._results, self.height)
        changes = [0] * (self.height + 1)
        for node, level in self._levels.items():
            changes[level] += 1
            changes[self._last_read[node]] -= 1
        self.width = alive = 0
        for change in changes:
            alive += change
            self.length += alive
            self.width = max(self.width, alive)

    def _name(self, nodes: list[Node], uses: Mapping[Node, int], repeated: int) -> set[Node]:
        """Which terms become columns. The others have a size and a depth, written out."""
        sizes: dict[Node, int] = {}
        depths: dict[Node, int] = {}
        for node in nodes:
            nesting = _NESTING.get(node.primitive, 3 if node.primitive in _OPERATORS else 5)
            size, depth = 1 + (repeated + 1) * (node.primitive in READINGS), nesting
            for operand in node.operands:
                # All that is open before an operator's first operand is a parenthesis.
                own = 1 if node.primitive in _OPERATORS and operand is node.terms[0] else nesting
                if operand in depths and depths[operand] + own > _DEEPEST:
                    del sizes[operand], depths[operand]
                size, depth = size + sizes.get(operand, 1), max(depth, own + depths.get(operand, 0))
            if node.primitive != "cell" and node not in self._results and (uses[node] - 1) * (size - 1) <= repeated:
                sizes[node], depths[node] = size, depth
        written: dict[Node, int] = {}
        for node in nodes:
            written[node] = 1 + sum(written[operand] if operand in sizes else 1 for operand in node.operands)
            self.length += written[node] * (node not in sizes)
        return set(nodes) - sizes.keys()

    def _through(self, term: Term) -> set[Node]:
        if type(term) is not Node:
            return set()
        return {term} if term in self._named else self._reads[term]

    def _level(self, needed: set[Node]) -> dict[Node, int]:
        """Cells are read, and refusals found, as early as can be. The rest is worked out as late as can be."""
        levels: dict[Node, int] = {}
        self._levels = levels
        for node in self._named:
            batch = self._readings.get(node.number, 0) // _READ_AT_ONCE
            levels[node] = 0 if node.primitive == "cell" else max(self._after(self._reads[node]), 1 + 2 * batch)
        latest = dict.fromkeys(self._results, max((levels[node] for node in self._results), default=0))
        for node in reversed(self._named):
            if node in needed and node.number not in self._readings:
                levels[node] = latest[node]
                for read in self._reads[node]:
                    latest[read] = min(latest.get(read, levels[node]), levels[node] - 1)
        for node in self._named:
            if node not in needed and node.number not in self._readings:
                levels[node] = self._after(self._reads[node])
        return levels

    def _after(self, nodes: Iterable[Node]) -> int:
        return 1 + max((self._levels[node] for node in nodes), default=0)

    def _note(self, read: Iterable[Node], level: int) -> None:
        for node in read:
            self._last_read[node] = max(level, self._last_read.get(node, 0))

    def stages(self) -> list[Stage]:
        stages = [Stage([], [], self._refusals[level]) for level in range(self.height)]
        for node in self._named:
            stages[self._levels[node]].computed.append(node)
            for level in range(self._levels[node] + 1, self._last_read[node]):
                stages[level].carried.append(node)
        return stages
