import pytest

from rulewright.authoring.services.completion import complete
from rulewright.authoring.services.hover import hover
from rulewright.authoring.services.mentions import definition, mention_at, references
from tests.support.editing import CURSOR, SAMPLES, at_cursor

DECLARED = """
input job: {salaried, self_employed, "odd jobs", ">50K"}
input `credit score`: integer
# Whether the bank has been warned.
input alert: boolean ask "An alert?"
goal risk: {low < high}
let work = job
relation order(id: integer, state: {open, shipped})
rule steady if alert then risk = low
"""


def completed(text):
    project, document, offset = at_cursor(text)
    return complete(project.declarations, document, offset)


def offered(text):
    return [offer.text for offer in completed(DECLARED + text).offers]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("ru‸", ["rule"]),
        ("rule if [‸", ["job", "credit score", "alert", "risk", "work"]),
        ("rule if cre‸", ["`credit score`"]),
        ("rule if `cre‸` > 1", ["`credit score`"]),
        ("rule if [credit s‸ > 1]", ["credit score"]),
        ("rule if [job = ‸", ["salaried", "self_employed", "odd jobs", '">50K"', "unknown"]),
        ("rule if [job = salaried, Self-e‸] then risk = low", ["self_employed"]),
        ("rule if [work = sa‸\nrule other if alert then risk = high", ["salaried"]),
        ('rule if job = "o‸', ['"odd jobs"']),
        ("rule if [alert = ‸]", ["true", "false", "unknown"]),
        ("rule if [risk = low..‸", ["low", "high"]),
        ("rule if alert th‸", ["then"]),
        ("rule if alert then ‸", ["risk", "order("]),
        ("rule if alert then risk = ‸", ["low", "high"]),
        ("rule if alert then risk = if alert then low else h‸", ["high"]),
        ("rule if [job = ] and alert then risk = h‸", ["high"]),
        ("input x: n‸", ["number"]),
        ("goal x: boolean by no‸", ["noisy_or"]),
        ("goal x: {one, two} default t‸", ["two"]),
        ("table t [job | ri‸", ["risk"]),
        ("table t [job | risk] then risk\n [salaried | low] then low\n [_ | _] then low\n [_ | ‸", ["low", "high"]),
        ("table t [alert | job] then risk\n [true | s‸] then low\n [_ | _] then high", ["salaried", "self_employed"]),
        ("table t [job] then risk\n [salaried] then h‸", ["high"]),
        ('test "t" given ‸', ["job", "`credit score`", "alert", "order("]),
        ('test "t" given alert, job = se‸', ["self_employed"]),
        ('test "t" expect st‸', ["steady fired"]),
        ('test "t" expect risk needs {a‸', ["alert"]),
        ("fact order(1, ‸", ["open", "shipped"]),
        ("rule when order(st‸", ["state: "]),
        ("rule when order(state: ?s) and ?s = sh‸", ["shipped"]),
        ("rule when ?o is order(?id, _) do modify ?o(state: ‸", ["open", "shipped"]),
        ("rule when ?o is order(?id, _) do say ?i‸", ["?id"]),
        ("let x = sq‸", ["sqrt"]),
    ],
)
def test_offers_fit_their_place(text, first):
    assert offered(text)[: len(first)] == first


@pytest.mark.parametrize("text", ["# a jo‸", "input jo‸", 'title "jo‸', "input x: {sa‸", "rule if alert cf 1‸"])
def test_nothing_is_offered_where_the_author_makes_up_the_words(text):
    assert offered(text) == []


def test_an_offer_replaces_the_word_with_its_quotes():
    text = DECLARED + 'rule if job = "od‸" then risk = low'
    start, end = completed(text).span
    assert text[start : end + 1] == '"od‸"'


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_a_name_is_offered_while_it_is_being_typed(path):
    project, document, _ = at_cursor(text := path.read_text(encoding="utf-8"))
    names = project.declarations
    uses = [own for symbol in list(names.attributes)[-2:] for own in references(project, symbol) if not own.slot.is_new]
    for use in uses[-3:]:
        declared = "".join(document.text[own.start : own.end] for own in document.passages if own.keyword != "RULE")
        start = document.passage_at(use.span[0]).start
        offers = completed(f"{declared}\n{text[start : use.span[0] + 1]}{CURSOR}").offers
        assert use.symbols[0].name in [offer.name for offer in offers]


def test_hover_gives_the_declaration_and_its_comment():
    found = hover(*at_cursor(DECLARED + "rule if AL‸ERT and"))
    assert found[1:] == ('input alert: boolean ask "An alert?"', "Whether the bank has been warned.")
    assert hover(*at_cursor(DECLARED + "rule if [job = self emp‸loyed]")).words == "self_employed is a value of job."
    assert hover(*at_cursor(DECLARED + "let x = rou‸nd(1.5)")).code == "round(x) or round(x, places)"
    assert hover(*at_cursor(DECLARED + "rule i‸f alert")) is None


def test_definitions_lie_in_included_files(tmp_path):
    (tmp_path / "parts.kb").write_text(DECLARED)
    document, span = definition(*at_cursor('include "parts.kb"\nrule if [job = sala‸ried', tmp_path / "main.kb"))
    assert (document.path.name, document.text[slice(*span)]) == ("parts.kb", "salaried")
    assert definition(*at_cursor('include "pa‸rts.kb"', tmp_path / "main.kb"))[0].path.name == "parts.kb"
    assert definition(*at_cursor('include "../pa‸rts.kb"', tmp_path / "inner" / "main.kb")) is None


def test_references_leave_out_namesakes():
    text = "input a: {lo‸w, high}\ninput b: {low, high}\nrule low if [a = LOW] [b = low] and a = low then c # low"
    project, document, offset = at_cursor(text)
    found = references(project, mention_at(project, document, offset).symbols[0])
    assert [document.position(own.span[0]) for own in found] == [(0, 10), (2, 17), (2, 40)]
