import random
from difflib import get_close_matches

from rulewright.errors import Source, nearest


def test_the_nearest_word_is_the_one_that_difflib_finds():
    chance = random.Random(0)
    for _ in range(100):
        word, *known = ("".join(chance.choices("abcd", k=chance.randint(1, 6))) for _ in range(12))
        assert [nearest(word, known)] == (get_close_matches(word, known, n=1) or [None])


def test_places_at_the_ends_of_lines():
    source = Source("t", "ab\n\nc\n")
    assert [str(source.place((at, at))) for at in range(7)] == [
        "t:1:1", "t:1:2", "t:1:3", "t:2:1", "t:3:1", "t:3:2", "t:4:1",
    ]  # fmt: skip
