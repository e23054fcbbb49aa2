"""`rulewright browse`"""

import click

from rulewright.cli import workbench
from rulewright.errors import Problem, RulewrightError


@click.command("browse")
@click.argument("index")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--kb", metavar="KB", help="A knowledge base whose topics to search by, and to learn into.")
@workbench.web
def command(index: str, words: tuple[str, ...], kb: str | None, web: bool, port: int | None) -> None:
    """Search, judge and read documents, and follow soft links from one to the next.

    Example: rulewright browse reports.index --kb faults
    """
    from rulewright.api.browsing import Browser
    from rulewright.api.documents import open_collection
    from rulewright.knowledge.loader import locate, read_source

    workbench.refuse_lone_port(web, port)
    browser = Browser(open_collection(index))
    if words:
        browser.search(" ".join(words))
    if kb is not None:
        read_source(locate(kb))  # Behind a web page, nobody would see that it is missing.
    if not (web or workbench.has_terminal()):
        raise RulewrightError(Problem("browse needs a terminal", hint="pass --web, or use search and feedback"))
    workbench.run(kb, None, web, port, browser)
