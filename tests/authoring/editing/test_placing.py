"""Saving a knowledge base that includes others, by every route."""

import shutil
from pathlib import Path

import pytest

import rulewright
from rulewright.errors import FileError
from rulewright.tui.workspace import Workspace
from tests.conftest import ROOT
from tests.support.workbench import private_folders

TEXTS = {
    "c.kb": 'include "parts/goals.kb"\nrule r if x > 50 then g\n',
    "parts/goals.kb": 'include "inputs.kb"\ngoal g: boolean default false\n',
    "parts/inputs.kb": "input x: integer\n",
    "rows.csv": "x,g\n" + "".join(f"{x},{x > 20}\n" for x in range(80)),
}


@pytest.fixture(autouse=True)
def _files(here):
    for folder in ("parts", "out"):
        (here / folder).mkdir()
    for name, text in TEXTS.items():
        (here / name).write_text(text)
    with private_folders():
        yield


@pytest.mark.parametrize(
    "opened",
    [rulewright.load, Workspace, lambda name: rulewright.refine(rulewright.load(name), "rows.csv").knowledge],
)
def test_a_save_either_loads_again_or_is_refused(here, opened):
    with pytest.raises(FileError, match=r'include "parts/goals\.kb" would fail'):
        opened("c.kb").save(Path("out/x.kb"))
    with pytest.raises(FileError, match="it includes this file"):
        opened("c.kb").save(Path("parts/inputs.kb"))
    shutil.copytree("parts", "out/parts")
    (here / "out/parts/inputs.kb").write_text("input x: number")
    with pytest.raises(FileError, match=r"inputs\.kb differs"):
        opened("c.kb").save(Path("out/x.kb"))
    assert not (here / "out/x.kb").exists()
    shutil.copy("parts/inputs.kb", "out/parts")
    for name in ("out/x.kb", "beside.kb"):
        opened("c.kb").save(Path(name))
        assert rulewright.load(name).run({"x": 60})["g"].value is True


def test_a_text_with_mistakes_can_be_saved_beside_its_includes_only(here):
    workspace = Workspace("c.kb")
    workspace.edit(TEXTS["c.kb"] + "rule if if")
    with pytest.raises(FileError, match="would fail"):
        workspace.save(Path("out/x.kb"))
    workspace.save(Path("draft.kb"))
    assert (here / "draft.kb").read_text().endswith("if if")


def test_the_commands_write_nothing_that_would_not_load(cli, here):
    (here / "a.kb").write_text('include "parts/inputs.kb"\n' + (ROOT / "examples" / "arches.kb").read_text())
    for command in (["refine", "c.kb", "rows.csv"], ["learn", "a.kb", "--with", "winston", "--folds", 0]):
        status, _, messages = cli(*command, "-o", "out/x.kb")
        assert (status, "would fail" in messages, (here / "out/x.kb").exists()) == (2, True, False), messages
