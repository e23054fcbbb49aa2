"""`rulewright doc`"""

from pathlib import Path

import click

from rulewright.api.knowledge_base import load
from rulewright.cli import options as o
from rulewright.cli.overwriting import write_file
from rulewright.markup.tags import GENERATOR


@click.command("doc")
@o.kb
@click.option("--output", "-o", type=Path, metavar="FILE", help="The page to write. By default, print it.")
@click.option("--no-check", is_flag=True, help="Do not look for contradictions, conflicts and gaps.")
@click.option("--yes", is_flag=True, help="Replace a file that Rulewright did not write.")
def command(kb: str, output: Path | None, no_check: bool, yes: bool) -> None:
    """Write one HTML page for a reviewer: the rules in plain English, what depends on what, evidence and tests.

    Example: rulewright doc loan -o loan.html
    """
    from rulewright.api.html import document

    page = document(load(kb), check=not no_check).encode()
    if output is None:
        click.echo(page, nl=False)  # The page says that it is UTF-8, whatever the terminal uses.
    else:
        write_file(output, page, yes, "already exists, and Rulewright did not write it", _is_our_page)


def _is_our_page(data: bytes) -> bool:
    return GENERATOR.encode() in data[:1000]
