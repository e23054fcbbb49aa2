"""What a learning offers: its rules at several sizes, each ready to be gone through."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

from rulewright.api.background import Learned, Order
from rulewright.api.learning import LearningReport
from rulewright.authoring.effects import broken_tests
from rulewright.authoring.learning.vetting import Decisions, Vetted, Vetting
from rulewright.critic.evaluation import Evaluation, evaluate
from rulewright.critic.size import count_conditions
from rulewright.knowledge.loader import load_program
from rulewright.knowledge.program import Program

_MEASURES = ("cost", "error", "accuracy")


@dataclass(eq=False)
class Proposal:
    order: Order
    report: LearningReport
    """Its sizes and held-out scores are those of this proposal."""
    before: Program
    vetting: Vetting
    is_abridged: bool
    decisions: dict[int, str | None] = field(default_factory=dict)

    @property
    def measure(self) -> str | None:
        """What it is best judged by, if it has held-out scores."""
        return next((name for name in _MEASURES if getattr(self.report, name) is not None), None)

    @property
    def score(self) -> float | None:
        return getattr(self.report, self.measure) if self.measure else None

    @property
    def baseline(self) -> float | None:
        name = "baseline" if self.measure == "accuracy" else f"baseline_{self.measure}"
        return getattr(self.report, name, None)

    def words(self, score: float | None) -> str:
        return "" if score is None else f"{score:.1%}" if self.measure == "accuracy" else f"{score:.4g}"

    def outcome(self, decisions: Decisions) -> Outcome:
        """This is slow on a large table, so it belongs in a thread."""
        vetted = self.vetting.vetted(decisions, self.is_abridged)
        return Outcome(self, dict(decisions), vetted, broken_tests(self.before, vetted.program))


@dataclass(frozen=True)
class Outcome:
    proposal: Proposal
    decisions: dict[int, str | None]
    vetted: Vetted
    broken_tests: tuple[str, ...]


def proposals(order: Order, learned: Learned) -> list[Proposal]:
    """From the whole result down to the smallest."""
    load, whole, options = partial(load_program, path=order.path), learned.report, order.options
    before = load(order.into)

    def score(program: Program) -> Evaluation:
        return evaluate(
            program, replace(order.source, notes=[]), whole.target, options.get("weight"), options.get("costs")
        )

    def proposal(text: str, scores: dict[str, float] | None) -> Proposal:
        program = load(replace(order.into, text=text))
        report = replace(whole, rules=len(program.rules), conditions=count_conditions(program), **scores or {})  # type: ignore[arg-type]
        return Proposal(order, report, before, Vetting(program, whole.target, load, score), scores is not None)

    return [proposal(learned.text, None), *(proposal(each.text, each.scores) for each in reversed(learned.abridged))]
