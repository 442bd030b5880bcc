"""Small greyscale renderings of every face's glyphs, for comparing all faces with a query."""

from collections.abc import Iterable, Mapping
from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.analysis.font_network import get_name_sort_key
from fontnet.collection.protocol import GlyphSource
from fontnet.core.disk_cache import compute_cache_key, load_or_compute_arrays
from fontnet.core.executors import map_in_threads
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.glyphs.model import SIZE, Glyph, Metrics
from fontnet.glyphs.polygons import PackedShapes, pack_shapes
from fontnet.glyphs.rasterize import rasterize_shapes
lazy from fontnet.identification.glyph_distance import ShapeSearch

THUMBNAIL_SIZE = 20
GLYPH_SIZE = 16
"""The longer side of a glyph's ink in its thumbnail, in pixels."""
BLUR_SIGMA = 0.55
_MAX_CACHED_THUMBNAILS = 450_000
_MAX_CACHED_SEARCH_SHAPES = 70_000
_FACES_PER_READ = 16
_DISK_FORMAT = b"thumbnail index 3"
_MISSING_METRICS = Metrics(0, 0, 0.6, 0.6, 0.6)


class Thumbnails(NamedTuple):
    """One character's glyphs in F faces, which have S distinct shapes between them."""

    shape_indices: NDArray[np.int32]
    """(F,) The index of each face's shape, or -1 if its glyph is missing or illegible."""
    metrics: NDArray[np.float32]
    """(F, 5) Each face's `Metrics`."""
    pixels: NDArray[np.uint8]
    """(S, THUMBNAIL_SIZE²) Ink coverage from 0 to 255."""
    squared_norms: NDArray[np.float32]
    """(S,) The sum of the squares of `pixels`."""
    shape_data: NDArray[np.uint8]
    shape_starts: NDArray[np.intp]

    @property
    def shapes(self) -> PackedShapes:
        return PackedShapes(self.shape_data, self.shape_starts)


class ThumbnailIndex:
    """The thumbnails of one glyph source, rendered on first use. Thread-safe.

    A face's row is its index in `face_ids`, which are in the order in which faces that look the
    same are named. Faces that borrow their letters from another font are left out.
    """

    def __init__(self, source: GlyphSource) -> None:
        self.source = source
        faces = [face for face in source.faces.values() if not face.borrows_letters]
        self.faces = sorted(faces or source.faces.values(), key=get_name_sort_key)
        self.face_ids = [face.id for face in self.faces]
        _, self.family_indices = np.unique(
            [face.family for face in self.faces], return_inverse=True
        )
        """(F,) Equal for the faces of one family."""
        self.superfamilies = [face.family.partition(" ")[0] for face in self.faces]
        """Equal for sibling families too, such as Funnel Sans and Funnel Display."""
        family_sizes = np.bincount(self.family_indices)
        has_italic = (
            np.bincount(self.family_indices, ["Italic" in face.style for face in self.faces]) > 0
        )
        completeness = (np.log2(family_sizes).clip(0, 4) / 4 + has_italic)[self.family_indices]
        is_published = [bool(face.google_fonts_family) for face in self.faces]
        self.originality = (completeness + is_published) / 3
        """(F,) From 0 to 1. Of two faces that look the same, the one in a larger family, with
        italics, or on Google Fonts, is more often the original."""
        glyphs_per_char = len(self.faces) + 1
        self._thumbnails = ComputeOnceCache[Thumbnails](
            max(16, _MAX_CACHED_THUMBNAILS // glyphs_per_char)
        )
        self._searches = ComputeOnceCache[ShapeSearch](_MAX_CACHED_SEARCH_SHAPES // glyphs_per_char)

    def has_char(self, char: str) -> bool:
        """Return whether `char` was built, or some face's font file can supply it."""
        if char in self.source.built_chars:
            return True
        face_ids = (
            face.id for face in self.faces if face.coverage is None or char in face.coverage
        )
        batches = batched(face_ids, _FACES_PER_READ, strict=False)
        return any(any(self.source.read_glyphs(batch, char).values()) for batch in batches)

    def load_thumbnails(self, chars: Iterable[str]) -> dict[str, Thumbnails]:
        """Return all faces' thumbnails for each of `chars`."""
        thumbnails = {char: self._thumbnails.get_cached(char) for char in chars}
        if uncached := [char for char, value in thumbnails.items() if value is None]:
            thumbnails |= zip(uncached, map_in_threads(self._load_char, uncached), strict=True)
        return {char: value for char, value in thumbnails.items() if value is not None}

    def read_thumbnails(self, chars: str, rows: Iterable[int]) -> dict[str, Thumbnails]:
        """Return thumbnails for `chars` in which only the faces at `rows` have glyphs.

        Glyphs that the source does not store are read from the font files.
        """
        glyphs = (
            self.source.read_glyphs([self.face_ids[row] for row in rows], chars) if chars else {}
        )
        return {
            char: self._render_thumbnails(
                {face: by_char[char] for face, by_char in glyphs.items() if char in by_char}
            )
            for char in chars
        }

    def precompute_thumbnails(self, chars: Iterable[str]) -> None:
        """Fill the disk cache for those of `chars` that were built, without using memory."""
        for char in chars:
            if char in self.source.built_chars:
                self._load_built_char(char)

    def load_shape_search(self, char: str) -> ShapeSearch:
        """Return the Chamfer search among the shapes of the thumbnails of `char`."""
        return self._searches.get_or_compute(
            char, lambda: ShapeSearch(self._load_char(char).shapes)
        )

    def _load_char(self, char: str) -> Thumbnails:
        def load_legible() -> Thumbnails:
            if char in self.source.built_chars:
                thumbnails = self._load_built_char(char)
            else:
                thumbnails = self.read_thumbnails(char, range(len(self.faces)))[char]
            excluded = self.source.excluded_chars
            is_excluded = [char in excluded.get(face_id, "") for face_id in self.face_ids]
            shape_indices = np.where(is_excluded, np.int32(-1), thumbnails.shape_indices)
            return thumbnails._replace(shape_indices=shape_indices)

        return self._thumbnails.get_or_compute(char, load_legible)

    def _load_built_char(self, char: str) -> Thumbnails:
        row_order = np.array(self.face_ids, np.int64).tobytes()
        key = compute_cache_key([char.encode(), _DISK_FORMAT, self.source.cache_key, row_order])
        return Thumbnails(
            **load_or_compute_arrays(
                key, lambda: self._render_thumbnails(self.source.read_char_glyphs(char))._asdict()
            )
        )

    def _render_thumbnails(self, glyphs: Mapping[int, Glyph]) -> Thumbnails:
        """Render one character, given its glyphs by face id."""
        shape_indices = np.full(len(self.faces), -1, np.int32)
        metrics = np.tile(np.array(_MISSING_METRICS, np.float32), (len(self.faces), 1))
        indices_by_shape = dict[bytes, int]()
        if rows := [row for row, face_id in enumerate(self.face_ids) if face_id in glyphs]:
            shapes, metrics[rows] = zip(*(glyphs[self.face_ids[row]] for row in rows), strict=True)
            shape_indices[rows] = [
                indices_by_shape.setdefault(shape, len(indices_by_shape)) for shape in shapes
            ]
        packed = pack_shapes([*indices_by_shape])
        scale, margin = GLYPH_SIZE / SIZE, (THUMBNAIL_SIZE - GLYPH_SIZE) / 2
        transform = [[scale, 0, margin], [0, scale, margin]]
        transforms = np.tile(transform, (len(indices_by_shape), 1, 1, 1))
        coverage = rasterize_shapes(packed, transforms, (THUMBNAIL_SIZE,) * 2, BLUR_SIGMA)
        levels = (255 * coverage).round().reshape(-1, THUMBNAIL_SIZE**2)
        squared_norms = np.einsum("ij,ij->i", levels, levels)
        return Thumbnails(shape_indices, metrics, levels.astype(np.uint8), squared_norms, *packed)
