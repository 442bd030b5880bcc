"""Reading a line with the glyphs of a known face, as in document image decoding (Kopec and Chou,
1994).

Each glyph is correlated with the ink at every position along the baseline. The reading is the
sequence of peaks, with little overlap between their advances, that explains the most ink.
"""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fontnet.glyphs.model import Glyph, compute_bitmap_to_em
from fontnet.glyphs.polygons import pack_shapes
from fontnet.glyphs.rasterize import rasterize_shapes
from fontnet.identification.ranking import Ranking
from fontnet.models.runtime import FloatArray

MIN_GLYPH_COUNT = 3
_MIN_EM_SIZE, _MAX_EM_SIZE, _MAX_SKEW = 8, 400, 0.7
"""A fit beyond these sizes in pixels, or this shear or slope, is degenerate."""
_GLYPH_HEIGHT, _MARGIN = 22, 3
"""Of the taller glyphs, and around the templates, in the pixels in which they are compared."""
_SMOOTHING_SIGMA = 0.7
_MAX_TEMPLATE_EXTENT = 3 * _GLYPH_HEIGHT
_MIN_EXPLAINED_FRACTION = 0.35
"""Of a template's energy. A lower peak is not a candidate."""
_PEAK_NEIGHBOURHOOD_EMS, _MIN_RELATIVE_GAIN = 0.4, 0.8
_FREE_OVERLAP_EMS, _FULL_OVERLAP_EMS = 0.03, 0.18
"""An overlap of advances beyond the first costs its square, in units of the second."""


class Peaks(NamedTuple):
    """Positions at which a template fits the ink, from left to right."""

    char_indices: NDArray[np.intp]
    origins: NDArray[np.float64]
    """The pen's x, in the strip's pixels."""
    gains: NDArray[np.float64]
    """By how much the template reduces the squared error."""

    def take_peaks(self, indices: NDArray[np.intp]) -> Peaks:
        return Peaks(self.char_indices[indices], self.origins[indices], self.gains[indices])


def has_regular_layout(ranking: Ranking) -> bool:
    """Return whether the first candidate's glyphs give a size and a baseline for decoding."""
    if ranking.glyph_count < MIN_GLYPH_COUNT:
        return False
    (scale_x, shear, _), (rise, scale_y, _), _ = _fit_em_to_line(ranking)
    is_plausible = all(_MIN_EM_SIZE < scale < _MAX_EM_SIZE for scale in (scale_x, -scale_y))
    return is_plausible and bool(max(abs(shear), abs(rise)) < _MAX_SKEW * min(scale_x, -scale_y))


class TemplateDecoder:
    """A line's ink, as a level strip at the scale of the templates of `glyphs`.

    Gains and errors are fractions of the energy of a mean glyph.

    Parameters
    ----------
    ranking
        Its first candidate gives the size, slant and baseline. See `has_regular_layout`.
    ink
        In the coordinates of `ranking.coverage`.
    letters
        Those of `glyphs` that `ink` is thought to hold. They set the templates' contrast.
    """

    def __init__(
        self, ranking: Ranking, ink: FloatArray, glyphs: Mapping[str, Glyph], letters: str
    ) -> None:
        self.chars = "".join(glyphs)
        metrics = np.array([glyph.metrics for glyph in glyphs.values()])
        fitted = ranking.candidates[0].metrics
        self.em_size = _GLYPH_HEIGHT / max(float(np.quantile(fitted[:, 3], 0.8)), 0.3)
        pixel_metrics = (metrics * self.em_size).clip(-_MAX_TEMPLATE_EXTENT, _MAX_TEMPLATE_EXTENT)
        self.lefts, bottoms, self.rights, tops, self.advances = pixel_metrics.T
        self._origin = np.ceil([-min(self.lefts.min(), 0), tops.max()]).astype(int) + _MARGIN
        size = self._origin + np.ceil([self.rights.max(), -bottoms.min()]).astype(int) + _MARGIN
        em_to_template = np.column_stack([self.em_size * np.diag([1, -1]), self._origin])

        # Each end of the strip is padded by the width of a template.
        self._to_strip = em_to_template @ np.linalg.inv(_fit_em_to_line(ranking))
        scale = float(self._to_strip[0, 0])
        self._to_strip[0, 2] = size[0]
        blur_sigma = _SMOOTHING_SIGMA / scale
        centre_shift = np.outer(self._to_strip[:, :2].sum(axis=1) - 1, [0, 0, 0.5])
        strip = cv2.warpAffine(
            cv2.GaussianBlur(ink, (0, 0), blur_sigma),
            self._to_strip + centre_shift,
            (round(scale * ink.shape[1]) + 2 * int(size[0]), int(size[1])),
        )
        transforms = em_to_template[:, :2] @ compute_bitmap_to_em(metrics)
        transforms[..., 2] += self._origin
        self._templates = rasterize_shapes(
            pack_shapes([glyph.shape for glyph in glyphs.values()]),
            transforms[:, None],
            (size[1], size[0]),
            scale * float(np.hypot(ranking.blur_sigma, blur_sigma)),
        )
        energies = np.square(self._templates).sum(axis=(1, 2))
        mean_energy = energies[[*map(self.chars.index, letters)]].mean()
        self._strip = np.asarray(
            strip / np.sqrt(np.square(strip).sum() / len(letters) + 1e-9), np.float32
        )
        self.column_energies = np.square(self._strip, dtype=float).sum(axis=0)
        self._templates /= np.sqrt(mean_energy)
        self._energies = energies / mean_energy

    def map_boxes(self, boxes: FloatArray) -> NDArray[np.float64]:
        """Return the left and right of the line's (N, 4) `boxes` in the strip, as (N, 2)."""
        scale, shear, shift = self._to_strip[0]
        return np.asarray(scale * boxes[:, ::2] + shear * boxes[:, 1::2].mean(1)[:, None] + shift)

    def get_spans(self, peaks: Peaks) -> NDArray[np.float64]:
        """Return the left and right of the ink of each of `peaks`, as (N, 2)."""
        extents = np.column_stack([self.lefts, self.rights])
        return np.asarray(extents[peaks.char_indices] + peaks.origins[:, None])

    def find_peaks(self) -> Peaks:
        count, height, width = self._templates.shape
        windows = sliding_window_view(self._strip.T.copy().ravel(), width * height)[::height]
        products = np.ascontiguousarray(windows) @ self._templates.mT.reshape(count, -1).T
        gains = 2 * products - self._energies
        before, centre, after = gains[:-2], gains[1:-1], gains[2:]
        is_peak = (centre >= before) & (centre > after)
        x, indices = np.nonzero(is_peak & (centre > _MIN_EXPLAINED_FRACTION * self._energies))
        before, centre, after = (values[x, indices] for values in (before, centre, after))
        offsets = (after - before) / (2 * (2 * centre - before - after))  # Of a parabola's vertex.
        origins = x + 1 + offsets + self._origin[0]
        return Peaks(indices, origins, centre + offsets * (after - before) / 4).take_peaks(
            np.argsort(origins, kind="stable")
        )

    def find_dominated_peaks(self, peaks: Peaks) -> NDArray[np.bool_]:
        """Flag the peaks that explain much less than another one nearby, as l does in b."""
        centres = self.get_spans(peaks).mean(axis=1).clip(0, self._strip.shape[1] - 1).astype(int)
        best_gains = np.zeros((1, self._strip.shape[1]))
        np.maximum.at(best_gains[0], centres, peaks.gains)
        window = np.ones((1, round(_PEAK_NEIGHBOURHOOD_EMS * self.em_size) | 1), np.uint8)
        return np.asarray(
            peaks.gains < _MIN_RELATIVE_GAIN * cv2.dilate(best_gains, window)[0, centres]
        )

    def select_peaks(self, peaks: Peaks, bonuses: NDArray[np.float64], tracking: float) -> Peaks:
        """Return the sequence of `peaks` with the highest sum of gains and `bonuses`, less the cost
        of its overlaps. `tracking` is in the strip's pixels."""
        unit, scores = _FULL_OVERLAP_EMS * self.em_size, peaks.gains + bonuses
        steps = self.advances[peaks.char_indices] + tracking - _FREE_OVERLAP_EMS * self.em_size
        starts, ends = peaks.origins / unit, np.append(-np.inf, peaks.origins + steps) / unit
        totals, previous = np.zeros(len(ends)), np.zeros(len(ends), np.intp)
        for node, (start, score) in enumerate(zip(starts, scores, strict=True), 1):
            options = totals[:node] - np.maximum(ends[:node] - start, 0) ** 2
            previous[node] = options.argmax()
            totals[node] = options[previous[node]] + score
        path = [int(totals.argmax())]
        while path[-1]:
            path.append(int(previous[path[-1]]))
        return peaks.take_peaks(np.array(path[-2::-1], np.intp) - 1)

    def compute_column_errors(self, peaks: Peaks) -> NDArray[np.float64]:
        """Return the squared error in each column of the strip that the glyphs at `peaks` leave."""
        residual, width = self._strip.astype(float), self._templates.shape[2]
        for index, left in zip(peaks.char_indices, peaks.origins - self._origin[0], strict=True):
            column, fraction = int(left), left % 1
            residual[:, column : column + width] -= (1 - fraction) * self._templates[index]
            residual[:, column + 1 : column + width + 1] -= fraction * self._templates[index]
        return np.asarray(np.square(residual).sum(axis=0))


def _fit_em_to_line(ranking: Ranking) -> NDArray[np.float64]:
    """Return the 3 × 3 transform from ems, y upwards from the baseline, to the line's pixels."""
    best = ranking.candidates[0]
    bitmap_to_em = compute_bitmap_to_em(best.metrics)
    linear = best.transforms[..., :2] @ np.linalg.inv(bitmap_to_em[..., :2])
    x, y = (best.transforms[..., 2:] - linear @ bitmap_to_em[..., 2:])[..., 0].T
    first, second = np.triu_indices(len(x), 1)
    slope = np.median((y[second] - y[first]) / (x[second] - x[first]).clip(1))  # Theil-Sen.
    (scale_x, shear), (_, scale_y) = np.median(linear, axis=0)
    return np.array(
        [[scale_x, shear, 0], [slope * scale_x, scale_y, np.median(y - slope * x)], [0, 0, 1]]
    )
