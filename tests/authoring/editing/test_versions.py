import rulewright
from rulewright.api.teaching import remember
from rulewright.authoring.editing import encoded_like


def test_lines_that_stay_keep_their_own_ends_and_accents():
    data = "\ufeffa\r\ncafe\u0301\nb\r\nc\r\n".encode()
    assert encoded_like(data, "new\na\ncaf\u00e9\nc\n") == "\ufeffnew\r\na\r\ncafe\u0301\nc\r\n".encode()


def test_an_edit_on_top_of_an_unsaved_one_saves_both(tmp_path):
    (file := tmp_path / "k.kb").write_text("input a: boolean\ninput b: {x, y}\ngoal g: boolean\nrule if a then g\n")
    first = remember(rulewright.load(file), "a", "certainly", "yes")
    second = remember(remember(first, "b", "the first", "x"), "a", "hardly", "no")
    second.save(file)
    assert file.read_text() == second.text and second.text.count("phrase") == 2
