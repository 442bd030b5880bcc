"""The shape code: a bitmap as the outlines of its pixels, in some 600 bytes and with no loss.

An outline runs along pixel edges, clockwise around ink. It is written as the x and y of its first
corner, then the lengths of its sides, horizontal and vertical in turn, then END. Sides run right
and down until a REVERSE before a length reverses that axis. A pixel is ink when an odd number
of outlines enclose it. Equal bitmaps have equal codes.

Collections store this code and the page draws it (static/lib/glyph_codec.js), so it must never
change.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel
from fontnet.glyphs.model import SIZE, Bitmap
from fontnet.glyphs.polygons import END, REVERSE, pack_shapes

_BATCH_SIZE = 256
_MAX_CODE_LENGTH = 11 * SIZE * SIZE // 2
_WORD_PIXELS = 8
"""A canvas's pixels in a uint64. It has one empty word on each side."""
_HALF_COVERAGE = 0x80
_HIGH_BITS = np.uint64(0x8080808080808080)
CANVAS_STRIDE = SIZE + 2 * _WORD_PIXELS
_ROW_WORDS = SIZE // 64 + 1
"""uint64 words in a bit-packed row."""


class Canvas:
    """A SIZE × SIZE grey image that is encoded without copying. Ink is 128 or more."""

    def __init__(self) -> None:
        self.buffer = bytearray((SIZE + 2) * CANVAS_STRIDE)
        """Rows of CANVAS_STRIDE bytes, with a border that must stay zero."""
        self._bytes = np.frombuffer(self.buffer, np.uint8)
        self.pixels = self._bytes.reshape(-1, CANVAS_STRIDE)[1:-1, _WORD_PIXELS:-_WORD_PIXELS]
        self._code = np.empty(_MAX_CODE_LENGTH, np.uint8)
        self._arguments = self._bytes, self._bytes.view(np.uint64), self._code

    def clear_pixels(self) -> None:
        self._bytes.fill(0)

    def get_offset(self, x: int, y: int) -> int:
        """Return the index in `buffer` of `pixels[y, x]`."""
        return (y + 1) * CANVAS_STRIDE + _WORD_PIXELS + x

    def encode_shape(self) -> bytes:
        return self._code[: _trace_outlines(*self._arguments)].tobytes()


def encode_shape(bitmap: Bitmap) -> bytes:
    """Return the shape code of a SIZE × SIZE bitmap."""
    canvas = Canvas()
    canvas.pixels[:] = np.asarray(bitmap, np.bool_).view(np.uint8) * np.uint8(255)
    return canvas.encode_shape()


def decode_shapes(shapes: Sequence[bytes]) -> NDArray[np.bool_]:
    """Return the bitmaps of `shapes` as an N × SIZE × SIZE array."""
    code, starts = pack_shapes(shapes)
    rows = _fill_outlines(code, starts[1:])
    packed = np.ascontiguousarray(rows.view(np.uint8)[:, :SIZE, : SIZE // 8])
    return np.unpackbits(packed, bitorder="little").view(np.bool_).reshape(-1, SIZE, SIZE)


def decode_shape(shape: bytes) -> Bitmap:
    """Return the bitmap of one shape code."""
    bitmap: Bitmap = decode_shapes([shape])[0]
    return bitmap


def decode_in_batches(shapes: Sequence[bytes]) -> Iterator[NDArray[np.bool_]]:
    """Yield the bitmaps of `shapes` in order, a few hundred at a time, to bound memory use."""
    for start in range(0, len(shapes), _BATCH_SIZE):
        yield decode_shapes(shapes[start : start + _BATCH_SIZE])


def iterate_outlines(shape: bytes) -> Iterator[tuple[int, int, NDArray[np.intp]]]:
    """Yield each outline's first x and y, and its signed sides, horizontal and vertical in turn."""
    code, start = np.frombuffer(shape, np.uint8), 0
    while start < len(shape):
        end = shape.index(END, start + 2)
        values = code[start + 2 : end]
        (indices,) = (values != REVERSE).nonzero()
        is_reversed = np.logical_xor.accumulate((values[indices - 1] == REVERSE).reshape(-1, 2))
        lengths = values[indices].astype(np.intp)
        yield shape[start], shape[start + 1], np.where(is_reversed.ravel(), -lengths, lengths)
        start = end + 1


def format_shape_path(shape: bytes) -> str:
    """Return SVG path data that fills exactly the pixels of `shape`."""
    return "".join(
        f"M{x} {y}" + ("h{}v{}" * (len(sides) // 2)).format(*sides.tolist()) + "z"
        for x, y, sides in iterate_outlines(shape)
    )


@kernel
def _trace_outlines(
    pixels: NDArray[np.uint8], words: NDArray[np.uint64], code: NDArray[np.uint8]
) -> int:
    """Trace an outline from each top edge of ink, in raster order, that none has passed along.

    Writes `code` and returns its length. `words` is a view of the canvas `pixels`, through which
    the search skips eight pixels at a time. A corner has the index of the pixel above it and to
    its right. Unsigned indices spare numba its test for negative ones.
    """
    stride, words_below = CANVAS_STRIDE, words[CANVAS_STRIDE // _WORD_PIXELS :]
    traced = np.zeros(len(pixels), np.uint8)
    traced_words, code_length = traced.view(np.uint64), 0
    for word in range(len(words_below)):
        if not words_below[word] & ~(words[word] | traced_words[word]) & _HIGH_BITS:
            continue
        for start in range(word * _WORD_PIXELS, (word + 1) * _WORD_PIXELS):
            if not pixels[start + stride] & ~(pixels[start] | traced[start]) & _HALF_COVERAGE:
                continue
            code[code_length] = start % stride - _WORD_PIXELS
            code[code_length + 1] = start // stride
            code_length += 2
            corner, dx, dy, sign_x, sign_y = start, 1, 0, 1, 1
            while True:
                # The offsets of the two pixels ahead of a corner.
                right = (dy + dx + 1) // 2 * stride + (dx - dy - 1) // 2
                left = (dy - dx + 1) // 2 * stride + (dx + dy - 1) // 2
                side_length = 0
                while True:
                    if dx == 1:
                        traced[np.uintp(corner)] = _HALF_COVERAGE
                    corner, side_length = corner + dy * stride + dx, side_length + 1
                    left_pixel = pixels[np.uintp(corner + left)]
                    if (left_pixel | ~pixels[np.uintp(corner + right)]) & _HALF_COVERAGE:
                        break
                if dx == -sign_x or dy == -sign_y:
                    code[code_length] = REVERSE
                    code_length += 1
                    sign_x, sign_y = (dx, sign_y) if dx else (sign_x, dy)
                code[code_length] = side_length
                code_length += 1
                dx, dy = (dy, -dx) if left_pixel & _HALF_COVERAGE else (-dy, dx)
                if corner == start and dx == 1:
                    break
            code[code_length] = END
            code_length += 1
    return code_length


@kernel
def _fill_outlines(code: NDArray[np.uint8], ends: NDArray[np.intp]) -> NDArray[np.uint64]:
    """Return bit-packed rows. Each corner flips every pixel below and to the right of it."""
    rows = np.zeros((len(ends), SIZE + 1, _ROW_WORDS), np.uint64)
    index = 0
    for glyph in range(len(ends)):
        while index + 2 < ends[glyph]:
            x, y = int(np.intp(code[index])), int(np.intp(code[index + 1]))
            index += 2
            is_horizontal, sign_x, sign_y = True, 1, 1
            while index < ends[glyph] and code[index] != END:
                if code[index] == REVERSE:
                    sign_x, sign_y = (-sign_x, sign_y) if is_horizontal else (sign_x, -sign_y)
                else:
                    if is_horizontal:
                        x += sign_x * code[index]
                    else:
                        y += sign_y * code[index]
                    is_horizontal = not is_horizontal
                    if not (0 <= x <= SIZE and 0 <= y <= SIZE):
                        raise ValueError("a shape code leaves its bitmap")
                    rows[glyph, y, x >> 6] ^= ~np.uint64(0) << np.uint64(x & 63)
                    for word in range((x >> 6) + 1, _ROW_WORDS):
                        rows[glyph, y, word] = ~rows[glyph, y, word]
                index += 1
            index += 1
        index = ends[glyph]
        for y in range(1, SIZE):
            for word in range(_ROW_WORDS):
                rows[glyph, y, word] ^= rows[glyph, y - 1, word]
    return rows
