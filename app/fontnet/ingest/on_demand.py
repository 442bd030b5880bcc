"""Adding to a collection the characters that a text needs and no build asked for."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from fontnet.collection.records import Source, SourceKey
from fontnet.collection.source_table import StoredSource, read_stored_sources
from fontnet.collection.store import CollectionStore
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.core.progress import ProgressCallback
lazy from fontnet.collection.integrity import verify_collection
lazy from fontnet.collection.settings import mark_chars_as_on_demand
lazy from fontnet.core.subprocess_pool import SubprocessPool
lazy from fontnet.ingest.batching import store_updates
lazy from fontnet.ingest.parallel_reader import read_sources
lazy from fontnet.ingest.parse import LegibilityFilter
lazy from fontnet.ingest.planning import locate_font_sources, plan_read, reject_truncated
lazy from fontnet.ingest.report import BuildReport

_CACHED_TEXT_COUNT = 64
_RETRY_SECONDS = 60

type _Attempt = tuple[SourceKey, str, int, int]
"""A source, the characters that it was read for, and its file's mtime and ctime."""


class UnreadSources:
    """Finds the font files of a store that have not been read for some characters."""

    def __init__(self, store: CollectionStore) -> None:
        self.store = store
        self._results: ComputeOnceCache[dict[SourceKey, str]] = ComputeOnceCache(_CACHED_TEXT_COUNT)

    @cached_property
    def stored_sources(self) -> dict[SourceKey, StoredSource]:
        """The font sources that can be read again. The bundled ones have relative paths."""
        return {
            key: stored
            for key, stored in read_stored_sources(self.store.path).items()
            if not (stored.is_image or stored.is_fully_removed) and os.path.isabs(key[0])  # noqa: PTH117
        }

    def find_unread(self, chars: str) -> dict[SourceKey, str]:
        """Return, by source, those of `chars` that it may have and was never searched for."""
        return self._results.get_or_compute(chars, lambda: self._compute_unread(chars))

    def count_unread_faces(self, chars: str) -> int:
        """Return the number of faces that lack one of `chars` only for not having been read."""
        unread = self.find_unread(chars)
        unread_ids: set[int] = set()
        read_ids: set[int] = set()
        for key, stored in self.stored_sources.items():
            (unread_ids if key in unread else read_ids).update(stored.face_ids)
        return len(unread_ids - read_ids)

    def _compute_unread(self, chars: str) -> dict[SourceKey, str]:
        return {
            key: unread_chars
            for key, stored in self.stored_sources.items()
            if (
                unread_chars := "".join(
                    c for c in chars if c not in stored.state.chars and self._may_have(stored, c)
                )
            )
        }

    def _may_have(self, stored: StoredSource, char: str) -> bool:
        faces = [face for face in map(self.store.faces.get, stored.face_ids) if face]
        return not faces or any(face.coverage is None or char in face.coverage for face in faces)


class OnDemandReader:
    """Reads unread characters into collections. One instance outlives their reloads.

    A file that is missing is never remembered, so it is read as soon as it returns. One that fails
    is tried again when it changes, or after a minute.
    """

    def __init__(self) -> None:
        self._pool = SubprocessPool()
        self._retry_times: dict[_Attempt, float] = {}

    def has_work(self, unread: Mapping[SourceKey, str]) -> bool:
        """Return whether `read_chars` would try to read any of these sources."""
        return any(self._prepare_attempt(key, chars) for key, chars in unread.items())

    def read_chars(
        self,
        sources: UnreadSources,
        chars: str,
        legibility_filter: LegibilityFilter,
        progress: ProgressCallback,
    ) -> None:
        """Add `chars` to the store's file. Only sources that were filtered before are filtered."""
        attempts = {
            key: attempt
            for key, unread_chars in sources.find_unread(chars).items()
            if (attempt := self._prepare_attempt(key, unread_chars))
        }
        path, stored_sources = sources.store.path, sources.stored_sources
        verify_collection(path)
        mark_chars_as_on_demand(path, "".join(c for c in chars if c not in sources.store.chars))
        tasks = []
        for source in locate_font_sources(attempts):
            state = stored_sources[source.key].state
            filter_name = state.filter_name and legibility_filter.name
            if task := plan_read(source, state, chars, filter_name):
                tasks.append(task)
        updates = read_sources(tasks, chars, legibility_filter, progress, pool=self._pool)
        store_updates(reject_truncated(updates, stored_sources), path, BuildReport())

        now, latest_sources = time.monotonic(), read_stored_sources(path)
        self._retry_times = {
            attempt: retry_time
            for attempt, retry_time in self._retry_times.items()
            if retry_time > now
        } | {
            attempt: now + _RETRY_SECONDS
            for key, attempt in attempts.items()
            if key in latest_sources and latest_sources[key].state == stored_sources[key].state
        }

    def _prepare_attempt(self, key: SourceKey, chars: str) -> _Attempt | None:
        """Return None if the source's file is missing, or has just failed."""
        with suppress(OSError):
            status = Source.from_key(key).path.stat()
            attempt = key, chars, status.st_mtime_ns, status.st_ctime_ns
            if self._retry_times.get(attempt, 0) <= time.monotonic():
                return attempt
        return None
