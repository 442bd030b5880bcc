"""Queries about the source files that a collection was built from."""

import json
import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from fontnet.collection.block_codec import translate_decode_errors
from fontnet.collection.database import read_transaction
from fontnet.collection.records import FaceLocation, Source, SourceKey, SourceState


class StoredSource(NamedTuple):
    state: SourceState
    is_image: bool
    face_ids: list[int]
    has_removed_faces: bool
    sha256: bytes

    @property
    def is_fully_removed(self) -> bool:
        """Whether the user has removed every face of this source."""
        return self.has_removed_faces and not self.face_ids


def read_stored_sources(path: Path) -> dict[SourceKey, StoredSource]:
    """Return the fonts and glyph images that the collection at `path` has read."""
    with read_transaction(path) as connection, translate_decode_errors(path):
        phrases = dict(
            connection.execute("SELECT id, text FROM phrase WHERE id IN (SELECT chars FROM source)")
        )
        removed_keys = set(connection.execute("SELECT path, member FROM removed"))
        face_ids: dict[int, list[int]] = defaultdict(list)
        image_source_ids = set()
        for source_id, face_id, char in connection.execute(
            "SELECT source, id, char FROM origin JOIN face ON number = face"
        ):
            face_ids[source_id].append(face_id)
            if char:
                image_source_ids.add(source_id)
        rows = connection.execute(
            "SELECT id, path, member, size, modified, chars, judge, coalesce(version, 0), sha256"
            " FROM source LEFT JOIN source_reader ON source = id"
        )
        return {
            (file, member): StoredSource(
                SourceState(size, modified, phrases[chars], filter_name, reader_version=version),
                source_id in image_source_ids,
                face_ids[source_id],
                (file, member) in removed_keys,
                sha256,
            )
            for source_id, file, member, size, modified, chars, filter_name, version, sha256 in rows
            if phrases[chars]  # Format 1 lists unrelated files, with no characters.
        }


def read_source_paths(path: Path, directory: Path) -> set[Path]:
    """Return the files under `directory` that the faces of the collection at `path` come from."""
    prefix = os.fsencode(f"{directory}{os.sep}")
    with read_transaction(path) as connection:
        rows = connection.execute(
            "SELECT path FROM source WHERE substr(path, 1, ?) = ?"
            " AND id IN (SELECT source FROM origin)",
            (len(prefix), prefix),
        )
        return {Path(os.fsdecode(file)) for (file,) in rows}


def read_face_locations(path: Path) -> dict[int, list[FaceLocation]]:
    """Return the font files of each face, by face id. Faces made of images have no entry."""
    locations: dict[int, list[FaceLocation]] = defaultdict(list)
    with read_transaction(path) as connection, translate_decode_errors(path):
        for face_id, file, member, size, modified, sha256, index, coordinates in connection.execute(
            "SELECT face.id, path, member, size, modified, sha256, font_index, coordinates"
            " FROM origin LEFT JOIN location USING (source, face)"
            " JOIN face ON number = origin.face JOIN source ON source.id = origin.source"
            " WHERE char = ''"
        ):
            source = Source.from_key((file, member), size, modified)
            locations[face_id].append(
                FaceLocation(source, sha256, index, tuple(json.loads(coordinates or "[]")))
            )
    return dict(locations)


def count_faces(path: Path) -> int:
    with read_transaction(path) as connection:
        return int(connection.execute("SELECT count(*) FROM face").fetchone()[0])
