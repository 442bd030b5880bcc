"""The collections that one server offers, and the queues that they share.

Each request names its collection by a key, so that tabs and visitors never switch it for one
another. A key is `SERVED_KEY`, `BUNDLED_KEY` or the name of a collection in the data directory.
"""

import unicodedata
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fontnet.api.collection import Collection
from fontnet.api.free_fonts import choose_free_fonts, read_free_fonts_name
from fontnet.api.results import Progress
from fontnet.collection.user_collections import get_collection_path, list_names
from fontnet.core.errors import FontnetError, NotFoundError
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.web.collection_state import CollectionState
from fontnet.web.concurrency_limit import ConcurrencyLimit
from fontnet.web.download_jobs import create_download_jobs
from fontnet.web.job_queue import JobQueue
from fontnet.web.uploads import UploadJobs
lazy from fontnet.api.user_fonts import delete_collection
lazy from fontnet.recognition.classifier import ClassifierCache

SERVED_KEY = ""
BUNDLED_KEY = "@bundled"
_NETWORK_WORKER_COUNT = 2
_MAX_OPEN_COLLECTIONS = 4
"""Beside the served and the bundled collection."""


@dataclass
class CollectionEntry:
    key: str
    name: str
    bundled: bool
    deletable: bool
    free: bool
    """Whether it is the collection that stands for the free fonts."""


class CollectionRegistry:
    """`local` is whether the server listens on loopback only. A server that is not `writable`
    offers the served and the bundled collection, and none from the data directory."""

    def __init__(self, served: Collection, local: bool, writable: bool) -> None:
        self.local, self.writable = local, writable
        self.job_queue = JobQueue(_NETWORK_WORKER_COUNT)
        self.upload_jobs = UploadJobs()
        self.download_jobs = create_download_jobs()
        self.image_limit = ConcurrencyLimit()
        self.heavy_read_limit = ConcurrencyLimit()
        self.warm_up_progress: dict[Hashable, Progress] = {}
        """By unfinished start-up task."""
        self.served = self._create_state(served)
        self._served_path = served.path.resolve()
        self._served_name, self._serves_bundle = served.name, served.is_bundled
        self._states = ComputeOnceCache[CollectionState](_MAX_OPEN_COLLECTIONS)
        self._bundled_state = ComputeOnceCache[CollectionState](1)

    @cached_property
    def classifiers(self) -> ClassifierCache:
        return ClassifierCache()

    def _create_state(self, collection: Collection) -> CollectionState:
        return CollectionState(collection, self.job_queue, self.writable)

    def list_collections(self) -> list[CollectionEntry]:
        names = {SERVED_KEY: self._served_name, BUNDLED_KEY: "Bundled fonts"}
        names |= {name: name for name in (list_names() if self.writable else [])}
        bundled_key, free_key = self._resolve_key(BUNDLED_KEY), self._get_free_key()
        return [
            CollectionEntry(
                key,
                name,
                bundled=key == bundled_key,
                deletable=key not in (SERVED_KEY, BUNDLED_KEY),
                free=key == free_key,
            )
            for key, name in names.items()
            if self._resolve_key(key) == key
        ]

    def _resolve_key(self, key: str) -> str:
        """Return `SERVED_KEY` if `key` is another name of the served collection, or else `key`."""
        if key == BUNDLED_KEY:
            return SERVED_KEY if self._serves_bundle else key
        if key == SERVED_KEY or get_collection_path(key).resolve() == self._served_path:
            return SERVED_KEY
        return key

    def _get_free_key(self) -> str:
        return self._resolve_key((self.writable and read_free_fonts_name()) or BUNDLED_KEY)

    def get_free_fonts(self) -> Collection:
        """Return the bundled collection, or the one that the user chose in its place."""
        return self.get_state(self._get_free_key()).collection

    def get_free_fonts_name(self) -> str:
        return next(entry.name for entry in self.list_collections() if entry.free)

    def is_free(self, collection: Collection) -> bool:
        """Return whether `collection` holds free fonts only."""
        return collection.is_bundled or collection.path == self.get_free_fonts().path

    def choose_free_fonts(self, key: str) -> None:
        """Make the collection `key` stand for the free fonts, in later runs too."""
        if key == BUNDLED_KEY or (key == SERVED_KEY and self._serves_bundle):
            choose_free_fonts(None)
        else:
            choose_free_fonts(self._served_name if key == SERVED_KEY else key)

    def get_writable_path(self, key: str) -> Path:
        """Return the file of the collection `key`, which need not exist yet."""
        if key == BUNDLED_KEY or (key == SERVED_KEY and self._serves_bundle):
            raise FontnetError("the bundled collection cannot be changed; name one of your own")
        return self._served_path if key == SERVED_KEY else get_collection_path(key)

    def check_name_is_unused(self, name: str) -> None:
        """Raise an error if a collection has this name in any case, or a running job gives it."""
        pending_names = (status.collection or "" for status in self.upload_jobs.list_running())
        used_names = {SERVED_KEY, self._served_name, *list_names(), *pending_names}
        if _fold_name(name) in map(_fold_name, used_names):
            raise FontnetError(f"a collection named {name or self._served_name!r} already exists")

    def get_state(self, key: str, among: bool = False) -> CollectionState:
        """Return the state of the collection `key`; with `among`, joined with the free fonts."""
        is_stored = key not in (SERVED_KEY, BUNDLED_KEY)
        if is_stored and not (self.writable and get_collection_path(key).is_file()):
            raise NotFoundError(f"there is no collection named {key!r}")
        key = self._resolve_key(key)
        if among and key not in (self._resolve_key(BUNDLED_KEY), free_key := self._get_free_key()):
            return self._states.get_or_compute(
                (key, free_key),
                lambda: self._create_state(
                    self.get_state(key).collection.among(self.get_state(free_key).collection)
                ),
            )
        if key == SERVED_KEY:
            return self.served
        if key == BUNDLED_KEY:
            return self._bundled_state.get_or_compute(key, lambda: self._create_state(Collection()))
        return self._states.get_or_compute(
            key, lambda: self._create_state(Collection(get_collection_path(key)))
        )

    def delete_collection(self, key: str) -> None:
        if not any(entry.key == key and entry.deletable for entry in self.list_collections()):
            raise NotFoundError(f"the data directory has no collection named {key!r}")
        if any(status.collection == key for status in self.upload_jobs.list_running()):
            raise FontnetError(f"fonts are being added to {key!r}; cancel that first")
        delete_collection(get_collection_path(key))
        self._states = ComputeOnceCache(_MAX_OPEN_COLLECTIONS)

    def close(self) -> None:
        """Cancel all running and waiting work."""
        self.job_queue.close()
        self.upload_jobs.close()
        for job in self.download_jobs.values():
            job.cancel()
        self.image_limit.close()
        self.heavy_read_limit.close()


def _fold_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
