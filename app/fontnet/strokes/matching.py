"""Matching templates to images: registration, beam search, and measurement of the result."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.strokes.beam_search import BEAM_WIDTH, Assignment, search_beam
from fontnet.strokes.candidates import NO_CANDIDATE, pack_bits, unpack_bits
from fontnet.strokes.geometry import POINT_COUNT, FloatArray, IndexArray, get_ranges
from fontnet.strokes.image_batch import ImageBatch
from fontnet.strokes.mixtures import (
    compute_costs,
    compute_headings,
    decompose_strokes,
    measure_strokes,
)
from fontnet.strokes.packed_templates import PackedTemplates
from fontnet.strokes.registration import (
    Drawings,
    Pieces,
    Row,
    compute_weighted_sums,
    register_drawings,
)

_INFLUENCE_RADIUS = 0.6
"""How far a point's displacement predicts those of other strokes, in character sizes."""
_OTHER_COMPONENT_INFLUENCE = 0.4
_PREDICTION_PRIOR = 0.3
"""The weight of a displacement of zero. A point at the same position has a quarter."""


class StrokeFit(NamedTuple):
    """How each stroke differs from where the other strokes predict it. A missing one does not."""

    residuals: FloatArray
    """(x, y) × strokes × POINT_COUNT."""
    quantities: FloatArray
    """len(Quantity) × strokes: the stroke's own, scaled, and then those of its component."""
    costs: FloatArray
    """The mixtures' cost for each of `quantities`."""
    component_sizes: IndexArray
    """For each stroke, the number of strokes in its component."""


class InkUsage(NamedTuple):
    """Which ink a match accounts for. One-dimensional fields have an element for each stroke."""

    use_counts: NDArray[np.uint8]
    """Pairs × bits: the number of strokes that contain each bit's segment."""
    is_in_ligature: NDArray[np.bool_]
    """Pairs × bits: whether the segment is in a ligature and in no stroke."""
    is_joined: NDArray[np.bool_]
    """Whether the stroke has a ligature or starts where the previous stroke ends."""
    own_lengths: FloatArray
    """Of the stroke's ink that is in no other stroke."""
    shared_lengths: FloatArray
    retraced_lengths: FloatArray
    """Of the stroke's ink that is also in the previous stroke."""
    ligature_lengths: FloatArray
    """Of the ink of the stroke's ligature that is in no stroke."""


class Match(NamedTuple):
    """The result of matching each of `templates` to its image."""

    templates: PackedTemplates
    images: ImageBatch
    affine: Drawings
    """The templates with the slant and aspect ratio of their images."""
    elastic: Drawings
    assignment: Assignment
    fit: StrokeFit
    usage: InkUsage


def match_templates(
    templates: PackedTemplates,
    images: ImageBatch,
    cost_tables: FloatArray,
    beam_width: int = BEAM_WIDTH,
) -> Match:
    """Match template `i` to image `images.image_indices[i]`, for every `i`."""
    affine, elastic = register_drawings(
        templates.create_drawings(), images.skeletons, images.image_indices
    )
    shape = templates.points.shape
    assignment = search_beam(
        templates, elastic.points.reshape(shape), images, cost_tables, beam_width
    )
    fit = _measure_fit(templates, affine.points.reshape(shape), images, assignment, cost_tables)
    usage = _measure_usage(templates, images, assignment)
    return Match(templates, images, affine, elastic, assignment, fit, usage)


def _measure_fit(
    templates: PackedTemplates,
    points: FloatArray,
    images: ImageBatch,
    assignment: Assignment,
    cost_tables: FloatArray,
) -> StrokeFit:
    is_found, observed = assignment.is_found, images.points.take(assignment.strokes, axis=1)
    component_starts = np.flatnonzero(templates.starts_component)
    component_sizes = np.diff(component_starts, append=len(is_found))
    displacements = ((observed - points) * is_found[:, None]).reshape(2, -1)
    table = Pieces.from_points(points.reshape(2, -1), templates.ranges).table
    table[Row.MASS] = is_found.repeat(POINT_COUNT)

    def sum_displacements(stroke_counts: IndexArray) -> FloatArray:
        groups = Pieces(table, get_ranges(POINT_COUNT * stroke_counts))
        return compute_weighted_sums(groups, groups, _INFLUENCE_RADIUS, displacements)

    # Each point is predicted from the whole template, mostly its component, but not its stroke.
    sums = _OTHER_COMPONENT_INFLUENCE * sum_displacements(templates.stroke_counts)
    sums += (1 - _OTHER_COMPONENT_INFLUENCE) * sum_displacements(component_sizes)
    sums -= sum_displacements(np.ones(len(is_found), np.intp))
    predicted = points + (sums[1:] / (sums[0] + _PREDICTION_PRIOR)).reshape(points.shape)
    residuals = ((observed - predicted) * is_found[:, None]).astype(np.float32)
    stroke_quantities = templates.inverse_scales * measure_strokes(
        decompose_strokes(residuals), compute_headings(decompose_strokes(points))
    )
    # A component is a macro-stroke, measured by the change of its bounding box.
    boxes = [
        _compute_boxes(strokes, component_starts) for strokes in (predicted + residuals, points)
    ]
    quantities = np.vstack(
        [stroke_quantities, (boxes[0] - boxes[1]).repeat(component_sizes, axis=1)]
    )
    costs = compute_costs(cost_tables, quantities)
    return StrokeFit(residuals, quantities, costs, component_sizes.repeat(component_sizes))


def _compute_boxes(points: NDArray[np.floating], first_strokes: IndexArray) -> FloatArray:
    """Return (centre x, centre y, width, height) × runs of strokes."""
    low, high = (
        extreme.reduceat(points.reshape(2, -1), first_strokes * POINT_COUNT, axis=1)
        for extreme in (np.minimum, np.maximum)
    )
    return np.vstack([(low + high) / 2, high - low])


def _measure_usage(
    templates: PackedTemplates, images: ImageBatch, assignment: Assignment
) -> InkUsage:
    first_strokes, is_found = templates.ranges[:, 0], assignment.is_found
    counts = templates.stroke_counts
    bit_lengths = images.bit_lengths[images.image_indices].repeat(counts)

    def measure_lengths(bits: NDArray[np.uint64]) -> FloatArray:
        return np.asarray(bit_lengths * np.bitwise_count(bits).sum(axis=1, dtype=np.uint16))

    stroke_bits = images.bits[assignment.strokes] * is_found[:, None]
    use_counts = np.add.reduceat(unpack_bits(stroke_bits), first_strokes, dtype=np.uint8)
    used_bits, shared_bits = (pack_bits(use_counts > count).repeat(counts, 0) for count in (0, 1))
    ligature_bits = images.bits[assignment.ligatures] & ~used_bits
    ligature_bits[assignment.ligatures == NO_CANDIDATE] = 0
    ligature_lengths = measure_lengths(ligature_bits)
    previous = np.arange(-1, len(is_found) - 1)
    follows_found = is_found & is_found[previous]
    follows_found[first_strokes] = False
    starts, ends = images.end_vertices[assignment.strokes].T
    return InkUsage(
        use_counts,
        unpack_bits(np.bitwise_or.reduceat(ligature_bits, first_strokes)).view(np.bool_),
        (ligature_lengths > 0) | follows_found & (starts == ends[previous]),
        measure_lengths(stroke_bits & ~shared_bits),
        measure_lengths(stroke_bits & shared_bits),
        measure_lengths(stroke_bits & stroke_bits[previous]) * follows_found,
        ligature_lengths,
    )
