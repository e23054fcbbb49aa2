import numpy as np

from rulewright.documents.feedback.gordon import POPULATION, adapted, match


def test_descriptions_come_to_match_new_relevant_queries_and_not_irrelevant_ones():
    random = np.random.default_rng(0)

    def queries(first):
        """Inquirers of one kind mostly use the same ten of the thirty words."""
        return random.random((12, 30)) < np.where((np.arange(30) - first) // 10 == 0, 0.7, 0.05)

    before = random.random((POPULATION, 30)) < 0.4
    after = adapted(before, queries(0), queries(10), random)
    relevant, irrelevant = queries(0), queries(10)
    assert match(after, relevant).mean() > 2 * match(before, relevant).mean()
    assert match(after, irrelevant).mean() < match(before, irrelevant).mean() / 2


def test_a_match_is_jaccards_score():
    assert match(np.array([[1, 1, 0, 0]], bool), np.array([[1, 0, 1, 1], [1, 1, 0, 0]], bool)).tolist() == [0.625]
