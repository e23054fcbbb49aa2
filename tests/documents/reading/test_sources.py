import gzip

import pytest

from rulewright.api.indexing import index_documents
from rulewright.documents.errors import DocumentError
from rulewright.documents.reading import Document, folders
from rulewright.documents.reading.markup import read_html, read_markdown
from rulewright.documents.reading.pdf import read_pdf
from rulewright.documents.reading.queries import read_queries
from rulewright.documents.reading.rows import Roles
from rulewright.documents.reading.sources import Reader
from rulewright.errors import RulewrightError
from tests.support.corpora import pdf_of


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def test_html_keeps_what_a_reader_sees():
    page = """<title>A  &amp; B</title><meta name=Author content="Works"><style>p {}</style><h1>Head</h1>
    <p>un<b>broken</b>\n\nline<br>next<!-- no --><script>no()</script><table><tr><td>a<td>b<tr><td>c</table>end"""
    assert read_html("x", page) == Document(
        "x", "Head\n\nunbroken line\nnext\n\na b\n\nc\n\nend", "A & B", {"author": "Works"}
    )
    assert read_html("x", "<div>" * 3000 + "deep").text == "deep"


def test_markdown_loses_its_markup_and_gives_its_front_matter():
    text = "---\nyear: 1986\ntags: [a, 'b']  \nby:\n  - x\n  - y\n---\n"
    text += "# The *pump*\n\nSee [the seal](http://x/hidden).\n\n- one\n- two"
    fields = {"year": "1986", "tags": "a; b", "by": "x; y"}
    assert read_markdown("x", text) == Document("x", "The pump\n\nSee the seal.\n\none\n\ntwo", "The pump", fields)
    assert read_markdown("x", "---\nJust a rule above.\n\n---\n").text == "Just a rule above."


def test_pdf_joins_broken_words_and_finds_paragraphs():
    lines = [
        "The bearing at the drive end of the pump was vibra-",
        "ting badly, and so it was taken out and looked",
        "at.",
        "Next.",
    ]
    document = read_pdf("x", pdf_of(lines, "Report"))
    assert (document.title, document.fields) == ("Report", {"pages": "1"})
    assert [" ".join(part.split()) for part in document.text.split("\n\n")] == [
        "The bearing at the drive end of the pump was vibrating badly, and so it was taken out and looked at.",
        "Next.",
    ]


def test_a_folder_lists_what_it_cannot_read(tmp_path):
    good = {
        "a.txt": "Caf\xe9 cr\xe8me\r\n\r\nTwo".encode("cp1252"),
        "b.TXT": "Café crème\n\nTwo".encode("utf-16"),
        "sub/c.html": "<meta charset=koi8-r><p>Насос".encode("koi8-r"),
        "sub/d.pdf": pdf_of(["Pump."]),
    }
    bad = {"e.pdf": b"%PDF-1.4 cut", "f.pdf": pdf_of([]), "g.txt": b"\0\1\2\xff", "h.docx": b"PK", "i.csv": "a,b"}
    folder = write(tmp_path / "docs", good | bad | {".git/x.txt": "hidden"})
    index_documents(folder, folder / "index")
    collection = index_documents(folder, folder / "index")
    assert [document.text for document in collection] == ["Café crème\n\nTwo"] * 2 + ["Насос", "Pump."]
    assert collection["sub/d.pdf"].fields == {"format": "pdf", "folder": "sub", "pages": "1"}
    assert sorted(problem.place.file for problem in collection.report.unread) == [str(folder / name) for name in bad]


def test_a_folder_is_followed_and_other_sources_stay(tmp_path, monkeypatch):
    docs = write(tmp_path / "docs", {"a.txt": "one", "b.txt": "two", "c.txt": "three", "d.txt": "four"})
    other, index = write(tmp_path / "other", {"z.txt": "last"}), tmp_path / "index"
    index_documents([docs, other], index)
    write(docs, {"a.txt": "changed", "d.txt": b"\0\xff", "e.txt": "five"}).joinpath("b.txt").unlink()
    parsed, parse = [], folders._parsed
    monkeypatch.setattr(folders, "_parsed", lambda id_, *rest: parsed.append(id_) or parse(id_, *rest))
    collection = index_documents(docs, index)
    done = collection.report
    assert (done.added, done.changed, done.removed, done.unchanged) == (["e.txt"], ["a.txt"], ["b.txt"], ["c.txt"])
    assert parsed == ["a.txt", "d.txt", "e.txt"]
    assert (collection["d.txt"].text, collection["z.txt"].text) == ("four", "last")
    assert index_documents(docs, index, only=True).report.removed == ["z.txt"]


def test_one_source_does_not_overwrite_another_unasked(tmp_path):
    first, second = (write(tmp_path / name, {"notes.txt": name}) for name in ("first", "second"))
    index = index_documents(first, tmp_path / "index").index.folder
    with pytest.raises(DocumentError, match="--replace"):
        index_documents(second, index)
    with pytest.raises(DocumentError, match=r"has the id notes\.txt too"):
        index_documents([first, second], index)
    assert index_documents(second, index, replace=True)["notes.txt"].text == "second"
    assert index_documents(second.rename(tmp_path / "moved"), index).report.unchanged == ["notes.txt"]


def test_an_emptied_source_does_not_empty_the_index(tmp_path):
    docs = write(tmp_path / "docs", {"a.txt": "one"})
    index_documents(docs, tmp_path / "index")
    (docs / "a.txt").unlink()
    with pytest.raises(DocumentError, match="no documents here"):
        index_documents(docs, tmp_path / "index")
    assert len(index_documents([], tmp_path / "index", remove=["a.txt"])) == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.jsonl",
            '{"_id": "007", "title": "Pump", "text": "It leaks.\\n\\nBadly.", "metadata": {"author": "Works"}}',
        ),
        ("a.csv", 'ID;Title;What happened;author\r\n007;Pump;"It leaks.\r\n\r\nBadly.";Works\r\n'),
    ],
)
def test_a_row_is_a_document(tmp_path, name, content):
    found = list(Reader().documents(write(tmp_path, {name: content}) / name))
    assert found == [Document("007", "It leaks.\n\nBadly.", "Pump", {"author": "Works"})]


def test_columns_can_be_named():
    found = Reader(roles=Roles("b", "c")).documents({"a": ["x"], "b": ["y"], "c": [7]})
    assert list(found) == [Document("7", "y", "", {"a": "x"})]


def test_smart_records(tmp_path):
    text = ".I 001\r\n.T \r\nA pump\r\n.A\r\nOne\r\n.A\r\nTwo\r\n"
    text += ".W\r\n  It\r\nleaks.\r\n   Badly.\r\n.X\r\n1 5 1\r\n.I 2\r\n.W\r\nDry."
    found = list(Reader().documents(write(tmp_path, {"x.all": text}) / "x.all"))
    assert found == [Document("1", "It\nleaks.\n\nBadly.", "A pump", {"author": "One; Two"}), Document("2", "Dry.")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,a\n1,b\n", r"a\.csv:3: the id 1 is used twice"),
        ("a.csv", "id,text\n1,a\n,b\n", r"a\.csv:3: id is blank"),
        ("a.csv", "x,y\none,two\n", "--text-column"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', r"a\.jsonl:\d.*not JSON"),
        ("a.all", ".I 1\n.W\na\n.I 1\n.W\nb", r"a\.all:4: the id 1 is used twice"),
        ("a.docx", b"PK\x03\x04", "is not a kind of file"),
    ],
)
def test_mistakes_are_placed(tmp_path, name, content, message):
    with pytest.raises(RulewrightError, match=message):
        list(Reader().documents(write(tmp_path, {name: content}) / name))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "hot pump\r\n\r\nwet, cold seal\r\n"),
        ("q.tsv", "1\thot pump\n2\twet, cold seal\n"),
        ("q.tsv", "id\tquery\n1\thot pump\n2\twet, cold seal\n"),
        ("q.tsv", '# Exported\n"1"\t"hot pump"\n"2"\t"wet, cold seal"\n'),
        ("q.csv", 'query\nhot pump\n"wet, cold seal"\n'),
        ("q.jsonl", '{"_id": 1, "text": "hot pump"}\n{"_id": 2, "text": "wet, cold seal"}'),
        ("q.qry", ".I 1\n.W\nhot pump\n.I 2\n.W\nwet, cold seal\n"),
    ],
)
def test_queries(tmp_path, name, content):
    assert read_queries(write(tmp_path, {name: content}) / name) == {"1": "hot pump", "2": "wet, cold seal"}


@pytest.mark.parametrize("content", ["My queries\n1\tpump\n", "hot pump\t1\n", "1\tpump\tchecked\n", "1;pump\n"])
def test_queries_that_could_be_misread_are_refused(tmp_path, content):
    with pytest.raises(DocumentError, match=r"q\.tsv:1: this line is not an id, a tab and a query"):
        read_queries(write(tmp_path, {"q.tsv": content}) / "q.tsv")


def test_boolean_queries_of_smart(tmp_path):
    text = "#default_ct = 3;\n#q7= #and ('a', #or('b',\n 'c-d'), #not (#or ('e', 'f')));\n#endcoll;"
    assert read_queries(write(tmp_path, {"q": text}) / "q") == {
        "7": '( "a" and ( "b" or "c-d" ) and (not ( "e" or "f" ) ) )'
    }


def test_a_boolean_query_is_placed_by_its_line(tmp_path):
    with pytest.raises(DocumentError, match="q:4: the id 1 is used twice\n  the first is on line 2"):
        read_queries(write(tmp_path, {"q": "\n#q1= #or('a',\n'b');\n#q1= 'c';"}) / "q")


def test_html_parts_the_words_of_menus_and_forms():
    page = "<a>Home</a><a>About</a><button>Ok</button><label>Name</label><p><a>pump</a>s"
    assert read_html("x", page).text == "Home About Ok Name\n\npumps"


def test_a_version_is_no_suffix_and_smart_records_are_not_one_text(tmp_path):
    files = {"Apache-2.0": "terms", "run.log": "\x1b[1;32mstarted\x1b[0m", "all.txt": ".I 1\n.W\npump\n"}
    collection = index_documents(write(tmp_path / "in", files), tmp_path / "index")
    assert [(own.id, own.text) for own in collection] == [("Apache-2.0", "terms"), ("run.log", "started")]
    assert [own.message for own in collection.report.unread] == ["holds SMART records"]


def test_a_source_that_has_gone_yields_only_to_itself_moved(tmp_path):
    index, old = tmp_path / "index", write(tmp_path / "old", {"a.txt": "one", "b.txt": "two", "c.txt": "three"})
    index_documents(old, index)
    moved = write(old.rename(tmp_path / "moved"), {"b.txt": "edited"})
    (moved / "c.txt").unlink()
    with pytest.raises(DocumentError, match=r"has a document a\.txt from .*old"):
        index_documents(write(tmp_path / "other", {"a.txt": "unrelated"}), index)
    report = index_documents(moved, index).report
    assert (report.unchanged, report.changed) == (["a.txt"], ["b.txt"])
    assert "which has gone: c.txt" in report.notes[0]
    with pytest.raises(DocumentError, match="is to be removed, but is still here"):
        index_documents(moved, index, remove=["a.txt"])


def test_a_compressed_file_goes_by_what_it_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "LARGEST_FILE", 100)
    files = {"NEWS.gz": b"News", "a.MD.gz": b"*Seal*", "b.csv.gz": b"a,b", "c.tar.gz": b"", "d.txt.gz": b"x" * 101}
    files = {name: gzip.compress(data) for name, data in files.items()} | {"e.gz": gzip.compress(b"cut")[:-9]}
    collection = index_documents(write(tmp_path / "in", files), tmp_path / "index")
    assert [(own.id, own.text) for own in collection] == [("NEWS.gz", "News"), ("a.MD.gz", "Seal")]
    reasons = ("is a table", "is not named", "unpacks to more", "is compressed, and damaged")
    assert all(own.message.startswith(start) for own, start in zip(collection.report.unread, reasons, strict=True))


def test_nesting_has_a_limit_but_length_has_none(tmp_path):
    files = {"a.html": "<div>" * 200_000, "b.md": ">" * 20_000, "c.html": "<div>x</div>" * 10_001}
    collection = index_documents(write(tmp_path / "in", files), tmp_path / "index")
    assert collection.index.ids == ["c.html"]
    assert {own.message for own in collection.report.unread} == {"has blocks nested deeper than the limit of 10,000"}


def test_the_documents_of_a_folder_that_cannot_be_entered_stay(tmp_path):
    docs = write(tmp_path / "docs", {"a.txt": "one", "sub/deep/b.txt": "two"})
    index_documents(docs, tmp_path / "index")
    (docs / "sub").symlink_to((docs / "sub").rename(tmp_path / "elsewhere"))
    collection = index_documents(docs, tmp_path / "index")
    assert (len(collection.report.unread), collection["sub/deep/b.txt"].text) == (1, "two")
