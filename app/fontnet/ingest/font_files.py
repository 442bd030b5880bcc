"""Read-only access to the font files that a collection was built from."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial

from fontnet.collection.records import FaceLocation
from fontnet.collection.source_table import read_face_locations
from fontnet.collection.store import CollectionStore
from fontnet.core.cancellation import raise_if_cancelled
from fontnet.core.errors import FontnetError
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.glyphs.coverage import Coverage
from fontnet.glyphs.model import FontFile, Glyph, compute_variant_id
lazy from fontnet.fonts.freetype_face import FontFace
lazy from fontnet.fonts.reader import read_font_glyphs
lazy from fontnet.ingest.archives import SourceFetcher
lazy from fontnet.ingest.parse import parse_source

_CACHED_FILE_BYTES = 128 * 10**6
_CACHED_GLYPH_COUNT = 100_000


class FontFiles:
    """The font files of a store's faces. Only successful reads are cached.

    A file is used only if it has the SHA-256 that was stored. A subprocess parsed those bytes
    during the build without crashing or hanging, so here they are parsed in this process.
    """

    def __init__(self, store: CollectionStore) -> None:
        self._store = store
        self._contents: ComputeOnceCache[FontFile] = ComputeOnceCache(_CACHED_FILE_BYTES)
        self._positions: ComputeOnceCache[dict[int, tuple[int, tuple[float, ...]]]] = (
            ComputeOnceCache(len(store.faces) + 1)
        )
        self._glyphs: ComputeOnceCache[dict[str, Glyph]] = ComputeOnceCache(_CACHED_GLYPH_COUNT)

    @cached_property
    def locations(self) -> dict[int, list[FaceLocation]]:
        """By face id. The bundled fonts' paths are relative, and refer to no file."""
        return {
            face_id: [location for location in locations if location.source.path.is_absolute()]
            for face_id, locations in read_face_locations(self._store.path).items()
        }

    def read_font_file(self, face_id: int) -> FontFile | None:
        """Return a face's font file, or None if every copy is missing or has changed."""
        with SourceFetcher() as fetcher:
            return self._read_font_file(self._store.face(face_id).id, fetcher)

    def read_glyphs(self, face_ids: Iterable[int], chars: str) -> dict[int, dict[str, Glyph]]:
        """Return the stored glyphs for `chars`, and any others that the font files have."""
        glyphs_by_id = self._store.read_glyphs(face_ids, chars)
        with SourceFetcher() as fetcher:
            for face_id, glyphs in glyphs_by_id.items():
                face = self._store.face(face_id)
                missing_chars = "".join(
                    char
                    for char in sorted(set(chars) - glyphs.keys())
                    if not char.isspace() and (face.coverage is None or char in face.coverage)
                )
                if missing_chars and self.locations.get(face.id):
                    raise_if_cancelled()
                    render = partial(self._render_glyphs, face.id, missing_chars, fetcher)
                    with suppress(FontnetError):
                        glyphs |= self._glyphs.get_or_compute(
                            (face.id, missing_chars), render, len(missing_chars)
                        )
        return glyphs_by_id

    def read_coverages(self) -> dict[int, Coverage]:
        """Return each face's coverage. Format 1 has none, so it is read from the font files."""
        coverages = self._store.read_coverages()
        with SourceFetcher() as fetcher:
            for face in self._store.faces.values():
                if face.coverage is None and (font_file := self._read_font_file(face.id, fetcher)):
                    raise_if_cancelled()
                    coverages[face.id] = FontFace.from_file(font_file).coverage
        return coverages

    def _render_glyphs(self, face_id: int, chars: str, fetcher: SourceFetcher) -> dict[str, Glyph]:
        if not (font_file := self._read_font_file(face_id, fetcher)):
            raise FontnetError("the font file is not available")
        return read_font_glyphs(font_file, chars)

    def _read_font_file(self, face_id: int, fetcher: SourceFetcher) -> FontFile | None:
        for location in self.locations.get(face_id, []):
            with suppress(FontnetError, KeyError):
                file = self._contents.get_or_compute(
                    location.sha256,
                    partial(_fetch_verified, location, fetcher),
                    max(1, location.source.size),
                )
                if location.font_index is None:
                    font_index, coordinates = self._positions.get_or_compute(
                        location.sha256, partial(_find_face_positions, location, file.data)
                    )[face_id]
                else:
                    font_index, coordinates = location.font_index, location.coordinates
                return FontFile(file.data, font_index, coordinates, file.metrics_data)
        return None


def _fetch_verified(location: FaceLocation, fetcher: SourceFetcher) -> FontFile:
    source = location.source
    if not source.path.is_file():
        raise FontnetError(f"{source.name} is missing")
    data = fetcher.fetch_bytes(source)
    if hashlib.sha256(data).digest() != location.sha256:
        raise FontnetError(f"{source.name} has changed since it was read")
    return FontFile(data, 0, (), fetcher.fetch_metrics(source, data))


def _find_face_positions(
    location: FaceLocation, data: bytes
) -> dict[int, tuple[int, tuple[float, ...]]]:
    """Return each face's font index and coordinates by id, which format 1 does not store."""
    return {
        face_id: (parsed_face.font_index, parsed_face.coordinates)
        for parsed_face in parse_source(
            location.source._replace(may_be_image=False), data, ""
        ).faces
        for face_id in (parsed_face.face.id, compute_variant_id(parsed_face.face))
    }
