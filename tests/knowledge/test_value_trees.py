import random

from rulewright.knowledge import types as t


def test_what_is_under_some_nodes_is_what_has_one_of_them_as_an_ancestor():
    chance = random.Random(0)
    for _ in range(50):
        parents, way = [], []
        for code in range(30):
            way = way[: chance.randint(0, len(way))]
            parents.append(way[-1] if way else None)
            way.append(code)
        tree, nodes = t.Choice(tuple(map(str, range(30))), parents=tuple(parents)), set(chance.sample(range(30), 3))
        assert tree.under(nodes) == {code for code in range(30) if nodes & {code, *tree.ancestors(code)}}
