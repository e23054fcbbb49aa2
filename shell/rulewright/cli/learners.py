"""`rulewright learners`"""

import shutil
import textwrap
from itertools import groupby

import click

from rulewright.cli import options as o
from rulewright.cli.console import note, print_json, say


@click.command("learners")
@o.as_json
def command(as_json: bool) -> None:
    """List the installed learners, and what each is good for.

    Example: rulewright learners
    """
    from rulewright.learners.catalogue import catalogue

    learners, complaints = catalogue()
    note(*complaints)
    if as_json:
        print_json(learners)
        return
    margin, width = max(map(len, learners), default=0) + 4, max(60, shutil.get_terminal_size((120, 0)).columns)
    for task, names in groupby(learners, lambda name: learners[name]["task"]):
        say(f"{task.capitalize()}:")
        for name in names:
            lead = f"  {name}".ljust(margin)
            say(textwrap.fill(learners[name]["summary"], width, initial_indent=lead, subsequent_indent=" " * margin))
        say("")
    say("To see what a learner takes, and its options: rulewright learn --with NAME --help")
