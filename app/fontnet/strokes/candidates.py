"""Candidate strokes, grown from attention focus areas under the stroke types' diagrams (3.2).

A focus is a directed segment that is long enough to have a direction, or has a free end. It is
extended backwards while some type could have led to it, and forwards while some type could
continue. Every path that a type accepts is a candidate: choosing among them is the matcher's job.
A path is grown only from its longest segment, so it is found once.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel
from fontnet.strokes.geometry import (
    FloatArray,
    IndexArray,
    compute_frames,
    compute_lengths,
    resample_polylines,
    subdivide_lines,
)
from fontnet.strokes.registration import PIECE_LENGTH, Row, describe_lines
from fontnet.strokes.segments import Segments, measure_widths, trace_outline
from fontnet.strokes.stroke_types import (
    ANY_FINAL_STATE,
    SHORT_LENGTH,
    advance_states,
    find_accepting_states,
    find_completed_types,
    get_initial_states,
)

WORD_COUNT = 6
"""A set of segments is this many 64-bit words, in which a longer segment has more bits."""
_BITS_PER_CHARACTER = 200
_MAX_GAP_LENGTH = 0.12
_MIN_GAP_COSINE = 0.6
"""A gap continues a free end if the cosine of the angle between them is at least this."""
_MAX_PATH_EDGES = 14
_MAX_CANDIDATE_COUNT = 12_000
_MAX_FOCUS_QUOTA = 8
"""One focus may use this many times its equal share of the remaining candidate capacity."""
_GAP_RANK = -1
NO_CANDIDATE = -1


class CandidateStrokes(NamedTuple):
    """The candidate strokes of one image. Coordinates and lengths are in its normalized frame."""

    points: FloatArray
    """(x, y) × candidates × POINT_COUNT."""
    lengths: FloatArray
    gap_lengths: FloatArray
    """The length of the gap in the ink that each candidate crosses, or 0."""
    type_masks: NDArray[np.int64]
    """The stroke types that accept each candidate."""
    bits: NDArray[np.uint64]
    """Candidates × WORD_COUNT: the union of the bits of each candidate's segments."""
    paths: NDArray[np.int16]
    """For each candidate, its indices into `vertices`, padded with -1."""
    end_vertices: IndexArray
    """Candidates × (first, last) of `paths`."""
    continuations: FloatArray
    """Candidates × (first, last): 1 if a segment continues straight on from that end, down to 0."""
    vertices: FloatArray
    degrees: IndexArray
    """The number of segments at each vertex."""
    edges: IndexArray
    """Segments × 2 indices into `vertices`."""
    segment_first_bits: IndexArray
    """For each segment, the index of the first bit that stands for it."""
    bit_length: float
    """The ink length that one bit stands for."""
    ink_pieces: FloatArray
    """A `Pieces.table` of the segments and then of the inset outline, each with half the mass.
    Where adjacent strokes merge into a blot, the outline shows both and the skeleton neither."""
    piece_groups: IndexArray
    """For each of `ink_pieces`, twice the index of the nearest segment, plus 1 if it is outline."""
    segment_widths: FloatArray
    """The width of each segment's ink, as a fraction of the longer side of the character's box."""

    @property
    def segment_endpoints(self) -> FloatArray:
        """Segments × 2 ends × (x, y)."""
        return self.vertices[self.edges]

    @property
    def stroke_count(self) -> int:
        return len(self.bits)

    def get_path(self, index: int | np.integer) -> NDArray[np.int16]:
        """Return the vertex indices of one candidate."""
        return np.asarray(self.paths[index][self.paths[index] >= 0])


def grow_candidates(segments: Segments, type_mask: int) -> CandidateStrokes:
    """Return the paths through `segments` that a stroke type in `type_mask` accepts."""
    segment_count = len(segments.edges)
    center, size = compute_frames(segments.vertices[segments.edges], np.array([0, segment_count]))
    vertices = (segments.vertices - center) / size
    degrees = np.bincount(segments.edges.ravel(), minlength=len(vertices))
    # Edges are segments, then gaps. Half-edge `h` is edge `h // 2`, and `h ^ 1` is its reverse.
    edges = np.concatenate([segments.edges, _find_gaps(vertices, segments.edges, degrees)])
    sources, targets = edges.ravel(), edges[:, ::-1].ravel()
    vectors = vertices[targets] - vertices[sources]
    lengths = compute_lengths(vectors)
    segment_lengths = lengths[: 2 * segment_count : 2]
    ranks = np.full(len(edges), _GAP_RANK)
    ranks[np.argsort(segment_lengths, kind="stable")] = np.arange(segment_count)
    ranks = ranks.repeat(2)
    has_free_end = (degrees[sources] == 1) | (degrees[targets] == 1)
    is_focus = (ranks != _GAP_RANK) & ((lengths >= SHORT_LENGTH / 2) | has_free_end)
    outgoing = np.argsort(sources, kind="stable")
    outgoing_offsets = np.searchsorted(sources[outgoing], np.arange(len(vertices) + 1))

    walks = np.empty((_MAX_CANDIDATE_COUNT, _MAX_PATH_EDGES), np.intp)
    final_states = np.empty(_MAX_CANDIDATE_COUNT, np.int64)
    count = _enumerate_walks(
        np.column_stack([outgoing_offsets[targets], outgoing_offsets[targets + 1]]),
        outgoing,
        ranks,
        find_accepting_states(vectors),
        lengths < SHORT_LENGTH,
        np.flatnonzero(is_focus),
        get_initial_states(type_mask),
        np.empty((6, _MAX_PATH_EDGES), np.intp),
        walks,
        final_states,
    )
    walks = walks[:count]

    # One more element, at index -1, serves the padding of `walks`.
    paths = np.column_stack([sources[walks[:, 0]], np.append(targets, -1)[walks]])
    gap_lengths = np.append(lengths * (ranks == _GAP_RANK), np.float32(0))[walks].sum(axis=1)
    half_edges, path_vertices = walks[walks >= 0], paths[paths >= 0]
    edge_offsets = np.append(0, (walks >= 0).sum(axis=1).cumsum())
    points, path_lengths = resample_polylines(
        vertices[path_vertices], edge_offsets + np.arange(count + 1)
    )
    outward_ends = np.column_stack([walks[:, 0] ^ 1, half_edges[edge_offsets[1:] - 1]])
    bit_length = float(segment_lengths.sum()) / _BITS_PER_CHARACTER + 1e-9
    bit_counts = np.maximum(np.round(segment_lengths / bit_length), 1).astype(np.intp)
    owners = np.searchsorted(bit_counts.cumsum(), np.arange(64 * WORD_COUNT), side="right")
    edge_bits = pack_bits(owners == np.arange(len(edges))[:, None])
    edge_bits[segment_count:] = 0
    return CandidateStrokes(
        np.ascontiguousarray(points.transpose(2, 0, 1)),
        path_lengths,
        gap_lengths,
        find_completed_types(final_states[:count]),
        np.bitwise_or.reduceat(edge_bits[half_edges >> 1], edge_offsets[:-1]),
        paths.astype(np.int16),
        targets[outward_ends],
        _measure_continuations(vertices, segments.edges)[outward_ends],
        vertices,
        degrees,
        segments.edges,
        bit_counts.cumsum() - bit_counts,
        bit_length,
        *_describe_ink(vertices[segments.edges], (trace_outline(segments) - center) / size),
        measure_widths(segments),
    )


def _measure_continuations(vertices: FloatArray, edges: IndexArray) -> FloatArray:
    """Return, for each half-edge, the fourth power of the cosine to its straightest successor."""
    sources, targets = edges.ravel(), edges[:, ::-1].ravel()
    directions = vertices[targets] - vertices[sources]
    directions /= compute_lengths(directions)[:, None] + 1e-6
    cosines = directions @ directions.T * (targets[:, None] == sources)
    return np.asarray(cosines.max(axis=1, initial=0) ** 4)


def _describe_ink(endpoints: FloatArray, outline: FloatArray) -> tuple[FloatArray, IndexArray]:
    """Return `ink_pieces` and `piece_groups` for the lines of the segments and of the outline."""
    pieces, owners = subdivide_lines(endpoints, PIECE_LENGTH)
    table = describe_lines(*np.concatenate([pieces, outline]).transpose(1, 2, 0))
    skeleton_table, outline_table = table[:, : len(pieces)], table[:, len(pieces) :]
    skeleton_table[Row.MASS] /= 2
    outline_table[Row.MASS] *= skeleton_table[Row.MASS].sum() / outline_table[Row.MASS].sum()
    offsets = outline_table[:2, :, None] - skeleton_table[:2, None]
    nearest = np.square(offsets).sum(axis=0).argmin(axis=1)
    return table, np.concatenate([2 * owners, 2 * owners[nearest] + 1])


def pack_bits(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Convert rows of 64 × WORD_COUNT flags to rows of words."""
    return np.packbits(flags, axis=1).view(np.uint64)


def unpack_bits(words: NDArray[np.uint64]) -> NDArray[np.uint8]:
    """Invert `pack_bits`."""
    return np.unpackbits(words.view(np.uint8), axis=1)


def _find_gaps(vertices: FloatArray, edges: IndexArray, degrees: IndexArray) -> IndexArray:
    """Return the vertex pairs that join a free end to a vertex just ahead of it, or to another."""
    half_edges = np.concatenate([edges, edges[:, ::-1]])
    tips, previous = half_edges[degrees[half_edges[:, 0]] == 1].T
    tangents, gaps = vertices[tips] - vertices[previous], vertices - vertices[tips, None]
    lengths = compute_lengths(gaps)
    min_projections = _MIN_GAP_COSINE * lengths * compute_lengths(tangents)[:, None]
    is_ahead = (gaps * tangents[:, None]).sum(axis=2) > min_projections
    is_gap = (lengths > 0) & (lengths < _MAX_GAP_LENGTH) & (degrees > 0)
    is_gap &= is_ahead | (lengths < SHORT_LENGTH) | (degrees == 1)
    is_gap[np.arange(len(tips)), previous] = False
    rows, others = np.nonzero(is_gap)
    is_pair = np.zeros((len(vertices), len(vertices)), np.bool_)
    is_pair[np.minimum(tips[rows], others), np.maximum(tips[rows], others)] = True
    return np.argwhere(is_pair)


_advance_states = kernel(advance_states)


@kernel
def _enumerate_walks(
    successor_ranges: IndexArray,
    outgoing: IndexArray,
    ranks: IndexArray,
    accepting: NDArray[np.int64],
    is_short: NDArray[np.bool_],
    focuses: IndexArray,
    initial_states: int,
    stacks: IndexArray,
    walks: IndexArray,
    final_states: NDArray[np.int64],
) -> int:
    """Write each accepted path's half-edges, padded with -1, and states. Return the path count.

    `outgoing[slice(*successor_ranges[h])]` are the half-edges that may follow half-edge `h`.
    `ranks` orders segments by length. Two depth-first searches are nested: the outer extends the
    focus backwards, and the inner extends each result forwards. Each has three rows of `stacks`:
    its half-edges, their states, and how many successors of each it has tried.
    """
    count = 0
    for focus_index in range(len(focuses)):
        focus, capacity = focuses[focus_index], len(walks) - count
        limit = count + min(_MAX_FOCUS_QUOTA * capacity // (len(focuses) - focus_index), capacity)
        stacks[0, 0], stacks[1, 0], stacks[2, 0] = focus ^ 1, accepting[focus], 0
        # `depth` belongs to the active search, and `prefix` is the depth of the backward one.
        depth, prefix, is_backward, is_new = 0, 0, True, True
        while depth >= 0 and count < limit:
            row = 0 if is_backward else 3
            half_edge, states = stacks[row, depth], stacks[row + 1, depth]
            if is_new and ranks[half_edge] != _GAP_RANK:
                if is_backward and states & initial_states:
                    states = initial_states & accepting[half_edge ^ 1]
                    for index in range(depth + 1):
                        step = stacks[0, depth - index] ^ 1
                        if index:
                            states = _advance_states(
                                states, accepting[step], is_short[step], not is_backward
                            )
                        stacks[3, index], stacks[4, index], stacks[5, index] = step, states, 0
                    if states:
                        prefix, is_backward = depth, False
                        continue
                elif not is_backward and states & ANY_FINAL_STATE:
                    for index in range(_MAX_PATH_EDGES):
                        walks[count, index] = stacks[3, index] if index <= depth else -1
                    final_states[count] = states
                    count += 1

            is_new = False
            position = successor_ranges[half_edge, 0] + stacks[row + 2, depth]
            if position == successor_ranges[half_edge, 1] or depth + 1 == _MAX_PATH_EDGES:
                if not is_backward and depth == prefix:
                    is_backward = True
                else:
                    depth -= 1
                continue
            stacks[row + 2, depth] += 1
            step = outgoing[position]
            is_allowed = ranks[step] < ranks[focus]
            for index in range(depth + 1):  # No segment twice, and at most one gap.
                is_allowed &= ranks[stacks[row, index]] != ranks[step]
            states = _advance_states(
                stacks[row + 1, depth], accepting[step ^ is_backward], is_short[step], is_backward
            )
            if is_allowed and states:
                depth, is_new = depth + 1, True
                stacks[row, depth], stacks[row + 1, depth], stacks[row + 2, depth] = step, states, 0
    return count
