"""The OpenAPI document of one version of a knowledge base."""

from __future__ import annotations

from typing import Any

from rulewright.explain.steps import Status
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute
from rulewright.server.requests import wording
from rulewright.server.service import Service
from rulewright.server.shapes import NULL, Named, Schema, reference, type_schema

VERSION_HEADER = "Rulewright-Version"

_TEXT: Schema = {"type": "string"}
_TRUTH: Schema = {"type": "boolean"}
_REFUSALS = {
    400: "The body is not JSON, or is nested too deep",
    413: "The body is too large",
    415: "The body is not sent as application/json",
    422: "A field does not fit the declarations, the rules refuse the case, or it takes too long",
    429: "The server is busy with long requests",
    500: "A host function has failed",
    503: "The decision cannot be logged, and so is withheld, or the server is stopping",
}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _record(always: dict[str, Schema], sometimes: dict[str, Schema] | None = None) -> Schema:
    properties = always | (sometimes or {})
    return {"type": "object", "properties": properties, "required": list(always), "additionalProperties": False}


def _by_name(item: Schema) -> Schema:
    return {"type": "object", "additionalProperties": item}


def _told(description: str, schema: Schema) -> Schema:
    return schema | {"description": description}


def _conclusion(value: Schema, candidate: Schema) -> Schema:
    return _record(
        {
            "value": value,
            "certainty": {"type": "number"},
            "rules": _told("The rules that gave the value. There are none for a default.", _list(_TEXT)),
            "needs": _told("The missing inputs that could settle the value, or change it.", _list(_TEXT)),
        },
        {
            "candidates": _list(_record({"value": candidate, "certainty": {"type": "number"}})),
            "tied": _TRUTH,
            "undecided": _told("The rules that might have counted, had more been known.", _list(_TEXT)),
            "provisional": _told("A question could still change the value.", _TRUTH),
        },
    )


def _goal(goal: Attribute) -> Schema:
    value = _told("Null if it is unknown.", {"anyOf": [type_schema(goal.type, is_given=False), NULL]})
    candidate = type_schema(t.choice_of(goal.type) or goal.type, is_given=False)
    return wording(goal.name, None, goal.help, goal.unit) | _conclusion(value, candidate)


def _replies(service: Service) -> dict[str, Schema]:
    goals = {goal.name: _goal(goal) for goal in service.kb.program.goals}
    said = {"said": _told("What productions said on the way.", _list(_TEXT))}
    steps, optional = reference("Steps"), {"anyOf": [_TEXT, NULL]}
    status = {"type": "string", "enum": [own.value for own in Status]}
    step = {"depth": {"type": "integer"}, "claim": _TEXT, "note": _TEXT, "status": status}
    question = {
        "name": _told("The key under which to give the answer.", _TEXT),
        "text": _TEXT,
        "kind": {"type": "string", "enum": [*t.PLAIN_TYPES, "choice", "many"]},
        "choices": _list(_TEXT),
        "depths": _told("How deep each choice lies in its tree.", _list({"type": "integer"})),
        "expects": _told("What a valid answer is, in words.", _TEXT),
        "minimum": {"anyOf": [{"type": "number"}, NULL]},
        "unit": optional,
        "help": optional,
        "graded": _told("Whether the answer may have a certainty.", _TRUTH),
    }
    path = _list({"type": ["string", "integer"]})
    problem = _record({"message": _TEXT}, {"field": _TEXT, "path": path, "hint": _TEXT, "place": _TEXT})
    return {
        "Goals": _record(goals),
        "Result": _record({"goals": reference("Goals")}, said),
        "Results": _record({"results": _list(reference("Result"))}),
        "Steps": _told("A tree, from top to bottom.", _list(_record(step, {"rule": _TEXT, "place": _TEXT}))),
        "Explanations": _record(
            {"goals": reference("Goals")}, said | dict.fromkeys(("how", "why_not", "what_if"), _by_name(steps))
        ),
        "Question": _record(question),
        "Consultation": _record(
            {
                "question": _told("Null when nothing is left to ask.", {"anyOf": [reference("Question"), NULL]}),
                "goals": _told("What is sought, as it stands so far.", _by_name(_conclusion({}, {}))),
                "words": _told("Each value in words, with its unit.", _by_name(_TEXT)),
            },
            said | {"why": steps, "how": _by_name(steps)},
        ),
        "Status": _record(
            {
                "title": _TEXT,
                "version": _told("A hash of the text that is being served.", _TEXT),
                "problems": _told("Why a newer text is not being served.", _list(reference("Problem"))),
            }
        ),
        "Problem": problem,
        "Problems": _record({"problems": _list(reference("Problem"))}),
    }


def _content(name: str) -> Schema:
    return {"content": {"application/json": {"schema": reference(name)}}}


def document(service: Service, has_token: bool, root: str = "") -> dict[str, Any]:
    """`root` is the path at which the service is mounted."""
    bodies = service.bodies
    barred = {401: "The token is missing or wrong"} if has_token else {403: "The request is not from this machine"}

    def operation(name: str, summary: str, reply: str, body: Named | None = None) -> Schema:
        version = {VERSION_HEADER: {"description": "The hash of the rules that answered.", "schema": _TEXT}}
        responses = {"200": {"description": summary, "headers": version} | _content(reply)}
        for status, cause in sorted((barred | (_REFUSALS if body else {})).items()):
            responses[str(status)] = {"description": cause} | _content("Problems")
        request = {"requestBody": {"required": True} | _content(body.name)} if body else {}
        return {"post" if body else "get": {"operationId": name, "summary": summary, "responses": responses} | request}

    requests = {own.name: own.shape.schema for own in (bodies.case, bodies.cases, bodies.questions, bodies.interview)}
    schemes = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}} if has_token else {}
    return {
        "openapi": "3.1.0",
        "info": {"title": service.kb.title, "version": service.version},
        "servers": [{"url": root or "/"}],
        "paths": {
            "/decide": operation("decide", "Decide one case", "Result", bodies.case),
            "/decide-many": operation("decide_many", "Decide several cases, in order", "Results", bodies.cases),
            "/explain": operation("explain", "Say how, why not, or what if", "Explanations", bodies.questions),
            "/consult": operation("consult", "Give the next question", "Consultation", bodies.interview),
            "/status": operation("status", "Tell which version is being served", "Status"),
        },
        "components": {"schemas": requests | _replies(service)} | schemes,
        "security": [{"token": []}] if has_token else [],
    }
