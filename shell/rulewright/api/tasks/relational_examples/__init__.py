"""Learning from examples that have parts. Each becomes a case with facts of its own, as `run --key` makes it."""

from rulewright.api.tasks.relational_examples.lesson import RelationalExamples

LESSON = RelationalExamples
