"""Elastic registration of line drawings, before any stroke is identified.

A drawing is a set of short straight pieces. Each piece is attracted to the nearby parallel pieces
of the target, and repelled likewise by those of its own drawing, so that the force vanishes where
the two coincide. The forces move the drawing first by affine maps, which estimate its slant and
aspect ratio, and then by increasingly local smooth displacements.

Many drawings are registered at once. Arrays have a column for each point or piece of all of them.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fontnet.core.jit import kernel
from fontnet.strokes.geometry import FloatArray, IndexArray, expand_ranges, get_ranges

PIECE_LENGTH = 0.09
"""The longest piece that a line is cut into, in character sizes."""
_AFFINE_RADII = (0.65, 0.45)
_ELASTIC_RADII = ((0.34, 0.65), (0.26, 0.45))
"""Each step's radius of attraction, and that over which forces are averaged. More steps help
incorrect templates more than the correct one."""
_STEP_SIZE = 1.3
_DENSITY_PRIOR, _BALANCE_PRIOR, _SMOOTHING_PRIOR = 0.02, 0.01, 2.5e-4
"""Each is added to a density before dividing by it, so that a distant line has little effect."""
_AFFINE_RIDGE = 0.02
_BLOCK = 32
_BLOCK_ROWS = 7


class Row(IntEnum):
    """The rows of `Pieces.table`."""

    X = 0
    Y = 1
    COSINE = 2
    """With SINE, of twice the direction, so that a piece equals its reverse."""
    SINE = 3
    MASS = 4
    """The length times the piece's weight."""


_X, _Y, _COSINE, _SINE, _MASS = map(int, Row)


class Pieces(NamedTuple):
    table: FloatArray
    """len(Row) × pieces."""
    ranges: IndexArray
    """Drawings × (start, stop) columns. Drawings may share columns."""

    @staticmethod
    def from_table(table: FloatArray) -> Pieces:
        """Return all of `table` as one drawing."""
        return Pieces(table, np.array([[0, table.shape[1]]]))

    @staticmethod
    def from_points(points: FloatArray, ranges: IndexArray) -> Pieces:
        """Return pieces with no mass and no direction, at `points`: (x, y) × N."""
        table = np.zeros((len(Row), points.shape[1]), np.float32)
        table[:2] = points
        return Pieces(table, ranges)

    def select_drawings(self, drawing_indices: IndexArray) -> tuple[Pieces, IndexArray]:
        """Return a copy of each of these drawings, and the column that each piece came from."""
        ranges = self.ranges[drawing_indices]
        columns = expand_ranges(ranges)
        copies = Pieces(self.table.take(columns, axis=1), get_ranges(ranges[:, 1] - ranges[:, 0]))
        return copies, columns

    def sum_by_drawing(self, values: FloatArray) -> FloatArray:
        """Return each drawing's sum of `values` times mass. The ranges must be consecutive."""
        return np.add.reduceat(values * self.table[_MASS], self.ranges[:, 0], axis=-1)


class Drawings(NamedTuple):
    """Polylines that can be moved. All ranges are consecutive."""

    points: FloatArray
    """(x, y) × points."""
    point_ranges: IndexArray
    starts: IndexArray
    """Piece `i` runs from point `starts[i]` to the next point."""
    weights: FloatArray
    piece_ranges: IndexArray

    def describe_pieces(self) -> Pieces:
        start, end = (
            self.points.take(self.starts, axis=1),
            self.points.take(self.starts + 1, axis=1),
        )
        return Pieces(describe_lines(start, end, self.weights), self.piece_ranges)


def describe_lines(
    start: FloatArray, end: FloatArray, weights: FloatArray | float = 1
) -> FloatArray:
    """Return the `Pieces.table` of the lines from `start` to `end`, both (x, y) × lines."""
    dx, dy = end - start
    xx, yy = dx * dx, dy * dy
    squares = xx + yy + 1e-9
    table = np.empty((len(Row), len(dx)), np.float32)
    table[:2] = (start + end) / 2
    table[_COSINE], table[_SINE] = (xx - yy) / squares, 2 * dx * dy / squares
    table[_MASS] = np.sqrt(squares) * weights
    return table


def compute_density(queries: Pieces, sources: Pieces, radius: float) -> FloatArray:
    """Return, for each drawing's pieces in turn, the mass of parallel `sources` within `radius`."""
    return np.asarray(compute_weighted_sums(queries, sources, radius, sources.table[:2])[0])


def compute_weighted_sums(
    queries: Pieces, sources: Pieces, radius: float, values: FloatArray
) -> FloatArray:
    """Return three rows: `compute_density`, then that sum with each row of `values` as a factor."""
    sums = np.empty((3, (queries.ranges[:, 1] - queries.ranges[:, 0]).sum()), np.float32)
    block = np.empty(_BLOCK_ROWS * _BLOCK, np.float32)
    _accumulate_sums(*queries, *sources, np.ascontiguousarray(values), radius**-2, block, sums)
    return sums


@kernel
def _accumulate_sums(
    queries: FloatArray,
    query_ranges: IndexArray,
    sources: FloatArray,
    source_ranges: IndexArray,
    values: FloatArray,
    inverse_square_radius: float,
    block: FloatArray,
    sums: FloatArray,
) -> None:
    """`block` holds four rows of _BLOCK queries, then their three rows of sums.

    Its constant offsets let the compiler vectorize the innermost loop with no remainder.
    """
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    falloff, output = np.float32(inverse_square_radius), 0
    for drawing in range(len(query_ranges)):
        for start in range(query_ranges[drawing, 0], query_ranges[drawing, 1], _BLOCK):
            count = min(_BLOCK, query_ranges[drawing, 1] - start)
            for row in range(_BLOCK_ROWS):
                for lane in range(_BLOCK):
                    is_query = row < 4 and lane < count
                    block[row * _BLOCK + lane] = queries[row, start + lane] if is_query else zero
            for source in range(source_ranges[drawing, 0], source_ranges[drawing, 1]):
                x, y, mass = sources[_X, source], sources[_Y, source], sources[_MASS, source]
                cosine, sine = half * sources[_COSINE, source], half * sources[_SINE, source]
                first_value, second_value = values[0, source], values[1, source]
                for lane in range(_BLOCK):
                    dx, dy = x - block[_X * _BLOCK + lane], y - block[_Y * _BLOCK + lane]
                    near = one - (dx * dx + dy * dy) * falloff
                    near = near if near > zero else zero
                    parallel = half + cosine * block[_COSINE * _BLOCK + lane]
                    parallel += sine * block[_SINE * _BLOCK + lane]
                    weight = near * near * near * parallel * parallel * mass
                    block[4 * _BLOCK + lane] += weight
                    block[5 * _BLOCK + lane] += weight * first_value
                    block[6 * _BLOCK + lane] += weight * second_value
            for row in range(3):
                for lane in range(count):
                    sums[row, output + lane] = block[(4 + row) * _BLOCK + lane]
            output += count


def register_drawings(
    drawings: Drawings, targets: Pieces, target_indices: IndexArray
) -> tuple[Drawings, Drawings]:
    """Move each drawing onto the one of `targets` that `target_indices` gives.

    Return the drawings after the affine steps, and after the elastic steps that follow.
    """
    copies, columns = targets.select_drawings(target_indices)

    def compute_forces(pieces: Pieces, radius: float) -> FloatArray:
        # Target lines that the drawing does not cover yet attract it more strongly.
        demand = compute_density(targets, targets, radius)[columns] + _BALANCE_PRIOR
        supply = compute_density(copies, pieces, radius) + _BALANCE_PRIOR
        balanced = copies._replace(table=copies.table.copy())
        balanced.table[_MASS] *= np.sqrt(demand / supply)
        attraction = _compute_mean_shift(pieces, balanced, radius)
        return np.asarray(
            _STEP_SIZE * (attraction - _compute_mean_shift(pieces, pieces, radius)), np.float32
        )

    # Normalized drawings are centred, so 1, x and y are nearly orthogonal regressors.
    initial, (x, y) = drawings.describe_pieces(), drawings.points
    basis = np.vstack([np.ones_like(initial.table[_X]), initial.table[:2]])
    norms = initial.sum_by_drawing(basis * basis)
    norms[1:] = (norms[1:] + _AFFINE_RIDGE * norms[0]) / _STEP_SIZE
    point_counts = drawings.point_ranges[:, 1] - drawings.point_ranges[:, 0]
    for radius in _AFFINE_RADII:
        forces = compute_forces(drawings.describe_pieces(), radius)
        fit = (initial.sum_by_drawing(basis[:, None] * forces) / norms[:, None]).repeat(
            point_counts, axis=2
        )
        drawings = drawings._replace(points=drawings.points + fit[0] + fit[1] * x + fit[2] * y)
    affine = drawings
    for radius, smoothing_radius in _ELASTIC_RADII:
        pieces, points = drawings.describe_pieces(), Pieces.from_points(*drawings[:2])
        sums = compute_weighted_sums(
            points, pieces, smoothing_radius, compute_forces(pieces, radius)
        )
        drawings = drawings._replace(
            points=drawings.points + sums[1:] / (sums[0] + _SMOOTHING_PRIOR)
        )
    return affine, drawings


def _compute_mean_shift(pieces: Pieces, sources: Pieces, radius: float) -> FloatArray:
    sums = compute_weighted_sums(pieces, sources, radius, sources.table[:2])
    return np.asarray((sums[1:] - sums[0] * pieces.table[:2]) / (sums[0] + _DENSITY_PRIOR))


class Agreement(NamedTuple):
    """How well registered drawings and their targets coincide, at one radius."""

    support: FloatArray
    """For each piece of the drawings, the root of its target's density relative to its own."""
    coverage: FloatArray
    """Likewise for each piece of each drawing's target."""
    overlap_cost: FloatArray
    """For each drawing, the negative log of the normalized correlation with its target."""


def measure_agreement(
    pieces: Pieces, targets: Pieces, target_indices: IndexArray, radius: float
) -> Agreement:
    copies, columns = targets.select_drawings(target_indices)
    own_density = compute_density(pieces, pieces, radius) + 1e-9
    target_density = compute_density(targets, targets, radius)[columns] + 1e-9
    cross_density = compute_density(pieces, copies, radius)
    norms = np.sqrt(pieces.sum_by_drawing(own_density) * copies.sum_by_drawing(target_density))
    return Agreement(
        np.sqrt(cross_density / own_density),
        np.sqrt(compute_density(copies, pieces, radius) / target_density),
        -np.log(pieces.sum_by_drawing(cross_density) / (norms + 1e-9) + 1e-3),
    )
