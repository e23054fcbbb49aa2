"""Teaching by sentences, after NanoKLAUS and MEDIKAS, with Reeker's way with a sentence that is not understood."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any, TypeVar

from rulewright.analysis.examples import literal, word
from rulewright.authoring.correcting.amending import Draft
from rulewright.authoring.editing.patches import patched
from rulewright.authoring.teaching.sentences import (
    KIND,
    SYNONYM,
    Grammar,
    Sentence,
    inverse_of,
    noun,
    relation_name,
    singulars,
    spoken,
)
from rulewright.authoring.teaching.vocabulary import Declared, declarations, likeness
from rulewright.critic.formulas import Loader
from rulewright.errors import CaseError, Problem, SlipError, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Field, Relation
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.language.spelling import fold, is_bare
from rulewright.learners.operators import Operator, tests_in
from rulewright.learners.refine.changes import Change, title, varied

_T = TypeVar("_T")
_MOST_OFFERED, _MOST_RULES_ASKED, _LONGEST = 30, 6, 300
_FORMS = 'say "a studio is a flat", "a wheel is part of a car" or "employed means salaried"'


@dataclass(frozen=True)
class Ask:
    """A question of the shell's. If it has options, the answer is one of them."""

    text: str
    options: tuple[str, ...] = ()
    default: str = ""
    check: Callable[[str], Any] | None = None
    """Raises a SlipError for an answer that will not do."""


Talk = Generator[Ask, str, _T]


def _choose(text: str, options: dict[str, _T]) -> Talk[_T]:
    return options[(yield Ask(text, tuple(options)))]


def _whether(text: str) -> Talk[bool]:
    return (yield from _choose(text, {"no": False, "yes": True}))


def _named(words: str) -> str:
    """As a declared value is usually written, if that loses nothing."""
    return fold(words) if is_bare(fold(words)) and not any(map(str.isupper, words[1:])) else words


def _said(sentence: Sentence) -> str:
    return f"{sentence.subject} {spoken(sentence.link)} {sentence.object}"


class Tutor:
    """Takes in one sentence. `program` is the file as it stands, and `told` says what has been understood."""

    def __init__(self, program: Program, load: Loader) -> None:
        self.program, self._load = program, load
        self.told: list[str] = []

    def _write(self, text: str) -> None:
        self.program = self._load(replace(self.program.source, text=text))

    def _append(self, *statements: s.Statement) -> None:
        for statement in statements:
            self._write(patched(self.program.source.text, [Draft(self.program).appended(statement)]))

    def hear(self, said: str) -> Talk[None]:
        if len(said) > _LONGEST:
            raise CaseError(Problem(f"a sentence may have at most {_LONGEST} characters", hint=_FORMS))
        sentence = Grammar(self.program).understood(said) or (yield from self._clarified(said))
        if not (sentence.subject and sentence.object):
            raise CaseError(Problem("a sentence must be about two things", hint=_FORMS))
        if sentence.link == SYNONYM:
            yield from self._synonym(sentence.subject, sentence.object)
        elif sentence.link != KIND:
            yield from self._fact(self.program.relation(sentence.link), sentence.subject, sentence.object)
        elif not Grammar(self.program).is_kind(sentence.object) and (
            relation := self.program.relation_names.get(sentence.object)
        ):
            yield from self._fact(relation, sentence.subject)
        else:
            yield from self._kind(sentence.subject, sentence.object)

    # ---- A sentence that is not understood

    def _clarified(self, said: str) -> Talk[Sentence]:
        grammar = Grammar(self.program)
        if (parts := grammar.split(said)) is None:
            raise CaseError(Problem("I do not understand that", hint=_FORMS))
        subject, link, object_ = parts
        known = grammar.nearest(*parts)
        options = {
            _said(each) if each else f'"{link}" is a new relation': each for each in (*known[:_MOST_OFFERED], None)
        }
        meant = (yield from _choose(f'I do not know "{link}". Which do you mean?', options)) if known[1:] else None
        if meant is None:
            meant = Sentence(subject, (yield from self._new_relation(subject, link, object_)), object_)
        if Grammar(self.program).understood(f"{subject} {link} {object_}") != meant:
            slots = ("?x", "?y") if meant.subject == subject else ("?y", "?x")
            phrase = s.Phrase(f"?x {link} ?y", _said(Sentence(slots[0], meant.link, slots[1])))
            self._append(phrase)
            self.told.append(f'From now on, "{phrase.words}" means "{phrase.meaning}".')
        return meant

    # ---- Kinds

    def _having(self, words: str) -> list[tuple[Declared, int | None]]:
        """Where the words are a value, or with None the name of what has values."""
        for source, form in product(self.program.sources, singulars(words)):
            codes = ((each, each.find(form)) for each in declarations(self.program, source))
            if found := [(each, code) for each, code in codes if code is not None or fold(each.name) == fold(form)]:
                if source is not self.program.source:
                    raise CaseError(Problem(f"{form} is declared in {source.name}", hint="open that file to teach it"))
                return found
        return []

    def _which(self, words: str, found: Sequence[tuple[Declared, int | None]]) -> Talk[list[int]]:
        """Places in `_having`, which stay the same as the text changes."""
        if len(found) == 1:
            return [0]
        options = {"in all of them": list(range(len(found)))}
        options |= {f"only in {_where(each)}": [at] for at, (each, _) in enumerate(found)}
        return (
            yield from _choose(f"{words} is known in {listing(_where(each) for each, _ in found)}. Where?", options)
        )

    def _kind(self, new: str, kind: str, asked: tuple[str, ...] = ()) -> Talk[None]:
        if fold(kind) in (fold(new), *asked):
            raise CaseError(f"{kind} cannot be a kind of itself")
        if not self._having(kind) and not (yield from self._introduced(new, kind, asked)):
            return
        names = []
        for at in (yield from self._which(kind, self._having(kind))):
            declared, parent = self._having(kind)[at]
            if (yield from self._placed(new, declared, parent)) and not isinstance(declared.statement, s.Relation):
                names.append(declared.name)
        for name in names if not asked else ():
            yield from self._consequences(name, _named(new))

    def _introduced(self, new: str, kind: str, asked: tuple[str, ...]) -> Talk[bool]:
        """Finds out what an unknown kind is. False if that has placed the new value as well."""
        values = dict.fromkeys(value for each in declarations(self.program) for value in each.choice.values)
        close = sorted((each for each in values if likeness(kind, each) > 0.7), key=lambda each: -likeness(kind, each))
        options = {f"another word for {each}": each for each in close[:2]}
        options |= {"a kind of something else": KIND} if values else {}
        choice = yield from _choose(f"What is {kind}?", options | {"something new to ask about": ""})
        if choice == KIND:
            above = noun((yield Ask(f"What is {kind} a kind of?")))
            yield from self._kind(kind, above, (*asked, fold(new)))
        elif choice:
            yield from self._synonym(kind, choice)
        else:
            question = yield Ask(f"How should I ask for {kind}?", default=f"Which {kind}?")
            self._append(s.Input(s.Name(_named(kind)), s.ChoiceType((s.Choice(word(_named(new))),)), question))
            self.told.append(f"{_named(kind)} is a new input, and {_named(new)} is one of its values.")
        return bool(choice)

    def _placed(self, new: str, declared: Declared, parent: int | None) -> Talk[bool]:
        """True if the value is new."""
        choice, code, place = declared.choice, declared.find(new), None
        kind = declared.name if parent is None else choice.values[parent]
        if code is not None and (parent is None or parent in choice.ancestors(code)):
            self.told.append(f"I know already that {choice.values[code]} is a kind of {kind}.")
            return False
        if code is not None and parent in choice.under([code]):
            raise CaseError(
                f"{kind} is {'a kind of ' * (parent != code)}{choice.values[code]}, so that would go round in a circle"
            )
        if choice.ordered and parent is not None:
            hint = f'say "{new} is a {declared.name}" to put it among them, or "{new} means {kind}"'
            raise CaseError(Problem(f"the values of {declared.name} are in order, so none can have kinds", hint=hint))
        if choice.ordered:
            places = {f"just below {value}": at for at, value in enumerate(choice.values)}
            place = yield from _choose(f"Where does {new} come?", places | {f"above {choice.values[-1]}": len(places)})
        if (
            code is not None
            and (above := next(choice.ancestors(code), None)) is not None
            and not (yield from _whether(f"So far {new} is a kind of {choice.values[above]}. Should it move?"))
        ):
            return False
        node = s.Choice(word(_named(new))) if code is None else declared.written(code)
        self._write(declared.with_value(self.program.source.text, node, parent, place))
        kinds = [] if parent is None else [choice.values[each] for each in (parent, *choice.ancestors(parent))]
        also = f"Whatever is {node.value.text} is also {' and '.join(kinds)}, in {_where(declared)}."
        self.told.append(also if kinds else f"{node.value.text} is now a value of {_where(declared)}.")
        return code is None

    def _consequences(self, name: str, value: str) -> Talk[None]:
        """A rule that lists the new value's siblings may have been meant for it too."""
        passed = 0
        for _ in range(_MOST_RULES_ASKED):
            if (found := next(islice(self._listing_siblings(name, value), passed, None), None)) is None:
                return
            question, change = found
            patches = Draft(self.program).patches(change)
            if patches and (yield from _whether(question)):
                self._write(patched(self.program.source.text, patches))
                self.told.append(f"{change.words}.")
            else:
                passed += 1

    def _listing_siblings(self, name: str, value: str) -> Iterator[tuple[str, Change]]:
        program = self.program
        attribute = program.attribute(name)
        choice = t.choice_of(attribute.type)
        assert choice is not None
        code, parents = choice.read(value, name), choice.parents or (None,) * len(choice.values)
        siblings = {fold(each) for each, parent in zip(choice.values, parents, strict=True) if parent == parents[code]}
        for rule in program.rules:
            for test in tests_in(program, rule.condition):
                words = (fold(item.text) for item in test.items if isinstance(item, s.Word))
                if getattr(test.operand, "attribute", None) == attribute.index and not siblings.isdisjoint(words):
                    for variant in test.variants([code]):
                        if variant.operator is Operator.ADD_VALUE:
                            yield (
                                f"In {title(rule)}, does {value} belong in {render(test.node)}?",
                                varied(rule, variant),
                            )

    def _synonym(self, new: str, known: str) -> Talk[None]:
        def values(words: str) -> list[tuple[Declared, int]]:
            return [(each, code) for each, code in self._having(words) if code is not None]

        if not values(known):
            new, known = known, new
        if not values(known):
            raise CaseError(Problem(f"neither {known} nor {new} is a declared value", hint=_FORMS))
        for at in (yield from self._which(known, values(known))):
            declared, code = values(known)[at]
            if declared.find(new) != code:
                self._write(declared.with_synonym(self.program.source.text, code, new))
            self.told.append(f'"{new}" is another word for {declared.choice.values[code]}, in {_where(declared)}.')

    # ---- Relations

    def _new_relation(self, subject: str, link: str, object_: str) -> Talk[str]:
        name = relation_name(link)
        role = name.removesuffix("_of")

        def is_free(words: str) -> None:
            own = relation_name(words)
            if not own or self.program.names.get(own) or self.program.relation_names.get(own):
                raise SlipError(f"{own or words} is {'taken' if own else 'no name'}", "say it in other words")

        try:
            is_free(link)
        except SlipError as slip:
            raise CaseError(slip.at()) from None
        question = f"If {subject} {link} {object_}, what do you say the other way round: {object_} ... {subject}?"
        back = yield Ask(
            question, default=("has " if role != name else "inverse of ") + role.replace("_", " "), check=is_free
        )
        chains = yield from _whether(f"If A {link} B, and B {link} C, does it follow that A {link} C?")
        symbol, a, b, c = s.PlainType(s.Name("symbol")), *map(s.Variable, "abc")
        forth, inverse = s.Name(name), s.Name(relation_name(back))
        fields = (
            s.Field(s.Name(role if role != name else "first"), symbol),
            s.Field(s.Name("of" if role != name else "second"), symbol),
        )
        self._append(s.Relation(forth, fields), *[s.Relation(inverse, fields[::-1])] * (inverse != forth))
        self._append(s.Rule(s.Name(f"{name}_inverse"), s.Call(forth, (a, b)), (s.Conclusion(s.Call(inverse, (b, a))),)))
        if chains:
            chain = s.And((s.Call(forth, (a, b)), s.Call(forth, (b, c))))
            self._append(s.Rule(s.Name(f"{name}_chain"), chain, (s.Conclusion(s.Call(forth, (a, c))),)))
        remark = "it holds both ways" if inverse == forth else f"{inverse.text} is its inverse"
        self.told.append(f"{name} is a new relation, and {remark}.")
        return name

    def _fact(self, relation: Relation, *things: str) -> Talk[None]:
        if (base := inverse_of(self.program, relation)) is not None:
            relation, things = base, things[::-1]
        try:
            fact = [self._read(field, words) for field, words in zip(relation.fields, things, strict=False)]
        except SlipError as slip:
            raise CaseError(slip.at()) from None
        for field in relation.fields[len(things) :]:
            question = field.question or f"What is the {field.name} of {things[0]}?"
            fact.append(self._read(field, (yield Ask(question, check=lambda words, own=field: self._read(own, words)))))  # type: ignore[misc]
        if any(own.name == relation.name and known == tuple(fact) for own, known in self.program.facts):
            self.told.append(f"I know {relation.spell(tuple(fact))} already.")
            return
        shown = zip(relation.fields, relation.show(tuple(fact)), strict=True)
        words = tuple(
            word(each)
            if field.type == t.SYMBOL and each and not self.program.names.get(each)
            else literal(field.type, each)
            for field, each in shown
        )
        was_asked = relation in self.program.unfed and relation.question is None
        self._append(s.Fact(s.Call(s.Name(relation.name), words)))
        self.told.append(f"{relation.spell(tuple(fact))} is now a fact.")
        for other in self.program.relation_names.exact.values():
            if (base := inverse_of(self.program, other)) and base.name == relation.name:
                self.told.append(f"So {_said(Sentence(things[1], other.name, things[0]))}.")
        if was_asked and not any("new relation" in each for each in self.told):
            self.told.append(f"A consultation will no longer ask for {relation.name}, since the file has facts of it.")

    def _read(self, field: Field, words: str) -> Any:
        """A symbol is compared exactly, so it takes the spelling that the file's facts have for it."""
        if words == "?":
            return None
        if field.type != t.SYMBOL:
            return field.type.read(words, field.name)
        known = (each for _, fact in self.program.facts for each in fact if isinstance(each, str))
        return next((each for each in known if fold(each) == fold(words)), _named(words))


def _where(declared: Declared) -> str:
    statement = declared.statement
    return f"the {declared.name} of {statement.name.text}" if isinstance(statement, s.Relation) else declared.name
