"""Calling a function in a worker process, so that its crash or hang costs only that call.

Workers are plain subprocesses that exchange pickles over their standard streams. Unlike
`multiprocessing`, that needs no `__main__` guard and works inside a Dask worker. Each worker runs
its own watchdog, which needs no GIL, so it cannot outlive a killed parent for long.
"""

import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, cast

from fontnet.core.errors import FontnetError
from fontnet.core.limits import MAX_READER_MEMORY_BYTES

_IDLE_TIMEOUT_SECONDS = 60
_WATCHDOG_EXIT_STATUS = 1
_WORKER_GC_THRESHOLD = 100_000
_SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
    "1",
)
_WORKER_PROGRAM = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    f"from {__name__} import _serve_calls; _serve_calls()"
)


class WorkerCrashedError(Exception):
    """The worker process ended during a call."""


class WorkerTimeoutError(Exception):
    """The worker's watchdog ended it during a call."""


class SubprocessPool:
    """Worker processes that are started on demand and reused. Safe to share between threads.

    A pool pickles as a new, empty pool. Its workers end when it is closed or garbage collected.
    """

    def __init__(self) -> None:
        self._idle_workers: list[_Worker] = []
        weakref.finalize(self, _close_workers, self._idle_workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        return type(self), ()

    def close(self) -> None:
        """End the idle workers."""
        _close_workers(self._idle_workers)

    def call[Result](
        self, function: Callable[..., Result], *arguments: Any, timeout: float
    ) -> Result:
        """Return `function(*arguments, reset_watchdog)` from a worker, or raise its exception.

        The function calls `reset_watchdog()` when its risky work begins and whenever that work
        advances. From then on, it has `timeout` seconds until the next such call.
        """
        try:
            worker = self._idle_workers.pop()
            outcome = worker.call(function, arguments, timeout)
        except IndexError, WorkerCrashedError:
            # A reused worker may have timed out while idle, or been corrupted by an earlier call.
            worker = _Worker()
            outcome = worker.call(function, arguments, timeout)
        self._idle_workers.append(worker)
        if isinstance(outcome, Exception):
            raise outcome
        return cast(Result, outcome)


class _Worker:
    def __init__(self) -> None:
        # Without -P, a file named pickle.py in the working directory would be run.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER_PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _SINGLE_THREAD_ENVIRONMENT,
        )
        try:
            self._send_request(sys.path)
        except WorkerCrashedError as error:
            raise FontnetError("cannot start a worker process to read fonts") from error

    def call(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], timeout: float
    ) -> object:
        """Return the function's result, or the exception that it raised."""
        start_time = time.monotonic()
        try:
            return self._send_request((function, arguments, timeout))
        except WorkerCrashedError as error:
            elapsed = time.monotonic() - start_time
            if self._process.returncode == _WATCHDOG_EXIT_STATUS and elapsed >= timeout:
                raise WorkerTimeoutError from error
            raise

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()

    def _send_request(self, request: object) -> object:
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.close()
            raise WorkerCrashedError from error


def _close_workers(workers: list[_Worker]) -> None:
    with suppress(IndexError):
        while True:
            workers.pop().close()


def _call_with_watchdog(
    function: Callable[..., object], arguments: tuple[Any, ...], timeout: float
) -> object:
    faulthandler.cancel_dump_traceback_later()
    try:
        return function(*arguments, lambda: faulthandler.dump_traceback_later(timeout, exit=True))
    except Exception as error:
        return error


def _serve_calls() -> None:
    """The main loop of a worker process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_WORKER_GC_THRESHOLD)
    responses = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What libraries print must not reach the parent.
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_READER_MEMORY_BYTES,) * 2)
    outcome: object = None
    while True:
        pickle.dump(outcome, responses)
        responses.flush()
        faulthandler.dump_traceback_later(_IDLE_TIMEOUT_SECONDS, exit=True)
        try:
            request = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        outcome = _call_with_watchdog(*request)
