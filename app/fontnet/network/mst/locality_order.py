"""Orders in which similar glyphs are adjacent. They affect speed, never a result."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel
from fontnet.glyphs.model import SIZE
from fontnet.network.distance.boundary_runs import BAND_COUNT, BAND_ROWS, GRID_SIZE, BoundaryRuns

_FREQUENCY_COUNT = 7
_MAX_CHARACTERS = 4


def compute_dct_descriptors(characters: Sequence[BoundaryRuns]) -> NDArray[np.float32]:
    """Return a row a face: the lowest DCT coefficients of its first few glyphs."""
    basis = np.cos(np.outer(np.arange(SIZE) + 0.5, np.arange(_FREQUENCY_COUNT)) * np.pi / SIZE)
    cumulative = np.pad(basis.cumsum(axis=0), ((1, 0), (0, 0)))
    integrals = np.einsum("yu,xv->yxuv", cumulative, cumulative).reshape(GRID_SIZE**2, -1)
    table = integrals.astype(np.float32)
    return np.hstack(
        [
            _sum_over_ink(runs.corners, runs.offsets, table) / np.sqrt(runs.ink_counts)[:, None]
            for runs in characters[:_MAX_CHARACTERS]
        ],
        dtype=np.float32,
    )


def compute_locality_order(
    points: NDArray[np.float32], leaf_size: int, refinement_count: int
) -> NDArray[np.intp]:
    """Order (n, dimensions) `points` by recursive bisection.

    Each aligned run of `leaf_size` indices, and each aligned power of two of such runs, is one
    part. A cut starts in a random direction and takes `refinement_count` steps towards the
    principal one.
    """
    rng = np.random.default_rng(refinement_count)
    order, parts = np.arange(len(points)), [(0, len(points))]
    while parts:
        start, end = parts.pop()
        if end - start > leaf_size:
            centred = points[order[start:end]] - points[order[start:end]].mean(axis=0)
            projections = centred @ centred[rng.integers(len(centred))]
            for _ in range(refinement_count):
                projections = centred @ (np.sign(projections) @ centred)
            order[start:end] = order[start:end][np.argsort(projections, kind="stable")]
            leaf_count = -(-(end - start) // leaf_size)
            alignment = 1 << max(0, leaf_count.bit_length() - 2)
            middle = start + leaf_size * alignment * max(1, round(leaf_count / 2 / alignment))
            parts += [(start, middle), (middle, end)]
    return order


@kernel
def _sum_over_ink(
    corners: NDArray[np.uint16], offsets: NDArray[np.int64], integrals: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Sum several images, given as the columns of `integrals`, over each glyph's ink."""
    sums = np.zeros((offsets.shape[1] - 1, integrals.shape[1]), np.float32)
    for band in range(BAND_COUNT):
        table = integrals[band * BAND_ROWS * GRID_SIZE :]
        for glyph in range(len(sums)):
            total = sums[glyph]
            for run in range(offsets[band, glyph], offsets[band, glyph + 1]):
                start, end = table[corners[run, 0]], table[corners[run, 1]]
                for column in range(len(total)):
                    total[column] += end[column] - start[column]
    return sums
