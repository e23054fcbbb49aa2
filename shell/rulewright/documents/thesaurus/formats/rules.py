"""A thesaurus in the rule language, so that a person can edit it and rules can include it.

Either way, rules ask `about(?document, "concept")`, which holds for all that lies under the concept.

As a tree, the concepts are the values of `about`. A tree has one place for each, so a further parent is a rule.
As facts, every link is an `is_a`, and one rule follows them all. That is for thesauri like MeSH, whose ten thousand
further parents would be too many rules.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from rulewright.documents.thesaurus.drafts import Draft, tidy
from rulewright.documents.thesaurus.model import Link, Thesaurus, ThesaurusError, grouped
from rulewright.errors import Problem, SlipError, Source, counted, harmless, listing, nearest, suggest
from rulewright.knowledge import types as t
from rulewright.knowledge.literals import check_type, constant
from rulewright.language import syntax as s
from rulewright.language.nesting import DEEPEST_NESTING
from rulewright.language.parser import parse
from rulewright.language.printer import render_statement
from rulewright.language.spelling import fold, quote

ABOUT = "about"
LAYOUTS = ("tree", "facts")
MOST_FURTHER_PARENTS = 1000

_MOST_MISTAKES = 10
_TITLE = "# Thesaurus: "
"""A comment, since a `title` would become that of any file that includes this one."""
_FIELDS = {
    "top": ("concept",),
    "is_a": ("concept", "parent"),
    "link": ("from", "label", "to"),
    "synonym": ("concept", "word"),
    "identifier": ("concept", "code"),
    "definition": ("concept", "words"),
}
_CLIMB = f"rule if {ABOUT}(?d, ?concept) and is_a(?concept, ?parent) then {ABOUT}(?d, ?parent)"
_Owner = s.Relation | s.Input | s.Concluded


def write_rules(thesaurus: Thesaurus, layout: str | None = None) -> str:
    if layout not in (None, *LAYOUTS):
        raise ThesaurusError(Problem(f"the layout cannot be {layout}", hint=suggest(str(layout), LAYOUTS)))
    concepts = thesaurus.concepts.values()
    further = [(c.name, parent) for c in concepts for parent in c.parents[not c.also_top :]]
    branches, depth = _branches(thesaurus)
    if layout == "tree" and depth > DEEPEST_NESTING:
        raise ThesaurusError(f"a tree cannot be {depth} deep, so this thesaurus must be laid out as facts")
    is_tree = layout == "tree" if layout else len(further) <= MOST_FURTHER_PARENTS and depth <= DEEPEST_NESTING
    # In a tree, a word can stand for only one value.
    uses = Counter(fold(word) for c in concepts for word in (c.name, *c.synonyms)) if is_tree else Counter()
    facts: dict[str, list[tuple[str, ...]]] = {
        "top": [] if is_tree else [(name,) for name in thesaurus.tops],
        "is_a": [] if is_tree else [(c.name, parent) for c in concepts for parent in c.parents],
        "link": list(thesaurus.links),
        "synonym": [(c.name, word) for c in concepts for word in c.synonyms if uses[fold(word)] != 1],
        "identifier": [(c.name, c.identifier) for c in concepts if c.identifier],
        "definition": [(c.name, c.definition) for c in concepts if c.definition],
    }
    parts = [[_TITLE + harmless(thesaurus.title)] if thesaurus.title else []]
    if is_tree:
        rules = [f"rule if {ABOUT}(?d, {quote(name)}) then {ABOUT}(?d, {quote(parent)})" for name, parent in further]
        parts.append([f"relation {ABOUT}(document: symbol, concept: {{", *_tree(thesaurus, branches, uses), "    })"])
        parts.append(["# Concepts with more than one parent.", *rules] if rules else [])
    else:
        parts.append([f"relation {ABOUT}(document: symbol, concept: symbol)", *[_CLIMB] * bool(facts["is_a"])])
    parts += [_facts(relation, rows) for relation, rows in facts.items() if rows]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _branches(thesaurus: Thesaurus) -> tuple[dict[str, list[str]], int]:
    """Each concept's children in the tree, where a concept stands under its first parent, and how deep that is."""
    branches = grouped((c.parents[0], c.name) for c in thesaurus.concepts.values() if not c.is_top)
    level, depth = thesaurus.tops, 0
    while level:
        level, depth = [child for name in level for child in branches.get(name, ())], depth + 1
    return branches, depth


def _tree(thesaurus: Thesaurus, branches: dict[str, list[str]], uses: Counter[str]) -> Iterator[str]:
    """One concept to a line, so that the difference between two editions can be read."""

    def lines(names: list[str], indent: str) -> Iterator[str]:
        for name in names:
            own = [quote(word) for word in thesaurus.concepts[name].synonyms if uses[fold(word)] == 1]
            head = indent + quote(name) + (f" also {' or '.join(own)}" if own else "")
            comma = "," * (name != names[-1])
            if name in branches:
                yield from (f"{head} {{", *lines(branches[name], indent + "  "), f"{indent}}}{comma}")
            else:
                yield head + comma

    return lines(thesaurus.tops, " " * 6)


def _facts(relation: str, rows: list[tuple[str, ...]]) -> list[str]:
    fields = ", ".join(f"{field}: symbol" for field in _FIELDS[relation])
    return [f"relation {relation}({fields})", *(f"fact {relation}({', '.join(map(quote, row))})" for row in rows)]


def read_rules(text: str, draft: Draft) -> None:
    """Only the thesaurus is checked, which is far quicker than checking a knowledge base."""
    source = Source(draft.file, text)
    statements = parse(source)
    if text.startswith(_TITLE):
        draft.title = text.partition("\n")[0].removeprefix(_TITLE)
    trees = _trees(statements)
    if len(trees) > 1:
        names = listing(owner for owner, _ in trees)
        raise draft.error(f"has several value trees: {names}", "put the thesaurus in a file of its own, and include it")
    owner = trees[0][0] if trees else ABOUT
    try:
        concept = _add_tree(trees[0][1], draft) if trees else _add_symbols(statements, draft)
    except SlipError as slip:
        raise ThesaurusError(slip.within(source)) from None
    others, problems = 0, list[Problem]()
    for statement in statements:
        try:
            others += len(problems) < _MOST_MISTAKES and not _add_statement(statement, fold(owner), concept, draft)
        except SlipError as slip:
            problems.append(slip.within(source, statement.span))
    if problems:
        raise ThesaurusError(*problems)
    if others:
        draft.notes.append(f"Read the concepts of {owner}, and passed over {counted(others, 'other statement')}.")


def _trees(statements: tuple[s.Statement, ...]) -> list[tuple[str, s.ChoiceType]]:
    """That of `about`, or else any value tree, each with the name that it is declared under."""
    owners = [statement for statement in statements if isinstance(statement, _Owner)]
    about = [owner for owner in owners if fold(owner.name.text) == ABOUT]
    return [
        (owner.name.text, part.type)
        for owner in about or owners
        for part in (owner.fields[-1:] if isinstance(owner, s.Relation) else [owner])
        if isinstance(part.type, s.ChoiceType) and (about or any(choice.children for choice in part.type.choices))
    ]


def _add_tree(tree: s.ChoiceType, draft: Draft) -> Callable[[s.Node], str]:
    """Gives what finds the concept that a word stands for."""
    choice = t.choice_of(check_type(tree))
    assert choice is not None
    synonyms = grouped((choice.values[code], word) for word, code in choice.synonyms)
    for name, parent in zip(choice.values, choice.parents or [None] * len(choice.values), strict=True):
        draft.add(name, name, synonyms.get(name, ()))
        if parent is None:
            draft.tops.add(name)
        else:
            draft.place(name, choice.values[parent])
    return lambda node: choice.show(constant(node, choice, "the thesaurus"))


def _add_symbols(statements: tuple[s.Statement, ...], draft: Draft) -> Callable[[s.Node], str]:
    """A concept must be a top or have a parent, so that a misspelt one is noticed."""
    for statement in statements:
        match statement:
            case s.Fact(s.Call(name, (s.Text(word) | s.Name(word), *_))) if fold(name.text) in ("top", "is_a"):
                if not word.strip():
                    raise SlipError("a concept cannot be blank", "", statement.span)
                draft.add(word, word)
    if not draft.concepts:
        raise draft.error("has no value tree", f"declare relation {ABOUT}(document: symbol, concept: {{a {{b, c}}}})")

    def concept(node: s.Node) -> str:
        if (word := constant(node, t.SYMBOL, "a concept")) not in draft.concepts:
            close = nearest(word, draft.concepts, 0.8)
            hint = f"did you mean {close}?" if close else "state that it is a top, or give it a parent"
            raise SlipError(f"there is no concept {quote(word)}", hint, node.span)
        return str(word)

    return concept


def _add_statement(statement: s.Statement, owner: str, concept: Callable[[s.Node], str], draft: Draft) -> bool:
    """Whether it is part of the thesaurus."""
    match statement:
        case s.Fact(s.Call(name, values)) if fields := _FIELDS.get(relation := fold(name.text)):
            if len(values) != len(fields) or not all(isinstance(value, s.Word) for value in values):
                raise SlipError(f"{relation} takes these values, in order: {listing(fields)}")
            _add_fact(relation, concept(values[0]), values[1:], concept, draft)
        case s.Rule(
            condition=s.Call(premise, (s.Variable(one), s.Text() | s.Name() as child)),
            conclusions=(s.Conclusion(s.Call(result, (s.Variable(other), s.Text() | s.Name() as parent))),),
        ) if one == other and fold(premise.text) == fold(result.text) == owner:
            draft.place(concept(child), concept(parent))
        case s.Rule():
            return render_statement(statement).split() == _CLIMB.split()
        case s.Title(text):
            draft.title = text
        case s.Relation(name) | s.Input(name) | s.Concluded(name):
            return fold(name.text) in (owner, *_FIELDS)
        case _:
            return False
    return True


def _add_fact(
    relation: str, key: str, values: tuple[s.Node, ...], concept: Callable[[s.Node], str], draft: Draft
) -> None:
    if relation == "top":
        draft.tops.add(key)
    elif relation == "is_a":
        draft.place(key, concept(values[0]))
    elif not (words := tidy(constant(values[0], t.TEXT, "this"))):
        raise SlipError("this cannot be blank", "", values[0].span)
    elif relation == "link":
        draft.links.append(Link(key, words, concept(values[1])))
    else:
        known = draft.concepts[key]
        change: dict[str, Any] = {"synonyms": (*known.synonyms, words)} if relation == "synonym" else {relation: words}
        draft.concepts[key] = known._replace(**change)
