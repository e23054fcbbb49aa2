import pytest


@pytest.mark.parametrize("names", [["."], ["parts/rules.kb", "inputs.kb", "main.kb"]])
def test_an_included_file_is_taken_only_as_part_of_the_file_that_includes_it(cli, here, names):
    (here / "parts").mkdir()
    (here / "inputs.kb").write_text("input vip: boolean")
    (here / "parts/rules.kb").write_text('rule if vip then lounge  test "in" given vip expect lounge')
    (here / "main.kb").write_text('include "inputs.kb"  include "parts/rules.kb"  goal lounge: boolean')
    assert cli("check", *names) == (0, "1 file checked: no findings\n", "")
    assert cli("test", *names) == (0, "1 test: 1 passed, 0 failed\n", "")


def test_of_two_files_that_include_each_other_one_is_taken(cli, here):
    (here / "a.kb").write_text('include "b.kb"  input vip: boolean  goal lounge: boolean')
    (here / "b.kb").write_text('include "a.kb"  rule if vip then lounge  test "in" given vip expect not lounge')
    status, output, _ = cli("test", ".")
    assert (status, output.splitlines()[-1]) == (1, "1 test: 0 passed, 1 failed")
