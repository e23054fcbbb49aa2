"""One knowledge base under many threads, which all start on it at once, before anything has been compiled."""

import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import rulewright
from rulewright.collector import uncollected
from tests.conftest import ROOT

THREADS = 6
HOUSEHOLD = {"resident": True, "savings": 0, "tenure": "owning"}
CASES = {
    "loan": [{"job": "none", "history": "poor"}, {"income": (9000, 0.5), "age": 30}, {"fraud_alert": True}],
    "support": [{"message": "I was charged twice. I want my money back."}, {"message": "The site is down."}],
    "benefit": [HOUSEHOLD | {"member": [(f"p{n}", 9 * n, n, False) for n in range(size)]} for size in (1, 4, 12)],
    "family": [{"first": "ann", "second": "dan"}, {"first": "cleo", "second": "cora"}, {"first": "bob"}],
    "orders": [{"van_space": space} for space in (0, 25, 1000)],
}
QUERIES = {"benefit": "dependant(?who)", "family": "ancestor(ann, ?who)", "orders": "stock(item: bolt)"}


def everything(kb, name, case):
    result, question = kb.run(case), kb.consult(case).next_question()
    steps = [str(result.how(goal)) for goal in [*kb.goals[:2], *([QUERIES[name]] if name in QUERIES else [])]]
    return result.to_json(), steps, question and question.name


def together(work):
    """Python changes threads as often as it can, and each starts at the same moment."""
    start, interval = threading.Barrier(THREADS), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(lambda at: (start.wait(), work(at))[1], range(THREADS)))
    finally:
        sys.setswitchinterval(interval)


def contend(name):
    shared, cases = rulewright.load(name), CASES[name] * THREADS
    found = together(lambda at: everything(shared, name, cases[at]))
    alone = rulewright.load(name)
    assert found == ([everything(alone, name, case) for case in CASES[name]] * THREADS)[:THREADS]
    assert gc.isenabled()


@pytest.mark.parametrize("name", CASES)
def test_threads_get_what_one_alone_does(name):
    contend(name)


def test_so_they_do_in_a_new_process_where_nothing_is_imported_or_parsed_yet():
    script = """if True:
        from tests.api.test_threads import contend, rulewright, together
        assert len(set(together(lambda _: rulewright.load("family").program.version))) == 1
        contend("orders")"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")


def test_the_collector_is_not_left_off_when_another_thread_ends_its_pause_at_the_worst_moment(monkeypatch):
    other = uncollected()
    other.__enter__()

    def overtaken():
        other.__exit__(None, None, None)
        return False

    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", overtaken)
        with uncollected():
            pass
    try:
        assert gc.isenabled()
    finally:
        gc.enable()
