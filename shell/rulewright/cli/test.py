"""`rulewright test`"""

from pathlib import Path
from textwrap import indent

import click

from rulewright.api.knowledge_base import load
from rulewright.cli import options as o
from rulewright.cli.console import note, print_json, print_steps, say
from rulewright.errors import FileError, Place, Problem, RulewrightError, counted


@click.command("test")
@click.argument("kbs", metavar="KB...", nargs=-1, required=True)
@o.as_json
def command(kbs: tuple[str, ...], as_json: bool) -> None:
    """Run the tests inside knowledge bases, or folders of them. The exit status is 1 if any fails.

    Example: rulewright test loan my_rules.kb
    """
    reports, problems = [], list[Problem]()
    for name in (file for kb in kbs for file in _files(kb)):
        try:
            own = load(name).test()
        except RulewrightError as error:
            problems += error.problems
            continue
        reports += [(name, report) for report in own]
        if not own:
            note(f"{name} has no tests.")
    failed = [(name, report) for name, report in reports if not report.passed]
    if as_json:
        tests = [
            {"file": name, "title": r.title, "passed": r.passed, "failures": [f.problem.message for f in r.failures]}
            for name, r in reports
        ]
        errors = [str(problem) for problem in problems]
        print_json({"passed": len(reports) - len(failed), "failed": len(failed), "tests": tests, "errors": errors})
    elif reports:
        for _, report in failed:
            say(f'FAILED "{report.title}"')
            for failure in report.failures:
                say(indent(str(failure.problem), "  "))
                if failure.explanation:
                    print_steps(failure.explanation, "  ")
            say()
        say(f"{counted(len(reports), 'test')}: {len(reports) - len(failed)} passed, {len(failed)} failed")
    if problems:
        raise RulewrightError(*problems)
    if failed:
        raise SystemExit(1)


def _files(name: str) -> list[str]:
    if not Path(name).is_dir():
        return [name]
    files = sorted(map(str, Path(name).rglob("*.kb")))
    if not files:
        raise FileError(Problem("this folder holds no .kb files", Place(name)))
    return files
