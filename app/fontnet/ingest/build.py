"""Building a collection from fonts and glyph images."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from fontnet.collection.database import get_journal_path, is_missing_or_empty
from fontnet.collection.integrity import verify_collection
from fontnet.collection.records import READER_VERSION, ParsedSource, Source, SourceKey
from fontnet.collection.settings import mark_chars_as_built
from fontnet.collection.source_table import StoredSource, count_faces, read_stored_sources
from fontnet.core.errors import FontnetError
from fontnet.core.executors import THREAD_EXECUTOR, Executor
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.core.text import extract_visible_chars
from fontnet.glyphs.model import LETTERS_AND_DIGITS
from fontnet.ingest.batching import store_updates
from fontnet.ingest.discovery import find_sources, find_system_sources, normalize_path
from fontnet.ingest.memory_images import NamedImage, encode_images
from fontnet.ingest.parallel_reader import ReadTask, read_sources
from fontnet.ingest.parse import LegibilityFilter
from fontnet.ingest.planning import (
    has_signature,
    locate_font_sources,
    plan_read,
    reject_truncated,
)
from fontnet.ingest.report import BuildReport, NothingToBuildError, Skipped
lazy from fontnet.ingest.mirror import delete_missing_sources, delete_moved_sources

_SOURCES_PER_PROGRESS_CALL = 500


@dataclass
class _Plan:
    tasks: list[ReadTask] = field(default_factory=list)
    present_keys: set[SourceKey] = field(default_factory=set)
    unlisted_paths: list[Path] = field(default_factory=list)
    report: BuildReport = field(default_factory=BuildReport)

    def add_source(
        self,
        source: Source,
        stored: StoredSource | None,
        chars: str,
        filter_name: str,
        data: bytes | None = None,
    ) -> None:
        self.present_keys.add(source.key)
        previous = stored.state if stored else None
        if stored and stored.has_removed_faces and source.depth == 0:
            previous = stored.state._replace(size=-1)  # Naming a file adds its faces again.
        if task := plan_read(source, previous, chars, filter_name):
            self.tasks.append(task._replace(data=data))
        else:
            self.report.unchanged += 1


def build_collection(
    paths: Sequence[Path],
    output: Path,
    chars: str | None,
    legibility_filter: LegibilityFilter | None,
    progress: ProgressCallback = ignore_progress,
    executor: Executor = THREAD_EXECUTOR,
    *,
    images: Sequence[NamedImage] = (),
    system_paths: Sequence[Path] = (),
    mirror: bool = False,
    readd_removed: bool = False,
) -> BuildReport:
    """Add whatever is new or changed under `paths` to the collection `output`.

    Parameters
    ----------
    paths
        Font files, glyph images, directories and zips.
    output
        The collection, which is created if it does not exist.
    chars
        The characters to read. None means A-Z, a-z and 0-9, and a sample of its own letters from a
        font that has no Latin ones.
    legibility_filter
        None excludes no glyph.
    progress
        Called regularly. The build stops if it raises, and what is committed stays.
    executor
        Where the fonts are read.
    images
        Glyph images that are in memory.
    system_paths
        The system's font directories and files, in which images are ignored.
    mirror
        Also delete the faces of files that are no longer under `paths`.
    readd_removed
        Add again the faces that the user removed. Without it, they return only from files that are
        themselves among `paths`.
    """
    built_chars = extract_visible_chars(LETTERS_AND_DIGITS if chars is None else chars)
    requested_chars = "" if chars is None else built_chars
    filter_name = legibility_filter.name if legibility_filter else ""
    for path in paths:
        if not path.exists():
            raise FontnetError(f"{path} does not exist")
    check_output_path(output)
    stored_sources: dict[SourceKey, StoredSource] = {}
    if not is_missing_or_empty(output):
        verify_collection(output)
        if os.access(output, os.W_OK):
            mark_chars_as_built(output, built_chars)
            _upgrade_sources(output, chars is None, legibility_filter, progress, executor)
        stored_sources = read_stored_sources(output)

    sources = _exclude_output(chain(find_sources(paths), find_system_sources(system_paths)), output)
    plan = _plan_build(sources, stored_sources, built_chars, filter_name, progress)
    checksums = {key: stored.state.modified for key, stored in stored_sources.items()}
    for source, data in encode_images(images, checksums):
        plan.add_source(source, stored_sources.get(source.key), built_chars, filter_name, data)
    report = plan.report
    updates = read_sources(plan.tasks, requested_chars, legibility_filter, progress, executor)
    store_updates(
        reject_truncated(updates, stored_sources),
        output,
        report,
        lambda source: readd_removed or source.depth == 0,
    )
    if is_missing_or_empty(output):
        raise NothingToBuildError(
            "nothing to build: none of the fonts has the characters"
            if report.without_chars
            else "nothing to build: found no readable font or image with the characters",
            report,
        )
    if stored_sources and report.read:
        delete_moved_sources(output, plan.present_keys)
    if mirror:
        roots = [*map(normalize_path, paths)]
        delete_missing_sources(
            output, roots, stored_sources.keys(), plan.present_keys, plan.unlisted_paths, report
        )
    report.faces = count_faces(output)
    return report


def check_output_path(output: Path) -> None:
    """Raise FontnetError if `output` cannot be the path of a collection file."""
    if output.is_dir():
        raise FontnetError(f"cannot write {output}: it is a directory")
    if not output.parent.is_dir():
        raise FontnetError(f"cannot write {output}: its directory does not exist")


def _exclude_output(
    sources: Iterable[Source | ParsedSource], output: Path
) -> Iterator[Source | ParsedSource]:
    output_names = (output.name, get_journal_path(output).name)
    for item in sources:
        path = item.path if isinstance(item, Source) else item.source.path
        if path.name not in output_names or not path.parent.samefile(output.parent):
            yield item


def _plan_build(
    sources: Iterable[Source | ParsedSource],
    stored_sources: Mapping[SourceKey, StoredSource],
    chars: str,
    filter_name: str,
    progress: ProgressCallback,
) -> _Plan:
    plan = _Plan()
    for source in sources:
        if isinstance(source, ParsedSource):
            plan.report.skipped.append(Skipped(str(source.source), source.error))
            plan.unlisted_paths.append(source.source.path)
            continue
        plan.add_source(source, stored_sources.get(source.key), chars, filter_name)
        if len(plan.present_keys) % _SOURCES_PER_PROGRESS_CALL == 0:
            progress("Looking for fonts", 0, 1)
    return plan


def _upgrade_sources(
    output: Path,
    has_default_chars: bool,
    legibility_filter: LegibilityFilter | None,
    progress: ProgressCallback,
    executor: Executor,
) -> None:
    """Read again the unchanged font files that an older reader stored, wherever they are.

    This records their coverage, and the content digests that new fonts are compared with.
    """
    states = {
        key: stored.state
        for key, stored in read_stored_sources(output).items()
        if stored.state.reader_version < READER_VERSION
        and not (stored.is_image or stored.is_fully_removed)
    }
    tasks = [
        ReadTask(source, state._replace(reader_version=READER_VERSION))
        for source in locate_font_sources(states)
        if has_signature(source, state := states[source.key])
        and (legibility_filter or not state.filter_name)
    ]
    if tasks:
        requested_chars = "" if has_default_chars else LETTERS_AND_DIGITS
        updates = read_sources(tasks, requested_chars, legibility_filter, progress, executor)
        store_updates(updates, output, BuildReport())
