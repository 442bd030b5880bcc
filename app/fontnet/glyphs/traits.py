"""Weight, width, slant and pitch measured from glyphs, since many fonts do not declare them."""

import math
from collections.abc import Mapping
from statistics import median

import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.codec import decode_shapes
from fontnet.glyphs.model import SIZE, Glyph, Metrics, Traits

MEASURED_LETTERS = "HIOTiml"
_SYMMETRIC_CHARS = "HIOTAVXloix08"
_SLANT_SAMPLE_COUNT = 5
_MIN_SLANT_ROWS = 20
_MIDDLE_ROWS = slice(SIZE // 5, SIZE - SIZE // 5)
_MAX_MONOSPACE_SPREAD = 0.005
"""The range of advances, in ems, that still counts as fixed pitch."""

# Stem thickness over cap height: the medians of the bundled faces that declare each weight.
_STEM_RATIOS = (0.035, 0.055, 0.085, 0.125, 0.15, 0.18, 0.2, 0.237, 0.265)
_WEIGHTS = range(100, 1000, 100)
# Likewise for widths: the mean advance of H, O and T over cap height.
_ADVANCE_RATIOS = (0.62, 0.73, 0.83, 0.98, 1.13, 1.22, 1.95)
_WIDTHS = (50, 62.5, 75, 100, 112.5, 125, 200)


def measure_traits(glyphs: Mapping[str, Glyph], has_advances: bool = True) -> Traits:
    """Measure each trait for which `glyphs` has the letters; the others are None.

    `has_advances` is False for glyphs from images, whose advances are nominal.
    """
    # H, I and T come first, so the stems are measured on some of these too.
    chars = [char for char in _SYMMETRIC_CHARS if char in glyphs][:_SLANT_SAMPLE_COUNT]
    bands = decode_shapes([glyphs[char].shape for char in chars])[:, _MIDDLE_ROWS]
    weight = width = slant = monospace = None
    if shears := _measure_shears(bands):
        slant = round(math.degrees(math.atan(median(shears))))
    if stem_ratios := [
        _measure_stem_ratio(band, glyphs[char].metrics)
        for char, band in zip(chars, bands, strict=True)
        if char in "HIT"
    ]:
        weight = round(float(np.interp(median(stem_ratios), _STEM_RATIOS, _WEIGHTS)))
    if has_advances and all(char in glyphs for char in "HOT"):
        width = round(float(np.interp(_measure_advance_ratio(glyphs), _ADVANCE_RATIOS, _WIDTHS)))
    if has_advances and all(char in glyphs for char in "imHI"):
        advances = [glyphs[char].metrics.advance for char in "imHI"]
        monospace = max(advances) - min(advances) < _MAX_MONOSPACE_SPREAD
    return Traits(weight, width, slant, monospace)


def _measure_stem_ratio(band: NDArray[np.bool_], metrics: Metrics) -> float:
    """Return the median length of a horizontal run of ink, over the glyph's height."""
    padded = np.zeros((len(band), SIZE + 2), np.bool_)
    padded[:, 1:-1] = band
    (edges,) = (padded.ravel()[1:] != padded.ravel()[:-1]).nonzero()
    run_lengths: list[int] = (edges[1::2] - edges[::2]).tolist()
    aspect_ratio = max(1.0, (metrics.right - metrics.left) / (metrics.top - metrics.bottom))
    return median(run_lengths) * aspect_ratio / SIZE if run_lengths else 0.0


def _measure_advance_ratio(glyphs: Mapping[str, Glyph]) -> float:
    cap_height = glyphs["H"].metrics.top - glyphs["H"].metrics.bottom
    return sum(glyphs[char].metrics.advance for char in "HOT") / 3 / cap_height


def _measure_shears(bands: NDArray[np.bool_]) -> list[float]:
    """Return how far the midline of each tall, symmetric letter moves right per pixel up."""
    # argmax is fast only along contiguous rows, and bits reverse faster than bytes.
    lines = bands.reshape(-1, SIZE)
    mirrored = np.unpackbits(np.packbits(lines, axis=1)[:, ::-1], axis=1, bitorder="little")
    midlines = (lines.argmax(axis=1) - mirrored.view(np.bool_).argmax(axis=1)) / 2
    shears = []
    for midline, has_ink in zip(midlines.reshape(bands.shape[:2]), bands.any(axis=2), strict=True):
        (rows,) = has_ink.nonzero()
        if len(rows) >= _MIN_SLANT_ROWS:
            upper, lower = rows[: len(rows) // 2], rows[-(len(rows) // 2) :]
            shears.append(median(((midline[upper] - midline[lower]) / (lower - upper)).tolist()))
    return shears
