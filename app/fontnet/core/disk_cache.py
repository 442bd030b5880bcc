"""Caching named arrays in the user's cache directory, with least-recently-used eviction."""

import hashlib
import io
import os
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fontnet.core.atomic_write import write_atomically
from fontnet.core.paths import get_cache_directory

type Arrays = Mapping[str, NDArray[Any]]

_MAX_CACHE_BYTES = 10**9
_ZIP_ENTRY_COUNT = slice(-12, -10)
"""The position of the entry count in a zip's end record."""


def compute_cache_key(inputs: Iterable[bytes]) -> str:
    """Return the SHA-256 of `inputs` and their lengths, in hex."""
    digest = hashlib.sha256()
    for part in inputs:
        digest.update(len(part).to_bytes(8, "little"))
        digest.update(part)
    return digest.hexdigest()


def pack_arrays(arrays: Arrays) -> bytes:
    """Serialize `arrays` in NumPy's .npz format."""
    stream = io.BytesIO()
    np.savez(stream, allow_pickle=False, **arrays)
    return stream.getvalue()


def unpack_arrays(data: bytes) -> Arrays | None:
    """Invert `pack_arrays`. Return None if `data` is corrupt."""
    try:
        # NumPy stops reading where a header says, which may be before the checksum is verified.
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entry_count = int.from_bytes(data[_ZIP_ENTRY_COUNT], "little")
            if len(archive.infolist()) != entry_count or archive.testzip():
                return None
        with np.lib.npyio.NpzFile(io.BytesIO(data)) as arrays:
            return dict(arrays)
    except Exception:  # A corrupt header makes zipfile or NumPy raise errors of many types.
        return None


def load_cached_arrays(key: str) -> Arrays | None:
    """Return the arrays cached under `key`, or None if they are missing or corrupt."""
    arrays = None
    with suppress(OSError):
        arrays = unpack_arrays(_get_cache_path(key).read_bytes())
        os.utime(_get_cache_path(key))
    return arrays


def load_or_compute_arrays(key: str, compute: Callable[[], Arrays]) -> Arrays:
    """Return the arrays cached under `key`, computing and caching them if necessary."""
    if cached := load_cached_arrays(key):
        return cached
    arrays, path = compute(), _get_cache_path(key)
    with suppress(OSError):  # A full or read-only disk only makes fontnet slower.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, pack_arrays(arrays))
        _evict_old_files(path.parent)
    return arrays


def _get_cache_path(key: str) -> Path:
    return get_cache_directory() / "arrays" / f"{key}.npz"


def _evict_old_files(directory: Path) -> None:
    total_bytes = 0
    for path in sorted(directory.iterdir(), key=os.path.getmtime, reverse=True):
        total_bytes += path.stat().st_size
        if total_bytes > _MAX_CACHE_BYTES:
            path.unlink()
