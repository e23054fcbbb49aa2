"""A red part on a large ball, in two tables with meaningless headings and shuffled rows."""

from benchmarks import scenes
from tests.support.planted.problem import Planted, disguise


def problem(seed):
    names = disguise(scenes.COLUMNS, seed)
    parts, links = scenes.tables(scenes.scenes(scenes.linked_pair, 120, seed), names, seed)
    unseen = scenes.scenes(scenes.linked_pair, 60, seed + 1)
    return Planted(
        parts, names["kind"], lambda kb: scenes.accuracy(kb, unseen, names) >= 0.95, {"facts": {"on": links}}
    )
