import random
from contextlib import suppress

import rulewright

TABLE = [{"a": at % 7, "b c": at / 2, "k": "pqr"[at % 3], "y": at % 2 == 0} for at in range(12)]
TARGETS = ["a > 3", "[k = p, q] and b_c < 4", "`b c` * 2 - a", "not (a = 1 or y)", "a / (a - 1)", "[a = 1..<4]"]
SCRAPS = [*'()[]`"<>=+-*/,.!?#\n\0é', "", "", "", " and ", "unknown", "1e999", "(" * 3000, "9" * 400]


def test_a_mangled_target_is_learned_or_gets_a_message():
    chance, learned = random.Random(0), 0
    for _ in range(60):
        text = chance.choice(TARGETS)
        at = chance.randrange(len(text) + 1)
        mangled = text[:at] + chance.choice(SCRAPS) + text[at + chance.randrange(2) :]
        with suppress(rulewright.RulewrightError):
            learned += rulewright.learn(TABLE, mangled, "id3", folds=0).evaluate(TABLE).rows > 0
    assert 0 < learned < 60
