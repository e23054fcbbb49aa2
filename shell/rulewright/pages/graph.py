"""What depends on what, as inline SVG: in one picture if that can be read, and otherwise in many small ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from rulewright.errors import counted, listing
from rulewright.explain.english import named, spaced
from rulewright.knowledge.expressions import dependencies
from rulewright.knowledge.program import Attribute, Kind, Program
from rulewright.knowledge.relations import Relation
from rulewright.language.printer import screen_width
from rulewright.markup.tags import Content, Html, tag
from rulewright.pages.layers import BOX_HEIGHT, Box, Drawing, lay_out, layer_numbers
from rulewright.pages.prose import anchor, sentence

MOST_BOXES, MOST_ARROWS, MOST_LAYERS = 60, 90, 7
MOST_SOURCES = 16
"""Beyond this, what one conclusion rests on is a list and not a picture."""
MOST_PICTURES = 200
"""Beyond this, all are lists, or the page would be too heavy for a browser."""
_LONGEST_LABEL = 28
_KINDS = {"input": "input", "derived": "step on the way", "goal": "result", "relation": "records"}

Reads = Mapping[int, Sequence[int]]


class Graph:
    """A node is an attribute's index, or the complement of a relation's."""

    def __init__(self, program: Program) -> None:
        self._program = program
        nodes = [*(each.index for each in program.attributes), *(~r.index for r in program.relations if not r.hidden)]
        self.reads = {node: self._visible(program.reads[node]) for node in nodes}
        # Facts that are asserted into a relation that rules conclude too are kept in a hidden twin.
        owners = {~relation.given: ~relation.index for relation in program.relations if not relation.hidden}
        self._acted: set[tuple[int, int]] = set()
        for production in program.productions:
            read = [*(~atom.relation for atom in production.body.atoms), *dependencies(*production.expressions)]
            changed = (
                a.target if a.verb == "set" else ~a.target for a in production.actions if a.verb not in ("say", "halt")
            )
            for target in (owners.get(node, node) for node in changed):
                fresh = [source for source in self._visible(read) if source not in (target, *self.reads[target])]
                self._acted.update((source, target) for source in fresh)
                self.reads[target] += fresh

    def _subject(self, node: int) -> Attribute | Relation:
        return self._program.attributes[node] if node >= 0 else self._program.relations[~node]

    def _visible(self, nodes: Sequence[int]) -> list[int]:
        """Looks through the relations that the checker made."""
        found, seen = list(dict.fromkeys(nodes)), set(nodes)
        for node in found:
            if node not in self._program.reads or node >= 0 or not self._program.relations[~node].hidden:
                continue
            fresh = [other for other in self._program.reads[node] if other not in seen]
            seen.update(fresh)
            found += fresh
        return [node for node in found if node >= 0 or not self._program.relations[~node].hidden]

    def _kind(self, node: int) -> str:
        subject = self._subject(node)
        return "relation" if isinstance(subject, Relation) else "derived" if subject.kind is Kind.LET else subject.kind

    def html(self) -> Iterator[Content]:
        used = {source for sources in self.reads.values() for source in sources}
        linked = {node: sources for node, sources in self.reads.items() if sources or node in used}
        if not linked:
            return
        kinds = [kind for kind in _KINDS if kind in map(self._kind, linked)]
        yield tag(
            "p.legend",
            "An arrow leads from what is read to what is worked out from it. ",
            (tag(f"span.{kind}", _KINDS[kind]) for kind in kinds),
        )
        if self._acted:
            yield tag("p.note", "A dashed arrow is an action rule, which reads one and changes the other.")
        if any(node in sources for node, sources in linked.items()):
            yield tag("p.note", "↻ marks records that are worked out from others of their own kind.")
        if _fits(linked):
            yield self._picture(linked)
            return
        inner = {node: [each for each in sources if linked[each]] for node, sources in linked.items() if sources}
        if any(inner.values()) and _fits(inner):
            yield tag("p", "The whole is too large for one picture. This one leaves out the inputs.")
            yield self._picture(inner)
        yield tag("p", "Each of these shows what one conclusion is worked out from.")
        yield tag("div.pictures", (self._star(node, linked[node], len(inner) <= MOST_PICTURES) for node in inner))

    def _star(self, node: int, sources: Sequence[int], may_draw: bool) -> Html:
        if may_draw and len(sources) <= MOST_SOURCES:
            return self._picture({**dict.fromkeys(sources, ()), node: sources})
        names = (sentence([named(self._subject(source)), "; " * (source != sources[-1])]) for source in sources)
        return tag(
            "p.wide", sentence([named(self._subject(node))]), f" reads {counted(len(sources), 'thing')}: ", names
        )

    def _label(self, node: int) -> str:
        name = spaced(self._subject(node).name)
        return (name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…") + " ↻" * (
            node in self.reads[node]
        )

    def _picture(self, reads: Reads) -> Html:
        drawing = lay_out(reads, {node: 24 + 7.6 * screen_width(self._label(node)) for node in reads})
        width, height = round(drawing.width), round(drawing.height)
        groups = (self._node(node, drawing, reads[node]) for node in reads)
        # It shrinks with the page only so far, and then scrolls.
        picture = tag(
            "svg.graph",
            groups,
            viewBox=f"0 0 {width} {height}",
            width=width,
            style=f"--least:{round(width * 0.62)}px",
            role="group",
            aria_label="What depends on what",
        )
        return tag("div.scrolls", picture)

    def _node(self, node: int, drawing: Drawing, sources: Sequence[int]) -> Html:
        """A box with the arrows that lead to it, which light up when it is pointed at."""
        box, subject = drawing.boxes[node], self._subject(node)
        names = listing(spaced(self._subject(source).name) for source in self.reads[node])
        arrows = (
            _arrow(drawing.routes[source, node], drawing.boxes[source].x > box.x, (source, node) in self._acted)
            for source in sources
            if source != node
        )
        shape = tag(
            "rect",
            x=f"{box.x:.0f}",
            y=f"{box.y - BOX_HEIGHT / 2:.0f}",
            width=f"{box.width:.0f}",
            height=BOX_HEIGHT,
            rx=13 if self._kind(node) == "input" else 0 if node < 0 else 5,
        )
        label = tag("text", self._label(node), x=f"{box.x + box.width / 2:.0f}", y=f"{box.y + 4.5:.0f}")
        title = tag("title", spaced(subject.name), f", from {names}" * bool(names))
        return tag(f"g.{self._kind(node)}", arrows, tag("a", title, shape, label, href=f"#{anchor(subject)}"))


def _fits(reads: Reads) -> bool:
    is_small = len(reads) <= MOST_BOXES and sum(map(len, reads.values())) <= MOST_ARROWS
    return is_small and max(layer_numbers(reads).values()) < MOST_LAYERS


def _arrow(route: list[Box], points_left: bool, is_dashed: bool) -> Html:
    line = f"M{route[0].x + route[0].width:.0f} {route[0].y:.0f}"
    for left, right in pairwise(route):
        middle = (left.x + left.width + right.x) / 2
        line += f"C{middle:.0f} {left.y:.0f} {middle:.0f} {right.y:.0f} {right.x - 7:.0f} {right.y:.0f}"
        line += f"H{right.x + right.width * (right is not route[-1]):.0f}"
    x, y = (route[0].x + route[0].width, route[0].y) if points_left else (route[-1].x, route[-1].y)
    head = f"M{x:.0f} {y:.0f}l{7 if points_left else -7} -3.5v7z"
    return Html(tag("path.line" + ".dashed" * is_dashed, d=line) + tag("path.head", d=head))
