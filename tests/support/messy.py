"""Generated tables as people save them, with habits that change, and slips that come, part of the way down."""

import random

RULES = """
input amount: number 0..1e9
input count: integer
input day: date
input job: {clerk, "self employed", "-"}
input tags: many {a, b}
input note: text
require count <> 13 because "Unlucky."
goal band: {low, high} default low
rule big if [amount > 1000] then band = high cf 0.8
goal twice: number
rule double if true then twice = amount * 2 + count
goal when_due: date
rule same if true then when_due = day
goal busy: boolean
rule works if [job = clerk] then busy
goal marks: many {a, b}
rule tagged if [tags = a] then marks = a
goal echo: text
rule copy if true then echo = note
"""

_HABITS = {
    "amount": [
        ["12", "7", ""], ["1.5", "1.234", "20"], ["1,5", "1.234", "7"], ["1.234", "5"], ["1,234", "5"],
        ["€ 5", "6 €", "7"], ["1,234.5", "1,234"], ["1 234,5", "?"],
    ],
    "count": [["1", "2", ""], ["1", "9007199254740993", "1e3"], ["2.0", "n/a", "NULL"], ["(3)", "4"]],
    "day": [
        ["2024-01-31", ""], ["03/04/2025", "05/05/2025", "31/01/2025"], ["03/04/2025", "01/31/2025", "2024-02-03"],
        ["05/05/2025", "3 Jan 2025 10:30"],
    ],
    "job": [["clerk", "Self-Employed", "-"], ["clerk", "NA", "?", " clerk "]],
    "tags": [["a; b", "a", "{}", ""]],
    "note": [
        ["x", "average", ""], ["two\nlines", 'a "b"', "=1+1", "x^y", "a,b;c"], ["Müller €", "\n\n", '5" nail'],
        ["\ufeffx", "e\u0301", "😀"],
    ],
    "amount_certainty": [["1", "0.5", ""]],
    "": [[""], ["", "", "", "", "spare"]],
}  # fmt: skip
_SLIPS = {
    "amount": ["tbd", "-1", "2,5", "2.5", "5%", "$5", "1,234"],
    "count": ["13", "1.5", "many"],
    "day": ["31/01/25", "13/13/2025", "01/02/2025", "01/30/2025", "30/01/2025"],
    "job": ["cook", "pilot", "cook"],
    "amount_certainty": ["0", "2"],
}


def messy_rows(chance: random.Random) -> list[list[str]]:
    """The headings, and then the rows."""
    headings = [heading for heading in _HABITS if heading not in ("", "amount_certainty") or chance.random() < 0.3]
    chance.shuffle(headings)
    count, columns = chance.randint(0, 12), []
    for heading in headings:
        early, late = (chance.choice(_HABITS[heading][: chance.choice((1, 9))]) for _ in range(2))
        change = chance.choice((count, count, chance.randint(0, count)))
        cells = [chance.choice(early if row < change else late) for row in range(count)]
        if count and heading in _SLIPS and chance.random() < 0.1:
            for _ in range(chance.randint(1, 4)):
                cells[chance.randrange(count)] = chance.choice(_SLIPS[heading])
        columns.append([heading, *cells])
    return [list(row) for row in zip(*columns, strict=True)]


def messy_file(chance: random.Random) -> tuple[bytes, dict[str, object]]:
    """Its bytes, and the choices to read it with."""
    rows, mark = messy_rows(chance), chance.choice(",,;\t")
    width = len(rows[0])

    def quoted(cell: str) -> str:
        is_needed = any(special in cell for special in (mark, "\n")) or chance.random() < 0.05
        return '"' + cell.replace('"', '""') + '"' + " " * (chance.random() < 0.1) if is_needed else cell

    lines = [mark.join(map(quoted, row)) for row in rows]
    strays = [lines[0], "x", '"open', lines[-1] + mark, lines[-1] + mark + "x", "North total" + mark * (width - 1)]
    for line in chance.choices(["", mark * (width - 1), " "], k=chance.choice((0, 0, 2))):
        lines.insert(chance.randint(1, len(lines)), line)
    for line in chance.choices(strays, k=2) if chance.random() < 0.15 else ():
        lines.insert(chance.randint(1, len(lines)), line)
    reading: dict[str, object] = {"unseen": chance.choice((None, "unknown"))}
    if chance.random() < 0.25:
        lines += chance.choices(["Total" + mark * (width - 1), "Source: our records", ""], k=2)
        reading["skip_footer"] = chance.choice((None, 0, 1, 2, 4))
    if chance.random() < 0.2:
        lines[:0] = chance.choice((["Members, 2024", ""], [f"sep={mark}"]))
    for flag, choices in {"decimal": ("point", "comma"), "dates": ("dmy", "mdy"), "missing": ("tbd", "7")}.items():
        reading |= {flag: chance.choice(choices)} if chance.random() < 0.1 else {}
    text = "\n".join(lines) + chance.choice(("", "\n"))
    encoding = chance.choice(("utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"))
    return text.replace("\n", chance.choice(("\n", "\r\n", "\r"))).encode(encoding, "replace"), reading


_TOKENS = [
    *(mark.encode() for mark in "\"',;:.|\\\t\n\r {}[]()%?@^$*<>/0-e\0\ufeff\u0663\u00b2\u2028"),
    *(b"\xff", b"1e999", b"nan", b"99999999999", b"\\ud800", b"@data\n", b"sep=\n", b"^.*$", b"Total"),
]


def mutated(chance: random.Random, data: bytes) -> bytes:
    """The data with a few parts cut, copied or replaced."""
    for _ in range(chance.choice((1, 1, 2, 5))):
        at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        token = chance.choice(_TOKENS)
        new = chance.choice((b"", token, token, token * 3000, data[other : other + 20], chance.randbytes(3)))
        data = data[:at] + new + data[at + chance.choice((0, 0, 1, 3, 15)) :]
    return data
