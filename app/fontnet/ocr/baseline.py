"""Correcting a line's band from the boxes of its characters, once they have been read.

A detector's band is approximate. The bottoms of the letters that sit on the baseline give its true
tilt and curve, and the heights of letters of one class give its perspective.
"""

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import NDArray

from fontnet.models.line_recognizer import LineAnalysis
from fontnet.ocr.character_boxes import align_letters, vote_on_boxes
from fontnet.ocr.protocols import TextRegion, join_edges
from fontnet.ocr.rectification import LineMesh

_HEIGHT_CLASSES = ("ABCDEFGHIKLMNOPRSTUVWXYZbdhkl", "acemnorsuvwxz")
_BASELINE_CHARS = "".join(_HEIGHT_CLASSES) + "it0128"
_MIN_CURVED_CHAR_COUNT = _MIN_PERSPECTIVE_CHAR_COUNT = 6
_MAX_BASELINE_DRIFT = 0.05
"""As a fraction of the line image's height."""
_MIN_TAPER = 0.12
"""The relative change in letter height from end to end that is taken for perspective."""
_MIN_TAPER_SIGNIFICANCE = 5
"""In standard errors."""
_MIN_TEXT_FILL, _MAX_TEXT_FILL = 0.6, 0.9
"""Of the line image's height."""
_EDGE_FRACTION = 0.05
_MIN_CLEARANCE = 1
"""In pixels."""
_EDGE_POINT_COUNT = 9


def fit_region(
    mesh: LineMesh, letters: str, analysis: LineAnalysis, is_certain: bool
) -> TextRegion | None:
    """Return the band of `letters` in the image, or None if `mesh` already fits them.

    If the reading `is_certain`, a band that is only tight fits.
    """
    if mesh.is_stacked or not letters or (peaks := align_letters(analysis, letters)) is None:
        return None
    left, top, right, bottom = vote_on_boxes(analysis, peaks).astype(float).T
    x = (left + right) / 2
    is_on_baseline = np.array([char in _BASELINE_CHARS for char in letters])
    baseline = _fit_baseline(x[is_on_baseline], bottom[is_on_baseline], mesh.height)
    scale = _fit_scale(x, bottom - top, letters)
    ascent = ((top - baseline(x)) / scale(x)).min()
    descent = ((bottom - baseline(x)) / scale(x)).max()
    is_level = np.ptp(baseline(x)) < _MAX_BASELINE_DRIFT * mesh.height and not scale.degree()
    # A box that reaches the edge belongs to a character that may go on beyond it.
    edge_width = _EDGE_FRACTION * mesh.height
    is_top_cut, is_bottom_cut = top.min() < edge_width, bottom.max() > mesh.height - edge_width
    ascent, descent = ascent - edge_width * is_top_cut, descent + edge_width * is_bottom_cut
    is_clipped = is_top_cut or is_bottom_cut or left.min() < 0
    fills_height = _MIN_TEXT_FILL < (descent - ascent) / mesh.height < _MAX_TEXT_FILL
    is_inside = min(left.min(), top.min(), mesh.height - bottom.max()) > _MIN_CLEARANCE
    is_tight = is_certain and is_inside and descent - ascent > _MIN_TEXT_FILL * mesh.height
    if is_level and (is_tight or (fills_height and not is_clipped)):
        return None
    if is_level:
        baseline = Polynomial([baseline(x).mean()])
    # The ends stay where they are: a character there may be read once the band is right.
    margin = descent - ascent
    start, end = max(left.min() - margin, 0.1 * mesh.height), right.max() + margin
    end = min(end, mesh.width - 0.1 * mesh.height)
    samples = np.linspace(min(start, left.min()), max(end, right.max()), _EDGE_POINT_COUNT)
    points = np.column_stack([samples, baseline(samples)])
    tangents = np.gradient(points, axis=0, edge_order=2)
    normals = tangents[:, ::-1] * (-1, 1) * (scale(samples) / np.hypot(*tangents.T))[:, None]
    if scale.degree():  # In perspective, upright strokes stay parallel.
        normals = np.column_stack([0 * samples, scale(samples)])
    top_edge, bottom_edge = points + ascent * normals, points + descent * normals
    return join_edges(mesh.map_to_image(top_edge), mesh.map_to_image(bottom_edge))


def _fit_baseline(x: NDArray[np.float64], y: NDArray[np.float64], line_height: int) -> Polynomial:
    """Fit the lowest-degree polynomial that explains the characters' bottoms, robustly."""
    best, best_error = Polynomial([0]), np.inf
    max_degree = 0 if len(x) < 3 else 1 if len(x) < _MIN_CURVED_CHAR_COUNT else 2
    for degree in range(min(max_degree + 1, len(np.unique(x)) - 1)):
        weights, powers = np.ones_like(x), np.vander(x, degree + 1, increasing=True)
        for _ in range(3):
            coefficients = np.linalg.lstsq(powers * weights[:, None], y * weights)[0]
            residuals = abs(powers @ coefficients - y) / line_height
            weights = 1 / np.hypot(1, residuals / 0.02)
        if (error := residuals.mean() + 0.005) < 0.6 * best_error:
            best, best_error = Polynomial(coefficients), error
    return best


def _fit_scale(x: NDArray[np.float64], heights: NDArray[np.float64], letters: str) -> Polynomial:
    """Return the relative size of the letters as a function of x, constant unless they taper."""
    offsets, log_ratios = [], []
    for chars in _HEIGHT_CLASSES:
        if (is_member := np.array([char in chars for char in letters])).sum() > 1:
            offsets += [*x[is_member] - x[is_member].mean()]
            log_ratios += [*np.log(heights[is_member]) - np.log(heights[is_member]).mean()]
    if len(offsets) < _MIN_PERSPECTIVE_CHAR_COUNT or not (spread := np.dot(offsets, offsets)):
        return Polynomial([1])
    slope = np.dot(offsets, log_ratios) / spread
    standard_error = np.std(np.array(log_ratios) - slope * np.array(offsets), ddof=3) / spread**0.5
    taper = abs(slope) * np.ptp(x)
    if not _MIN_TAPER < taper < 1 or abs(slope) < _MIN_TAPER_SIGNIFICANCE * standard_error:
        return Polynomial([1])
    return Polynomial([1 - slope * (x.min() + x.max()) / 2, slope])
