"""The correcting dialogues: a wrong conclusion, a taught sentence, an answer that is not understood, and refine."""

from rulewright.tui.correct.clarifying import clarify
from rulewright.tui.correct.enquiring import EnquiryScreen
from rulewright.tui.correct.refining import RefineScreen
from rulewright.tui.correct.teaching import TeachScreen
from rulewright.tui.correct.wrong import CorrectScreen

__all__ = ["CorrectScreen", "EnquiryScreen", "RefineScreen", "TeachScreen", "clarify"]
