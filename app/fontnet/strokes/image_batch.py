"""The candidate strokes of one or more images, as the flat arrays that matching reads.

Matching is vectorized over (template, image) pairs, since the NumPy calls for a single pair take
several times as long as its arithmetic.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.strokes.candidates import NO_CANDIDATE, CandidateStrokes
from fontnet.strokes.geometry import FloatArray, IndexArray, compute_lengths, get_ranges
from fontnet.strokes.mixtures import decompose_strokes
from fontnet.strokes.registration import Pieces, Row, compute_density, describe_lines

_CROWDING_RADIUS = 0.3
_MAX_LIGATURE_DETOUR = 1.5
"""The largest ratio of a ligature's length to the distance between its ends."""


class ImageBatch(NamedTuple):
    """Fields named as in `CandidateStrokes` are the concatenation of those of the images."""

    image_indices: IndexArray
    """For each pair, the index of its image."""
    candidate_ranges: IndexArray
    """Images × (start, stop) candidates."""
    points: FloatArray
    shapes: FloatArray
    """`decompose_strokes` of `points`."""
    gap_lengths: FloatArray
    type_masks: NDArray[np.int64]
    bits: NDArray[np.uint64]
    end_vertices: IndexArray
    end_degrees: IndexArray
    continuations: FloatArray
    bit_lengths: FloatArray
    ligatures: IndexArray
    """Images × vertices × vertices: the shortest candidate between two, or NO_CANDIDATE."""
    tips: FloatArray
    """(x, y) × images × vertices: the position of each free end, and NaN for other vertices."""
    skeletons: Pieces
    inks: Pieces
    piece_groups: IndexArray
    segment_ranges: IndexArray
    """Images × (start, stop) segments."""
    edges: IndexArray
    segment_first_bits: IndexArray
    segment_features: FloatArray
    """Features × segments: what can be measured of a segment without a template."""
    stroke_widths: FloatArray
    """For each image, the mean of its `segment_widths`."""


def create_image_batch(images: Sequence[CandidateStrokes], image_indices: IndexArray) -> ImageBatch:
    """Combine `images`. Pair `i` matches a template to `images[image_indices[i]]`."""
    candidate_ranges = get_ranges(np.array([image.stroke_count for image in images]))
    vertex_count = max(len(image.vertices) for image in images)
    ligatures = np.full((len(images), vertex_count, vertex_count), NO_CANDIDATE)
    tips = np.full((2, len(images), vertex_count), np.nan, np.float32)
    for index, image in enumerate(images):
        direct = _find_direct_candidates(image)
        ends = image.end_vertices[direct]
        ligatures[index, ends, ends[:, ::-1]] = candidate_ranges[index, 0] + direct[:, None]
        tip_indices = np.flatnonzero(image.degrees == 1)
        tips[:, index][:, tip_indices] = image.vertices[tip_indices].T
    piece_ranges = get_ranges(np.array([len(image.piece_groups) for image in images]))
    inks = Pieces(np.hstack([image.ink_pieces for image in images]), piece_ranges)
    piece_groups = np.concatenate([image.piece_groups for image in images])
    is_skeleton = piece_groups % 2 == 0
    skeletons = Pieces(
        inks.table.compress(is_skeleton, axis=1),
        get_ranges(np.add.reduceat(is_skeleton, piece_ranges[:, 0], dtype=np.intp)),
    )
    skeletons.table[Row.MASS] *= 2
    points = np.hstack([image.points for image in images])
    return ImageBatch(
        image_indices,
        candidate_ranges,
        points,
        decompose_strokes(points),
        np.concatenate([image.gap_lengths for image in images]),
        np.concatenate([image.type_masks for image in images]),
        np.concatenate([image.bits for image in images]),
        np.concatenate([image.end_vertices for image in images]),
        np.concatenate([image.degrees[image.end_vertices] for image in images]),
        np.concatenate([image.continuations for image in images]),
        np.array([image.bit_length for image in images], np.float32),
        ligatures,
        tips,
        skeletons,
        inks,
        piece_groups,
        get_ranges(np.array([len(image.edges) for image in images])),
        np.concatenate([image.edges for image in images]),
        np.concatenate([image.segment_first_bits for image in images]),
        np.hstack([*map(_describe_segments, images)]),
        np.array([image.segment_widths.mean() for image in images]),
    )


def _describe_segments(image: CandidateStrokes) -> FloatArray:
    lines = Pieces.from_table(describe_lines(*image.segment_endpoints.transpose(1, 2, 0)))
    midpoints = Pieces.from_points(lines.table[:2], lines.ranges)
    degrees = image.degrees[image.edges]
    rows = [
        *lines.table,
        np.log(lines.table[Row.MASS] + 0.02),
        np.hypot(*lines.table[:2]),
        (degrees == 1).sum(axis=1),
        (degrees > 2).sum(axis=1),
        image.segment_widths / (image.segment_widths.mean() + 1e-6),
        compute_density(midpoints, Pieces.from_table(image.ink_pieces), _CROWDING_RADIUS),
    ]
    return np.array(rows, np.float32)


def _find_direct_candidates(image: CandidateStrokes) -> IndexArray:
    """Return the candidates that could be ligatures, longest first so that shorter overwrite."""
    distances = compute_lengths((image.points[:, :, -1] - image.points[:, :, 0]).T)
    direct = np.flatnonzero(image.lengths < _MAX_LIGATURE_DETOUR * distances)
    return direct[np.argsort(-image.lengths[direct])]
