"""A table of labelled edges, one to a row: a cognitive graph, or a thesaurus kept in a spreadsheet."""

from __future__ import annotations

from rulewright.documents.thesaurus.drafts import Draft, tidy
from rulewright.documents.thesaurus.model import RELATED, Link, ThesaurusError, grouped
from rulewright.errors import listing
from rulewright.language.spelling import fold
from rulewright.tables.table import Table

_COLUMNS = (("from", "source"), ("label", "relation"), ("to", "target"))
# The labels of ISO 25964 are among these.
_UP, _DOWN = ("is_a", "isa", "bt", "broader"), ("nt", "narrower")
_SYNONYM, _USE = ("also", "uf", "synonym"), ("use",)


def read_edges(table: Table, draft: Draft) -> None:
    headings = {fold(heading): heading for heading in table.frame.columns}
    columns = [next((headings[name] for name in names if name in headings), None) for names in _COLUMNS]
    if None in columns:
        raise draft.error("needs the columns from, label and to", f"it has {listing(table.frame.columns)}")
    spellings: dict[str, str] = {}
    synonyms = []
    for row, cells in enumerate(table.frame.select(columns).iter_rows()):
        words = [tidy("" if cell is None else str(cell)) for cell in cells]
        source, target = (spellings.setdefault(fold(word), word) for word in words[::2])
        label = fold(words[1])
        if not (source and label and target) and (label or target):
            raise ThesaurusError(table.problem(row, "an edge needs both ends and a label", "fill in the blank cell"))
        if label in _USE + _DOWN:
            source, target = target, source
        for name in filter(None, [source] if label in _SYNONYM + _USE else [source, target]):
            draft.add(name, name)
        if label in _SYNONYM + _USE:
            synonyms.append((source, target))
        elif label in _UP + _DOWN:
            draft.place(source, target)
        elif label:
            draft.links.append(Link(source, RELATED if label == "rt" else words[1].lower(), target))
    for name, others in grouped(synonyms).items():
        draft.add(name, name, others)
    draft.notes += table.notes
