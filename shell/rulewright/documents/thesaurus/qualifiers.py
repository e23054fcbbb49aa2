"""Makes labelled links from qualified headings that occur together (Forsyth and Rada, 11.2.2)."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from rulewright.documents.thesaurus.assigning import GivenTerms, marks, matrix
from rulewright.documents.thesaurus.model import Link
from rulewright.documents.thesaurus.usage import cohesion
from rulewright.language.spelling import fold


class Evidence(NamedTuple):
    link: Link
    partner: str
    """The target's own qualifier."""
    documents: int
    cohesion: float


def implied_links(
    given: GivenTerms, pairs: Collection[tuple[str, str]] = (), min_documents: int = 2, least_cohesion: float = 0.3
) -> list[Evidence]:
    """Arthritis/drug therapy beside Gold/therapeutic use links arthritis to gold, by drug therapy. Strongest first.

    Headings that merely share a qualifier imply nothing. `pairs` names the only qualifiers that do.
    """
    uses = [(document, (concept, label)) for document, concept, labels in given.headings for label in labels]
    headings = sorted({heading for _, heading in uses})
    numbers = {heading: number for number, heading in enumerate(headings)}
    occurs = marks(matrix([at for at, _ in uses], [numbers[own] for _, own in uses], given.documents, len(headings)))
    frequencies, joint = occurs.sum(axis=0), (occurs.T @ occurs).tocoo()
    closeness = cohesion(joint.data, frequencies[joint.row], frequencies[joint.col])
    kept = (joint.data >= min_documents) & (closeness >= least_cohesion)
    allowed = {(fold(one), fold(other)) for one, other in pairs}
    found = []
    for row, column, documents, strength in zip(
        joint.row[kept], joint.col[kept], joint.data[kept], closeness[kept], strict=True
    ):
        (source, label), (target, partner) = headings[row], headings[column]
        if source != target and ((fold(label), fold(partner)) in allowed if allowed else label != partner):
            found.append(Evidence(Link(source, label, target), partner, int(documents), round(float(strength), 4)))
    best: dict[Link, Evidence] = {}
    for evidence in sorted(found, key=lambda own: (-own.cohesion, -own.documents, own)):
        best.setdefault(evidence.link, evidence)
    return list(best.values())
