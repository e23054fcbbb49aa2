"""The little English that can be taught in: kinds, synonyms and relations, and the file's own phrases for them."""

from __future__ import annotations

import re
from typing import NamedTuple

from rulewright.authoring.teaching.vocabulary import declarations, likeness
from rulewright.knowledge.phrases import SLOT
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Relation
from rulewright.language import syntax as s
from rulewright.language.spelling import fold

KIND, SYNONYM = "is a", "means"
_NEW = 0.6
"""A link that is less like every known one than this is more likely a new relation."""
_ARTICLES = ("a", "an", "the", "every", "all")
_PREPOSITIONS = ("of", "than", "to", "in", "by", "on", "at", "from", "with", "for")
_BUILT_IN = {
    **dict.fromkeys(("is kind of", "is type of", "is sort of", "are kind of", "are kinds of", "are types of"), KIND),
    **dict.fromkeys(("means", "is another word for", "is another name for", "is short for", "is same as"), SYNONYM),
}


class Sentence(NamedTuple):
    subject: str
    link: str
    """KIND, SYNONYM, or the name of a relation."""
    object: str


def noun(words: str) -> str:
    first, _, rest = words.strip().partition(" ")
    return (rest if rest and first.lower() in _ARTICLES else words).strip(' "')


def singulars(words: str) -> list[str]:
    endings = (("ies", "y"), ("s", ""), ("es", ""))
    return [words, *(words.removesuffix(end) + stem for end, stem in endings if words.endswith(end) and words != end)]


def _bare(words: list[str]) -> str:
    return " ".join(each.lower() for each in words if each.lower() not in _ARTICLES)


def relation_name(link: str) -> str:
    """`part_of` for "is a part of"."""
    return fold(re.sub(r"[^\w ]", "", re.sub(r"^(is|are) ", "", _bare(link.split())))).strip("_")


def spoken(link: str) -> str:
    """A link as it stands between two things."""
    if link in (KIND, SYNONYM):
        return link
    words = link.replace("_", " ").strip() or link
    if words.split()[0] in ("is", "has") or (words.endswith("s") and not words.endswith("ss")):
        return words
    return f"is {words}" if words.split()[-1] in _PREPOSITIONS else f"is {words} of"


class Grammar:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.relations = [each for each in program.relation_names.exact.values() if len(each.fields) > 1]
        self._links = _BUILT_IN | {
            form: each.name
            for each in self.relations
            for form in (_bare(spoken(each.name).split()), fold(each.name).replace("_", " "))
        }
        self._declared = list(declarations(program))

    def understood(self, said: str) -> Sentence | None:
        said = " ".join(said.split()).rstrip(".!")
        for phrase in self._program.phrases:
            if (meant := _rephrased(phrase, said)) and (found := self._parsed(meant)):
                return found
        return self._parsed(said)

    def _parsed(self, said: str) -> Sentence | None:
        words = said.split()
        spans = ((start, start + size) for size in range(6, 0, -1) for start in range(1, len(words) - size))
        for start, end in spans:
            link, subject = _bare(words[start:end]), noun(" ".join(words[:start]))
            link = self._links.get(link) or self._links.get(re.sub("^are ", "is ", link), "")
            if link and words[start].lower() not in _ARTICLES and words[start - 1].lower() not in ("is", "are"):
                return Sentence(subject, link, noun(" ".join(words[end:])))
        if any(each.lower() in (*_PREPOSITIONS, "not", "no") for each in words[1:-1]) and not self._ends_in_kind(said):
            return None
        if found := re.fullmatch(r"(.+?) is (an? .+)", said, re.IGNORECASE):
            return Sentence(noun(found[1]), KIND, noun(found[2]))
        if found := re.fullmatch(r"(.+?) (is|are) (.+)", said, re.IGNORECASE):
            subject = noun(found[1])
            kind = next((each for each in singulars(noun(found[3])) if self.is_kind(each)), None)
            if kind is None and " " not in found[3]:
                kind = singulars(found[3])[:2][-1] if found[2] == "are" else found[3]
            return Sentence(singulars(subject)[:2][-1] if found[2] == "are" else subject, KIND, kind) if kind else None
        return None

    def _ends_in_kind(self, said: str) -> bool:
        return self.is_kind(noun(re.split(r"(?i) (?:is|are) ", said, maxsplit=1)[-1]))

    def is_kind(self, words: str) -> bool:
        """Whether it is a declared value, or the name of something that has values."""
        return any(fold(each.name) == fold(words) or each.find(words) is not None for each in self._declared)

    def split(self, said: str) -> tuple[str, str, str] | None:
        """The two things that a sentence seems to be about, and the words between them."""
        words = said.rstrip(".!").split()
        if len(words) < 3 or any(each.lower() in ("not", "no", "never") or "n't" in each for each in words):
            return None
        known = {fold(each) for _, fact in self._program.facts for each in fact if isinstance(each, str)}

        def is_known(part: list[str]) -> bool:
            return fold(" ".join(part)) in known or self.is_kind(" ".join(part))

        first = int(words[0].lower() in _ARTICLES and words[1] not in ("is", "has"))
        verbs = (at for at in range(first + 1, len(words) - 1) if words[at].lower() in ("is", "are", "has", "have"))
        start = next(verbs, None) or next(
            (at for at in range(len(words) - 2, first, -1) if is_known(words[first:at])), first + 1
        )
        marks = (at + 1 for at in range(len(words) - 2, start - 1, -1) if words[at].lower() in (*_PREPOSITIONS, "as"))
        end = next((at for at in range(start + 1, len(words)) if is_known(words[at:])), None) or next(
            marks, len(words) - 1
        )
        end -= words[end - 1].lower() in _ARTICLES
        link = " ".join(words[start:end])
        return (" ".join(words[first:start]), link, noun(" ".join(words[end:]))) if relation_name(link) else None

    def nearest(self, subject: str, link: str, object_: str) -> list[Sentence | None]:
        """What is known that the sentence may mean, the likeliest first. None stands for something new."""
        scores: dict[Sentence | None, float] = {None: _NEW}
        for pair, penalty in (((subject, object_), 0.0), ((object_, subject), 0.1)):
            for form, known in self._links.items():
                if known not in (KIND, SYNONYM) or self.is_kind(pair[1]):
                    sentence = Sentence(pair[0], known, pair[1])
                    score = max(likeness(_gist(link), _gist(form)), (_NEW + 0.05) * (known == KIND)) - penalty
                    scores[sentence] = max(score, scores.get(sentence, -1.0))
        return sorted(scores, key=lambda sentence: -scores[sentence])


def _gist(link: str) -> str:
    words = relation_name(link).split("_")
    return " ".join([each for each in words if each not in (*_PREPOSITIONS, "as")] or words)


def _rephrased(phrase: s.Phrase, said: str) -> str | None:
    pieces = (re.escape(" ".join(piece.split(" "))) for piece in SLOT.split(phrase.words.rstrip(".!")))
    found = re.fullmatch("(.+?)".join(pieces), said, re.IGNORECASE) if len(SLOT.findall(phrase.words)) <= 3 else None
    if found is None:
        return None
    filled = dict(zip(SLOT.findall(phrase.words), map(noun, found.groups()), strict=True))
    return SLOT.sub(lambda slot: filled[slot[0]], phrase.meaning)


def inverse_of(program: Program, relation: Relation) -> Relation | None:
    """The relation that it is concluded from by one rule, with the two fields changing places."""
    rules = [way.rule.syntax for way in program.derivations.get(relation.index, ()) if way.rule]
    match rules:
        case [s.Rule(_, s.Call(name, (a, b)), (s.Conclusion(s.Call(_, (c, d))),))] if (a, b) == (d, c) and a != b:
            other = program.relation_names.get(name.text)
            return None if other is relation else other
    return None
