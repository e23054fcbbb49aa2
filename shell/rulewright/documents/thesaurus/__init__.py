"""Thesauri: reading, writing, merging and building them, assigning their terms, and ranking by distance in them.

To search with one, make a `Catalogue` once and keep it for all the queries. It needs the `documents` extra.

    from rulewright.documents.thesaurus.formats import read
    from rulewright.documents.thesaurus.searching import Catalogue

    catalogue = Catalogue(index, read(path), field=None, slope=0.0)
    catalogue.scores(text, by_relevance=False)  # The Matcher, for every document. The text may be Boolean.
    catalogue.notes(text)                       # How the text was read as concepts.
    catalogue.concepts(number)                  # A document's concepts.
    catalogue.explode(query, levels=None)       # A `Query` for any other model. `levels=1` broadens it.
"""
