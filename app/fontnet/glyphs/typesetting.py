"""Typesetting with one glyph for each character, by the face's advances and kerning."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

lazy from fontTools.unicodedata import mirrored

from fontnet.glyphs.coverage import needs_glyph
from fontnet.glyphs.model import Glyph, Kerning
from fontnet.glyphs.paragraphs import Run, ShapedGlyph

MISSING_GLYPH_ADVANCE = 0.6
"""The advance, in ems, of the box that is drawn for a character without a glyph."""
_SPACE_ADVANCES = {"\u2002": 0.5, "\u2003": 1.0, "\u2009": 0.2, "\u202f": 0.2, "\u3000": 1.0}


class GlyphBox(NamedTuple):
    """A glyph's bounding box, in ems from the start of the line's baseline, y upwards."""

    char: str
    left: float
    bottom: float
    right: float
    top: float


@dataclass(frozen=True)
class SimpleShaper:
    """A shaper with no ligatures, joining or mark positioning. Glyph keys are characters."""

    advances: Mapping[str, float]
    """In ems, for each character that has a glyph."""
    kerning: Kerning
    space_advance: float
    missing_advance: float = MISSING_GLYPH_ADVANCE

    def shape_run(self, text: str, run: Run) -> list[ShapedGlyph]:
        """Return the glyphs of one run of `text`, from left to right."""
        is_rtl, glyphs = run.level % 2 == 1, []
        for index in range(run.start, run.stop):
            char = text[index]
            if is_rtl and (mirror := mirrored(ord(char))) and chr(mirror) in self.advances:
                char = chr(mirror)
            advance = self._get_advance(char)
            if not is_rtl and index + 1 < len(text):
                advance += self.kerning.get_adjustment(char, text[index + 1])
            is_missing = char not in self.advances and needs_glyph(char)
            glyphs.append(ShapedGlyph(None if is_missing else char, index, advance))
        return glyphs[::-1] if is_rtl else glyphs

    def _get_advance(self, char: str) -> float:
        if char in self.advances:
            return self.advances[char]
        if unicodedata.category(char) == "Zs":
            return _SPACE_ADVANCES.get(char, self.space_advance)
        return self.missing_advance if needs_glyph(char) else 0.0


def typeset_line(
    text: str, glyphs: Mapping[str, Glyph], kerning: Kerning, space_advance: float
) -> list[GlyphBox]:
    """Set `text` from left to right, and return a box for each character that is in `glyphs`.

    A missing character advances like a space.
    """
    advances = {char: glyph.metrics.advance for char, glyph in glyphs.items()}
    shaper = SimpleShaper(advances, kerning, space_advance, missing_advance=space_advance)
    boxes, x = [], 0.0
    for char, shaped in zip(
        text, shaper.shape_run(text, Run(0, len(text), 0, "Latn")), strict=True
    ):
        if char in glyphs:
            left, bottom, right, top, _ = glyphs[char].metrics
            boxes.append(GlyphBox(char, x + left, bottom, x + right, top))
        x += shaped.advance
    return boxes
