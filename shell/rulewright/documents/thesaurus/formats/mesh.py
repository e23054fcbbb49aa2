"""MeSH trees: a heading and a tree number on each line. A parent's number is its child's without the last part."""

from __future__ import annotations

import re

from rulewright.documents.thesaurus.drafts import Draft, tidy

# NLM parts the two with a semicolon. A spreadsheet may change that, and add quotes and empty cells.
_SEPARATORS = ";,\t "
_NUMBER = re.compile(r'(?<=[;,\t]) *+"?([A-Za-z]{0,3}+\d*+(?:\.\d++)*+)(?<=\w)"?$')
LOOKS = re.compile(r'[;,\t] *+"?[A-Z]\d\d(\.\d++)*+"?[;,\t ]*+$', re.MULTILINE)


def read_mesh(text: str, draft: Draft) -> None:
    headings: dict[str, str] = {}
    for line, words in enumerate((line.strip().rstrip(_SEPARATORS) for line in text.split("\n")), 1):
        if not words:
            continue
        found = _NUMBER.search(words)
        if not (found and (heading := tidy(_unquoted(words[: found.start() - 1].strip())))):
            raise draft.error("this is not a heading and a tree number", "write it like Breast;A01.236", line)
        number = found[1].upper()
        if headings.setdefault(number, heading) != heading:
            raise draft.error(f"{number} is already the number of {headings[number]}", "", line)
    orphans = []
    for number, heading in headings.items():
        draft.add(heading, heading)
        above = number.rpartition(".")[0]
        if above and above not in headings:
            orphans.append(number)
        while above and above not in headings:
            above = above.rpartition(".")[0]
        # NLM's files have no lines for the one-letter categories, but a person may add them.
        if parent := headings.get(above) or (headings.get(number[0]) if number[0].isalpha() and number[1:] else None):
            draft.place(heading, parent)
        else:
            draft.tops.add(heading)
    draft.remark("Moved up", "heading", "whose parent's number is not in the file", orphans)


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell.startswith('"') and cell.endswith('"') else cell
