"""A bounded queue of long jobs that run at low priority, off the request threads."""

import os
import sys
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from fontnet.core.cancellation import CancelledError, cancellation_scope, raise_if_cancelled
from fontnet.core.errors import BusyError
from fontnet.core.limits import MAX_QUEUED_JOBS, MAX_WAITING_REQUESTS

BUSY_MESSAGE = "the server has too much work waiting; try again shortly"
_POLL_SECONDS = 0.25
_NICE_INCREMENT = 10


def _lower_thread_priority() -> None:
    # Only Linux has per-thread priorities. Threads that this one starts inherit its priority.
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICE_INCREMENT)


class JobQueue:
    """Runs `worker_count` jobs at a time. Callers that give the same key share one run."""

    def __init__(self, worker_count: int) -> None:
        self._executor = ThreadPoolExecutor(worker_count, initializer=_lower_thread_priority)
        self._lock = threading.Lock()
        self._futures: dict[Hashable, Future[Any]] = {}
        self._waiter_slots = threading.Semaphore(MAX_WAITING_REQUESTS)
        self._closed = threading.Event()

    def submit[Result](self, key: Hashable, job: Callable[[], Result]) -> Future[Result]:
        """Queue `job` unless a job with this `key` is unfinished. Raises BusyError when full."""

        def run_job() -> Result:
            try:
                with cancellation_scope(self._closed):
                    raise_if_cancelled()
                    return job()
            finally:
                with self._lock:
                    del self._futures[key]

        with self._lock:
            if key not in self._futures:
                if len(self._futures) >= MAX_QUEUED_JOBS:
                    raise BusyError(BUSY_MESSAGE)
                self._futures[key] = self._executor.submit(run_job)
            return self._futures[key]

    def submit_and_wait[Result](self, key: Hashable, job: Callable[[], Result]) -> Result:
        """Submit `job`, and wait for its result or for the queue to close."""
        if not self._waiter_slots.acquire(blocking=False):
            raise BusyError(BUSY_MESSAGE)
        try:
            future = self.submit(key, job)
            while not wait([future], _POLL_SECONDS).done:
                raise_if_cancelled()
                if self._closed.is_set():
                    raise CancelledError
            return future.result()
        finally:
            self._waiter_slots.release()

    def close(self) -> None:
        """Cancel the running and the queued jobs."""
        self._closed.set()
