"""One font of a font file, opened: its tables, names, character map and glyphs.

FreeType opens the file and renders. HarfBuzz, given the tables that FreeType found, supplies
shaping, kerning, the declared style and colour glyphs.
"""

import ctypes
import hashlib
import io
import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import freetype
import numpy as np
import uharfbuzz as hb
from freetype import raw

from fontnet.core.errors import FontnetError
from fontnet.fonts.character_map import read_character_map
from fontnet.fonts.containers import unwrap_container
from fontnet.fonts.glyf_digest import hash_glyf_table
from fontnet.fonts.name_table import NameTable, clean_name
from fontnet.fonts.outline_glyphs import EM_PIXELS, FIXED_ONE, SUBPIXELS, UNHINTED, OutlineRenderer
from fontnet.glyphs.codec import decode_shape
from fontnet.glyphs.coverage import Coverage
from fontnet.glyphs.model import FontFile, Glyph
lazy from fontnet.fonts import bitmap_glyphs

_COLOUR_TABLES = ("COLR", "sbix", "CBDT")
_PRINTABLE_ASCII = range(33, 127)
_FINGERPRINT_STRIDE_COUNT = 32
_LOCA_FORMAT = slice(50, 52)
"""In the head table."""
_METRICS_COUNT = slice(34, 36)
"""In the hhea table."""
_COORDINATE_DTYPE = np.dtype(raw.FT_Pos)
_GSUB_WITH_VARIATIONS = b"\0\1\0\1"
# What remains on is rvrn, rclt and rlig, through which fonts switch glyphs between instances.
_ONLY_REQUIRED_FEATURES = dict.fromkeys(("liga", "clig", "calt", "ccmp", "locl", "isol"), False)
_LIBRARY_LOCK = threading.RLock()
"""FreeType's one library object must not open or close two faces at once."""


class PostScriptInfo(NamedTuple):
    """The strings of a Type 1 font's FontInfo dictionary."""

    version: str
    notice: str
    full_name: str
    family: str
    weight: str


class _FontInfoRecord(ctypes.Structure):
    """FreeType's PS_FontInfoRec, which freetype-py does not wrap."""

    _fields_ = (
        *((name, ctypes.c_char_p) for name in PostScriptInfo._fields),
        ("italic_angle", ctypes.c_long),
        ("is_fixed_pitch", ctypes.c_ubyte),
        ("underline_position", ctypes.c_short),
        ("underline_thickness", ctypes.c_ushort),
    )


class _LockedFace(freetype.Face):  # type: ignore[misc]
    def __init__(self, data: bytes, font_index: int) -> None:
        self._lock = _LIBRARY_LOCK
        with self._lock:
            super().__init__(io.BytesIO(data), font_index)

    def __del__(self) -> None:
        with self._lock:
            super().__del__()


class _SfntTables:
    """The tables of a face by tag. Keeps the bytes alive, since HarfBuzz only borrows them."""

    def __init__(self, face: freetype.Face) -> None:
        self._face = face
        self._data: dict[str, bytes] = {}

    def __contains__(self, tag: str) -> bool:
        return self._load_table(tag, None, 0) > 0

    def __getitem__(self, tag: str) -> bytes:
        if tag not in self._data:
            buffer = ctypes.create_string_buffer(self._load_table(tag, None, 0))
            self._load_table(tag, buffer, len(buffer))
            self._data[tag] = buffer.raw
        return self._data[tag]

    def _load_table(self, tag: str, buffer: object, size: int) -> int:
        """Copy `size` bytes of a table into `buffer`. With size 0, return the table's length."""
        code, length = raw.FT_ULong(int.from_bytes(tag.encode("latin-1"))), raw.FT_ULong(size)
        raw.FT_Load_Sfnt_Table(
            self._face._FT_Face, code, raw.FT_Long(0), buffer, ctypes.byref(length)
        )
        return int(length.value)


def count_fonts(data: bytes) -> int:
    """Return the number of fonts in an unwrapped file. Raises FT_Exception if it is unreadable."""
    return int(_LockedFace(data, -1).num_faces)


class FontFace:
    """An open font. Not thread-safe.

    Parameters
    ----------
    data
        A font file in any supported container.
    font_index
        Which font to open, if the file holds several.
    metrics_data
        The AFM or PFM file of a Type 1 font.
    """

    def __init__(self, data: bytes, font_index: int = 0, metrics_data: bytes = b"") -> None:
        self.face = face = _LockedFace(unwrap_container(data), font_index)
        self.tables = tables = _SfntTables(face)
        self.shaper: hb.Font | None = None
        if face.is_sfnt:
            self.shaper = hb.Font(hb.Face.create_for_tables(lambda _, tag, __: tables[tag], None))
        elif metrics_data:
            start = ctypes.cast(ctypes.c_char_p(metrics_data), ctypes.POINTER(raw.FT_Byte))
            stream = raw.FT_Open_Args(freetype.FT_OPEN_MEMORY, start, len(metrics_data))
            raw.FT_Attach_Stream(face._FT_Face, ctypes.byref(stream))
        self._has_colour = any(tag in tables for tag in _COLOUR_TABLES)
        self._renderer = OutlineRenderer(face) if face.is_scalable else None
        if not (self._renderer or face.num_fixed_sizes or self._has_colour):
            raise FontnetError("the font is damaged or cut short (it has no outlines or bitmaps)")
        os2 = tables["OS/2"]
        self.fs_type = int.from_bytes(os2[8:10])
        font_page = int.from_bytes(os2[62:63]) if os2.startswith(b"\0\0") else 0
        self.character_map = read_character_map(face, self.shaper, font_page)

    @classmethod
    def from_file(cls, font_file: FontFile) -> FontFace:
        """Open the face and select the instance that `font_file` names."""
        font = cls(font_file.data, font_file.font_index, font_file.metrics_data)
        font.set_coordinates(font_file.coordinates)
        return font

    @cached_property
    def names(self) -> NameTable:
        return NameTable(self.tables["name"])

    @cached_property
    def postscript_info(self) -> PostScriptInfo:
        record = _FontInfoRecord()
        raw._lib.FT_Get_PS_Font_Info(self.face._FT_Face, ctypes.byref(record))
        return PostScriptInfo(*(clean_name(getattr(record, key)) for key in PostScriptInfo._fields))

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage.from_code_points(self.character_map)

    @cached_property
    def strike_ppem(self) -> int:
        """The pixels per em of a font that is rendered from plain bitmaps; otherwise 0."""
        if self._has_colour or not self.face.num_fixed_sizes:
            return 0
        # Some bitmap fonts carry empty outlines, for programs that require some.
        if self._renderer and any(
            map(self._renderer.render_glyph, filter(None, self._sample_indices))
        ):
            return 0
        return bitmap_glyphs.select_largest_strike(self.face)

    @cached_property
    def _has_variation_substitutions(self) -> bool:
        if not self.shaper or "GSUB" not in self.tables:
            return False
        return self.tables["GSUB"].startswith(_GSUB_WITH_VARIATIONS) or (
            "rvrn" in self.shaper.face.get_language_feature_tags("GSUB")
        )

    def set_coordinates(self, coordinates: Sequence[float]) -> None:
        """Select an instance of a variable font by its design coordinates, if any are given."""
        if coordinates and self.shaper:
            self.face.set_var_design_coords(list(coordinates))
            self.shaper.set_var_coords_design(list(coordinates))

    def get_glyph_index(self, char: str) -> int:
        """Return the glyph of `char` in the selected instance, or 0 (.notdef) if there is none."""
        glyph_index = self.character_map.get(ord(char), 0)
        if glyph_index and self._has_variation_substitutions:
            buffer = hb.Buffer()
            buffer.add_codepoints([ord(char)])
            buffer.guess_segment_properties()
            hb.shape(self.shaper, buffer, _ONLY_REQUIRED_FEATURES)
            if len(buffer) == 1:
                return int(buffer.glyph_infos[0].codepoint) or glyph_index
        return glyph_index

    def render_char(self, char: str) -> Glyph | None:
        """Return the glyph of `char`, or None if it is unmapped or has no ink."""
        glyph_index = self.get_glyph_index(char)
        return self.render_glyph(glyph_index) if glyph_index else None

    def render_glyph(self, glyph_index: int) -> Glyph | None:
        """Return the glyph at `glyph_index`, or None if it has no ink."""
        if self.strike_ppem:
            return bitmap_glyphs.render_strike_glyph(self.face, glyph_index, self.strike_ppem)
        # A colour glyph's own outline, if it has one, is its designer's version in one colour.
        rendered = self._renderer.render_glyph(glyph_index) if self._renderer else None
        if not rendered and self._has_colour:
            return bitmap_glyphs.render_colour_glyph(self.shaper, glyph_index)
        return rendered

    def get_advance(self, glyph_index: int) -> float:
        """Return a glyph's advance in ems."""
        if self.strike_ppem:
            raw.FT_Load_Glyph(self.face._FT_Face, glyph_index, freetype.FT_LOAD_DEFAULT)
            return float(self.face.glyph.advance.x / SUBPIXELS / self.strike_ppem)
        if self.shaper and not self._renderer:
            return float(self.shaper.get_glyph_h_advance(glyph_index) / self.shaper.face.upem)
        return float(self.face.get_advance(glyph_index, UNHINTED) / FIXED_ONE / EM_PIXELS)

    @cached_property
    def _sample_indices(self) -> list[int]:
        count = self.face.num_glyphs
        return [
            *(self.character_map.get(code_point, 0) for code_point in _PRINTABLE_ASCII),
            *range(0, count, count // _FINGERPRINT_STRIDE_COUNT + 1),
        ]

    def compute_fingerprint(self) -> str:
        """Hash a sample of the glyphs, the same in any container.

        Face ids include this hash, so it must never change. Call it before `set_coordinates`.
        """
        digest = hashlib.sha256(str(self.face.num_glyphs).encode())
        if self.strike_ppem or not self._renderer:
            for glyph in filter(None, map(self.render_glyph, self._sample_indices)):
                digest.update(decode_shape(glyph.shape).tobytes())
        else:
            points, advances = self._load_points(self._sample_indices)
            for glyph_points, advance in zip(points, advances, strict=True):
                digest.update(glyph_points + b"%d" % advance)
        return digest.hexdigest()

    def compute_content_digest(self) -> bytes:
        """Hash every glyph and the character map, the same in any container, to 16 bytes.

        Call it before `set_coordinates`.
        """
        code_points = sorted(self.character_map)
        mapping = np.array([code_points, [*map(self.character_map.get, code_points)]], "<u4")
        digest = hashlib.sha256(mapping.T.tobytes())
        glyph_indices = range(self.face.num_glyphs)
        if self.strike_ppem:
            for index in glyph_indices:
                pixels = bitmap_glyphs.read_strike_pixels(self.face, index)
                digest.update(b"" if pixels is None else pixels.astype("<f2").tobytes())
        elif self.face.is_sfnt:
            has_long_offsets = any(self.tables["head"][_LOCA_FORMAT])
            digest.update(
                hash_glyf_table(self.tables["glyf"], self.tables["loca"], has_long_offsets)
            )
            digest.update(self.tables["CFF "] + self._read_advances())
        elif self._renderer:
            points, advances = self._load_points(glyph_indices)
            digest.update(b"".join(points))
            digest.update(np.array(advances, "<i4").tobytes())
        for tag in ("gvar", "CFF2", *_COLOUR_TABLES):
            digest.update(self.tables[tag])
        return digest.digest()[:16]

    def _read_advances(self) -> bytes:
        """Return the advances in the hmtx table, with the final run of equal ones cut to one."""
        hmtx, count = self.tables["hmtx"], int.from_bytes(self.tables["hhea"][_METRICS_COUNT])
        advances = np.frombuffer(hmtx, ">u2", min(2 * count, len(hmtx) // 2))[::2]
        last_change = np.flatnonzero(np.diff(advances)).max(initial=-1)
        return advances[: last_change + 2].tobytes()

    def _load_points(self, glyph_indices: Iterable[int]) -> tuple[list[bytes], list[int]]:
        """Return the unscaled points, as int32, and the advance of each glyph that loads."""
        handle, flags = self.face._FT_Face, freetype.FT_LOAD_NO_SCALE
        slot = handle.contents.glyph.contents
        outline, metrics, point_size = slot.outline, slot.metrics, 2 * _COORDINATE_DTYPE.itemsize
        chunks, advances = [], []
        for index in glyph_indices:
            if raw.FT_Load_Glyph(handle, index, flags) == 0:
                chunks.append(ctypes.string_at(outline.points, outline.n_points * point_size))
                advances.append(metrics.horiAdvance)
        # The width of FreeType's coordinates depends on the platform.
        points = io.BytesIO(np.frombuffer(b"".join(chunks), _COORDINATE_DTYPE).astype("<i4"))
        return [
            points.read(len(chunk) // _COORDINATE_DTYPE.itemsize * 4) for chunk in chunks
        ], advances
