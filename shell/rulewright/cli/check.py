"""`rulewright check`"""

import shlex
from typing import Any

import click

from rulewright.analysis.checking import Fault, Finding, Report, check
from rulewright.analysis.examples import as_flags, as_object
from rulewright.cli import options as o
from rulewright.cli.console import note, print_json, say
from rulewright.cli.folders import EachFile
from rulewright.errors import counted, listing


@click.command("check")
@click.argument("kbs", metavar="KB...", nargs=-1, required=True)
@click.option("--ignore", multiple=True, type=click.Choice([kind.value for kind in Fault]), help="A kind to leave out.")
@click.option("--order", is_flag=True, help="Report conflicts even where by first says that the order is meant.")
@o.as_json
def command(kbs: tuple[str, ...], ignore: tuple[str, ...], order: bool, as_json: bool) -> None:
    """Find mistakes in knowledge bases, or folders of them. The exit status is 1 if there are any.

    Example: rulewright check loan my_rules.kb
    """
    files, reports = EachFile(kbs), dict[str, Report]()
    for name, knowledge in files:
        whole = check(knowledge.program, order)
        reports[name] = Report(tuple(each for each in whole.findings if each.kind not in ignore), whole.unanalysed)
        if not as_json:
            _print(name, reports[name])
    findings = [finding for report in reports.values() for finding in report.findings]
    if as_json:
        skipped = [
            {"name": each.name, "file": each.place.file, "line": each.place.line, "reason": each.reason}
            for report in reports.values()
            for each in report.unanalysed
        ]
        print_json({"findings": list(map(_json, findings)), "unanalysed": skipped, "errors": files.errors})
    elif reports:
        outcome = counted(len(findings), "finding") if findings else "no findings"
        say(f"{counted(len(reports), 'file')} checked: {outcome}")
    files.finish(failed=bool(findings))


def _print(name: str, report: Report) -> None:
    for finding in report.findings:
        say(str(finding.problem))
        if finding.case is not None:
            say(f"  to see it: rulewright explain {shlex.quote(name)} {as_flags(finding.case)}".rstrip())
        say()
    for reason in dict.fromkeys(each.reason for each in report.unanalysed):
        names = [each.name for each in report.unanalysed if each.reason == reason]
        note(f"{name}: not fully analysed, since {reason}: {listing(names, 40)}")


def _json(finding: Finding) -> dict[str, Any]:
    problem, place = finding.problem, finding.problem.place
    assert place is not None
    return {
        "kind": finding.kind,
        "message": problem.message,
        "hint": problem.hint,
        "file": place.file,
        "line": place.line,
        "column": place.column,
        "name": finding.name,
        "attribute": finding.attribute,
        "other": finding.other,
        "case": None if finding.case is None else as_object(finding.case),
    }
