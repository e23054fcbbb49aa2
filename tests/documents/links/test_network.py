import math
import random

import pytest

from rulewright.documents.links import Network, memory
from rulewright.documents.links.network import FADE, LAMBDA
from tests.support.corpora import collection_of

TEXTS = ["red wing", "blue wing", "long wing", "red flap", "blue flap", "short flap"]
WING, FLAP = ("wing",), ("flap",)


def network_of(folder, texts=TEXTS):
    return Network(collection_of(folder, *texts, only=True).index)


def test_a_weight_is_one_plus_uses_over_degree_plus_uses(tmp_path):
    network = network_of(tmp_path)
    assert list(network.weights(WING).values()) == [1 / 3] * 3
    for _ in range(2):
        network.memory.learn([("wings", "red wing")], [])
    assert network.weights(WING) == {("red", "wing"): 3 / 5, ("blue", "wing"): 1 / 5, ("long", "wing"): 1 / 5}
    assert network.weights(("red", "wing")) == {("red",): 0.5, WING: 0.5}


def test_weights_always_sum_to_one_and_converge_to_readers_preferences(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda file: None)
    network, chance, tastes = network_of(tmp_path), random.Random(0), {"red": 0.6, "blue": 0.3, "long": 0.1}
    for colour in chance.choices(list(tastes), list(tastes.values()), k=250):
        network.memory.learn([("wing", f"{colour} wing")], [])
        assert sum(network.weights(WING).values()) == pytest.approx(1)
    assert {concept[0]: weight for concept, weight in network.weights(WING).items()} == pytest.approx(tastes, abs=0.05)


def test_uses_outlast_the_documents_that_gave_the_link(tmp_path):
    network_of(tmp_path).memory.learn([("wing", "red wing")], ["wing", "red wing"])
    assert network_of(tmp_path, TEXTS[1:]).weights(WING) == {("blue", "wing"): 0.5, ("long", "wing"): 0.5}
    back = network_of(tmp_path, ["thin wing", *reversed(TEXTS)])
    assert back.weights(WING)["red", "wing"] == 2 / 5
    assert back.memory.trails == [(WING, ("red", "wing"))]


def test_the_trail_is_at_one_and_all_else_is_below(tmp_path):
    network = network_of(tmp_path, [*TEXTS, "lone rotor"])
    trail = [WING, ("red", "wing"), FLAP, ("rotor",)]
    levels = network.activation(trail * 3)
    assert {concept for concept, level in levels.items() if level >= 1} == set(trail)
    assert levels["red", "flap"] > levels["blue", "flap"] > 0


def test_activation_spreads_to_successors_and_to_theirs(tmp_path):
    gains = network_of(tmp_path).spread(WING)
    assert (gains["red", "wing"], gains["red",]) == pytest.approx((1 / 6, 1 / 24))


def test_only_the_most_similar_trails_lead_and_old_ones_fade(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "MOST_TRAILS", 2)
    network = network_of(tmp_path)
    first, second = ["wing", "long wing", "flap", "short flap"], ["flap", "red flap"]
    network.memory.learn([], first)
    network.memory.learn([], second)
    gains = network.foreseen([WING, ("long", "wing"), FLAP])
    assert gains["short", "flap"] == pytest.approx(LAMBDA * (1 - math.exp(-3)) * FADE)
    assert ("red", "flap") not in gains
    assert network.foreseen([("rotor",)]) == {}
    network.memory.learn([], first)  # Taken again, it is the newest, and so it is not the one to go.
    network.memory.learn([], ["wing", "blue wing"])
    assert [len(trail) for trail in network.memory.trails] == [4, 2]
    assert ("red", "flap") not in network.foreseen([FLAP])


def test_two_readers_lose_none_of_each_others_uses(tmp_path):
    one, other = network_of(tmp_path), network_of(tmp_path)
    for reader in (one, other, one):
        reader.memory.learn([("wing", "red wing")], [])
    assert one.memory.uses[WING] == {("red", "wing"): 3}
