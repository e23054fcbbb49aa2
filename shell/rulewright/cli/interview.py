"""A consultation line by line, for screen readers, scripts and plain terminals."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rulewright.api.consultation import Consultation, Question
from rulewright.cli.console import note, print_conclusions, print_steps, say
from rulewright.cli.given import read_given
from rulewright.errors import CaseError, FileError, Place, Problem, SlipError, counted
from rulewright.explain.phrases import value_words
from rulewright.files import decode
from rulewright.knowledge.types import choice_of

HELP = """Type an answer, or its number in the list. Add "cf 0.7" to an answer that you doubt. Or:
  ?                      I don't know
  why                    why this question is asked
  how [NAME]             the conclusions so far, and how they were reached
  why not NAME = VALUE   why that was not concluded
  what if NAME = VALUE   what would change
  change NAME            answer a question again
  back                   withdraw the last answer
  save FILE              save the answers, for consult --resume FILE
  report FILE            write a report, to a .md or .html file
  test TITLE             show this consultation as a test
  quit
Put : before a command where it could be taken for an answer."""
_PIPE, _LONGEST_LINE = "standard input", 16 << 20


class Interview:
    def __init__(self, title: str, consultation: Consultation, resumed: Path | None = None) -> None:
        self._own_files = [resumed] if resumed else []
        self._title, self._consultation = title, consultation
        self._changing: Question | None = None
        self._is_typed = sys.stdin.isatty()

    def run(self) -> None:
        say(f"{self._title}\nType ? if you don't know, why to see why a question is asked, or help.")
        consultation, shown = self._consultation, None
        with suppress(EOFError):
            while True:
                question = self._changing or consultation.next_question()
                if shown != (question, consultation.answers):
                    shown = question, consultation.answers
                    self._show(question)
                line = self._read()
                try:
                    self._hear(question, line)
                except (CaseError, FileError) as error:
                    note(str(error))
        if shown and shown[0] is not None:
            say("\nStopped before the end. So far:")
            print_conclusions(consultation.result, consultation.goals)

    def _read(self) -> str:
        if self._is_typed:
            return input("> ").strip()
        data = sys.stdin.buffer.readline(_LONGEST_LINE + 1)
        if not data:
            raise EOFError
        if len(data) > _LONGEST_LINE:
            raise FileError(Problem(f"has a line longer than the limit of {_LONGEST_LINE >> 20} MB", Place(_PIPE)))
        line = decode(data, _PIPE).strip()
        say(f"> {line}")
        return line

    def _show(self, question: Question | None) -> None:
        say()
        if question is None:
            say(f"After {counted(len(self._consultation.answers), 'answer')}:")
            for words in self._consultation.result.said:
                say(words)
            self._explain("")
            if self._is_typed:
                say("\nPress Enter to finish, or type help to ask more or change an answer.")
            return
        say(question.text + f" ({question.unit})" * bool(question.unit))
        if question.help:
            say(f"  {question.help}")
        if not question.choices:
            say(f"  {'yes or no' if question.kind == 'boolean' else question.expects}")
        numbered = _can_number(question)
        for at, choice in enumerate(question.choices, 1):
            say(f"  {f'{at}.' if numbered else '-'} {question.indent(choice)}{choice}")
        if question.kind == "many":
            say("  any of these, with commas between, or {} for none")

    def _hear(self, question: Question | None, line: str) -> None:
        if (line.startswith(":") or question is None or not _is_answer(question, line)) and self._obey(line, question):
            return
        if question is None:
            # A script's spare answers are not mistakes to be told of one by one.
            if not line or not self._is_typed:
                raise EOFError
            raise CaseError("no question is being asked; type help, or quit")
        if not line:
            raise CaseError("type an answer, or ? if you don't know")
        value, certainty = question.read(line)
        self._consultation.answer(question.name, _chosen(question, value), certainty)
        self._changing = None

    def _obey(self, line: str, question: Question | None) -> bool:
        """Carry out a command, if the line is one."""
        consultation, words = self._consultation, line.removeprefix(":").split()
        command, pair = " ".join(words[:1]).lower(), " ".join(words[:2]).lower()
        if pair == "why not" and len(words) > 2:
            print_steps(consultation.result.why_not(" ".join(words[2:])))
        elif pair == "what if" and len(words) > 2:
            changes = read_given(consultation.result.trace.program, [" ".join(words[2:])])
            print_steps(consultation.result.what_if(changes))
        elif command == "how" or (pair == "why" and (question is None or self._changing)):
            self._explain(" ".join(words[1:]))
        elif pair == "why":
            print_steps(consultation.why())
        elif command == "change" and len(words) > 1:
            self._changing = consultation.question(" ".join(words[1:]))
        elif command in ("save", "report", "test") and len(words) > 1:
            self._keep(command, line.removeprefix(":").split(maxsplit=1)[1])
        elif pair in ("back", "undo"):
            self._back()
        elif pair == "help":
            say(HELP)
        elif pair in ("quit", "exit"):
            raise EOFError
        else:
            return False
        return True

    def _explain(self, name: str) -> None:
        for goal in [name] if name else self._consultation.goals:
            print_steps(self._consultation.result.how(goal))

    def _keep(self, command: str, name: str) -> None:
        if command == "test":
            say(self._consultation.as_test(name))
            return
        path = Path(os.path.expanduser(name))  # noqa: PTH111
        refuse_to_replace(path, self._own_files if command == "save" else [])
        if command == "save":
            self._consultation.save(path)
            self._own_files.append(path)
        else:
            from rulewright.display.report import write_report

            write_report(self._consultation, path)
        say(f"Wrote {path}.")

    def _back(self) -> None:
        answers = self._consultation.answers
        if not answers:
            raise CaseError("there is no answer to withdraw")
        name, answer = answers.popitem()
        self._consultation.retract(name)
        self._changing = None
        say(f"Withdrew {name} = {value_words(answer.value)}.")


def refuse_to_replace(path: Path, own: Sequence[Path]) -> None:
    """Said at the start, since a file that cannot be written at the end would cost all the answers."""
    try:
        is_taken = path.exists() and not any(other.exists() and path.samefile(other) for other in own)
        if not path.parent.is_dir():
            raise FileError(Problem("is in a folder that does not exist", Place(str(path))))
    except (OSError, ValueError) as error:
        raise FileError(Problem(f"cannot be written: {getattr(error, 'strerror', error)}", Place(str(path)))) from None
    if is_taken:
        raise FileError(Problem("already exists", Place(str(path)), "choose another name"))


def _is_answer(question: Question, line: str) -> bool:
    """Whether the line is a declared value, or free text of several words. Either outranks a command."""
    choice = choice_of(question.attribute.type)
    with suppress(SlipError):
        return choice.find(line) is not None if choice else question.kind == "text" and " " in line
    return True


def _can_number(question: Question) -> bool:
    """Where a value is itself a number, a number in the list would be ambiguous."""
    return not any(choice.replace(".", "").isdigit() for choice in question.choices)


def _chosen(question: Question, typed: str | None) -> str | list[str] | None:
    words = [word.strip() for word in (typed or "").split(",")]
    numbers = [str(at) for at in range(1, len(question.choices) + 1)] if _can_number(question) else []
    if not all(word in numbers for word in words) or (len(words) > 1 and question.kind != "many"):
        return typed
    chosen = [question.choices[int(word) - 1] for word in words]
    return chosen if question.kind == "many" else chosen[0]
