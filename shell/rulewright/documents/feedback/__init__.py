"""Learning from a reader's yes and no: better queries, better descriptions of documents, and topic rules.

What a search takes from here:

    query = LearnedQuery.asked(index, words)     # or LearnedQuery(index, path), for a file that the user names
    scores = score(index, query.terms, model)    # the plain terms of the words, if `query.is_learned` is false
    scores = Descriptions(index).raised(scores, query.terms)    # unchanged, if no description has been adapted
"""

from rulewright.documents.feedback.descriptions import Descriptions
from rulewright.documents.feedback.queries import Judged, LearnedQuery, learned_queries

__all__ = ["Descriptions", "Judged", "LearnedQuery", "learned_queries"]
