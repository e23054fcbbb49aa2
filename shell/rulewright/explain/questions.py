"""Why a question is being asked: the chain of rules from a goal down to it."""

from __future__ import annotations

from rulewright.explain.explainers import proofs_for
from rulewright.explain.phrases import clause_words, rule_words
from rulewright.explain.steps import Status, Step
from rulewright.knowledge import expressions as e
from rulewright.knowledge.program import Attribute, Clause, Program
from rulewright.knowledge.relations import Relation, Rule
from rulewright.language.printer import render, render_conclusion
from rulewright.performer.trace import Trace


def why(trace: Trace, goal: Attribute, asked: Attribute | Relation) -> Step:
    """Each rule shows what is already known of it, and what is still sought."""
    proofs, backward = proofs_for(trace), trace.backward
    root = step = Step(f"{goal.name} is being sought", status=Status.UNKNOWN)
    attribute, wanted = goal, asked.index if isinstance(asked, Attribute) else ~asked.index
    words = f"{asked.name} is asked" if isinstance(asked, Attribute) else f"each {asked.name} is asked about"
    last = Step(f"so {words}", status=Status.UNKNOWN)
    while attribute is not asked:
        if attribute.index in trace.program.acted_on or wanted not in backward.attributes[attribute.index].certainty:
            step.children += [Step("productions bear on it, and they read this", status=Status.REMARK), last]
            break
        parts = [attribute.definition or attribute.when]
        if attribute.is_concluded:
            clause = _rule_needing(trace, attribute, wanted)
            claim = f"trying {rule_words(clause.rule)}" if clause.rule.syntax.name else "trying the rule"
            step.children.append(Step(claim, clause_words(clause), Status.UNKNOWN, clause.rule))
            step, parts = step.children[-1], [clause.rule.condition, clause.value, clause.weight]
            if clause.rule.syntax.because:
                step.children.append(Step(clause.rule.syntax.because, status=Status.REMARK))
        sought = next(part for part in parts if part is not None and wanted in backward.of(part).certainty)
        if attribute.definition or attribute.when:
            step.note = f"{'it is' if attribute.definition else 'it applies only when'} {render(sought.syntax)}"
        while not isinstance(sought, e.Reference | e.Lookup):
            if isinstance(sought, e.Conjunction):
                known = [part for part in sought.parts if trace.truth(part).true and not backward.of(part).value]
                step.children += [
                    Step(f"known: {reason.claim}", reason.note) for part in known for reason in proofs.reasons(part)
                ]
            if isinstance(sought, e.Certainty):
                sought = sought.test.operand
            else:
                sought = next(part for part in sought.operands if wanted in backward.of(part).certainty)
        if isinstance(sought, e.Lookup):
            step.children.append(Step(f"{render(sought.syntax)} is being sought", status=Status.UNKNOWN))
            step = step.children[-1]
            for rule in _rules_between(trace.program, ~sought.relation, wanted):
                step.children.append(Step(f"trying {rule_words(rule)}", _rule_text(rule), Status.UNKNOWN, rule))
                step = step.children[-1]
            step.children.append(last)
            break
        attribute = trace.program.attributes[sought.attribute]
        claim = f"so {asked.name} is asked" if attribute is asked else f"{attribute.name} is being sought"
        step.children.append(Step(claim, status=Status.UNKNOWN))
        step = step.children[-1]
    return root


def _rule_needing(trace: Trace, attribute: Attribute, wanted: int) -> Clause:
    """The first that may still hold or, failing that, the first that may still be shown false."""
    failing = []
    for firing in trace.firings(attribute):
        needs = trace.backward.clause(firing.clause)
        if wanted in needs.certainty:
            if needs.may_hold:
                return firing.clause
            failing.append(firing.clause)
    return failing[0]


def _rules_between(program: Program, start: int, wanted: int) -> list[Rule]:
    """The shortest chain of rules for relations by which one node of the dependency graph rests on another."""
    ways, waiting = {start: list[Rule]()}, [start]
    for node in waiting:
        reads: list[tuple[int, Rule | None]] = [(read, None) for read in program.reads[node] if node >= 0]
        for own in program.derivations.get(~node, ()):
            parts = [*(~atom.relation for atom in own.body.atoms), *e.dependencies(*own.expressions)]
            reads += ((read, own.rule) for read in parts)
        for read, rule in reads:
            if read not in ways:
                ways[read] = ways[node] + ([rule] if rule else [])
                waiting.append(read)
    return ways.get(wanted, [])


def _rule_text(rule: Rule) -> str:
    return f"if {render(rule.syntax.condition)} then {', '.join(map(render_conclusion, rule.syntax.conclusions))}"
