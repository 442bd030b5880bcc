"""Committing what was read in batches, so that blocks come out full and a kill loses little."""

import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from fontnet.collection.block_codec import FACES_PER_BLOCK
from fontnet.collection.database import is_missing_or_empty
from fontnet.collection.records import Source, SourceUpdate
from fontnet.collection.writer import write_sources
from fontnet.ingest.report import BuildReport, Skipped

_MAX_BATCH_FACES = 2 * FACES_PER_BLOCK
_MAX_BATCH_GLYPHS = 100_000
_MAX_BATCH_SECONDS = 10


def store_updates(
    updates: Iterable[SourceUpdate],
    path: Path,
    report: BuildReport,
    readds_removed: Callable[[Source], bool] = lambda source: False,
) -> None:
    """Write `updates` to the collection at `path`, and count them in `report`.

    A new collection is not created until there is a glyph to put in it.
    """
    exists = not is_missing_or_empty(path)
    pending: list[SourceUpdate] = []
    for batch in group_into_batches(updates, report):
        pending += batch
        if exists or any(parsed.has_glyphs for parsed, _ in batch):
            for rejected in write_sources(path, pending, readds_removed):
                report.read -= 1
                report.skipped.append(Skipped(str(rejected.source), rejected.error))
            exists, pending = True, []


def group_into_batches(
    updates: Iterable[SourceUpdate], report: BuildReport
) -> Iterator[list[SourceUpdate]]:
    """Yield the updates that should be stored, in batches, and count them all in `report`."""
    batch: list[SourceUpdate] = []
    face_count, glyph_count, deadline = 0, 0, time.monotonic() + _MAX_BATCH_SECONDS
    for parsed, state in updates:
        if parsed.error:
            errors = report.partial if parsed.has_glyphs else report.skipped
            errors.append(Skipped(str(parsed.source), parsed.error))
        # An image without a glyph is of a character that was not requested, and may be stored.
        if not parsed.has_glyphs and (parsed.error or parsed.is_image or not parsed.faces):
            continue
        if parsed.has_glyphs:
            report.read += 1
        else:
            report.without_chars.append(str(parsed.source))
        report.set_aside += sum(bool(face.exclusion_reasons) for face in parsed.faces)
        batch.append((parsed, state))
        face_count += sum(bool(face.glyphs) for face in parsed.faces)
        glyph_count += sum(len(face.glyphs) for face in parsed.faces)
        if (
            face_count >= _MAX_BATCH_FACES
            or glyph_count >= _MAX_BATCH_GLYPHS
            or time.monotonic() > deadline
        ):
            yield batch
            batch = []
            face_count, glyph_count, deadline = 0, 0, time.monotonic() + _MAX_BATCH_SECONDS
    if batch:
        yield batch
