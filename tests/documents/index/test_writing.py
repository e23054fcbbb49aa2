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
from rulewright.documents.index import collection, inversion, open_index, segments, writing
from rulewright.documents.reading import Document
from rulewright.errors import FileError
from rulewright.text.passage import Passage
from rulewright.text.words import stems
from tests.support.corpora import collection_of, ids, random_text

FORMAT_1 = Path(__file__).parent / "format_1"


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


def test_postings_hold_what_a_passage_sees(tmp_path, monkeypatch):
    """With many batches, and a cache in which chunks must displace one another."""
    monkeypatch.setattr(inversion, "_PARAGRAPHS_AT_ONCE", 7)
    monkeypatch.setattr(inversion, "_LARGEST_CACHE", 16)
    chance = random.Random(0)
    documents = [Document(str(at), random_text(chance), random_text(chance, 2)) for at in range(60)]
    index = index_documents(documents, tmp_path / "index").index
    assert list(index) == documents
    counts, postings = index.counts.toarray(), index.segments[0].postings
    for number, document in enumerate(documents):
        expected = Counter(stems(document.whole))
        assert {stem: n for stem, n in zip(index.vocabulary, counts[number], strict=True) if n} == expected
        tokens, _ = index.tokens(np.array([number]))
        assert [index.vocabulary[term] for term in tokens if term >= 0] == stems(document.whole)
        for stem in expected:
            places = postings.places(stem)
            places = places[postings.documents_at(places) == number] - postings.document_places[number]
            assert set(places) == Passage(document.whole).starts((stem,))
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
    fresh = index_documents(list(index), tmp_path / "fresh").index
    assert most > 2
    assert any(segment.removed for segment in index.segments)
    assert (index.vocabulary, index.frequencies.tolist()) == (fresh.vocabulary, fresh.frequencies.tolist())
    assert (index.counts != fresh.counts).nnz == 0
    some = np.array(chance.sample(range(len(index)), 15))
    assert all(map(np.array_equal, index.tokens(some, 9), fresh.tokens(some, 9)))
    assert np.diff(index.tokens(some, 9)[1]).max() == 9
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
    first, second = (index_documents(documents, tmp_path / name).index.folder / "segments" / "000001" for name in "ab")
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
        ("index.json", lambda data: data.replace(b"[]", b"[-1]", 1), "damaged"),
        ("index.json", lambda data: data.replace(b'"written": 1', b'"written": 0'), "damaged"),
        ("segments/000001", lambda data: b"", "damaged"),
        ("segments/000001", lambda data: data.replace(b"pump", b"pomp", 1), "damaged"),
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


def test_format_1_with_a_checksum_opens():
    assert ids(open_collection(FORMAT_1.with_name("format_1_with_checksum")).search('"dog barking"', "bm25")) == ["a"]


def test_random_damage_is_refused_or_changes_nothing(tmp_path):
    folder = collection_of(tmp_path, "The pump leaks.", "A valve, and a pump.").index.folder
    file, chance = folder / "segments" / "000001", random.Random(0)
    whole, expected, refused = file.read_bytes(), list(open_index(folder)), 0
    for at in chance.sample(range(len(whole)), 300):
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :])
        try:
            opened = open_collection(folder)
        except DocumentError:
            refused += 1
        else:
            assert (list(opened), ids(opened.search("valve with pump", "bm25"))) == (expected, ["2"])
    assert 100 < refused < 300  # The rest fell on padding.


def test_a_large_segment_is_verified_once_and_again_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "_ALWAYS_VERIFIED", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = collection_of(tmp_path, "pump").index.folder
    with monkeypatch.context() as patch:
        patch.delattr(segments, "_checksum")
        assert len(open_index(folder)) == 1
    file = folder / "segments" / "000001"
    file.write_bytes(file.read_bytes().replace(b"pump", b"pomp"))
    os.utime(file, (0, 0))
    with pytest.raises(DocumentError, match="damaged"):
        open_index(folder)


def test_what_a_failed_or_killed_writer_left_goes_before_the_next_needs_the_room(tmp_path, monkeypatch):
    folder = collection_of(tmp_path, "old pump").index.folder
    for name in ("000002", ".1a.rulewright"):
        (folder / "segments" / name).write_text("left")

    def full(*_):
        assert names_in(folder / "segments") == ["000001", "000002"]
        raise FileError("No space left on device")

    monkeypatch.setattr("rulewright.documents.index.folder.write_atomically", full)
    with pytest.raises(FileError, match="No space"):
        collection_of(tmp_path, "new valve")
    assert names_in(folder / "segments") == ["000001"]
    assert open_index(folder).document(0).text == "old pump"


def test_segments_are_kept_while_the_manifest_cannot_be_read(tmp_path):
    folder = collection_of(tmp_path, "old pump").index.folder
    (folder / "index.json").write_text('{"format": 2}')
    with pytest.raises(DocumentError, match="has format 2"):
        collection_of(tmp_path, "new valve")
    assert names_in(folder / "segments") == ["000001"]


def test_a_segment_that_is_half_removed_gives_its_room_back(tmp_path):
    folder = collection_of(tmp_path, "one", "two", "three", "four").index.folder
    assert index_documents([], folder, remove=["1"]).index.manifest.segments == {"000001": [0]}
    index = index_documents([], folder, remove=["2"]).index
    assert (index.manifest.segments, index.ids) == ({"000002": []}, ["3", "4"])
