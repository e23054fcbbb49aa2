"""Teaching a knowledge base by plain sentences, and by answers that it did not understand."""

from __future__ import annotations

from dataclasses import replace

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.refining import loader
from rulewright.api.revised import Revised
from rulewright.authoring.editing import difference
from rulewright.authoring.effects import Effect, Trials
from rulewright.authoring.teaching.tutor import Ask, Tutor
from rulewright.authoring.teaching.vocabulary import nearest_values, remembering
from rulewright.errors import CaseError, KnowledgeError, Problem, SlipError, suggest
from rulewright.knowledge.program import Attribute


class Lesson:
    """One sentence, such as "a studio is a flat". While there is a `question`, the shell needs its `answer`.

    A sentence that cannot be taken in is a CaseError, and changes nothing.
    """

    def __init__(self, knowledge: KnowledgeBase, sentence: str) -> None:
        self._original, self._tutor = knowledge, Tutor(knowledge.program, loader(knowledge))
        self._talk = self._tutor.hear(sentence)
        self.question: Ask | None = None
        self._go_on(None)

    def _go_on(self, answer: str | None) -> None:
        self.question = None
        try:
            self.question = next(self._talk) if answer is None else self._talk.send(answer)
        except StopIteration:
            pass
        except (CaseError, KnowledgeError) as error:
            self._tutor.program, self._tutor.told = self._original.program, []
            raise CaseError(replace(error.problems[0], place=None)) from None

    def answer(self, words: str = "") -> None:
        """One of the options, if there are any. No words take the default. After a refusal the question stands."""
        question = self.question
        if question is None:
            raise CaseError("no question is being asked")
        words = " ".join(words.split()) or question.default
        if not words or (question.options and words not in question.options):
            raise CaseError(Problem("that does not answer the question", hint=suggest(words, question.options)))
        try:
            if question.check:
                question.check(words)
        except SlipError as slip:
            raise CaseError(slip.at()) from None
        self._go_on(words)

    @property
    def told(self) -> list[str]:
        """What has been understood so far, in words."""
        return list(self._tutor.told)

    @property
    def knowledge(self) -> KnowledgeBase:
        """With what has been taught. Nothing is saved."""
        return Revised(self._tutor.program, self._original)

    @property
    def diff(self) -> str:
        return difference(self._original.text, self._tutor.program.source.text, context=2)

    @property
    def effect(self) -> Effect:
        """On the file's own tests."""
        original = self._original
        return Trials(original.program, loader(original), None).effect(original.text, self._tutor.program.source.text)


def meanings(knowledge: KnowledgeBase, name: str, words: str) -> list[str]:
    """The values that an answer which was not understood may mean, the nearest first."""
    return nearest_values(knowledge.program.attribute(name), words)


def remember(knowledge: KnowledgeBase, name: str | Attribute, words: str, value: str) -> KnowledgeBase:
    """With the words as a synonym of the value. Nothing is saved."""
    program = knowledge.program
    try:
        text = remembering(program, program.attribute(name) if isinstance(name, str) else name, words, value)
    except SlipError as slip:
        raise CaseError(slip.at()) from None
    return Revised(loader(knowledge)(replace(program.source, text=text)), knowledge)
