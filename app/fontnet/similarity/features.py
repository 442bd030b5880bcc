"""The features of a face's style, computed from a sample of its glyphs.

There are three blocks. The pooled block describes strokes, corners and terminals, in any script.
The blocks of capitals and of small letters describe each letter's construction and proportions.
"""

import math
from collections.abc import Mapping
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.model import Glyph, Traits
from fontnet.similarity.measures import NO_X_HEIGHT, Measure
lazy from fontnet.similarity.histograms import compute_histograms
lazy from fontnet.similarity.outline_samples import OutlineSamples, sample_outlines

type Vector = NDArray[np.float32]

UPPERCASE, LOWERCASE = "ABGHMOQRS", "aefgiknorsty"
LETTERS = UPPERCASE + LOWERCASE

_FLAT_CAPITALS, _SHORT_LETTERS = "ABHMR", "aenos"
_ROUND_LETTERS = "Oo"
"""They give the stroke widths, having no terminals whose normals would run along a stroke."""
_THIN_QUANTILE, _THICK_QUANTILE = 0.1, 0.8
_MIN_EMS = 1e-3
_MAX_CAP_HEIGHTS = 3


class FaceFeatures(NamedTuple):
    pooled: Vector
    uppercase: Vector | None
    """None unless the face has all of UPPERCASE."""
    lowercase: Vector | None
    measures: Vector
    """Indexed by `Measure`."""


def compute_features(glyphs: Mapping[str, Glyph], measured: Traits) -> FaceFeatures:
    """Describe a face by one or more `glyphs`, and the traits that were `measured` from them."""
    chars = sorted(glyphs)
    metrics = np.array([glyphs[char].metrics for char in chars], np.float32)
    capitals = [glyphs[char] for char in _FLAT_CAPITALS if char in glyphs] or glyphs.values()
    cap_height = max(_MIN_EMS, median(g.metrics.top - g.metrics.bottom for g in capitals))
    metrics = (metrics / cap_height).clip(-_MAX_CAP_HEIGHTS, _MAX_CAP_HEIGHTS)
    samples = sample_outlines([glyphs[char] for char in chars], cap_height)
    thin, thick = _measure_stroke_widths(samples, chars)
    x_heights = [glyphs[char].metrics.top / cap_height for char in _SHORT_LETTERS if char in glyphs]

    measures = np.zeros(len(Measure), np.float32)
    measures[Measure.WEIGHT] = math.log(thick)
    measures[Measure.CONTRAST] = math.log(thick / thin)
    measures[Measure.WIDTH] = math.log(max(_MIN_EMS, float(metrics[:, -1].mean())))
    has_both_cases = x_heights and any(char in glyphs for char in _FLAT_CAPITALS)
    measures[Measure.X_HEIGHT] = np.clip(median(x_heights), 0, 1) if has_both_cases else NO_X_HEIGHT
    measures[Measure.SLANT] = math.radians(measured.slant or 0)
    measures[Measure.MONOSPACE] = bool(measured.monospace)
    measures[Measure.MISSING_LETTERS] = sum(char not in glyphs for char in LETTERS) / len(LETTERS)

    histograms = compute_histograms(samples, len(chars), thick)
    letters = np.hstack([histograms.directions, histograms.turns, metrics], dtype=np.float32)

    def select_letters(block: str) -> Vector | None:
        return letters[[*map(chars.index, block)]] if all(map(chars.count, block)) else None

    return FaceFeatures(
        histograms.pooled, select_letters(UPPERCASE), select_letters(LOWERCASE), measures
    )


def _measure_stroke_widths(samples: OutlineSamples, chars: list[str]) -> tuple[float, float]:
    """Return the width of the thin strokes and of the thick ones, in cap heights."""
    is_round = np.array([char in _ROUND_LETTERS for char in chars])[samples.glyph]
    widths = np.sort(samples.stroke_width[is_round] if is_round.any() else samples.stroke_width)
    if not len(widths):
        return 1, 1
    return widths[int(_THIN_QUANTILE * len(widths))], widths[int(_THICK_QUANTILE * len(widths))]
