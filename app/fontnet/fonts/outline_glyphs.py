"""Rendering the outlines of a FreeType face as normalized glyphs.

FreeType is called directly, because freetype-py's wrappers cost as much as the rendering.
"""

from ctypes import byref, c_void_p

import freetype
import numpy as np
from freetype import raw
from numpy.typing import NDArray

from fontnet.glyphs.codec import CANVAS_STRIDE, Canvas
from fontnet.glyphs.model import SIZE, Glyph, Metrics, compute_centring_offset, compute_fitted_size

EM_PIXELS = 2048
"""Outlines are loaded this large so that FreeType's rounding to 1/64 pixel is negligible."""
UNHINTED = freetype.FT_LOAD_NO_HINTING | freetype.FT_LOAD_NO_BITMAP
SUBPIXELS = 64
FIXED_ONE = 65536
"""1.0 in FreeType's 16.16 fixed point."""
_EM_UNITS = EM_PIXELS * SUBPIXELS
_EMPTY_ROW_PAIR, _EMPTY_COLUMN = bytes(2 * CANVAS_STRIDE), bytes(SIZE + 2)

type Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""


class OutlineRenderer:
    """Renders the glyphs of one scalable face, reusing one canvas. Not thread-safe."""

    def __init__(self, face: freetype.Face) -> None:
        face.set_char_size(_EM_UNITS)
        self._face = face
        self._handle, self._library = face._FT_Face, freetype.get_handle()
        self._slot = self._handle.contents.glyph.contents
        self._canvas = Canvas()
        self._canvas_address = np.frombuffer(self._canvas.buffer, np.uint8).ctypes.data
        # Creating ctypes objects for each glyph would cost a tenth of its rendering.
        self._bounds, self._matrix = raw.FT_BBox(), raw.FT_Matrix()
        self._target = raw.FT_Bitmap(0, 0, CANVAS_STRIDE, None, 256, freetype.FT_PIXEL_MODE_GRAY)
        self._target_address = c_void_p.from_buffer(self._target, raw.FT_Bitmap.buffer.offset)
        self._outline = byref(self._slot.outline)

    def render_glyph(self, glyph_index: int) -> Glyph | None:
        """Return the glyph at `glyph_index`, or None if it has no ink."""
        self._load_outline(glyph_index)
        bounds = self._bounds
        raw.FT_Outline_Get_BBox(self._outline, byref(bounds))
        box: Box = (bounds.xMin, bounds.yMin, bounds.xMax, bounds.yMax)
        if box[2] <= box[0] or box[3] <= box[1]:
            return None
        x, y, width, height = self._rasterize_outline(box)
        if self._has_empty_margin(x, y, width, height):
            coverage = self._canvas.pixels[y : y + height, x : x + width]
            if coverage.any():
                box = _shrink_to_ink(box, coverage)
                self._load_outline(glyph_index)
                self._rasterize_outline(box)
        if not (shape := self._canvas.encode_shape()):
            return None
        left, bottom, right, top = box
        advance = self._slot.linearHoriAdvance / FIXED_ONE / EM_PIXELS
        metrics = left / _EM_UNITS, bottom / _EM_UNITS, right / _EM_UNITS, top / _EM_UNITS, advance
        return Glyph(shape, Metrics._make(metrics))

    def _load_outline(self, glyph_index: int) -> None:
        if error := raw.FT_Load_Glyph(self._handle, glyph_index, UNHINTED):
            raise freetype.FT_Exception(error)

    def _rasterize_outline(self, box: Box) -> tuple[int, int, int, int]:
        """Fit `box` to the centre of the canvas, transforming the loaded outline in place.

        Returns the x, y, width and height of the pixels that `box` covers.
        """
        left, bottom, right, top = box
        width, height = compute_fitted_size(right - left, top - bottom)
        raw.FT_Outline_Translate(
            self._outline, raw.FT_Pos(-round(left)), raw.FT_Pos(-round(bottom))
        )
        scale_x, scale_y = width * SUBPIXELS / (right - left), height * SUBPIXELS / (top - bottom)
        matrix, target = self._matrix, self._target
        matrix.xx, matrix.yy = round(scale_x * FIXED_ONE), round(scale_y * FIXED_ONE)
        raw.FT_Outline_Transform(self._outline, byref(matrix))
        self._canvas.clear_pixels()
        x, y = compute_centring_offset(width), compute_centring_offset(height)
        target.rows, target.width = height, width
        self._target_address.value = self._canvas_address + self._canvas.get_offset(x, y)
        if error := raw.FT_Outline_Get_Bitmap(self._library, self._outline, byref(target)):
            raise freetype.FT_Exception(error)
        return x, y, width, height

    def _has_empty_margin(self, x: int, y: int, width: int, height: int) -> bool:
        """Return whether two lines on any side are empty. A sharp tip can leave one empty.

        Comparing bytes takes a tenth of the time of NumPy's reductions on so few pixels.
        """
        buffer, top = self._canvas.buffer, self._canvas.get_offset(0, y)
        bottom = top + (height - 2) * CANVAS_STRIDE
        left = top % CANVAS_STRIDE + x
        right = left + width - 1
        return (
            buffer.startswith(_EMPTY_ROW_PAIR, top)
            or buffer.startswith(_EMPTY_ROW_PAIR, bottom)
            or buffer[left::CANVAS_STRIDE] == _EMPTY_COLUMN == buffer[left + 1 :: CANVAS_STRIDE]
            or buffer[right::CANVAS_STRIDE] == _EMPTY_COLUMN == buffer[right - 1 :: CANVAS_STRIDE]
        )


def _shrink_to_ink(box: Box, coverage: NDArray[np.uint8]) -> Box:
    """Shrink `box` where isolated points, which fonts use as anchors, extend it past the ink."""
    left, bottom, right, top = box
    height, width = coverage.shape
    rows, columns = np.flatnonzero(coverage.any(axis=1)), np.flatnonzero(coverage.any(axis=0))
    margins = (columns[0], height - 1 - rows[-1], width - 1 - columns[-1], rows[0])
    left_margin, bottom_margin, right_margin, top_margin = (
        int(margin) if margin > 1 else 0 for margin in margins
    )
    pixel_width, pixel_height = (right - left) / width, (top - bottom) / height
    return (
        left + left_margin * pixel_width,
        bottom + bottom_margin * pixel_height,
        right - right_margin * pixel_width,
        top - top_margin * pixel_height,
    )
