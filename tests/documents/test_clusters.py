import pytest

from rulewright.api.document_clusters import Clusters
from rulewright.api.indexing import index_documents
from rulewright.errors import RulewrightError
from tests.support.corpora import collection_of, ids
from tests.support.topical import planted, topic_of, topic_words


@pytest.mark.parametrize("sizes", [[40] * 4, [100, 50, 20, 15, 10], [25] * 12, [6, 6]])
def test_planted_topics_are_recovered_and_described(tmp_path, sizes):
    collection = index_documents(planted(sizes, seed=3), tmp_path / "index")
    clusters = Clusters(collection)
    assert [len(own.documents) for own in clusters.root.children] == sizes
    for own in clusters.root.children:
        (topic,) = {topic_of(id_) for id_ in ids(clusters.members(own, 1000))}
        assert {keyword.word for keyword in own.keywords[:3]} <= set(topic_words(topic))
    for own in clusters:
        assert not own.children or sorted(own.documents) == sorted(n for child in own.children for n in child.documents)


def test_the_topics_of_clusters_sort_new_documents(tmp_path):
    knowledge = Clusters(index_documents(planted([30] * 3), tmp_path / "old"), leaves=3).topics()
    new = index_documents(planted([20] * 3, seed=1), tmp_path / "new")
    found = [{topic_of(id_) for id_ in ids(new.topic(knowledge, name, 15))} for name in knowledge.goals]
    assert sorted(map(list, found)) == [[0], [1], [2]]


def test_the_seed_fixes_the_tree(tmp_path):
    collection = index_documents(planted([30] * 3, share=0.1), tmp_path / "index")
    assert Clusters(collection, seed=5).topics().text == Clusters(collection, seed=5).topics().text


def test_like_documents_stay_together_and_wordless_ones_are_counted(tmp_path):
    clusters = Clusters(collection_of(tmp_path, *["red wing"] * 5, "", "the 42", "unique"))
    assert [(own.number, len(own.documents), own.description) for own in clusters] == [("1", 5, "red, wing")]
    assert clusters.left_out == 3


def test_documents_with_nothing_in_common_are_refused(tmp_path):
    with pytest.raises(RulewrightError, match="nothing to cluster"):
        Clusters(collection_of(tmp_path, "wing", "flap"))
