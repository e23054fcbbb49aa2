import random
from dataclasses import replace

import networkx
import pytest

from rulewright.api.thesauri import merge_thesauri
from rulewright.documents.thesaurus.model import Link
from tests.support.thesauri import public, random_thesaurus, thesaurus


def is_a(made):
    return {(name, parent) for name, concept in made.concepts.items() for parent in concept.parents}


def test_rickettsia_gains_six_of_the_ten_children():
    known = ["prowazekii", "rickettsii", "tsutsugamushi", "typhi"]
    new = ["siberica", "conorii", "australis", "akari", "canada", "parkeri"]
    mesh = thesaurus(*(f"Rickettsia {kind} < Rickettsia < Bacteria" for kind in known))
    snomed = thesaurus(*(f"Rickettsia {kind} < Rickettsia, NOS < Etiology" for kind in known + new))
    merged, report = merge_thesauri(mesh, snomed, graft=True)
    assert report.added == [f"Rickettsia {kind}" for kind in new]
    assert len(merged.children["Rickettsia"]) == 10
    assert report.left_out == ["Etiology"]
    assert merge_thesauri(mesh, snomed)[0].concepts["Rickettsia"].parents == ("Bacteria", "Etiology")


def test_conflicts_and_cycles_are_reported():
    first = thesaurus("b < a", "whale < fish < animal", "cat < mammal < animal", "dog < animal")
    second = thesaurus("a < new < b", "whale < mammal", "cat < animal", "dog < mammal < animal")
    merged, report = merge_thesauri(first, second)
    assert report.cycles == [["a", "new", "b", "a"]]
    assert report.conflicts == [("whale", ("fish",), ("mammal",))]
    assert report.implied_is_a == [("cat", "animal")]
    assert is_a(merged) - is_a(first) == {("new", "b"), ("whale", "mammal"), ("dog", "mammal")} == set(report.new_is_a)


def test_how_concepts_coincide():
    first = thesaurus("Anemia, Hemolytic", "gout = podagra", "AIDS", "sclerosis = MS", "Knee", "a = x", "b = x")
    second = thesaurus("hemolytic anemias", "Podagra", "aid", "stenosis = MS", "knee", "x")
    merged, report = merge_thesauri(first, second)
    assert {own.first: own.by for own in report.coincident} == {
        "Anemia, Hemolytic": "wording",
        "gout": "synonym",
        "Knee": "letter case",
    }
    assert merged.find("hemolytic anemias") == "Anemia, Hemolytic"
    assert report.ambiguous_words == [("MS", ["sclerosis", "stenosis"])]
    assert len(merge_thesauri(first, second, exact=True)[1].coincident) == 1


def test_an_identifier_outranks_a_name():
    def identified(**ids):
        made = thesaurus(*ids)
        return replace(made, concepts={name: own._replace(identifier=ids[name]) for name, own in made.concepts.items()})

    merged, report = merge_thesauri(identified(old="X:1"), identified(new="X:1", old="X:2"))
    assert report.coincident == [("old", "new", "identifier")]
    assert (merged.find("X:1"), merged.find("X:2")) == ("old", "old (2)")


def test_cognitive_graphs_merge_the_same_way():
    first = thesaurus("rain", "floods", "crops", links=[("rain", "causes", "floods"), ("rain", "helps", "crops")])
    links = [("Rain", "Causes", "flood"), ("flood", "causes", "famine"), ("Rain", "harms", "crops")]
    merged, report = merge_thesauri(first, thesaurus("Rain", "flood", "famine", "crops", links=links))
    assert set(merged.links) - set(first.links) == {("floods", "causes", "famine"), ("rain", "harms", "crops")}
    assert report.disputed_links == [(Link("rain", "helps", "crops"), Link("rain", "harms", "crops"))]


def check_report(first_names, first_links, second_names, second_links, merged, report):
    """Works out the report again from plain sets of names and links, with networkx."""
    graphs = [networkx.DiGraph(list(links)) for links in (first_links, second_links)]

    def above(side, name):
        return networkx.descendants(graphs[side], name) if name in graphs[side] else set()

    assert {own.first for own in report.coincident} == first_names & second_names
    assert set(report.added) == second_names - first_names
    assert set(report.only_in_first) == first_names - second_names
    implied = {(child, parent) for child, parent in second_links - first_links if parent in above(0, child)}
    refused = {tuple(cycle[:2]) for cycle in report.cycles}
    assert set(report.implied_is_a) == implied
    assert set(report.new_is_a) == second_links - first_links - implied - refused
    assert is_a(merged) == first_links | set(report.new_is_a)
    whole = networkx.DiGraph(list(is_a(merged)))
    assert networkx.is_directed_acyclic_graph(whole)
    for cycle in report.cycles:
        assert tuple(cycle[:2]) in second_links and cycle[0] == cycle[-1] and networkx.is_path(whole, cycle[1:])
    only_first = {child for child, parent in first_links - second_links if parent not in above(1, child)}
    only_second = {child for child, _ in second_links - first_links - implied}
    assert {own.concept for own in report.conflicts} == only_first & only_second


def test_random_reports_are_right():
    cycles = 0
    for seed in range(100):
        chance = random.Random(seed)
        first, second = random_thesaurus(chance), random_thesaurus(chance)
        merged, report = merge_thesauri(first, second)
        check_report(set(first.concepts), is_a(first), set(second.concepts), is_a(second), merged, report)
        assert merge_thesauri(merged, second)[0] == merged == merge_thesauri(merged, merged)[0]
        cycles += len(report.cycles)
    assert cycles > 20


@pytest.mark.slow
def test_the_report_on_two_editions_of_mesh_is_right():
    files = public("mtrees2015.txt"), public("mtrees2019.bin")
    merged, report = merge_thesauri(*files)
    renamed = {own.second: own.first for own in report.coincident if own.by != "name"}
    editions = []
    for file, names in zip(files, ({}, renamed), strict=True):
        rows = [line.strip().rsplit(";", 1) for line in file.read_text().splitlines() if line.strip()]
        at = {number: names.get(heading, heading) for heading, number in rows}
        editions += [set(at.values()), {(at[n], at[n.rpartition(".")[0]]) for n in at if "." in n}]
    assert len(report.coincident) - len(renamed) == 26_829
    check_report(*editions, merged, report)
