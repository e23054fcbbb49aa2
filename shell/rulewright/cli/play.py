"""`rulewright play`"""

from typing import TYPE_CHECKING, Any

import click

from rulewright.api.knowledge_base import load
from rulewright.cli import learning as shared
from rulewright.cli import options as o
from rulewright.cli.console import note, print_json, say

if TYPE_CHECKING:
    from rulewright.api.playing import Policy
    from rulewright.learners.environments.spaces import Readings


@click.command("play")
@o.kb
@click.argument("environment")
@click.option("--episodes", type=click.IntRange(1), metavar="N", help="How many to play. Default: 30.")
@click.option("--goal", metavar="GOAL", help="The goal that is the action, if there are several.")
@click.option("--sensors", metavar="NAMES", help="Names for the observation's parts, as in x,speed.")
@click.option("--actions", metavar="NAMES", help="Names for the actions, in order, as in left,right.")
@click.option("--longest", type=click.IntRange(1), metavar="N", help="Cut every episode short after this many steps.")
@click.option("--watch", is_flag=True, help="Show each step of the first episode and its rule, on standard error.")
@shared.seed
@o.as_json
def command(kb: str, environment: str, watch: bool, as_json: bool, **flags: Any) -> None:
    """Let the rules choose the actions in an environment, and score them beside random play.

    ENVIRONMENT is pole, maze, dark-maze, multiplexer, a Gymnasium id, or your own as module:factory.

    Example: rulewright play pole.kb pole --episodes 100
    """
    from rulewright.api.playing import play, summary

    found = play(load(kb), environment, watch=_show if watch else None, **o.stated(flags))
    note(*found.notes)
    if as_json:
        print_json(found.scores | {"rewards": [episode.reward for episode in found.episodes]})
    else:
        for line in summary(found.scores):
            say(line)


def _show(episode: int, readings: "Readings", policy: "Policy") -> None:
    if episode == 1 and policy.decision is not None:
        words = (str(each).lower() if isinstance(each, bool) else f"{each:.4g}" for each in readings)
        seen = ", ".join(f"{own.name} = {word}" for own, word in zip(policy.environment.sensors, words, strict=True))
        note(f"{seen}: {policy.decision.value}, by {', '.join(policy.decision.rules) or 'default'}")
