"""The page for reviewers, read as a browser would read it."""

import random
import re
import shutil
from html.parser import HTMLParser
from itertools import combinations

import pytest

import rulewright
from rulewright.api.html import document
from rulewright.explain.steps import Step
from rulewright.knowledge.loader import bundled_names
from rulewright.pages.graph import MOST_BOXES, Graph
from rulewright.pages.layers import BOX_HEIGHT, lay_out
from tests.conftest import ROOT
from tests.language.test_formatter import TABLE, scrambled
from tests.support import programs, relational_programs


class Page(HTMLParser):
    """Fails on a tag that is not closed in its turn."""

    def __init__(self, html):
        super().__init__()
        self.open, self.tags, self.pieces = [], [], []
        self.feed(html)
        assert self.open == []
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.open += [tag] * (tag != "meta")
        self.pieces += [" "] * (tag not in ("a", "b", "var", "span", "code", "strong"))

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.pieces += [data] * (self.open[-1:] not in (["style"], ["pre"]))

    def values(self, attribute):
        return [own[attribute] for _, own in self.tags if attribute in own]


def page_of(text, check=False):
    return Page(document(rulewright.loads(text), check))


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_page_is_whole_and_stands_alone(name):
    kb = rulewright.load(name)
    html = document(kb, check=False)
    page, ids = Page(html), Page(html).values("id")
    assert len(ids) == len(set(ids))
    assert {link.removeprefix("#") for link in page.values("href")} <= set(ids)
    assert not re.search(r"<script|<link|<img|src=|url\(|@import", html)
    assert kb.program.version in page.text and f"{len(kb.program.tests)} tests passed" in page.text
    comments = [" ".join(line.strip("#- ").split()) for line in kb.text.split("\n") if line.startswith("#")]
    assert [words for words in (*comments, *(rule.name for rule in kb.program.rules)) if words not in page.text] == []


def test_no_comment_is_lost_wherever_it_stands():
    texts = [TABLE, rulewright.load("benefit").text]
    texts += (programs.Generated(seed).text for seed in range(12))
    texts += (relational_programs.Generated(seed, bool(seed % 2)).text for seed in range(12))
    for seed, text in enumerate(texts, 5):
        text = scrambled(text, seed)
        page = page_of(text)
        assert set(re.findall(r"\bc\d+[ab]\b", text)) == set(re.findall(r"\bc\d+[ab]\b", page.text))


DECLARED = """
input n: number unit "kg"  input ok: boolean  input day: date  input body: text
input size: {small < big < huge}  input home: {house {semi_detached}, flat}  input tags: many {p, q}
relation road(from: symbol, to: symbol, km: number)
goal g: boolean
"""


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("[n = 1..<5, 9]", "n is from 1 kg up to but not including 5 kg or 9 kg"),
        ("not n * 2 > 1", "n × 2 is at most 1"),
        ("not [size >= big]", "size is below big"),
        ("not [home <> house, flat]", "home is house (of any kind) or flat"),
        ("[tags <> p, q]", "tags includes neither p nor q"),
        ("[n <> unknown] [day = ..2026-04-06]", "n is known and day is on or before 2026-04-06"),
        ("not (ok and n)", "these do not all hold together: ok is true n is above 0"),
        ("not (ok or n = 2)", "none of these holds: ok is true n is 2 kg"),
        ("ok + [n > 1] >= 2", "(1 if ok is true, else 0) + (1 if n is above 1 kg, else 0) is at least 2"),
        ("n - (n - 1) / (2 * n) > 0", "n − (n − 1) ÷ (2 × n) is above 0"),
        ("count(?k for road(km: ?k)) > 9", "the number of records of road (where km is K) is above 9"),
        ("years(day, 2026-01-01) < 18", "the number of whole years from day to 2026-01-01 is below 18"),
        ('body has (("a" or "b") with "c")', "body mentions (“a” or “b”) in the same sentence as “c”"),
        ("road(?a, _, 5) and not road(to: ?a)", "from is A and km is 5 and road has no record where to is A"),
        (
            "sum(?k for road(ely, km: ?k)) > 9",
            "the total of K over all records of road (where from is ely and km is K)",
        ),
    ],
)
def test_conditions_in_english(condition, words):
    assert words in page_of(f"{DECLARED} rule if {condition} then g").text


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("loan", "Then add 4.9 % to rate"),
        ("car", "count against “low power is true”, with strength 0.6"),
        ("orders", "Do remove the record Request and change the record Order so that state is cancelled"),
        ("pumps", "Right in 142 of the 143 cases that it covered (99.3%)."),
        ("pumps", "Right on rows that were held out 96.4%"),
    ],
)
def test_conclusions_in_english(name, words):
    assert words in Page(document(rulewright.load(name), check=False)).text


@pytest.mark.parametrize("strategy", ["sum", "product", "vote"])
def test_an_override_gives_its_value_outright(strategy):
    rules = "rule r override if ok then fee = 5 table t override [ok] then fee [false] then 6"
    text = page_of(f"input ok: boolean goal fee: number by {strategy} {rules}").text
    assert "Then fee is 5" in text and "if ok then fee 1 false 6" in text


def test_hundreds_of_conclusions_are_listed_and_not_drawn():
    page = page_of("input a0: integer " + " ".join(f"let a{at + 1} = a{at}" for at in range(201)))
    assert "a201 reads 1 thing: a200" in page.text and "svg" not in dict(page.tags)


def test_a_decision_table_is_a_table():
    assert "2 home or europe from 0 kg up to but not including 2 kg false post, certainty 0.9 4" in page_of(TABLE).text


def test_failures_findings_and_stale_scores_are_shown():
    page = page_of(
        'input n: number goal g: {a, b} rule r if [n > 5] [n < 2] then g = a test "t" given n = 1 expect g = a', True
    )
    assert "1 of 1 test failed" in page.text and "expected g = a, but it is unknown" in page.text
    assert "contradiction" in page.text and "It shows when n is" in page.text
    learned = rulewright.load("pumps").text
    assert "edited since" not in page_of(learned).text
    assert "edited since" in page_of(learned.replace(">= 80", ">= 81")).text


def test_users_text_stays_text():
    bad = "</title><script>x</script>&amp;'"
    name = f"`{bad}`"
    text = f'# {bad}\ntitle "{bad}" input {name}: {{"{bad}\\"", b}} ask "{bad}" unit "{bad}" goal g: boolean'
    kb = rulewright.loads(f'{text} rule {name} if [{name} = b] then g because "{bad}" test "{bad}" expect g', bad)
    result = kb.run({bad: "b"})
    for html in (document(kb), kb._repr_html_(), result._repr_html_(), result.how()._repr_html_()):
        page = Page(html)
        assert bad in page.text and "script" not in {tag for tag, _ in page.tags}


def test_included_rules_stand_in_their_place_and_no_folder_is_named(here):
    (here / "part.kb").write_text("# From the part\nrule middle if [n = 2] then g = 2")
    (here / "a.kb").write_text(
        'input n: integer goal g: integer rule top if [n = 1] then g = 1 include "part.kb" rule last if true then g = 3'
    )
    html = document(rulewright.load(here / "a.kb"))
    assert re.search("top If .* middle From the part If .* last If", Page(html).text) and str(here) not in html


def test_the_graph_looks_through_nested_conditions():
    program = rulewright.load("benefit").program
    reads = Graph(program).reads
    assert reads[program.attribute("means").index] == [~program.relation("adult").index]


def test_boxes_never_overlap_and_no_edge_passes_behind_one():
    for seed in range(30):
        rng = random.Random(seed)
        reads = {node: rng.sample(range(15), rng.randint(0, 2)) for node in range(15)}
        drawing = lay_out(reads, dict.fromkeys(reads, 50))
        lanes = {lane for route in drawing.routes.values() for lane in route[1:-1]}
        for one, other in combinations([*drawing.boxes.values(), *lanes], 2):
            least = 1 if {one, other} <= lanes else BOX_HEIGHT / 2 if {one, other} & lanes else BOX_HEIGHT
            assert one.x != other.x or abs(one.y - other.y) > least
        assert set(drawing.routes) == {(source, node) for node in reads for source in reads[node] if source != node}


def test_a_large_graph_is_drawn_in_small_pictures():
    lets = "".join(f"let x{at} = x{at - 1} + 1\n" for at in range(1, 2 * MOST_BOXES))
    page = page_of(f"input x0: number {lets}")
    widths = [int(own["width"]) for tag, own in page.tags if tag == "svg"]
    assert len(widths) == 2 * MOST_BOXES - 1 and max(widths) < 400


def test_a_deep_explanation_is_not_nested_without_end():
    root = step = Step("0")
    for depth in range(1, 600):
        step.children = [Step(str(depth))]
        step = step.children[0]
    page = Page(root._repr_html_())
    assert "(level 599) 599" in page.text and sum(tag == "ul" for tag, _ in page.tags) < 50


def test_results_and_scores_in_a_notebook():
    kb = rulewright.load("pumps")
    assert "action replace seal 0.96 replace_seal_1" in Page(kb.run({"leak": "steady"})._repr_html_()).text
    score = kb.evaluate(ROOT / "examples/pumps.csv")
    assert f"{score.right:,} of 1,200 rows right" in Page(score._repr_html_()).text


def test_the_command_replaces_only_its_own_pages(cli, here):
    assert cli("doc", "genes", "-o", "a.html")[0] == 0
    assert cli("doc", "family", "-o", "a.html", "--no-check")[0] == 0
    assert cli("doc", "family", "--no-check")[1] == (here / "a.html").read_text(encoding="utf-8")
    (here / "a.html").write_text("mine")
    assert cli("doc", "family", "-o", "a.html")[0] == 2
    assert (here / "a.html").read_text() == "mine"


@pytest.mark.outside
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_in_a_browser_it_fetches_nothing_and_fits_a_phone(here):
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab, asked = browser.new_page(viewport={"width": 380, "height": 700}), []
        tab.on("request", lambda request: asked.append(request.url))
        for kb in (rulewright.load("car"), rulewright.loads(TABLE)):
            tab.set_content(document(kb, check=False))
            assert tab.evaluate("document.documentElement.scrollWidth") <= 380
            spill = "a => a.lastChild.getBBox().width - a.children[1].getBBox().width"
            assert max(tab.eval_on_selector_all("svg a", f"links => links.map({spill})")) < 0
        browser.close()
    assert asked == []
