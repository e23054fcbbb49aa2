"""Answers as people type them, on a command line or at a prompt."""

from __future__ import annotations

import re
from functools import lru_cache

from rulewright.errors import CaseError, KnowledgeError, Problem, SlipError, Source
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.facts import Pattern, arguments, written_pattern
from rulewright.knowledge.literals import Located
from rulewright.knowledge.program import Attribute, Program
from rulewright.language import syntax as s
from rulewright.language.parser import parse_expression

_CERTAINTY = re.compile(r"(.*\S)\s+cf\s*(\S+)", re.IGNORECASE | re.DOTALL)


def split_setting(program: Program, text: str, implied: str | None = None) -> tuple[str, str]:
    """The two sides of `name = value`, either of which may hold = itself. A bare name has the implied value."""
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    places = [found.start() for found in re.finditer("=", text)]
    if not places and implied is None:
        raise CaseError(Problem(f"{text} has no value", hint="write name=value"))
    sides = [(text[:place].strip().strip("`"), text[place + 1 :].strip()) for place in places]
    try:
        known = [side for side in sides if program.names.get(side[0]) is not None]
    except SlipError as slip:
        raise CaseError(slip.at()) from None
    name, value = (known or sides or [(text.strip().strip("`"), implied or "")])[0]
    return name, _unquoted(value)


def read_typed(attribute: Attribute, text: str) -> Graded:
    """A value, followed by `cf 0.7` if it is doubtful. Free text is taken whole."""
    choice = t.choice_of(attribute.type)
    found = _CERTAINTY.fullmatch(text.strip())
    if found and attribute.type != t.TEXT and not (choice and choice.find(text.strip()) is not None):
        return Graded(_unquoted(found[1]), found[2])  # type: ignore[arg-type]
    return Graded(None if text.strip() == "?" and not (choice and "?" in choice.values) else text.strip())


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] == '"' and '"' not in value[1:-1] else value


def is_pattern(program: Program, text: str) -> bool:
    if program.relation_names.get(text):
        return True
    return bool(
        "(" in text.lstrip()[1:]
        and program.relations
        and program.names.get(text) is None
        and not program.names.get(text.partition("=")[0])
    )


@lru_cache(maxsize=256)
def read_pattern(program: Program, text: str) -> Pattern:
    source = Source("the query", text)
    try:
        node = parse_expression(source)
        if isinstance(node, s.Name):
            with Located(node):
                relation = program.relation_names.find(node.text, "there is no relation")
            node = s.Call(node, tuple(s.Wildcard() for _ in relation.fields), span=node.span)
        if not isinstance(node, s.Call):
            raise SlipError("a query is one pattern, such as parent(ann, ?child)", "conclude anything more with a rule")
        with Located(node.name):
            relation = program.relation_names.find(node.name.text, "there is no relation")
        for field, word in zip(relation.fields, arguments(relation, node.arguments, node), strict=True):
            if isinstance(word, s.Name) and isinstance(field.type, t.Text) and program.names.get(word.text):
                hint = f'write its value, or "{word.text}" for the word itself'
                raise SlipError(f"{word.text} is an attribute, and a query holds only values", hint, word.span)
        return written_pattern(relation, node)
    except SlipError as slip:
        raise CaseError(slip.within(source, (0, len(text)))) from None
    except KnowledgeError as error:
        raise CaseError(*error.problems) from None
