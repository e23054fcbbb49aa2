"""Small collections, and random texts and searches over a few words."""

from rulewright.api.indexing import index_documents
from rulewright.documents.reading import Document

WORDS = ["boy", "dogs", "ball", "the", "café", "東"]
_PIECES = [*WORDS, "Boys", "Dog's", "CAFE\u0301", "\ufb01x", "½", "3.5", "e.g.", "--", "Dr."]
_JOINTS = [" ", " ", " ", " ", ". ", "? ", ", ", "-", "\n", "\n\n", ".\n \n", "\t", "\xa0", "。", '." ', "\u061f "]


def random_text(chance, most=14):
    return "".join(chance.choice(_PIECES + WORDS) + chance.choice(_JOINTS) for _ in range(chance.randint(0, most)))


def random_search(chance, depth=2, operators=("and", "or", "not", "adj", "with", "same")):
    if not depth or chance.random() < 0.2:
        return '"' + " ".join(chance.choices([*WORDS, "absent"], k=chance.choice([1, 1, 1, 2]))) + '"'
    operator = chance.choice(operators)
    if operator == "not":
        return f"(not {random_search(chance, depth - 1, operators)})"
    inner = ("or", "adj") if operator == "adj" else operators
    return "(" + f" {operator} ".join(random_search(chance, depth - 1, inner) for _ in range(2)) + ")"


def collection_of(folder, *texts, **options):
    """The ids count from 1."""
    return index_documents([Document(str(at), text) for at, text in enumerate(texts, 1)], folder / "index", **options)


def ids(hits):
    return [hit.id for hit in hits]


def pdf_of(lines, title=""):
    """One page, with the lines one under another."""
    stream = "BT /F1 11 Tf 14 TL 50 750 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R"
        " /Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /Title ({title}) >>",
    ]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    return (
        f"{text}xref\n0 7\n{table}trailer << /Size 7 /Root 1 0 R /Info 6 0 R >>\nstartxref\n{len(text)}\n%%EOF".encode()
    )
