"""Changes part of a text, and leaves every other character as it was."""

from rulewright.authoring.editing.statements import Edits, rewritten
from rulewright.authoring.editing.versions import difference, encoded_like

__all__ = ["Edits", "difference", "encoded_like", "rewritten"]
