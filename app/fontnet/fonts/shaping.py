"""Shaping text with a font file, and drawing the resulting glyphs as outlines."""

import threading
import unicodedata
from collections.abc import Hashable
from ctypes import byref
from typing import Any

import freetype
import uharfbuzz as hb

from fontnet.fonts.freetype_face import FontFace
from fontnet.fonts.kerning import read_kerning
from fontnet.fonts.outline_glyphs import EM_PIXELS, SUBPIXELS, UNHINTED
from fontnet.fonts.reader import open_font
from fontnet.glyphs.coverage import needs_glyph
from fontnet.glyphs.model import DEFAULT_SPACE_ADVANCE, FontFile
from fontnet.glyphs.outlines import UNITS_PER_EM, Outline, trace_outline
from fontnet.glyphs.paragraphs import Line, Run, ShapedGlyph, lay_out_text
from fontnet.glyphs.typesetting import MISSING_GLYPH_ADVANCE, SimpleShaper

_OUTLINE_SCALE = UNITS_PER_EM / (EM_PIXELS * SUBPIXELS)
# Fillers and the blank Braille pattern are letters or symbols that have no ink.
_BLANK_CHARS = "\u115f\u1160\u2800\u3164\uffa0\ufffc"


class ShapingFont:
    """One face of a font file, opened for typesetting. Thread-safe.

    TrueType and OpenType fonts are shaped by HarfBuzz. Other formats have only kerning.
    """

    def __init__(self, font_file: FontFile) -> None:
        self._font = font = open_font(font_file)
        self._lock = threading.RLock()
        self._outlines: dict[int, Outline | None] = {}
        self._shaper = _create_shaper(font) if font.shaper else None
        extents = font.face.height / font.face.units_per_EM if font.face.is_scalable else 0
        self.line_height = float(extents)
        """The distance between baselines that the font recommends, in ems, or 0."""

    def lay_out_lines(self, text: str, max_width: float | None) -> tuple[list[Line], str]:
        """Return the lines of `text`, and the characters of it that the font lacks."""
        with self._lock:
            if self._shaper:
                shaper = _HarfBuzzShaper(self._shaper, self._find_blank_glyphs(text))
                lines = lay_out_text(text, shaper, max_width)
                missing_chars = set(
                    self._font.coverage.find_missing("".join(shaper.missing_clusters))
                )
                missing_chars |= shaper.blank_chars
            else:
                simple = self._create_simple_shaper(text)
                lines = lay_out_text(text, simple, max_width)
                missing_chars = {c for c in text if needs_glyph(c) and c not in simple.advances}
        return lines, "".join(char for char in dict.fromkeys(text) if char in missing_chars)

    def get_outline(self, key: Hashable) -> Outline | None:
        """Return the outline of a glyph of `lay_out_lines`, or None if it has no ink."""
        with self._lock:
            index = self._font.get_glyph_index(key) if isinstance(key, str) else key
            return self._get_glyph_outline(index) if index and isinstance(index, int) else None

    def _get_glyph_outline(self, glyph_index: int) -> Outline | None:
        if glyph_index not in self._outlines:
            try:
                self._outlines[glyph_index] = _draw_outline(self._font, glyph_index)
            except freetype.FT_Exception:
                self._outlines[glyph_index] = None
        return self._outlines[glyph_index]

    def _find_blank_glyphs(self, text: str) -> dict[int, set[str]]:
        """Return the characters of `text` whose glyph is empty or a copy of .notdef, by glyph."""
        placeholders = None, None if self._font.strike_ppem else self._get_glyph_outline(0)
        blank_glyphs: dict[int, set[str]] = {}
        for char in set(text):
            index = self._font.character_map.get(ord(char))
            has_ink = unicodedata.category(char)[0] in "LNPS" and char not in _BLANK_CHARS
            if index and has_ink and self._get_glyph_outline(index) in placeholders:
                blank_glyphs.setdefault(index, set()).add(char)
        return blank_glyphs

    def _create_simple_shaper(self, text: str) -> SimpleShaper:
        font, blank_glyphs = self._font, self._find_blank_glyphs(text)
        advances = {
            char: font.get_advance(index)
            for char in set(text)
            if (index := font.get_glyph_index(char))
            and index not in blank_glyphs
            and unicodedata.category(char) not in ("Cc", "Cf")
        }
        space_advance = advances.get(" ", DEFAULT_SPACE_ADVANCE)
        return SimpleShaper(advances, read_kerning(font, "".join(advances)), space_advance)


class _HarfBuzzShaper:
    """Shapes one text, and records which of its characters have no glyph."""

    def __init__(self, font: hb.Font, blank_glyphs: dict[int, set[str]]) -> None:
        self._font, self._blank_glyphs = font, blank_glyphs
        self.missing_clusters: set[str] = set()
        self.blank_chars: set[str] = set()

    def shape_run(self, text: str, run: Run) -> list[ShapedGlyph]:
        buffer = hb.Buffer()
        buffer.add_codepoints([*map(ord, text)], run.start, run.stop - run.start)
        buffer.direction, buffer.script = "rtl" if run.level % 2 else "ltr", run.script
        hb.shape(self._font, buffer)
        infos, upem, glyphs = buffer.glyph_infos, self._font.face.upem, []
        starts = sorted({info.cluster for info in infos})
        cluster_stops = dict(zip(starts, [*starts[1:], run.stop], strict=False))
        for info, position in zip(infos, buffer.glyph_positions or (), strict=True):
            index, cluster = info.codepoint, info.cluster
            if index and index not in self._blank_glyphs:
                offsets = position.x_offset / upem, position.y_offset / upem
                glyphs.append(ShapedGlyph(index, cluster, position.x_advance / upem, *offsets))
                continue
            chars = text[cluster : cluster_stops[cluster]]
            if any(map(needs_glyph, chars)):
                self.missing_clusters.add(chars)
                self.blank_chars |= self._blank_glyphs.get(index, set())
                glyphs.append(ShapedGlyph(None, cluster, MISSING_GLYPH_ADVANCE))
            elif chars.isspace():
                glyphs.append(ShapedGlyph(0, cluster, DEFAULT_SPACE_ADVANCE))
        return glyphs


def _create_shaper(font: FontFace) -> hb.Font:
    """Return a HarfBuzz font that maps characters as `font` does, also from a legacy cmap."""
    shaper, functions, character_map = hb.Font(font.shaper), hb.FontFuncs(), font.character_map
    functions.set_nominal_glyph_func(lambda _, code_point, __: character_map.get(code_point, 0))
    shaper.funcs = functions
    return shaper


def _draw_outline(font: FontFace, glyph_index: int) -> Outline | None:
    """Return a glyph's own outline, or else the tracing of its bitmap or colour layers."""
    if font.face.is_scalable and not font.strike_ppem:
        font.face.load_glyph(glyph_index, UNHINTED)
        if outline := _decompose_outline(font.face.glyph.outline):
            return outline
    glyph = font.render_glyph(glyph_index)
    return trace_outline(glyph) if glyph else None


def _decompose_outline(outline: freetype.Outline) -> Outline | None:
    bounds = freetype.FT_BBox()
    freetype.FT_Outline_Get_BBox(byref(outline._FT_Outline), byref(bounds))
    if bounds.xMax <= bounds.xMin or bounds.yMax <= bounds.yMin:
        return None
    commands: list[str] = []

    def create_callback(command: str) -> Any:
        def append_command(*arguments: Any) -> None:
            points = (
                f"{round(point.x * _OUTLINE_SCALE)} {round(-point.y * _OUTLINE_SCALE)}"
                for point in arguments[:-1]
            )
            commands.append(command + " ".join(points))

        return append_command

    outline.decompose(None, *map(create_callback, ("ZM", "L", "Q", "C")))
    left, top, right, bottom = (
        value * _OUTLINE_SCALE for value in (bounds.xMin, -bounds.yMax, bounds.xMax, -bounds.yMin)
    )
    return Outline("".join(commands).removeprefix("Z") + "Z", (left, top, right, bottom))
