"""The Chamfer distance between glyphs.

    D(P, Q) = max(d(P→Q), d(Q→P))

where d(P→Q) is the mean, over P's ink, of the Euclidean distance to the nearest ink of Q
(Nakamoto et al., section 3.2). Results are within 0.012% of the float64 value, and the same on
every CPU because all sums are of integers. D violates the triangle inequality.

A `characters` parameter has one `BoundaryRuns` for each character of a text, and each holds the
same faces in the same order. The distance between two faces is the mean of D over the characters.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from scipy.ndimage import distance_transform_edt

from fontnet.core.errors import FontnetError
from fontnet.core.executors import map_in_threads
from fontnet.core.jit import kernel
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.glyphs.model import SIZE
from fontnet.network.distance.boundary_runs import (
    BoundaryRuns,
    extract_boundary_runs,
    select_glyphs,
)
from fontnet.network.distance.distance_transform import (
    UNITS_PER_PIXEL,
    build_lane_masks,
    sum_distances,
)
from fontnet.network.distance.simd import WIDTH


def chamfer_matrix(glyphs: ArrayLike) -> NDArray[np.float32]:
    """Compute the Chamfer distance between every pair of glyphs.

    Parameters
    ----------
    glyphs : (N, 200, 200) array_like of bool
        Normalized bitmaps, true where there is ink. Each must have some.

    Returns
    -------
    distances : (N, N) ndarray of float32
        Symmetric, in pixels.
    """
    bitmaps = np.asarray(glyphs)
    if bitmaps.shape[1:] != (SIZE, SIZE) and bitmaps.shape != (0,):
        raise FontnetError(f"glyphs must have the shape (N, {SIZE}, {SIZE}), not {bitmaps.shape}")
    if bitmaps.dtype != np.bool_ and not np.isin(bitmaps, (0, 1)).all():
        raise FontnetError(f"glyphs must be boolean with ink true, not {bitmaps.dtype} grey levels")
    runs = extract_boundary_runs(bitmaps.astype(np.bool_, copy=False))
    if not runs.ink_counts.all():
        raise FontnetError(f"glyph {runs.ink_counts.argmin()} has no ink, so it has no distance")
    return compute_text_matrix([runs])


def compute_text_matrix(
    characters: Sequence[BoundaryRuns],
    progress: ProgressCallback = ignore_progress,
    map_blocks: Callable[..., Iterator[None]] = map_in_threads,
) -> NDArray[np.float32]:
    """Return the (faces, faces) distances, in pixels.

    A caller that already runs on a thread of its own passes the built-in `map` as `map_blocks`.
    """
    count = len(characters[0].ink_counts)
    block_starts = range(0, count, WIDTH)
    step_count = len(characters) * len(block_starts)
    total = np.empty((count, count), np.float32)
    scratch = np.empty_like(total)
    for index, runs in enumerate(characters):
        matrix = scratch if index else total
        blocks = map_blocks(partial(_fill_block, runs, matrix), block_starts)
        for done, _ in enumerate(blocks, index * len(block_starts) + 1):
            progress("Measuring distances", done, step_count)
        list(map_blocks(partial(_symmetrize_block, matrix), block_starts))
        if index:
            total += matrix
    if len(characters) > 1:
        total /= len(characters)
    return total


def iterate_matrix_bands(
    characters: Sequence[BoundaryRuns], row_count: int
) -> Iterator[NDArray[np.float32]]:
    """Yield the result of `compute_text_matrix`, `row_count` rows at a time."""
    count = len(characters[0].ink_counts)
    if count <= row_count:
        yield compute_text_matrix(characters)
        return
    for start in range(0, count, row_count):
        band = np.arange(start, min(start + row_count, count))
        total = np.zeros((len(band), count), np.float32)
        for runs in characters:
            outgoing = measure_blocks(select_glyphs(runs, band), runs, np.arange(count))
            total += np.maximum(measure_blocks(runs, runs, band), outgoing.T)
        yield total / np.float32(len(characters))


def compute_distance_map(bitmap: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return the distance in pixels from each pixel to the nearest ink (the paper's figure 4)."""
    return np.asarray(distance_transform_edt(~bitmap))


def compute_directed_distances(pair: BoundaryRuns) -> NDArray[np.float32]:
    """Return d(first→second) and d(second→first) for two glyphs."""
    return _measure_block(pair, pair, np.arange(2))[[1, 0], [0, 1]]


def _fill_block(runs: BoundaryRuns, matrix: NDArray[np.float32], start: int) -> None:
    indices = np.arange(start, min(start + WIDTH, len(matrix)))
    _measure_block(runs, runs, indices, matrix[start : start + WIDTH])


def measure_blocks(
    sources: BoundaryRuns, targets: BoundaryRuns, target_indices: NDArray[np.intp]
) -> NDArray[np.float32]:
    """Return d(source→target) for the targets at `target_indices`, as (targets, sources)."""
    blocks = np.split(target_indices, range(WIDTH, len(target_indices), WIDTH))
    return np.concatenate([*map_in_threads(partial(_measure_block, sources, targets), blocks)])


def _measure_block(
    sources: BoundaryRuns,
    targets: BoundaryRuns,
    target_indices: NDArray[np.intp],
    out: NDArray[np.float32] | None = None,
) -> NDArray[np.float32]:
    """Return d(source→target) for up to WIDTH targets, in the shape (targets, sources)."""
    if out is None:
        out = np.empty((len(target_indices), len(sources.ink_counts)), np.float32)
    sums = sum_distances(sources, build_lane_masks(targets, target_indices))
    _store_means(sums, sources.ink_counts, out)
    return out


@kernel
def _store_means(
    sums: NDArray[np.uint32], ink_counts: NDArray[np.int64], out: NDArray[np.float32]
) -> None:
    for start in range(0, len(ink_counts), WIDTH):
        for target in range(len(out)):
            for source in range(start, min(start + WIDTH, len(ink_counts))):
                out[target, source] = sums[source, target] / (ink_counts[source] * UNITS_PER_PIXEL)


@kernel
def _symmetrize_block(matrix: NDArray[np.float32], first_row: int) -> None:
    """Set a block of rows, from the diagonal on, and its transpose to the larger of the two."""
    count = len(matrix)
    for first_column in range(first_row, count, WIDTH):
        for column in range(first_column, min(first_column + WIDTH, count)):
            for row in range(first_row, min(first_row + WIDTH, count)):
                larger = max(matrix[row, column], matrix[column, row])
                matrix[row, column] = matrix[column, row] = larger
