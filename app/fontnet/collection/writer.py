"""Every change to a collection file. Each public function is one transaction.

A face exists while at least one source is its origin. When a source's bytes change, its faces
lose that origin; one that the new bytes contain again keeps its id, and all else is replaced.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from fontnet.collection.block_codec import pack_kerning, translate_decode_errors
from fontnet.collection.block_writer import BlockWriter
from fontnet.collection.database import write_transaction
from fontnet.collection.face_table import FaceTable
from fontnet.collection.records import (
    ParsedSource,
    Source,
    SourceKey,
    SourceState,
    SourceUpdate,
    decode_file_name,
    merge_chars,
)
from fontnet.glyphs.model import Face, Kerning, ParsedFace, compute_variant_id


def write_sources(
    path: Path,
    updates: Sequence[SourceUpdate],
    readds_removed: Callable[[Source], bool] = lambda source: False,
) -> list[ParsedSource]:
    """Add these sources, or replace what they contributed before.

    Faces that the user removed stay out, unless `readds_removed` is true of their source.
    Returns the sources that were rejected, each with its `error`.
    """
    rejected = []
    with _open_writer(path) as writer:
        for parsed, _ in updates:
            if not parsed.is_image:
                writer.delete_source(parsed.source.key, unless_sha256=parsed.sha256)
        for parsed, state in updates:
            if error := parsed.is_image and writer.find_image_conflict(parsed):
                rejected.append(parsed._replace(error=error))
            else:
                is_complete = not (parsed.error or state.added_chars)
                readds = readds_removed(parsed.source)
                writer.add_source(writer.keep_stored_ids(parsed), state, readds, is_complete)
    return rejected


def write_snapshot(path: Path, updates: Sequence[SourceUpdate]) -> None:
    """Add faces as `snapshot.read_snapshot` returned them, even if the user removed them."""
    with _open_writer(path) as writer:
        for parsed, state in updates:
            writer.add_source(parsed, state, readds_removed=True, is_complete=False)
            # Characters that were added since the snapshot have not been read for these faces.
            writer.set_source_chars(parsed.source.key, state.chars)


def delete_sources(path: Path, keys: Sequence[SourceKey]) -> None:
    """Delete these sources, and the faces that have no other."""
    if keys:
        with _open_writer(path) as writer:
            for key in keys:
                writer.delete_source(key)


def remove_faces(path: Path, face_ids: Iterable[int]) -> None:
    """Delete these faces, and record that later builds must not add them again."""
    with _open_writer(path) as writer:
        for face_id in face_ids:
            writer.remove_face(face_id)


def update_faces(path: Path, faces: Iterable[Face]) -> None:
    """Replace the names and other metadata of the stored faces that have these faces' ids."""
    with write_transaction(path) as connection:
        table = FaceTable(connection)
        for face in faces:
            if stored_face := table.find_face(face.id):
                table.update_face(stored_face[0], face)


def set_restored(path: Path, face: Face, is_restored: bool) -> None:
    """Record whether a face's illegible glyphs are included all the same."""
    with write_transaction(path) as connection:
        for face_id in (face.id, *face.alias_ids):
            connection.execute("DELETE FROM restored WHERE face_id = ?", (face_id,))
        if is_restored:
            connection.execute("INSERT INTO restored VALUES (?)", (face.id,))


def write_network(path: Path, key: str, data: bytes) -> None:
    """Store a precomputed network instead of any other, which adding fonts has outdated."""
    with write_transaction(path) as connection:
        connection.execute("DELETE FROM network")
        connection.execute("INSERT INTO network VALUES (?, ?)", (key, data))


@contextmanager
def _open_writer(path: Path) -> Iterator[_Writer]:
    with write_transaction(path) as connection:
        writer = _Writer(connection)
        yield writer
        with translate_decode_errors(path):
            writer.write_pending_changes()


class _Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._faces = FaceTable(connection)
        self._blocks = BlockWriter(connection)
        self._detached_numbers: set[int] = set()
        """The faces that have lost an origin, and may have none left."""

    def add_source(
        self, parsed: ParsedSource, state: SourceState, readds_removed: bool, is_complete: bool
    ) -> None:
        """`is_complete` says that `parsed` has all the source's faces and all of `state.chars`."""
        source_id = self._write_source_row(parsed, state)
        face_ids = []
        for parsed_face in parsed.faces:
            face_ids.append(face_id := self._resolve_face_id(parsed_face.face))
            if readds_removed:
                self._execute("DELETE FROM removed WHERE face_id = ?", (face_id,))
            if self._is_removed(face_id):
                self._execute(
                    "INSERT OR IGNORE INTO removed VALUES (?, ?, ?)", (face_id, *parsed.source.key)
                )
                continue
            if not parsed_face.glyphs:
                continue
            if stored_face := self._faces.find_face(face_id):
                number = stored_face[0]
                if not (parsed.is_image or state.added_chars):
                    searched_chars = state.chars if is_complete else ""
                    self._refresh_face(number, parsed_face, source_id, searched_chars)
            else:
                number = self._faces.insert_face(face_id, parsed_face.face)
            self._write_origin(source_id, number, parsed_face, parsed.is_image, state)
            self._blocks.put_glyphs(number, parsed_face.glyphs)
            self._write_kerning(number, parsed_face.kerning)
            self._write_exclusions(number, parsed_face)
        if is_complete:
            # Format 1 made one face of two fonts that differ only outside ASCII.
            self._detach_faces(source_id, except_ids=face_ids)

    def keep_stored_ids(self, parsed: ParsedSource) -> ParsedSource:
        """Give the faces of an unchanged font the ids that it had, if it now yields others.

        An id depends on the font's names and character map, which an older reader may have misread.
        """
        rows = self._execute(
            "SELECT face.id FROM source JOIN origin ON source = source.id"
            " JOIN face ON number = face WHERE path = ? AND member = ? AND sha256 = ? AND char = ''"
            " ORDER BY number",
            (*parsed.source.key, parsed.sha256),
        )
        stored_ids = [face_id for (face_id,) in rows]
        if len(stored_ids) != len(parsed.faces) or any(
            item.face.id in stored_ids or compute_variant_id(item.face) in stored_ids
            for item in parsed.faces
        ):
            return parsed
        faces = tuple(
            replace(item, face=replace(item.face, id=face_id))
            for item, face_id in zip(parsed.faces, stored_ids, strict=True)
        )
        return parsed._replace(faces=faces)

    def delete_source(self, key: SourceKey, unless_sha256: bytes | None = None) -> None:
        for source_id, sha256 in self._execute(
            "SELECT id, sha256 FROM source WHERE path = ? AND member = ?", key
        ).fetchall():
            if sha256 != unless_sha256:
                self._detach_faces(source_id)
                self._execute("DELETE FROM source WHERE id = ?", (source_id,))

    def set_source_chars(self, key: SourceKey, chars: str) -> None:
        self._execute(
            "UPDATE source SET chars = ? WHERE path = ? AND member = ?",
            (self._faces.intern_phrase(chars), *key),
        )

    def remove_face(self, face_id: int) -> None:
        if stored_face := self._faces.find_face(face_id):
            number = stored_face[0]
            self._execute(
                "INSERT OR IGNORE INTO removed SELECT ?, path, member"
                " FROM origin JOIN source ON id = source WHERE face = ?",
                (face_id, number),
            )
            self._execute("DELETE FROM origin WHERE face = ?", (number,))
            self._detached_numbers.add(number)

    def find_image_conflict(self, parsed: ParsedSource) -> str:
        """Return an error message if another image is already this face's glyph, or else "".

        Images belong to one face when their file names have the same stem.
        """
        (parsed_face,) = parsed.faces
        (char,) = parsed_face.glyphs
        for key in self._execute(
            "SELECT path, member FROM face JOIN origin ON face = number"
            " JOIN source ON source.id = source WHERE face.id = ? AND char = ? AND sha256 != ?",
            (parsed_face.face.id, char, parsed.sha256),
        ):
            if key != parsed.source.key:
                other_path = Source.from_key(key).inner_path
                other_name = decode_file_name(f"{other_path.parent.name}/{other_path.name}")
                face_name = parsed_face.face.name
                return f"{other_name} is already the {char!r} of {face_name!r}; rename one"
        return ""

    def write_pending_changes(self) -> None:
        """Delete the faces that have no origin left, and write the changed blocks."""
        for number in self._detached_numbers:
            if not self._read_origin_ids(number):
                self._execute("DELETE FROM face WHERE number = ?", (number,))
                self._blocks.delete_glyphs(number)
        if self._detached_numbers:
            self._faces.delete_unused_coverages()
        self._blocks.write_blocks()

    def _write_source_row(self, parsed: ParsedSource, state: SourceState) -> int:
        key = parsed.source.key
        self.delete_source(key, unless_sha256=parsed.sha256)
        row = self._execute(
            "SELECT source.id, text FROM source JOIN phrase ON phrase.id = chars"
            " WHERE path = ? AND member = ?",
            key,
        ).fetchone()
        # The stored characters are kept, because a concurrent build may have added some.
        chars = merge_chars(row[1], state.chars) if row else state.added_chars or state.chars
        values = state.size, state.modified, self._faces.intern_phrase(chars), state.filter_name
        if row:
            source_id = row[0]
            self._execute(
                "UPDATE source SET size = ?, modified = ?, chars = ?, judge = ? WHERE id = ?",
                (*values, source_id),
            )
            if parsed.is_image:  # The same image may now be of another character.
                self._detach_faces(source_id)
        else:
            source_id = self._execute(
                "INSERT INTO source (size, modified, chars, judge, path, member, name, sha256)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (*values, *key, parsed.source.name, parsed.sha256),
            ).lastrowid
        self._execute(
            "INSERT OR REPLACE INTO source_reader VALUES (?, ?)", (source_id, state.reader_version)
        )
        return int(source_id)

    def _resolve_face_id(self, face: Face) -> int:
        """Return `face.id`, or its variant id if a font with other outlines has taken that id."""
        if not face.content_digest:
            return face.id
        variant_id = compute_variant_id(face)
        if self._faces.find_face(variant_id) or self._is_removed(variant_id):
            return variant_id
        if stored_face := self._faces.find_face(face.id):
            number, digest = stored_face
            if digest not in (b"", face.content_digest) and self._read_origin_ids(number):
                return variant_id
        return face.id

    def _refresh_face(
        self, number: int, parsed_face: ParsedFace, source_id: int, searched_chars: str
    ) -> None:
        """Bring a stored face up to date with a font that was read again."""
        origin_ids = self._read_origin_ids(number)
        if not origin_ids:  # Its file was replaced, so nothing that is stored still holds.
            self._blocks.delete_glyphs(number)
            self._execute("DELETE FROM kerning WHERE face = ?", (number,))
            self._execute("DELETE FROM set_aside WHERE face = ?", (number,))
        elif source_id in origin_ids:
            self._blocks.delete_glyphs(number, set(searched_chars) - parsed_face.glyphs.keys())
        # A further copy of a font does not overwrite the metadata of the first.
        if not origin_ids or source_id == min(origin_ids) or not self._has_digest(number):
            self._faces.update_face(number, parsed_face.face)

    def _write_origin(
        self,
        source_id: int,
        number: int,
        parsed_face: ParsedFace,
        is_image: bool,
        state: SourceState,
    ) -> None:
        char = "".join(parsed_face.glyphs) if is_image else ""
        self._execute("INSERT OR IGNORE INTO origin VALUES (?, ?, ?)", (source_id, number, char))
        if state.reader_version and not is_image:
            self._execute(
                "INSERT OR REPLACE INTO location VALUES (?, ?, ?, ?)",
                (source_id, number, parsed_face.font_index, json.dumps(parsed_face.coordinates)),
            )

    def _write_kerning(self, number: int, kerning: Kerning) -> None:
        """Store the table, unless the stored one has more characters."""
        if kerning.ems.any() and not self._has_row(
            "kerning JOIN phrase ON id = chars WHERE face = ? AND length(text) > ?",
            number,
            len(kerning.chars),
        ):
            self._execute(
                "INSERT OR REPLACE INTO kerning VALUES (?, ?, ?)",
                (number, self._faces.intern_phrase(kerning.chars), pack_kerning(kerning)),
            )

    def _write_exclusions(self, number: int, parsed_face: ParsedFace) -> None:
        """Replace the exclusion reasons of the characters that were read."""
        chars_by_reason: dict[int, str] = defaultdict(str)
        for reason_id, chars in self._execute(
            "SELECT reason, chars FROM set_aside WHERE face = ?", (number,)
        ).fetchall():
            chars_by_reason[reason_id] = "".join(c for c in chars if c not in parsed_face.glyphs)
        if chars_by_reason:
            self._execute("DELETE FROM set_aside WHERE face = ?", (number,))
        for char, reason in parsed_face.exclusion_reasons.items():
            chars_by_reason[self._faces.intern_phrase(reason)] += char
        for reason_id, chars in chars_by_reason.items():
            if chars:
                self._execute("INSERT INTO set_aside VALUES (?, ?, ?)", (number, reason_id, chars))

    def _detach_faces(self, source_id: int, except_ids: Sequence[int] = ()) -> None:
        """Delete a source's origins, and the glyphs that only its image provided."""
        for number, face_id, char in self._execute(
            "SELECT number, id, char FROM origin JOIN face ON number = face WHERE source = ?",
            (source_id,),
        ).fetchall():
            if face_id in except_ids:
                continue
            self._execute("DELETE FROM origin WHERE source = ? AND face = ?", (source_id, number))
            self._detached_numbers.add(number)
            if char and not self._has_row("origin WHERE face = ? AND char = ?", number, char):
                self._blocks.delete_glyphs(number, char)

    def _read_origin_ids(self, number: int) -> list[int]:
        rows = self._execute("SELECT source FROM origin WHERE face = ?", (number,))
        return [source_id for (source_id,) in rows]

    def _has_digest(self, number: int) -> bool:
        return self._has_row("face_detail WHERE face = ? AND length(content_digest)", number)

    def _is_removed(self, face_id: int) -> bool:
        return self._has_row("removed WHERE face_id = ?", face_id)

    def _has_row(self, from_clause: str, *values: object) -> bool:
        return bool(self._execute(f"SELECT 1 FROM {from_clause}", values).fetchone())
