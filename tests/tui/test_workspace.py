import subprocess
import sys

import pytest

from rulewright.errors import FileError
from rulewright.tui.workspace import Workspace
from tests.support.workbench import private_folders, workspace_of

RULES = "input a: boolean\ngoal g: boolean\nrule if a then g\n"


@pytest.fixture(autouse=True)
def _private():
    with private_folders():
        yield


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_saving_keeps_the_encoding_and_the_line_ends(tmp_path, encoding, end):
    file = tmp_path / "rules.kb"
    file.write_bytes(f"# café\n{RULES}".replace("\n", end).encode(encoding))
    workspace = Workspace(file)
    workspace.edit(workspace.text + "input b: date\n")
    workspace.save()
    assert file.read_bytes() == f"# café\n{RULES}input b: date\n".replace("\n", end).encode(encoding)
    assert not workspace.is_dirty


@pytest.mark.parametrize("is_new", [False, True])
def test_a_file_that_changed_on_the_disk_is_not_overwritten(tmp_path, is_new):
    file = tmp_path / "rules.kb"
    workspace = Workspace(file, create=True) if is_new else workspace_of(RULES, file)
    workspace.edit("# mine")
    file.write_text("# theirs")
    with pytest.raises(FileError, match="has changed since"):
        workspace.save()
    assert (workspace.refresh(), workspace.text, file.read_text()) == ([workspace.main], "# mine", "# theirs")
    with pytest.raises(FileError):
        workspace.save()
    workspace.settle(workspace.main, keep_mine=True)
    workspace.save()
    assert file.read_text() == "# mine"


def test_changes_on_the_disk_are_taken_up_and_a_deleted_file_is_unsaved(tmp_path):
    (tmp_path / "part.kb").write_text(RULES)
    workspace = workspace_of('include "part.kb"', tmp_path / "main.kb")
    (tmp_path / "part.kb").write_text(RULES + "input b: date")
    assert workspace.refresh()
    assert (workspace.knowledge.inputs, workspace.is_dirty, workspace.refresh()) == (["a", "b"], False, [])
    (tmp_path / "part.kb").unlink()
    workspace.refresh()
    assert (workspace.is_dirty, workspace.problems[0].message) == (False, "part.kb: there is no such file")
    (tmp_path / "main.kb").unlink()
    workspace.refresh()
    assert workspace.is_dirty
    workspace.save()
    assert (tmp_path / "main.kb").read_text() == 'include "part.kb"'


def test_what_is_typed_is_loaded_when_it_is_asked_for():
    workspace = workspace_of(RULES)
    workspace.type(workspace.main, RULES + "input b: date")
    assert workspace.knowledge.inputs == ["a", "b"]
    workspace.type(workspace.main, "input")
    assert (workspace.knowledge.inputs, len(workspace.problems)) == (["a", "b"], 1)


def test_unsaved_work_outlives_a_killed_process(tmp_path):
    file = tmp_path / "rules.kb"
    file.write_text(RULES)
    script = "import sys, rulewright.tui.workspace as w; (own := w.Workspace(sys.argv[1])).edit('# x'); input('\\n')"
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-uc", script, file], stdin=pipe, stdout=pipe) as other:
        other.stdout.readline()
        assert Workspace(file).next_draft() is None, "its owner is still running"
        other.kill()
    workspace = Workspace(file)
    workspace.restore(workspace.next_draft())
    assert (workspace.text, workspace.is_dirty, file.read_text()) == ("# x", True, RULES)


@pytest.mark.parametrize(("ending", "is_offered"), [("save", False), ("discard", False), ("keep_draft", True)])
def test_a_draft_is_kept_only_while_work_is_unsaved(tmp_path, ending, is_offered):
    workspace = workspace_of(RULES, tmp_path / "rules.kb")
    workspace.edit("# mine")
    getattr(workspace, ending)()
    if let_go := workspace._drafts._lock:
        let_go()  # As the end of its process would.
    assert (Workspace(tmp_path / "rules.kb").next_draft() is not None) == is_offered


def test_edit_refuses_what_it_cannot_open(cli):
    assert "no such folder" in cli("edit", "missing/new.kb")[2]
    assert "did you mean loan?" in cli("edit", "lone")[2]
    assert cli("edit", "new.kb")[::2] == (
        2,
        "edit needs a terminal\n  for errors and tests alone, use check and test\n",
    )
