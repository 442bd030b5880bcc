"""Reading the faces and glyphs of one collection file."""

import hashlib
import sqlite3
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache, partial
from pathlib import Path

from fontnet.collection import schema
from fontnet.collection.block_codec import translate_decode_errors, unpack_glyphs, unpack_kerning
from fontnet.collection.database import is_missing_or_empty, read_transaction
from fontnet.collection.face_table import read_faces
from fontnet.collection.protocol import GlyphSource
from fontnet.collection.qualifiers import qualify_names
from fontnet.collection.records import merge_chars
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.glyphs.composites import expand_composite, get_base_char, is_composite
from fontnet.glyphs.model import Glyph, Kerning

_CACHED_BLOCK_COUNT = 1024
_CACHED_COMPOSITE_COUNT = 32_768


class CollectionStore(GlyphSource):
    """The faces that a collection file had when it was opened. Glyphs are read on demand.

    Parameters
    ----------
    path
        The collection file. Its integrity is not checked here.
    changes_path
        The collection file that lists the restored faces, if `path` does not.
    """

    def __init__(self, path: Path, changes_path: Path | None = None) -> None:
        self.path, self.changes_path = path, changes_path or path
        self._file_signatures = self._read_file_signatures()
        self._blocks: ComputeOnceCache[dict[int, Glyph]] = ComputeOnceCache(_CACHED_BLOCK_COUNT)
        self._expand_composite = lru_cache(_CACHED_COMPOSITE_COUNT)(expand_composite)
        with read_transaction(path) as connection, translate_decode_errors(path):
            faces = read_faces(connection)
            self._ids_by_number = {number: face.id for number, face in faces.items()}
            self.file_names = self._read_file_names(connection)
            self.exclusions = self._read_exclusions(connection)
            """For each face that has illegible glyphs, the characters under each reason."""
            self._block_index: list[tuple[str, int, int, int]] = connection.execute(
                "SELECT char, first_face, last_face, crc32 FROM block ORDER BY id"
            ).fetchall()
            self.chars = merge_chars("".join(char for char, *_ in self._block_index))
            on_demand_chars = set(schema.read_setting(connection, schema.ON_DEMAND_CHARS, ""))
            self.faces = qualify_names({face.id: face for face in faces.values()}, self.file_names)
        self.built_chars = "".join(char for char in self.chars if char not in on_demand_chars)
        self._numbers_by_id = {face.id: number for number, face in faces.items()}
        self.alias_targets = {
            alias_id: face.id for face in faces.values() for alias_id in face.alias_ids
        }
        self.restored_ids = self._read_restored_ids()
        """The faces whose illegible glyphs the user has chosen to include."""
        self.excluded_chars = {
            face_id: "".join(chars_by_reason.values())
            for face_id, chars_by_reason in self.exclusions.items()
            if face_id not in self.restored_ids
        }
        contents = self._ids_by_number, self._block_index, self.excluded_chars, self.built_chars
        self.cache_key = hashlib.sha256(ascii(contents).encode()).digest()

    def has_changed(self) -> bool:
        """Return whether a file has been written since this store was opened."""
        return self._read_file_signatures() != self._file_signatures

    def reopen_file(self) -> CollectionStore:
        return CollectionStore(self.path, self.changes_path)

    def read_char_glyphs(self, char: str) -> dict[int, Glyph]:
        glyphs = {
            self._ids_by_number[number]: glyph
            for _, block in self._read_blocks("char = ?", char)
            for number, glyph in block.items()
            if number in self._ids_by_number
        }
        if composite_ids := [face_id for face_id, glyph in glyphs.items() if is_composite(glyph)]:
            bases = self.read_char_glyphs(get_base_char(char))
            for face_id in composite_ids:
                glyphs[face_id] = self._expand_composite(glyphs[face_id], bases[face_id])
        return glyphs

    def read_face_glyphs(self, face_id: int, chars: str | None = None) -> dict[str, Glyph]:
        return self.read_glyphs([face_id], self.chars if chars is None else chars)[face_id]

    def read_glyphs(self, face_ids: Iterable[int], chars: str) -> dict[int, dict[str, Glyph]]:
        numbers = {face_id: self._get_number(face_id) for face_id in face_ids}
        glyphs: dict[int, dict[str, Glyph]] = {number: {} for number in numbers.values()}
        for char, block in self._read_blocks("instr(?, char)", chars, face_numbers=sorted(glyphs)):
            for number in glyphs.keys() & block.keys():
                glyphs[number][char] = block[number]
        composites = [
            (self._ids_by_number[number], face_glyphs, char)
            for number, face_glyphs in glyphs.items()
            for char, glyph in face_glyphs.items()
            if is_composite(glyph)
        ]
        if composites:
            base_chars = merge_chars(*(get_base_char(char) for *_, char in composites))
            bases = self.read_glyphs({face_id for face_id, *_ in composites}, base_chars)
            for face_id, face_glyphs, char in composites:
                base = bases[face_id][get_base_char(char)]
                face_glyphs[char] = self._expand_composite(face_glyphs[char], base)
        return {face_id: glyphs[number] for face_id, number in numbers.items()}

    def read_kerning(self, face_id: int) -> Kerning:
        packed = self._packed_kerning.get(self._get_number(face_id))
        with translate_decode_errors(self.path):
            return unpack_kerning(*packed) if packed else Kerning()

    def read_stored_network(self, key: str) -> bytes | None:
        with read_transaction(self.path) as connection:
            row = connection.execute("SELECT data FROM network WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def _get_number(self, face_id: int) -> int:
        return self._numbers_by_id[self.face(face_id).id]

    @cached_property
    def _packed_kerning(self) -> dict[int, tuple[str, bytes]]:
        with read_transaction(self.path) as connection:
            rows = connection.execute(
                "SELECT face, text, data FROM kerning JOIN phrase ON id = chars"
            )
            return {number: (chars, data) for number, chars, data in rows}

    def _read_blocks(
        self, char_condition: str, chars: str, face_numbers: list[int] | None = None
    ) -> list[tuple[str, dict[int, Glyph]]]:
        """Return the matching blocks with their characters, in code point order.

        With `face_numbers`, which is sorted, blocks that contain none of those faces are skipped.
        """
        with read_transaction(self.path) as connection, translate_decode_errors(self.path):

            def decode_block(block_id: int) -> dict[int, Glyph]:
                query = "SELECT data FROM block WHERE id = ?"
                return unpack_glyphs(connection.execute(query, (block_id,)).fetchone()[0])

            rows = connection.execute(
                f"SELECT char, id, first_face, last_face FROM block WHERE {char_condition}"
                " ORDER BY char",
                (chars,),
            )
            # A block's id is never reused, so a cached block cannot become stale.
            return [
                (char, self._blocks.get_or_compute(block_id, partial(decode_block, block_id)))
                for char, block_id, first, last in rows.fetchall()
                if face_numbers is None
                or bisect_left(face_numbers, first) < bisect_right(face_numbers, last)
            ]

    def _read_file_names(self, connection: sqlite3.Connection) -> dict[int, str]:
        rows = connection.execute(
            "SELECT face, min(name) FROM origin JOIN source ON id = source GROUP BY face"
        )
        return {self._ids_by_number[number]: name for number, name in rows}

    def _read_exclusions(self, connection: sqlite3.Connection) -> dict[int, dict[str, str]]:
        exclusions: dict[int, dict[str, str]] = defaultdict(dict)
        for number, reason, chars in connection.execute(
            "SELECT face, text, chars FROM set_aside JOIN phrase ON id = reason"
        ):
            exclusions[self._ids_by_number[number]][reason] = chars
        return dict(exclusions)

    def _read_restored_ids(self) -> set[int]:
        if is_missing_or_empty(self.changes_path):
            return set()
        with read_transaction(self.changes_path) as connection:
            return {
                face_id if face_id in self.faces else self.alias_targets.get(face_id, face_id)
                for (face_id,) in connection.execute("SELECT face_id FROM restored")
            }

    def _read_file_signatures(self) -> list[tuple[int, int, int]]:
        statuses = [path.stat() for path in (self.path, self.changes_path) if path.exists()]
        return [(status.st_mtime_ns, status.st_size, status.st_ino) for status in statuses]
