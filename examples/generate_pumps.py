"""Generates pumps.csv: invented inspections of water pumps, and what was decided after each.

No real pump was measured. The decisions follow the policy in `decide`, with 3% of them changed at random
and some readings left blank, as in a real log.

    python examples/generate_pumps.py > examples/pumps.csv
"""

import csv
import random
import sys

ROWS = 1200
ACTIONS = ("keep running", "lubricate", "replace bearing", "replace seal", "clean intake")


def decide(vibration: float, temperature: int, leak: str, noise: str, flow: int, hours: int) -> str:
    if leak == "steady":
        return "replace seal"
    if noise == "grinding" or (vibration >= 7 and temperature >= 70):
        return "replace bearing"
    if noise == "rattle" and flow < 80:
        return "clean intake"
    return "lubricate" if hours >= 2000 else "keep running"


def main() -> None:
    chance = random.Random(7)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(
        ["pump_id", "site", "vibration", "temperature", "leak", "noise", "flow", "hours_since_service", "action"]
    )
    for row in range(1, ROWS + 1):
        vibration = round(chance.triangular(0.5, 12, 4), 1)
        temperature = round(chance.gauss(52 + 2.5 * vibration, 9))
        leak = chance.choices(["none", "drip", "steady"], [70, 18, 12])[0]
        noise = chance.choices(["normal", "whine", "rattle", "grinding"], [55, 15, 22, 8])[0]
        flow = round(chance.triangular(45, 110, 90))
        hours = 10 * round(chance.uniform(0, 320))
        action = decide(vibration, temperature, leak, noise, flow, hours)
        if chance.random() < 0.03:
            action = chance.choice(ACTIONS)
        site = chance.choice(["north", "south", "harbour"])
        writer.writerow(
            [
                f"P{row:04}",
                site,
                vibration,
                temperature,
                leak,
                noise,
                "" if chance.random() < 0.02 else flow,
                hours,
                action,
            ]
        )


if __name__ == "__main__":
    main()
