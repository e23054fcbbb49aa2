"""Long-term memory: how often each link was followed, readers' trails, and a person's changes to the concepts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial

from rulewright.documents.index import Index
from rulewright.documents.ledger import Entry, Kind, Ledger
from rulewright.documents.links.concepts import Concept, concept_in

LINKS = "links.txt"
MOST_TRAILS = 500

_KIND = Kind(
    "links",
    1,
    (
        "used CONCEPT CONCEPT TIMES",
        "trail CONCEPT...",
        "link CONCEPT CONCEPT",
        "unlink CONCEPT CONCEPT",
        "stop WORD...",
        "concept WORD...",
    ),
    """\
What readers' browsing has taught. Any line may be edited or removed.
  used polymer "organic polymer" 3    how often a link was followed
  trail polymer "organic polymer"     one reader's way, the oldest first
These are yours to add:
  link polymer "glass transition"     a link that the text does not give
  unlink polymer "polymer data"       a link never to offer
  stop figure table                   words that form no concepts
  concept second                      words that do, though they are on the stop list""",
)


class LongTermMemory:
    """Concepts are kept as words, so all of it outlasts any change to the documents."""

    def __init__(self, index: Index) -> None:
        self._path, self._concept = index.learned(LINKS), cache(partial(concept_in, index))
        self._read(Ledger(self._path, _KIND))

    def _read(self, ledger: Ledger) -> None:
        self.uses: defaultdict[Concept, Counter[Concept]] = defaultdict(Counter)
        for entry in ledger.entries("used"):
            source, target = self._concepts(entry, 2)
            self.uses[source][target] += round(entry.number(2, 0))
        self.trails = [self._concepts(entry) for entry in ledger.entries("trail")]
        self.added, self.removed = (
            [self._concepts(entry) for entry in ledger.entries(verb)] for verb in ("link", "unlink")
        )
        self.stopped, self.admitted = (
            {stem for entry in ledger.entries(verb) for concept in self._concepts(entry) for stem in concept}
            for verb in ("stop", "concept")
        )

    def _concepts(self, entry: Entry, most: int | None = None) -> tuple[Concept, ...]:
        concepts = tuple(map(self._concept, entry.fields[:most]))
        if not all(concepts):
            raise entry.mistake("there is no word in this", at=concepts.index(()))
        return concepts

    def learn(self, links: Sequence[tuple[str, str]], trail: Sequence[str], instead_of: Sequence[str] = ()) -> None:
        """Count a use of each link, and keep the trail as the newest, in place of the one that it grew from.

        The file is read afresh, since another reader or an editor may have changed it.
        """
        ledger = Ledger(self._path, _KIND)
        for link in links:
            same = [own for own in ledger.entries("used") if self._concepts(own, 2) == tuple(map(self._concept, link))]
            times = 1 + sum(round(own.number(2, 0)) for own in same)
            ledger.replace(same, "used", [(*(same[0].fields[:2] if same else link), str(times))])
        if len(trail) > 1:
            outgrown = {tuple(map(self._concept, own)) for own in (trail, instead_of)}
            ledger.replace([own for own in ledger.entries("trail") if self._concepts(own) in outgrown], "trail", [])
            ledger.add("trail", *trail)
            ledger.replace(ledger.entries("trail")[:-MOST_TRAILS], "trail", [])
        self._read(ledger)
        ledger.save()
