import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from tests.support.serving import TOKEN


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("RULEWRIGHT_TOKEN", raising=False)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["loan", "--host", "0.0.0.0"], "needs a token"),
        (["loan", "--host", ""], "needs a token"),
        (["loan", "--token-file", "absent"], "no such file"),
        (["loan", "--token-file", ".stdin"], "at least 16"),
        (["loan", "--max-seconds", "nan"], "above 0"),
        (["lon"], "did you mean loan?"),
    ],
)
def test_it_does_not_start(cli, arguments, words):
    status, _, messages = cli("serve", *arguments, "--port", 0)
    assert (status, words in messages) == (2, True), messages


def test_a_port_that_is_in_use(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, messages = cli("serve", "loan", "--port", taken.getsockname()[1])
    assert (status, "it is in use" in messages, "--port" in messages) == (2, True, True)


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
def test_it_serves_until_ctrl_c_even_with_a_client_halfway_through_a_body(here):
    (here / "token").write_text(f"{TOKEN}\r\n")
    command = [sys.executable, "-m", "rulewright", "serve", "loan", "--port=0", "--token-file=token", "--log=log"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            opening = "".join(server.stderr.readline() for _ in range(4))
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)/", opening)[1])
            with socket.create_connection(("127.0.0.1", port)) as slow:
                head = (
                    f"Host: x\r\nAuthorization: Bearer {TOKEN}\r\nContent-Type: application/json\r\nContent-Length: 9"
                )
                slow.sendall(f"POST /decide HTTP/1.1\r\n{head}\r\n\r\n{{".encode())
                options = {"headers": {"Authorization": f"Bearer {TOKEN}"}, "trust_env": False, "timeout": 60}
                reply = httpx.post(f"http://127.0.0.1:{port}/decide", json={"fraud_alert": True}, **options)
                server.send_signal(signal.SIGINT)
                assert (server.stderr.read(), server.wait()) == ("Stopped.\n", 0)
        finally:
            server.kill()
    assert reply.json()["goals"]["decision"]["value"] == "decline"
    assert TOKEN not in opening + (here / "log").read_text()
