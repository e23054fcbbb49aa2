"""A thesaurus, and the reports about one, as lines of plain text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rulewright.documents.thesaurus.model import Link, Thesaurus
from rulewright.errors import counted

if TYPE_CHECKING:
    from rulewright.documents.thesaurus.assigning import Agreement
    from rulewright.documents.thesaurus.merging import MergeReport
    from rulewright.documents.thesaurus.proposals import Proposal

_NOUNS = {"concepts": "concept", "is_a": "is-a link", "synonyms": "synonym", "links": "labelled link"}
_KINDS = {"synonym": "a synonym of", "compound": "a compound of", "narrower": "narrower than", "new": "new"}
_MOST_PROPOSALS = 20


def summary(thesaurus: Thesaurus) -> str:
    counts = thesaurus.counts
    return ", ".join(counted(counts[kind], noun) for kind, noun in _NOUNS.items() if counts[kind])


def overview(thesaurus: Thesaurus, levels: int | None) -> Iterator[str]:
    yield f"{thesaurus.title}: " * bool(thesaurus.title) + summary(thesaurus)
    yield from _tree(thesaurus, thesaurus.tops, levels)


def entry(thesaurus: Thesaurus, name: str, levels: int | None) -> Iterator[str]:
    concept = thesaurus.concepts[name]
    yield name
    for label, words in (
        ("also", concept.synonyms),
        ("identifier", [concept.identifier]),
        ("definition", [concept.definition]),
        ("is a", concept.parents),
        *(("link", [_link(link)]) for link in _links(thesaurus, name)),
    ):
        if any(words):
            yield f"  {label}: {'; '.join(words)}"
    if thesaurus.children[name] and levels != 0:
        yield "  narrower:"
        yield from (f"  {line}" for line in _tree(thesaurus, thesaurus.children[name], levels))


def entry_data(thesaurus: Thesaurus, name: str, levels: int | None) -> dict[str, Any]:
    links = [link._asdict() for link in _links(thesaurus, name)]
    return thesaurus.concepts[name]._asdict() | {"narrower": thesaurus.narrower(name, levels), "links": links}


def _links(thesaurus: Thesaurus, name: str) -> list[Link]:
    return [link for link in thesaurus.links if name in (link.source, link.target)]


def _link(link: Link) -> str:
    return f"{link.source} -{link.label}- {link.target}"


def _tree(thesaurus: Thesaurus, names: list[str], levels: int | None) -> Iterator[str]:
    """A concept with several parents is opened only once, or the lines could double at every level."""
    waiting, opened = [(name, 1) for name in reversed(names) if levels != 0], set()
    while waiting:
        name, depth = waiting.pop()
        children = thesaurus.children[name]
        is_shut = bool(children) and (depth == levels or name in opened)
        yield "  " * depth + name + " ..." * is_shut
        if not is_shut:
            opened.add(name)
            waiting += [(child, depth + 1) for child in reversed(children)]


def merge_data(report: MergeReport) -> dict[str, Any]:
    def plain(item: Any) -> Any:
        return item._asdict() if hasattr(item, "_asdict") else item

    return {kind: list(map(plain, items)) for kind, items in vars(report).items()}


def merge_lines(report: MergeReport, most: int | None) -> Iterator[str]:
    def section(items: Sequence[Any], noun: str, remark: str, show: Callable[[Any], str] = str) -> Iterator[str]:
        if items:
            yield f"{counted(len(items), noun)} {remark}".rstrip() + ":"
            yield from (f"  {show(item)}" for item in items[:most])
            yield from [f"  and {len(items) - most:,} more"] if most and len(items) > most else []

    def placing(item: Any) -> str:
        return " < ".join(item)

    ways = ", ".join(f"{n:,} by {by}" for by, n in Counter(own.by for own in report.coincident).most_common())
    yield f"{counted(len(report.coincident), 'concept')} in both" + f": {ways}" * bool(ways)
    renamed = [own for own in report.coincident if own.first != own.second]
    yield from section(renamed, "concept", "named differently", lambda own: f"{own.first} = {own.second} ({own.by})")
    yield from section(report.only_in_first, "concept", "only in the first, kept")
    yield from section(report.added, "concept", "added")
    yield from section(report.left_out, "concept", "left out, with nowhere to be grafted")
    yield from section(report.new_is_a, "is-a link", "added", placing)
    yield from section(report.implied_is_a, "is-a link", "left out, as already implied", placing)
    yield from section(report.new_synonyms, "synonym", "added", " also ".join)
    yield from section(report.new_links, "labelled link", "added", _link)
    yield from section(
        report.conflicts,
        "conflict",
        "over parents",
        lambda own: f"{own.concept}: first under {'; '.join(own.first)}, second under {'; '.join(own.second)}",
    )
    yield from section(report.cycles, "cycle", "avoided, by leaving out the first link", placing)
    yield from section(report.disputed_links, "pair", "linked in two ways", lambda own: ", and ".join(map(_link, own)))
    yield from section(report.ambiguous_words, "word", "made ambiguous", lambda own: f"{own[0]}: {'; '.join(own[1])}")
    if not (report.conflicts or report.cycles):
        yield "No conflicts over parents, and no cycles."


def agreement_line(found: Agreement) -> str:
    return (
        f"Hit rate {found.hit_rate:.1%}: {found.hits:,} of {counted(found.assigned, 'assigned term')} had been given. "
        f"Recall {found.recall:.1%} of {found.given:,}, in {counted(found.documents, 'document')}."
    )


def proposal_lines(proposals: list[Proposal]) -> Iterator[str]:
    if proposals:
        yield f"{counted(len(proposals), 'term')} that the thesaurus lacks:"
    for term, kind, concepts, documents in proposals[:_MOST_PROPOSALS]:
        yield f"  {term} ({counted(documents, 'document')}): {_KINDS[kind]} {'; '.join(concepts)}".rstrip()
    if len(proposals) > _MOST_PROPOSALS:
        yield f"  and {len(proposals) - _MOST_PROPOSALS:,} more"
