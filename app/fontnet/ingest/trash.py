"""Removing faces so that the removal can be undone for a day.

trash/HASH/REMOVAL/faces.fontnet   the faces removed from the collection whose path has that hash
"""

import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from fontnet.collection import writer
from fontnet.collection.database import is_missing_or_empty
from fontnet.collection.records import SourceUpdate
from fontnet.collection.snapshot import read_snapshot
from fontnet.collection.store import CollectionStore
from fontnet.collection.user_collections import compute_path_digest
from fontnet.core.errors import FontnetError, NotFoundError
from fontnet.core.paths import get_data_directory
from fontnet.glyphs.model import Face
from fontnet.ingest import stored_fonts

RETENTION_SECONDS = 24 * 3600
_SNAPSHOT_NAME = "faces.fontnet"


def move_to_trash(collection_path: Path, face_ids: Sequence[int]) -> None:
    """Remove faces from a collection. With an unwritable data directory, there is no undo."""
    delete_expired_trash()
    snapshot = read_snapshot(CollectionStore(collection_path), face_ids)
    name = f"{time.time_ns():020}-{secrets.token_hex(4)}"
    removal_directory = _get_trash_directory(collection_path) / name
    with suppress(OSError, FontnetError):
        removal_directory.mkdir(parents=True)
        writer.write_snapshot(removal_directory / _SNAPSHOT_NAME, snapshot)
    writer.remove_faces(collection_path, face_ids)
    stored_fonts.release_files((parsed.source.path for parsed, _ in snapshot), collection_path)


def restore_from_trash(collection_path: Path, face_ids: Sequence[int]) -> None:
    """Undo the latest removal of each face, or raise NotFoundError and change nothing."""
    missing_ids = set(face_ids)
    snapshot: list[SourceUpdate] = []
    for store in _open_removals(collection_path):
        snapshot += read_snapshot(store, missing_ids & store.faces.keys())
        missing_ids -= store.faces.keys()
    if missing_ids:
        raise NotFoundError(f"no face with the id {min(missing_ids)} was removed in the last day")
    writer.write_snapshot(collection_path, snapshot)
    stored_fonts.claim_files(collection_path)


def list_trashed_faces(collection_path: Path) -> list[Face]:
    """Return the faces of every removal that can be undone, the latest first."""
    return [face for store in _open_removals(collection_path) for face in store.faces.values()]


def empty_trash(collection_path: Path) -> None:
    shutil.rmtree(_get_trash_directory(collection_path), ignore_errors=True)


def delete_expired_trash() -> None:
    for directory in list(get_data_directory().glob("trash/*/*")):
        with suppress(OSError):
            if time.time() - directory.stat().st_mtime > RETENTION_SECONDS:
                shutil.rmtree(directory)


def _open_removals(collection_path: Path) -> Iterator[CollectionStore]:
    """Yield the snapshot of each removal, the latest first."""
    delete_expired_trash()
    paths = _get_trash_directory(collection_path).glob(f"*/{_SNAPSHOT_NAME}")
    return map(CollectionStore, filterfalse(is_missing_or_empty, sorted(paths, reverse=True)))


def _get_trash_directory(collection_path: Path) -> Path:
    return get_data_directory() / "trash" / compute_path_digest(collection_path)
