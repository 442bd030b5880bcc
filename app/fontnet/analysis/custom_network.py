"""Networks of the user's own items, from a distance matrix or a metric."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fontnet.analysis.graph import Network
from fontnet.analysis.metrics import MatrixMetric
from fontnet.core.errors import FontnetError
from fontnet.glyphs.model import SIZE
lazy from fontnet.glyphs.codec import encode_shape

_SYMMETRY_TOLERANCE = 1e-4
"""Relative to the largest distance. It allows for rounding in matrices made by dot products."""


def build_network(
    data: ArrayLike | Sequence[Any],
    metric: Callable[[Any, Any], float] | None = None,
    *,
    names: Sequence[str] | None = None,
    glyphs: Sequence[ArrayLike] | None = None,
) -> Network:
    """Join n items in their exact minimum spanning tree. Their ids are 0 to n - 1.

    Parameters
    ----------
    data
        Without `metric`, a symmetric (n, n) matrix of finite, non-negative distances, whose
        diagonal is ignored. With it, the n items.
    metric
        The distance between two items. It is called once for each pair.
    names
        A name for each item; its id by default.
    glyphs
        A `Glyph` or a 200 × 200 boolean bitmap for each item, to draw it with.
    """
    matrix = _validate_matrix(data if metric is None else _measure_pairs(data, metric))
    count = len(matrix)
    for parameter, values in {"names": names, "glyphs": glyphs}.items():
        if values is not None and len(values) != count:
            raise FontnetError(f"{parameter} must have {count} items, got {len(values)}")
    shapes = [] if glyphs is None else [[*map(_encode_glyph, glyphs)]]
    node_names = [*map(str, range(count) if names is None else names)]
    return Network([*range(count)], node_names, MatrixMetric(matrix), shapes)


def _measure_pairs(items: Any, metric: Callable[[Any, Any], float]) -> NDArray[np.float32]:
    matrix = np.zeros((len(items), len(items)), np.float32)
    for (row, first), (column, second) in combinations(enumerate(items), 2):
        matrix[row, column] = matrix[column, row] = metric(first, second)
    return matrix


def _validate_matrix(data: Any) -> NDArray[np.float32]:
    try:
        matrix = np.array(data, np.float32)
    except (TypeError, ValueError) as error:
        raise FontnetError("without a metric, data must be a matrix of numbers") from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise FontnetError(f"distances must be a square matrix, got the shape {matrix.shape}")
    np.fill_diagonal(matrix, 0)
    if len(invalid := np.argwhere(~(np.isfinite(matrix) & (matrix >= 0)))):
        row, column = invalid[0]
        raise FontnetError(
            f"distances must be finite and non-negative, got {matrix[row, column]}"
            f" at [{row}, {column}]"
        )
    if len(
        asymmetric := np.argwhere(matrix - matrix.T > _SYMMETRY_TOLERANCE * matrix.max(initial=0))
    ):
        row, column = asymmetric[0]
        raise FontnetError(
            f"distances must be symmetric, got {matrix[row, column]:g} at [{row}, {column}]"
            f" and {matrix[column, row]:g} at [{column}, {row}]"
        )
    return np.asarray(np.abs(np.maximum(matrix, matrix.T)))  # abs turns -0.0 into 0.0.


def _encode_glyph(glyph: ArrayLike) -> bytes:
    bitmap = np.asarray(glyph, bool)
    if bitmap.shape != (SIZE, SIZE):
        raise FontnetError(f"each glyph must have the shape ({SIZE}, {SIZE}), got {bitmap.shape}")
    return encode_shape(bitmap)
