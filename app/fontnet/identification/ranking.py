"""The faces ranked for one line, and the probability that the first is the font itself."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import chain, repeat
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.model import SIZE
from fontnet.identification.calibration import load_weight_vector
from fontnet.identification.glyph_sample import GlyphSample
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.imaging.binarize import Coverage
from fontnet.models.runtime import FloatArray, sigmoid

_ALIAS_PIXEL_TOLERANCE = 0.5
"""The mean difference, out of 255, within which two faces' thumbnails look the same."""
_ALIAS_METRIC_TOLERANCE = 0.003
"""In ems."""
_COPY_TOLERANCE_RATIO = 3
_DISTANCE_FLOOR = 0.01
_MAX_LOG_MARGIN = 1.5
_MIN_CALIBRATED_GLYPH_COUNT = 5
_MAX_LINE_HEIGHT = 48
"""Taller text is reduced to about this height, so its size adds no evidence."""
_THRESHOLD_LOG_ODDS = 3.0
"""Lines are weighed against each other as if a match at the threshold had these log odds."""


class Candidate(NamedTuple):
    """One way to typeset N glyphs of the image, and how well it fits."""

    face_rows: list[int]
    """The rows in the thumbnail index of all the faces that typeset them alike."""
    letters: str
    shapes: list[bytes]
    """Empty for a glyph that the faces lack."""
    thumbnails: list[NDArray[np.uint8]]
    metrics: FloatArray = np.zeros(1, np.float32)
    transforms: NDArray[np.float64] = np.eye(2, 3)[None]
    """(N, 2, 3) From each glyph's bitmap to the ink's pixels."""
    reading_cost: float = 0.0
    features: NDArray[np.float64] = np.zeros(0)
    distance: float = np.inf

    def looks_like(self, other: Candidate, tolerance_ratio: float = 1) -> bool:
        pixel_tolerance = tolerance_ratio * _ALIAS_PIXEL_TOLERANCE
        return (
            len(self.thumbnails) == len(other.thumbnails)
            and all(
                cv2.norm(first, second, cv2.NORM_L1) <= pixel_tolerance * first.size
                for first, second in zip(self.thumbnails, other.thumbnails, strict=True)
            )
            and bool(
                abs(self.metrics - other.metrics).max() <= tolerance_ratio * _ALIAS_METRIC_TOLERANCE
            )
        )

    def has_design_of(self, other: Candidate) -> bool:
        """Return whether the glyphs differ only as a copy's do, in rounding and in size."""
        scale = self.metrics[..., -1].sum() / (other.metrics[..., -1].sum() + 1e-6)
        return self.looks_like(other._replace(metrics=other.metrics * scale), _COPY_TOLERANCE_RATIO)


class Ranking(NamedTuple):
    """A line or a lone letter, with its candidates."""

    text: str
    polygon: FloatArray
    height: float
    """Of the taller glyphs, in the image's pixels."""
    coverage: Coverage
    candidates: list[Candidate]
    """By ascending distance. Empty if no face has the characters."""
    sample: GlyphSample | None = None
    """The glyphs that were fitted, or None for a lone letter, whose `coverage` is its bitmap."""
    blur_sigma: float = 1.0
    distance_scale: float = 1.0
    """From the pixels of `coverage` to those of a capital that is SIZE high."""

    @property
    def best_distance(self) -> float:
        return self.candidates[0].distance if self.candidates else np.inf

    @property
    def glyph_count(self) -> int:
        return len(self.sample) if self.sample else 1


class ConfidenceFeature(IntEnum):
    BIAS = 0
    LOG_DISTANCE = 1
    LOG_HEIGHT = 2
    LOG_MARGIN = 3
    """The logarithm of the next unrelated family's distance over the best."""
    LOG_GLYPH_COUNT = 4
    LOG_BLUR = 5


def compute_confidence_features(
    index: ThumbnailIndex, ranking: Ranking, runner_up_count: int = 1
) -> NDArray[np.float64]:
    """Return the evidence that the first candidate is the font, indexed by ConfidenceFeature.

    The margin is the mean over the next `runner_up_count` unrelated designs.
    """
    log_distance = np.log(ranking.best_distance + _DISTANCE_FLOOR)
    distances = chain(
        _iterate_runner_up_distances(index, ranking), repeat(2 * ranking.best_distance)
    )
    log_margins = (
        np.log(np.fromiter(distances, float, runner_up_count) + _DISTANCE_FLOOR) - log_distance
    )
    log_margin = min(log_margins.mean(), _MAX_LOG_MARGIN)
    glyph_count = ranking.glyph_count
    if ranking.sample and glyph_count < _MIN_CALIBRATED_GLYPH_COUNT:
        # Some face fits one or two glyphs by chance.
        log_margin *= (glyph_count / _MIN_CALIBRATED_GLYPH_COUNT) ** 0.5
        glyph_count = _MIN_CALIBRATED_GLYPH_COUNT
    height = min(ranking.height, _MAX_LINE_HEIGHT if ranking.sample else SIZE)
    sizes = np.log([height, glyph_count, ranking.blur_sigma])
    return np.array([1, log_distance, sizes[0], log_margin, *sizes[1:]])


def _iterate_runner_up_distances(index: ThumbnailIndex, ranking: Ranking) -> Iterator[float]:
    """Yield the distance of each further family that is not a sibling or a copy of the first."""
    best = ranking.candidates[0]
    is_copy = best.has_design_of if ranking.sample else best.looks_like
    seen = {index.superfamilies[row] for row in best.face_rows}
    for candidate in ranking.candidates:
        families = {index.superfamilies[row] for row in candidate.face_rows}
        if families.isdisjoint(seen) and not is_copy(candidate):
            seen |= families
            yield candidate.distance


def compute_log_odds(index: ThumbnailIndex, ranking: Ranking, runner_up_count: int = 1) -> float:
    """Return the log odds that the first candidate is the font, offset so that 0 is the threshold
    of `likely_the_font`."""
    if not ranking.candidates:
        return -np.inf
    weights = load_weight_vector(
        "line_is_font" if ranking.sample else "letter_is_font", ConfidenceFeature
    )
    return float(compute_confidence_features(index, ranking, runner_up_count) @ weights)


def compute_confidence(log_odds: float) -> float:
    """Return a weight from 0 to 1 for a match, given its `compute_log_odds`."""
    return sigmoid(log_odds + _THRESHOLD_LOG_ODDS)
