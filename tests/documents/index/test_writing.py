import json
import os
import random
import shutil
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from rulewright.api.documents import Collection, open_collection
from rulewright.api.indexing import index_documents
from rulewright.documents.errors import DocumentError
from rulewright.documents.index import build_index, collection, open_index, writing
from rulewright.documents.reading import Document
from rulewright.text.passage import Passage
from rulewright.text.words import stems
from tests.support.corpora import collection_of, ids, random_text

FORMAT_1 = Path(__file__).parent / "format_1"


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


def test_postings_hold_what_a_passage_sees(tmp_path):
    chance = random.Random(0)
    documents = [Document(str(at), random_text(chance), random_text(chance, 2)) for at in range(60)]
    index = build_index(documents, tmp_path / "index")
    assert list(index) == documents
    counts = index.counts.toarray()
    for number, document in enumerate(documents):
        expected = Counter(stems(document.whole))
        assert {stem: n for stem, n in zip(index.vocabulary, counts[number], strict=True) if n} == expected
        assert [index.vocabulary[term] for term in index.tokens(number) if term >= 0] == stems(document.whole)
        for stem in expected:
            found, places = index.positions(stem)
            assert set(places[found == number]) == Passage(document.whole).starts((stem,))
    assert index.form("dog") == "dogs"


def test_any_history_of_changes_gives_the_fresh_index(tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules["rulewright.documents.index.writing"], "SEGMENT_SIZE", 900)
    chance, held, most = random.Random(1), {}, 0
    for _ in range(10):
        with writing(tmp_path / "index") as writer:
            for id_ in map(str, chance.sample(range(50), chance.randint(1, 25))):
                if id_ in held and chance.random() < 0.4:
                    writer.remove(held.pop(id_).id)
                else:
                    held[id_] = Document(id_, random_text(chance))
                    writer.put(held[id_])
        index = open_index(tmp_path / "index")
        assert {document.id: document for document in index} == held
        most = max(most, len(index.segments))
    monkeypatch.undo()
    fresh = build_index(index, tmp_path / "fresh")
    assert most > 2
    assert any(segment.removed for segment in index.segments)
    assert (index.vocabulary, index.frequencies.tolist()) == (fresh.vocabulary, fresh.frequencies.tolist())
    assert (index.counts != fresh.counts).nnz == 0
    for model in ("spread", "bm25", "cosine", "pnorm"):
        for query in ("boy dogs ball", "boy with ball not café"):
            ours, theirs = (Collection(own).search(query, model).scores for own in (index, fresh))
            assert ours.any()
            assert np.allclose(ours, theirs)
    assert names_in(tmp_path / "index" / "segments") == sorted(index.manifest.segments)


def test_only_what_is_new_is_written_and_segments_stay_few(tmp_path):
    folder = collection_of(tmp_path, *["a long report about pumps"] * 200).index.folder
    for number in range(16):
        index = index_documents([Document(f"new {number}", "valve")], folder).index
        assert "000001" in index.manifest.segments
        assert len(index.segments) <= 5
    again = index_documents([Document("new 3", "valve")], folder)
    assert (again.report.unchanged, again.index.manifest) == (["new 3"], index.manifest)


def test_the_same_documents_give_the_same_bytes(tmp_path):
    documents = [Document(str(at), random_text(random.Random(at))) for at in range(40)]
    first, second = (build_index(documents, tmp_path / name).folder / "segments" / "000001" for name in "ab")
    assert first.read_bytes() == second.read_bytes()


KILLED = """
import os, shutil, sys
from rulewright.api.indexing import index_documents
from rulewright.documents.reading import Document
steps = 0
def watch(event, arguments):
    global steps
    if event in ("open", "os.rename", "os.remove") and sys.argv[1] in str(arguments[0]) and steps >= 0:
        own, steps = steps, -1
        shutil.copytree(sys.argv[1], f"{sys.argv[2]}/{own}")
        steps = own + 1
sys.addaudithook(watch)
index_documents([Document("2", "new valve"), Document("3", "new pump")], sys.argv[1], remove=["1"])
steps = -1
from rulewright.documents.index import writing
with writing(sys.argv[1]) as writer:
    writer.put(Document("4", "never"))
    writer._flush()
    os.kill(os.getpid(), 9)
"""


@pytest.mark.skipif(os.name != "posix", reason="uses SIGKILL")
def test_a_kill_at_any_step_leaves_a_whole_index(tmp_path):
    """The folder is copied before each operation on a file, which is what a kill there would leave."""
    folder, states = collection_of(tmp_path, "old pump", "old valve").index.folder, tmp_path / "states"
    states.mkdir()
    assert subprocess.run([sys.executable, "-c", KILLED, folder, states]).returncode == -9
    seen = set()
    for state in (*states.iterdir(), folder):
        seen.add(tuple(document.text for document in open_index(state)))
        index = index_documents([], state, remove=["2"]).index
        assert names_in(state / "segments") == sorted(index.manifest.segments)
        assert "never" not in index.vocabulary
    assert seen == {("old pump", "old valve"), ("new valve", "new pump")}


def test_a_second_writer_waits_and_nothing_is_lost(tmp_path):
    folder, waiting = tmp_path / "index", threading.Event()
    second = threading.Thread(target=lambda: index_documents([Document("b", "two")], folder, waiting=waiting.set))
    with writing(folder) as writer:
        writer.put(Document("a", "one"))
        second.start()
        assert waiting.wait(60)
    second.join()
    assert sorted(open_index(folder).ids) == ["a", "b"]


def test_a_reader_outlives_its_segments_and_follows_a_writer_that_overtakes_it(tmp_path, monkeypatch):
    before = collection_of(tmp_path, "old pump")
    collection_of(tmp_path, "new valve")
    assert ids(before.search("pump")) == ["1"]
    manifests = [before.index.manifest]
    read = collection.read_manifest
    monkeypatch.setattr(collection, "read_manifest", lambda folder: manifests.pop() if manifests else read(folder))
    assert open_index(before.index.folder).document(0).text == "new valve"


def test_format_1_can_be_searched_and_extended(tmp_path):
    old = open_collection(shutil.copytree(FORMAT_1, tmp_path / "index"))
    assert [document.id for document in old] == ["a", "c", "d", "e"]
    assert old["a"] == Document(
        "a", "The boy kicked a ball. His dogs barked.\n\nA café opened.", "Play", {"year": "1986"}
    )
    assert ids(old.search('"dog barking" same boy')) == ["a"]
    assert ids(old.search("boy with dog")) == ["e"]
    assert ids(index_documents([Document("f", "Zebras")], tmp_path / "index").search("zebra", "bm25")) == ["f"]


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("index.json", lambda data: json.dumps(json.loads(data) | {"format": 2}).encode(), "has format 2"),
        ("index.json", lambda data: data[:20], "damaged"),
        ("index.json", lambda data: b"[]", "damaged"),
        ("index.json", lambda data: data.replace(b"[]", b"[7]", 1), "damaged"),
        ("segments/000001", lambda data: data[: len(data) // 2], "damaged"),
        ("segments/000001", lambda data: b"", "damaged"),
    ],
)
def test_a_damaged_or_newer_index_is_refused_and_can_be_rebuilt(tmp_path, file, change, message):
    index = collection_of(tmp_path, "pump").index
    index.learned("kept").parent.mkdir()
    index.learned("kept").write_text("mine")
    (index.folder / file).write_bytes(change((index.folder / file).read_bytes()))
    with pytest.raises(DocumentError, match=message):
        open_index(index.folder)
    assert collection_of(tmp_path, "valve", rebuild=True).index.learned("kept").read_text() == "mine"


def test_another_folder_is_left_alone(tmp_path):
    (tmp_path / "index").mkdir()
    (tmp_path / "index" / "index.json").write_text("mine")
    with pytest.raises(DocumentError, match="left alone"):
        collection_of(tmp_path, "pump", rebuild=True)
    assert names_in(tmp_path / "index") == ["index.json"]


def test_the_language_is_chosen_once(tmp_path):
    german = collection_of(tmp_path, "Die Häuser brennen.", language="de")
    assert ids(german.search("Haus")) == ["1"]
    assert collection_of(tmp_path, "Ein Haus.").index.language == "german"
    with pytest.raises(DocumentError, match="--rebuild"):
        collection_of(tmp_path, "houses", language="english")
    assert not collection_of(tmp_path, "houses", language="none", rebuild=True).search("house")
