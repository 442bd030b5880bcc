"""Two glyph sources presented as one, without copying any glyph."""

import hashlib
from collections.abc import Iterable

from fontnet.collection.protocol import GlyphSource
from fontnet.collection.qualifiers import qualify_names
from fontnet.collection.records import merge_chars
from fontnet.glyphs.model import Glyph, Kerning


class CollectionUnion(GlyphSource):
    """The faces of `primary` and `secondary`. For a face in both, `primary` takes precedence."""

    def __init__(self, primary: GlyphSource, secondary: GlyphSource) -> None:
        self._primary, self._secondary = primary, secondary
        self.file_names = {**secondary.file_names, **primary.file_names}
        self.faces = qualify_names({**secondary.faces, **primary.faces}, self.file_names)
        self.alias_targets = {**secondary.alias_targets, **primary.alias_targets}
        self.chars = merge_chars(primary.chars, secondary.chars)
        self.built_chars = merge_chars(primary.built_chars, secondary.built_chars)
        self.excluded_chars = {
            face_id: chars
            for face_id, chars in secondary.excluded_chars.items()
            if face_id not in primary.faces
        } | dict(primary.excluded_chars)
        self.cache_key = hashlib.sha256(primary.cache_key + secondary.cache_key).digest()

    def read_char_glyphs(self, char: str) -> dict[int, Glyph]:
        return self._secondary.read_char_glyphs(char) | self._primary.read_char_glyphs(char)

    def read_face_glyphs(self, face_id: int, chars: str | None = None) -> dict[str, Glyph]:
        face_id = self.face(face_id).id
        glyphs: dict[str, Glyph] = {}
        for source in (self._secondary, self._primary):
            if face_id in source.faces:
                glyphs |= source.read_face_glyphs(face_id, chars)
        return glyphs

    def read_glyphs(self, face_ids: Iterable[int], chars: str) -> dict[int, dict[str, Glyph]]:
        resolved_ids = {face_id: self.face(face_id).id for face_id in face_ids}
        secondary, primary = (
            source.read_glyphs(source.faces.keys() & resolved_ids.values(), chars)
            for source in (self._secondary, self._primary)
        )
        return {
            face_id: secondary.get(resolved_id, {}) | primary.get(resolved_id, {})
            for face_id, resolved_id in resolved_ids.items()
        }

    def read_kerning(self, face_id: int) -> Kerning:
        face_id = self.face(face_id).id
        source = self._primary if face_id in self._primary.faces else self._secondary
        return source.read_kerning(face_id)

    def read_stored_network(self, key: str) -> bytes | None:
        return self._primary.read_stored_network(key) or self._secondary.read_stored_network(key)
