"""The guard, on a server that the test starts for itself."""

import asyncio
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from tests.support.workbench import private_folders

aiohttp = pytest.importorskip("aiohttp")
pytest.importorskip("textual_serve")

# The library keeps its templates under a plain key.
pytestmark = pytest.mark.filterwarnings("ignore::aiohttp.web_exceptions.NotAppKeyWarning")


def test_nothing_is_served_without_the_secret_the_host_and_the_origin(here):
    from aiohttp import web

    from rulewright.tui.web.server import GuardedServer

    async def walk(listener):
        server = GuardedServer([sys.executable, "-c", "open('started', 'w')"], listener.getsockname()[1])
        runner = web.AppRunner(await server.application())
        await runner.setup()
        await web.SockSite(runner, listener).start()
        root, own = server.public_url + "/", {"Origin": server.public_url}
        upgrade = {"Upgrade": "websocket", "Connection": "Upgrade"}
        async with aiohttp.ClientSession() as client:

            async def status(address, **headers):
                async with client.get(address, headers=headers) as response:
                    return response.status

            for route in ("", "ws", "download/x", "static/js/textual.js"):
                assert await status(root + route, **own) == 403
                assert await status(f"{server.address[:-2]}/{route}", **own) == 403
                assert await status(f"{root}é/{route}", **own) == 403
                assert await status(server.address + route, Host="other.test") == 403
                assert await status(server.address + route, Origin="http://other.test") == 403
            assert await status(server.address + "ws", **upgrade) == 403
            assert not (here / "started").exists()
            assert await status(server.address + "static/js/textual.js") == 200
            async with client.get(server.address) as page:
                assert "default-src 'self'" in page.headers["Content-Security-Policy"]
                assert "//" not in (await page.text()).replace(server.address.removeprefix("http"), "")
        await runner.cleanup()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        asyncio.run(walk(listener))


def test_a_port_in_use_is_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, message = cli("--web", "--port", taken.getsockname()[1])
    assert (status, "cannot be used" in message) == (2, True)


@pytest.mark.outside
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_consultation_in_a_browser(here):
    playwright = pytest.importorskip("playwright.sync_api")
    command = [sys.executable, "-m", "rulewright", "consult", "loan", "--web"]
    with private_folders(), subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, fetched, frames = server.stdout.readline().strip(), [], []
            with playwright.sync_playwright() as driver:
                page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.on("request", lambda request: fetched.append(request.url))
                page.on("websocket", lambda own: own.on("framereceived", lambda data: frames.append(str(data))))

                def see(words):
                    for _ in range(900):
                        if words in "".join(frames):
                            return
                        page.wait_for_timeout(100)
                    pytest.fail(f"never saw {words}")

                page.goto(address)
                see("fraud alert")
                page.keyboard.type("y\n")
                see("No more questions")
            assert all(url.startswith((address, "data:")) for url in fetched)
        finally:
            server.send_signal(signal.SIGINT)
            try:
                server.wait(60)
            finally:
                server.kill()
    assert server.returncode == 0
