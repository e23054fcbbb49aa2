"""A person goes through the rules that were just learned, and accepts, edits or rejects each.

What the file then records must be true of what is in it. So evidence is counted again, and held-out scores, which
were of other rules, give way to scores on the table's own rows.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from rulewright.authoring.editing import Edits
from rulewright.authoring.learning.learned import rescored
from rulewright.authoring.learning.origins import Learnable, mark, seal
from rulewright.authoring.learning.ownership import Ownership, Ruling, names_in
from rulewright.critic.evaluation import DEFAULT, Evaluation, RuleScore
from rulewright.critic.size import count_conditions
from rulewright.errors import KnowledgeError, Problem, Source
from rulewright.knowledge.program import Program, Strategy
from rulewright.language import syntax as s
from rulewright.language.formatter import formatted_like
from rulewright.language.parser import parse
from rulewright.language.spelling import fold
from rulewright.learners.writing import certainty, number

_R = TypeVar("_R", s.Rule, s.Row)

Decisions = Mapping[int, str | None]
"""By a rule's place among those proposed: its edited text, or None if it is rejected. The others are accepted."""


@dataclass(frozen=True)
class Vetted:
    program: Program
    evaluation: Evaluation
    """On the rows that were learned from."""
    rules: dict[int, Ruling]
    """Each rule that is not rejected, as it stands in the program."""
    counts: dict[int, tuple[int, int]]
    """For each of those, the right answers and the rows that it decides."""


class Vetting:
    def __init__(
        self, program: Program, goal: str, load: Callable[[Source], Program], evaluate: Callable[[Program], Evaluation]
    ) -> None:
        self.program, self._goal, self._load, self._evaluate = program, goal, load, evaluate
        self._file = Ownership(program, goal)
        self.rules = [node for node in self._file.rules if self._file.owns(node)]
        """The proposed rules and tables, in the file's order."""

    def text(self, at: int) -> str:
        return self.program.source.text[slice(*self.rules[at].span)]

    def definitions(self, *nodes: s.Node) -> list[s.Let]:
        """The learner's own definitions that these rest on."""
        lets = [each for each in self._file.own if isinstance(each, s.Let)]
        used = names_in(*nodes)
        for let in reversed(lets):
            used |= names_in(let.definition) if fold(let.name.text) in used else set()
        return [let for let in lets if fold(let.name.text) in used]

    def vetted(self, decisions: Decisions, is_abridged: bool = False) -> Vetted:
        """`is_abridged` says that rules were left out before these were proposed."""
        program = self._loaded(self._decided(decisions)) if decisions else self.program
        evaluation = self._evaluate(program)
        if decisions or is_abridged:
            program = self._loaded(self._recorded(program, decisions, evaluation))
            evaluation = replace(evaluation, conditions=count_conditions(program))
        rules, by_start = self._found(parse(program.source), decisions), _scores(program, evaluation)
        counts = {at: _total([by_start.get(part.span[0]) for part in _parts(rule)]) for at, rule in rules.items()}
        return Vetted(program, evaluation, rules, counts)

    def _loaded(self, text: str) -> Program:
        return self._load(replace(self.program.source, text=formatted_like(self.program.source, text)))

    def _decided(self, decisions: Decisions) -> str:
        """The text as a person would have edited it, so that the next learning respects these decisions too."""
        edits = Edits(self.program.source.text, self._file.statements)
        for at, edited in decisions.items():
            if edited is None:
                edits.replace(self.rules[at])
                continue
            statements = parse(Source("the rule", edited))
            if len(statements) != 1 or not isinstance(statements[0], Ruling):
                raise KnowledgeError(Problem("this must be one rule or one table", hint="to be rid of it, reject it"))
            edits.retype(self.rules[at], edited.strip())
        return edits.applied()

    def _found(self, statements: tuple[s.Statement, ...], decisions: Decisions) -> dict[int, Ruling]:
        """Where the proposed rules have got to. The file's rules keep their order, but for those rejected."""
        places = {id(rule): at for at, rule in enumerate(self.rules)}
        before = (places.get(id(node)) for node in self._file.statements if isinstance(node, Ruling))
        staying = [at for at in before if at is None or decisions.get(at, "") is not None]
        after = (node for node in statements if isinstance(node, Ruling))
        return {at: node for at, node in zip(staying, after, strict=True) if at is not None}

    def _recorded(self, program: Program, decisions: Decisions, evaluation: Evaluation) -> str:
        file, goal = Ownership(program, self._goal), program.attribute(self._goal)
        is_counted = goal.strategy is Strategy.FIRST and evaluation.error is None
        rules, by_start = self._found(file.statements, decisions), _scores(program, evaluation)
        renewed: list[tuple[Learnable, Learnable | None]] = []
        for at, rule in rules.items():
            if is_counted:
                renewed.append((rule, _recounted(rule, self.rules[at], by_start)))
            elif _claim(rule) != _claim(self.rules[at]):
                renewed.append((rule, _recounted(rule, self.rules[at], None)))
        users = (*rules.values(), *(node for node in file.supports if not isinstance(node, s.Let)))
        used = {let.name.text for let in self.definitions(*users)}
        for node in file.own:
            if isinstance(node, s.Let) and node.name.text not in used and not file.is_needed(node):
                renewed.append((node, None))
            elif isinstance(node, s.Concluded) and node is file.declaration and node.default and is_counted:
                left = next((each for each in evaluation.by_rule if each.name == DEFAULT), None)
                default = replace(node.default, cf=certainty(left.right, left.rows)) if left else node.default
                renewed.append((node, replace(node, default=default)))
        edits, marks = Edits(program.source.text, file.statements), dict[str, str | None]()
        for old, new in renewed:
            edits.replace(old, *[new] if new else [])
            if file.owns(old):
                marks[file.mark(old)] = mark(new, file.lets) if new else None
        assert file.origin is not None
        sealed = self._loaded(edits.applied())
        wrote = (
            seal(sealed, self._goal),
            *filter(None, (marks.get(m, m) for m in file.origin.wrote[1:])),
        )
        origin = replace(file.origin, wrote=wrote)
        edits.replace(file.origin, rescored(origin, _training_scores(evaluation)) if decisions else origin)
        return edits.applied()


def _parts(rule: Ruling) -> tuple[s.Rule | s.Row, ...]:
    return rule.rows if isinstance(rule, s.Table) else (rule,)


def _claim(rule: Ruling) -> object:
    """All that evidence is about."""
    return rule if isinstance(rule, s.Table) else (rule.condition, [each.value for each in rule.conclusions])


def _scores(program: Program, evaluation: Evaluation) -> dict[int, RuleScore]:
    """By where each rule or row starts in the file."""
    by_name = {each.name: each for each in evaluation.by_rule}
    own = (rule for rule in program.rules if rule.source is program.source and rule.name in by_name)
    return {rule.syntax.span[0]: by_name[rule.name] for rule in own}


def _total(scores: list[RuleScore | None]) -> tuple[int, int]:
    return sum(each.right for each in scores if each), sum(each.rows for each in scores if each)


def _recounted(rule: Ruling, proposed: Ruling, scores: Mapping[int, RuleScore] | None) -> Ruling:
    """With new evidence, or with none if there are no scores. A certainty follows, unless a person has set it."""
    learned_cfs = {each.cf for part in _parts(proposed) for each in _support(part)}

    def recounted(part: _R) -> _R:
        score = scores.get(part.span[0]) if scores else None
        evidence = s.Evidence(number(score.right), number(score.rows)) if score and score.rows else None
        if part.evidence in (None, evidence):
            return part
        support = _support(part)
        if score and score.rows and len(support) == 1 and support[0].cf in learned_cfs:
            support = (replace(support[0], cf=certainty(score.right, score.rows)),)
        return replace(part, evidence=evidence, **{"conclusions" if isinstance(part, s.Rule) else "outcomes": support})  # type: ignore[arg-type]

    return replace(rule, rows=tuple(map(recounted, rule.rows))) if isinstance(rule, s.Table) else recounted(rule)


def _support(part: s.Rule | s.Row) -> tuple[s.Conclusion | s.Outcome, ...]:
    return part.conclusions if isinstance(part, s.Rule) else part.outcomes


def _training_scores(evaluation: Evaluation) -> dict[str, object]:
    name, score = ("accuracy", evaluation.accuracy) if evaluation.error is None else ("error", evaluation.error)
    return {"rows": evaluation.rows, f"training_{name}": float(f"{score:.4g}")}
