"""Why a document was found: by its concepts, or by the rules for a topic."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from rulewright.api.hits import Hit, QueryReasons
from rulewright.documents.reading import Document
from rulewright.documents.search import Query
from rulewright.documents.search.matching import Zone
from rulewright.errors import Span, listing
from rulewright.explain.steps import Step
from rulewright.text.languages import ENGLISH
from rulewright.text.marks import marked_searches, marked_stems

if TYPE_CHECKING:
    from rulewright.documents.search.topics import Topic
    from rulewright.documents.thesaurus.matcher import Closeness
    from rulewright.documents.thesaurus.searching import Catalogue


class ConceptReasons(QueryReasons):
    def __init__(self, catalogue: Catalogue, query: Query) -> None:
        super().__init__(catalogue.index, query)
        self._catalogue = catalogue

    @property
    def notes(self) -> list[str]:
        return self._catalogue.notes(self._query.text)

    def marks(self, document: Document) -> list[Span]:
        index = self._index
        concepts = self._catalogue.concepts(index.number(document.id))
        return marked_stems(document.whole, set(index.stems(" ".join(concepts))) - index.stop_stems, index.language)

    @cached_property
    def _closeness(self) -> Closeness:
        return self._catalogue.closeness(self._query.text)

    def how(self, hit: Hit) -> Step:
        distance, relevance = (float(own[hit.number]) for own in self._closeness)
        concepts = Step(f"is about {listing(self._catalogue.concepts(hit.number)) or 'no concept of the thesaurus'}")
        return Step(f"DISTANCE is {distance:.4g} and RELEVANCE is {relevance:.4g}", children=[concepts])


class TopicReasons:
    def __init__(self, topic: Topic) -> None:
        self._topic, self.notes, self.name = topic, topic.inputs.notes, topic.attribute.name
        self.influences: list[str] = []

    def marks(self, document: Document) -> list[Span]:
        topic, skipped = self._topic, len(document.whole) - len(document.text)
        in_text = marked_searches(document.text, topic.searches(Zone.TEXT), ENGLISH)
        in_title = marked_searches(document.title, topic.searches(Zone.TITLE), ENGLISH)
        return in_title + [(start + skipped, end + skipped) for start, end in in_text]

    def how(self, hit: Hit) -> Step:
        from rulewright.explain.explainers import how, why_not

        topic = self._topic
        trace = topic.trace(hit.number)
        if hit.score > 0 or topic.value is None:
            return how(trace, topic.attribute)
        return why_not(trace, topic.attribute, topic.value)
