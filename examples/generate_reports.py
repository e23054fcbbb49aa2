"""Writes reports.jsonl, with queries and judgements for it. The reports are generated, and none is real."""

import json
import random
from pathlib import Path

FAULTS = {
    "bearing": (
        "worn bearings",
        ["Noisy drive end", "Rough running", "Vibration alarm", "Hot housing"],
        [
            "A grinding noise came from the bearing.",
            "Vibration at the bearing had doubled in a week.",
            "The housing was too hot to touch.",
            "The grease was black and held flakes of metal.",
            "The shaft had play when it was lifted.",
            "Pitting was found on the outer race.",
            "The rollers were scored, and the cage had cracked.",
        ],
    ),
    "seal": (
        "leaking seals",
        ["Water on the floor", "Drip at the gland", "Wet baseplate", "Loss of barrier fluid"],
        [
            "The mechanical seal was leaking steadily.",
            "A puddle had formed under the gland.",
            "The seal faces were cracked and crazed.",
            "An O-ring had swollen and split.",
            "The flush line was blocked, so the faces had run dry.",
            "Crystals had grown around the gland plate.",
        ],
    ),
    "cavitation": (
        "cavitation at the impeller",
        ["Low flow", "Rattle in the casing", "Unsteady pressure", "Loss of head"],
        [
            "The pump made a noise like gravel.",
            "Suction pressure was low and swinging.",
            "The impeller vanes were pitted by cavitation.",
            "The inlet strainer was half blocked.",
            "Bubbles showed in the sight glass.",
            "The level in the supply tank had fallen.",
        ],
    ),
    "motor": (
        "motor overheating",
        ["Tripped on start", "Smell of burning", "High current", "Breaker open"],
        [
            "The motor tripped on overload.",
            "One winding was overheating.",
            "The insulation smelt burnt.",
            "Current differed between the phases.",
            "Dust had choked the cooling fan.",
            "A terminal was loose and discoloured.",
        ],
    ),
}
ROUTINE = [
    "The standby pump took the load.",
    "The bearing was greased as a precaution.",
    "The seal was inspected and left in place.",
    "Parts were drawn from the store.",
    "The motor was isolated during the work.",
    "Vibration was measured after the restart.",
    "The shift supervisor was told.",
    "The coupling was aligned again.",
]


def main(folder: Path = Path(__file__).parent) -> None:
    chance, reports, judgements = random.Random(0), [], ["query\tdocument\tgrade\n"]
    for number in range(1, 121):
        id_, fault, site = f"r{number:03}", chance.choice(list(FAULTS)), chance.choice(["north", "south", "harbour"])
        _, titles, signs = FAULTS[fault]
        report = {
            "id": id_,
            "title": f"{chance.choice(titles)}, pump {chance.randint(1, 24)}",
            "text": " ".join(chance.sample(signs, 3)) + "\n\n" + " ".join(chance.sample(ROUTINE, 2)),
            "site": site,
            "hours_down": chance.randint(0, 30),
            "subject": f"{site} works > pumps > {fault} faults",
        }
        reports.append(json.dumps(report) + "\n")
        judgements.append(f"{fault}\t{id_}\t1\n")
    queries = [f"{fault}\t{query}\n" for fault, (query, _, _) in FAULTS.items()]
    for name, lines in {
        "reports.jsonl": reports,
        "report_queries.tsv": queries,
        "report_qrels.tsv": judgements,
    }.items():
        (folder / name).write_text("".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
