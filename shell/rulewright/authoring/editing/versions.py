"""Two versions of a text: what differs between them, and the new one saved as the old one was."""

from __future__ import annotations

import re
from collections import Counter
from io import BytesIO

from rulewright.analysis.comparing.alignment import Alignment
from rulewright.files import decode, encoding_of


def difference(old: str, new: str, old_name: str | None = None, new_name: str | None = None, context: int = 1) -> str:
    """A unified diff, which is empty if the texts are the same. Without names, it has no heading."""
    before, after, lines = _lines(old), _lines(new), []
    for hunk in Alignment(before, after).get_grouped_opcodes(context):
        lines.append(f"@@ -{_extent(hunk[0][1], hunk[-1][2])} +{_extent(hunk[0][3], hunk[-1][4])} @@")
        for tag, start, end, to, until in hunk:
            lines += ((" " if tag == "equal" else "-") + line for line in before[start:end])
            lines += (f"+{line}" for line in after[to:until] if tag != "equal")
    return "\n".join([f"--- {old_name}", f"+++ {new_name}", *lines] if lines and old_name is not None else lines)


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return whole + [f"{last}\n\\ No newline at end of file"] * bool(last)


def _extent(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def encoded_like(data: bytes, new: str) -> bytes:
    """The new text in the encoding of the file `data`. Lines that are unchanged keep their bytes."""
    old, encoding = decode(data, ""), encoding_of(BytesIO(data))
    raw = data.decode(encoding)
    mark = "\ufeff" * raw.startswith("\ufeff")
    parts = re.split("(\r\n|\r|\n)", raw.removeprefix(mark))
    usual = next((end for end, _ in Counter(parts[1::2]).most_common()), "\n")
    saved = list(zip(parts[::2], [*parts[1::2], usual], strict=True))
    lines = [(line, usual) for line in new.split("\n")]
    for at, to in Alignment(old.split("\n"), new.split("\n")).pairs():
        lines[to] = saved[at]
    text = mark + "".join(line + end for line, end in lines).removesuffix(lines[-1][1])
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        return text.encode()
