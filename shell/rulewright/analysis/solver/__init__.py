"""Finds a case in which something holds, or proves that there is none. `check`, `diff` and new tests share it."""

from rulewright.analysis.solver.aims import Aim
from rulewright.analysis.solver.search import Answer, Solver
from rulewright.analysis.solver.witnesses import Question, Witness, shortened
from rulewright.analysis.solver.worlds import World

__all__ = ["Aim", "Answer", "Question", "Solver", "Witness", "World", "shortened"]
