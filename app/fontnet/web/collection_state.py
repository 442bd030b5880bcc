"""What a running server caches for one collection."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from fontnet.analysis.font_network import FontNetwork
from fontnet.api.collection import Collection
from fontnet.api.results import Progress
from fontnet.core.cancellation import raise_if_cancelled
from fontnet.core.errors import TooLargeError
from fontnet.core.limits import MAX_SERVED_GLYPHS
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.core.options import Metric
from fontnet.core.progress import ProgressCallback
from fontnet.core.text import extract_visible_chars, normalize_text
from fontnet.web.job_queue import JobQueue
from fontnet.web.responses import CachedResponse
lazy from fontnet.analysis.font_pair import Pair
lazy from fontnet.analysis.statistics import Study
lazy from fontnet.api.text_chars import add_text, can_add_text

_MAX_CACHED_STUDIES = 4
_MAX_CACHED_PAIRS = 16
_MAX_CACHED_RESPONSES = 256
_MAX_CACHED_RESPONSE_NODES = 700_000
"""Summed over the cached responses, which take 20 to 300 bytes per node."""


class NetworkKey(NamedTuple):
    """Selects one of a collection's networks."""

    chars: str
    metric: Metric = "chamfer"


class CollectionState:
    """The current version of a collection, and the results computed from it. Thread-safe."""

    def __init__(self, collection: Collection, job_queue: JobQueue, writable: bool) -> None:
        self.writable = writable
        self._job_queue = job_queue
        self._lock = threading.Lock()
        self._progress_by_key: dict[NetworkKey, Progress] = {}
        self._set_collection(collection)

    def _set_collection(self, collection: Collection) -> None:
        self._collection = collection
        self._is_style_index_loaded = collection.is_bundled  # The bundle stores its descriptors.
        self._studies: ComputeOnceCache[Study] = ComputeOnceCache(_MAX_CACHED_STUDIES)
        self._pairs: ComputeOnceCache[Pair] = ComputeOnceCache(_MAX_CACHED_PAIRS)
        self._responses = ComputeOnceCache[CachedResponse[Any]](_MAX_CACHED_RESPONSE_NODES)

    @property
    def collection(self) -> Collection:
        """The collection as its file is now; a build may be adding to it."""
        with self._lock:
            if (current := self._collection.reload_if_changed()) is not self._collection:
                self._set_collection(current)
            return current

    def update_collection(self, update: Callable[[Collection], Collection]) -> None:
        """Replace the collection with the result of `update`, which writes to its file."""
        with self._lock:
            self._set_collection(update(self._collection.reload_if_changed()))

    def ensure_chars(self, text: str) -> Collection:
        """Return the collection, first reading the unbuilt characters of `text` if it may."""
        collection, chars = self.collection, extract_visible_chars(normalize_text(text))
        max_chars = max(1, MAX_SERVED_GLYPHS // max(1, len(collection.faces)))
        if len(chars) > max_chars:
            raise TooLargeError(
                f"with {len(collection.faces):,} faces, a text may have at most {max_chars} "
                f"distinct characters, got {len(chars)}"
            )
        if not self.writable or collection.is_bundled or not can_add_text(collection, text):
            return collection
        job_key = self, collection.find_unread_chars(text)
        self._run_job(
            NetworkKey(chars), job_key, lambda progress: add_text(self.collection, text, progress)
        )
        return self.collection

    def ensure_style_index(self, key: NetworkKey) -> None:
        """Load the style index in the job queue, reporting progress under the network `key`."""
        collection = self.ensure_chars(key.chars)
        if not self._is_style_index_loaded:
            self._run_job(key, (collection, "style index"), collection.load_style_index)
            self._is_style_index_loaded = collection is self._collection

    def open_network(self, key: NetworkKey) -> FontNetwork:
        """Return a network without computing its tree."""
        if key.metric == "style":
            self.ensure_style_index(key)
        return self.ensure_chars(key.chars).network(*key)

    def get_network(self, key: NetworkKey) -> FontNetwork:
        """Return a network, waiting until its tree is computed."""
        network = self.open_network(key)
        if not network.is_ready():
            self._run_job(key, network, network.load_arrays)
        return network

    def get_progress(self, key: NetworkKey) -> Progress | None:
        """Return the progress of computing a network or reading its characters, if under way."""
        return self._progress_by_key.get(key) or self._progress_by_key.get(NetworkKey(key.chars))

    def _run_job(
        self, network_key: NetworkKey, job_key: Hashable, job: Callable[[ProgressCallback], object]
    ) -> None:
        def report_progress(stage: str, done: int, total: int) -> None:
            raise_if_cancelled()
            self._progress_by_key[network_key] = Progress(stage, done, total)

        def run_with_progress() -> None:
            try:
                job(report_progress)
            finally:
                self._progress_by_key.pop(network_key, None)

        self._job_queue.submit_and_wait(job_key, run_with_progress)

    def get_response[Result](
        self,
        network_key: NetworkKey,
        result_key: Hashable,
        compute: Callable[[FontNetwork], Result],
    ) -> CachedResponse[Result]:
        """Return the encoded result of `compute` for a network, cached under `result_key`."""
        cache_key = self.ensure_chars(network_key.chars), network_key, result_key
        if response := self._responses.get_cached(cache_key):
            return response
        network = self.get_network(network_key)
        weight = max(len(network), _MAX_CACHED_RESPONSE_NODES // _MAX_CACHED_RESPONSES)
        return self._responses.get_or_compute(
            cache_key, lambda: CachedResponse(compute(network), network.cache_key), weight
        )

    def get_study(self, network: FontNetwork) -> Study:
        return self._studies.get_or_compute(network, lambda: Study(network))

    def get_pair(self, source_id: int, target_id: int) -> Pair:
        collection = self.collection
        return self._pairs.get_or_compute(
            (collection, source_id, target_id), lambda: Pair(collection, source_id, target_id)
        )
