"""Upload jobs: a client sends font files under a token, and they are read in the background."""

import hashlib
import logging
import re
import shutil
import threading
import time
from collections import Counter
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from fontnet.api.results import Progress
from fontnet.collection.user_collections import sanitize_file_name
from fontnet.core.cancellation import CancelledError, cancellation_scope, raise_if_cancelled
from fontnet.core.errors import FontnetError, NotFoundError, TooLargeError
from fontnet.core.limits import MAX_ZIP_BYTES, MAX_ZIP_MEMBERS
from fontnet.core.paths import get_data_directory
from fontnet.ingest.report import BuildReport, NothingToBuildError, Skipped
from fontnet.web.job_queue import JobQueue
lazy from fontnet.api.user_fonts import add_uploads
lazy from fontnet.ingest.stored_fonts import get_fonts_directory

_MAX_FINISHED_JOBS = 64
_MAX_LISTED_PROBLEMS = 1000
_IDLE_TIMEOUT_SECONDS = 3600
_PATH_SEPARATOR = re.compile(r"[\\/]")
_UPLOAD_PREFIX = re.compile(r".*[\\/][0-9a-f]{8}-\d+([\\/]|$)")
"""What precedes the client's part of a result of `UploadJob.allocate_path`."""


def format_client_directory(directory: str) -> str | None:
    """Return what the client called an uploaded file's `directory`, and any other unchanged."""
    if not Path(directory).is_relative_to(get_fonts_directory()):
        return directory
    return _UPLOAD_PREFIX.sub("", directory) or None


@dataclass
class UploadReport:
    """A build report that names files by their base names, since no response holds a path."""

    faces: int
    """The number of faces in the collection now. The next three fields count files."""
    read: int
    unchanged: int
    skipped: int
    set_aside: int
    problems: list[Skipped]
    """The first thousand."""

    @classmethod
    def from_build_report(cls, report: BuildReport) -> Self:
        without_chars = [(file, "it has none of the characters") for file in report.without_chars]
        problems = [*report.skipped, *report.partial, *without_chars][:_MAX_LISTED_PROBLEMS]
        return cls(
            faces=report.faces,
            read=report.read,
            unchanged=report.unchanged,
            skipped=len(report.skipped) + len(without_chars),
            set_aside=report.set_aside,
            problems=[Skipped(_PATH_SEPARATOR.split(file)[-1], cause) for file, cause in problems],
        )


@dataclass
class UploadStatus:
    token: str
    state: Literal["receiving", "reading", "done", "cancelled", "failed"] = "receiving"
    collection: str | None = None
    progress: Progress | None = None
    report: UploadReport | None = None
    error: str | None = None


class UploadJob:
    """The files received under one token, and the build that reads them."""

    def __init__(self, token: str) -> None:
        self.status = UploadStatus(token)
        self._directory = get_data_directory() / "incoming" / token
        self._lock = threading.Lock()
        self._name_counts = Counter[str]()
        self._file_count = self._byte_count = 0
        self._last_activity = time.monotonic()
        self._cancel_event = threading.Event()
        self._future: Future[None] | None = None

    def allocate_path(self, client_path: str) -> Path:
        """Return an unused path for a file that is named `client_path` on the client.

        The name of its parent directory is kept, because it may give a glyph image's character.
        Files of one client directory stay together, so that a Type 1 font finds its metrics.
        """
        if self.status.state != "receiving":
            raise FontnetError(f"the addition is {self.status.state}; start one with a new token")
        self._file_count += 1
        if self._file_count > MAX_ZIP_MEMBERS:
            raise TooLargeError(f"at most {MAX_ZIP_MEMBERS:,} files can be added at once")
        *directories, file_name = _PATH_SEPARATOR.split(client_path)
        digest = hashlib.sha256(ascii(directories).encode()).hexdigest()[:8]
        relative_path = Path(*map(sanitize_file_name, [*directories[-1:], file_name]))
        name_key = f"{digest}/{relative_path}".casefold()  # The file system may ignore case.
        self._name_counts[name_key] += 1
        return self._directory / f"{digest}-{self._name_counts[name_key]}" / relative_path

    def record_bytes(self, byte_count: int) -> None:
        """Count received bytes against the limit."""
        self._byte_count += byte_count
        self._last_activity = time.monotonic()
        if self._byte_count > MAX_ZIP_BYTES:
            raise TooLargeError(f"at most {MAX_ZIP_BYTES // 10**9} GB can be added at once")

    def is_abandoned(self) -> bool:
        idle_seconds = time.monotonic() - self._last_activity
        return self.status.state == "receiving" and idle_seconds > _IDLE_TIMEOUT_SECONDS

    def start(self, queue: JobQueue, key: str, collection_path: Path, system: bool) -> None:
        """Queue the build of the received files, and with `system` of the installed fonts."""
        with self._lock:
            if self.status.state == "receiving":
                self._future = queue.submit(
                    self, lambda: self._build_collection(collection_path, system)
                )
                self.status.collection, self.status.state = key, "reading"

    def cancel(self) -> None:
        """Delete the received files, or tell the build to stop."""
        with self._lock:
            self._cancel_event.set()
            if self._future is None or not self._future.running():
                shutil.rmtree(self._directory, ignore_errors=True)
                if self.status.state in ("receiving", "reading"):
                    self.status.state = "cancelled"

    def wait_until_stopped(self) -> None:
        """Wait until a cancelled job no longer writes to its collection."""
        if self._future and self._future.running():
            wait([self._future])

    def _build_collection(self, collection_path: Path, system: bool) -> None:
        with self._lock:
            status = self.status  # The lock orders this after `start` has set the state.
        try:
            with cancellation_scope(self._cancel_event):
                raise_if_cancelled()
                report = add_uploads(
                    self._directory, collection_path, self._report_progress, system=system
                )
            status.report, status.state = UploadReport.from_build_report(report), "done"
        except CancelledError:
            shutil.rmtree(self._directory, ignore_errors=True)
            status.state = "cancelled"
        except FontnetError as error:
            if isinstance(error, NothingToBuildError):
                status.report = UploadReport.from_build_report(error.report)
            status.error, status.state = str(error), "failed"
        except Exception:  # No request waits for this thread, so it must report its own failure.
            logging.getLogger("fontnet").exception("Adding fonts failed")
            status.error, status.state = "the server failed; its log has the cause", "failed"

    def _report_progress(self, stage: str, done: int, total: int) -> None:
        if self._cancel_event.is_set():
            raise CancelledError
        self.status.progress = Progress(stage, done, total)


class UploadJobs:
    """A server's upload jobs by token. Only started jobs count against the queue's limit."""

    def __init__(self) -> None:
        self.queue = JobQueue(worker_count=1)
        self._lock = threading.Lock()
        self._jobs: dict[str, UploadJob] = {}

    def get_job(self, token: str) -> UploadJob:
        if not (job := self._jobs.get(token)):
            raise NotFoundError(f"there is no addition with the token {token}")
        return job

    def get_or_create_job(self, token: str) -> UploadJob:
        with self._lock:
            if token not in self._jobs:
                self._prune_jobs()
                self._jobs[token] = UploadJob(token)
            return self._jobs[token]

    def _prune_jobs(self) -> None:
        for job in filter(UploadJob.is_abandoned, self._jobs.values()):
            job.cancel()
        finished_tokens = [
            token
            for token, job in self._jobs.items()
            if job.status.state not in ("receiving", "reading")
        ]
        for token in finished_tokens[:-_MAX_FINISHED_JOBS]:
            del self._jobs[token]

    def list_running(self) -> list[UploadStatus]:
        """Return the status of each job that is queued or reading its files."""
        return [job.status for job in [*self._jobs.values()] if job.status.state == "reading"]

    def close(self) -> None:
        for job in [*self._jobs.values()]:
            job.cancel()

    def wait_until_stopped(self) -> None:
        """Wait until no job that `close` cancelled writes to a collection."""
        for job in [*self._jobs.values()]:
            job.wait_until_stopped()
