"""Users' words are always wrapped as `Text`, since Rich would read `[colour = red]` as markup and drop it."""

from __future__ import annotations

from rich.style import Style
from rich.text import Text

from rulewright.api.results import Conclusion
from rulewright.errors import Problem, RulewrightError, SlipError, harmless, listing
from rulewright.explain.phrases import certainty_words, value_words
from rulewright.explain.steps import Status, Step
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.types import spell

STATUS_STYLES = {Status.HOLDS: "green", Status.FAILS: "red", Status.UNKNOWN: "yellow", Status.REMARK: "dim"}
_LONGEST_SHOWN = 4000


def literal(words: object, style: str = "") -> Text:
    # Textual would read the name "green" as the web's, and not as the theme's.
    return Text(harmless(str(words)), Style.parse(style) if style and "$" not in style else style)


def clipped(words: str) -> str:
    """For a screen, where a text of any length would take seconds to wrap and never be read."""
    return words if len(words) <= _LONGEST_SHOWN else words[: _LONGEST_SHOWN - 1] + "…"


def mistake_words(mistake: RulewrightError | Problem | SlipError) -> str:
    """On one line: what is wrong and what to do, without where."""
    first = mistake.problems[0] if isinstance(mistake, RulewrightError) else mistake
    return "; ".join(filter(None, (first.message, first.hint)))


def claim(step: Step) -> Text:
    return literal(step.claim, STATUS_STYLES[step.status])


def bar(certainty: float, width: int = 10) -> Text:
    filled = round(abs(certainty) * width)
    return Text.assemble(("━" * filled, "red" if certainty < 0 else "green"), ("─" * (width - filled), "dim"))


def answer_words(answer: Graded, unit: str | None = None, whole: bool = False) -> str:
    """An answer as it was given. A long text is cut short, unless it is wanted `whole`."""
    value, certainty = answer
    if value is None:
        return "don't know"
    if isinstance(value, bool | list):
        words = ("yes" if value else "no") if isinstance(value, bool) else ", ".join(value) or "none of them"
    else:
        words = f"{spell(value)} {unit or ''}".strip() if whole else value_words(value, unit)
    return words + f" ({certainty_words(certainty)})" * (certainty < 1)


def conclusion_line(conclusion: Conclusion) -> Text:
    """The name and the value, with the certainty and whatever qualifies it."""
    line = literal(f"{conclusion.name} ")
    if conclusion.value is None:
        return line.append_text(literal("is open" if conclusion.provisional else "is unknown", "yellow"))
    line.append("= ").append_text(literal(value_words(conclusion.value, conclusion.unit), "bold"))
    line.append(f" ({certainty_words(conclusion.certainty)})")
    return line.append(", so far" * conclusion.provisional + ", tied" * conclusion.tied, "yellow")


def conclusion_remarks(conclusion: Conclusion) -> list[str]:
    rivals = [(value, support) for value, support in conclusion.candidates if value != conclusion.value]
    ruleless = "the votes against other values" if conclusion.voted else "default"
    groups = {
        "by": conclusion.rules or [ruleless] * (conclusion.value is not None and not conclusion.undecided),
        "other candidates:": [f"{value_words(value)} ({certainty_words(support)})" for value, support in rivals]
        * (not isinstance(conclusion.value, list)),
        "undecided:": conclusion.undecided * (conclusion.value is not None),
        "needs" if conclusion.value is None else "could change with": conclusion.needs,
    }
    return [f"{label} {listing(words, 8)}" for label, words in groups.items() if words]
