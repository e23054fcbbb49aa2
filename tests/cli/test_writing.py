"""Every command that writes, stopped partway: the disk fills, or the process is killed in the middle of a write."""

import os
import random
import re
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")]

# Past the limit a write fails, as on a full disk. With the signal's default action, it kills the process instead.
LIMITED = """
import resource, signal, sys
from rulewright.cli.main import main
_, limit, action, *arguments = sys.argv
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, getattr(signal, action))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), int(limit)))
main(arguments)
"""
FEES = """input   age: integer
goal fee: {low, high}
table fees
  [age  ] then fee
  [< 60 ] then high
  [>= 60] then low
test "old" given age = 70 expect fee = low
"""
INDEXED = "index reports.jsonl -o ix"
COMMANDS = {
    "run pumps --cases pumps.csv -o out.csv --yes": "",
    "run pumps --cases pumps.csv -o out.parquet --yes": "",
    "learn pumps.csv --target action --folds 0 -o own.kb --yes": "",
    "fmt fees.kb": "",
    "doc fees.kb --no-check -o out.html --yes": "",
    "sheet fees.kb -o out.xlsx --yes": "",
    "sheet fees.kb --from fees.csv --yes": "",
    "refine fees.kb ages.csv --yes -o fees.kb": "",
    "test fees.kb --junit out.xml": "",
    "export loan --to python -o out.py --yes": "",
    "query family parent(?a,?b) --save out.json": "",
    "consult fees.kb --plain --set age=3 --save out.json": "",
    "consult fees.kb --plain --set age=3 --report out.html": "",
    "prepare pumps.csv --lag temperature -o out.csv --yes": "",
    "forecast pumps pumps.csv -o out.csv --yes": "",
    "thesaurus convert joints.kb -o out.kb --yes": "",
    "index more.jsonl -o ix": INDEXED,
    "search ix --queries report_queries.tsv -o out.trec": INDEXED,
    "feedback query ix leak -y r002 -y r029": INDEXED,
    "clusters ix --depth 1 -o out.kb --yes": INDEXED,
}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".stdin")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def limited(command, limit, action):
    arguments = [sys.executable, "-c", LIMITED, str(limit), action, *command.split()]
    return subprocess.run(arguments, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=120, check=False)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_old_files_stay_whole(command, cli, here):
    for name in ("pumps.csv", "reports.jsonl", "report_queries.tsv", "joints.kb"):
        shutil.copy(ROOT / "examples" / name, here)
    (here / "fees.kb").write_text(FEES)
    (here / "fees.csv").write_text(cli("sheet", "fees.kb")[1].replace("60", "65"))
    (here / "ages.csv").write_text("age,fee\n" + "".join(f"{n},{'high' if n < 66 else 'low'}\n" for n in range(90)))
    (here / "own.kb").write_text("# Mine\n")
    (here / "more.jsonl").write_text('{"id": "new", "text": "A seal that leaks"}\n')
    for output in (word for word in command.split() if word.startswith("out.") and "--yes" in command):
        (here / output).write_text("old\n")
    if COMMANDS[command]:
        assert cli(*COMMANDS[command].split())[0] == 0
    before, room = contents(here), random.Random(command).randint(33, 70)

    full = limited(command, room, "SIG_IGN")
    assert (full.returncode, "Traceback" in full.stderr) == (2, False), full.stderr
    assert re.search("cannot be written: .*File too large", full.stderr)
    assert contents(here) == before

    assert limited(command, room, "SIG_DFL").returncode < 0
    after = contents(here)
    assert {name: after.get(name) for name in before} == before
    assert all(name.endswith(".rulewright") for name in after.keys() - before.keys())

    assert cli(*command.split())[0] == 0
    assert any(data != after.get(name) for name, data in contents(here).items())


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")  # noqa: PTH110
def test_a_full_disk_behind_standard_output():
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        arguments = [sys.executable, "-m", "rulewright", "run", "loan"]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (2, "the output cannot be written: No space left on device\n")
