"""A Boolean query in minimal disjunctive normal form. Each minterm is then a query of its own."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations

from rulewright.documents.thesaurus.model import ThesaurusError
from rulewright.errors import Problem
from rulewright.language import syntax as s

Minterm = frozenset[tuple[str, bool]]
"""Terms, each with whether it is wanted or negated."""

MOST_MINTERMS = 2_000
_MOST_TO_MINIMISE = 200


def minterms(query: s.Node) -> list[Minterm]:
    """Prime implicants, as Quine and McCluskey's, but by consensus, which needs no table of every truth value."""
    found = _multiplied_out(query, True)
    literals = frozenset().union(*found)
    if not any((term, not sign) in literals for term, sign in literals):
        return found
    while new := _consensus(found):
        found = _absorbed([*found, *new], MOST_MINTERMS)
    for minterm in reversed(found.copy()):
        if _is_always_true(_given([other for other in found if other != minterm], minterm)):
            found.remove(minterm)
    return found


def _multiplied_out(query: s.Node, sign: bool) -> list[Minterm]:
    if isinstance(query, s.Text):
        return [frozenset({(query.text, sign)})]
    if isinstance(query, s.Not):
        return _multiplied_out(query.operand, not sign)
    assert isinstance(query, s.And | s.Or | s.Proximity)
    parts = [_multiplied_out(part, sign) for part in query.parts]
    if isinstance(query, s.Or) == sign:
        return _absorbed([minterm for part in parts for minterm in part], MOST_MINTERMS)
    product: list[Minterm] = [frozenset()]
    for part in parts:
        _check_size(len(product) * len(part), MOST_MINTERMS)
        product = _absorbed([a | b for a in product for b in part if not _clashes(a, b)], MOST_MINTERMS)
    return product


def _clashes(one: Minterm, other: Minterm) -> list[str]:
    return [term for term, sign in one if (term, not sign) in other]


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise ThesaurusError(Problem(f"the query has more than {most:,} alternatives", hint="use fewer ors"))


def _absorbed(found: list[Minterm], most: int) -> list[Minterm]:
    _check_size(len(found), most)
    kept: list[Minterm] = []
    for minterm in sorted(set(found), key=lambda minterm: (len(minterm), sorted(minterm))):
        if not any(map(minterm.issuperset, kept)):
            kept.append(minterm)
    return kept


def _consensus(found: list[Minterm]) -> list[Minterm]:
    """What follows from two minterms that differ in one term's sign, where no other says as much."""
    _check_size(len(found), _MOST_TO_MINIMISE)
    pairs = ((a | b, clash[0]) for a, b in combinations(found, 2) if len(clash := _clashes(a, b)) == 1)
    resolvents = {both - {(term, True), (term, False)} for both, term in pairs}
    return [minterm for minterm in resolvents if not any(map(minterm.issuperset, found))]


def _given(found: Iterable[Minterm], known: Minterm) -> list[Minterm]:
    return [minterm - known for minterm in found if not _clashes(minterm, known)]


def _is_always_true(found: list[Minterm]) -> bool:
    if not all(found):
        return True
    literals = frozenset().union(*found)
    term = min((term for term, sign in literals if (term, not sign) in literals), default=None)
    return term is not None and all(_is_always_true(_given(found, frozenset({(term, on)}))) for on in (True, False))
