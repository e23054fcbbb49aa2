"""Rulewright: learn readable rules from tables, edit them, consult them, and see why."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulewright.analysis.testing import TestReport as TestReport
    from rulewright.api.changes import Diff as Diff
    from rulewright.api.changes import diff as diff
    from rulewright.api.comparison import Comparison as Comparison
    from rulewright.api.comparison import compare as compare
    from rulewright.api.consultation import Consultation as Consultation
    from rulewright.api.consultation import Question as Question
    from rulewright.api.correcting import Correction as Correction
    from rulewright.api.html import document as document
    from rulewright.api.knowledge_base import KnowledgeBase as KnowledgeBase
    from rulewright.api.knowledge_base import load as load
    from rulewright.api.knowledge_base import loads as loads
    from rulewright.api.learning import LearningReport as LearningReport
    from rulewright.api.learning import learn as learn
    from rulewright.api.memory import Activation as Activation
    from rulewright.api.memory import Firing as Firing
    from rulewright.api.memory import Memory as Memory
    from rulewright.api.refining import Refinement as Refinement
    from rulewright.api.refining import refine as refine
    from rulewright.api.results import Conclusion as Conclusion
    from rulewright.api.results import Result as Result
    from rulewright.api.resuming import resume as resume
    from rulewright.api.sheets import from_sheet as from_sheet
    from rulewright.api.sheets import to_sheet as to_sheet
    from rulewright.api.teaching import Lesson as Lesson
    from rulewright.critic.evaluation import Evaluation as Evaluation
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
    "api.changes": ["Diff", "diff"],
    "api.comparison": ["Comparison", "compare"],
    "api.consultation": ["Consultation", "Question"],
    "api.correcting": ["Correction"],
    "api.html": ["document"],
    "api.knowledge_base": ["KnowledgeBase", "load", "loads"],
    "api.learning": ["LearningReport", "learn"],
    "api.memory": ["Activation", "Firing", "Memory"],
    "api.refining": ["Refinement", "refine"],
    "api.results": ["Conclusion", "Result"],
    "api.resuming": ["resume"],
    "api.sheets": ["from_sheet", "to_sheet"],
    "api.teaching": ["Lesson"],
    "critic.evaluation": ["Evaluation"],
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
