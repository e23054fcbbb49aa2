import json
import math
import random
from contextlib import suppress

import numpy as np
import pytest
from click.testing import CliRunner

import rulewright
from rulewright import CaseError, LearnerError
from rulewright.api.playing import Policy, play
from rulewright.cli.play import command
from rulewright.learners.boxes.merging import merged
from rulewright.learners.environments.bundled import Maze, Multiplexer, Pole
from rulewright.learners.environments.contest import Contest
from rulewright.learners.environments.environment import Environment
from rulewright.learners.environments.levels import LevelOptions, cut_up
from rulewright.learners.environments.spaces import Box, Discrete, MultiBinary

BY_HAND = """\
input x: number  input dx: number  input tilt: number  input spin: number
goal push: {back, forth} default back
rule falling if 10 * tilt + spin + dx / 2 > 0 then push = forth
"""
BEND = "##### #...# #.#.# #.#G# #####"


def learned(environment, learner, **options):
    """As it reads back from its text."""
    kb = rulewright.learn(environment, learner=learner, **{"episodes": 2} | options)
    return rulewright.loads(kb.text), kb.report


def test_boxes_balances_the_pole_by_run_lengths_far_longer_than_random_play():
    kb, report = learned("pole", "boxes", credit="runs", steps=20_000, longest=300)
    found = play(kb, Pole(), 10, seed=5, longest=300)
    assert found.reward > 8 * found.baseline
    assert "of the 225 situations" in report.notes[0]
    assert len(kb.program.rules) < 60
    assert "goal action: {left, right} by first" in kb.text


def test_merging_keeps_the_action_of_every_box():
    chance = np.random.default_rng(0)
    boxes = np.unique(chance.integers(4, size=(90, 4)), axis=0)
    actions = np.where(chance.random(len(boxes)) < 0.1, 2, boxes[:, 0] > boxes[:, 2])
    blocks, usual = merged(boxes, actions, [4] * 4, [True, False] * 2)
    for box, action in zip(boxes.tolist(), actions, strict=True):
        holding = (own.action for own in blocks if all(map(list.__contains__, own.allowed, box)))
        assert next(holding, usual) == action
    assert len(blocks) < len(boxes) / 3


@pytest.mark.parametrize(
    ("learner", "options"),
    [("boxes", {"steps": 4000}), ("ls1", {"steps": 30_000, "messages": 0}), ("ls1", {"credit": "brigade", "steps": 1})],
)
def test_a_maze_is_walked_from_every_cell(learner, options):
    kb, _ = learned(Maze(BEND), learner, **options)
    assert max(episode.steps for episode in play(kb, Maze(BEND), 40).episodes) == 6


@pytest.mark.parametrize("credit", ["sets", "brigade"])
def test_ls1_learns_the_six_multiplexer_as_productions(credit):
    kb, report = learned(Multiplexer, "ls1", credit=credit, seed=1, messages=0)
    for number in range(64):
        bits = [bool(number >> at & 1) for at in range(6)]
        answer = kb.run(dict(zip(["a0", "a1", "d0", "d1", "d2", "d3"], bits, strict=True)))["action"].value
        assert (answer == "one") == bits[2 + bits[0] + 2 * bits[1]]
    assert not kb.program.rules and 0 < len(kb.program.productions) <= 8 <= report.conditions


def test_ls1_leaves_a_message_where_two_places_feel_alike():
    kb, report = learned("dark-maze", "ls1", steps=100_000, seed=1)
    assert "set message" in kb.text
    assert report.scores["episode_length"] < 12
    again = rulewright.learn("dark-maze", learner="ls1", steps=1, episodes=2, into=kb)
    assert again.text.count("input message") <= 1


def test_any_rules_are_a_policy_in_a_loop_of_ones_own():
    world, policy = Pole(), Policy(rulewright.loads(BY_HAND), "pole")
    seen, _ = world.reset(seed=1)
    for _ in range(200):
        seen, _, has_fallen, _, _ = world.step(policy(seen))
        assert not has_fallen
    assert policy.notes == ["The sensors are taken in order, as x, dx, tilt, spin.", policy.notes[1]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" default back", "", "choose no push when x = "),
        ("{back, forth}", "{back, forth, wait}", "are not the actions of pole"),
        ("input x:", "input angle:", "has no sensor dx"),
    ],
)
def test_rules_that_do_not_fit_are_refused(old, new, message):
    with pytest.raises(CaseError, match=message):
        play(rulewright.loads(BY_HAND.replace(old, new)), "pole", 1)


def test_play_takes_a_factory_in_a_file(tmp_path):
    (tmp_path / "own.py").write_text("from rulewright.learners.environments.bundled import Pole as make\n")
    (tmp_path / "own.kb").write_text(BY_HAND)
    words = [
        str(tmp_path / "own.kb"),
        f"{tmp_path / 'own.py'}:make",
        "--episodes=2",
        "--longest=50",
        "--json",
        "--watch",
    ]
    result = CliRunner().invoke(command, words)
    assert json.loads(result.stdout)["rewards"] == [50, 50]
    assert "forth, by falling" in result.stderr


def test_gymnasium_spaces_are_taken_apart():
    gym = pytest.importorskip("gymnasium")
    world = Pole()
    world.observation_space = gym.spaces.Dict(
        dial=gym.spaces.Box(0, 1, (2,)),
        keys=gym.spaces.Tuple([gym.spaces.Discrete(3, start=-1), gym.spaces.MultiBinary(1)]),
        lift=gym.spaces.MultiDiscrete([4]),
    )
    world.action_space, world.observation_names, world.action_names = gym.spaces.Box(-2, 2, (1,)), None, None
    environment = Environment(world)
    assert [each.name for each in environment.sensors] == ["dial_1", "dial_2", "keys_1", "keys_2", "lift"]
    assert list(map(type, environment.read(world.observation_space.sample()))) == [float, float, int, bool, int]
    assert environment.actions == ["low", "middle", "high"]
    assert all(map(world.action_space.contains, environment.moves))
    assert play(rulewright.loads(BY_HAND), "CartPole-v1", 1, longest=80).reward == 80
    with pytest.raises(LearnerError, match="did you mean CartPole-v1"):
        Environment("CartPol-v1")


def altered(**parts):
    return type("Own", (Pole,), {"observation_names": None} | parts)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("mazes", {}, "did you mean maze"),
        ("no_such_module:make", {}, "there is no module"),
        ("random:Shufle", {}, "did you mean shuffle"),
        (random.Random, {}, "it has no reset"),
        ("pole", {"sensors": "a,b"}, "4 sensors, but there are names for 2"),
        ("pole", {"cuts": "angel=0"}, "did you mean angle"),
        ("pole", {"cuts": "angle=nan"}, "does not give thresholds"),
        ("pole", {"levels": 30}, "--with ls1"),
        (altered(observation_space=MultiBinary(10**4)), {}, "10,000 parts"),
        (altered(observation_space=Discrete(2)), {}, "failed with TypeError"),
        (altered(action_space=Box([-np.inf], [0])), {}, "no bounds"),
        (altered(step=lambda self, action: ((0,) * 4, 1, False, {})), {}, "step must return"),
        (altered(step=lambda self, action: 1 / 0), {}, r"test_environments.py:\d+: .* ZeroDivisionError"),
    ],
)
def test_a_bad_environment_is_refused_with_its_cause(source, options, message):
    with pytest.raises(LearnerError, match=message):
        rulewright.learn(source, learner="boxes", **options)


def test_only_the_action_needs_its_facts():
    orders = "relation line(count: number)  goal busy: boolean  rule if line(3) then busy\n"
    _, report = learned("multiplexer", "boxes", steps=2000, into=rulewright.loads(orders))
    assert report.scores["reward"] == 64
    with pytest.raises(CaseError, match="push depends on line, but an environment gives no facts"):
        play(rulewright.loads(f"{orders}{BY_HAND}rule if line(2) then push = forth"), "pole", goal="push")


def test_a_reward_threshold_of_nothing_is_still_one():
    assert Environment(altered(reward_threshold=0)).enough == 0


def test_thresholds_at_random_are_read_or_refused():
    chance, sensors = random.Random(0), Environment("pole").sensors + Environment("maze").sensors
    pieces = ["angle=", "row=", "=", ",", ", ", " ", ";", "-", "1", "0.5", "1e400", "nan", "9" * 400, "é", "\0"]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 6)))
        with suppress(LearnerError):
            cuts = cut_up(sensors, np.zeros((1, 6)), LevelOptions(cuts=text)).cuts
            assert all(list(own) == sorted(set(own)) and all(map(math.isfinite, own)) for own in cuts), text


def test_a_tie_goes_to_the_newcomer_so_that_a_shorter_policy_can_take_over():
    contest = Contest(Environment(Multiplexer), lambda policy: lambda _: policy[0], (0, "long"), random.Random(0))
    assert contest.enter((0, "short")) and contest.champion == (0, "short")
