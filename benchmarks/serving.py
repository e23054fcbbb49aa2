"""python -m benchmarks.serving: requests a second, beside an empty FastAPI endpoint under the same uvicorn settings.

The load comes from wrk, which must be installed. Both servers are sent the same generated cases, in turns.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from fastapi import FastAPI

import rulewright
from benchmarks.layers import INPUTS, Layers
from benchmarks.timing import Row, agree
from rulewright.server import create_app
from rulewright.server.listening import address_of, listen, run

Case = dict[str, Any]

CASES = 5000
CHECKED = 100
SCRIPT = """
local requests, at = {}, 0
function init(arguments)
  for line in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, line)
  end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
"""


def empty_app() -> FastAPI:
    """It reads no body, and is async so that it needs no thread: the quickest that an endpoint can be."""
    app = FastAPI()

    @app.post("/decide")
    async def decide() -> dict[str, int]:
        return {}

    return app


def applicant(chance: random.Random) -> Case:
    job = chance.choice(["salaried", "salaried", "self_employed", "retired", "none"])
    return {
        "fraud_alert": chance.random() < 0.02,
        "age": chance.randint(18, 80),
        "job": job,
        "history": chance.choice(["poor", "fair", "good", "excellent"]),
        "income": chance.randint(10_000, 150_000),
        "debt": chance.randint(0, 20_000),
        "amount": chance.randint(500, 200_000),
        "term": chance.randint(1, 30),
        "security": chance.choice(["house", "flat", "vehicle", "savings", "nothing"]),
    } | ({"years_trading": chance.randint(0, 20)} if job == "self_employed" else {})


def household(chance: random.Random) -> Case:
    members = [[f"p{at}", chance.randint(0, 80), chance.randint(0, 2000), False] for at in range(chance.randint(1, 5))]
    return {"resident": True, "savings": chance.randint(0, 9000), "tenure": "renting", "rent": 600, "member": members}


@contextmanager
def serving(*arguments: str) -> Iterator[str]:
    command = [sys.executable, "-m", "benchmarks.serving", "--serve", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield f"{server.stdout.readline().strip()}/decide"
        finally:
            server.terminate()


def load(address: str, folder: Path, seconds: int) -> tuple[float, float]:
    """Requests a second, and the share of a core that wrk took to make them."""
    script, cases = str(folder / "post.lua"), str(folder / "cases.jsonl")
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "--timeout=30s", "-s", script, address, "--", cases]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    after, rate = resource.getrusage(resource.RUSAGE_CHILDREN), re.search(r"Requests/sec:\s*(\S+)", report)
    if rate is None or "Non-2xx" in report or "Socket errors" in report:
        raise SystemExit(f"some requests failed:\n{report}")
    return float(rate[1]), (sum(after[:2]) - sum(before[:2])) / (time.perf_counter() - start)


def check(address: str, kb: str, cases: list[Case]) -> None:
    knowledge, opener = rulewright.load(kb), build_opener(ProxyHandler({}))
    for case in cases[:CHECKED]:
        with opener.open(Request(address, json.dumps(case).encode(), {"Content-Type": "application/json"})) as reply:
            agree(json.load(reply), knowledge.run(case).to_dict(), "serving")


def requests(seed: int, seconds: int = 2, turns: int = 5) -> Iterator[object]:
    if shutil.which("wrk") is None:
        yield "wrk is not installed, so the server is left out."
        return
    chance = random.Random(seed)
    applicants = [applicant(chance) for _ in range(CASES)]
    rows = [{x: chance.randrange(100) for x in INPUTS} for _ in range(CASES)]
    with tempfile.TemporaryDirectory() as name, serving() as empty:
        folder = Path(name)
        layers = folder / "layers.kb"
        layers.write_text(Layers(seed).ours(), encoding="utf-8")
        (folder / "post.lua").write_text(SCRIPT, encoding="utf-8")
        works: list[tuple[str, list[str], list[Case], float | None]] = [
            ("A request, loan", ["loan"], applicants, 0.8),
            ("  with a decision log", ["loan", str(folder / "log.jsonl")], applicants, 0.8),
            ("  with an input unknown", ["loan"], [case | {"debt": None} for case in applicants], None),
            ("A request, 200 rules and 40 goals", [str(layers)], rows, 0.8),
            ("  with an input unknown", [str(layers)], [row | {"x3": None} for row in rows], None),
            ("A request, benefit, with a relation", ["benefit"], [household(chance) for _ in range(CASES)], None),
        ]
        for work, arguments, cases, target in works:
            (folder / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases), encoding="utf-8")
            with serving(*arguments) as ours:
                check(ours, arguments[0], cases)
                runs = [[load(own, folder, seconds) for own in (ours, empty)] for _ in range(turns if target else 2)]
            (rate, _), (their_rate, effort) = (max(own) for own in zip(*runs, strict=True))
            yield Row(work, 1 / rate, "empty", 1 / their_rate, target)
            if target:
                yield f"  {rate:,.0f} and {their_rate:,.0f} requests a second; wrk took {effort:.0%} of a core"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="chooses the generated rules and cases")
    parser.add_argument("--serve", nargs="*", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve is None:
        for row in requests(arguments.seed):
            print(row, flush=True)
        return
    kb, log = [*arguments.serve, None, None][:2]
    app, listener = create_app(kb, log=log) if kb else empty_app(), listen("127.0.0.1", 0)
    print(address_of(listener), flush=True)
    run(app, listener)


if __name__ == "__main__":
    main()
