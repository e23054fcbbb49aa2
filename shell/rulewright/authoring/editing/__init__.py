"""Changes part of a text, and leaves every other character as it was."""

from rulewright.authoring.editing.statements import Edits, difference, encoded_like, rewritten

__all__ = ["Edits", "difference", "encoded_like", "rewritten"]
