"""CLUSTER/2: conceptual clustering (Michalski and Stepp)."""

from rulewright.learners.cluster.learner import Cluster

__all__ = ["Cluster"]
