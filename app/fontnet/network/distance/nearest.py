"""Exact nearest neighbours under the mean Chamfer distance of a text.

d(query→face) needs a distance map of each face, which is costly. Two lower bounds on D need only
the query's:

- d(face→query) itself.
- The bound on d(query→face) in `bounds`.

The search is best-first. It measures one more character for the faces of lowest bound, until those
are all exact.
"""

from collections.abc import Sequence
from itertools import cycle

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.executors import count_cores, map_in_threads
from fontnet.core.jit import kernel
from fontnet.glyphs.model import SIZE
from fontnet.network.distance.boundary_runs import BAND_COUNT, BAND_ROWS, GRID_SIZE, BoundaryRuns
from fontnet.network.distance.bounds import bound_distance_sums
from fontnet.network.distance.chamfer import measure_blocks
from fontnet.network.distance.distance_transform import UNITS_PER_PIXEL, build_lane_masks
from fontnet.network.distance.simd import WIDTH

_INK_RANGE = 2**16
"""More than the pixels of a glyph."""
_MAX_BLOCKS_PER_ROUND = 4
"""More would mostly hold faces that these rule out."""


def find_nearest(
    queries: Sequence[BoundaryRuns],
    characters: Sequence[BoundaryRuns],
    allowed: NDArray[np.intp],
    count: int,
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Find the `count` faces among the `allowed` indices that are nearest to a query.

    `queries` has one glyph for each of `characters`, which are as in `chamfer`. Returns indices and
    distances, sorted by distance and then by index, equal to those of the full matrix.
    """
    allowed = np.sort(allowed)
    pairs = list(zip(queries, characters, strict=True))
    table = np.array([*map_in_threads(lambda pair: _compute_lower_bounds(*pair)[allowed], pairs)])
    bounds, is_exact = _average_rows(table), np.zeros(table.shape, bool)
    batch_size = WIDTH * min(count_cores(), _MAX_BLOCKS_PER_ROUND)
    for char_index in cycle(range(len(pairs))):
        order = _argsort_bounds(bounds)
        complete_ranks = np.flatnonzero(is_exact.all(axis=0)[order])
        # The faces after the first `count` complete ones are already ruled out.
        contenders = (
            order[: complete_ranks[count - 1] + 1] if len(complete_ranks) >= count else order
        )
        if is_exact[:, contenders[:count]].all():
            break
        if len(batch := contenders[~is_exact[char_index, contenders]][:batch_size]):
            outgoing = measure_blocks(*pairs[char_index], allowed[batch])[:, 0]
            table[char_index, batch] = np.maximum(table[char_index, batch], outgoing)
            bounds[batch], is_exact[char_index, batch] = _average_rows(table[:, batch]), True
    return allowed[order[:count]], bounds[order[:count]]


def _argsort_bounds(bounds: NDArray[np.float32]) -> NDArray[np.intp]:
    """A stable argsort. Non-negative floats sort as their bits do, and integers sort far faster."""
    keys = bounds.view(np.int32).astype(np.intp) << 32 | np.arange(len(bounds))
    return np.sort(keys) & 2**32 - 1


def _average_rows(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Round as `compute_text_matrix` does, so that a pair has one distance wherever it is shown."""
    return np.asarray(np.cumsum(rows, axis=0, dtype=np.float32)[-1] / np.float32(len(rows)))


def _compute_lower_bounds(query: BoundaryRuns, runs: BoundaryRuns) -> NDArray[np.float32]:
    """Return the larger of d(glyph→query) and the bound on d(query→glyph), for each glyph."""
    ink = (build_lane_masks(query, np.zeros(1, np.intp)) & 1)[:SIZE, :SIZE].astype(np.uint8)
    squares = np.rint(np.square(cv2.distanceTransform(1 - ink, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)))
    # Rounded as in `distance_transform`. The low bits sum the query's ink in the same pass.
    units = (np.sqrt(squares) * np.float32(UNITS_PER_PIXEL) + np.float32(0.5)).astype(np.int64)
    integral = np.pad((units * _INK_RANGE + ink).cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    sums = np.zeros(len(runs.ink_counts), np.int64)
    _add_run_sums(runs.corners, runs.offsets, integral.ravel(), sums)
    incoming_sums, overlaps = np.divmod(sums, _INK_RANGE)
    incoming = incoming_sums / (runs.ink_counts * UNITS_PER_PIXEL)
    outgoing = bound_distance_sums(query.ink_counts - overlaps, *runs.outline_sizes.T)
    return np.asarray(np.maximum(incoming, outgoing / query.ink_counts), np.float32)


@kernel
def _add_run_sums(
    corners: NDArray[np.uint16],
    offsets: NDArray[np.int64],
    integral: NDArray[np.int64],
    sums: NDArray[np.int64],
) -> None:
    for band in range(BAND_COUNT):
        table = integral[band * BAND_ROWS * GRID_SIZE :]
        for glyph in range(len(sums)):
            total = 0
            for run in range(np.uint64(offsets[band, glyph]), np.uint64(offsets[band, glyph + 1])):
                total += table[corners[run, 1]] - table[corners[run, 0]]
            sums[glyph] += total
