"""Deleting from a collection the sources whose files were deleted or moved."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from fontnet.collection.records import Source, SourceKey, decode_file_name
from fontnet.collection.settings import read_mount_points, write_mount_points
from fontnet.collection.source_table import read_stored_sources
from fontnet.collection.writer import delete_sources
from fontnet.ingest.report import BuildReport, Skipped

_UNMOUNTED_CAUSE = "its fonts are all missing, as if its drive were not mounted; they are kept"


def delete_missing_sources(
    path: Path,
    roots: Sequence[Path],
    stored_keys: Collection[SourceKey],
    present_keys: set[SourceKey],
    unlisted_paths: Sequence[Path],
    report: BuildReport,
) -> None:
    """Delete the stored sources under `roots` that are not among `present_keys`.

    A source is kept if it may still exist: under one of `unlisted_paths`, under a former mount
    point, or when `roots` have no fonts at all, which is how an empty mount point looks.
    """
    missing_keys = [key for key in stored_keys if key not in present_keys and _is_under(key, roots)]
    unavailable = {
        directory
        for directory in read_mount_points(path)
        if not os.path.ismount(directory)
        and not any(_is_under(key, [directory]) for key in present_keys)
        and any(_is_under(key, [directory]) for key in missing_keys)
    }
    write_mount_points(path, unavailable | _find_mount_points(present_keys, roots))
    if missing_keys and not report.read and present_keys.isdisjoint(stored_keys):
        unavailable = set(roots)
    report.skipped += [
        Skipped(decode_file_name(str(directory)), _UNMOUNTED_CAUSE)
        for directory in sorted(unavailable.difference(unlisted_paths))
    ]
    kept_paths = [*unlisted_paths, *unavailable]
    delete_sources(path, [key for key in missing_keys if not _is_under(key, kept_paths)])


def delete_moved_sources(path: Path, present_keys: Collection[SourceKey]) -> None:
    """Delete the font sources whose file is missing, and whose bytes one of `present_keys` has.

    Otherwise the old path would keep a face after its file is changed or deleted at the new one.
    """
    sources = read_stored_sources(path)
    present_digests = {sources[key].sha256 for key in present_keys if key in sources}
    candidate_paths = {
        key: Source.from_key(key).path
        for key, stored in sources.items()
        if key not in present_keys
        and stored.sha256 in present_digests
        and stored.face_ids
        and not stored.is_image
    }
    delete_sources(path, [key for key, file in candidate_paths.items() if not file.exists()])


def _is_under(key: SourceKey, directories: Iterable[Path]) -> bool:
    return any(map(Source.from_key(key).path.is_relative_to, directories))


def _find_mount_points(keys: Iterable[SourceKey], roots: Sequence[Path]) -> set[Path]:
    parents = {os.path.dirname(file) for file, _ in keys}  # noqa: PTH120 (Path is 10 times slower.)
    directories = {
        directory
        for parent in map(Path, map(os.fsdecode, parents))
        for directory in (parent, *parent.parents)
        if any(map(directory.is_relative_to, roots))
    }
    return set(filter(os.path.ismount, directories))
