"""Answers queries by one method: a model, with any thesaurus and whatever has been learned."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulewright.api.hits import Hits, QueryReasons
from rulewright.api.reasons import ConceptReasons
from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Index
from rulewright.documents.search import DEFAULT_MODEL, MODELS, Query, Ranking, read_query
from rulewright.documents.search.pnorm import DEFAULT_P
from rulewright.documents.search.queries import Syntax
from rulewright.errors import Problem, suggest
from rulewright.extras import require
from rulewright.files import StrPath

if TYPE_CHECKING:
    from rulewright.documents.thesaurus.searching import Catalogue

CONCEPT_MODELS = ("distance", "relevance")
"""The Matcher's two measures, which need a thesaurus."""


@dataclass(frozen=True)
class Method:
    """Each field has a command-line flag of the same name."""

    model: str = DEFAULT_MODEL
    syntax: Syntax = "auto"
    p: float | None = None
    thesaurus: StrPath | None = None
    explode: bool = False
    broaden: bool = False
    concepts_field: str | None = None
    slope: float = 0.0
    learned: StrPath | bool = True
    """Whether to use what the index has learned, or the file of a learned query to use."""

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> Method:
        known = [own.name for own in fields(cls)]
        for keyword in sorted(keywords.keys() - known):
            raise DocumentError(Problem(f"there is no option {keyword}", hint=suggest(keyword, known)))
        return cls(**keywords)

    def __post_init__(self) -> None:
        if self.model not in MODELS and self.model not in CONCEPT_MODELS:
            hint = suggest(self.model, [*MODELS, *CONCEPT_MODELS])
            raise DocumentError(Problem(f"there is no model {self.model}", hint=hint))
        by_concepts, widens = self.model in CONCEPT_MODELS, self.explode or self.broaden
        for is_wrong, message in (
            (self.syntax not in ("auto", "words", "stairs"), "syntax is auto, words or stairs"),
            (self.p is not None and self.model != "pnorm", "--p goes with --model pnorm"),
            (by_concepts and not self.thesaurus, f"--model {self.model} needs --thesaurus"),
            (widens and not self.thesaurus, "--explode and --broaden need --thesaurus"),
            (self.explode and self.broaden, "--explode does not go with --broaden"),
            (
                self.thesaurus and by_concepts == widens,
                "--thesaurus takes one of --model distance, --explode, --broaden",
            ),
            ((self.concepts_field or self.slope) and not by_concepts, "--concepts-field and --slope go with distance"),
            (by_concepts and self.syntax != "auto", f"--syntax does not go with --model {self.model}"),
            (by_concepts and not isinstance(self.learned, bool), f"--learned does not go with --model {self.model}"),
        ):
            if is_wrong:
                raise DocumentError(message)


class Searcher:
    """Keep one for many queries, so that a thesaurus is read only once."""

    def __init__(self, index: Index, method: Method) -> None:
        self.index, self.method = index, method
        self._catalogue = _catalogue(index, method.thesaurus, method) if method.thesaurus else None

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self.method.model, DEFAULT_P if self.method.p is None else self.method.p)

    def read(self, text: str, name: str = "query") -> Query:
        is_for_matcher = self.method.model in CONCEPT_MODELS
        return read_query(self.index, text, "words" if is_for_matcher else self.method.syntax, name)

    def search(self, query: str | Query, top: int = 10) -> Hits:
        index, method, catalogue = self.index, self.method, self._catalogue
        query = self.read(query) if isinstance(query, str) else query
        if catalogue and method.model in CONCEPT_MODELS:
            scores = catalogue.scores(query.text, by_relevance=method.model == "relevance")
            return Hits(index, scores, top, ConceptReasons(catalogue, query))
        ranking = self._ranking
        if catalogue:
            query = catalogue.explode(query, 1 if method.broaden else None)
        if method.learned is False or (method.learned is True and not index.has_learned):
            leaders = ranking.best(index, query, top)
            return Hits(index, partial(ranking.scores, index, query), top, QueryReasons(index, query), leaders)
        from rulewright.documents.feedback import LearnedQuery, informed

        own = None if isinstance(method.learned, bool) else LearnedQuery(index, Path(method.learned))
        query, scores, notes = informed(index, self.read(own.words) if own and not query.text else query, ranking, own)
        return Hits(index, scores, top, QueryReasons(index, query, notes))


def _catalogue(index: Index, thesaurus: StrPath, method: Method) -> Catalogue:
    require("documents", "searching with a thesaurus")
    from rulewright.documents.thesaurus.formats import read
    from rulewright.documents.thesaurus.searching import Catalogue

    return Catalogue(index, read(thesaurus), method.concepts_field, method.slope)
