"""One reader's way through a collection: searching, judging, and following soft links."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rulewright.api.document_clusters import Clusters
from rulewright.api.documents import Collection
from rulewright.api.feedback import Feedback
from rulewright.api.hits import Hit, Hits, QueryReasons
from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.documents.clusters import Cluster
from rulewright.documents.errors import DocumentError
from rulewright.documents.feedback.queries import SUFFIX
from rulewright.documents.links import Concept, Network
from rulewright.documents.links.concepts import concept_in
from rulewright.documents.reading import Document
from rulewright.documents.search import Query
from rulewright.documents.search.weighting import saturated
from rulewright.errors import FileError, Problem, Span, counted, listing
from rulewright.explain.steps import Status, Step
from rulewright.text.words import located_words, stemmed

LISTED = 1000


class Link(NamedTuple):
    concept: Concept
    activation: float
    documents: int
    uses: int


@dataclass
class _Walk:
    """The views of one trail share this, so that the trail is stored once, however it grows and shrinks."""

    stored: tuple[Concept, ...] = ()


@dataclass
class View:
    """Where the reader stands. Going back restores one."""

    heading: str
    hits: Hits
    feedback: Feedback | None = None
    """The query that judgements are made for."""
    topic: str | None = None
    trail: tuple[Concept, ...] = ()
    links: list[Link] = field(default_factory=list)
    """Those of the trail's last concept, the most active first."""
    notes: tuple[str, ...] = ()
    place: int = 0
    """Which of the hits is being read."""
    word: int | None = None
    """Where the cursor is in it."""
    walk: _Walk = field(default_factory=_Walk)


class Browser:
    def __init__(self, collection: Collection, **method: Any) -> None:
        """The keywords say how to search, as for `Collection.search`."""
        self.collection, self._index = collection, collection.index
        self._searcher = collection.searcher(**method)
        everything = Hits(self._index, np.ones(len(collection)), LISTED, _Unasked(self._index, Query({})))
        self.history = [View("All documents", everything)]

    @property
    def view(self) -> View:
        return self.history[-1]

    @cached_property
    def network(self) -> Network:
        return Network(self._index)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.collection)

    @cached_property
    def concept_test(self) -> Callable[[str], bool]:
        """Says whether a word, in lower case, can be picked."""
        is_meaningful, language = self.network.concepts.is_meaningful, self._index.language
        return lambda word: is_meaningful(stemmed([word], language)[0])

    def phrase(self, concept: Concept) -> str:
        return self.network.concepts.phrase(concept)

    def back(self, steps: int = 1) -> View:
        del self.history[max(1, len(self.history) - steps) :]
        if (view := self.view).trail:  # The links have been used since.
            view.links = self._links(view.trail, view.walk)
        return view

    def back_to(self, length: int) -> View:
        """To where the trail had so many concepts."""
        return self.back(next(at for at, view in enumerate(reversed(self.history)) if len(view.trail) <= length))

    def _go(self, view: View) -> View:
        self.history.append(view)
        return view

    # ---- Finding. Each of these begins a new trail

    def search(self, words: str) -> View:
        return self._searched(Feedback(self.collection, words))

    def _searched(self, feedback: Feedback) -> View:
        hits, heading = self._searcher.search(feedback.words, LISTED), feedback.words
        notes = tuple(own for own in hits.notes if own not in hits.influences)
        return self._go(View(heading + ", improved" * feedback.query.is_learned, hits, feedback, notes=notes))

    def improve(self) -> View:
        """Search again with what the judgements teach, from the first document that has not been judged."""
        feedback = self.judging()
        feedback.improve()
        view, marks = self._searched(feedback), feedback.query.marks
        view.place = next((at for at, hit in enumerate(view.hits) if hit.id not in marks), 0)
        view.notes = (f"The query is now {listing(feedback.weights, 8)}.",)
        return view

    def forget(self) -> View:
        self.judging().forget()
        return self._searched(self.judging())

    def judging(self) -> Feedback:
        if self.view.feedback is None:
            raise DocumentError("Search for something first: a document is relevant to a query.")
        return self.view.feedback

    def topic(self, kb: KnowledgeBase, name: str, feedback: Feedback | None = None) -> View:
        """Judgements are made for the query that the topic was learned from, or else for the words of its name."""
        hits = self.collection.topic(kb, name, LISTED)
        origin = kb.program.origins.get(kb.program.attribute(hits.name).index)
        if feedback is None and origin and (file := self._index.learned(Path(origin.data).name)).suffix == SUFFIX:
            feedback = Feedback(self.collection, file=file) if file.is_file() else None
        feedback = feedback or Feedback(self.collection, name.replace("_", " "))
        if self.view.topic == name:  # The rules have changed, and their old ranking is nothing to go back to.
            self.back()
        return self._go(View(f"Topic {name}", hits, feedback, name, notes=tuple(hits.notes)))

    def cluster(self, own: Cluster) -> View:
        feedback = Feedback(self.collection, own.description) if own.keywords else None
        return self._go(View(f"Cluster {own.number}: {own.description}", self.clusters.members(own, LISTED), feedback))

    # ---- Soft links

    def pick(self, word: str) -> View:
        """Choose a word, and rank its composite concepts. It takes the place of a word that led nowhere."""
        concept = concept_in(self._index, word)
        if len(concept) != 1 or not self.network.concepts.is_meaningful(concept[0]):
            hint = "pick a word that names something"
            raise DocumentError(Problem(f"{word} is not a concept of these documents", hint=hint))
        view = self.view
        trail = view.trail
        if trail and len(trail[-1]) == 1 and len(self.history) > 1 and self.history[-2].hits is view.hits:
            trail = trail[:-1]
            self.history.pop()
        trail += (concept,)
        walk = view.walk if len(trail) > 1 else _Walk()
        return self._go(replace(view, trail=trail, links=self._links(trail, walk), notes=(), walk=walk))

    def follow(self, target: Concept | str) -> View:
        """Go to a concept's documents. The link gains weight, and the trail is stored."""
        view, target = self.view, concept_in(self._index, target) if isinstance(target, str) else target
        if all(link.concept != target for link in view.links):
            raise DocumentError(f"no link leads from here to {self.phrase(target)}")
        trail, notes = (*view.trail, target), []
        sources = [own for own in _sources(view.trail[-1]) if target in self.network.weights(own)]
        # A word that was picked from a composite concept was reached by a link too.
        reached = [view.trail[-2:]] * (len(view.trail) > 1 and view.trail[-1] in _sources(view.trail[-2])[1:])
        used = [(self.phrase(one), self.phrase(other)) for one, other in (*reached, *((s, target) for s in sources))]
        try:
            self.network.memory.learn(used, *(list(map(self.phrase, own)) for own in (trail, view.walk.stored)))
        except FileError as error:
            notes.append(f"This step was not remembered. {error}")
        view.walk.stored, phrase = trail, self.phrase(target)
        documents, counts = self.network.concepts.documents(target)
        scores = np.zeros(len(self._index))
        scores[documents] = saturated(self._index, documents, counts)
        hits = Hits(self._index, scores, LISTED, _Mentions(self.network, target))
        links, feedback = (
            self._links(trail, view.walk),
            Feedback(self.collection, " ".join(map(self._index.form, target))),
        )
        return self._go(View(phrase, hits, feedback, None, trail, links, tuple(notes), walk=view.walk))

    def _links(self, trail: tuple[Concept, ...], walk: _Walk) -> list[Link]:
        """From a composite concept, those of its two words. Of equals, the one in more documents comes first."""
        network, here = self.network, trail[-1]
        sources = _sources(here)
        targets = dict.fromkeys(chain.from_iterable(map(network.successors, sources)))
        activation, uses = network.activation(trail, walk.stored), [network.memory.uses[own] for own in sources]
        links = [
            Link(target, activation.get(target, 0), network.concepts.count(target), sum(u[target] for u in uses))
            for target in targets
            if target not in sources
        ]
        return sorted(links, key=lambda link: (-link.activation, -link.documents, link.concept))


def _sources(concept: Concept) -> list[Concept]:
    """A concept, and after a composite one its words."""
    return list(dict.fromkeys([concept, *((stem,) for stem in concept)]))


class _Unasked(QueryReasons):
    def marks(self, document: Document) -> list[Span]:
        return []

    def how(self, hit: Hit) -> Step:
        return Step("Nothing has been searched for yet.", status=Status.REMARK)


class _Mentions(QueryReasons):
    def __init__(self, network: Network, concept: Concept) -> None:
        super().__init__(network.concepts.index, Query(dict.fromkeys(concept, 1.0)))
        self._concepts, self._concept = network.concepts, concept

    def marks(self, document: Document) -> list[Span]:
        places = self._concepts.places(self._concept, self._index.number(document.id))
        words = located_words(document.whole)
        return [(words[first][0], words[last][1]) for first, last in places]

    def how(self, hit: Hit) -> Step:
        step = super().how(hit)
        step.claim = f"has {self._concepts.phrase(self._concept)} {counted(len(hit.marks), 'time')}"
        return step
