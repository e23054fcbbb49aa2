"""The body of each request: its shape, from the declarations, and how it is read."""

from __future__ import annotations

import json
import re
from collections import Counter
from itertools import accumulate
from typing import Any, NoReturn

from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.knowledge.relations import Relation
from rulewright.server.limits import DEEPEST_JSON, MOST_QUESTIONS, Limits
from rulewright.server.refusals import Fault, RefusalError, refusal
from rulewright.server.shapes import Answer, ListOf, Named, Record, Row, Schema, Shape, Value

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
# Only what is special to both Python and ECMAScript, which refuses any needless backslash.
_SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|]")
_NUMBERED = " [1-9][0-9]{0,5}"


def wording(name: str, question: str | None, help_: str | None, unit: str | None) -> Schema:
    description = "\n\n".join(part for part in (question, help_, unit and f"Unit: {unit}") if part)
    words = {"title": name, "description": description, "x-unit": unit}
    return {key: own for key, own in words.items() if own}


def _answer(attribute: Attribute, longest: int) -> Shape:
    return Answer(attribute.type, longest).described(
        wording(attribute.name, attribute.question, attribute.help, attribute.unit)
    )


def _rows(relation: Relation, longest: int) -> Shape:
    fields = {field.name: Value(field.type, longest) for field in relation.fields}
    for field in relation.fields:
        fields[field.name].described(wording(field.name, field.question, None, field.unit))
    return ListOf(Row(fields)).described(wording(relation.name, relation.question, relation.help, None))


def _parts(relation: Relation, longest: int) -> dict[str, Shape]:
    """The questions by which a consultation lists a relation's facts: `member 1`, `member 1 age` and so on."""
    numbered = _SPECIAL.sub(r"\\\g<0>", relation.name) + _NUMBERED
    fields = {" " + _SPECIAL.sub(r"\\\g<0>", field.name): field.type for field in relation.fields}
    return {numbered + ending: Value(type_, longest) for ending, type_ in ({"": t.BOOLEAN} | fields).items()}


class Bodies:
    def __init__(self, program: Program, limits: Limits) -> None:
        inputs = {attribute.name: _answer(attribute, limits.text) for attribute in program.inputs}
        given = inputs | {name: _rows(own, limits.text) for name, own in program.relation_names.exact.items()}
        read = program.upstream([*(goal.index for goal in program.goals), *program.read_by_productions])
        required = [relation.name for relation in program.unfed if ~relation.index in read]
        parts = {pattern: shape for own in program.asked for pattern, shape in _parts(own, limits.text).items()}
        names = tuple(attribute.name for attribute in program.attributes)
        attribute, words = Value(t.Choice(names) if names else t.TEXT, nullable=False), Value(t.TEXT, nullable=False)

        self.case = Named("Case", Record("input", given, required))
        self.cases = Named("Cases", Record("key", {"cases": ListOf(self.case, limits.cases)}, ["cases"]))
        questions = {
            "case": self.case,
            "how": ListOf(words if program.relations else attribute, MOST_QUESTIONS).described(
                {"description": "Attributes or facts to explain. If nothing at all is asked, every goal."}
            ),
            "why_not": ListOf(words, MOST_QUESTIONS).described(
                {"description": "Values that were not reached, each as `name = value`, or facts that do not hold."}
            ),
            "what_if": Record("input", inputs).described({"description": "Inputs to suppose different."}),
        }
        self.questions = Named("Questions", Record("key", questions, ["case"]))
        interview = {
            "answers": Record("input", given, (), parts).described(
                {"description": 'All that has been answered. Null is "don\'t know"; what is absent may be asked.'}
            ),
            "goals": ListOf(attribute, len(names)).described({"description": "What to seek. By default, every goal."}),
        }
        self.interview = Named("Interview", Record("key", interview))


def read_body(body: bytes, shape: Shape) -> Any:
    # The parser recurses, so the depth is known before it starts.
    if body.count(b"[") + body.count(b"{") > DEEPEST_JSON:
        brackets = _STRING.sub(b"", body).translate(None, _NOT_BRACKETS)
        if max(accumulate(1 if mark in b"[{" else -1 for mark in brackets), default=0) > DEEPEST_JSON:
            raise refusal(400, f"the body is nested more than {DEEPEST_JSON} deep")
    try:
        data = _DECODER.decode(body.decode().removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise refusal(400, f"the body is not JSON: {error.msg}, line {error.lineno}, column {error.colno}") from None
    except UnicodeDecodeError:
        raise refusal(400, "the body is not text in UTF-8", "save it as UTF-8") from None
    except ValueError:
        raise refusal(400, "the body holds a number with too many digits") from None
    if not shape.fits(data) and (found := RefusalError(422, shape.faults(data, ()))).faults:
        raise found
    return data


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise RefusalError(400, [Fault(f"{name[:200]} is given twice in one object")])
    return found


def _not_a_number(word: str) -> NoReturn:
    raise refusal(400, f"the body is not JSON, which has no {word}", "write null for a value that is not known")


_DECODER = json.JSONDecoder(object_pairs_hook=_once, parse_constant=_not_a_number)
