"""The extension's files agree with each other and with the grammar."""

import json
import re

from rulewright.language.parser import lark
from tests.conftest import ROOT

FOLDER = ROOT / "editors" / "vscode"


def read(name):
    return json.loads((FOLDER / name).read_text(encoding="utf-8"))


def test_the_manifest_names_files_and_scopes_that_exist():
    manifest = read("package.json")
    (language,), (grammar,) = manifest["contributes"]["languages"], manifest["contributes"]["grammars"]
    assert (FOLDER / manifest["main"]).is_file()
    assert read(language["configuration"])["comments"] == {"lineComment": "#"}
    assert (grammar["language"], grammar["scopeName"]) == (language["id"], read(grammar["path"])["scopeName"])


def test_the_keywords_are_those_that_start_a_statement():
    pattern = read("rulewright.tmLanguage.json")["patterns"][-1]["match"]
    openers = lark().parse_interactive("", start="start").accepts() - {"$END"}
    assert set(re.findall("[a-z]{3,}", pattern)) == {name.lower() for name in openers}
