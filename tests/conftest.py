import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rulewright.cli.main import main

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "quick", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), max_examples=120
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=20_000)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def tables():
    """Public benchmark tables, which are not part of the project."""
    folder = Path(os.environ.get("RULEWRIGHT_DATA", ROOT.parent / "shared" / "data")) / "tables"
    if not folder.is_dir():
        pytest.skip("set RULEWRIGHT_DATA to a folder of benchmark data")
    return folder


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(capfd, monkeypatch, here):
    """Runs the command line in an empty folder, and gives its exit status, output and messages."""

    def run(*arguments, typed=""):
        (here / ".stdin").write_text(typed, encoding="utf-8")
        with (here / ".stdin").open(encoding="utf-8") as stream, monkeypatch.context() as patch:
            patch.setattr("sys.stdin", stream)
            with pytest.raises(SystemExit) as stopped:
                main([str(argument) for argument in arguments])
        return (stopped.value.code, *capfd.readouterr())

    return run
