"""Deciding which sources must be read, and for which characters."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from fontnet.collection.records import (
    ParsedSource,
    Source,
    SourceKey,
    SourceState,
    SourceUpdate,
    merge_chars,
)
from fontnet.collection.source_table import StoredSource
from fontnet.ingest.discovery import find_sources
from fontnet.ingest.parallel_reader import ReadTask


def plan_read(
    source: Source, previous: SourceState | None, chars: str, filter_name: str
) -> ReadTask | None:
    """Return the task that gives `source` these characters, or None if it has nothing to add.

    A source that is read again keeps the characters of its `previous` state.
    """
    if previous is None:
        return ReadTask(source, SourceState(source.size, source.modified, chars, filter_name))
    new_chars, all_chars = _extend_chars(previous.chars, chars)
    if not (has_signature(source, previous) and previous.filter_name == filter_name):
        return ReadTask(source, SourceState(source.size, source.modified, all_chars, filter_name))
    if not new_chars:
        return None
    return ReadTask(source, previous._replace(chars=all_chars, added_chars=new_chars))


def has_signature(source: Source, state: SourceState) -> bool:
    return (source.size, source.modified) == (state.size, state.modified)


def locate_font_sources(keys: Iterable[SourceKey]) -> Iterator[Source]:
    """Yield those of the stored sources that still exist, with their present signatures."""
    remaining_keys = dict.fromkeys(keys)
    paths = dict.fromkeys(Source.from_key(key).path for key in remaining_keys)
    for source in find_sources(filter(Path.is_absolute, paths)):
        if isinstance(source, Source) and source.key in remaining_keys:
            yield source._replace(may_be_image=False)


def reject_truncated(
    updates: Iterable[SourceUpdate], stored_sources: Mapping[SourceKey, StoredSource]
) -> Iterator[SourceUpdate]:
    """Keep a font that has become shorter and partly unreadable from replacing its stored faces."""
    for parsed, state in updates:
        stored = stored_sources.get(parsed.source.key) if parsed.error else None
        if stored and stored.face_ids and parsed.source.size < stored.state.size:
            yield ParsedSource(parsed.source, error=parsed.error), state
        else:
            yield parsed, state


@lru_cache(16)
def _extend_chars(previous_chars: str, chars: str) -> tuple[str, str]:
    """Return those of `chars` that are new, and all the characters together."""
    new_chars = "".join(sorted(set(chars) - set(previous_chars)))
    return new_chars, merge_chars(previous_chars, new_chars)
