"""Copying faces out of a collection, in the form that `writer.write_snapshot` takes."""

from collections.abc import Iterable

from fontnet.collection.database import read_transaction
from fontnet.collection.records import ParsedSource, Source, SourceKey, SourceUpdate
from fontnet.collection.source_table import read_face_locations, read_stored_sources
from fontnet.collection.store import CollectionStore
from fontnet.glyphs.model import ParsedFace


def read_snapshot(store: CollectionStore, face_ids: Iterable[int]) -> list[SourceUpdate]:
    """Return everything that is stored for these faces, as one update for each origin."""
    stored_sources = read_stored_sources(store.path)
    locations = read_face_locations(store.path)
    updates = []
    for face_id in face_ids:
        reasons = {
            char: reason
            for reason, chars in store.exclusions.get(face_id, {}).items()
            for char in chars
        }
        locations_by_key = {item.source.key: item for item in locations.get(face_id, [])}
        for key, sha256, image_char in _read_origins(store, face_id):
            glyphs = store.read_face_glyphs(face_id, image_char or None)
            parsed_face = ParsedFace(
                store.face(face_id),
                glyphs,
                store.read_kerning(face_id),
                {char: reason for char, reason in reasons.items() if char in glyphs},
            )
            if location := locations_by_key.get(key):
                parsed_face.font_index = location.font_index or 0
                parsed_face.coordinates = location.coordinates
            parsed = ParsedSource(
                Source.from_key(key), sha256, (parsed_face,), "", bool(image_char)
            )
            updates.append((parsed, stored_sources[key].state))
    return updates


def _read_origins(store: CollectionStore, face_id: int) -> list[tuple[SourceKey, bytes, str]]:
    with read_transaction(store.path) as connection:
        rows = connection.execute(
            "SELECT path, member, sha256, char FROM face JOIN origin ON face = number"
            " JOIN source ON source.id = source WHERE face.id = ?",
            (face_id,),
        )
        return [((path, member), sha256, char) for path, member, sha256, char in rows]
