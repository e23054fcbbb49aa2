"""Schemathesis makes requests from the schema, sound ones and broken ones, and checks each reply against it.

RULEWRIGHT_FUZZ=50 makes that many of each request, adds every boundary case, and takes every bundled knowledge base.
"""

import os
import subprocess
import sys

import pytest

import rulewright
from rulewright.server import create_app
from tests.support.serving import EVERY_TYPE, TOKEN, running

pytest.importorskip("schemathesis")
pytestmark = pytest.mark.outside

EXAMPLES = os.environ.get("RULEWRIGHT_FUZZ", "5")
NAMES = ["every type", "loan", "orders"]
if "RULEWRIGHT_FUZZ" in os.environ:
    NAMES += ["benefit", "car", "family", "genes", "project", "pumps", "support"]


@pytest.mark.parametrize("name", NAMES)
def test_no_reply_is_a_server_error_or_breaks_the_schema(name, tmp_path):
    kb = rulewright.loads(EVERY_TYPE) if name == "every type" else rulewright.load(name)
    phases = "coverage,fuzzing" if "RULEWRIGHT_FUZZ" in os.environ else "fuzzing"
    # It must count a body that is too large as refused, and must not count a server's failure so.
    (tmp_path / "schemathesis.toml").write_text('checks.negative_data_rejection.expected-statuses = ["4xx"]')
    with running(create_app(kb, token=TOKEN)) as address:
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{address}/openapi.json", f"--url={address}"),
            *(f"--header=Authorization: Bearer {TOKEN}", f"--max-examples={EXAMPLES}", f"--phases={phases}"),
            *("--seed=1", "--suppress-health-check=all", "--request-timeout=60", "--checks=all"),
            # No schema can say which cases a `require` refuses, or which words name a fact.
            "--exclude-checks=positive_data_acceptance",
        ]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"no_proxy": "*"})
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "Tested: 5" in ran.stdout, ran.stdout
