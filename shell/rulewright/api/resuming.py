"""Taking up a consultation again: from a file, or under rules that have been edited."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from rulewright.api.consultation import Consultation
from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.errors import CaseError, FileError, Place, Problem
from rulewright.explain.phrases import value_words
from rulewright.files import StrPath, bundled, decode, read_bytes, write_atomically
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.facts import read_facts
from rulewright.knowledge.loader import read_source
from rulewright.knowledge.program import Program

LARGEST_FILE = 256 << 20

_ANYTHING = TypeAdapter[Any](Any)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SavedRules(_Strict):
    file: str | None = None
    """From the folder of the saved consultation."""
    bundled: str | None = None
    version: str


class SavedAnswer(_Strict):
    name: str
    value: Any
    certainty: float = 1.0


class SavedConsultation(_Strict):
    format: Literal["rulewright consultation"]
    version: Literal[1]
    knowledge_base: SavedRules
    goals: list[str] = []
    """Empty for all of them."""
    order: Literal["written", "quickest"] = "written"
    answers: list[SavedAnswer]
    facts: dict[str, list[dict[str, Any]]] = {}
    conclusions: dict[str, Any] = {}
    """Those that were settled. They only serve to say what has changed, since all is concluded afresh."""


def save(consultation: Consultation, path: StrPath) -> None:
    answers = consultation.set_aside | consultation.answers
    saved = SavedConsultation(
        format="rulewright consultation",
        version=1,
        knowledge_base=_whereabouts(consultation.program, Path(path)),
        goals=list(consultation.chosen_goals),
        order="written" if consultation.order == "written" else "quickest",
        answers=[SavedAnswer(name=name, value=value, certainty=cf) for name, (value, cf) in answers.items()],
        facts=_named_rows(consultation),
        conclusions=_settled(consultation),
    )
    try:
        text = saved.model_dump_json(indent=2, exclude_defaults=True)
    except ValueError:
        raise FileError(Problem("cannot be written: an answer is not valid Unicode", Place(str(path)))) from None
    write_atomically(path, text.encode() + b"\n")


def resume(path: StrPath, knowledge: KnowledgeBase | None = None) -> Consultation:
    """Go on with a saved consultation, under the given rules or else those that it names, as they are today."""
    saved = _read(path)
    program = (knowledge or load(knowledge_file(path))).program
    answers = {own.name: Graded(own.value, own.certainty) for own in saved.answers}
    consultation = _fitted(program, answers, saved.goals, saved.facts, saved.order, saved.conclusions)
    if saved.knowledge_base.version != program.version:
        change = f"from version {saved.knowledge_base.version[:40]} to {program.version}"
        consultation.notes.insert(0, f"The rules have changed since this was saved, {change}.")
    return consultation


def carried_over(earlier: Consultation, program: Program) -> Consultation:
    """The same answers under other rules. One that no longer fits is set aside, and is tried again next time."""
    answers = earlier.set_aside | earlier.answers
    return _fitted(program, answers, earlier.chosen_goals, _named_rows(earlier), earlier.order, _settled(earlier))


def knowledge_file(path: StrPath) -> str:
    """The knowledge base that a saved consultation names, as `load` takes it."""
    rules = _read(path).knowledge_base
    if rules.bundled and rules.bundled.isidentifier():
        return rules.bundled
    file = os.path.normpath(Path(path).parent / (rules.file or ""))
    # Messages quote the lines that they complain of, so a file from elsewhere must not name any other kind.
    if not (file.lower().endswith(".kb") and os.path.isfile(file)):  # noqa: PTH113
        message = f"its knowledge base{f', {file},' if rules.file else ''} cannot be found"
        raise FileError(Problem(message, Place(str(path)), f"name one: rulewright consult KB --resume {path}"))
    return file


def _read(path: StrPath) -> SavedConsultation:
    try:
        return SavedConsultation.model_validate_json(decode(read_bytes(path, LARGEST_FILE), str(path)))
    except ValidationError as error:
        first = next((own for own in error.errors() if own["loc"] in (("format",), ("version",))), error.errors()[0])
        is_newer = first["loc"] == ("version",) and isinstance(first["input"], int)
        message = "was saved by a later version of Rulewright" if is_newer else "is not a saved consultation"
        hint = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
        raise FileError(Problem(message, Place(str(path)), hint)) from None


def _whereabouts(program: Program, path: Path) -> SavedRules:
    file, shipped = Path(program.source.name), bundled("knowledge_bases") / program.source.name
    if len(file.parts) == 1 and shipped.is_file():
        # A file in this folder may have the name of a bundled one.
        is_own = file.is_file() and read_source(file)[0].text == program.source.text
        if not is_own and (not file.is_file() or read_source(shipped)[0].text == program.source.text):
            return SavedRules(bundled=file.stem, version=program.version)
    if not file.is_file():
        return SavedRules(version=program.version)
    try:
        file = Path(os.path.relpath(file, path.parent))
    except ValueError:
        file = file.absolute()  # It is on another drive.
    return SavedRules(file=file.as_posix(), version=program.version)


def _named_rows(consultation: Consultation) -> dict[str, list[dict[str, Any]]]:
    named = {}
    for name, rows in consultation.supplied.items():
        fields = [field.name for field in consultation.program.relation(name).fields]
        named[name] = [dict(zip(fields, row, strict=True)) for row in rows]
    return named


def _settled(consultation: Consultation) -> dict[str, Any]:
    conclusions = (consultation.result[goal] for goal in consultation.goals)
    return {own.name: _ANYTHING.dump_python(own.value, mode="json") for own in conclusions if not own.provisional}


def _fitted(
    program: Program,
    answers: Mapping[str, Graded],
    goals: Sequence[str],
    rows: Mapping[str, list[dict[str, Any]]],
    order: str,
    concluded: Mapping[str, Any],
) -> Consultation:
    notes, facts, sought = [], {}, []
    for name, own in rows.items():
        try:
            facts[program.relation(name)] = read_facts(program.relation(name), own)[0]
        except CaseError as error:
            notes.append(f"The facts of {name} were left out: {error.problems[0].message}.")
    for name in goals:
        try:
            sought.append(program.attribute(name).name)
        except CaseError:
            notes.append(f"There is no longer a goal called {name}.")
    consultation = Consultation(program, {}, sought, facts, order)
    consultation.restore(answers)
    notes += consultation.notes
    settled = _settled(consultation)
    for name, value in concluded.items():
        if name in consultation.goals and (name not in settled or settled[name] != value):
            now = value_words(settled[name]) if name in settled else "open"
            notes.append(f"{name} was {value_words(value)}, and is now {now}.")
    consultation.notes = notes
    return consultation
