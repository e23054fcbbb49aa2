"""Valid files as careless people write and save them."""

import random
import re

_WORD = re.compile(r'#.*|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\\n]|\\.)+`|\s+|[^\s"`#]+')
_REMARKS = ["", ' an open " quote', " rule x if y then z", " ] | [ ) (", "# twice", " café \t", " `tick"]
SAVINGS = [
    ("utf-8", ["\n"]),
    ("utf-8-sig", ["\r\n"]),
    ("cp1252", ["\r\n"]),
    ("utf-16", ["\r\n"]),
    ("utf-8", ["\r"]),
    ("utf-8", ["\n", "\r\n"]),
]


def untidy(text: str, chance: random.Random) -> str:
    """The same statements, with other spacing and with comments in odd places. No two comments are alike."""
    pieces, share = [], chance.choice([0.03, 0.1, 0.4])
    for number, piece in enumerate(_WORD.findall(text)):
        if piece.isspace() and not (pieces and pieces[-1].startswith("#")) and chance.random() < share:
            comment = f"#{number}~{chance.choice(_REMARKS)}\n"
            piece = chance.choice([" ", " ", "\t", "\n", "\n\n\n", " \n   ", f" {comment}", f"\n{comment}", comment])
        pieces.append(piece)
    return "".join(pieces).rstrip("\n") + chance.choice(["", "\n", "\n\n", " #0~ the end"])


def comments(text: str) -> list[str]:
    return sorted(piece.rstrip() for piece in _WORD.findall(text) if piece.startswith("#"))


def saved(text: str, chance: random.Random) -> bytes:
    encoding, ends = chance.choice(SAVINGS)
    return re.sub("\n", lambda _: chance.choice(ends), text).encode(encoding)
