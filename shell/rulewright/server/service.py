"""One version of a knowledge base, and what each request does with it. Nothing here knows of HTTP's mechanics."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from rulewright.api.consultation import Question
from rulewright.api.explanations import explain, explained
from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.results import Result
from rulewright.errors import CaseError, SlipError
from rulewright.explain.phrases import value_words
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.performer.compiled import Performer
from rulewright.server.limits import Limits
from rulewright.server.refusals import Trail, blamed, blaming, cite
from rulewright.server.requests import Bodies, read_body

_MOST_BRIEF_RULES = 400
_LONGEST_BRIEF_BODY = 4096


class Reply(NamedTuple):
    text: str
    decisions: Sequence[tuple[Any, str]] = ()
    """For the log: the inputs of each case that was decided, and the JSON of its result."""


Operation = Callable[["Service", bytes], Reply]


class Service:
    def __init__(self, kb: KnowledgeBase, limits: Limits) -> None:
        self.kb, self.limits, program = kb, limits, kb.program
        self.version, self.bodies = program.version, Bodies(program, limits)
        self._file = program.source.name
        self._cite, self._blaming = partial(cite, self._file), partial(blaming, self._file)
        roots = [part for attribute in program.attributes for part in attribute.expressions]
        parts = e.walk(*roots, *(requirement.condition for requirement in program.requirements))
        self._is_straight = (
            not program.has_memory
            and len(program.rules) + len(program.attributes) // 4 <= _MOST_BRIEF_RULES
            and not any(isinstance(part, e.Hosted | e.Has) for part in parts)
        )
        # Done on first use, these would count against some request's time, and might be stopped halfway.
        self._performer = None if program.has_memory else Performer(program)
        if self._performer:
            self._performer.compile_ahead()
        for module in ["explain.facts", "explain.questions", "explain.changes", "language.diagnosis"]:
            import_module(f"rulewright.{module}")
        if program.searches:
            import_module("rulewright.text.search")

    def is_brief(self, body: bytes) -> bool:
        """Whether deciding this case is sure to end soon, having no loop, no host function and no text to search."""
        return self._is_straight and len(body) <= _LONGEST_BRIEF_BODY

    def _run(self, case: dict[str, Any]) -> Result:
        return Result(self.kb.program, *self._performer.run(case)) if self._performer else self.kb.run(case)

    def _decided(self, case: dict[str, Any], trail: Trail) -> str:
        try:
            return self._run(case).to_json()
        except (CaseError, SlipError) as error:
            raise blamed(self._file, error, trail) from None

    def decide(self, body: bytes) -> Reply:
        case = read_body(body, self.bodies.case)
        text = self._decided(case, ())
        return Reply(text, [(case, text)])

    def decide_many(self, body: bytes) -> Reply:
        cases = read_body(body, self.bodies.cases)["cases"]
        texts = [self._decided(case, ("cases", at)) for at, case in enumerate(cases)]
        return Reply('{"results": [' + ", ".join(texts) + "]}", list(zip(cases, texts, strict=True)))

    def explain(self, body: bytes) -> Reply:
        asked = read_body(body, self.bodies.questions)
        how, why_not, changes = asked.get("how", []), asked.get("why_not", []), asked.get("what_if", {})
        title = ", ".join(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in changes.items())
        what_if = {title: changes} if changes else {}
        with self._blaming("case"):
            result = self._run(asked["case"])
            try:
                steps = explain(result, how, why_not, what_if)
            except (CaseError, SlipError):
                self._blame_question(result, how, why_not, what_if)
                raise
            return Reply(json.dumps(explained(result, steps, self._cite)), [(asked["case"], result.to_json())])

    def _blame_question(self, result: Result, how: list[str], why_not: list[str], what_if: dict[str, Any]) -> None:
        for kind, questions, ask in (("how", how, result.how), ("why_not", why_not, result.why_not)):
            for at, question in enumerate(questions):
                with self._blaming(kind, at):
                    ask(question)
        for changes in what_if.values():
            with self._blaming("what_if"):
                result.what_if(changes)

    def consult(self, body: bytes) -> Reply:
        interview = read_body(body, self.bodies.interview)
        answers = interview.get("answers", {})
        with self._blaming("answers"):
            consultation = self.kb.consult(answers, interview.get("goals", ()))
            result, question = consultation.result, consultation.next_question()
            sought = {name: result[name] for name in consultation.goals}
            decided = result.to_dict() | {"goals": {name: own.to_dict() for name, own in sought.items()}}
            words = {name: value_words(own.value, own.unit) for name, own in sought.items()}
            reply = {"question": question and _asking(question), **decided, "words": words}
            if question:
                return Reply(json.dumps(reply | {"why": consultation.why().to_list(self._cite)}))
            how = {name: result.how(name).to_list(self._cite) for name in sought}
            return Reply(json.dumps(reply | {"how": how}), [(answers, json.dumps(decided))])


def _asking(question: Question) -> dict[str, Any]:
    type_ = question.attribute.type
    choice, least = t.choice_of(type_), type_.low if isinstance(type_, t.Numeric) else None
    depths = [len(list(choice.ancestors(code))) for code in range(len(choice.values))] if choice else []
    plain = ("name", "text", "kind", "choices", "expects", "unit", "help")
    # A question about one of a relation's rows has no attribute of its own, and a fact is never doubtful.
    more = {"depths": depths, "minimum": least, "graded": question.attribute.index >= 0}
    return {key: getattr(question, key) for key in plain} | more
