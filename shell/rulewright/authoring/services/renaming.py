"""Gives something another name wherever it is mentioned, and makes sure that the rules mean what they did."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

from rulewright.authoring.services.declarations import Symbol
from rulewright.authoring.services.document import Document
from rulewright.authoring.services.equivalence import are_equivalent
from rulewright.authoring.services.highlighting import Role
from rulewright.authoring.services.mentions import Mention, mention_at, references
from rulewright.authoring.services.project import Project
from rulewright.errors import KnowledgeError, Problem, RulewrightError, SlipError, Span
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.spelling import fold, is_bare, is_label, quote, unquote


class RenameError(RulewrightError):
    """Something cannot be given that name."""


class Replacement(NamedTuple):
    span: Span
    text: str


@dataclass(frozen=True)
class Renaming:
    changes: dict[Document, list[Replacement]]
    """In the order of the text."""
    notes: tuple[str, ...]
    """What else the author may have to see to."""

    def text(self, document: Document) -> str:
        pieces, done = list[str](), 0
        for (start, end), new in self.changes.get(document, ()):
            pieces += (document.text[done:start], new)
            done = end
        return "".join(pieces) + document.text[done:]


def renamable(project: Project, document: Document, offset: int) -> Mention:
    mention = mention_at(project, document, offset)
    if mention is None or not mention.symbols:
        hint = "put the cursor on an attribute, a declared value, a rule, a relation, a field or a variable"
        raise RenameError(Problem("there is nothing to rename here", hint=hint))
    return mention


def rename(project: Project, document: Document, offset: int, new: str) -> Renaming:
    """Other knowledge bases nearby that include the declaration are changed with it."""
    symbol = renamable(project, document, offset).symbols[0]
    name = _meant(new, symbol)
    projects, mentions = _reach(project, symbol)
    programs = list(map(_loaded, projects))
    # Quotes tell a value from an attribute or a keyword of the same name, and are used only if that takes them.
    for is_quoted in (False, True):
        renaming = Renaming(_changes(mentions, name, is_quoted), _notes(symbol, programs))
        refusal = next(filter(None, map(_refusal, projects, programs, [renaming] * len(projects))), None)
        if refusal is None:
            return renaming
        if not is_quoted:
            reason = refusal
        if _is_taken(projects, mentions, name):
            break
    raise RenameError(Problem(f"{symbol.name} cannot be called {name}: {reason.message}", reason.place))


def _meant(typed: str, symbol: Symbol) -> str:
    name = normalize("NFC", typed).strip()
    if symbol.role is Role.VARIABLE:
        name = name.removeprefix("?")
    elif len(name) > 1 and name[0] == name[-1] and name[0] in '"`':
        try:
            name = unquote(name)
        except SlipError as slip:
            raise RenameError(slip.at()) from None
    if not name.strip():
        raise RenameError("a name cannot be blank")
    if symbol.role is Role.VARIABLE and (name[0].isdigit() or not is_bare(f"x{name}")):
        raise RenameError(Problem("a variable's name is one word", hint="use letters, digits and _"))
    return name


def _reach(project: Project, symbol: Symbol) -> tuple[list[Project], list[Mention]]:
    """The knowledge bases that the change touches, and the mentions in all of them."""
    library, projects = project.library, {project.root: project}
    mentions = {(own.document, own.span): own for own in references(project, symbol)}
    followed: set[tuple[Document, Document, Span]] = set()
    while fresh := [
        (root, own)
        for document in dict.fromkeys(document for document, _ in mentions)
        for root in dict.fromkeys([*library.includers(document), *[project.root] * (document in project.documents)])
        for own in mentions.values()
        if own.document is document and own.slot.is_new and (root, document, own.span) not in followed
    ]:
        for root, declared in fresh:
            other = projects.setdefault(root, library.project(root))
            followed.add((root, declared.document, declared.span))
            if declared.symbols[0] is not symbol or other is not project:
                same = renamable(other, declared.document, declared.span[0]).symbols[0]
                mentions |= {(own.document, own.span): own for own in references(other, same)}
    # A file that only uses the name may be included by others too, which must still load.
    for document in {document for document, _ in mentions}:
        projects |= {root: library.project(root) for root in library.includers(document) if root not in projects}
    return list(projects.values()), list(mentions.values())


def _loaded(project: Project) -> Program:
    try:
        return project.snapshot.load()
    except KnowledgeError as error:
        first = error.problems[0]
        raise RenameError(Problem(f"put this right before renaming: {first.message}", first.place)) from None


def _changes(mentions: Iterable[Mention], name: str, is_quoted: bool) -> dict[Document, list[Replacement]]:
    changes: dict[Document, list[Replacement]] = {}
    for mention in sorted(mentions, key=lambda own: own.span):
        if not _is_synonym(mention):
            replacement = Replacement(mention.span, _spelt(mention, name, is_quoted))
            changes.setdefault(mention.document, []).append(replacement)
    return changes


def _is_synonym(mention: Mention) -> bool:
    word, declared = mention.slot.word, mention.symbols[0].node
    others = declared.synonyms if isinstance(declared, s.Choice) else ()
    return isinstance(word, s.Word) and any(fold(other.text) == fold(word.text) for other in others)


def _spelt(mention: Mention, name: str, is_quoted: bool) -> str:
    symbol, word = mention.symbols[0], mention.slot.word
    if symbol.role is Role.VARIABLE:
        return f"?{name}"
    if symbol.kind == "table" and isinstance(word, s.Name) and fold(word.text) != fold(symbol.name):
        name += word.text[word.text.lower().rindex("_row_") :]
    return spelt(name, symbol.role, mention.slot.is_label, is_quoted)


def spelt(name: str, role: Role, in_brackets: bool, is_quoted: bool = False) -> str:
    """A name or a value as it must be written."""
    if not is_quoted and name != "_" and (is_label(name) if in_brackets else is_bare(name)):
        return name
    return quote(name, '"' if role is Role.VALUE else "`")


def _is_taken(projects: Iterable[Project], mentions: Iterable[Mention], name: str) -> bool:
    """Quotes would let two spellings of one word stand side by side, which nobody asked for."""
    declared = [own.symbols[0] for own in mentions if own.slot.is_new]
    rivals = [member for own in declared if own.owner for member in own.owner.members]
    for names in (project.declarations for project in projects):
        every = (*names.attributes, *names.relations, *names.rules)
        rivals += (own for own in every if declared and own.role is declared[0].role)
    return any(fold(own.name) == fold(name) != fold(declared[0].name) for own in rivals)


def _refusal(project: Project, before: Program, renaming: Renaming) -> Problem | None:
    texts = {document.source.name: renaming.text(document) for document in renaming.changes}
    try:
        after = project.snapshot.with_texts(texts).load()
    except KnowledgeError as error:
        return error.problems[0]
    return None if are_equivalent(before, after) else Problem("that would change what the rules mean")


def _notes(symbol: Symbol, programs: Iterable[Program]) -> tuple[str, ...]:
    notes = []
    if symbol.kind in ("input", "goal", "topic", "value", "relation", "field"):
        notes.append(f"Tables and programs that say {symbol.name} need the new name too.")
    if any(program.origins for program in programs):
        notes.append("A learned rule that this changes now counts as edited by hand.")
    return tuple(notes)
