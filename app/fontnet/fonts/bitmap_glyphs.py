"""Rendering glyphs that have no plain outline: bitmap strikes, embedded images and colour layers.

The ink of a colour glyph is whatever it covers, in any colour.
"""

import ctypes
import io

import cv2
import freetype
import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray
from PIL import Image

from fontnet.fonts.outline_glyphs import SUBPIXELS, Box
from fontnet.glyphs.codec import encode_shape
from fontnet.glyphs.model import (
    SIZE,
    Glyph,
    Metrics,
    centre_ink,
    compute_fitted_size,
    find_ink_slices,
)

_PAINT_OVERSAMPLING = 4
_BITS_PER_PIXEL = {
    freetype.FT_PIXEL_MODE_MONO: 1,
    freetype.FT_PIXEL_MODE_GRAY2: 2,
    freetype.FT_PIXEL_MODE_GRAY4: 4,
    freetype.FT_PIXEL_MODE_GRAY: 8,
}


def select_largest_strike(face: freetype.Face) -> int:
    """Select the largest bitmap strike of `face` and return its pixels per em."""
    sizes = [strike.y_ppem // SUBPIXELS or strike.height for strike in face.available_sizes]
    face.select_size(int(np.argmax(sizes)))
    return int(max(sizes))


def read_strike_pixels(face: freetype.Face, glyph_index: int) -> NDArray[np.float64] | None:
    """Load a glyph of the selected strike and return its coverage from 0 to 1, if it has any."""
    try:
        face.load_glyph(glyph_index, freetype.FT_LOAD_DEFAULT)
    except freetype.FT_Exception:
        return None  # A strike need not hold every glyph.
    image = face.glyph.bitmap._FT_Bitmap
    if not (image.rows and image.width and (depth := _BITS_PER_PIXEL.get(image.pixel_mode))):
        return None
    packed = np.frombuffer(ctypes.string_at(image.buffer, image.rows * image.pitch), np.uint8)
    bits = np.unpackbits(packed).reshape(image.rows, -1, depth)[:, : image.width]
    return np.asarray(bits @ 2 ** np.arange(depth)[::-1] / (2**depth - 1), np.float64)


def render_strike_glyph(face: freetype.Face, glyph_index: int, ppem: int) -> Glyph | None:
    """Render a glyph of the selected strike, of `ppem` pixels per em, with square pixels."""
    if (coverage := read_strike_pixels(face, glyph_index)) is None:
        return None
    slot, (height, width) = face.glyph, coverage.shape
    left, top = slot.bitmap_left, slot.bitmap_top
    box = left / ppem, (top - height) / ppem, (left + width) / ppem, top / ppem
    return _normalize_coverage(coverage, box, slot.advance.x / SUBPIXELS / ppem)


def render_colour_glyph(font: hb.Font, glyph_index: int) -> Glyph | None:
    """Render a glyph from COLR layers or paints, or from an sbix or CBDT image."""
    face, extents = font.face, font.get_glyph_extents(glyph_index)
    if not (extents and extents.width and extents.height):
        return None
    left, top, width, height = extents.x_bearing, extents.y_bearing, extents.width, -extents.height
    if png := font.get_glyph_color_png(glyph_index).data:
        image = Image.open(io.BytesIO(png), formats=["PNG"]).convert("LA")
        grey, coverage = np.moveaxis(np.asarray(image) / 255, 2, 0)
        if coverage.min() == 1 and grey.max() >= 0.5:
            coverage = 1 - grey
    elif face.glyph_has_color_paint(glyph_index) or face.get_glyph_color_layers(glyph_index):
        columns, rows = (_PAINT_OVERSAMPLING * size for size in compute_fitted_size(width, height))
        painter, scale_x, scale_y = hb.RasterPaint(), columns / width, rows / height
        painter.transform = scale_x, 0, 0, scale_y, -left * scale_x, (height - top) * scale_y
        painter.extents = hb.RasterExtents(0, 0, columns, rows, 4 * columns)
        painter.paint_glyph(font, glyph_index)
        pixels = np.frombuffer(painter.render().buffer, np.uint8).reshape(rows, columns, 4)
        alpha = pixels[::-1, :, 3]
        coverage = alpha / max(1, int(alpha.max()))
    else:
        return None
    upem = face.upem
    box = left / upem, (top - height) / upem, (left + width) / upem, top / upem
    return _normalize_coverage(coverage, box, font.get_glyph_h_advance(glyph_index) / upem)


def _normalize_coverage(coverage: NDArray[np.floating], box: Box, advance: float) -> Glyph | None:
    """Crop, scale and centre `coverage`, whose full extent is `box` in ems."""
    if not (coverage >= 0.5).any():
        return None
    rows, columns = find_ink_slices(coverage >= 0.5)
    x_edges = np.linspace(box[0], box[2], coverage.shape[1] + 1).tolist()
    y_edges = np.linspace(box[3], box[1], coverage.shape[0] + 1).tolist()
    left, right = x_edges[columns.start], x_edges[columns.stop]
    metrics = Metrics(left, y_edges[rows.stop], right, y_edges[rows.start], advance)
    cropped = coverage[rows, columns].astype(np.float32)
    # Enlarging by area keeps a pixel font's squares; grey edges indicate a smooth outline.
    is_smooth = max(cropped.shape) < SIZE and not np.isin(cropped, (0, 1)).all()
    resized = cv2.resize(
        cropped,
        compute_fitted_size(cropped.shape[1], cropped.shape[0]),
        interpolation=cv2.INTER_LINEAR if is_smooth else cv2.INTER_AREA,
    )
    ink = resized >= 0.5
    return Glyph(encode_shape(centre_ink(ink)), metrics) if ink.any() else None
