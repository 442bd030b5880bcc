"""Adding the characters of a text to a collection, from its font files."""

import os
from collections.abc import Iterator

from fontnet.api.collection import Collection, CollectionLike, open_collection
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.core.text import extract_visible_chars, normalize_text
lazy from fontnet.recognition.legibility import LegibilityFilter


def add_text(
    collection: CollectionLike, text: str, progress: ProgressCallback = ignore_progress
) -> Collection:
    """Return the collection with the characters of `text`, read from its font files if necessary.

    Files that are missing are skipped: `describe_unread_faces` reports them.
    """
    opened = open_collection(collection)
    chars = extract_visible_chars(normalize_text(text))
    parts = [part for part in _iterate_parts(opened) if _can_read_chars(part, chars)]
    for part in parts:
        part.on_demand_reader.read_chars(part.unread_sources, chars, LegibilityFilter(), progress)
    return opened.reload_if_changed() if parts else opened


def can_add_text(collection: Collection, text: str) -> bool:
    """Return whether `add_text` would read any font file now."""
    chars = extract_visible_chars(normalize_text(text))
    return any(_can_read_chars(part, chars) for part in _iterate_parts(collection))


def describe_unread_faces(collection: Collection, text: str) -> str:
    """Return a warning about the faces that `add_text` could not read for `text`, or else ""."""
    chars = extract_visible_chars(normalize_text(text))
    parts = list(_iterate_parts(collection))
    face_count = sum(part.unread_sources.count_unread_faces(chars) for part in parts)
    if not face_count:
        return ""
    cause = (
        "the font files are missing or unreadable; if they have moved, build from their new path"
        if os.access(collection.path, os.W_OK)
        else "the collection is read-only"
    )
    return (
        f"{face_count:,} of {len(collection.faces):,} faces could not be read for"
        f" {collection.find_unread_chars(text)!r} and are left out: {cause}"
    )


def _iterate_parts(collection: Collection | None) -> Iterator[Collection]:
    """Yield a collection and its `others`, but not the bundle, which has no font files."""
    while collection:
        if collection.user_faces:
            yield collection
        collection = collection.others


def _can_read_chars(part: Collection, chars: str) -> bool:
    unread = part.unread_sources.find_unread(chars)
    return bool(unread) and part.on_demand_reader.has_work(unread) and os.access(part.path, os.W_OK)
