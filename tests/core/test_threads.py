import sys
import threading

import pytest
from threadpoolctl import threadpool_info

from minilearn.core import progress as progress_module
from minilearn.core.progress import progress
from minilearn.core.threads import map_in_threads, thread_count


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_results_come_in_order_and_pools_do_not_nest():
    before = blas_threads()
    results = list(map_in_threads(lambda i: (i, thread_count(4), min(blas_threads())), range(6), 3))
    assert results == [(i, 1, 1) for i in range(6)]
    assert blas_threads() == before


def test_an_interrupt_stops_the_other_workers():
    started, stopped = threading.Event(), threading.Event()

    def task(is_endless):
        if not is_endless:
            started.wait(10)
            raise KeyboardInterrupt
        try:
            for _ in progress(range(3000), "endless"):
                started.set()
                stopped.wait(0.01)
        finally:
            stopped.set()

    with pytest.raises(KeyboardInterrupt):
        list(map_in_threads(task, [False, True], 2))
    assert stopped.wait(10)


@pytest.mark.parametrize("on_terminal", [True, False])
def test_a_long_loop_shows_a_bar_only_on_a_terminal(on_terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress_module, "QUIET_SECONDS", -1)
    monkeypatch.setattr("sys.stderr.isatty", lambda: on_terminal)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    assert list(progress(range(5), "Counting")) == [0, 1, 2, 3, 4]
    assert ("Counting" in capsys.readouterr().err) == on_terminal
