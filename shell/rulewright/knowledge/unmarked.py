"""Any word is a valid symbol, so a variable that lacks its ? would pass for one, and quietly match nothing."""

from __future__ import annotations

import re
from collections import Counter

from rulewright.errors import SlipError
from rulewright.knowledge import types as t
from rulewright.knowledge.facts import arguments
from rulewright.knowledge.patterns import PatternScope
from rulewright.knowledge.relations import Relation
from rulewright.language import syntax as s
from rulewright.language.spelling import fold


def refuse_unmarked(scope: PatternScope, rule: s.Rule | s.Production) -> None:
    """A symbol is suspect if a variable of its name is used only once, or if the rule reads as Prolog."""
    parts = list(s.walk(rule)) if scope.relations else []
    variables = Counter(fold(part.name) for part in parts if isinstance(part, s.Variable))
    words = []
    for call in parts:
        if isinstance(call, s.Call) and isinstance(relation := scope.relation_names.get(call.name.text), Relation):
            for field, node in zip(relation.fields, arguments(relation, call.arguments, call), strict=True):
                if isinstance(node, s.Name) and isinstance(field.type, t.Text) and scope.is_literal(node):
                    words.append(node)
    for word in words:
        is_prolog = re.fullmatch(r"[A-Z]\d?", word.text) and sum(own.text == word.text for own in words) > 1
        if variables[fold(word.text)] == 1 or (is_prolog and not variables):
            hint = f'write ?{word.text} for a variable, or "{word.text}" for the value'
            raise SlipError(f"{word.text} looks like a variable, but would be read as a value", hint, word.span)
