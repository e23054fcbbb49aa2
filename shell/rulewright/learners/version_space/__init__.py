"""Mitchell's candidate elimination: every conjunction that fits the examples, kept as its two boundaries."""

from rulewright.learners.version_space.learner import CandidateElimination

__all__ = ["CandidateElimination"]
