import pytest

from rulewright.errors import KnowledgeError, Source
from rulewright.language.parser import parse


@pytest.mark.parametrize(
    ("text", "message", "place"),
    [
        ("rule if [a = b] [hi\n  then c\n\nrule r\n  if [a = b] then c", "this [ is not closed", "t:1:17"),
        ("rule if [a = b\n  then c = d", "this [ is not closed", "t:1:9"),
        ('rule if [a = "[",\n  b + 1] then c', 'expected ","', "t:2:5"),
    ],
)
def test_a_bracket_that_is_left_open_is_reported_where_it_opens(text, message, place):
    with pytest.raises(KnowledgeError) as raised:
        parse(Source("t", text))
    [problem] = raised.value.problems
    assert (problem.message[: len(message)], str(problem.place)) == (message, place)
