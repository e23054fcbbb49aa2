"""`rulewright consult`"""

import sys
from pathlib import Path
from typing import Any

import click

from rulewright.api.consultation import ORDERS, Consultation
from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.cli import options as o
from rulewright.cli import workbench
from rulewright.cli.console import note, print_conclusions
from rulewright.cli.given import read_given, read_situation, refuse_goalless
from rulewright.cli.interview import Interview, refuse_to_replace

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("consult")
@click.argument("kb", required=False)
@o.settings
@click.option("--goal", "goals", multiple=True, metavar="NAME", help="Seek only this goal.")
@click.option("--plain", is_flag=True, help="Ask line by line, without the full screen.")
@click.option(
    "--order",
    type=click.Choice(ORDERS),
    help="Ask in the order of the rules, or so as to finish early. Default: quickest, but written for piped answers.",
)
@click.option("--resume", type=_FILE, help="Go on with a saved consultation. KB may then be left out.")
@click.option("--save", type=_FILE, help="Save the consultation at the end, finished or not.")
@click.option("--report", type=_FILE, help="Write a report at the end, to a .md or .html file.")
@workbench.web
@o.facts
@o.reading
def command(
    kb: str | None,
    goals: tuple[str, ...],
    plain: bool,
    order: str | None,
    resume: Path | None,
    save: Path | None,
    report: Path | None,
    web: bool,
    port: int | None,
    **flags: Any,
) -> None:
    """Answer only the questions that are needed, and see the conclusions explained.

    Example: rulewright consult loan
    """
    if resume and (goals or flags["facts"] or flags["empty"]):
        raise click.UsageError("--resume brings its own goals and facts, so leave out --goal, --facts and --empty")
    if web and (plain or save or report):
        raise click.UsageError("--web cannot go with --plain, --save or --report; save from the screen instead")
    workbench.refuse_lone_port(web, port)
    if kb is None:
        if resume is None:
            raise click.UsageError("Missing argument 'KB'.")
        from rulewright.api.resuming import knowledge_file

        kb = knowledge_file(resume)
    if report:
        from rulewright.display.report import check_name

        check_name(report)
    for path in filter(None, (save, report)):
        refuse_to_replace(path, [resume] if resume and path is save else [])
    knowledge, is_full_screen = load(kb), web or (not plain and workbench.has_terminal())
    if not goals and not (is_full_screen and knowledge.program.has_memory):
        refuse_goalless(knowledge, kb, "consult about")
    consultation = _begin(knowledge, goals, resume, flags)
    # A script has its answers in the written order, which an edit elsewhere in the rules does not disturb.
    usual = "quickest" if web or sys.stdin.isatty() else "written"
    consultation.order = order or (consultation.order if resume else usual)
    if is_full_screen:
        consultation = workbench.run(kb, consultation, web, port) or consultation
        if not web:
            print_conclusions(consultation.result, consultation.goals)
    else:
        note(*consultation.notes)
        try:
            Interview(knowledge.title, consultation, resume).run()
        except KeyboardInterrupt:
            _keep(consultation, save, None)
            raise
    _keep(consultation, save, report)


def _begin(
    knowledge: KnowledgeBase, goals: tuple[str, ...], resume: Path | None, flags: dict[str, Any]
) -> Consultation:
    program = knowledge.program
    given = read_given(program, flags["settings"])
    if resume is None:
        facts = read_situation(program, flags).facts if flags["facts"] or flags["empty"] else {}
        return Consultation(program, given, goals, facts)
    from rulewright.api import resuming

    consultation = resuming.resume(resume, knowledge)
    for name, answer in given.items():
        consultation.answer(name, *answer)
    return consultation


def _keep(consultation: Consultation, save: Path | None, report: Path | None) -> None:
    if save:
        consultation.save(save)
        note(f"Saved {save}. To go on: rulewright consult --resume {save}")
    if report:
        from rulewright.display.report import write_report

        write_report(consultation, report)
        note(f"Wrote {report}.")
