"""The downloads that a server runs in the background, at most one of each kind at a time."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Literal

from fontnet.api import downloads
from fontnet.api.results import Progress
from fontnet.collection.user_collections import list_names
from fontnet.core.cancellation import CancelledError, cancellation_scope, raise_if_cancelled
from fontnet.core.errors import FontnetError
from fontnet.core.progress import ProgressCallback
from fontnet.web.job_queue import JobQueue
lazy from fontnet.ocr.engine import is_ppocr_installed

DownloadName = Literal["google-fonts", "ocr"]
DownloadState = Literal["idle", "running", "done", "cancelled", "failed"]


@dataclass
class DownloadStatus:
    state: DownloadState
    installed: bool
    size_text: str
    """The size of the download, to show before it starts."""
    collection: str | None
    """The key of the collection that it creates, if any."""
    progress: Progress | None
    error: str | None


class DownloadJob:
    """One kind of download, and the outcome of its latest run."""

    def __init__(
        self,
        download: Callable[[ProgressCallback], object],
        is_installed: Callable[[], bool],
        size_text: str,
        collection_key: str | None = None,
    ) -> None:
        self._download, self._is_installed = download, is_installed
        self._size_text, self._collection_key = size_text, collection_key
        self._queue = JobQueue(1)
        self._lock = threading.Lock()
        self._cancel_event = threading.Event()
        self._future: Future[None] | None = None
        self._state: DownloadState = "idle"
        self._progress: Progress | None = None
        self._error: str | None = None

    def get_status(self) -> DownloadStatus:
        is_running = bool(self._future and not self._future.done())
        return DownloadStatus(
            state="running" if is_running else self._state,
            installed=self._is_installed(),
            size_text=self._size_text,
            collection=self._collection_key,
            progress=self._progress if is_running else None,
            error=None if is_running else self._error,
        )

    def start(self) -> None:
        """Start the download, unless it is running."""
        with self._lock:
            if self._future is None or self._future.done():
                self._cancel_event.clear()
                self._progress = self._error = None
                self._future = self._queue.submit(None, self._run_download)

    def cancel(self) -> None:
        self._cancel_event.set()

    def wait_until_stopped(self, timeout: float) -> None:
        if self._future:
            wait([self._future], timeout)

    def _run_download(self) -> None:
        try:
            with cancellation_scope(self._cancel_event):
                self._download(self._report_progress)
            self._state = "done"
        except CancelledError:
            self._state = "cancelled"
        except FontnetError as error:
            self._error, self._state = str(error), "failed"
        except Exception:  # No request waits for this thread, so it must report its own failure.
            logging.getLogger("fontnet").exception("A download failed")
            self._error, self._state = "the server failed; its log has the cause", "failed"

    def _report_progress(self, stage: str, done: int, total: int) -> None:
        raise_if_cancelled()
        self._progress = Progress(stage, done, total)


def create_download_jobs() -> dict[DownloadName, DownloadJob]:
    return {
        "google-fonts": DownloadJob(
            lambda progress: downloads.download_google_fonts(progress=progress),
            lambda: downloads.GOOGLE_FONTS_NAME in list_names(),
            downloads.GOOGLE_FONTS_SIZE,
            downloads.GOOGLE_FONTS_NAME,
        ),
        "ocr": DownloadJob(
            lambda progress: downloads.download_ocr(progress=progress),
            lambda: is_ppocr_installed(),
            downloads.OCR_SIZE,
        ),
    }
