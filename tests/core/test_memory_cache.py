import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from fontnet.core.cancellation import CancelledError
from fontnet.core.memory_cache import ComputeOnceCache


def test_concurrent_requests_share_one_computation():
    cache, calls = ComputeOnceCache(2), []

    def compute_value():
        calls.append(threading.get_ident())
        time.sleep(0.05)
        return "value"

    with ThreadPoolExecutor(8) as pool:
        values = [*pool.map(lambda _: cache.get_or_compute("key", compute_value), range(8))]
    assert (values, len(calls)) == (["value"] * 8, 1)


def test_a_cancelled_computation_does_not_fail_the_thread_that_waits_for_it():
    cache, started = ComputeOnceCache(2), threading.Event()

    def cancel_computation():
        started.set()
        time.sleep(0.05)
        raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        cancelled = pool.submit(cache.get_or_compute, "key", cancel_computation)
        started.wait()
        assert cache.get_or_compute("key", lambda: "value") == "value"
    with pytest.raises(CancelledError):
        cancelled.result()


def test_eviction_goes_by_weight_and_keeps_the_newest():
    cache = ComputeOnceCache(5)
    for key in "abac":
        cache.get_or_compute(key, key.upper, weight=2)
    assert [*map(cache.get_cached, "abc")] == ["A", None, "C"]
    cache.get_or_compute("d", lambda: "D", weight=99)
    assert [*map(cache.get_cached, "acd")] == [None, None, "D"]
