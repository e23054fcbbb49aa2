"""Generated documents, each about one of some planted topics."""

import numpy as np

from rulewright.documents.reading.document import Document

_SYLLABLES = [first + last for first in "bdfgkmnprtvz" for last in "aou"]


def word(number):
    """A made-up word that is its own stem."""
    return "".join(_SYLLABLES[number // len(_SYLLABLES) ** place % len(_SYLLABLES)] for place in range(3)) + "k"


def topic_words(topic, size=30):
    return [word(1000 + topic * size + at) for at in range(size)]


def planted(sizes, seed=0, length=40, share=0.3):
    """A document's id is `TOPIC-N`. That `share` of its words are its topic's, and the rest are common to all."""
    random = np.random.default_rng(seed)
    common = [word(at) for at in range(300)]
    documents = []
    for topic, size in enumerate(sizes):
        own = topic_words(topic)
        for at in range(size):
            picks = zip(random.random(length) < share, random.random(length) ** 2, strict=True)
            words = [own[int(x * len(own))] if is_own else common[int(x * len(common))] for is_own, x in picks]
            documents.append(Document(f"{topic}-{at}", " ".join(words) + "."))
    return [documents[at] for at in random.permutation(len(documents))]


def topic_of(id_):
    return int(id_.partition("-")[0])
