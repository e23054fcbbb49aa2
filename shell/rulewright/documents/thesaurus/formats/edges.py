"""A table of labelled edges, one to a row: a cognitive graph, or a thesaurus kept in a spreadsheet."""

from __future__ import annotations

from dataclasses import replace

from rulewright.documents.thesaurus.drafts import Draft, tidy
from rulewright.documents.thesaurus.model import RELATED, Link, ThesaurusError, grouped
from rulewright.errors import TableError, listing
from rulewright.language.spelling import fold
from rulewright.tables.formats import read_file
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table

_COLUMNS = (("from", "source"), ("label", "relation"), ("to", "target"))
# The labels of ISO 25964 are among these.
_UP, _DOWN = ("is_a", "isa", "bt", "broader"), ("nt", "narrower")
_SYNONYM, _USE = ("also", "uf", "synonym"), ("use",)


def _table(path: str) -> Table:
    """The hints of the table reader name flags that the commands for thesauri do not have."""
    try:
        return read_file(path, Reading(skip_footer=0))
    except TableError as error:
        hint = "save just the headings and the edges, as CSV in UTF-8"
        raise ThesaurusError(*(replace(p, hint=hint) if "--" in p.hint else p for p in error.problems)) from None


def read_edges(draft: Draft) -> None:
    table = _table(draft.file)
    headings = {fold(heading): heading for heading in table.frame.columns}
    columns = [next((headings[name] for name in names if name in headings), None) for names in _COLUMNS]
    if None in columns:
        raise draft.error("needs the columns from, label and to", f"it has {listing(table.frame.columns)}")
    spellings: dict[str, str] = {}
    synonyms, lone = [], []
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
        elif source:
            lone.append(source)
    draft.remark("Read", "row", "as a concept without links", lone)
    for name, others in grouped(synonyms).items():
        draft.add(name, name, others)
    draft.notes += table.notes
