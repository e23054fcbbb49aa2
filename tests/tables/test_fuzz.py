"""Whatever a file holds, it is read, or refused with a message that names it."""

import io
import os
import random
import zipfile

import pytest
import xlsxwriter

from rulewright import RulewrightError
from rulewright.critic.examples import read_examples
from rulewright.tables.frames import as_table
from rulewright.tables.grids import read_grids
from rulewright.tables.reading import Reading
from tests.support.messy import mutated
from tests.tables.test_formats import ARFF, DATA, EXPECTED, JSON_LINES, NAMES, ROWS
from tests.tables.test_reading import CLEAN

SEEDS = int(os.environ.get("RULEWRIGHT_SEEDS", 12))
SAMPLES = {"t.csv": CLEAN, "t.arff": ARFF, "t.data": DATA, "t.names": NAMES, "t.jsonl": JSON_LINES}


def read_or_refused(read):
    try:
        read()
    except RulewrightError as error:
        assert all(problem.place.file.startswith("t.") for problem in error.problems)


def learn_from(name):
    table = as_table(name, Reading())
    for heading in table.frame.columns[-1:] if table.frame.width < 50 else ():
        read_examples(table, heading)


@pytest.mark.parametrize("name", SAMPLES)
def test_text_formats(here, name):
    (here / "t.names").write_text(NAMES)
    (here / "t.data").write_text(DATA)
    for seed in range(SEEDS):
        (here / name).write_bytes(mutated(random.Random(seed), SAMPLES[name].encode()))
        read_or_refused(lambda: learn_from(name))


def test_workbooks(here):
    sound = io.BytesIO()
    with xlsxwriter.Workbook(sound, {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([list(EXPECTED), *ROWS]):
            sheet.write_row(at, 0, row)
        sheet.write(1, 2, 0.5, book.add_format({"num_format": "0.0%"}))
        sheet.merge_range(3, 5, 3, 6, "x")
    source = zipfile.ZipFile(sound)
    for seed in range(SEEDS):
        chance = random.Random(seed)
        spoilt = chance.choice(["sheet1.xml"] * 4 + ["styles.xml", "Strings.xml", "workbook.xml", "xml.rels", None])
        with zipfile.ZipFile("t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
            for part in source.namelist():
                content = source.read(part)
                archive.writestr(part, mutated(chance, content) if spoilt and part.endswith(spoilt) else content)
        if not spoilt:
            (here / "t.xlsx").write_bytes(mutated(chance, sound.getvalue()))
        read_or_refused(lambda: learn_from("t.xlsx"))
        read_or_refused(lambda: read_grids("t.xlsx", Reading()))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.jsonl", "".join(f'{{"k{at}": 1}}\n' for at in range(5100))),
        ("t.arff", "".join(f"@attribute c{at} real\n" for at in range(2600)) + "@data\n" + "{}\n" * 10_000),
        ("t.csv", ",".join(f"c{at}" for at in range(1000)) + "\n" + "1," * 999 + "1\n" + "x\n" * 26_000),
    ],
    ids=["keys", "sparse", "short rows"],
)
def test_a_small_file_of_very_many_empty_cells_is_refused(here, name, text):
    (here / name).write_text(text)
    with pytest.raises(RulewrightError, match="limit of 25,000,000 empty cells"):
        as_table(name, Reading(header_row=1, delimiter=","))
