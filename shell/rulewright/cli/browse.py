"""`rulewright browse`"""

from typing import Any

import click

from rulewright.cli import options as o
from rulewright.cli import workbench
from rulewright.errors import Problem, RulewrightError


@click.command("browse")
@click.argument("index")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--kb", metavar="KB", help="A knowledge base whose topics to search by, and to learn into.")
@click.option("--model", metavar="NAME", help="How to rank, as for rulewright search.")
@click.option("--thesaurus", metavar="FILE", help="Search for narrower terms and synonyms too, or by --model distance.")
@workbench.web
def command(index: str, words: tuple[str, ...], kb: str | None, web: bool, port: int | None, **method: Any) -> None:
    """Search, judge and read documents, and follow soft links from one to the next.

    Example: rulewright browse reports.index --kb faults
    """
    from rulewright.api.browsing import Browser
    from rulewright.api.documents import open_collection
    from rulewright.api.searching import CONCEPT_MODELS
    from rulewright.knowledge.loader import locate, read_source

    workbench.refuse_lone_port(web, port)
    explode = bool(method["thesaurus"]) and method["model"] not in CONCEPT_MODELS
    browser = Browser(open_collection(index), explode=explode, **o.stated(method))
    if words:
        browser.search(" ".join(words))
    if kb is not None:
        read_source(locate(kb))  # Behind a web page, nobody would see that it is missing.
    if not (web or workbench.has_terminal()):
        raise RulewrightError(Problem("browse needs a terminal", hint="pass --web, or use search and feedback"))
    workbench.run(kb, None, web, port, browser)
