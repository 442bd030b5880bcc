"""Reading sources on every core or on a cluster, in subprocesses that may crash or hang.

The calling process fetches each file's bytes, so that a cluster's workers need no shared disk.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import NamedTuple, cast

import numpy as np

from fontnet.collection.records import ParsedSource, Source, SourceState, SourceUpdate, merge_chars
from fontnet.core.errors import FontnetError
from fontnet.core.executors import THREAD_EXECUTOR, Executor
from fontnet.core.limits import FACE_TIMEOUT_SECONDS, MAX_FONT_BYTES
from fontnet.core.progress import ProgressCallback
from fontnet.core.subprocess_pool import SubprocessPool, WorkerCrashedError, WorkerTimeoutError
from fontnet.glyphs.model import LETTERS_AND_DIGITS, SIZE, Glyph, Metrics, ParsedFace
from fontnet.ingest.archives import TOO_LARGE_MESSAGE, SourceFetcher
from fontnet.ingest.file_types import is_unrelated_file
from fontnet.ingest.parse import LegibilityFilter, parse_source
from fontnet.ingest.sample_chars import choose_sample_chars
lazy from fontnet.fonts.glyf_digest import hash_glyf_table
lazy from fontnet.glyphs.codec import decode_shape, encode_shape

_TIMEOUT_SECONDS_PER_CHAR = 0.01
_MAX_FILES_PER_BATCH = 4
_MAX_BYTES_PER_BATCH = 4 * 10**6
_MIN_BATCH_COUNT = 8
"""A small build has smaller batches, so that every core gets some."""


class ReadTask(NamedTuple):
    source: Source
    state: SourceState
    """The state that the source will have once it is read."""
    data: bytes | None = None
    """The source's bytes, if it is not a file."""


class _ReadOptions(NamedTuple):
    requested_chars: str
    legibility_filter: LegibilityFilter | None
    timeout: float
    pool: SubprocessPool


class _FetchedTask(NamedTuple):
    source: Source
    state: SourceState
    data: bytes
    metrics_data: bytes


def read_sources(
    tasks: Sequence[ReadTask],
    requested_chars: str,
    legibility_filter: LegibilityFilter | None,
    progress: ProgressCallback,
    executor: Executor = THREAD_EXECUTOR,
    pool: SubprocessPool | None = None,
) -> Iterator[SourceUpdate]:
    """Yield the result of each task, in order.

    Parameters
    ----------
    tasks
        The sources, each with the characters to read from it.
    requested_chars
        The characters that the user chose. If it is empty, an image may be of any character, and a
        font with no Latin letters is read for a sample of its own.
    legibility_filter
        Applied to the sources whose state has a `filter_name`.
    progress
        Called after each source.
    executor
        Where the batches of sources are sent.
    pool
        Subprocesses to reuse. By default, new ones are started, and stopped at the end.
    """
    progress("Reading fonts", 0, len(tasks))
    with SubprocessPool() as own_pool:
        options = _ReadOptions(
            requested_chars, legibility_filter, FACE_TIMEOUT_SECONDS, pool or own_pool
        )
        results = chain.from_iterable(executor.map(_read_batch, options, _fetch_batches(tasks)))
        for done_count, (parsed, task) in enumerate(zip(results, tasks, strict=True), 1):
            state = task.state
            if not (requested_chars or parsed.is_image):  # It may have been read for a sample.
                chars = merge_chars(state.chars, *("".join(face.glyphs) for face in parsed.faces))
                state = state._replace(chars=chars)
            yield parsed._replace(source=task.source), state
            progress("Reading fonts", done_count, len(tasks))


def _fetch_batches(tasks: Sequence[ReadTask]) -> Iterator[list[_FetchedTask | ParsedSource]]:
    max_file_count = min(_MAX_FILES_PER_BATCH, len(tasks) // _MIN_BATCH_COUNT + 1)
    batch: list[_FetchedTask | ParsedSource] = []
    byte_count = 0
    with SourceFetcher() as fetcher:
        for task in tasks:
            batch.append(_fetch_task(fetcher, task))
            byte_count += task.source.size
            if len(batch) == max_file_count or byte_count > _MAX_BYTES_PER_BATCH:
                yield batch
                batch, byte_count = [], 0
    yield batch


def _fetch_task(fetcher: SourceFetcher, task: ReadTask) -> _FetchedTask | ParsedSource:
    """Return the task with its bytes, or its result if there is nothing to parse."""
    source = task.source
    # The worker needs only the last two names, and may run on another operating system.
    portable_source = source._replace(path=cast(Path, PurePosixPath(*source.path.parts[-2:])))
    if task.data is not None:
        return _FetchedTask(portable_source, task.state, task.data, b"")
    try:
        if is_unrelated_file(source, fetcher):
            return ParsedSource(portable_source)
        if source.size > MAX_FONT_BYTES:
            return ParsedSource(portable_source, error=TOO_LARGE_MESSAGE)
        data = fetcher.fetch_bytes(source)
        return _FetchedTask(portable_source, task.state, data, fetcher.fetch_metrics(source, data))
    except FontnetError as error:
        return ParsedSource(portable_source, error=str(error))


def _read_batch(
    options: _ReadOptions, batch: list[_FetchedTask | ParsedSource]
) -> list[ParsedSource]:
    return [
        item if isinstance(item, ParsedSource) else _read_in_subprocess(options, item)
        for item in batch
    ]


def _read_in_subprocess(options: _ReadOptions, task: _FetchedTask) -> ParsedSource:
    timeout = options.timeout + _TIMEOUT_SECONDS_PER_CHAR * len(task.state.chars)
    # The filter excludes only ASCII letters and digits.
    is_filtered = task.state.filter_name and any(
        char in LETTERS_AND_DIGITS for char in task.state.added_chars or task.state.chars
    )
    legibility_filter = options.legibility_filter if is_filtered else None
    try:
        return options.pool.call(
            _read_task, task, options.requested_chars, legibility_filter, timeout=timeout
        )
    except WorkerCrashedError:
        return ParsedSource(task.source, error="reading it crashed the font library")
    except WorkerTimeoutError:
        return ParsedSource(task.source, error=f"reading it timed out after {timeout:.0f} s")


def _read_task(
    task: _FetchedTask,
    requested_chars: str,
    legibility_filter: LegibilityFilter | None,
    reset_watchdog: Callable[[], None],
) -> ParsedSource:
    """Parse one source. This runs in a subprocess."""
    state = task.state

    def parse_chars(chars: str) -> ParsedSource:
        # A variable font's instances draw the same letters, so one legible instance suffices.
        legible_indices: set[int] = set()

        def filter_glyphs(parsed_face: ParsedFace, is_image: bool) -> None:
            all_glyphs = parsed_face.glyphs
            if requested_chars or not is_image:
                parsed_face.glyphs = {c: glyph for c, glyph in all_glyphs.items() if c in chars}
            font_index = parsed_face.font_index
            if legibility_filter and parsed_face.glyphs and font_index not in legible_indices:
                parsed_face.exclusion_reasons = {
                    char: reason
                    for char, reason in legibility_filter(all_glyphs).items()
                    if char in parsed_face.glyphs
                }
                if not parsed_face.exclusion_reasons:
                    legible_indices.add(font_index)
            reset_watchdog()

        probe_chars = legibility_filter.probe_chars if legibility_filter else ""
        return parse_source(
            task.source,
            task.data,
            "".join(dict.fromkeys(chars + probe_chars)),
            metrics_data=task.metrics_data,
            extra_kerning_chars=state.chars if state.added_chars else "",
            image_char=requested_chars if len(requested_chars) == 1 else "",
            on_face=filter_glyphs,
        )

    _compile_kernels(legibility_filter)
    reset_watchdog()
    try:
        parsed = parse_chars(state.added_chars or state.chars)
        if not (requested_chars or state.added_chars or parsed.is_image) and (
            sample_chars := _choose_extra_chars(parsed)
        ):
            return parse_chars(merge_chars(state.chars, sample_chars))
    except MemoryError:
        return ParsedSource(task.source, error="reading it takes too much memory")
    except Exception as error:  # Damaged data can make the libraries raise anything.
        cause = f"it cannot be read ({type(error).__name__}: {error})"
        return ParsedSource(task.source, error=cause)
    return parsed


def _choose_extra_chars(parsed: ParsedSource) -> str:
    """Return characters to read from the faces that gave no letter."""
    return choose_sample_chars(
        parsed_face.face.coverage
        for parsed_face in parsed.faces
        if parsed_face.face.coverage and not any(map(str.isalpha, parsed_face.glyphs))
    )


@lru_cache(4)
def _compile_kernels(legibility_filter: LegibilityFilter | None) -> None:
    """Run once before the watchdog starts, so that compilation cannot count as a hang."""
    hash_glyf_table(b"", b"", has_long_offsets=False)
    triangle = Glyph(encode_shape(np.tri(SIZE, dtype=bool)), Metrics(0.0, 0.0, 0.7, 0.7, 0.8))
    decode_shape(triangle.shape)
    if legibility_filter:
        legibility_filter(dict.fromkeys(legibility_filter.probe_chars[:1], triangle))
