"""`rulewright doc`"""

from pathlib import Path

import click

from rulewright.api.knowledge_base import load
from rulewright.cli import options as o
from rulewright.cli.console import confirm, note
from rulewright.errors import FileError, Place, Problem
from rulewright.files import read_bytes, write_atomically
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

    knowledge = load(kb)
    there = read_bytes(output) if output and output.is_file() else b""
    if there and GENERATOR.encode() not in there[:1000] and not (yes or confirm(f"Replace {output}?")):
        raise FileError(Problem("exists, and was left as it is", Place(str(output)), "pass --yes to replace it"))
    text = document(knowledge, check=not no_check)
    if output is None:
        click.echo(text.encode(), nl=False)  # The page says that it is UTF-8, whatever the terminal uses.
        return
    write_atomically(output, text.encode(), there)
    note(f"Wrote {output}.")
