"""Storing an accented letter as its accent plus a reference to the unaccented letter.

A composite's shape is MARKER, then the x, y, width and height of the base letter's ink in the
accented letter's bitmap, then the shape code of the remaining ink. No ordinary shape code starts
with MARKER. The bundled collection uses composites, which take about a third of the space, and
the store expands them when it reads them.
"""

import unicodedata

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from fontnet.glyphs.model import SIZE, Bitmap, Glyph, compute_ink_boxes
lazy from fontnet.glyphs.codec import decode_shape, encode_shape

MARKER = b"\xff"
_HEADER_SIZE = 5
_DOTLESS_I = "\u0131"
_TOLERANCE_PIXELS = 1
"""How far the edges of an expanded composite may be from those of the original."""
_SHIFTS = (0, -1, 1)

type _Box = tuple[int, int, int, int]


def get_base_char(char: str) -> str:
    """Return the letter that `char` adds an accent to, or "" if it has no accent."""
    parts = unicodedata.normalize("NFD", char)
    return parts[0].replace("i", _DOTLESS_I) if len(parts) > 1 else ""


def is_composite(glyph: Glyph) -> bool:
    return glyph.shape[:1] == MARKER


def expand_composite(glyph: Glyph, base: Glyph) -> Glyph:
    """Return the ordinary glyph for the composite `glyph`, given the glyph of its base letter."""
    x, y, width, height = glyph.shape[1:_HEADER_SIZE]
    bitmap = decode_shape(glyph.shape[_HEADER_SIZE:])
    bitmap[y : y + height, x : x + width] |= _resize_ink(base, width, height)
    return Glyph(encode_shape(bitmap), glyph.metrics)


def compress_composite(glyph: Glyph, base: Glyph) -> Glyph:
    """Return `glyph` as a composite of `base`, or unchanged if it does not contain that glyph."""
    bitmap = decode_shape(glyph.shape)
    x, y, width, height = _locate_base(glyph, base)
    if not (0 < width <= SIZE and 0 < height <= SIZE):
        return glyph
    ink = _resize_ink(base, width, height)
    corners = {
        (min(max(x + dx, 0), SIZE - width), min(max(y + dy, 0), SIZE - height))
        for dx in _SHIFTS
        for dy in _SHIFTS
    }
    x, y = min(
        sorted(corners),
        key=lambda c: np.count_nonzero(ink != bitmap[c[1] : c[1] + height, c[0] : c[0] + width]),
    )
    base_bitmap = np.zeros_like(bitmap)
    base_bitmap[y : y + height, x : x + width] = ink
    if (base_bitmap & ~_dilate_bitmap(bitmap)).any():
        return glyph
    # The accent is the ink far from the base, regrown to join it where the two touch.
    accent = _dilate_bitmap(bitmap & ~_dilate_bitmap(base_bitmap)) & bitmap
    shape = MARKER + bytes((x, y, width, height)) + encode_shape(accent)
    return Glyph(shape, glyph.metrics) if len(shape) < len(glyph.shape) else glyph


def _locate_base(glyph: Glyph, base: Glyph) -> _Box:
    """Return the box that `base` would occupy in the bitmap of `glyph`, centred on its advance."""
    (offset_x, offset_y), (ink_width, ink_height) = compute_ink_boxes(glyph.metrics)
    outer, inner = glyph.metrics, base.metrics
    scale_x = ink_width / (outer.right - outer.left)
    scale_y = ink_height / (outer.top - outer.bottom)
    left = inner.left + (outer.advance - inner.advance) / 2
    return (
        round(offset_x + (left - outer.left) * scale_x),
        round(offset_y + (outer.top - inner.top) * scale_y),
        round((inner.right - inner.left) * scale_x),
        round((inner.top - inner.bottom) * scale_y),
    )


def _resize_ink(glyph: Glyph, width: int, height: int) -> NDArray[np.bool_]:
    offsets, sizes = compute_ink_boxes(glyph.metrics)
    (x, y), (ink_width, ink_height) = offsets.astype(int), sizes.astype(int)
    ink = decode_shape(glyph.shape)[y : y + ink_height, x : x + ink_width]
    resized = cv2.resize(ink * np.uint8(255), (width, height), interpolation=cv2.INTER_LINEAR)
    return np.asarray(resized >= 128)


def _dilate_bitmap(bitmap: Bitmap) -> Bitmap:
    footprint = np.ones((2 * _TOLERANCE_PIXELS + 1,) * 2, np.uint8)
    return np.asarray(cv2.dilate(bitmap.view(np.uint8), footprint), np.uint8).view(np.bool_)
