"""Generates households.csv and members.csv: invented claims for the bundled knowledge base `benefit`.

python examples/generate_households.py examples
"""

import csv
import random
import sys
from pathlib import Path

HOUSEHOLDS = 12
NAMES = ("ann", "bob", "cleo", "dan", "eve", "finn", "gus", "hana")


def main(folder: Path) -> None:
    chance = random.Random(4)
    households: list[tuple[object, ...]] = [("household", "resident", "savings", "tenure", "rent")]
    members: list[tuple[object, ...]] = [("household", "name", "age", "income", "student")]
    for number in range(1, HOUSEHOLDS + 1):
        key, rent = f"H{number:02}", chance.choice(["", 450, 600, 850])
        resident, savings = "yes" if chance.random() < 0.9 else "no", chance.choice([0, 500, 2000, 8000, 20000])
        households.append((key, resident, savings, "renting" if rent else "owning", rent))
        adults = chance.randint(1, 2)
        for at, name in enumerate(chance.sample(NAMES, adults + chance.randint(0, 2))):
            age = chance.randint(25, 60) if at < adults else chance.randint(1, 20)
            income = chance.choice([0, 600, 900, 1400, 2200]) if at < adults else 0
            members.append((key, name, age, income, "yes" if 5 <= age <= 20 else "no"))
    for name, rows in (("households.csv", households), ("members.csv", members)):
        with (folder / name).open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
