"""The protocol's requests, each answered by one of the language services."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from rulewright.authoring.services import mentions, renaming
from rulewright.authoring.services.completion import MOST_OFFERED, complete
from rulewright.authoring.services.document import Document, common_ends
from rulewright.authoring.services.highlighting import Role, highlight
from rulewright.authoring.services.hover import hover
from rulewright.authoring.services.outline import SECTION, outline
from rulewright.authoring.services.project import Project
from rulewright.errors import KnowledgeError, RulewrightError, Source, Span
from rulewright.language.formatter import format_source
from rulewright.lsp.server import Server

_F = TypeVar("_F", bound=Callable[..., Any])
_Item, _Symbol = types.CompletionItemKind, types.SymbolKind

_TOKEN_TYPES = {
    Role.KEYWORD: "keyword", Role.ATTRIBUTE: "variable", Role.DECLARATION: "variable", Role.VALUE: "enumMember",
    Role.RULE: "function", Role.RELATION: "struct", Role.FIELD: "property", Role.TYPE: "type",
    Role.VARIABLE: "parameter", Role.NUMBER: "number", Role.TEXT: "string", Role.OPERATOR: "operator",
    Role.COMMENT: "comment",
}  # fmt: skip
_LEGEND = list(dict.fromkeys(_TOKEN_TYPES.values()))
_ITEM_KINDS = {
    Role.KEYWORD: _Item.Keyword, Role.VALUE: _Item.EnumMember, Role.RULE: _Item.Method, Role.RELATION: _Item.Function,
    Role.FIELD: _Item.Field, Role.TYPE: _Item.TypeParameter,
}  # fmt: skip
_SYMBOL_KINDS = {
    SECTION: _Symbol.Namespace, "input": _Symbol.Field, "let": _Symbol.Constant, "rule": _Symbol.Function,
    "table": _Symbol.Array, "relation": _Symbol.Struct, "fact": _Symbol.Object, "test": _Symbol.Event,
    "include": _Symbol.File, "title": _Symbol.String,
}  # fmt: skip

_handlers: list[tuple[str, Any, Callable[..., Any]]] = []


def serve() -> int:
    """Until the editor leaves. Gives the exit status."""
    server = Server()
    for method, options, handler in _handlers:
        server.feature(method, options)(handler)
    try:
        # pygls closes the stream that it is given, and standard output has yet to be flushed on the way out.
        server.start_io(stdout=os.fdopen(sys.stdout.fileno(), "wb", closefd=False))
    finally:
        server.background.close()
    return 0 if server.protocol._shutdown else 1


def _on(method: str, options: Any = None) -> Callable[[_F], _F]:
    def register(handler: _F) -> _F:
        _handlers.append((method, options, handler))
        return handler

    return register


def _opened(ls: Server, uri: str) -> Document:
    if uri not in ls.documents:
        raise _refusal(RulewrightError(f"{uri} is not open"))
    return ls.documents[uri]


def _cursor(ls: Server, params: Any) -> tuple[Project, Document, int]:
    document = _opened(ls, params.text_document.uri)
    return ls.project(params.text_document.uri), document, ls.positions.offset(document, params.position)


def _location(ls: Server, document: Document, span: Span) -> types.Location:
    return types.Location(ls.uri_of(document), ls.positions.range(document, span))


def _refusal(error: RulewrightError) -> JsonRpcException:
    problem = error.problems[0]
    words = "; ".join(filter(None, (problem.message, problem.hint))) + (f" ({problem.place})" if problem.place else "")
    return JsonRpcException(words, types.LSPErrorCodes.RequestFailed.value)


@_on(types.TEXT_DOCUMENT_DID_OPEN)
def opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.hold(params.text_document.uri)
    ls.look_around()


@_on(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.hold(params.text_document.uri)


@_on(types.TEXT_DOCUMENT_DID_SAVE)
@_on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def written(ls: Server, params: object) -> None:
    ls.look_around()


@_on(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.release(params.text_document.uri)


@_on(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["[", "?"]))
def completion(ls: Server, params: types.CompletionParams) -> types.CompletionList:
    project, document, offset = _cursor(ls, params)
    span, offers = complete(project.declarations, document, offset)
    where, typed = ls.positions.range(document, span), document.text[span[0] : offset]
    items = [
        types.CompletionItem(
            offer.text.strip(),
            kind=_ITEM_KINDS.get(offer.role, _Item.Variable),
            detail=offer.detail or None,
            sort_text=f"{at:03}",
            # The editor filters again, and knows neither quotes nor which spellings are the same.
            filter_text=offer.text if offer.text.casefold().startswith(typed.casefold()) else typed + offer.name,
            text_edit=types.TextEdit(where, offer.text),
        )
        for at, offer in enumerate(offers)
    ]
    return types.CompletionList(len(items) >= MOST_OFFERED or bool(typed), items)


@_on(types.TEXT_DOCUMENT_HOVER)
def described(ls: Server, params: types.HoverParams) -> types.Hover | None:
    project, document, offset = _cursor(ls, params)
    found = hover(project, document, offset)
    if found is None or not (found.code or found.words):
        return None
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", found.code))])
    words = re.sub(r"[\\`*_\[\]<>!#&|~:$]", r"\\\g<0>", found.words)
    markdown = f"{fence}kb\n{found.code}\n{fence}\n\n" * bool(found.code) + words
    content = types.MarkupContent(types.MarkupKind.Markdown, markdown.strip())
    return types.Hover(content, ls.positions.range(document, found.span))


@_on(types.TEXT_DOCUMENT_DEFINITION)
def definition(ls: Server, params: types.DefinitionParams) -> types.Location | None:
    found = mentions.definition(*_cursor(ls, params))
    return _location(ls, *found) if found else None


@_on(types.TEXT_DOCUMENT_REFERENCES)
def references(ls: Server, params: types.ReferenceParams) -> list[types.Location]:
    project, document, offset = _cursor(ls, params)
    mention = mentions.mention_at(project, document, offset)
    found = mentions.references(project, mention.symbols[0]) if mention and mention.symbols else []
    is_wanted = params.context.include_declaration
    return [_location(ls, own.document, own.span) for own in found if is_wanted or not own.slot.is_new]


@_on(types.TEXT_DOCUMENT_PREPARE_RENAME)
def renamable(ls: Server, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    mention = mentions.mention_at(*_cursor(ls, params))
    if mention is None or not mention.symbols:
        return None
    return types.PrepareRenamePlaceholder(ls.positions.range(mention.document, mention.span), mention.symbols[0].name)


@_on(types.TEXT_DOCUMENT_RENAME)
def rename(ls: Server, params: types.RenameParams) -> types.WorkspaceEdit:
    try:
        done = renaming.rename(*_cursor(ls, params), params.new_name)
    except renaming.RenameError as error:
        raise _refusal(error) from None
    if done.notes:
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Info, " ".join(done.notes)))
    return types.WorkspaceEdit({
        ls.uri_of(document): [types.TextEdit(ls.positions.range(document, span), text) for span, text in own]
        for document, own in done.changes.items()
    })  # fmt: skip


@_on(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def symbols(ls: Server, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    document, top = _opened(ls, params.text_document.uri), list[types.DocumentSymbol]()
    level, section = top, None
    for kind, name, span, name_span in outline(document):
        whole, own = ls.positions.range(document, span), ls.positions.range(document, name_span)
        symbol = types.DocumentSymbol(name, _SYMBOL_KINDS.get(kind, _Symbol.Variable), whole, own, kind)
        if kind == SECTION:
            top.append(section := symbol)
            section.detail, section.children = None, (level := [])
        else:
            level.append(symbol)
            if section:
                section.range = types.Range(section.range.start, whole.end)
    return top


@_on(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(_LEGEND, ["declaration"]))
def semantic_tokens(ls: Server, params: types.SemanticTokensParams) -> types.SemanticTokens:
    document, units = _opened(ls, params.text_document.uri), ls.positions.units
    is_attribute = ls.project(params.text_document.uri).declarations.is_attribute
    data, last_row = list[int](), 0
    for row, (line, text) in enumerate(zip(document.lines, document.rows, strict=True)):
        last_start = 0
        for start, end, role in highlight(line, text, is_attribute):
            if role in _TOKEN_TYPES:
                kind, is_declared = _LEGEND.index(_TOKEN_TYPES[role]), int(role is Role.DECLARATION)
                data += (row - last_row, units(text[last_start:start]), units(text[start:end]), kind, is_declared)
                last_row, last_start = row, start
    return types.SemanticTokens(data)


@_on(types.TEXT_DOCUMENT_FORMATTING)
def formatting(ls: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    """Text that does not parse is left alone, and its diagnostics say why."""
    document = _opened(ls, params.text_document.uri)
    old, mark = document.text, "\ufeff" * document.text.startswith("\ufeff")
    try:
        new = mark + format_source(Source(document.source.name, old.removeprefix(mark)))
    except KnowledgeError:
        return None
    if new == old:
        return []
    head, tail = common_ends(old, new)
    is_crlf = "\r\n" in ls.workspace.get_text_document(params.text_document.uri).source
    text = new[head : len(new) - tail].replace("\n", "\r\n" if is_crlf else "\n")
    return [types.TextEdit(ls.positions.range(document, (head, len(old) - tail)), text)]
