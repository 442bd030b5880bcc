"""Hashing TrueType outlines by their values, since WOFF2 does not preserve their bytes.

Loading every glyph through FreeType gives the same information, but takes 30 times as long.
The format is that of https://learn.microsoft.com/typography/opentype/spec/glyf.
"""

import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel

_HEADER_SIZE = 10
_MAX_POINT_COUNT = 2**16
_HASH_MULTIPLIER = 0x100000001B3
# The flags of a point. Those for y are the ones for x, shifted left by one bit.
_ON_CURVE, _X_IS_BYTE, _REPEAT, _X_IS_SAME_OR_POSITIVE = 0x01, 0x02, 0x08, 0x10
# The flags of a component.
_ARGUMENTS_ARE_WORDS, _ARGUMENTS_ARE_OFFSETS, _MORE_COMPONENTS = 0x01, 0x02, 0x20
_HAS_SCALE, _HAS_X_AND_Y_SCALE, _HAS_MATRIX = 0x08, 0x40, 0x80


def hash_glyf_table(glyf: bytes, loca: bytes, has_long_offsets: bool) -> bytes:
    """Return 8 bytes for each glyph, which depend on its points or components alone."""
    dtype = np.dtype(">u4" if has_long_offsets else ">u2")
    offsets = np.frombuffer(loca, dtype, len(loca) // dtype.itemsize).astype(np.int64)
    offsets = np.minimum(offsets if has_long_offsets else 2 * offsets, len(glyf))
    return _hash_glyphs(np.frombuffer(glyf + b"\0", np.uint8), offsets).astype("<i8").tobytes()


@kernel
def _read_integer(data: NDArray[np.uint8], offset: int, size: int) -> int:
    """Return a signed big-endian integer of 1 or 2 bytes. Past the end, `data` reads as zeros."""
    value = int(np.int8(data[min(offset, len(data) - 1)]))
    return value if size == 1 else value * 256 + int(data[min(offset + 1, len(data) - 1)])


@kernel
def _hash_glyphs(data: NDArray[np.uint8], offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """`data` is the glyf table followed by a zero byte."""
    hashes = np.zeros(max(0, len(offsets) - 1), np.int64)
    flags = np.empty(_MAX_POINT_COUNT, np.uint8)
    # Literals would each compile a specialization of _read_integer.
    byte, word = int(np.int64(1)), int(np.int64(2))
    for glyph in range(len(hashes)):
        offset, end = offsets[glyph] + _HEADER_SIZE, offsets[glyph + 1]
        if offset >= end:
            continue
        state = contour_count = _read_integer(data, offsets[glyph], word)
        has_more_components = contour_count < 0
        while has_more_components and offset < end:
            flag = _read_integer(data, offset, word)
            size = word if flag & _ARGUMENTS_ARE_WORDS else byte
            state = state * _HASH_MULTIPLIER + (flag & _ARGUMENTS_ARE_OFFSETS)
            state = state * _HASH_MULTIPLIER + _read_integer(data, offset + 2, word)
            state = state * _HASH_MULTIPLIER + _read_integer(data, offset + 4, size)
            state = state * _HASH_MULTIPLIER + _read_integer(data, offset + 4 + size, size)
            offset += 4 + 2 * size
            scale_count = 4 if flag & _HAS_MATRIX else 2 if flag & _HAS_X_AND_Y_SCALE else 0
            for _ in range(1 if flag & _HAS_SCALE else scale_count):
                state = state * _HASH_MULTIPLIER + _read_integer(data, offset, word)
                offset += 2
            has_more_components = flag & _MORE_COMPONENTS != 0

        point_count = 0
        for _ in range(contour_count):
            point_count = (_read_integer(data, offset, word) & 0xFFFF) + 1
            state, offset = state * _HASH_MULTIPLIER + point_count, offset + 2
        offset += 2 + (_read_integer(data, offset, word) & 0xFFFF)  # The hinting instructions.
        flag = repeat_count = 0
        for point in range(point_count):
            if repeat_count:
                repeat_count -= 1
            else:
                flag, offset = _read_integer(data, offset, byte), offset + 1
                if flag & _REPEAT:
                    repeat_count, offset = _read_integer(data, offset, byte) & 0xFF, offset + 1
            flags[point] = flag & 0xFF
            state = state * _HASH_MULTIPLIER + (flag & _ON_CURVE)
        for axis in range(2):
            for point in range(point_count):
                flag, delta = int(flags[point]) >> axis, 0
                if flag & _X_IS_BYTE:
                    delta, offset = _read_integer(data, offset, byte) & 0xFF, offset + 1
                    delta = delta if flag & _X_IS_SAME_OR_POSITIVE else -delta
                elif not flag & _X_IS_SAME_OR_POSITIVE:
                    delta, offset = _read_integer(data, offset, word), offset + 2
                state = state * _HASH_MULTIPLIER + delta
        hashes[glyph] = state
    return hashes
