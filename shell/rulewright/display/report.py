"""A consultation written up for someone who was not there, as Markdown or as HTML."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rulewright.api.consultation import Consultation
from rulewright.display.text import answer_words, conclusion_remarks
from rulewright.errors import FileError, Place, Problem, counted, harmless
from rulewright.explain.html import step_tree
from rulewright.explain.phrases import certainty_words, value_words
from rulewright.explain.steps import Step
from rulewright.files import StrPath, write_atomically
from rulewright.markup.tags import page, table, tag

_MARKDOWN_MARKS = re.compile(
    r"[\\`*\[\]<>|&#~$@]|:(?=//)|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|^[-+](?!\d)|(?<=\d)[.)](?= )"
)


class Grid(NamedTuple):
    headings: Sequence[str]
    rows: list[Sequence[str]]


Section = tuple[str, Sequence[str | Grid | Step]]


def _title(consultation: Consultation) -> str:
    return consultation.program.title or Path(consultation.program.source.name).stem


def _sections(consultation: Consultation) -> Iterator[Section]:
    program, result = consultation.program, consultation.result
    opening = [f"A consultation of {Path(program.source.name).name}, version {program.version}."]
    if consultation.next_question() is not None:
        opening.append("It is not finished, so a conclusion may still change.")
    yield "", opening + consultation.notes
    conclusions: list[Sequence[str]] = []
    for own in map(result.__getitem__, consultation.goals):
        value = value_words(own.value, own.unit) + ", so far" * own.provisional + ", tied" * own.tied
        certainty = "" if own.value is None else certainty_words(own.certainty)
        conclusions.append((own.name, value, certainty, "; ".join(conclusion_remarks(own))))
    yield "Conclusions", [Grid(("Goal", "Value", "Certainty", "Grounds"), conclusions), *result.said]
    answers: list[Sequence[str]] = []
    for name, answer in consultation.answers.items():
        question = consultation.question(name)
        answers.append((question.text, name, answer_words(answer, question.unit, whole=True)))
    given = [f"It was given {counted(len(rows), 'fact')} of {name}." for name, rows in consultation.supplied.items()]
    yield "Answers", [Grid(("Question", "Name", "Answer"), answers) if answers else "There are none.", *given]
    yield "Reasons", [result.how(goal) for goal in consultation.goals]


def as_html(consultation: Consultation) -> str:
    body = [tag("h1", _title(consultation))]
    for heading, parts in _sections(consultation):
        body += [tag("h2", heading)] * bool(heading)
        body += (
            table(*own) if isinstance(own, Grid) else step_tree(own) if isinstance(own, Step) else tag("p", own)
            for own in parts
        )
    return page(_title(consultation), tag("main", body))


def as_markdown(consultation: Consultation) -> str:
    blocks = [f"# {_plain(_title(consultation))}"]
    for heading, parts in _sections(consultation):
        blocks += [f"## {heading}"] * bool(heading)
        for own in parts:
            if isinstance(own, Grid):
                rows = [map(_plain, own.headings), ["---"] * len(own.headings), *(map(_plain, row) for row in own.rows)]
                blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
            elif isinstance(own, Step):
                fence = max(["``", *re.findall("`+", tree := str(own))], key=len) + "`"
                blocks.append(f"{fence}text\n{tree}\n{fence}")
            else:
                blocks.append(_plain(own))
    return "\n\n".join(blocks) + "\n"


def _plain(words: str) -> str:
    return _MARKDOWN_MARKS.sub(lambda found: "\\" + found[0], " ".join(harmless(words).split()))


WRITERS = {".md": as_markdown, ".markdown": as_markdown, ".html": as_html, ".htm": as_html}


def check_name(path: StrPath) -> None:
    if Path(path).suffix.lower() not in WRITERS:
        raise FileError(
            Problem("does not say what kind of report to write", Place(str(path)), "end it in .md or .html")
        )


def write_report(consultation: Consultation, path: StrPath) -> None:
    check_name(path)
    write_atomically(path, WRITERS[Path(path).suffix.lower()](consultation).encode())
