"""The style distance between faces.

    log d = log |shape₁ − shape₂| + (λ (1 − tags₁ · tags₂) + h(W (measures₁ − measures₂))) / 2 + c

`tags₁ · tags₂` is the probability that both faces have the same style tag, and h is the
pseudo-Huber norm, to which small differences matter little. The terms multiply, so identical faces
are at distance zero, and each term's effect is the same for plain and for ornate faces. The
distance is exactly symmetric, and violates the triangle inequality.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fontnet.analysis.metrics import Distances, RowMetric
from fontnet.similarity.measures import Measure
from fontnet.similarity.model import MEASURES, RESOLUTION, SHAPE, TAGS, Matrix

_TAG_WEIGHT = 3.25
_MEASURE_WEIGHTS = {
    Measure.WEIGHT: 2.2,
    Measure.CONTRAST: 0.2,
    Measure.WIDTH: 3.5,
    Measure.X_HEIGHT: 2.0,
    Measure.SLANT: 9.0,
    Measure.MONOSPACE: 0.75,
    Measure.MISSING_LETTERS: 2.0,
}
_HUBER_SCALE = 0.5
_MAX_MEASURE_DISTANCE = 6.0
"""Beyond this, as for symbol fonts, the measures say no more than that two faces are unalike."""
_MIN_SHAPE_DISTANCE = 0.25
"""Added in quadrature to the shape term, in proportion to the measures' distance."""
_LOG_SCALE = -1.25
"""The constant c, which puts distances in the range of the map's Chamfer distances."""
_SHIFT_RANGES = {Measure.WEIGHT: 0.7, Measure.CONTRAST: 1.0, Measure.WIDTH: 0.3}
"""How far a shift of 1 moves each measure of the query."""
_SHIFT_EMPHASIS = 2.5
"""The extra log distance of a face that stays where the query was, under a shift of 1."""
_MAX_CLONE_DISTANCE = 0.12


class StyleMetric(RowMetric):
    """The style distances among the faces with these (n, DESCRIPTOR_SIZE) descriptors."""

    def __init__(self, descriptors: Matrix) -> None:
        super().__init__(descriptors)
        self._shapes = _SquaredDistances(descriptors[:, SHAPE])
        self._measures = _SquaredDistances(_weigh_measures(descriptors))
        self._tags = np.ascontiguousarray(descriptors[:, TAGS].T)
        self._descriptors = descriptors

    def compute_rows(self, rows: NDArray[np.intp] | slice) -> Distances:
        return self.measure_queries(self._descriptors[rows])

    def measure_queries(self, queries: Matrix) -> Distances:
        """Return the (queries, n) distances from other descriptors."""
        measure_squares = self._measures.measure_queries(_weigh_measures(queries))
        measure_distances = np.sqrt(measure_squares + _HUBER_SCALE**2) - _HUBER_SCALE
        measure_distances = np.minimum(measure_distances, _MAX_MEASURE_DISTANCE)
        shape_squares = self._shapes.measure_queries(queries[:, SHAPE])
        shape_squares += _MIN_SHAPE_DISTANCE**2 * np.minimum(measure_squares, 1)
        exponents = _TAG_WEIGHT * (1 - queries[:, TAGS] @ self._tags) + measure_distances
        return np.asarray(np.sqrt(shape_squares) * np.exp(exponents / 2 + _LOG_SCALE))

    def measure_shifted_query(self, query: Matrix, shifts: Mapping[Measure, float]) -> Distances:
        """Return the (n,) distances from one descriptor whose measures are moved by `shifts`,
        each from -1 to 1. Missing a shifted measure costs extra."""
        shifted, penalties = query.copy(), np.zeros(len(self._descriptors), np.float32)
        for measure, shift in shifts.items():
            shifted[measure] += shift * _SHIFT_RANGES[measure]
            errors = np.abs(self._descriptors[:, measure] - shifted[measure])
            penalties += errors * (_SHIFT_EMPHASIS * bool(shift) / _SHIFT_RANGES[measure])
        return np.asarray(self.measure_queries(shifted[None])[0] * np.exp(penalties / 2))

    def compute_features(self) -> Matrix:
        return np.hstack([_weigh_measures(self._descriptors), self._descriptors[:, SHAPE]])


def find_clones(descriptor: Matrix, others: Matrix) -> NDArray[np.bool_]:
    """Return which of `others` draw their letters as `descriptor` does, or very nearly."""
    columns = slice(MEASURES.start, SHAPE.stop)
    distances = np.linalg.norm(others[:, columns] - descriptor[columns], axis=1)
    return np.asarray(distances <= _MAX_CLONE_DISTANCE)


def _weigh_measures(descriptors: Matrix) -> Matrix:
    weighted = descriptors[:, MEASURES] * np.array(
        [_MEASURE_WEIGHTS[m] for m in Measure], np.float32
    )
    return np.asarray(np.round(weighted / (4 * RESOLUTION)) * (4 * RESOLUTION))


class _SquaredDistances:
    """Squared Euclidean distances to `points`, which are exact for points on a coarse grid."""

    def __init__(self, points: Matrix) -> None:
        self._columns = np.ascontiguousarray(-2 * points.T)
        self._squared_norms = np.square(points).sum(axis=1)

    def measure_queries(self, queries: Matrix) -> Matrix:
        squares = queries @ self._columns + self._squared_norms
        squares += np.square(queries).sum(axis=1, keepdims=True)
        return np.asarray(np.maximum(squares, 0, out=squares))
