import pytest

import rulewright
from benchmarks import feedback as benchmark
from rulewright.api.feedback import Feedback, adapt_descriptions
from rulewright.api.indexing import index_documents
from rulewright.errors import RulewrightError
from tests.support.corpora import collection_of, ids
from tests.support.topical import planted, topic_of, topic_words, word

DOCUMENTS = planted([40] * 5)
QUERY = f"{topic_words(0)[12]} {word(40)}"
"""One word of the first topic, and one that any document may have."""


@pytest.fixture
def collection(tmp_path):
    return index_documents(DOCUMENTS, tmp_path / "index")


def judged(collection):
    feedback = Feedback(collection, QUERY)
    seen = ids(feedback.search(model="bm25"))
    feedback.judge([own for own in seen if topic_of(own) == 0], [own for own in seen if topic_of(own)])
    return feedback


def precision(hits, feedback):
    """Among the best twenty that were not judged."""
    return [topic_of(own) for own in ids(hits) if own not in feedback.query.marks][:20].count(0) / 20


@pytest.mark.parametrize("model", ["bm25", "spread"])
def test_weights_gain_on_documents_that_were_not_judged_in_later_searches(collection, tmp_path, model):
    feedback = judged(collection)
    before = precision(collection.search(QUERY, "bm25", 30), feedback)
    feedback.improve()
    again = index_documents(DOCUMENTS[::-1], tmp_path / "index", rebuild=True)
    assert before < 0.7 < 0.95 <= precision(again.search(QUERY.upper() + "?", model, 30), feedback)
    feedback.forget()
    assert precision(collection.search(QUERY, "bm25", 30), feedback) == before


def test_weights_move_towards_the_relevant_and_away_from_the_others(tmp_path):
    collection = collection_of(tmp_path, "jaguar cat", "jaguar car", "cat", "car", "jaguar")
    feedback = Feedback(collection, "jaguar cat car")
    feedback.judge("3", "4")
    feedback.improve()
    assert list(feedback.weights) == ["cat", "jaguar", "car"]
    assert ids(collection.search("jaguar cat car"))[::4] == ["3", "4"]


def test_a_stairs_query_still_chooses_the_documents(tmp_path):
    collection = collection_of(tmp_path, "jaguar cat fur", "jaguar car fur", "cat fur", "jaguar fur", "jaguar")
    feedback = Feedback(collection, "jaguar and not car")
    feedback.judge("1")
    feedback.improve()
    adapt_descriptions(collection, {"q": "jaguar"}, {"q": {"2": 1}})
    assert ids(feedback.search(model="bm25")) == ["1", "4", "5"]


def test_a_persons_weights_outlast_learning(collection):
    feedback = judged(collection)
    feedback.improve()
    path, (first, second, *_) = feedback.query.path, feedback.weights
    text = path.read_text().replace(f"{first} {feedback.weights[first]:.3f}", f"{first} 7")
    path.write_text(f"{text}weight {second} 0\n")
    feedback.judge("0-1")
    feedback.improve()
    assert feedback.weights[first] == 7
    assert second not in feedback.weights


def test_judgements_add_up_and_are_taken_back(collection):
    Feedback(collection, QUERY).judge(["0-1", "0-2"], ["1-1"])
    Feedback(collection, QUERY).judge(irrelevant="0-2", unmark="1-1")
    assert Feedback(collection, QUERY).query.marks == {"0-1": True, "0-2": False}


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda own: own.judge("0-999"), "there is no document 0-999"),
        (lambda own: own.judge("0-1", "0-1"), "in two ways"),
        (Feedback.improve, "no document has been judged"),
        (Feedback.topic, "no document has been judged relevant"),
    ],
)
def test_misuse_is_refused_and_nothing_is_written(collection, misuse, message):
    with pytest.raises(RulewrightError, match=message):
        misuse(Feedback(collection, QUERY))
    assert not collection.index.has_learned


@pytest.mark.parametrize("learner", ["id3", "aq", "auto", "beagle"])
def test_topic_rules_gain_on_documents_that_were_not_judged(collection, learner):
    feedback, options = judged(collection), {"auto": {"effort": 0.05}, "beagle": {"generations": 5}}.get(learner, {})
    knowledge = feedback.topic("first", learner=learner, **options)
    before = precision(collection.search(QUERY, "bm25", 30), feedback)
    assert precision(collection.topic(knowledge, top=30), feedback) >= before + 0.25
    assert not knowledge.is_stale
    assert rulewright.loads(knowledge.text).run({"body": "nothing"})["first"].value is False


@pytest.mark.parametrize("learner", ["id3", "aq"])
def test_the_learner_finds_what_no_single_word_says(tmp_path, learner):
    collection = collection_of(tmp_path, *["wing flutter"] * 6, *["wing paint", "heart flutter"] * 12)
    feedback = Feedback(collection, "flutter")
    feedback.judge(["1", "2", "3", "4", "5", "6"])
    condition = feedback.topic(learner=learner).program.rules[0].syntax.condition
    assert {part.text for part in condition.search.parts} == {"wing", "flutter"}


def test_learning_a_topic_again_keeps_a_persons_work(collection):
    feedback, mine = (
        judged(collection),
        '# Mine.\ninput text: text\ntopic first\nrule own if text has ("x") then first\n',
    )
    once = feedback.topic("first", rulewright.loads(mine))
    assert once.text.startswith(mine)
    assert feedback.topic("first", once).text == once.text
    spans = [once.text[slice(*rule.syntax.span)] for rule in once.program.rules]
    edited = spans[1].replace(" cf 0.", " cf 0.9")
    again = feedback.topic("first", rulewright.loads(once.text.replace(spans[1], edited).replace(spans[2], "")))
    conditions = [rule.syntax.condition for rule in again.program.rules]
    assert edited in again.text
    assert conditions.count(once.program.rules[1].syntax.condition) == 1
    assert once.program.rules[2].syntax.condition not in conditions
    assert len(conditions) == len(spans) - 1
    with pytest.raises(RulewrightError, match="text is not a topic"):
        feedback.topic("text", once)


def test_descriptions_help_queries_that_were_not_judged(tmp_path):
    collection = collection_of(tmp_path, "myocardial infarction", "heart of the city", "attack of the bees", "glue")
    queries = {"a": "heart attack signs", "b": "heart attack treatment", "c": "sudden heart attack", "d": "sudden rain"}
    judgements = {"a": {"1": 1}, "b": {"1": 1}, "c": {"1": 1}, "d": {"1": 0}}
    assert "1" not in ids(collection.search("risk of heart attacks"))
    path = adapt_descriptions(collection, queries, judgements).path
    assert "1" in ids(collection.search("risk of heart attacks"))
    assert ids(collection.search("sudden rain")) == []
    first = path.read_text()
    assert adapt_descriptions(collection, queries, judgements).path.read_text() == first
    path.write_text(first.replace("describe 1 ", "describe 1 coronary "))
    assert ids(collection.search("coronary")) == ["1"]
    assert adapt_descriptions(collection, queries, judgements).path.read_text().count("describe 1 coronary") == 1


@pytest.mark.slow
def test_judging_the_top_ten_gains_a_third_on_med(tables, tmp_path):
    line = next(benchmark.weights(benchmark.read_judged(tables.parent / "text" / "med", tmp_path)))
    assert line.endswith("met"), line
