"""Who is answered. Every request here stays in this process."""

import pytest

import rulewright
from rulewright.server import create_app
from tests.support.serving import TOKEN, Client, problems

KB = rulewright.loads('title "Secret rules" input x: boolean goal y: boolean rule if x then y')
ROUTES = [("POST", f"/{name}") for name in ("decide", "decide-many", "explain", "consult")]
ROUTES += [("GET", "/status"), ("GET", "/openapi.json")]


@pytest.fixture(scope="module")
def local():
    return create_app(KB)


@pytest.fixture(scope="module")
def locked():
    return Client(create_app(KB, token=TOKEN), address="http://rules.example", peer="192.0.2.1")


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:80", "127.0.0.1:8000", "[::1]:8000"])
def test_this_machine_and_its_own_page_are_answered(local, host):
    for headers in ({}, {"Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}):
        assert Client(local).post("/decide", {}, headers={"Host": host} | headers).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "other.example:8000", "Origin": "http://other.example:8000"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "0.0.0.0:8000"},
        {"Host": ""},
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_a_foreign_page_is_not(local, headers):
    for method, path in ROUTES:
        response = Client(local).request(method, path, json={}, headers=headers)
        assert problems(response, 403)
        assert "access-control-allow-origin" not in response.headers


def test_another_machine_is_not_answered_whatever_host_it_claims(local):
    assert "token" in problems(Client(local, peer="192.0.2.1").post("/decide", {}), 403)[0]["hint"]


@pytest.mark.parametrize("given", ["", "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "é"])
def test_everything_about_the_rules_needs_the_token(locked, given):
    for method, path in ROUTES:
        response = locked.request(method, path, json={}, headers={"Authorization": given.encode()})
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_the_token_lets_any_machine_in(locked):
    headers = {"Authorization": f"bearer {TOKEN}"}
    assert locked.post("/decide", {"x": True}, headers=headers).json()["goals"]["y"]["value"] is True
    assert locked.get("/openapi.json", headers=headers).json()["security"] == [{"token": []}]


def test_the_page_is_open_but_says_nothing_and_may_load_nothing_foreign(locked):
    page = locked.get("/")
    assert (page.status_code, "Secret" in page.text) == (200, False)
    directives = dict(part.split(" ", 1) for part in page.headers["Content-Security-Policy"].split("; "))
    assert directives["default-src"] == directives["frame-ancestors"] == "'none'"
    assert set(directives.values()) == {"'none'", "'self'", "'script'"}


@pytest.mark.parametrize("token", ["", "short", "sixteen letters and spaces"])
def test_a_weak_token_is_refused(token):
    with pytest.raises(rulewright.RulewrightError, match="at least 16 characters"):
        create_app(KB, token=token)
