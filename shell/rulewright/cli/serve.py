"""`rulewright serve`"""

import logging
import math
import os
from pathlib import Path

import click

from rulewright.cli import options as o
from rulewright.cli.console import note
from rulewright.errors import Problem, RulewrightError
from rulewright.files import decode, read_bytes

TOKEN_VARIABLE = "RULEWRIGHT_TOKEN"

_COUNT = click.IntRange(1)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


@click.command("serve")
@o.kb
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="Default: 8000. 0 is any.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen. Beyond loopback needs a token.")
@click.option("--token-file", type=Path, metavar="FILE", help=f"Holds the token. Or set {TOKEN_VARIABLE}.")
@click.option("--log", type=Path, metavar="FILE", help="Append each decision to this file, as a line of JSON.")
@click.option("--reload/--no-reload", default=True, help="Whether to take up changes to the files. Default: reload.")
@click.option("--max-body", "body", type=_COUNT, metavar="BYTES", help="The largest request. Default: 1,048,576.")
@click.option("--max-cases", "cases", type=_COUNT, metavar="N", help="The most cases in a request. Default: 1,000.")
@click.option("--max-text", "text", type=_COUNT, metavar="N", help="The most characters in a value. Default: 20,000.")
@click.option("--max-seconds", "seconds", type=float, metavar="N", help="How long a request may run. Default: 5.")
@click.option("--max-memory", "memory", type=_COUNT, metavar="MB", help="Roughly what one may use. Default: 512.")
def command(
    kb: str, port: int, host: str, token_file: Path | None, log: Path | None, reload: bool, **limits: float | None
) -> None:
    """Decide, explain and consult over HTTP, and offer the consultation as a web form.

    \b
    Examples:
      rulewright serve loan
      rulewright serve loan.kb --host 0.0.0.0 --token-file token.txt --log decisions.jsonl
    """
    from rulewright.server import Limits, create_app
    from rulewright.server.guard import MAKE_TOKEN, is_loopback
    from rulewright.server.listening import address_of, listen, run
    from rulewright.server.refusals import logger

    if limits["seconds"] is not None and not 0 < limits["seconds"] < math.inf:
        raise click.BadParameter("it must be a number above 0", param_hint="--max-seconds")
    token = os.environ.get(TOKEN_VARIABLE)
    if token_file:
        token = decode(read_bytes(token_file, 1 << 20), str(token_file)).strip()
    if token is None and not is_loopback(host):
        message = f"other machines could reach {host}, so it needs a token"
        raise RulewrightError(Problem(message, hint=f"set {TOKEN_VARIABLE} or pass --token-file; {MAKE_TOKEN}"))
    with listen(host, port) as listener:
        app = create_app(kb, token=token, reload=reload, log=log, limits=Limits(**o.stated(limits)))
        logger.addHandler(_Notes())
        logger.setLevel(logging.INFO)
        service, address = app.state.served.current(), address_of(listener)
        note(
            f"Serving {service.kb.title}, version {service.version}{', to holders of the token' * bool(token)}.",
            f"  form    {address}/",
            f"  schema  {address}/openapi.json",
        )
        if not is_loopback(host):
            note("Traffic is not encrypted, so keep it on a network that you trust, or behind a proxy with TLS.")
        note("Press Ctrl-C to stop.")
        run(app, listener)
    note("Stopped.")
