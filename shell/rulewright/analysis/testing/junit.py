"""Test results as JUnit XML, which build servers read."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rulewright.analysis.testing.statements import TestReport
from rulewright.errors import Problem, harmless


def junit(suites: Mapping[str, Sequence[TestReport]], errors: Sequence[Problem] = ()) -> bytes:
    """One suite for each file. A file that could not be loaded is a suite with an error."""
    root = Element("testsuites", _counts([report for own in suites.values() for report in own], len(errors)))
    for name, reports in suites.items():
        suite = SubElement(root, "testsuite", {"name": _text(name), **_counts(reports, 0)})
        for report in reports:
            case = SubElement(suite, "testcase", classname=_text(name), name=_text(report.title))
            if report.failures:
                failure = SubElement(case, "failure", message=_text(report.failures[0].problem.message))
                told = (f"{each.problem}\n{each.explanation or ''}".rstrip() for each in report.failures)
                failure.text = _text("\n\n".join(told))
    for problem in errors:
        name = _text(problem.place.file if problem.place else "")
        suite = SubElement(root, "testsuite", {"name": name, **_counts((), 1)})
        case = SubElement(suite, "testcase", classname=name, name="it loads")
        SubElement(case, "error", message=_text(problem.message)).text = _text(str(problem))
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _counts(reports: Sequence[TestReport], errors: int) -> dict[str, str]:
    failures = sum(not report.passed for report in reports)
    return {"tests": str(len(reports) + errors), "failures": str(failures), "errors": str(errors)}


def _text(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", harmless(text))  # XML has no way to write these two.
