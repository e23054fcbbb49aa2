import pytest

import rulewright
from rulewright.text.passage import paragraphs

TEXT = "The boy kicked a football. His dogs\nbarked loudly!\n\nA girl’s Café opened. 東京タワー"


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ('"boys" and "dog"', True),
        ('"boy" and not "cat"', True),
        ('"foot"', False),
        ('"dog barking"', True),
        ('"barked dogs"', False),
        ('"football his"', False),
        ('("cat" or "his dog") adj "bark" adj "loudly"', True),
        ('"boy" adj "football"', False),
        ('"boy" with "football"', True),
        ('"boy" with "dog"', False),
        ('"boy" with (not "dog")', True),
        ('"boy" with (not "football")', False),
        ('"boy" same "dog"', True),
        ('"boy" same "girl"', False),
        ('("boy" with "football") same "bark"', True),
        ('"girl" adj "CAFÉ"', True),
        ('"東京"', True),
    ],
)
def test_operators(search, expected):
    kb = rulewright.loads(f"input body: text topic found rule if body has ({search}) then found")
    assert kb.run({"body": TEXT})["found"].value is expected
    assert kb.run_table({"body": [TEXT, None]})["found"].tolist() == [expected, None]


@pytest.mark.parametrize(("text", "word"), [("هل هذا كتاب؟", "كتاب"), ("Սա գիրք է։", "է"), ("यह किताब है।", "किताब")])
def test_punctuation_of_any_script_is_not_part_of_a_word(text, word):
    kb = rulewright.loads(f'input body: text topic found rule if body has "{word}" then found')
    assert kb.run({"body": text})["found"].value is True


def test_a_long_paragraph_without_spaces_keeps_its_sentences():
    [sentences] = paragraphs("東京は首都です。大阪は違います。" * 1000)
    assert [own.strip() for own in sentences] == ["東京は首都です。", "大阪は違います。"] * 1000
