import pytest

import rulewright

RULES = "input x: number 0..9 input y: boolean goal g: {a, b} default b rule r if x > 1 and y then g = a cf 0.66666\n"


@pytest.mark.parametrize(
    ("test", "failure"),
    [
        ("given x = 2, y expect g = a cf 0.6667, r fired, g needs {}", None),
        ("given x = 2 expect g = unknown, not r fired, g needs {y}", None),
        ("given x = 10 refused", None),
        ("given x = 2, y expect g = b", "expected g = b, but it is a"),
        ("given x = 2, y expect g = unknown", "expected g = unknown, but it is a"),
        ("given x = 2, y expect g = a cf 0.667", "expected g = a cf 0.667, but its certainty is 0.6667"),
        ("given not y expect r fired", "expected r fired, but it did not fire"),
        ("expect g needs {y}", "expected g needs {y}, but it needs x, y"),
        ("given x = 1 refused", "expected the case to be refused, but it was accepted"),
    ],
)
def test_each_kind_of_expectation_can_pass_and_fail(test, failure):
    (report,) = rulewright.loads(f'{RULES}test "t" {test}').test()
    assert [found.problem.message for found in report.failures] == [failure] * bool(failure)
