"""What is measured of each template stroke and of each image segment in a match.

The `scoring` model turns each stroke's and each segment's measurements into its cost. *Support*
and *coverage* are those of `registration.Agreement`. A *tip* is a free end of the skeleton.
Radii and lengths are in character sizes. Adding or reordering a measurement requires retraining.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fontnet.strokes.geometry import POINT_COUNT, FloatArray, IndexArray, expand_ranges, get_ranges
from fontnet.strokes.matching import Match
from fontnet.strokes.mixtures import CENTER, CHORD, STROKE_QUANTITIES, decompose_strokes
from fontnet.strokes.registration import Agreement, Pieces, Row, compute_density, measure_agreement

_ELASTIC_AGREEMENT_RADII, _AFFINE_AGREEMENT_RADIUS = (0.09, 0.16, 0.3), 0.22
_MAX_AGREEMENT = 1.6
_CONTACT_RADIUS, _CONTACT_DENSITY = 0.13, 0.02
"""A stroke's end touches other strokes if they have this density within this radius of it."""
_MAX_TIP_DISTANCE = 0.25
_QUANTITY_SCALE = 0.04
"""A stroke quantity is compressed logarithmically beyond this."""


class FeatureTable(NamedTuple):
    values: FloatArray
    """Strokes or segments × features."""
    ranges: IndexArray
    """Pairs × (start, stop) rows."""


class MatchFeatures(NamedTuple):
    strokes: FeatureTable
    segments: FeatureTable


def compute_match_features(match: Match) -> MatchFeatures:
    templates, images = match.templates, match.images
    elastic, affine = match.elastic.describe_pieces(), match.affine.describe_pieces()
    comparisons = [(elastic, radius) for radius in _ELASTIC_AGREEMENT_RADII]
    agreements = [
        measure_agreement(lines, images.inks, images.image_indices, radius)
        for lines, radius in (*comparisons, (affine, _AFFINE_AGREEMENT_RADIUS))
    ]
    ends = match.elastic.points.reshape(2, -1, POINT_COUNT)[:, :, [0, -1]]
    tips = images.tips[:, images.image_indices.repeat(templates.stroke_counts)]
    # Strokes × ends × vertices. `fmin` gives a vertex that is not a tip the maximum distance.
    offsets = ends[..., None] - tips[:, :, None]
    tip_distances = np.fmin(np.sqrt(np.square(offsets).sum(axis=0)), _MAX_TIP_DISTANCE)
    context = _measure_pairs(match, agreements)
    stroke_rows = [
        *_measure_shapes(match),
        *_measure_topology(match),
        *_measure_support(agreements),
        *_measure_components(match, agreements[1]),
        *tip_distances.min(axis=2).T,
        *context.repeat(templates.stroke_counts, axis=1),
    ]
    segment_rows, segment_counts = _measure_segments(match, agreements, tip_distances)
    segment_rows += [*context.repeat(segment_counts, axis=1)]
    return MatchFeatures(
        FeatureTable(np.array(stroke_rows, np.float32).T, templates.ranges),
        FeatureTable(np.array(segment_rows, np.float32).T, get_ranges(segment_counts)),
    )


def _measure_pairs(match: Match, agreements: Sequence[Agreement]) -> FloatArray:
    """Return features × pairs that describe each match as a whole."""
    templates, images = match.templates, match.images
    found_counts = templates.sum_by_template(match.assignment.is_found)
    stroke_costs = templates.sum_by_template(match.fit.costs[STROKE_QUANTITIES].sum(axis=0))
    rows = [
        found_counts / templates.stroke_counts,
        np.sqrt(stroke_costs / (found_counts + 1)),
        np.count_nonzero(match.usage.use_counts, axis=1),
        np.sqrt(np.isfinite(images.tips[0]).sum(axis=1))[images.image_indices],
        np.log(templates.stroke_counts),
        np.log(images.bit_lengths)[images.image_indices],
        np.log(templates.sum_by_template(templates.lengths) + 1e-3),
        images.stroke_widths[images.image_indices],
        *(np.sqrt(agreement.overlap_cost.clip(min=0)) for agreement in agreements[1:]),
    ]
    return np.array(rows, np.float32)


def _measure_shapes(match: Match) -> list[ArrayLike]:
    """Each template stroke's geometry, and how its candidate differs under the mixtures."""
    templates, fit = match.templates, match.fit
    shapes = decompose_strokes(templates.points)
    chord_lengths = np.hypot(*shapes[:, CHORD]) + 1e-6
    observed = match.images.points[:, match.assignment.strokes]
    affine, elastic = (
        drawings.points.reshape(observed.shape) for drawings in (match.affine, match.elastic)
    )

    def compute_distances(first: FloatArray, second: FloatArray) -> FloatArray:
        return np.asarray(np.sqrt(np.square(first - second).sum(axis=(0, 2))))

    return [
        templates.lengths,
        np.log(templates.lengths + 0.02),
        *shapes[:, CENTER],
        np.hypot(*shapes[:, CENTER]),
        *shapes[:, CHORD] / chord_lengths,
        chord_lengths / (templates.lengths + 0.02),
        templates.starts_component,
        np.log(templates.inverse_scales).sum(axis=0),
        *np.arcsinh(fit.quantities[STROKE_QUANTITIES] / _QUANTITY_SCALE),
        *np.sqrt(fit.costs[STROKE_QUANTITIES]),
        np.sqrt(fit.costs[STROKE_QUANTITIES.stop :].sum(axis=0)),
        match.assignment.is_found * compute_distances(observed, templates.points),
        match.assignment.is_found * compute_distances(observed, elastic),
        compute_distances(elastic, affine),
        compute_distances(affine, templates.points),
    ]


def _measure_topology(match: Match) -> list[ArrayLike]:
    """Whether each stroke is missing, broken, joined or overlapping, and what its ends touch."""
    templates, images, usage = match.templates, match.images, match.usage
    chosen, is_found = match.assignment.strokes, match.assignment.is_found
    end_degrees = images.end_degrees[chosen].T
    return [
        is_found,
        np.log(templates.miss_probabilities),
        np.log(templates.ligature_probabilities),
        is_found & (images.type_masks[chosen] & templates.type_masks == 0),
        is_found * images.gap_lengths[chosen],
        usage.is_joined,
        np.roll(usage.is_joined, -1),
        *np.sqrt([usage.own_lengths, usage.shared_lengths]),
        *np.sqrt([usage.retraced_lengths, usage.ligature_lengths]),
        *is_found & (end_degrees == 1),
        *is_found & (end_degrees == 2),
        *is_found * images.continuations[chosen].T,
        *_measure_contacts(match).T,
    ]


def _measure_contacts(match: Match) -> FloatArray:
    """Return strokes × (start, end): 1 where the template's stroke touches another, down to 0."""
    templates = match.templates
    lines = templates.create_drawings().describe_pieces()
    lines.table[Row.MASS, ::POINT_COUNT] = 0  # The ligatures.
    ends = Pieces.from_points(templates.points[:, :, [0, -1]].reshape(2, -1), 2 * templates.ranges)
    strokes = get_ranges(np.ones(len(templates.lengths), np.intp))
    own_density = compute_density(
        ends._replace(ranges=2 * strokes),
        lines._replace(ranges=POINT_COUNT * strokes),
        _CONTACT_RADIUS,
    )
    density = compute_density(ends, lines, _CONTACT_RADIUS) - own_density
    return np.asarray(np.minimum(density / _CONTACT_DENSITY, 1).reshape(-1, 2), np.float32)


def _measure_support(agreements: Sequence[Agreement]) -> list[ArrayLike]:
    """The ink under each registered stroke: under its ligature, its ends and all of it."""
    supports = np.array([agreement.support for agreement in agreements]).clip(max=_MAX_AGREEMENT)
    pieces = supports.reshape(len(agreements), -1, POINT_COUNT).transpose(2, 0, 1).copy()
    ligature, first, last, stroke = pieces[0], pieces[1], pieces[-1], pieces[1:]
    return [*ligature[:2], first[1], last[1], *stroke.mean(axis=0), *stroke.min(axis=0)[:2]]


def _measure_components(match: Match, agreement: Agreement) -> list[ArrayLike]:
    """How completely the component of each stroke was found."""
    starts, sizes = np.flatnonzero(match.templates.starts_component), match.fit.component_sizes
    deficits = (1 - agreement.support.reshape(-1, POINT_COUNT)[:, 1:]).clip(min=0)
    sums = np.add.reduceat([match.assignment.is_found, deficits.mean(axis=1)], starts, axis=1)
    return [np.log(sizes), *sums.repeat(sizes[starts], axis=1) / sizes]


def _measure_segments(
    match: Match, agreements: Sequence[Agreement], tip_distances: FloatArray
) -> tuple[list[ArrayLike], IndexArray]:
    """Return the features of each pair's segments, and each pair's number of segments."""
    images, usage = match.images, match.usage
    ranges = images.segment_ranges[images.image_indices]
    segments, counts = expand_ranges(ranges), ranges[:, 1] - ranges[:, 0]
    pairs, bits = np.arange(len(counts)).repeat(counts), images.segment_first_bits[segments]
    use_counts = usage.use_counts[pairs, bits]

    # The mean coverage of each segment's skeleton pieces, and of the outline pieces nearest to it.
    piece_ranges = images.inks.ranges[images.image_indices]
    pieces = expand_ranges(piece_ranges)
    first_groups = 2 * (counts.cumsum() - counts)
    groups = images.piece_groups[pieces] + first_groups.repeat(np.diff(piece_ranges)[:, 0])
    masses = images.inks.table[Row.MASS, pieces]

    def sum_by_group(values: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.asarray(np.bincount(groups, values, 2 * len(segments)).reshape(-1, 2).T)

    totals = sum_by_group(masses)
    coverages = [
        (sum_by_group(masses * agreement.coverage.clip(max=_MAX_AGREEMENT)) + 1e-4)
        / (totals + 1e-4)
        for agreement in agreements
    ]
    # The distance from each tip to the nearest end of a registered stroke.
    distances = np.minimum.reduceat(tip_distances.min(axis=1), match.templates.ranges[:, 0])
    distances *= np.isfinite(images.tips[0, images.image_indices])
    rows: list[ArrayLike] = [
        *images.segment_features[:, segments],
        np.sqrt(totals[1]),
        use_counts > 0,
        use_counts > 1,
        usage.is_in_ligature[pairs, bits],
        *np.concatenate(coverages),
        np.maximum(*distances[pairs, images.edges[segments].T]),
    ]
    return rows, counts
