"""A thesaurus in the rule language, so that a person can edit it and rules can include it.

The concepts are a value tree, which has one place for each. A further parent is a rule, which the performer follows.
What a tree cannot hold is stated in facts.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from rulewright.documents.thesaurus.drafts import Draft, tidy
from rulewright.documents.thesaurus.model import Link, Thesaurus, ThesaurusError, grouped
from rulewright.errors import SlipError, Source, counted, harmless, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.literals import DEEPEST_NESTING, check_type, constant
from rulewright.language import syntax as s
from rulewright.language.parser import parse
from rulewright.language.spelling import fold, quote

ABOUT = "about"
_MOST_MISTAKES = 10
_TITLE = "# Thesaurus: "
"""A comment, since a `title` would become that of any file that includes this one."""
_Owner = s.Relation | s.Input | s.Concluded
_FIELDS = {
    "link": ("from", "label", "to"),
    "synonym": ("concept", "word"),
    "identifier": ("concept", "code"),
    "definition": ("concept", "words"),
}


def write_rules(thesaurus: Thesaurus) -> str:
    concepts = thesaurus.concepts.values()
    uses = Counter(fold(word) for concept in concepts for word in (concept.name, *concept.synonyms))
    further = [
        f"rule if {ABOUT}(?d, {quote(concept.name)}) then {ABOUT}(?d, {quote(parent)})"
        for concept in concepts
        for parent in concept.parents[not concept.also_top :]
    ]
    facts: dict[str, list[tuple[str, ...]]] = {
        "link": list(thesaurus.links),
        "synonym": [(c.name, word) for c in concepts for word in c.synonyms if uses[fold(word)] > 1],
        "identifier": [(c.name, c.identifier) for c in concepts if c.identifier],
        "definition": [(c.name, c.definition) for c in concepts if c.definition],
    }
    parts = [
        [_TITLE + harmless(thesaurus.title)] if thesaurus.title else [],
        [f"relation {ABOUT}(document: symbol, concept: {{", *_tree(thesaurus, uses), "    })"],
        ["# Concepts with more than one parent.", *further] if further else [],
        *(_facts(relation, rows) for relation, rows in facts.items() if rows),
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _tree(thesaurus: Thesaurus, uses: Counter[str]) -> Iterator[str]:
    """One concept to a line, so that the difference between two editions can be read."""

    def branch(names: list[str], depth: int) -> Iterator[str]:
        if depth > DEEPEST_NESTING:
            raise ThesaurusError(f"{names[0]} lies more than {DEEPEST_NESTING} deep, so write SKOS and not rules")
        indent = "  " * (depth + 2)
        for name in names:
            own = [quote(word) for word in thesaurus.concepts[name].synonyms if uses[fold(word)] == 1]
            head = indent + quote(name) + (f" also {' or '.join(own)}" if own else "")
            comma = "," * (name != names[-1])
            if children := [child for child in thesaurus.children[name] if home[child] == name]:
                yield from (f"{head} {{", *branch(children, depth + 1), f"{indent}}}{comma}")
            else:
                yield head + comma

    home = {name: None if concept.is_top else concept.parents[0] for name, concept in thesaurus.concepts.items()}
    return branch(thesaurus.tops, 1)


def _facts(relation: str, rows: list[tuple[str, ...]]) -> list[str]:
    fields = ", ".join(f"{field}: symbol" for field in _FIELDS[relation])
    return [f"relation {relation}({fields})", *(f"fact {relation}({', '.join(map(quote, row))})" for row in rows)]


def read_rules(text: str, draft: Draft) -> None:
    """Only the thesaurus is checked, which is far quicker than checking a knowledge base."""
    source = Source(draft.file, text)
    statements = parse(source)
    if text.startswith(_TITLE):
        draft.title = text.partition("\n")[0].removeprefix(_TITLE)
    owner, tree = _the_tree(statements, draft)
    others, problems = 0, []
    try:
        choice = t.choice_of(check_type(tree))
    except SlipError as slip:
        raise ThesaurusError(slip.within(source)) from None
    assert choice is not None
    _add_tree(choice, draft)
    for statement in statements:
        try:
            others += not _add_statement(statement, owner, choice, draft)
        except SlipError as slip:
            problems.append(slip.within(source, statement.span))
            if len(problems) == _MOST_MISTAKES:
                break
    if problems:
        raise ThesaurusError(*problems)
    if others:
        draft.notes.append(f"Read the tree of {owner.name.text}, and passed over {counted(others, 'other statement')}.")


def _the_tree(statements: tuple[s.Statement, ...], draft: Draft) -> tuple[_Owner, s.ChoiceType]:
    """That of `about`, or else the file's only value tree."""
    declared = [
        (statement, part.type)
        for statement in statements
        if isinstance(statement, _Owner)
        for part in (statement.fields if isinstance(statement, s.Relation) else [statement])
        if isinstance(part.type, s.ChoiceType)
    ]
    trees = [(owner, type_) for owner, type_ in declared if fold(owner.name.text) == ABOUT][-1:] or [
        (owner, type_) for owner, type_ in declared if any(choice.children for choice in type_.choices)
    ]
    if not trees:
        raise draft.error("has no value tree", f"declare relation {ABOUT}(document: symbol, concept: {{a {{b, c}}}})")
    if len(trees) > 1:
        names = listing(owner.name.text for owner, _ in trees)
        raise draft.error(f"has several value trees: {names}", "put the thesaurus in a file of its own, and include it")
    return trees[0]


def _add_tree(choice: t.Choice, draft: Draft) -> None:
    synonyms = grouped((choice.values[code], word) for word, code in choice.synonyms)
    for name, parent in zip(choice.values, choice.parents or [None] * len(choice.values), strict=True):
        draft.add(name, name, synonyms.get(name, ()))
        if parent is None:
            draft.tops.add(name)
        else:
            draft.place(name, choice.values[parent])


def _add_statement(statement: s.Statement, owner: _Owner, choice: t.Choice, draft: Draft) -> bool:
    """Whether it is part of the thesaurus."""

    def concept(node: s.Node) -> str:
        return choice.show(constant(node, choice, "the thesaurus"))

    match statement:
        case s.Rule(
            condition=s.Call(premise, (s.Variable(one), s.Text() | s.Name() as child)),
            conclusions=(s.Conclusion(s.Call(result, (s.Variable(other), s.Text() | s.Name() as parent))),),
        ) if one == other and fold(premise.text) == fold(result.text) == fold(owner.name.text):
            draft.place(concept(child), concept(parent))
        case s.Fact(s.Call(name, values)) if fields := _FIELDS.get(relation := fold(name.text)):
            if len(values) != len(fields) or not all(isinstance(value, s.Word) for value in values):
                raise SlipError(f"{relation} takes these values, in order: {listing(fields)}")
            key, words = concept(values[0]), tidy(constant(values[1], t.TEXT, fields[1]))
            known = draft.concepts[key]
            if relation == "link":
                draft.links.append(Link(key, words, concept(values[2])))
            elif relation == "synonym":
                draft.concepts[key] = known._replace(synonyms=(*known.synonyms, words))
            else:
                draft.concepts[key] = known._replace(**{relation: words})  # type: ignore[arg-type]
        case s.Title(text):
            draft.title = text
        case s.Relation(name):
            return statement is owner or fold(name.text) in _FIELDS
        case _:
            return statement is owner
    return True
