import math

import pytest
from scipy import stats

from rulewright.api.documents import measure
from rulewright.documents.errors import DocumentError
from rulewright.documents.measures import agreement, concordance, spearman
from rulewright.documents.runs import read_judgements, read_run, with_escaped_ids, write_run


def test_90_relevant_of_150_retrieved():
    run, judgements = {"q": {str(at): 200.0 - at for at in range(150)}}, {"q": {str(at): 1 for at in range(60, 240)}}
    assert measure(run, judgements, "precision", "recall") == pytest.approx({"precision": 0.6, "recall": 0.5})


def test_ranks_count_and_a_query_without_answers_scores_0():
    run, judgements = (
        {"1": {"a": 3.0, "b": 2.0, "c": 1.0}},
        {"1": {"a": 1, "b": 0, "c": 2}, "2": {"a": 1}, "3": {"a": 0}},
    )
    gain = (1 + 2 / 2) / (2 + 1 / math.log2(3))
    expected = {"map": (1 + 2 / 3) / 4, "nDCG@10": gain / 2, "p@2": 0.25}
    assert measure(run, judgements, *expected) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["MAPS", "P@0", "P@x", "P", "os.system('x')"])
def test_an_unknown_measure(name):
    with pytest.raises(DocumentError, match="there is no measure"):
        measure({"1": {"a": 1.0}}, {"1": {"a": 1}}, name)


def test_spearman_with_ties():
    assert spearman([1, 2, 2, 4], [1, 3, 2, 4]).value == pytest.approx(4.5 / math.sqrt(4.5 * 5))


def test_concordance_with_ties_is_friedmans_statistic_rescaled():
    scores = [[1, 2, 2, 4, 5], [2, 1, 3, 3, 3], [1, 3, 2, 5, 4]]
    friedman = stats.friedmanchisquare(*zip(*scores, strict=True))
    assert concordance(scores) == pytest.approx((friedman.statistic / (3 * 4), friedman.pvalue))


def test_agreement_of_runs():
    first, second = {"1": {"a": 2.0, "b": 1.0}, "2": {"a": 1.0}}, {"1": {"b": 5.0}, "2": {"a": 1.0}}
    assert agreement([first, second]) == {"spearman": {"1": pytest.approx(-1)}, "concordance": {"1": 0}}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("qrels", "1 0 my%20file 1\r\n1 0 28 1\r\n"),
        ("qrels.tsv", "query-id\tcorpus-id\tscore\n1\tmy file\t1\n1\t28\t1\n\n"),
        ("qrels.csv", '\ufeffQuery;Document\n1;"my file"\n1;28\n;\n'),
        ("qrels.csv", "score,note,doc_id,qid\n1,x,my file,1\n1,y,28,1\n"),
        ("x.rel", "  01  my%20file\t0\t0.000000\n  01  0028\t0\t0.000000\n"),
    ],
)
def test_judgements(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert with_escaped_ids(read_judgements(tmp_path / name)) == {"1": {"my%20file": 1, "28": 1}}


def test_a_run_keeps_any_id_and_replaces_only_a_run(tmp_path):
    run, path = {"q 1": {"my file.txt": 2.5, "100%20": 1.0}}, tmp_path / "run"
    write_run(path, {"0": {"a": 1.0}}, "bm25")
    write_run(path, run, "bm25")
    assert read_run(path) == {"q%201": {"my%20file.txt": 2.5, "100%20": 1.0}}
    (tmp_path / "qrels.tsv").write_text("q 1\tmy file.txt\t1\nq 1\t100%20\t1\n")
    for ranking in (run, path):
        assert measure(ranking, tmp_path / "qrels.tsv", "recall") == {"recall": 1}
    path.write_text("1 Q0 a 1 high other\n")
    with pytest.raises(DocumentError, match="left alone"):
        write_run(path, run, "bm25")
    with pytest.raises(DocumentError, match="run:1: the score high is not a number"):
        read_run(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [("query\tgrade\n1\t1\n", "not clear which column"), ("query\tdocument\tgrade\n", "no judgements")],
)
def test_headings_are_never_taken_for_judgements(tmp_path, text, message):
    (tmp_path / "qrels.tsv").write_text(text)
    with pytest.raises(DocumentError, match=message):
        read_judgements(tmp_path / "qrels.tsv")
