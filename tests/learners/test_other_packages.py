"""Learners from other packages: the example, really installed, and some that are broken."""

import json
import shutil
import subprocess
import sys

import pytest

import rulewright
from rulewright.learners.catalogue import catalogue
from tests.conftest import ROOT

TABLE = {"x": list(range(20)), "noise": list("ab") * 10, "y": ["low"] * 10 + ["high"] * 10}
BROKEN = """
from rulewright.learners.protocol import Options, Task

class Faulty:
    summary, task, options_model = "Divides by zero.", Task.LABELLED_TABLE, Options
    def __init__(self, options): pass
    def learn(self, examples, seed): 1 / 0
"""


def test_the_example_package_is_installed_listed_and_used(cli, here, monkeypatch):
    pytest.importorskip("flit_core")
    package = shutil.copytree(ROOT / "examples/one_rule", here / "package")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", "site", package], check=True)
    monkeypatch.syspath_prepend(here / "site")
    (here / "t.csv").write_text(
        "x,noise,y\n" + "".join(f"{x},{n},{y}\n" for x, n, y in zip(*TABLE.values(), strict=True))
    )
    assert "A baseline" in json.loads(cli("learners", "--json")[1])["one-rule"]["summary"]
    assert cli("learn", "t.csv", "--target", "y", "--with", "one-rule", "--bands", 2, "-o", "t.kb")[0] == 0
    kb = rulewright.load("t.kb")
    assert (len(kb.program.rules), kb.evaluate(TABLE).accuracy) == (2, 1)
    assert len(rulewright.compare(TABLE, "y", ["one-rule", "id3"], folds=2).ranking) == 2


def test_a_broken_learner_does_not_stop_the_others(cli, here, monkeypatch):
    (here / "broken-1.dist-info").mkdir()
    (here / "broken_learner.py").write_text(BROKEN)
    (here / "broken-1.dist-info/METADATA").write_text("Name: broken\nVersion: 1\n")
    entries = "[rulewright.learners]\nfaulty = broken_learner:Faulty\nabsent = no_such_module:Absent\n"
    (here / "broken-1.dist-info/entry_points.txt").write_text(entries)
    monkeypatch.syspath_prepend(here)
    status, out, messages = cli("learners")
    assert (status, "id3" in out, "absent is installed, but cannot be loaded" in messages) == (0, True, True)
    assert cli("learn", "t.csv", "--with", "absent")[0] == 2
    comparison = rulewright.compare(TABLE, "y", ["faulty", "id3"], folds=2)
    assert [each.learner for each in comparison.ranking] == ["id3"]
    assert "ZeroDivisionError" in comparison.refusals["faulty"]


def test_the_list_comes_from_the_cache_until_a_learner_changes(here, monkeypatch):
    (here / "mine-1.dist-info").mkdir()
    (here / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (here / "mine-1.dist-info/entry_points.txt").write_text("[rulewright.learners]\nmine = my_learner:Faulty\n")
    monkeypatch.syspath_prepend(here)
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "cache"))
    for summary in ("Divides by zero.", "Has since been edited."):
        (here / "my_learner.py").write_text(BROKEN.replace("Divides by zero.", summary))
        assert catalogue().learners["mine"]["summary"] == summary
        del sys.modules["my_learner"]
        assert catalogue().learners["mine"]["summary"] == summary and "my_learner" not in sys.modules
