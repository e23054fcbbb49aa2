"""Small thesauri, written out or drawn at random."""

import os
from itertools import pairwise
from pathlib import Path

import pytest

from rulewright.documents.thesaurus.drafts import Draft
from rulewright.documents.thesaurus.model import Link
from tests.conftest import ROOT

JOINTS = ROOT / "examples" / "joints.kb"
PAPERS = ROOT / "examples" / "joint_papers.csv"


def thesaurus(*chains, links=()):
    """Each chain is like "gout = podagra < arthritis < disease"."""
    draft = Draft("made")
    for chain in chains:
        names = []
        for name, *synonyms in (part.split(" = ") for part in chain.split(" < ")):
            if synonyms or name not in draft.concepts:
                draft.add(name, name, synonyms)
            names.append(name)
        for child, parent in pairwise(names):
            draft.place(child, parent)
    draft.links += map(Link._make, links)
    return draft.finish()


def random_thesaurus(chance, size=12, most_parents=2):
    names = [f"c{number}" for number in chance.sample(range(size + size // 2), size)]
    chains = [
        f"{name} < {parent}"
        for at, name in enumerate(names)
        for parent in chance.sample(names[:at], min(at, chance.randint(0, most_parents)))
    ]
    return thesaurus(*names, *chains)


def public(name):
    file = Path(os.environ.get("RULEWRIGHT_DATA", ROOT.parent / "shared" / "data")) / "text" / "thesauri" / name
    if not file.is_file():
        pytest.skip("set RULEWRIGHT_DATA to a folder of benchmark data")
    return file
