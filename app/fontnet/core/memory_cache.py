"""A thread-safe LRU cache that computes each key once."""

import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple

from cachetools import LRUCache


class _Entry[Value](NamedTuple):
    value: Value
    weight: int


class ComputeOnceCache[Value]:
    """An LRU cache in which threads that request the same key wait for a single computation.

    Entries are evicted once their weights sum to more than `max_weight`. The newest entry is kept
    whatever its weight. A computation that raises, as a cancelled one does, stores nothing, and
    the next waiting thread runs its own.
    """

    def __init__(self, max_weight: int) -> None:
        self._entries: LRUCache[Hashable, _Entry[Value]] = LRUCache(
            max_weight, lambda entry: min(entry.weight, max_weight)
        )
        self._pending_keys: set[Hashable] = set()
        self._condition = threading.Condition()

    def get_cached(self, key: Hashable) -> Value | None:
        """Return the value of `key` if it is cached, without waiting."""
        with self._condition:
            entry = self._entries.get(key)
        return entry.value if entry else None

    def get_or_compute(self, key: Hashable, compute: Callable[[], Value], weight: int = 1) -> Value:
        """Return the value of `key`, calling `compute` if it is neither cached nor pending."""
        with self._condition:
            self._condition.wait_for(lambda: key not in self._pending_keys)
            if entry := self._entries.get(key):
                return entry.value
            self._pending_keys.add(key)
        try:
            value = compute()
            with self._condition:
                self._entries[key] = _Entry(value, weight)
            return value
        finally:
            with self._condition:
                self._pending_keys.remove(key)
                self._condition.notify_all()
