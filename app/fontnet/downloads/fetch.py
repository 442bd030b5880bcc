"""Downloading one file."""

import http.client
import urllib.error
import urllib.request
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from fontnet.core.atomic_write import open_atomically
from fontnet.core.cancellation import raise_if_cancelled
from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.core.limits import MAX_ZIP_BYTES
from fontnet.core.progress import ProgressCallback, ignore_progress

_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 2**20


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def download_file(
    url: str,
    target: Path,
    progress: ProgressCallback = ignore_progress,
    *,
    stage: str = "Downloading",
    max_bytes: int = MAX_ZIP_BYTES,
    expected_bytes: int = 0,
) -> None:
    """Write the body of an HTTP response to `target`, atomically.

    Parameters
    ----------
    url
        An http or https address. Redirects and the usual proxy variables are honoured.
    target
        It is left as it was if the download fails or is cancelled.
    progress
        Called with `stage`, the bytes received and the total bytes.
    stage
        The name of this step.
    max_bytes
        A longer body raises TooLargeError.
    expected_bytes
        The total to report if the server declares no length.

    Raises
    ------
    FontnetError
        The request or a write failed, or the body was incomplete.
    """
    received_bytes = 0
    progress(stage, 0, max(1, expected_bytes))
    try:
        with open_atomically(target) as stream, closing(_iterate_chunks(url)) as chunks:
            for chunk, declared_bytes in chunks:
                raise_if_cancelled()
                received_bytes += len(chunk)
                if max(received_bytes, declared_bytes) > max_bytes:
                    raise TooLargeError(f"{url} is larger than {max_bytes / 10**6:,.0f} MB")
                stream.write(chunk)
                total_bytes = declared_bytes or max(expected_bytes, received_bytes)
                progress(stage, received_bytes, total_bytes)
    except OSError as error:
        raise FontnetError(f"cannot save the download: {error.strerror}") from error


def _iterate_chunks(url: str) -> Generator[tuple[bytes, int]]:
    """Yield each part of the body, with the declared length of the whole or else 0."""
    if not is_url(url):
        raise FontnetError(f"url must start with http:// or https://, got {url!r}")
    try:
        request = urllib.request.Request(url, headers={"User-Agent": "fontnet"})
        with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            declared_bytes = response.length or 0
            while chunk := response.read1(_CHUNK_BYTES):
                yield chunk, declared_bytes
            if response.length:
                raise http.client.IncompleteRead(b"", response.length)
    except urllib.error.HTTPError as error:
        error.close()
        raise FontnetError(f"cannot download {url}: HTTP {error.code} {error.reason}") from error
    except urllib.error.URLError as error:
        cause = getattr(error.reason, "strerror", None) or error.reason
        raise FontnetError(f"cannot connect to {urlsplit(url).hostname}: {cause}") from error
    except (ValueError, http.client.InvalidURL) as error:
        raise FontnetError(f"cannot download {url}: {error}") from error
    except (OSError, http.client.HTTPException) as error:
        cause = "timed out" if isinstance(error, TimeoutError) else "was lost"
        raise FontnetError(
            f"the connection to {urlsplit(url).hostname} {cause} before the download finished"
        ) from error
