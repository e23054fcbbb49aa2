"""A consultation: the time that an answer takes on 2,000 generated rules, and how many questions are asked.

python -m benchmarks.consulting [--cpu] [answers] [screen] [questions]
"""

from __future__ import annotations

import asyncio
import gc
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

from textual import events

import rulewright
from benchmarks.layers import Layers
from benchmarks.timing import agree, duration
from rulewright.api.consultation import ORDERS, Consultation, Question
from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.performer.trace import Trace
from rulewright.tui.app import Workbench
from rulewright.tui.workspace import Workspace

RULES = 2000
TARGET = 0.05
CASES = 200
_QUIET, _IDLE = 0.04, 0.001
LEARNED = {"car": "id3", "vote": "id3", "zoo": "aq", "mushroom": "auto", "kr-vs-kp": "id3", "soybean-large": "auto"}

Clock = Callable[[], float]


def one_goal(declared: str, ending: str = "", rules: int = RULES) -> str:
    """Rules of 3 to 5 conditions over 40 inputs, a third each of truths, choices and numbers."""
    chance, types = random.Random(1), ("boolean", "{a, b, c, d}", "integer 0..100")
    lines = [f"input x{at}: {types[at % 3]}" for at in range(40)]
    lines.append(f"goal verdict: {{{', '.join(f'v{at}' for at in range(20))}}} {declared}")
    for number in range(rules):
        tests = []
        for at in chance.sample(range(40), chance.randint(3, 5)):
            forms = f"= {chance.random() < 0.5}", f"= {chance.choice('abcd')}", f"< {chance.randint(5, 50)}"
            tests.append(f"[x{at} {forms[at % 3]}]")
        lines.append(f"rule r{number} if {' '.join(tests)} then verdict = v{chance.randrange(20)} {ending}")
    return "\n".join(lines)


def shapes() -> Iterator[tuple[str, str]]:
    yield "layers of 1000, 600 and 400", Layers(1, (1000, 600, 400)).ours()
    yield "one goal, by first", one_goal("default v0")
    yield "one goal, skip unknown", one_goal("skip unknown default v0")
    yield "one goal, by mycin", one_goal("by mycin", "cf 0.1")
    yield "one goal, by vote", one_goal("by vote")


def any_answer(question: Question, chance: random.Random) -> Any:
    if question.kind == "many":
        return [choice for choice in question.choices if chance.random() < 0.25]
    if question.kind in ("boolean", "choice"):
        return chance.choice(question.choices or (True, False))
    low, high = getattr(question.attribute.type, "low", 0) or 0, getattr(question.attribute.type, "high", None)
    return round(chance.uniform(low, 50_000 if high is None and question.kind == "number" else high or 100))


def report(work: str, times: Sequence[float]) -> None:
    verdict = "met" if max(times) < TARGET else "MISSED"
    print(f"{work:<44}median {duration(median(times)):>9}   worst {duration(max(times)):>9}   50 ms: {verdict}")


def time_answers(clock: Clock) -> None:
    """From the answer to the next question, beside working out the whole case afresh."""
    for name, text in shapes():
        knowledge, times, afresh = rulewright.loads(text), [], []
        for seed in range(3):
            consultation, chance = Consultation(knowledge.program, {}, (), order="quickest"), random.Random(seed)
            consultation.next_question()
            gc.collect()  # What loading left behind is not part of an answer.
            while question := consultation.next_question():
                start = clock()
                consultation.answer(question.name, any_answer(question, chance))
                consultation.next_question()
                times.append(clock() - start)
            trace, start = consultation.result.trace, clock()
            fresh = Trace(knowledge.program, trace.case, asking=True)
            afresh.append(clock() - start)
            agree((trace.values, trace.backward.attributes), (fresh.values, fresh.backward.attributes), name)
        report(name, times)
        print(f"{'  worked out afresh':<44}median {duration(median(afresh)):>9}")


async def _answers_on_screen(workspace: Workspace, size: tuple[int, int], seed: int) -> list[float]:
    app, chance, times = Workbench(workspace), random.Random(seed), []

    async def press(key: str) -> float:
        start = time.process_time()
        app.post_message(events.Key(key, key if len(key) == 1 else None))
        while True:
            before = time.process_time()
            await asyncio.sleep(_QUIET)
            if time.process_time() - before < _IDLE:
                return time.process_time() - start

    async with app.run_test(size=size):
        await press("down")
        while app.consultation and (question := app.consultation.next_question()):
            count, answer = len(app.consultation.answers), any_answer(question, chance)
            for key in str(answer).lower():
                await press(key)
            times.append(await press("enter"))
            agree(len(app.consultation.answers), count + 1, question.name)
    return times


def time_screen() -> None:
    """The processor time from Enter until the screen is drawn and the application is at rest."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_CACHE_HOME=folder)
        for name, text in shapes():
            workspace = Workspace()
            workspace.edit(text)
            for size in ((80, 24), (160, 50)):
                report(f"{name}, on {size[0]}x{size[1]}", asyncio.run(_answers_on_screen(workspace, size, 0)))


def questions_asked(knowledge: KnowledgeBase, order: str, case: dict[str, Any]) -> int:
    consultation = Consultation(knowledge.program, {}, (), order=order)
    while question := consultation.next_question():
        consultation.answer(question.name, case.get(question.name))
    agree(consultation.result.answers, knowledge.run(case).answers, knowledge.title)
    return len(consultation.answers)


def populations() -> Iterator[tuple[str, KnowledgeBase, list[dict[str, Any]]]]:
    """Written rules get random cases. Learned rules get rows of their table."""
    import polars

    chance = random.Random(0)
    written = {name: rulewright.load(name) for name in ("loan", "car")}
    for name, knowledge in (
        written | {"layers of 10, 6 and 1": rulewright.loads(Layers(1, (10, 6, 1)).ours())}
    ).items():
        questions = [Question.about(attribute) for attribute in knowledge.program.inputs]
        yield name, knowledge, [{own.name: any_answer(own, chance) for own in questions} for _ in range(CASES)]
    learned = [("pumps", rulewright.load("pumps"), Path(__file__).parents[1] / "examples" / "pumps.csv")]
    for name, learner in LEARNED.items():
        if (table := Path(os.environ.get("RULEWRIGHT_DATA", "")) / "tables" / f"{name}.csv").is_file():
            target = polars.read_csv(table, n_rows=0).columns[-1]
            learned.append((f"{name}, by {learner}", rulewright.learn(table, target, learner, folds=0), table))
    for name, knowledge, table in learned:
        frame = polars.read_csv(table, infer_schema=False)
        inputs = {column: own.name for column in frame.columns if (own := knowledge.program.names.get(column))}
        rows = frame.sample(min(CASES, len(frame)), seed=0).rename(inputs).select(knowledge.inputs)
        yield name, knowledge, rows.to_dicts()


def count_questions() -> None:
    print(f"{'mean number of questions':<32}{'inputs':>8}{''.join(f'{order:>10}' for order in ORDERS)}")
    for name, knowledge, cases in populations():
        means = [mean(questions_asked(knowledge, order, case) for case in cases) for order in ORDERS]
        print(f"{name:<32}{len(knowledge.inputs):>8}{''.join(f'{own:>10.2f}' for own in means)}")


def main(arguments: Sequence[str]) -> None:
    clock = time.process_time if "--cpu" in arguments else time.perf_counter
    parts = {"answers": lambda: time_answers(clock), "screen": time_screen, "questions": count_questions}
    for name in [name for name in parts if name in arguments] or parts:
        parts[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
