"""Cooperative cancellation of work that runs on a thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CANCEL_EVENT: ContextVar[threading.Event | None] = ContextVar("cancel_event", default=None)


class CancelledError(Exception):
    """The caller no longer needs the result."""


@contextmanager
def cancellation_scope(event: threading.Event) -> Iterator[None]:
    """Make `raise_if_cancelled` raise within this block once `event` is set."""
    with _CANCEL_EVENT.set(event):
        yield


def raise_if_cancelled() -> None:
    """Raise `CancelledError` if the enclosing `cancellation_scope` has been cancelled."""
    if (event := _CANCEL_EVENT.get()) and event.is_set():
        raise CancelledError
