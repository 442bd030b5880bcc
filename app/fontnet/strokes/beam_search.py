"""Assigning candidate strokes to the strokes of templates, by beam search (4.2).

Strokes are added in writing order, and so component by component, and only the best few partial
assignments are kept. Each stroke is predicted from the displacements of those before it. Ink that
leads from the end of one stroke to the start of the next is a ligature, and counts as explained.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.core.bits import count_bits
from fontnet.core.jit import kernel
from fontnet.strokes.candidates import NO_CANDIDATE, WORD_COUNT
from fontnet.strokes.geometry import POINT_COUNT, FloatArray, IndexArray
from fontnet.strokes.image_batch import ImageBatch
from fontnet.strokes.mixtures import (
    CENTER,
    CHORD,
    FIRST_BEND,
    POSITION_QUANTITIES,
    SHAPE_QUANTITIES,
    compute_costs,
    compute_headings,
    decompose_strokes,
    measure_strokes,
)
from fontnet.strokes.packed_templates import PackedTemplates

BEAM_WIDTH = 6
_OPTION_COUNT = 12
"""The number of candidates that the search tries for each stroke."""

# The weights of the squared distance that selects the options. A change of direction has 1.
_CENTER_WEIGHT, _LENGTH_WEIGHT, _BEND_WEIGHT = 2, 0.3, 4
_ROW_SCALES = np.sqrt(
    [[_CENTER_WEIGHT], [1], *[[_BEND_WEIGHT]] * (POINT_COUNT - FIRST_BEND)], dtype=np.float32
)
_MAX_OPTION_DISTANCE = 0.2

# The costs that guide the search, in the units of the mixtures. Lengths are in character sizes.
_MISS_COST, _MISS_COST_PER_LENGTH = 3.0, 6.0
_GAP_COST_PER_LENGTH, _TYPE_MISMATCH_COST = 12.0, 1.0
_STROKE_CREDIT_PER_LENGTH, _LIGATURE_CREDIT_PER_LENGTH, _SHARED_COST_PER_LENGTH = 14.0, 8.0, 6.0
_INFLUENCE_RADIUS = 0.3
"""The distance at which a stroke's displacement has a quarter of its weight in a prediction."""
_PREDICTION_PRIOR = 1.0
"""The weight of a displacement of zero in each prediction."""

_PARENT, _STROKE, _LIGATURE = range(3)
"""The rows of the trellis at each depth."""


class Assignment(NamedTuple):
    """Each array has a row for each template stroke, and holds candidates or NO_CANDIDATE."""

    strokes: IndexArray
    ligatures: IndexArray
    """The path from the end of the previous stroke that was found to the start of this one."""
    options: IndexArray
    """The candidates that were tried, most similar first."""

    @property
    def is_found(self) -> NDArray[np.bool_]:
        return np.asarray(self.strokes != NO_CANDIDATE)


def search_beam(
    templates: PackedTemplates,
    points: FloatArray,
    images: ImageBatch,
    cost_tables: FloatArray,
    width: int = BEAM_WIDTH,
) -> Assignment:
    """Return the best assignment for each pair. `points` replaces `templates.points`."""
    shapes, counts = decompose_strokes(points), templates.stroke_counts
    headings = compute_headings(shapes)
    # The last option of every stroke stays NO_CANDIDATE, and stands for a missing stroke.
    options = np.full((len(templates.lengths), _OPTION_COUNT + 1), NO_CANDIDATE)
    stroke_images = images.image_indices.repeat(counts)
    for image, (start, stop) in enumerate(images.candidate_ranges.tolist()):
        strokes = np.flatnonzero(stroke_images == image)
        nearest = select_options(shapes[..., strokes], images.shapes[..., start:stop])
        options[strokes, : nearest.shape[1]] = nearest + start * (nearest != NO_CANDIDATE)
    residuals = images.shapes.take(options, axis=2) - shapes[..., None]
    quantities = (
        measure_strokes(residuals, headings[..., None]) * templates.inverse_scales[..., None]
    )
    costs = compute_costs(cost_tables[SHAPE_QUANTITIES], quantities[SHAPE_QUANTITIES]).sum(axis=0)
    costs += _GAP_COST_PER_LENGTH * images.gap_lengths[options]
    costs += _TYPE_MISMATCH_COST * (images.type_masks[options] & templates.type_masks[:, None] == 0)
    costs[options == NO_CANDIDATE] = np.inf
    detection_log_odds = np.log(1 / templates.miss_probabilities - 1)
    costs[:, -1] = _MISS_COST + detection_log_odds + _MISS_COST_PER_LENGTH * templates.lengths

    (cosine, sine), (along, across) = headings, templates.inverse_scales[POSITION_QUANTITIES]
    chosen = np.empty((3, len(options)), np.intp)
    _search_trellis(
        templates.ranges,
        images.image_indices,
        options,
        costs,
        np.array(
            [*shapes[:, CENTER], cosine * along, sine * along, -sine * across, cosine * across]
        ),
        residuals[:, CENTER].copy(),
        cost_tables,
        images.bits,
        images.bit_lengths,
        images.end_vertices,
        images.ligatures,
        np.empty((counts.max(), 3, width), np.intp),
        np.empty((2, width)),
        np.empty((2, width, WORD_COUNT), np.uint64),
        chosen,
    )
    return Assignment(options[np.arange(len(options)), chosen[_STROKE]], chosen[_LIGATURE], options)


def select_options(shapes: FloatArray, candidate_shapes: FloatArray) -> IndexArray:
    """Return each decomposed stroke's nearest candidates, nearest first, or NO_CANDIDATE."""
    strokes, candidates = (
        (array * _ROW_SCALES).reshape(2 * POINT_COUNT, -1) for array in (shapes, candidate_shapes)
    )
    distances = -2 * strokes.T @ candidates
    distances += np.square(strokes).sum(axis=0)[:, None]
    distances += np.square(candidates).sum(axis=0)
    discounted = np.float32(np.sqrt(1 - _LENGTH_WEIGHT)) * compute_headings(shapes)
    length_changes = discounted.T @ candidate_shapes[:, CHORD]
    length_changes -= (discounted * shapes[:, CHORD]).sum(axis=0)[:, None]
    distances -= np.square(length_changes, out=length_changes)
    count, rows = min(_OPTION_COUNT, distances.shape[1]), np.arange(len(distances))[:, None]
    nearest = np.argpartition(distances, count - 1)[:, :count]
    nearest = nearest[rows, np.argsort(distances[rows, nearest])]
    return np.where(distances[rows, nearest] < _MAX_OPTION_DISTANCE, nearest, NO_CANDIDATE)


@kernel
def _search_trellis(
    stroke_ranges: IndexArray,
    image_indices: IndexArray,
    options: IndexArray,
    option_costs: FloatArray,
    frames: FloatArray,
    offsets: FloatArray,
    cost_tables: FloatArray,
    bits: NDArray[np.uint64],
    bit_lengths: FloatArray,
    end_vertices: IndexArray,
    ligatures: IndexArray,
    trellis: IndexArray,
    costs: NDArray[np.float64],
    used: NDArray[np.uint64],
    chosen: IndexArray,
) -> None:
    """Write the trellis rows of the best path of each pair to the strokes' columns of `chosen`.

    A column of `frames` is a stroke's centre, then the 2 × 2 matrix from a displacement to its
    position quantities. `offsets` is (x, y) × strokes × options: each option's displacement.
    `costs` and `used` (the segments taken) hold the old beam and the new one alternately.
    """
    width = costs.shape[1]
    for pair in range(len(stroke_ranges)):
        first, image = stroke_ranges[pair, 0], image_indices[pair]
        stroke_count, entry_count, costs[0, 0] = stroke_ranges[pair, 1] - first, 1, 0
        for word in range(WORD_COUNT):
            used[0, 0, word] = 0
        for depth in range(stroke_count):
            stroke, old, new, kept_count = first + depth, depth & 1, ~depth & 1, 0
            for entry in range(entry_count):
                shift_x, shift_y, total, ancestor, pen = 0.0, 0.0, _PREDICTION_PRIOR, entry, -1
                for earlier in range(stroke - 1, first - 1, -1):
                    option = trellis[earlier - first, _STROKE, ancestor]
                    ancestor = trellis[earlier - first, _PARENT, ancestor]
                    if option < _OPTION_COUNT:
                        dx, dy = (
                            frames[0, earlier] - frames[0, stroke],
                            frames[1, earlier] - frames[1, stroke],
                        )
                        falloff = 1 + (dx * dx + dy * dy) / (_INFLUENCE_RADIUS * _INFLUENCE_RADIUS)
                        weight = 1 / (falloff * falloff)
                        shift_x += weight * offsets[0, earlier, option]
                        shift_y += weight * offsets[1, earlier, option]
                        total += weight
                        if pen < 0:
                            pen = end_vertices[options[earlier, option], 1]

                for option in range(_OPTION_COUNT + 1):
                    candidate, ligature = options[stroke, option], NO_CANDIDATE
                    cost = costs[old, entry] + option_costs[stroke, option]
                    if candidate != NO_CANDIDATE:
                        x = offsets[0, stroke, option] - shift_x / total
                        y = offsets[1, stroke, option] - shift_y / total
                        for quantity in range(2):
                            value = (
                                frames[2 + 2 * quantity, stroke] * x
                                + frames[3 + 2 * quantity, stroke] * y
                            )
                            lowest = np.inf
                            for gaussian in range(cost_tables.shape[1]):
                                slope, floor = (
                                    cost_tables[quantity, gaussian, 0],
                                    cost_tables[quantity, gaussian, 1],
                                )
                                lowest = min(lowest, slope * value * value + floor)
                            cost += lowest
                        if pen >= 0:
                            ligature = ligatures[image, pen, end_vertices[candidate, 0]]
                        new_count = shared_count = ligature_count = np.int64(0)
                        for word in range(WORD_COUNT):
                            own, taken = bits[candidate, word], used[old, entry, word]
                            new_count += count_bits(own & ~taken)
                            shared_count += count_bits(own & taken)
                            if ligature != NO_CANDIDATE:
                                ligature_count += count_bits(bits[ligature, word] & ~(own | taken))
                        cost += bit_lengths[image] * (
                            _SHARED_COST_PER_LENGTH * shared_count
                            - _STROKE_CREDIT_PER_LENGTH * new_count
                            - _LIGATURE_CREDIT_PER_LENGTH * ligature_count
                        )
                    if cost < (costs[new, width - 1] if kept_count == width else np.inf):
                        kept_count += kept_count < width
                        position = kept_count - 1
                        while position and costs[new, position - 1] > cost:
                            costs[new, position] = costs[new, position - 1]
                            for row in range(3):
                                trellis[depth, row, position] = trellis[depth, row, position - 1]
                            position -= 1
                        costs[new, position], trellis[depth, _PARENT, position] = cost, entry
                        trellis[depth, _STROKE, position] = option
                        trellis[depth, _LIGATURE, position] = ligature

            entry_count = kept_count
            for entry in range(entry_count):
                candidate = options[stroke, trellis[depth, _STROKE, entry]]
                for word in range(WORD_COUNT):
                    used[new, entry, word] = used[old, trellis[depth, _PARENT, entry], word]
                    if candidate != NO_CANDIDATE:
                        used[new, entry, word] |= bits[candidate, word]

        entry = 0
        for depth in range(stroke_count - 1, -1, -1):
            for row in range(3):
                chosen[row, first + depth] = trellis[depth, row, entry]
            entry = trellis[depth, _PARENT, entry]
