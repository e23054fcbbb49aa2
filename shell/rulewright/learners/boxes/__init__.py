"""Michie and Chambers's BOXES: each situation learns its own action."""

from rulewright.learners.boxes.learner import Boxes

__all__ = ["Boxes"]
