import random

import pytest

from rulewright.api.thesauri import build_thesaurus
from rulewright.documents.thesaurus.model import ThesaurusError


def planted(seed, documents=600):
    """Each document names a leaf, most of the leaf's ancestors, a stray concept now and then, and common words."""
    chance = random.Random(seed)
    words = iter(dict.fromkeys("".join(chance.choices("bdfgkptz", k=6)) for _ in range(400)))
    parents, level = {}, [None]
    for _ in range(3):
        level = [word for up in level for word in [next(words) for _ in range(3)] if not parents.update({word: up})]
    common, texts = [next(words) for _ in range(60)], []
    for _ in range(documents):
        leaf = chance.choice(level)
        said = [leaf, *(up for up in (parents[leaf], parents[parents[leaf]]) if chance.random() < 0.85)]
        said = said * 2 + chance.sample(common, 10) + [chance.choice(list(parents))] * (chance.random() < 0.2)
        texts.append(" and ".join(chance.sample(said, len(said))))
    return parents, texts


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_hierarchy_is_recovered(seed):
    parents, texts = planted(seed)
    built = build_thesaurus(texts)
    assert {(name, up) for name, own in built.concepts.items() for up in own.parents} == {
        (name, up) for name, up in parents.items() if up
    }
    assert set(build_thesaurus(texts, terms=len(parents)).concepts) == set(parents)


def test_phrases_go_by_cohesion():
    texts = ["A boundary layer."] * 4 + ["A layer."] * 5 + ["The boundary."] * 12 + ["The Mach number."] * 3
    built = build_thesaurus(texts, cohesion=0.33)  # 4 / sqrt(16 * 9)
    assert built.concepts["boundary layer"].parents == ("layer",)
    assert "mach number" in built.concepts and "mach" not in built.concepts
    assert "boundary layer" not in build_thesaurus(texts, cohesion=0.34).concepts


def test_other_forms_are_synonyms_and_companions_are_related():
    built = build_thesaurus(["Cooling or fans."] * 12 + ["It is cooled by a fan."] * 8 + ["Noise."] * 30)
    assert (built.concepts["cooling"].synonyms, built.concepts["fans"].synonyms) == (("cooled",), ())
    assert built.links == (("cooling", "related", "fans"),)


@pytest.mark.parametrize("texts", [[], [""], ["one word"], ["the of"] * 5])
def test_too_little_text_is_refused(texts):
    with pytest.raises(ThesaurusError, match="no word is in 3 documents"):
        build_thesaurus(texts)
