"""Buffering glyph changes, and rewriting the blocks that they affect."""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable
from itertools import batched

from fontnet.collection.block_codec import FACES_PER_BLOCK, pack_glyphs, unpack_glyphs
from fontnet.core.executors import map_in_threads
from fontnet.glyphs.model import Glyph


class BlockWriter:
    """The glyph changes of one transaction. Faces are given by row number."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._stored_chars = {char for (char,) in self._execute("SELECT DISTINCT char FROM block")}
        (self._last_stored_number,) = self._execute(
            "SELECT coalesce(max(number), 0) FROM face"
        ).fetchone()
        self._changes: dict[str, dict[int, Glyph | None]] = defaultdict(dict)

    def put_glyphs(self, number: int, glyphs: dict[str, Glyph]) -> None:
        for char, glyph in glyphs.items():
            self._changes[char][number] = glyph

    def delete_glyphs(self, number: int, chars: Iterable[str] | None = None) -> None:
        """Delete a face's glyphs for `chars`; by default, all of them."""
        existing_chars = self._stored_chars | self._changes.keys()
        for char in existing_chars if chars is None else existing_chars.intersection(chars):
            self._changes[char][number] = None

    def write_blocks(self) -> None:
        blocks: list[tuple[str, dict[int, Glyph]]] = []
        for char, changes in self._changes.items():
            glyphs = self._pop_blocks(char, changes) | changes
            remaining = ((number, glyph) for number in sorted(glyphs) if (glyph := glyphs[number]))
            batches = batched(remaining, FACES_PER_BLOCK, strict=False)
            blocks += [(char, dict(batch)) for batch in batches]
        packed_blocks = map_in_threads(pack_glyphs, [block for _, block in blocks])
        for (char, block), data in zip(blocks, packed_blocks, strict=True):
            self._execute(
                "INSERT INTO block VALUES (NULL, ?, ?, ?, ?, ?)",
                (char, min(block), max(block), zlib.crc32(data), data),
            )

    def _pop_blocks(self, char: str, numbers: Iterable[int]) -> dict[int, Glyph | None]:
        """Delete the blocks whose range includes any of these faces, and return their glyphs."""
        glyphs: dict[int, Glyph | None] = {}
        if char not in self._stored_chars:
            return glyphs
        for number in numbers:
            if number <= self._last_stored_number and number not in glyphs:
                for block_id, data in self._execute(
                    "SELECT id, data FROM block"
                    " WHERE char = ? AND ? BETWEEN first_face AND last_face",
                    (char, number),
                ).fetchall():
                    glyphs |= unpack_glyphs(data)
                    self._execute("DELETE FROM block WHERE id = ?", (block_id,))
        return glyphs
