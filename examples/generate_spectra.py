"""Writes atoms.csv, bonds.csv and peaks.csv: made-up molecules, and simulated spectra. No real measurement is used.

Two rules are planted. A bond between carbons breaks if the piece that keeps the charge has a nitrogen next to the
break, or if the carbon that keeps it has a double bond to oxygen. Some peaks are then lost, and stray ones added.

python examples/generate_spectra.py examples
"""

import csv
import random
import sys
from pathlib import Path

Joined = list[dict[int, int]]
Rows = list[dict[str, object]]
MASS, VALENCE = {"C": 12, "N": 14, "O": 16}, {"C": 4, "N": 3, "O": 2}


def molecule(chance: random.Random, size: int) -> tuple[list[str], Joined]:
    """Each atom's element, and for each atom its neighbours with the order of the bond."""
    elements, joined = ["C"], Joined([{}])
    while len(elements) < size:
        free = {at: VALENCE[own] - sum(joined[at].values()) for at, own in enumerate(elements)}
        if not any(free.values()):
            break
        parent = chance.choice([at for at in free if free[at]])
        element = chance.choice("CCCCCNO") if elements[parent] == "C" else "C"
        order = 2 if element == "O" and free[parent] > 1 and chance.random() < 0.6 else 1
        joined[parent][len(elements)] = order
        joined.append({parent: order})
        elements.append(element)
    return elements, joined


def breaks(elements: list[str], joined: Joined, kept: int, lost: int) -> bool:
    around = [(elements[other], order) for other, order in joined[kept].items() if other != lost]
    return elements[kept] == elements[lost] == "C" and (("N", 1) in around or ("O", 2) in around)


def mass(elements: list[str], joined: Joined, atom: int, away_from: int | None) -> int:
    own = MASS[elements[atom]] + VALENCE[elements[atom]] - sum(joined[atom].values())
    return own + sum(mass(elements, joined, other, atom) for other in joined[atom] if other != away_from)


def simulate(count: int, seed: int, lost: float = 0.1, stray: float = 0.05) -> tuple[Rows, Rows, Rows]:
    """Rows of atoms, bonds and peaks. `stray` is the chance of a peak from any other break."""
    chance, atoms, bonds, peaks = random.Random(seed), Rows(), Rows(), Rows()
    for number in range(1, count + 1):
        name, (elements, joined) = f"m{number}", molecule(chance, chance.randint(6, 12))
        masses: dict[int, bool] = {}
        for at, element in enumerate(elements):
            hydrogens = VALENCE[element] - sum(joined[at].values())
            atoms.append({"molecule": name, "atom": at + 1, "element": element, "hydrogens": hydrogens})
            for other, order in joined[at].items():
                if at < other:
                    bonds.append({"molecule": name, "from": at + 1, "to": other + 1, "order": order})
                if order == 1:
                    piece = mass(elements, joined, at, other)
                    masses[piece] = masses.get(piece, False) or breaks(elements, joined, at, other)
        seen = [piece for piece, is_real in masses.items() if chance.random() < (1 - lost if is_real else stray)]
        for piece in sorted({*seen, mass(elements, joined, 0, None)}):
            peaks.append({"molecule": name, "mass": piece, "intensity": chance.randint(10, 100)})
    return atoms, bonds, peaks


if __name__ == "__main__":
    for stem, rows in zip(("atoms", "bonds", "peaks"), simulate(40, seed=1), strict=True):
        with (Path(sys.argv[1]) / f"{stem}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
