"""Rulewright: learn readable rules from tables, edit them, consult them, and see why."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulewright.analysis.testing import TestReport as TestReport
    from rulewright.api.browsing import Browser as Browser
    from rulewright.api.changes import Diff as Diff
    from rulewright.api.changes import diff as diff
    from rulewright.api.comparison import Comparison as Comparison
    from rulewright.api.comparison import compare as compare
    from rulewright.api.concepts import Enquiry as Enquiry
    from rulewright.api.consultation import Consultation as Consultation
    from rulewright.api.consultation import Question as Question
    from rulewright.api.correcting import Correction as Correction
    from rulewright.api.documents import Collection as Collection
    from rulewright.api.documents import measure as measure
    from rulewright.api.documents import open_collection as open_collection
    from rulewright.api.feedback import Feedback as Feedback
    from rulewright.api.feedback import adapt_descriptions as adapt_descriptions
    from rulewright.api.hits import Hit as Hit
    from rulewright.api.hits import Hits as Hits
    from rulewright.api.html import document as document
    from rulewright.api.indexing import index_documents as index_documents
    from rulewright.api.knowledge_base import KnowledgeBase as KnowledgeBase
    from rulewright.api.knowledge_base import load as load
    from rulewright.api.knowledge_base import loads as loads
    from rulewright.api.learning import LearningReport as LearningReport
    from rulewright.api.learning import learn as learn
    from rulewright.api.memory import Activation as Activation
    from rulewright.api.memory import Firing as Firing
    from rulewright.api.memory import Memory as Memory
    from rulewright.api.playing import Policy as Policy
    from rulewright.api.playing import play as play
    from rulewright.api.refining import Refinement as Refinement
    from rulewright.api.refining import refine as refine
    from rulewright.api.results import Conclusion as Conclusion
    from rulewright.api.results import Result as Result
    from rulewright.api.resuming import resume as resume
    from rulewright.api.sheets import from_sheet as from_sheet
    from rulewright.api.sheets import to_sheet as to_sheet
    from rulewright.api.teaching import Lesson as Lesson
    from rulewright.api.terms import assign_terms as assign_terms
    from rulewright.api.terms import link_concepts as link_concepts
    from rulewright.api.thesauri import build_thesaurus as build_thesaurus
    from rulewright.api.thesauri import concept_distance as concept_distance
    from rulewright.api.thesauri import merge_thesauri as merge_thesauri
    from rulewright.api.thesauri import read_thesaurus as read_thesaurus
    from rulewright.api.thesauri import save_thesaurus as save_thesaurus
    from rulewright.critic.evaluation import Evaluation as Evaluation
    from rulewright.documents.errors import DocumentError as DocumentError
    from rulewright.documents.reading import Document as Document
    from rulewright.documents.thesaurus.model import Thesaurus as Thesaurus
    from rulewright.documents.thesaurus.model import ThesaurusError as ThesaurusError
    from rulewright.errors import CaseError as CaseError
    from rulewright.errors import ExportError as ExportError
    from rulewright.errors import FileError as FileError
    from rulewright.errors import KnowledgeError as KnowledgeError
    from rulewright.errors import LearnerError as LearnerError
    from rulewright.errors import RulewrightError as RulewrightError
    from rulewright.errors import TableError as TableError
    from rulewright.errors import TableWarning as TableWarning
    from rulewright.explain.steps import Step as Step
    from rulewright.knowledge.cases import Graded as Graded

# Each name is imported on first use, so that running one case never pays for numpy or a learner.
_EXPORTS = {
    "analysis.testing": ["TestReport"],
    "api.browsing": ["Browser"],
    "api.changes": ["Diff", "diff"],
    "api.comparison": ["Comparison", "compare"],
    "api.concepts": ["Enquiry"],
    "api.consultation": ["Consultation", "Question"],
    "api.correcting": ["Correction"],
    "api.documents": ["Collection", "measure", "open_collection"],
    "api.feedback": ["Feedback", "adapt_descriptions"],
    "api.hits": ["Hit", "Hits"],
    "api.html": ["document"],
    "api.indexing": ["index_documents"],
    "api.knowledge_base": ["KnowledgeBase", "load", "loads"],
    "api.learning": ["LearningReport", "learn"],
    "api.memory": ["Activation", "Firing", "Memory"],
    "api.playing": ["Policy", "play"],
    "api.refining": ["Refinement", "refine"],
    "api.results": ["Conclusion", "Result"],
    "api.resuming": ["resume"],
    "api.sheets": ["from_sheet", "to_sheet"],
    "api.teaching": ["Lesson"],
    "api.terms": ["assign_terms", "link_concepts"],
    "api.thesauri": ["build_thesaurus", "concept_distance", "merge_thesauri", "read_thesaurus", "save_thesaurus"],
    "critic.evaluation": ["Evaluation"],
    "documents.errors": ["DocumentError"],
    "documents.reading": ["Document"],
    "documents.thesaurus.model": ["Thesaurus", "ThesaurusError"],
    "errors": [
        "CaseError",
        "ExportError",
        "FileError",
        "KnowledgeError",
        "LearnerError",
        "RulewrightError",
        "TableError",
        "TableWarning",
    ],
    "explain.steps": ["Step"],
    "knowledge.cases": ["Graded"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rulewright' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"rulewright.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
