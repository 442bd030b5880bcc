"""The paths of the collections that fontnet keeps in the data directory.

collections/NAME.fontnet     created in the explorer, or downloaded
folders/HASH/NAME.fontnet    mirrors a directory that was served
"""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fontnet.collection.records import decode_file_name
from fontnet.core.errors import FontnetError
from fontnet.core.paths import get_data_directory

MAX_NAME_LENGTH = 60
COLLECTION_SUFFIX = ".fontnet"
_UNSAFE_CHARS = re.compile(r'[\x00-\x1f\x7f\ud800-\udfff<>:"/\\|?*]|^[. @]|[. ]$')
_WINDOWS_DEVICE_NAMES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_MAX_FILE_NAME_BYTES = 120
_PATH_DIGEST_LENGTH = 12


def list_names() -> list[str]:
    """Return the names of the collections in `collections/`, sorted without regard to case."""
    paths = (get_data_directory() / "collections").glob(f"*{COLLECTION_SUFFIX}")
    # A new file on a macOS FAT volume has one byte until its first commit.
    names = (decode_file_name(p.stem) for p in paths if p.is_file() and p.stat().st_size > 1)
    return sorted(filter(_is_valid_name, names), key=str.casefold)


def get_collection_path(name: str) -> Path:
    """Return the path of the collection called `name`, which need not exist."""
    if not _is_valid_name(name := unicodedata.normalize("NFC", name)):
        raise FontnetError(
            f"a collection's name must be a valid file name of up to {MAX_NAME_LENGTH} characters"
        )
    return get_data_directory() / "collections" / _encode_file_name(name + COLLECTION_SUFFIX)


def prepare_mirror_path(source_path: Path) -> Path:
    """Return the path of the collection that mirrors `source_path`, and create its directory."""
    name = sanitize_file_name(decode_file_name(source_path.resolve().stem))[:MAX_NAME_LENGTH]
    directory = get_data_directory() / "folders" / compute_path_digest(source_path)
    with translate_write_errors():
        directory.mkdir(parents=True, exist_ok=True)
    return directory / f"{name}{COLLECTION_SUFFIX}"


def sanitize_file_name(name: str) -> str:
    """Return the most similar name that is one valid path component on every system."""
    truncated = name.encode(errors="replace")[-_MAX_FILE_NAME_BYTES:].decode(errors="ignore")
    safe_name = _UNSAFE_CHARS.sub("_", truncated)
    if not safe_name or _WINDOWS_DEVICE_NAMES.match(safe_name):
        safe_name = f"_{safe_name}"
    return _encode_file_name(safe_name)


def compute_path_digest(path: Path) -> str:
    """Return the name of the directory that holds the data which belongs to `path`."""
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:_PATH_DIGEST_LENGTH]


@contextmanager
def translate_write_errors() -> Iterator[None]:
    """Report an OSError as a FontnetError about the data directory."""
    try:
        yield
    except OSError as error:
        raise FontnetError(f"cannot write to fontnet's data directory: {error.strerror}") from error


def _is_valid_name(name: str) -> bool:
    return 0 < len(name) <= MAX_NAME_LENGTH and not (
        _UNSAFE_CHARS.search(name) or _WINDOWS_DEVICE_NAMES.match(name)
    )


def _encode_file_name(name: str) -> str:
    """Return the path component that is `name` in UTF-8, even where the locale is not UTF-8."""
    return os.fsdecode(name.encode())
