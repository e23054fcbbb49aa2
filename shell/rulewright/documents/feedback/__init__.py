"""Learning from a reader's yes and no: better queries, better descriptions of documents, and topic rules.

A search takes all that has been learned through one call, in place of `ranking.scores(index, query)`:

    query, scores, notes = informed(index, query, ranking)    # with the index's own file for these words, if any
    own = LearnedQuery(index, path)                           # or with a file that the user names
    query, scores, notes = informed(index, read_query(index, own.words), ranking, own)

Where nothing has been learned, the query and the scores are the plain ones, and there are no notes.
"""

from rulewright.documents.feedback.descriptions import Descriptions
from rulewright.documents.feedback.informing import informed
from rulewright.documents.feedback.queries import Judged, LearnedQuery, learned_queries

__all__ = ["Descriptions", "Judged", "LearnedQuery", "informed", "learned_queries"]
