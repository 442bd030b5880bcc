"""Other ways to separate a line's ink, for lettering in several colours or on a busy background."""

from collections.abc import Iterator

import numpy as np

from fontnet.imaging.binarize import Coverage
from fontnet.models.runtime import FloatArray
from fontnet.ocr.rectification import estimate_border_colour
from fontnet.ocr.text_line import TextLine

_LAYER_COUNT, _ITERATION_COUNT, _SAMPLE_SIZE = 3, 6, 2000
_MIN_COLOUR_DISTANCE = 50
"""Out of 255. Closer clusters are one layer."""
_MIN_AREA, _MAX_AREA = 0.08, 0.75
"""Of the line's image."""
_MAX_OVERLAP = 0.75
"""The intersection over union above which a layer is the ink that the line already has."""
_SILHOUETTE_DISTANCE = 30
"""Out of 255. A pixel that differs from the background by this is half ink."""
_MIN_INK_COVERAGE = 0.25
_MIN_HUE_VARIANCE = 0.02
"""The ink's variance across its main colour axis, as a fraction of that along it."""


def separate_colour_layers(line: TextLine) -> Iterator[Coverage]:
    """Yield the coverage of each main colour of `line` that could be ink and has not been tried."""
    colours = line.image.reshape(-1, 3).astype(np.float32)
    centres = _cluster_colours(colours[:: len(colours) // _SAMPLE_SIZE + 1])
    squared = _compute_squared_distances(colours, centres)
    for layer, separations in enumerate(_compute_squared_distances(centres, centres)):
        others = separations > _MIN_COLOUR_DISTANCE**2
        # The position along the line from each other colour to this one; the least decides.
        fractions = 0.5 + (squared[:, others] - squared[:, [layer]]) / (2 * separations[others])
        coverage = fractions.min(axis=1, initial=1).clip(0).reshape(line.coverage.shape)
        overlap = (
            np.minimum(coverage, line.coverage).sum() / np.maximum(coverage, line.coverage).sum()
        )
        if _MIN_AREA < (coverage > 0.5).mean() < _MAX_AREA and overlap < _MAX_OVERLAP:
            yield coverage


def extract_silhouette(line: TextLine) -> Coverage | None:
    """Return all that differs from the background, if the letters have several hues.

    That is how a colour font is stored.
    """
    differences = line.image - np.array(estimate_border_colour(line.image), np.float32)
    ink = differences[line.coverage > _MIN_INK_COVERAGE]
    minor, major = np.linalg.eigvalsh(ink.T @ ink)[1:]
    if minor <= _MIN_HUE_VARIANCE * major:
        return None
    return np.asarray(abs(differences).max(axis=2) / _SILHOUETTE_DISTANCE - 0.5).clip(0, 1)


def _cluster_colours(colours: FloatArray) -> FloatArray:
    """Return the centres that k-means finds from a farthest-point start."""
    centres = np.median(colours, axis=0, keepdims=True)
    while len(centres) < _LAYER_COUNT:
        farthest = _compute_squared_distances(colours, centres).min(axis=1).argmax()
        centres = np.vstack([centres, colours[farthest]])
    for _ in range(_ITERATION_COUNT):
        labels = _compute_squared_distances(colours, centres).argmin(axis=1)
        centres = np.array(
            [np.median(colours[labels == label], axis=0) for label in np.unique(labels)]
        )
    return np.asarray(centres, np.float32)


def _compute_squared_distances(colours: FloatArray, centres: FloatArray) -> FloatArray:
    squares = np.einsum("ij,ij->i", colours, colours)[:, None] + np.square(centres).sum(axis=1)
    return np.asarray(squares - 2 * colours @ centres.T, np.float32)
