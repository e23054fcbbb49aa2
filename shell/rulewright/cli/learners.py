"""`rulewright learners`"""

import click

from rulewright.cli import options as o
from rulewright.cli.console import print_json, say


@click.command("learners")
@o.as_json
def command(as_json: bool) -> None:
    """List the installed learners, and what each is good for.

    Example: rulewright learners
    """
    from rulewright.learners.protocol import find_learner, learner_names

    learners = {name: find_learner(name) for name in learner_names()}
    if as_json:
        print_json(
            {
                name: {"task": own.task, "summary": own.summary, "options": own.options_model.model_json_schema()}
                for name, own in learners.items()
            }
        )
        return
    for name, learner in learners.items():
        say(f"{name} ({learner.task}): {learner.summary}")
    say("\nTo see a learner's options: rulewright learn --with NAME --help")
