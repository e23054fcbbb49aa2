"""Runs the examples in the README and the manual."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rulewright
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture
def clone(here):
    shutil.copytree(ROOT / "examples", here / "examples")


@pytest.mark.slow
@pages_with("console")
def test_commands_print_what_is_shown(page, clone):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONUNBUFFERED": "1",
    }
    pattern = r"^\$ ([^\n]*<<'END'\n.*?^END|[^\n]*)\n(.*?)(?=^\$ |\Z)"
    for command, shown in re.findall(pattern, "".join(blocks(page, "console")), re.MULTILINE | re.DOTALL):
        ran = subprocess.run(
            ["bash", "-c", command], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        assert ran.returncode == 0, f"{command}\n{ran.stdout}"
        expected = ".*".join(map(re.escape, re.sub(r"(?m)^\.\.\.\n", "...", shown).split("...")))
        assert re.fullmatch(expected, ran.stdout, re.DOTALL), f"{command}\n{ran.stdout}"


@pages_with("pycon")
def test_python_gives_what_is_shown(page, clone):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


@pages_with("kb")
def test_knowledge_bases_pass_their_tests(page):
    for text in blocks(page, "kb"):
        reports = rulewright.loads(text).test()
        assert reports
        assert [str(failure.problem) for report in reports for failure in report.failures] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
