"""Running the tasks of a long job on this machine's cores or on a Dask cluster.

A job is written once, as plain functions of picklable values, and is given an `Executor`.
"""

import contextvars
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Protocol

from fontnet.core.cancellation import raise_if_cancelled
from fontnet.core.errors import FontnetError

_PREFETCH_PER_THREAD = 8
_CONNECT_TIMEOUT_SECONDS = 10
_NO_WORKER_TIMEOUT_SECONDS = 120


def count_cores() -> int:
    """Return the number of cores that this process may use, or NUMBA_NUM_THREADS if it is set."""
    if (configured := os.environ.get("NUMBA_NUM_THREADS", "")).isdecimal():
        return max(1, int(configured))
    return os.process_cpu_count() or 1


class Executor(Protocol):
    def map[Shared, Task, Result](
        self, function: Callable[[Shared, Task], Result], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """Yield `function(shared, task)` for each task, in order.

        Only a few tasks are started ahead of the consumer, so memory stays bounded, and closing
        the iterator cancels them.
        """


class ThreadExecutor:
    """Runs tasks on one thread a core, in the caller's context."""

    def map[Shared, Task, Result](
        self, function: Callable[[Shared, Task], Result], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Result]:
        pool = ThreadPoolExecutor(count_cores())
        try:
            futures = (
                pool.submit(contextvars.copy_context().run, function, shared, task)
                for task in tasks
            )
            yield from _collect_in_order(futures, count_cores(), lambda future: future.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


class DaskExecutor:
    """Runs tasks on a Dask cluster. Their inputs travel with them, so no shared disk is needed."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def map[Shared, Task, Result](
        self, function: Callable[[Shared, Task], Result], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Result]:
        # A task, unlike scattered data, is kept by the scheduler and outlives any worker.
        shared_future = self._submit_call(_OpaqueValue(shared))
        futures = (self._submit_call(_OpaqueTask(function, task), shared_future) for task in tasks)
        thread_count = max(2, sum(self._client.nthreads().values()))
        return _collect_in_order(futures, thread_count, self._wait_for_result)

    def _submit_call(self, *call: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(*call, pure=False)

    def _wait_for_result(self, future: Any) -> Any:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        try:
            while True:
                try:
                    return future.result(_CONNECT_TIMEOUT_SECONDS)
                except TimeoutError:
                    self._client.wait_for_workers(1, _NO_WORKER_TIMEOUT_SECONDS)
        except TimeoutError as error:
            raise FontnetError("the Dask scheduler has no workers") from error
        except (KilledWorker, FutureCancelledError, OSError) as error:
            raise FontnetError(f"the Dask cluster failed: {type(error).__name__}") from error
        except (ImportError, RuntimeError) as error:
            message = str(error).partition("\n")[0]
            raise FontnetError(
                f"the Dask scheduler and workers need this same fontnet installed ({message})"
            ) from error


class _OpaqueValue:
    """Hides a value from Dask, which would traverse and rebuild every tuple and list in it."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __call__(self) -> object:
        return self.value


class _OpaqueTask:
    """Binds a task to its function, hidden from Dask as in `_OpaqueValue`."""

    def __init__(self, function: Callable[[Any, Any], object], task: object) -> None:
        self.function, self.task = function, task

    def __call__(self, shared: object) -> object:
        return self.function(shared, self.task)


def _collect_in_order[Result](
    futures: Iterable[Any], thread_count: int, get_result: Callable[[Any], Result]
) -> Iterator[Result]:
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > _PREFETCH_PER_THREAD * thread_count:
            raise_if_cancelled()
            yield get_result(pending.popleft())
    while pending:
        raise_if_cancelled()
        yield get_result(pending.popleft())


THREAD_EXECUTOR = ThreadExecutor()


def map_in_threads[Task, Result](
    function: Callable[[Task], Result], tasks: Iterable[Task]
) -> Iterator[Result]:
    """Yield `function(task)` for each task, in order, using all cores. Nothing is pickled."""
    return THREAD_EXECUTOR.map(lambda _, task: function(task), None, tasks)


@contextmanager
def open_executor(scheduler: str | None) -> Iterator[Executor]:
    """Yield an executor for the Dask scheduler at this address, or for local threads if None."""
    if scheduler is None:
        yield THREAD_EXECUTOR
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise FontnetError("a scheduler needs Dask: install fontnet with its dask extra") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FontnetError(f"no Dask scheduler answers at {scheduler}") from error
    with client:
        yield DaskExecutor(client)
