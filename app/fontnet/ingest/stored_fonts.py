"""The copies of uploaded font files, which are kept so that more can be read from them later.

fonts/HASH/BATCH/...       the files of one upload to the collection whose path has that hash
fonts/HASH/BATCH.pending   that collection's path, while the upload is being read
fonts/HASH/BATCH.lock      held by the process that reads it
removed-fonts/HASH/...     the files of removed faces
known-collections/HASH     the path of a collection that was seen to refer to a stored file

A user can rename or copy a collection at any time, so no list of the collections that refer to a
file is complete. Removing a face therefore only moves its file to removed-fonts/, and opening a
collection that needs the file moves it back. Files are deleted with the last known collection
that refers to them.
"""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy from filelock import FileLock

from fontnet.collection.database import is_collection_file, is_missing_or_empty
from fontnet.collection.records import Source
from fontnet.collection.source_table import read_source_paths, read_stored_sources
from fontnet.collection.user_collections import (
    COLLECTION_SUFFIX,
    compute_path_digest,
    translate_write_errors,
)
from fontnet.core.atomic_write import write_atomically
from fontnet.core.errors import FontnetError
from fontnet.core.paths import get_data_directory
lazy from fontnet.fonts.formats import METRICS_SUFFIXES
lazy from fontnet.ingest.archives import is_user_file


def get_fonts_directory() -> Path:
    return (get_data_directory() / "fonts").resolve()


@contextmanager
def store_upload(upload_directory: Path, collection_path: Path) -> Iterator[Path]:
    """Move an upload into `fonts/`, and yield its new directory.

    On exit, the files that the collection has not come to use are deleted. If the process is
    killed first, `delete_orphaned_uploads` does that.
    """
    batch_directory = get_owned_directory(collection_path) / secrets.token_hex(8)
    with translate_write_errors():
        batch_directory.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(batch_directory.with_suffix(".lock"))
        _register_collection(collection_path)
        lock.acquire()
    try:
        with translate_write_errors():
            marker = batch_directory.with_suffix(".pending")
            marker.write_bytes(os.fsencode(collection_path.resolve()))
            upload_directory.move(batch_directory)
        yield batch_directory
    finally:
        _finish_batch(batch_directory, collection_path, lock)


def delete_orphaned_uploads() -> None:
    """Delete the unused files of uploads whose process was killed while it read them."""
    for marker in list(get_fonts_directory().glob("*/*.pending")):
        with suppress(OSError):  # TimeoutError, if its process is still running.
            lock = FileLock(marker.with_suffix(".lock"))
            collection_path = Path(os.fsdecode(marker.read_bytes()))
            lock.acquire(blocking=False)
            _finish_batch(marker.with_suffix(""), collection_path, lock)


def claim_files(collection_path: Path) -> None:
    """Record that a collection refers to stored files, and move back any that were removed.

    This does nothing if it refers to none, or if the data directory is read-only.
    """
    if paths := read_source_paths(collection_path, get_fonts_directory()):
        with suppress(OSError):
            _register_collection(collection_path)
            for missing_path in _add_metrics_files(path for path in paths if not path.exists()):
                if (removed_path := _get_removed_path(missing_path)).is_file():
                    _move_file(removed_path, missing_path)


def release_files(source_paths: Iterable[Path], collection_path: Path) -> None:
    """Move the stored files among `source_paths` that are unreferenced to removed-fonts/."""
    for path in select_unreferenced(_select_stored(source_paths), collection_path):
        with suppress(OSError):
            if path.is_file():
                _move_file(path, _get_removed_path(path))


def delete_collection_files(source_paths: Iterable[Path], collection_path: Path) -> None:
    """Delete the unreferenced stored files among the `source_paths` of a deleted collection.

    A file that was uploaded to a collection outside the data directory is only released, because
    that collection may have been moved, or be on a drive that is not mounted.
    """
    stored_paths = _select_stored(source_paths)
    owned_directories = {
        get_owned_directory(path)
        for path in _read_registered_paths()
        if path.parent == get_data_directory() / "collections"
    } | {get_owned_directory(collection_path)}
    for path in select_unreferenced(stored_paths, collection_path):
        if not owned_directories.isdisjoint(path.parents):
            delete_files([path, _get_removed_path(path)])
    release_files(stored_paths, collection_path)
    _unregister_deleted_collections()


def select_unreferenced(paths: set[Path], collection_path: Path) -> set[Path]:
    """Return those of the resolved `paths` that no known collection refers to.

    A collection that cannot be read may refer to any file that is no newer than itself.
    """
    for path in _find_known_collections(collection_path) if paths else ():
        try:
            stored_sources = {} if is_missing_or_empty(path) else read_stored_sources(path)
        except FontnetError:
            modified = path.stat().st_mtime
            paths = {file for file in paths if file.exists() and file.stat().st_mtime > modified}
        else:
            paths = paths - _add_metrics_files(
                Source.from_key(key).path
                for key, stored_source in stored_sources.items()
                if not stored_source.is_fully_removed
            )
    return paths


def delete_files(paths: Iterable[Path]) -> None:
    """Delete stored files, and the directories of their batches that this leaves empty."""
    for path in paths:
        with suppress(OSError):
            path.unlink(missing_ok=True)
            _delete_empty_parents(path)


def get_owned_directory(collection_path: Path) -> Path:
    return get_fonts_directory() / compute_path_digest(collection_path)


def _select_stored(source_paths: Iterable[Path]) -> set[Path]:
    directory = get_fonts_directory()
    return {path for path in _add_metrics_files(source_paths) if path.is_relative_to(directory)}


def _get_removed_directory() -> Path:
    return get_data_directory() / "removed-fonts"


def _get_removed_path(stored_path: Path) -> Path:
    return _get_removed_directory() / stored_path.relative_to(get_fonts_directory())


def _move_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.move(target)
    with suppress(OSError):
        _delete_empty_parents(source)


def _delete_empty_parents(path: Path) -> None:
    """Raises OSError at the first directory that is not empty.

    The HASH directory stays: another process may be about to store an upload in it.
    """
    root = next(filter(path.is_relative_to, (get_fonts_directory(), _get_removed_directory())))
    for directory in path.relative_to(root).parents[:-2]:
        (root / directory).rmdir()


def _get_entry_path(collection_path: Path) -> Path:
    return get_data_directory() / "known-collections" / compute_path_digest(collection_path)


def _register_collection(collection_path: Path) -> None:
    entry = _get_entry_path(collection_path)
    if not entry.exists():
        entry.parent.mkdir(exist_ok=True)
        write_atomically(entry, os.fsencode(collection_path.resolve()))


def _unregister_deleted_collections() -> None:
    """An entry stays while files that were uploaded to its collection do."""
    for path in _read_registered_paths():
        directories = get_owned_directory(path), _get_removed_path(get_owned_directory(path))
        children = (child for directory in directories for child in directory.glob("*/"))
        if path.parent.is_dir() and not path.exists() and not any(children):
            with suppress(OSError):
                _get_entry_path(path).unlink()


def _read_registered_paths() -> list[Path]:
    entries = get_data_directory().glob("known-collections/[!.]*")
    return [Path(os.fsdecode(entry.read_bytes())) for entry in entries]


def _finish_batch(batch_directory: Path, collection_path: Path, lock: FileLock) -> None:
    try:
        files = {path for path in batch_directory.rglob("*") if path.is_file()}
        delete_files(select_unreferenced(files, collection_path))
    finally:
        lock.release()
        for suffix in (".pending", ".lock"):
            with suppress(OSError):
                batch_directory.with_suffix(suffix).unlink()


def _find_known_collections(collection_path: Path) -> set[Path]:
    data_directory, pattern = get_data_directory(), f"*{COLLECTION_SUFFIX}"
    paths = {
        collection_path,
        *_read_registered_paths(),
        *collection_path.parent.glob(pattern),
        *data_directory.glob(f"collections/{pattern}"),
        *data_directory.glob(f"folders/*/{pattern}"),
        # A backup such as Work.fontnet.bak.
        *filter(is_collection_file, data_directory.glob("collections/*")),
    }
    return {path for path in paths if path.is_file() and is_user_file(path.name)}


def _add_metrics_files(paths: Iterable[Path]) -> set[Path]:
    """Resolve `paths`, and add the names that a Type 1 font's metrics file would have."""
    resolved_paths = {path.resolve() for path in set(paths)}
    return resolved_paths | {
        path.with_suffix(suffix) for path in resolved_paths for suffix in METRICS_SUFFIXES
    }
