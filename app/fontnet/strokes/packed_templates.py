"""Templates in the form that matching reads: normalized, resampled and refined by EM."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.strokes.geometry import (
    POINT_COUNT,
    FloatArray,
    IndexArray,
    compute_frames,
    expand_ranges,
    get_ranges,
    resample_polylines,
)
from fontnet.strokes.mixtures import STROKE_QUANTITY_COUNT, Mixtures
from fontnet.strokes.registration import Drawings
from fontnet.strokes.templates import TemplateSet

PRIOR_MISS_PROBABILITY = 0.08
PRIOR_LIGATURE_PROBABILITY = 0.15
_LIGATURE_WEIGHT = 1.2
_TYPICAL_STROKE_COUNT, _TYPICAL_LENGTH = 10, 0.35
_LENGTH_OFFSET = 0.1
"""Added to a length before taking its logarithm, since even a dot's position varies."""


class Refinement(NamedTuple):
    """The parameters that EM fits, with a row for each of `TemplateSet.tie_groups`."""

    shifts: FloatArray
    """POINT_COUNT × (x, y): the offset of each point's mean from the template."""
    scales: FloatArray
    """The standard deviation of each stroke quantity, relative to that of a typical stroke."""
    miss_probabilities: FloatArray
    ligature_probabilities: FloatArray
    """The probability that ink joins the previous stroke to this one."""

    @staticmethod
    def create_initial(templates: TemplateSet) -> Refinement:
        """Return the parameters that leave `templates` unchanged."""
        count = int(templates.tie_groups.max(initial=-1)) + 1
        return Refinement(
            np.zeros((count, POINT_COUNT, 2), np.float32),
            np.ones((count, STROKE_QUANTITY_COUNT), np.float32),
            np.full(count, PRIOR_MISS_PROBABILITY, np.float32),
            np.full(count, PRIOR_LIGATURE_PROBABILITY, np.float32),
        )


class PackedTemplates(NamedTuple):
    """Strokes are in writing order, and each per-stroke array has one row or column for each."""

    ranges: IndexArray
    """Templates × (start, stop) strokes."""
    starts_component: NDArray[np.bool_]
    """True for the first of each run of consecutive strokes in one component."""
    tie_groups: IndexArray
    type_masks: NDArray[np.int64]
    points: FloatArray
    """(x, y) × strokes × POINT_COUNT, in the normalized frame."""
    lengths: FloatArray
    scale_regressors: FloatArray
    """2 × strokes: the logarithms that `Mixtures.scale_exponents` multiply."""
    inverse_scales: FloatArray
    """Stroke quantities × strokes: the factor applied before a mixture is evaluated."""
    miss_probabilities: FloatArray
    ligature_probabilities: FloatArray

    def select_templates(self, template_indices: IndexArray) -> PackedTemplates:
        """Return the templates at `template_indices`, in that order."""
        ranges = self.ranges[template_indices]
        strokes = expand_ranges(ranges)
        fields: Sequence[NDArray[Any]] = self[1:]
        return PackedTemplates(
            get_ranges(ranges[:, 1] - ranges[:, 0]),
            *(array.take(strokes, axis=min(1, array.ndim - 1)) for array in fields),
        )

    @staticmethod
    def concatenate(parts: Sequence[PackedTemplates]) -> PackedTemplates:
        ranges, *fields = zip(*parts, strict=True)
        return PackedTemplates(
            get_ranges(np.diff(np.concatenate(ranges))[:, 0]),
            *(np.concatenate(arrays, axis=min(1, arrays[0].ndim - 1)) for arrays in fields),
        )

    @property
    def stroke_counts(self) -> IndexArray:
        return self.ranges[:, 1] - self.ranges[:, 0]

    def sum_by_template(self, values: NDArray[np.generic]) -> FloatArray:
        """Sum `values`, whose last axis is the strokes, over each template."""
        return np.asarray(np.add.reduceat(values, self.ranges[:, 0], axis=-1, dtype=np.float32))

    def create_drawings(self) -> Drawings:
        """Return POINT_COUNT pieces for each stroke: the ligature into it, then its own.

        Each piece is weighted by the probability that it is inked.
        """
        weights = np.repeat(1 - self.miss_probabilities[:, None], POINT_COUNT, axis=1)
        weights[:, 0] = _LIGATURE_WEIGHT * self.ligature_probabilities
        ranges, starts = self.ranges * POINT_COUNT, np.arange(-1, weights.size - 1)
        # A template's first stroke has no ligature.
        weights[self.ranges[:, 0], 0], starts[ranges[:, 0]] = 0, ranges[:, 0]
        return Drawings(self.points.reshape(2, -1), ranges, starts, weights.ravel(), ranges)


def normalize_strokes(templates: TemplateSet) -> tuple[FloatArray, FloatArray]:
    """Return strokes × POINT_COUNT × (x, y) in each template's frame, and the strokes' lengths."""
    points, point_offsets = templates.points, templates.point_offsets
    line_ends = np.delete(np.arange(len(points)), point_offsets[:-1])
    template_offsets = point_offsets[templates.stroke_offsets]
    centers, sizes = compute_frames(
        points[line_ends[:, None] + (-1, 0)], template_offsets - templates.stroke_offsets
    )
    owners = np.repeat(np.arange(len(centers)), np.diff(template_offsets))
    return resample_polylines((points - centers[owners]) / sizes[owners], point_offsets)


def pack_templates(
    templates: TemplateSet, mixtures: Mixtures, refinement: Refinement
) -> PackedTemplates:
    points, lengths = normalize_strokes(templates)
    counts, groups = np.diff(templates.stroke_offsets), templates.tie_groups
    is_run_start = np.diff(templates.components, prepend=-1) != 0
    is_run_start[templates.stroke_offsets[:-1]] = True
    relative_counts = counts.repeat(counts) / _TYPICAL_STROKE_COUNT
    relative_lengths = (lengths + _LENGTH_OFFSET) / (_TYPICAL_LENGTH + _LENGTH_OFFSET)
    regressors = np.log([relative_counts, relative_lengths])
    scales = refinement.scales[groups].T * np.exp(mixtures.scale_exponents.T @ regressors)
    return PackedTemplates(
        get_ranges(counts),
        is_run_start,
        groups,
        templates.type_masks,
        np.ascontiguousarray((points + refinement.shifts[groups]).transpose(2, 0, 1)),
        lengths,
        regressors.astype(np.float32),
        np.ascontiguousarray(1 / scales, np.float32),
        refinement.miss_probabilities[groups],
        refinement.ligature_probabilities[groups],
    )
