"""From ink to segments and candidate strokes."""

import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from fontnet.core.errors import FontnetError
from fontnet.strokes.candidates import grow_candidates
from fontnet.strokes.geometry import resample_polylines
from fontnet.strokes.segments import find_segments
from fontnet.strokes.stages import extract_candidate_strokes, extract_segments, extract_skeleton
from fontnet.strokes.stroke_types import (
    ALL_TYPES,
    SHORT_LENGTH,
    STANDARD_TYPES,
    STROKE_TYPES,
    find_accepting_types,
)
from tests.support.images import SYMBOL_STROKES, colorize, draw_strokes, encode_coverage

CROSS = [[(0, 50), (100, 50)], [(50, 0), (50, 100)]]


def test_segments_are_cut_at_junctions_and_corners_despite_specks():
    noisy = draw_strokes(CROSS)
    noisy[[30, 100], [40, 100]], noisy[65, 40] = 1, 0
    degrees = np.bincount(find_segments(noisy).edges.ravel())
    assert sorted(degrees[degrees != 2]) == [1, 1, 1, 1, 4]
    corner = find_segments(draw_strokes([[(0, 0), (0, 100), (100, 100)]]))
    assert np.hypot(*(corner.vertices - (6, 97)).T).min() < 4


def test_polylines_are_resampled_independently_at_equal_arc_lengths():
    points = np.array([(0, 0), (2, 0), (2, 2), (7, 7), (7, 7), (1, 1), (1, 5)], np.float32)
    resampled, lengths = resample_polylines(points, np.array([0, 3, 5, 7]), 3)
    assert resampled.tolist() == [[[0, 0], [2, 0], [2, 2]], [[7, 7]] * 3, [[1, 1], [1, 3], [1, 5]]]
    assert lengths.tolist() == [4, 0, 4]


def is_accepted_by_brute_force(stroke_type, degrees):
    """Try every assignment of the segments to the states."""
    states, is_cyclic = stroke_type.states, stroke_type.is_cyclic
    first_final = 0 if is_cyclic else len(states) - 1 - states[-1].is_optional
    first_states = range(len(states)) if is_cyclic else [0]
    for moves in itertools.product(first_states, *[(0, 1)] * (len(degrees) - 1)):
        walk = np.cumsum(moves) % len(states) if is_cyclic else np.cumsum(moves)
        if first_final <= walk[-1] < len(states) and all(
            abs((degree - states[index].direction + 180) % 360 - 180) <= states[index].tolerance
            for degree, index in zip(degrees, walk, strict=True)
        ):
            return True
    return False


def test_state_diagrams_accept_what_a_brute_force_search_accepts():
    rng = np.random.default_rng(0)
    assert STANDARD_TYPES.bit_count() == 17
    for _ in range(150):
        degrees = rng.integers(360) + rng.integers(-100, 100, rng.integers(1, 5)).cumsum()
        angles = np.radians(degrees)
        vectors = 3 * SHORT_LENGTH * np.column_stack([np.cos(angles), np.sin(angles)])
        expected = sum(
            is_accepted_by_brute_force(stroke_type, degrees) << bit
            for bit, stroke_type in enumerate(STROKE_TYPES)
        )
        assert find_accepting_types(np.vstack([(0, 0), vectors.cumsum(axis=0)])) == expected


def test_growth_finds_each_accepted_path_exactly_once():
    candidates = grow_candidates(find_segments(draw_strokes(SYMBOL_STROKES["fork"])), ALL_TYPES)
    half_edges = [*map(tuple, candidates.edges), *map(tuple, candidates.edges[:, ::-1])]
    paths = [*half_edges]
    for path in paths:  # The list grows to hold every simple path.
        paths += [
            (*path, end) for start, end in half_edges if start == path[-1] and end not in path
        ]
    expected = [path for path in paths if find_accepting_types(candidates.vertices[[*path]])]
    grown = [tuple(candidates.get_path(index)) for index in range(candidates.stroke_count)]
    assert len(expected) > 100
    assert sorted(grown) == sorted(expected)


def test_candidate_grows_through_a_junction_and_across_a_gap():
    broken = draw_strokes(CROSS)
    broken[55:75, 88:94] = 0
    candidates = grow_candidates(find_segments(broken), ALL_TYPES)
    widths = candidates.points[0, :, -1] - candidates.points[0, :, 0]
    assert widths.max() > 0.95 * np.ptp(candidates.vertices[:, 0])
    assert candidates.gap_lengths[widths.argmax()] > 0


def test_public_stages_take_arrays_pil_images_and_file_contents():
    coverage = draw_strokes(CROSS)
    pixels = colorize(coverage)
    expected = extract_skeleton(encode_coverage(coverage))
    assert expected.shape == (104, 104)
    assert 170 < expected.sum() < 200
    for image in (pixels, Image.fromarray(pixels)):
        assert np.array_equal(extract_skeleton(image), expected)
    segments = extract_segments(pixels)
    assert repr(segments) == "<Segments: 8 between 9 vertices>"
    assert len(ElementTree.fromstring(segments._repr_svg_()).findall(".//{*}polyline")) == 8
    strokes = extract_candidate_strokes(pixels)
    horizontal = next(stroke for stroke in strokes if "㇐" in stroke.symbols)
    assert horizontal.points[[0, -1]] == pytest.approx(np.array([(4, 52), (100, 52)]), abs=3)
    with pytest.raises(FontnetError, match="blank"):
        extract_segments(np.full((20, 20), 255, np.uint8))
