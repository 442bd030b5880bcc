"""The sum of 64 target glyphs' distance maps over the ink of every source glyph.

Each target takes one SIMD lane. Their exact Euclidean distance maps are computed a row at a time
and integrated at once. After each band of rows, while it is still in cache, every source's runs
in that band are looked up (see `boundary_runs`). No complete map is ever stored.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fontnet.core.jit import kernel
from fontnet.glyphs.model import SIZE
from fontnet.network.distance import simd
from fontnet.network.distance.boundary_runs import BAND_COUNT, BAND_ROWS, GRID_SIZE, BoundaryRuns
from fontnet.network.distance.simd import WIDTH

UNITS_PER_PIXEL = 623
"""The fixed-point scale of distances. The largest possible sum fits 32 bits for scales up to 704.
Of those, 623 rounds the square roots of integers best, each to within 0.012%."""

_NO_INK = 255
_OVERFLOW_SQUARE = _NO_INK**2
_CACHE_LINE_BYTES = 64
_MAX_REGION_SOURCES = 16
"""The ink of more glyphs than this covers most pixels."""

type LaneMasks = NDArray[np.uint64]
"""Shape (GRID_SIZE, GRID_SIZE). Bit i of a pixel is set if it is ink in the glyph of lane i."""


def build_lane_masks(runs: BoundaryRuns, indices: NDArray[np.intp]) -> LaneMasks:
    """Put up to WIDTH glyphs in a lane each. Unused lanes are all ink."""
    masks = np.zeros((GRID_SIZE, GRID_SIZE), np.uint64)
    masks[0, 0] = 2**WIDTH - 2 ** len(indices)
    _fill_lane_masks(runs.corners, runs.offsets, indices, masks.ravel())
    return masks


def merge_lane_masks(blocks: Sequence[LaneMasks]) -> LaneMasks:
    """Return masks in which each lane is the union of `len(blocks)` consecutive input lanes."""
    group_size, unions = len(blocks), np.zeros_like(blocks[0])
    for lane in range(WIDTH):
        block, first_lane = divmod(lane * group_size, WIDTH)
        has_ink = blocks[block] & np.uint64(2**group_size - 1 << first_lane) != 0
        unions |= has_ink.astype(np.uint64) << np.uint64(lane)
    return unions


def sum_distances(sources: BoundaryRuns, targets: LaneMasks) -> NDArray[np.uint32]:
    """Sum the distance to each target's nearest ink over each source's ink.

    Returns shape (sources, WIDTH), in units of 1 / UNITS_PER_PIXEL px. Unused lanes give zero.
    """
    sums = _allocate_table(len(sources.ink_counts), np.uint32)
    vertical = _allocate_table(SIZE * SIZE, np.uint8)
    squares = _allocate_table(3 * SIZE, np.uint16)
    integral = _allocate_table(BAND_ROWS * GRID_SIZE, np.uint32)
    squares.fill(_OVERFLOW_SQUARE)
    integral.fill(0)
    radii = np.full(SIZE, SIZE, np.int64)
    _fill_vertical_distances(targets, vertical)
    region = _find_ink_region(sources)
    _sweep_rows(sources.corners, sources.offsets, region, vertical, squares, radii, integral, sums)
    return sums


def _find_ink_region(sources: BoundaryRuns) -> NDArray[np.bool_]:
    """Return a superset of the sources' ink. Distances elsewhere are in no sum, so are skipped."""
    count = len(sources.ink_counts)
    if count > _MAX_REGION_SOURCES:
        return np.ones((GRID_SIZE, GRID_SIZE), np.bool_)
    return np.asarray(build_lane_masks(sources, np.arange(count)) & np.uint64(2**count - 1) != 0)


def _allocate_table(row_count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Return an empty, aligned table. A row that straddled cache lines would load at half speed."""
    size = row_count * WIDTH * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE_BYTES
    return memory[start : start + size].view(dtype).reshape(row_count, WIDTH)


@kernel
def _fill_lane_masks(
    corners: NDArray[np.uint16],
    offsets: NDArray[np.int64],
    indices: NDArray[np.intp],
    masks: NDArray[np.uint64],
) -> None:
    """Each corner toggles its lane in all the pixels below and to the right of it."""
    for lane in range(len(indices)):
        bit = np.uint64(1) << np.uint64(lane)
        for band in range(BAND_COUNT):
            for run in range(offsets[band, indices[lane]], offsets[band, indices[lane] + 1]):
                masks[band * BAND_ROWS * GRID_SIZE + corners[run, 0]] ^= bit
                masks[band * BAND_ROWS * GRID_SIZE + corners[run, 1]] ^= bit
    for y in range(SIZE):
        toggles = np.uint64(0)
        for pixel in range(y * GRID_SIZE, y * GRID_SIZE + SIZE):
            toggles ^= masks[pixel]
            masks[pixel] = toggles ^ masks[pixel - GRID_SIZE] if y else toggles


@kernel
def _fill_vertical_distances(masks: NDArray[np.uint64], vertical: NDArray[np.uint8]) -> None:
    """Store the distance from each pixel to the nearest ink in its column, or _NO_INK."""
    one, no_ink = simd.broadcast(np.uint8(1)), simd.broadcast(np.uint8(_NO_INK))
    for y in range(SIZE):
        for x in range(SIZE):
            above = simd.load(vertical, (y - 1) * SIZE + x) if y else no_ink
            distance = simd.zero_where(masks[y, x], simd.add_saturating(above, one))
            simd.store(vertical, y * SIZE + x, distance)
    for pixel in range((SIZE - 1) * SIZE - 1, -1, -1):
        from_below = simd.add_saturating(simd.load(vertical, pixel + SIZE), one)
        simd.store(vertical, pixel, simd.minimum(simd.load(vertical, pixel), from_below))


@kernel
def _sweep_rows(
    corners: NDArray[np.uint16],
    offsets: NDArray[np.int64],
    region: NDArray[np.bool_],
    vertical: NDArray[np.uint8],
    squares: NDArray[np.uint16],
    radii: NDArray[np.int64],
    integral: NDArray[np.uint32],
    sums: NDArray[np.uint32],
) -> None:
    zero = simd.broadcast(np.uint32(0))
    for y in range(1, GRID_SIZE):
        _integrate_row(y, region, vertical, squares, radii, integral)
        if y % BAND_ROWS == BAND_ROWS - 1 or y == SIZE:
            band = y // BAND_ROWS
            for glyph in range(len(sums)):
                total = simd.load(sums, glyph) if band else zero
                first_run, end_run = offsets[band, glyph], offsets[band, glyph + 1]
                for run in range(np.uint64(first_run), np.uint64(end_run)):
                    start = simd.load(integral, corners[run, 0])
                    end = simd.load(integral, corners[run, 1])
                    total = simd.add(total, simd.subtract(end, start))
                simd.store(sums, glyph, total)


@kernel
def _integrate_row(
    y: int,
    region: NDArray[np.bool_],
    vertical: NDArray[np.uint8],
    squares: NDArray[np.uint16],
    radii: NDArray[np.int64],
    integral: NDArray[np.uint32],
) -> None:
    """Fill row y of the integral image from the row above it and the distances of pixel row y - 1.

    A pixel's squared distance is the minimum of `vertical² + dx²` over the columns to either side.
    Ink is at most one pixel further than it was from the pixel above or to the left, so `radii`
    bounds the dx that can matter in any lane.
    """
    row_start = (y - 1) * SIZE
    for x in range(SIZE):
        simd.store(squares, SIZE + x, simd.square(simd.load(vertical, row_start + x)))
    current_row = y % BAND_ROWS * GRID_SIZE + 1
    previous_row = (y - 1) % BAND_ROWS * GRID_SIZE + 1
    row_sum = simd.broadcast(np.uint32(0))
    for x in range(SIZE):
        radius = min(radii[x], radii[x - 1]) if x else radii[x]
        radii[x] = radius + 1
        if region[y - 1, x]:
            minimum = simd.load(squares, SIZE + x)
            for dx in range(1, min(radius, max(x, SIZE - 1 - x)) + 1):
                left, right = simd.load(squares, SIZE + x - dx), simd.load(squares, SIZE + x + dx)
                dx_squared = simd.broadcast(np.uint16(dx * dx))
                candidate = simd.add_saturating(simd.minimum(left, right), dx_squared)
                minimum = simd.minimum(minimum, candidate)
            max_square = simd.reduce_max(minimum)
            radii[x] = int(np.sqrt(np.float32(max_square))) + 1
            if max_square < _OVERFLOW_SQUARE:
                distances = simd.scaled_sqrt(minimum, np.float32(UNITS_PER_PIXEL))
            else:
                _fill_overflowing_distances(vertical, row_start, x, integral, current_row + x)
                distances = simd.load(integral, current_row + x)
            row_sum = simd.add(row_sum, distances)
        total = simd.add(row_sum, simd.load(integral, previous_row + x))
        simd.store(integral, current_row + x, total)


@kernel
def _fill_overflowing_distances(
    vertical: NDArray[np.uint8], row_start: int, x: int, out: NDArray[np.uint32], out_row: int
) -> None:
    """The scalar path, for a pixel so far from any ink that its square overflows 16 bits."""
    for lane in range(WIDTH):
        minimum = 2 * SIZE * SIZE
        for column in range(SIZE):
            dy = int(np.int64(vertical[row_start + column, lane]))
            if dy != _NO_INK:
                minimum = min(minimum, dy * dy + (column - x) * (column - x))
        distance = np.sqrt(np.float32(minimum)) * np.float32(UNITS_PER_PIXEL)
        out[out_row, lane] = np.float32(distance + np.float32(0.5))
