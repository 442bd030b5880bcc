"""Glyphs as their boundary runs: the horizontal segments of their outlines.

Let I(y, x) be the sum of some image over the pixels above row y and left of column x. The sum of
that image over a glyph's ink is then the sum of I(y, end) - I(y, start) over the glyph's runs,
when runs below ink point right and runs above ink point left. A letter has some 250 runs against
10,000 pixels of ink, and the runs also determine the letter.

Rows are grouped in bands, so that the part of I that a band needs fits the CPU's cache.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.core.bits import count_bits
from fontnet.core.executors import map_in_threads
from fontnet.core.jit import kernel
from fontnet.glyphs.model import SIZE
from fontnet.glyphs.polygons import END, REVERSE, pack_shapes

GRID_SIZE = SIZE + 1
"""The number of pixel corners along one side of a glyph."""
BAND_ROWS = 5
"""A band of I then takes 257 kB, half of the smallest common L2 cache."""
BAND_COUNT = -(-GRID_SIZE // BAND_ROWS)
_CHUNK_SIZE = 256
_WORDS_PER_ROW = 4
_START, _END = range(2)
_PERIMETER, _OUTLINE_COUNT = range(2)


class BoundaryRuns(NamedTuple):
    """The runs of n glyphs, sorted by band and then by glyph."""

    corners: NDArray[np.uint16]
    """Shape (runs, 2). Each run's start and end, as `row in its band * GRID_SIZE + x`."""
    offsets: NDArray[np.int64]
    """Shape (BAND_COUNT, n + 1). The index of each glyph's first run in each band."""
    ink_counts: NDArray[np.int64]
    """Shape (n,). Each glyph's number of ink pixels."""
    outline_sizes: NDArray[np.int64]
    """Shape (n, 2). Upper bounds on each glyph's perimeter and on its number of outlines."""


def extract_boundary_runs(bitmaps: NDArray[np.bool_]) -> BoundaryRuns:
    """Return the runs of (n, SIZE, SIZE) `bitmaps`."""
    chunks = np.split(bitmaps, range(_CHUNK_SIZE, len(bitmaps), _CHUNK_SIZE))
    return _concatenate_runs(map_in_threads(_extract_chunk, chunks))


def extract_runs_from_shapes(shapes: Sequence[bytes]) -> BoundaryRuns:
    """Return the runs of glyphs in the code of `glyphs.codec`: their outlines' horizontal sides."""
    code, starts = pack_shapes(shapes)
    ends = starts[1:]
    run_counts = np.zeros((BAND_COUNT, len(shapes)), np.int64)
    ink_counts = np.empty(len(shapes), np.int64)
    outline_sizes = np.empty((len(shapes), 2), np.int64)
    _walk_outlines(code, ends, run_counts, np.empty((0, 2), np.uint16), ink_counts, outline_sizes)
    offsets = _accumulate_offsets(run_counts)
    corners = np.empty((offsets[-1, -1], 2), np.uint16)
    _walk_outlines(code, ends, offsets.copy(), corners, ink_counts, outline_sizes)
    return BoundaryRuns(corners, offsets, ink_counts, outline_sizes)


def select_glyphs(runs: BoundaryRuns, indices: NDArray[np.integer]) -> BoundaryRuns:
    """Return the runs of the glyphs at `indices`, in that order."""
    starts = np.ascontiguousarray(runs.offsets[:, indices])
    offsets = _accumulate_offsets(runs.offsets[:, indices + 1] - starts)
    corners = np.empty((offsets[-1, -1], 2), np.uint16)
    _gather_runs(
        runs.corners.view(np.uint32).ravel(), starts, offsets, corners.view(np.uint32).ravel()
    )
    return BoundaryRuns(corners, offsets, runs.ink_counts[indices], runs.outline_sizes[indices])


def _accumulate_offsets(run_counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Convert (BAND_COUNT, n) counts of runs to `BoundaryRuns.offsets`."""
    offsets = np.zeros((BAND_COUNT, run_counts.shape[1] + 1), np.int64)
    offsets[:, 1:] = run_counts
    return offsets.cumsum().reshape(offsets.shape)


def _concatenate_runs(chunks: Iterable[BoundaryRuns]) -> BoundaryRuns:
    parts = list(chunks)
    corners = [
        part.corners[part.offsets[band, 0] : part.offsets[band, -1]]
        for band in range(BAND_COUNT)
        for part in parts
    ]
    return BoundaryRuns(
        np.concatenate(corners),
        _accumulate_offsets(np.hstack([np.diff(part.offsets) for part in parts])),
        np.concatenate([part.ink_counts for part in parts]),
        np.concatenate([part.outline_sizes for part in parts]),
    )


def _extract_chunk(bitmaps: NDArray[np.bool_]) -> BoundaryRuns:
    count = len(bitmaps)
    # An empty row above and below, and the empty columns of the last word, close every run.
    padded = np.zeros((count, SIZE + 2, 8 * _WORDS_PER_ROW), np.uint8)
    packed = np.packbits(bitmaps.reshape(-1), bitorder="little")
    padded[:, 1:-1, : SIZE // 8] = packed.reshape(count, SIZE, SIZE // 8)
    masks = np.empty((count, GRID_SIZE, 2, 2, _WORDS_PER_ROW), np.uint64)
    run_counts, ink_counts = np.zeros((BAND_COUNT, count), np.int64), np.zeros(count, np.int64)
    outline_sizes = np.zeros((count, 2), np.int64)
    _mark_corners(padded.view(np.uint64), masks, run_counts, ink_counts, outline_sizes)
    outline_sizes[:, _OUTLINE_COUNT] = run_counts.sum(axis=0)
    offsets = _accumulate_offsets(run_counts)
    corners = np.empty((offsets[-1, -1], 2), np.uint16)
    _list_corners(masks.reshape(count, GRID_SIZE, 2, 2 * _WORDS_PER_ROW), offsets, corners)
    return BoundaryRuns(corners, offsets, ink_counts, outline_sizes)


@kernel
def _walk_outlines(
    code: NDArray[np.uint8],
    ends: NDArray[np.intp],
    cursors: NDArray[np.int64],
    corners: NDArray[np.uint16],
    ink_counts: NDArray[np.int64],
    outline_sizes: NDArray[np.int64],
) -> None:
    """Write each run at `cursors[band, glyph]` unless `corners` is empty, and advance that."""
    index = 0
    for glyph in range(len(ends)):
        area = perimeter = outline_count = 0
        while index + 2 < ends[glyph]:
            x, y = int(np.intp(code[index])), int(np.intp(code[index + 1]))
            index += 2
            is_horizontal, sign, other_sign = True, 1, 1
            while index < ends[glyph] and code[index] != END:
                length = int(np.intp(code[index]))
                index += 1
                if length == REVERSE:
                    sign = -sign
                    continue
                end = (x if is_horizontal else y) + sign * length
                if not (end >= 0 and max(end, x, y) <= SIZE):
                    raise ValueError("a shape code leaves its bitmap")
                if is_horizontal:
                    band, row_start = y // BAND_ROWS, y % BAND_ROWS * GRID_SIZE
                    if len(corners):
                        # Outlines are clockwise, so a side above ink points right.
                        corners[cursors[band, glyph], _START] = row_start + end
                        corners[cursors[band, glyph], _END] = row_start + x
                    cursors[band, glyph] += 1
                    area += (x - end) * y
                    x = end
                else:
                    y = end
                perimeter += length
                is_horizontal, sign, other_sign = not is_horizontal, other_sign, sign
            index += 1
            outline_count += 1
        index = ends[glyph]
        ink_counts[glyph] = area
        outline_sizes[glyph, _PERIMETER] = perimeter
        outline_sizes[glyph, _OUTLINE_COUNT] = outline_count


@kernel
def _gather_runs(
    source: NDArray[np.uint32],
    source_starts: NDArray[np.int64],
    offsets: NDArray[np.int64],
    target: NDArray[np.uint32],
) -> None:
    for band in range(BAND_COUNT):
        for glyph in range(source_starts.shape[1]):
            # Unsigned indices spare the loop its check for negative ones.
            read, write = np.uint64(source_starts[band, glyph]), np.uint64(offsets[band, glyph])
            for step in range(np.uint64(offsets[band, glyph + 1]) - write):
                target[write + step] = source[read + step]


@kernel
def _mark_corners(
    rows: NDArray[np.uint64],
    masks: NDArray[np.uint64],
    run_counts: NDArray[np.int64],
    ink_counts: NDArray[np.int64],
    outline_sizes: NDArray[np.int64],
) -> None:
    """Set `masks[glyph, y, _START or _END, 0 below ink or 1 above it, word]` at each run's ends."""
    one, last_bit = np.uint64(1), np.uint64(63)
    for glyph in range(len(rows)):
        for y in range(GRID_SIZE):
            bottom_carry = top_carry = ink_carry = np.uint64(0)
            for word in range(_WORDS_PER_ROW):
                above, below = rows[glyph, y, word], rows[glyph, y + 1, word]
                bottom, top = above & ~below, below & ~above
                bottom_shifted, top_shifted = bottom << one | bottom_carry, top << one | top_carry
                bottom_carry, top_carry = bottom >> last_bit, top >> last_bit
                masks[glyph, y, _START, 0, word] = bottom_starts = bottom & ~bottom_shifted
                masks[glyph, y, _END, 0, word] = bottom_shifted & ~bottom
                masks[glyph, y, _START, 1, word] = top_shifted & ~top
                masks[glyph, y, _END, 1, word] = top_ends = top & ~top_shifted
                run_counts[y // BAND_ROWS, glyph] += count_bits(bottom_starts | top_ends)
                ink_counts[glyph] += count_bits(below)
                left_sides = below & ~(below << one | ink_carry)
                ink_carry = below >> last_bit
                outline_sizes[glyph, _PERIMETER] += 2 * (count_bits(top) + count_bits(left_sides))


@kernel
def _list_corners(
    masks: NDArray[np.uint64], offsets: NDArray[np.int64], corners: NDArray[np.uint16]
) -> None:
    """Only the sets of starts and of ends matter to a sum, so they are paired by position."""
    one = np.uint64(1)
    for glyph in range(len(masks)):
        for side in range(2):
            run = 0
            for y in range(GRID_SIZE):
                if y % BAND_ROWS == 0:
                    run = offsets[y // BAND_ROWS, glyph]
                for word in range(2 * _WORDS_PER_ROW):
                    bits = masks[glyph, y, side, word]
                    while bits:
                        x = word % _WORDS_PER_ROW * 64 + count_bits(~bits & (bits - one))
                        corners[run, side] = y % BAND_ROWS * GRID_SIZE + x
                        run += 1
                        bits &= bits - one
