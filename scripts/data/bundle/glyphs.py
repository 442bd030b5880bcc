"""Reading the bundled characters of a face, in the compact form in which they are stored."""

import string
from dataclasses import replace

import cv2
import numpy as np

from fontnet.fonts.freetype_face import FontFace
from fontnet.fonts.reader import read_font
from fontnet.glyphs.codec import encode_shape
from fontnet.glyphs.composites import compress_composite, get_base_char, is_composite
from fontnet.glyphs.coverage import Coverage, needs_glyph
from fontnet.glyphs.model import (
    LETTERS_AND_DIGITS,
    SIZE,
    Glyph,
    ParsedFace,
    centre_ink,
    find_ink_slices,
)
from fontnet.glyphs.outlines import MAX_PIXEL_SIZE
from fontnet.recognition.legibility import LegibilityFilter
from scripts.data.bundle.candidates import Candidate
from scripts.data.bundle.packages import FONTSOURCE_SCOPE

_LATIN_1_LETTERS = "".join(filter(str.isalpha, map(chr, range(0xA0, 0x100))))
# The dotless i is the base of the accented ones.
_OTHER_CHARS = "ŒœŸ\u0131\u2018\u2019“”«»¡¿\u2013—…€£"
BUNDLED_CHARS = "".join(
    sorted(
        string.ascii_letters + string.digits + string.punctuation + _LATIN_1_LETTERS + _OTHER_CHARS
    )
)
_EXACT_CHARS = LETTERS_AND_DIGITS + "\u0131"
_PIXEL_SIZES = (MAX_PIXEL_SIZE, 4, 2)
"""Each divides SIZE. All but the last need to leave _MIN_PIXELS_PER_EM."""
_MIN_PIXELS_PER_EM = 160
_MIN_OVERLAP = 0.8
_KERNING_STEPS_PER_EM = 256


def read_bundled_glyphs(candidate: Candidate) -> ParsedFace:
    """Return the candidate with its glyphs, kerning and exclusions, under its original names."""
    metrics_path = candidate.path.with_suffix(".afm")
    metrics_data = metrics_path.read_bytes() if metrics_path.exists() else b""
    faces = read_font(
        candidate.path.read_bytes(), BUNDLED_CHARS, "", metrics_data=metrics_data, on_error=print
    )
    parsed = next(parsed for parsed in faces if parsed.coordinates == candidate.coordinates)
    parsed.exclusion_reasons = _find_exclusions(parsed)
    parsed.face = replace(parsed.face, coverage=_measure_coverage(candidate, parsed))
    for char, glyph in parsed.glyphs.items():
        if base := parsed.glyphs.get(get_base_char(char)):
            parsed.glyphs[char] = compress_composite(glyph, base)
    return parsed


def _find_exclusions(parsed: ParsedFace) -> dict[str, str]:
    """Apply the legibility filter, and extend it to the characters that it does not test.

    Where most letters of a face are symbols, so are its punctuation and accented letters.
    """
    reasons = LegibilityFilter()(parsed.glyphs)
    letters = [char for char in string.ascii_letters if char in parsed.glyphs]
    if 2 * sum(char in reasons for char in letters) > len(letters):
        untested = (c for c in parsed.glyphs if not (c.isascii() and c.isalnum()))
        reasons |= dict.fromkeys(untested, "most of its letters are illegible")
    return reasons


def _measure_coverage(candidate: Candidate, parsed: ParsedFace) -> Coverage:
    """Return the whole font's characters, less the bundled ones that it maps to blank glyphs."""
    chars = set(parsed.face.coverage or ())
    chars -= {char for char in BUNDLED_CHARS if needs_glyph(char) and char not in parsed.glyphs}
    if candidate.package.name.startswith(FONTSOURCE_SCOPE):
        # Fontsource splits each font into a file for each script.
        prefix, suffix = candidate.path.name.split("-latin-")
        for path in candidate.path.parent.glob(f"{prefix}-*-{suffix}"):
            chars.update(FontFace(path.read_bytes()).coverage)
    return Coverage.from_code_points(map(ord, chars))


def compact_face(parsed: ParsedFace) -> ParsedFace:
    """Reduce the precision of what the map and identification depend on least.

    ASCII letters and digits, and the bases of composites, keep their full resolution. A face with
    no legible Latin letter keeps nothing else.
    """
    legible_chars = parsed.glyphs.keys() - parsed.exclusion_reasons.keys()
    has_letters = not legible_chars.isdisjoint(string.ascii_letters)
    glyphs = {
        char: glyph if char in _EXACT_CHARS or is_composite(glyph) else _coarsen_glyph(glyph)
        for char, glyph in parsed.glyphs.items()
        if has_letters or char in LETTERS_AND_DIGITS
    }
    reasons = {char: reason for char, reason in parsed.exclusion_reasons.items() if char in glyphs}
    ems = np.round(parsed.kerning.ems * _KERNING_STEPS_PER_EM) / _KERNING_STEPS_PER_EM
    return replace(
        parsed, glyphs=glyphs, kerning=parsed.kerning._replace(ems=ems), exclusion_reasons=reasons
    )


def _coarsen_glyph(glyph: Glyph) -> Glyph:
    """Return `glyph` with the largest pixels that suit its size and preserve its hairlines."""
    bitmap = np.asarray(glyph)
    ink = bitmap[find_ink_slices(bitmap)].astype(np.float32)
    left, bottom, right, top, _ = glyph.metrics
    pixels_per_em = SIZE / max(right - left, top - bottom)
    for pixel_size in _PIXEL_SIZES:
        if pixel_size > _PIXEL_SIZES[-1] and pixels_per_em / pixel_size < _MIN_PIXELS_PER_EM:
            continue
        height, width = (max(1, round(length / pixel_size)) for length in ink.shape)
        coverage = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)
        # Half-covered pixels are common, so they are rounded the way that preserves the area.
        small = min(
            (coverage > 0.49, coverage > 0.51), key=lambda mask: abs(mask.mean() - ink.mean())
        )
        coarse = centre_ink(small.repeat(pixel_size, axis=0).repeat(pixel_size, axis=1))
        if (coarse & bitmap).sum() >= _MIN_OVERLAP * (coarse | bitmap).sum():
            return glyph._replace(shape=encode_shape(coarse))
    return glyph
