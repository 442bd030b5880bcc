"""Limiting how many CPU-heavy requests run at once, and cancelling those whose client has left.

A request joins the queue once its body has arrived, so a slow or abandoned upload delays nobody,
and it holds no thread while it waits. A request that runs for longer than `_SLOW_SECONDS` passes
its slot to the next one and continues beside it, so one slow image does not block the others.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager

from fastapi import Request

from fontnet.core.cancellation import cancellation_scope, raise_if_cancelled
from fontnet.core.errors import BusyError
from fontnet.core.executors import count_cores
from fontnet.core.limits import MAX_WAITING_REQUESTS
from fontnet.web.job_queue import BUSY_MESSAGE

_MAX_SLOTS = 4
_MAX_SLOW_REQUESTS = 2
"""Bounds the memory of the requests that have given up their slots."""
_SLOW_SECONDS = 1.0


class ConcurrencyLimit:
    """A queue of requests. `acquire` is for the event loop; `close` is thread-safe."""

    def __init__(self) -> None:
        slot_count = min(_MAX_SLOTS, max(1, count_cores() - 1))
        self._slots = asyncio.Semaphore(slot_count)
        self._running = asyncio.Semaphore(slot_count + _MAX_SLOW_REQUESTS)
        self._cancel_events: set[threading.Event] = set()

    @asynccontextmanager
    async def acquire(self, request: Request) -> AsyncIterator[None]:
        """Wait for a slot, and run the block in a scope that the client's departure cancels."""
        with self._register_request(request) as cancel_event, cancellation_scope(cancel_event):
            async with self._running:
                await self._slots.acquire()
                with ExitStack() as slot:
                    slot.callback(self._slots.release)
                    timer = asyncio.get_running_loop().call_later(_SLOW_SECONDS, slot.close)
                    slot.callback(timer.cancel)
                    raise_if_cancelled()
                    yield

    @contextmanager
    def _register_request(self, request: Request) -> Iterator[threading.Event]:
        if len(self._cancel_events) >= MAX_WAITING_REQUESTS:
            raise BusyError(BUSY_MESSAGE)
        cancel_event = threading.Event()
        self._cancel_events.add(cancel_event)
        watcher = asyncio.create_task(_set_on_disconnect(request, cancel_event))
        try:
            yield cancel_event
        finally:
            watcher.cancel()
            self._cancel_events.remove(cancel_event)

    def close(self) -> None:
        """Cancel the running and the waiting requests."""
        for cancel_event in self._cancel_events.copy():
            cancel_event.set()


async def _set_on_disconnect(request: Request, event: threading.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    event.set()
