"""Nonlinear size normalization: the input of the Han classifier and the symbol embedder.

Writers compress one part of a character and stretch another. Resampling each axis so that every
row and column holds a more equal fraction of the stroke edges (line density equalization) removes
much of that variation. The resampling is separable, so it is two matrix products.
"""

import numpy as np
from numpy.typing import NDArray

INPUT_SIZE = 64
_CONTENT_SIZE = 60
"""The length of the ink's longer side in the output, in pixels."""
_ASPECT_EXPONENT = 0.45
"""The output's aspect ratio is the ink's to this power."""
_EQUALIZATION = 0.55
"""0 resamples linearly, and 1 makes the edge density uniform."""
_CROSS_EDGE_WEIGHT = 0.35
"""The weight in an axis's density of the edges that run along that axis."""
_SMOOTHING_RATE = 14
"""The density is smoothed with a decay length of the ink's length divided by this."""
_INK_THRESHOLD = 0.3
"""Coverage above this fraction of the maximum defines the bounding box."""


def normalize_character(coverage: NDArray[np.float32]) -> NDArray[np.float32]:
    """Crop a character to its ink and resample it to the networks' input.

    Parameters
    ----------
    coverage : (height, width) array
        0 for background and up to 1 for ink.

    Returns
    -------
    (INPUT_SIZE, INPUT_SIZE) array
        Centred, with a maximum of 1. All zeros if there is no ink.
    """
    output = np.zeros((INPUT_SIZE, INPUT_SIZE), np.float32)
    row_maxima = coverage.max(axis=1)
    threshold = _INK_THRESHOLD * row_maxima.max()
    if threshold <= 0:
        return output
    rows, columns = _find_span(row_maxima > threshold), _find_span(coverage.max(axis=0) > threshold)
    x_edges, y_edges = coverage.copy(), coverage.copy()
    x_edges[:, 1:] -= coverage[:, :-1]
    y_edges[1:] -= coverage[:-1]
    x_edges, y_edges = np.abs(x_edges), np.abs(y_edges)
    ink = coverage[rows, columns]
    row_density = (y_edges[rows] + _CROSS_EDGE_WEIGHT * x_edges[rows]).sum(axis=1)
    column_density = (x_edges + _CROSS_EDGE_WEIGHT * y_edges).sum(axis=0)[columns]
    row_weights = _compute_resampling_matrix(row_density, max(ink.shape))
    column_weights = _compute_resampling_matrix(column_density, max(ink.shape))
    content = row_weights @ ink @ column_weights.T
    height, width = content.shape
    top, left = (INPUT_SIZE - height) // 2, (INPUT_SIZE - width) // 2
    output[top : top + height, left : left + width] = content / content.max()
    return output


def _find_span(is_inked: NDArray[np.bool_]) -> slice:
    return slice(is_inked.argmax(), len(is_inked) - is_inked[::-1].argmax())


def _compute_resampling_matrix(
    edge_density: NDArray[np.float32], longer_side: int
) -> NDArray[np.float32]:
    """Return area-averaging weights for one axis, of shape (output pixels, input pixels)."""
    length = len(edge_density)
    output_length = max(2, round(_CONTENT_SIZE * (length / longer_side) ** _ASPECT_EXPONENT))
    decay = np.exp(-_SMOOTHING_RATE / length)
    smoothed = _smooth_forward(_smooth_forward(edge_density, decay)[::-1], decay)[::-1]
    density = _EQUALIZATION * smoothed / (smoothed.sum() + 1e-9) + (1 - _EQUALIZATION) / length
    cumulative = np.zeros(length + 1)
    density.cumsum(out=cumulative[1:])
    pixel_edges = np.arange(length + 1, dtype=np.float32)
    quantiles = np.arange(output_length + 1) * (cumulative[-1] / output_length)
    cuts = np.interp(quantiles, cumulative, pixel_edges).astype(np.float32)[:, None]
    covered = np.minimum(np.maximum(cuts - pixel_edges[:-1], 0), 1)
    return np.asarray((covered[1:] - covered[:-1]) / (cuts[1:] - cuts[:-1]))


def _smooth_forward(values: NDArray[np.floating], decay: float) -> NDArray[np.float64]:
    """Return y with y[0] = values[0] and y[i] = decay * y[i - 1] + (1 - decay) * values[i]."""
    powers = decay ** np.arange(len(values))
    return np.asarray(powers * (decay * values[0] + (1 - decay) * (values / powers).cumsum()))
