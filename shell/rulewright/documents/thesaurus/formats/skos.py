"""SKOS, with the labels of SKOS-XL. A link with a label of its own is a sub-property of `skos:related`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from rdflib import DCTERMS, RDF, RDFS, SKOS, BNode, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from rulewright.documents.thesaurus.drafts import Draft
from rulewright.documents.thesaurus.formats.rdf import BASE, parse_rdf
from rulewright.documents.thesaurus.model import RELATED, Concept, Link, Thesaurus
from rulewright.errors import listing

_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_OBO = "http://purl.obolibrary.org/obo/"
_OBO_ID = re.compile(r"([A-Za-z][A-Za-z0-9]*):(\w+)", re.ASCII)
_OBO_ADDRESS = re.compile(re.escape(_OBO) + r"([A-Za-z][A-Za-z0-9]*)_(\w+)", re.ASCII)
_ADDRESS = re.compile(r'(https?://|urn:)[^\s<>"{}|\\^`\x00-\x1f]+')
_OWN = "urn:x-rulewright:"


def read_skos(data: bytes, draft: Draft, language: str | None) -> None:
    graph = parse_rdf(data, draft)
    is_a = {*graph.subject_objects(SKOS.broader), *((b, a) for a, b in graph.subject_objects(SKOS.narrower))}
    labelled = {*graph.subjects(SKOS.prefLabel), *graph.subjects(_XL.prefLabel)}
    nodes = {*graph.subjects(RDF.type, SKOS.Concept), *(labelled & {end for pair in is_a for end in pair})}
    if not nodes:
        raise draft.error("has no SKOS concepts", "an OWL ontology can be read in its OBO edition")
    labels = _Labels(graph, nodes, language, draft)
    names = {node: labels.name(node) for node in nodes}
    # The order of a graph, and the name of a blank node, change from one reading to the next.
    order = sorted(nodes, key=lambda node: (names[node], _identifier(node), labels.of(node, SKOS.definition)))
    rank = {node: place for place, node in enumerate(order)}
    for node in order:
        synonyms = labels.of(node, SKOS.altLabel, _XL.altLabel, SKOS.hiddenLabel, _XL.hiddenLabel)
        definition = labels.of(node, SKOS.definition) or labels.of(node, SKOS.scopeNote)
        draft.add(str(node), names[node], synonyms, _identifier(node), " ".join(definition))
    for child, parent in sorted(is_a, key=lambda pair: [(rank.get(end, -1), str(end)) for end in pair]):
        draft.place(str(child), str(parent))
    draft.tops |= {*map(str, graph.objects(None, SKOS.hasTopConcept)), *map(str, graph.subjects(SKOS.topConceptOf))}
    draft.links += sorted(_links(graph, labels, rank))
    schemes = list(graph.subjects(RDF.type, SKOS.ConceptScheme))
    if len(schemes) == 1:
        draft.title = next(iter(labels.of(schemes[0], DCTERMS.title, SKOS.prefLabel, RDFS.label)), "")


def _links(graph: Graph, labels: _Labels, rank: dict[Node, int]) -> Iterator[Link]:
    pairs = set()
    for kind in graph.subjects(RDFS.subPropertyOf, SKOS.related):
        for source, target in graph.subject_objects(kind):
            pairs.add(frozenset((source, target)))
            yield Link(str(source), labels.name(kind), str(target))
    for pair in graph.subject_objects(SKOS.related):
        if frozenset(pair) not in pairs:
            source, target = sorted(pair, key=lambda end: rank.get(end, -1))
            yield Link(str(source), RELATED, str(target))


class _Labels:
    """The words of one language: that asked for, or else English, or else the commonest."""

    def __init__(self, graph: Graph, concepts: Iterable[Node], language: str | None, draft: Draft) -> None:
        self._graph = graph
        found = Counter(_tongue(w) for node in concepts for w in self._all(node, SKOS.prefLabel, _XL.prefLabel))
        known = sorted(filter(None, found), key=lambda tag: (tag != "en", -found[tag], tag))
        self._language = language.lower().partition("-")[0] if language else next(iter(known), "")
        if known and self._language not in known:
            raise draft.error(f"has no labels in the language {language}", f"choose from {listing(known)}")
        if len(known) > 1 and not language:
            draft.notes.append(f"Read the labels in {known[0]}. With --language, choose from {listing(known)}.")

    def _all(self, node: Node, *properties: URIRef) -> Iterator[Literal]:
        for kind in properties:
            for value in self._graph.objects(node, kind):
                forms = [value] if isinstance(value, Literal) else self._graph.objects(value, _XL.literalForm)
                yield from (form for form in forms if isinstance(form, Literal) and form.strip())

    def of(self, node: Node, *properties: URIRef) -> list[str]:
        return sorted(str(words) for words in self._all(node, *properties) if _tongue(words) in ("", self._language))

    def name(self, node: Node) -> str:
        """In another language, if need be, or else the end of its address."""
        preferred = (SKOS.prefLabel, _XL.prefLabel)
        names = self.of(node, *preferred) or self.of(node, RDFS.label) or sorted(map(str, self._all(node, *preferred)))
        if names or isinstance(node, BNode):
            return next(iter(names), "unnamed")
        return unquote(re.split(r"[/#]", str(node).rstrip("/#"))[-1])


def _tongue(words: Literal) -> str:
    return (words.language or "").lower().partition("-")[0]


def _identifier(node: Node) -> str:
    if obo := _OBO_ADDRESS.fullmatch(str(node)):
        return f"{obo[1]}:{obo[2]}"
    if str(node).startswith(f"{_OWN}id:"):
        return unquote(str(node).removeprefix(f"{_OWN}id:"))
    return "" if isinstance(node, BNode) or str(node).startswith((BASE, _OWN)) else str(node)


def _own(kind: str, words: str) -> URIRef:
    return URIRef(f"{_OWN}{kind}:{quote(words, safe='')}")


def _address(concept: Concept, is_shared: bool) -> URIRef:
    if is_shared or not concept.identifier:
        return _own("concept", concept.name)
    if _ADDRESS.fullmatch(concept.identifier):
        return URIRef(concept.identifier)
    obo = _OBO_ID.fullmatch(concept.identifier)
    return URIRef(f"{_OBO}{obo[1]}_{obo[2]}") if obo else _own("id", concept.identifier)


def write_skos(thesaurus: Thesaurus, language: str | None) -> str:
    """Turtle, with the concepts in the thesaurus's order."""

    def words(text: str) -> str:
        return Literal(text, lang=language).n3()

    def described(subject: str, kind: str, statements: dict[str, Iterable[str]]) -> str:
        lines = [f"{verb} {objects}" for verb, each in statements.items() if (objects := ", ".join(each))]
        return " ;\n    ".join([f"{subject} a {kind}", *lines]) + " .\n"

    uses = Counter(concept.identifier for concept in thesaurus.concepts.values())
    at = {name: _address(c, uses[c.identifier] > 1).n3() for name, c in thesaurus.concepts.items()}
    kinds = {link.label: _own("link", link.label).n3() for link in thesaurus.links if link.label != RELATED}
    links: dict[str, dict[str, dict[str, None]]] = {name: {} for name in at}
    for source, label, target in thesaurus.links:
        # Both ways, and under SKOS's own property too, for programs that draw no inferences.
        for a, verb, b in ((source, "skos:related", target), (target, "skos:related", source)):
            links[a].setdefault(verb, {})[at[b]] = None
        if label in kinds:
            links[source].setdefault(kinds[label], {})[at[target]] = None
    scheme = _own("scheme", thesaurus.title).n3()
    title = [words(thesaurus.title)] if thesaurus.title else []
    parts = [
        "".join(f"@prefix {name}: <{space}> .\n" for name, space in (("rdf", RDF), ("rdfs", RDFS), ("skos", SKOS))),
        described(scheme, "skos:ConceptScheme", {"skos:prefLabel": title}),
    ]
    for label, kind in kinds.items():
        parts.append(
            described(kind, "rdf:Property", {"rdfs:subPropertyOf": ["skos:related"], "rdfs:label": [words(label)]})
        )
    for name, concept in thesaurus.concepts.items():
        statements: dict[str, Iterable[str]] = {
            "skos:prefLabel": [words(name)],
            "skos:altLabel": map(words, concept.synonyms),
            "skos:definition": [words(concept.definition)] if concept.definition else [],
            "skos:topConceptOf" if concept.is_top else "skos:inScheme": [scheme],
            "skos:broader": map(at.__getitem__, concept.parents),
            "skos:narrower": map(at.__getitem__, thesaurus.children[name]),
        }
        parts.append(described(at[name], "skos:Concept", {**statements, **links[name]}))
    return "\n".join(parts)
