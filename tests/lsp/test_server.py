"""One real server, driven over its standard input and output by pygls's client."""

import asyncio
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

from tests.support.workbench import private_folders

RULES = """\
input job: {salaried, none}
goal risk: {low, high} default high
rule steady if [job = salaried] then risk = low
"""


class Editor:
    def __init__(self, runner):
        self.run, self.client = runner.run, LanguageClient("test", "1")
        self.diagnostics, self._versions, self._news = {}, {}, asyncio.Event()

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.diagnostics[params.uri] = list(params.diagnostics)
            self._news.set()

        self.client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: None)
        self.run(self.client.start_io(sys.executable, "-m", "rulewright", "lsp", "--stdio"))
        self.capabilities = self.ask("initialize", types.InitializeParams(types.ClientCapabilities())).capabilities
        self.client.initialized(types.InitializedParams())

    def ask(self, method, params):
        async def answer():
            return await asyncio.wait_for(self.client.protocol.send_request_async(method, params), 60)

        return self.run(answer())

    def write(self, path, text):
        uri = path.as_uri()
        version = self._versions[uri] = self._versions.get(uri, 0) + 1
        if version == 1:
            opened = types.TextDocumentItem(uri, "rulewright", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(opened))
        else:
            change = types.TextDocumentContentChangeWholeDocument(text)
            named = types.VersionedTextDocumentIdentifier(version=version, uri=uri)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(named, [change]))
        return types.TextDocumentIdentifier(uri)

    def close_all(self):
        while self._versions:
            closed = types.TextDocumentIdentifier(self._versions.popitem()[0])
            self.client.text_document_did_close(types.DidCloseTextDocumentParams(closed))

    def problems(self, path, condition):
        async def seen():
            while (found := self.diagnostics.get(path.as_uri())) is None or not condition(found):
                self._news.clear()
                await self._news.wait()
            return found

        return self.run(asyncio.wait_for(seen(), 60))


@pytest.fixture(scope="module")
def server():
    with private_folders(), asyncio.Runner() as runner:
        editor = Editor(runner)
        try:
            yield editor
        finally:
            editor.ask("shutdown", None)
            editor.client.exit(None)
            editor.run(editor.client.stop())
    assert editor.client._server.returncode == 0


@pytest.fixture
def editor(server):
    yield server
    server.close_all()


def corners(range_):
    return range_.start.line, range_.start.character, range_.end.line, range_.end.character


def applied(text, edits):
    """As an editor does it, in UTF-16."""
    lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]
    data = b"".join(lines)
    for edit in sorted(edits, key=lambda edit: corners(edit.range), reverse=True):
        start, end = (sum(map(len, lines[: at.line])) + 2 * at.character for at in (edit.range.start, edit.range.end))
        data = data[:start] + edit.new_text.encode("utf-16-le") + data[end:]
    return data.decode("utf-16-le")


def test_mistakes_warnings_and_failed_tests_come_and_go(editor, tmp_path):
    file = tmp_path / "rules.kb"
    editor.write(file, RULES + 'test "😀" given job = salaryed refused')
    [mistake] = editor.problems(file, bool)
    assert (corners(mistake.range), mistake.severity) == ((3, 22, 3, 30), types.DiagnosticSeverity.Error)
    assert mistake.message == 'job has no value "salaryed"\ndid you mean salaried?'

    editor.write(file, RULES + 'rule if [job = none] [job = salaried] then risk = low\ntest "t" expect risk = low')
    found = editor.problems(file, lambda found: {"test", "contradiction"} <= {own.code for own in found})
    assert {own.code: own.range.start.line for own in found} == {"contradiction": 3, "test": 4}
    assert {own.severity for own in found} == {types.DiagnosticSeverity.Warning}

    editor.write(file, RULES)
    editor.problems(file, lambda found: not found)


def test_an_included_file_is_checked_as_part_of_its_whole_and_as_it_is_typed(editor, tmp_path):
    main, part = tmp_path / "main.kb", tmp_path / "part.kb"
    main.write_text('include "part.kb"\n' + RULES + "let broke = idle")
    part.write_text("let idle = [job = none]")
    editor.write(part, "let lazy = [job = none]")
    assert 'no attribute "idle"' in editor.problems(main, bool)[0].message
    assert editor.diagnostics[part.as_uri()] == []
    editor.close_all()
    editor.problems(main, lambda found: not found)


def test_completion_hover_definition_references_and_symbols(editor, tmp_path):
    text = "\ufeff" + (RULES + '# ---- More\ntest "😀" given job = sa').replace("\n", "\r\n")
    file, use = editor.write(tmp_path / "rules.kb", text), types.Position(2, 17)
    [item] = editor.ask("textDocument/completion", types.CompletionParams(file, types.Position(4, 24))).items
    assert applied(text, [item.text_edit]).endswith("given job = salaried")
    assert (
        "input job: {salaried, none}" in editor.ask("textDocument/hover", types.HoverParams(file, use)).contents.value
    )
    assert corners(editor.ask("textDocument/definition", types.DefinitionParams(file, use)).range) == (0, 7, 0, 10)
    uses = editor.ask("textDocument/references", types.ReferenceParams(types.ReferenceContext(False), file, use))
    assert [corners(own.range) for own in uses] == [(2, 16, 2, 19), (4, 16, 4, 19)]
    symbols = editor.ask("textDocument/documentSymbol", types.DocumentSymbolParams(file))
    assert [own.name for own in (*symbols, *symbols[-1].children)] == ["job", "risk", "steady", "More", "😀"]
    assert editor.ask("textDocument/hover", types.HoverParams(file, types.Position(99, 99))) is None


def test_semantic_tokens_count_in_utf16(editor, tmp_path):
    file = editor.write(tmp_path / "rules.kb", 'test "😀" given a = b\r\n  # c')
    data = editor.ask("textDocument/semanticTokens/full", types.SemanticTokensParams(file)).data
    legend = editor.capabilities.semantic_tokens_provider.legend.token_types
    assert [(*data[at : at + 3], legend[data[at + 3]]) for at in range(0, len(data), 5)] == [
        (0, 0, 4, "keyword"), (0, 5, 4, "string"), (0, 5, 5, "keyword"), (0, 6, 1, "variable"), (0, 2, 1, "operator"),
        (0, 2, 1, "enumMember"), (1, 2, 3, "comment"),
    ]  # fmt: skip


def test_rename_reaches_a_file_that_is_not_open(editor, tmp_path):
    part, saved = tmp_path / "part.kb", 'title "cafe\u0301 😀" input job: {salaried, none}\r\n'
    part.write_bytes(saved.encode("utf-8-sig"))
    text = 'include "part.kb"\r\ntest "😀" given JOB = none refused let x = 1\r\n'
    file, at = editor.write(tmp_path / "main.kb", text), types.Position(1, 17)
    assert editor.ask("textDocument/prepareRename", types.PrepareRenameParams(file, at)).placeholder == "job"
    changes = editor.ask("textDocument/rename", types.RenameParams(file, at, "day job")).changes
    assert applied(text, changes[file.uri]) == text.replace("JOB", "`day job`")
    assert applied(saved, changes[part.as_uri()]) == saved.replace("job", "`day job`")
    with pytest.raises(JsonRpcException, match="declared twice"):
        editor.ask("textDocument/rename", types.RenameParams(file, at, "x"))


def test_formatting_keeps_the_line_ends_and_leaves_broken_text(editor, tmp_path):
    def formatted(text):
        params = types.DocumentFormattingParams(editor.write(tmp_path / "a.kb", text), types.FormattingOptions(2, True))
        return applied(text, editor.ask("textDocument/formatting", params) or ())

    assert formatted("\ufeffINPUT a:date # 😀\r\ninput  b : date") == ("\ufeffinput a: date  # 😀\r\ninput b: date\r\n")
    assert formatted("input  a:\r\n") == "input  a:\r\n"
