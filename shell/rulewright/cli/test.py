"""`rulewright test`"""

from __future__ import annotations

import math
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from rulewright.analysis.testing import TestReport, run_tests
from rulewright.analysis.testing.coverage import Coverage, coverage
from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.cli import options as o
from rulewright.cli.console import note, print_json, print_steps, say
from rulewright.cli.folders import EachFile
from rulewright.errors import FileError, Place, Problem, counted, listing
from rulewright.files import write_atomically

_MOST_SHOWN = 50


@click.command("test")
@click.argument("kbs", metavar="KB...", nargs=-1, required=True)
@click.option("--cases", metavar="TABLE", help="More tests, one to a row: the inputs, and columns named after goals.")
@click.option("--coverage", "list_uncovered", is_flag=True, help="List the rules that no test makes count.")
@click.option("--min-coverage", type=click.FloatRange(0, 100), metavar="PERCENT", help="Fail below this coverage.")
@click.option("--generate", is_flag=True, help="Print boundary tests for the uncovered rules, and nothing else.")
@click.option("--junit", metavar="FILE", help="Write the results as JUnit XML too.")
@o.reading_cases
@o.as_json
def command(kbs: tuple[str, ...], cases: str | None, generate: bool, as_json: bool, **flags: Any) -> None:
    """Run the tests inside knowledge bases, or folders of them. The exit status is 1 if any fails.

    Example: rulewright test loan my_rules.kb --coverage
    """
    list_uncovered, least, junit = (flags.pop(name) for name in ("list_uncovered", "min_coverage", "junit"))
    files, suites, covered = EachFile(kbs), dict[str, list[TestReport]](), dict[str, Coverage]()
    if generate and (as_json or len(files.names) > 1):
        raise click.UsageError("--generate prints tests for one knowledge base, so it cannot go with more or --json")
    if junit and Path(junit).is_file() and Path(junit).suffix.lower() != ".xml":
        raise FileError(Problem("already exists, and is not an XML file", Place(junit), "choose another name"))
    for name, knowledge in files:
        suites[name] = run_tests(knowledge.program, coverage=True)
        suites[name] += _rows(knowledge, cases, o.stated(flags)) if cases else []
        covered[name] = coverage(knowledge.program, suites[name])
        if generate:
            _generate(knowledge, covered[name])
        elif not suites[name]:
            note(f"{name} has no tests.")
    if junit:
        from rulewright.analysis.testing.junit import junit as as_xml

        write_atomically(junit, as_xml(suites, files.problems))
    if as_json:
        print_json(_json(suites, covered) | {"errors": files.errors})
    elif not generate:
        _print(suites, covered, list_uncovered or least is not None)
    short = [name for name, own in covered.items() if least is not None and 100 * own.share < least - 1e-9]
    note(*(f"{name}: coverage is below {least:g}%" for name in short))
    failed = not generate and any(not report.passed for own in suites.values() for report in own)
    files.finish(failed or bool(short))


def _rows(knowledge: KnowledgeBase, cases: str, reading: dict[str, Any]) -> list[TestReport]:
    from rulewright.analysis.testing.rows import run_rows
    from rulewright.tables.frames import as_table
    from rulewright.tables.reading import Reading

    table = as_table(cases, Reading(**reading))
    reports = run_rows(knowledge.program, table)
    note(*table.notes)
    return reports


def _generate(knowledge: KnowledgeBase, covered: Coverage) -> None:
    from rulewright.analysis.testing.boundaries import boundary_tests
    from rulewright.language.printer import render_file

    made = boundary_tests(knowledge.program, covered.uncovered) if covered.uncovered else {}
    tests = [test for own in made.values() for test in own]
    if tests:
        say("\n# Generated. Each expects what the rules gave when it was made, so check it against the policy.")
        say(render_file(tests).rstrip())
    note(f"{counted(len(tests), 'test')} for {len(made):,} of {counted(len(covered.uncovered), 'uncovered rule')}.")
    if left := [name for name in covered.uncovered if name not in made]:
        note(f"No case was found for {listing(left)}; rulewright check may say why.")


def _print(suites: dict[str, list[TestReport]], covered: dict[str, Coverage], list_uncovered: bool) -> None:
    reports = [report for own in suites.values() for report in own]
    failed = [report for report in reports if not report.passed]
    for report in failed[:_MOST_SHOWN]:
        say(f'FAILED "{report.title}"')
        for failure in report.failures:
            say(indent(str(failure.problem), "  "))
            if failure.explanation:
                print_steps(failure.explanation, "  ")
        say()
    if len(failed) > _MOST_SHOWN:
        say(f"... and {len(failed) - _MOST_SHOWN:,} more, which --json and --junit list\n")
    if list_uncovered:
        for name, own in covered.items():
            for rule, place in own.uncovered.items():
                say(f"{place.file}:{place.line}: no test covers rule {rule}")
            rules = f"{own.rules - len(own.uncovered):,} of {counted(own.rules, 'rule')}"
            say(f"{name}: {rules} covered ({math.floor(100 * own.share + 1e-9)}%)")
    if reports:
        say(f"{counted(len(reports), 'test')}: {len(reports) - len(failed):,} passed, {len(failed):,} failed")


def _json(suites: dict[str, list[TestReport]], covered: dict[str, Coverage]) -> dict[str, Any]:
    tests = [
        {"file": name, "title": r.title, "passed": r.passed, "failures": [f.problem.message for f in r.failures]}
        for name, reports in suites.items()
        for r in reports
    ]
    failed = sum(not test["passed"] for test in tests)
    rules = {name: {"rules": own.rules, "uncovered": list(own.uncovered)} for name, own in covered.items()}
    return {"passed": len(tests) - failed, "failed": failed, "tests": tests, "coverage": rules}
