"""Writing blended glyphs as an installable TrueType font."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

from fontnet.fonts.licences import combine_fs_types
from fontnet.glyphs.interpolation import Blend
from fontnet.glyphs.model import Face, Kerning, compute_bitmap_to_em, compute_face_id
from fontnet.glyphs.vectorize import draw_contours

_UPEM = 2048
_MAX_NOTICE_LENGTH = 6000
"""A name table holds 64 KB in all."""
_MAX_DESCRIPTION_LENGTH = 2000
_MAX_POSTSCRIPT_STEM_LENGTH = 40
_FS_SELECTION_REGULAR = 0x40
# Vertical metrics in ems. The heights apply when the letters to measure are missing.
_MIN_ASCENT, _MAX_DESCENT = 0.9, -0.25
_DEFAULT_X_HEIGHT, _DEFAULT_CAP_HEIGHT = 0.5, 0.7
_UNDERLINE_POSITION = -0.1
_LINE_THICKNESS_PER_WEIGHT = 0.05 / 400
_SCRIPT_SIZE, _SUBSCRIPT_OFFSET, _SUPERSCRIPT_OFFSET = 0.65, 0.14, 0.45


def write_font(
    name: str,
    blends: Mapping[str, Blend],
    kerning: Kerning,
    space_advance: float,
    parents: Sequence[Face],
    *,
    weight: float = 400,
    omitted_chars: str = "",
) -> bytes:
    """Return a TrueType font of `blends`, whose notices carry the terms of both `parents`.

    `space_advance` is in ems. `weight`, on CSS's scale, sets the thickness of the underline.
    `omitted_chars` are listed in the font's description.
    """
    glyph_names = {char: f"u{ord(char):04X}" for char in " " + "".join(blends)}
    glyphs = {".notdef": _draw_notdef(), glyph_names[" "]: TTGlyphPen(None).glyph()}
    advances = {".notdef": _UPEM // 2, glyph_names[" "]: max(0, _to_units(space_advance))}
    for char, blend in blends.items():
        pen = TTGlyphPen(None)
        to_font_units = (_UPEM * compute_bitmap_to_em(blend.metrics)).T.ravel().tolist()
        draw_contours(blend.contours, TransformPen(pen, to_font_units))
        glyphs[glyph_names[char]] = pen.glyph(dropImpliedOnCurves=True)
        advances[glyph_names[char]] = max(0, _to_units(blend.metrics.advance))

    builder = FontBuilder(_UPEM, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    no_break_space = {0xA0: glyph_names[" "]}
    builder.setupCharacterMap(no_break_space | {ord(c): name for c, name in glyph_names.items()})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(
        {glyph: (advance, getattr(glyphs[glyph], "xMin", 0)) for glyph, advance in advances.items()}
    )
    builder.setupNameTable(_compose_names(name, parents, omitted_chars), mac=False)
    _set_font_metrics(builder, blends, weight, combine_fs_types(face.fs_type for face in parents))
    _add_kerning(builder, kerning, glyph_names)
    output = io.BytesIO()
    builder.save(output)
    return output.getvalue()


def _to_units(ems: float) -> int:
    return round(ems * _UPEM)


def _draw_notdef() -> Any:
    """Return a hollow box, so that a missing character is visible."""
    pen = TTGlyphPen(None)
    for left, bottom, right, top in ((0.05, 0, 0.45, 0.7), (0.4, 0.05, 0.1, 0.65)):
        first, *corners = (
            (_to_units(x), _to_units(y))
            for x, y in ((left, bottom), (left, top), (right, top), (right, bottom))
        )
        pen.moveTo(first)
        for corner in corners:
            pen.lineTo(corner)
        pen.closePath()
    return pen.glyph()


def _set_font_metrics(
    builder: FontBuilder, blends: Mapping[str, Blend], weight: float, fs_type: int
) -> None:
    def measure_height(letters: str, default: float) -> int:
        tops = (blends[char].metrics.top for char in letters if char in blends)
        return _to_units(next(tops, default))

    ascent = _to_units(max(_MIN_ASCENT, *(blend.metrics.top for blend in blends.values())))
    descent = _to_units(min(_MAX_DESCENT, *(blend.metrics.bottom for blend in blends.values())))
    x_height = measure_height("xzvw", _DEFAULT_X_HEIGHT)
    thickness = _to_units(weight * _LINE_THICKNESS_PER_WEIGHT)
    builder.setupHorizontalHeader(ascent=ascent, descent=descent)
    builder.setupOS2(
        version=4,
        fsType=fs_type,
        fsSelection=_FS_SELECTION_REGULAR,
        ulCodePageRange1=1,
        sTypoAscender=ascent,
        sTypoDescender=descent,
        usWinAscent=ascent,
        usWinDescent=-descent,
        sxHeight=x_height,
        sCapHeight=measure_height("HIET", _DEFAULT_CAP_HEIGHT),
        yStrikeoutSize=thickness,
        yStrikeoutPosition=(x_height + thickness) // 2,
        ySubscriptXSize=_to_units(_SCRIPT_SIZE),
        ySubscriptYSize=_to_units(_SCRIPT_SIZE),
        ySubscriptYOffset=_to_units(_SUBSCRIPT_OFFSET),
        ySuperscriptXSize=_to_units(_SCRIPT_SIZE),
        ySuperscriptYSize=_to_units(_SCRIPT_SIZE),
        ySuperscriptYOffset=_to_units(_SUPERSCRIPT_OFFSET),
    )
    builder.setupPost(
        underlinePosition=_to_units(_UNDERLINE_POSITION), underlineThickness=thickness
    )


def _add_kerning(builder: FontBuilder, kerning: Kerning, glyph_names: Mapping[str, str]) -> None:
    units = np.round(kerning.ems * _UPEM).astype(int)
    rules = [
        f"pos {glyph_names[first]} {glyph_names[second]} {units[row, column]};"
        for row, column in np.argwhere(units).tolist()
        if (first := kerning.chars[row]) in glyph_names
        and (second := kerning.chars[column]) in glyph_names
    ]
    if rules:
        systems = "languagesystem DFLT dflt; languagesystem latn dflt;"
        builder.addOpenTypeFeatures(f"{systems} feature kern {{ {' '.join(rules)} }} kern;")


def _make_postscript_stem(name: str) -> str:
    """Return an ASCII name that differs whenever `name` differs in more than its spaces."""
    stem = re.sub(r"[^A-Za-z0-9]", "", name)[:_MAX_POSTSCRIPT_STEM_LENGTH]
    if stem == name.replace(" ", ""):
        return stem
    return f"{stem or 'Blend'}{compute_face_id(name):X}"


def _compose_names(name: str, parents: Sequence[Face], omitted_chars: str) -> dict[str, str]:
    stem = _make_postscript_stem(name)
    credits = [f"{face.name}: {face.credit or 'no credit recorded'}" for face in parents]
    licences = [
        f"{face.name}: {face.licence or 'no licence recorded'}. {face.url} {face.terms}".strip()
        for face in parents
    ]
    description = f"Blended by fontnet from {parents[0].name} and {parents[1].name}."
    if omitted_chars:
        description += (
            f" It omits {len(omitted_chars):,} of their characters, and has no ligatures or"
            f" alternates. Omitted: {omitted_chars}"
        )
    return {
        "familyName": name,
        "styleName": "Regular",
        "fullName": name,
        "psName": f"{stem}-Regular",
        "uniqueFontIdentifier": f"{stem}-{compute_face_id(name, *(face.id for face in parents))}",
        "version": "Version 1.000",
        "copyright": "\n\n".join(credit[:_MAX_NOTICE_LENGTH] for credit in credits),
        "description": description[:_MAX_DESCRIPTION_LENGTH],
        "licenseDescription": "A derived work, subject to the terms of both of its parents.\n\n"
        + "\n\n".join(licence[:_MAX_NOTICE_LENGTH] for licence in licences),
    }
