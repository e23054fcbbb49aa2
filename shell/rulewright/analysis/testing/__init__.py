"""Runs tests, from a knowledge base or from a table; measures what they cover; and writes more."""

from rulewright.analysis.testing.statements import Failure, TestReport, run_test, run_tests

__all__ = ["Failure", "TestReport", "run_test", "run_tests"]
