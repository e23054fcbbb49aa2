import random
from pathlib import Path

import pytest

from rulewright.api.terms import assign_terms
from rulewright.api.thesauri import merge_thesauri
from rulewright.documents.reading import Document
from rulewright.documents.thesaurus import assigning
from rulewright.documents.thesaurus.indexer import Indexer
from rulewright.documents.thesaurus.model import ThesaurusError
from rulewright.documents.thesaurus.roots import read_roots
from rulewright.documents.thesaurus.wording import singular
from tests.support.thesauri import JOINTS, PAPERS, thesaurus

TERMS = thesaurus(
    *("blood", "Blood Transfusion", "Blood Transfusion Reaction", "Low Blood Pressure", "Library Science"),
    *("Low Blood Pressure, Orthostatic", "Quality of Life", "Xylans", "Hepatitis", "Hepatitis A", "Down Syndrome"),
    *("AIDS", "leukemia = ALL", "Diagnosis, Computer-Assisted", "Wounds and Injuries", "Other", "Protein-Protein Maps"),
)


def test_chronic_otitis_gives_102_and_otitis_101():
    indexer = Indexer(thesaurus("101 = otitis", "102 = chronic otitis"), "all")
    assert indexer.code("chronic otitis") == indexer.concepts("otitis, chronic") == ["102"]
    assert indexer.code("otitis") == indexer.concepts("otitis") == ["101"]
    assert (indexer.code("chronic"), indexer.code("acute otitis"), indexer.code("the")) == (["102"], [], [])


@pytest.mark.parametrize(
    ("text", "concepts"),
    [
        ("A blood transfusion reaction", ["Blood Transfusion Reaction"]),
        ("Transfusions of the blood", ["Blood Transfusion"]),
        ("blood cell transfusion", ["Blood Transfusion"]),
        ("In the blood, transfusion fails", ["blood"]),
        ("It was blood. Transfusion followed.", ["blood"]),
        ("it was blood . transfusion followed .", ["blood"]),
        ("transfusion and blood", ["blood"]),
        ("A science library is a library of science", []),
        ("life quality and xylan", ["Quality of Life", "Xylans"]),
        ("hepatitis a is rare", ["Hepatitis A"]),
        ("hepatitis in a child", ["Hepatitis"]),
        ("Any other syndrome, but Down's", []),
        ("Down syndrome", ["Down Syndrome"]),
        ("All hearing aids", []),
        ("ALL with AIDS", ["leukemia", "AIDS"]),
        ("ALL THE WOUNDS AND INJURIES", ["Wounds and Injuries"]),
        ("computer assisted diagnoses", ["Diagnosis, Computer-Assisted"]),
        ("Diagnosis, computer-assisted", ["Diagnosis, Computer-Assisted"]),
        ("protein maps", []),
        ("protein-protein maps", ["Protein-Protein Maps"]),
        ("", []),
    ],
)
def test_phrases(text, concepts):
    assert Indexer(TERMS).concepts(text) == concepts


def test_all_words_or_over_half():
    assert Indexer(TERMS, "all").concepts("Blood is needed for any transfusion") == ["Blood Transfusion"]
    assert Indexer(TERMS, "all").concepts("Computer diagnosis of depression") == []
    most = Indexer(TERMS, "most")
    assert most.concepts("Computer diagnosis of depression") == ["Diagnosis, Computer-Assisted"]
    assert most.concepts("computer assisted design") == []
    assert most.concepts("diagnosis of a diagnosis") == []
    assert most.concepts("low blood pressure") == ["Low Blood Pressure"]


@pytest.mark.parametrize("match", ["phrase", "all", "most"])
def test_texts_together_give_what_each_gives_alone(match, monkeypatch):
    chance = random.Random(0)
    words = [
        "blood",
        "transfusion",
        "reaction",
        "low",
        "pressure",
        "of",
        "and",
        "a",
        "hepatitis",
        ",",
        ".",
        "x",
        "down",
    ]
    texts = [" ".join(chance.choices(words, k=chance.randint(0, 14))) for _ in range(150)]
    monkeypatch.setattr(assigning, "_BATCH", 2000)
    indexer, together = Indexer(TERMS, match), assign_terms(TERMS, texts, match).terms
    assert [set(own) for own in together.values()] == [set(indexer.concepts(text)) for text in texts]


def test_plurals():
    pairs = "box boxes, disease diseases, study studies, virus viruses, prosthesis prostheses, fungus fungi, mouse mice"
    assert all(len(set(map(singular, pair.split()))) == 1 for pair in pairs.split(", "))
    assert len(set(map(singular, ["plan", "plane", "base", "basis", "organ", "organism", "Ca", "case"]))) == 8


def test_coagulopathy_meets_blood_clotting_and_dialysis_stays_whole():
    roots, known = read_roots("medical"), thesaurus("blood clotting", "dialysis", "bacteriolysis", "hepatitis")
    assert Indexer(known).concepts("coagulopathy") == []
    assert Indexer(known, roots=roots).concepts("coagulopathy") == ["blood clotting"]
    assert roots.meaning("hemodialysis") == ("blood", "dialysis")
    assert Indexer(known, "most", roots).concepts("hemodialysis") == ["dialysis"]
    assert Indexer(known, roots=roots).concepts("inflammation of the liver") == ["hepatitis"]
    assert roots.meaning("lymphoproliferative") == ("lymph", "proliferative")
    assert all(roots.meaning(word) == (word,) for word in ("render", "normal", "mystery", "other", "chemical"))


def test_a_list_of_roots_of_ones_own(here):
    Path("roots.txt").write_text("-aqua-, hydro- = water  # both\n-phobia = fear\n")
    assert read_roots("roots.txt").meaning("aquaphobias") == ("water", "fear")
    Path("roots.txt").write_text("-aqua- = water\nhydro water\n")
    with pytest.raises(ThesaurusError, match=r"roots\.txt:2: this is not a root"):
        read_roots("roots.txt")


def test_hit_rate():
    documents = [
        Document("a", "Gout of the knee and hip", fields={"mesh": "*Gout/diagnosis; hip; colchicine; Diet"}),
        Document("b", "Gout", fields={"mesh": '["gouty arthritis"]'}),
        Document("not judged", "Knee"),
    ]
    found = assign_terms(JOINTS, documents, given="mesh").agreement
    assert (found.documents, found.hit_rate, found.recall) == (2, 3 / 4, 3 / 5)


def test_the_weightiest_terms_and_titles():
    documents = [Document("a", "Knee. Gout. Hip. Hip.", "Anemia"), Document("b", "Knee")]
    assert assign_terms(JOINTS, documents, top=1).terms == {"a": ["hip"], "b": ["knee"]}
    assert assign_terms(JOINTS, documents, titles=True).terms == {"a": ["anemia"], "b": []}


def test_unmatched_terms_are_proposed_and_can_be_merged_in():
    known = thesaurus("hydrostatic bearings < bearings", "thrust bearings < bearings", "turning machine")
    terms = "hydrostatic thrust bearings; ball bearings; machines for turning; turned machine; bearing wear"
    done = assign_terms(known, [Document("a", "", fields={"terms": terms})], given="terms")
    assert {own.term: (own.kind, *own.concepts) for own in done.proposals} == {
        "hydrostatic thrust bearings": ("compound", "hydrostatic bearings", "thrust bearings"),
        "ball bearings": ("narrower", "bearings"),
        "machines for turning": ("synonym", "turning machine"),
        "turned machine": ("synonym", "turning machine"),
        "bearing wear": ("new",),
    }
    merged, report = merge_thesauri(known, done.proposed())
    assert (merged.find("turned machine"), report.conflicts) == ("turning machine", [])
    assert "ball bearings" in merged.children["bearings"]
    assert not assign_terms(merged, [Document("a", "", fields={"terms": terms})], given="terms").proposals


def test_phrases_of_the_texts_are_proposed():
    texts = ["Psoriatic arthritis of the knee."] * 3 + ["Septic arthritis.", "Some gout."] * 2
    assert assign_terms(JOINTS, texts).proposals == [("psoriatic arthritis", "narrower", ("arthritis",), 3)]
    assert assign_terms(JOINTS, PAPERS).proposals == []
