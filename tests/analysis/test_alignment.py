import random
from difflib import unified_diff

import pytest

from rulewright.analysis.comparing.alignment import Alignment
from rulewright.authoring.editing import difference


@pytest.mark.parametrize("kinds", [3, 300, 10**6])
def test_a_long_sequence_keeps_all_that_a_few_changes_leave(kinds):
    chance = random.Random(kinds)
    old = [chance.choice(["", chance.randrange(kinds)]) for _ in range(3000)]
    new = [*old[:1000], "new", *old[1000:1200], *old[1205:]]
    pairs = Alignment(old, new).pairs()
    assert all(old[at] == new[to] for at, to in pairs) and len(pairs) == len(old) - 5
    assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))


def test_only_what_was_moved_is_left_unmatched():
    old = list(range(5000))
    assert [at for at, _ in Alignment(old, [4000, *old[:4000], *old[4001:]]).pairs()] == old[:4000] + old[4001:]
    assert len(Alignment(old, old[::-1]).pairs()) == 1


@pytest.mark.parametrize("context", [0, 1, 3])
def test_a_diff_is_as_difflib_writes_it(context):
    chance = random.Random(context)
    for _ in range(50):
        old, new = (
            [f"{n}\n" for n in range(12) if chance.random() < share] for share in chance.choices([0, 0.8, 1], k=2)
        )
        expected = "".join(unified_diff(old, new, "a", "b", n=context)).removesuffix("\n")
        assert difference("".join(old), "".join(new), "a", "b", context) == expected
