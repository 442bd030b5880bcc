"""The read-only view of a collection that analysis, identification and recognition depend on."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from fontnet.core.errors import NotFoundError
from fontnet.glyphs.coverage import Coverage
from fontnet.glyphs.model import Face, FontFile, Glyph, Kerning


class GlyphSource(Protocol):
    """Faces and their glyphs, addressed by face id or by one of a face's `alias_ids`.

    Implementations are thread-safe, and their attributes never change.
    """

    faces: Mapping[int, Face]
    """Every face, by id."""
    alias_targets: Mapping[int, int]
    """The face id that each alias id resolves to."""
    chars: str
    """The characters for which at least one face has a glyph, in code point order."""
    built_chars: str
    """`chars` without those that were only added on demand, for a text."""
    file_names: Mapping[int, str]
    """The base name of each face's source file, by face id."""
    excluded_chars: Mapping[int, str]
    """The characters that are excluded as illegible, by face id. Other faces have no entry."""
    cache_key: bytes
    """A hash that changes whenever the faces, glyphs or exclusions do."""

    @abstractmethod
    def read_char_glyphs(self, char: str) -> dict[int, Glyph]:
        """Return every face's stored glyph for `char` by face id, including excluded glyphs."""

    @abstractmethod
    def read_face_glyphs(self, face_id: int, chars: str | None = None) -> dict[str, Glyph]:
        """Return a face's stored glyphs for `chars` (default: all), including excluded ones.

        Characters without a glyph are omitted.
        """

    @abstractmethod
    def read_kerning(self, face_id: int) -> Kerning:
        """Return a face's kerning table, which is empty if it has none."""

    @abstractmethod
    def read_stored_network(self, key: str) -> bytes | None:
        """Return the packed arrays of the precomputed network with cache key `key`, if any."""

    def face(self, face_id: int | Face) -> Face:
        """Return the face with the id or alias id `face_id`, or raise NotFoundError.

        A face stands for its id.
        """
        face_id = face_id.id if isinstance(face_id, Face) else face_id
        if face := self.faces.get(face_id):
            return face
        if face_id in self.alias_targets:
            return self.faces[self.alias_targets[face_id]]
        hint = "; find_faces searches by name" if isinstance(face_id, str) else ""
        raise NotFoundError(f"the collection has no face with the id {face_id}{hint}")

    def read_glyph(self, face_id: int, char: str) -> Glyph:
        """Return a face's stored glyph for `char`, or raise NotFoundError."""
        if glyph := self.read_face_glyphs(face_id, char).get(char):
            return glyph
        raise NotFoundError(f"{self.face(face_id).name} has no glyph for {char!r}")

    def read_glyphs(self, face_ids: Iterable[int], chars: str) -> dict[int, dict[str, Glyph]]:
        """Return the glyphs for `chars` by face id and character. This never writes.

        An implementation with access to the font files also reads glyphs that are not stored.
        """
        return {face_id: self.read_face_glyphs(face_id, chars) for face_id in face_ids}

    def read_font_file(self, face_id: int) -> FontFile | None:
        """Return the font file that a face was built from, or None if it is not available."""
        return None

    def read_coverages(self) -> dict[int, Coverage]:
        """Return each face's coverage by id; where that is unknown, its stored characters."""
        code_points: dict[int, list[int]] = defaultdict(list)
        if any(face.coverage is None for face in self.faces.values()):
            for char in self.chars:
                for face_id in self.read_char_glyphs(char):
                    code_points[face_id].append(ord(char))
        return {
            face.id: face.coverage or Coverage.from_code_points(code_points[face.id])
            for face in self.faces.values()
        }

    def get_categories(self) -> Mapping[int, str]:
        """Return the category of each face that has one, such as "sans", by face id."""
        return {face.id: face.category for face in self.faces.values() if face.category}

    def get_index[Index](self, factory: Callable[[GlyphSource], Index]) -> Index:
        """Return `factory(self)`. An implementation may cache the result under `factory`."""
        return factory(self)
