"""What the server answers, and what it refuses."""

import json
import random

import pytest
from fastapi import FastAPI

import rulewright
from rulewright.server import Limits, create_app
from tests.support.messy import mutated
from tests.support.serving import EVERY_TYPE, Client, problems

POOR = {"job": "none", "history": "poor"}
HOUSEHOLD = {"resident": True, "savings": 0, "tenure": "owning"}


@pytest.fixture(scope="module")
def loan():
    return Client(create_app("loan", reload=False, limits=Limits(body=20_000, cases=3)))


@pytest.fixture(scope="module")
def benefit():
    return Client(create_app("benefit", reload=False))


@pytest.fixture(scope="module")
def odd():
    return Client(create_app(rulewright.loads(EVERY_TYPE)))


def test_a_decision_is_what_run_prints(loan, cli):
    response = loan.post("/decide", POOR | {"income": {"value": 100, "certainty": 0.5}, "debt": None})
    settings = ["--set=job=none", "--set=history=poor", "--set=income=100 cf 0.5"]
    assert response.text + "\n" == cli("run", "loan", *settings, "--json")[1]
    assert response.json()["goals"]["decision"]["value"] == "decline"
    assert response.headers["Rulewright-Version"] == rulewright.load("loan").program.version


def test_many_cases_come_back_in_order(loan):
    cases = [POOR, {}, {"fraud_alert": True}]
    expected = [rulewright.load("loan").run(case).to_dict() for case in cases]
    assert loan.post("/decide-many", {"cases": cases}).json() == {"results": expected}


def test_rows_go_by_name_or_in_order(benefit):
    rows = [["ann", 30, 500, False], {"name": "bo", "age": 3, "income": 0, "student": False}]
    found = benefit.post("/decide", HOUSEHOLD | {"member": rows}).json()
    assert found == rulewright.load("benefit").run(HOUSEHOLD | {"member": rows}).to_dict()
    assert found["goals"]["outcome"]["value"] == "award"


def test_explanations_are_what_explain_prints(loan, cli):
    asked = {"case": POOR, "how": ["risk"], "why_not": ["decision = approve"], "what_if": {"income": 5}}
    flags = ["--how=risk", "--why-not=decision = approve", "--what-if=income = 5", "--json"]
    printed = cli("explain", "loan", "--set=job=none", "--set=history=poor", *flags)[1]
    assert loan.post("/explain", asked).json() == json.loads(printed)
    assert list(loan.post("/explain", {"case": POOR}).json()["how"]) == ["decision", "rate"]


def test_a_consultation_needs_no_state(benefit):
    script = HOUSEHOLD | {"member 1": True, "member 1 name": "ann", "member 1 age": 30, "member 1 income": 0}
    script |= {"member 1 student": False, "member 2": False}
    answers = {}
    while question := (reply := benefit.post("/consult", {"answers": answers}).json())["question"]:
        assert reply["why"][0]["claim"].endswith("is being sought")
        answers[question["name"]] = script[question["name"]]
    assert answers == script
    whole = rulewright.load("benefit").run(HOUSEHOLD | {"member": [("ann", 30, 0, False)]})
    assert reply["goals"] == whole.to_dict()["goals"]
    assert reply["how"]["outcome"][0]["claim"].startswith("outcome = award")


def test_a_consultation_gives_candidates_and_keeps_to_its_goals():
    answers = {"trouble": "wont_start", "cranking": "slow", "headlights": "dim"}
    reply = Client(create_app("car", reload=False)).post("/consult", {"answers": answers, "goals": ["fault"]}).json()
    assert list(reply["goals"]) == ["fault"]
    assert reply["goals"]["fault"]["provisional"]
    assert reply["goals"]["fault"]["candidates"][0]["value"] == reply["goals"]["fault"]["value"]


@pytest.mark.parametrize(
    ("path", "body", "field", "words"),
    [
        ("/decide", {"incme": 1}, "incme", "did you mean income?"),
        ("/decide", {"income": -1}, "income", "at least 0"),
        ("/decide", {"income": "500"}, "income", "write it as 500"),
        ("/decide", {"income": True}, "income", "must be a number"),
        ("/decide", {"age": 1.5}, "age", "a whole number"),
        ("/decide", {"job": "Salaried"}, "job", 'write it as "salaried"'),
        ("/decide", {"job": "salaryed"}, "job", "did you mean salaried?"),
        ("/decide", {"job": {"value": "none", "certainty": 0}}, "job.certainty", "above 0"),
        ("/decide", {"job": {"certainty": 1}}, "job.value", "missing"),
        ("/decide", [POOR], None, "must be an object"),
        ("/decide-many", {"cases": [POOR, {"age": 200}]}, "cases[1].age", "at most 120"),
        ("/decide-many", {"cases": [{}] * 4}, "cases", "the limit is 3"),
        ("/explain", {}, "case", "missing"),
        ("/explain", {"case": {}, "how": ["rsk"]}, "how[0]", "did you mean risk?"),
        ("/explain", {"case": {}, "why_not": ["risk = low", "risk = lo"]}, "why_not[1]", "did you mean low?"),
        ("/explain", {"case": {}, "what_if": {"age": "old"}}, "what_if.age", "a whole number"),
        ("/explain", {"case": {}, "why_not": ["=" * 1001]}, "why_not[0]", "the limit is 1,000"),
        ("/consult", {"answers": {"term": 0}}, "answers.term", "at least 1"),
    ],
)
def test_a_bad_field_is_named(loan, path, body, field, words):
    (problem,) = problems(loan.post(path, body))
    assert problem.get("field") == field
    assert words in f"{problem['message']} {problem.get('hint')}"


@pytest.mark.parametrize(
    ("rows", "path"),
    [
        ({}, ["member"]),
        ({"member": [["ann", 30]]}, ["member", 0]),
        ({"member": [["ann", 300, 0, False]]}, ["member", 0, 1]),
        ({"member": [{}, {"agee": 3}]}, ["member", 1, "agee"]),
    ],
)
def test_a_bad_row_or_a_forgotten_relation_is_named(benefit, rows, path):
    assert [problem["path"] for problem in problems(benefit.post("/decide", HOUSEHOLD | rows))] == [path]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "not JSON"),
        (b'{"age": 1,\n}', 400, "line 2"),
        (b'{"age": 1, "age": 2}', 400, "age is given twice"),
        (b'{"income": NaN}', 400, "no NaN"),
        (b'{"job": "\xff"}', 400, "UTF-8"),
        (b"[" * 10_000, 400, "nested"),
        (b'{"age": ' + b"9" * 5000 + b"}", 400, "digits"),
        (b'{"income": 1e999}', 422, "income"),
        (b'{"job": "\\ud800' + b"[" * 99 + b'"}', 422, "job has no value"),
        (b" " * 20_001, 413, "20,000 bytes"),
    ],
    ids=lambda part: str(part)[:20],
)
def test_a_bad_body_is_refused(loan, body, status, words):
    assert words in problems(loan.send("/decide", body), status)[0]["message"]


def test_a_chunked_body_is_not_read_past_the_limit(loan):
    sent = []

    async def endless():
        while True:
            sent.append(b" " * 1000)
            yield sent[-1]

    assert problems(loan.send("/decide", endless()), 413)
    assert len(sent) == 21


def test_other_types_paths_and_methods_are_told_what_to_do(loan):
    assert "application/json" in problems(loan.request("POST", "/decide", data={"a": 1}), 415)[0]["hint"]
    assert "/decide" in problems(loan.get("/docs"), 404)[0]["hint"]
    assert problems(loan.get("/decide"), 405)


def test_the_schema_comes_from_the_declarations(odd):
    schema = odd.get("/openapi.json").json()
    assert schema == odd.app.openapi()
    case = schema["components"]["schemas"]["Case"]
    size = case["properties"]["plot size (ha)"]
    assert (size["x-unit"], size["anyOf"][0]) == ("<ha>", {"type": "number", "minimum": 0, "exclusiveMaximum": 100})
    assert case["properties"]["<b>ok?</b>"]["description"] == "<script>alert(1)</script>\n\nHelp & <i>more</i>"
    assert case["properties"]["__proto__"]["anyOf"][0]["enum"] == ["<a>", "A a", "a_a", "é€"]
    assert case["required"] == ["a.b (c)"]


def test_every_type_goes_in_and_comes_out(odd):
    case = {"$ref": 2**63 - 1, "7": "2026-04-06", "extras": ["garden", "slate"], "a.b (c)": [], "plot size (ha)": 99.9}
    goals = odd.post("/decide", case).json()["goals"]
    assert [goals[name]["value"] for name in ("exact", "due", "kinds")] == [2**63 - 1, "2026-04-06", ["green"]]
    wrong = {"$ref": 2**63, "7": "2026-02-30", "extras": "garden", "a.b (c)": {}, "plot size (ha)": 100, "code": 7}
    assert [problem["path"] for problem in problems(odd.post("/decide", wrong))] == [[name] for name in wrong]


def test_the_ends_of_a_range_belong_to_it():
    client = Client(create_app(rulewright.loads("input x: number 0..1 goal y: number rule if true then y = x")))
    assert [client.post("/decide", {"x": x}).status_code for x in (-0.1, 0, 1, 1.1)] == [422, 200, 200, 422]


def test_a_damaged_body_is_answered_or_refused(benefit):
    case = HOUSEHOLD | {"member": [["ann", 40, 900, False]]}
    bodies = {"/decide": case, "/consult": {"answers": case}, "/explain": {"case": case, "why_not": ["rent = 3"]}}
    chance = random.Random(0)
    for path, body in [*bodies.items()] * 30:
        response = benefit.send(path, mutated(chance, json.dumps(body).encode()))
        assert response.status_code in (200, 400, 422)
        assert ("problems" in response.json()) == (response.status_code != 200)


def test_a_synonym_is_taken_but_never_given():
    text = "input a: {car also auto, bus} goal b: {car also auto, bus} rule if [a = car] then b = car"
    client = Client(create_app(rulewright.loads(text)))
    assert client.post("/decide", {"a": "auto"}).json()["goals"]["b"]["value"] == "car"
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert schemas["Case"]["properties"]["a"]["anyOf"][0]["enum"] == ["car", "bus", "auto"]
    assert "auto" not in str(schemas["Goals"])


def test_any_json_in_any_field_is_taken_or_named(odd):
    for name in odd.app.state.served.current().kb.inputs:
        for value in ([None], [[1]], [{}], {"value": [1.5]}, {"value": {}}, {}, [], "", 1e308, -1, False):
            response = odd.post("/decide", {"a.b (c)": [[value, value], value], name: value})
            assert problems(response)[0]["path"][0] == "a.b (c)"
    with pytest.raises(rulewright.CaseError, match="job has no value"):
        rulewright.load("loan").run({"job": [None]})


def test_text_that_would_take_for_ever_to_read_is_refused_unread(odd):
    case = {"note": "`" * 20_001, "$ref": "1" * 900_000 + "x", "a.b (c)": []}
    assert [problem["field"] for problem in problems(odd.post("/decide", case))] == ["note", "$ref"]
    assert problems(odd.post("/explain", {"case": {"a.b (c)": []}, "how": [" " * 999 + "a"]}))[0]["field"] == "how[0]"


def test_no_message_tells_where_the_files_are(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "more.kb").write_text('require x < 9 because "too big"\nrule big if x > 1 then y')
    (tmp_path / "main.kb").write_text('input x: integer\ngoal y: boolean\ninclude "parts/more.kb"')
    client = Client(create_app(tmp_path / "main.kb", reload=False))
    assert problems(client.post("/decide-many", {"cases": [{"x": 1}, {"x": 10}]})) == [
        {
            "message": "too big",
            "field": "cases[1]",
            "path": ["cases", 1],
            "hint": "x is 10",
            "place": "parts/more.kb:1:9",
        }
    ]
    replies = [client.post("/explain", {"case": {"x": 2}}), client.post("/consult", {})]
    replies.append(client.post("/consult", {"answers": {"x": 2}}))
    assert all('"parts/more.kb:2:' in reply.text for reply in replies)
    assert not any(tmp_path.name in reply.text for reply in [*replies, client.get("/openapi.json")])


def test_it_mounts_in_another_service_with_host_functions(tmp_path, caplog):
    def score(name: str) -> int:
        return {"ann": 700}[name] if name != "eve" else int((tmp_path / "scores").name + str(tmp_path))

    (tmp_path / "credit.kb").write_text("input who: symbol goal good: boolean rule if score(who) > 600 then good")
    host = FastAPI()
    host.mount("/credit", create_app(tmp_path / "credit.kb", {"score": score}, guard=False))
    client = Client(host, address="https://shop.example")
    assert client.post("/credit/decide", {"who": "ann"}).json()["goals"]["good"]["value"] is True
    assert client.get("/credit/openapi.json").json()["servers"] == [{"url": "/credit"}]
    assert client.get("/credit/form.js").status_code == 200
    failed = client.post("/credit/decide", {"who": "eve"})
    assert "function" in problems(failed, 500)[0]["message"]
    assert tmp_path.name not in failed.text
    assert tmp_path.name in caplog.text
